//! Reachability and dominators, over the edges that are taken.

use lv_ir::{BlockId, Dominators};
use lv_rules::Work;
use lv_rules::state::{Dominance, Presence};

/// Marks the blocks that the entry reaches, and all others absent, and fills in the dominator tree.
pub fn find_reached(work: &mut Work, dominators: &mut Dominators) {
    let graph = &*work;
    dominators.compute(graph.shape.blocks, |b: BlockId| {
        let block = graph.blocks[b];
        let incoming = &graph.incoming.0[block.first_incoming as usize..][..block.incoming as usize];
        incoming.iter().rev().filter(|&&e| graph.is_taken(e)).map(|&e| graph.edges[e].from)
    });
    for b in (0..work.shape.blocks).map(BlockId) {
        work.flow[b].presence = if dominators.reaches(b) { Presence::Reached } else { Presence::Absent };
        work.tree[b] =
            Dominance { parent: dominators.parent(b), order: dominators.order(b), size: dominators.size(b) };
    }
}

/// Marks the absent blocks that must stay, and those that they lead to, as kept.
pub fn find_kept(work: &mut Work, stack: &mut Vec<BlockId>) {
    stack.clear();
    stack.extend(
        (0..work.shape.blocks)
            .map(BlockId)
            .filter(|&b| work.flow[b].presence == Presence::Absent && work.must_stay(b)),
    );
    while let Some(b) = stack.pop() {
        if work.flow[b].presence == Presence::Absent {
            work.flow[b].presence = Presence::Kept;
            let block = work.blocks[b];
            block.body().for_each(|n| work.withdraw(n));
            stack.extend(block.outgoing().map(|e| work.edges[e].to));
        }
    }
}
