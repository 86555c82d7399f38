//! Which edges are taken and which blocks stay. The backend computes the closures and the dominators.

use lv_ir::op;
use lv_ir::records::{NONE, Word, block_traits, stage, traits};

use crate::state::{Flow, Work, entered, presence, takes};

impl Work<'_> {
    /// Starts block `b` as one that never runs.
    #[inline]
    pub fn start_flow(&mut self, b: u32) {
        self.flow[b] = Flow {
            taken: takes::NOTHING,
            presence: presence::ABSENT,
            chosen: takes::NOTHING,
            entered: entered::NO,
            memory: NONE,
            fact: NONE,
        };
    }

    /// The node that the branch or switch of block `b` tests, or `NONE`.
    #[inline]
    pub fn tested_by(&self, b: u32) -> u32 {
        let node = self.nodes[self.blocks[b].terminator];
        if node.op == op::BRANCH || node.op == op::SWITCH { self.operands[node.first] } else { NONE }
    }

    /// What orders the cases of a switch: a literal's value, or a wide literal's node.
    fn case_key(&self, literal: u32) -> Word {
        let node = self.nodes[literal];
        if node.op == op::LITERAL { self.ranges[node.range].low } else { Word::from(literal) }
    }

    /// The edge that the branch or switch of block `b` takes on the constant `key`.
    pub(crate) fn edge_for(&self, b: u32, key: Word) -> u32 {
        let block = self.blocks[b];
        if self.nodes[block.terminator].op == op::BRANCH {
            return block.first_edge + u32::from(key == 0);
        }
        let mut low = block.first_edge + 1;
        let mut high = block.first_edge + block.edges;
        while low < high {
            let middle = (low + high) / 2;
            let case = self.case_key(self.edges[middle].case);
            if case == key {
                return middle;
            }
            if case < key {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        block.first_edge
    }

    /// Sets the edges that block `b` will have after apply, as far as the constants tell.
    #[inline]
    pub fn choose_edges(&mut self, b: u32) {
        let block = self.blocks[b];
        let tested = self.tested_by(b);
        let mut taken = takes::EVERY;
        if tested != NONE && self.wants(stage::CFG) {
            let wide = self.nodes[tested].op == op::WIDE_LITERAL;
            if wide || self.is_constant(tested) {
                taken = self.edge_for(b, if wide { Word::from(tested) } else { self.values[tested].low });
            }
        }
        if self.nodes[block.terminator].traits & traits::CANNOT_UNWIND != 0 && self.wants_full(stage::CFG) {
            taken = block.first_edge;
        }
        self.flow[b].taken = taken;
    }

    /// Takes over what numbering found out about the edges of block `b`.
    #[inline]
    pub fn adopt_choice(&mut self, b: u32) {
        if self.flow[b].entered != entered::NO {
            self.flow[b].taken = self.flow[b].chosen;
        }
    }

    /// Whether block `b` stays even if it is not reached. So does all that it leads to, by any edge.
    #[inline]
    pub fn must_stay(&self, b: u32) -> bool {
        let block = self.blocks[b];
        !self.wants(stage::CFG)
            || block.traits & block_traits::ADDRESS_TAKEN != 0
            || self.nodes[block.terminator].traits & traits::PINNED != 0
    }

    /// Whether edge `e` is there once the branches are resolved.
    #[inline]
    pub fn is_present(&self, e: u32) -> bool {
        let source = self.flow[self.edges[e].from];
        source.presence == presence::KEPT
            || (source.presence == presence::REACHED && (source.taken == takes::EVERY || source.taken == e))
    }

    /// Whether the reached block `a` dominates the reached block `b`.
    #[inline]
    pub fn dominates(&self, a: u32, b: u32) -> bool {
        self.tree[b].order.wrapping_sub(self.tree[a].order) < self.tree[a].size
    }
}
