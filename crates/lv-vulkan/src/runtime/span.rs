//! Handles to a job's buffers.

/// A run of `u32` words in one of a job's buffers. It means nothing outside that job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub(super) buffer: usize,
    pub(super) start: usize,
    pub(super) len: usize,
}

impl Span {
    /// A span bound to a kernel must start at a multiple of this many words, the coarsest
    /// alignment that a device may ask for.
    pub const ALIGNMENT: usize = 64;

    /// The number of words.
    pub fn len(self) -> usize {
        self.len
    }

    /// Whether it has no words.
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// The `len` words from `start`.
    ///
    /// # Panics
    /// If they are not all inside this span.
    pub fn slice(self, start: usize, len: usize) -> Self {
        assert!(start <= self.len && len <= self.len - start, "{start}+{len} is outside {self:?}");
        Self { buffer: self.buffer, start: self.start + start, len }
    }

    pub(super) fn contains(self, other: Self) -> bool {
        self.buffer == other.buffer
            && self.start <= other.start
            && other.start + other.len <= self.start + self.len
    }
}
