//! Conditions known from a dominating branch, switch or assumption.
//!
//! The facts that hold at a point form a list up the dominator tree. A class is marked once any fact
//! mentions it, which spares most values the walk. A mark from a block that doesn't dominate only costs a
//! walk that finds nothing, so the schedule cannot change a result.

use lv_ir::op;
use lv_ir::records::{NONE, Range, Word};

use crate::host::atomic;
use crate::integer::{is_comparison, is_integer};
use crate::ranges::{accepted_by, allowed_by, exactly, intersect, mirror, ordering};
use crate::state::{Fact, Work, limit, mark};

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
        if left != NONE {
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
        }
        self.state(b, self.values[condition].class, truth, left, right, orderings);
    }

    /// Adds to block `b` the facts, three at most, that follow from `condition` being `truth`.
    pub(crate) fn learn(&mut self, b: u32, condition: u32, truth: bool) {
        let node = self.nodes[condition];
        let mut first = NONE;
        let mut second = NONE;
        let mut parts_are = truth;
        if matches!(node.op, op::AND | op::OR | op::XOR | op::SELECT | op::EXPECT) {
            let x = self.operand(condition, 0);
            let y = self.operand(condition, 1);
            let z = self.operand(condition, node.count - 1);
            let is_and = node.op == op::AND || (node.op == op::SELECT && self.values[z].high == 0);
            if node.op == op::EXPECT || (node.op == op::XOR && self.values[y].low == 1) {
                first = x;
                parts_are = truth == (node.op == op::EXPECT);
            } else if (truth && is_and) || (!truth && node.op == op::OR) {
                first = x;
                second = y;
            } else if node.op == op::SELECT && !truth && self.values[y].low == 1 {
                first = x;
                second = z;
            }
        }
        // One call site, since a device inlines each.
        let mut next = condition;
        let mut next_is = truth;
        while next != NONE {
            if !self.is_constant(next) {
                self.state_condition(b, next, next_is);
            }
            next = first;
            next_is = parts_are;
            first = second;
            second = NONE;
        }
    }
}
