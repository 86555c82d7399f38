//! Graphs on the device, and how their components are shared out among the solvers.

use std::ops::Range;

use crate::{GROUP_SIZE, Job, Kernel, Result, Span, footprint};

/// The nodes and edges that one invocation of a GPU takes on, if that spares the general solver's dispatches.
const MOST_LOCAL_SIZE: usize = 512;

/// A run of nodes that no edge enters or leaves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Component {
    /// Its nodes.
    pub nodes: Range<u32>,
    /// The edges of those nodes.
    pub edges: Range<u32>,
}

impl Component {
    pub(super) fn size(&self) -> usize {
        self.nodes.len() + self.edges.len()
    }
}

/// A directed graph on the device, as lists of successors.
#[derive(Clone, Copy, Debug)]
pub struct Graph<'a> {
    /// Per node the index of its first edge, and then the number of edges.
    pub first_edge: Span,
    /// Per edge its target, or [`NONE`](super::common::NONE) if it is switched off.
    pub targets: Span,
    /// Per node, nonzero if it is a root.
    pub roots: Span,
    /// Components that do not overlap. A node in none of them counts as unreachable.
    pub components: &'a [Component],
}

impl Graph<'_> {
    pub(super) fn nodes(&self) -> usize {
        self.roots.len()
    }

    /// The components for the local solver, and those for the general one.
    pub(super) fn share_out(&self, job: &Job) -> (Vec<Component>, Vec<Component>) {
        // The local solver does the least work, which is all that counts on a software device. The
        // general one has the shortest critical path.
        let components: Vec<_> =
            self.components.iter().filter(|component| !component.nodes.is_empty()).cloned().collect();
        let are_small = || components.iter().all(|component| component.size() <= MOST_LOCAL_SIZE);
        if job.fast_paths() && (job.is_software() || are_small()) {
            (components, Vec::new())
        } else {
            (Vec::new(), components)
        }
    }
}

/// The most bytes that reachability or dominators take beside the graph, the result included.
pub fn graph_footprint(nodes: usize, edges: usize, components: usize) -> u64 {
    let tiles = 4 * (2 * components + (nodes + edges) / GROUP_SIZE);
    let local = [8 * components + 1, nodes, 6 * (nodes + 1), 2 * edges];
    let general = [tiles, 1, edges, 3 * nodes, nodes, 2 * nodes, 4 * nodes, 4 * nodes, 4 * nodes];
    let sum = |buffers: &[usize]| buffers.iter().map(|&words| footprint(words)).sum::<u64>();
    // Uploads may be staged, which doubles them.
    sum(&[3 * nodes, tiles, tiles, 8 * components + 1]) + sum(&local).max(sum(&general))
}

/// The nodes or edges of some components, cut into pieces for one workgroup each.
#[derive(Clone, Copy)]
pub(super) struct Tiles {
    pub span: Span,
    items: usize,
}

impl Tiles {
    pub fn new(
        job: &mut Job,
        components: &[Component],
        items: fn(&Component) -> &Range<u32>,
    ) -> Result<Self> {
        let mut words = Vec::new();
        for component in components {
            let (items, nodes) = (items(component), &component.nodes);
            for first in items.clone().step_by(GROUP_SIZE) {
                words.extend([first, items.end.min(first + GROUP_SIZE as u32), nodes.start, nodes.end]);
            }
        }
        let items = components.iter().map(|component| items(component).len()).sum();
        job.upload(&words).map(|span| Self { span, items })
    }

    /// One tile per component, however large.
    pub fn whole(job: &mut Job, components: &[Component]) -> Result<Self> {
        let tiles =
            components.iter().map(|Component { nodes, .. }| [nodes.start, nodes.end, nodes.start, nodes.end]);
        let items = components.iter().map(|component| component.nodes.len().min(GROUP_SIZE)).sum();
        job.upload(tiles.collect::<Vec<_>>().as_flattened()).map(|span| Self { span, items })
    }

    pub fn count(self) -> usize {
        self.span.len() / 4
    }

    /// Runs a workgroup per tile. The kernel binds the graph, the tiles and `buffers`, and takes the
    /// number of tiles and `parameter`.
    pub fn run(
        self,
        job: &mut Job,
        kernel: Kernel,
        graph: &Graph,
        buffers: &[Span],
        parameter: u32,
    ) -> Result<()> {
        self.run_groups(job, kernel, graph, buffers, parameter, self.count())
    }

    pub fn run_groups(
        self,
        job: &mut Job,
        kernel: Kernel,
        graph: &Graph,
        buffers: &[Span],
        parameter: u32,
        groups: usize,
    ) -> Result<()> {
        let bound = [&[graph.first_edge, graph.targets, self.span], buffers].concat();
        job.dispatch(kernel, &bound, &[self.count() as u32, parameter], groups)
            .map(|()| job.count_work(self.items))
    }
}

/// Runs rounds in growing batches until one leaves the word `unfinished` at zero.
///
/// Returns false if `most_rounds` were not enough. A speculating job runs `likely_rounds`, and does not wait.
pub(super) fn converge(
    job: &mut Job,
    unfinished: Span,
    [likely_rounds, most_rounds]: [u32; 2],
    mut round: impl FnMut(&mut Job, u32) -> Result<()>,
) -> Result<bool> {
    /// Keeps a submission far from the seconds after which a display driver resets the device.
    const MOST_BATCH_ROUNDS: u32 = 8;
    // Only the last round of a batch counts.
    let mut run = |job: &mut Job, numbers: Range<u32>| {
        numbers.clone().try_for_each(|number| {
            if number + 1 == numbers.end {
                job.fill(unfinished, 0)?;
            }
            round(job, number)
        })
    };
    if job.is_speculating() {
        run(job, 0..likely_rounds)?;
        return job.expect_below(unfinished, 1).map(|()| true);
    }
    let mut done = 0;
    while done < most_rounds {
        let end = most_rounds.min(done + done.clamp(1, MOST_BATCH_ROUNDS));
        run(job, done..end)?;
        if job.read(unfinished)? == [0] {
            return Ok(true);
        }
        done = end;
    }
    Ok(false)
}

/// How many passes cover a path of `length` links, if each multiplies a pointer's reach by `factor`.
pub(super) fn jumps(length: usize, factor: usize) -> u32 {
    length.max(1).ilog(factor) + 1
}
