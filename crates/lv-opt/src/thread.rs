//! Carries out checked threads: an edge goes past a branch that it decides, through a copy of the block.
//!
//! First each value of such a block is confined to it. Every other use lies under one of the block's children
//! in the dominator tree, so a PHI in that child can stand for the value and all its copies. Then the edges
//! can move one by one, in any order.

use std::collections::HashMap;

use lv_ir::{BlockId, Dominators, EdgeId, Function, Node, NodeId, Op, SlotId, Table, Thread, Traits, span};

use crate::draft::{Draft, Edit};
use crate::prune::prune;

#[derive(Clone, Copy, Default)]
struct Role {
    is_copied: bool,
    is_target: bool,
}

/// Keeps its memory from one plan to the next.
#[derive(Default)]
pub struct Threader {
    roles: Table<BlockId, Role>,
    tree: Dominators,
    /// The children of the copied blocks, as (parent, preorder number, child), in that order.
    children: Vec<(BlockId, u32, BlockId)>,
    /// The PHIs whose arguments are still to find, with the values that they stand for.
    exports: Vec<(NodeId, NodeId)>,
    exported: HashMap<(NodeId, BlockId), NodeId>,
    /// The target and the row of each thread's onward edge, before any edge moves.
    onward: Vec<(BlockId, SlotId)>,
    /// The nodes of the block being copied, and what each is in the copy; `NONE` if it is not needed.
    copies: Vec<(NodeId, NodeId)>,
    row: Vec<NodeId>,
}

impl Threader {
    pub fn run(&mut self, draft: &mut Draft, function: &Function, threads: &[Thread]) {
        let is_move = |thread: &&Thread| thread.moves();
        if threads.iter().any(|thread| is_move(&thread)) {
            self.move_edges(draft, function, threads.iter().filter(is_move));
        }
        let source = |thread: &Thread| function.edges[thread.edge].from;
        for siblings in threads.chunk_by(|a, b| source(a) == source(b)) {
            if !siblings.iter().all(|thread| thread.moves()) {
                let needless = siblings.iter().filter(|thread| thread.onward == thread.edge);
                prune(draft, function, source(&siblings[0]), needless.map(|thread| thread.edge));
            }
        }
    }

