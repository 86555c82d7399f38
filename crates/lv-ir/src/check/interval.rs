//! Intervals of unsigned numbers, and the ways in which two numbers can be ordered.

use bitflags::bitflags;

use crate::{Op, Type, Word};

/// The values that something has unless it is poison. If there are none, it is poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: Word,
    pub high: Word,
}

impl Interval {
    pub const EMPTY: Self = Self::new(Word::MAX, 0);

    pub const fn new(low: Word, high: Word) -> Self {
        Self { low, high }
    }

    pub fn exactly(bits: Word) -> Self {
        Self::new(bits, bits)
    }

    /// Every value of `ty`.
    pub fn of(ty: Type) -> Self {
        Self::new(0, if ty.is_integer() { ty.greatest() } else { Word::MAX })
    }

    /// What a function or a plan means by a range. Of other types than integers it only tells zero from
    /// the rest.
    pub fn stated(low: Word, high: Word, ty: Type) -> Self {
        if ty.is_integer() || low >= high {
            Self::new(low, high).meet(Self::of(ty))
        } else {
            Self::new(low.min(1), Word::MAX)
        }
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn value(self) -> Option<Word> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn is(self, bits: Word) -> bool {
        self.within(Self::exactly(bits))
    }

    pub fn has(self, bits: Word) -> bool {
        self.low <= bits && bits <= self.high
    }

    pub fn within(self, outer: Self) -> bool {
        self.is_empty() || (outer.low <= self.low && self.high <= outer.high)
    }

    pub fn meet(self, other: Self) -> Self {
        let both = Self::new(self.low.max(other.low), self.high.min(other.high));
        if both.is_empty() { Self::EMPTY } else { both }
    }

    pub fn join(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// The values of `ty` that give one of these when `addend` is added.
    pub fn less(self, addend: Word, ty: Type) -> Self {
        let [low, high] = [self.low, self.high].map(|end| end.wrapping_sub(addend) & ty.greatest());
        match self.is_empty() {
            true => self,
            false if low <= high => Self::new(low, high),
            false => Self::of(ty),
        }
    }

    /// Every bit that can be set.
    pub fn bits(self) -> Word {
        self.value().unwrap_or_else(|| Word::MAX.checked_shr(self.high.leading_zeros()).unwrap_or(0))
    }

    /// Its parts without the sign bit of `ty`, and with it.
    pub fn halves(self, ty: Type) -> [Self; 2] {
        let largest = Self::of(ty).high / 2;
        [self.meet(Self::new(0, largest)), self.meet(Self::new(largest + 1, Word::MAX))]
    }

    /// Which of `orders` one of its values can have to one of `other`, and the values that then remain.
    pub fn compare(self, other: Self, orders: Orders, ty: Type) -> (Orders, Self) {
        let (mut possible, mut remaining) = (Orders::empty(), Self::EMPTY);
        let mut add = |order, values: Self| {
            if orders.contains(order) && !values.is_empty() {
                (possible, remaining) = (possible | order, remaining.join(values));
            }
        };
        let (ours, theirs) = (self.halves(ty), other.halves(ty));
        for (sign, crossing) in [(0, Orders::ONLY_BELOW), (1, Orders::ONLY_LESS)] {
            let (a, b) = (ours[sign], theirs[sign]);
            if a.is_empty() {
                continue;
            }
            if !theirs[1 - sign].is_empty() {
                add(crossing, a);
            }
            add(Orders::EQUAL, a.meet(b));
            if a.low < b.high {
                add(Orders::BOTH, Self::new(a.low, a.high.min(b.high - 1)));
            }
            if a.high > b.low {
                add(Orders::NEITHER, Self::new(a.low.max(b.low + 1), a.high));
            }
        }
        (possible, remaining)
    }

    /// What the comparison `op` gives on its values and those of `other` that stand in one of `orders`.
    #[inline]
    pub fn truths(self, op: Op, other: Self, orders: Orders, ty: Type) -> Self {
        let (accepted, possible) = (Orders::of(op, true), self.compare(other, orders, ty).0);
        Self::new(accepted.contains(possible).into(), accepted.intersects(possible).into())
    }
}

bitflags! {
    /// How one number may stand to another: whether it is below without signs, and whether less with them.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Orders: u8 {
        const EQUAL = 1;
        const BOTH = 1 << 1;
        const ONLY_BELOW = 1 << 2;
        const ONLY_LESS = 1 << 3;
        const NEITHER = 1 << 4;
    }
}

impl Orders {
    /// Those for which the comparison `op` gives `truth`.
    pub fn of(op: Op, truth: bool) -> Self {
        let accepted = match op {
            Op::Eq => Self::EQUAL,
            Op::Ult => Self::BOTH | Self::ONLY_BELOW,
            Op::Ule => Self::BOTH | Self::ONLY_BELOW | Self::EQUAL,
            Op::Slt => Self::BOTH | Self::ONLY_LESS,
            Op::Sle => Self::BOTH | Self::ONLY_LESS | Self::EQUAL,
            _ => !Self::EQUAL,
        };
        if truth { accepted } else { !accepted }
    }

    /// As the other number sees them.
    pub fn reversed(self) -> Self {
        let mut reversed = self & Self::EQUAL;
        for (one, other) in [(Self::BOTH, Self::NEITHER), (Self::ONLY_BELOW, Self::ONLY_LESS)] {
            reversed.set(one, self.contains(other));
            reversed.set(other, self.contains(one));
        }
        reversed
    }
}
