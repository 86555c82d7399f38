//! Batch evaluation of integer operations.

use lv_ir::Op;

use super::parts;

/// Evaluates `count` operations, each given as its operator, its width and two operands cut to
/// that width. A result that LLVM leaves undefined or poison is `None`.
pub fn evaluate(
    threads: usize,
    count: usize,
    operation: impl Fn(usize) -> (Op, u32, u64, u64) + Sync,
) -> Vec<Option<u64>> {
    parts::tabulate(threads, count, |index| {
        let (op, width, a, b) = operation(index);
        let result = lv_rules::integer::evaluate(op, width, a, b);
        result.defined.then_some(result.bits)
    })
}
