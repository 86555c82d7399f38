//! Classes of equal instructions, in a hash table that a device's invocations share without locks.
//!
//! A hash only finds candidates: two instructions share a class only if their keys are equal.

use lv_ir::{NodeId, Op, Range, Stages, Traits, Word};

use crate::host::atomic;
use crate::state::{Marks, Work, limit};

/// Stirs `word` into `hash`.
#[inline]
pub fn mix(hash: u32, word: u32) -> u32 {
    let stirred = (hash.rotate_left(5) ^ word).wrapping_mul(0x9E37_79B1);
    stirred ^ stirred >> 15
}

/// The hash of a value that equals no other.
#[inline]
pub fn hash_node(n: NodeId) -> u32 {
    mix(n.0, 0x5BD1_E995)
}

#[inline]
pub fn hash_constant(bits: Word) -> u32 {
    // Two shifts, since a word may have only 32 bits.
    mix((bits >> 16 >> 16) as u32, bits as u32)
}

impl Work<'_> {
    /// The node that stands for operand `k` of instruction `n` during numbering.
    #[inline]
    pub(crate) fn operand(&self, n: NodeId, k: u32) -> NodeId {
        self.values[self.operands[self.nodes[n].first + k]].same
    }

    #[inline]
    pub(crate) fn range(&self, v: NodeId) -> Range {
        Range { low: self.values[v].low, high: self.values[v].high }
    }

    /// Whether `v` is a literal, or an instruction that a constant replaces.
    #[inline]
    pub fn is_constant(&self, v: NodeId) -> bool {
        self.values[v].low == self.values[v].high
    }

    /// Whether `x` and `y` are in one class, or are the same constant.
    #[inline]
    pub(crate) fn equal(&self, x: NodeId, y: NodeId) -> bool {
        let a = self.values[x];
        let b = self.values[y];
        a.class == b.class
            || (a.low == a.high && b.low == b.high && a.low == b.low && self.nodes[x].ty == self.nodes[y].ty)
    }

    /// Whether the level lets another instruction replace `n`.
    #[inline]
    pub(crate) fn may_merge(&self, n: NodeId) -> bool {
        let node = self.nodes[n];
        let plain = node.traits & (Traits::PURE | Traits::FLAGGED | Traits::ANNOTATED) == Traits::PURE;
        let allowed = if self.request.full != 0 { node.traits.contains(Traits::MERGEABLE) } else { plain };
        allowed
            && node.count <= limit::OPERANDS
            && (node.op != Op::Phi || self.blocks[node.block].incoming <= limit::INCOMING)
    }

    #[inline]
    fn commutes(&self, n: NodeId) -> bool {
        let node = self.nodes[n];
        node.traits.contains(Traits::COMMUTES) && (self.request.full != 0 || node.op.is_operator())
    }

    /// The part of the key that says where, or in which state of memory, an instruction has its value.
    #[inline]
    fn scope(&self, n: NodeId) -> u32 {
        let node = self.nodes[n];
        if node.op == Op::Load {
            return self.values[n].memory.0;
        }
        let block = if node.op == Op::Phi || !self.wants(Stages::GVN) { node.block.0 } else { 0 };
        block << 1 | u32::from(self.request.full == 0 && node.traits.contains(Traits::MIRRORED))
    }

    #[inline]
    fn hash_key(&self, n: NodeId, is_phi: bool) -> u32 {
        let node = self.nodes[n];
        let mut hash = mix(node.op as u32 ^ node.ty.0 << 8 ^ node.key << 16, self.scope(n));
        if is_phi {
            return mix(self.hash_arguments(n, hash), 0) & self.request.hash_mask;
        }
        let unordered = if self.commutes(n) { 2 } else { 0 };
        for k in 0..node.count {
            let operand = self.values[self.operand(n, k)].hash;
            hash = if k < unordered { hash.wrapping_add(operand) } else { mix(hash, operand) };
        }
        mix(hash, 0) & self.request.hash_mask
    }

    fn same_key(&self, n: NodeId, m: NodeId, is_phi: bool) -> bool {
        let a = self.nodes[n];
        let b = self.nodes[m];
        if a.op != b.op || a.ty != b.ty || a.key != b.key || a.count != b.count {
            return false;
        }
        if self.scope(n) != self.scope(m) {
            return false;
        }
        if is_phi {
            return self.same_arguments(n, m);
        }
        let crossed = self.commutes(n) && !self.equal(self.operand(n, 0), self.operand(m, 0));
        for k in 0..a.count {
            if !self.equal(self.operand(n, k), self.operand(m, if crossed && k < 2 { 1 - k } else { k })) {
                return false;
            }
        }
        true
    }

    /// Puts instruction `n` into the class of its key, or starts that class if the bucket has room.
    /// A kernel knows `is_phi`, and so holds only the code that it needs.
    #[inline]
    pub(crate) fn classify(&mut self, n: NodeId, is_phi: bool) {
        let hash = self.hash_key(n, is_phi);
        self.values[n].hash = hash;
        let mut slot = hash;
        let mut rivals = 0;
        while rivals < self.request.bucket_limit {
            let member = atomic::claim(&mut self.slots[slot & (self.shape.slots - 1)], NodeId::NONE, n);
            if member.is_none() {
                return;
            }
            if self.values[member].hash == hash {
                if self.same_key(n, member, is_phi) {
                    self.values[n].class = member;
                    atomic::or(&mut self.values[n].marks, Marks::SHARED);
                    atomic::or(&mut self.values[member].marks, Marks::SHARED);
                    self.tally[0].shared = 1;
                    return;
                }
                rivals += 1;
            }
            slot = slot.wrapping_add(1);
        }
        self.tally[0].overflowed = 1;
    }

    /// Whether instruction `n` takes part in the choice of leaders, if its block is reached.
    #[inline]
    pub fn is_shared(&self, n: NodeId) -> bool {
        self.values[n].marks.contains(Marks::SHARED)
    }

    /// Replaces instruction `n` by `leader`: the topmost other member of its class that dominates it.
    #[inline]
    pub fn follow(&mut self, n: NodeId, leader: NodeId) {
        self.values[n].same = leader;
        self.values[n].marks |= Marks::MERGED;
    }
}
