//! The intrinsics that have no operation of their own.

use lv_ir::{NodeId, Op, Opcode, Type};
use smallvec::smallvec;

use super::floats::Routine;
use super::{Legalizer, Parts};
use crate::host::{Abilities, Constant, Name};
use crate::legal::{FloatTest, HALF, Lane, LaneOp, Special, VECTOR, WORD};
use crate::{Result, refuse};

/// The bytes of a `va_list`.
const ARGUMENT_LIST_BYTES: u32 = 24;
/// The greatest power that is made of multiplications.
const MOST_POWER: u64 = 64;

/// What a function is that the generator knows by its name.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "`named` says which is which")]
pub enum Intrinsic {
    /// It makes no code, and any value will do for its result.
    Nothing,
    /// It gives its first argument.
    Identity,
    /// A node that stays, with so many of the arguments.
    Act(Special, usize),
    Fill(Opcode, bool),
    Routine(Routine),
    ToInteger(Routine),
    Round(u8, Routine),
    /// The lesser or the greater. It may put -0 below 0, and may prefer a NaN.
    Extreme(LaneOp, bool, bool),
    Saturated(bool),
    Reduce(Op),
    Native(u16),
    /// A target's name for an operation on whole vectors.
    Lanes(LaneOp, Lane),
    /// The same for a shift of all lanes by one number, which may exceed their width.
    ShiftLanes(Op, Lane),
    Sqrt,
    Abs,
    CopySign,
    MulAdd,
    Fused,
    Power,
    Scale,
    Classify,
    Mask,
    TypeNumber,
    FrameAddress(Special),
    CopyArguments,
    SanitizerTrap,
    Prefetch,
    /// The C library's `memcmp`.
    Compares,
    /// Its `bcmp`.
    Differs,
}

impl Intrinsic {
    /// The function of this name, which has no suffix for its types.
    #[rustfmt::skip]
    pub fn named(name: &str) -> Option<Self> {
        use Intrinsic::*;
        let Some(name) = name.strip_prefix("llvm.") else {
            return [("memcmp", Compares), ("bcmp", Differs)].iter().find(|it| it.0 == name).map(|it| it.1);
        };
        Some(match name {
            "assume" | "donothing" | "sideeffect" | "invariant.start" | "invariant.end" | "var.annotation"
            | "va_end" | "experimental.noalias.scope.decl" => Nothing,
            "annotation" | "ptr.annotation" | "launder.invariant.group" | "strip.invariant.group"
            | "expect.with.probability" | "ssa.copy" | "arithmetic.fence" | "threadlocal.address" => Identity,
            "fake.use" => Act(Special::Keep, 1),
            "trap" => Act(Special::Trap(None), 0),
            "debugtrap" => Act(Special::Breakpoint, 0),
            "stacksave" => Act(Special::StackPointer, 0),
            "stackrestore" => Act(Special::SetStackPointer, 1),
            "va_start" => Act(Special::StartArguments, 1),
            "x86.sse2.pause" => Act(Special::Pause, 0),
            "memcpy" => Fill(Opcode::Memcpy, false),
            "memmove" => Fill(Opcode::Memmove, false),
            "memset" => Fill(Opcode::Memset, false),
            "memcpy.inline" => Fill(Opcode::Memcpy, true),
            "memset.inline" => Fill(Opcode::Memset, true),
            "sin" => Routine([c"sinf", c"sin"]),
            "cos" => Routine([c"cosf", c"cos"]),
            "tan" => Routine([c"tanf", c"tan"]),
            "asin" => Routine([c"asinf", c"asin"]),
            "acos" => Routine([c"acosf", c"acos"]),
            "atan" => Routine([c"atanf", c"atan"]),
            "atan2" => Routine([c"atan2f", c"atan2"]),
            "sinh" => Routine([c"sinhf", c"sinh"]),
            "cosh" => Routine([c"coshf", c"cosh"]),
            "tanh" => Routine([c"tanhf", c"tanh"]),
            "exp" => Routine([c"expf", c"exp"]),
            "exp2" => Routine([c"exp2f", c"exp2"]),
            "log" => Routine([c"logf", c"log"]),
            "log2" => Routine([c"log2f", c"log2"]),
            "log10" => Routine([c"log10f", c"log10"]),
            "pow" => Routine([c"powf", c"pow"]),
            "round" => Routine([c"roundf", c"round"]),
            "lround" => ToInteger([c"lroundf", c"lround"]),
            "llround" => ToInteger([c"llroundf", c"llround"]),
            "roundeven" => Round(0, [c"roundevenf", c"roundeven"]),
            "floor" => Round(1, [c"floorf", c"floor"]),
            "ceil" => Round(2, [c"ceilf", c"ceil"]),
            "trunc" => Round(3, [c"truncf", c"trunc"]),
            "rint" => Round(4, [c"rintf", c"rint"]),
            "nearbyint" => Round(4, [c"nearbyintf", c"nearbyint"]),
            "minnum" => Extreme(LaneOp::Min, false, false),
            "maxnum" => Extreme(LaneOp::Max, false, false),
            "minimumnum" => Extreme(LaneOp::Min, true, false),
            "maximumnum" => Extreme(LaneOp::Max, true, false),
            "minimum" => Extreme(LaneOp::Min, true, true),
            "maximum" => Extreme(LaneOp::Max, true, true),
            "fptosi.sat" => Saturated(true),
            "fptoui.sat" => Saturated(false),
            "vector.reduce.add" => Reduce(Op::Add),
            "vector.reduce.and" => Reduce(Op::And),
            "vector.reduce.or" => Reduce(Op::Or),
            "vector.reduce.xor" => Reduce(Op::Xor),
            "vector.reduce.mul" => Reduce(Op::Mul),
            "vector.reduce.umin" => Reduce(Op::Umin),
            "vector.reduce.umax" => Reduce(Op::Umax),
            "vector.reduce.smin" => Reduce(Op::Smin),
            "vector.reduce.smax" => Reduce(Op::Smax),
            "sqrt" => Sqrt,
            "fabs" => Abs,
            "copysign" => CopySign,
            "fmuladd" => MulAdd,
            "fma" => Fused,
            "powi" => Power,
            "ldexp" => Scale,
            "is.fpclass" => Classify,
            "ptrmask" => Mask,
            "eh.typeid.for" => TypeNumber,
            "frameaddress" => FrameAddress(Special::FrameAddress),
            "returnaddress" => FrameAddress(Special::ReturnAddress),
            "va_copy" => CopyArguments,
            "ubsantrap" => SanitizerTrap,
            "prefetch" => Prefetch,
            _ => return None,
        })
    }
}

