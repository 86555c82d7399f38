//! The order of the kernels. It is that of the CPU solver, which calls the same rules.

use lv_ir::{BlockTraits, Function, Plan, Stages, Traits};

use super::batch::{Batch, shader};
use super::tables::{
    CONTROL_NARROWED, CONTROL_REFUSED, GRAPH_FOLDED, GRAPH_KEPT, GRAPH_NUMBERED, LEADER_FAN, LEADERS_FOLLOW,
    LEADERS_KEY, LEADERS_SPREAD, Per, TableId,
};
use crate::Result;
use crate::kernels::{Component, Graph, dominators, reachability, sort};

impl Batch<'_, '_> {
    /// The plans of the batch's functions.
    ///
    /// A stage is left out only if no function can need it; the rules decide for each function.
    pub fn solve(&mut self) -> Result<Vec<Plan>> {
        if self.wants(Stages::COMBINE | Stages::THREAD | Stages::DSE) {
            return self.solve_locally();
        }
        let full = self.request.full != 0;
        let numbers = self.wants(Stages::CSE | Stages::GVN) || (full && self.wants(Stages::FOLD));
        self.propagate_constants()?;
        self.find_blocks(GRAPH_FOLDED)?;
        if numbers && self.number()? {
            self.find_blocks(GRAPH_NUMBERED)?;
        }
        if !self.wants(Stages::CFG) || self.functions.iter().any(|function| may_keep_blocks(function)) {
            self.find_blocks(GRAPH_KEPT)?;
        }
        if numbers {
            self.choose_leaders()?;
        }
        self.mark_live()?;
        self.clean_up()?;
        self.read_plans()
    }

    pub fn wants(&self, stages: Stages) -> bool {
        self.request.stages.intersects(stages)
    }

    fn propagate_constants(&mut self) -> Result<()> {
        use TableId::{Lowered, PhiWatches, Refused, Running, Tally, Waiting, Watchers};
        self.job.stage("constants")?;
        self.fill(&[Tally, Refused, PhiWatches, Waiting, Lowered, Running], 0)?;
        self.fill(&[Watchers], u32::MAX)?;
        self.sweep(shader!("constants_start"), Per::Node, 0)?;
        if self.wants(Stages::FOLD) {
            self.drain(shader!("constants"), 0)?;
        }
        self.sweep(shader!("values"), Per::Node, 0)
    }

    /// Finds the blocks that are reached, with their dominators, or those that are kept.
    fn find_blocks(&mut self, which: u32) -> Result<()> {
        self.job.stage(if which == GRAPH_KEPT { "reachability" } else { "dominators" })?;
        if self.job.is_speculating() {
            // The library's kernels run even if the sweeps are abandoned, and must find a graph.
            self.fill(&[TableId::GraphTargets], u32::MAX)?;
        }
        self.sweep(shader!("graph_nodes"), Per::Block, which)?;
        self.sweep(shader!("graph_edges"), Per::Edge, which)?;
        let (mut blocks, mut edges) = (0, 0);
        let components: Vec<_> = (self.counts.iter())
            .map(|counts| {
                let starts = (blocks, edges);
                blocks += counts.get(Per::Block) as u32;
                edges += counts.get(Per::Edge) as u32;
                Component { nodes: starts.0..blocks, edges: starts.1..edges }
            })
            .collect();
        let graph = Graph {
            first_edge: self.table(TableId::GraphFirstEdge, 1),
            targets: self.table(TableId::GraphTargets, 0),
            roots: self.table(TableId::GraphRoots, 0),
            components: &components,
        };
        let (result, home) = match which {
            GRAPH_KEPT => (reachability(self.job, &graph)?, graph.roots),
            _ => (dominators(self.job, &graph)?, self.table(TableId::GraphTree, 0)),
        };
        self.job.copy(result, home)?;
        self.job.release(result);
        self.sweep(shader!("graph_result"), Per::Block, which)
    }

    /// Tells whether numbering found an edge that is never taken.
    fn number(&mut self) -> Result<bool> {
        self.job.stage("numbering")?;
        let pass = |batch: &mut Self, again: u32| {
            batch.fill(&[TableId::Slots], u32::MAX)?;
            batch.sweep(shader!("numbering_start"), Per::Block, again)?;
            batch.drain_now(shader!("numbering"), again)
        };
        let mut control = pass(self, 0)?;
        if control.is_set(CONTROL_REFUSED) {
            self.fill(&[TableId::Tally], 0)?;
            self.sweep(shader!("values"), Per::Node, 0)?;
            control = pass(self, 1)?;
        }
        Ok(control.is_set(CONTROL_NARROWED))
    }

    fn choose_leaders(&mut self) -> Result<()> {
        self.job.stage("leaders")?;
        self.fill(&[TableId::MemberOffsets], 0)?;
        self.sweep(shader!("members"), Per::Instruction, 0)?;
        let total = self.sum(TableId::MemberOffsets)?;
        self.sweep(shader!("members"), Per::Instruction, 1)?;
        let members = self.read_word(total)?;

        let [keys, values, distances] = [TableId::SortKeys, TableId::SortValues, TableId::LeaderDistances]
            .map(|table| self.table(table, 0).slice(0, members));
        let [block_bits, class_bits] =
            [Per::Block, Per::Instruction].map(|per| self.layout.counts.get(per).ilog2() + 1);
        let pass = |batch: &mut Self, pass, reach: usize| {
            batch.for_each(
                batch.kernel(shader!("leaders")).with(0, pass),
                &[members as u32, reach as u32],
                members,
            )
        };
        sort(self.job, keys, values, block_bits)?;
        pass(self, LEADERS_KEY, 0)?;
        sort(self.job, keys, values, class_bits)?;
        self.job.fill(distances, 0)?;
        let largest_class = members.min(self.counts[0].get(Per::Instruction));
        let mut reach = 1;
        while reach < largest_class {
            pass(self, LEADERS_SPREAD, reach)?;
            reach *= LEADER_FAN as usize;
        }
        pass(self, LEADERS_FOLLOW, 0)
    }

    fn mark_live(&mut self) -> Result<()> {
        self.job.stage("liveness")?;
        self.sweep(shader!("liveness_start"), Per::Instruction, 0)?;
        self.drain(shader!("liveness"), 0)?;
        self.sweep(shader!("chains"), Per::Instruction, 0)
    }

    fn clean_up(&mut self) -> Result<()> {
        if !self.wants(Stages::CFG) {
            return Ok(());
        }
        self.job.stage("cleanup")?;
        self.sweep(shader!("links"), Per::Edge, 0)?;
        if self.request.full != 0 {
            self.sweep(shader!("cleanup_start"), Per::Instruction, 0)?;
            self.drain(shader!("cleanup"), 0)?;
        }
        Ok(())
    }
}

fn may_keep_blocks(function: &Function) -> bool {
    function.blocks.iter().any(|block| {
        block.traits.contains(BlockTraits::ADDRESS_TAKEN)
            || function.nodes[block.terminator].traits.contains(Traits::PINNED)
    })
}
