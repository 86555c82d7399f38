//! Building a [`Request`].

use std::ops::BitOr;

use crate::records::{Request, stage};

/// A set of the five kinds of work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stages(u32);

impl Stages {
    /// Constant folding and identities.
    pub const FOLD: Self = Self(stage::FOLD);
    /// Merging within a block.
    pub const CSE: Self = Self(stage::CSE);
    /// Merging across blocks.
    pub const GVN: Self = Self(stage::GVN);
    /// Control flow cleanup.
    pub const CFG: Self = Self(stage::CFG);
    /// Dead code.
    pub const DCE: Self = Self(stage::DCE);
    /// All five.
    pub const ALL: Self = Self(stage::FOLD | stage::CSE | stage::GVN | stage::CFG | stage::DCE);
}

impl BitOr for Stages {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Request {
    /// The longest bucket that is searched, whatever is asked for: a device's loops must be bounded.
    pub const MAX_BUCKET_LIMIT: u32 = 1024;

    /// The full level of `stages`, with the default limits.
    pub fn new(stages: Stages) -> Self {
        Self { stages: stages.0, full: 1, fold_rounds: 64, bucket_limit: 64, hash_mask: u32::MAX }
    }

    /// Chooses the conservative level, or the full one.
    #[must_use]
    pub fn conservative(self, conservative: bool) -> Self {
        Self { full: u32::from(!conservative), ..self }
    }

    /// Limits conservative folding to so many frontiers. Zero turns folding off at both levels.
    #[must_use]
    pub fn with_fold_rounds(self, fold_rounds: u32) -> Self {
        let off = if fold_rounds == 0 { stage::FOLD } else { 0 };
        Self { stages: self.stages & !off, fold_rounds, ..self }
    }

    /// Limits the distinct keys under one hash. Zero turns merging off.
    #[must_use]
    pub fn with_bucket_limit(self, limit: u32) -> Self {
        let off = if limit == 0 { stage::CSE | stage::GVN } else { 0 };
        Self { stages: self.stages & !off, bucket_limit: limit.min(Self::MAX_BUCKET_LIMIT), ..self }
    }

    /// Keeps only so many bits of each hash.
    #[must_use]
    pub fn with_hash_bits(self, bits: u32) -> Self {
        Self { hash_mask: u32::MAX.checked_shr(32 - bits.min(32)).unwrap_or(0), ..self }
    }
}
