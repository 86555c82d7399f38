//! What the branches, switches and assumptions above an instruction say about its operands.

use std::collections::VecDeque;

use super::claims::Claims;
use super::interval::{Interval, Orders};
use crate::{BlockId, EdgeId, NodeId, Op, Table, Type};

/// Something that every run passes on its way to some point.
#[derive(Clone, Copy, Debug)]
enum Source {
    Edge(EdgeId),
    Assume(NodeId),
}

/// A source, and the index of the next one further up.
#[derive(Clone, Copy, Debug)]
struct Guard {
    source: Source,
    /// It holds in the blocks that this one dominates.
    block: BlockId,
    next: usize,
}

#[derive(Clone, Copy, Debug)]
struct BlockGuards {
    /// The nearest at its start.
    nearest: usize,
    /// Its own assumptions are those from `first` to before `end`.
    first: usize,
    end: usize,
}

const NO_GUARD: usize = usize::MAX;
/// How many guards count as near, and how many far ones are remembered. Both exceed what the solver consults.
const NEAR: usize = 64;

/// The guards of one function, listed when a proof first needs one.
#[derive(Debug, Default)]
pub struct Guards {
    guards: Vec<Guard>,
    blocks: Table<BlockId, BlockGuards>,
    preorder: Vec<BlockId>,
    /// The far guards that told the latest proofs something. The solver does not count a test that it has
    /// decided, so any number of those may lie between such a guard and the many claims that rest on it.
    far: VecDeque<usize>,
}

/// What is known about two simplified values at one point.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Known {
    pub x: NodeId,
    pub y: NodeId,
    pub of_x: Interval,
    pub of_y: Interval,
    /// How `x` may stand to `y`.
    pub orders: Orders,
}

impl Guards {
    /// Must come before the first proof about another function or plan.
    pub fn forget(&mut self) {
        self.blocks.clear();
    }

    fn list(&mut self, claims: &Claims) {
        let (function, tree) = (claims.function, claims.tree);
        self.guards.clear();
        self.far.clear();
        self.blocks.reset(function.blocks.count(), BlockGuards { nearest: NO_GUARD, first: 0, end: 0 });
        self.preorder.clear();
        self.preorder.resize(tree.size(BlockId::ENTRY) as usize, BlockId::ENTRY);
        for b in function.blocks.ids().filter(|&b| tree.reaches(b)) {
            self.preorder[tree.order(b) as usize] = b;
        }
        for &b in &self.preorder {
            let parent = tree.parent(b);
            let mut nearest = NO_GUARD;
            if parent.is_some() {
                let above = self.blocks[parent];
                nearest = if above.first == above.end { above.nearest } else { above.end - 1 };
                if function.terminator_of(parent).op.is_test() {
                    let mut ways =
                        claims.ways_into(b).filter(|&e| !tree.dominates(b, function.edges[e].from));
                    if let (Some(e), None) = (ways.next(), ways.next()) {
                        self.guards.push(Guard { source: Source::Edge(e), block: b, next: nearest });
                        nearest = self.guards.len() - 1;
                    }
                }
            }
            let (first, mut next) = (self.guards.len(), nearest);
            if function.assumes != 0 {
                for n in function.blocks[b].body().filter(|&n| function.nodes[n].op == Op::Assume) {
                    self.guards.push(Guard { source: Source::Assume(n), block: b, next });
                    next = self.guards.len() - 1;
                }
            }
            self.blocks[b] = BlockGuards { nearest, first, end: self.guards.len() };
        }
    }

    fn nearest(&self, b: BlockId, n: NodeId) -> usize {
        let BlockGuards { nearest, first, end } = self.blocks[b];
        let is_before = |guard: &Guard| matches!(guard.source, Source::Assume(assume) if assume < n);
        self.guards[first..end].partition_point(is_before).checked_sub(1).map_or(nearest, |own| first + own)
    }

    /// Whether `goal` holds for `x` and `y` at instruction `n`. Takes in one guard after another, from the
    /// nearest, until it does.
    pub fn prove(
        &mut self,
        claims: &Claims,
        n: NodeId,
        [x, y]: [NodeId; 2],
        goal: impl Fn(&Known) -> bool,
    ) -> bool {
        let of_x = claims.values(x);
        let (of_y, agree) = if x == y { (of_x, true) } else { (claims.values(y), claims.agree(x, y)) };
        let known = Known { x, y, of_x, of_y, orders: if agree { Orders::EQUAL } else { Orders::all() } };
        if goal(&known) {
            return true;
        }
        if self.blocks.is_empty() {
            self.list(claims);
        }
        let positives = [x, y].map(|v| Interval::of(claims.function.nodes[v].ty));
        let mut learner = Learner { claims, known, leaders: [x, y].map(|v| claims.leader(v)), positives };
        let b = claims.function.nodes[n].block;
        let (mut at, mut passed) = (self.nearest(b, n), 0);
        while let Some(&guard) = self.guards.get(at) {
            if passed == NEAR {
                // Guards are in preorder, so an earlier one of a dominator is above this one.
                let earlier = self.far.iter().filter(|&&far| far < at).map(|&far| self.guards[far]);
                let mut above = earlier.filter(|far| claims.tree.dominates(far.block, b));
                if above.any(|far| learner.gains_from(far.source) && goal(&learner.known)) {
                    return true;
                }
            }
            if learner.gains_from(guard.source) {
                if passed >= NEAR {
                    self.far.truncate(NEAR - 1);
                    self.far.push_front(at);
                }
                if goal(&learner.known) {
                    return true;
                }
            }
            (at, passed) = (guard.next, passed + 1);
        }
        false
    }
}

