//! Integer operations on constants of 1 to 64 bits.
//!
//! Values are zero-extended words. Nothing here is undefined in GLSL: shifts stay below the word's size,
//! and division works on magnitudes with a divisor that is not zero.

use lv_ir::{Op, Word};

/// The result of an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Folded {
    /// False where LLVM gives poison or undefined behaviour for these operands.
    pub defined: bool,
    /// The value, or 0 if there is none.
    pub bits: Word,
}

/// The greatest unsigned value of `width` bits.
#[inline]
pub fn ones(width: u32) -> Word {
    Word::MAX >> (Word::BITS - width)
}

/// The sign bit of a value of `width` bits.
#[inline]
pub fn sign_bit(width: u32) -> Word {
    Word::from(true) << (width - 1)
}

fn negate_if(negative: bool, bits: Word, width: u32) -> Word {
    if negative { bits.wrapping_neg() & ones(width) } else { bits }
}

fn magnitude(bits: Word, width: u32) -> Word {
    negate_if(bits >= sign_bit(width), bits, width)
}

fn divide(operation: Op, width: u32, a: Word, b: Word) -> Folded {
    let signed = operation == Op::Sdiv || operation == Op::Srem;
    let a_negative = signed && a >= sign_bit(width);
    let b_negative = signed && b >= sign_bit(width);
    let defined = b != 0 && !(signed && a == sign_bit(width) && b == ones(width));
    let dividend = negate_if(a_negative, a, width);
    let divisor = negate_if(b_negative, b, width).max(1);
    let quotient = dividend / divisor;
    let bits = if operation == Op::Udiv || operation == Op::Sdiv {
        negate_if(a_negative != b_negative, quotient, width)
    } else {
        negate_if(a_negative, dividend - quotient * divisor, width)
    };
    Folded { defined, bits }
}

fn shift(operation: Op, width: u32, a: Word, b: Word) -> Folded {
    let defined = b < Word::from(width);
    let amount = if defined { b as u32 } else { 0 };
    let fill = if operation == Op::Ashr && a >= sign_bit(width) { !(ones(width) >> amount) } else { 0 };
    let bits = if operation == Op::Shl { a << amount } else { a >> amount | fill };
    Folded { defined, bits }
}

fn compare(operation: Op, width: u32, a: Word, b: Word) -> bool {
    let signed = matches!(operation, Op::Slt | Op::Sle | Op::Sgt | Op::Sge);
    let bias = if signed { sign_bit(width) } else { 0 };
    let less = (a ^ bias) < (b ^ bias);
    match operation {
        Op::Eq => a == b,
        Op::Ne => a != b,
        Op::Ult | Op::Slt => less,
        Op::Ule | Op::Sle => less || a == b,
        Op::Ugt | Op::Sgt => !less && a != b,
        _ => !less,
    }
}

/// Evaluates one of the 23 operations from [`Op::Add`] to [`Op::Sge`] on operands of `width` bits.
pub fn evaluate(operation: Op, width: u32, a: Word, b: Word) -> Folded {
    let result = match operation {
        Op::Add => Folded { defined: true, bits: a.wrapping_add(b) },
        Op::Sub => Folded { defined: true, bits: a.wrapping_sub(b) },
        Op::Mul => Folded { defined: true, bits: a.wrapping_mul(b) },
        Op::And => Folded { defined: true, bits: a & b },
        Op::Or => Folded { defined: true, bits: a | b },
        Op::Xor => Folded { defined: true, bits: a ^ b },
        Op::Shl | Op::Lshr | Op::Ashr => shift(operation, width, a, b),
        Op::Udiv | Op::Sdiv | Op::Urem | Op::Srem => divide(operation, width, a, b),
        _ => Folded { defined: true, bits: Word::from(compare(operation, width, a, b)) },
    };
    Folded { defined: result.defined, bits: if result.defined { result.bits & ones(width) } else { 0 } }
}

/// Reverses the order of the groups of `group` bits.
fn reverse(bits: Word, width: u32, group: u32) -> Word {
    let mut rest = bits;
    let mut reversed: Word = 0;
    for _step in 0..width / group {
        reversed = reversed << group | rest & ones(group);
        rest >>= group;
    }
    reversed
}

