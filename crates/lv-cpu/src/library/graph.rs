//! The graph that the primitives read.

use std::ops::Range;

use super::parts::{self, PART};

/// The immediate dominator of a reachable node that no other node dominates.
pub const NO_DOMINATOR: u32 = u32::MAX - 1;
/// The immediate dominator of a node that no root reaches.
pub const UNREACHABLE: u32 = u32::MAX;

/// A directed graph as lists of successors.
#[derive(Clone, Copy, Debug)]
pub struct Graph<'a> {
    /// Per node the index of its first edge, and then the number of edges.
    pub first_edge: &'a [u32],
    /// Per edge its target.
    pub targets: &'a [u32],
    /// Per node, whether it is a root.
    pub roots: &'a [bool],
    /// Per component its first node, and then the number of nodes. No edge leaves its component.
    pub first_node: &'a [u32],
}

impl<'a> Graph<'a> {
    pub(super) fn nodes(&self) -> usize {
        self.roots.len()
    }

    /// Calls `work` on runs of whole components, each with its share of `results`.
    pub(super) fn for_each_piece<T: Send>(
        self,
        threads: usize,
        mut results: &mut [T],
        per_node: usize,
        work: impl Fn(Piece, &mut [T]) + Sync,
    ) {
        let items = (self.nodes() + self.targets.len()) * per_node;
        let mut start = 0;
        let pieces = std::iter::from_fn(|| {
            // Small pieces keep the solvers' scratch arrays in the cache.
            let border = self.first_node.partition_point(|&node| (node as usize) < start + PART / 16);
            let end = self.first_node.get(border).map_or(self.nodes(), |&node| node as usize);
            let nodes = std::mem::replace(&mut start, end)..end;
            let results = results.split_off_mut(..nodes.len() * per_node)?;
            (!nodes.is_empty()).then_some((Piece { graph: self, nodes }, results))
        });
        parts::for_each(threads, items, pieces, |(piece, results)| work(piece, results));
    }
}

/// Some whole components, with their nodes numbered from 0.
pub(super) struct Piece<'a> {
    graph: Graph<'a>,
    pub nodes: Range<usize>,
}

impl Piece<'_> {
    pub fn is_root(&self, node: usize) -> bool {
        self.graph.roots[self.nodes.start + node]
    }

    pub fn successors(&self, node: usize) -> impl Iterator<Item = usize> {
        let edges = &self.graph.first_edge[self.nodes.start + node..];
        let targets = &self.graph.targets[edges[0] as usize..edges[1] as usize];
        targets.iter().map(|&target| target as usize - self.nodes.start)
    }

    pub fn predecessors(&self) -> Predecessors {
        let nodes = 0..self.nodes.len();
        let mut first = vec![0; nodes.len() + 1];
        nodes.clone().flat_map(|node| self.successors(node)).for_each(|target| first[target] += 1);
        let mut total = 0;
        for end in &mut first {
            total += *end;
            *end = total;
        }
        let mut sources = vec![0; total as usize];
        for node in nodes {
            for target in self.successors(node) {
                first[target] -= 1;
                sources[first[target] as usize] = node as u32;
            }
        }
        Predecessors { first, sources }
    }
}

pub(super) struct Predecessors {
    first: Vec<u32>,
    sources: Vec<u32>,
}

impl Predecessors {
    pub fn of(&self, node: usize) -> impl Iterator<Item = usize> {
        self.sources[self.first[node] as usize..self.first[node + 1] as usize]
            .iter()
            .map(|&node| node as usize)
    }
}
