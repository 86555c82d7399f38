//! The rewrites that the table cannot spell, since they are about PHIs, switches or other instructions than
//! an operand.

use lv_ir::{BlockId, BlockTraits, FunctionTraits, NodeId, Op, Rewrite, Traits};

use crate::host::atomic;
use crate::ranges::exactly;
use crate::state::{Work, limit};
use crate::term::{NO_RULE, congruent};

impl Work<'_> {
    /// The argument of the PHI `n` on its block's `k`-th incoming edge.
    #[inline]
    pub fn argument_of(&self, n: NodeId, k: u32) -> NodeId {
        let block = self.blocks[self.nodes[n].block];
        self.operands[self.edges[self.incoming[block.first_incoming + k]].row + (n - block.first)]
    }

    /// Whether `n` is a PHI that may give way to another. All its arguments then come before it.
    #[inline]
    pub fn is_plain_phi(&self, n: NodeId) -> bool {
        let node = self.nodes[n];
        if node.op != Op::Phi {
            return false;
        }
        let block = self.blocks[node.block];
        block.incoming.wrapping_sub(1) < limit::RESHAPED
            && self.edges[self.incoming[block.first_incoming + block.incoming - 1]].from < node.block
            && !block.traits.intersects(BlockTraits::PAD | BlockTraits::UNREACHED)
            && !self.shape.traits.intersects(FunctionTraits::FIXED_FLOW | FunctionTraits::KEEP_BRANCHES)
    }

    /// Whether instruction `v` may move below a PHI, as far as it alone tells.
    #[inline]
    fn may_sink(&self, v: NodeId) -> bool {
        let node = self.nodes[v];
        if !node.traits.contains(Traits::PURE) || node.traits.contains(Traits::ANNOTATED) || node.count > 2 {
            return false;
        }
        let source = self.nodes[self.operand_of(v, 0)].op;
        match node.op {
            Op::Zext | Op::Sext | Op::IntToPtr | Op::PtrToInt => true,
            // A PHI of allocas would keep them from becoming registers, and a pair from staying one.
            Op::Offset => source != Op::Alloca,
            Op::Extract => source == Op::Other || source == Op::Phi,
            _ => {
                node.op.is_binary()
                    && !node.op.is_division()
                    && self.nodes[self.operand_of(v, 1)].op == Op::Literal
            }
        }
    }

    /// Whether the arguments `model` and `v` differ only in their first operands.
    #[inline]
    fn sinks_with(&self, model: NodeId, v: NodeId) -> bool {
        let a = self.nodes[model];
        let b = self.nodes[v];
        let from = self.nodes[self.operand_of(model, 0)].ty;
        if b.op == Op::Literal {
            let most = from.greatest() >> u32::from(a.traits.contains(Traits::NNEG));
            return a.op == Op::Zext && from.is_integer() && self.details[b.detail].low <= most;
        }
        a.op == b.op
            && a.traits == b.traits
            && a.key == b.key
            && self.nodes[self.operand_of(v, 0)].ty == from
            && (a.count == 1 || congruent(self.operand_term(model, 1), self.operand_term(v, 1)))
            && self.may_sink(v)
    }

    /// The first argument of the plain PHI `n` that is no literal, if all can sink as one copy of it.
    fn sunk_model(&self, n: NodeId) -> NodeId {
        let mut model = NodeId::NONE;
        let incoming = self.blocks[self.nodes[n].block].incoming;
        for k in (0..incoming).rev() {
            let v = self.argument_of(n, k);
            model = if self.nodes[v].op == Op::Literal { model } else { v };
        }
        if model.is_none() || !self.may_sink(model) {
            return NodeId::NONE;
        }
        for k in 0..incoming {
            if !self.sinks_with(model, self.argument_of(n, k)) {
                return NodeId::NONE;
            }
        }
        model
    }

    /// Whether sinking leaves fewer instructions, or else a PHI of conditions.
    fn sinking_pays(&self, n: NodeId, model: NodeId) -> bool {
        let mut gone = u32::from(self.nodes[self.operand_of(model, 0)].ty.width() == 1);
        for k in 0..self.blocks[self.nodes[n].block].incoming {
            let v = self.argument_of(n, k);
            if self.nodes[v].op != Op::Literal {
                if self.uses[v] > 1 {
                    return false;
                }
                gone += 1;
            }
        }
        gone > 1
    }

    /// The plain PHI on whose every argument instruction `n` gives a constant, or `NONE`.
    fn folded_phi(&self, n: NodeId) -> NodeId {
        let phi = self.variable_of(n);
        if phi.is_none() || !self.is_plain_phi(phi) || self.nodes[n].op == Op::Expect {
            return NodeId::NONE;
        }
        for k in 0..self.blocks[self.nodes[phi].block].incoming {
            let argument = self.nodes[self.argument_of(phi, k)];
            let result = self.range_given(n, phi, exactly(self.details[argument.detail].low));
            if argument.op != Op::Literal || result.low != result.high {
                return NodeId::NONE;
            }
        }
        phi
    }

    /// Whether the switch `n` tests an extension, and all its cases fit the value that is extended.
    fn may_narrow_switch(&self, n: NodeId) -> bool {
        let block = self.blocks[self.nodes[n].block];
        let tested = self.operand_of(n, 0);
        let wide = self.nodes[tested];
        if wide.op != Op::Zext || !wide.ty.is_integer() || block.edges < 2 {
            return false;
        }
        let narrow = self.nodes[self.operand_of(tested, 0)].ty;
        let last = self.nodes[self.edges[block.first_edge + (block.edges - 1)].case];
        narrow.width() >= 8
            && self.details[last.detail].low <= narrow.greatest()
            && !block.traits.contains(BlockTraits::UNREACHED)
    }

    /// Whether the invoke `n` unwinds to a pad that catches nothing, ends lifetimes at most, and unwinds on.
    fn has_empty_cleanup(&self, n: NodeId) -> bool {
        let pad = self.blocks[self.edges[self.blocks[self.nodes[n].block].first_edge + 1].to];
        let size = pad.terminator - pad.first;
        let passes_on = self.nodes[pad.first].traits.contains(Traits::UNWINDS_ON)
            && self.nodes[pad.terminator].traits.contains(Traits::UNWINDS_ON)
            && self.operand_of(pad.terminator, 0) == pad.first;
        if !passes_on || size > limit::RESHAPED || pad.traits.contains(BlockTraits::UNREACHED) {
            return false;
        }
        let mut markers = 0;
        for k in 1..size {
            markers += u32::from(self.nodes[pad.first + k].op == Op::Lifetime);
        }
        markers + 1 == size && !self.shape.traits.contains(FunctionTraits::FIXED_FLOW)
    }

    /// The pointer that cannot be null once instruction `n` has run, or `NONE`.
    #[inline]
    fn accessed_by(&self, n: NodeId) -> NodeId {
        let node = self.nodes[n];
        if (node.op != Op::Load && node.op != Op::Store) || node.key == 0 {
            return NodeId::NONE;
        }
        let address = self.operand_of(n, node.count - 1);
        let is_inside =
            self.nodes[address].op.is_gep() && self.nodes[address].traits.contains(Traits::INBOUNDS);
        if is_inside { self.operand_of(address, 0) } else { address }
    }

    /// Notes instruction `n` if it is the first to access its pointer.
    #[inline]
    pub fn note_access(&mut self, n: NodeId) {
        let pointer = self.accessed_by(n);
        if pointer.is_some() {
            atomic::min(&mut self.first_accesses[pointer], n);
        }
    }

    /// The pointer that instruction `n` compares with null, or `NONE`.
    #[inline]
    fn tested_for_null(&self, n: NodeId) -> NodeId {
        if !matches!(self.nodes[n].op, Op::Eq | Op::Ne)
            || self.shape.traits.contains(FunctionTraits::NULL_IS_VALID)
        {
            return NodeId::NONE;
        }
        let other = self.nodes[self.operand_of(n, 1)];
        if other.op == Op::Literal && !other.ty.is_integer() { self.operand_of(n, 0) } else { NodeId::NONE }
    }

    /// Whether `access` runs before each run of `n`, on the same `pointer`. That is plain if it stands where
    /// the pointer is defined, or on the only way to `n`.
    fn always_precedes(&self, access: NodeId, pointer: NodeId, n: NodeId) -> bool {
        if access >= n {
            return false;
        }
        let b = self.nodes[access].block;
        let home = self.nodes[pointer].block;
        let mut at = self.nodes[n].block;
        let mut steps = 0;
        while at != b && self.blocks[at].incoming == 1 && steps < limit::RESHAPED {
            at = self.edges[self.incoming[self.blocks[at].first_incoming]].from;
            steps += 1;
        }
        at == b || b == home || b == BlockId::ENTRY
    }

    /// Whether `form_of_flow` may give instruction `n` a form.
    #[inline]
    pub fn may_reshape_flow(&self, n: NodeId) -> bool {
        matches!(self.nodes[n].op, Op::Switch | Op::Invoke | Op::Phi)
    }

    /// The number of the form that applies to the switch, invoke or PHI `n` and pays, or `NO_RULE`.
    #[inline]
    pub fn form_of_flow(&self, n: NodeId) -> u32 {
        let node = self.nodes[n];
        if node.op == Op::Switch {
            return if self.may_narrow_switch(n) { Rewrite::NARROW_SWITCH } else { NO_RULE };
        }
        if node.op == Op::Invoke {
            return if self.has_empty_cleanup(n) { Rewrite::EMPTY_CLEANUP } else { NO_RULE };
        }
        let model = if self.is_plain_phi(n) { self.sunk_model(n) } else { NodeId::NONE };
        if model.is_some() && self.sinking_pays(n, model) { Rewrite::SINK } else { NO_RULE }
    }

    /// Whether `form_of_operation` may give instruction `n`, of any other kind, a form.
    #[inline]
    pub fn may_reshape_operation(&self, n: NodeId) -> bool {
        let op = self.nodes[n].op;
        (op.is_numeric() || op == Op::Select)
            && self.may_rewrite(n)
            && (self.nodes[self.operand_of(n, 0)].op == Op::Phi || self.tested_for_null(n).is_some())
    }

    /// The number of the form that applies to such an instruction and pays, or `NO_RULE`.
    #[inline]
    pub fn form_of_operation(&self, n: NodeId) -> u32 {
        let pointer = self.tested_for_null(n);
        if pointer.is_some() && self.always_precedes(self.first_accesses[pointer], pointer, n) {
            return Rewrite::ACCESSED;
        }
        let first = self.operand_of(n, 0);
        let may_fold = self.nodes[first].op == Op::Phi && self.uses[first] == 1;
        if may_fold && self.folded_phi(n).is_some() { Rewrite::FOLD_INTO_PHI } else { NO_RULE }
    }

    /// The number of the form that applies to instruction `n` and pays, or `NO_RULE`.
    #[inline]
    pub fn form_for(&self, n: NodeId) -> u32 {
        if self.may_reshape_flow(n) {
            return self.form_of_flow(n);
        }
        if self.may_reshape_operation(n) { self.form_of_operation(n) } else { NO_RULE }
    }
}
