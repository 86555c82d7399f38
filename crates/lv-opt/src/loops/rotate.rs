//! Turns a loop that tests at its top into one that tests at its bottom, behind a guard.
//!
//! The guard is a copy of the header, on the edges that enter the loop. That leaves the header as the latch. A trip
//! then takes one branch less, and what the body starts with is sure to run, so it can be hoisted.

use lv_ir::{
    BlockId, Definition, Edge, EdgeId, Function, FunctionTraits, NodeId, Op, OriginId, SlotId, Table, span,
};

use super::forest::only;
use super::invariants::{Invariants, lift};
use super::{LoopForest, LoopId, TightLoops, may_copy, preheader};
use crate::duplicate::Duplicator;
use crate::editor::{Editor, OF_TERMINATOR};

/// The most instructions of a header, apart from its PHIs.
const MOST_COPIED: u32 = 16;

/// A value needs a PHI in each copied header that it passes, so only so many in a row are rotated.
const LONGEST_RUN: u32 = 8;

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Rotator {
    loops: TightLoops,
    invariants: Invariants,
    duplicator: Duplicator,
    /// By header: how many of its nearest dominators are rotated, itself included.
    runs: Table<BlockId, u32>,
    /// What each value of a header is in the guard.
    copies: Table<NodeId, NodeId>,
    list: Vec<NodeId>,
}

impl Rotator {
    /// Rotates the loops of `definition`, and counts them.
    pub fn run(&mut self, editor: &mut Editor, definition: &mut Definition) -> u32 {
        if !self.choose(definition) {
            return 0;
        }
        self.invariants.find(definition, &self.loops, 1);
        let Definition { function, cold, .. } = &mut *definition;
        editor.open(function, cold);
        let guards = span(function.blocks.end(), self.loops.chosen.len() as u32);
        self.prepare(editor, function);
        // One header may lead to the next, so all entries move before any edge is copied.
        for (&l, guard) in self.loops.chosen.iter().zip(guards.clone()) {
            let row = preheader::intercept(editor, function, &self.loops.forest, l, guard);
            let columns = editor.function.operands.run(row, editor.function.blocks[guard].phis);
            editor
                .body(self.loops.forest[l].header)
                .zip(columns)
                .for_each(|(phi, &own)| self.copies[phi] = own);
        }
        for (k, guard) in guards.enumerate() {
            let l = self.loops.chosen[k];
            self.copy_header(editor, function, self.loops.forest[l].header, guard);
            test_for_zero(editor, function, &self.loops.forest, l);
            self.move_loop_id(editor, function, l);
            self.dissolve_phis(editor, function, l, guard);
        }
        editor.close(definition);
        self.loops.chosen.len() as u32
    }

    fn choose(&mut self, definition: &Definition) -> bool {
        let (function, runs) = (&definition.function, &mut self.runs);
        let forbidding =
            FunctionTraits::KEEP_BRANCHES | FunctionTraits::CONVERGENT | FunctionTraits::REFUSES_POISON;
        if function.traits.intersects(forbidding) || !function.traits.contains(FunctionTraits::HAS_LOOPS) {
            return false;
        }
        runs.reset(function.blocks.count(), 0);
        self.loops.find(definition, |forest, l| {
            let header = forest[l].header;
            let run = runs[forest.tree().parent(header)];
            if run < LONGEST_RUN && tests_at_top(function, forest, l) && may_copy_header(definition, header) {
                runs[header] = run + 1;
            }
            runs[header] != 0
        })
    }

    /// Adds the empty guards, and confines each value that will have a copy to its header.
    fn prepare(&mut self, editor: &mut Editor, function: &Function) {
        let headers = self.loops.chosen.iter().map(|&l| self.loops.forest[l].header);
        for header in headers.clone() {
            let guard = editor.add_block();
            let moving = function.blocks[header].body().filter(|&n| self.invariants.has(n));
            moving.for_each(|n| editor.function.nodes[n].block = guard);
        }
        let leaving = headers.flat_map(|header| function.edges_of(&function.blocks[header]));
        self.duplicator.prepare(editor, function, leaving.map(|edge| (edge.from, edge.to)));
        self.copies.clear();
        self.copies.extend(editor.function.nodes.ids());
    }

    /// Fills `guard`, which has its PHIs. What does not change moves there, and has no copy.
    fn copy_header(&mut self, editor: &mut Editor, function: &Function, header: BlockId, guard: BlockId) {
        let block = &function.blocks[header];
        for n in block.body().skip(block.phis as usize) {
            if self.invariants.has(n) {
                for slot in span(function.nodes[n].first, function.nodes[n].count) {
                    editor.set_operand(slot, self.copies[editor.function.operands[slot]]);
                }
                lift(editor, n, guard);
            } else {
                self.copies[n] = self.copy(editor, n, guard);
                editor.append(self.copies[n]);
            }
        }
        self.duplicator.copy_records(editor, function, header, guard, |v| self.copies[v]);
        self.duplicator.pass_records_on(editor, function, header);
        let terminator = self.copy(editor, block.terminator, guard);
        editor.end_block(guard, terminator);
        editor.function.blocks[guard].traits = block.traits & OF_TERMINATOR;
        editor.set_loop_id(guard, editor.cold.blocks[header].loop_id);
        for e in block.outgoing() {
            let edge = editor.function.edges[e];
            self.translate(editor.function.row_of(&edge));
            let row = editor.add_row(self.list.drain(..));
            editor.add_edge(Edge { from: guard, row, ..edge }, editor.cold.edges[e]);
        }
    }

