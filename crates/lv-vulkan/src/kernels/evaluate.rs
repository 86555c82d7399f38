//! Batch evaluation of integer operations.

use crate::{Job, Kernel, Result, Span};

/// Evaluates operations in place. Each is its `op` number plus 256 times its width, and then two
/// operands cut to that width: of one word, or if `wide` of two, low first.
///
/// The first word becomes 1 if the result is defined, and the first operand becomes the result.
pub fn evaluate(job: &mut Job, operations: Span, wide: bool) -> Result<()> {
    let (name, words) = if wide { ("library/evaluate.wide", 5) } else { ("library/evaluate", 3) };
    let count = operations.len() / words;
    job.for_each(Kernel::named(name), &[operations], &[count as u32], count)
}
