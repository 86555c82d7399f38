//! Reachability and dominators, over the edges that are taken.

use lv_ir::Dominators;
use lv_rules::Work;
use lv_rules::state::{Dominance, presence};

/// Marks the blocks that the entry reaches, and all others absent, and fills in the dominator tree.
pub fn find_reached(work: &mut Work, dominators: &mut Dominators) {
    let graph = &*work;
    dominators.compute(graph.shape.blocks, |b| {
        let block = graph.blocks[b];
        let incoming = &graph.incoming.0[block.first_incoming as usize..][..block.incoming as usize];
        incoming.iter().rev().filter(|&&e| graph.is_taken(e)).map(|&e| graph.edges[e].from)
    });
    for b in 0..work.shape.blocks {
        work.flow[b].presence = if dominators.reaches(b) { presence::REACHED } else { presence::ABSENT };
        work.tree[b] =
            Dominance { parent: dominators.parent(b), order: dominators.order(b), size: dominators.size(b) };
    }
}

/// Marks the absent blocks that must stay, and those that they lead to, as kept.
pub fn find_kept(work: &mut Work, stack: &mut Vec<u32>) {
    stack.clear();
    stack.extend(
        (0..work.shape.blocks).filter(|&b| work.flow[b].presence == presence::ABSENT && work.must_stay(b)),
    );
    while let Some(b) = stack.pop() {
        if work.flow[b].presence == presence::ABSENT {
            work.flow[b].presence = presence::KEPT;
            let block = work.blocks[b];
            (block.first..block.terminator).for_each(|n| work.withdraw(n));
            stack.extend(work.edges.0[block.outgoing()].iter().map(|edge| edge.to));
        }
    }
}
