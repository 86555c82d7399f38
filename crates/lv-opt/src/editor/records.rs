//! Takes the debug records along when an edited function is put in order.

use std::ops::Range;

use lv_ir::{
    BlockId, BlockTraits, DetailId, Ghost, Node, NodeId, Op, Record, RecordKind, Shown, SlotId, Table, Type,
    span,
};

use super::Editor;

/// A node's place among all that are listed, and the instruction that takes the records before it.
#[derive(Clone, Copy)]
struct Spot {
    position: u32,
    heir: NodeId,
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct RecordMover {
    spots: Table<NodeId, Spot>,
    /// The ghost of each erased instruction that has one.
    ghosts: Table<NodeId, u32>,
    waiting: Vec<NodeId>,
    placed: Vec<(u32, Record)>,
    shown: Table<u32, Shown>,
}

impl RecordMover {
    /// `blocks` are those that are left, in their order, and `renamed` has their instructions' new indices.
    pub fn run(&mut self, editor: &mut Editor, blocks: &[BlockId], renamed: &Table<NodeId, NodeId>) {
        self.find_spots(editor, blocks, renamed);
        self.ghosts.reset(editor.function.nodes.count(), u32::MAX);
        for ghost in editor.cold.ghosts.ids() {
            let operands = editor.cold.ghosts[ghost].operands;
            editor.cold.ghosts[ghost].operands = operands.map(|shown| self.follow(editor, renamed, shown));
        }
        self.shown.clear();
        for k in 0..editor.cold.records.len() {
            let record = editor.cold.records[k];
            let (Spot { position, heir }, first) = (self.spots[record.before], self.shown.end());
            if heir.is_some() {
                for at in span(record.first, record.count) {
                    let shown = self.follow(editor, renamed, editor.cold.shown[at]);
                    self.shown.push(shown);
                }
                self.placed.push((position, Record { before: heir, first, ..record }));
            }
        }
        self.placed.sort_by_key(|placed| placed.0);
        editor.cold.records.clear();
        editor.cold.records.extend(self.placed.drain(..).map(|placed| placed.1));
        std::mem::swap(&mut editor.cold.shown, &mut self.shown);
    }

    fn find_spots(&mut self, editor: &Editor, blocks: &[BlockId], renamed: &Table<NodeId, NodeId>) {
        self.spots.reset(editor.function.nodes.count(), Spot { position: 0, heir: NodeId::NONE });
        let mut position = 0;
        for &b in blocks {
            let block = &editor.function.blocks[b];
            // No record may stand before a PHI or a pad.
            let mut awaits_pad = block.traits.contains(BlockTraits::PAD);
            for n in editor.body(b).chain([block.terminator]) {
                self.spots[n].position = position;
                position += 1;
                self.waiting.push(n);
                if editor.stays(n)
                    && editor.function.nodes[n].op != Op::Phi
                    && !std::mem::take(&mut awaits_pad)
                {
                    self.waiting.drain(..).for_each(|earlier| self.spots[earlier].heir = renamed[n]);
                }
            }
            self.waiting.clear();
        }
    }

    #[inline]
    fn follow(&mut self, editor: &mut Editor, renamed: &Table<NodeId, NodeId>, shown: Shown) -> Shown {
        match shown {
            Shown::Node(n) => self.show(editor, renamed, n, Ghost::DEPTH),
            _ => shown,
        }
    }

    /// What is left of `n`, through at most `depth` erased instructions.
    fn show(&mut self, editor: &mut Editor, renamed: &Table<NodeId, NodeId>, n: NodeId, depth: u32) -> Shown {
        let mut last = n;
        while editor.successors[last].is_some() && !editor.stays(last) {
            last = editor.successors[last];
        }
        let node = editor.function.nodes[last];
        if node.op.is_leaf() {
            return editor.show_leaf(last);
        }
        if editor.stays(last) {
            return if renamed[last].is_some() { Shown::Node(renamed[last]) } else { Shown::Absent };
        }
        if self.ghosts[last] == u32::MAX {
            if depth == 0 || node.count == 0 || !Ghost::suits(&node) {
                return Shown::Absent;
            }
            let mut operands = [Shown::Absent; 2];
            for k in 0..node.count {
                let v = editor.function.operands[node.first + k];
                operands[k as usize] = self.show(editor, renamed, v, depth - 1);
                if operands[k as usize] == Shown::Absent || editor.function.nodes[v].ty >= Type::FIRST_OTHER {
                    return Shown::Absent;
                }
            }
            let source = editor.function.nodes[editor.function.operands[node.first]].ty;
            let key = if node.op.is_cast() || node.op.is_comparison() { source.0 } else { node.key };
            self.ghosts[last] = editor.add_ghost(Node { key, ..node }, operands);
        }
        Shown::Ghost(self.ghosts[last])
    }
}

impl Editor {
    fn show_leaf(&self, v: NodeId) -> Shown {
        let (node, origin) = (&self.function.nodes[v], self.cold.origin(v));
        match node.op {
            Op::Literal => Shown::Literal(node.ty, self.function.details[node.detail].low),
            Op::Undef | Op::Poison => Shown::Absent,
            _ if origin.handle == 0 => Shown::Absent,
            _ => Shown::Leaf(self.cold.nodes[v]),
        }
    }

    pub(crate) fn add_ghost(&mut self, node: Node, operands: [Shown; 2]) -> u32 {
        let node = Node { first: SlotId(0), block: BlockId::NONE, detail: DetailId::BLANK, ..node };
        self.cold.ghosts.add(Ghost { node, operands })
    }

    /// Adds a node that only tells where records stand, to be listed in block `b`.
    pub(crate) fn add_anchor(&mut self, b: BlockId) -> NodeId {
        let anchor = self.add_stand_in(Type::VOID);
        self.function.nodes[anchor].block = b;
        self.replace(anchor, NodeId::NONE);
        anchor
    }

    /// Repeats before the listed node `before` those of the `records` that give a variable a value.
    pub(crate) fn repeat_records(
        &mut self,
        records: Range<usize>,
        before: NodeId,
        copy: impl Fn(&Self, Shown) -> Shown,
    ) {
        for k in records {
            let record = self.cold.records[k];
            if record.kind == RecordKind::Value {
                let values: Vec<_> =
                    self.cold.shown_by(&record).iter().map(|&shown| copy(self, shown)).collect();
                self.add_record(record, before, values);
            }
        }
    }

    /// Adds a record like `model` before the listed node `before`.
    pub(crate) fn add_record(
        &mut self,
        model: Record,
        before: NodeId,
        values: impl IntoIterator<Item = Shown>,
    ) {
        let first = self.cold.shown.end();
        self.cold.shown.extend(values);
        let count = self.cold.shown.end() - first;
        self.cold.records.push(Record { before, first, count, is_imported: false, ..model });
    }
}
