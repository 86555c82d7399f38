//! Gives a loop a block that runs once each time that it is entered.

use lv_ir::{BlockId, Function, NodeId, Op, Origin, SlotId};

use super::forest::only;
use super::{LoopForest, LoopId};
use crate::editor::{Editor, instruction};

/// The preheader of `l`, or an empty block that [`connect`] is to make it.
pub fn reserve(editor: &mut Editor, function: &Function, forest: &LoopForest, l: LoopId) -> BlockId {
    let source = only(forest.entries(function, l)).map(|e| function.edges[e].from);
    source.filter(|&b| function.terminator_of(b).op == Op::Jump).unwrap_or_else(|| editor.add_block())
}

/// Puts the block that was reserved for `l` on the edges that enter it, unless it is there.
pub fn connect(editor: &mut Editor, function: &Function, forest: &LoopForest, l: LoopId, preheader: BlockId) {
    if function.blocks.has(preheader) {
        return;
    }
    let header = forest[l].header;
    let row = match only(forest.entries(function, l)) {
        Some(e) => {
            let row = editor.function.edges[e].row;
            editor.set_edge(e, preheader, SlotId(0));
            row
        }
        None => intercept(editor, function, forest, l, preheader),
    };
    editor.add_jump(preheader, header, row, editor.like(function.blocks[header].terminator));
}

/// Has the edges that enter `l` enter the new block `front`, and gives the row of the PHIs that this gets for
/// those of the header.
pub fn intercept(
    editor: &mut Editor,
    function: &Function,
    forest: &LoopForest,
    l: LoopId,
    front: BlockId,
) -> SlotId {
    let header = forest[l].header;
    let (columns, first) = (editor.function.blocks[header].phis, editor.function.nodes.end());
    let (mut model, mut last) = (NodeId::NONE, NodeId::NONE);
    for _ in 0..columns {
        model = editor.following(header, model);
        let phi =
            editor.add_node(instruction(Op::Phi, editor.function.nodes[model].ty, front), Origin::BLANK, []);
        editor.insert_after(std::mem::replace(&mut last, phi), phi);
    }
    editor.function.blocks[front].phis = columns;
    for e in forest.entries(function, l) {
        editor.set_edge(e, front, editor.function.edges[e].row);
    }
    editor.add_row(lv_ir::span(first, columns))
}
