//! The plan's records, read off the final tables. A backend keeps those that change something, in order.

use lv_ir::{
    BlockEdit, BlockId, BlockTraits, Bound, Edge, EdgeEdit, EdgeId, Fate, NodeEdit, NodeId, Op, Place,
    Reason, Select, SlotId, UseEdit,
};

use crate::state::{Marks, Presence, Work, limit};

impl Work<'_> {
    /// Whether the plan lists instruction `n`.
    #[inline]
    pub fn is_erased(&self, n: NodeId) -> bool {
        let value = self.values[n];
        // An absent block goes with all that it holds, but a kept block may use a constant that it computed.
        !value.marks.contains(Marks::LIVE)
            && (self.flow[self.nodes[n].block].presence != Presence::Absent
                || (value.uses != 0 && value.low == value.high))
    }

    /// What becomes of the erased instruction `n`.
    #[inline]
    pub fn node_edit(&self, n: NodeId) -> NodeEdit {
        let value = self.values[n];
        let node = self.nodes[n];
        let mut edit = NodeEdit {
            node: n,
            fate: Fate::Dead,
            with: NodeId::NONE,
            reason: Reason::Unused,
            via: NodeId::NONE,
            witness: NodeId::NONE,
            bits: 0,
        };
        if node.op == Op::Load {
            edit.witness = self.last_write(value.memory);
        }
        if value.same != n {
            edit.via = value.same;
            edit.reason = if value.marks.contains(Marks::MERGED) {
                Reason::Repeated
            } else if value.marks.contains(Marks::DISSOLVED) {
                Reason::Dissolved
            } else {
                Reason::Simplified
            };
        } else if value.low == value.high {
            edit.reason = Reason::Evaluated;
        }
        let v = self.resolve(n);
        if self.is_constant(v) {
            return NodeEdit { fate: Fate::Constant, bits: self.values[v].low, ..edit };
        }
        if v == n {
            return edit;
        }
        let follows = value.marks.contains(Marks::MERGED) && value.same == v;
        // A PHI can be in the class of its arguments without being a copy of them.
        let merged = follows && (node.op != Op::Phi || self.nodes[v].block == node.block);
        NodeEdit { fate: if merged { Fate::Merged } else { Fate::Same }, with: v, ..edit }
    }

    /// Whether numbering has narrowed the range of instruction `n`, but not to a constant.
    #[inline]
    pub fn is_bounded(&self, n: NodeId) -> bool {
        let value = self.values[n];
        value.marks.contains(Marks::BOUNDED) && self.flow[self.nodes[n].block].presence == Presence::Reached
    }

    /// The range of instruction `n`.
    #[inline]
    pub fn bound(&self, n: NodeId) -> Bound {
        Bound { node: n, spare: 0, low: self.values[n].low, high: self.values[n].high }
    }

    /// How many of the operands of instruction `n`, from the first, `use_edit` must be asked about.
    #[inline]
    pub fn editable_uses(&self, n: NodeId) -> u32 {
        let edited = Marks::LIVE | Marks::SUBSTITUTED;
        if self.values[n].marks.contains(edited) { self.nodes[n].count.min(limit::OPERANDS) } else { 0 }
    }

    /// The constant that operand `slot` of a live instruction becomes. Kept if `with` is `NONE`.
    #[inline]
    pub fn use_edit(&self, slot: SlotId) -> UseEdit {
        UseEdit {
            slot,
            with: if self.inputs[slot] == self.operands[slot] { NodeId::NONE } else { self.inputs[slot] },
        }
    }

    /// What becomes of block `b`, when the request has the control flow stage. Kept if `block` is `NONE`.
    #[inline]
    pub fn block_edit(&self, b: BlockId) -> BlockEdit {
        let chain = self.chains[b];
        let block = self.blocks[b];
        let operation = self.nodes[block.terminator].op;
        let new_switch = chain.op == Op::Switch && (operation != Op::Switch || chain.outs != block.edges);
        let loop_id = if block.traits.contains(BlockTraits::LOOP_ID) { b } else { BlockId::NONE };
        let kept = chain.place == Place::Stays
            && chain.next.is_none()
            && chain.op == operation
            && chain.loop_id == loop_id;
        BlockEdit {
            block: if kept { BlockId::NONE } else { b },
            place: chain.place,
            next: chain.next,
            hoisted_to: chain.hoisted_to,
            exit: chain.exit,
            op: chain.op,
            condition: if new_switch { self.resolve(chain.condition) } else { NodeId::NONE },
            loop_id: chain.loop_id,
            taken: self.only_edge(b),
        }
    }

    /// What becomes of edge `e`, when the request has the control flow stage. Kept if `edge` is `NONE`.
    #[inline]
    pub fn edge_edit(&self, e: EdgeId) -> EdgeEdit {
        let link = self.links[e];
        let edge = self.edges[e];
        if link.to.is_none() {
            return EdgeEdit {
                edge: e,
                becomes: Edge { from: edge.from, to: BlockId::NONE, row: edge.row, case: edge.case },
            };
        }
        let kept =
            link.from == edge.from && link.to == edge.to && link.row == edge.row && link.case == edge.case;
        let becomes = Edge { from: link.from, to: link.to, row: link.row, case: link.case };
        EdgeEdit { edge: if kept { EdgeId::NONE } else { e }, becomes }
    }

    /// Word `index` of the new rows, of which there are `Tally::rows`.
    #[inline]
    pub fn new_argument(&self, index: u32) -> NodeId {
        let argument = self.inputs[SlotId(self.shape.operands + index)];
        if argument.is_none() { NodeId::NONE } else { self.resolve(argument) }
    }

    /// Select `index`, of which there are `Tally::selects`.
    #[inline]
    pub fn new_select(&self, index: u32) -> Select {
        let select = self.selects[index];
        Select {
            condition: self.resolve(select.condition),
            on_true: self.resolve(select.on_true),
            on_false: self.resolve(select.on_false),
            after: if self.is_live(NodeId(self.shape.nodes + index)) { select.after } else { BlockId::NONE },
            branch: select.branch,
            phi: select.phi,
        }
    }
}