fn funnel(operation: Op, width: u32, a: Word, b: Word, c: Word) -> Word {
    let amount = (c % Word::from(width)) as u32;
    if amount == 0 {
        return if operation == Op::Fshl { a } else { b };
    }
    let left = if operation == Op::Fshl { amount } else { width - amount };
    a << left | b >> (width - left)
}

/// The plain operation behind one that reports overflow.
#[inline]
pub(crate) fn without_overflow(operation: Op) -> Op {
    match operation {
        Op::UaddOverflow | Op::SaddOverflow => Op::Add,
        Op::UsubOverflow | Op::SsubOverflow => Op::Sub,
        _ => Op::Mul,
    }
}

/// Whether an operation from [`Op::UaddOverflow`] to [`Op::SmulOverflow`] overflows.
pub fn overflows(operation: Op, width: u32, a: Word, b: Word) -> bool {
    let sum = a.wrapping_add(b);
    let difference = a.wrapping_sub(b);
    match operation {
        Op::UaddOverflow => sum & ones(width) < a,
        Op::UsubOverflow => a < b,
        Op::UmulOverflow => b > ones(width) / a.max(1),
        Op::SaddOverflow => (a ^ sum) & (b ^ sum) & sign_bit(width) != 0,
        Op::SsubOverflow => (a ^ b) & (a ^ difference) & sign_bit(width) != 0,
        _ => {
            let largest = sign_bit(width) - Word::from((a ^ b) < sign_bit(width));
            a != 0 && magnitude(b, width) > largest / magnitude(a, width).max(1)
        }
    }
}

fn saturate(operation: Op, width: u32, a: Word, b: Word) -> Word {
    let adds = operation == Op::UaddSat || operation == Op::SaddSat;
    let signed = operation >= Op::SaddSat;
    let checked = match operation {
        Op::UaddSat => Op::UaddOverflow,
        Op::UsubSat => Op::UsubOverflow,
        Op::SaddSat => Op::SaddOverflow,
        _ => Op::SsubOverflow,
    };
    if !overflows(checked, width, a, b) {
        return if adds { a.wrapping_add(b) } else { a.wrapping_sub(b) };
    }
    if signed {
        return sign_bit(width) - Word::from(a < sign_bit(width));
    }
    if adds { ones(width) } else { 0 }
}

/// Evaluates a cast or an intrinsic, from [`Op::Trunc`] to [`Op::IsConstant`], on operands of `width`
/// bits. The caller cuts the result to its own width. Where a flag asks for poison, any value serves.
pub fn evaluate_intrinsic(operation: Op, width: u32, a: Word, b: Word, c: Word) -> Word {
    let signed_less = (a ^ sign_bit(width)) < (b ^ sign_bit(width));
    match operation {
        Op::Sext => (a ^ sign_bit(width)).wrapping_sub(sign_bit(width)),
        Op::Umin => a.min(b),
        Op::Umax => a.max(b),
        Op::Smin | Op::Smax => {
            if signed_less == (operation == Op::Smin) {
                a
            } else {
                b
            }
        }
        Op::Abs => magnitude(a, width),
        Op::Ctpop => Word::from(a.count_ones()),
        Op::Ctlz => Word::from(a.leading_zeros() - (Word::BITS - width)),
        Op::Cttz => Word::from(a.trailing_zeros().min(width)),
        Op::Bswap | Op::Bitreverse => reverse(a, width, if operation == Op::Bswap { 8 } else { 1 }),
        Op::Fshl | Op::Fshr => funnel(operation, width, a, b, c),
        Op::UaddSat | Op::UsubSat | Op::SaddSat | Op::SsubSat => saturate(operation, width, a, b),
        Op::IsConstant => Word::from(true),
        _ => a,
    }
}

/// Evaluates any operation from [`Op::Add`] to [`Op::IsConstant`], from `width` bits to `result_width`.
pub(crate) fn fold(operation: Op, width: u32, result_width: u32, a: Word, b: Word, c: Word) -> Folded {
    if operation <= Op::Sge {
        return evaluate(operation, width, a, b);
    }
    Folded { defined: true, bits: evaluate_intrinsic(operation, width, a, b, c) & ones(result_width) }
}
