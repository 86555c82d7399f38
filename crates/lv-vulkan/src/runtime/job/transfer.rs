//! Moving words to, within and from the device.

use super::super::commands::{Command, Commands};
use super::super::memory::Placement;
use super::{Job, Span, require};
use crate::{Error, Result};

impl Job<'_> {
    /// A buffer that holds a copy of `words`.
    pub fn upload(&mut self, words: &[u32]) -> Result<Span> {
        self.upload_with(words.len(), |buffer| buffer.copy_from_slice(words))
    }

    /// A buffer that `write` fills in place. What it leaves unwritten is undefined.
    pub fn upload_with(&mut self, words: usize, write: impl FnOnce(&mut [u32])) -> Result<Span> {
        let (source, placement) = self.stage_words(words, write)?;
        if placement == Placement::Device {
            return Ok(source);
        }
        let target = self.unwritten_buffer(words)?;
        self.copy(source, target)?;
        self.loans.release(source, placement);
        Ok(target)
    }

    /// Overwrites `span`. The words travel inside the command, so this suits small amounts.
    pub fn write(&mut self, span: Span, words: &[u32]) -> Result<()> {
        require(span.len == words.len(), "a write must fill its span")?;
        let region = self.loans.region(span)?;
        self.statistics.bytes_up += region.range;
        self.record(Command::Update { to: region, words: words.into() })
    }

    /// Overwrites `span` with what `write` puts into a staging buffer.
    pub fn write_with(&mut self, span: Span, write: impl FnOnce(&mut [u32])) -> Result<()> {
        let (source, placement) = self.stage_words(span.len, write)?;
        self.copy(source, span)?;
        self.loans.release(source, placement);
        Ok(())
    }

    /// A buffer that the host can reach, as `write` has filled it.
    fn stage_words(&mut self, words: usize, write: impl FnOnce(&mut [u32])) -> Result<(Span, Placement)> {
        let placement = if self.is_staged() { Placement::Upload } else { Placement::Device };
        let source = self.fresh_buffer(words, placement)?;
        let start = self.loans.buffer(source)?.mapped()?;
        // SAFETY: the buffer is mapped and this long, and neither a command nor a reference uses it.
        write(unsafe { std::slice::from_raw_parts_mut(start.as_ptr(), words) });
        self.statistics.bytes_up += words as u64 * 4;
        Ok((source, placement))
    }

    /// Sets each word of `span` to `word`.
    pub fn fill(&mut self, span: Span, word: u32) -> Result<()> {
        let region = self.loans.region(span)?;
        if !span.is_empty() {
            self.record(Command::Fill { to: region, word })?;
        }
        Ok(())
    }

    /// Copies between spans of equal length that do not overlap.
    pub fn copy(&mut self, from: Span, to: Span) -> Result<()> {
        let apart = from.buffer != to.buffer || from.start.abs_diff(to.start) >= from.len;
        require(from.len == to.len && apart, "a copy needs separate spans of equal length")?;
        let (source, target) = (self.loans.region(from)?, self.loans.region(to)?);
        if !from.is_empty() {
            self.record(Command::Copy { from: source, to: target })?;
        }
        Ok(())
    }

    /// Asks the next [`submit`](Self::submit) to bring `span` back, as it is when that ends.
    pub fn download(&mut self, span: Span) -> Result<()> {
        let readable =
            if self.is_staged() { self.fresh_buffer(span.len, Placement::Download)? } else { span };
        self.requested.push((span, readable));
        self.statistics.bytes_down += span.len as u64 * 4;
        Ok(())
    }

    pub(super) fn record_downloads(&mut self) -> Result<()> {
        let requested = std::mem::take(&mut self.requested);
        for &(span, readable) in requested.iter().filter(|(span, readable)| span != readable) {
            self.copy(span, readable)?;
        }
        for (span, readable) in std::mem::replace(&mut self.downloaded, requested) {
            if span != readable {
                self.loans.release(readable, Placement::Download);
            }
        }
        Ok(())
    }

    /// Downloads `spans`, submits and waits.
    pub fn fetch(&mut self, spans: &[Span]) -> Result<()> {
        spans.iter().try_for_each(|&span| self.download(span))?;
        self.submit()?;
        self.wait()
    }

    /// The words of a span, or part of one, that the last submission downloaded.
    ///
    /// They can be read from the end of the [wait](Self::wait) until the next command is recorded.
    pub fn words(&self, span: Span) -> Result<&[u32]> {
        require(self.commands.as_ref().is_some_and(Commands::is_idle), "words are read between submissions")?;
        let found = self.downloaded.iter().find(|(whole, _)| whole.contains(span));
        let (whole, readable) =
            found.ok_or_else(|| Error::Internal(format!("{span:?} was not downloaded")))?;
        let readable = readable.slice(span.start - whole.start, span.len);
        let start = self.loans.buffer(readable)?.mapped()?;
        // SAFETY: the span lies in a mapped buffer. The device is done with it, and cannot be given
        // more work, nor the buffer released, while `self` is borrowed.
        Ok(unsafe { std::slice::from_raw_parts(start.as_ptr().add(readable.start), readable.len) })
    }

    /// Fetches one span, and returns its words.
    pub fn read(&mut self, span: Span) -> Result<&[u32]> {
        self.fetch(&[span])?;
        self.words(span)
    }
}
