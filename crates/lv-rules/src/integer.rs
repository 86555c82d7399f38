//! Integer operations on constants of 1 to 64 bits.
//!
//! Values are zero-extended words. Nothing here is undefined in GLSL: shifts stay below the word's size,
//! and division works on magnitudes with a divisor that is not zero.

use lv_ir::op;
use lv_ir::records::{Word, ty};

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

/// Whether `operation` is one of the ten comparisons.
#[inline]
pub fn is_comparison(operation: u32) -> bool {
    operation >= op::EQ && operation <= op::SGE
}

fn negate_if(negative: bool, bits: Word, width: u32) -> Word {
    if negative { bits.wrapping_neg() & ones(width) } else { bits }
}

fn magnitude(bits: Word, width: u32) -> Word {
    negate_if(bits >= sign_bit(width), bits, width)
}

fn divide(operation: u32, width: u32, a: Word, b: Word) -> Folded {
    let signed = operation == op::SDIV || operation == op::SREM;
    let a_negative = signed && a >= sign_bit(width);
    let b_negative = signed && b >= sign_bit(width);
    let defined = b != 0 && !(signed && a == sign_bit(width) && b == ones(width));
    let dividend = negate_if(a_negative, a, width);
    let divisor = negate_if(b_negative, b, width).max(1);
    let quotient = dividend / divisor;
    let bits = if operation == op::UDIV || operation == op::SDIV {
        negate_if(a_negative != b_negative, quotient, width)
    } else {
        negate_if(a_negative, dividend - quotient * divisor, width)
    };
    Folded { defined, bits }
}

fn shift(operation: u32, width: u32, a: Word, b: Word) -> Folded {
    let defined = b < Word::from(width);
    let amount = if defined { b as u32 } else { 0 };
    let fill = if operation == op::ASHR && a >= sign_bit(width) { !(ones(width) >> amount) } else { 0 };
    let bits = if operation == op::SHL { a << amount } else { a >> amount | fill };
    Folded { defined, bits }
}

fn compare(operation: u32, width: u32, a: Word, b: Word) -> bool {
    let signed = matches!(operation, op::SLT | op::SLE | op::SGT | op::SGE);
    let bias = if signed { sign_bit(width) } else { 0 };
    let less = (a ^ bias) < (b ^ bias);
    match operation {
        op::EQ => a == b,
        op::NE => a != b,
        op::ULT | op::SLT => less,
        op::ULE | op::SLE => less || a == b,
        op::UGT | op::SGT => !less && a != b,
        _ => !less,
    }
}

/// Evaluates one of the 23 operations from [`op::ADD`] to [`op::SGE`] on operands of `width` bits.
pub fn evaluate(operation: u32, width: u32, a: Word, b: Word) -> Folded {
    let result = match operation {
        op::ADD => Folded { defined: true, bits: a.wrapping_add(b) },
        op::SUB => Folded { defined: true, bits: a.wrapping_sub(b) },
        op::MUL => Folded { defined: true, bits: a.wrapping_mul(b) },
        op::AND => Folded { defined: true, bits: a & b },
        op::OR => Folded { defined: true, bits: a | b },
        op::XOR => Folded { defined: true, bits: a ^ b },
        op::SHL | op::LSHR | op::ASHR => shift(operation, width, a, b),
        op::UDIV | op::SDIV | op::UREM | op::SREM => divide(operation, width, a, b),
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

fn funnel(operation: u32, width: u32, a: Word, b: Word, c: Word) -> Word {
    let amount = (c % Word::from(width)) as u32;
    if amount == 0 {
        return if operation == op::FSHL { a } else { b };
    }
    let left = if operation == op::FSHL { amount } else { width - amount };
    a << left | b >> (width - left)
}

/// The plain operation behind one that reports overflow.
#[inline]
pub(crate) fn without_overflow(operation: u32) -> u32 {
    op::ADD + (operation - op::UADD_OVERFLOW) % 3
}

/// Whether an operation from [`op::UADD_OVERFLOW`] to [`op::SMUL_OVERFLOW`] overflows.
pub fn overflows(operation: u32, width: u32, a: Word, b: Word) -> bool {
    let sum = a.wrapping_add(b);
    let difference = a.wrapping_sub(b);
    match operation {
        op::UADD_OVERFLOW => sum & ones(width) < a,
        op::USUB_OVERFLOW => a < b,
        op::UMUL_OVERFLOW => b > ones(width) / a.max(1),
        op::SADD_OVERFLOW => (a ^ sum) & (b ^ sum) & sign_bit(width) != 0,
        op::SSUB_OVERFLOW => (a ^ b) & (a ^ difference) & sign_bit(width) != 0,
        _ => {
            let largest = sign_bit(width) - Word::from((a ^ b) < sign_bit(width));
            a != 0 && magnitude(b, width) > largest / magnitude(a, width).max(1)
        }
    }
}

fn saturate(operation: u32, width: u32, a: Word, b: Word) -> Word {
    let adds = operation == op::UADD_SAT || operation == op::SADD_SAT;
    let signed = operation >= op::SADD_SAT;
    let checked = (if signed { op::SADD_OVERFLOW } else { op::UADD_OVERFLOW }) + u32::from(!adds);
    if !overflows(checked, width, a, b) {
        return if adds { a.wrapping_add(b) } else { a.wrapping_sub(b) };
    }
    if signed {
        return sign_bit(width) - Word::from(a < sign_bit(width));
    }
    if adds { ones(width) } else { 0 }
}

/// Evaluates a cast or an intrinsic, from [`op::TRUNC`] to [`op::IS_CONSTANT`], on operands of `width`
/// bits. The caller cuts the result to its own width. Where a flag asks for poison, any value serves.
pub fn evaluate_intrinsic(operation: u32, width: u32, a: Word, b: Word, c: Word) -> Word {
    let signed_less = (a ^ sign_bit(width)) < (b ^ sign_bit(width));
    match operation {
        op::SEXT => (a ^ sign_bit(width)).wrapping_sub(sign_bit(width)),
        op::UMIN => a.min(b),
        op::UMAX => a.max(b),
        op::SMIN | op::SMAX => {
            if signed_less == (operation == op::SMIN) {
                a
            } else {
                b
            }
        }
        op::ABS => magnitude(a, width),
        op::CTPOP => Word::from(a.count_ones()),
        op::CTLZ => Word::from(a.leading_zeros() - (Word::BITS - width)),
        op::CTTZ => Word::from(a.trailing_zeros().min(width)),
        op::BSWAP | op::BITREVERSE => reverse(a, width, if operation == op::BSWAP { 8 } else { 1 }),
        op::FSHL | op::FSHR => funnel(operation, width, a, b, c),
        op::UADD_SAT | op::USUB_SAT | op::SADD_SAT | op::SSUB_SAT => saturate(operation, width, a, b),
        op::IS_CONSTANT => Word::from(true),
        _ => a,
    }
}

/// Evaluates any operation from [`op::ADD`] to [`op::IS_CONSTANT`], from `width` bits to `result_width`.
pub(crate) fn fold(operation: u32, width: u32, result_width: u32, a: Word, b: Word, c: Word) -> Folded {
    if operation <= op::SGE {
        return evaluate(operation, width, a, b);
    }
    Folded { defined: true, bits: evaluate_intrinsic(operation, width, a, b, c) & ones(result_width) }
}

/// Whether the type with this number is an integer that is evaluated.
#[inline]
pub(crate) fn is_integer(number: u32) -> bool {
    number.wrapping_sub(1) < ty::WIDEST
}
