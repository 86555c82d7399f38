//! What a value can be, by its own instruction and those of its operands.
//!
//! This looks no further, so every node's bounds can be found at once, and a checker can find one alone.
//! Like a range, they say nothing about a value that is poison.

use lv_ir::{FunctionTraits, NodeId, Op, Range, Traits, Word};

use crate::integer::{ones, sign_bit};
use crate::ranges::{intersect, join, range_of, smear, up_to};
pub use crate::records::Bounds;
use crate::state::{Work, limit};

impl Bounds {
    #[inline]
    fn new(range: Range, bits: Word) -> Bounds {
        // Bounds that nothing fits are those of poison, of which anything may be said.
        let high = range.high.min(bits);
        let low = range.low.min(high);
        Bounds { low, high, bits: bits & if low == high { high } else { smear(high) } }
    }

    #[inline]
    pub(crate) fn range(self) -> Range {
        Range { low: self.low, high: self.high }
    }

    #[inline]
    fn has_both_signs(self, width: u32) -> bool {
        (self.low ^ self.high) >= sign_bit(width)
    }

    /// The least value as a signed number of `width` bits.
    #[inline]
    pub fn signed_least(self, width: u32) -> Word {
        if self.has_both_signs(width) { sign_bit(width) } else { self.low }
    }

    /// The greatest value as a signed number of `width` bits.
    #[inline]
    pub fn signed_most(self, width: u32) -> Word {
        if self.has_both_signs(width) { sign_bit(width) - 1 } else { self.high }
    }
}

impl Work<'_> {
    /// Operand `k` of instruction `n`, as the function has it.
    #[inline]
    pub fn operand_of(&self, n: NodeId, k: u32) -> NodeId {
        self.operands[self.nodes[n].first + k]
    }

    #[inline]
    fn declared(&self, v: NodeId) -> Range {
        let node = self.nodes[v];
        Range {
            low: self.details[node.detail].low,
            high: self.details[node.detail].high.min(node.ty.greatest()),
        }
    }

    /// The bounds of `v` by what it declares, the type that it extends, or its literal operand.
    #[inline]
    pub(crate) fn own_bounds(&self, v: NodeId) -> Bounds {
        let node = self.nodes[v];
        let mut bits = node.ty.greatest();
        if node.ty.is_integer() && matches!(node.op, Op::Zext | Op::And | Op::Shl | Op::Lshr) {
            let last = self.nodes[self.operand_of(v, node.count - 1)];
            let literal = self.details[last.detail].low;
            let amount = literal.min(Word::from(node.ty.width() - 1)) as u32;
            if node.op == Op::Zext {
                bits = last.ty.greatest() >> u32::from(node.traits.contains(Traits::NNEG));
            } else if last.op == Op::Literal {
                bits &= match node.op {
                    Op::And => literal,
                    Op::Shl => bits << amount,
                    _ => bits >> amount,
                };
            }
        }
        Bounds::new(self.declared(v), bits)
    }

    /// What all arguments of the PHI `n` allow, if they are few.
    fn bounds_of_phi(&self, n: NodeId) -> Bounds {
        let block = self.blocks[self.nodes[n].block];
        let mut range = Range { low: Word::MAX, high: 0 };
        let mut bits: Word = 0;
        for k in 0..block.incoming {
            let argument = self.own_bounds(self.argument_of(n, k));
            range = join(range, argument.range());
            bits |= argument.bits;
        }
        Bounds::new(range, bits)
    }

    /// The bounds of `v`.
    #[inline]
    pub fn bounds_of(&self, v: NodeId) -> Bounds {
        if self.has_derived_bounds(v) { self.derived_bounds(v) } else { self.plain_bounds(v) }
    }

    /// Whether the bounds of `v` depend on its operands.
    #[inline]
    pub fn has_derived_bounds(&self, v: NodeId) -> bool {
        let node = self.nodes[v];
        if node.op == Op::Phi {
            return self.blocks[node.block].incoming.wrapping_sub(1) < limit::JOINED;
        }
        ((node.op.is_arithmetic() && !node.op.is_comparison()) || node.op == Op::Select)
            && node.ty.is_integer()
    }

    /// The bounds of `v`, if they do not.
    #[inline]
    pub fn plain_bounds(&self, v: NodeId) -> Bounds {
        let node = self.nodes[v];
        let declared = self.declared(v);
        if node.op.is_gep() {
            let is_in_object = node.traits.contains(Traits::INBOUNDS)
                && !self.shape.traits.contains(FunctionTraits::NULL_IS_VALID);
            let adds = node.op == Op::Offset && node.key != 0;
            return Bounds::new(
                Range { low: Word::from(is_in_object && adds), high: declared.high },
                declared.high,
            );
        }
        Bounds::new(declared, Word::MAX)
    }

    /// The bounds of `v`, if they do.
    #[inline]
    pub fn derived_bounds(&self, v: NodeId) -> Bounds {
        let node = self.nodes[v];
        let declared = self.declared(v);
        if node.op == Op::Phi {
            return self.bounds_of_phi(v);
        }
        let first = u32::from(node.op == Op::Select);
        let x = self.operand_of(v, first);
        let from = self.nodes[x].ty;
        if !from.is_integer() {
            return Bounds::new(declared, Word::MAX);
        }
        let a = self.own_bounds(x);
        let b = self.own_bounds(self.operand_of(v, (first + 1).min(node.count - 1)));
        let width = node.ty.width();
        let mut range = join(a.range(), b.range());
        if node.op != Op::Select {
            range = range_of(
                node.op,
                from.width(),
                width,
                node.traits.contains(Traits::NUW),
                a.range(),
                b.range(),
            );
        }
        let keeps_sign = node.traits.contains(Traits::NSW) && (node.op == Op::Add || node.op == Op::Mul);
        if keeps_sign && (a.high | b.high) < sign_bit(width) {
            range = intersect(range, up_to(sign_bit(width) - 1));
        }
        let amount = b.low.min(Word::from(width - 1)) as u32;
        let bits = match node.op {
            Op::And => a.bits & b.bits,
            Op::Or | Op::Xor | Op::Select => a.bits | b.bits,
            Op::Zext if node.traits.contains(Traits::NNEG) => a.bits & (sign_bit(from.width()) - 1),
            Op::Zext | Op::Trunc => a.bits,
            Op::Shl if b.low == b.high => a.bits << amount,
            Op::Lshr if b.low == b.high => a.bits >> amount,
            _ => Word::MAX,
        };
        Bounds::new(intersect(range, declared), bits & ones(width))
    }
}
