//! The order of the blocks: the most frequent edges fall through, and cold blocks come last.

use lv_ir::{BlockId, Op, Table};

use crate::Legal;
use crate::flow::Flow;

/// A block that runs less often than this for each call is cold.
const COLD: f32 = 0.002;

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Layout {
    /// The blocks that are left.
    pub order: Vec<BlockId>,
    /// By block: where an edge to it leads in the end.
    pub ends: Table<BlockId, BlockId>,
    is_reached: Table<BlockId, bool>,
    /// By block: the next in its chain.
    next: Table<BlockId, BlockId>,
    /// By the first or the last block of a chain: the other one.
    other_end: Table<BlockId, BlockId>,
    is_first: Table<BlockId, bool>,
    edges: Vec<(f32, BlockId, BlockId)>,
    pending: Vec<BlockId>,
}

impl Layout {
    /// Orders the blocks of `legal`, without those for which `is_empty` says that they only jump.
    pub fn run(&mut self, legal: &Legal, flow: &Flow, is_empty: impl Fn(BlockId) -> bool) {
        self.skip_empty(legal, is_empty);
        self.list_edges(legal, flow);
        let count = legal.blocks.count();
        self.next.reset(count, BlockId::NONE);
        self.is_first.reset(count, true);
        self.other_end.clear();
        self.other_end.extend(legal.blocks.ids());
        self.edges.sort_by(|a, b| b.0.total_cmp(&a.0));
        for &(_, from, to) in &self.edges {
            if self.next[from].is_none() && self.is_first[to] && self.other_end[from] != to {
                let (first, last) = (self.other_end[from], self.other_end[to]);
                (self.other_end[first], self.other_end[last]) = (last, first);
                (self.next[from], self.is_first[to]) = (to, false);
            }
        }
        self.order.clear();
        for wants_cold in [false, true] {
            let is_cold = |b: BlockId| b != BlockId::ENTRY && flow.frequencies[b] < COLD;
            for first in legal
                .blocks
                .ids()
                .filter(|&b| self.is_first[b] && self.is_reached[b] && is_cold(b) == wants_cold)
            {
                self.order.extend(std::iter::successors(Some(first), |&b| {
                    Some(self.next[b]).filter(|it| it.is_some())
                }));
            }
        }
    }

    fn skip_empty(&mut self, legal: &Legal, is_empty: impl Fn(BlockId) -> bool) {
        self.ends.clear();
        self.ends.extend(legal.blocks.ids());
        let may_go = |b: BlockId| {
            let block = &legal.blocks[b];
            b != BlockId::ENTRY
                && block.pad == 0
                && block.label == 0
                && legal.node(block.terminator).op == Op::Jump
                && is_empty(b)
        };
        // A jump back leads to a block that stays, so no cycle is skipped whole.
        for b in legal.blocks.ids().rev().filter(|&b| may_go(b)) {
            let to = legal.targets_of(b)[0].to;
            self.ends[b] = if to > b {
                self.ends[to]
            } else if may_go(to) {
                b
            } else {
                to
            };
        }
    }

    fn list_edges(&mut self, legal: &Legal, flow: &Flow) {
        self.edges.clear();
        self.is_reached.reset(legal.blocks.count(), false);
        self.pending
            .extend(legal.blocks.ids().filter(|&b| b == BlockId::ENTRY || legal.blocks[b].label != 0));
        self.pending.iter().for_each(|&b| self.is_reached[b] = true);
        while let Some(from) = self.pending.pop() {
            let block = &legal.blocks[from];
            for (target, k) in legal.targets_of(from).iter().zip(block.first_target..) {
                let to = self.ends[target.to];
                if !std::mem::replace(&mut self.is_reached[to], true) {
                    self.pending.push(to);
                }
                // Falling through saves a jump altogether, and a branch only its being taken. A loop that tests at its
                // end is as it should be.
                let gain = match legal.node(block.terminator).op {
                    Op::Jump if k == block.first_target => 1.5,
                    Op::Branch if to > from => 1.0,
                    Op::Branch => 0.01,
                    _ => continue,
                };
                if flow.frequencies[to] >= COLD || flow.frequencies[from] < COLD {
                    self.edges.push((gain * flow.taken[k], from, to));
                }
            }
        }
        self.edges.sort_unstable_by_key(|edge| (edge.1, edge.2));
    }
}
