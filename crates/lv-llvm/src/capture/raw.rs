//! The records that `shim/read.h` declares, and safe ways to get them.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use llvm_sys::prelude::LLVMValueRef;

use crate::bridge::Span;

/// The address of an LLVM value, block, type or attribute list.
pub type Handle = usize;

pub mod instruction {
    pub const HAS_FLAGS: u32 = 1;
    pub const HAS_METADATA: u32 = 1 << 1;
    pub const IS_VOLATILE: u32 = 1 << 2;
    pub const HAS_STRIDE: u32 = 1 << 3;
    pub const IS_SIMPLE: u32 = 1 << 4;
    pub const HAS_BUNDLES: u32 = 1 << 5;
    pub const IS_MUST_TAIL: u32 = 1 << 6;
    pub const KEEPS_EVERY_BIT: u32 = 1 << 7;
    pub const HAS_OFFSET: u32 = 1 << 8;
    pub const HAS_INDEX_PATH: u32 = 1 << 9;
    pub const IS_UNSELECTABLE: u32 = 1 << 10;
    pub const IS_TOKEN: u32 = 1 << 11;
    pub const IS_INDIRECT: u32 = 1 << 12;
    pub const READS_CONSTANT: u32 = 1 << 13;
    pub const IS_STATIC: u32 = 1 << 14;
    pub const DECLARES_NOTHING: u32 = 1 << 15;
    pub const IS_ATOMIC: u32 = 1 << 23;
}

pub mod block {
    pub const ADDRESS_TAKEN: u32 = 1;
    pub const IS_PAD: u32 = 1 << 1;
    pub const HAS_LOOP_ID: u32 = 1 << 2;
    pub const HAS_OTHER_METADATA: u32 = 1 << 3;
}

pub mod function {
    pub const NULL_IS_VALID: u32 = 1;
    pub const IS_PRESPLIT_COROUTINE: u32 = 1 << 1;
    pub const IS_INSTRUMENTED: u32 = 1 << 2;
    pub const CATCHES_FAULTS: u32 = 1 << 3;
    pub const HAS_CHECKED_ACCESSES: u32 = 1 << 4;
    pub const IS_BIG_ENDIAN: u32 = 1 << 5;
}

pub mod promise {
    pub const NON_NULL: u32 = 1;
    pub const DEREFERENCEABLE: u32 = 1 << 1;
    pub const HAS_RANGE: u32 = 1 << 2;
    pub const NO_ALIAS: u32 = 1 << 3;
    pub const READ_ONLY: u32 = 1 << 4;
    pub const HAS_ALIAS_TYPE: u32 = 1 << 5;
}

pub mod call {
    pub const TOUCHES_MEMORY: u32 = 1;
    pub const WRITES_MEMORY: u32 = 1 << 1;
    pub const WRITES_VISIBLE_MEMORY: u32 = 1 << 2;
    pub const WILL_RETURN: u32 = 1 << 3;
    pub const NO_UNWIND: u32 = 1 << 4;
    pub const IS_TIED_TO_ITS_PLACE: u32 = 1 << 5;
    pub const HAS_HIDDEN_EFFECT: u32 = 1 << 6;
    pub const HAS_RIGID_ATTRIBUTE: u32 = 1 << 7;
    pub const IS_CONVERGENT: u32 = 1 << 8;
    pub const CANNOT_DUPLICATE: u32 = 1 << 9;
    pub const RETURNS_TWICE: u32 = 1 << 10;
    pub const IS_OPENMP: u32 = 1 << 11;
}

#[repr(C)]
pub struct RawInstruction {
    pub handle: Handle,
    pub ty: Handle,
    pub key: Handle,
    pub opcode: u32,
    pub type_kind: u32,
    pub flags: u32,
    pub detail: u32,
    first_operand: u32,
    operands: u32,
}
lv_tier::assert_layout!(RawInstruction, 48, operands, 44);

#[repr(C)]
pub struct RawBlock {
    pub handle: Handle,
    pub number: u32,
    pub flags: u32,
    first_instruction: u32,
    instructions: u32,
    first_successor: u32,
    successors: u32,
    pub weights: [u32; 2],
}
lv_tier::assert_layout!(RawBlock, 40, weights, 32);

