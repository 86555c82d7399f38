//! Addresses, loads and stores, the stack, and short copies, fills and comparisons.

use lv_ir::{NodeId, Op, Opcode, Traits, Type, Word};
use smallvec::SmallVec;

use super::integers::Integer;
use super::shapes::Kind;
use super::{Legalizer, Parts};
use crate::host::Requests;
use crate::legal::{BYTE, DOUBLE, HALF, Lane, Leaf, SINGLE, Slot, Special, VECTOR, WORD};
use crate::{Result, refuse};

/// The most bytes that are copied without a call.
const MOST_COPIED: Word = 128;
/// The same for a fill with a constant.
const MOST_FILLED: Word = 256;
/// The same for a comparison.
const MOST_COMPARED: Word = 16;
/// The same where no call may be made.
const MOST_FORCED: Word = 1 << 16;
/// Far enough below 2 GiB that any offset into a frame fits an instruction.
const MOST_SLOT_BYTES: u32 = 1 << 28;
const STACK_ALIGNMENT: Word = 16;
const PAGE: Word = 4096;

impl Legalizer<'_> {
    #[inline]
    pub fn address(&mut self, n: NodeId) -> Result<NodeId> {
        let (node, operands) = (self.node(n), self.operands(n));
        if node.ty != Type::POINTER {
            return refuse("an address that is no ordinary pointer");
        }
        let mut address = self.value(operands[0])?;
        let mut strides = SmallVec::<[i64; 4]>::from_elem(node.key.into(), operands.len() - 1);
        let offset = match node.op {
            Op::Offset => (node.key as i32).into(),
            Op::Index => 0,
            _ => self.host.offsets(self.source, &mut strides)?,
        };
        for (&index, &stride) in operands[1..].iter().zip(&strides).filter(|it| *it.1 != 0) {
            let index = self.integer(index)?;
            let index = self.resize(index, 64, true).low;
            // An address can scale by 8 for free, and what is left is often a `lea`.
            let scale = 1 << stride.trailing_zeros().min(3);
            let (rest, scale) =
                if matches!(stride / scale, 3 | 5 | 9) { (stride / scale, scale) } else { (stride, 1) };
            let scaled = [rest, scale].into_iter().fold(index, |it, by| self.with(Op::Mul, it, by as Word));
            address = self.binary(Op::Add, address, scaled);
        }
        Ok(self.with(Op::Add, address, offset as Word))
    }

    pub fn load(&mut self, ty: Type, address: NodeId, offset: u32, is_pinned: bool) -> NodeId {
        let address = self.with(Op::Add, address, offset.into());
        self.push(Op::Load, ty, 0, if is_pinned { Traits::empty() } else { Traits::REMOVABLE }, &[address])
    }

    pub fn store(&mut self, value: NodeId, address: NodeId, offset: u32) {
        let address = self.with(Op::Add, address, offset.into());
        self.push(Op::Store, Type::VOID, 0, Traits::empty(), &[value, address]);
    }

    #[inline]
    pub fn load_value(&mut self, n: NodeId, is_pinned: bool) -> Result<Parts> {
        let (address, mut parts) = (self.pointer(self.operand(n, 0))?, Parts::new());
        for piece in self.pieces(self.node(n).ty)? {
            parts.push(self.load_part(piece.kind, address, piece.offset, is_pinned)?);
        }
        Ok(parts)
    }

    #[inline]
    pub fn pointer(&mut self, v: NodeId) -> Result<NodeId> {
        if self.node(v).ty == Type::POINTER {
            self.value(v)
        } else {
            refuse("an access in another address space")
        }
    }

    fn load_part(&mut self, kind: Kind, address: NodeId, offset: u32, is_pinned: bool) -> Result<NodeId> {
        let ty = kind.container();
        Ok(match (kind, in_memory(kind)?) {
            (Kind::Integer(1), _) => {
                let byte = self.load(BYTE, address, offset, is_pinned);
                self.low_bit(byte)
            }
            (Kind::Vector(..), (_, 2)) => {
                let both = self.load(Type::integer(16), address, offset, is_pinned);
                let both = self.cast(both, HALF, false);
                self.bitcast(both, ty)
            }
            (_, (whole, bytes)) if bytes.is_power_of_two() => {
                let value = self.load(whole, address, offset, is_pinned);
                self.bitcast(value, ty)
            }
            (_, (_, bytes)) => powers_of_two(bytes).fold(self.literal(ty, 0), |value, (skip, size)| {
                let part = self.load(Type::integer(8 * size), address, offset + skip, is_pinned);
                let part = self.cast(part, ty, false);
                let part = self.with(Op::Shl, part, (8 * skip).into());
                self.binary(Op::Or, value, part)
            }),
        })
    }

    #[inline]
    pub fn store_value(&mut self, n: NodeId) -> Result<()> {
        let (value, address) = (self.operand(n, 0), self.pointer(self.operand(n, 1))?);
        for (piece, part) in self.pieces(self.node(value).ty)?.into_iter().zip(self.parts(value)?) {
            if self.out.node(part).op != Op::Undef || self.node(n).op != Op::Store {
                self.store_part(piece.kind, part, address, piece.offset)?;
            }
        }
        Ok(())
    }

    fn store_part(&mut self, kind: Kind, value: NodeId, address: NodeId, offset: u32) -> Result<()> {
        let (whole, bytes) = in_memory(kind)?;
        let value = match kind {
            Kind::Integer(1) => value,
            // LLVM's code counts on zeros above an odd width.
            Kind::Integer(bits) => self.resize(Integer::of(value, bits), 8 * bytes, false).low,
            Kind::Vector(..) if bytes == 2 => {
                let both = self.bitcast(value, HALF);
                self.cast(both, whole, false)
            }
            _ => self.bitcast(value, whole),
        };
        if bytes.is_power_of_two() {
            self.store(value, address, offset);
            return Ok(());
        }
        for (skip, size) in powers_of_two(bytes) {
            let part = self.with(Op::Lshr, value, (8 * skip).into());
            let part = self.cast(part, Type::integer(8 * size), false);
            self.store(part, address, offset + skip);
        }
        Ok(())
    }

    pub fn add_slot(&mut self, slot: Slot) -> NodeId {
        let slot = self.out.slots.add(slot);
        self.leaf(Leaf::Slot(slot, 0), WORD)
    }

    pub fn allocate(&mut self, n: NodeId) -> Result<NodeId> {
        let (node, origin) = (self.node(n), self.definition.cold.origin(n));
        if node.ty != Type::POINTER {
            return refuse("a variable in another address space");
        }
        if !node.traits.contains(Traits::IDENTIFIED) {
            return self.allocate_dynamically(n);
        }
        if origin.immediate > MOST_SLOT_BYTES {
            return refuse("a huge variable on the stack");
        }
        let protects = self.out.requests.contains(Requests::PROTECTS_STACK);
        let protection = if protects { self.host.protection(origin.handle) } else { 0 };
        let slot =
            Slot { size: origin.immediate.max(1), alignment: origin.alignment, protection, is_guard: false };
        Ok(self.add_slot(slot))
    }

    fn allocate_dynamically(&mut self, n: NodeId) -> Result<NodeId> {
        let (count, element) = (self.integer(self.operand(n, 0))?, self.host.element_size(self.source));
        if element == u32::MAX {
            return refuse("a huge variable on the stack");
        }
        self.out.has_dynamic_stack = true;
        let count = self.resize(count, 64, false).low;
        let (size, top) =
            (self.with(Op::Mul, count, element.into()), self.act(Special::StackPointer, WORD, &[]));
        let bottom = self.binary(Op::Sub, top, size);
        let alignment = STACK_ALIGNMENT.max(1 << self.definition.cold.origin(n).alignment);
        let bottom = self.with(Op::And, bottom, alignment.wrapping_neg());
        if self.out.requests.contains(Requests::PROBES_STACK) {
            self.probe(top, bottom);
        }
        self.act(Special::SetStackPointer, Type::VOID, &[bottom]);
        Ok(bottom)
    }

    /// Reads a word of each page from `top` down to `bottom`, with the stack pointer there.
    fn probe(&mut self, top: NodeId, bottom: NodeId) {
        self.repeat(top, |this, at| {
            this.act(Special::SetStackPointer, Type::VOID, &[at]);
            this.load(WORD, at, 0, true);
            let below = this.with(Op::Sub, at, PAGE);
            let next = this.extreme(Op::Smax, Integer::of(below, 64), Integer::of(bottom, 64));
            (next.low, this.binary(Op::Eq, at, bottom))
        });
    }

    pub fn mark_lifetime(&mut self, n: NodeId) -> Result<()> {
        let operands = self.operands(n);
        let object = self.value(operands[operands.len() - 1])?;
        let starts = self.definition.cold.origin(n).opcode == Opcode::LifetimeStart;
        match self.out.leaf(object) {
            Some(Leaf::Slot(slot, offset)) => {
                // Before LLVM 22 a marker may be about a part, whose end is not the slot's.
                let size = self.definition.function.literal(operands[0]).unwrap_or(Word::MAX);
                let is_whole = offset == 0 && size >= self.out.slots[slot].size.into();
                self.out.requests |= if is_whole { Requests::empty() } else { Requests::UNOPTIMIZED };
                self.act(Special::Lifetime(slot, starts), Type::VOID, &[]);
            }
            _ if self.out.node(object).op == Op::Undef
                || self.node(operands[operands.len() - 1]).op == Op::Alloca => {}
            // It could be about any slot.
            _ => self.out.requests |= Requests::UNOPTIMIZED,
        }
        Ok(())
    }

    pub fn fill(&mut self, n: NodeId) -> Result<()> {
        self.copy_or_fill(n, self.definition.cold.origin(n).opcode, false)
    }

    /// A volatile one is always a call, and one that `is_forced` never.
    pub fn copy_or_fill(&mut self, n: NodeId, opcode: Opcode, is_forced: bool) -> Result<()> {
        let &[to, from, length, is_volatile, ..] = self.operands(n) else {
            unreachable!("it has four arguments")
        };
        let (to, length) = (self.pointer(to)?, self.integer(length)?);
        let from = if opcode == Opcode::Memset { self.value(from)? } else { self.pointer(from)? };
        let length = self.resize(length, 64, false).low;
        let most = match self.out.literal(from) {
            _ if is_forced => MOST_FORCED,
            _ if self.definition.function.literal(is_volatile) != Some(0) => 0,
            Some(_) if opcode == Opcode::Memset => MOST_FILLED,
            _ => MOST_COPIED,
        };
        match (self.out.literal(length).filter(|&bytes| bytes <= most), opcode) {
            (Some(bytes), Opcode::Memset) => self.fill_inline(to, from, bytes as u32),
            (Some(bytes), _) => self.copy_inline(to, from, bytes as u32, opcode == Opcode::Memmove),
            (None, _) if is_forced => return refuse("a long copy or fill that may not be a call"),
            (None, Opcode::Memset) => {
                let byte = self.cast(from, HALF, false);
                self.call_library(c"memset", &[to, byte, length], &[]);
            }
            (None, Opcode::Memmove) => _ = self.call_library(c"memmove", &[to, from, length], &[]),
            (None, _) => _ = self.call_library(c"memcpy", &[to, from, length], &[]),
        }
        Ok(())
    }

    pub fn copy_inline(&mut self, to: NodeId, from: NodeId, bytes: u32, may_overlap: bool) {
        let mut waiting = SmallVec::<[_; 8]>::new();
        for (offset, ty) in covering(bytes, 16) {
            let value = self.load(ty, from, offset, false);
            if may_overlap { waiting.push((value, offset)) } else { self.store(value, to, offset) }
        }
        waiting.into_iter().for_each(|(value, offset)| self.store(value, to, offset));
    }

    fn fill_inline(&mut self, to: NodeId, byte: NodeId, bytes: u32) {
        let (known, word) = (self.out.literal(byte), self.cast(byte, WORD, false));
        let word = self.with(Op::Mul, word, Word::MAX / 255);
        let vector = known.map(|byte| self.repeated(Lane::I8, byte));
        for (offset, ty) in covering(bytes, if vector.is_some() { 16 } else { 8 }) {
            let value = vector.filter(|_| ty == VECTOR).unwrap_or_else(|| self.cast(word, ty, false));
            self.store(value, to, offset);
        }
    }

    /// What a `memcmp` of a few bytes gives, as far as a test for zero can tell.
    pub fn differences(&mut self, n: NodeId) -> Result<Option<NodeId>> {
        let &[a, b, length, _] = self.operands(n) else { return Ok(None) };
        let bytes = self.definition.function.literal(length).filter(|&bytes| bytes <= MOST_COMPARED);
        let Some(bytes) = bytes.filter(|_| self.node(n).ty == HALF) else { return Ok(None) };
        let (a, b, mut differs) = (self.pointer(a)?, self.pointer(b)?, self.truth(false));
        for (offset, ty) in covering(bytes as u32, 8) {
            let [x, y] = [a, b].map(|address| self.load(ty, address, offset, false));
            let here = self.binary(Op::Ne, x, y);
            differs = self.binary(Op::Or, differs, here);
        }
        Ok(Some(self.cast(differs, HALF, false)))
    }
}

