//! Builds the checked rewrites that the table cannot spell.

use lv_ir::{Function, Node, NodeId, Op, Rewrite, Type};

use crate::draft::{Draft, Edit};

/// The names of the forms, from [`Rewrite::SINK`] on.
pub const NAMES: [&str; 5] =
    ["sink_below_phi", "fold_into_phi", "narrow_switch", "accessed_is_not_null", "empty_cleanup"];

/// Keeps its memory from one plan to the next.
#[derive(Default)]
pub struct Reshaper {
    arguments: Vec<NodeId>,
}

impl Reshaper {
    /// What replaces `n` by the form `rule`. A terminator stands for itself. The
    /// edits that make the result go to `edits`.
    pub fn build(
        &mut self,
        draft: &mut Draft,
        function: &Function,
        n: NodeId,
        rule: u32,
        edits: &mut Vec<Edit>,
    ) -> Option<NodeId> {
        match rule {
            Rewrite::SINK => self.sink(draft, function, n, edits),
            Rewrite::NARROW_SWITCH => {
                draft.narrow_switch(function.nodes[n].block);
                edits.push(Edit::Narrow { block: function.nodes[n].block });
                Some(n)
            }
            Rewrite::EMPTY_CLEANUP => {
                draft.make_call(function.nodes[n].block);
                edits.push(Edit::Call { node: n });
                Some(n)
            }
            Rewrite::FOLD_INTO_PHI => self.fold_into_phi(draft, function, n, edits),
            Rewrite::ACCESSED => Some(draft.add_literal(Type::BOOL, (function.nodes[n].op == Op::Ne).into())),
            _ => None,
        }
    }

    fn sink(
        &mut self,
        draft: &mut Draft,
        function: &Function,
        n: NodeId,
        edits: &mut Vec<Edit>,
    ) -> Option<NodeId> {
        let original = function.sunk_model(n)?;
        let operands = function.operands_of(&function.nodes[original]);
        let (block, old) = (function.nodes[n].block, operands[0]);
        self.arguments.clear();
        for argument in function.arguments_of(n).map(|v| &function.nodes[v]) {
            self.arguments.push(match argument.op {
                Op::Literal => {
                    draft.add_literal(function.nodes[old].ty, function.details[argument.detail].low)
                }
                _ => function.operands[argument.first],
            });
        }
        let phi = draft.add_phi(block, function.nodes[old].ty, &self.arguments);
        let second = operands.get(1).copied();
        let node =
            draft.add_node(Node { block, ..function.nodes[original] }, [phi].into_iter().chain(second));
        draft.insert_after(function.blocks[block].first + (function.blocks[block].phis - 1), node);
        edits.extend([Edit::Phi { node: phi, like: old }, Edit::Sink { node, original, phi }]);
        Some(node)
    }

    fn fold_into_phi(
        &mut self,
        draft: &mut Draft,
        function: &Function,
        n: NodeId,
        edits: &mut Vec<Edit>,
    ) -> Option<NodeId> {
        let old = function.operands[function.nodes[n].first];
        let (block, ty) = (function.nodes[old].block, function.nodes[n].ty);
        self.arguments.clear();
        for argument in function.arguments_of(old) {
            self.arguments.push(draft.add_literal(ty, function.constant_given(n, argument)?));
        }
        let node = draft.add_phi(block, ty, &self.arguments);
        edits.push(Edit::Phi { node, like: n });
        Some(node)
    }
}
