//! Whether the five rewrites apply that the table cannot spell.

use super::arithmetic::values_of;
use super::interval::{Interval, Orders};
use crate::rejection::{Rejection, require};
use crate::{
    BlockId, BlockTraits, Dominators, Function, FunctionTraits, Node, NodeId, Op, Rewrite, Table, Traits,
    Word,
};

/// What the tests for null need, found when the first of a plan does.
#[derive(Debug, Default)]
pub struct Tables {
    /// For each pointer, the first instruction that is undefined if it is null.
    first_accesses: Table<NodeId, NodeId>,
    tree: Dominators,
    has_tree: bool,
}

pub fn check(function: &Function, rewrites: &[Rewrite], tables: &mut Tables) -> Result<(), Rejection> {
    let in_range = rewrites.last().is_none_or(|last| last.node.0 < function.instructions());
    require(in_range && rewrites.is_sorted_by(|a, b| a.node < b.node), Rejection::OutOfRange)?;
    tables.first_accesses.clear();
    tables.has_tree = false;
    rewrites.iter().try_for_each(|&Rewrite { node: n, rule }| {
        let node = &function.nodes[n];
        let may_go = node.traits.contains(Traits::REMOVABLE);
        let applies = match rule {
            Rewrite::SINK => is_plain_phi(function, node) && sinks(function, n),
            Rewrite::FOLD_INTO_PHI => may_go && folds_into_phi(function, n),
            Rewrite::NARROW_SWITCH => node.op == Op::Switch && narrows(function, node),
            Rewrite::ACCESSED => may_go && tables.is_accessed(function, n),
            Rewrite::EMPTY_CLEANUP => node.op == Op::Invoke && has_empty_cleanup(function, node),
            _ => may_go && rule < Rewrite::SINK,
        };
        // Where nothing runs, values can depend on themselves.
        let runs = !function.blocks[node.block].traits.contains(BlockTraits::UNREACHED);
        require(applies && (runs || rule == Rewrite::EMPTY_CLEANUP), Rejection::NoMatch(n))
    })
}

/// Whether `node` is a PHI that follows all its arguments, in a block that can take more.
fn is_plain_phi(function: &Function, node: &Node) -> bool {
    node.op == Op::Phi && {
        let block = &function.blocks[node.block];
        function.incoming_of(block).last().is_some_and(|&last| function.edges[last].from < node.block)
            && !block.traits.contains(BlockTraits::PAD)
            && !function.traits.intersects(FunctionTraits::FIXED_FLOW | FunctionTraits::KEEP_BRANCHES)
    }
}

fn sinks(function: &Function, phi: NodeId) -> bool {
    let Some(model) = function.sunk_model(phi).map(|v| &function.nodes[v]) else { return false };
    // All that a copy takes from its model, and that a new first operand leaves as it is.
    let rest = |node: &Node| {
        let second = match *function.operands_of(node) {
            [_] if node.op.is_cast() => None,
            [_] if matches!(node.op, Op::IntToPtr | Op::PtrToInt | Op::Offset | Op::Extract) => None,
            [_, second] if node.op.is_binary() => Some(function.literal(second)?),
            _ => return None,
        };
        Some((node.op, node.traits, node.key, function.nodes[function.operands[node.first]].ty, second))
    };
    let Some(shared @ (op, traits, _, from, _)) = rest(model) else { return false };
    let is_extended = |bits: Word| {
        let is_negative = bits > from.greatest() / 2;
        let fits = op == Op::Zext && from.is_integer() && bits <= from.greatest();
        fits && !(is_negative && traits.contains(Traits::NNEG))
    };
    let is_alike =
        |v| function.literal(v).map_or_else(|| rest(&function.nodes[v]) == Some(shared), is_extended);
    traits & (Traits::PURE | Traits::ANNOTATED) == Traits::PURE && function.arguments_of(phi).all(is_alike)
}

fn folds_into_phi(function: &Function, n: NodeId) -> bool {
    function.operands_of(&function.nodes[n]).first().is_some_and(|&phi| {
        is_plain_phi(function, &function.nodes[phi])
            && function.arguments_of(phi).all(|v| function.constant_given(n, v).is_some())
    })
}

