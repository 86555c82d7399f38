//! Unrolling, rotation, hoisting and strength reduction, of tight loops.
//!
//! A tight loop is small and innermost, and calls nothing that writes. Such loops are little of a program's code,
//! and much of its time. In any other, a value that is kept for the whole loop tends to cost a spill.
//!
//! These passes leave PHIs of one value, repeated instructions and dead code to a round of the pipeline.

mod forest;
mod hoist;
mod invariants;
mod preheader;
mod reduce;
mod rotate;
mod sum;
mod unroll;

use lv_ir::{BlockId, BlockTraits, Definition, FunctionTraits, NodeId, Op, Opcode, Traits};

pub use forest::{Loop, LoopForest, LoopId};
pub use hoist::Hoister;
pub use reduce::Reducer;
pub use rotate::Rotator;
pub use unroll::Unroller;

/// The most blocks of a tight loop.
const MOST_BLOCKS: usize = 8;

/// The tight loops of one function that can have a preheader.
#[derive(Default)]
struct TightLoops {
    forest: LoopForest,
    /// In the order of their headers.
    chosen: Vec<LoopId>,
}

impl TightLoops {
    /// Chooses those that `suits` accepts, and tells whether there is any.
    fn find(&mut self, definition: &Definition, mut suits: impl FnMut(&LoopForest, LoopId) -> bool) -> bool {
        let (Self { forest, chosen }, traits) = (self, definition.function.traits);
        chosen.clear();
        if traits.contains(FunctionTraits::HAS_LOOPS) && !traits.contains(FunctionTraits::FIXED_FLOW) {
            forest.compute(&definition.function);
            chosen.extend(forest.ids().rev().filter(|&l| {
                is_tight(definition, forest, l)
                    && may_move_entries(definition, forest[l].header)
                    && suits(forest, l)
            }));
        }
        !chosen.is_empty()
    }
}

fn is_tight(definition: &Definition, forest: &LoopForest, l: LoopId) -> bool {
    let is_writing_call = |n: NodeId| {
        definition.function.nodes[n].traits.contains(Traits::CLOBBERS)
            && matches!(definition.cold.origin(n).opcode, Opcode::Call | Opcode::Assembly)
    };
    forest[l].is_innermost
        && forest.blocks(l).len() <= MOST_BLOCKS
        && !forest.instructions(&definition.function, l).any(is_writing_call)
}

/// Whether the instruction `n` of a loop may have a copy. A `noalias` scope lasts for one trip, and a copy of its
/// declaration would make it span two.
fn may_copy(Definition { function, cold, .. }: &Definition, n: NodeId) -> bool {
    !function.nodes[n].traits.contains(Traits::UNIQUE) && cold.origin(n).opcode != Opcode::ScopeDeclaration
}

/// The edge of an unwinding or of a computed goto cannot be given another target.
fn may_move_entries(Definition { function, .. }: &Definition, header: BlockId) -> bool {
    let block = &function.blocks[header];
    !block.traits.intersects(BlockTraits::PAD | BlockTraits::ADDRESS_TAKEN)
        && function
            .incoming_of(block)
            .iter()
            .all(|&e| function.terminator_of(function.edges[e].from).op != Op::Exit)
}
