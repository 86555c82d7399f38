//! What an integer operation gives: exactly on constants, and within bounds on intervals.

use super::interval::Interval;
use crate::{Op, Type, Word};

fn signed(bits: Word, width: u32) -> i128 {
    i128::from(bits) << (128 - width) >> (128 - width)
}

/// The result before it is cut to its type, or `None` if it is poison or undefined.
fn exact(op: Op, width: u32, [a, b, c]: [Word; 3]) -> Option<i128> {
    let (ua, ub, sa, sb) = (i128::from(a), i128::from(b), signed(a, width), signed(b, width));
    let (half, spare) = (1_i128 << (width - 1), Word::BITS - width);
    let funnel = || (u128::from(a) << width | u128::from(b), c % Word::from(width));
    Some(match op {
        Op::Shl | Op::Lshr | Op::Ashr if b >= width.into() => return None,
        Op::Sdiv | Op::Srem if sa == -half && sb == -1 => return None,
        Op::Add | Op::UaddOverflow => ua + ub,
        Op::Sub | Op::UsubOverflow => ua - ub,
        Op::Mul | Op::UmulOverflow => ua.wrapping_mul(ub),
        Op::SaddOverflow => sa + sb,
        Op::SsubOverflow => sa - sb,
        Op::SmulOverflow => sa * sb,
        Op::And => ua & ub,
        Op::Or => ua | ub,
        Op::Xor => ua ^ ub,
        Op::Shl => ua << b,
        Op::Lshr => ua >> b,
        Op::Ashr => sa >> b,
        Op::Udiv => ua.checked_div(ub)?,
        Op::Sdiv => sa.checked_div(sb)?,
        Op::Urem => ua.checked_rem(ub)?,
        Op::Srem => sa.checked_rem(sb)?,
        Op::Sext => sa,
        Op::Umin => ua.min(ub),
        Op::Umax => ua.max(ub),
        Op::Smin => sa.min(sb),
        Op::Smax => sa.max(sb),
        Op::Abs => sa.abs(),
        Op::Ctpop => a.count_ones().into(),
        Op::Ctlz => (a.leading_zeros() - spare).into(),
        Op::Cttz => a.trailing_zeros().min(width).into(),
        Op::Bswap => (a.swap_bytes() >> spare).into(),
        Op::Bitreverse => (a.reverse_bits() >> spare).into(),
        Op::Fshl => (funnel().0 << funnel().1 >> width) as i128,
        Op::Fshr => (funnel().0 >> funnel().1) as i128,
        Op::UaddSat => (ua + ub).min(2 * half - 1),
        Op::UsubSat => (ua - ub).max(0),
        Op::SaddSat => (sa + sb).clamp(-half, half - 1),
        Op::SsubSat => (sa - sb).clamp(-half, half - 1),
        _ => ua,
    })
}

/// The two fields of an operation that reports overflow.
pub fn with_overflow(op: Op, ty: Type, a: Word, b: Word) -> [Word; 2] {
    let whole = exact(op, ty.width(), [a, b, 0]).unwrap_or_default();
    let bits = whole as Word & ty.greatest();
    let is_signed = matches!(op, Op::SaddOverflow | Op::SsubOverflow | Op::SmulOverflow);
    [bits, Word::from(whole != if is_signed { signed(bits, ty.width()) } else { bits.into() })]
}

