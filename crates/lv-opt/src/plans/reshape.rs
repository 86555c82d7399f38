//! Builds the checked rewrites that the table cannot spell.

use lv_ir::{Function, Marks, NodeId, Op, Rewrite, Type};

use crate::editor::Editor;

/// The names of the forms, from [`Rewrite::SINK`] on.
pub const NAMES: [&str; 5] =
    ["sink_below_phi", "fold_into_phi", "narrow_switch", "accessed_is_not_null", "empty_cleanup"];

/// Keeps its memory from one plan to the next.
#[derive(Default)]
pub struct Reshaper {
    arguments: Vec<NodeId>,
}

impl Reshaper {
    /// What replaces `n` by the form `rule`. A terminator stands for itself.
    pub fn build(
        &mut self,
        editor: &mut Editor,
        function: &Function,
        n: NodeId,
        rule: u32,
    ) -> Option<NodeId> {
        match rule {
            Rewrite::SINK => self.sink(editor, function, n),
            Rewrite::NARROW_SWITCH => {
                editor.narrow_switch(function.nodes[n].block);
                Some(n)
            }
            Rewrite::EMPTY_CLEANUP => {
                editor.make_call(function.nodes[n].block);
                Some(n)
            }
            Rewrite::FOLD_INTO_PHI => self.fold_into_phi(editor, function, n),
            Rewrite::ACCESSED => {
                Some(editor.add_literal(Type::BOOL, (function.nodes[n].op == Op::Ne).into()))
            }
            _ => None,
        }
    }

    fn sink(&mut self, editor: &mut Editor, function: &Function, n: NodeId) -> Option<NodeId> {
        let original = function.sunk_model(n)?;
        let operands = function.operands_of(&function.nodes[original]);
        let (block, old) = (function.nodes[n].block, operands[0]);
        self.arguments.clear();
        for argument in function.arguments_of(n).map(|v| &function.nodes[v]) {
            self.arguments.push(match argument.op {
                Op::Literal => {
                    editor.add_literal(function.nodes[old].ty, function.details[argument.detail].low)
                }
                _ => function.operands[argument.first],
            });
        }
        let phi = editor.add_phi(block, function.nodes[old].ty, &self.arguments);
        let second = operands.get(1).copied();
        let node = editor.add_copy(original, block, [phi].into_iter().chain(second));
        editor.origin_mut(node).marks |= Marks::HOISTED;
        editor.insert_after(function.blocks[block].first + (function.blocks[block].phis - 1), node);
        Some(node)
    }

    fn fold_into_phi(&mut self, editor: &mut Editor, function: &Function, n: NodeId) -> Option<NodeId> {
        let old = function.operands[function.nodes[n].first];
        let (block, ty) = (function.nodes[old].block, function.nodes[n].ty);
        self.arguments.clear();
        for argument in function.arguments_of(old) {
            self.arguments.push(editor.add_literal(ty, function.constant_given(n, argument)?));
        }
        let node = editor.add_phi(block, ty, &self.arguments);
        Some(node)
    }
}
