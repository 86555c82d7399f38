//! Dominators, as a tree and as a matrix.

use lv_cpu::library::{self as cpu, NO_DOMINATOR, UNREACHABLE};
use lv_device::Result;
use lv_vulkan::kernels::{self, NONE};

use crate::bit_matrix::BitMatrix;
use crate::compute::Compute;
use crate::graph::Graph;

/// Each node's immediate dominator.
///
/// A node dominates another if it lies on every path from a root to that one. With several roots
/// the tree is a forest. An unreachable node neither dominates nor is dominated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DominatorTree(Vec<u32>);

impl DominatorTree {
    /// The nearest other node that dominates `node`, if there is one.
    ///
    /// # Panics
    /// If there is no such node.
    pub fn immediate_dominator(&self, node: u32) -> Option<u32> {
        Some(self.0[node as usize]).filter(|&idom| idom < NO_DOMINATOR)
    }

    /// Whether a root reaches `node`.
    ///
    /// # Panics
    /// If there is no such node.
    pub fn is_reachable(&self, node: u32) -> bool {
        self.0[node as usize] != UNREACHABLE
    }
}

impl Compute {
    /// The dominator tree, in near-linear time and memory.
    pub fn dominators(&mut self, graph: &Graph) -> Result<DominatorTree> {
        let on_cpu = |threads| cpu::dominators(threads, graph.on_cpu());
        let idoms = self.answer("dominators", graph.items(), on_cpu, |device| {
            let mut idoms = Vec::with_capacity(graph.nodes());
            device.run_in_batches(graph.components(), |job, batch| {
                let tree = graph.on_device(job, &batch, kernels::dominators)?;
                let base = graph.nodes_of(&batch).start as u32;
                idoms.extend(job.read(tree)?.as_chunks().0.iter().map(|place| match *place {
                    [_, NONE, _] => UNREACHABLE,
                    [NONE, _, _] => NO_DOMINATOR,
                    [idom, _, _] => base + idom,
                }));
                Ok(())
            })?;
            Ok(idoms)
        });
        idoms.map(DominatorTree)
    }

    /// Dominance as a square matrix: bit `(n, d)` says that `d` dominates `n`, or is `n` and reachable.
    ///
    /// It is quadratic in size, so it suits small graphs. On Vulkan the whole graph must fit the
    /// memory budget; the rows come in as many batches as they need.
    pub fn dominator_matrix(&mut self, graph: &Graph) -> Result<BitMatrix> {
        let nodes = graph.nodes();
        let size = BitMatrix::word_count(nodes, nodes)?;
        let on_cpu = |threads| cpu::dominator_matrix(threads, graph.on_cpu());
        let words = self.answer("dominator_matrix", graph.items(), on_cpu, |device| {
            let mut words = Vec::with_capacity(size);
            device.run_in_batches(nodes, |job, rows| {
                let tree = graph.on_device(job, &(0..graph.components()), kernels::dominators)?;
                let matrix = kernels::dominator_matrix(job, tree, rows)?;
                job.read(matrix).map(|rows| words.extend_from_slice(rows))
            })?;
            Ok(words)
        })?;
        Ok(BitMatrix { rows: nodes, columns: nodes, words })
    }
}
