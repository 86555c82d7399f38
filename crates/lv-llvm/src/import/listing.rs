//! Safe ways to have the shim read a function.

use std::ops::Range;

use llvm_sys::prelude::LLVMValueRef;
use lv_ir::{Depth, Handle, Header, Parameter};

use super::raw::{self, Circumstances, RawBlock, RawInstruction, RawRecord, RawSuccessor, Reader};

/// A function with a body, whose module nothing changes while this exists. Any thread may read it.
#[derive(Clone, Copy)]
pub struct Source(Handle);

impl Source {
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
        unsafe { raw::lv_function_name(self.0).get() }.into_owned()
    }

    /// A guess at its instruction count that takes no walk.
    pub fn estimated_size(self) -> usize {
        // SAFETY: the promise made to `new`.
        5 * unsafe { raw::lv_count_block_numbers(self.0) } as usize
    }

    pub fn instructions(self) -> u64 {
        // SAFETY: the promise made to `new`.
        unsafe { raw::lv_count_instructions(self.0) }.into()
    }
}

/// Owns a [`Reader`].
pub struct Lister(*mut Reader);

// SAFETY: a reader is plain memory that only this names.
unsafe impl Send for Lister {}

impl Default for Lister {
    fn default() -> Self {
        // SAFETY: it only allocates.
        Self(unsafe { raw::lv_reader_new() })
    }
}

impl Drop for Lister {
    fn drop(&mut self) {
        // SAFETY: it came from `lv_reader_new`, and no listing outlives it.
        unsafe { raw::lv_reader_free(self.0) }
    }
}

impl Lister {
    /// Must come before the types and the metadata of another module.
    pub fn forget(&mut self) {
        // SAFETY: it came from `lv_reader_new`.
        unsafe { raw::lv_reader_forget(self.0) }
    }

    pub fn list(&mut self, source: Source, depth: Depth) -> Listing<'_> {
        // SAFETY: the source is stable, and the arrays change only through `&mut self`.
        unsafe {
            let raw = raw::lv_read_function(self.0, source.0, depth);
            Listing {
                blocks: raw.blocks.borrow(),
                instructions: raw.instructions.borrow(),
                operands: raw.operands.borrow(),
                successors: raw.successors.borrow(),
                records: raw.records.borrow(),
                parameters: raw.parameters.borrow(),
                arguments: raw.arguments[0]..raw.arguments[1],
                header: raw.header,
                block_numbers: raw.block_numbers as usize,
                circumstances: raw.circumstances,
                depth,
                reader: self.0,
            }
        }
    }
}

/// One function, in the order of its layout. All that it names stays alive and unchanged meanwhile.
pub struct Listing<'a> {
    pub blocks: &'a [RawBlock],
    pub instructions: &'a [RawInstruction],
    pub operands: &'a [Handle],
    pub successors: &'a [RawSuccessor],
    pub records: &'a [RawRecord],
    pub parameters: &'a [Parameter],
    pub arguments: Range<Handle>,
    pub header: Header,
    pub block_numbers: usize,
    pub circumstances: Circumstances,
    pub depth: Depth,
    /// For further questions, which leave these arrays alone.
    pub reader: *mut Reader,
}

#[inline]
fn run<T>(items: &[T], first: u32, count: u32) -> &[T] {
    &items[first as usize..][..count as usize]
}

impl<'a> Listing<'a> {
    #[inline]
    pub fn has(&self, any: Circumstances) -> bool {
        self.circumstances.intersects(any)
    }

    #[inline]
    pub fn instructions_of(&self, block: &RawBlock) -> &'a [RawInstruction] {
        run(self.instructions, block.first_instruction, block.instructions)
    }

    #[inline]
    pub fn successors_of(&self, block: &RawBlock) -> &'a [RawSuccessor] {
        run(self.successors, block.first_successor, block.successors)
    }

    #[inline]
    pub fn records_of(&self, block: &RawBlock) -> &'a [RawRecord] {
        run(self.records, block.first_record, block.records)
    }

    #[inline]
    pub fn operands_of(&self, instruction: &RawInstruction) -> &'a [Handle] {
        run(self.operands, instruction.first_operand, instruction.operands)
    }

    #[inline]
    pub fn values_of(&self, record: &RawRecord) -> &'a [Handle] {
        run(self.operands, record.first_operand, record.operands)
    }
}
