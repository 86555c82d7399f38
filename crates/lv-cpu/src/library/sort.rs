//! A stable key sort: a least-significant-first radix sort of (key, index) pairs.

use super::parts::{self, PART};

const DIGITS: usize = 256;
/// Below this, counting digits costs more than comparing keys.
const LEAST_RADIX_ITEMS: usize = 512;

/// The indices of `keys` in ascending order of key, and of index among equal keys.
pub fn sort_keys(threads: usize, keys: &[u32]) -> Vec<u32> {
    let mut pairs = parts::tabulate(threads, keys.len(), |index| (keys[index], index as u32));
    if keys.len() < LEAST_RADIX_ITEMS {
        pairs.sort_unstable();
    } else {
        let varying = keys.iter().fold(0, |bits, key| bits | key ^ keys[0]);
        let mut sorted = vec![(0, 0); keys.len()];
        for shift in (0..32).step_by(8).filter(|shift| varying >> shift & 0xff != 0) {
            distribute(threads, &pairs, &mut sorted, shift);
            std::mem::swap(&mut pairs, &mut sorted);
        }
    }
    parts::tabulate(threads, keys.len(), |position| pairs[position].1)
}

fn distribute(threads: usize, pairs: &[(u32, u32)], mut sorted: &mut [(u32, u32)], shift: u32) {
    let digit = |pair: &(u32, u32)| (pair.0 >> shift) as usize % DIGITS;
    let mut counts = vec![[0; DIGITS]; pairs.len().div_ceil(PART)];
    parts::for_each(threads, pairs.len(), pairs.chunks(PART).zip(&mut counts), |(pairs, counts)| {
        pairs.iter().for_each(|pair| counts[digit(pair)] += 1);
    });

    // Each part gets a piece of the output per digit, so that threads share nothing.
    let mut pieces: Vec<Vec<_>> = counts.iter().map(|_| Vec::with_capacity(DIGITS)).collect();
    for digit in 0..DIGITS {
        for (pieces, counts) in pieces.iter_mut().zip(&counts) {
            let piece;
            (piece, sorted) = std::mem::take(&mut sorted).split_at_mut(counts[digit]);
            pieces.push(piece.iter_mut());
        }
    }
    parts::for_each(threads, pairs.len(), pairs.chunks(PART).zip(pieces), |(pairs, mut pieces)| {
        for pair in pairs {
            *pieces[digit(pair)].next().expect("every pair was counted") = *pair;
        }
    });
}
