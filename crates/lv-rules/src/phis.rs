//! Trivial and duplicate PHIs.
//!
//! The source of a retreating edge is not numbered yet, so its argument is known only by name.

use lv_ir::{BlockId, NodeId, Op, Range, Stages, Word};

use crate::classes::mix;
use crate::ranges::join;
use crate::simplify::{Finding, equals, nothing, within};
use crate::state::{Entered, Marks, Work};

/// Stands for the argument of an edge that is not taken.
const UNUSED: NodeId = NodeId(u32::MAX);
/// Stands for an argument that is the PHI itself.
const ITSELF: NodeId = NodeId(u32::MAX - 1);
/// Added to the argument of a retreating edge, which is compared by name and not by class.
const BY_NAME: NodeId = NodeId(1 << 31);

impl Work<'_> {
    /// The argument of PHI `n` on its block's `k`-th incoming edge.
    #[inline]
    fn argument(&self, n: NodeId, k: u32) -> NodeId {
        let block = self.blocks[self.nodes[n].block];
        let e = self.incoming[block.first_incoming + k];
        let edge = self.edges[e];
        if !self.may_be_taken(e) {
            return UNUSED;
        }
        let named = self.operands[edge.row + (n - block.first)];
        if named == n {
            return ITSELF;
        }
        let retreats = edge.from >= edge.to && self.is_instruction(named);
        if retreats { BY_NAME + named.0 } else { self.values[named].same }
    }

    pub(crate) fn hash_arguments(&self, n: NodeId, seed: u32) -> u32 {
        let mut hash = seed;
        for k in 0..self.blocks[self.nodes[n].block].incoming {
            let argument = self.argument(n, k);
            hash = mix(hash, if argument >= BY_NAME { argument.0 } else { self.values[argument].hash });
        }
        hash
    }

    pub(crate) fn same_arguments(&self, n: NodeId, m: NodeId) -> bool {
        for k in 0..self.blocks[self.nodes[n].block].incoming {
            let a = self.argument(n, k);
            let b = self.argument(m, k);
            if a != b && (a >= BY_NAME || b >= BY_NAME || !self.equal(a, b)) {
                return false;
            }
        }
        true
    }

    /// Whether `v` has its value on every path into block `b`.
    #[inline]
    fn is_above(&self, v: NodeId, b: BlockId) -> bool {
        let node = self.nodes[v];
        node.block.is_none() || (node.block != b && !node.op.is_terminator() && self.dominates(node.block, b))
    }

    /// The one value that PHI `n` can have, or else its range. If its arguments are different members of
    /// one class, it joins that class: their flags differ, so what is known of one does not hold for it.
    pub fn simplify_phi(&mut self, n: NodeId) -> Finding {
        let b = self.nodes[n].block;
        let mut only = NodeId::NONE;
        let mut named = NodeId::NONE;
        let mut alike = true;
        let mut identical = true;
        let mut has_undef = false;
        let mut skips = false;
        let mut range = Range { low: Word::MAX, high: 0 };
        for k in 0..self.blocks[b].incoming {
            let v = self.argument(n, k);
            if v >= ITSELF {
                continue;
            }
            if v >= BY_NAME {
                alike = alike && (named.is_none() || named == NodeId(v - BY_NAME));
                named = NodeId(v - BY_NAME);
            } else if self.nodes[v].op == Op::Poison || self.nodes[v].op == Op::Undef {
                has_undef = has_undef || self.nodes[v].op == Op::Undef;
                skips = true;
            } else {
                range = join(range, self.range(v));
                alike = alike && (only.is_none() || self.equal(only, v));
                identical = identical && (only.is_none() || only == v);
                only = only.min(v);
            }
        }
        if only.is_none() || (named.is_some() && named != only) {
            return nothing();
        }
        // A constant may stand for undef. Any other value might be poison, which may not.
        if has_undef && !(alike && self.is_constant(only)) {
            return nothing();
        }
        let grounded = self.flow[b].entered == Entered::Grounded;
        if alike && grounded && ((identical && !skips) || self.is_constant(only) || self.is_above(only, b)) {
            if identical || self.is_constant(only) {
                return equals(only);
            }
            self.values[n].class = self.values[only].class;
            self.values[n].hash = self.values[only].hash;
            self.values[n].marks = Marks::SHARED;
        }
        if named.is_none() && self.wants(Stages::FOLD) { within(range) } else { nothing() }
    }
}
