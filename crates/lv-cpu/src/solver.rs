//! The CPU solver: the rules of `lv-rules`, in the order that suits one thread on one function.
//!
//! Stages are not inlined: as an argument, `Work` is known not to alias its tables, which saves reloads.

mod cleanup;
mod constants;
mod leaders;
mod liveness;
mod local;
mod reach;
mod tables;

use lv_ir::{BlockId, Dominators, EdgeId, Function, NodeId, Plan, Request, Stages, Table, Traits, span};
use lv_rules::Work;
use lv_rules::state::{Context, Presence};

use crate::threads;

/// Solves one function after another, and keeps its memory between them.
#[derive(Default)]
pub struct Solver {
    tables: tables::Tables,
    dominators: Dominators,
    propagation: constants::Propagation,
    nodes: Vec<NodeId>,
    blocks: Vec<BlockId>,
    sites: Vec<u32>,
    uses: Table<NodeId, u32>,
}

impl Solver {
    /// Makes `plan` the answer to `request` for the valid `function`.
    pub fn solve(&mut self, function: &Function, request: &Request, plan: &mut Plan) {
        plan.clear();
        if request.stages.contains(Stages::SELECT) {
            return local::select(function, &mut self.uses, plan);
        }
        if request.stages.contains(Stages::COMBINE) {
            return local::combine(&mut self.tables.lend_for_combining(function), plan);
        }
        if request.stages.contains(Stages::THREAD) {
            return local::thread(&Work::reading(function), plan);
        }
        if request.stages.contains(Stages::DSE) {
            return local::find_needless(&self.tables.lend_pointers(function), plan);
        }
        let work = &mut self.tables.lend(function, *request);
        let shape = work.shape;
        (0..shape.blocks).map(BlockId).for_each(|b| work.start_flow(b));
        start_values(work);
        if work.needs_constants() {
            self.propagation.run(work);
        }
        (0..shape.blocks).map(BlockId).for_each(|b| work.choose_edges(b));
        reach::find_reached(work, &mut self.dominators);
        if work.needs_numbering() {
            number(work);
            if work.tally[0].narrowed != 0 {
                (0..shape.blocks).map(BlockId).for_each(|b| work.adopt_choice(b));
                reach::find_reached(work, &mut self.dominators);
            }
            if work.tally[0].shared != 0 {
                leaders::choose(work, &mut self.blocks);
            }
        }
        reach::find_kept(work, &mut self.blocks);
        liveness::mark(work, &mut self.nodes);
        if edits_flow(work) {
            cleanup::run(work, &mut self.sites);
        }
        read_plan(work, plan);
    }
}

#[inline(never)]
fn start_values(work: &mut Work) {
    (0..work.shape.nodes).map(NodeId).for_each(|n| work.start_value(n));
}

#[inline(never)]
fn number(work: &mut Work) {
    work.slots.0.fill(NodeId::NONE);
    for b in (0..work.shape.blocks).map(BlockId) {
        if work.flow[b].presence != Presence::Reached {
            continue;
        }
        let runs = work.enter_block(b, work.followed_by(b));
        let (block, mut write) = (work.blocks[b], NodeId::NONE);
        for n in block.instructions() {
            if runs {
                work.number(n, Context { fact: work.flow[b].fact, write });
            }
            if work.nodes[n].traits.contains(Traits::CLOBBERS) {
                work.note_write(n, write);
                write = n;
            }
        }
    }
}

fn edits_flow(work: &Work) -> bool {
    work.wants(Stages::CFG) && (work.shape.blocks > 1 || work.shape.edges != 0)
}

#[inline(never)]
fn read_plan(work: &Work, plan: &mut Plan) {
    let (shape, tally) = (work.shape, work.tally[0]);
    for n in (0..shape.instructions).map(NodeId) {
        if work.is_bounded(n) {
            plan.bounds.push(work.bound(n));
        }
        if work.is_erased(n) {
            plan.nodes.push(work.node_edit(n));
        } else if let count @ 1.. = work.editable_uses(n) {
            let first = work.nodes[n].first;
            let uses = span(first, count).map(|slot| work.use_edit(slot));
            plan.uses.extend(uses.filter(|edit| edit.with.is_some()));
        }
    }
    if edits_flow(work) {
        plan.blocks.extend(
            (0..shape.blocks).map(BlockId).map(|b| work.block_edit(b)).filter(|edit| edit.block.is_some()),
        );
        plan.edges
            .extend((0..shape.edges).map(|e| work.edge_edit(EdgeId(e))).filter(|edit| edit.edge.is_some()));
        plan.rows.extend((0..tally.rows).map(|index| work.new_argument(index)));
        plan.selects.extend((0..tally.selects).map(|index| work.new_select(index)));
        plan.steps.extend(&work.steps.0[..tally.steps as usize]);
    }
}

/// The plans for `functions`, found on at most `most_threads` threads.
pub fn solve_all(functions: &[Function], request: &Request, most_threads: usize) -> Vec<Plan> {
    let sizes: Vec<_> = functions.iter().map(|function| function.instructions() as usize).collect();
    let solved = threads::share_functions(&sizes, most_threads, |indices| {
        let mut solver = Solver::default();
        let solve = |index: usize| {
            let mut plan = Plan::default();
            solver.solve(&functions[index], request, &mut plan);
            (index, plan)
        };
        indices.map(solve).collect::<Vec<_>>()
    });
    let mut plans = vec![Plan::default(); functions.len()];
    for (index, plan) in solved.into_iter().flatten() {
        plans[index] = plan;
    }
    plans
}
