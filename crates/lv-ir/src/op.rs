//! Operations. Snapshot files store their numbers, so a change takes a new format version.

use bytemuck::{CheckedBitPattern, NoUninit, Zeroable};

/// What a node is.
#[repr(u32)]
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, CheckedBitPattern, NoUninit, Zeroable,
)]
pub enum Op {
    // Values that are not instructions.
    /// A parameter of the function.
    #[default]
    Argument,
    /// A global variable.
    Global,
    /// An integer of up to 64 bits or a null pointer; its detail's range holds the value.
    Literal,
    /// An integer constant of more than 64 bits. Equal ones are one node.
    WideLiteral,
    /// `undef`.
    Undef,
    /// `poison`.
    Poison,
    /// Any other constant. If its range has one value, it is an expression that equals that integer.
    Foreign,

    // The 23 integer operations.
    /// `add`.
    Add,
    /// `sub`.
    Sub,
    /// `mul`.
    Mul,
    /// `and`.
    And,
    /// `or`.
    Or,
    /// `xor`.
    Xor,
    /// `shl`.
    Shl,
    /// `lshr`.
    Lshr,
    /// `ashr`.
    Ashr,
    /// `udiv`.
    Udiv,
    /// `sdiv`.
    Sdiv,
    /// `urem`.
    Urem,
    /// `srem`.
    Srem,
    /// `icmp eq`.
    Eq,
    /// `icmp ne`.
    Ne,
    /// `icmp ult`.
    Ult,
    /// `icmp ule`.
    Ule,
    /// `icmp slt`.
    Slt,
    /// `icmp sle`.
    Sle,
    /// `icmp ugt`. A function holds this and the next three mirrored; see `Traits::MIRRORED`.
    Ugt,
    /// `icmp uge`.
    Uge,
    /// `icmp sgt`.
    Sgt,
    /// `icmp sge`.
    Sge,

    // Integer casts and intrinsics.
    /// `trunc`.
    Trunc,
    /// `zext`.
    Zext,
    /// `sext`.
    Sext,
    /// `llvm.umin`.
    Umin,
    /// `llvm.umax`.
    Umax,
    /// `llvm.smin`.
    Smin,
    /// `llvm.smax`.
    Smax,
    /// `llvm.abs`.
    Abs,
    /// `llvm.ctpop`.
    Ctpop,
    /// `llvm.ctlz`.
    Ctlz,
    /// `llvm.cttz`.
    Cttz,
    /// `llvm.bswap`.
    Bswap,
    /// `llvm.bitreverse`.
    Bitreverse,
    /// `llvm.fshl`.
    Fshl,
    /// `llvm.fshr`.
    Fshr,
    /// `llvm.uadd.sat`.
    UaddSat,
    /// `llvm.usub.sat`.
    UsubSat,
    /// `llvm.sadd.sat`.
    SaddSat,
    /// `llvm.ssub.sat`.
    SsubSat,
    /// `llvm.expect`: its first operand, with a hint that must stay.
    Expect,
    /// `llvm.is.constant`.
    IsConstant,

    // Intrinsics that give a result and an overflow bit.
    /// `llvm.uadd.with.overflow`.
    UaddOverflow,
    /// `llvm.usub.with.overflow`.
    UsubOverflow,
    /// `llvm.umul.with.overflow`.
    UmulOverflow,
    /// `llvm.sadd.with.overflow`.
    SaddOverflow,
    /// `llvm.ssub.with.overflow`.
    SsubOverflow,
    /// `llvm.smul.with.overflow`.
    SmulOverflow,

    // Three-way comparisons, which only the table of rewrites knows.
    /// `llvm.ucmp`.
    Ucmp,
    /// `llvm.scmp`.
    Scmp,

