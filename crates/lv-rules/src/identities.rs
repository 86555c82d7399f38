//! The table of algebraic identities: an integer operation that equals a value that is already there.
//!
//! Each holds whatever the flags are, in that the result is never more poisonous than the original.
//! `crates/lv-cpu/tests/refinement` checks that for all of them, exhaustively at small widths.

use lv_ir::{Op, Range, Word};

use crate::integer::{ones, sign_bit};
use crate::ranges::is_exactly;

/// What an operation equals.
#[derive(Clone, Copy, PartialEq)]
pub enum Gives {
    Nothing,
    Left,
    Right,
    Zero,
    One,
    AllOnes,
    /// The operand of the inner operation that is not the shared one.
    Other,
}

/// `x op x`.
#[inline]
pub fn with_itself(operation: Op) -> Gives {
    match operation {
        Op::Sub | Op::Xor | Op::Urem | Op::Srem | Op::UsubSat | Op::SsubSat => Gives::Zero,
        Op::Udiv | Op::Sdiv => Gives::One,
        Op::And | Op::Or | Op::Umin | Op::Umax | Op::Smin | Op::Smax => Gives::Left,
        _ => Gives::Nothing,
    }
}

/// Whether `x op y` is `x`, for all `x` and `y` in these ranges, where only `x_bits` can be set in `x`.
#[inline]
pub fn keeps_left(operation: Op, width: u32, x: Range, x_bits: Word, y: Range) -> bool {
    // Two matches, since on a device each arm nests in those before it and holds registers.
    if operation >= Op::Trunc {
        return intrinsic_keeps_left(operation, width, x, y);
    }
    match operation {
        Op::Add | Op::Sub | Op::Xor | Op::Shl | Op::Lshr | Op::Ashr => y.high == 0,
        Op::Or => y.high == 0 || x.low == ones(width),
        Op::Mul | Op::Udiv | Op::Sdiv => is_exactly(y, 1),
        Op::And => y.low == y.high && x_bits & !y.low == 0,
        Op::Urem => x.high < y.low,
        _ => false,
    }
}

#[inline]
fn intrinsic_keeps_left(operation: Op, width: u32, x: Range, y: Range) -> bool {
    match operation {
        Op::UaddSat | Op::UsubSat | Op::SaddSat | Op::SsubSat => y.high == 0,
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

/// `x op undef` and `undef op x`: undef may be whatever suits.
#[inline]
pub fn with_undef(operation: Op) -> Gives {
    match operation {
        Op::And | Op::Mul | Op::Zext | Op::Sext => Gives::Zero,
        Op::Or => Gives::AllOnes,
        _ => Gives::Nothing,
    }
}

/// `(a inner b) outer s`, where the shared value `s` is `b`, or is `a` and `inner` commutes.
#[inline]
pub fn nested(outer: Op, inner: Op) -> Gives {
    let undoes = (outer == Op::Sub && inner == Op::Add)
        || (outer == Op::Add && inner == Op::Sub)
        || (outer == Op::Xor && inner == Op::Xor);
    let repeats = outer == inner
        && matches!(
            outer,
            Op::And | Op::Or | Op::Urem | Op::Srem | Op::Umin | Op::Umax | Op::Smin | Op::Smax
        );
    let absorbed = (outer == Op::And && inner == Op::Or) || (outer == Op::Or && inner == Op::And);
    if undoes {
        Gives::Other
    } else if repeats {
        Gives::Left
    } else if absorbed {
        Gives::Right
    } else {
        Gives::Nothing
    }
}
