//! What numbering knows at the start of a block.
//!
//! In a small function a block is entered once the sources of its forward edges are done. In a large one that
//! would chain all blocks together, so a join there follows only its immediate dominator. It then does not see
//! that numbering has dropped an edge into it, though its PHIs do.

use lv_ir::{BlockId, EdgeId, NodeId, Op, Stages};

use crate::ranges::ordering;
use crate::state::{Entered, FactId, Memory, Presence, Work, limit, takes};

impl Work<'_> {
    /// Whether its joins follow their dominators.
    #[inline]
    pub fn is_large(&self) -> bool {
        self.shape.blocks > limit::SMALL
    }

    /// Whether edge `e` may be taken, by what was known before numbering.
    #[inline]
    pub(crate) fn was_open(&self, e: EdgeId) -> bool {
        self.flow[self.edges[e].from].presence == Presence::Reached && self.is_taken(e)
    }

    /// Whether edge `e`, whose target is being numbered, may be taken.
    #[inline]
    pub(crate) fn may_be_taken(&self, e: EdgeId) -> bool {
        let edge = self.edges[e];
        if edge.from >= edge.to {
            return self.was_open(e);
        }
        let chosen = self.flow[edge.from].chosen;
        chosen == takes::EVERY || chosen == e
    }

    /// Whether an edge retreats into block `b`, which is not the entry. Such edges come last.
    #[inline]
    fn has_retreating_edge(&self, b: BlockId) -> bool {
        let block = self.blocks[b];
        self.edges[self.incoming[block.first_incoming + block.incoming - 1]].from >= b
    }

    /// States what taking edge `e`, the only way into its target, proves.
    #[inline]
    fn learn_from_edge(&mut self, e: EdgeId) {
        let edge = self.edges[e];
        let tested = self.tested_by(edge.from);
        if tested.is_none() || self.flow[edge.from].chosen != takes::EVERY {
            return;
        }
        let source = self.blocks[edge.from];
        if self.nodes[source.terminator].op == Op::Branch {
            self.learn(edge.to, self.values[tested].same, e == source.first_edge);
        } else if e != source.first_edge {
            self.state(edge.to, NodeId::NONE, true, self.values[tested].same, edge.case, ordering::EQUAL);
        }
    }

    /// The dominator that the reached block `b` follows, or `NONE` if it waits for the blocks that lead to it.
    #[inline]
    pub fn followed_by(&self, b: BlockId) -> BlockId {
        let block = self.blocks[b];
        if !self.is_large() || block.incoming < 2 || self.tree[b].parent >= b {
            return BlockId::NONE;
        }
        let mut ways_in = u32::from(block.incoming > limit::INCOMING) * 2;
        let mut k = 0;
        while k < block.incoming && ways_in < 2 {
            let e = self.incoming[block.first_incoming + k];
            ways_in += u32::from(self.edges[e].from < b && self.was_open(e));
            k += 1;
        }
        if ways_in < 2 { BlockId::NONE } else { self.tree[b].parent }
    }

    /// Decides whether the reached block `b` can still run, and what is known at its start. `followed` is
    /// what `followed_by` gives. Tells whether to number the block.
    #[inline]
    pub fn enter_block(&mut self, b: BlockId, followed: BlockId) -> bool {
        let block = self.blocks[b];
        let unknown = self.memory_entering(b);
        let too_wide = block.incoming > limit::INCOMING;
        let mut how = if b == BlockId::ENTRY { Entered::Grounded } else { Entered::No };
        let mut memory =
            if b == BlockId::ENTRY || too_wide || !self.wants(Stages::GVN) { unknown } else { Memory::NONE };
        let mut has_side_entry = too_wide;
        let mut ways_in = 0;
        let mut way_in = EdgeId::NONE;
        // The retreating edges come last.
        for k in (0..block.incoming.min(limit::INCOMING)).rev() {
            let e = self.incoming[block.first_incoming + k];
            let from = self.edges[e].from;
            if from < b && followed.is_some() {
                break;
            }
            if !self.may_be_taken(e) {
                continue;
            }
            if from < b {
                let left = self.memory_leaving(from);
                how = how.max(self.flow[from].entered);
                memory = if memory.is_none() || memory == left { left } else { unknown };
                ways_in += 1;
                way_in = e;
            } else {
                memory = unknown;
                has_side_entry = has_side_entry || !self.dominates(b, from);
            }
        }
        if followed.is_some() {
            how = self.flow[followed].entered;
            let is_kept = memory.is_none() && self.is_quiet_between(followed, b);
            memory = if is_kept { self.memory_leaving(followed) } else { unknown };
        }
        if has_side_entry {
            how = how.max(Entered::Assumed);
        }
        if how == Entered::Assumed || (has_side_entry && self.is_large() && self.has_retreating_edge(b)) {
            self.tally[0].irreducible = 1;
        }
        let inherits = how == Entered::Grounded && b != BlockId::ENTRY && self.wants_full(Stages::GVN);
        let has_one_way = ways_in == 1 && !has_side_entry;
        let mut fact = FactId::NONE;
        if inherits {
            fact = self.flow[if has_one_way { self.edges[way_in].from } else { self.tree[b].parent }].fact;
        }
        self.flow[b].entered = how;
        self.flow[b].memory = memory;
        self.flow[b].fact = fact;
        self.flow[b].chosen = if how == Entered::No { takes::NOTHING } else { self.flow[b].taken };
        if inherits && has_one_way {
            self.learn_from_edge(way_in);
        }
        how != Entered::No
    }
}