#[repr(C)]
struct RawFunction {
    blocks: Span<RawBlock>,
    instructions: Span<RawInstruction>,
    operands: Span<Handle>,
    successors: Span<u32>,
    arguments: [Handle; 2],
    block_numbers: u32,
    pointer_bits: u32,
    flags: u32,
}
lv_tier::assert_layout!(RawFunction, 96, flags, 88);

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Promise {
    pub low: u64,
    pub high: u64,
    pub flags: u32,
    pub alignment: u32,
}
lv_tier::assert_layout!(Promise, 24, alignment, 20);

#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
#[allow(dead_code, reason = "the shim makes the values")]
pub enum ValueKind {
    Argument,
    Variable,
    Integer,
    Null,
    Undef,
    Poison,
    Other,
}

#[repr(C)]
pub struct RawValue {
    pub promised: Promise,
    pub ty: Handle,
    pub type_kind: u32,
    pub kind: ValueKind,
}
lv_tier::assert_layout!(RawValue, 40, kind, 36);

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct RawCall {
    pub promised: Promise,
    pub intrinsic: u32,
    pub flags: u32,
}
lv_tier::assert_layout!(RawCall, 32, flags, 28);

#[repr(C)]
pub struct RawReach {
    pub passing: u32,
    pub is_confined: bool,
}
lv_tier::assert_layout!(RawReach, 8, is_confined, 4);

unsafe extern "C" {
    safe fn lv_reader_new() -> NonNull<c_void>;
    fn lv_reader_free(reader: NonNull<c_void>);
    fn lv_count_block_numbers(function: Handle) -> u32;
    fn lv_count_instructions(function: Handle) -> u32;
    fn lv_read_function(reader: NonNull<c_void>, function: Handle, in_full: bool, raw: *mut RawFunction);
    fn lv_reader_forget(reader: NonNull<c_void>);
    fn lv_read_value(value: Handle, pointer_bits: u32, raw: *mut RawValue);
    fn lv_read_constant(instruction: Handle) -> u64;
    fn lv_read_load(load: Handle, promised: *mut Promise);
    fn lv_read_call(call: Handle, raw: *mut RawCall);
    fn lv_read_reach(call: Handle, raw: *mut RawReach);
    fn lv_function_name(function: Handle) -> Span<u8>;
    fn lv_intrinsic_id(name: *const u8, size: usize) -> u32;
    fn lv_called_type(call: Handle) -> Handle;
    fn lv_read_indices(instruction: Handle) -> Span<u32>;
}

/// A function definition whose module nothing changes while this exists. Any thread may read it.
#[derive(Clone, Copy)]
pub struct Definition(Handle);

impl Definition {
    /// # Safety
    /// `function` must have a body, and its context must not change until the last read through the result.
    pub unsafe fn new(function: LLVMValueRef) -> Self {
        Self(function.expose_provenance())
    }

    pub fn handle(self) -> Handle {
        self.0
    }

    pub fn name(self) -> String {
        // SAFETY: the promise made to `new`.
        String::from_utf8_lossy(unsafe { lv_function_name(self.0).borrow() }).into_owned()
    }

    /// A guess at its instruction count that takes no walk.
    pub fn estimated_size(self) -> usize {
        // SAFETY: the promise made to `new`.
        5 * unsafe { lv_count_block_numbers(self.0) } as usize
    }

    pub fn instructions(self) -> u64 {
        // SAFETY: the promise made to `new`.
        unsafe { lv_count_instructions(self.0) }.into()
    }
}

pub fn intrinsic_id(name: &str) -> u32 {
    // SAFETY: the name is valid for its length, and the look-up reads only a static table.
    unsafe { lv_intrinsic_id(name.as_ptr(), name.len()) }
}

/// The shim's arrays.
pub struct Reader(NonNull<c_void>);

// SAFETY: the arrays are plain memory that only this handle names.
unsafe impl Send for Reader {}

impl Default for Reader {
    fn default() -> Self {
        Self(lv_reader_new())
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        // SAFETY: it came from `lv_reader_new`, and no listing outlives it.
        unsafe { lv_reader_free(self.0) }
    }
}

