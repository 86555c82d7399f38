//! Whether a threaded edge decides the test that it passes, and whether a test can do without a pruned edge.

use super::ranges::Point;
use crate::rejection::{Rejection, require};
use crate::{Block, BlockTraits, Edge, EdgeId, Function, FunctionTraits, NodeId, Op, Thread, Traits};

pub fn check(function: &Function, threads: &[Thread]) -> Result<(), Rejection> {
    require(threads.is_sorted_by(|a, b| a.edge < b.edge), Rejection::OutOfRange)?;
    let fixed = FunctionTraits::FIXED_FLOW | FunctionTraits::KEEP_BRANCHES | FunctionTraits::CONVERGENT;
    let is_free = !function.traits.intersects(fixed);
    threads.iter().try_for_each(|&thread| {
        let Thread { edge, onward } = thread;
        let has_edges = function.edges.has(edge) && (!thread.moves() || function.edges.has(onward));
        require(has_edges, Rejection::OutOfRange)?;
        if thread.moves() {
            require(is_free && may_pass(function, edge, onward), Rejection::NotPassable(edge))?;
            require(decides(function, edge, onward), Rejection::NotDecided(edge))
        } else {
            require(is_free && may_prune(function, thread), Rejection::NeededEdge(edge))
        }
    })
}

/// The integer that picks the edge by which `block` is left.
fn tested_by(function: &Function, block: &Block) -> Option<NodeId> {
    let exit = &function.nodes[block.terminator];
    exit.op.is_test().then(|| function.operands[exit.first]).filter(|&v| function.nodes[v].ty.is_integer())
}

/// Whether `e` can lead through a copy of its target and on along `onward`, with every loop left whole.
fn may_pass(function: &Function, e: EdgeId, onward: EdgeId) -> bool {
    let (Edge { from, to: through, .. }, onward) = (function.edges[e], &function.edges[onward]);
    let block = &function.blocks[through];
    onward.from == through
        && onward.to > through
        && function.incoming_of(block).last().is_some_and(|&last| function.edges[last].from < through)
        && function.terminator_of(from).op != Op::Exit
        && !block.traits.intersects(BlockTraits::PAD | BlockTraits::UNREACHED)
        && block.body().all(|n| !function.nodes[n].traits.contains(Traits::UNIQUE))
}

/// Whether the target of `e`, entered that way, is left by no other edge than `onward`.
fn decides(function: &Function, e: EdgeId, onward: EdgeId) -> bool {
    let block = &function.blocks[function.edges[e].to];
    let Some(tested) = tested_by(function, block) else { return false };
    let values = Point { function, entered_by: e }.values(tested).range;
    let case = |edge: &Edge| function.literal(edge.case);
    match (function.nodes[block.terminator].op, onward == block.first_edge) {
        (Op::Branch, is_first) => values.is(is_first.into()),
        (_, false) => case(&function.edges[onward]).is_some_and(|bits| values.is(bits)),
        (_, true) => {
            let cases = &function.edges_of(block)[1..];
            let next = cases.get(cases.partition_point(|edge| case(edge) < Some(values.low)));
            next.is_none_or(|next| case(next).is_some_and(|bits| !values.has(bits)))
        }
    }
}

fn is_unreachable(function: &Function, edge: &Edge) -> bool {
    let block = &function.blocks[edge.to];
    function.nodes[block.terminator].op == Op::Unreachable && block.terminator - block.first == block.phis
}

fn may_prune(function: &Function, Thread { edge: e, onward }: Thread) -> bool {
    let edge = &function.edges[e];
    let block = &function.blocks[edge.from];
    let Some(tested) = tested_by(function, block).filter(|_| !block.traits.contains(BlockTraits::UNREACHED))
    else {
        return false;
    };
    if function.nodes[block.terminator].op == Op::Branch {
        return onward == e && is_unreachable(function, edge);
    }
    let is_right = match (e == block.first_edge, onward == Thread::SHORTENS) {
        (is_default, true) => is_default && block.edges <= 2,
        // What is left must not need a default.
        (true, false) => block.edges <= 3 && is_unreachable(function, edge),
        (false, false) => {
            let values = || Point { function, entered_by: EdgeId::NONE }.values(tested);
            edge.to == function.edges[block.first_edge].to
                || is_unreachable(function, edge)
                || function.literal(edge.case).is_some_and(|bits| !values().has(bits))
        }
    };
    // Weights go by the positions of the cases.
    is_right && !block.traits.contains(BlockTraits::WEIGHTED)
}
