//! The plan's records, read off the final tables. A backend keeps those that change something, in order.

use lv_ir::op;
use lv_ir::records::{
    BlockEdit, Edge, EdgeEdit, NONE, NodeEdit, Select, UseEdit, Word, block_traits, fate, place,
};

use crate::state::{Work, limit, mark, presence};

impl Work<'_> {
    /// What becomes of instruction `n`. Kept if the fate is `fate::KEEP`.
    #[inline]
    pub fn node_edit(&self, n: u32) -> NodeEdit {
        let value = self.values[n];
        // An absent block goes with all that it holds, but a kept block may use a constant that it computed.
        let is_absent = self.flow[self.nodes[n].block].presence == presence::ABSENT;
        if value.marks & mark::LIVE != 0 || (is_absent && (value.uses == 0 || value.low != value.high)) {
            return NodeEdit { node: n, fate: fate::KEEP, with: 0 };
        }
        let v = self.resolve(n);
        if self.is_constant(v) {
            return NodeEdit { node: n, fate: fate::CONSTANT, with: self.values[v].low };
        }
        if v == n {
            return NodeEdit { node: n, fate: fate::DEAD, with: 0 };
        }
        let node = self.nodes[n];
        let follows = value.marks & mark::MERGED != 0 && value.same == v;
        // A PHI can be in the class of its arguments without being a copy of them.
        let merged = follows && (node.op != op::PHI || self.nodes[v].block == node.block);
        NodeEdit { node: n, fate: if merged { fate::MERGED } else { fate::SAME }, with: Word::from(v) }
    }

    /// How many of the operands of instruction `n`, from the first, `use_edit` must be asked about.
    #[inline]
    pub fn editable_uses(&self, n: u32) -> u32 {
        let edited = mark::LIVE | mark::SUBSTITUTED;
        if self.values[n].marks & edited == edited { self.nodes[n].count.min(limit::OPERANDS) } else { 0 }
    }

    /// The constant that operand `slot` of a live instruction becomes. Kept if `with` is `NONE`.
    #[inline]
    pub fn use_edit(&self, slot: u32) -> UseEdit {
        UseEdit {
            slot,
            with: if self.inputs[slot] == self.operands[slot] { NONE } else { self.inputs[slot] },
        }
    }

    /// What becomes of block `b`, when the request has the control flow stage. Kept if `block` is `NONE`.
    #[inline]
    pub fn block_edit(&self, b: u32) -> BlockEdit {
        let chain = self.chains[b];
        let block = self.blocks[b];
        let operation = self.nodes[block.terminator].op;
        let new_switch = chain.op == op::SWITCH && (operation != op::SWITCH || chain.outs != block.edges);
        let loop_id = if block.traits & block_traits::LOOP_ID == 0 { NONE } else { b };
        let kept = chain.place == place::STAYS
            && chain.next == NONE
            && chain.op == operation
            && chain.loop_id == loop_id;
        BlockEdit {
            block: if kept { NONE } else { b },
            place: chain.place,
            next: chain.next,
            hoisted_to: chain.hoisted_to,
            exit: chain.exit,
            op: chain.op,
            condition: if new_switch { self.resolve(chain.condition) } else { NONE },
            loop_id: chain.loop_id,
        }
    }

    /// What becomes of edge `e`, when the request has the control flow stage. Kept if `edge` is `NONE`.
    #[inline]
    pub fn edge_edit(&self, e: u32) -> EdgeEdit {
        let link = self.links[e];
        let edge = self.edges[e];
        if link.to == NONE {
            return EdgeEdit {
                edge: e,
                becomes: Edge { from: edge.from, to: NONE, row: edge.row, case: edge.case },
            };
        }
        let kept =
            link.from == edge.from && link.to == edge.to && link.row == edge.row && link.case == edge.case;
        let becomes = Edge { from: link.from, to: link.to, row: link.row, case: link.case };
        EdgeEdit { edge: if kept { NONE } else { e }, becomes }
    }

    /// Word `index` of the new rows, of which there are `Tally::rows`.
    #[inline]
    pub fn new_argument(&self, index: u32) -> u32 {
        let argument = self.inputs[self.shape.operands + index];
        if argument == NONE { NONE } else { self.resolve(argument) }
    }

    /// Select `index`, of which there are `Tally::selects`.
    #[inline]
    pub fn new_select(&self, index: u32) -> Select {
        let select = self.selects[index];
        Select {
            condition: self.resolve(select.condition),
            on_true: self.resolve(select.on_true),
            on_false: self.resolve(select.on_false),
            after: if self.is_live(self.shape.nodes + index) { select.after } else { NONE },
            branch: select.branch,
            phi: select.phi,
        }
    }
}
