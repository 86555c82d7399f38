//! Carries out rewrites. A rule of the table is checked here, by its own case.

use lv_ir::{Function, Marks, Node, NodeId, Op, Rejection, Rewrite, Table, Traits, Type, span};
use lv_rules::Work;

use super::reshape::{self, Reshaper};
use crate::editor::{Cursor, Editor, instruction};

/// For each rule: its test, and if that holds, its result.
mod cases {
    #![allow(unused, unused_parens, clippy::all, reason = "it is generated")]

    use lv_ir::{NodeId, Op, Traits, Type, Word};
    use lv_rules::Work;
    use lv_rules::integer::ones;
    use lv_rules::term::*;

    use super::Builder;

    include!(concat!(env!("OUT_DIR"), "/cases.rs"));
}

/// The name of the rule with this number.
pub fn rule_name(rule: u32) -> Option<&'static str> {
    match rule.checked_sub(Rewrite::SINK) {
        None => cases::NAMES.get(rule as usize).copied(),
        Some(form) => reshape::NAMES.get(form as usize).copied(),
    }
}

/// Makes the instructions of one result, behind the one that it replaces.
struct Builder<'a>(Cursor<'a>);

impl Builder<'_> {
    fn literal(&mut self, ty: Type, bits: u64) -> NodeId {
        self.0.editor.add_literal(ty, bits)
    }

    fn make(&mut self, op: Op, flags: Traits, ty: Type, key: u64, operands: &[NodeId]) -> NodeId {
        let mut node = Node { key: key as u32, ..instruction(op, ty, self.0.block) };
        node.traits |= if flags.is_empty() { flags } else { flags | Traits::FLAGGED };
        // LLVM likes its constants on the right.
        let leads_with_literal = self.0.editor.function.nodes[operands[0]].op == Op::Literal;
        node.traits.set(Traits::MIRRORED, op.is_comparison() && !op.is_equality() && leads_with_literal);
        self.0.add(node, self.0.origin, operands)
    }

    /// Extends `value` by `op`, or truncates it, or leaves it, as the widths require.
    fn resize(&mut self, op: Op, flags: Traits, ty: Type, value: NodeId) -> NodeId {
        match self.0.editor.function.nodes[value].ty {
            from if from == ty => value,
            from if from > ty && op != Op::Trunc => self.make(Op::Trunc, Traits::empty(), ty, 0, &[value]),
            _ => self.make(op, flags, ty, 0, &[value]),
        }
    }
}

/// Keeps its memory from one plan to the next.
#[derive(Default)]
pub struct Rewriter {
    uses: Table<NodeId, u32>,
    reshaper: Reshaper,
    unused: Vec<NodeId>,
}

impl Rewriter {
    pub fn run(
        &mut self,
        editor: &mut Editor,
        function: &Function,
        rewrites: &[Rewrite],
    ) -> Result<(), Rejection> {
        self.uses.reset(function.nodes.count(), 0);
        let instructions = function.nodes.run(NodeId(0), function.instructions());
        let operands = instructions.iter().flat_map(|node| function.operands_of(node));
        operands
            .chain(function.edges.iter().flat_map(|edge| function.row_of(edge)))
            .for_each(|&v| self.uses[v] += 1);

        // Users first: what a result no longer needs goes without being rewritten.
        let work = Work::reading(function);
        for &Rewrite { node, rule } in rewrites.iter().rev() {
            if editor.stays(node) {
                let first = editor.function.nodes.end();
                let with = if rule >= Rewrite::SINK {
                    self.reshaper.build(editor, function, node, rule)
                } else {
                    let with = cases::build(&work, node, rule, &mut Builder(editor.behind(node)));
                    with.inspect(|&with| pass_name(editor, node, with, first))
                };
                let with = with.ok_or(Rejection::NoMatch(node))?;
                self.replace(editor, &work, node, with, first);
            }
        }
        editor.widen_rows();
        Ok(())
    }

    /// Replaces `node` by `with`, for which the nodes from `first` on were added.
    fn replace(&mut self, editor: &mut Editor, work: &Work, node: NodeId, with: NodeId, first: NodeId) {
        let function = &editor.function;
        self.uses.resize(function.nodes.len(), 0);
        let users = span(first, function.nodes.end() - first).chain((with == node).then_some(node));
        users.flat_map(|n| function.operands_of(&function.nodes[n])).for_each(|&v| self.uses[v] += 1);
        if with != node {
            self.uses[with] += self.uses[node];
            editor.replace(node, with);
        }
        self.unused.push(node);
        while let Some(n) = self.unused.pop() {
            let Node { op, count, block, .. } = work.nodes[n];
            for k in 0..if op == Op::Phi { work.blocks[block].incoming } else { count } {
                let v = if op == Op::Phi { work.argument_of(n, k) } else { work.operand_of(n, k) };
                self.uses[v] -= 1;
                // Other PHIs name later instructions, which are done.
                let may_go = || match work.nodes[v].op {
                    Op::Phi => work.is_plain_phi(v),
                    _ => work.nodes[v].traits.contains(Traits::REMOVABLE),
                };
                if self.uses[v] == 0 && v != with && may_go() {
                    editor.replace(v, NodeId::NONE);
                    self.unused.push(v);
                }
            }
        }
    }
}

/// Gives the name of `node` to what replaces it, if that is among the instructions made from `first` on.
fn pass_name(editor: &mut Editor, node: NodeId, with: NodeId, first: NodeId) {
    if editor.cold.origin(node).marks.contains(Marks::NAMED)
        && with >= first
        && !editor.function.nodes[with].op.is_leaf()
    {
        editor.origin_mut(with).marks |= Marks::NAMED;
    }
}
