//! Gives a block whose test loses edges its new terminator: a smaller switch, a branch or a jump.

use lv_ir::{BlockId, EdgeId, Function, NodeId, Op, Type};

use crate::editor::Editor;

/// Takes from block `b` the `needless` edges, as long as one is left. `old` is the function as it was.
pub fn prune(editor: &mut Editor, old: &Function, b: BlockId, needless: impl Iterator<Item = EdgeId>) {
    let block = old.blocks[b];
    let (mut left, mut gone) = (block.edges, EdgeId::NONE);
    for e in needless {
        if left > 1 {
            editor.remove_edge(e);
            (left, gone) = (left - 1, e);
        }
    }
    let tested = editor.function.operands_of(editor.function.terminator_of(b))[0];
    if old.nodes[block.terminator].op == Op::Branch {
        // What the branch told stays known.
        let truth = editor.add_literal(Type::BOOL, 1);
        let holds =
            if gone == block.first_edge { make(editor, b, Op::Xor, &[tested, truth]) } else { tested };
        make(editor, b, Op::Assume, &[holds]);
    }
    match left {
        1 => editor.set_terminator(b, Op::Jump, NodeId::NONE),
        2 => {
            let edges = &editor.function.edges;
            let cases = block.outgoing().filter(|&e| edges[e].to.is_some()).map(|e| edges[e].case);
            // The first edge that is left becomes the one for true.
            let (position, case) = cases.enumerate().find(|case| case.1.is_some()).unwrap_or_default();
            let condition = make(editor, b, if position == 0 { Op::Eq } else { Op::Ne }, &[tested, case]);
            editor.set_terminator(b, Op::Branch, condition);
        }
        _ => editor.set_terminator(b, Op::Switch, tested),
    }
}

/// Adds a condition, or an assumption, before the terminator of block `b`.
fn make(editor: &mut Editor, b: BlockId, op: Op, operands: &[NodeId]) -> NodeId {
    let origin = editor.like(editor.function.blocks[b].terminator);
    editor.at_end(b, origin).make(op, if op == Op::Assume { Type::VOID } else { Type::BOOL }, operands)
}
