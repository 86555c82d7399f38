//! Backward liveness of bit sets over a control-flow graph.

use super::common::NONE;
use super::graph::{Graph, Tiles, converge};
use super::local;
use crate::{Error, Job, Kernel, Result, Span};

const KERNEL: Kernel = Kernel::named("library/liveness");
const LINK: Kernel = KERNEL.with(0, 0);
const SWEEP: Kernel = KERNEL.with(0, 1);
const WORKLIST: Kernel = KERNEL.with(0, 2);
const CURSOR_WORDS: usize = 4;

/// A sweep moves a bit by one edge, so deep graphs are left to the worklist.
const MOST_SWEEPS: u32 = 16;

/// Turns `live_in`, which holds each node's uses, into what is live on entry, and returns what is
/// live on exit. All three have `row_words` words per node. The graph's roots play no part.
pub fn liveness(job: &mut Job, graph: &Graph, live_in: Span, defs: Span, row_words: usize) -> Result<Span> {
    let live_out = job.filled(live_in.len(), 0)?;
    let (mut small, large) = graph.share_out(job);
    let cursors = job.filled(1 + graph.components.len() * row_words * CURSOR_WORDS, 0)?;
    let heads = job.filled(graph.nodes(), 0)?;
    let links = job.buffer(graph.targets.len() * 2)?;
    let below = job.filled(live_in.len(), NONE)?;
    let unfinished = cursors.slice(0, 1);
    let run = |job: &mut Job, kernel, tiles: Tiles, groups| {
        let buffers = [cursors, heads, links, defs, live_in, live_out, below];
        tiles.run_groups(job, kernel, graph, &buffers, row_words as u32, groups)
    };

    let edges = Tiles::new(job, graph.components, |component| &component.edges)?;
    run(job, LINK, edges, edges.count())?;
    if !large.is_empty() {
        let edges = Tiles::new(job, &large, |component| &component.edges)?;
        if !converge(job, unfinished, [MOST_SWEEPS; 2], |job, _| {
            run(job, SWEEP, edges, edges.count() * row_words)
        })? {
            small.extend(large);
        }
        job.release(edges.span);
    }
    if let Some(largest) = small.iter().map(|component| component.size()).max() {
        let components = Tiles::whole(job, &small)?;
        let groups = (small.len() * row_words).div_ceil(crate::GROUP_SIZE);
        if !converge(job, unfinished, local::rounds(largest), |job, _| {
            run(job, WORKLIST, components, groups)
        })? {
            return Err(Error::Internal("the liveness worklist did not finish".into()));
        }
        job.release(components.span);
    }
    [cursors, heads, links, below, edges.span].into_iter().for_each(|span| job.release(span));
    Ok(live_out)
}
