//! Exclusive prefix sums.

use super::parts::{self, PART};

/// For each value, the wrapping sum of those before it.
pub fn exclusive_scan(threads: usize, values: &[u32]) -> Vec<u32> {
    let mut sums = vec![0; values.len()];
    // Adding is so cheap that a thread needs far more of it than of other work.
    let items = values.len() / 8;
    let mut totals = vec![0u32; values.len().div_ceil(PART)];
    parts::for_each(threads, items, values.chunks(PART).zip(&mut totals), |(values, total)| {
        *total = values.iter().fold(0, |sum, &value| sum.wrapping_add(value));
    });
    let pieces = values.chunks(PART).zip(sums.chunks_mut(PART)).zip(running_sums(0, &totals));
    parts::for_each(threads, items, pieces, |((values, sums), start)| {
        sums.iter_mut().zip(running_sums(start, values)).for_each(|(slot, sum)| *slot = sum);
    });
    sums
}

fn running_sums(mut sum: u32, values: &[u32]) -> impl Iterator<Item = u32> {
    values.iter().map(move |&value| {
        let next = sum.wrapping_add(value);
        std::mem::replace(&mut sum, next)
    })
}
