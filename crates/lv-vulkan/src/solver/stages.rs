//! The order of the kernels. It is that of the CPU solver, which calls the same rules.

use lv_ir::{BlockTraits, Function, Op, Plan, Stages, Traits};
use lv_rules::Work;
use lv_rules::cleanup::List;

use super::batch::{Batch, Shader, shader};
use super::lists::Room;
use super::tables::{GRAPH_FOLDED, GRAPH_KEPT, GRAPH_NUMBERED, Per, TableId};
use crate::Result;
use crate::kernels::{
    Component, Graph, STRUCTURED_ROUNDS, UNWINDING_ROUNDS, dominators_within, reachability,
};

/// The phases of a round of cleanup.
pub const CLEANUP: [&[(u32, Shader)]; 4] = [
    &[(List::Edges as u32, shader!("cleanup_edges")), (List::Tests as u32, shader!("cleanup_tests"))],
    &[
        (List::Bypasses as u32, shader!("cleanup_bypasses")),
        (List::Branches as u32, shader!("cleanup_branches")),
        (List::Switches as u32, shader!("cleanup_switches")),
        (List::Merges as u32, shader!("cleanup_merges")),
    ],
    &[(List::Dissolves as u32, shader!("cleanup_dissolves"))],
    &[(List::Made as u32, shader!("cleanup_made")), (List::Doomed as u32, shader!("cleanup_doomed"))],
];

impl Batch<'_, '_> {
    /// The plans of the batch's functions.
    ///
    /// A stage is left out only if no function can need it; the rules decide for each function.
    pub fn solve(&mut self) -> Result<Vec<Plan>> {
        if self.tuning.is_local {
            return self.solve_locally();
        }
        let full = self.request.full != 0;
        let numbers = self.wants(Stages::CSE | Stages::GVN) || (full && self.wants(Stages::FOLD));
        self.propagate_constants()?;
        self.find_blocks(GRAPH_FOLDED, |_| true)?;
        let numbered = numbers.then(|| self.number()).transpose()?;
        if let Some(numbered) = &numbered {
            self.find_blocks(GRAPH_NUMBERED, |index| numbered.narrowed[index])?;
        }
        let (functions, keeps_all) = (self.functions, !self.wants(Stages::CFG));
        self.find_blocks(GRAPH_KEPT, |index| keeps_all || may_keep_blocks(functions[index]))?;
        if let Some(numbered) = numbered {
            self.choose_leaders(numbered.members)?;
        }
        self.mark_live()?;
        self.clean_up()?;
        self.read_plans()
    }

    pub fn wants(&self, stages: Stages) -> bool {
        self.request.stages.intersects(stages)
    }

    /// Starts the blocks and the values, with the constants among them.
    pub fn propagate_constants(&mut self) -> Result<()> {
        use TableId::{Candidates, Lowered, PhiWatches, Tally, Waiting, Watchers};
        self.job.stage("constants")?;
        let folds = self.wants(Stages::FOLD);
        self.side_by_side(|batch| {
            batch.fill(&[Tally, PhiWatches, Waiting, Lowered], 0)?;
            batch.fill(&[Watchers], u32::MAX)?;
            batch.start_lists(Candidates, &[Room::Items(batch.layout.counts.get(Per::Instruction))], 0)
        })?;
        self.sweep(shader!("blocks_start"), Per::Block, 0)?;
        self.side_by_side(|batch| {
            batch.sweep(shader!("values"), Per::Node, 0)?;
            if folds { batch.sweep(shader!("constants_start"), Per::Node, 0) } else { Ok(()) }
        })?;
        if folds {
            self.visit(&[(0, shader!("constants_watch"))])?;
            self.drain(shader!("constants"), 6)?;
            self.visit(&[(0, shader!("constants_end"))])?;
        }
        Ok(())
    }

