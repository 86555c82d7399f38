//! Makes LLVM's functions the edited ones.

use lv_ir::Definition;

pub struct Delta {}

impl Delta {
    pub fn changes_flow(&self) -> bool {
        true
    }
}

#[derive(Default)]
pub struct Exporter {}

impl Exporter {
    pub fn delta(&mut self, _: &Definition) -> Option<Delta> {
        None
    }
}

/// # Safety
/// The module must be as it was imported, and no other thread may be using its context.
pub unsafe fn apply(_: &[Delta]) {}
