//! The buffers that one job has borrowed from the pool.

use super::super::commands::Region;
use super::super::memory::{Buffer, Placement, Pool, footprint};
use super::super::span::Span;
use crate::{Error, Result};

struct Loan {
    buffer: Buffer,
    /// What the job asked for. The pool may have had only a larger buffer at hand.
    footprint: u64,
}

pub struct Loans<'a> {
    pool: &'a Pool,
    /// Indexed by [`Span::buffer`]. A slot is never used twice, so a stale span is caught.
    slots: Vec<Option<Loan>>,
    /// Given up by the job, but perhaps still used by commands that have not finished.
    released: Vec<(Placement, Loan)>,
    held_bytes: u64,
    pub peak_bytes: u64,
    pub limit: u64,
    /// With the device to itself, a job takes only exact sizes, so that all that can fit does.
    alone: bool,
    pub crowded_out: bool,
}

impl<'a> Loans<'a> {
    pub fn new(pool: &'a Pool, limit: u64, alone: bool) -> Self {
        let (slots, released) = Default::default();
        Self { pool, slots, released, held_bytes: 0, peak_bytes: 0, limit, alone, crowded_out: false }
    }

    pub fn has_room(&self, words: usize) -> bool {
        self.held_bytes + footprint(words) <= self.limit
    }

    /// A released buffer of the right size. Only later commands may touch it, not the host.
    pub fn recycle(&mut self, words: usize) -> Option<Span> {
        let fits = |(placement, loan): &(_, Loan)| {
            *placement == Placement::Device && loan.footprint == footprint(words)
        };
        let (_, loan) = self.released.swap_remove(self.released.iter().position(fits)?);
        Some(self.hold(loan, words))
    }

    /// A buffer that no command uses.
    pub fn take(&mut self, words: usize, placement: Placement) -> Result<Span> {
        let bytes = footprint(words);
        let over_budget = Error::OverBudget { needed: self.held_bytes + bytes, limit: self.limit };
        if !self.has_room(words) {
            return Err(over_budget);
        }
        let most_bytes = if self.alone { bytes } else { bytes * 2 };
        let Some(buffer) = self.pool.take(bytes, most_bytes, placement, self.limit)? else {
            self.crowded_out = true;
            return Err(over_budget);
        };
        self.held_bytes += bytes;
        self.peak_bytes = self.peak_bytes.max(self.held_bytes);
        Ok(self.hold(Loan { buffer, footprint: bytes }, words))
    }

    fn hold(&mut self, loan: Loan, words: usize) -> Span {
        self.slots.push(Some(loan));
        Span { buffer: self.slots.len() - 1, start: 0, len: words }
    }

    pub fn release(&mut self, span: Span, placement: Placement) {
        if let Some(loan) = self.slots.get_mut(span.buffer).and_then(Option::take) {
            self.released.push((placement, loan));
        }
    }

    pub fn has_released(&self) -> bool {
        !self.released.is_empty()
    }

    /// Returns the released buffers to the pool. No command may be recorded or pending.
    pub fn settle(&mut self) {
        for (_, loan) in self.released.drain(..) {
            self.held_bytes -= loan.footprint;
            self.pool.give_back(loan.buffer);
        }
    }

    pub fn buffer(&self, span: Span) -> Result<&Buffer> {
        let loan = self.slots.get(span.buffer).and_then(Option::as_ref);
        let buffer =
            loan.map(|loan| &loan.buffer).filter(|buffer| (span.start + span.len) as u64 * 4 <= buffer.bytes);
        buffer.ok_or_else(|| Error::Internal(format!("{span:?} was released, or is another job's")))
    }

    pub fn region(&self, span: Span) -> Result<Region> {
        Ok(Region {
            buffer: self.buffer(span)?.raw,
            offset: span.start as u64 * 4,
            range: span.len as u64 * 4,
        })
    }
}

impl Drop for Loans<'_> {
    fn drop(&mut self) {
        self.settle();
        self.slots.drain(..).flatten().for_each(|loan| self.pool.give_back(loan.buffer));
    }
}
