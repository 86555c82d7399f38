//! Counts the bits of an integer, or reverses their order.

use lv_ir::{NodeId, Op, Word};

use super::Legalizer;
use super::integers::Integer;
use crate::host::Abilities;
use crate::legal::Special;
use crate::{Result, refuse};

/// Groups of 1, 2 and 4 bits in turn.
const ALTERNATING: [Word; 3] = [Word::MAX / 3, Word::MAX / 5, Word::MAX / 17];

impl Legalizer<'_> {
    pub fn count_or_swap(&mut self, op: Op, a: Integer, zero_is_poison: bool) -> Result<Integer> {
        let bits = a.native_bits(32);
        let (mut x, spare) = (self.resize(a, bits, false), u128::from(bits - a.bits));
        let result = match op {
            Op::Ctpop | Op::Ctlz => {
                let count = self.count(op, x, zero_is_poison);
                self.operate_with(Op::Sub, count, if op == Op::Ctlz { spare } else { 0 })
            }
            Op::Cttz => {
                if spare != 0 {
                    x = self.operate_with(Op::Or, x, 1 << a.bits);
                }
                self.count(op, x, zero_is_poison || spare != 0)
            }
            Op::Bswap | Op::Bitreverse => {
                let reversed: Vec<_> = x.parts().iter().rev().map(|&word| self.reverse(op, word)).collect();
                self.operate_with(Op::Lshr, Integer::from_parts(&reversed, bits), spare)
            }
            _ => return refuse("an operation on integers that we lack"),
        };
        Ok(self.resize(result, a.bits, false))
    }

    /// `a` has 32, 64 or 128 bits.
    fn count(&mut self, op: Op, a: Integer, zero_is_poison: bool) -> Integer {
        if !a.is_wide() {
            return Integer::of(self.count_word(op, a.low, zero_is_poison), a.bits);
        }
        let (first, second) = if op == Op::Ctlz { (a.high, a.low) } else { (a.low, a.high) };
        let (near, far) = (self.count_word(op, first, true), self.count_word(op, second, zero_is_poison));
        let count = if op == Op::Ctpop {
            self.binary(Op::Add, near, far)
        } else {
            let (is_empty, beyond) = (self.with(Op::Eq, first, 0), self.with(Op::Add, far, 64));
            self.select(is_empty, beyond, near)
        };
        self.resize(Integer::of(count, 64), 128, false)
    }

    fn count_word(&mut self, op: Op, x: NodeId, zero_is_poison: bool) -> NodeId {
        let ty = self.out.type_of(x);
        let ability = match op {
            Op::Ctpop => Abilities::COUNTS_ONES,
            Op::Ctlz => Abilities::COUNTS_LEADING_ZEROS,
            _ => Abilities::COUNTS_TRAILING_ZEROS,
        };
        // Any machine counts the trailing zeros of what is not zero.
        let count = match op {
            _ if self.abilities.contains(ability) => return self.make(op, ty, &[x]),
            Op::Ctpop => return self.add_up_bits(x),
            Op::Cttz => self.make(op, ty, &[x]),
            _ => {
                let highest = self.compute(Special::HighestBit, ty, &[x]);
                self.with(Op::Xor, highest, (ty.width() - 1).into())
            }
        };
        if zero_is_poison {
            return count;
        }
        let (is_zero, all) = (self.with(Op::Eq, x, 0), self.literal(ty, ty.width().into()));
        self.select(is_zero, all, count)
    }

    fn add_up_bits(&mut self, x: NodeId) -> NodeId {
        let odd = self.shifted_groups(x, 0);
        let pairs = self.binary(Op::Sub, x, odd);
        let (low, high) = (self.with(Op::And, pairs, ALTERNATING[1]), self.shifted_groups(pairs, 1));
        let nibbles = self.binary(Op::Add, low, high);
        let high = self.with(Op::Lshr, nibbles, 4);
        let sums = self.binary(Op::Add, nibbles, high);
        let bytes = self.with(Op::And, sums, ALTERNATING[2]);
        let total = self.with(Op::Mul, bytes, Word::MAX / 255);
        self.with(Op::Lshr, total, (self.out.type_of(x).width() - 8).into())
    }

    /// Every other group of `1 << level` bits, moved down by one group.
    fn shifted_groups(&mut self, x: NodeId, level: usize) -> NodeId {
        let shifted = self.with(Op::Lshr, x, 1 << level);
        self.with(Op::And, shifted, ALTERNATING[level])
    }

    fn reverse(&mut self, op: Op, x: NodeId) -> NodeId {
        let swapped = self.make(Op::Bswap, self.out.type_of(x), &[x]);
        (0..if op == Op::Bitreverse { 3 } else { 0 }).fold(swapped, |x, level| {
            let (lowered, kept) = (self.shifted_groups(x, level), self.with(Op::And, x, ALTERNATING[level]));
            let raised = self.with(Op::Shl, kept, 1 << level);
            self.binary(Op::Or, lowered, raised)
        })
    }
}
