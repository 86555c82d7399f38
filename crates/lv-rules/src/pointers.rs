//! What a pointer points into, and which instructions can reach those bytes.
//!
//! A schedule calls `start_pointer` on every node, and then `note_pointers` on every instruction and
//! `note_argument` on every word of the rows, in any order.

use lv_ir::{AliasClass, BlockId, FunctionTraits, Node, NodeId, Op, Passing, SlotId, Traits, Type, Word};

use crate::aliases::{are_distinct, may_share_bytes};
use crate::classes::mix;
use crate::host::atomic;
pub use crate::records::Pointer;
use crate::state::{Work, limit};

/// Offsets and lengths are known below this, so that their sums fit 32 bits.
const FARTHEST: u32 = 1 << 27;

/// The origin of an address that may be any other, spelled differently.
const ANYWHERE: u32 = 0;

/// The bytes that an access touches.
#[derive(Clone, Copy)]
pub struct Location {
    /// As in [`Pointer`].
    pub object: NodeId,
    /// As in [`Pointer`].
    pub base: NodeId,
    /// As in [`Pointer`].
    pub offset: u32,
    /// How many they are, or 0 if that is unknown.
    pub size: u32,
    /// The type that they are accessed as.
    pub class: AliasClass,
    /// As in [`Pointer`].
    pub origin: u32,
}

impl Location {
    /// The `size` bytes that start after it has `skipped` some, as any type.
    #[inline]
    pub fn part(self, skipped: u32, size: u32) -> Location {
        let offset = self.offset.wrapping_add(skipped);
        Location {
            object: self.object,
            base: self.base,
            offset,
            size,
            class: AliasClass::ANY,
            origin: ANYWHERE,
        }
    }

    /// Whether the two start at one address.
    #[inline]
    pub fn starts_with(self, other: Location) -> bool {
        self.base == other.base && self.offset == other.offset
    }

    /// Whether it has every byte of `part`.
    #[inline]
    pub fn covers(self, part: Location) -> bool {
        self.base == part.base
            && part.size.wrapping_sub(1) < self.size
            && part.offset.wrapping_sub(self.offset) <= self.size - part.size
    }
}

/// Whether `node` is a call that makes `promise` about its operand `k`.
#[inline]
fn promises(node: Node, k: u32, promise: Passing) -> bool {
    node.traits.contains(Traits::DESCRIBED) && Passing::of(node.key, k).contains(promise)
}

