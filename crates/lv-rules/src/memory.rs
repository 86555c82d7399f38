//! Which write a load last saw.
//!
//! All memory has one state, which each write replaces. A load looks past the stores, copies and lifetime markers
//! that provably touch other bytes.

use lv_ir::op;
use lv_ir::records::{NONE, Node, Word, stage, traits};

use crate::state::{Work, limit};

/// An address, as a constant distance from another.
#[derive(Clone, Copy)]
struct Place {
    base: u32,
    offset: Word,
}

/// Whether the pointer is derived from no other value of the function.
#[inline]
fn is_origin(node: Node) -> bool {
    matches!(node.op, op::ALLOCA | op::GLOBAL | op::ARGUMENT)
}

/// Whether no other origin reaches the same memory: the caller has no pointer into this call's frame.
#[inline]
fn is_local(node: Node) -> bool {
    node.op == op::ALLOCA || node.traits & traits::IDENTIFIED != 0
}

impl Work<'_> {
    /// The value that `address` is derived from by GEPs.
    #[inline]
    pub(crate) fn object_of(&self, address: u32) -> u32 {
        if self.nodes[address].op == op::GEP { self.values[address].link } else { address }
    }

    #[inline]
    fn place_of(&self, address: u32) -> Place {
        let node = self.nodes[address];
        if node.traits & traits::FIXED_OFFSET == 0 {
            return Place { base: address, offset: 0 };
        }
        Place { base: self.operand(address, 0), offset: self.ranges[node.range].low }
    }

    /// Whether `size` bytes at `x` and `other_size` bytes at `y` cannot overlap. A size of 0 is unknown.
    #[inline]
    fn are_apart(&self, x: u32, size: u32, y: u32, other_size: u32) -> bool {
        let x_object = self.object_of(x);
        let y_object = self.object_of(y);
        let x_node = self.nodes[x_object];
        let y_node = self.nodes[y_object];
        let distinct = (is_local(x_node) && is_origin(y_node))
            || (is_local(y_node) && is_origin(x_node))
            || (x_node.op == op::GLOBAL && y_node.op == op::GLOBAL);
        if distinct && x_object != y_object {
            return true;
        }
        let a = self.place_of(x);
        let b = self.place_of(y);
        size != 0
            && other_size != 0
            && self.equal(a.base, b.base)
            && (a.offset + Word::from(size) <= b.offset || b.offset + Word::from(other_size) <= a.offset)
    }

    /// Records the memory state that load `n` depends on, and gives the value stored there, or `NONE`.
    #[inline]
    pub(crate) fn trace_load(&mut self, n: u32) -> u32 {
        let load = self.nodes[n];
        let address = self.operand(n, 0);
        let mut state = self.flow[load.block].memory;
        if self.nodes[self.object_of(address)].traits & traits::UNCHANGING != 0 {
            state = self.shape.instructions + if self.wants(stage::GVN) { 0 } else { load.block };
        }
        let mut steps = 0;
        while state < self.shape.instructions && steps < limit::LOOK_BACK {
            let write = self.nodes[state];
            if !matches!(write.op, op::STORE | op::LIFETIME | op::FILL) {
                break;
            }
            let written = self.operand(state, if write.op == op::FILL { 0 } else { write.count - 1 });
            let stored = self.operand(state, 0);
            if write.op == op::STORE && self.equal(written, address) && self.nodes[stored].ty == load.ty {
                return stored;
            }
            if !self.are_apart(address, load.detail, written, write.detail) {
                break;
            }
            state = self.values[state].link;
            steps += 1;
        }
        self.values[n].link = state;
        NONE
    }
}
