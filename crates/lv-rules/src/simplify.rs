//! Finds the constant or the earlier value that an instruction equals, or else its range.

use lv_ir::op;
use lv_ir::records::{NONE, Range, Word, stage, traits, ty};

use crate::identities::{gives, keeps_left, nested, vanishes, with_itself, with_undef};
use crate::integer::{evaluate, fold, is_comparison, is_integer, ones, overflows, without_overflow};
use crate::ranges::{accepted_by, exactly, is_exactly, join, orderings_of, range_of, smear, up_to, width_of};
use crate::state::{Work, limit};

/// What an instruction equals.
#[derive(Clone, Copy)]
pub struct Finding {
    /// An earlier value, or `NONE`.
    pub same: u32,
    /// Otherwise, its range.
    pub low: Word,
    pub high: Word,
}

#[inline]
pub fn equals(same: u32) -> Finding {
    Finding { same, low: 0, high: Word::MAX }
}

#[inline]
pub fn within(range: Range) -> Finding {
    Finding { same: NONE, low: range.low, high: range.high }
}

#[inline]
pub fn nothing() -> Finding {
    equals(NONE)
}

impl Work<'_> {
    /// The identity of `x op y` that looks at how `x` was computed, or `NONE`.
    #[inline]
    fn simplify_nested(&self, operation: u32, x: u32, y: u32) -> u32 {
        let inner = self.nodes[x];
        let outcome = nested(operation, inner.op);
        if outcome == gives::NOTHING {
            return NONE;
        }
        let a = self.operand(x, 0);
        let b = self.operand(x, 1);
        let shares_right = self.equal(b, y);
        if !(shares_right || (inner.traits & traits::COMMUTES != 0 && self.equal(a, y))) {
            return NONE;
        }
        let other = if shares_right { a } else { b };
        match outcome {
            gives::OTHER => other,
            gives::LEFT => x,
            _ => y,
        }
    }

    /// A cast that undoes the one before it: the original value, or `NONE`.
    #[inline]
    fn simplify_round_trip(&self, n: u32, x: u32) -> u32 {
        let outer = self.nodes[n];
        let inner = self.nodes[x];
        let shrinks_back = outer.op == op::TRUNC && (inner.op == op::ZEXT || inner.op == op::SEXT);
        let grows_back = outer.op == op::ZEXT && inner.op == op::TRUNC;
        // The other way round would change a pointer's provenance.
        let through_pointer = outer.op == op::PTR_TO_INT && inner.op == op::INT_TO_PTR;
        if !(shrinks_back || grows_back || through_pointer) {
            return NONE;
        }
        let original = self.operand(x, 0);
        let lossless = !grows_back
            || inner.traits & traits::NO_WRAP != 0
            || self.values[original].high <= ones(inner.ty);
        if lossless && self.nodes[original].ty == outer.ty { original } else { NONE }
    }

    /// A test of a value that only spells out a condition: that condition, or `NONE`.
    fn simplify_test(&self, operation: u32, x: u32, constant: Word) -> u32 {
        let spelled = self.nodes[x];
        let mut condition = x;
        let mut on_true = exactly(1);
        let mut on_false = exactly(0);
        if spelled.ty != 1 {
            if !matches!(spelled.op, op::ZEXT | op::SEXT | op::SELECT) {
                return NONE;
            }
            condition = self.operand(x, 0);
            if spelled.op == op::SEXT {
                on_true = exactly(ones(spelled.ty));
            } else if spelled.op == op::SELECT {
                on_true = self.range(self.operand(x, 1));
                on_false = self.range(self.operand(x, 2));
            }
        }
        let literal = on_true.low == on_true.high && on_false.low == on_false.high;
        let follows = match operation {
            op::EQ => on_true.low == constant && on_false.low != constant,
            op::NE => on_true.low != constant && on_false.low == constant,
            _ => on_true.low & 1 == 1 && on_false.low & 1 == 0,
        };
        if literal && follows && self.nodes[condition].ty == 1 { condition } else { NONE }
    }

    fn simplify_comparison(&self, n: u32, x: u32, y: u32, a: Range, b: Range) -> Finding {
        let node = self.nodes[n];
        let compared = self.nodes[x].ty;
        let accepted = accepted_by(node.op);
        let mut possible = self.known_orderings(self.flow[node.block].fact, x, y);
        let narrowed = a.high - a.low != self.values[x].high - self.values[x].low
            || b.high - b.low != self.values[y].high - self.values[y].low;
        if narrowed || self.wants(stage::FOLD) {
            possible &= orderings_of(a, b, compared);
        }
        if possible & accepted == 0 || possible & !accepted == 0 {
            return within(exactly(Word::from(possible & accepted != 0)));
        }
        let tests = node.op <= op::NE && is_integer(compared) && (a.low == a.high || b.low == b.high);
        if tests && self.wants(stage::FOLD) {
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
    fn low_zeros(&self, v: u32) -> u32 {
        let node = self.nodes[v];
        if node.op != op::SHL && node.op != op::PTR_TO_INT {
            return 0;
        }
        let source = self.operand(v, node.count - 1);
        let mut zeros = self.values[source].low;
        if node.op == op::PTR_TO_INT {
            let is_aligned = matches!(self.nodes[source].op, op::ALLOCA | op::ARGUMENT | op::GLOBAL);
            zeros = Word::from(if is_aligned { self.nodes[source].detail } else { 0 });
        }
        zeros.min(Word::from(node.ty - 1)) as u32
    }

    fn simplify_binary(&self, n: u32, x: u32, y: u32, a: Range, b: Range) -> Finding {
        let node = self.nodes[n];
        let commutes = node.traits & traits::COMMUTES != 0;
        let outcome = if self.equal(x, y) { with_itself(node.op) } else { gives::NOTHING };
        // The identities have their constant on the right.
        let swapped = commutes && a.low == a.high;
        let left = if swapped { y } else { x };
        let left_range = if swapped { b } else { a };
        let right_range = if swapped { a } else { b };
        let mut bits = smear(left_range.high);
        if node.op == op::AND {
            bits &= Word::MAX << self.low_zeros(left);
        }
        if outcome == gives::ZERO || vanishes(node.op, left_range, bits, right_range) {
            return within(exactly(0));
        }
        if outcome == gives::ONE {
            return within(exactly(1));
        }
        if outcome == gives::LEFT || keeps_left(node.op, node.ty, left_range, bits, right_range) {
            return equals(left);
        }
        let same = self.simplify_nested(node.op, x, y);
        equals(if same == NONE && commutes { self.simplify_nested(node.op, y, x) } else { same })
    }

    /// An operation from `ADD` to `IS_CONSTANT` on integers, where `a` and `b` are the operands' ranges.
    fn simplify_integer(&self, n: u32, x: u32, y: u32, a: Range, b: Range) -> Finding {
        let node = self.nodes[n];
        let width = self.nodes[x].ty;
        // Code that asks whether a value is constant may go on to need it as an immediate.
        if a.low == a.high && b.low == b.high && (node.op != op::IS_CONSTANT || self.is_constant(x)) {
            let c = if node.count > 2 { self.range(self.operand(n, 2)) } else { b };
            let folded = fold(node.op, width, node.ty, a.low, b.low, c.low);
            if c.low == c.high {
                return if folded.defined { within(exactly(folded.bits)) } else { nothing() };
            }
        }
        let outcome = with_undef(node.op);
        if outcome != gives::NOTHING && (self.nodes[x].op == op::UNDEF || self.nodes[y].op == op::UNDEF) {
            return within(exactly(if outcome == gives::ZERO { 0 } else { ones(node.ty) }));
        }
        let mut finding = nothing();
        if node.count == 2 && self.nodes[y].ty == width {
            finding = self.simplify_binary(n, x, y, a, b);
        } else if node.op == op::TRUNC && node.ty == 1 {
            finding.same = self.simplify_test(op::TRUNC, x, 0);
        } else {
            finding.same = self.simplify_round_trip(n, x);
        }
        if finding.same != NONE || finding.high == 0 || finding.low == 1 {
            return finding;
        }
        within(range_of(node.op, width, node.ty, node.traits & traits::NO_WRAP != 0, a, b))
    }

    fn simplify_select(&self, n: u32, condition: u32, on_true: u32, test: Range, a: Range) -> Finding {
        let on_false = self.operand(n, 2);
        let b = self.range(on_false);
        if test.low == test.high {
            return equals(if test.low != 0 { on_true } else { on_false });
        }
        // Members of one class will not do: a flag may make one poison where the other is not.
        if on_true == on_false || self.nodes[on_false].op == op::POISON {
            return equals(on_true);
        }
        if self.nodes[on_true].op == op::POISON {
            return equals(on_false);
        }
        if self.nodes[n].ty == 1 && is_exactly(a, 1) && is_exactly(b, 0) {
            return equals(condition);
        }
        within(join(a, b))
    }

    fn simplify_extract(&self, n: u32, whole: u32) -> Finding {
        let index = self.nodes[n].detail;
        let mut aggregate = whole;
        let mut steps = 0;
        while self.nodes[aggregate].op == op::INSERT && steps < limit::LOOK_BACK {
            if self.nodes[aggregate].detail == index {
                return equals(self.operand(aggregate, 1));
            }
            aggregate = self.operand(aggregate, 0);
            steps += 1;
        }
        let checked = self.nodes[aggregate].op;
        if checked < op::UADD_OVERFLOW || checked > op::SMUL_OVERFLOW {
            return nothing();
        }
        let x = self.operand(aggregate, 0);
        let y = self.operand(aggregate, 1);
        if !(self.is_constant(x) && self.is_constant(y)) {
            return nothing();
        }
        let width = self.nodes[x].ty;
        let a = self.values[x].low;
        let b = self.values[y].low;
        if index == 0 {
            return within(exactly(evaluate(without_overflow(checked), width, a, b).bits));
        }
        within(exactly(Word::from(overflows(checked, width, a, b))))
    }

    /// Putting a field back where it came from, into the same aggregate or into poison.
    fn simplify_insert(&self, n: u32, aggregate: u32, field: u32) -> Finding {
        if self.nodes[field].op != op::EXTRACT || self.nodes[field].detail != self.nodes[n].detail {
            return nothing();
        }
        let origin = self.operand(field, 0);
        let fits = self.nodes[origin].ty == self.nodes[n].ty
            && (self.nodes[aggregate].op == op::POISON || self.equal(aggregate, origin));
        equals(if fits { origin } else { NONE })
    }

    fn simplify_address(&self, n: u32, base: u32, known: Range) -> Finding {
        let node = self.nodes[n];
        let mut offsets: Word = 0;
        for k in 1..node.count {
            offsets |= self.values[self.operand(n, k)].high;
        }
        let adds_nothing =
            offsets == 0 || (node.traits & traits::FIXED_OFFSET != 0 && self.ranges[node.range].low == 0);
        if adds_nothing && self.nodes[base].ty == node.ty {
            return equals(base);
        }
        let not_null = node.ty == ty::POINTER && node.traits & traits::NO_WRAP != 0 && known.low != 0;
        within(Range { low: Word::from(not_null), high: Word::MAX })
    }

    /// What the mergeable instruction `n` equals. It is no PHI and no load, and it has an operand.
    #[inline]
    pub(crate) fn simplify(&self, n: u32) -> Finding {
        let node = self.nodes[n];
        let fact = self.flow[node.block].fact;
        let x = self.operand(n, 0);
        let y = if node.count > 1 { self.operand(n, 1) } else { x };
        let a = self.known_range(fact, x);
        let b = if node.count > 1 { self.known_range(fact, y) } else { a };
        let from = self.nodes[x].ty;
        if is_comparison(node.op) {
            return if node.ty == 1 { self.simplify_comparison(n, x, y, a, b) } else { nothing() };
        }
        if !self.wants(stage::FOLD) {
            return nothing();
        }
        if node.op <= op::IS_CONSTANT {
            let evaluated = is_integer(node.ty) && is_integer(from);
            return if evaluated { self.simplify_integer(n, x, y, a, b) } else { nothing() };
        }
        match node.op {
            op::SELECT => self.simplify_select(n, x, y, a, b),
            op::GEP => self.simplify_address(n, x, a),
            op::EXTRACT => self.simplify_extract(n, x),
            op::INSERT => self.simplify_insert(n, x, y),
            op::BITCAST => equals(if from == node.ty { x } else { NONE }),
            op::PTR_TO_INT | op::INT_TO_PTR => {
                // An integer that is zero only here gives a pointer that need not be the constant null.
                let zero = a.high == 0 && node.op == op::PTR_TO_INT;
                let range =
                    if zero { up_to(0) } else { Range { low: a.low.min(1), high: ones(width_of(node.ty)) } };
                Finding { same: self.simplify_round_trip(n, x), low: range.low, high: range.high }
            }
            _ => nothing(),
        }
    }
}
