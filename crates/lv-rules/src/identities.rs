//! The identities that depend on what is known of the operands' ranges. Those that depend only on their form are
//! generated from the table of rewrites, as `folds`.
//!
//! Each holds whatever the flags are, in that the result is never more poisonous than the original.
//! `crates/lv-opt/tests/refinement` checks that for all of them, exhaustively at small widths.

use lv_ir::{Op, Range, Word};

use crate::folds::{with_one, with_zero};
use crate::integer::{ones, sign_bit};
use crate::ranges::is_exactly;
use crate::records::Gives;

/// Whether `x op y` is `x`, for all `x` and `y` in these ranges, where only `x_bits` can be set in `x`.
#[inline]
pub fn keeps_left(operation: Op, width: u32, x: Range, x_bits: Word, y: Range) -> bool {
    if (y.high == 0 && with_zero(operation) == Gives::Left)
        || (is_exactly(y, 1) && with_one(operation) == Gives::Left)
    {
        return true;
    }
    // Two matches, since on a device each arm nests in those before it and holds registers.
    if !operation.is_binary() {
        return intrinsic_keeps_left(operation, width, x, y);
    }
    match operation {
        Op::Or => x.low == ones(width),
        Op::And => y.low == y.high && x_bits & !y.low == 0,
        Op::Urem => x.high < y.low,
        _ => false,
    }
}

#[inline]
fn intrinsic_keeps_left(operation: Op, width: u32, x: Range, y: Range) -> bool {
    match operation {
        Op::Umin => x.high <= y.low,
        Op::Umax => x.low >= y.high,
        Op::Smin => is_exactly(y, sign_bit(width) - 1),
        Op::Smax => is_exactly(y, sign_bit(width)),
        _ => false,
    }
}

/// Like [`keeps_left`]: whether `x op y` is zero, where the result's range doesn't tell.
#[inline]
pub fn vanishes(operation: Op, x: Range, x_bits: Word, y: Range) -> bool {
    match operation {
        Op::Mul => x.high == 0 || y.high == 0,
        Op::And => y.low == y.high && x_bits & y.low == 0,
        Op::Udiv => x.high < y.low,
        Op::Sdiv => x.high == 0,
        Op::Srem => x.high == 0 || is_exactly(y, 1),
        _ => false,
    }
}
