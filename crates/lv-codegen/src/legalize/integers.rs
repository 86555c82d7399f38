//! Integers of any width up to 128 bits, as one or two of those that a register holds.

use lv_ir::{Node, NodeId, Op, Traits, Type, Word};
use smallvec::smallvec;

use super::shapes::Kind;
use super::{Legalizer, Parts};
use crate::Result;
use crate::legal::{BYTE, Special, WORD};

/// An integer. The bits above its own are undefined.
#[derive(Clone, Copy)]
pub struct Integer {
    pub low: NodeId,
    /// `NONE` up to 64 bits.
    pub high: NodeId,
    pub bits: u32,
}

impl Integer {
    pub fn of(low: NodeId, bits: u32) -> Self {
        Self { low, high: NodeId::NONE, bits }
    }

    pub fn from_parts(parts: &[NodeId], bits: u32) -> Self {
        Self { low: parts[0], high: parts.get(1).copied().unwrap_or(NodeId::NONE), bits }
    }

    #[inline]
    pub fn parts(self) -> Parts {
        if self.is_wide() { smallvec![self.low, self.high] } else { smallvec![self.low] }
    }

    pub fn is_wide(self) -> bool {
        self.bits > 64
    }

    /// Whether the machine computes on just this width.
    pub fn is_native(self) -> bool {
        matches!(self.bits, 8 | 16 | 32 | 64)
    }

    /// The least width from `least` on that the machine computes on, in one register or in two.
    pub fn native_bits(self, least: u32) -> u32 {
        self.bits.next_power_of_two().max(least)
    }
}

