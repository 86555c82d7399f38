//! Finds each instruction's leader: the topmost member of its class that dominates it.

use lv_ir::{BlockId, NodeId};
use lv_rules::Work;
use lv_rules::state::Presence;

/// In a preorder walk, a leader that doesn't dominate the current block dominates no later one either, so
/// each class needs to remember only one.
#[inline(never)]
pub fn choose(work: &mut Work, preorder: &mut Vec<BlockId>) {
    preorder.clear();
    preorder.resize(work.tree[BlockId::ENTRY].size as usize, BlockId::ENTRY);
    for b in (0..work.shape.blocks).map(BlockId).filter(|&b| work.flow[b].presence == Presence::Reached) {
        preorder[work.tree[b].order as usize] = b;
    }
    // The hash table has served; it has a slot for each class.
    work.slots.0[..work.shape.instructions as usize].fill(NodeId::NONE);
    for &b in preorder.iter() {
        let block = work.blocks[b];
        for n in block.body() {
            if !work.is_shared(n) {
                continue;
            }
            let class = work.values[n].class;
            let leader = work.slots[class.0];
            if leader.is_some() && work.dominates(work.nodes[leader].block, b) {
                work.follow(n, leader);
            } else {
                work.slots[class.0] = n;
            }
        }
    }
}