impl Work<'_> {
    /// Writes the record of node `v`.
    #[inline]
    pub fn start_pointer(&mut self, v: NodeId) {
        let mut object = v;
        let mut base = v;
        let mut offset: u32 = 0;
        let mut steps = 0;
        while self.nodes[object].op.is_gep() && steps < limit::DERIVED {
            let node = self.nodes[object];
            let is_near = node.key.wrapping_add(FARTHEST) < 2 * FARTHEST && node.ty == Type::POINTER;
            if base == object && node.op == Op::Offset && is_near {
                base = self.operands[node.first];
                offset = offset.wrapping_add(node.key);
            }
            object = self.operands[node.first];
            steps += 1;
        }
        self.pointers[v] = Pointer {
            object,
            base,
            offset,
            origin: ANYWHERE,
            read: NodeId::NONE,
            shown: NodeId::NONE,
            escaped: NodeId::NONE,
            filled: NodeId::NONE,
            accessed: NodeId::NONE,
        };
    }

    /// The record that notes the accesses to the eight bytes around an address.
    #[inline]
    fn site_of(&self, base: NodeId, offset: u32) -> NodeId {
        NodeId(mix(base.0, offset >> 3) & (u32::MAX >> 1 >> self.shape.nodes.leading_zeros()))
    }

    /// No instruction before this one gives the contents of `location`.
    #[inline]
    pub(crate) fn first_access(&self, location: Location) -> NodeId {
        let site = self.site_of(location.base, location.offset);
        self.pointers[site].accessed.min(self.pointers[location.base].filled)
    }

    /// A hash of where `address` comes from. Two that differ in it cannot be shown to overlap, by us or by LLVM.
    ///
    /// LLVM finds an overlap through a PHI or a select only if each arm has it, so one arm stands for all. Two
    /// loads of one pointer may yet be merged, so a load stands for its own address.
    #[inline]
    fn origin_of(&self, address: NodeId) -> u32 {
        let mut v = address;
        let mut hash: u32 = 0;
        let mut steps = 0;
        while steps < limit::DERIVED {
            v = self.pointers[v].object;
            let node = self.nodes[v];
            if matches!(node.op, Op::Argument | Op::Alloca) {
                return mix(hash, v.0 + 1) | 1;
            }
            // A constant may point into any global.
            if matches!(node.op, Op::Global | Op::Foreign) {
                return mix(hash, 0) | 1;
            }
            if node.op == Op::Load {
                v = self.operands[node.first];
                hash = mix(hash ^ 1, self.pointers[v].offset);
            } else if node.op == Op::Select {
                v = self.operands[node.first + 1];
            } else if node.op == Op::Phi && self.blocks[node.block].incoming != 0 {
                v = self.argument_of(v, 0);
            } else if !node.op.is_gep() {
                break;
            }
            steps += 1;
        }
        ANYWHERE
    }

    /// Notes that instruction `n` uses `v`, and does with it at worst what `kept` leaves open.
    #[inline(always)]
    fn note_use(&mut self, v: NodeId, n: NodeId, kept: Passing) {
        let object = self.pointers[v].object;
        if self.nodes[object].traits.contains(Traits::IDENTIFIED) {
            if !kept.contains(Passing::UNREAD | Passing::UNSHOWN) {
                atomic::min(&mut self.pointers[object].read, n);
            }
            if !kept.contains(Passing::UNSHOWN) {
                atomic::min(&mut self.pointers[object].shown, n);
            }
            if !kept.contains(Passing::UNESCAPED) {
                atomic::min(&mut self.pointers[object].escaped, n);
            }
        }
    }

    /// Notes what instruction `n` does with its operands.
    #[inline]
    pub fn note_pointers(&mut self, n: NodeId) {
        let node = self.nodes[n];
        // Arithmetic and comparisons give no right to touch memory.
        if node.op.is_numeric() || node.count == 0 || node.op == Op::Lifetime {
            return;
        }
        let first = self.operands[node.first];
        let reading = Passing::UNSHOWN | Passing::UNESCAPED;
        if node.op.is_gep() {
            if self.pointers[n].object != self.pointers[first].object {
                self.note_use(first, NodeId(0), Passing::empty());
            }
        } else if node.op == Op::Load || node.op == Op::Store {
            let address = self.operands[node.first + (node.count - 1)];
            let site = self.site_of(self.pointers[address].base, self.pointers[address].offset);
            atomic::min(&mut self.pointers[site].accessed, n);
            if self.details[node.detail].class != AliasClass::ANY {
                self.pointers[n].origin = self.origin_of(address);
            }
            self.note_use(first, n, if node.op == Op::Load { reading } else { Passing::empty() });
        } else if node.op == Op::Fill {
            let base = self.pointers[first].base;
            atomic::min(&mut self.pointers[base].filled, n);
            self.note_use(self.operands[node.first + 1], n, reading);
        } else {
            let key = if node.traits.contains(Traits::DESCRIBED) { node.key } else { 0 };
            for k in 0..node.count {
                self.note_use(self.operands[node.first + k], n, Passing::of(key, k));
            }
        }
    }

    /// Where the rows start among the operands.
    #[inline]
    pub fn first_row(&self) -> SlotId {
        let last = self.nodes[NodeId(self.shape.instructions - 1)];
        last.first + last.count
    }

    /// Notes that a PHI takes the argument in `slot`.
    #[inline]
    pub fn note_argument(&mut self, slot: SlotId) {
        self.note_use(self.operands[slot], NodeId(0), Passing::empty());
    }

    /// Whether `object` is identified, and `exposure` cannot have run before the value or instruction `v`.
    #[inline]
    fn is_hidden(&self, object: NodeId, exposure: NodeId, v: NodeId) -> bool {
        let runs_once =
            !self.shape.traits.contains(FunctionTraits::HAS_LOOPS) || self.nodes[v].block == BlockId::ENTRY;
        self.nodes[object].traits.contains(Traits::IDENTIFIED)
            && (exposure.is_none() || !self.is_instruction(v) || (v < exposure && runs_once))
    }

    /// Whether no write through the object `written` changes what is read through the object `read`.
    #[inline]
    fn are_separate(&self, read: NodeId, written: NodeId) -> bool {
        read != written
            && (are_distinct(self.nodes[read], self.nodes[written])
                || self.is_hidden(read, self.pointers[read].escaped, written)
                || self.is_hidden(written, self.pointers[written].shown, read))
    }

    /// Whether a write to `written` may change `read`. What addresses show goes before what types promise.
    #[inline]
    pub fn may_overlap(&self, read: Location, written: Location) -> bool {
        if read.base == written.base {
            return may_share_bytes(read.offset, read.size, written.offset, written.size);
        }
        let are_unrelated = read.origin != written.origin && read.origin.min(written.origin) != ANYWHERE;
        let types_differ = are_unrelated && read.class.excludes(written.class);
        !(types_differ || self.are_separate(read.object, written.object))
    }

    /// The bytes that the load, store, fill or lifetime marker `n` touches through its operand `k`.
    #[inline]
    pub fn location(&self, n: NodeId, k: u32) -> Location {
        let node = self.nodes[n];
        let address = self.operands[node.first + k];
        let mut size = node.key;
        if node.op == Op::Fill {
            let length = self.term(self.operands[node.first + 2]);
            let is_known = length.op == Op::Literal && length.bits < Word::from(FARTHEST);
            size = if is_known { length.bits as u32 } else { 0 };
        }
        Location {
            object: self.pointers[address].object,
            base: self.pointers[address].base,
            offset: self.pointers[address].offset,
            size,
            class: self.details[node.detail].class,
            origin: self.pointers[n].origin,
        }
    }

    /// The bytes that a load reads, or that a store, a fill or a lifetime marker writes.
    #[inline]
    pub fn target(&self, n: NodeId) -> Location {
        let node = self.nodes[n];
        self.location(n, if node.op == Op::Fill { 0 } else { node.count - 1 })
    }

    /// Whether `n` is a `memcpy` or a `memmove`.
    #[inline]
    pub fn is_copy(&self, n: NodeId) -> bool {
        self.nodes[n].op == Op::Fill && !self.nodes[self.operand_of(n, 1)].ty.is_integer()
    }

    /// Whether the call `n`, or other opaque instruction, may write `object`, or else read it.
    #[inline]
    pub fn may_touch(&self, n: NodeId, object: NodeId, writes: bool) -> bool {
        let node = self.nodes[n];
        let exposure = if writes { self.pointers[object].escaped } else { self.pointers[object].shown };
        // flang calls an argument `noalias` even if other threads have it too.
        let is_shared = node.traits.contains(Traits::SYNCHRONIZES) && self.nodes[object].op == Op::Argument;
        let needs_operand =
            !is_shared && (node.traits.contains(Traits::CONFINED) || self.is_hidden(object, exposure, n));
        if !needs_operand || node.count > limit::OPERANDS {
            return true;
        }
        // The last operand of a call is its callee.
        for k in 0..node.count - u32::from(node.traits.contains(Traits::DESCRIBED)) {
            let other = self.pointers[self.operands[node.first + k]].object;
            let read = if writes { object } else { other };
            let written = if writes { other } else { object };
            if !promises(node, k, if writes { Passing::UNWRITTEN } else { Passing::UNREAD })
                && !self.are_separate(read, written)
            {
                return true;
            }
        }
        false
    }
}
