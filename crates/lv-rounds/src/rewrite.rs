//! Checks and carries out rewrites by the table's rules.

use std::ops::Range;

use lv_ir::{Function, Node, NodeId, Op, Rejection, Rewrite, Table, Traits, Type, span};
use lv_rules::Work;

use crate::draft::{Draft, Edit, instruction};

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

/// The name that the table gives the rule with this number.
pub fn rule_name(rule: u32) -> Option<&'static str> {
    cases::NAMES.get(rule as usize).copied()
}

/// Makes the instructions of one result, behind the one that it replaces.
struct Builder<'a> {
    draft: &'a mut Draft,
    last: NodeId,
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
    /// The instructions that are replaced, from the last, each with the nodes that were added for it.
    replaced: Vec<(NodeId, Range<u32>)>,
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
        let in_order = rewrites.is_sorted_by(|a, b| a.node < b.node);
        if !in_order || rewrites.last().is_some_and(|last| last.node.0 >= function.instructions()) {
            return Err(Rejection::OutOfRange);
        }
        self.uses.reset(function.nodes.count(), 0);
        function.operands.iter().for_each(|&v| self.uses[v] += 1);
        self.replaced.clear();
        self.erased.clear();

        // Users first: what a result no longer needs goes without being rewritten.
        let work = Work::reading(function);
        for &Rewrite { node, rule } in rewrites.iter().rev() {
            if !draft.stays(node) {
                continue;
            }
            let first = draft.function().nodes.end();
            let mut builder = Builder { draft, last: node };
            let with =
                work.may_rewrite(node).then(|| cases::build(&work, node, rule, &mut builder)).flatten();
            self.replace(draft, node, with.ok_or(Rejection::NoMatch(node))?, first);
        }

        for (node, added) in self.replaced.drain(..).rev() {
            draft.replace(node, draft.value(node));
            for made in added.map(NodeId) {
                if draft.stays(made) && !draft.function().nodes[made].op.is_leaf() {
                    draft.log(Edit::Create { node: made, origin: node });
                }
            }
            if draft.value(node).is_some() {
                draft.log(Edit::Replace { node });
            }
        }
        // From the last, so that debug records move only once.
        self.erased.sort_unstable();
        self.erased.iter().rev().for_each(|&node| draft.log(Edit::Erase { node }));
        Ok(())
    }

    /// Replaces `node` by `with`, for which the nodes from `first` on were added.
    fn replace(&mut self, draft: &mut Draft, node: NodeId, with: NodeId, first: NodeId) {
        let end = draft.function().nodes.end();
        self.uses.resize(end.0 as usize, 0);
        for made in span(first, end - first) {
            let function = draft.function();
            function.operands_of(&function.nodes[made]).iter().for_each(|&v| self.uses[v] += 1);
        }
        self.uses[with] += self.uses[node];
        self.replaced.push((node, first.0..end.0));
        draft.replace(node, with);
        self.unused.push(node);
        while let Some(n) = self.unused.pop() {
            self.erased.push(n);
            let Node { first, count, .. } = draft.function().nodes[n];
            for slot in span(first, count) {
                let v = draft.function().operands[slot];
                self.uses[v] -= 1;
                let Node { op, traits, .. } = draft.function().nodes[v];
                if self.uses[v] == 0 && v != with && traits.contains(Traits::REMOVABLE) && op != Op::Phi {
                    draft.replace(v, NodeId::NONE);
                    self.unused.push(v);
                }
            }
        }
    }
}
