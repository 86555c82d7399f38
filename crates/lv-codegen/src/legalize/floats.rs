//! Floating-point numbers, alone or as the lanes of a vector. Fast-math flags are not used.

use std::ffi::CStr;

use lv_ir::{NodeId, Op, Opcode, Traits, Type, Word};
use smallvec::smallvec;

use super::integers::Integer;
use super::shapes::Kind;
use super::{Legalizer, Parts};
use crate::legal::{FloatTest, HALF, Lane, LaneOp, Leaf, Special, VECTOR, WORD};
use crate::{Result, refuse};

/// The names of a routine for `float` and for `double`.
pub type Routine = [&'static CStr; 2];

impl Legalizer<'_> {
    /// The lane of the floating-point number or vector `v`.
    pub fn float_lane(&mut self, v: NodeId) -> Result<Lane> {
        match self.kind(self.node(v).ty)? {
            Kind::Float(lane) | Kind::Vector(lane, _) if lane.is_float() => Ok(lane),
            _ => refuse("arithmetic on a floating-point type that we lack"),
        }
    }

    pub fn scalar_lane(&mut self, v: NodeId) -> Result<Lane> {
        match self.kind(self.node(v).ty)? {
            Kind::Float(lane) => Ok(lane),
            _ => refuse("an operation on vectors that we lack"),
        }
    }

    pub fn float_operation(&mut self, n: NodeId, opcode: Opcode) -> Result<Parts> {
        let operands = self.operands(n);
        if matches!(opcode, Opcode::UiToFp | Opcode::SiToFp | Opcode::FpToUi | Opcode::FpToSi) {
            return self.convert(n, opcode);
        }
        let (lane, a) = (self.float_lane(operands[0])?, self.value(operands[0])?);
        let b = self.value(operands[operands.len() - 1])?;
        Ok(smallvec![match opcode {
            Opcode::Fadd => self.each_lane(LaneOp::Add, lane, &[a, b]),
            Opcode::Fsub => self.each_lane(LaneOp::Sub, lane, &[a, b]),
            Opcode::Fmul => self.each_lane(LaneOp::Mul, lane, &[a, b]),
            Opcode::Fdiv => self.each_lane(LaneOp::Div, lane, &[a, b]),
            Opcode::Frem => self.call_routine(n, [c"fmodf", c"fmod"], &[a, b])?,
            Opcode::Fneg => self.with_signs(LaneOp::Xor, lane, a, false),
            Opcode::Fcmp => {
                if self.out.type_of(a) == VECTOR {
                    self.require_whole(self.node(operands[0]).ty)?;
                }
                self.compare_floats(self.node(n).key >> 8, lane, a, b)
            }
            _ => {
                let to = self.float_lane(n)?;
                let ty = self.kind(self.node(n).ty)?.container();
                self.compute(Special::Lanes(LaneOp::Convert, to), ty, &[a])
            }
        }])
    }

    /// Calls the routine for the type of `n`, which is a floating-point number.
    pub fn call_routine(&mut self, n: NodeId, routine: Routine, arguments: &[NodeId]) -> Result<NodeId> {
        let lane = self.scalar_lane(n)?;
        Ok(self.call_library(routine[usize::from(lane == Lane::F64)], arguments, &[lane.scalar()])[0])
    }

    /// Combines `a` with the sign bit of each lane, or with all `other` bits.
    pub fn with_signs(&mut self, op: LaneOp, lane: Lane, a: NodeId, other: bool) -> NodeId {
        let sign: Word = 1 << (lane.bits() - 1);
        let mask = self.repeated(lane, if other { !sign } else { sign });
        self.each_lane(op, lane, &[a, mask])
    }

    pub fn float(&mut self, lane: Lane, value: f64) -> NodeId {
        let bits = if lane == Lane::F32 { (value as f32).to_bits().into() } else { value.to_bits() };
        self.leaf(Leaf::Bits(bits.into()), lane.scalar())
    }

    /// `predicate` has a bit for each of equal, greater, less and unordered.
    fn compare_floats(&mut self, predicate: u32, lane: Lane, a: NodeId, b: NodeId) -> NodeId {
        let is_negated = predicate & 8 != 0 && predicate != 8 || predicate == 7;
        let (test, a, b) = match if is_negated { predicate ^ 15 } else { predicate } {
            0 if self.out.type_of(a) == VECTOR => {
                return self.repeated(lane, Word::from(is_negated).wrapping_neg());
            }
            0 => return self.truth(is_negated),
            1 => (FloatTest::Equal, a, b),
            2 => (FloatTest::Less, b, a),
            3 => (FloatTest::AtMost, b, a),
            4 => (FloatTest::Less, a, b),
            5 => (FloatTest::AtMost, a, b),
            6 => (FloatTest::LessOrGreater, a, b),
            _ => (FloatTest::Unordered, a, b),
        };
        if self.out.type_of(a) == VECTOR {
            return self.mask(test, is_negated, lane, a, b);
        }
        let holds = self.test(test, a, b);
        if is_negated { self.not(holds) } else { holds }
    }

    pub fn test(&mut self, test: FloatTest, a: NodeId, b: NodeId) -> NodeId {
        self.compute(Special::FloatTest(test), Type::BOOL, &[a, b])
    }

    pub fn mask(&mut self, test: FloatTest, is_negated: bool, lane: Lane, a: NodeId, b: NodeId) -> NodeId {
        if test != FloatTest::LessOrGreater {
            return self.each_lane(LaneOp::Test(test, is_negated), lane, &[a, b]);
        }
        let both = [(a, b), (b, a)].map(|(x, y)| self.mask(FloatTest::Less, is_negated, lane, x, y));
        self.each_lane(if is_negated { LaneOp::And } else { LaneOp::Or }, lane, &both)
    }

    /// `yes` where `mask` has ones, and elsewhere `no`.
    pub fn blend(&mut self, mask: NodeId, yes: NodeId, no: NodeId) -> NodeId {
        let halves = [(LaneOp::And, yes), (LaneOp::AndNot, no)]
            .map(|(op, it)| self.each_lane(op, Lane::F32, &[mask, it]));
        self.each_lane(LaneOp::Or, Lane::F32, &halves)
    }

    /// Without a branch where numbers of the same type are compared.
    pub fn select_float(&mut self, condition: NodeId, yes: NodeId, no: NodeId) -> NodeId {
        let (out, ty) = (&self.out, self.out.type_of(yes));
        if out.node(condition).op == Op::Xor && out.literal(out.operand(condition, 1)) == Some(1) {
            return self.select_float(out.operand(condition, 0), no, yes);
        }
        let (Some(Special::FloatTest(test)), &[a, b]) = (out.special(condition), out.operands(condition))
        else {
            return self.diamond(condition, yes, no);
        };
        let lane = if ty == Lane::F32.scalar() { Lane::F32 } else { Lane::F64 };
        match test {
            _ if out.type_of(a) != ty => self.diamond(condition, yes, no),
            FloatTest::Less if (yes, no) == (a, b) => self.each_lane(LaneOp::Min, lane, &[a, b]),
            FloatTest::Less if (yes, no) == (b, a) => self.each_lane(LaneOp::Max, lane, &[b, a]),
            _ => {
                let mask = self.mask(test, false, lane, a, b);
                self.blend(mask, yes, no)
            }
        }
    }

    fn convert(&mut self, n: NodeId, opcode: Opcode) -> Result<Parts> {
        let (operand, node) = (self.operand(n, 0), self.node(n));
        let is_signed =
            matches!(opcode, Opcode::SiToFp | Opcode::FpToSi) || node.traits.contains(Traits::NNEG);
        let gives_float = matches!(opcode, Opcode::UiToFp | Opcode::SiToFp);
        let (integer, float) = if gives_float { (operand, n) } else { (n, operand) };
        let lane = self.float_lane(float)?;
        if let Kind::Vector(of_integer, _) = self.kind(self.node(integer).ty)? {
            if !is_signed || of_integer != Lane::I32 {
                return refuse("a conversion of vectors that we lack");
            }
            let (op, value) =
                (if gives_float { LaneOp::FromInteger } else { LaneOp::ToInteger }, self.value(operand)?);
            return Ok(smallvec![self.each_lane(op, lane, &[value])]);
        }
        if gives_float {
            let value = self.integer(operand)?;
            return Ok(smallvec![self.make_float(value, lane, is_signed)]);
        }
        let (value, bits) = (self.value(operand)?, self.bits_of(n)?);
        Ok(self.make_integer(value, lane, bits, is_signed).parts())
    }

    fn make_float(&mut self, a: Integer, lane: Lane, is_signed: bool) -> NodeId {
        let convert =
            |this: &mut Self, v| this.compute(Special::Lanes(LaneOp::FromInteger, lane), lane.scalar(), &[v]);
        if a.is_wide() {
            let names = [[c"__floatuntisf", c"__floatuntidf"], [c"__floattisf", c"__floattidf"]];
            let (name, wide) = (
                names[usize::from(is_signed)][usize::from(lane == Lane::F64)],
                self.resize(a, 128, is_signed),
            );
            return self.call_library(name, &wide.parts(), &[lane.scalar()])[0];
        }
        if is_signed || a.bits < 64 {
            let value = self.resize(a, if a.bits + u32::from(!is_signed) <= 32 { 32 } else { 64 }, is_signed);
            return convert(self, value.low);
        }
        // Half of it fits a signed integer, and its lowest bit still decides how it rounds.
        let (half, odd) = (self.with(Op::Lshr, a.low, 1), self.with(Op::And, a.low, 1));
        let (half, is_large) = (self.binary(Op::Or, half, odd), self.is_negative(a));
        let fitting = self.select(is_large, half, a.low);
        let converted = convert(self, fitting);
        let doubled = self.each_lane(LaneOp::Add, lane, &[converted, converted]);
        self.diamond(is_large, doubled, converted)
    }

    fn make_integer(&mut self, x: NodeId, lane: Lane, bits: u32, is_signed: bool) -> Integer {
        let convert =
            |this: &mut Self, ty, v| this.compute(Special::Lanes(LaneOp::ToInteger, lane), ty, &[v]);
        let whole = if bits > 64 {
            let names = [[c"__fixunssfti", c"__fixunsdfti"], [c"__fixsfti", c"__fixdfti"]];
            let name = names[usize::from(is_signed)][usize::from(lane == Lane::F64)];
            Integer::from_parts(&self.call_library(name, &[x], &[WORD; 2]), 128)
        } else if is_signed || bits < 64 {
            let ty = if bits + u32::from(!is_signed) <= 32 { HALF } else { WORD };
            Integer::of(convert(self, ty, x), ty.width())
        } else {
            // What is too large for a signed integer gives just the highest bit.
            let (small, bias) = (convert(self, WORD, x), self.float(lane, 2_f64.powi(63)));
            let lowered = self.each_lane(LaneOp::Sub, lane, &[x, bias]);
            let (rest, is_large) = (convert(self, WORD, lowered), self.with(Op::Ashr, small, 63));
            let rest = self.binary(Op::And, rest, is_large);
            Integer::of(self.binary(Op::Or, small, rest), 64)
        };
        self.resize(whole, bits, false)
    }

    /// The nearest integer that the type of `n` has, towards zero; and zero for a NaN.
    pub fn make_saturated(&mut self, n: NodeId, is_signed: bool) -> Result<Parts> {
        let (lane, x, bits) =
            (self.scalar_lane(self.operand(n, 0))?, self.value(self.operand(n, 0))?, self.bits_of(n)?);
        let magnitude = bits - u32::from(is_signed);
        let (end, most) = (2_f64.powi(magnitude as i32), u128::MAX.checked_shr(128 - magnitude).unwrap_or(0));
        let (start, end) = (self.float(lane, if is_signed { -end } else { 0.0 }), self.float(lane, end));
        let limits = [
            (self.test(FloatTest::Less, x, start), if is_signed { !most } else { 0 }),
            (self.test(FloatTest::AtMost, end, x), most),
            (self.test(FloatTest::Unordered, x, x), 0),
        ];
        let mut result = self.make_integer(x, lane, bits, is_signed);
        for (applies, limit) in limits {
            let limit = self.number(bits, limit);
            result = self.choose(applies, limit, result);
        }
        Ok(result.parts())
    }

    /// `llvm.is.fpclass`. In the order of their bits, each class of either sign is one range of the magnitude.
    pub fn classify(&mut self, n: NodeId) -> Result<NodeId> {
        let (lane, x) = (self.scalar_lane(self.operand(n, 0))?, self.value(self.operand(n, 0))?);
        let classes = self.definition.function.literal(self.operand(n, 1)).unwrap_or(0);
        let normal: Word = if lane == Lane::F32 { 1 << 23 } else { 1 << 52 };
        let sign: Word = 1 << (lane.bits() - 1);
        let (infinite, quiet) = (sign - normal, sign - normal / 2);
        // The bits for the negative and the positive class, and where the two start and end.
        let ranges = [
            (5, 6, 0, 1),
            (4, 7, 1, normal),
            (3, 8, normal, infinite),
            (2, 9, infinite, infinite + 1),
            (0, 0, infinite + 1, quiet),
            (1, 1, quiet, sign),
        ];
        let bits = self.bitcast(x, Type::integer(lane.bits()));
        let (magnitude, mut any) = (self.with(Op::And, bits, sign - 1), self.truth(false));
        let signs =
            |range: &(u32, u32, Word, Word)| (classes >> range.0 & 1 != 0, classes >> range.1 & 1 != 0);
        for run in ranges.chunk_by(|a, b| signs(a) == signs(b)) {
            let (start, end) = (run[0].2, run[run.len() - 1].3);
            let distance = match signs(&run[0]) {
                (false, false) => continue,
                (true, true) => self.with(Op::Sub, magnitude, start),
                (is_negative, _) => self.with(Op::Sub, bits, start | if is_negative { sign } else { 0 }),
            };
            let is_within = self.with(Op::Ult, distance, end - start);
            any = self.binary(Op::Or, any, is_within);
        }
        Ok(any)
    }
}
