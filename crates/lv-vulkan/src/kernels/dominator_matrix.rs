//! Dominators as a dense bit matrix.

use std::ops::Range;

use crate::{Job, Kernel, Result, Span};

const KERNEL: Kernel = Kernel::named("library/dominator_matrix");

/// Some rows of the matrix for a `tree` from [`dominators`](super::dominators), each padded to whole
/// words. Bit `d` of row `n` says that `d` dominates `n`.
pub fn dominator_matrix(job: &mut Job, tree: Span, rows: Range<usize>) -> Result<Span> {
    let nodes = tree.len() / 3;
    let count = rows.len() * nodes.div_ceil(32);
    let matrix = job.buffer(count)?;
    job.for_each(KERNEL, &[tree, matrix], &[count as u32, nodes as u32, rows.start as u32], count)?;
    Ok(matrix)
}
