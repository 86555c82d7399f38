//! Which edges are taken and which blocks stay. The backend computes the closures and the dominators.

use lv_ir::{BlockId, BlockTraits, EdgeId, NodeId, Op, Stages, Traits, Word};

use crate::state::{Entered, FactId, Flow, Memory, Presence, Work, takes};

impl Work<'_> {
    /// Starts block `b` as one that never runs.
    #[inline]
    pub fn start_flow(&mut self, b: BlockId) {
        self.flow[b] = Flow {
            taken: takes::NOTHING,
            presence: Presence::Absent,
            chosen: takes::NOTHING,
            entered: Entered::No,
            memory: Memory::NONE,
            writes_end: 0,
            fact: FactId::NONE,
        };
    }

    /// The node that the branch or switch of block `b` tests, or `NONE`.
    #[inline]
    pub fn tested_by(&self, b: BlockId) -> NodeId {
        let node = self.nodes[self.blocks[b].terminator];
        if node.op.is_test() { self.operands[node.first] } else { NodeId::NONE }
    }

    /// What orders the cases of a switch: a literal's value, or a wide literal's node.
    fn case_key(&self, literal: NodeId) -> Word {
        let node = self.nodes[literal];
        if node.op == Op::Literal { self.details[node.detail].low } else { Word::from(literal.0) }
    }

    /// The edge that the branch or switch of block `b` takes on the constant `key`.
    pub(crate) fn edge_for(&self, b: BlockId, key: Word) -> EdgeId {
        let block = self.blocks[b];
        if self.nodes[block.terminator].op == Op::Branch {
            return block.first_edge + u32::from(key == 0);
        }
        let mut low = block.first_edge + 1;
        let mut high = block.first_edge + block.edges;
        while low < high {
            let middle = low + (high - low) / 2;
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
    pub fn choose_edges(&mut self, b: BlockId) {
        let block = self.blocks[b];
        let tested = self.tested_by(b);
        let mut taken = takes::EVERY;
        if tested.is_some() && self.wants(Stages::CFG) {
            let wide = self.nodes[tested].op == Op::WideLiteral;
            if wide || self.is_constant(tested) {
                taken = self.edge_for(b, if wide { Word::from(tested.0) } else { self.values[tested].low });
            }
        }
        if self.nodes[block.terminator].traits.contains(Traits::CANNOT_UNWIND) && self.wants_full(Stages::CFG)
        {
            taken = block.first_edge;
        }
        self.flow[b].taken = taken;
    }

    /// Takes over what numbering found out about the edges of block `b`.
    #[inline]
    pub fn adopt_choice(&mut self, b: BlockId) {
        if self.flow[b].entered != Entered::No {
            self.flow[b].taken = self.flow[b].chosen;
        }
    }

    /// Whether block `b` stays even if it is not reached. So does all that it leads to, by any edge.
    #[inline]
    pub fn must_stay(&self, b: BlockId) -> bool {
        let block = self.blocks[b];
        !self.wants(Stages::CFG)
            || block.traits.contains(BlockTraits::ADDRESS_TAKEN)
            || self.nodes[block.terminator].traits.contains(Traits::PINNED)
    }

    /// Whether edge `e` is there once the branches are resolved.
    #[inline]
    pub fn is_present(&self, e: EdgeId) -> bool {
        let source = self.flow[self.edges[e].from];
        source.presence == Presence::Kept
            || (source.presence == Presence::Reached && (source.taken == takes::EVERY || source.taken == e))
    }

    /// Whether the reached block `a` dominates the reached block `b`.
    #[inline]
    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        self.tree[b].order.wrapping_sub(self.tree[a].order) < self.tree[a].size
    }
}
