//! Finds the edges that decide the branch of the block that they enter. Each edge is examined alone.

use lv_ir::{BlockId, BlockTraits, EdgeId, FunctionTraits, NodeId, Op, Range, Thread, Traits, Word};

use crate::classes::hash_node;
use crate::integer::fold_plain;
use crate::ranges::{accepted_by, allowed_by, exactly, intersect, mirror, ordering, orderings_of, up_to};
use crate::state::{Work, limit};

/// Most instructions that generate code in one copy of a block.
const COPY_BUDGET: u32 = 3;

/// Above so many blocks, one in eight sits a round out. A value needs a PHI for each copied block that it
/// passes on its way down the dominator tree, so runs of those must be short.
const MANY_BLOCKS: u32 = 256;

impl Work<'_> {
    /// The one operand of `v` that is no literal, if `v` is poison whenever that is. Else `NONE`.
    #[inline]
    pub(crate) fn variable_of(&self, v: NodeId) -> NodeId {
        let node = self.nodes[v];
        if !node.ty.is_integer()
            || !(node.op.is_operator() || node.op.is_cast() || matches!(node.op, Op::Select | Op::Expect))
        {
            return NodeId::NONE;
        }
        let x = self.operand_of(v, 0);
        let y = self.operand_of(v, 1.min(node.count - 1));
        let z = self.operand_of(v, node.count - 1);
        if node.count == 1 || (self.nodes[y].op == Op::Literal && self.nodes[z].op == Op::Literal) {
            return x;
        }
        if node.count == 2 && self.nodes[x].op == Op::Literal { y } else { NodeId::NONE }
    }

    /// The range of `v` when its variable operand `variable` is within `given`.
    pub(crate) fn range_given(&self, v: NodeId, variable: NodeId, given: Range) -> Range {
        let node = self.nodes[v];
        let x = self.operand_of(v, 0);
        let y = self.operand_of(v, 1.min(node.count - 1));
        let from = self.nodes[x].ty;
        let a = if x == variable { given } else { exactly(self.details[self.nodes[x].detail].low) };
        let b = if y == variable { given } else { exactly(self.details[self.nodes[y].detail].low) };
        let any = up_to(node.ty.greatest());
        if node.op.is_comparison() {
            let possible = orderings_of(a, b, from);
            let accepted = accepted_by(node.op);
            return Range {
                low: Word::from(possible & !accepted == 0),
                high: Word::from(possible & accepted != 0),
            };
        }
        if given.low != given.high || !from.is_integer() {
            return any;
        }
        if node.op == Op::Select {
            return if given.low != 0 {
                b
            } else {
                exactly(self.details[self.nodes[self.operand_of(v, 2)].detail].low)
            };
        }
        let folded = fold_plain(node.op, from.width(), node.ty.width(), a.low, b.low);
        if node.op == Op::Expect {
            a
        } else if folded.defined {
            exactly(folded.bits)
        } else {
            any
        }
    }

    /// What taking edge `e` says about `v`, which was within `range`.
    #[inline]
    fn narrow_by_edge(&self, e: EdgeId, v: NodeId, range: Range) -> Range {
        let edge = self.edges[e];
        let tested = self.tested_by(edge.from);
        let source = self.blocks[edge.from];
        if tested.is_none() {
            return range;
        }
        if self.nodes[source.terminator].op == Op::Switch {
            let is_case = tested == v && e != source.first_edge && self.nodes[v].ty.is_integer();
            return if is_case { exactly(self.details[self.nodes[edge.case].detail].low) } else { range };
        }
        let truth = e == source.first_edge;
        let comparison = self.nodes[tested].op;
        if tested == v || !comparison.is_comparison() {
            return if tested == v { exactly(Word::from(truth)) } else { range };
        }
        let x = self.operand_of(tested, 0);
        let y = self.operand_of(tested, 1);
        let other = self.nodes[if x == v { y } else { x }];
        if (x != v && y != v) || other.op != Op::Literal {
            return range;
        }
        let holding = if truth { accepted_by(comparison) } else { ordering::ANY ^ accepted_by(comparison) };
        let orderings = if x == v { holding } else { mirror(holding) };
        intersect(range, allowed_by(orderings, exactly(self.details[other.detail].low), other.ty))
    }

    /// What edge `e`, and the only way that leads to it, say about `v`, which was within `range`.
    #[inline]
    fn narrow_by_path(&self, e: EdgeId, v: NodeId, range: Range) -> Range {
        let mut narrowed = range;
        let mut at = e;
        let mut steps = 0;
        while at.is_some() && steps < limit::PATH {
            narrowed = self.narrow_by_edge(at, v, narrowed);
            let source = self.blocks[self.edges[at].from];
            at = if source.incoming == 1 { self.incoming[source.first_incoming] } else { EdgeId::NONE };
            steps += 1;
        }
        narrowed
    }

    /// The value `depth` variable operands below `top`, or `NONE`.
    #[inline]
    fn below(&self, top: NodeId, depth: u32) -> NodeId {
        let mut v = top;
        let mut steps = 0;
        while v.is_some() && steps < depth {
            v = self.variable_of(v);
            steps += 1;
        }
        v
    }

    /// The edge by which the target of `e` is left when it is entered by `e`, or `NONE`.
    fn decided_edge(&self, e: EdgeId) -> EdgeId {
        let edge = self.edges[e];
        let block = self.blocks[edge.to];
        let tested = self.tested_by(edge.to);
        let mut range = up_to(0);
        let mut variable = NodeId::NONE;
        for depth in (0..limit::CONDITION).rev() {
            let v = self.below(tested, depth);
            if v.is_none() {
                continue;
            }
            let mut known = v;
            if v - block.first < block.phis {
                known = self.operands[edge.row + (v - block.first)];
            }
            range = if variable.is_some() {
                self.range_given(v, variable, range)
            } else {
                self.bounds_of(known).range()
            };
            if range.low != range.high && self.nodes[known].block != edge.to {
                range = self.narrow_by_path(e, known, range);
            }
            variable = v;
        }
        let is_decided = range.low == range.high && self.nodes[tested].ty.is_integer();
        if is_decided { self.edge_for(edge.to, range.low) } else { EdgeId::NONE }
    }

    /// Whether edges may be taken past the test that ends block `b`, as far as its size and its place tell.
    #[inline]
    fn may_pass(&self, b: BlockId) -> bool {
        let block = self.blocks[b];
        let forbidding =
            FunctionTraits::FIXED_FLOW | FunctionTraits::KEEP_BRANCHES | FunctionTraits::CONVERGENT;
        // A loop's header has its last edge from a later block. Past it, the loop would have two entries.
        block.incoming > 1
            && self.nodes[block.terminator].op.is_test()
            && block.terminator - block.first <= limit::COPIED
            && self.edges[self.incoming[block.first_incoming + block.incoming - 1]].from < b
            && !block.traits.intersects(BlockTraits::PAD | BlockTraits::UNREACHED)
            && !self.shape.traits.intersects(forbidding)
    }

    /// How many instructions of a copy of block `b` generate code; `u32::MAX` if it must not be copied.
    fn copy_cost(&self, b: BlockId) -> u32 {
        let block = self.blocks[b];
        let mut cost = 0;
        let mut condition = self.tested_by(b);
        for k in (block.phis..block.terminator - block.first).rev() {
            let n = block.first + k;
            let node = self.nodes[n];
            if node.traits.contains(Traits::UNIQUE) {
                return u32::MAX;
            }
            // What only serves the test is left out of the copy, or becomes a constant there.
            if n == condition {
                condition = self.variable_of(n);
            } else if node.op != Op::Lifetime && node.op != Op::Assume {
                cost += 1;
            }
        }
        cost
    }

    /// The edge by which `e` may go on past its target, or `NONE`.
    #[inline]
    fn way_past(&self, e: EdgeId) -> EdgeId {
        let edge = self.edges[e];
        if !self.may_pass(edge.to) || self.nodes[self.blocks[edge.from].terminator].op == Op::Exit {
            return EdgeId::NONE;
        }
        let onward = self.decided_edge(e);
        // A loop keeps its one latch.
        if onward.is_some() && self.edges[onward].to > edge.to { onward } else { EdgeId::NONE }
    }

    /// The value whose order to a constant block `b` branches on, or `NONE`.
    #[inline]
    fn bounded_by(&self, b: BlockId) -> NodeId {
        let tested = self.tested_by(b);
        let is_order =
            tested.is_some() && self.nodes[tested].op.is_comparison() && !self.nodes[tested].op.is_equality();
        if is_order { self.variable_of(tested) } else { NodeId::NONE }
    }

    /// Whether `e` leads from a test of one end of a range to a test of the next range. Past that, the two ends
    /// would no longer share a target, and could not become one test.
    #[inline]
    fn links_ranges(&self, e: EdgeId) -> bool {
        let edge = self.edges[e];
        let source = self.blocks[edge.from];
        let v = self.bounded_by(edge.from);
        if v.is_none() || source.edges != 2 || self.bounded_by(edge.to) != v {
            return false;
        }
        let sibling = source.first_edge + u32::from(e == source.first_edge);
        self.bounded_by(self.edges[sibling].to) == v
            || (source.incoming == 1
                && self.bounded_by(self.edges[self.incoming[source.first_incoming]].from) == v)
    }

    /// The edge along which `e` should go past its target, or `NONE`.
    #[inline]
    pub fn paying_way_past(&self, e: EdgeId) -> EdgeId {
        let b = self.edges[e].to;
        let onward = self.way_past(e);
        let sits_out = self.shape.blocks > MANY_BLOCKS && hash_node(NodeId(b.0)).is_multiple_of(8);
        let pays = onward.is_some() && !sits_out && self.copy_cost(b) <= COPY_BUDGET && !self.links_ranges(e);
        if pays { onward } else { EdgeId::NONE }
    }

    /// The [`Thread::onward`] of `e`, or `NONE`.
    #[inline]
    pub fn thread(&self, e: EdgeId) -> EdgeId {
        let may_prune = self.may_prune(self.edges[e].from);
        if may_prune && self.is_needless(e) {
            return e;
        }
        let onward = self.paying_way_past(e);
        if onward.is_none() && may_prune && self.is_short_switch(e) { Thread::SHORTENS } else { onward }
    }
}