impl Legalizer<'_> {
    #[inline]
    pub fn integer(&mut self, v: NodeId) -> Result<Integer> {
        match self.bits_of(v)? {
            bits @ ..=64 => Ok(Integer::of(self.value(v)?, bits)),
            bits => Ok(Integer::from_parts(&self.parts(v)?, bits)),
        }
    }

    pub fn number(&mut self, bits: u32, value: u128) -> Integer {
        let low = self.literal(Kind::Integer(bits).container(), value as Word);
        let high =
            (bits > 64).then(|| self.literal(Kind::Integer(bits - 64).container(), (value >> 64) as Word));
        Integer { low, high: high.unwrap_or(NodeId::NONE), bits }
    }

    /// The value of `a`, if it is constant.
    pub fn known(&self, a: Integer) -> Option<u128> {
        let high = if a.is_wide() { self.out.literal(a.high)? } else { 0 };
        Some((u128::from(high) << 64 | u128::from(self.out.literal(a.low)?)) & u128::MAX >> (128 - a.bits))
    }

    /// An instruction of the definition that computes on integers.
    #[inline]
    pub fn integer_operation(&mut self, n: NodeId) -> Result<Parts> {
        let (node, operands) = (self.node(n), self.operands(n));
        let mut integers = [self.integer(operands[0])?; 3];
        for (integer, &v) in integers.iter_mut().zip(operands).skip(1) {
            *integer = self.integer(v)?;
        }
        let bits =
            if node.op.is_cast() || matches!(node.op, Op::Ucmp | Op::Scmp) { self.bits_of(n)? } else { 0 };
        self.compute_integer(node, &integers[..operands.len()], bits)
    }

    /// What `node` makes of these `operands`. `bits` are those of its result, if they do not follow from them.
    #[inline]
    pub fn compute_integer(&mut self, node: &Node, operands: &[Integer], bits: u32) -> Result<Parts> {
        let (a, b) = (operands[0], operands[1.min(operands.len() - 1)]);
        let result = match node.op {
            op if op.is_cast() => self.resize(a, bits, op == Op::Sext),
            Op::Or if node.traits.contains(Traits::DISJOINT) && a.bits >= 32 && self.known(b).is_some() => {
                self.operate(Op::Add, a, b)
            }
            op if op.is_comparison() => Integer::of(self.compare(op, a, b), 1),
            op if op.is_division() => self.divide(op, a, b, node.traits.contains(Traits::EXACT)),
            op if op.is_binary() => self.operate(op, a, b),
            op if op.reports_overflow() => {
                let (result, overflows) = self.with_overflow(op, a, b)?;
                return Ok(result.parts().into_iter().chain([overflows]).collect());
            }
            Op::Umin | Op::Umax | Op::Smin | Op::Smax => self.extreme(node.op, a, b),
            Op::UaddSat | Op::UsubSat | Op::SaddSat | Op::SsubSat => self.saturate(node.op, a, b)?,
            Op::Ucmp | Op::Scmp => {
                let less = if node.op == Op::Ucmp { Op::Ult } else { Op::Slt };
                let [above, below] = [(b, a), (a, b)].map(|(x, y)| {
                    let holds = self.compare(less, x, y);
                    self.resize(Integer::of(holds, 1), bits, false)
                });
                self.operate(Op::Sub, above, below)
            }
            Op::Abs => {
                let (zero, is_negative) = (self.number(a.bits, 0), self.is_negative(a));
                let negated = self.operate(Op::Sub, zero, a);
                self.choose(is_negative, negated, a)
            }
            Op::Fshl | Op::Fshr => self.funnel(node.op, a, b, operands[2]),
            op => self.count_or_swap(op, a, self.known(b) == Some(1))?,
        };
        Ok(result.parts())
    }

    /// Its low `bits`, or itself with zeros or with its sign above.
    pub fn resize(&mut self, a: Integer, bits: u32, is_signed: bool) -> Integer {
        let to = Kind::Integer(bits).container();
        if bits == a.bits {
            a
        } else if bits == 1 {
            Integer::of(self.low_bit(a.low), 1)
        } else if bits > 64 {
            let low = if a.is_wide() { a.low } else { self.resize(a, 64, is_signed).low };
            let high = match (a.is_wide(), is_signed) {
                (true, _) => Integer::of(a.high, a.bits - 64),
                (false, true) => Integer::of(self.with(Op::Ashr, low, 63), 64),
                (false, false) => self.number(64, 0),
            };
            Integer { low, high: self.resize(high, bits - 64, is_signed).low, bits }
        } else if bits < a.bits || a.bits == 1 || a.is_native() {
            Integer::of(self.cast(a.low, to, is_signed), bits)
        } else if is_signed {
            let spare = Word::from(self.out.type_of(a.low).width() - a.bits);
            let raised = self.with(Op::Shl, a.low, spare);
            let lowered = self.with(Op::Ashr, raised, spare);
            Integer::of(self.cast(lowered, to, true), bits)
        } else {
            let masked = self.with(Op::And, a.low, Type::integer(a.bits).greatest());
            Integer::of(self.cast(masked, to, false), bits)
        }
    }

    /// The same at a native width, with any bits above its own.
    fn padded(&mut self, a: Integer) -> Integer {
        match a.bits {
            1 => Integer::of(self.cast(a.low, BYTE, false), 8),
            65.. => Integer { high: self.cast(a.high, WORD, false), bits: 128, ..a },
            _ => Integer { bits: a.native_bits(8), ..a },
        }
    }

    /// A binary operator that is no division.
    #[inline]
    pub fn operate(&mut self, op: Op, a: Integer, b: Integer) -> Integer {
        if a.is_native() || (a.bits == 1 && matches!(op, Op::And | Op::Or | Op::Xor)) {
            return Integer::of(self.binary(op, a.low, b.low), a.bits);
        }
        let bits = a.native_bits(8);
        let x = if matches!(op, Op::Lshr | Op::Ashr) {
            self.resize(a, bits, op == Op::Ashr)
        } else {
            self.padded(a)
        };
        let y = if op.is_shift() { self.resize(b, bits, false) } else { self.padded(b) };
        let result = if a.is_wide() { self.operate_wide(op, x, y) } else { self.operate(op, x, y) };
        self.resize(result, a.bits, false)
    }

    pub fn operate_with(&mut self, op: Op, a: Integer, value: u128) -> Integer {
        let b = self.number(a.bits, value);
        self.operate(op, a, b)
    }

    fn operate_wide(&mut self, op: Op, a: Integer, b: Integer) -> Integer {
        let (low, high) = match op {
            Op::Add | Op::Sub => {
                let both = self.compute(Special::Wide(op), Type::VOID, &[a.low, a.high, b.low, b.high]);
                (self.result(both, WORD), self.result(both, WORD))
            }
            Op::Mul if self.is_signed_word(a) && self.is_signed_word(b) => {
                self.multiply_wide(a.low, b.low, true)
            }
            Op::Mul => {
                let (low, carried) = self.multiply_wide(a.low, b.low, false);
                let crossed = [(a.low, b.high), (a.high, b.low)].map(|(x, y)| self.binary(Op::Mul, x, y));
                (low, crossed.into_iter().fold(carried, |sum, product| self.binary(Op::Add, sum, product)))
            }
            _ if op.is_shift() => self.shift_wide(op, a, b.low),
            _ => (self.binary(op, a.low, b.low), self.binary(op, a.high, b.high)),
        };
        Integer { low, high, bits: 128 }
    }

    /// Whether the high half of `a` only repeats the sign of the low one.
    fn is_signed_word(&self, a: Integer) -> bool {
        let out = &self.out;
        out.node(a.high).op == Op::Ashr
            && out.operand(a.high, 0) == a.low
            && out.literal(out.operand(a.high, 1)) == Some(63)
    }

    pub fn multiply_wide(&mut self, a: NodeId, b: NodeId, is_signed: bool) -> (NodeId, NodeId) {
        let both = self.compute(Special::MulWide(is_signed), Type::VOID, &[a, b]);
        (self.result(both, WORD), self.result(both, WORD))
    }

    fn shift_wide(&mut self, op: Op, a: Integer, count: NodeId) -> (NodeId, NodeId) {
        // The half that loses its bits to the other is the giver.
        let (within, beyond) = (self.with(Op::And, count, 63), self.with(Op::And, count, 64));
        let (giver, funnel) = if op == Op::Shl { (a.low, Op::Fshl) } else { (a.high, Op::Fshr) };
        let (shifted, taker) =
            (self.binary(op, giver, within), self.make(funnel, WORD, &[a.high, a.low, within]));
        let emptied = if op == Op::Ashr { self.with(Op::Ashr, giver, 63) } else { self.literal(WORD, 0) };
        let is_beyond = self.with(Op::Ne, beyond, 0);
        let (giver, taker) =
            (self.select(is_beyond, emptied, shifted), self.select(is_beyond, shifted, taker));
        if op == Op::Shl { (giver, taker) } else { (taker, giver) }
    }

    /// A comparison that leans left.
    #[inline]
    pub fn compare(&mut self, op: Op, a: Integer, b: Integer) -> NodeId {
        if a.is_native() {
            return self.binary(op, a.low, b.low);
        }
        let (bits, is_signed) = (a.native_bits(8), matches!(op, Op::Slt | Op::Sle));
        let (a, b) = (self.resize(a, bits, is_signed), self.resize(b, bits, is_signed));
        let less = if is_signed { Op::Slt } else { Op::Ult };
        match op {
            _ if !a.is_wide() => self.binary(op, a.low, b.low),
            Op::Eq | Op::Ne => {
                let differences = self.operate_wide(Op::Xor, a, b);
                let any = self.binary(Op::Or, differences.low, differences.high);
                self.with(op, any, 0)
            }
            Op::Slt if self.known(b) == Some(0) => self.with(Op::Slt, a.high, 0),
            Op::Ult | Op::Slt => {
                self.compute(Special::Wide(less), Type::BOOL, &[a.low, a.high, b.low, b.high])
            }
            _ => {
                let is_greater = self.compare(less, b, a);
                self.not(is_greater)
            }
        }
    }

    pub fn is_negative(&mut self, a: Integer) -> NodeId {
        let zero = self.number(a.bits, 0);
        self.compare(Op::Slt, a, zero)
    }

    pub fn choose(&mut self, condition: NodeId, yes: Integer, no: Integer) -> Integer {
        let high = if yes.is_wide() { self.select(condition, yes.high, no.high) } else { NodeId::NONE };
        Integer { low: self.select(condition, yes.low, no.low), high, ..yes }
    }

    /// A minimum or a maximum.
    pub fn extreme(&mut self, op: Op, a: Integer, b: Integer) -> Integer {
        let is_less = self.compare(if matches!(op, Op::Umin | Op::Umax) { Op::Ult } else { Op::Slt }, a, b);
        if matches!(op, Op::Umin | Op::Smin) {
            self.choose(is_less, a, b)
        } else {
            self.choose(is_less, b, a)
        }
    }

    fn funnel(&mut self, op: Op, a: Integer, b: Integer, count: Integer) -> Integer {
        if a.is_native() && (a.low == b.low || a.bits >= 32) {
            let count =
                self.known(count).map_or(count, |count| self.number(a.bits, count % u128::from(a.bits)));
            return Integer::of(self.make(op, Type::integer(a.bits), &[a.low, b.low, count.low]), a.bits);
        }
        if a.bits == 1 {
            return if op == Op::Fshl { a } else { b };
        }
        let (width, last) = (self.number(a.bits, a.bits.into()), self.number(a.bits, (a.bits - 1).into()));
        let count = self.divide(Op::Urem, count, width, false);
        let rest = self.operate(Op::Sub, last, count);
        // The other operand moves in two steps, since no shift is by the whole width.
        let ((kept, onward), (other, back)) =
            if op == Op::Fshl { ((a, Op::Shl), (b, Op::Lshr)) } else { ((b, Op::Lshr), (a, Op::Shl)) };
        let (kept, other) = (self.operate(onward, kept, count), self.operate_with(back, other, 1));
        let other = self.operate(back, other, rest);
        self.operate(Op::Or, kept, other)
    }
}