    fn translate(&mut self, values: &[NodeId]) {
        self.list.extend(values.iter().map(|&v| self.copies[v]));
    }

    fn copy(&mut self, editor: &mut Editor, n: NodeId, guard: BlockId) -> NodeId {
        self.translate(editor.function.operands_of(&editor.function.nodes[n]));
        editor.add_copy(n, guard, self.list.drain(..))
    }

    /// Makes the header the loop's only latch, and the latch of no other.
    fn move_loop_id(&self, editor: &mut Editor, function: &Function, l: LoopId) {
        let forest = &self.loops.forest;
        let header = forest[l].header;
        for e in function.blocks[header].outgoing().filter(|&e| function.edges[e].to < header) {
            let (Edge { to, row, .. }, latch) = (editor.function.edges[e], editor.add_block());
            editor.add_jump(latch, to, row, editor.like(function.blocks[header].terminator));
            editor.set_edge(e, latch, SlotId(0));
            editor.set_loop_id(latch, editor.cold.blocks[header].loop_id);
        }
        // Several latches may be those of several loops of the source, and each one's promises are its own.
        let latch_of = |e: EdgeId| function.edges[e].from;
        let own = only(forest.back_edges(function, l)).map(|e| editor.cold.blocks[latch_of(e)].loop_id);
        forest.back_edges(function, l).for_each(|e| editor.set_loop_id(latch_of(e), OriginId::NONE));
        editor.set_loop_id(header, own.unwrap_or(OriginId::NONE));
    }

    /// Erases the PHIs that would hide a counter or an invariant from the next passes.
    fn dissolve_phis(&mut self, editor: &mut Editor, function: &Function, l: LoopId, guard: BlockId) {
        let forest = &self.loops.forest;
        let Some(back) = only(forest.back_edges(function, l)) else { return };
        let (back, first) = (editor.function.edges[back], function.blocks[forest[l].header].first_edge);
        self.list.extend(editor.body(back.to).take(editor.function.blocks[back.to].phis as usize));
        for (phi, column) in self.list.drain(..).zip(0..) {
            editor.replace(phi, editor.function.operands[back.row + column]);
        }

        let side = u32::from(!forest.contains(l, function.edges[first].to));
        let edges =
            [first, editor.function.blocks[guard].first_edge].map(|e| editor.function.edges[e + side]);
        let [again, entering] = edges;
        self.list.extend(editor.body(again.to).take(editor.function.blocks[again.to].phis as usize));
        for (phi, column) in self.list.drain(..).zip(0..) {
            if editor.value(editor.function.operands[again.row + column]) == phi {
                editor.replace(phi, editor.function.operands[entering.row + column]);
            }
        }
    }
}

fn tests_at_top(function: &Function, forest: &LoopForest, l: LoopId) -> bool {
    let header = forest[l].header;
    function.terminator_of(header).op == Op::Branch
        && forest.exits_from(function, l, header)
        && !forest.back_edges(function, l).any(|e| forest.exits_from(function, l, function.edges[e].from))
}

/// In the latch, a count of the trips that are left is never negative. A test for zero then comes free with the
/// subtraction. Fortran's loops have such a count.
fn test_for_zero(editor: &mut Editor, function: &Function, forest: &LoopForest, l: LoopId) -> Option<()> {
    let (header, back) = (forest[l].header, only(forest.back_edges(function, l))?);
    let (block, test) = (&function.blocks[header], function.operands[function.terminator_of(header).first]);
    let (node, stays_if_true) =
        (&function.nodes[test], forest.contains(l, function.edges[block.first_edge].to));
    let (Op::Slt, &[zero, count]) = (node.op, function.operands_of(node)) else { return None };
    let column = count.0.checked_sub(block.first.0).filter(|&column| column < block.phis)?;
    let next = &function.nodes[function.operands[function.edges[back].row + column]];
    let counts_down = match (next.op, function.operands_of(next)) {
        (Op::Add, &[x, step]) => x == count && function.literal(step) == Some(next.ty.greatest()),
        (Op::Sub, &[x, step]) => x == count && function.literal(step) == Some(1),
        _ => false,
    };
    if counts_down && stays_if_true && node.block == header && function.literal(zero) == Some(0) {
        let is_left = editor.behind(test).make(Op::Ne, node.ty, &[count, zero]);
        editor.replace(test, is_left);
    }
    Some(())
}

fn may_copy_header(definition: &Definition, header: BlockId) -> bool {
    let block = &definition.function.blocks[header];
    block.terminator - block.first - block.phis <= MOST_COPIED
        && block.body().all(|n| may_copy(definition, n))
}