struct Learner<'a> {
    claims: &'a Claims<'a>,
    known: Known,
    leaders: [NodeId; 2],
    /// The values that each can have if it is not negative, which a later guard may tell.
    positives: [Interval; 2],
}

impl Learner<'_> {
    /// How many negations, hints and conjunctions are looked through.
    const DEPTH: u32 = 3;

    /// Takes in `source`, and tells whether more is known for it.
    fn gains_from(&mut self, source: Source) -> bool {
        let before = self.known;
        self.pass(source);
        self.known != before
    }

    fn pass(&mut self, source: Source) {
        let (claims, function) = (self.claims, self.claims.function);
        match source {
            Source::Assume(n) => self.learn(claims.operand(&function.nodes[n], 0), true, Self::DEPTH),
            Source::Edge(e) => {
                let edge = &function.edges[e];
                let (exit, is_first) =
                    (function.terminator_of(edge.from), e == function.blocks[edge.from].first_edge);
                if exit.op == Op::Branch {
                    self.learn(claims.operand(exit, 0), is_first, Self::DEPTH);
                } else if !is_first {
                    self.relate(claims.operand(exit, 0), edge.case, Orders::EQUAL);
                }
            }
        }
    }

    /// Takes in that `condition` is `truth`, and not poison.
    fn learn(&mut self, condition: NodeId, truth: bool, depth: u32) {
        let (claims, node) = (self.claims, &self.claims.function.nodes[condition]);
        self.narrow(condition, |values| values.meet(Interval::exactly(truth.into())));
        let operand = |k| claims.operand(node, k);
        if node.op.is_comparison() {
            return self.relate(operand(0), operand(1), Orders::of(node.op, truth));
        }
        let Some(depth) = depth.checked_sub(1) else { return };
        let is = |v, bit: bool| claims.constant(v) == Some(bit.into());
        let other = match node.op {
            Op::Expect => return self.learn(operand(0), truth, depth),
            Op::Xor if is(operand(1), true) => return self.learn(operand(0), !truth, depth),
            Op::Trunc => {
                let wide = &claims.function.nodes[operand(0)];
                if wide.op == Op::Select
                    && is(claims.operand(wide, 1), false)
                    && is(claims.operand(wide, 2), true)
                {
                    self.learn(claims.operand(wide, 0), !truth, depth);
                }
                return;
            }
            Op::And if truth => operand(1),
            Op::Or if !truth => operand(1),
            Op::Select if truth && is(operand(2), false) => operand(1),
            Op::Select if !truth && is(operand(1), true) => operand(2),
            _ => return,
        };
        self.learn(operand(0), truth, depth);
        self.learn(other, truth, depth);
    }

    fn relate(&mut self, left: NodeId, right: NodeId, orders: Orders) {
        let claims = self.claims;
        for (v, other, is_reversed) in [(left, right, false), (right, left, true)] {
            let (node, orders) =
                (&claims.function.nodes[v], || if is_reversed { orders.reversed() } else { orders });
            if node.op == Op::PtrToInt
                && claims.constant(other) == Some(0)
                && !orders().contains(Orders::EQUAL)
            {
                self.narrow(claims.operand(node, 0), |values| {
                    values.meet(Interval::stated(1, 3, Type::POINTER))
                });
            }
            if node.op == Op::Add
                && node.ty.is_integer()
                && let Some(addend) = claims.constant(claims.operand(node, 1))
            {
                let sums = || Interval::of(node.ty).compare(claims.values(other), orders(), node.ty).1;
                self.narrow(claims.operand(node, 0), |values| values.meet(sums().less(addend, node.ty)));
            }
            let leader = claims.leader(v);
            if !self.leaders.contains(&leader) {
                continue;
            }
            self.narrow(v, |values| values.compare(claims.values(other), orders(), node.ty).1);
            if leader == self.leaders[0] && claims.agree(other, self.known.y) {
                self.known.orders &= orders();
            }
            if leader == self.leaders[1] && claims.agree(other, self.known.x) {
                self.known.orders &= orders().reversed();
            }
        }
    }

    fn narrow(&mut self, v: NodeId, narrowed: impl Fn(Interval) -> Interval) {
        let leader = self.claims.leader(v);
        let ty = self.claims.function.nodes[v].ty;
        for (k, values) in [&mut self.known.of_x, &mut self.known.of_y].into_iter().enumerate() {
            if self.leaders[k] == leader {
                self.positives[k] = narrowed(self.positives[k].halves(ty)[0]);
                *values = narrowed(*values);
                if values.halves(ty)[1].is_empty() {
                    *values = values.meet(self.positives[k]);
                }
            }
        }
    }
}
