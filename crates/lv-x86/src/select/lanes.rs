//! Floating-point numbers and vectors.

use lv_codegen::legal::{FloatTest, Lane, LaneOp, VECTOR, WORD};
use lv_codegen::legalize::Intrinsic;
use lv_codegen::program::{Class, Role, Value};
use lv_ir::{NodeId, Op};

use super::Selector;
use super::build::Source;
use crate::Features;
use crate::opcodes::*;
use crate::registers::Width;

/// A vector register has no widths.
const ANY: Width = Width::Quad;
/// The forms of AVX lie so far behind those of SSE.
const AVX: u16 = 8;

/// The members of `LANES_NATIVE`, and then those of `LANES_NATIVE_MORE`.
const NATIVE: [&str; 16] = [
    "sse2.packsswb.128",
    "sse2.packssdw.128",
    "sse2.packuswb.128",
    "sse2.pmadd.wd",
    "sse2.psad.bw",
    "ssse3.pshuf.b.128",
    "sse2.pmulh.w",
    "sse2.pmulhu.w",
    "sse2.pavg.b",
    "sse2.pavg.w",
    "ssse3.pmadd.ub.sw.128",
    "ssse3.pmul.hr.sw.128",
    "sse41.packusdw",
    "sse2.psll.q",
    "sse2.psrl.q",
    "sse2.psra.d",
];

/// The place of `pshufb` among those.
const PICK_BYTES: u16 = 5;

/// The intrinsic of this name, if it is one of the machine's instructions.
pub fn native_intrinsic(name: &str) -> Option<Intrinsic> {
    use Intrinsic::{Lanes, Native, ShiftLanes};
    Some(match name.strip_prefix("llvm.x86.")? {
        "sse2.pmovmskb.128" => Lanes(LaneOp::Signs, Lane::I8),
        "sse.movmsk.ps" => Lanes(LaneOp::Signs, Lane::I32),
        "sse2.movmsk.pd" => Lanes(LaneOp::Signs, Lane::I64),
        "sse.min.ps" => Lanes(LaneOp::Min, Lane::F32),
        "sse.max.ps" => Lanes(LaneOp::Max, Lane::F32),
        "sse2.min.pd" => Lanes(LaneOp::Min, Lane::F64),
        "sse2.max.pd" => Lanes(LaneOp::Max, Lane::F64),
        "sse2.cvttps2dq" => Lanes(LaneOp::ToInteger, Lane::F32),
        "sse2.pslli.w" => ShiftLanes(Op::Shl, Lane::I16),
        "sse2.pslli.d" => ShiftLanes(Op::Shl, Lane::I32),
        "sse2.pslli.q" => ShiftLanes(Op::Shl, Lane::I64),
        "sse2.psrli.w" => ShiftLanes(Op::Lshr, Lane::I16),
        "sse2.psrli.d" => ShiftLanes(Op::Lshr, Lane::I32),
        "sse2.psrli.q" => ShiftLanes(Op::Lshr, Lane::I64),
        "sse2.psrai.w" => ShiftLanes(Op::Ashr, Lane::I16),
        "sse2.psrai.d" => ShiftLanes(Op::Ashr, Lane::I32),
        name => Native(NATIVE.iter().position(|&it| it == name)? as u16),
    })
}

