//! Finds the edges that a branch or a switch can do without. Each edge is examined alone.

use lv_ir::{BlockId, BlockTraits, EdgeId, FunctionTraits, Op};

use crate::state::Work;

impl Work<'_> {
    /// Whether the test that ends block `b` may lose edges.
    #[inline]
    pub(crate) fn may_prune(&self, b: BlockId) -> bool {
        let block = self.blocks[b];
        let tested = self.tested_by(b);
        let forbidding =
            FunctionTraits::FIXED_FLOW | FunctionTraits::KEEP_BRANCHES | FunctionTraits::CONVERGENT;
        // A switch's weights go by the positions of its cases.
        let has_weights =
            block.traits.contains(BlockTraits::WEIGHTED) && self.nodes[block.terminator].op == Op::Switch;
        tested.is_some()
            && self.nodes[tested].ty.is_integer()
            && !has_weights
            && !block.traits.contains(BlockTraits::UNREACHED)
            && !self.shape.traits.intersects(forbidding)
    }

    /// Whether taking edge `e` is undefined behaviour at once.
    #[inline]
    fn leads_nowhere(&self, e: EdgeId) -> bool {
        let block = self.blocks[self.edges[e].to];
        self.nodes[block.first + block.phis].op == Op::Unreachable
    }

    /// Whether a test that may be pruned can leave the values of edge `e` to its default, or to its other edge.
    #[inline]
    pub(crate) fn is_needless(&self, e: EdgeId) -> bool {
        let edge = self.edges[e];
        let source = self.blocks[edge.from];
        if self.nodes[source.terminator].op == Op::Branch || e == source.first_edge {
            // A larger switch keeps such a default, which spares its table a range check.
            return source.edges <= 3 && self.leads_nowhere(e);
        }
        let bounds = self.bounds_of(self.tested_by(edge.from));
        let case = self.details[self.nodes[edge.case].detail].low;
        let default = self.edges[source.first_edge].to;
        case < bounds.low
            || case > bounds.high
            || case & !bounds.bits != 0
            || edge.to == default
            || self.leads_nowhere(e)
    }

    /// Whether `e` is the default of a switch that a branch or a jump can stand for.
    #[inline]
    pub(crate) fn is_short_switch(&self, e: EdgeId) -> bool {
        let source = self.blocks[self.edges[e].from];
        e == source.first_edge && source.edges <= 2 && self.nodes[source.terminator].op == Op::Switch
    }
}
