//! What crosses between the generator and the shim.

use std::ffi::c_void;

use lv_codegen::host::{Peculiar, Reach, Subject, Tail, TypeFacts};
use lv_ir::Handle;
use lv_x86::Code;
use lv_x86::code::{Block, Frame, Home, Instruction, Object, Operand, Pooled};

use crate::bridge::{Span, Text};

/// The shim's: one thread's caches, and the arrays that it lends.
pub enum Inquirer {}

/// What the shim asks of Rust.
#[repr(C)]
pub struct Callbacks {
    /// Whether any module may have functions for us.
    pub is_wanted: extern "C" fn(has_tagged: bool) -> bool,
    pub generate: unsafe extern "C" fn(&RawModule),
    pub drop_code: extern "C" fn(Box<Code>),
    /// Tells a listener LLVM's name for an opcode; an empty one for a gap.
    pub opcode_name: unsafe extern "C" fn(u16, unsafe extern "C" fn(*mut c_void, Text), *mut c_void),
    pub register_name: unsafe extern "C" fn(u16, unsafe extern "C" fn(*mut c_void, Text), *mut c_void),
    /// How many numbers there are of each.
    pub opcodes: u16,
    pub registers: u16,
}

#[repr(C)]
pub struct RawModule {
    /// The shim's pass.
    pub gate: Handle,
    pub name: Text,
    pub functions: Span<RawDefinition>,
    /// The module's flags, with the values of those that are numbers.
    pub flags: Span<RawAttribute>,
    /// The options of the target machine and of LLVM that are not at their defaults, and bear on the code.
    pub options: Span<Text>,
    /// The features of the machine, for a function that names none.
    pub features: Text,
    pub is_position_independent: bool,
}

/// What a profile or an attribute says of a function.
#[repr(u8)]
#[derive(Clone, Copy, PartialEq)]
#[allow(dead_code, reason = "the shim makes the values")]
pub enum Heat {
    Unknown,
    Cold,
    Hot,
}

#[repr(C)]
pub struct RawDefinition {
    pub handle: Handle,
    /// Its own attributes, apart from those of its parameters and result.
    pub attributes: Handle,
    /// The tier that it is tagged with.
    pub tier: Text,
    pub convention: u32,
    /// It has a garbage collector, or metadata that asks for sections.
    pub is_odd: bool,
    pub heat: Heat,
}

#[repr(C)]
pub struct RawAttribute {
    pub name: Text,
    pub value: Text,
    /// Its integer, or for `byval` the size of its type.
    pub number: u64,
    /// For `byval`: that type's alignment.
    pub alignment: u32,
    /// 0 for the function, 1 for the result, and then the parameters.
    pub place: u32,
}

#[repr(C)]
pub struct RawSite {
    /// The list of the call or the function, and that of the callee.
    pub attributes: [Handle; 2],
    pub convention: u32,
    pub tail: Tail,
    pub is_variadic: bool,
    pub has_bundles: bool,
}

#[repr(u8)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "the shim makes the values")]
pub enum ConstantKind {
    Unknown,
    Undefined,
    Zero,
    Bits,
    Symbol,
    /// The second word is the offset.
    Offset,
    /// The second word is the narrower width.
    Resized,
    Add,
    Sub,
    Xor,
    Aggregate,
}

#[repr(C)]
pub struct RawConstant {
    /// Bits, or the handles of its operands.
    pub words: [u64; 2],
    pub kind: ConstantKind,
    pub reach: Reach,
}

#[repr(C)]
pub struct RawCode {
    pub blocks: Span<Block>,
    pub successors: Span<u32>,
    pub instructions: Span<Instruction>,
    pub operands: Span<Operand>,
    pub objects: Span<Object>,
    pub constants: Span<Pooled>,
    pub tables: Span<u32>,
    pub homes: Span<Home>,
    pub frame: Frame,
    /// LLVM's machine verifier is to see it.
    pub is_verified: bool,
}

#[allow(improper_ctypes, reason = "the shim only passes code back")]
unsafe extern "C" {
    pub fn lv_machine_register(callbacks: &'static Callbacks);
    pub fn lv_machine_take(gate: Handle, function: Handle, view: &RawCode, code: *mut Code);
    pub fn lv_machine_leave(gate: Handle, function: Handle, reason: Text);
    pub fn lv_machine_fail(gate: Handle, message: Text);

    // These three write to caches, so only the gate's own thread may ask.
    /// Whether the function's processor has these features, written as for `-mattr`.
    pub fn lv_machine_has(gate: Handle, function: Handle, features: Text) -> bool;
    /// Whether the function needs a stack protector.
    pub fn lv_machine_protects(gate: Handle, function: Handle) -> bool;
    pub fn lv_machine_is_called_indirectly(function: Handle) -> bool;

    pub fn lv_inquirer_new(gate: Handle) -> *mut Inquirer;
    pub fn lv_inquirer_free(inquirer: *mut Inquirer);
    pub fn lv_inquire_type(ty: Handle) -> TypeFacts;
    pub fn lv_inquire_constant(inquirer: *mut Inquirer, constant: Handle) -> RawConstant;
    pub fn lv_inquire_part(constant: Handle, index: u32) -> Handle;
    pub fn lv_inquire_site(call: Handle) -> RawSite;
    pub fn lv_inquire_attributes(inquirer: *mut Inquirer, list: Handle) -> Span<RawAttribute>;
    /// Without its types if it is an intrinsic, and empty if the module defines it.
    pub fn lv_inquire_name(function: Handle) -> Text;
    pub fn lv_inquire_constraints(assembly: Handle) -> Text;
    pub fn lv_inquire_text(assembly: Handle) -> Text;
    /// The name of metadata that asks something of its code; empty if it has none.
    pub fn lv_inquire_request(instruction: Handle) -> Text;
    pub fn lv_inquire_offsets(
        inquirer: *mut Inquirer,
        gep: Handle,
        strides: *mut i64,
        offset: &mut i64,
    ) -> bool;
    pub fn lv_inquire_indices(instruction: Handle) -> Span<i32>;
    pub fn lv_inquire_peculiar(instruction: Handle) -> Peculiar;
    pub fn lv_inquire_element_size(inquirer: *mut Inquirer, alloca: Handle) -> u32;
    pub fn lv_inquire_protection(inquirer: *mut Inquirer, alloca: Handle) -> u8;
    pub fn lv_inquire_subject(record: Handle) -> Subject;
    pub fn lv_inquire_frame(instruction: Handle) -> Handle;
    pub fn lv_inquire_parent_frame(frame: Handle) -> Handle;
}
