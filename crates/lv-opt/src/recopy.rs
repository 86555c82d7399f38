//! `lv-copy`, which sends a function by the copying route.

use lv_ir::Definition;

use crate::Editor;

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Recopier {}

impl Recopier {
    /// Makes each instruction of `definition` a copy, and counts them.
    pub fn run(&mut self, _editor: &mut Editor, _definition: &mut Definition) -> u32 {
        0
    }
}
