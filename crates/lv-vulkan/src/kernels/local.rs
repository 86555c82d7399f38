//! The local solver, which gives each component to one invocation.
//!
//! It takes the small components, and any large one on which the general solver's rounds stall.

use std::cmp::Reverse;

use super::common::{NONE, tuned};
use super::graph::{Component, Graph, converge};
use crate::{Error, Job, Result, Span};

const GROUP_SIZE: usize = 32;
const CURSOR_WORDS: usize = 8;
const SLOT_WORDS: usize = 6;

/// Where the result goes. It must say "unreachable" for all nodes of the components beforehand.
#[derive(Clone, Copy)]
pub enum Destination {
    Reached(Span),
    Tree(Span),
}

/// The rounds that a component of this size is likely to take, and the most. A round is thousands of steps,
/// and a node or an edge takes a few, or some dozens at worst.
pub fn rounds(size: usize) -> [u32; 2] {
    [size as u32 / 2048 + 1, size as u32 / 16 + 8]
}

pub fn solve(
    job: &mut Job,
    graph: &Graph,
    mut components: Vec<Component>,
    destination: Destination,
) -> Result<()> {
    // Neighbouring lanes run in step, so they should have about as much to do.
    components.sort_unstable_by_key(|component| Reverse(component.size()));
    let Some(largest) = components.first().map(Component::size) else { return Ok(()) };
    let cursors = job.upload_with(1 + components.len() * CURSOR_WORDS, |words| {
        words.fill(0);
        for (cursor, component) in words[1..].chunks_mut(CURSOR_WORDS).zip(&components) {
            cursor[..2].copy_from_slice(&[component.nodes.start, component.nodes.end]);
        }
    })?;
    let slots = job.filled((graph.nodes() + 1) * SLOT_WORDS, NONE)?;
    let kernel = tuned(job, "library/graph_local", "library/graph_local.texels");
    let (kernel, [numbers, links, tree]) = match destination {
        Destination::Reached(reached) => (kernel.with(0, 0), [reached; 3]),
        Destination::Tree(tree) => {
            (kernel.with(0, 1), [job.filled(graph.nodes(), 0)?, job.buffer(graph.targets.len() * 2)?, tree])
        }
    };
    let buffers = [graph.first_edge, graph.targets, graph.roots, cursors, numbers, slots, links, tree];
    let (count, groups) = (components.len() as u32, components.len().div_ceil(GROUP_SIZE));
    let round = |job: &mut Job, _| {
        job.dispatch(kernel, &buffers, &[count], groups).map(|()| job.count_work(components.len()))
    };
    if !converge(job, cursors.slice(0, 1), rounds(largest), round)? {
        return Err(Error::Internal("the local graph solver did not finish".into()));
    }
    job.release(cursors);
    job.release(slots);
    if let Destination::Tree(_) = destination {
        job.release(numbers);
        job.release(links);
    }
    Ok(())
}
