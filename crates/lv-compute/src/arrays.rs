//! Hashing, scanning and sorting.

use lv_cpu::library as cpu;
use lv_device::Result;
use lv_vulkan::{Kernel, kernels};

use crate::compute::Compute;
use crate::input::{require, require_size};

impl Compute {
    /// Hashes each record `words[starts[i]..starts[i + 1]]`, so `starts` has one entry more than there
    /// are records. The hash is MurmurHash3 (x86, 32 bits, seed 0) of the words in little-endian order.
    pub fn hash_records(&mut self, starts: &[u32], words: &[u32]) -> Result<Vec<u32>> {
        let records = starts.len().saturating_sub(1);
        require_size(records, "records")?;
        require_size(words.len(), "words")?;
        require(starts.is_sorted(), || "the starts of records must not decrease".into())?;
        let end = starts.last().map_or(0, |&end| end as usize);
        require(end <= words.len(), || {
            format!("the last record ends at {end}, past the {} words", words.len())
        })?;

        let on_cpu = |threads| cpu::hash_records(threads, starts, words);
        self.answer("hash_records", records, on_cpu, |device| {
            let mut hashes = vec![0; records];
            device.run_in_batches(records, |job, batch| {
                let starts = &starts[batch.start..=batch.end];
                let longest = starts.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap_or(0);
                let words = job.upload(&words[starts[0] as usize..starts[batch.len()] as usize])?;
                let starts = job.upload(starts)?;
                let result = kernels::hash_records(job, starts, words, longest as usize)?;
                job.read(result).map(|words| hashes[batch].copy_from_slice(words))
            })?;
            Ok(hashes)
        })
    }

    /// For each value, the sum of those before it, modulo 2³².
    pub fn exclusive_scan(&mut self, values: &[u32]) -> Result<Vec<u32>> {
        require_size(values.len(), "values")?;
        let on_cpu = |threads| cpu::exclusive_scan(threads, values);
        self.answer("exclusive_scan", values.len(), on_cpu, |device| {
            let mut sums = vec![0u32; values.len()];
            device.run_in_batches(values.len(), |job, batch| {
                // The sum of earlier batches goes in front, as one more value.
                let carry =
                    batch.start.checked_sub(1).map_or(0, |last| sums[last].wrapping_add(values[last]));
                let scanned = job.upload_with(batch.len() + 1, |words| {
                    words[0] = carry;
                    words[1..].copy_from_slice(&values[batch.clone()]);
                })?;
                kernels::exclusive_scan(job, scanned)?;
                job.read(scanned.slice(1, batch.len())).map(|words| sums[batch].copy_from_slice(words))
            })?;
            Ok(sums)
        })
    }

    /// The indices of `keys` in ascending order of key. Equal keys keep their order.
    ///
    /// On Vulkan the whole input must fit the memory budget, at about 20 bytes per key.
    pub fn sort_keys(&mut self, keys: &[u32]) -> Result<Vec<u32>> {
        require_size(keys.len(), "keys")?;
        let on_cpu = |threads| cpu::sort_keys(threads, keys);
        self.answer("sort_keys", keys.len(), on_cpu, |device| {
            let Some(largest) = keys.iter().max() else { return Ok(Vec::new()) };
            device.run(|job| {
                let (keys, order) = (job.upload(keys)?, job.buffer(keys.len())?);
                job.for_each(Kernel::named("library/iota"), &[order], &[order.len() as u32], order.len())?;
                kernels::sort(job, keys, order, u32::BITS - largest.leading_zeros())?;
                job.read(order).map(<[u32]>::to_vec)
            })
        })
    }
}
