//! Gives a block whose test loses edges its new terminator: a smaller switch, a branch or a jump.

use lv_ir::{BlockId, EdgeId, Function, Node, NodeId, Op, Traits, Type};

use crate::draft::{Draft, Edit, instruction};

/// Takes from block `b` the `needless` edges, as long as one is left. `old` is the function as it was.
pub fn prune(draft: &mut Draft, old: &Function, b: BlockId, needless: impl Iterator<Item = EdgeId>) {
    let block = old.blocks[b];
    let (mut left, mut gone) = (block.edges, EdgeId::NONE);
    for e in needless {
        if left > 1 {
            draft.remove_edge(e);
            (left, gone) = (left - 1, e);
        }
    }
    let tested = draft.function().operands_of(draft.function().terminator_of(b))[0];
    if old.nodes[block.terminator].op == Op::Branch {
        // What the branch told stays known.
        let truth = draft.add_literal(Type::BOOL, 1);
        let holds = if gone == block.first_edge { make(draft, b, Op::Xor, &[tested, truth]) } else { tested };
        make(draft, b, Op::Assume, &[holds]);
    }
    match left {
        1 => draft.set_terminator(b, Op::Jump, NodeId::NONE),
        2 => {
            let edges = &draft.function().edges;
            let cases = block.outgoing().filter(|&e| edges[e].to.is_some()).map(|e| edges[e].case);
            // The first edge that is left becomes the one for true.
            let (position, case) = cases.enumerate().find(|case| case.1.is_some()).unwrap_or_default();
            let condition = make(draft, b, if position == 0 { Op::Eq } else { Op::Ne }, &[tested, case]);
            draft.set_terminator(b, Op::Branch, condition);
        }
        _ => draft.set_terminator(b, Op::Switch, tested),
    }
    draft.log(Edit::Prune { block: b });
}

/// Adds a condition, or an assumption, before the terminator of block `b`.
fn make(draft: &mut Draft, b: BlockId, op: Op, operands: &[NodeId]) -> NodeId {
    let node = match op {
        Op::Assume => Node { traits: Traits::empty(), ..instruction(op, Type::VOID, b) },
        _ => instruction(op, Type::BOOL, b),
    };
    let node = draft.add_node(node, operands.iter().copied());
    draft.append(node);
    draft.log(Edit::Create { node, origin: draft.function().blocks[b].terminator });
    node
}
