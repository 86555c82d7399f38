//! What the code that is generated from the table of rewrites is written in.

use lv_ir::{BlockTraits, FunctionTraits, NodeId, Op, SlotId, Traits, Type, Word};

use crate::host::atomic;
pub use crate::integer::extend_sign;
use crate::integer::{ones, sign_bit};
use crate::state::Work;

/// In place of a rule's number.
pub const NO_RULE: u32 = u32::MAX;

/// A part of a pattern.
#[derive(Clone, Copy)]
pub struct Term {
    /// Its node; `NONE` for a key that stands as an operand.
    pub id: NodeId,
    /// The node's operation.
    pub op: Op,
    /// The node's type.
    pub ty: Type,
    /// The node's traits.
    pub traits: Traits,
    /// A literal's value.
    pub bits: Word,
}

/// Whether two terms of one type are one value.
#[inline]
pub fn congruent(a: Term, b: Term) -> bool {
    a.id == b.id || (a.op == Op::Literal && b.op == Op::Literal && a.bits == b.bits)
}

/// Whether it is neither undef nor poison.
#[inline]
pub fn is_defined(term: Term) -> bool {
    matches!(term.op, Op::Literal | Op::Freeze | Op::Alloca | Op::Global)
}

/// A shift of a constant, which shifts everything out from `width` on.
#[inline]
pub fn shift_constant(op: Op, width: u32, bits: Word, by: Word) -> Word {
    let amount = by.min(Word::from(width - 1)) as u32;
    if op == Op::Ashr && bits >= sign_bit(width) {
        return (bits >> amount | !(ones(width) >> amount)) & ones(width);
    }
    let shifted = if op == Op::Shl { bits << amount } else { bits >> amount };
    if by < Word::from(width) { shifted & ones(width) } else { 0 }
}

/// Whether `a` is less than `b`, as signed numbers of `width` bits.
#[inline]
pub fn is_signed_less(width: u32, a: Word, b: Word) -> bool {
    (a ^ sign_bit(width)) < (b ^ sign_bit(width))
}

impl Work<'_> {
    /// Whether any rule may apply to instruction `n`. Where nothing runs, values can depend on themselves.
    #[inline]
    pub fn may_rewrite(&self, n: NodeId) -> bool {
        let node = self.nodes[n];
        node.traits.contains(Traits::REMOVABLE)
            && !self.blocks[node.block].traits.contains(BlockTraits::UNREACHED)
    }

    /// Whether an object may lie at address 0.
    #[inline]
    pub fn may_access_null(&self) -> bool {
        self.shape.traits.contains(FunctionTraits::NULL_IS_VALID)
    }

    /// Counts the operand or argument in `slot` as a use.
    #[inline]
    pub fn count_use(&mut self, slot: SlotId) {
        atomic::add(&mut self.uses[self.operands[slot]], 1);
    }

    /// Node `n` as a term.
    #[inline]
    pub fn term(&self, n: NodeId) -> Term {
        let node = self.nodes[n];
        Term { id: n, op: node.op, ty: node.ty, traits: node.traits, bits: self.details[node.detail].low }
    }

    /// Operand `k` of the instruction `n`.
    #[inline]
    pub fn operand_term(&self, n: NodeId, k: u32) -> Term {
        self.term(self.operand_of(n, k))
    }

    /// The key of `n`, as a literal of 32 bits.
    #[inline]
    pub fn key_term(&self, n: NodeId) -> Term {
        let bits = Word::from(self.nodes[n].key);
        Term { id: NodeId::NONE, op: Op::Literal, ty: Type::integer(32), traits: Traits::empty(), bits }
    }
}
