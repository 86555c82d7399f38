//! Directed graphs, and reachability over them.

use std::ops::Range;

use lv_cpu::library as cpu;
use lv_device::Result;
use lv_vulkan::{Job, kernels};

use crate::compute::Compute;
use crate::input::{require, require_size};

/// A directed graph over the nodes `0..nodes`, with any number of roots.
///
/// Self-loops, parallel edges and irreducible cycles are all allowed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Graph {
    first_edge: Vec<u32>,
    targets: Vec<u32>,
    roots: Vec<bool>,
    first_node: Vec<u32>,
}

impl Graph {
    /// A graph of one component, from its `[source, target]` edges in any order.
    pub fn new(nodes: usize, edges: &[[u32; 2]], roots: &[u32]) -> Result<Self> {
        require_size(nodes, "nodes")?;
        require_size(edges.len(), "edges")?;
        let mut first_edge = vec![0u32; nodes + 1];
        for &[source, target] in edges {
            let inside = (source.max(target) as usize) < nodes;
            require(inside, || format!("the edge {source} -> {target} is outside the {nodes} nodes"))?;
            first_edge[source as usize] += 1;
        }
        for node in 0..nodes {
            first_edge[node + 1] += first_edge[node];
        }
        let mut targets = vec![0; edges.len()];
        for &[source, target] in edges.iter().rev() {
            first_edge[source as usize] -= 1;
            targets[first_edge[source as usize] as usize] = target;
        }
        let mut is_root = vec![false; nodes];
        for &root in roots {
            require((root as usize) < nodes, || format!("the root {root} is outside the {nodes} nodes"))?;
            is_root[root as usize] = true;
        }
        let first_node = if nodes == 0 { vec![0] } else { vec![0, nodes as u32] };
        Ok(Self { first_edge, targets, roots: is_root, first_node })
    }

    /// Declares independent components, such as a module's functions, by their numbers of nodes.
    ///
    /// Results stay the same, but components are solved in parallel, and in several batches if the
    /// memory budget asks for it. An edge that leaves its component is rejected.
    pub fn with_components(mut self, sizes: &[u32]) -> Result<Self> {
        let (total, nodes) = (sizes.iter().map(|&size| u64::from(size)).sum::<u64>(), self.nodes());
        require(total == nodes as u64, || {
            format!("the components have {total} nodes, and the graph has {nodes}")
        })?;
        self.first_node = vec![0];
        let mut start = 0;
        for &size in sizes.iter().filter(|&&size| size > 0) {
            let component = start..start + size;
            for source in component.clone() {
                for target in self.successors(source) {
                    require(component.contains(target), || {
                        format!("the edge {source} -> {target} leaves its component")
                    })?;
                }
            }
            start = component.end;
            self.first_node.push(start);
        }
        Ok(self)
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.roots.len()
    }

    /// The number of edges.
    pub fn edges(&self) -> usize {
        self.targets.len()
    }

    /// The targets of a node's edges, in the order given.
    ///
    /// # Panics
    /// If there is no such node.
    pub fn successors(&self, node: u32) -> &[u32] {
        &self.targets[self.first_edge[node as usize] as usize..self.first_edge[node as usize + 1] as usize]
    }

    pub(crate) fn items(&self) -> usize {
        self.nodes() + self.edges()
    }

    pub(crate) fn components(&self) -> usize {
        self.first_node.len() - 1
    }

    pub(crate) fn nodes_of(&self, components: &Range<usize>) -> Range<usize> {
        self.first_node[components.start] as usize..self.first_node[components.end] as usize
    }

    pub(crate) fn on_cpu(&self) -> cpu::Graph<'_> {
        let Self { first_edge, targets, roots, first_node } = self;
        cpu::Graph { first_edge, targets, roots, first_node }
    }

    /// Uploads some components, with their nodes and edges numbered from 0, and runs `kernel` on them.
    pub(crate) fn on_device<T>(
        &self,
        job: &mut Job,
        components: &Range<usize>,
        kernel: impl FnOnce(&mut Job, &kernels::Graph) -> lv_vulkan::Result<T>,
    ) -> lv_vulkan::Result<T> {
        let nodes = self.nodes_of(components);
        let first_edge = &self.first_edge[nodes.start..=nodes.end];
        let (node_base, edge_base) = (nodes.start as u32, first_edge[0]);
        let targets = &self.targets[edge_base as usize..first_edge[nodes.len()] as usize];
        let borders = self.first_node[components.start..=components.end].windows(2);
        let components: Vec<_> = borders
            .map(|pair| [pair[0] - node_base, pair[1] - node_base])
            .map(|[start, end]| kernels::Component {
                nodes: start..end,
                edges: first_edge[start as usize] - edge_base..first_edge[end as usize] - edge_base,
            })
            .collect();
        let graph = kernels::Graph {
            first_edge: upload(job, first_edge, |edge| edge - edge_base)?,
            targets: upload(job, targets, |node| node - node_base)?,
            roots: upload(job, &self.roots[nodes], u32::from)?,
            components: &components,
        };
        kernel(job, &graph)
    }
}

fn upload<T: Copy>(
    job: &mut Job,
    items: &[T],
    word: impl Fn(T) -> u32,
) -> lv_vulkan::Result<lv_vulkan::Span> {
    job.upload_with(items.len(), |words| {
        words.iter_mut().zip(items).for_each(|(slot, &item)| *slot = word(item))
    })
}

impl Compute {
    /// Per node, whether a root reaches it.
    pub fn reachability(&mut self, graph: &Graph) -> Result<Vec<bool>> {
        let on_cpu = |threads| cpu::reachability(threads, graph.on_cpu());
        self.answer("reachability", graph.items(), on_cpu, |device| {
            let mut reached = Vec::with_capacity(graph.nodes());
            device.run_in_batches(graph.components(), |job, batch| {
                let result = graph.on_device(job, &batch, kernels::reachability)?;
                job.read(result).map(|words| reached.extend(words.iter().map(|&word| word != 0)))
            })?;
            Ok(reached)
        })
    }
}
