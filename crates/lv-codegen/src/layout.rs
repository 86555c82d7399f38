//! The order of the blocks: the most frequent edges fall through, and cold blocks come last.

use lv_ir::{BlockId, Op, Table};

use rustc_hash::FxHashMap;

use crate::Legal;
use crate::allocate::{Allocation, Step};
use crate::flow::Flow;

/// A block that runs less often than this for each call is cold.
const COLD: f32 = 0.002;
/// One that runs more often keeps its own moves, so that it may fall through.
const MOST_SHARED: f32 = 0.3;

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Layout {
    /// The blocks that are left.
    pub order: Vec<BlockId>,
    /// By block: where an edge to it leads in the end.
    pub ends: Table<BlockId, BlockId>,
    /// By block: it stands for others too, so what is said of variables in it may not hold.
    pub is_shared: Table<BlockId, bool>,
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
    /// Orders the blocks of `legal`. It leaves out those that only jump, and of those that only move values and jump
    /// it keeps one of each kind.
    pub fn run(&mut self, legal: &Legal, flow: &Flow, allocation: &Allocation) {
        self.skip_empty(legal, flow, allocation);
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

    fn skip_empty(&mut self, legal: &Legal, flow: &Flow, allocation: &Allocation) {
        self.ends.clear();
        self.ends.extend(legal.blocks.ids());
        let moves_of = |b: BlockId| {
            let (block, (_, moves)) = (&legal.blocks[b], allocation.steps_of(b).split_last()?);
            let is_plain = b != BlockId::ENTRY
                && block.pad == 0
                && block.label == 0
                && legal.node(block.terminator).op == Op::Jump;
            (is_plain && moves.iter().all(|step| matches!(step, Step::Move(_)))).then_some(moves)
        };
        self.is_shared.reset(legal.blocks.count(), false);
        let mut kinds = FxHashMap::default();
        // A jump back leads to a block that stays, so no cycle is skipped whole.
        for (b, moves) in legal.blocks.ids().rev().filter_map(|b| Some((b, moves_of(b)?))) {
            let to = legal.targets_of(b)[0].to;
            self.ends[b] = match moves {
                [] if to > b => self.ends[to],
                [] if moves_of(to).is_none() => to,
                [_, ..] if to > b && flow.frequencies[b] < MOST_SHARED => {
                    *kinds.entry((self.ends[to], moves)).or_insert(b)
                }
                _ => b,
            };
            self.is_shared[self.ends[b]] |= !moves.is_empty() && self.ends[b] != b;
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
