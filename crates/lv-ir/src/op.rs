//! Operations. Snapshot files store their numbers, so a change takes a new format version.

use bytemuck::{CheckedBitPattern, NoUninit, Zeroable};

/// What a node is. It has no order, so that each class of operations lists its members.
#[repr(u32)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, CheckedBitPattern, NoUninit, Zeroable)]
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

#[rustfmt::skip]
impl Op {
    /// Every operation.
    pub fn all() -> impl Iterator<Item = Op> + Clone {
        (0_u32..).map_while(|number| bytemuck::checked::try_cast(number).ok())
    }

    /// Whether it is a value that is no instruction.
    #[inline]
    pub fn is_leaf(self) -> bool {
        matches!(self,
            Op::Argument | Op::Global | Op::Literal | Op::WideLiteral | Op::Undef | Op::Poison | Op::Foreign)
    }

    /// Whether it makes an integer of integers, so that constant operands give a constant.
    #[inline]
    pub fn is_arithmetic(self) -> bool {
        matches!(self,
            Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Shl | Op::Lshr | Op::Ashr
            | Op::Udiv | Op::Sdiv | Op::Urem | Op::Srem | Op::Eq | Op::Ne | Op::Ult | Op::Ule | Op::Slt
            | Op::Sle | Op::Ugt | Op::Uge | Op::Sgt | Op::Sge | Op::Trunc | Op::Zext | Op::Sext | Op::Umin
            | Op::Umax | Op::Smin | Op::Smax | Op::Abs | Op::Ctpop | Op::Ctlz | Op::Cttz | Op::Bswap
            | Op::Bitreverse | Op::Fshl | Op::Fshr | Op::UaddSat | Op::UsubSat | Op::SaddSat | Op::SsubSat
            | Op::Expect | Op::IsConstant)
    }

    /// Whether it is an operator, a cast or an intrinsic on integers.
    #[inline]
    pub fn is_numeric(self) -> bool {
        self.is_arithmetic() || self.reports_overflow() || matches!(self, Op::Ucmp | Op::Scmp)
    }

    /// Whether it is one of LLVM's 13 binary operators on integers.
    #[inline]
    pub fn is_binary(self) -> bool {
        matches!(self,
            Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Shl | Op::Lshr | Op::Ashr
            | Op::Udiv | Op::Sdiv | Op::Urem | Op::Srem)
    }

    /// Whether it is `shl`, `lshr` or `ashr`.
    #[inline]
    pub fn is_shift(self) -> bool {
        matches!(self, Op::Shl | Op::Lshr | Op::Ashr)
    }

    /// Whether it gives a quotient or a remainder, and so may trap.
    #[inline]
    pub fn is_division(self) -> bool {
        matches!(self, Op::Udiv | Op::Sdiv | Op::Urem | Op::Srem)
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
        matches!(self,
            Op::Eq | Op::Ne | Op::Ult | Op::Ule | Op::Slt | Op::Sle | Op::Ugt | Op::Uge | Op::Sgt | Op::Sge)
    }

    /// Whether it is a binary operator or a comparison.
    #[inline]
    pub fn is_operator(self) -> bool {
        matches!(self,
            Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Shl | Op::Lshr | Op::Ashr
            | Op::Udiv | Op::Sdiv | Op::Urem | Op::Srem | Op::Eq | Op::Ne | Op::Ult | Op::Ule | Op::Slt
            | Op::Sle | Op::Ugt | Op::Uge | Op::Sgt | Op::Sge)
    }

    /// Whether it is an intrinsic on integers.
    #[inline]
    pub fn is_intrinsic(self) -> bool {
        matches!(self,
            Op::Umin | Op::Umax | Op::Smin | Op::Smax | Op::Abs | Op::Ctpop | Op::Ctlz | Op::Cttz
            | Op::Bswap | Op::Bitreverse | Op::Fshl | Op::Fshr | Op::UaddSat | Op::UsubSat | Op::SaddSat
            | Op::SsubSat | Op::Expect | Op::IsConstant | Op::UaddOverflow | Op::UsubOverflow
            | Op::UmulOverflow | Op::SaddOverflow | Op::SsubOverflow | Op::SmulOverflow | Op::Ucmp
            | Op::Scmp)
    }

    /// Whether it gives a result and an overflow bit.
    #[inline]
    pub fn reports_overflow(self) -> bool {
        matches!(self,
            Op::UaddOverflow | Op::UsubOverflow | Op::UmulOverflow | Op::SaddOverflow | Op::SsubOverflow
            | Op::SmulOverflow)
    }

    /// Whether it is a GEP of any kind, whose base is operand 0.
    #[inline]
    pub fn is_gep(self) -> bool {
        matches!(self, Op::Offset | Op::Index | Op::Gep)
    }

    /// Whether it touches only the bytes that its operands name.
    #[inline]
    pub fn is_access(self) -> bool {
        matches!(self, Op::Load | Op::Store | Op::Lifetime | Op::Fill)
    }

    /// Whether it may do more than give a value.
    #[inline]
    pub fn may_act(self) -> bool {
        matches!(self,
            Op::Load | Op::Store | Op::Lifetime | Op::Fill | Op::Assume | Op::Other | Op::Jump | Op::Branch
            | Op::Switch | Op::Invoke | Op::Unreachable | Op::Exit)
    }

    /// Whether its two operands may be swapped.
    #[inline]
    pub fn commutes(self) -> bool {
        matches!(self,
            Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Eq | Op::Ne | Op::Umin | Op::Umax
            | Op::Smin | Op::Smax | Op::UaddSat | Op::SaddSat | Op::UaddOverflow | Op::UmulOverflow
            | Op::SaddOverflow | Op::SmulOverflow)
    }

    /// Whether it ends a block.
    #[inline]
    pub fn is_terminator(self) -> bool {
        matches!(self, Op::Jump | Op::Branch | Op::Switch | Op::Invoke | Op::Unreachable | Op::Exit)
    }

    /// Whether it is a terminator whose operand picks the edge.
    #[inline]
    pub fn is_test(self) -> bool {
        matches!(self, Op::Branch | Op::Switch)
    }
}
