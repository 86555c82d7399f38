//! Value numbering: one pessimistic pass that simplifies each instruction or puts it into a class, and
//! drops the edges that this shows are never taken.
//!
//! A schedule enters a block once the sources of all its forward edges are done, taken or not, and then
//! numbers its instructions in order. Blocks that don't depend on each other may go at the same time.

use lv_ir::{BlockId, DetailId, EdgeId, NodeId, Op, Range, Stages, Traits};

use crate::classes::{hash_constant, hash_node};
use crate::ranges::{exactly, intersect, ordering, up_to};
use crate::simplify::{Finding, nothing};
use crate::state::{Entered, FactId, Level, Marks, Memory, Presence, Value, Work, limit, takes};

impl Work<'_> {
    /// Whether this stage runs.
    #[inline]
    pub fn needs_numbering(&self) -> bool {
        self.wants(Stages::CSE | Stages::GVN) || self.wants_full(Stages::FOLD)
    }

    /// Starts node `n` as a class of its own, with what the snapshot and the constants say about it.
    #[inline]
    pub fn start_value(&mut self, n: NodeId) {
        let node = self.nodes[n];
        let mut range = up_to(node.ty.greatest());
        if node.detail != DetailId::BLANK && (node.op == Op::Literal || self.wants_full(Stages::FOLD)) {
            let detail = self.details[node.detail];
            range = Range { low: detail.low, high: detail.high.min(range.high) };
        }
        if self.needs_constants() && self.cells[n].level == Level::Constant {
            range = exactly(self.cells[n].bits);
        }
        let hash = if range.low == range.high { hash_constant(range.low) } else { hash_node(n) };
        self.values[n] = Value {
            low: range.low,
            high: range.high,
            same: n,
            class: n,
            hash,
            memory: Memory::NONE,
            object: n,
            next_dying: NodeId::NONE,
            marks: Marks::empty(),
            uses: 0,
        };
    }

    /// Whether edge `e`, whose target is being numbered, may be taken.
    #[inline]
    pub(crate) fn may_be_taken(&self, e: EdgeId) -> bool {
        let edge = self.edges[e];
        if edge.from >= edge.to {
            return self.flow[edge.from].presence == Presence::Reached && self.is_taken(e);
        }
        let chosen = self.flow[edge.from].chosen;
        chosen == takes::EVERY || chosen == e
    }

    /// States what taking edge `e`, the only way into its target, proves.
    #[inline]
    fn learn_from_edge(&mut self, e: EdgeId) {
        let edge = self.edges[e];
        let tested = self.tested_by(edge.from);
        if tested.is_none() || self.flow[edge.from].chosen != takes::EVERY {
            return;
        }
        let source = self.blocks[edge.from];
        if self.nodes[source.terminator].op == Op::Branch {
            self.learn(edge.to, self.values[tested].same, e == source.first_edge);
        } else if e != source.first_edge {
            self.state(edge.to, NodeId::NONE, true, self.values[tested].same, edge.case, ordering::EQUAL);
        }
    }

    /// Decides whether block `b` can still run, and what is known at its start. Tells whether to number it.
    #[inline]
    pub fn enter_block(&mut self, b: BlockId) -> bool {
        if self.flow[b].presence != Presence::Reached {
            return false;
        }
        let block = self.blocks[b];
        let unknown = self.memory_entering(b);
        let too_wide = block.incoming > limit::INCOMING;
        let mut how = if too_wide { Entered::Assumed } else { Entered::No };
        if b == BlockId::ENTRY {
            how = Entered::Grounded;
        }
        let mut memory =
            if b == BlockId::ENTRY || too_wide || !self.wants(Stages::GVN) { unknown } else { Memory::NONE };
        let mut ways_in = u32::from(too_wide) * 2;
        let mut way_in = EdgeId::NONE;
        for k in 0..block.incoming.min(limit::INCOMING) {
            let e = self.incoming[block.first_incoming + k];
            let from = self.edges[e].from;
            if !self.may_be_taken(e) {
                continue;
            }
            if from < b {
                how = how.max(self.flow[from].entered);
                memory = if memory.is_none() || memory == self.flow[from].memory {
                    self.flow[from].memory
                } else {
                    unknown
                };
                ways_in += 1;
                way_in = e;
            } else {
                memory = unknown;
                if !self.dominates(b, from) {
                    how = how.max(Entered::Assumed);
                    ways_in += 2;
                }
            }
        }
        self.flow[b].entered = how;
        self.flow[b].memory = memory;
        self.flow[b].fact = FactId::NONE;
        if how == Entered::Assumed {
            self.tally[0].irreducible = 1;
        }
        if how == Entered::Grounded && b != BlockId::ENTRY && self.wants_full(Stages::GVN) {
            let above = if ways_in == 1 { self.edges[way_in].from } else { self.tree[b].parent };
            self.flow[b].fact = self.flow[above].fact;
            if ways_in == 1 {
                self.learn_from_edge(way_in);
            }
        }
        how != Entered::No
    }

    /// Gives single uses in instruction `n` the constants that the facts make of them.
    #[inline]
    fn substitute_constants(&mut self, n: NodeId, fact: FactId) {
        let node = self.nodes[n];
        // An address is no integer. And a value that only some uses know must not be called constant.
        // The index of an `Op::Index` need not be the instruction's second operand.
        let first = u32::from(matches!(node.op, Op::Load | Op::IsConstant) || node.op.is_gep())
            + u32::from(node.op == Op::Index);
        let mut substituted = false;
        for k in first..node.count.min(if node.op == Op::Store { 1 } else { limit::OPERANDS }) {
            let constant = self.known_constant(fact, self.operand(n, k));
            if constant.is_some() {
                self.inputs[node.first + k] = constant;
                substituted = true;
            }
        }
        if substituted {
            self.values[n].marks |= Marks::SUBSTITUTED;
        }
    }

    /// Records `finding` about instruction `n`, and tells whether that replaces it.
    #[inline]
    fn record(&mut self, n: NodeId, finding: Finding) -> bool {
        let found = if finding.same.is_none() {
            Range { low: finding.low, high: finding.high }
        } else {
            self.range(finding.same)
        };
        let range = if found.low == found.high { found } else { intersect(self.range(n), found) };
        if finding.same.is_some() && found.low != found.high {
            self.values[n].same = finding.same;
            return true;
        }
        if range.low != range.high && range.high - range.low != self.values[n].high - self.values[n].low {
            self.values[n].marks |= Marks::BOUNDED;
        }
        self.values[n].low = range.low;
        self.values[n].high = range.high;
        if range.low == range.high {
            self.values[n].hash = hash_constant(range.low);
        }
        range.low == range.high
    }

    /// Simplifies the mergeable instruction `n`, or puts it into its class.
    #[inline]
    fn number_value(&mut self, n: NodeId) {
        let node = self.nodes[n];
        let merges = self.wants(Stages::CSE | Stages::GVN);
        let mut finding = nothing();
        if node.op == Op::Phi {
            if self.blocks[node.block].incoming > limit::INCOMING {
                return;
            }
            finding = self.simplify_phi(n);
            if finding.same.is_none() && !self.wants(Stages::FOLD) {
                finding = nothing();
            }
        } else if node.op == Op::Load {
            if merges {
                finding.same = self.trace_load(n);
            }
        } else if self.request.full != 0 && node.op != Op::Other && node.op != Op::Freeze {
            finding = self.simplify(n);
        }
        if !self.record(n, finding) && merges && self.values[n].class == n {
            self.classify(n);
        }
    }

    /// Narrows the edges that block `b` takes by the value that it tests.
    #[inline]
    fn number_exit(&mut self, b: BlockId, tested: Range) {
        let mut chosen = self.flow[b].taken;
        if tested.low == tested.high && chosen == takes::EVERY && self.wants(Stages::CFG) {
            chosen = self.edge_for(b, tested.low);
            self.tally[0].narrowed = 1;
        }
        self.flow[b].chosen = chosen;
    }

    /// Numbers instruction `n`, after those before it in its block.
    #[inline]
    pub fn number(&mut self, n: NodeId) {
        let node = self.nodes[n];
        let b = node.block;
        if self.is_constant(n) {
            return;
        }
        let fact = self.flow[b].fact;
        if fact.is_some() && !node.traits.contains(Traits::PINNED) {
            self.substitute_constants(n, fact);
        }
        if node.op.is_gep() {
            self.values[n].object = self.object_of(self.operand(n, 0));
        }
        if node.traits.contains(Traits::CLOBBERS) {
            self.values[n].memory = self.flow[b].memory;
            self.flow[b].memory = Memory(n.0);
        }
        if self.may_merge(n) {
            self.number_value(n);
        } else if node.op.is_terminator() {
            let tests = node.op.is_test();
            self.number_exit(b, if tests { self.known_range(fact, self.operand(n, 0)) } else { up_to(1) });
        } else if node.op == Op::Assume && self.wants_full(Stages::GVN) {
            self.learn(b, self.values[self.inputs[node.first]].same, true);
        }
    }
}