fn narrows(function: &Function, switch: &Node) -> bool {
    let wide = &function.nodes[function.operands[switch.first]];
    wide.op == Op::Zext && wide.ty.is_integer() && {
        let greatest = function.nodes[function.operands[wide.first]].ty.greatest();
        let cases = &function.edges_of(&function.blocks[switch.block])[1..];
        cases.iter().all(|edge| function.literal(edge.case).is_some_and(|bits| bits <= greatest))
    }
}

fn has_empty_cleanup(function: &Function, invoke: &Node) -> bool {
    let pad = &function.blocks[function.edges_of(&function.blocks[invoke.block])[1].to];
    let [landing, markers @ .., resume] = function.nodes.run(pad.first, pad.terminator - pad.first + 1)
    else {
        return false;
    };
    (landing.traits & resume.traits).contains(Traits::UNWINDS_ON)
        && function.operands_of(resume) == [pad.first]
        && markers.iter().all(|node| node.op == Op::Lifetime)
        && !function.traits.contains(FunctionTraits::FIXED_FLOW)
}

impl Tables {
    fn list_accesses(&mut self, function: &Function) {
        self.first_accesses.reset(function.nodes.count(), NodeId::NONE);
        let instructions = function.nodes.run(NodeId(0), function.instructions());
        for (n, node) in instructions.iter().enumerate().rev() {
            let address = match node.op {
                Op::Load if node.key != 0 => function.operands[node.first],
                Op::Store if node.key != 0 => function.operands[node.first + 1],
                _ => continue,
            };
            // Such a GEP of null is null, or poison.
            let gep = &function.nodes[address];
            let is_in_bounds = gep.op.is_gep() && gep.traits.contains(Traits::INBOUNDS);
            let pointer = if is_in_bounds { function.operands[gep.first] } else { address };
            self.first_accesses[pointer] = NodeId(n as u32);
        }
    }

    /// Whether `n` tests a pointer for null, and an access through that pointer dominates it.
    fn is_accessed(&mut self, function: &Function, n: NodeId) -> bool {
        let test = &function.nodes[n];
        let &[pointer, null] = function.operands_of(test) else { return false };
        let is_null = !function.nodes[null].ty.is_integer() && function.literal(null) == Some(0);
        if !(test.op.is_equality() && is_null) || function.traits.contains(FunctionTraits::NULL_IS_VALID) {
            return false;
        }
        if self.first_accesses.is_empty() {
            self.list_accesses(function);
        }
        let access = self.first_accesses[pointer];
        access < n && self.dominates(function, function.nodes[access].block, test.block)
    }

    fn dominates(&mut self, function: &Function, above: BlockId, below: BlockId) -> bool {
        if above == below || above == BlockId::ENTRY {
            return true;
        }
        if !std::mem::replace(&mut self.has_tree, true) {
            self.tree.compute_for(function);
        }
        self.tree.dominates(above, below)
    }
}

/// What a builder must take from the checker, so that it builds what was checked.
impl Function {
    /// The arguments of `phi`, in the order of its block's incoming edges.
    pub fn arguments_of(&self, phi: NodeId) -> impl Iterator<Item = NodeId> {
        let block = &self.blocks[self.nodes[phi].block];
        self.incoming_of(block).iter().map(move |&e| self.operands[self.edges[e].row + (phi - block.first)])
    }

    /// The argument of `phi` that [`Rewrite::SINK`] copies: the first that is no literal.
    pub fn sunk_model(&self, phi: NodeId) -> Option<NodeId> {
        self.arguments_of(phi).find(|&v| self.nodes[v].op != Op::Literal)
    }

    /// What instruction `n` gives without its flags, with `first` as its first operand, if all are literals then.
    pub fn constant_given(&self, n: NodeId, first: NodeId) -> Option<Word> {
        let (node, from) = (&self.nodes[n], &self.nodes[first]);
        let mut operands = [Interval::exactly(self.literal(first)?); 3];
        for (values, &v) in operands.iter_mut().zip(self.operands_of(node)).skip(1) {
            *values = Interval::exactly(self.literal(v)?);
        }
        let [a, b, c] = operands;
        match node.op {
            _ if !node.ty.is_integer() => None,
            Op::Select => (if a.is(0) { c } else { b }).value(),
            op if op.is_comparison() => a.truths(op, b, Orders::all(), from.ty).value(),
            op if op.is_binary() || op.is_cast() => values_of(op, false, from.ty, node.ty, operands).value(),
            _ => None,
        }
    }
}
