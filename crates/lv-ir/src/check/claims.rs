//! What a plan claims about the function's values, and which of its blocks can run.
//!
//! The proof of one claim may assume all others: each speaks of a value that was computed earlier in the
//! same run, so the first claim to fail in a run would have had true premises.

use std::cell::{Cell, RefCell};

use super::interval::Interval;
use crate::rejection::{Rejection, require};
use crate::{
    BlockId, Dominators, EdgeId, Function, Node, NodeEdit, NodeId, Op, Outcome, Reason, Table, Word,
};

/// The memory behind [`Claims`].
#[derive(Debug, Default)]
pub struct Tables {
    taken: Table<BlockId, EdgeId>,
    tree: Dominators,
    /// By bound: whether a proof rests on it.
    is_used: Vec<Cell<bool>>,
    /// The used bounds that are still to be proved.
    unproved: RefCell<Vec<usize>>,
}

#[derive(Clone, Copy)]
pub struct Claims<'a> {
    pub outcome: Outcome<'a>,
    pub function: &'a Function,
    /// Over the edges that can be taken.
    pub tree: &'a Dominators,
    tables: &'a Tables,
}

impl<'a> Claims<'a> {
    pub fn new(outcome: Outcome<'a>, tables: &'a mut Tables) -> Result<Self, Rejection> {
        let Outcome { function, plan, .. } = outcome;
        tables.taken.reset(function.blocks.count(), EdgeId::NONE);
        for edit in plan.blocks.iter().filter(|edit| edit.taken.is_some()) {
            let block = &function.blocks[edit.block];
            require(edit.taken - block.first_edge < block.edges, Rejection::OutOfRange)?;
            tables.taken[edit.block] = edit.taken;
        }
        if !plan.edits_flow() && plan.steps.is_empty() {
            // A plan that leaves the branches alone may still count on those that test a constant.
            for (b, block) in function.blocks.ids().zip(function.blocks.iter()) {
                let exit = &function.nodes[block.terminator];
                if let Some(bits) =
                    exit.op.is_test().then(|| constant(outcome, function.operands[exit.first])).flatten()
                {
                    let has_case = |&e: &EdgeId| constant(outcome, function.edges[e].case) == Some(bits);
                    tables.taken[b] = match exit.op {
                        Op::Branch => block.first_edge + u32::from(bits == 0),
                        _ => block.outgoing().skip(1).find(has_case).unwrap_or(block.first_edge),
                    };
                }
            }
        }
        let taken = &tables.taken;
        tables.tree.compute(function.blocks.count(), |b: BlockId| {
            function.incoming_of(&function.blocks[b]).iter().rev().filter_map(|&e| {
                let from = function.edges[e].from;
                (taken[from].is_none() || taken[from] == e).then_some(from)
            })
        });
        tables.is_used.clear();
        tables.is_used.resize(plan.bounds.len(), Cell::new(false));
        tables.unproved.get_mut().clear();
        Ok(Self { outcome, function, tree: &tables.tree, tables })
    }

    /// The only edge that block `b` takes, or `NONE`.
    #[inline]
    pub fn taken(&self, b: BlockId) -> EdgeId {
        self.tables.taken[b]
    }

    /// Whether a run can take edge `e`.
    #[inline]
    pub fn is_taken(&self, e: EdgeId) -> bool {
        let from = self.function.edges[e].from;
        self.tree.reaches(from) && (self.taken(from).is_none() || self.taken(from) == e)
    }

    /// The edges by which a run can enter block `b`.
    pub fn ways_into(&self, b: BlockId) -> impl Iterator<Item = EdgeId> {
        self.function.incoming_of(&self.function.blocks[b]).iter().copied().filter(|&e| self.is_taken(e))
    }

    /// Whether a run can get to instruction `n`.
    #[inline]
    pub fn runs(&self, n: NodeId) -> bool {
        self.tree.reaches(self.function.nodes[n].block)
    }

