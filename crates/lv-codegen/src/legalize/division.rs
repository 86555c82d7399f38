//! Division. That by a constant is a multiplication by its scaled reciprocal, after Granlund and Montgomery.

use lv_ir::{NodeId, Op, Type, Word};

use super::Legalizer;
use super::integers::Integer;
use crate::legal::{Special, WORD, signed};

impl Legalizer<'_> {
    pub fn divide(&mut self, op: Op, a: Integer, b: Integer, is_exact: bool) -> Integer {
        let (is_signed, is_remainder) =
            (matches!(op, Op::Sdiv | Op::Srem), matches!(op, Op::Urem | Op::Srem));
        if let Some(power) = self.known(b).filter(|it| it.is_power_of_two() && !is_signed) {
            let (op, operand) =
                if is_remainder { (Op::And, power - 1) } else { (Op::Lshr, power.ilog2().into()) };
            return self.operate_with(op, a, operand);
        }
        let bits = a.native_bits(32);
        let [x, y] = [a, b].map(|it| self.resize(it, bits, is_signed));
        let result = match self.known(y) {
            _ if x.is_wide() => {
                let names = [[c"__udivti3", c"__umodti3"], [c"__divti3", c"__modti3"]];
                let name = names[usize::from(is_signed)][usize::from(is_remainder)];
                Integer::from_parts(
                    &self.call_library(name, &[x.low, x.high, y.low, y.high], &[WORD; 2]),
                    bits,
                )
            }
            None | Some(0) => {
                Integer::of(self.divide_words(is_signed, x.low, y.low) + 1 + u32::from(is_remainder), bits)
            }
            Some(divisor) => {
                let quotient = Integer::of(self.quotient(x.low, divisor as Word, is_signed, is_exact), bits);
                if is_remainder {
                    let whole = self.operate(Op::Mul, quotient, y);
                    self.operate(Op::Sub, x, whole)
                } else {
                    quotient
                }
            }
        };
        self.resize(result, a.bits, false)
    }

    /// One instruction gives the quotient and the remainder, so the second of the two finds it made.
    fn divide_words(&mut self, is_signed: bool, x: NodeId, y: NodeId) -> NodeId {
        let (last, special, ty) = (self.division, Special::Divide(is_signed), self.out.type_of(x));
        if last.is_none() || self.out.special(last) != Some(special) || self.out.operands(last) != [x, y] {
            self.division = self.compute(special, Type::VOID, &[x, y]);
            (0..2).for_each(|_| _ = self.result(self.division, ty));
        }
        self.division
    }

    fn quotient(&mut self, x: NodeId, divisor: Word, is_signed: bool, is_exact: bool) -> NodeId {
        let ty = self.out.type_of(x);
        let is_negative = is_signed && signed(divisor, ty.width()) < 0;
        let magnitude = if is_negative { signed(divisor, ty.width()).unsigned_abs() } else { divisor };
        let quotient = if is_exact {
            let zeros = magnitude.trailing_zeros();
            let shifted = self.with(if is_signed { Op::Ashr } else { Op::Lshr }, x, zeros.into());
            self.with(Op::Mul, shifted, inverse(magnitude >> zeros))
        } else if is_signed {
            self.signed_quotient(x, magnitude)
        } else {
            self.unsigned_quotient(x, magnitude)
        };
        let zero = self.literal(ty, 0);
        if is_negative { self.binary(Op::Sub, zero, quotient) } else { quotient }
    }

    /// The product of `x` and `factor`, without as many low bits as `x` has and `shift` more.
    fn scaled(&mut self, x: NodeId, factor: Word, shift: u32, is_signed: bool) -> NodeId {
        let (ty, down) = (self.out.type_of(x), if is_signed { Op::Ashr } else { Op::Lshr });
        if ty == WORD {
            let factor = self.literal(WORD, factor);
            let high = self.multiply_wide(x, factor, is_signed).1;
            return self.with(down, high, shift.into());
        }
        let wide = self.cast(x, WORD, is_signed);
        let product = self.with(Op::Mul, wide, factor);
        let high = self.with(down, product, (32 + shift).into());
        self.cast(high, ty, false)
    }

    fn unsigned_quotient(&mut self, x: NodeId, divisor: Word) -> NodeId {
        let (ty, log) = (self.out.type_of(x), divisor.ilog2());
        if log == ty.width() - 1 {
            let divisor = self.literal(ty, divisor);
            let reaches = self.binary(Op::Ule, divisor, x);
            return self.cast(reaches, ty, false);
        }
        let (factor, error) = reciprocal(divisor, ty.width() + log);
        if error <= 1 << log {
            return self.scaled(x, factor as Word, log, false);
        }
        // The factor has one bit too many, so `x` is added once more, in a way that cannot wrap.
        let part =
            self.scaled(x, reciprocal(divisor, ty.width() + log + 1).0 as Word & ty.greatest(), 0, false);
        let rest = self.binary(Op::Sub, x, part);
        let half = self.with(Op::Lshr, rest, 1);
        let sum = self.binary(Op::Add, half, part);
        self.with(Op::Lshr, sum, log.into())
    }

    fn signed_quotient(&mut self, x: NodeId, divisor: Word) -> NodeId {
        let (ty, log) = (self.out.type_of(x), divisor.ilog2());
        if divisor.is_power_of_two() {
            let (is_negative, raised) = (self.with(Op::Slt, x, 0), self.with(Op::Add, x, divisor - 1));
            let rounded = self.select(is_negative, raised, x);
            return self.with(Op::Ashr, rounded, log.into());
        }
        let ((short, error), (long, _)) =
            (reciprocal(divisor, ty.width() + log - 1), reciprocal(divisor, ty.width() + log));
        let floor = if error <= 1 << log {
            self.scaled(x, short as Word, log - 1, true)
        } else if ty != WORD {
            self.scaled(x, long as Word, log, true)
        } else {
            // As a signed number the factor lacks 2^64, which adding `x` makes up for.
            let part = self.scaled(x, long as Word, 0, true);
            let sum = self.binary(Op::Add, part, x);
            self.with(Op::Ashr, sum, log.into())
        };
        let sign = self.with(Op::Lshr, x, (ty.width() - 1).into());
        self.binary(Op::Add, floor, sign)
    }
}

/// `2^power / divisor` rounded up, and by how much its product with the divisor exceeds that power.
fn reciprocal(divisor: Word, power: u32) -> (u128, u128) {
    let factor = (1_u128 << power).div_ceil(divisor.into());
    (factor, factor * u128::from(divisor) - (1 << power))
}

/// What gives 1 when it is multiplied by `odd`. Each step of Newton's doubles the bits that are right.
fn inverse(odd: Word) -> Word {
    (0..5).fold(odd, |guess, _| guess.wrapping_mul(2_u64.wrapping_sub(odd.wrapping_mul(guess))))
}
