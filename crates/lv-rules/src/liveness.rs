//! Liveness: the backward closure from the roots, which also counts each value's uses.
//!
//! A schedule calls `start_liveness` on every instruction, then `use_input` on each input of each live
//! instruction, once, and at last `follow_object` on every lifetime marker.

use lv_ir::op;
use lv_ir::records::{NONE, stage, traits};

use crate::host::atomic;
use crate::state::{Work, mark, presence, takes};

impl Work<'_> {
    /// The value that finally stands for `v`.
    #[inline]
    pub fn resolve(&self, v: u32) -> u32 {
        let mut at = v;
        while self.values[at].same != at {
            at = self.values[at].same;
        }
        at
    }

    /// Whether the node `v`, or the select, is needed.
    #[inline]
    pub fn is_live(&self, v: u32) -> bool {
        self.values[v].marks & mark::LIVE != 0
    }

    /// Whether the level lets instruction `n` be erased when it is unused.
    #[inline]
    pub(crate) fn may_erase(&self, n: u32) -> bool {
        let node = self.nodes[n];
        if self.request.full != 0 {
            return node.traits & traits::REMOVABLE != 0;
        }
        node.traits & traits::PURE != 0 || (node.op == op::PHI && node.traits & traits::PINNED == 0)
    }

    /// Withdraws what numbering found about instruction `n`, whose block turned out to be only kept.
    #[inline]
    pub fn withdraw(&mut self, n: u32) {
        self.values[n].same = n;
    }

    /// Marks instruction `n`, whose block stays, if it is a root. Tells whether it is.
    #[inline]
    pub fn start_liveness(&mut self, n: u32) -> bool {
        let node = self.nodes[n];
        if self.values[n].same != n || self.is_constant(n) {
            return false;
        }
        let mut needless = self.wants(stage::DCE) && self.may_erase(n);
        if self.wants_full(stage::DCE) && node.traits & traits::PINNED == 0 {
            if node.op == op::ASSUME {
                needless = self.values[self.resolve(self.inputs[node.first])].low == 1;
            } else if node.op == op::LIFETIME {
                needless = self.nodes[self.operands[node.first + node.count - 1]].op == op::ALLOCA;
            }
        }
        if !needless {
            self.values[n].marks |= mark::LIVE;
        }
        !needless
    }

    /// How many inputs the live instruction `n` has: its operands, or a PHI's incoming edges.
    #[inline]
    pub fn input_count(&self, n: u32) -> u32 {
        let node = self.nodes[n];
        if node.op == op::PHI {
            return self.blocks[node.block].incoming;
        }
        let tests = node.op == op::BRANCH || node.op == op::SWITCH;
        if tests && self.only_edge(node.block) != NONE { 0 } else { node.count }
    }

    /// The edge that is left of the several that block `b` had, or `NONE`.
    #[inline]
    pub(crate) fn only_edge(&self, b: u32) -> u32 {
        let flow = self.flow[b];
        if flow.presence == presence::REACHED && flow.taken < takes::EVERY { flow.taken } else { NONE }
    }

    /// Counts the `k`-th input of the live instruction `n` as used. Gives the instruction that this makes
    /// live, or `NONE`.
    #[inline(always)]
    pub fn use_input(&mut self, n: u32, k: u32) -> u32 {
        let node = self.nodes[n];
        let mut slot = node.first + k;
        if node.op == op::PHI {
            let block = self.blocks[node.block];
            let e = self.incoming[block.first_incoming + k];
            if !self.is_present(e) {
                return NONE;
            }
            slot = self.edges[e].row + n - block.first;
        }
        let v = self.resolve(self.inputs[slot]);
        atomic::add(&mut self.values[v].uses, 1);
        if v >= self.shape.instructions || self.is_live(v) || self.is_constant(v) {
            return NONE;
        }
        // Only a kept block can name a value that goes with its block.
        if self.flow[self.nodes[v].block].presence == presence::ABSENT {
            return NONE;
        }
        if atomic::or(&mut self.values[v].marks, mark::LIVE) & mark::LIVE == 0 { v } else { NONE }
    }

    /// Keeps the lifetime marker `n`, whose block stays, if its object is live.
    #[inline]
    pub fn follow_object(&mut self, n: u32) {
        let node = self.nodes[n];
        let object = self.operands[node.first + node.count - 1];
        if !self.is_live(n) && self.is_live(object) {
            self.values[n].marks |= mark::LIVE;
            atomic::add(&mut self.values[object].uses, 1);
        }
    }
}
