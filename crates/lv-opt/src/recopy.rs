//! `lv-copy`, which sends a function by the copying route.

use lv_ir::{Definition, NodeId, span};

use crate::Editor;

/// Export must give the same function back, so this tests all that cloning it takes.
#[derive(Default)]
pub struct Recopier {}

impl Recopier {
    /// Makes each instruction and each debug record of `definition` a copy, and counts the instructions.
    pub fn run(&mut self, editor: &mut Editor, definition: &mut Definition) -> u32 {
        let instructions = definition.function.instructions();
        editor.open(&definition.function, &mut definition.cold);
        span(NodeId(0), instructions).for_each(|n| editor.make_copy(n));
        editor.cold.records.iter_mut().for_each(|record| record.is_imported = false);
        editor.close(definition);
        instructions
    }
}
