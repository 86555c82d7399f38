//! Conditions known from a dominating branch, switch or assumption.
//!
//! The facts that hold at a point form a list up the dominator tree. A class is marked once any fact
//! mentions it, which spares most values the walk. A mark from a block that doesn't dominate only costs a
//! walk that finds nothing, so the schedule cannot change a result.

use lv_ir::op;
use lv_ir::records::{NONE, Range, Word};

use crate::host::atomic;
use crate::integer::{is_comparison, is_integer};
use crate::ranges::{accepted_by, allowed_by, exactly, intersect, is_exactly, mirror, ordering};
use crate::state::{Fact, Work, limit, mark};

/// A condition, and the value that it is known to have.
#[derive(Clone, Copy)]
struct Claim {
    condition: u32,
    truth: bool,
}

impl Work<'_> {
    #[inline]
    fn class_marks(&self, v: u32) -> u32 {
        self.values[self.values[v].class].marks
    }

    /// Whether a fact that holds here may mention `v`.
    #[inline]
    fn is_mentioned(&self, v: u32) -> bool {
        self.class_marks(v) & mark::CONSTRAINED != 0
    }

    /// The range of `v` where `nearest` and the facts above it hold.
    #[inline]
    pub(crate) fn known_range(&self, nearest: u32, v: u32) -> Range {
        let mut range = self.range(v);
        let class = self.values[v].class;
        let mut at = if nearest != NONE && self.is_mentioned(v) { nearest } else { NONE };
        let mut steps = 0;
        while at != NONE && steps < limit::FACTS {
            let fact = self.facts[at];
            if fact.condition == class {
                range = exactly(Word::from(fact.truth));
            } else if fact.left == class {
                range = intersect(range, Range { low: fact.low, high: fact.high });
            }
            at = fact.parent;
            steps += 1;
        }
        range
    }

    /// The orderings of `x` and `y` that the facts allow.
    #[inline]
    pub(crate) fn known_orderings(&self, nearest: u32, x: u32, y: u32) -> u32 {
        let mut possible = if self.equal(x, y) { ordering::EQUAL } else { ordering::ANY };
        let x_class = self.values[x].class;
        let y_class = self.values[y].class;
        let mut at = if self.is_mentioned(x) || self.is_mentioned(y) { nearest } else { NONE };
        let mut steps = 0;
        while at != NONE && steps < limit::FACTS {
            let fact = self.facts[at];
            let straight = fact.left == x_class;
            if (straight || fact.left == y_class) && self.equal(fact.right, if straight { y } else { x }) {
                possible &= if straight { fact.orderings } else { mirror(fact.orderings) };
            }
            at = fact.parent;
            steps += 1;
        }
        possible
    }

    /// The constant node that the facts make of the integer `v`, or `NONE`.
    #[inline]
    pub(crate) fn known_constant(&self, nearest: u32, v: u32) -> u32 {
        let class = self.values[v].class;
        let pinpointed = self.class_marks(v) & mark::PINPOINTED != 0 && is_integer(self.nodes[v].ty);
        let mut at = if pinpointed { nearest } else { NONE };
        let mut steps = 0;
        while at != NONE && steps < limit::FACTS {
            let fact = self.facts[at];
            if fact.condition == class {
                return self.shape.instructions + fact.truth;
            }
            if fact.left == class && fact.orderings == ordering::EQUAL && self.is_constant(fact.right) {
                return fact.right;
            }
            at = fact.parent;
            steps += 1;
        }
        NONE
    }

    /// Adds the fact that `left` stands in one of `orderings` to `right`, and that the class `condition`
    /// is `truth`. Either part may be `NONE`.
    pub(crate) fn state(
        &mut self,
        b: u32,
        condition: u32,
        truth: bool,
        left: u32,
        right: u32,
        orderings: u32,
    ) {
        let parent = self.flow[b].fact;
        let mut fact = Fact {
            low: 0,
            high: 0,
            parent,
            condition,
            truth: u32::from(truth),
            left: NONE,
            right,
            orderings,
        };
        // A literal may have to stay what it is, as a field number does, even where nothing can run.
        if left != NONE && !self.is_constant(left) {
            let allowed = allowed_by(orderings, self.range(right), self.nodes[left].ty);
            let exact = orderings == ordering::EQUAL && self.is_constant(right);
            fact.left = self.values[left].class;
            fact.low = allowed.low;
            fact.high = allowed.high;
            atomic::or(
                &mut self.values[fact.left].marks,
                mark::CONSTRAINED | if exact { mark::PINPOINTED } else { 0 },
            );
        }
        if condition != NONE {
            atomic::or(&mut self.values[condition].marks, mark::CONSTRAINED | mark::PINPOINTED);
        }
        let id = atomic::add(&mut self.tally[0].facts, 1);
        self.facts[id] = fact;
        self.flow[b].fact = id;
    }

    fn state_condition(&mut self, b: u32, condition: u32, truth: bool) {
        let operation = self.nodes[condition].op;
        let mut left = NONE;
        let mut right = NONE;
        let mut orderings = ordering::ANY;
        if is_comparison(operation) {
            let x = self.operand(condition, 0);
            let y = self.operand(condition, 1);
            let holding = if truth { accepted_by(operation) } else { ordering::ANY ^ accepted_by(operation) };
            let swapped = self.is_constant(x);
            left = if swapped { y } else { x };
            right = if swapped { x } else { y };
            orderings = if swapped { mirror(holding) } else { holding };
            // An address that is not zero says more as a pointer that is not null.
            let is_nonzero = orderings == accepted_by(op::NE) && self.values[right].high == 0;
            if is_nonzero && self.nodes[left].op == op::PTR_TO_INT {
                left = self.operand(left, 0);
            }
        }
        self.state(b, self.values[condition].class, truth, left, right, orderings);
    }

    /// The condition that `claim` only wraps, in a hint, a negation or a detour through an integer.
    #[inline]
    fn unwrap_claim(&self, claim: Claim) -> Claim {
        let node = self.nodes[claim.condition];
        if !matches!(node.op, op::EXPECT | op::XOR | op::TRUNC) {
            return claim;
        }
        let x = self.operand(claim.condition, 0);
        if node.op != op::TRUNC {
            let negates = node.op == op::XOR;
            let wraps = !negates || self.values[self.operand(claim.condition, 1)].low == 1;
            return if wraps { Claim { condition: x, truth: claim.truth != negates } } else { claim };
        }
        if self.nodes[x].op != op::SELECT {
            return claim;
        }
        let negates =
            self.values[self.operand(x, 1)].high == 0 && is_exactly(self.range(self.operand(x, 2)), 1);
        if negates { Claim { condition: self.operand(x, 0), truth: !claim.truth } } else { claim }
    }

    /// Adds to block `b` the facts, four at most, that follow from `condition` being `truth`.
    pub(crate) fn learn(&mut self, b: u32, condition: u32, truth: bool) {
        let mut core = Claim { condition, truth };
        for _layer in 0..2 {
            core = self.unwrap_claim(core);
        }
        // A true conjunction, or a false disjunction, decides both its parts.
        let node = self.nodes[core.condition];
        let mut first = NONE;
        let mut second = NONE;
        if matches!(node.op, op::AND | op::OR | op::SELECT) {
            let y = self.operand(core.condition, 1);
            let z = self.operand(core.condition, node.count - 1);
            let is_and = node.op == op::AND || (node.op == op::SELECT && self.values[z].high == 0);
            let is_or = node.op == op::OR || (node.op == op::SELECT && self.values[y].low == 1);
            if (core.truth && is_and) || (!core.truth && is_or) {
                first = self.operand(core.condition, 0);
                second = if core.truth { y } else { z };
            }
        }
        // One call site, since a device inlines each.
        let mut next = Claim { condition, truth };
        while next.condition != NONE {
            if !self.is_constant(next.condition) {
                self.state_condition(b, next.condition, next.truth);
            }
            if core.condition != NONE && next.condition != core.condition {
                next = core;
            } else {
                core.condition = NONE;
                next = Claim { condition: first, truth: core.truth };
                first = second;
                second = NONE;
            }
        }
    }
}
