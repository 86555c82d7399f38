//! What a value can be, by the few instructions that compute it and the tests on the way to an edge.

use std::iter::successors;

use super::arithmetic::values_of;
use super::interval::{Interval, Orders};
use crate::{EdgeId, Function, FunctionTraits, Node, NodeId, Op, Traits, Word};

/// Instructions that are followed in a row, while each has one operand that is no literal.
const DEPTH: u32 = 5;
/// Arguments of a PHI that are joined.
const ARGUMENTS: u32 = 4;
/// Edges in a row whose tests are consulted.
const PATH: usize = 3;

/// What something is unless it is poison.
#[derive(Clone, Copy)]
pub struct Values {
    pub range: Interval,
    /// The bits that can be set.
    bits: Word,
}

impl Values {
    fn new(range: Interval, bits: Word) -> Self {
        let range = range.meet(Interval::new(0, bits));
        Self { range, bits: bits & range.bits() }
    }

    fn within(range: Interval) -> Self {
        Self { range, bits: range.bits() }
    }

    fn join(self, other: Self) -> Self {
        Self { range: self.range.join(other.range), bits: self.bits | other.bits }
    }

    pub fn has(self, bits: Word) -> bool {
        self.range.has(bits) && bits & self.bits == bits
    }
}

/// Where values are looked at.
#[derive(Clone, Copy)]
pub struct Point<'a> {
    pub function: &'a Function,
    /// An edge into a block that heads no cycle, and then the end of that block is meant. `NONE` is anywhere.
    pub entered_by: EdgeId,
}

