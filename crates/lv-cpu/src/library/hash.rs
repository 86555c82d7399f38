//! Hashing of records.

use super::parts;

/// The MurmurHash3 (x86, 32 bits, seed 0) of each record `words[starts[i]..starts[i + 1]]`.
pub fn hash_records(threads: usize, starts: &[u32], words: &[u32]) -> Vec<u32> {
    let record = |index: usize| &words[starts[index] as usize..starts[index + 1] as usize];
    parts::tabulate(threads, starts.len().saturating_sub(1), |index| murmur3(record(index)))
}

fn murmur3(words: &[u32]) -> u32 {
    let mut hash = 0u32;
    for word in words {
        hash ^= word.wrapping_mul(0xcc9e_2d51).rotate_left(15).wrapping_mul(0x1b87_3593);
        hash = hash.rotate_left(13).wrapping_mul(5).wrapping_add(0xe654_6b64);
    }
    hash ^= (words.len() as u32).wrapping_mul(4);
    hash = (hash ^ hash >> 16).wrapping_mul(0x85eb_ca6b);
    hash = (hash ^ hash >> 13).wrapping_mul(0xc2b2_ae35);
    hash ^ hash >> 16
}
