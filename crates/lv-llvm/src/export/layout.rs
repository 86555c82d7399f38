//! Finds places for the new blocks. A fast code generator takes the order of blocks as it is.

use lv_ir::{BlockId, BlockTraits, Definition, Table};

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Layout {
    /// The imported block that each block lies with.
    homes: Table<BlockId, BlockId>,
    /// By such a block: the last that lies with it so far.
    lasts: Table<BlockId, BlockId>,
    placed: Vec<(BlockId, BlockId)>,
}

impl Layout {
    /// The new blocks, each with the block that it follows, which is imported or listed earlier.
    pub fn new_blocks(&mut self, definition: &Definition) -> &[(BlockId, BlockId)] {
        let Definition { function, cold, .. } = definition;
        assert!(cold.blocks[BlockId::ENTRY].imported == BlockId::ENTRY, "the entry is another block");
        self.placed.clear();
        if cold.blocks.iter().all(|block| block.imported.is_some()) {
            return &self.placed;
        }
        self.homes.clear();
        self.homes.extend(function.blocks.ids());
        self.lasts.clone_from(&self.homes);
        for b in function.blocks.ids().filter(|&b| cold.blocks[b].imported.is_none()) {
            let block = &function.blocks[b];
            let earlier =
                function.incoming_of(block).iter().map(|&e| function.edges[e].from).rfind(|&from| from < b);
            let is_reached = !block.traits.contains(BlockTraits::UNREACHED);
            self.homes[b] = self.homes[earlier.filter(|_| is_reached).unwrap_or(BlockId(b.0 - 1))];
            self.placed.push((b, std::mem::replace(&mut self.lasts[self.homes[b]], b)));
        }
        &self.placed
    }
}
