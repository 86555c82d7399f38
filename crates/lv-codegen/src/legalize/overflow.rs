//! Arithmetic that reports overflow, or saturates.

use lv_ir::{NodeId, Op, Type};

use super::Legalizer;
use super::integers::Integer;
use crate::{Result, refuse};

impl Legalizer<'_> {
    pub fn with_overflow(&mut self, op: Op, a: Integer, b: Integer) -> Result<(Integer, NodeId)> {
        let multiplies = matches!(op, Op::UmulOverflow | Op::SmulOverflow);
        if a.is_native() && (a.bits >= 32 || !multiplies) {
            let both = self.make(op, Type::VOID, &[a.low, b.low]);
            let result = Integer::of(self.result(both, Type::integer(a.bits)), a.bits);
            return Ok((result, self.result(both, Type::BOOL)));
        }
        if multiplies {
            return self.multiply_checked(op == Op::SmulOverflow, a, b);
        }
        let adds = matches!(op, Op::UaddOverflow | Op::SaddOverflow);
        let result = self.operate(if adds { Op::Add } else { Op::Sub }, a, b);
        let overflows = match op {
            Op::UaddOverflow => self.compare(Op::Ult, result, a),
            Op::UsubOverflow => self.compare(Op::Ult, a, b),
            _ => {
                let changed = self.operate(Op::Xor, a, result);
                let opposed = self.operate(Op::Xor, b, if adds { result } else { a });
                let both = self.operate(Op::And, changed, opposed);
                self.is_negative(both)
            }
        };
        Ok((result, overflows))
    }

    fn multiply_checked(&mut self, is_signed: bool, a: Integer, b: Integer) -> Result<(Integer, NodeId)> {
        if !a.is_wide() {
            let bits = (2 * a.bits).next_power_of_two().max(32);
            let [x, y] = [a, b].map(|it| self.resize(it, bits, is_signed));
            let whole = self.operate(Op::Mul, x, y);
            let result = self.resize(whole, a.bits, false);
            let kept = self.resize(result, bits, is_signed);
            return Ok((result, self.compare(Op::Ne, kept, whole)));
        }
        if a.bits != 128 {
            return refuse("a checked product of an odd width");
        }
        if is_signed {
            return self.multiply_magnitudes(a, b);
        }
        let (low, mut high) = self.multiply_wide(a.low, b.low, false);
        let [a_is_large, b_is_large] = [a, b].map(|it| self.with(Op::Ne, it.high, 0));
        let mut overflows = self.binary(Op::And, a_is_large, b_is_large);
        for (x, y) in [(a.low, b.high), (a.high, b.low)] {
            let (product, spills) =
                self.with_overflow(Op::UmulOverflow, Integer::of(x, 64), Integer::of(y, 64))?;
            let (sum, carries) = self.with_overflow(Op::UaddOverflow, Integer::of(high, 64), product)?;
            high = sum.low;
            overflows = [spills, carries].into_iter().fold(overflows, |any, it| self.binary(Op::Or, any, it));
        }
        Ok((Integer { low, high, bits: 128 }, overflows))
    }

    /// A negative product may be greater by one than a positive one.
    fn multiply_magnitudes(&mut self, a: Integer, b: Integer) -> Result<(Integer, NodeId)> {
        let (zero, signs) = (self.number(128, 0), [a, b].map(|it| self.is_negative(it)));
        let [x, y] = [(a, signs[0]), (b, signs[1])].map(|(it, is_negative)| {
            let negated = self.operate(Op::Sub, zero, it);
            self.choose(is_negative, negated, it)
        });
        let (magnitude, spills) = self.multiply_checked(false, x, y)?;
        let (is_negative, least, most) = (
            self.binary(Op::Xor, signs[0], signs[1]),
            self.number(128, 1 << 127),
            self.number(128, u128::MAX >> 1),
        );
        let limit = self.choose(is_negative, least, most);
        let exceeds = self.compare(Op::Ult, limit, magnitude);
        Ok((self.operate(Op::Mul, a, b), self.binary(Op::Or, spills, exceeds)))
    }

    pub fn saturate(&mut self, op: Op, a: Integer, b: Integer) -> Result<Integer> {
        let checked = match op {
            Op::UaddSat => Op::UaddOverflow,
            Op::UsubSat => Op::UsubOverflow,
            Op::SaddSat => Op::SaddOverflow,
            _ => Op::SsubOverflow,
        };
        let limit = match op {
            Op::UaddSat => self.number(a.bits, u128::MAX),
            Op::UsubSat => self.number(a.bits, 0),
            // Only a negative first operand can fall below the least.
            _ => {
                let sign = self.operate_with(Op::Ashr, a, (a.bits - 1).into());
                self.operate_with(Op::Xor, sign, (1 << (a.bits - 1)) - 1)
            }
        };
        let (result, overflows) = self.with_overflow(checked, a, b)?;
        Ok(self.choose(overflows, limit, result))
    }
}