/// The values of an operation from `Add` to `Expect` that is no comparison, on operands that are not empty.
/// With `nuw` it is poison where it wraps.
pub fn values_of(op: Op, nuw: bool, from: Type, to: Type, [a, b, c]: [Interval; 3]) -> Interval {
    let (width, any) = (from.width(), Interval::of(to));
    if let (Some(a), Some(b), Some(c)) = (a.value(), b.value(), c.value()) {
        let cut = |whole: i128| Interval::exactly(whole as Word & any.high);
        // Knowing the operands exactly must prove no less than knowing their bounds.
        let may_wrap = !(nuw && matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Trunc));
        let is_defined = |whole: &i128| may_wrap || (0..=any.high.into()).contains(whole);
        return exact(op, width, [a, b, c]).filter(is_defined).map_or(Interval::EMPTY, cut);
    }
    // For an operation that grows with its operands: the results at both ends, before they wrap.
    let unless_it_wraps = |low: i128, high: i128| {
        let top = i128::from(any.high);
        let fits = 0 <= low && high <= top;
        if fits || (nuw && high >= 0 && low <= top) {
            Interval::new(low.max(0) as Word, high.min(top) as Word)
        } else if nuw {
            Interval::EMPTY
        } else {
            any
        }
    };
    let [a_low, a_high, b_low, b_high] = [a.low, a.high, b.low, b.high].map(i128::from);
    let (least_shift, most_shift) = (b.low.min((width - 1).into()), b.high.min((width - 1).into()));
    let is_positive = a.high <= from.greatest() / 2;
    match op {
        Op::Add if !nuw && a_low + b_low > any.high.into() => {
            let modulus = i128::from(any.high) + 1;
            unless_it_wraps(a_low + b_low - modulus, a_high + b_high - modulus)
        }
        Op::Add => unless_it_wraps(a_low + b_low, a_high + b_high),
        Op::Sub => unless_it_wraps(a_low - b_high, a_high - b_low),
        Op::Mul => unless_it_wraps(a_low.saturating_mul(b_low), a_high.saturating_mul(b_high)),
        Op::Shl => unless_it_wraps(a_low << least_shift, a_high << most_shift),
        Op::Trunc => unless_it_wraps(a_low, a_high),
        Op::And => Interval::new(0, a.high.min(b.high).min(a.bits() & b.bits())),
        Op::Or => Interval::new(a.low.max(b.low), a.bits() | b.bits()),
        Op::Xor => Interval::new(0, a.bits() | b.bits()),
        Op::Ashr | Op::Sext | Op::Abs if !is_positive => any,
        Op::Lshr | Op::Ashr => Interval::new(a.low >> most_shift, a.high >> least_shift),
        Op::Udiv | Op::Urem if b.high == 0 => Interval::EMPTY,
        Op::Udiv => Interval::new(0, a.high / b.low.max(1)),
        Op::Urem => Interval::new(0, a.high.min(b.high - 1)),
        Op::Sdiv | Op::Srem if a.high == 0 => a,
        Op::Srem if b.is(1) => Interval::exactly(0),
        Op::Zext | Op::Sext | Op::Abs | Op::Expect => a,
        Op::Umin => Interval::new(a.low.min(b.low), a.high.min(b.high)),
        Op::Umax => Interval::new(a.low.max(b.low), a.high.max(b.high)),
        Op::Ctpop | Op::Ctlz | Op::Cttz => Interval::new(0, width.into()).meet(any),
        _ => any,
    }
}

/// Whether `x op y` is `x` for all such values, where only `x_bits` can be set in `x`.
pub fn gives_left(op: Op, ty: Type, x: Interval, x_bits: Word, y: Interval) -> bool {
    let all = ty.greatest();
    match op {
        Op::Add | Op::Sub | Op::Xor | Op::Shl | Op::Lshr | Op::Ashr => y.is(0),
        Op::UaddSat | Op::UsubSat | Op::SaddSat | Op::SsubSat => y.is(0),
        Op::Mul | Op::Udiv | Op::Sdiv => y.is(1),
        Op::Or => y.is(0) || x.is(all),
        Op::And => y.value().is_some_and(|mask| x_bits & mask == x_bits),
        Op::Urem => x.high < y.low,
        Op::Umin => x.high <= y.low,
        Op::Umax => x.low >= y.high,
        Op::Smin => y.is(all / 2),
        Op::Smax => y.is(all / 2 + 1),
        _ => false,
    }
}
