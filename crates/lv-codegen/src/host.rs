//! What the generator asks of the compiler that owns a function, beyond its [`Definition`](lv_ir::Definition).

use std::ffi::CStr;
use std::sync::Arc;

use bitflags::bitflags;
use lv_ir::{Handle, Op};

use crate::Result;
use crate::legalize::Intrinsic;

/// What the lanes of a vector are, or a scalar itself.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    /// An integer, or an ordinary pointer.
    Integer,
    /// A floating-point number of IEEE's.
    Float,
    /// Anything else.
    Other,
}

/// A type that is no aggregate.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct TypeFacts {
    /// The size of an element.
    pub bits: u32,
    /// 0 for a scalar.
    pub lanes: u32,
    /// What an element is.
    pub element: Element,
}

/// How code reaches a symbol.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    /// It lies in the same linked object.
    Local,
    /// Through the table of addresses, or for a call through a stub.
    Lazy,
    /// Through that table, even for a call.
    Table,
    /// It is the address of a block.
    Label,
    /// A thread's variable in the executable itself.
    ThreadLocalExec,
    /// One in a library that was there from the start.
    ThreadInitialExec,
    /// Any other.
    ThreadDynamic,
}

/// What a symbol is known by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Name {
    /// One of the module's.
    Global(Handle),
    /// A routine of the C library or of the compiler's runtime.
    Library(&'static CStr),
}

/// An address that the linker settles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    /// What it is known by.
    pub name: Name,
    /// How it is reached.
    pub reach: Reach,
    /// Only a local one has any.
    pub offset: i32,
}

/// One level of a constant.
#[derive(Clone, Copy, Debug)]
pub enum Constant {
    /// `undef` or `poison`.
    Undefined,
    /// All its bits are zero, whatever its type.
    Zero,
    /// A scalar or a vector. A lane of one bit takes one.
    Bits(u128),
    /// An address.
    Symbol(Symbol),
    /// So many bytes behind another constant.
    Offset(Handle, i64),
    /// Another one of so many bits, cut or filled with zeros.
    Resized(Handle, u32),
    /// An operation on two others of its own type.
    Binary(Op, Handle, Handle),
    /// A struct or an array, whose parts [`Host::operand`] gives.
    Aggregate,
}

/// How a narrow integer fills its register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Extension {
    #[default]
    None,
    Zero,
    Sign,
}

/// How an argument is passed, beyond what its type says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Passing {
    /// As any value of its type.
    #[default]
    Plain,
    /// What it points to is copied to the stack: so many bytes, with this alignment.
    Copied(u32, u32),
    /// It points to where the result goes.
    ResultPointer,
    /// It is the frame of an enclosing function.
    Nest,
    /// It is the low half of a wide integer, whose high half follows.
    LowHalf,
}

/// What attributes say of an argument or a result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "their types say it")]
pub struct Convention {
    pub passing: Passing,
    pub extension: Extension,
}

/// What attributes say of a call or a function.
#[derive(Debug, Default)]
pub struct Signature {
    /// Any later ones are plain.
    pub parameters: Vec<Convention>,
    /// Of the result.
    pub extension: Extension,
    /// A call of it is not to be taken for one of the C library's.
    pub is_not_builtin: bool,
}

/// Whether a call may take the place of its caller.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Tail {
    No,
    May,
    Must,
}

/// A call, or a function itself.
pub struct Site {
    /// Its attributes, and its callee's.
    pub signature: Arc<Signature>,
    /// It takes any number of arguments.
    pub is_variadic: bool,
    /// For a call.
    pub tail: Tail,
}

/// What an atomic instruction does to memory.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are LLVM's")]
pub enum Update {
    Exchange,
    Add,
    Sub,
    And,
    Nand,
    Or,
    Xor,
    Smax,
    Smin,
    Umax,
    Umin,
    Fadd,
    Fsub,
    Unknown,
}

/// What only an instruction itself can tell.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Peculiar {
    /// For `atomicrmw`.
    pub update: Update,
    /// An atomic access or a fence is sequentially consistent among threads.
    pub is_sequential: bool,
    /// It is an atomic access that is aligned to less than its size.
    pub is_misaligned: bool,
    /// It is an `indirectbr`.
    pub is_computed_goto: bool,
}

/// What a debug record is about.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Subject {
    /// The variable, or 0 for a label.
    pub variable: Handle,
    /// The inlined call that it belongs to, or 0.
    pub frame: Handle,
    /// The first of the variable's bits that it describes.
    pub first_bit: u32,
    /// The end of those.
    pub end_bit: u32,
    /// Its value is the variable's address.
    pub is_address: bool,
    /// Its value is the variable's, with no expression applied.
    pub is_plain: bool,
    /// It tracks an assignment whose store is still there.
    pub is_stored: bool,
}

