//! Finds the constant or the earlier value that an instruction equals, or else its range.

use lv_ir::{FunctionTraits, NodeId, Op, Range, Stages, Traits, Type, Word};

use crate::folds::{nested, with_itself, with_undef};
use crate::identities::{keeps_left, vanishes};
use crate::integer::{fold, overflows, wrapped};
use crate::ranges::{accepted_by, exactly, is_exactly, join, orderings_of, range_of, smear, up_to};
use crate::records::Gives;
use crate::state::{Context, Work, limit};

/// What an instruction equals.
#[derive(Clone, Copy)]
pub struct Finding {
    /// An earlier value, or `NONE`.
    pub same: NodeId,
    /// Otherwise, its range.
    pub low: Word,
    pub high: Word,
}

#[inline]
pub fn equals(same: NodeId) -> Finding {
    Finding { same, low: 0, high: Word::MAX }
}

#[inline]
pub fn within(range: Range) -> Finding {
    Finding { same: NodeId::NONE, low: range.low, high: range.high }
}

#[inline]
pub fn nothing() -> Finding {
    equals(NodeId::NONE)
}

impl Work<'_> {
    /// The identity of `x op y` that looks at how `x` was computed, or `NONE`.
    #[inline]
    fn simplify_nested(&self, operation: Op, x: NodeId, y: NodeId) -> NodeId {
        let inner = self.nodes[x];
        let gives = nested(operation, inner.op);
        if gives == Gives::Nothing {
            return NodeId::NONE;
        }
        let a = self.operand(x, 0);
        let b = self.operand(x, 1);
        let shares_right = self.equal(b, y);
        if !(shares_right || (inner.traits.contains(Traits::COMMUTES) && self.equal(a, y))) {
            return NodeId::NONE;
        }
        let other = if shares_right { a } else { b };
        match gives {
            Gives::Other => other,
            Gives::Left => x,
            _ => y,
        }
    }

    /// A cast that undoes the one before it: the original value, or `NONE`.
    #[inline]
    fn simplify_round_trip(&self, n: NodeId, x: NodeId) -> NodeId {
        let outer = self.nodes[n];
        let inner = self.nodes[x];
        let shrinks_back = outer.op == Op::Trunc && (inner.op == Op::Zext || inner.op == Op::Sext);
        let grows_back = outer.op == Op::Zext && inner.op == Op::Trunc;
        // The other way round would change a pointer's provenance.
        let through_pointer = outer.op == Op::PtrToInt && inner.op == Op::IntToPtr;
        if !(shrinks_back || grows_back || through_pointer) {
            return NodeId::NONE;
        }
        let original = self.operand(x, 0);
        let lossless = !grows_back
            || inner.traits.contains(Traits::NUW)
            || self.values[original].high <= inner.ty.greatest();
        if lossless && self.nodes[original].ty == outer.ty { original } else { NodeId::NONE }
    }

    /// A test of a value that only spells out a condition: that condition, or `NONE`.
    fn simplify_test(&self, operation: Op, x: NodeId, constant: Word) -> NodeId {
        let spelled = self.nodes[x];
        let mut condition = x;
        let mut on_true = exactly(1);
        let mut on_false = exactly(0);
        if spelled.ty != Type::BOOL {
            if !matches!(spelled.op, Op::Zext | Op::Sext | Op::Select) {
                return NodeId::NONE;
            }
            condition = self.operand(x, 0);
            if spelled.op == Op::Sext {
                on_true = exactly(spelled.ty.greatest());
            } else if spelled.op == Op::Select {
                on_true = self.range(self.operand(x, 1));
                on_false = self.range(self.operand(x, 2));
            }
        }
        let literal = on_true.low == on_true.high && on_false.low == on_false.high;
        let follows = match operation {
            Op::Eq => on_true.low == constant && on_false.low != constant,
            Op::Ne => on_true.low != constant && on_false.low == constant,
            _ => on_true.low & 1 == 1 && on_false.low & 1 == 0,
        };
        if literal && follows && self.nodes[condition].ty == Type::BOOL { condition } else { NodeId::NONE }
    }

    /// What the comparison `n` equals.
    #[inline]
    pub fn simplify_comparison(&self, n: NodeId, context: Context) -> Finding {
        let node = self.nodes[n];
        if self.request.full == 0 || node.ty != Type::BOOL {
            return nothing();
        }
        let x = self.operand(n, 0);
        let y = self.operand(n, 1);
        let a = self.known_range(context.fact, x);
        let b = self.known_range(context.fact, y);
        let compared = self.nodes[x].ty;
        let accepted = accepted_by(node.op);
        let mut possible = self.known_orderings(context.fact, x, y);
        let narrowed = a.high - a.low != self.values[x].high - self.values[x].low
            || b.high - b.low != self.values[y].high - self.values[y].low;
        if narrowed || self.wants(Stages::FOLD) {
            possible &= orderings_of(a, b, compared);
        }
        if possible & accepted == 0 || possible & !accepted == 0 {
            return within(exactly(Word::from(possible & accepted != 0)));
        }
        let tests = node.op.is_equality() && compared.is_integer() && (a.low == a.high || b.low == b.high);
        if tests && self.wants(Stages::FOLD) {
            let on_right = b.low == b.high;
            return equals(self.simplify_test(
                node.op,
                if on_right { x } else { y },
                if on_right { b.low } else { a.low },
            ));
        }
        nothing()
    }

    /// How many low bits of the integer `v` are zero, by how it was computed. Less than its width.
    fn low_zeros(&self, v: NodeId) -> u32 {
        let node = self.nodes[v];
        if node.op != Op::Shl && node.op != Op::PtrToInt {
            return 0;
        }
        let source = self.operand(v, node.count - 1);
        let mut zeros = self.values[source].low;
        if node.op == Op::PtrToInt {
            zeros = Word::from(self.details[self.nodes[source].detail].alignment);
        }
        zeros.min(Word::from(node.ty.width() - 1)) as u32
    }

    fn simplify_binary(&self, n: NodeId, x: NodeId, y: NodeId, a: Range, b: Range) -> Finding {
        let node = self.nodes[n];
        let commutes = node.traits.contains(Traits::COMMUTES);
        let gives = if self.equal(x, y) { with_itself(node.op) } else { Gives::Nothing };
        // The identities have their constant on the right.
        let swapped = commutes && a.low == a.high;
        let left = if swapped { y } else { x };
        let left_range = if swapped { b } else { a };
        let right_range = if swapped { a } else { b };
        let mut bits = smear(left_range.high);
        if node.op == Op::And {
            bits &= Word::MAX << self.low_zeros(left);
        }
        if gives == Gives::Zero || vanishes(node.op, left_range, bits, right_range) {
            return within(exactly(0));
        }
        if gives == Gives::One {
            return within(exactly(1));
        }
        if gives == Gives::Left || keeps_left(node.op, node.ty.width(), left_range, bits, right_range) {
            return equals(left);
        }
        let same = self.simplify_nested(node.op, x, y);
        equals(if same.is_none() && commutes { self.simplify_nested(node.op, y, x) } else { same })
    }

    /// What instruction `n` equals, whose operation is arithmetic and no comparison.
    #[inline]
    pub fn simplify_integer(&self, n: NodeId, context: Context) -> Finding {
        let node = self.nodes[n];
        let x = self.operand(n, 0);
        if !(self.wants_full(Stages::FOLD) && node.ty.is_integer() && self.nodes[x].ty.is_integer()) {
            return nothing();
        }
        let y = if node.count > 1 { self.operand(n, 1) } else { x };
        let a = self.known_range(context.fact, x);
        let b = if node.count > 1 { self.known_range(context.fact, y) } else { a };
        let width = self.nodes[x].ty.width();
        // Code that asks whether a value is constant may go on to need it as an immediate.
        if a.low == a.high && b.low == b.high && (node.op != Op::IsConstant || self.is_constant(x)) {
            let c = if node.count > 2 { self.range(self.operand(n, 2)) } else { b };
            let folded = fold(node.op, width, node.ty.width(), a.low, b.low, c.low);
            if c.low == c.high {
                return if folded.defined { within(exactly(folded.bits)) } else { nothing() };
            }
        }
        let gives = with_undef(node.op);
        if gives != Gives::Nothing && (self.nodes[x].op == Op::Undef || self.nodes[y].op == Op::Undef) {
            return within(exactly(if gives == Gives::Zero { 0 } else { node.ty.greatest() }));
        }
        let mut finding = nothing();
        if node.count == 2 && self.nodes[y].ty == self.nodes[x].ty {
            finding = self.simplify_binary(n, x, y, a, b);
        } else if node.op == Op::Trunc && node.ty == Type::BOOL {
            finding.same = self.simplify_test(Op::Trunc, x, 0);
        } else {
            finding.same = self.simplify_round_trip(n, x);
        }
        if finding.same.is_some() || finding.high == 0 || finding.low == 1 {
            return finding;
        }
        within(range_of(node.op, width, node.ty.width(), node.traits.contains(Traits::NUW), a, b))
    }

    fn simplify_select(
        &self,
        n: NodeId,
        condition: NodeId,
        on_true: NodeId,
        test: Range,
        a: Range,
    ) -> Finding {
        let on_false = self.operand(n, 2);
        let b = self.range(on_false);
        if test.low == test.high {
            return equals(if test.low != 0 { on_true } else { on_false });
        }
        // Members of one class will not do: a flag may make one poison where the other is not.
        if on_true == on_false || self.nodes[on_false].op == Op::Poison {
            return equals(on_true);
        }
        if self.nodes[on_true].op == Op::Poison {
            return equals(on_false);
        }
        if self.nodes[n].ty == Type::BOOL && is_exactly(a, 1) && is_exactly(b, 0) {
            return equals(condition);
        }
        within(join(a, b))
    }

    fn simplify_extract(&self, n: NodeId, whole: NodeId) -> Finding {
        let index = self.nodes[n].key;
        let mut aggregate = whole;
        let mut steps = 0;
        while self.nodes[aggregate].op == Op::Insert && steps < limit::LOOK_BACK {
            if self.nodes[aggregate].key == index {
                return equals(self.operand(aggregate, 1));
            }
            aggregate = self.operand(aggregate, 0);
            steps += 1;
        }
        let checked = self.nodes[aggregate].op;
        if !checked.reports_overflow() {
            return nothing();
        }
        let x = self.operand(aggregate, 0);
        let y = self.operand(aggregate, 1);
        if !(self.is_constant(x) && self.is_constant(y)) {
            return nothing();
        }
        let width = self.nodes[x].ty.width();
        let a = self.values[x].low;
        let b = self.values[y].low;
        if index == 0 {
            return within(exactly(wrapped(checked, width, a, b)));
        }
        within(exactly(Word::from(overflows(checked, width, a, b))))
    }

    /// Putting a field back where it came from, into the same aggregate or into poison.
    fn simplify_insert(&self, n: NodeId, aggregate: NodeId, field: NodeId) -> Finding {
        if self.nodes[field].op != Op::Extract || self.nodes[field].key != self.nodes[n].key {
            return nothing();
        }
        let origin = self.operand(field, 0);
        let fits = self.nodes[origin].ty == self.nodes[n].ty
            && (self.nodes[aggregate].op == Op::Poison || self.equal(aggregate, origin));
        equals(if fits { origin } else { NodeId::NONE })
    }

    /// What the GEP `n` equals.
    #[inline]
    pub fn simplify_address(&self, n: NodeId, context: Context) -> Finding {
        let node = self.nodes[n];
        if !self.wants_full(Stages::FOLD) {
            return nothing();
        }
        let base = self.operand(n, 0);
        let mut offsets = Word::from(if node.op == Op::Offset { node.key } else { 0 });
        for k in 1..node.count {
            offsets |= self.values[self.operand(n, k)].high;
        }
        if offsets == 0 && self.nodes[base].ty == node.ty {
            return equals(base);
        }
        let stays_in_object = node.traits.contains(Traits::INBOUNDS)
            && !self.shape.traits.contains(FunctionTraits::NULL_IS_VALID);
        let cannot_wrap = stays_in_object || node.traits.contains(Traits::NUW);
        let not_null =
            node.ty == Type::POINTER && cannot_wrap && self.known_range(context.fact, base).low != 0;
        within(Range { low: Word::from(not_null), high: Word::MAX })
    }

    /// What the mergeable instruction `n` of no other kind equals.
    #[inline]
    pub fn simplify_other(&self, n: NodeId, context: Context) -> Finding {
        let node = self.nodes[n];
        if !self.wants_full(Stages::FOLD) || node.op == Op::Other || node.op == Op::Freeze {
            return nothing();
        }
        let x = self.operand(n, 0);
        let y = if node.count > 1 { self.operand(n, 1) } else { x };
        let a = self.known_range(context.fact, x);
        let from = self.nodes[x].ty;
        match node.op {
            Op::Select => self.simplify_select(n, x, y, a, self.known_range(context.fact, y)),
            Op::Extract => self.simplify_extract(n, x),
            Op::Insert => self.simplify_insert(n, x, y),
            Op::Bitcast => equals(if from == node.ty { x } else { NodeId::NONE }),
            Op::PtrToInt | Op::IntToPtr => {
                // An integer that is zero only here gives a pointer that need not be the constant null.
                let zero = a.high == 0 && node.op == Op::PtrToInt;
                let range =
                    if zero { up_to(0) } else { Range { low: a.low.min(1), high: node.ty.greatest() } };
                Finding { same: self.simplify_round_trip(n, x), low: range.low, high: range.high }
            }
            _ => nothing(),
        }
    }
}
