//! Which write a load last saw.
//!
//! All memory has one state, which each write replaces. A load looks past the stores, copies and lifetime markers
//! that provably touch other bytes.

use lv_ir::{BlockId, Node, NodeId, Op, Stages, Traits};

use crate::aliases::{are_distinct, may_share_bytes};
use crate::host::atomic;
use crate::state::{Memory, Work, limit};

/// An address, as a constant distance from another.
#[derive(Clone, Copy)]
struct Address {
    base: NodeId,
    offset: u32,
}

impl Work<'_> {
    /// The unknown state at the start of block `b`.
    #[inline]
    pub(crate) fn memory_entering(&self, b: BlockId) -> Memory {
        Memory(self.shape.instructions + b.0)
    }

    /// Notes that instruction `n` may write, after `previous` in its block, or else `NONE`. That must precede all
    /// numbering after it.
    #[inline]
    pub fn note_write(&mut self, n: NodeId, previous: NodeId) {
        self.values[n].memory = Memory(previous.0);
        atomic::max(&mut self.flow[self.nodes[n].block].writes_end, n.0 + 1);
    }

    /// The state in the entered block `b` after the write `previous`, or at its start if that is `NONE`.
    #[inline]
    fn memory_after(&self, previous: NodeId, b: BlockId) -> Memory {
        if previous.is_some() { Memory(previous.0) } else { self.flow[b].memory }
    }

    /// The state at the end of the entered block `b`.
    #[inline]
    pub(crate) fn memory_leaving(&self, b: BlockId) -> Memory {
        self.memory_after(NodeId(self.flow[b].writes_end.wrapping_sub(1)), b)
    }

    /// Whether no way from the end of `dominator` to the start of block `b` writes or loops.
    pub(crate) fn is_quiet_between(&self, dominator: BlockId, b: BlockId) -> bool {
        // Bit k is the block k before `b`.
        let mut pending: u32 = 1;
        let mut k = 0;
        while pending != 0 {
            let at = BlockId(b.0 - pending.trailing_zeros());
            let block = self.blocks[at];
            let e = self.incoming[block.first_incoming + k];
            let from = self.edges[e].from;
            if from != dominator && self.was_open(e) {
                if from >= at || from < dominator || b - from >= 32 || self.flow[from].writes_end != 0 {
                    return false;
                }
                pending |= 1 << (b - from);
            }
            k += 1;
            if k == block.incoming {
                pending &= pending - 1;
                k = 0;
            } else if k == limit::FORKS {
                return false;
            }
        }
        true
    }

    /// The instruction that left `state`, or `NONE`.
    #[inline]
    pub(crate) fn last_write(&self, state: Memory) -> NodeId {
        if state.0 < self.shape.instructions { NodeId(state.0) } else { NodeId::NONE }
    }

    /// The value that `address` is derived from by GEPs.
    #[inline]
    pub(crate) fn object_of(&self, address: NodeId) -> NodeId {
        self.values[address].object
    }

    #[inline]
    fn address_of(&self, address: NodeId) -> Address {
        let node = self.nodes[address];
        if node.op != Op::Offset {
            return Address { base: address, offset: 0 };
        }
        Address { base: self.operand(address, 0), offset: node.key }
    }

    /// Whether `load` at `x` and `write` at `y` cannot overlap. Their keys are their sizes, or 0.
    #[inline]
    fn are_apart(&self, load: Node, x: NodeId, write: Node, y: NodeId) -> bool {
        let x_object = self.object_of(x);
        let y_object = self.object_of(y);
        if are_distinct(self.nodes[x_object], self.nodes[y_object]) && x_object != y_object {
            return true;
        }
        let a = self.address_of(x);
        let b = self.address_of(y);
        self.equal(a.base, b.base) && !may_share_bytes(a.offset, load.key, b.offset, write.key)
    }

    /// Records the memory state that load `n` depends on, and gives the value stored there, or `NONE`.
    #[inline]
    pub(crate) fn trace_load(&mut self, n: NodeId, previous: NodeId) -> NodeId {
        let load = self.nodes[n];
        let address = self.operand(n, 0);
        let mut state = self.memory_after(previous, load.block);
        if self.nodes[self.object_of(address)].traits.contains(Traits::UNCHANGING) {
            state = self.memory_entering(if self.wants(Stages::GVN) { BlockId::ENTRY } else { load.block });
        }
        let mut steps = 0;
        let mut found = NodeId::NONE;
        while self.last_write(state).is_some() && steps < limit::LOOK_BACK {
            let w = NodeId(state.0);
            let write = self.nodes[w];
            if !matches!(write.op, Op::Store | Op::Lifetime | Op::Fill) {
                break;
            }
            let written = self.operand(w, if write.op == Op::Fill { 0 } else { write.count - 1 });
            let stored = self.operand(w, 0);
            if write.op == Op::Store && self.equal(written, address) && self.nodes[stored].ty == load.ty {
                found = stored;
                break;
            }
            if !self.are_apart(load, address, write, written) {
                break;
            }
            state = self.memory_after(NodeId(self.values[w].memory.0), write.block);
            steps += 1;
        }
        self.values[n].memory = state;
        found
    }
}
