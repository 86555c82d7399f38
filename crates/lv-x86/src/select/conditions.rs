//! Sets the flags, right before each instruction that reads them.

use lv_codegen::legal::{DOUBLE, FloatTest, Special};
use lv_codegen::program::{Class, Habits, Value};
use lv_ir::{NodeId, Op, Type};
use lv_rules::tiles::Tile;

use super::Selector;
use super::build::Source;
use super::integers::WITH_CARRY;
use crate::opcodes::*;
use crate::registers::Width;

/// A question about the flags, by the processor's number. The next odd one is its opposite.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Condition(pub u8);

impl Condition {
    pub const OVERFLOW: Self = Self(0);
    pub const BELOW: Self = Self(2);
    pub const EQUAL: Self = Self(4);
    const AT_MOST: Self = Self(6);
    const SIGN: Self = Self(8);
    pub const PARITY: Self = Self(10);
    const LESS: Self = Self(12);
    const LESS_OR_EQUAL: Self = Self(14);
    /// Equal, and no parity. It takes two instructions to ask.
    pub const ORDERED_EQUAL: Self = Self(16);

    /// Itself if that `holds`, and else its opposite.
    pub fn when(self, holds: bool) -> Self {
        Self(self.0 ^ u8::from(!holds))
    }

    pub fn opposite(self) -> Self {
        self.when(false)
    }

    /// That which follows the comparison `op`, or the same with its operands exchanged.
    fn of(op: Op, is_exchanged: bool) -> Self {
        let (plain, mirrored) = match op {
            Op::Eq | Op::Ne => return Self::EQUAL.when(op == Op::Eq),
            Op::Ult | Op::Uge => (Self::BELOW, Self::AT_MOST),
            Op::Ule | Op::Ugt => (Self::AT_MOST, Self::BELOW),
            Op::Slt | Op::Sge => (Self::LESS, Self::LESS_OR_EQUAL),
            _ => (Self::LESS_OR_EQUAL, Self::LESS),
        };
        (if is_exchanged { mirrored.opposite() } else { plain })
            .when(matches!(op, Op::Ult | Op::Ule | Op::Slt | Op::Sle))
    }
}

