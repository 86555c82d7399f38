//! Value numbering: one pessimistic pass that simplifies each instruction or puts it into a class, and
//! drops the edges that this shows are never taken.
//!
//! A schedule [enters](Work::enter_block) each reached block, and numbers the instructions of those that can run.
//! An instruction must come after its operands and its block's entry, and after the assumptions before it. A
//! PHI must also come after the blocks that lead to it, and a load after the operands of the writes that it
//! can look past.

use lv_ir::{DetailId, NodeId, Op, Range, Stages, Traits};

use crate::classes::{hash_constant, hash_node};
use crate::host::atomic;
use crate::ranges::{intersect, up_to};
use crate::simplify::{Finding, equals, nothing};
use crate::state::{Context, FactId, Marks, Memory, Value, Work, limit, takes};

/// Which rules number an instruction. A device has a kernel for each. In this order they tend to feed each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `simplify_phi`.
    Phi,
    /// `simplify_address`.
    Address,
    /// `forward_load`.
    Load,
    /// `simplify_integer`.
    Integer,
    /// `simplify_other`.
    Other,
    /// `simplify_comparison`.
    Comparison,
    /// `number_assumption`.
    Assumption,
    /// `number_unmerged`.
    Unmerged,
}

impl Work<'_> {
    /// Whether this stage runs.
    #[inline]
    pub fn needs_numbering(&self) -> bool {
        self.wants(Stages::CSE | Stages::GVN) || self.wants_full(Stages::FOLD)
    }

    /// Starts node `n` as a class of its own, with what the snapshot says about it.
    #[inline]
    pub fn start_value(&mut self, n: NodeId) {
        let node = self.nodes[n];
        let mut range = up_to(node.ty.greatest());
        if node.detail != DetailId::BLANK && (node.op == Op::Literal || self.wants_full(Stages::FOLD)) {
            let detail = self.details[node.detail];
            range = Range { low: detail.low, high: detail.high.min(range.high) };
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
            depth: 0,
            marks: Marks::empty(),
            uses: 0,
        };
    }

    /// Makes the started instruction `n` the constant that its cell holds.
    #[inline]
    pub fn adopt_constant(&mut self, n: NodeId) {
        let bits = self.cells[n].bits;
        self.values[n].low = bits;
        self.values[n].high = bits;
        self.values[n].hash = hash_constant(bits);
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
            // Nothing waits for a call, so a fact may be marking it meanwhile.
            atomic::or(&mut self.values[n].marks, Marks::SUBSTITUTED);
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

    /// The kind of instruction `n`.
    #[inline]
    pub fn kind_of(&self, n: NodeId) -> Kind {
        let operation = self.nodes[n].op;
        if !self.may_merge(n) {
            return if operation == Op::Assume { Kind::Assumption } else { Kind::Unmerged };
        }
        match operation {
            Op::Phi => Kind::Phi,
            Op::Load => Kind::Load,
            Op::Offset | Op::Index | Op::Gep => Kind::Address,
            _ if operation.is_comparison() => Kind::Comparison,
            _ if operation.is_arithmetic() => Kind::Integer,
            _ => Kind::Other,
        }
    }

    /// Does what all kinds share, and tells whether instruction `n` is still to be numbered.
    #[inline]
    pub fn prepare(&mut self, n: NodeId, context: Context) -> bool {
        let node = self.nodes[n];
        if self.is_constant(n) {
            return false;
        }
        if context.fact.is_some() && !node.traits.contains(Traits::PINNED) {
            self.substitute_constants(n, context.fact);
        }
        if node.op.is_gep() {
            self.values[n].object = self.object_of(self.operand(n, 0));
        }
        true
    }

    /// The stored value that load `n` equals.
    #[inline]
    pub fn forward_load(&mut self, n: NodeId, context: Context) -> Finding {
        if self.wants(Stages::CSE | Stages::GVN) {
            equals(self.trace_load(n, context.write))
        } else {
            nothing()
        }
    }

    /// Replaces instruction `n` as `finding` says, or else puts it into its class.
    #[inline]
    pub fn settle(&mut self, n: NodeId, finding: Finding, is_phi: bool) {
        if !self.record(n, finding) && self.wants(Stages::CSE | Stages::GVN) && self.values[n].class == n {
            self.classify(n, is_phi);
        }
    }

    /// If instruction `n` is a branch or a switch, narrows the edges that its block takes.
    #[inline]
    pub fn number_unmerged(&mut self, n: NodeId, context: Context) {
        let node = self.nodes[n];
        if node.op.is_test() && self.flow[node.block].taken == takes::EVERY && self.wants(Stages::CFG) {
            let tested = self.known_range(context.fact, self.operand(n, 0));
            if tested.low == tested.high {
                self.flow[node.block].chosen = self.edge_for(node.block, tested.low);
                self.tally[0].narrowed = 1;
            }
        }
    }

    /// Adds what the assumption `n` says to the facts of its block.
    #[inline]
    pub fn number_assumption(&mut self, n: NodeId) {
        let node = self.nodes[n];
        if self.wants_full(Stages::GVN) {
            self.learn(node.block, self.values[self.inputs[node.first]].same, true);
        }
    }

    /// Numbers instruction `n`, whatever its kind.
    #[inline]
    pub fn number(&mut self, n: NodeId, context: Context) {
        if !self.prepare(n, context) {
            return;
        }
        let kind = self.kind_of(n);
        if kind == Kind::Unmerged {
            self.number_unmerged(n, context);
        } else if kind == Kind::Assumption {
            self.number_assumption(n);
        } else {
            let finding = match kind {
                Kind::Phi => self.simplify_phi(n),
                Kind::Load => self.forward_load(n, context),
                Kind::Address => self.simplify_address(n, context),
                Kind::Comparison => self.simplify_comparison(n, context),
                Kind::Integer => self.simplify_integer(n, context),
                _ => self.simplify_other(n, context),
            };
            self.settle(n, finding, kind == Kind::Phi);
        }
    }
}
