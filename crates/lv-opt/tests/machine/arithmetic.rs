//! The LangRef's meaning of each integer operation. It shares no code with the solver or the checker.

use lv_ir::{Op, Traits};

pub fn ones(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

pub fn signed(bits: u64, width: u32) -> i128 {
    i128::from(bits) << (128 - width) >> (128 - width)
}

/// The result on operands of `width` bits before it is cut to size, unless there is none.
pub fn exact(op: Op, width: u32, [a, b, c]: [u64; 3]) -> Option<i128> {
    let (sa, sb, ua, ub) = (signed(a, width), signed(b, width), i128::from(a), i128::from(b));
    let (least, most) = (-(1 << (width - 1)), (1 << (width - 1)) - 1);
    let bit = |index: u32| a >> index & 1 == 1;
    let (both, turn) = (u128::from(a) << width | u128::from(b), c % u64::from(width));
    Some(match op {
        Op::Shl | Op::Lshr | Op::Ashr if b >= u64::from(width) => return None,
        Op::Sdiv | Op::Srem if sa == least && sb == -1 => return None,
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
        Op::Eq => (a == b).into(),
        Op::Ne => (a != b).into(),
        Op::Ult => (a < b).into(),
        Op::Ule => (a <= b).into(),
        Op::Ugt => (a > b).into(),
        Op::Uge => (a >= b).into(),
        Op::Slt => (sa < sb).into(),
        Op::Sle => (sa <= sb).into(),
        Op::Sgt => (sa > sb).into(),
        Op::Sge => (sa >= sb).into(),
        Op::Ucmp => ua.cmp(&ub) as i128,
        Op::Scmp => sa.cmp(&sb) as i128,
        Op::Trunc | Op::Zext | Op::Expect => ua,
        Op::Sext => sa,
        Op::Umin => ua.min(ub),
        Op::Umax => ua.max(ub),
        Op::Smin => sa.min(sb),
        Op::Smax => sa.max(sb),
        Op::Abs => sa.abs(),
        Op::Ctpop => (0..width).filter(|&index| bit(index)).count() as i128,
        Op::Ctlz => (0..width).rev().take_while(|&index| !bit(index)).count() as i128,
        Op::Cttz => (0..width).take_while(|&index| !bit(index)).count() as i128,
        Op::Bswap => (0..width / 8).fold(0, |swapped, byte| swapped << 8 | ua >> (8 * byte) & 0xff),
        Op::Bitreverse => (0..width).fold(0, |reversed, index| reversed << 1 | i128::from(bit(index))),
        Op::Fshl => (both << turn >> width) as i128,
        Op::Fshr => (both >> turn) as i128,
        Op::UaddSat => (ua + ub).min(ones(width).into()),
        Op::UsubSat => (ua - ub).max(0),
        Op::SaddSat => (sa + sb).clamp(least, most),
        Op::SsubSat => (sa - sb).clamp(least, most),
        _ => panic!("{op} has no meaning"),
    })
}

/// The result with these `flags`, from `width` bits to `to`, or `None` for poison.
pub fn compute(op: Op, flags: Traits, width: u32, to: u32, [a, b, c]: [u64; 3]) -> Option<u64> {
    let whole = exact(op, width, [a, b, c])?;
    let (bits, sa, sb) = (whole as u64 & ones(to), signed(a, width), signed(b, width));
    let keeps = |with_signs: i128| {
        (!flags.contains(Traits::NUW) || whole == bits.into())
            && (!flags.contains(Traits::NSW) || with_signs == signed(bits, to))
    };
    let is_value = match op {
        Op::Add => keeps(sa + sb),
        Op::Sub => keeps(sa - sb),
        Op::Mul => keeps(sa * sb),
        Op::Shl => keeps(sa << b),
        Op::Trunc => keeps(sa),
        Op::Lshr | Op::Ashr => !flags.contains(Traits::EXACT) || a.trailing_zeros() >= b as u32,
        Op::Udiv => !flags.contains(Traits::EXACT) || a % b == 0,
        Op::Sdiv => !flags.contains(Traits::EXACT) || sa % sb == 0,
        Op::Or => !flags.contains(Traits::DISJOINT) || a & b == 0,
        Op::Zext => !flags.contains(Traits::NNEG) || sa >= 0,
        Op::Abs => b == 0 || a != 1 << (width - 1),
        Op::Ctlz | Op::Cttz => b == 0 || a != 0,
        _ => !flags.contains(Traits::SAMESIGN) || (sa < 0) == (sb < 0),
    };
    is_value.then_some(bits)
}

/// The result and the overflow bit of an operation that reports overflow.
pub fn with_overflow(op: Op, width: u32, a: u64, b: u64) -> [u64; 2] {
    let whole = exact(op, width, [a, b, 0]).unwrap();
    let bits = whole as u64 & ones(width);
    let is_signed = matches!(op, Op::SaddOverflow | Op::SsubOverflow | Op::SmulOverflow);
    [bits, (whole != if is_signed { signed(bits, width) } else { bits.into() }).into()]
}
