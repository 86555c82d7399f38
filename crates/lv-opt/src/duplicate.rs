//! Makes blocks fit to be copied onto the edges that enter them.
//!
//! Each value of such a block is confined to it. Every other use lies under one of the block's children in the
//! dominator tree, so a PHI in that child can stand for the value and all its copies. Then the edges can move one
//! by one, in any order.

use lv_ir::{Block, BlockId, Dominators, Function, Node, NodeId, Origin, Shown, Table, span};
use rustc_hash::FxHashMap;

use crate::editor::Editor;

#[derive(Clone, Copy, Default)]
struct Role {
    is_copied: bool,
    is_target: bool,
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Duplicator {
    roles: Table<BlockId, Role>,
    tree: Dominators,
    /// The children of the copied blocks, as (parent, preorder number, child), in that order.
    children: Vec<(BlockId, u32, BlockId)>,
    /// The PHIs whose arguments are still to find, with the values that they stand for.
    exports: Vec<(NodeId, NodeId)>,
    exported: FxHashMap<(NodeId, BlockId), NodeId>,
    row: Vec<NodeId>,
    /// How many debug records the function had. Those are in order.
    records: usize,
}

impl Duplicator {
    /// `passages` are the blocks to copy, each with a successor that a copy leads to. An instruction that is to
    /// move, and so have no copy, must name its new block already.
    pub fn prepare(
        &mut self,
        editor: &mut Editor,
        function: &Function,
        passages: impl Iterator<Item = (BlockId, BlockId)>,
    ) {
        self.roles.reset(editor.function.blocks.count(), Role::default());
        for (copied, target) in passages {
            self.roles[copied].is_copied = true;
            self.roles[target].is_target = true;
        }
        self.find_children(function);
        self.confine_values(editor, function);
        self.confine_records(editor, function);
        editor.widen_rows();
    }

    fn find_children(&mut self, function: &Function) {
        self.tree.compute_for(function);
        self.children.clear();
        for b in function.blocks.ids() {
            let parent = self.tree.parent(b);
            if parent.is_some() && self.roles[parent].is_copied {
                self.children.push((parent, self.tree.order(b), b));
            }
        }
        self.children.sort_unstable();
    }

    /// What stands for `v` in block `b`, which it dominates.
    #[inline(always)]
    fn value_in(&mut self, editor: &mut Editor, function: &Function, v: NodeId, b: BlockId) -> NodeId {
        let home = editor.function.nodes[v].block;
        if home == b || home.is_none() || !self.roles[home].is_copied {
            v
        } else {
            self.export(editor, function, v, b)
        }
    }

    fn export(&mut self, editor: &mut Editor, function: &Function, v: NodeId, b: BlockId) -> NodeId {
        let (mut value, mut home) = (v, editor.function.nodes[v].block);
        while home.is_some() && home != b && self.roles[home].is_copied && self.tree.reaches(b) {
            home = self.child_above(home, b).expect("a value dominates its uses");
            // Only the original leads here.
            if function.blocks[home].incoming == 1 && !self.roles[home].is_target {
                break;
            }
            value = *self.exported.entry((value, home)).or_insert_with(|| {
                self.row.clear();
                self.row.resize(function.blocks[home].incoming as usize, value);
                let phi = editor.add_phi(home, editor.function.nodes[value].ty, &self.row);
                self.exports.push((phi, value));
                phi
            });
        }
        value
    }

    /// Leaves each value of a copied block with uses only there and in the rows of its edges.
    fn confine_values(&mut self, editor: &mut Editor, function: &Function) {
        self.exports.clear();
        self.exported.clear();
        for (block, b) in function.blocks.iter().zip(function.blocks.ids()) {
            let operands = block.instructions().map(|n| (function.nodes[n].first, function.nodes[n].count));
            let rows = function.edges_of(block).iter().map(|edge| (edge.row, function.blocks[edge.to].phis));
            for slot in operands.chain(rows).flat_map(|(first, count)| span(first, count)) {
                let value = self.value_in(editor, function, function.operands[slot], b);
                editor.set_operand(slot, value);
            }
        }
        // An argument may need further PHIs.
        while let Some((phi, value)) = self.exports.pop() {
            let Node { block, first, .. } = editor.function.nodes[phi];
            for (&e, k) in function.incoming_of(&function.blocks[block]).iter().zip(0..) {
                let argument = self.value_in(editor, function, value, function.edges[e].from);
                editor.set_operand(first + k, argument);
            }
        }
    }

