//! Hashing of records.

use crate::{Job, Kernel, Result, Span};

const KERNEL: Kernel = Kernel::named("library/hash");
/// Keeps the shader's loop below the 65,535 iterations after which lavapipe ends it.
const WORDS_PER_PASS: usize = 1 << 15;

/// The MurmurHash3 of each record. Record `i` is `words[starts[i] - starts[0]..starts[i + 1] - starts[0]]`,
/// and none has more than `longest` words.
pub fn hash_records(job: &mut Job, starts: Span, words: Span, longest: usize) -> Result<Span> {
    let count = starts.len().saturating_sub(1);
    let hashes = job.buffer(count)?;
    for done in (0..=longest).step_by(WORDS_PER_PASS) {
        let parameters = [count as u32, done as u32, WORDS_PER_PASS as u32];
        job.for_each(KERNEL, &[starts, words, hashes], &parameters, count)?;
    }
    Ok(hashes)
}
