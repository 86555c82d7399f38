//! The exports that take arrays.

use std::ffi::c_char;

use lv_compute::{Compute, Error, Operation, Operator, Result};

use crate::border::{Output, input, present, report};

/// `lv_operation`.
#[repr(C)]
struct RawOperation {
    op: u32,
    width: u32,
    a: u64,
    b: u64,
}

impl RawOperation {
    fn checked(&self) -> Result<Operation> {
        let &Self { op, width, a, b } = self;
        let unknown = || Error::Input(format!("{op} is not an operation from LV_ADD to LV_SGE"));
        Ok(Operation { operator: *Operator::ALL.get(op as usize).ok_or_else(unknown)?, width, a, b })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn lv_compute_evaluate(
    compute: Option<&mut Compute>,
    operations: *const RawOperation,
    count: usize,
    values: *mut u64,
    defined: *mut u8,
) -> *mut c_char {
    // SAFETY: the caller's promise; the input is no longer in use when the outputs are written.
    report(|| unsafe {
        let (values, defined) =
            (Output::new(values, count, "values")?, Output::new(defined, count, "defined")?);
        let operations: Result<Vec<_>> =
            input(operations, count, "operations")?.iter().map(RawOperation::checked).collect();
        let results = present(compute, "compute")?.evaluate(&operations?)?;
        values.write(results.iter().map(|result| result.unwrap_or(0)));
        defined.write(results.iter().map(|result| result.is_some().into()));
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn lv_compute_hash_records(
    compute: Option<&mut Compute>,
    starts: *const u32,
    count: usize,
    words: *const u32,
    word_count: usize,
    hashes: *mut u32,
) -> *mut c_char {
    // SAFETY: the caller's promise; the input is no longer in use when the output is written.
    report(|| unsafe {
        let hashes = Output::new(hashes, count, "hashes")?;
        let starts = input(starts, if count == 0 { 0 } else { count.saturating_add(1) }, "starts")?;
        hashes.write(present(compute, "compute")?.hash_records(starts, input(words, word_count, "words")?)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn lv_compute_exclusive_scan(
    compute: Option<&mut Compute>,
    values: *const u32,
    count: usize,
    sums: *mut u32,
) -> *mut c_char {
    // SAFETY: the caller's promise; the input is no longer in use when the output is written.
    report(|| unsafe {
        let sums = Output::new(sums, count, "sums")?;
        sums.write(present(compute, "compute")?.exclusive_scan(input(values, count, "values")?)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn lv_compute_sort_keys(
    compute: Option<&mut Compute>,
    keys: *const u32,
    count: usize,
    order: *mut u32,
) -> *mut c_char {
    // SAFETY: the caller's promise; the input is no longer in use when the output is written.
    report(|| unsafe {
        let order = Output::new(order, count, "order")?;
        order.write(present(compute, "compute")?.sort_keys(input(keys, count, "keys")?)?);
        Ok(())
    })
}
