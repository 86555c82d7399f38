//! Liveness: the backward closure from the roots, which also counts each value's uses.
//!
//! A schedule calls `start_liveness` on every instruction, then `use_input` on each input of each live
//! instruction, once, and at last `follow_object` on every lifetime marker.

use lv_ir::{BlockId, EdgeId, NodeId, Op, Stages, Traits};

use crate::host::atomic;
use crate::state::{Marks, Presence, Work, takes};

impl Work<'_> {
    /// The value that finally stands for `v`.
    #[inline]
    pub fn resolve(&self, v: NodeId) -> NodeId {
        let mut at = v;
        while self.values[at].same != at {
            at = self.values[at].same;
        }
        at
    }

    /// Whether the node `v`, or the select, is needed.
    #[inline]
    pub fn is_live(&self, v: NodeId) -> bool {
        self.values[v].marks.contains(Marks::LIVE)
    }

    /// Whether the level lets instruction `n` be erased when it is unused.
    #[inline]
    pub(crate) fn may_erase(&self, n: NodeId) -> bool {
        let node = self.nodes[n];
        if self.request.full != 0 {
            return node.traits.contains(Traits::REMOVABLE);
        }
        node.traits.contains(Traits::PURE) || (node.op == Op::Phi && !node.traits.contains(Traits::PINNED))
    }

    /// Withdraws what numbering found about instruction `n`, whose block turned out to be only kept.
    #[inline]
    pub fn withdraw(&mut self, n: NodeId) {
        self.values[n].same = n;
    }

    /// Marks instruction `n`, whose block stays, if it is a root. Tells whether it is.
    #[inline]
    pub fn start_liveness(&mut self, n: NodeId) -> bool {
        let node = self.nodes[n];
        if self.values[n].same != n || self.is_constant(n) {
            return false;
        }
        let mut needless = self.wants(Stages::DCE) && self.may_erase(n);
        if self.wants_full(Stages::DCE) && !node.traits.contains(Traits::PINNED) {
            if node.op == Op::Assume {
                needless = self.values[self.resolve(self.inputs[node.first])].low == 1;
            } else if node.op == Op::Lifetime {
                needless = self.nodes[self.operands[node.first + (node.count - 1)]].op == Op::Alloca;
            }
        }
        if !needless {
            self.values[n].marks |= Marks::LIVE;
        }
        !needless
    }

    /// How many inputs the live instruction `n` has: its operands, or a PHI's incoming edges.
    #[inline]
    pub fn input_count(&self, n: NodeId) -> u32 {
        let node = self.nodes[n];
        if node.op == Op::Phi {
            return self.blocks[node.block].incoming;
        }
        if node.op.is_test() && self.only_edge(node.block).is_some() { 0 } else { node.count }
    }

    /// The edge that is left of the several that block `b` had, or `NONE`.
    #[inline]
    pub(crate) fn only_edge(&self, b: BlockId) -> EdgeId {
        let flow = self.flow[b];
        if flow.presence == Presence::Reached && flow.taken < takes::EVERY {
            flow.taken
        } else {
            EdgeId::NONE
        }
    }

    /// Counts the `k`-th input of the live instruction `n` as used. Gives the instruction that this makes
    /// live, or `NONE`.
    #[inline(always)]
    pub fn use_input(&mut self, n: NodeId, k: u32) -> NodeId {
        let node = self.nodes[n];
        let mut slot = node.first + k;
        if node.op == Op::Phi {
            let block = self.blocks[node.block];
            let e = self.incoming[block.first_incoming + k];
            if !self.is_present(e) {
                return NodeId::NONE;
            }
            slot = self.edges[e].row + (n - block.first);
        }
        let v = self.resolve(self.inputs[slot]);
        if !self.is_instruction(v) {
            return NodeId::NONE;
        }
        atomic::add(&mut self.values[v].uses, 1);
        if self.is_live(v) || self.is_constant(v) {
            return NodeId::NONE;
        }
        // Only a kept block can name a value that goes with its block.
        if self.flow[self.nodes[v].block].presence == Presence::Absent {
            return NodeId::NONE;
        }
        if atomic::or(&mut self.values[v].marks, Marks::LIVE).contains(Marks::LIVE) {
            NodeId::NONE
        } else {
            v
        }
    }

    /// Keeps the lifetime marker `n`, whose block stays, if its object is live.
    #[inline]
    pub fn follow_object(&mut self, n: NodeId) {
        let node = self.nodes[n];
        let object = self.operands[node.first + (node.count - 1)];
        if !self.is_live(n) && self.is_live(object) {
            self.values[n].marks |= Marks::LIVE;
            atomic::add(&mut self.values[object].uses, 1);
        }
    }
}