    /// The child of the copied block `parent` that dominates `b`.
    fn child_above(&self, parent: BlockId, b: BlockId) -> Option<BlockId> {
        let place = (parent, self.tree.order(b), BlockId::NONE);
        let child = self.children[self.children.partition_point(|&child| child < place).checked_sub(1)?];
        (child.0 == parent && self.tree.dominates(child.2, b)).then_some(child.2)
    }

    /// Past its block, a value with copies may not be the one that ran. No PHI is made for a debugger's sake.
    fn confine_records(&mut self, editor: &mut Editor, function: &Function) {
        self.records = editor.cold.records.len();
        let nodes = &editor.function.nodes;
        let copied_home = |shown: Shown| match shown {
            Shown::Node(v) => {
                Some((v, nodes[v].block)).filter(|it| it.1.is_some() && self.roles[it.1].is_copied)
            }
            _ => None,
        };
        for record in &editor.cold.records {
            let b = function.nodes[record.before].block;
            for k in span(record.first, record.count) {
                let Some((v, home)) = copied_home(editor.cold.shown[k]).filter(|it| it.1 != b) else {
                    continue;
                };
                let child = self.tree.reaches(b).then(|| self.child_above(home, b)).flatten();
                let value =
                    child.filter(|&child| child == b || !self.roles[child].is_copied).and_then(|child| {
                        let is_only_way =
                            function.blocks[child].incoming == 1 && !self.roles[child].is_target;
                        if is_only_way { Some(v) } else { self.exported.get(&(v, child)).copied() }
                    });
                editor.cold.shown[k] = value.map_or(Shown::Absent, Shown::Node);
            }
        }
        for operand in editor.cold.ghosts.iter_mut().flat_map(|ghost| &mut ghost.operands) {
            if copied_home(*operand).is_some() {
                *operand = Shown::Absent;
            }
        }
    }

    /// Repeats at the end of block `to` what the copied block `b` tells a debugger. `copy_of` gives `NONE` for
    /// a value that the copy lacks.
    pub fn copy_records(
        &self,
        editor: &mut Editor,
        function: &Function,
        b: BlockId,
        to: BlockId,
        copy_of: impl Fn(NodeId) -> NodeId,
    ) {
        let last = editor.at_end(to, Origin::BLANK).last;
        self.repeat_records(editor, &function.blocks[b], (to, last), |_, v| copy_of(v));
    }

    /// Repeats it at the start of each successor that only `b` and its copies lead to, with the PHIs there.
    pub fn pass_records_on(&self, editor: &mut Editor, function: &Function, b: BlockId) {
        for edge in function.edges_of(&function.blocks[b]) {
            let (to, block) = (edge.to, &function.blocks[edge.to]);
            if block.incoming == 1 && self.records != 0 {
                let last = editor.body(to).take(editor.function.blocks[to].phis as usize).last();
                let joined = |editor: &Editor, v: NodeId| {
                    let unjoined = if editor.function.nodes[v].block == b { NodeId::NONE } else { v };
                    self.exported.get(&(v, to)).map_or(unjoined, |&phi| phi)
                };
                self.repeat_records(editor, &function.blocks[b], (to, last.unwrap_or(NodeId::NONE)), joined);
            }
        }
    }

    fn repeat_records(
        &self,
        editor: &mut Editor,
        block: &Block,
        (to, behind): (BlockId, NodeId),
        copy_of: impl Fn(&Editor, NodeId) -> NodeId,
    ) {
        let records = &editor.cold.records[..self.records];
        let start = records.partition_point(|record| record.before < block.first);
        let count = records[start..].partition_point(|record| record.before <= block.terminator);
        if count == 0 {
            return;
        }
        let anchor = editor.add_anchor(to);
        editor.insert_after(behind, anchor);
        editor.repeat_records(start..start + count, anchor, |editor, shown| match shown {
            Shown::Node(v) => {
                Some(copy_of(editor, v)).filter(|v| v.is_some()).map_or(Shown::Absent, Shown::Node)
            }
            _ => shown,
        });
    }
}
