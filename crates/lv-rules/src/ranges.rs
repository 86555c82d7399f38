//! The unsigned range of a result, from the ranges of its operands.
//!
//! A range says nothing about a value that is poison, so a flag may narrow it.

use lv_ir::{Op, Range, Type, Word};

use crate::integer::{ones, sign_bit};

/// Orderings of two integers, as bits: what a comparison accepts, or what is still possible.
pub mod ordering {
    pub const EQUAL: u32 = 1;
    pub const BELOW_LESS: u32 = 2;
    pub const BELOW_GREATER: u32 = 4;
    pub const ABOVE_LESS: u32 = 8;
    pub const ABOVE_GREATER: u32 = 16;
    pub const BELOW: u32 = BELOW_LESS | BELOW_GREATER;
    pub const ABOVE: u32 = ABOVE_LESS | ABOVE_GREATER;
    pub const LESS: u32 = BELOW_LESS | ABOVE_LESS;
    pub const ANY: u32 = EQUAL | BELOW | ABOVE;
}

/// The orderings for which a comparison is true.
#[inline]
pub fn accepted_by(comparison: Op) -> u32 {
    match comparison {
        Op::Eq => ordering::EQUAL,
        Op::Ne => ordering::BELOW | ordering::ABOVE,
        Op::Ult => ordering::BELOW,
        Op::Ule => ordering::BELOW | ordering::EQUAL,
        Op::Slt => ordering::LESS,
        _ => ordering::LESS | ordering::EQUAL,
    }
}

/// The same orderings, seen from the other operand.
#[inline]
pub fn mirror(orderings: u32) -> u32 {
    orderings & ordering::EQUAL
        | (orderings & ordering::BELOW_LESS) << 3
        | (orderings & ordering::BELOW_GREATER) << 1
        | (orderings & ordering::ABOVE_LESS) >> 1
        | (orderings & ordering::ABOVE_GREATER) >> 3
}

#[inline]
pub fn exactly(bits: Word) -> Range {
    Range { low: bits, high: bits }
}

#[inline]
pub fn up_to(high: Word) -> Range {
    Range { low: 0, high }
}

#[inline]
pub fn is_exactly(range: Range, bits: Word) -> bool {
    range.low == bits && range.high == bits
}

#[inline]
pub fn join(a: Range, b: Range) -> Range {
    Range { low: a.low.min(b.low), high: a.high.max(b.high) }
}

/// What both ranges allow. If that is nothing, the code cannot run and `a` serves.
#[inline]
pub fn intersect(a: Range, b: Range) -> Range {
    let both = Range { low: a.low.max(b.low), high: a.high.min(b.high) };
    if both.low <= both.high { both } else { a }
}

/// The orderings that values from `a` and `b` can have.
#[inline]
pub fn orderings_of(a: Range, b: Range, ty: Type) -> u32 {
    let mut possible = 0;
    if a.low <= b.high && b.low <= a.high {
        possible |= ordering::EQUAL;
    }
    if a.low < b.high {
        possible |= ordering::BELOW;
    }
    if a.high > b.low {
        possible |= ordering::ABOVE;
    }
    if ty.is_integer() {
        // The two orders differ only where the signs do.
        let sign = sign_bit(ty.width());
        if !(a.low < sign && b.high >= sign) {
            possible &= !ordering::BELOW_GREATER;
        }
        if !(a.high >= sign && b.low < sign) {
            possible &= !ordering::ABOVE_LESS;
        }
        if (a.high < sign && b.low >= sign) || (a.low >= sign && b.high < sign) {
            possible &= ordering::BELOW_GREATER | ordering::ABOVE_LESS;
        }
    }
    possible
}

/// The values that can stand in one of `orderings` to some value of `other`.
pub fn allowed_by(orderings: u32, other: Range, ty: Type) -> Range {
    let mut range = up_to(ty.greatest());
    let strict = Word::from(orderings & ordering::EQUAL == 0);
    if orderings & ordering::ABOVE == 0 {
        range.high = other.high.saturating_sub(strict);
    }
    if (orderings & ordering::BELOW == 0 || other.high == 0) && other.low < range.high {
        range.low = other.low + strict;
    }
    if orderings == ordering::EQUAL {
        range = other;
    }
    if !ty.is_integer() {
        // Such ranges only tell null from the rest.
        return if other.high == 0 && range.high == 0 {
            range
        } else {
            Range { low: range.low.min(1), high: 3 }
        };
    }
    let sign = sign_bit(ty.width());
    if orderings & ordering::LESS == 0 && other.high < sign && other.low + strict < sign {
        range = intersect(range, Range { low: other.low + strict, high: sign - 1 });
    }
    range
}

