//! Rotation and hoisting.

use lv_ir::Definition;

use crate::Editor;

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Rotator {}

impl Rotator {
    /// Rotates the loops of `definition`, and counts them.
    pub fn run(&mut self, _editor: &mut Editor, _definition: &mut Definition) -> u32 {
        0
    }
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Hoister {}

impl Hoister {
    /// Moves what does not change out of the loops of `definition`, and counts the instructions.
    pub fn run(&mut self, _editor: &mut Editor, _definition: &mut Definition) -> u32 {
        0
    }
}
