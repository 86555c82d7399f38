//! Carries out checked threads: an edge goes past a branch that it decides, through a copy of the block.

use lv_ir::{BlockId, EdgeId, Function, NodeId, Op, SlotId, Thread, Traits};

use super::prune::prune;
use crate::duplicate::Duplicator;
use crate::editor::Editor;

/// Keeps its memory from one plan to the next.
#[derive(Default)]
pub struct Threader {
    duplicator: Duplicator,
    /// The target and the row of each thread's onward edge, before any edge moves.
    onward: Vec<(BlockId, SlotId)>,
    /// The nodes of the block being copied, and what each is in the copy; `NONE` if it is not needed.
    copies: Vec<(NodeId, NodeId)>,
    row: Vec<NodeId>,
}

impl Threader {
    pub fn run(&mut self, editor: &mut Editor, function: &Function, threads: &[Thread]) {
        let is_move = |thread: &&Thread| thread.moves();
        if threads.iter().any(|thread| is_move(&thread)) {
            self.move_edges(editor, function, threads.iter().filter(is_move));
        }
        let source = |thread: &Thread| function.edges[thread.edge].from;
        for siblings in threads.chunk_by(|a, b| source(a) == source(b)) {
            if !siblings.iter().all(|thread| thread.moves()) {
                let needless = siblings.iter().filter(|thread| thread.onward == thread.edge);
                prune(editor, function, source(&siblings[0]), needless.map(|thread| thread.edge));
            }
        }
    }

    fn move_edges<'a>(
        &mut self,
        editor: &mut Editor,
        function: &Function,
        threads: impl Iterator<Item = &'a Thread> + Clone,
    ) {
        let passage = |thread: &Thread| (function.edges[thread.edge].to, function.edges[thread.onward].to);
        self.duplicator.prepare(editor, function, threads.clone().map(passage));

        let edges = &editor.function.edges;
        self.onward.clear();
        self.onward.extend(threads.clone().map(|thread| (edges[thread.onward].to, edges[thread.onward].row)));
        for (k, thread) in threads.enumerate() {
            self.move_edge(editor, function, thread.edge, self.onward[k]);
        }
    }

    fn copy_of(&self, v: NodeId) -> NodeId {
        self.copies.iter().find(|copy| copy.0 == v).map_or(v, |copy| copy.1)
    }

    /// Lists the nodes of the target of `e`: a PHI with its argument, an instruction that the copy needs with
    /// itself. `row` holds the arguments of the onward edge.
    fn plan_copies(&mut self, editor: &Editor, e: EdgeId) -> bool {
        let function = &editor.function;
        let edge = &function.edges[e];
        let arguments = function.row_of(edge).iter().copied().chain(std::iter::repeat(NodeId::NONE));
        self.copies.clear();
        self.copies.extend(editor.body(edge.to).filter(|&n| editor.stays(n)).zip(arguments));
        let mut needs_any = false;
        for k in (function.blocks[edge.to].phis as usize..self.copies.len()).rev() {
            let n = self.copies[k].0;
            let uses_it = |&(user, copy): &(NodeId, NodeId)| {
                copy.is_some() && function.operands_of(&function.nodes[user]).contains(&n)
            };
            let is_removable = function.nodes[n].traits.contains(Traits::REMOVABLE);
            if !is_removable || self.row.contains(&n) || self.copies[k + 1..].iter().any(uses_it) {
                (self.copies[k].1, needs_any) = (n, true);
            }
        }
        needs_any
    }

    fn move_edge(
        &mut self,
        editor: &mut Editor,
        function: &Function,
        e: EdgeId,
        (to, row): (BlockId, SlotId),
    ) {
        let (from, through) = (function.edges[e].from, function.edges[e].to);
        let columns = editor.function.blocks[to].phis;
        self.row.clear();
        self.row.extend(editor.function.operands.run(row, columns));
        let copies_code = self.plan_copies(editor, e);

        // A PHI can have only one value for each predecessor.
        let source = &function.blocks[from];
        let may_collide = source.edges > 2 || source.outgoing().any(|e| editor.function.edges[e].to == to);
        let (mut block, mut last) = (from, e);
        if function.terminator_of(from).op != Op::Jump && (copies_code || (columns != 0 && may_collide)) {
            block = editor.add_block();
            last = editor.add_jump(block, to, row, editor.like(function.blocks[through].terminator));
            editor.set_edge(e, block, SlotId(0));
        }
        for k in editor.function.blocks[through].phis as usize..self.copies.len() {
            if self.copies[k].1.is_some() {
                self.copies[k].1 = self.copy(editor, self.copies[k].0, block);
            }
        }
        let row = editor.add_row(self.row.iter().map(|&v| self.copy_of(v)));
        editor.set_edge(last, to, row);
        if editor.function.terminator_of(block).op == Op::Jump {
            self.duplicator.copy_records(editor, function, through, block, |v| self.copy_of(v));
        }
    }

    fn copy(&self, editor: &mut Editor, original: NodeId, block: BlockId) -> NodeId {
        let operands = editor.function.operands_of(&editor.function.nodes[original]).to_vec();
        let node = editor.add_copy(original, block, operands.iter().map(|&v| self.copy_of(v)));
        editor.append(node);
        node
    }
}