/// The greatest value without a sign that can stand in one of `orderings` to some value of `other`, if that
/// depends on signs. Else `Word::MAX`.
#[inline]
pub fn positive_bound(orderings: u32, other: Range, ty: Type) -> Word {
    let is_at_most = orderings & (ordering::BELOW_GREATER | ordering::ABOVE_GREATER) == 0;
    if is_at_most && ty.is_integer() && other.high < sign_bit(ty.width()) {
        return other.high.saturating_sub(Word::from(orderings & ordering::EQUAL == 0));
    }
    Word::MAX
}

/// All ones, up to the highest bit of `bits`.
#[inline]
pub fn smear(bits: Word) -> Word {
    if bits == 0 { 0 } else { Word::MAX >> bits.leading_zeros() }
}

fn range_of_sum(width: u32, no_wrap: bool, a: Range, b: Range) -> Range {
    let top = ones(width);
    // No sum wraps or all do, as when a negative constant is added to what is large enough.
    if a.high <= top - b.high || a.low > top - b.low {
        return Range { low: a.low.wrapping_add(b.low) & top, high: a.high.wrapping_add(b.high) & top };
    }
    Range { low: if no_wrap { a.low + b.low } else { 0 }, high: top }
}

fn range_of_difference(width: u32, no_wrap: bool, a: Range, b: Range) -> Range {
    if a.low >= b.high || no_wrap {
        return Range { low: a.low.saturating_sub(b.high), high: a.high.saturating_sub(b.low) };
    }
    up_to(ones(width))
}

/// The range of a cast or an intrinsic, whose type allows `any`.
fn range_of_intrinsic(operation: Op, width: u32, any: Range, no_wrap: bool, a: Range, b: Range) -> Range {
    let positive = a.high < sign_bit(width);
    match operation {
        Op::Trunc => {
            let kept = if no_wrap { intersect(any, a) } else { any };
            if a.high <= any.high { a } else { kept }
        }
        Op::Sext | Op::Abs => {
            if positive {
                a
            } else {
                any
            }
        }
        Op::Zext | Op::Expect => a,
        Op::Umin => Range { low: a.low.min(b.low), high: a.high.min(b.high) },
        Op::Umax => Range { low: a.low.max(b.low), high: a.high.max(b.high) },
        Op::Ctpop | Op::Ctlz | Op::Cttz => up_to(Word::from(width)),
        _ => any,
    }
}

/// The range of an integer operation from `width` bits to `result_width` that is no comparison.
pub fn range_of(operation: Op, width: u32, result_width: u32, no_wrap: bool, a: Range, b: Range) -> Range {
    let any = up_to(ones(result_width));
    // Two matches, since on a device each arm nests in those before it and holds registers.
    if !operation.is_binary() {
        return range_of_intrinsic(operation, width, any, no_wrap, a, b);
    }
    let positive = a.high < sign_bit(width);
    let least_shift = b.low.min(Word::from(width - 1)) as u32;
    let most_shift = b.high.min(Word::from(width - 1)) as u32;
    let spare_bits = a.high.leading_zeros() - (Word::BITS - width);
    match operation {
        Op::Add => range_of_sum(width, no_wrap, a, b),
        Op::Sub => range_of_difference(width, no_wrap, a, b),
        Op::Mul => {
            let fits = Word::BITS - b.high.leading_zeros() <= spare_bits;
            if fits { Range { low: a.low * b.low, high: a.high * b.high } } else { any }
        }
        Op::And => up_to(a.high.min(b.high)),
        Op::Or => Range { low: a.low.max(b.low), high: smear(a.high | b.high) },
        Op::Xor => up_to(smear(a.high | b.high)),
        Op::Shl => {
            let fits = most_shift <= spare_bits;
            if fits { Range { low: a.low << least_shift, high: a.high << most_shift } } else { any }
        }
        Op::Lshr | Op::Ashr => {
            let shifted = Range { low: a.low >> most_shift, high: a.high >> least_shift };
            if positive || operation == Op::Lshr { shifted } else { any }
        }
        Op::Udiv => up_to(a.high >> (Word::BITS - 1 - b.low.max(1).leading_zeros())),
        Op::Urem => up_to(a.high.min(b.high.wrapping_sub(1))),
        _ => any,
    }
}
