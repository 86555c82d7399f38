//! Reads one LLVM function into a [`Definition`].

use llvm_sys::prelude::LLVMValueRef;
use lv_ir::{Definition, Depth, Handle};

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
        todo!()
    }

    pub fn estimated_size(self) -> usize {
        todo!()
    }

    pub fn instructions(self) -> u64 {
        todo!()
    }
}

/// A function is past our size limit.
#[derive(Debug)]
pub struct TooLarge;

#[derive(Default)]
pub struct Importer {}

impl Importer {
    pub fn start_run(&mut self) {}

    pub fn import(&mut self, _: Source, _: Depth, _: &mut Definition) -> Result<(), TooLarge> {
        todo!()
    }
}
