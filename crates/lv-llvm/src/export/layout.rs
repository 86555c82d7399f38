//! Finds places for the new blocks. A fast code generator takes the order of blocks as it is.
//!
//! Imported blocks keep their order. A new one lies behind the imported block that leads to it, among the other new
//! ones there, with each loop in one piece. One that is cold goes to the end, out of a warm block's way.

use lv_ir::{BlockId, BlockTraits, Definition, Function, FunctionTraits, Op, Table};
use lv_opt::LoopForest;

#[derive(Clone, Copy)]
struct Spot {
    /// The imported block that it lies with. `NONE` is the end of the function.
    home: BlockId,
    /// For such a block, the last that lies with it so far.
    last: BlockId,
    /// Its place in the order of the visits, from 1.
    visit: u32,
    is_warm: bool,
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Arranger {
    forest: LoopForest,
    spots: Table<BlockId, Spot>,
    order: Vec<BlockId>,
    placed: Vec<(BlockId, BlockId)>,
}

impl Arranger {
    /// The new blocks, each with the one that it follows, which is imported or listed earlier; or with `NONE` if it
    /// goes to the end.
    pub fn new_blocks(&mut self, definition: &Definition) -> &[(BlockId, BlockId)] {
        let Definition { function, cold, .. } = definition;
        assert!(cold.blocks[BlockId::ENTRY].imported == BlockId::ENTRY, "the entry is another block");
        self.placed.clear();
        if cold.blocks.iter().all(|block| block.imported.is_some()) {
            return &self.placed;
        }
        self.order_blocks(function);
        self.spots.clear();
        self.spots.extend(function.blocks.ids().map(|b| Spot { home: b, last: b, visit: 0, is_warm: false }));
        for (&b, visit) in self.order.iter().zip(1..) {
            let (block, spots) = (&function.blocks[b], &mut self.spots);
            let ways = || function.incoming_of(block).iter().map(|&e| (spots[function.edges[e].from], e));
            let is_cold =
                block.traits.contains(BlockTraits::PAD) || function.terminator_of(b).op == Op::Unreachable;
            let is_warm = b == BlockId::ENTRY
                || (!is_cold && ways().any(|(from, e)| from.is_warm && !cold.edges[e].is_unlikely));
            let mut home = b;
            if cold.blocks[b].imported.is_none() {
                let earlier =
                    ways().map(|way| way.0).filter(|from| from.visit != 0 && from.is_warm == is_warm);
                home = earlier.max_by_key(|from| from.visit).map_or(BlockId::NONE, |from| from.home);
                let after = if home.is_some() { std::mem::replace(&mut spots[home].last, b) } else { home };
                self.placed.push((b, after));
            }
            spots[b] = Spot { home, last: b, visit, is_warm };
        }
        &self.placed
    }

    /// Reverse postorder, but for the blocks of each loop lying together.
    fn order_blocks(&mut self, function: &Function) {
        self.order.clear();
        if !function.traits.contains(FunctionTraits::HAS_LOOPS) {
            return self.order.extend(function.blocks.ids());
        }
        self.forest.compute(function);
        for b in function.blocks.ids() {
            let l = self.forest.loop_of(b);
            if l.is_none() {
                self.order.push(b);
            } else if self.forest[l].header == b && self.forest[l].parent.is_none() {
                self.order.extend(self.forest.blocks(l));
            }
        }
    }
}
