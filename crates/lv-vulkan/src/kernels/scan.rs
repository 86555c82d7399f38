//! Exclusive prefix sums.

use super::common::tuned;
use crate::{GROUP_SIZE, Job, Kernel, Result, Span};

/// The words that one invocation sums.
const RUN: usize = 16;
const TILE: usize = GROUP_SIZE * RUN;
const REDUCE: u32 = 0;
const SCAN: u32 = 1;

/// Replaces each word by the wrapping sum of those before it.
pub fn exclusive_scan(job: &mut Job, values: Span) -> Result<()> {
    let subgroups = job.fast_paths() && job.device().subgroup_arithmetic;
    let kernel = if subgroups {
        tuned(job, "library/scan.subgroup", "library/scan.subgroup.texels")
    } else {
        Kernel::named("library/scan")
    };
    let (count, tiles) = ([values.len() as u32], values.len().div_ceil(TILE));
    let sums = job.buffer(tiles)?;
    let run = |job: &mut Job, step| {
        job.for_each(kernel.with(0, step), &[values, sums], &count, values.len().div_ceil(RUN))
    };
    if tiles > 1 {
        run(job, REDUCE)?;
        exclusive_scan(job, sums)?;
    }
    run(job, SCAN)?;
    job.release(sums);
    Ok(())
}