impl Selector<'_> {
    pub fn native(&mut self, n: NodeId, member: u16) {
        let family = [LANES_NATIVE, LANES_NATIVE_MORE][usize::from(member / AVX)];
        self.two_vectors(family.plus(member % AVX), n, false, true);
    }

    pub fn lanes(&mut self, n: NodeId, op: LaneOp, lane: Lane) {
        let (legal, a) = (self.legal, self.legal.operand(n, 0));
        let is_whole = legal.type_of(n) == VECTOR;
        let (member, is_double) = (lane as u16 + if is_whole { 0 } else { 2 }, u16::from(lane == Lane::F64));
        let bits = |k: u16| LANES_BITS.plus(k + 4 * u16::from(lane.is_float()));
        let saturating = |k: u16| LANES_SATURATE.plus(2 * k + lane as u16);
        match op {
            LaneOp::Add => _ = self.two_vectors(LANES_ADD.plus(member), n, true, is_whole),
            LaneOp::Sub => _ = self.two_vectors(LANES_SUB.plus(member), n, false, is_whole),
            LaneOp::Mul | LaneOp::MulLowHalves => {
                _ = self.two_vectors(LANES_MUL.plus(member), n, true, is_whole)
            }
            LaneOp::Div => _ = self.two_vectors(LANES_DIV.plus(member), n, false, is_whole),
            LaneOp::Min | LaneOp::Integer(Op::Umin | Op::Smin) => {
                _ = self.two_vectors(LANES_MIN.plus(member), n, false, is_whole)
            }
            LaneOp::Max | LaneOp::Integer(Op::Umax | Op::Smax) => {
                _ = self.two_vectors(LANES_MAX.plus(member), n, false, is_whole)
            }
            LaneOp::Integer(op) => {
                let k = [Op::UaddSat, Op::UsubSat, Op::SaddSat].iter().position(|&it| it == op).unwrap_or(3);
                self.two_vectors(saturating(k as u16), n, false, true);
            }
            LaneOp::And => _ = self.two_vectors(bits(0), n, true, true),
            LaneOp::AndNot => _ = self.two_vectors(bits(1), n, false, true),
            LaneOp::Or => _ = self.two_vectors(bits(2), n, true, true),
            LaneOp::Xor => _ = self.two_vectors(bits(3), n, true, true),
            LaneOp::Equal => _ = self.two_vectors(LANES_ORDER.plus(member), n, true, true),
            LaneOp::Greater => _ = self.two_vectors(LANES_ORDER.plus(member + 4), n, false, true),
            LaneOp::Interleave(is_high) => {
                _ = self.two_vectors(
                    [LANES_LOW, LANES_HIGH][usize::from(is_high)].plus(member),
                    n,
                    false,
                    true,
                )
            }
            LaneOp::Test(test, is_negated) => {
                let predicate = [FloatTest::Equal, FloatTest::Less, FloatTest::AtMost]
                    .iter()
                    .position(|&it| it == test)
                    .unwrap_or(3);
                self.two_vectors(LANES_TEST.plus(member), n, false, is_whole)
                    .number(predicate as i64 + 4 * i64::from(is_negated));
            }
            LaneOp::Pick(order) if a == legal.operand(n, 1) => {
                _ = self.one_vector(LANES_SHUFFLE, n, ANY).number((order as i8).into())
            }
            LaneOp::Pick(order) => {
                _ = self.two_vectors(LANES_PICK, n, false, true).number((order as i8).into())
            }
            LaneOp::PickBytes => self.native(n, PICK_BYTES),
            LaneOp::PickLow(order) => {
                _ = self.one_vector(LANES_SHUFFLE.plus(1), n, ANY).number((order as i8).into())
            }
            LaneOp::Extract(index) => _ = self.one_vector(LANES_EXTRACT, n, Width::Long).number(index.into()),
            LaneOp::Insert(index) => {
                let (result, a, b) = (self.value(n), self.value(a), self.operand_value(n, 1));
                self.add(LANES_INSERT).changes(result, a, ANY).read(b, Width::Long).number(index.into());
            }
            LaneOp::Shift(op, count) => {
                let kind = [Op::Shl, Op::Lshr].iter().position(|&it| it == op).unwrap_or(2) as u16;
                let (result, a) = (self.value(n), self.value(a));
                self.start_two(LANES_SHIFT.plus(3 * kind + lane as u16 - 1), result, a)
                    .number(count.min(64).into());
            }
            LaneOp::Signs => {
                let (result, mut a) = (self.value(n), self.value(a));
                if lane == Lane::I16 {
                    let wide = std::mem::replace(&mut a, self.fresh(Class::Vector));
                    self.start_two(LANES_NATIVE, a, wide).read(wide, ANY);
                }
                self.add(LANES_SIGNS.plus(lane as u16)).result(result, Width::Long).read(a, ANY);
            }
            LaneOp::MulAdd => {
                let (a, b) = self.ordered(a, legal.operand(n, 1));
                let (result, sum, a, b) =
                    (self.value(n), self.operand_value(n, 2), self.value(a), self.vector_source(b, is_whole));
                self.add(LANES_FUSE.plus(member))
                    .changes(result, sum, ANY)
                    .read(a, ANY)
                    .vector_operand(b, is_whole);
            }
            LaneOp::Sqrt => _ = self.one_vector(LANES_ROOT.plus(member), n, ANY),
            // The fourth bit keeps it from raising an exception.
            LaneOp::Round(mode) => {
                _ = self.one_vector(LANES_ROUND.plus(member), n, ANY).number((mode | 8).into())
            }
            LaneOp::Convert => _ = self.one_vector(LANES_CONVERT.plus(member), n, ANY),
            LaneOp::FromInteger if is_whole => _ = self.one_vector(LANES_CONVERT.plus(is_double), n, ANY),
            LaneOp::ToInteger if is_whole => _ = self.one_vector(LANES_CONVERT.plus(2 + is_double), n, ANY),
            LaneOp::FromInteger | LaneOp::ToInteger => {
                let (from, to) = (Width::of(legal.type_of(a)), Width::of(legal.type_of(n)));
                let (family, integer) =
                    if op == LaneOp::FromInteger { (TO_FLOAT, a) } else { (FROM_FLOAT, n) };
                let (result, a) = (self.value(n), self.source(a, from));
                self.add(family.plus(is_double + 2 * u16::from(legal.type_of(integer) == WORD)))
                    .result(result, to)
                    .either(a, from);
            }
        }
    }

    fn one_vector(&mut self, opcode: Opcode, n: NodeId, width: Width) -> &mut Self {
        let (result, a) = (self.value(n), self.operand_value(n, 0));
        self.add(opcode).result(result, width).read(a, ANY)
    }

    /// The instruction reads 16 bytes of its second operand if it `is_whole`.
    fn two_vectors(&mut self, opcode: Opcode, n: NodeId, commutes: bool, is_whole: bool) -> &mut Self {
        let (a, b) = (self.legal.operand(n, 0), self.legal.operand(n, 1));
        let is_exchanged = commutes
            && self.legal.leaf(b).is_none()
            && (self.legal.leaf(a).is_some() || self.ordered(a, b).0 != a);
        let (a, b) = if is_exchanged { (b, a) } else { (a, b) };
        let (result, a, b) = (self.value(n), self.value(a), self.vector_source(b, is_whole));
        self.start_two(opcode, result, a).vector_operand(b, is_whole)
    }

    fn start_two(&mut self, opcode: Opcode, result: Value, a: Value) -> &mut Self {
        if self.has(Features::AVX) {
            return self.add(opcode.plus(AVX)).result(result, ANY).read(a, ANY);
        }
        self.add(opcode).changes(result, a, ANY)
    }

    /// Without AVX, a vector in memory would have to be aligned.
    fn vector_source(&mut self, n: NodeId, is_whole: bool) -> Source {
        let may_load = !is_whole || (self.legal.type_of(n) == VECTOR && self.has(Features::AVX));
        if may_load { self.source(n, ANY) } else { Source::Value(self.value(n)) }
    }

    /// A number's slot is too short for an instruction on whole vectors.
    fn vector_operand(&mut self, source: Source, is_whole: bool) -> &mut Self {
        match source {
            Source::Value(value) if is_whole && self.out.program.values[value].0 != Class::Vector => {
                self.with(value, Role::Use, ANY)
            }
            _ => self.either(source, ANY),
        }
    }
}
