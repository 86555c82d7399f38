//! Carries out rewrites. A rule of the table is checked here, by its own case.

use lv_ir::{Function, Node, NodeId, Op, Rejection, Rewrite, Table, Traits, Type, span};
use lv_rules::Work;

use crate::draft::{Draft, Edit, instruction};
use crate::reshape::{self, Reshaper};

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
struct Builder<'a> {
    draft: &'a mut Draft,
    origin: NodeId,
    last: NodeId,
    edits: &'a mut Vec<Edit>,
}

impl Builder<'_> {
    fn literal(&mut self, ty: Type, bits: u64) -> NodeId {
        self.draft.add_literal(ty, bits)
    }

    fn make(&mut self, op: Op, flags: Traits, ty: Type, key: u64, operands: &[NodeId]) -> NodeId {
        let nodes = &self.draft.function().nodes;
        let mut node = Node { key: key as u32, ..instruction(op, ty, nodes[self.last].block) };
        node.traits |= if flags.is_empty() { flags } else { flags | Traits::FLAGGED };
        node.traits.set(Traits::CHEAP, node.traits.contains(Traits::CHEAP) && ty < Type::FIRST_OTHER);
        // LLVM likes its constants on the right.
        let leads_with_literal = nodes[operands[0]].op == Op::Literal;
        node.traits.set(Traits::MIRRORED, op.is_comparison() && op > Op::Ne && leads_with_literal);
        let made = self.draft.add_node(node, operands.iter().copied());
        self.draft.insert_after(std::mem::replace(&mut self.last, made), made);
        self.edits.push(Edit::Create { node: made, origin: self.origin });
        made
    }

    /// Extends `value` by `op`, or truncates it, or leaves it, as the widths require.
    fn resize(&mut self, op: Op, flags: Traits, ty: Type, value: NodeId) -> NodeId {
        match self.draft.function().nodes[value].ty {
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
    /// The edits of each rewrite, from the last rewrite and the last edit.
    edits: Vec<Edit>,
    unused: Vec<NodeId>,
    erased: Vec<NodeId>,
}

impl Rewriter {
    pub fn run(
        &mut self,
        draft: &mut Draft,
        function: &Function,
        rewrites: &[Rewrite],
    ) -> Result<(), Rejection> {
        self.uses.reset(function.nodes.count(), 0);
        let instructions = function.nodes.run(NodeId(0), function.instructions());
        let operands = instructions.iter().flat_map(|node| function.operands_of(node));
        operands
            .chain(function.edges.iter().flat_map(|edge| function.row_of(edge)))
            .for_each(|&v| self.uses[v] += 1);
        self.edits.clear();
        self.erased.clear();

        // Users first: what a result no longer needs goes without being rewritten.
        let work = Work::reading(function);
        for &Rewrite { node, rule } in rewrites.iter().rev() {
            if draft.stays(node) {
                let (first, logged) = (draft.function().nodes.end(), self.edits.len());
                let with = if rule >= Rewrite::SINK {
                    self.reshaper.build(draft, function, node, rule, &mut self.edits)
                } else {
                    let mut builder = Builder { draft, origin: node, last: node, edits: &mut self.edits };
                    cases::build(&work, node, rule, &mut builder)
                };
                let with = with.ok_or(Rejection::NoMatch(node))?;
                self.edits.extend((with != node).then_some(Edit::Replace { node }));
                self.edits[logged..].reverse();
                self.replace(draft, &work, node, with, first);
            }
        }
        draft.widen_rows();

        while let Some(edit) = self.edits.pop() {
            if let Edit::Replace { node } = edit {
                // This keeps chains of replacements short. What nothing uses may have lost its replacement.
                draft.replace(node, draft.value(node));
                if draft.value(node).is_none() {
                    continue;
                }
            }
            draft.log(edit);
        }
        // From the last, so that debug records move only once.
        self.erased.sort_unstable();
        self.erased.iter().rev().for_each(|&node| draft.log(Edit::Erase { node }));
        Ok(())
    }

    /// Replaces `node` by `with`, for which the nodes from `first` on were added.
    fn replace(&mut self, draft: &mut Draft, work: &Work, node: NodeId, with: NodeId, first: NodeId) {
        let function = draft.function();
        self.uses.resize(function.nodes.len(), 0);
        let users = span(first, function.nodes.end() - first).chain((with == node).then_some(node));
        users.flat_map(|n| function.operands_of(&function.nodes[n])).for_each(|&v| self.uses[v] += 1);
        if with != node {
            self.uses[with] += self.uses[node];
            draft.replace(node, with);
        }
        self.unused.push(node);
        while let Some(n) = self.unused.pop() {
            self.erased.extend((!draft.stays(n)).then_some(n));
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
                    draft.replace(v, NodeId::NONE);
                    self.unused.push(v);
                }
            }
        }
    }
}
