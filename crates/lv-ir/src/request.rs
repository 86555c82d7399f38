//! Building a [`Request`].

use crate::{Request, Stages};

impl Request {
    /// The longest bucket that is searched, whatever is asked for: a device's loops must be bounded.
    pub const MAX_BUCKET_LIMIT: u32 = 1024;

    /// The full level of `stages`, with the default limits.
    pub fn new(stages: Stages) -> Self {
        Self { stages, full: 1, fold_rounds: 64, bucket_limit: 64, hash_mask: u32::MAX }
    }

    /// Chooses the conservative level, or the full one.
    #[must_use]
    pub fn conservative(self, conservative: bool) -> Self {
        Self { full: u32::from(!conservative), ..self }
    }

    /// Limits conservative folding to so many frontiers. Zero turns folding off at both levels.
    #[must_use]
    pub fn with_fold_rounds(self, fold_rounds: u32) -> Self {
        let off = if fold_rounds == 0 { Stages::FOLD } else { Stages::empty() };
        Self { stages: self.stages - off, fold_rounds, ..self }
    }

    /// Limits the distinct keys under one hash. Zero turns merging off.
    #[must_use]
    pub fn with_bucket_limit(self, limit: u32) -> Self {
        let off = if limit == 0 { Stages::CSE | Stages::GVN } else { Stages::empty() };
        Self { stages: self.stages - off, bucket_limit: limit.min(Self::MAX_BUCKET_LIMIT), ..self }
    }

    /// Keeps only so many bits of each hash.
    #[must_use]
    pub fn with_hash_bits(self, bits: u32) -> Self {
        Self { hash_mask: u32::MAX.checked_shr(32 - bits.min(32)).unwrap_or(0), ..self }
    }
}
