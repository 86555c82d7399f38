//! Operation numbers. Snapshot files store them, so a change takes a new format version.

// Values that are not instructions.

/// A parameter of the function.
pub const ARGUMENT: u32 = 0;
/// A global variable.
pub const GLOBAL: u32 = 1;
/// An integer of up to 64 bits or a null pointer; its range holds the value.
pub const LITERAL: u32 = 2;
/// An integer constant of more than 64 bits. Equal ones are one node.
pub const WIDE_LITERAL: u32 = 3;
/// `undef`.
pub const UNDEF: u32 = 4;
/// `poison`.
pub const POISON: u32 = 5;
/// Any other constant. If its range has one value, it is an expression that equals that integer.
pub const FOREIGN: u32 = 6;

// The 23 integer operations.

/// `add`.
pub const ADD: u32 = 7;
/// `sub`.
pub const SUB: u32 = 8;
/// `mul`.
pub const MUL: u32 = 9;
/// `and`.
pub const AND: u32 = 10;
/// `or`.
pub const OR: u32 = 11;
/// `xor`.
pub const XOR: u32 = 12;
/// `shl`.
pub const SHL: u32 = 13;
/// `lshr`.
pub const LSHR: u32 = 14;
/// `ashr`.
pub const ASHR: u32 = 15;
/// `udiv`.
pub const UDIV: u32 = 16;
/// `sdiv`.
pub const SDIV: u32 = 17;
/// `urem`.
pub const UREM: u32 = 18;
/// `srem`.
pub const SREM: u32 = 19;
/// `icmp eq`.
pub const EQ: u32 = 20;
/// `icmp ne`.
pub const NE: u32 = 21;
/// `icmp ult`.
pub const ULT: u32 = 22;
/// `icmp ule`.
pub const ULE: u32 = 23;
/// `icmp slt`.
pub const SLT: u32 = 24;
/// `icmp sle`.
pub const SLE: u32 = 25;
/// `icmp ugt`. A function holds this and the next three mirrored; see `traits::MIRRORED`.
pub const UGT: u32 = 26;
/// `icmp uge`.
pub const UGE: u32 = 27;
/// `icmp sgt`.
pub const SGT: u32 = 28;
/// `icmp sge`.
pub const SGE: u32 = 29;

// Integer casts and intrinsics.

/// `trunc`.
pub const TRUNC: u32 = 30;
/// `zext`.
pub const ZEXT: u32 = 31;
/// `sext`.
pub const SEXT: u32 = 32;
/// `llvm.umin`.
pub const UMIN: u32 = 33;
/// `llvm.umax`.
pub const UMAX: u32 = 34;
/// `llvm.smin`.
pub const SMIN: u32 = 35;
/// `llvm.smax`.
pub const SMAX: u32 = 36;
/// `llvm.abs`.
pub const ABS: u32 = 37;
/// `llvm.ctpop`.
pub const CTPOP: u32 = 38;
/// `llvm.ctlz`.
pub const CTLZ: u32 = 39;
/// `llvm.cttz`.
pub const CTTZ: u32 = 40;
/// `llvm.bswap`.
pub const BSWAP: u32 = 41;
/// `llvm.bitreverse`.
pub const BITREVERSE: u32 = 42;
/// `llvm.fshl`.
pub const FSHL: u32 = 43;
/// `llvm.fshr`.
pub const FSHR: u32 = 44;
/// `llvm.uadd.sat`.
pub const UADD_SAT: u32 = 45;
/// `llvm.usub.sat`.
pub const USUB_SAT: u32 = 46;
/// `llvm.sadd.sat`.
pub const SADD_SAT: u32 = 47;
/// `llvm.ssub.sat`.
pub const SSUB_SAT: u32 = 48;
/// `llvm.expect`: its first operand, with a hint that must stay.
pub const EXPECT: u32 = 49;
/// `llvm.is.constant`.
pub const IS_CONSTANT: u32 = 50;

// Intrinsics that give a result and an overflow bit.

/// `llvm.uadd.with.overflow`.
pub const UADD_OVERFLOW: u32 = 51;
/// `llvm.usub.with.overflow`.
pub const USUB_OVERFLOW: u32 = 52;
/// `llvm.umul.with.overflow`.
pub const UMUL_OVERFLOW: u32 = 53;
/// `llvm.sadd.with.overflow`.
pub const SADD_OVERFLOW: u32 = 54;
/// `llvm.ssub.with.overflow`.
pub const SSUB_OVERFLOW: u32 = 55;
/// `llvm.smul.with.overflow`.
pub const SMUL_OVERFLOW: u32 = 56;

// Other instructions.

/// A block parameter. Its arguments are in the rows of the incoming edges.
pub const PHI: u32 = 57;
/// `select`.
pub const SELECT: u32 = 58;
/// `freeze`.
pub const FREEZE: u32 = 59;
/// `getelementptr`; the detail names the source type.
pub const GEP: u32 = 60;
/// `ptrtoint` of an ordinary pointer to an integer of its size.
pub const PTR_TO_INT: u32 = 61;
/// `inttoptr` of an integer of the pointer's size.
pub const INT_TO_PTR: u32 = 62;
/// `bitcast`.
pub const BITCAST: u32 = 63;
/// `extractvalue` with one index, which is the detail.
pub const EXTRACT: u32 = 64;
/// `insertvalue` with one index, which is the detail.
pub const INSERT: u32 = 65;
/// `alloca`.
pub const ALLOCA: u32 = 66;
/// A load that is neither atomic nor volatile; the detail is its size in bytes, or 0.
pub const LOAD: u32 = 67;
/// Such a store, of operand 0 to operand 1; the detail is its size in bytes, or 0.
pub const STORE: u32 = 68;
/// A lifetime marker; its last operand is the object.
pub const LIFETIME: u32 = 69;
/// `llvm.memcpy`, `llvm.memmove` or `llvm.memset`: writes only through operand 0.
pub const FILL: u32 = 70;
/// `llvm.assume` without operand bundles.
pub const ASSUME: u32 = 71;
/// An instruction known only by its traits; the detail tells kinds apart.
pub const OTHER: u32 = 72;

// Terminators.

/// An unconditional branch.
pub const JUMP: u32 = 73;
/// A branch on operand 0. Its first edge is taken on true.
pub const BRANCH: u32 = 74;
/// A switch on operand 0. The default edge comes first, then the cases in ascending order.
pub const SWITCH: u32 = 75;
/// An invoke. Its first edge is the normal one.
pub const INVOKE: u32 = 76;
/// `unreachable`.
pub const UNREACHABLE: u32 = 77;
/// Any other terminator.
pub const EXIT: u32 = 78;