    /// Finds the blocks that are reached, with their dominators, or those that are kept. Only the functions
    /// whose indices `concerns` picks can have any news.
    pub fn find_blocks(&mut self, which: u32, concerns: impl Fn(usize) -> bool) -> Result<()> {
        let (mut blocks, mut edges, mut components) = (0, 0, Vec::new());
        for (index, counts) in self.counts.iter().enumerate() {
            let starts = (blocks, edges);
            blocks += counts.get(Per::Block) as u32;
            edges += counts.get(Per::Edge) as u32;
            components.extend(
                concerns(index).then_some(Component { nodes: starts.0..blocks, edges: starts.1..edges }),
            );
        }
        if components.is_empty() {
            return Ok(());
        }
        self.job.stage(if which == GRAPH_KEPT { "reachability" } else { "dominators" })?;
        self.side_by_side(|batch| {
            // The library's kernels run even if the sweeps are abandoned, and must find a graph.
            batch.fill(&[TableId::GraphTargets], u32::MAX)?;
            batch.sweep(shader!("graph_nodes"), Per::Block, which)
        })?;
        self.sweep(shader!("graph_edges"), Per::Edge, which)?;
        let graph = Graph {
            first_edge: self.table(TableId::GraphFirstEdge, 1),
            targets: self.table(TableId::GraphTargets, 0),
            roots: self.table(TableId::GraphRoots, 0),
            components: &components,
        };
        let (result, home) = match which {
            GRAPH_KEPT => (reachability(self.job, &graph)?, graph.roots),
            _ => {
                let unwinds = (0..).zip(self.functions).any(|(index, it)| concerns(index) && has_invokes(it));
                let rounds = if unwinds { UNWINDING_ROUNDS } else { STRUCTURED_ROUNDS };
                (dominators_within(self.job, &graph, rounds)?, self.table(TableId::GraphTree, 0))
            }
        };
        self.job.copy(result, home)?;
        self.job.release(result);
        self.sweep(shader!("graph_result"), Per::Block, which)
    }

    fn mark_live(&mut self) -> Result<()> {
        self.job.stage("liveness")?;
        self.side_by_side(|batch| {
            batch.sweep(shader!("liveness_start"), Per::Instruction, 0)?;
            if batch.wants(Stages::CFG) { batch.sweep(shader!("chains"), Per::Block, 0) } else { Ok(()) }
        })?;
        self.drain(shader!("liveness"), 1)?;
        self.sweep(shader!("liveness_end"), Per::Instruction, 0)
    }

    fn clean_up(&mut self) -> Result<()> {
        if !self.wants(Stages::CFG) {
            return Ok(());
        }
        self.job.stage("cleanup")?;
        let works =
            self.functions.iter().map(|function| Work { request: self.request, ..Work::reading(function) });
        let edited = works.filter(|work| work.needs_cleanup() && work.shape.edges != 0);
        let rounds = edited.map(|work| work.rounds()).max().unwrap_or(0);
        let [edges, blocks, instructions, selects] =
            [Per::Edge, Per::Block, Per::Instruction, Per::Select].map(|per| self.layout.counts.get(per));
        // In the order of `List`. Only the one edge into a block can merge or dissolve.
        let rooms = [edges, blocks, edges, blocks, blocks, blocks, blocks, edges + blocks].map(Room::Items);
        let rooms = [&rooms[..], &[Room::Alternating(instructions + selects)]].concat();
        self.side_by_side(|batch| {
            batch.fill(&[TableId::Claims, TableId::Arrivals], 0)?;
            batch.start_lists(TableId::Lists, &rooms, rounds)?;
            batch.sweep(shader!("links"), Per::Edge, 0)
        })?;
        if rounds != 0 {
            self.close_lists([List::Edges as u32, List::Tests as u32]);
            self.sweep(shader!("cleanup_start"), Per::Edge, 0)?;
        }
        for _ in 0..rounds {
            self.next_round();
            CLEANUP.into_iter().try_for_each(|phase| self.visit(phase))?;
        }
        Ok(())
    }
}

fn has_invokes(function: &Function) -> bool {
    function.blocks.iter().any(|block| function.nodes[block.terminator].op == Op::Invoke)
}

fn may_keep_blocks(function: &Function) -> bool {
    function.blocks.iter().any(|block| {
        block.traits.contains(BlockTraits::ADDRESS_TAKEN)
            || function.nodes[block.terminator].traits.contains(Traits::PINNED)
    })
}
