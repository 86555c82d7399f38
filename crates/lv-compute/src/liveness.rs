//! Liveness of variables over a control-flow graph.

use lv_cpu::library as cpu;
use lv_device::Result;
use lv_vulkan::kernels;

use crate::bit_matrix::BitMatrix;
use crate::compute::Compute;
use crate::graph::Graph;
use crate::input::require;

/// Which variables are live around each node: a row per node, and a column per variable.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Liveness {
    /// On entry: what the node uses, and what is live on exit and not defined by it.
    pub live_in: BitMatrix,
    /// On exit: what is live on entry to any successor.
    pub live_out: BitMatrix,
}

impl Compute {
    /// The least solution of the liveness equations, for every node, reachable or not.
    ///
    /// A node's row in `uses` holds what it reads before writing, and in `defs` what it writes.
    pub fn liveness(&mut self, graph: &Graph, uses: &BitMatrix, defs: &BitMatrix) -> Result<Liveness> {
        let (rows, columns) = (graph.nodes(), uses.columns);
        require((uses.rows, defs.rows, defs.columns) == (rows, rows, columns), || {
            format!(
                "uses is {} by {columns} and defs is {} by {}, but both need the same columns and a row for each of {rows} nodes",
                uses.rows, defs.rows, defs.columns
            )
        })?;
        let row_words = columns.div_ceil(32);
        let on_cpu = |threads| cpu::liveness(threads, graph.on_cpu(), &uses.words, &defs.words, row_words);
        let (live_in, live_out) = self.answer("liveness", graph.items(), on_cpu, |device| {
            let mut sets = (Vec::new(), Vec::new());
            device.run_in_batches(if columns == 0 { 0 } else { graph.components() }, |job, batch| {
                let nodes = graph.nodes_of(&batch);
                let words = nodes.start * row_words..nodes.end * row_words;
                let (live_in, defs) =
                    (job.upload(&uses.words[words.clone()])?, job.upload(&defs.words[words])?);
                let live_out = graph.on_device(job, &batch, |job, graph| {
                    kernels::liveness(job, graph, live_in, defs, row_words)
                })?;
                job.fetch(&[live_in, live_out])?;
                sets.0.extend_from_slice(job.words(live_in)?);
                sets.1.extend_from_slice(job.words(live_out)?);
                Ok(())
            })?;
            Ok(sets)
        })?;
        let matrix = |words| BitMatrix { rows, columns, words };
        Ok(Liveness { live_in: matrix(live_in), live_out: matrix(live_out) })
    }
}
