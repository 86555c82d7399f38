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

/// A constant of `width` bits, with its sign in all bits above.
#[inline]
pub fn extend_sign(width: u32, bits: Word) -> Word {
    (bits ^ sign_bit(width)).wrapping_sub(sign_bit(width))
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

/// Evaluates an [operator](Op::is_operator) on operands of `width` bits.
pub fn evaluate(operation: Op, width: u32, a: Word, b: Word) -> Folded {
    // On a device each arm nests in those before it, and division has no registers to spare.
    let result = match operation {
        Op::Udiv | Op::Sdiv | Op::Urem | Op::Srem => divide(operation, width, a, b),
        Op::Add => Folded { defined: true, bits: a.wrapping_add(b) },
        Op::Sub => Folded { defined: true, bits: a.wrapping_sub(b) },
        Op::Mul => Folded { defined: true, bits: a.wrapping_mul(b) },
        Op::And => Folded { defined: true, bits: a & b },
        Op::Or => Folded { defined: true, bits: a | b },
        Op::Xor => Folded { defined: true, bits: a ^ b },
        Op::Shl | Op::Lshr | Op::Ashr => shift(operation, width, a, b),
        _ => Folded { defined: true, bits: Word::from(compare(operation, width, a, b)) },
    };
    Folded { defined: result.defined, bits: if result.defined { result.bits & ones(width) } else { 0 } }
}

fn funnel(operation: Op, width: u32, a: Word, b: Word, c: Word) -> Word {
    // By halves, since a 64-bit division takes kilobytes of a device's code.
    let amount = ((c >> 16 >> 16) as u32 % width * (u32::MAX % width + 1) + c as u32 % width) % width;
    if amount == 0 {
        return if operation == Op::Fshl { a } else { b };
    }
    let left = if operation == Op::Fshl { amount } else { width - amount };
    a << left | b >> (width - left)
}

/// The result of an operation that reports overflow.
#[inline]
pub(crate) fn wrapped(operation: Op, width: u32, a: Word, b: Word) -> Word {
    let bits = match operation {
        Op::UaddOverflow | Op::SaddOverflow => a.wrapping_add(b),
        Op::UsubOverflow | Op::SsubOverflow => a.wrapping_sub(b),
        _ => a.wrapping_mul(b),
    };
    bits & ones(width)
}

/// Whether an addition or a subtraction that reports overflow overflows.
fn sum_overflows(operation: Op, width: u32, a: Word, b: Word) -> bool {
    let sum = a.wrapping_add(b);
    match operation {
        Op::UaddOverflow => sum & ones(width) < a,
        Op::UsubOverflow => a < b,
        Op::SaddOverflow => (a ^ sum) & (b ^ sum) & sign_bit(width) != 0,
        _ => (a ^ b) & (a ^ a.wrapping_sub(b)) & sign_bit(width) != 0,
    }
}

/// Whether an operation that reports overflow overflows.
pub fn overflows(operation: Op, width: u32, a: Word, b: Word) -> bool {
    let signed = operation == Op::SmulOverflow;
    if !signed && operation != Op::UmulOverflow {
        return sum_overflows(operation, width, a, b);
    }
    let largest = if signed { sign_bit(width) - Word::from((a ^ b) < sign_bit(width)) } else { ones(width) };
    let x = if signed { magnitude(a, width) } else { a };
    let y = if signed { magnitude(b, width) } else { b };
    x != 0 && y > largest / x.max(1)
}

fn saturate(operation: Op, width: u32, a: Word, b: Word) -> Word {
    let adds = operation == Op::UaddSat || operation == Op::SaddSat;
    let signed = matches!(operation, Op::SaddSat | Op::SsubSat);
    let checked = match operation {
        Op::UaddSat => Op::UaddOverflow,
        Op::UsubSat => Op::UsubOverflow,
        Op::SaddSat => Op::SaddOverflow,
        _ => Op::SsubOverflow,
    };
    if !sum_overflows(checked, width, a, b) {
        return if adds { a.wrapping_add(b) } else { a.wrapping_sub(b) };
    }
    if signed {
        return sign_bit(width) - Word::from(a < sign_bit(width));
    }
    if adds { ones(width) } else { 0 }
}

/// Evaluates a cast or an arithmetic intrinsic on operands of `width`
/// bits. The caller cuts the result to its own width. Where a flag asks for poison, any value serves.
pub fn evaluate_intrinsic(operation: Op, width: u32, a: Word, b: Word, c: Word) -> Word {
    let signed_less = (a ^ sign_bit(width)) < (b ^ sign_bit(width));
    match operation {
        Op::Sext => extend_sign(width, a),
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
        Op::Bswap => a.swap_bytes() >> (Word::BITS - width),
        Op::Bitreverse => a.reverse_bits() >> (Word::BITS - width),
        Op::Fshl | Op::Fshr => funnel(operation, width, a, b, c),
        Op::UaddSat | Op::UsubSat | Op::SaddSat | Op::SsubSat => saturate(operation, width, a, b),
        Op::IsConstant => Word::from(true),
        _ => a,
    }
}

/// Evaluates an operator or a cast. It spares a kernel the intrinsics.
pub(crate) fn fold_plain(operation: Op, width: u32, result_width: u32, a: Word, b: Word) -> Folded {
    if operation.is_operator() {
        return evaluate(operation, width, a, b);
    }
    Folded {
        defined: true,
        bits: (if operation == Op::Sext { extend_sign(width, a) } else { a }) & ones(result_width),
    }
}

/// Evaluates any arithmetic operation, from `width` bits to `result_width`.
pub fn fold(operation: Op, width: u32, result_width: u32, a: Word, b: Word, c: Word) -> Folded {
    if operation.is_operator() {
        return evaluate(operation, width, a, b);
    }
    Folded { defined: true, bits: evaluate_intrinsic(operation, width, a, b, c) & ones(result_width) }
}
