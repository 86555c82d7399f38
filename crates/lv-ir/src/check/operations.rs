//! Whether one instruction gives what a plan says, by its operation and its operands.

use super::arithmetic::{gives_left, values_of, with_overflow};
use super::claims::Claims;
use super::conditions::{Guards, Known};
use super::interval::{Interval, Orders};
use crate::{FunctionTraits, Node, NodeId, Op, Traits, Type, Word};

/// What an instruction is said to give, unless it is poison.
#[derive(Clone, Copy)]
pub enum Goal {
    /// This constant, which replaces it.
    Constant(Word),
    /// One of these values.
    Within(Interval),
    /// This value, which replaces it.
    Same(NodeId),
}

/// One instruction and its goal.
pub struct Task<'a> {
    claims: &'a Claims<'a>,
    n: NodeId,
    node: &'a Node,
    goal: Goal,
}

impl<'a> Task<'a> {
    /// The most `insertvalue`s that an `extractvalue` is followed through.
    const INSERTS: usize = 64;

    pub fn new(claims: &'a Claims<'a>, n: NodeId, goal: Goal) -> Self {
        Self { claims, n, node: &claims.function.nodes[n], goal }
    }

    fn node(&self, v: NodeId) -> &'a Node {
        &self.claims.function.nodes[v]
    }

    /// Whether the goal is met if the instruction has one of `values`.
    pub fn lies_in(&self, values: Interval) -> bool {
        let values = values.meet(self.claims.declared(self.node));
        match self.goal {
            Goal::Constant(bits) => values.is(bits),
            Goal::Within(outer) => values.within(outer),
            Goal::Same(_) => values.is_empty(),
        }
    }

    fn gives(&self, bits: Word) -> bool {
        self.lies_in(Interval::exactly(bits))
    }

    /// Whether the goal is met if the instruction is the simplified `v`, or poison.
    pub fn is(&self, v: NodeId) -> bool {
        matches!(self.goal, Goal::Same(via) if via == v)
            || (self.node(v).ty == self.node.ty && self.lies_in(self.claims.values(v)))
    }

    /// Whether the goal is met if `undef` may be chosen to suit. Only a replacement makes that choice.
    fn may_choose(&self, v: NodeId) -> bool {
        self.node(v).op == Op::Undef && matches!(self.goal, Goal::Constant(_))
    }

    pub fn holds(&self, guards: &mut Guards) -> bool {
        self.follows_from_operands(guards) || self.lies_in(Interval::of(self.node.ty))
    }

    fn follows_from_operands(&self, guards: &mut Guards) -> bool {
        let (claims, node) = (self.claims, self.node);
        match node.op {
            Op::Phi => claims
                .ways_into(node.block)
                .map(|e| claims.argument(e, self.n))
                .all(|v| self.is(v) || self.may_choose(v)),
            Op::IsConstant => claims.constant(claims.operand(node, 0)).is_some() && self.gives(1),
            Op::Load | Op::Other => false,
            Op::Extract => self.extract_holds(),
            Op::Insert => self.insert_holds(),
            _ if node.count == 0 => false,
            _ => {
                let operands = [0, u32::from(node.count > 1)].map(|k| claims.operand(node, k));
                guards.prove(claims, self.n, operands, |known| self.holds_given(known))
            }
        }
    }

    fn holds_given(&self, known: &Known) -> bool {
        let (claims, node, &Known { x, y, of_x, of_y, .. }) = (self.claims, self.node, known);
        match node.op {
            Op::Select => self.select_holds(known),
            op if op.is_comparison() => node.ty == Type::BOOL && self.comparison_holds(known),
            op if op.is_arithmetic() => {
                let is_evaluated = node.ty.is_integer() && self.node(x).ty.is_integer();
                is_evaluated && (of_x.is_empty() || of_y.is_empty() || self.arithmetic_holds(known))
            }
            op if op.is_gep() => {
                let is_zero = |k| claims.constant(claims.operand(node, k)) == Some(0);
                let adds_nothing = (op != Op::Offset || node.key == 0) && (1..node.count).all(is_zero);
                let avoids_null = node.traits.contains(Traits::NUW)
                    || (node.traits.contains(Traits::INBOUNDS)
                        && !claims.function.traits.contains(FunctionTraits::NULL_IS_VALID));
                (avoids_null && node.ty == Type::POINTER && self.is_nonzero_as(of_x))
                    || (adds_nothing && self.is(x))
            }
            Op::Bitcast => self.is(y),
            Op::PtrToInt => {
                let integer = self.node(x);
                (integer.op == Op::IntToPtr && self.is(claims.operand(integer, 0)))
                    || (of_x.is(0) && self.gives(0))
                    || self.is_nonzero_as(of_x)
            }
            Op::IntToPtr => self.is_nonzero_as(of_x),
            _ => false,
        }
    }

    /// For an instruction that is zero only if its `operand` is.
    fn is_nonzero_as(&self, operand: Interval) -> bool {
        !operand.has(0)
            && self.lies_in(if operand.is_empty() { operand } else { Interval::new(1, Word::MAX) })
    }

    fn select_holds(
        &self,
        &Known { x: condition, y: on_true, of_x: test, of_y: if_true, .. }: &Known,
    ) -> bool {
        let on_false = self.claims.operand(self.node, 2);
        let is_scalar = self.node(condition).ty == Type::BOOL;
        let true_side = (is_scalar && !test.has(1)) || self.is(on_true) || self.lies_in(if_true);
        let false_side = || (is_scalar && !test.has(0)) || self.is(on_false);
        (true_side && false_side())
            || (self.node.ty == Type::BOOL
                && if_true.is(1)
                && self.claims.values(on_false).is(0)
                && self.is(condition))
    }

    fn comparison_holds(&self, &Known { x, y, of_x, of_y, orders }: &Known) -> bool {
        let ty = self.node(x).ty;
        let truths = |a: Interval, b, orders| a.truths(self.node.op, b, orders, ty);
        self.lies_in(truths(of_x, of_y, orders))
            || self.spells_out(x, |a| truths(a, of_y, Orders::all()))
            || self.spells_out(y, |b| truths(of_x, b, Orders::all()))
    }

    /// Whether its operand `v` only stands for a condition, `result` gives that back, and this meets the goal.
    fn spells_out(&self, v: NodeId, result: impl Fn(Interval) -> Interval) -> bool {
        let (claims, node) = (self.claims, self.node(v));
        let [zero, one] = [0, 1].map(Interval::exactly);
        let (condition, if_true, if_false) = match node.op {
            _ if node.ty == Type::BOOL => (v, one, zero),
            _ if !node.ty.is_integer() => return false,
            Op::Zext => (claims.operand(node, 0), one, zero),
            Op::Sext => (claims.operand(node, 0), Interval::exactly(node.ty.greatest()), zero),
            Op::Select => {
                let [condition, on_true, on_false] = [0, 1, 2].map(|k| claims.operand(node, k));
                (condition, claims.values(on_true), claims.values(on_false))
            }
            _ => return false,
        };
        let gives = |operand: Interval, bit| operand.is_empty() || result(operand).is(bit);
        self.node(condition).ty == Type::BOOL && gives(if_true, 1) && gives(if_false, 0) && self.is(condition)
    }

    fn arithmetic_holds(&self, &Known { x, y, of_x, of_y, .. }: &Known) -> bool {
        let (claims, node, from) = (self.claims, self.node, self.node(x).ty);
        let third = if node.count > 2 { claims.values(claims.operand(node, 2)) } else { of_y };
        let values =
            |operands| values_of(node.op, node.traits.contains(Traits::NUW), from, node.ty, operands);
        if third.is_empty() || self.lies_in(values([of_x, of_y, third])) {
            return true;
        }
        if self.may_choose(x) || self.may_choose(y) {
            let is_zeroed = matches!(node.op, Op::And | Op::Mul | Op::Zext | Op::Sext);
            if (is_zeroed && self.gives(0)) || (node.op == Op::Or && self.gives(node.ty.greatest())) {
                return true;
            }
        }
        let inner = self.node(x);
        match (node.op, inner.op) {
            (Op::Trunc, _) if node.ty == Type::BOOL && self.spells_out(x, |a| values([a; 3])) => true,
            (Op::Trunc, Op::Zext | Op::Sext) => self.is(claims.operand(inner, 0)),
            (Op::Zext, Op::Trunc) => {
                let whole = claims.operand(inner, 0);
                (inner.traits.contains(Traits::NUW) || claims.values(whole).within(Interval::of(from)))
                    && self.is(whole)
            }
            _ if node.count != 2 || self.node(y).ty != from => false,
            _ => {
                self.identity_holds(x, of_x, y, of_y)
                    || (node.traits.contains(Traits::COMMUTES) && self.identity_holds(y, of_y, x, of_x))
            }
        }
    }

    /// The bits that can be set in `v`, by how it is computed.
    fn low_bits(&self, v: NodeId) -> Word {
        let (claims, node) = (self.claims, self.node(v));
        let zeros = match node.op {
            Op::Shl => claims.values(claims.operand(node, 1)).low,
            Op::PtrToInt => {
                claims.function.details[self.node(claims.operand(node, 0)).detail].alignment.into()
            }
            _ => 0,
        };
        Word::MAX << zeros.min((Word::BITS - 1).into())
    }

    fn identity_holds(&self, x: NodeId, of_x: Interval, y: NodeId, of_y: Interval) -> bool {
        let (claims, op, inner) = (self.claims, self.node.op, self.node(x));
        let is_idempotent = matches!(op, Op::And | Op::Or | Op::Umin | Op::Umax | Op::Smin | Op::Smax);
        let with_itself = match op {
            Op::Sub | Op::Xor | Op::Urem | Op::Srem | Op::UsubSat | Op::SsubSat => self.gives(0),
            Op::Udiv | Op::Sdiv => self.gives(1),
            _ => is_idempotent && self.is(x),
        };
        let bits = if op == Op::And { of_x.bits() & self.low_bits(x) } else { Word::MAX };
        if (with_itself && claims.agree(x, y))
            || (op == Op::And && bits & of_y.bits() == 0 && self.gives(0))
            || (gives_left(op, self.node.ty, of_x, bits, of_y) && self.is(x))
        {
            return true;
        }
        // `(a inner y) op y`, where `a` is operand `k`.
        let nested = |k: u32| {
            let result = match (inner.op, op) {
                (Op::Add, Op::Sub) | (Op::Sub, Op::Add) | (Op::Xor, Op::Xor) => claims.operand(inner, k),
                (Op::Or, Op::And) | (Op::And, Op::Or) => y,
                _ if inner.op == op && (is_idempotent || matches!(op, Op::Urem | Op::Srem)) => x,
                _ => return false,
            };
            claims.agree(claims.operand(inner, 1 - k), y) && self.is(result)
        };
        nested(0) || (inner.traits.contains(Traits::COMMUTES) && nested(1))
    }

    fn extract_holds(&self) -> bool {
        let (claims, field) = (self.claims, self.node.key);
        let mut whole = self.node(claims.operand(self.node, 0));
        for _ in 0..Self::INSERTS {
            match whole.op {
                Op::Insert if whole.key == field => return self.is(claims.operand(whole, 1)),
                Op::Insert => whole = self.node(claims.operand(whole, 0)),
                _ => break,
            }
        }
        whole.op.reports_overflow() && {
            let [x, y] = [0, 1].map(|k| claims.operand(whole, k));
            let fields = |(a, b)| with_overflow(whole.op, self.node(x).ty, a, b);
            claims
                .constant(x)
                .zip(claims.constant(y))
                .is_some_and(|both| self.gives(fields(both)[usize::from(field != 0)]))
        }
    }

    /// A field is put back where it came from, into the same aggregate or into poison.
    fn insert_holds(&self) -> bool {
        let claims = self.claims;
        let (whole, field) = (claims.operand(self.node, 0), self.node(claims.operand(self.node, 1)));
        field.op == Op::Extract && field.key == self.node.key && {
            let origin = claims.operand(field, 0);
            (self.node(whole).op == Op::Poison || claims.agree(whole, origin)) && self.is(origin)
        }
    }
}
