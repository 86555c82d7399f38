//! Which nodes a root can reach.

use super::common::NONE;
use super::graph::{Component, Graph, Tiles, converge, jumps};
use super::local::{self, Destination};
use crate::{Job, Kernel, Result, Span};

const KERNEL: Kernel = Kernel::named("library/reachability");
const FIND_SOURCES: Kernel = KERNEL.with(0, 0);
const OFFER: Kernel = KERNEL.with(0, 1);
const ADOPT: Kernel = KERNEL.with(0, 2);
const JUMP: Kernel = KERNEL.with(0, 3);
const FINISH: Kernel = KERNEL.with(0, 4);
const JUMP_FACTOR: usize = 16;

/// A control-flow graph in reverse postorder takes up to three rounds, and a chain in any order some twenty.
/// Long cycles in a random order take more, so the local solver finishes those, in linear time.
const ROUNDS: [u32; 2] = [3, 48];

/// Per node, 1 if a root reaches it and 0 otherwise.
pub fn reachability(job: &mut Job, graph: &Graph) -> Result<Span> {
    let reached = job.filled(graph.nodes(), 0)?;
    let (mut small, large) = graph.share_out(job);
    if !large.is_empty() {
        let forest = Forest::new(job, graph, &large)?;
        if !forest.grow(job, graph, reached)? {
            small.extend(large);
        }
        forest.release(job);
    }
    local::solve(job, graph, small, Destination::Reached(reached)).map(|()| reached)
}

/// The general solver's state: a spanning forest of what the roots reach.
pub(super) struct Forest {
    pub node_tiles: Tiles,
    pub edge_tiles: Tiles,
    pub unfinished: Span,
    pub sources: Span,
    pub nodes: Span,
    pub most_nodes: usize,
}

impl Forest {
    pub fn new(job: &mut Job, graph: &Graph, components: &[Component]) -> Result<Self> {
        job.side_by_side(|job| {
            Ok(Self {
                node_tiles: Tiles::new(job, components, |component| &component.nodes)?,
                edge_tiles: Tiles::new(job, components, |component| &component.edges)?,
                unfinished: job.buffer(1)?,
                sources: job.buffer(graph.targets.len())?,
                nodes: job.filled(graph.nodes() * 3, NONE)?,
                most_nodes: components.iter().map(|component| component.nodes.len()).max().unwrap_or(0),
            })
        })
    }

    /// Grows the forest and fills in `reached`, or returns false and leaves `reached` alone.
    pub fn grow(&self, job: &mut Job, graph: &Graph, reached: Span) -> Result<bool> {
        let buffers = [self.unfinished, self.sources, self.nodes, graph.roots, reached];
        let per_node = |job: &mut Job, kernel| self.node_tiles.run(job, kernel, graph, &buffers, 0);
        let per_edge =
            |job: &mut Job, kernel, round| self.edge_tiles.run(job, kernel, graph, &buffers, round);
        job.side_by_side(|job| per_edge(job, FIND_SOURCES, 0).and_then(|()| per_node(job, ADOPT)))?;
        per_edge(job, OFFER, 0)?;
        let converged = converge(job, self.unfinished, ROUNDS, |job, round| {
            per_node(job, ADOPT)?;
            for _ in 0..jumps(self.most_nodes, JUMP_FACTOR) {
                per_node(job, JUMP)?;
            }
            per_edge(job, OFFER, round + 1)
        })?;
        if converged {
            per_node(job, FINISH)?;
        }
        Ok(converged)
    }

    pub fn release(self, job: &mut Job) {
        for span in [self.node_tiles.span, self.edge_tiles.span, self.unfinished, self.sources, self.nodes] {
            job.release(span);
        }
    }
}