impl Point<'_> {
    pub fn values(self, v: NodeId) -> Values {
        self.follow(v, DEPTH)
    }

    fn follow(self, mut v: NodeId, depth: u32) -> Values {
        let function = self.function;
        if let Some(edge) = function.edges.get(self.entered_by.0 as usize) {
            v = function.row_of(edge).get((v - function.blocks[edge.to].first) as usize).map_or(v, |&v| v);
        }
        let node = &function.nodes[v];
        let detail = &function.details[node.detail];
        let mut range = Interval::stated(detail.low, detail.high, node.ty);
        if node.op == Op::Literal {
            return Values::within(range);
        }
        let computed = if depth == 0 { None } else { self.computed(v, node, depth - 1) };
        range = computed.map_or(range, |computed| range.meet(computed.range));
        // No test on the way to a block is about a value of that block.
        let is_older = |e: &EdgeId| e.is_some() && function.edges[*e].to != node.block;
        let path = successors(Some(self.entered_by).filter(is_older), |&e| self.only_way_to(e)).take(PATH);
        // Even one value is narrowed further: where tests contradict each other, a plan may believe any of them.
        range = path.fold(range, |range, e| self.left_by(e, v, range));
        Values::new(range, computed.map_or(Word::MAX, |computed| computed.bits))
    }

    fn only_way_to(self, e: EdgeId) -> Option<EdgeId> {
        match self.function.incoming_of(&self.function.blocks[self.function.edges[e].from]) {
            &[only] => Some(only),
            _ => None,
        }
    }

    /// What is left of the `range` of `v` once edge `e` is taken.
    ///
    /// A default edge must tell nothing: the same plan may prune the cases that lead where it does.
    fn left_by(self, e: EdgeId, v: NodeId, range: Interval) -> Interval {
        let (function, edge) = (self.function, &self.function.edges[e]);
        let (exit, is_first) =
            (function.terminator_of(edge.from), e == function.blocks[edge.from].first_edge);
        let only = |bits: Option<Word>| bits.map_or(range, |bits| range.meet(Interval::exactly(bits)));
        match (exit.op, function.operands_of(exit)) {
            (Op::Switch, &[tested, ..]) if tested == v && !is_first => only(function.literal(edge.case)),
            (Op::Branch, &[tested, ..]) if tested == v => only(Some(is_first.into())),
            (Op::Branch, &[tested, ..]) if function.nodes[tested].op.is_comparison() => {
                let orders = Orders::of(function.nodes[tested].op, is_first);
                let (other, orders) = match *function.operands_of(&function.nodes[tested]) {
                    [left, right] if left == v => (right, orders),
                    [left, right] if right == v => (left, orders.reversed()),
                    _ => return range,
                };
                let compare = |bits| range.compare(Interval::exactly(bits), orders, function.nodes[v].ty).1;
                function.literal(other).map_or(range, compare)
            }
            _ => range,
        }
    }

    /// What the instruction `v` gives, if its operands tell.
    fn computed(self, v: NodeId, node: &Node, depth: u32) -> Option<Values> {
        let (function, operands) = (self.function, self.function.operands_of(node));
        let variables = || operands.iter().filter(|&&v| function.nodes[v].op != Op::Literal).count();
        let follow = || {
            let depth = if variables() > 1 { depth.min(1) } else { depth };
            move |k: usize| self.follow(operands[k], depth)
        };
        match node.op {
            Op::Phi => {
                let block = &function.blocks[node.block];
                // An argument may stem from an earlier trip of a loop, of which the tests say nothing.
                let earlier = Point { entered_by: EdgeId::NONE, ..self };
                let argument = |&e: &EdgeId| function.operands[function.edges[e].row + (v - block.first)];
                let ways = Some(function.incoming_of(block)).filter(|_| block.incoming <= ARGUMENTS)?;
                ways.iter().map(|e| earlier.follow(argument(e), depth.min(1))).reduce(Values::join)
            }
            Op::Offset => {
                let leaves_null = node.key != 0
                    && node.traits.contains(Traits::INBOUNDS)
                    && !function.traits.contains(FunctionTraits::NULL_IS_VALID);
                leaves_null.then(|| Values::within(Interval::new(1, Word::MAX)))
            }
            _ if !node.ty.is_integer() => None,
            Op::IsConstant => None,
            Op::Expect => Some(self.follow(operands[0], depth)),
            Op::Select => {
                let operand = follow();
                let test = operand(0).range;
                let arms = [(1, 1), (0, 2)].into_iter().filter(|arm| test.has(arm.0));
                Some(arms.map(|arm| operand(arm.1)).fold(Values::within(Interval::EMPTY), Values::join))
            }
            op if op.is_comparison() => {
                let (operand, first) = (follow(), &function.nodes[operands[0]]);
                Some(Values::within(operand(0).range.truths(op, operand(1).range, Orders::all(), first.ty)))
            }
            op if op.is_arithmetic() && function.nodes[operands[0]].ty.is_integer() => {
                let operand = follow();
                let a = operand(0);
                Some(self.arithmetic(node, a, if operands.len() > 1 { operand(1) } else { a }))
            }
            _ => None,
        }
    }

    fn arithmetic(self, node: &Node, mut a: Values, b: Values) -> Values {
        let from = self.function.nodes[self.function.operands[node.first]].ty;
        let positive = Interval::new(0, from.greatest() / 2);
        if node.op == Op::Zext && node.traits.contains(Traits::NNEG) {
            a = Values::new(a.range, a.bits & positive.high);
        }
        if a.range.is_empty() || b.range.is_empty() {
            return Values::within(Interval::EMPTY);
        }
        let third = if node.count > 2 { Interval::of(from) } else { b.range };
        let nuw = node.traits.contains(Traits::NUW);
        let mut range = values_of(node.op, nuw, from, node.ty, [a.range, b.range, third]);
        let keeps_sign = matches!(node.op, Op::Add | Op::Mul) && node.traits.contains(Traits::NSW);
        if keeps_sign && a.range.join(b.range).within(positive) {
            range = range.meet(positive);
        }
        let bits = match (node.op, b.range.value().map(|by| by.min((from.width() - 1).into()))) {
            (Op::And, _) => a.bits & b.bits,
            (Op::Or | Op::Xor, _) => a.bits | b.bits,
            (Op::Zext | Op::Trunc, _) => a.bits,
            (Op::Shl, Some(by)) => a.bits << by,
            (Op::Lshr, Some(by)) => a.bits >> by,
            _ => Word::MAX,
        };
        Values::new(range, bits & node.ty.greatest())
    }
}