    fn move_edges<'a>(
        &mut self,
        draft: &mut Draft,
        function: &Function,
        threads: impl Iterator<Item = &'a Thread> + Clone,
    ) {
        self.roles.reset(function.blocks.count(), Role::default());
        for thread in threads.clone() {
            self.roles[function.edges[thread.edge].to].is_copied = true;
            self.roles[function.edges[thread.onward].to].is_target = true;
        }
        self.find_children(function);
        self.confine_values(draft, function);
        draft.widen_rows();

        let edges = &draft.function().edges;
        self.onward.clear();
        self.onward.extend(threads.clone().map(|thread| (edges[thread.onward].to, edges[thread.onward].row)));
        for (k, thread) in threads.enumerate() {
            self.move_edge(draft, function, thread.edge, self.onward[k]);
        }
    }

    fn find_children(&mut self, function: &Function) {
        self.tree.compute(function.blocks.count(), |b: BlockId| {
            function.incoming_of(&function.blocks[b]).iter().rev().map(|&e| function.edges[e].from)
        });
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
    fn value_in(&mut self, draft: &mut Draft, function: &Function, v: NodeId, b: BlockId) -> NodeId {
        let home = draft.function().nodes[v].block;
        if home == b || home.is_none() || !self.roles[home].is_copied {
            v
        } else {
            self.export(draft, function, v, b)
        }
    }

    fn export(&mut self, draft: &mut Draft, function: &Function, v: NodeId, b: BlockId) -> NodeId {
        let (mut value, mut home) = (v, draft.function().nodes[v].block);
        while home.is_some() && home != b && self.roles[home].is_copied && self.tree.reaches(b) {
            let place = (home, self.tree.order(b), BlockId::NONE);
            home = self.children[self.children.partition_point(|&child| child < place) - 1].2;
            // Only the original leads here.
            if function.blocks[home].incoming == 1 && !self.roles[home].is_target {
                break;
            }
            value = *self.exported.entry((value, home)).or_insert_with(|| {
                self.row.clear();
                self.row.resize(function.blocks[home].incoming as usize, value);
                let phi = draft.add_phi(home, draft.function().nodes[value].ty, &self.row);
                draft.log(Edit::Phi { node: phi, like: value });
                self.exports.push((phi, value));
                phi
            });
        }
        value
    }

    /// Leaves each value of a copied block with uses only there and in the rows of its edges.
    fn confine_values(&mut self, draft: &mut Draft, function: &Function) {
        self.exports.clear();
        self.exported.clear();
        for (block, b) in function.blocks.iter().zip(function.blocks.ids()) {
            if self.roles[b].is_copied {
                block.body().for_each(|node| draft.log(Edit::Split { node }));
            }
            for user in block.instructions() {
                for slot in span(function.nodes[user].first, function.nodes[user].count) {
                    let old = function.operands[slot];
                    let new = self.value_in(draft, function, old, b);
                    if new != old {
                        draft.set_operand(slot, new);
                        draft.log(Edit::Use { user, old, new });
                    }
                }
            }
            for (edge, e) in function.edges_of(block).iter().zip(block.outgoing()) {
                for slot in span(edge.row, function.blocks[edge.to].phis) {
                    let new = self.value_in(draft, function, function.operands[slot], b);
                    if new != function.operands[slot] {
                        draft.set_operand(slot, new);
                        draft.set_edge(e, edge.to, edge.row);
                    }
                }
            }
        }
        // An argument may need further PHIs.
        while let Some((phi, value)) = self.exports.pop() {
            let Node { block, first, .. } = draft.function().nodes[phi];
            for (&e, k) in function.incoming_of(&function.blocks[block]).iter().zip(0..) {
                let argument = self.value_in(draft, function, value, function.edges[e].from);
                draft.set_operand(first + k, argument);
            }
        }
    }

    fn copy_of(&self, v: NodeId) -> NodeId {
        self.copies.iter().find(|copy| copy.0 == v).map_or(v, |copy| copy.1)
    }

    /// Lists the nodes of the target of `e`: a PHI with its argument, an instruction that the copy needs with
    /// itself. `row` holds the arguments of the onward edge.
    fn plan_copies(&mut self, draft: &Draft, e: EdgeId) -> bool {
        let function = draft.function();
        let edge = &function.edges[e];
        let arguments = function.row_of(edge).iter().copied().chain(std::iter::repeat(NodeId::NONE));
        self.copies.clear();
        self.copies.extend(draft.body(edge.to).zip(arguments));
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

    fn move_edge(&mut self, draft: &mut Draft, function: &Function, e: EdgeId, (to, row): (BlockId, SlotId)) {
        let (from, through) = (function.edges[e].from, function.edges[e].to);
        let columns = draft.function().blocks[to].phis;
        self.row.clear();
        self.row.extend(draft.function().operands.run(row, columns));
        let copies_code = self.plan_copies(draft, e);

        // A PHI can have only one value for each predecessor.
        let source = &function.blocks[from];
        let may_collide = source.edges > 2 || source.outgoing().any(|e| draft.function().edges[e].to == to);
        let (mut block, mut last) = (from, e);
        if function.terminator_of(from).op != Op::Jump && (copies_code || (columns != 0 && may_collide)) {
            last = draft.add_block(to, row);
            block = draft.function().edges[last].from;
            draft.log(Edit::Block { block, edge: last, like: through });
            draft.set_edge(e, block, SlotId(0));
        }
        for k in draft.function().blocks[through].phis as usize..self.copies.len() {
            if self.copies[k].1.is_some() {
                self.copies[k].1 = self.copy(draft, self.copies[k].0, block);
            }
        }
        let row = draft.add_row(self.row.iter().map(|&v| self.copy_of(v)));
        draft.set_edge(last, to, row);
        draft.log(Edit::Retarget { edge: e });
    }

    fn copy(&self, draft: &mut Draft, original: NodeId, block: BlockId) -> NodeId {
        let old = draft.function().nodes[original];
        let operands = draft.function().operands_of(&old).to_vec();
        let node = draft.add_node(Node { block, ..old }, operands.iter().map(|&v| self.copy_of(v)));
        draft.append(node);
        draft.log(Edit::Copy { node, original, block });
        for old in operands.into_iter().filter(|&v| self.copy_of(v) != v) {
            draft.log(Edit::Use { user: node, old, new: self.copy_of(old) });
        }
        node
    }
}