impl Selector<'_> {
    /// `n` without the negations around it, and whether those cancel out.
    pub fn unnegated(&self, mut n: NodeId) -> (NodeId, bool) {
        let (legal, mut holds) = (self.legal, true);
        while legal.node(n).op == Op::Xor && legal.literal(legal.operand(n, 1)) == Some(1) {
            (n, holds) = (legal.operand(n, 0), !holds);
        }
        (n, holds)
    }

    /// Sets the flags, and says what to ask them to learn whether `n` holds.
    pub fn condition(&mut self, n: NodeId) -> Condition {
        let (legal, (n, holds)) = (self.legal, self.unnegated(n));
        let node = legal.node(n);
        let condition = match legal.special(n) {
            _ if node.op.is_comparison() => self.comparison(n),
            Some(Special::FloatTest(test)) => self.compare_floats(n, test),
            Some(Special::Wide(op)) => {
                let &[a_low, a_high, b_low, b_high] = legal.operands(n) else {
                    unreachable!("it has two pairs")
                };
                let (a_low, b_low, spare) =
                    (self.value(a_low), self.source(b_low, Width::Quad), self.fresh(Class::Integer));
                self.add(COMPARE.at(Width::Quad)).read(a_low, Width::Quad).either(b_low, Width::Quad);
                self.arithmetic(WITH_CARRY + 4, spare, a_high, b_high, Width::Quad)
                    .habits(Habits::READS_FLAGS);
                Condition::of(op, false)
            }
            _ if node.op == Op::And && legal.uses[n] == 1 => {
                self.test(legal.operand(n, 0), legal.operand(n, 1)).opposite()
            }
            _ => self.compare_to_zero(n, Condition::EQUAL).opposite(),
        };
        condition.when(holds)
    }

    /// The same with a question that one instruction can ask.
    fn simple_condition(&mut self, n: NodeId) -> Condition {
        let condition = self.condition(n);
        if condition.0 < Condition::ORDERED_EQUAL.0 {
            return condition;
        }
        let [is_equal, is_ordered] = [Condition::EQUAL, Condition::PARITY.opposite()].map(|part| {
            let value = self.fresh(Class::Integer);
            self.set(value, part);
            value
        });
        self.add(TEST).read(is_equal, Width::Byte).read(is_ordered, Width::Byte);
        Condition::EQUAL.when(condition != Condition::ORDERED_EQUAL)
    }

    fn comparison(&mut self, n: NodeId) -> Condition {
        match self.tile(n) {
            Tile::Test { is_zero, value, mask } => self.test(value, mask).when(is_zero),
            Tile::TestBit { is_set, value, number } => {
                let (width, value, number) =
                    (Width::of(self.legal.type_of(value)), self.value(value), self.value(number));
                self.add(TEST_BIT.at(width)).read(value, width).read(number, width);
                Condition::BELOW.when(is_set)
            }
            Tile::Sign { is_negative, value } => {
                self.compare_to_zero(value, Condition::SIGN).when(is_negative)
            }
            Tile::Compare { predicate, left, right } => self.compare(predicate, left, right),
            _ => self.compare(self.legal.node(n).op, self.legal.operand(n, 0), self.legal.operand(n, 1)),
        }
    }

    fn compare(&mut self, op: Op, a: NodeId, b: NodeId) -> Condition {
        let is_exchanged = self.immediate(a).is_some();
        let ((a, b), condition) =
            (if is_exchanged { (b, a) } else { (a, b) }, Condition::of(op, is_exchanged));
        let width = Width::of(self.legal.type_of(a));
        match self.immediate(b) {
            Some(0) if op.is_equality() => _ = self.compare_to_zero(a, condition),
            Some(number) => {
                let a = self.source(a, width);
                self.add(COMPARE_NUMBER.at(width)).either(a, width).number(number);
            }
            // What has lived longest is the likeliest to be in memory.
            None if self.may_fold(a) || (a < b && !self.may_fold(b) && !self.legal.node(a).op.is_leaf()) => {
                let (a, b) = (self.source(a, width), self.value(b));
                self.add(COMPARE_TO.at(width)).either(a, width).read(b, width);
            }
            None => {
                let (a, b) = (self.value(a), self.source(b, width));
                self.add(COMPARE.at(width)).read(a, width).either(b, width);
            }
        }
        condition
    }

    /// For a `condition` that the instruction which made `n` may have answered too.
    fn compare_to_zero(&mut self, n: NodeId, condition: Condition) -> Condition {
        let width = Width::of(self.legal.type_of(n));
        let source = self.source(n, width);
        self.add(COMPARE_ZERO.at(width)).either(source, width).number(0);
        condition
    }

    /// Whether `a` and `b` have no bit in common.
    fn test(&mut self, a: NodeId, b: NodeId) -> Condition {
        let own = Width::of(self.legal.type_of(a));
        let (width, mask) = match self.legal.literal(b) {
            Some(mask @ ..=0xff) => (Width::Byte, Some((mask as i8).into())),
            Some(mask @ ..=0xffff_ffff) if own >= Width::Long => (Width::Long, Some((mask as i32).into())),
            _ => (own, self.immediate(b)),
        };
        if let Some(mask) = mask {
            let a = self.source(a, width);
            self.add(TEST_NUMBER.at(width)).either(a, width).number(mask);
        } else {
            let (b, a) = self.ordered(b, a);
            let (a, b) = (self.source(a, width), self.value(b));
            self.add(TEST.at(width)).either(a, width).read(b, width);
        }
        Condition::EQUAL
    }

    /// A NaN sets the flags for equal, below and parity, so an order is asked the other way round.
    fn compare_floats(&mut self, n: NodeId, test: FloatTest) -> Condition {
        let (a, b) = (self.legal.operand(n, 0), self.legal.operand(n, 1));
        let (a, b, condition) = match test {
            FloatTest::Less => (b, a, Condition::AT_MOST.opposite()),
            FloatTest::AtMost => (b, a, Condition::BELOW.opposite()),
            FloatTest::Equal => (a, b, Condition::ORDERED_EQUAL),
            FloatTest::LessOrGreater => (a, b, Condition::EQUAL.opposite()),
            FloatTest::Unordered => (a, b, Condition::PARITY),
        };
        let opcode = COMPARE_FLOAT.plus((self.legal.type_of(a) == DOUBLE).into());
        let (a, b) = (self.value(a), self.source(b, Width::Quad));
        self.add(opcode).read(a, Width::Quad).either(b, Width::Quad);
        condition
    }

    pub fn set(&mut self, result: Value, condition: Condition) {
        self.add(SET_IF).result(result, Width::Byte).number(condition.0.into()).habits(Habits::READS_FLAGS);
    }

    /// Makes a value of the comparison `n`.
    pub fn set_if(&mut self, n: NodeId) {
        debug_assert_eq!(self.legal.type_of(n), Type::BOOL);
        let (result, condition) = (self.value(n), self.simple_condition(n));
        self.set(result, condition);
    }

    pub fn select(&mut self, n: NodeId) {
        let &[condition, yes, no] = self.legal.operands(n) else {
            unreachable!("a select has three operands")
        };
        let (result, width) = (self.value(n), Width::of(self.legal.type_of(n)).max(Width::Long));
        let (kept, other) = if self.legal.literal(yes).is_some() { (yes, no) } else { self.ordered(no, yes) };
        let (kept, other) = if self.legal.literal(other).is_some() { (other, kept) } else { (kept, other) };
        let condition = self.simple_condition(condition).when(kept == no);
        let (kept, other): (_, Source) = (self.value(kept), self.source(other, width));
        self.add(MOVE_IF.at(width)).changes(result, kept, width).either(other, width);
        self.number(condition.0.into()).habits(Habits::READS_FLAGS);
    }
}
