//! Moves what does not change in a loop to its preheader.

use lv_ir::Definition;

use super::invariants::{Invariants, lift};
use super::{MOST_BLOCKS, TightLoops, preheader};
use crate::Editor;

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Hoister {
    loops: TightLoops,
    invariants: Invariants,
}

impl Hoister {
    /// Moves what does not change out of the loops of `definition`, and counts the instructions.
    pub fn run(&mut self, editor: &mut Editor, definition: &mut Definition) -> u32 {
        let Self { loops, invariants } = self;
        let count = if loops.find(definition, |_, _| true) {
            invariants.find(definition, loops, MOST_BLOCKS)
        } else {
            0
        };
        if count == 0 {
            return 0;
        }
        let (Definition { function, cold, .. }, forest) = (&mut *definition, &loops.forest);
        editor.open(function, cold);
        for &l in &loops.chosen {
            let mut leaving = forest.instructions(function, l).filter(|&n| invariants.has(n)).peekable();
            if leaving.peek().is_some() {
                let preheader = preheader::reserve(editor, function, forest, l);
                preheader::connect(editor, function, forest, l, preheader);
                leaving.for_each(|n| lift(editor, n, preheader));
            }
        }
        editor.close(definition);
        count
    }
}