impl Legalizer<'_> {
    pub fn intrinsic(&mut self, n: NodeId) -> Result<Parts> {
        let (&callee, arguments) = self.operands(n).split_last().expect("a call has a callee");
        let Some(intrinsic) = self.host.intrinsic(self.definition.cold.origin(callee).handle)? else {
            return refuse("an intrinsic that we lack");
        };
        let results = self.pieces(self.node(n).ty)?;
        if let Intrinsic::Nothing = intrinsic {
            return Ok(results.iter().map(|piece| self.undefined(piece.kind.container())).collect());
        }
        self.host.site(self.source)?;
        let ty = results.first().map_or(Type::VOID, |piece| piece.kind.container());
        let number = |k: usize| self.definition.function.literal(arguments[k]).unwrap_or(0);
        let value = match intrinsic {
            Intrinsic::Identity => return self.parts(arguments[0]),
            Intrinsic::Saturated(is_signed) => return self.make_saturated(n, is_signed),
            Intrinsic::Fill(opcode, is_forced) => {
                return self.copy_or_fill(n, opcode, is_forced).map(|()| Parts::new());
            }
            Intrinsic::Act(special, count) => {
                self.out.has_dynamic_stack |= special == Special::SetStackPointer;
                let operands = self.all_parts(&arguments[..count.min(arguments.len())])?;
                self.act(special, ty, &operands)
            }
            Intrinsic::SanitizerTrap => self.act(Special::Trap(Some(number(0) as u8)), ty, &[]),
            Intrinsic::Prefetch => {
                let (special, is_of_data) = (Special::Prefetch(number(2) as u8), number(3) == 1);
                let address = self.pointer(arguments[0])?;
                if is_of_data { self.act(special, ty, &[address]) } else { address }
            }
            Intrinsic::FrameAddress(_) if number(0) != 0 => {
                return refuse("a question about a caller's frame");
            }
            Intrinsic::FrameAddress(special) => {
                self.out.needs_frame_address |= special == Special::FrameAddress;
                self.compute(special, WORD, &[])
            }
            Intrinsic::CopyArguments => {
                let (to, from) = (self.pointer(arguments[0])?, self.pointer(arguments[1])?);
                self.copy_inline(to, from, ARGUMENT_LIST_BYTES, false);
                to
            }
            Intrinsic::TypeNumber => {
                let named = self.definition.cold.origin(arguments[0]).handle;
                match self.host.constant(named)? {
                    Constant::Zero => self.compute(Special::TypeNumber(0), HALF, &[]),
                    Constant::Symbol(symbol) if symbol.name == Name::Global(named) => {
                        self.compute(Special::TypeNumber(named), HALF, &[])
                    }
                    _ => return refuse("a type of exception that is no symbol"),
                }
            }
            Intrinsic::Mask if ty == WORD => {
                let operands = self.all_parts(arguments)?;
                self.binary(Op::And, operands[0], operands[1])
            }
            Intrinsic::Classify => self.classify(n)?,
            Intrinsic::Reduce(op) => self.reduce(n, op)?,
            Intrinsic::Native(number) => {
                let operands = self.all_parts(arguments)?;
                self.compute(Special::Native(number), ty, &operands)
            }
            Intrinsic::Lanes(op, lane) => {
                let operands = self.all_parts(arguments)?;
                self.compute(Special::Lanes(op, lane), ty, &operands)
            }
            Intrinsic::ShiftLanes(op, lane) => {
                let Some(count) = self.definition.function.literal(arguments[1]) else {
                    return refuse("a shift of a vector by a variable");
                };
                let shifted = self.value(arguments[0])?;
                self.each_lane(LaneOp::Shift(op, count.min(255) as u8), lane, &[shifted])
            }
            _ => self.mathematics(n, intrinsic, arguments)?,
        };
        Ok(if results.is_empty() { Parts::new() } else { smallvec![value] })
    }

    fn all_parts(&mut self, values: &[NodeId]) -> Result<Parts> {
        values.iter().try_fold(Parts::new(), |mut all, &v| {
            all.extend(self.parts(v)?);
            Ok(all)
        })
    }

    fn mathematics(&mut self, n: NodeId, intrinsic: Intrinsic, arguments: &[NodeId]) -> Result<NodeId> {
        let (lane, operands) = (self.float_lane(arguments[0])?, self.all_parts(arguments)?);
        let (a, fuses) = (operands[0], self.abilities.contains(Abilities::FUSES));
        Ok(match intrinsic {
            Intrinsic::Round(mode, _) if self.abilities.contains(Abilities::ROUNDS) => {
                self.each_lane(LaneOp::Round(mode), lane, &operands)
            }
            Intrinsic::Routine(routine) | Intrinsic::Round(_, routine) => {
                self.call_routine(n, routine, &operands)?
            }
            Intrinsic::ToInteger(routine) => {
                let (lane, bits) = (self.scalar_lane(arguments[0])?, self.bits_of(n)?);
                let whole = self.call_library(routine[usize::from(lane == Lane::F64)], &operands, &[WORD])[0];
                self.resize(super::integers::Integer::of(whole, 64), bits.min(64), true).low
            }
            Intrinsic::Sqrt => self.each_lane(LaneOp::Sqrt, lane, &operands),
            Intrinsic::Abs => self.with_signs(LaneOp::And, lane, a, true),
            Intrinsic::CopySign => {
                let both = [(a, true), (operands[1], false)]
                    .map(|(it, other)| self.with_signs(LaneOp::And, lane, it, other));
                self.each_lane(LaneOp::Or, lane, &both)
            }
            Intrinsic::MulAdd | Intrinsic::Fused if fuses => self.each_lane(LaneOp::MulAdd, lane, &operands),
            Intrinsic::Fused => self.call_routine(n, [c"fmaf", c"fma"], &operands)?,
            Intrinsic::MulAdd => {
                let product = self.each_lane(LaneOp::Mul, lane, &operands[..2]);
                self.each_lane(LaneOp::Add, lane, &[operands[2], product])
            }
            Intrinsic::Extreme(op, orders_zeros, prefers_nan) => {
                self.extreme_float(op, lane, [a, operands[1]], orders_zeros, prefers_nan)
            }
            Intrinsic::Scale | Intrinsic::Power if self.out.type_of(operands[1]) != HALF => {
                return refuse("an exponent of an odd width");
            }
            Intrinsic::Scale => self.call_routine(n, [c"ldexpf", c"ldexp"], &operands)?,
            Intrinsic::Power => match self.out.signed_literal(operands[1]) {
                Some(power) if power.unsigned_abs() <= MOST_POWER && self.out.type_of(a) != VECTOR => {
                    self.raise(lane, a, power)
                }
                _ => self.call_routine(n, [c"__powisf2", c"__powidf2"], &operands)?,
            },
            _ => return refuse("an intrinsic that we lack"),
        })
    }

    /// The machine's own gives its second operand where the two are equal or unordered.
    fn extreme_float(
        &mut self,
        op: LaneOp,
        lane: Lane,
        [a, b]: [NodeId; 2],
        orders_zeros: bool,
        prefers_nan: bool,
    ) -> NodeId {
        let mut result = self.each_lane(op, lane, &[b, a]);
        if orders_zeros {
            let are_equal = self.mask(FloatTest::Equal, false, lane, a, b);
            let signs =
                self.each_lane(if op == LaneOp::Min { LaneOp::Or } else { LaneOp::And }, lane, &[a, b]);
            result = self.blend(are_equal, signs, result);
        }
        let watched = if prefers_nan { b } else { a };
        let is_nan = self.mask(FloatTest::Unordered, false, lane, watched, watched);
        self.blend(is_nan, b, result)
    }

    /// By squaring, in the order of the runtime's routine.
    fn raise(&mut self, lane: Lane, mut square: NodeId, power: i64) -> NodeId {
        let (one, mut result, mut left) = (self.float(lane, 1.0), None, power.unsigned_abs());
        while left != 0 {
            if left & 1 != 0 {
                result = Some(
                    result.map_or(square, |result| self.each_lane(LaneOp::Mul, lane, &[result, square])),
                );
            }
            (square, left) = (self.each_lane(LaneOp::Mul, lane, &[square, square]), left >> 1);
        }
        let result = result.unwrap_or(one);
        if power < 0 { self.each_lane(LaneOp::Div, lane, &[one, result]) } else { result }
    }
}
