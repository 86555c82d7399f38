//! Conditions known from a dominating branch, switch or assumption.
//!
//! The facts that hold at a point form a list up the dominator tree. A class is marked once any fact
//! mentions it, which spares most values the walk. A mark from a block that doesn't dominate only costs a
//! walk that finds nothing, so the schedule cannot change a result.

use lv_ir::{BlockId, NodeId, Op, Range, Word};

use crate::host::atomic;
use crate::integer::sign_bit;
use crate::ranges::{
    accepted_by, allowed_by, exactly, intersect, is_exactly, mirror, ordering, positive_bound, up_to,
};
use crate::state::{Fact, FactId, Marks, Work, limit};

/// A condition, and the value that it is known to have.
#[derive(Clone, Copy)]
struct Claim {
    condition: NodeId,
    truth: bool,
}

impl Work<'_> {
    #[inline]
    fn class_marks(&self, v: NodeId) -> Marks {
        self.values[self.values[v].class].marks
    }

    /// Whether a fact that holds here may mention `v`.
    #[inline]
    fn is_mentioned(&self, v: NodeId) -> bool {
        self.class_marks(v).contains(Marks::CONSTRAINED)
    }

    /// The range of `v` where `nearest` and the facts above it hold.
    #[inline]
    pub(crate) fn known_range(&self, nearest: FactId, v: NodeId) -> Range {
        let mut range = self.range(v);
        let class = self.values[v].class;
        let mut at = if nearest.is_some() && self.is_mentioned(v) { nearest } else { FactId::NONE };
        let mut steps = 0;
        let mut positive_high = Word::MAX;
        while at.is_some() && steps < limit::FACTS {
            let fact = self.facts[at];
            if fact.condition == class {
                range = exactly(Word::from(fact.truth));
            } else if fact.left == class {
                range = intersect(range, Range { low: fact.low, high: fact.high });
                positive_high = positive_high.min(fact.positive_high);
            } else if fact.summand == class {
                let addend = self.values[fact.addend].low;
                let top = self.nodes[v].ty.greatest();
                let low = fact.low.wrapping_sub(addend) & top;
                range = intersect(range, Range { low, high: fact.high.wrapping_sub(addend) & top });
            }
            at = fact.parent;
            steps += 1;
        }
        if positive_high != Word::MAX && range.high < sign_bit(self.nodes[v].ty.width()) {
            range = intersect(range, up_to(positive_high));
        }
        range
    }

    /// The orderings of `x` and `y` that the facts allow.
    #[inline]
    pub(crate) fn known_orderings(&self, nearest: FactId, x: NodeId, y: NodeId) -> u32 {
        let mut possible = if self.equal(x, y) { ordering::EQUAL } else { ordering::ANY };
        let x_class = self.values[x].class;
        let y_class = self.values[y].class;
        let mut at = if self.is_mentioned(x) || self.is_mentioned(y) { nearest } else { FactId::NONE };
        let mut steps = 0;
        while at.is_some() && steps < limit::FACTS {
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
    pub(crate) fn known_constant(&self, nearest: FactId, v: NodeId) -> NodeId {
        let class = self.values[v].class;
        let pinpointed = self.class_marks(v).contains(Marks::PINPOINTED) && self.nodes[v].ty.is_integer();
        let mut at = if pinpointed { nearest } else { FactId::NONE };
        let mut steps = 0;
        while at.is_some() && steps < limit::FACTS {
            let fact = self.facts[at];
            if fact.condition == class {
                return NodeId(self.shape.instructions + fact.truth);
            }
            if fact.left == class && fact.orderings == ordering::EQUAL && self.is_constant(fact.right) {
                return fact.right;
            }
            at = fact.parent;
            steps += 1;
        }
        NodeId::NONE
    }

    /// Adds the fact that `left` stands in one of `orderings` to `right`, and that the class `condition`
    /// is `truth`. Either part may be `NONE`.
    pub(crate) fn state(
        &mut self,
        b: BlockId,
        condition: NodeId,
        truth: bool,
        left: NodeId,
        right: NodeId,
        orderings: u32,
    ) {
        let parent = self.flow[b].fact;
        let mut fact = Fact {
            low: 0,
            high: 0,
            positive_high: Word::MAX,
            summand: NodeId::NONE,
            addend: NodeId::NONE,
            parent,
            condition,
            truth: u32::from(truth),
            left: NodeId::NONE,
            right,
            orderings,
        };
        // A literal may have to stay what it is, as a field number does, even where nothing can run.
        if left.is_some() && !self.is_constant(left) {
            let allowed = allowed_by(orderings, self.range(right), self.nodes[left].ty);
            let exact = orderings == ordering::EQUAL && self.is_constant(right);
            fact.left = self.values[left].class;
            fact.low = allowed.low;
            fact.high = allowed.high;
            fact.positive_high = positive_bound(orderings, self.range(right), self.nodes[left].ty);
            // `c - '0' < 10` is how a test of both ends of a range is spelled.
            let is_sum = self.nodes[left].op == Op::Add && self.nodes[left].ty.is_integer();
            if is_sum && self.is_constant(self.operand(left, 1)) && !self.is_constant(self.operand(left, 0)) {
                fact.summand = self.values[self.operand(left, 0)].class;
                fact.addend = self.operand(left, 1);
                atomic::or(&mut self.values[fact.summand].marks, Marks::CONSTRAINED);
            }
            atomic::or(
                &mut self.values[fact.left].marks,
                Marks::CONSTRAINED | if exact { Marks::PINPOINTED } else { Marks::empty() },
            );
        }
        if condition.is_some() {
            atomic::or(&mut self.values[condition].marks, Marks::CONSTRAINED | Marks::PINPOINTED);
        }
        let id = FactId(atomic::add(&mut self.tally[0].facts, 1));
        self.facts[id] = fact;
        self.flow[b].fact = id;
    }

    fn state_condition(&mut self, b: BlockId, condition: NodeId, truth: bool) {
        let operation = self.nodes[condition].op;
        let mut left = NodeId::NONE;
        let mut right = NodeId::NONE;
        let mut orderings = ordering::ANY;
        if operation.is_comparison() {
            let x = self.operand(condition, 0);
            let y = self.operand(condition, 1);
            let holding = if truth { accepted_by(operation) } else { ordering::ANY ^ accepted_by(operation) };
            let swapped = self.is_constant(x);
            left = if swapped { y } else { x };
            right = if swapped { x } else { y };
            orderings = if swapped { mirror(holding) } else { holding };
            // An address that is not zero says more as a pointer that is not null.
            let is_nonzero = orderings == accepted_by(Op::Ne) && self.values[right].high == 0;
            if is_nonzero && self.nodes[left].op == Op::PtrToInt {
                left = self.operand(left, 0);
            }
        }
        self.state(b, self.values[condition].class, truth, left, right, orderings);
    }

    /// The condition that `claim` only wraps, in a hint, a negation or a detour through an integer.
    #[inline]
    fn unwrap_claim(&self, claim: Claim) -> Claim {
        let node = self.nodes[claim.condition];
        if !matches!(node.op, Op::Expect | Op::Xor | Op::Trunc) {
            return claim;
        }
        let x = self.operand(claim.condition, 0);
        if node.op != Op::Trunc {
            let negates = node.op == Op::Xor;
            let wraps = !negates || self.values[self.operand(claim.condition, 1)].low == 1;
            return if wraps { Claim { condition: x, truth: claim.truth != negates } } else { claim };
        }
        if self.nodes[x].op != Op::Select {
            return claim;
        }
        let negates =
            self.values[self.operand(x, 1)].high == 0 && is_exactly(self.range(self.operand(x, 2)), 1);
        if negates { Claim { condition: self.operand(x, 0), truth: !claim.truth } } else { claim }
    }

    /// Adds to block `b` the facts, four at most, that follow from `condition` being `truth`.
    pub(crate) fn learn(&mut self, b: BlockId, condition: NodeId, truth: bool) {
        let mut core = Claim { condition, truth };
        for _layer in 0..2 {
            core = self.unwrap_claim(core);
        }
        // A true conjunction, or a false disjunction, decides both its parts.
        let node = self.nodes[core.condition];
        let mut first = NodeId::NONE;
        let mut second = NodeId::NONE;
        if matches!(node.op, Op::And | Op::Or | Op::Select) {
            let y = self.operand(core.condition, 1);
            let z = self.operand(core.condition, node.count - 1);
            let is_and = node.op == Op::And || (node.op == Op::Select && self.values[z].high == 0);
            let is_or = node.op == Op::Or || (node.op == Op::Select && self.values[y].low == 1);
            if (core.truth && is_and) || (!core.truth && is_or) {
                first = self.operand(core.condition, 0);
                second = if core.truth { y } else { z };
            }
        }
        // One call site, since a device inlines each.
        let mut next = Claim { condition, truth };
        while next.condition.is_some() {
            if !self.is_constant(next.condition) {
                self.state_condition(b, next.condition, next.truth);
            }
            if core.condition.is_some() && next.condition != core.condition {
                next = core;
            } else {
                core.condition = NodeId::NONE;
                next = Claim { condition: first, truth: core.truth };
                first = second;
                second = NodeId::NONE;
            }
        }
    }
}
