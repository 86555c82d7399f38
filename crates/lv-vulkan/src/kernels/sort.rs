//! A stable sort of keys with their values.

use super::common::tuned;
use super::scan::exclusive_scan;
use crate::{Job, Kernel, Result, Span};

const TINY: Kernel = Kernel::named("library/sort_tiny");
const MERGE: Kernel = Kernel::named("library/sort_merge");
const RADIX_COUNT: u32 = 0;
const RADIX_SCATTER: u32 = 1;
const RADIX_GROUP_SIZE: usize = 32;

const MOST_TINY_ITEMS: usize = 256;

/// Sorts `keys` and `values`, which are equally long, by key. Equal keys keep their order.
///
/// Every key must be below `2^key_bits`. It takes scratch memory of up to three times `keys`.
pub fn sort(job: &mut Job, keys: Span, values: Span, key_bits: u32) -> Result<()> {
    let count = keys.len();
    if count < 2 || key_bits == 0 {
        return Ok(());
    }
    let scratch = [job.buffer(count)?, job.buffer(count)?];
    // The sorted pair is always the first two.
    let mut buffers = [keys, values, scratch[0], scratch[1]];
    if !job.fast_paths() {
        for level in 0..count.next_power_of_two().ilog2() {
            job.for_each(MERGE, &buffers, &[count as u32, 1 << level], count)?;
            buffers.rotate_left(2);
        }
    } else if count <= MOST_TINY_ITEMS {
        job.for_each(TINY, &buffers, &[count as u32], count)?;
        buffers.rotate_left(2);
    } else {
        radix_sort(job, &mut buffers, key_bits.min(32))?;
    }
    if buffers[0] != keys {
        job.copy(buffers[0], keys)?;
        job.copy(buffers[1], values)?;
    }
    scratch.into_iter().for_each(|span| job.release(span));
    Ok(())
}

fn radix_sort(job: &mut Job, buffers: &mut [Span; 4], key_bits: u32) -> Result<()> {
    let count = buffers[0].len();
    // A GPU wants many short chunks. A software device has few lanes, and wants few passes.
    let software = job.is_software();
    let most_digit_bits = if software { (count.ilog2().saturating_sub(6)).clamp(4, 11) } else { 4 };
    let digit_bits = key_bits.div_ceil(key_bits.div_ceil(most_digit_bits));
    let chunk_length = if software { 4 << most_digit_bits } else { 2 << most_digit_bits };
    let chunks = count.div_ceil(chunk_length);
    let groups = chunks.div_ceil(RADIX_GROUP_SIZE);

    let kernel = tuned(job, "library/sort_radix", "library/sort_radix.texels");
    let counters = job.buffer(chunks << digit_bits)?;
    for shift in (0..key_bits).step_by(digit_bits as usize) {
        let bound = [buffers[0], buffers[1], buffers[2], buffers[3], counters];
        let parameters = [count as u32, chunks as u32, chunk_length as u32, shift, (1 << digit_bits) - 1];
        let run = |job: &mut Job, step| {
            job.dispatch(kernel.with(0, step), &bound, &parameters, groups).map(|()| job.count_work(chunks))
        };
        run(job, RADIX_COUNT)?;
        exclusive_scan(job, counters)?;
        run(job, RADIX_SCATTER)?;
        buffers.rotate_left(2);
    }
    job.release(counters);
    Ok(())
}