/// # Safety
/// `fill` must write a whole `T`.
#[inline]
unsafe fn filled<T>(fill: impl FnOnce(*mut T)) -> T {
    let mut record = MaybeUninit::uninit();
    fill(record.as_mut_ptr());
    // SAFETY: the caller's promise.
    unsafe { record.assume_init() }
}

impl Reader {
    /// Must come before the types of another module.
    pub fn forget(&mut self) {
        // SAFETY: it came from `lv_reader_new`.
        unsafe { lv_reader_forget(self.0) }
    }

    /// `in_full` also reads what only the stages beyond the pipeline's repay, such as fields' offsets.
    pub fn read(&mut self, function: Definition, in_full: bool) -> Listing<'_> {
        // SAFETY: the definition is stable, and the arrays change only through `&mut self`.
        unsafe {
            let raw = filled(|raw| lv_read_function(self.0, function.0, in_full, raw));
            Listing {
                blocks: raw.blocks.borrow(),
                instructions: raw.instructions.borrow(),
                operands: raw.operands.borrow(),
                successors: raw.successors.borrow(),
                arguments: raw.arguments[0]..raw.arguments[1],
                block_numbers: raw.block_numbers as usize,
                pointer_bits: raw.pointer_bits,
                flags: raw.flags,
                in_full,
            }
        }
    }
}

/// One function, in the order of its layout.
pub struct Listing<'a> {
    pub blocks: &'a [RawBlock],
    pub instructions: &'a [RawInstruction],
    pub operands: &'a [Handle],
    pub successors: &'a [u32],
    pub arguments: std::ops::Range<Handle>,
    pub block_numbers: usize,
    pub pointer_bits: u32,
    pub flags: u32,
    pub in_full: bool,
}

impl<'a> Listing<'a> {
    #[inline]
    pub fn instructions_of(&self, block: &RawBlock) -> &'a [RawInstruction] {
        &self.instructions[block.first_instruction as usize..][..block.instructions as usize]
    }

    #[inline]
    pub fn successors_of(&self, block: &RawBlock) -> &'a [u32] {
        &self.successors[block.first_successor as usize..][..block.successors as usize]
    }

    #[inline]
    pub fn operands_of(&self, instruction: &RawInstruction) -> &'a [Handle] {
        &self.operands[instruction.first_operand as usize..][..instruction.operands as usize]
    }
}

/// # Safety
/// `value` must be an operand in a [`Listing`] that is still borrowed.
#[inline]
pub unsafe fn read_value(value: Handle, pointer_bits: u32) -> RawValue {
    // SAFETY: the caller's promise.
    unsafe { filled(|raw| lv_read_value(value, pointer_bits, raw)) }
}

// A `RawInstruction` is only ever borrowed from a listing, so its instruction is alive.
impl RawInstruction {
    #[inline]
    pub fn has(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    pub fn constant(&self) -> Option<u64> {
        // SAFETY: only loads and `extractvalue` have this flag.
        self.has(instruction::READS_CONSTANT).then(|| unsafe { lv_read_constant(self.handle) })
    }

    /// # Safety
    /// It must be a load.
    pub unsafe fn load_promise(&self) -> Promise {
        // SAFETY: the caller's promise.
        unsafe { filled(|promised| lv_read_load(self.handle, promised)) }
    }

    /// # Safety
    /// It must be a call or an invoke.
    pub unsafe fn call(&self) -> (RawCall, Handle) {
        // SAFETY: the caller's promise.
        unsafe { (filled(|raw| lv_read_call(self.handle, raw)), lv_called_type(self.handle)) }
    }

    /// # Safety
    /// It must be a call or an invoke.
    pub unsafe fn reach(&self) -> RawReach {
        // SAFETY: the caller's promise.
        unsafe { filled(|raw| lv_read_reach(self.handle, raw)) }
    }

    pub fn index_path(&self) -> Option<&[u32]> {
        // SAFETY: only `extractvalue` and `insertvalue` have this flag.
        self.has(instruction::HAS_INDEX_PATH).then(|| unsafe { lv_read_indices(self.handle).borrow() })
    }
}