    /// Whether every run has computed `v` when it gets to instruction `n`.
    #[inline]
    pub fn precedes(&self, v: NodeId, n: NodeId) -> bool {
        let (above, below) = (self.function.nodes[v].block, self.function.nodes[n].block);
        above.is_none() || if above == below { v < n } else { self.tree.dominates(above, below) }
    }

    #[inline]
    fn by_reason(&self, v: NodeId, reason: Reason) -> NodeId {
        self.outcome.edit(v).filter(|edit| edit.reason == reason).map_or(v, |edit| edit.via)
    }

    /// What `v` simplifies to. That is never more poisonous, so all that is known of it holds for `v`.
    #[inline]
    pub fn simplified(&self, v: NodeId) -> NodeId {
        self.by_reason(v, Reason::Simplified)
    }

    /// The instruction that the simplified `v` repeats. Either may be poison where the other is not.
    #[inline]
    pub fn leader(&self, v: NodeId) -> NodeId {
        self.by_reason(v, Reason::Repeated)
    }

    /// Operand `k` of `node`, simplified.
    #[inline]
    pub fn operand(&self, node: &Node, k: u32) -> NodeId {
        self.simplified(self.function.operands[node.first + k])
    }

    /// What edge `e` passes to `phi`, simplified.
    #[inline]
    pub fn argument(&self, e: EdgeId, phi: NodeId) -> NodeId {
        let edge = &self.function.edges[e];
        self.simplified(self.function.operands[edge.row + (phi - self.function.blocks[edge.to].first)])
    }

    #[inline]
    pub fn constant(&self, v: NodeId) -> Option<Word> {
        constant(self.outcome, v)
    }

    /// Whether the simplified `x` and `y` are equal unless one is poison.
    #[inline]
    pub fn agree(&self, x: NodeId, y: NodeId) -> bool {
        x == y
            || self.leader(x) == self.leader(y)
            || (self.function.nodes[x].ty == self.function.nodes[y].ty
                && self.constant(x).is_some_and(|bits| self.constant(y) == Some(bits)))
    }

    /// The values that the function declares for `node`.
    #[inline]
    pub fn declared(&self, node: &Node) -> Interval {
        let detail = &self.function.details[node.detail];
        if node.op == Op::Poison {
            Interval::EMPTY
        } else {
            Interval::stated(detail.low, detail.high, node.ty)
        }
    }

    /// The values of the simplified `v`. If a bound says them, that is then to be proved.
    pub fn values(&self, v: NodeId) -> Interval {
        let (node, bounds) = (&self.function.nodes[v], &self.outcome.plan.bounds);
        if node.block.is_none() {
            return self.declared(node);
        }
        if let Some(bits) = self.constant(v) {
            return Interval::exactly(bits);
        }
        let Ok(index) = bounds.binary_search_by_key(&v, |bound| bound.node) else {
            return self.declared(node);
        };
        if !self.tables.is_used[index].replace(true) {
            self.tables.unproved.borrow_mut().push(index);
        }
        Interval::stated(bounds[index].low, bounds[index].high, node.ty)
    }

    /// An instruction whose bound is used and not proved yet, and that bound.
    pub fn next_unproved(&self) -> Option<(NodeId, Interval)> {
        let bound = &self.outcome.plan.bounds[self.tables.unproved.borrow_mut().pop()?];
        Some((bound.node, Interval::stated(bound.low, bound.high, self.function.nodes[bound.node].ty)))
    }
}

#[inline]
fn constant(outcome: Outcome, v: NodeId) -> Option<Word> {
    if let Some(&NodeEdit { reason, bits, .. }) = outcome.edit(v) {
        return (reason == Reason::Evaluated).then_some(bits);
    }
    let node = outcome.function.nodes.get(v.0 as usize).filter(|node| node.block.is_none())?;
    let detail = &outcome.function.details[node.detail];
    (detail.low == detail.high).then_some(detail.low)
}
