//! Checks and builds the rewrites that the table cannot spell.

use lv_ir::{Function, Node, NodeId, Op, Range, Table, Type};
use lv_rules::Work;
use lv_rules::reshape::form;

use crate::draft::{Draft, Edit};

/// The names of the forms, from [`form::SINK`] on.
pub const NAMES: [&str; 5] =
    ["sink_below_phi", "fold_into_phi", "narrow_switch", "accessed_is_not_null", "empty_cleanup"];

/// Keeps its memory from one plan to the next.
#[derive(Default)]
pub struct Reshaper {
    /// Empty until a plan needs it.
    first_accesses: Table<NodeId, NodeId>,
    arguments: Vec<NodeId>,
}

impl Reshaper {
    pub fn start(&mut self) {
        self.first_accesses.clear();
    }

    /// What replaces `n` by the form `rule`, if that applies. A terminator stands for itself. The
    /// edits that make the result go to `edits`.
    pub fn build(
        &mut self,
        draft: &mut Draft,
        work: &Work,
        n: NodeId,
        rule: u32,
        edits: &mut Vec<Edit>,
    ) -> Option<NodeId> {
        match (rule, work.nodes[n].op) {
            (form::SINK, _) if work.is_plain_phi(n) => self.sink(draft, work, n, edits),
            (form::NARROW_SWITCH, Op::Switch) if work.may_narrow_switch(n) => {
                draft.narrow_switch(work.nodes[n].block);
                edits.push(Edit::Narrow { block: work.nodes[n].block });
                Some(n)
            }
            (form::EMPTY_CLEANUP, Op::Invoke) if work.has_empty_cleanup(n) => {
                draft.make_call(work.nodes[n].block);
                edits.push(Edit::Call { node: n });
                Some(n)
            }
            (form::FOLD_INTO_PHI, _) if work.may_rewrite(n) => self.fold_into_phi(draft, work, n, edits),
            (form::ACCESSED, op) if work.may_rewrite(n) && self.is_accessed(draft.function(), work, n) => {
                Some(draft.add_literal(Type::BOOL, (op == Op::Ne).into()))
            }
            _ => None,
        }
    }

    fn sink(&mut self, draft: &mut Draft, work: &Work, n: NodeId, edits: &mut Vec<Edit>) -> Option<NodeId> {
        let original = Some(work.sunk_model(n)).filter(|model| model.is_some())?;
        let (block, old) = (work.nodes[n].block, work.operand_of(original, 0));
        self.arguments.clear();
        for k in 0..work.blocks[block].incoming {
            let argument = work.term(work.argument_of(n, k));
            self.arguments.push(match argument.op {
                Op::Literal => draft.add_literal(work.nodes[old].ty, argument.bits),
                _ => work.operand_of(argument.id, 0),
            });
        }
        let phi = draft.add_phi(block, work.nodes[old].ty, &self.arguments);
        let second = (work.nodes[original].count == 2).then(|| work.operand_of(original, 1));
        let node = draft.add_node(Node { block, ..work.nodes[original] }, [phi].into_iter().chain(second));
        draft.insert_after(work.blocks[block].first + (work.blocks[block].phis - 1), node);
        edits.extend([Edit::Phi { node: phi, like: old }, Edit::Sink { node, original, phi }]);
        Some(node)
    }

    fn fold_into_phi(
        &mut self,
        draft: &mut Draft,
        work: &Work,
        n: NodeId,
        edits: &mut Vec<Edit>,
    ) -> Option<NodeId> {
        let old = Some(work.folded_phi(n)).filter(|phi| phi.is_some())?;
        let (block, ty) = (work.nodes[old].block, work.nodes[n].ty);
        self.arguments.clear();
        for k in 0..work.blocks[block].incoming {
            let bits = work.term(work.argument_of(old, k)).bits;
            self.arguments
                .push(draft.add_literal(ty, work.range_given(n, old, Range { low: bits, high: bits }).low));
        }
        let node = draft.add_phi(block, ty, &self.arguments);
        edits.push(Edit::Phi { node, like: n });
        Some(node)
    }

    fn is_accessed(&mut self, function: &Function, work: &Work, n: NodeId) -> bool {
        if self.first_accesses.is_empty() {
            self.first_accesses.reset(function.nodes.count(), NodeId::NONE);
            for access in (0..work.shape.instructions).rev().map(NodeId) {
                if let Some(first) = self.first_accesses.get_mut(work.accessed_by(access).0 as usize) {
                    *first = access;
                }
            }
        }
        let pointer = work.tested_for_null(n);
        pointer.is_some() && work.always_precedes(self.first_accesses[pointer], pointer, n)
    }
}