/// The type that a part is loaded and stored as, and its bytes.
fn in_memory(kind: Kind) -> Result<(Type, u32)> {
    Ok(match kind {
        Kind::Integer(bits) => (kind.container(), bits.div_ceil(8)),
        Kind::Float(lane) => (lane.scalar(), lane.bits() / 8),
        Kind::Vector(lane, lanes) => match lane.bits() * lanes / 8 {
            16 => (VECTOR, 16),
            8 => (DOUBLE, 8),
            4 => (SINGLE, 4),
            _ => (Type::integer(16), 2),
        },
        _ => return refuse("a vector of conditions in memory"),
    })
}

/// Offsets and sizes that make up fewer than eight `bytes`.
fn powers_of_two(bytes: u32) -> impl Iterator<Item = (u32, u32)> {
    [4, 2, 1]
        .into_iter()
        .filter(move |size| bytes & size != 0)
        .map(move |size| (bytes & !(2 * size - 1), size))
}

/// Offsets and types that cover so many `bytes`, each of at most `widest`. The last may overlap another.
pub fn covering(bytes: u32, widest: u32) -> impl Iterator<Item = (u32, Type)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let left = Some(bytes - done).filter(|&left| left != 0)?;
        let size = left.next_power_of_two().min(widest).min(1 << bytes.ilog2());
        done = (done + size).min(bytes);
        Some((done - size, if size == 16 { VECTOR } else { Type::integer(8 * size) }))
    })
}