bitflags! {
    /// What the machine has an instruction for.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Abilities: u32 {
        /// `ctpop`.
        const COUNTS_ONES = 1;
        /// `ctlz`, of zero too.
        const COUNTS_LEADING_ZEROS = 1 << 1;
        /// `cttz`, of zero too.
        const COUNTS_TRAILING_ZEROS = 1 << 2;
        /// `floor` and its like.
        const ROUNDS = 1 << 3;
        /// `fma`.
        const FUSES = 1 << 4;
        /// It multiplies, inserts and compares lanes of every width.
        const ALL_LANES = 1 << 5;
    }
}

bitflags! {
    /// What attributes, module flags and options ask of a function's code.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Requests: u32 {
        /// It may have to keep a frame pointer.
        const FRAME_POINTER = 1;
        /// It aligns its stack afresh.
        const REALIGNS_STACK = 1 << 1;
        /// It touches each page of stack that it takes.
        const PROBES_STACK = 1 << 2;
        /// It checks a guard before it returns.
        const PROTECTS_STACK = 1 << 3;
        /// Indirect branches may go only to marked places.
        const MARKS_TARGETS = 1 << 4;
        /// Its own entry is such a place.
        const MARKS_ENTRY = 1 << 5;
        /// It makes only the tail calls that it must.
        const NO_TAIL_CALLS = 1 << 6;
        /// Its switches are trees of tests.
        const NO_JUMP_TABLES = 1 << 7;
        /// `unreachable` traps.
        const TRAPS_UNREACHABLE = 1 << 8;
        /// Even behind a call that never returns.
        const TRAPS_BEHIND_CALLS = 1 << 9;
        /// It is to be small.
        const FOR_SIZE = 1 << 10;
        /// Library routines are called through the table of addresses.
        const NO_STUBS = 1 << 11;
        /// No call is taken for one of the C library's.
        const NO_BUILTINS = 1 << 12;
        /// Its variables keep their slots for as long as it runs.
        const UNOPTIMIZED = 1 << 13;
        /// A debugger finds its arguments for as long as it runs.
        const KEEPS_ARGUMENTS = 1 << 14;
        /// If it may be hot, it is for the generator with the fastest code.
        const FASTEST_CODE = 1 << 15;
        /// It is for another generator if ours would make it many times as slow.
        const FAST_CODE = 1 << 16;
    }
}

/// The compiler that owns a function. An error is a reason to leave the function to it.
pub trait Host {
    /// A type that is no aggregate.
    fn type_facts(&mut self, ty: Handle) -> TypeFacts;
    /// One level of a constant.
    fn constant(&mut self, constant: Handle) -> Result<Constant>;
    /// Part `index` of a [`Constant::Aggregate`].
    fn operand(&mut self, constant: Handle, index: u32) -> Handle;
    /// A call, or a function.
    fn site(&mut self, call: Handle) -> Result<Site>;
    /// What a function is, if the generator knows it by its name.
    fn intrinsic(&mut self, callee: Handle) -> Result<Option<Intrinsic>>;
    /// The constraints of inline assembly.
    fn constraints(&mut self, assembly: Handle) -> Result<String>;
    /// Refuses an instruction whose metadata asks something of its code.
    fn require_no_request(&mut self, instruction: Handle) -> Result<()>;
    /// What a GEP adds whatever its operands are. `strides` gets the factor of each index, or 0.
    fn offsets(&mut self, gep: Handle, strides: &mut [i64]) -> Result<i64>;
    /// The indices of a field, or the lanes that a shuffle takes.
    fn indices(&mut self, instruction: Handle) -> &[i32];
    /// What only the instruction can tell.
    fn peculiar(&mut self, instruction: Handle) -> Peculiar;
    /// The size of what an alloca holds several of.
    fn element_size(&mut self, alloca: Handle) -> u32;
    /// How near the stack's guard an alloca is to lie: 0 for anywhere, and else the lower the nearer.
    fn protection(&mut self, alloca: Handle) -> u8;
    /// What a debug record is about.
    fn subject(&mut self, record: Handle) -> Subject;
    /// The inlined call that an instruction came in by, or 0.
    fn frame_of(&mut self, instruction: Handle) -> Handle;
    /// The same for such a call.
    fn parent_frame(&mut self, frame: Handle) -> Handle;
}
