//! What the shim reads for an import. It only says what the IR is; what may be done with that is decided here.

use bitflags::bitflags;
use lv_ir::{
    BlockTraits, Call, Depth, Handle, Header, Marks, Op, Opcode, Parameter, Piece, RecordKind, Traits, Type,
    TypeClass,
};

use crate::bridge::{Span, Text};

/// The number of a type below [`Type::FIRST_OTHER`], or else its handle, which is greater.
pub type RawType = usize;

pub const POINTER_TYPE: RawType = 65;
const _: () = assert!(POINTER_TYPE == Type::POINTER.0 as usize);

#[repr(C)]
pub struct RawInstruction {
    pub handle: Handle,
    pub ty: RawType,
    /// A GEP's source type, a shuffle's mask or a call's attributes.
    pub uniqued: Handle,
    /// For any call, `Other` or `Invoke`.
    pub op: Op,
    /// Those that it states of itself, such as its flags.
    pub traits: Traits,
    /// A node's key, or a calling convention.
    pub key: u32,
    pub immediate: u32,
    /// Its operands other than blocks. A switch has its cases too; a PHI has value and block number in turn.
    pub first_operand: u32,
    pub operands: u32,
    pub marks: Marks,
    /// For any call, `Call`.
    pub opcode: Opcode,
    pub alignment: u8,
    /// It is a call of which its callee and its attributes say all.
    pub is_common_call: bool,
}

#[repr(C)]
pub struct RawBlock {
    pub handle: Handle,
    pub number: u32,
    pub traits: BlockTraits,
    pub first_instruction: u32,
    pub instructions: u32,
    pub first_successor: u32,
    pub successors: u32,
    pub first_record: u32,
    pub records: u32,
}

#[repr(C)]
pub struct RawSuccessor {
    /// The block's number.
    pub block: u32,
    /// 0 if the terminator has no weights.
    pub weight: u32,
}

#[repr(C)]
pub struct RawRecord {
    pub handle: Handle,
    /// The instruction that it stands before, counted from the start of its block.
    pub before: u32,
    /// Its values, of which one that is gone is 0.
    pub first_operand: u32,
    pub operands: u32,
    pub piece: Piece,
    pub kind: RecordKind,
}

/// What a function's attributes and instructions say of it.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Circumstances(pub u32);

bitflags! {
    impl Circumstances: u32 {
        const NULL_IS_VALID = 1;
        const COROUTINE = 1 << 1;
        /// A sanitizer or a fuzzer watches its branches.
        const INSTRUMENTED = 1 << 2;
        const CATCHES_FAULTS = 1 << 3;
        /// A sanitizer watches its accesses.
        const CHECKED_ACCESSES = 1 << 4;
        const BIG_ENDIAN = 1 << 5;
        const HAS_TOKENS = 1 << 6;
        /// It has a value for which neither a select nor a constant may stand.
        const HAS_UNSELECTABLE = 1 << 7;
        /// Its floating-point instructions may trap, as under `feenableexcept`.
        const FLOATS_TRAP = 1 << 8;
    }
}

#[repr(C)]
pub struct RawFunction {
    pub blocks: Span<RawBlock>,
    pub instructions: Span<RawInstruction>,
    pub operands: Span<Handle>,
    pub successors: Span<RawSuccessor>,
    pub records: Span<RawRecord>,
    pub parameters: Span<Parameter>,
    /// The addresses between which the arguments lie.
    pub arguments: [Handle; 2],
    pub header: Header,
    pub block_numbers: u32,
    pub circumstances: Circumstances,
}

#[repr(transparent)]
#[derive(Clone, Copy, Default)]
pub struct Promises(pub u32);

bitflags! {
    impl Promises: u32 {
        const NON_NULL = 1;
        const DEREFERENCEABLE = 1 << 1;
        const HAS_RANGE = 1 << 2;
        const NO_ALIAS = 1 << 3;
        const READ_ONLY = 1 << 4;
        const HAS_ALIAS_TYPE = 1 << 5;
    }
}

/// What attributes or metadata say about a value.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Promise {
    pub low: u64,
    pub high: u64,
    pub flags: Promises,
    /// The logarithm of a pointer's alignment.
    pub alignment: u32,
}

/// A value that is no instruction.
#[repr(C)]
pub struct RawValue {
    pub promised: Promise,
    pub ty: RawType,
    pub op: Op,
    pub immediate: u32,
    pub opcode: Opcode,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct RawCall {
    pub call: Call,
    pub promised: Promise,
    pub intrinsic: u32,
    pub opcode: Opcode,
    /// The logarithms of the alignments of an intrinsic's first two arguments.
    pub alignments: [u8; 2],
}

#[repr(C)]
pub struct RawField {
    pub ty: RawType,
    pub offset: u32,
}

#[repr(C)]
pub struct RawLayout {
    pub fields: Span<RawField>,
    pub size: u32,
    pub kind: TypeClass,
}

/// The type that an access is tagged with.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RawClass {
    /// The root of its tree of types, or 0 if it has none.
    pub root: Handle,
    /// An [`AliasClass`](lv_ir::AliasClass).
    pub path: u32,
}

/// The shim's: the arrays that it lends, and its caches.
pub enum Reader {}

unsafe extern "C" {
    pub fn lv_reader_new() -> *mut Reader;
    pub fn lv_reader_free(reader: *mut Reader);
    pub fn lv_reader_forget(reader: *mut Reader);
    pub fn lv_count_block_numbers(function: Handle) -> u32;
    pub fn lv_count_instructions(function: Handle) -> u32;
    pub fn lv_function_name(function: Handle) -> Text;
    pub fn lv_intrinsic_id(name: Text) -> u32;
    pub fn lv_read_function(reader: *mut Reader, function: Handle, depth: Depth) -> RawFunction;
    pub fn lv_read_signature_type(function: Handle, index: u32) -> RawType;
    pub fn lv_read_layout(reader: *mut Reader, ty: Handle, most_fields: u32) -> RawLayout;
    pub fn lv_read_class(reader: *mut Reader, access: Handle) -> RawClass;
    pub fn lv_read_value(reader: *mut Reader, value: Handle) -> RawValue;
    pub fn lv_read_field(constant: Handle, index: u32, bits: &mut u64) -> bool;
    pub fn lv_read_initializer(load: Handle, bits: &mut u64) -> bool;
    pub fn lv_read_load(load: Handle) -> Promise;
    pub fn lv_read_call(call: Handle, depth: Depth) -> RawCall;
    pub fn lv_read_indices(instruction: Handle) -> Span<u32>;
}
