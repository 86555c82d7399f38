//! Finds each instruction's leader: the topmost member of its class that dominates it.

use lv_ir::NONE;
use lv_rules::Work;
use lv_rules::state::presence;

/// In a preorder walk, a leader that doesn't dominate the current block dominates no later one either, so
/// each class needs to remember only one.
#[inline(never)]
pub fn choose(work: &mut Work, preorder: &mut Vec<u32>) {
    preorder.clear();
    preorder.resize(work.tree[0].size as usize, 0);
    for b in (0..work.shape.blocks).filter(|&b| work.flow[b].presence == presence::REACHED) {
        preorder[work.tree[b].order as usize] = b;
    }
    // The hash table has served; it has a slot for each class.
    work.slots.0[..work.shape.instructions as usize].fill(NONE);
    for &b in preorder.iter() {
        let block = work.blocks[b];
        for n in block.first..block.terminator {
            if !work.is_shared(n) {
                continue;
            }
            let class = work.values[n].class;
            let leader = work.slots[class];
            if leader != NONE && work.dominates(work.nodes[leader].block, b) {
                work.follow(n, leader);
            } else {
                work.slots[class] = n;
            }
        }
    }
}
