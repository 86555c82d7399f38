//! Exclusive prefix sums.

use super::common::tuned;
use crate::{GROUP_SIZE, Job, Kernel, Result, Span};

const TILE: usize = GROUP_SIZE * 16;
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
    if tiles > 1 {
        job.dispatch(kernel.with(0, REDUCE), &[values, sums], &count, tiles)?;
        exclusive_scan(job, sums)?;
    }
    job.dispatch(kernel.with(0, SCAN), &[values, sums], &count, tiles)?;
    job.release(sums);
    Ok(())
}
