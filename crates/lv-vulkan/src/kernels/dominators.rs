//! The dominator tree.

use super::common::NONE;
use super::graph::{Graph, converge, jumps};
use super::local::{self, Destination};
use super::reachability::Forest;
use crate::{Job, Kernel, Result, Span};

const KERNEL: Kernel = Kernel::named("library/dominators");
const LINK: Kernel = KERNEL.with(0, 0);
const TOUR: Kernel = KERNEL.with(0, 1);
const RANK: Kernel = KERNEL.with(0, 2);
const NUMBER: Kernel = KERNEL.with(0, 3);
const WIDEN: Kernel = KERNEL.with(0, 4);
const LIFT: Kernel = KERNEL.with(0, 5);
const RANK_FACTOR: usize = 16;

/// The rounds that structured control flow takes at most.
pub(crate) const STRUCTURED_ROUNDS: u32 = 4;
/// The same where cleanups lead into one another, as after Rust's calls.
pub(crate) const UNWINDING_ROUNDS: u32 = 10;
/// A long irreducible ladder takes a round per rung, so past these the local solver takes over, in near-linear time.
const MOST_ROUNDS: u32 = 24;

/// Three words per node, as `Dominance` in `dominance.glsl`: the immediate dominator, a preorder
/// number, and the end of the subtree's preorder numbers.
///
/// All three are [`NONE`] for an unreachable node, and the first is for a node that no other
/// dominates. Preorder numbers are distinct and lie among the component's node numbers; the order
/// of siblings may differ from run to run.
pub fn dominators(job: &mut Job, graph: &Graph) -> Result<Span> {
    dominators_within(job, graph, STRUCTURED_ROUNDS)
}

/// [`dominators`], for which a job that speculates counts on `likely_rounds`.
pub(crate) fn dominators_within(job: &mut Job, graph: &Graph, likely_rounds: u32) -> Result<Span> {
    let tree = job.filled(graph.nodes() * 3, NONE)?;
    let (mut small, large) = graph.share_out(job);
    if !large.is_empty() {
        let forest = Forest::new(job, graph, &large)?;
        let reached = job.buffer(graph.nodes())?;
        if !(forest.grow(job, graph, reached)? && lift(job, graph, &forest, tree, likely_rounds)?) {
            small.extend(large);
        }
        job.release(reached);
        forest.release(job);
    }
    local::solve(job, graph, small, Destination::Tree(tree)).map(|()| tree)
}

/// Lifts the forest's nodes to their immediate dominators. Only reachable nodes are written to `tree`.
fn lift(job: &mut Job, graph: &Graph, forest: &Forest, tree: Span, likely_rounds: u32) -> Result<bool> {
    let leaves = graph.nodes().next_power_of_two();
    let (children, heap) = (job.filled(2 * graph.nodes(), NONE)?, job.buffer(2 * leaves)?);
    let mut tours = [job.buffer(graph.nodes() * 4)?, job.buffer(graph.nodes() * 4)?];
    let converged = converge(job, forest.unfinished, [likely_rounds, MOST_ROUNDS], |job, _| {
        let run = |job: &mut Job, kernel, [tour, next]: [Span; 2]| {
            let tiles = if kernel == WIDEN { forest.edge_tiles } else { forest.node_tiles };
            let (heap, middle) =
                if kernel == LINK || kernel == TOUR { (children, graph.nodes()) } else { (heap, leaves) };
            let buffers = [forest.unfinished, forest.sources, forest.nodes, tree, heap, tour, next];
            tiles.run(job, kernel, graph, &buffers, middle as u32)
        };
        run(job, LINK, tours)?;
        run(job, TOUR, tours)?;
        tours.reverse();
        for pass in 0..jumps(2 * forest.most_nodes, RANK_FACTOR) {
            job.side_by_side(|job| {
                if pass == 0 {
                    job.fill(children, NONE)?;
                    job.fill(heap, 0)?;
                }
                run(job, RANK, tours)
            })?;
            tours.reverse();
        }
        [NUMBER, WIDEN, LIFT].into_iter().try_for_each(|kernel| run(job, kernel, tours))
    })?;
    [children, heap, tours[0], tours[1]].into_iter().for_each(|span| job.release(span));
    Ok(converged)
}