    // Other instructions.
    /// A block parameter. Its arguments are in the rows of the incoming edges.
    Phi,
    /// `select`.
    Select,
    /// `freeze`.
    Freeze,
    /// A GEP that adds its key, a signed number, to its one operand.
    Offset,
    /// A GEP that adds operand 1, an integer of the pointer's size, times its key.
    Index,
    /// Any other GEP. Its key names the source type.
    Gep,
    /// `ptrtoint` of an ordinary pointer to an integer of its size.
    PtrToInt,
    /// `inttoptr` of an integer of the pointer's size.
    IntToPtr,
    /// `bitcast`.
    Bitcast,
    /// `extractvalue` with one index, which is the key.
    Extract,
    /// `insertvalue` with one index, which is the key.
    Insert,
    /// `alloca`.
    Alloca,
    /// A load that is neither atomic nor volatile; the key is its size in bytes, or 0.
    Load,
    /// Such a store, of operand 0 to operand 1; the key is its size in bytes, or 0.
    Store,
    /// A lifetime marker; its last operand is the object.
    Lifetime,
    /// `llvm.memcpy`, `llvm.memmove` or `llvm.memset`: writes only through operand 0.
    Fill,
    /// `llvm.assume` without operand bundles.
    Assume,
    /// An instruction known only by its traits; the key tells kinds apart.
    Other,

    // Terminators.
    /// An unconditional branch.
    Jump,
    /// A branch on operand 0. Its first edge is taken on true.
    Branch,
    /// A switch on operand 0. The default edge comes first, then the cases in ascending order.
    Switch,
    /// An invoke. Its first edge is the normal one.
    Invoke,
    /// `unreachable`.
    Unreachable,
    /// Any other terminator.
    Exit,
}

impl Op {
    /// The operations from `first` to `last`, both included.
    pub fn range(first: Op, last: Op) -> impl Iterator<Item = Op> + Clone {
        (first as u32..=last as u32).map(bytemuck::checked::cast)
    }

    /// Whether it is a value that is no instruction.
    #[inline]
    pub fn is_leaf(self) -> bool {
        self <= Op::Foreign
    }

    /// Whether it makes an integer of integers, so that constant operands give a constant.
    #[inline]
    pub fn is_arithmetic(self) -> bool {
        self >= Op::Add && self <= Op::IsConstant
    }

    /// Whether it is one of LLVM's 13 binary operators on integers.
    #[inline]
    pub fn is_binary(self) -> bool {
        matches!(
            self,
            Op::Add
                | Op::Sub
                | Op::Mul
                | Op::And
                | Op::Or
                | Op::Xor
                | Op::Shl
                | Op::Lshr
                | Op::Ashr
                | Op::Udiv
                | Op::Sdiv
                | Op::Urem
                | Op::Srem
        )
    }

    /// Whether it makes an integer narrower or wider.
    #[inline]
    pub fn is_cast(self) -> bool {
        matches!(self, Op::Trunc | Op::Zext | Op::Sext)
    }

    /// Whether it is `icmp eq` or `icmp ne`.
    #[inline]
    pub fn is_equality(self) -> bool {
        matches!(self, Op::Eq | Op::Ne)
    }

    /// Whether it is one of the ten comparisons.
    #[inline]
    pub fn is_comparison(self) -> bool {
        self >= Op::Eq && self <= Op::Sge
    }

    /// Whether it gives a result and an overflow bit.
    #[inline]
    pub fn reports_overflow(self) -> bool {
        self >= Op::UaddOverflow && self <= Op::SmulOverflow
    }

    /// Whether it is a GEP of any kind, whose base is operand 0.
    #[inline]
    pub fn is_gep(self) -> bool {
        self >= Op::Offset && self <= Op::Gep
    }

    /// Whether its two operands may be swapped.
    #[inline]
    pub fn commutes(self) -> bool {
        matches!(self, Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Eq | Op::Ne)
            || (self >= Op::Umin && self <= Op::Smax)
            || matches!(self, Op::UaddSat | Op::SaddSat)
            || matches!(self, Op::UaddOverflow | Op::UmulOverflow | Op::SaddOverflow | Op::SmulOverflow)
    }

    /// Whether it ends a block.
    #[inline]
    pub fn is_terminator(self) -> bool {
        self >= Op::Jump
    }

    /// Whether it is a terminator whose operand picks the edge.
    #[inline]
    pub fn is_test(self) -> bool {
        self == Op::Branch || self == Op::Switch
    }
}
