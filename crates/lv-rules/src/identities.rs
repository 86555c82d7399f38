//! The table of algebraic identities: an integer operation that equals a value that is already there.
//!
//! Each holds whatever the flags are, in that the result is never more poisonous than the original.
//! `crates/lv-cpu/tests/refinement` checks that for all of them, exhaustively at small widths.

use lv_ir::op;
use lv_ir::records::{Range, Word};

use crate::integer::{ones, sign_bit};
use crate::ranges::is_exactly;

/// What an operation equals.
pub mod gives {
    pub const NOTHING: u32 = 0;
    pub const LEFT: u32 = 1;
    pub const RIGHT: u32 = 2;
    pub const ZERO: u32 = 3;
    pub const ONE: u32 = 4;
    pub const ALL_ONES: u32 = 5;
    /// The operand of the inner operation that is not the shared one.
    pub const OTHER: u32 = 6;
}

/// `x op x`.
#[inline]
pub fn with_itself(operation: u32) -> u32 {
    match operation {
        op::SUB | op::XOR | op::UREM | op::SREM | op::USUB_SAT | op::SSUB_SAT => gives::ZERO,
        op::UDIV | op::SDIV => gives::ONE,
        op::AND | op::OR | op::UMIN | op::UMAX | op::SMIN | op::SMAX => gives::LEFT,
        _ => gives::NOTHING,
    }
}

/// Whether `x op y` is `x`, for all `x` and `y` in these ranges, where only `x_bits` can be set in `x`.
#[inline]
pub fn keeps_left(operation: u32, width: u32, x: Range, x_bits: Word, y: Range) -> bool {
    match operation {
        op::ADD | op::SUB | op::XOR | op::SHL | op::LSHR | op::ASHR => y.high == 0,
        op::UADD_SAT | op::USUB_SAT | op::SADD_SAT | op::SSUB_SAT => y.high == 0,
        op::OR => y.high == 0 || x.low == ones(width),
        op::MUL | op::UDIV | op::SDIV => is_exactly(y, 1),
        op::AND => y.low == y.high && x_bits & !y.low == 0,
        op::UREM => x.high < y.low,
        op::UMIN => x.high <= y.low,
        op::UMAX => x.low >= y.high,
        op::SMIN => is_exactly(y, sign_bit(width) - 1),
        op::SMAX => is_exactly(y, sign_bit(width)),
        _ => false,
    }
}

/// Likewise, whether `x op y` is zero, where the result's range doesn't tell.
#[inline]
pub fn vanishes(operation: u32, x: Range, x_bits: Word, y: Range) -> bool {
    match operation {
        op::MUL => x.high == 0 || y.high == 0,
        op::AND => y.low == y.high && x_bits & y.low == 0,
        op::UDIV => x.high < y.low,
        op::SDIV => x.high == 0,
        op::SREM => x.high == 0 || is_exactly(y, 1),
        _ => false,
    }
}

/// `x op undef` and `undef op x`: undef may be whatever suits.
#[inline]
pub fn with_undef(operation: u32) -> u32 {
    match operation {
        op::AND | op::MUL | op::ZEXT | op::SEXT => gives::ZERO,
        op::OR => gives::ALL_ONES,
        _ => gives::NOTHING,
    }
}

/// `(a inner b) outer s`, where the shared value `s` is `b`, or is `a` and `inner` commutes.
#[inline]
pub fn nested(outer: u32, inner: u32) -> u32 {
    let undoes = (outer == op::SUB && inner == op::ADD)
        || (outer == op::ADD && inner == op::SUB)
        || (outer == op::XOR && inner == op::XOR);
    let repeats = outer == inner
        && matches!(
            outer,
            op::AND | op::OR | op::UREM | op::SREM | op::UMIN | op::UMAX | op::SMIN | op::SMAX
        );
    let absorbed = (outer == op::AND && inner == op::OR) || (outer == op::OR && inner == op::AND);
    if undoes {
        gives::OTHER
    } else if repeats {
        gives::LEFT
    } else if absorbed {
        gives::RIGHT
    } else {
        gives::NOTHING
    }
}
