//! Arithmetic on integers. One of under 32 bits is worked on as 32 wherever the bits above it do not matter.

use lv_codegen::program::{Habits, Role, Value};
use lv_ir::{NodeId, Op};
use lv_rules::tiles::Tile;

use super::Selector;
use super::build::Source;
use super::conditions::Condition;
use crate::Features;
use crate::code::{Operand, Shape};
use crate::opcodes::*;
use crate::registers::{RAX, RCX, RDX, RegisterName, Width};

/// The members of `ARITHMETIC` that take a carry lie so far behind those that don't.
pub const WITH_CARRY: u16 = 20;

/// Where `op` starts in the families of `ARITHMETIC`.
#[inline]
pub fn arithmetic(op: Op) -> Option<u16> {
    [Op::Add, Op::Sub, Op::And, Op::Or, Op::Xor].iter().position(|&it| it == op).map(|k| 4 * k as u16)
}

/// The same in those of `SHIFT`, where a funnel is a rotation.
fn shift(op: Op) -> u16 {
    [Op::Shl, Op::Lshr, Op::Ashr, Op::Fshl].iter().position(|&it| it == op).map_or(16, |k| 4 * k as u16)
}

impl Selector<'_> {
    pub fn integer_operation(&mut self, n: NodeId) {
        let (legal, node, result) = (self.legal, self.legal.node(n), self.value(n));
        let (own, has_bmi) = (Width::of(node.ty), self.has(Features::BMI));
        let width = own.max(Width::Long);
        match self.tile(n) {
            Tile::Address { base, index, scale, displacement }
                if !self.is_better_in_place(n, base, index, displacement) =>
            {
                let (base, scale) = if base.is_none() && scale == 2 { (index, 1) } else { (base, scale) };
                let address = self.compose(base, index, scale, displacement);
                let habits = if address.base.is_some() { Habits::COPIES } else { Habits::empty() };
                self.add(ADDRESS.at(width)).result(result, width).memory(address).habits(habits);
            }
            Tile::Negate(a) => self.in_place(NEGATE.at(width), result, a, width),
            Tile::Not(a) => self.in_place(NOT.at(width), result, a, width),
            Tile::AndNot { inverted, other } if has_bmi => {
                let (inverted, other) = (self.value(inverted), self.source(other, width));
                self.add(AND_NOT.at(width)).result(result, width).read(inverted, width).either(other, width);
            }
            Tile::ClearLowest(a) if has_bmi => self.unary(UNARY.plus(12), result, a, width),
            Tile::IsolateLowest(a) if has_bmi => self.unary(UNARY.plus(16), result, a, width),
            Tile::ZeroExtend { value, bits } => {
                self.extend(result, value, Width::of(lv_ir::Type::integer(bits)), None)
            }
            Tile::SignExtend { value, bits } => {
                self.extend(result, value, Width::of(lv_ir::Type::integer(bits)), Some(width))
            }
            Tile::Shift { op, value, count } => self.shift(op, result, value, count, own),
            Tile::Rotate { is_left, value, count } => {
                self.shift(if is_left { Op::Fshl } else { Op::Fshr }, result, value, count, own)
            }
            Tile::RotateBy { value, left } => self.shift_by(Op::Fshl, result, value, left.into(), own),
            Tile::ModifyBit { op, value, number } => {
                let (value, number) = (self.value(value), self.value(number));
                let member = arithmetic(op).unwrap_or(8) - 8;
                self.add(MODIFY_BIT.plus(member).at(width)).changes(result, value, width).read(number, width);
            }
            _ => self.plain_operation(n, result, legal.operand(n, 0), own),
        }
    }

    /// Whether the sum or the shift `n` does better to change an operand than to be an address.
    fn is_better_in_place(&mut self, n: NodeId, base: NodeId, index: NodeId, displacement: i32) -> bool {
        let (op, a, b) = (self.legal.node(n).op, self.legal.operand(n, 0), self.legal.operand(n, 1));
        match op {
            Op::Shl => index == a && displacement == 0 && self.dies(a),
            Op::Add if [(a, b), (b, a)].contains(&(base, index)) && self.legal.leaf(a).is_none() => {
                a != b && (self.dies(a) || self.dies(b) || self.may_fold(a) || self.may_fold(b))
            }
            _ => false,
        }
    }

    fn plain_operation(&mut self, n: NodeId, result: Value, a: NodeId, own: Width) {
        let (legal, op, width) = (self.legal, self.legal.node(n).op, own.max(Width::Long));
        match op {
            Op::Zext => self.extend(result, a, Width::of(legal.type_of(a)), None),
            Op::Sext => self.extend(result, a, Width::of(legal.type_of(a)), Some(width)),
            Op::Shl | Op::Lshr | Op::Ashr => self.shift(op, result, a, legal.operand(n, 1), own),
            Op::Fshl | Op::Fshr if a == legal.operand(n, 1) => {
                self.shift(op, result, a, legal.operand(n, 2), own)
            }
            Op::Fshl | Op::Fshr => self.funnel(n, result, own),
            Op::Bswap => self.in_place(SWAP_BYTES.at(width), result, a, width),
            Op::Ctpop => self.unary(UNARY, result, a, width),
            Op::Ctlz => self.unary(UNARY.plus(4), result, a, width),
            Op::Cttz if self.has(Features::BMI) => self.unary(UNARY.plus(8), result, a, width),
            Op::Cttz => self.scan(SCAN, n),
            // Zeros above the mask make an extension of the result free.
            Op::And if own < Width::Long && legal.literal(legal.operand(n, 1)).is_some() => {
                let (mask, a) = (legal.literal(legal.operand(n, 1)).unwrap_or(0), self.value(a));
                self.add(ARITHMETIC_NUMBER.plus(8).at(width)).changes(result, a, width).number(mask as i64);
            }
            Op::And if legal.literal(legal.operand(n, 1)).is_some_and(|mask| mask >> 32 == 0) => {
                let (mask, a) = (legal.literal(legal.operand(n, 1)).unwrap_or(0), self.value(a));
                self.add(ARITHMETIC_NUMBER.plus(8).at(Width::Long))
                    .changes(result, a, Width::Long)
                    .number((mask as i32).into());
            }
            _ => self.binary(op, result, a, legal.operand(n, 1), width),
        }
    }

    /// Puts first the operand of a commutative operation that is best overwritten.
    pub fn ordered(&mut self, a: NodeId, b: NodeId) -> (NodeId, NodeId) {
        let mut rank = |n: NodeId| match self.legal.node(n).op {
            _ if self.immediate(n).is_some() || self.may_fold(n) => 0,
            op if op.is_leaf() => 2,
            _ if !self.dies(n) => 1,
            Op::Phi => 4,
            _ => 3,
        };
        if rank(b) > rank(a) { (b, a) } else { (a, b) }
    }

    fn binary(&mut self, op: Op, result: Value, a: NodeId, b: NodeId, width: Width) {
        let (a, b) = if op.commutes() { self.ordered(a, b) } else { (a, b) };
        match (arithmetic(op), self.immediate(b)) {
            (Some(member), _) => _ = self.arithmetic(member, result, a, b, width),
            (None, Some(factor)) => {
                let a = self.source(a, width);
                self.add(MULTIPLY_NUMBER.at(width)).result(result, width).either(a, width).number(factor);
            }
            (None, None) => {
                debug_assert_eq!(op, Op::Mul);
                let (a, b) = (self.value(a), self.source(b, width));
                self.add(MULTIPLY.at(width)).changes(result, a, width).either(b, width);
            }
        }
    }

    pub fn arithmetic(
        &mut self,
        member: u16,
        result: Value,
        a: NodeId,
        b: NodeId,
        width: Width,
    ) -> &mut Self {
        let a = self.value(a);
        if let Some(number) = self.immediate(b) {
            return self
                .add(ARITHMETIC_NUMBER.plus(member).at(width))
                .changes(result, a, width)
                .number(number);
        }
        let b = self.source(b, width);
        self.add(ARITHMETIC.plus(member).at(width)).changes(result, a, width).either(b, width)
    }

    fn in_place(&mut self, opcode: Opcode, result: Value, a: NodeId, width: Width) {
        let a = self.value(a);
        self.add(opcode).changes(result, a, width);
    }

    fn unary(&mut self, family: Opcode, result: Value, a: NodeId, width: Width) {
        let a = self.source(a, width);
        self.add(family.at(width)).result(result, width).either(a, width);
    }

    /// With dead flags, LLVM writes `bsf` in the form that newer processors run as `tzcnt`.
    pub fn scan(&mut self, family: Opcode, n: NodeId) {
        let (result, a, width) = (self.value(n), self.operand_value(n, 0), Width::of(self.legal.type_of(n)));
        self.add(family.at(width))
            .result(result, width)
            .operand(Operand::named(Shape::Read, RegisterName::pending(0, width)));
        self.read(a, width).operand(Operand::named(Shape::Clobbered, RegisterName::FLAGS));
    }

    /// The low bits of `a` with zeros above, or with their sign up to a width.
    fn extend(&mut self, result: Value, a: NodeId, from: Width, signed_to: Option<Width>) {
        let family =
            signed_to.map_or(ZERO_EXTEND, |to| SIGN_EXTEND.plus(if to == Width::Quad { 4 } else { 0 }));
        let a = self.source(a, from);
        let habits = if matches!(a, Source::Value(_)) { Habits::COPIES } else { Habits::empty() };
        self.add(family.at(from))
            .result(result, signed_to.unwrap_or(Width::Long))
            .either(a, from)
            .habits(habits);
    }

    fn shift(&mut self, op: Op, result: Value, a: NodeId, count: NodeId, own: Width) {
        if let Some(count) = self.legal.literal(count) {
            return self.shift_by(op, result, a, count, own);
        }
        let (width, count) = (if op == Op::Shl { own.max(Width::Long) } else { own }, self.value(count));
        if op.is_shift() && width >= Width::Long && self.has(Features::BMI2) {
            let a = self.source(a, width);
            self.add(SHIFT_FREELY.plus(shift(op)).at(width))
                .result(result, width)
                .either(a, width)
                .read(count, width);
        } else {
            let a = self.value(a);
            self.add(SHIFT.plus(shift(op)).at(width))
                .changes(result, a, width)
                .fixed(count, Role::Fixed(RCX));
        }
    }

    fn shift_by(&mut self, op: Op, result: Value, a: NodeId, count: u64, own: Width) {
        let (width, bits) =
            (if op == Op::Shl { own.max(Width::Long) } else { own }, 8 * u64::from(own.bytes()));
        if !op.is_shift() && width >= Width::Long && self.has(Features::BMI2) {
            let (a, right) =
                (self.source(a, width), if op == Op::Fshl { count.wrapping_neg() } else { count });
            self.add(ROTATE_FREELY.at(width))
                .result(result, width)
                .either(a, width)
                .number((right % bits) as i64);
        } else {
            let a = self.value(a);
            self.add(SHIFT_NUMBER.plus(shift(op)).at(width))
                .changes(result, a, width)
                .number((count % bits) as i64);
        }
    }

    fn funnel(&mut self, n: NodeId, result: Value, width: Width) {
        let (is_right, count) = (self.legal.node(n).op == Op::Fshr, self.legal.operand(n, 2));
        let (kept, other) =
            (self.operand_value(n, is_right.into()), self.operand_value(n, (!is_right).into()));
        let known = self.legal.literal(count);
        let family = if known.is_some() { FUNNEL_NUMBER } else { FUNNEL };
        self.add(family.plus(4 * u16::from(is_right)).at(width))
            .changes(result, kept, width)
            .read(other, width);
        match known {
            Some(count) => self.number((count % (8 * u64::from(width.bytes()))) as i64),
            None => {
                let count = self.value(count);
                self.fixed(count, Role::Fixed(RCX))
            }
        };
    }

    pub fn with_overflow(&mut self, n: NodeId) {
        let (overflows, is_asked) = (self.checked(n), self.scratch.values[n + 2].is_some());
        if is_asked {
            self.set(self.scratch.values[n + 2], overflows);
        }
    }

    /// Makes the first result of `n`, and says which flag has the second.
    pub fn checked(&mut self, n: NodeId) -> Condition {
        let (op, a, b) = (self.legal.node(n).op, self.legal.operand(n, 0), self.legal.operand(n, 1));
        let (result, width) = (self.value(n + 1), Width::of(self.legal.type_of(a)));
        match op {
            Op::UaddOverflow | Op::SaddOverflow => self.binary(Op::Add, result, a, b, width),
            Op::UsubOverflow | Op::SsubOverflow => self.binary(Op::Sub, result, a, b, width),
            Op::SmulOverflow => self.binary(Op::Mul, result, a, b, width),
            _ => self.multiply_wide(n, false, [result, Value::NONE]),
        }
        if matches!(op, Op::UaddOverflow | Op::UsubOverflow) { Condition::BELOW } else { Condition::OVERFLOW }
    }

    /// A result that is not needed may be `NONE`.
    pub fn multiply_wide(&mut self, n: NodeId, is_signed: bool, results: [Value; 2]) {
        let (a, b) = self.ordered(self.legal.operand(n, 0), self.legal.operand(n, 1));
        let (a, b) = if self.immediate(b).is_some() { (b, a) } else { (a, b) };
        self.pseudo().on_two_registers(MULTIPLY_WIDE, is_signed, a, b, results);
    }

    pub fn divide(&mut self, n: NodeId, is_signed: bool, results: [Value; 2]) {
        let (a, b) = (self.legal.operand(n, 0), self.legal.operand(n, 1));
        if is_signed {
            self.add(SPREAD_SIGN.at(Width::of(self.legal.type_of(a))));
        } else {
            self.add(ARITHMETIC.plus(16).at(Width::Long)).itself(RDX, Width::Long);
        }
        self.on_two_registers(DIVIDE, is_signed, a, b, results);
    }

    fn on_two_registers(
        &mut self,
        family: Opcode,
        is_signed: bool,
        a: NodeId,
        b: NodeId,
        results: [Value; 2],
    ) {
        let width = Width::of(self.legal.type_of(a));
        let (a, b) = (self.value(a), self.source(b, width));
        self.then(family.plus(4 * u16::from(is_signed)).at(width))
            .either(b, width)
            .fixed(a, Role::Fixed(RAX))
            .clobbers(1 << RDX);
        for (result, register) in results.into_iter().zip([RAX, RDX]).filter(|it| it.0.is_some()) {
            self.fixed(result, Role::FixedResult(register));
        }
    }
}
