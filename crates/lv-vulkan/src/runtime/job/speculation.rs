//! Going on without waiting to hear that an iteration has converged.
//!
//! The caller records as many rounds as it is likely to need, and then a check. A check that fails sets a
//! latch on the device. Kernels that could not bear unfinished input read the latch and do nothing, and the
//! host, when it next reads anything, starts again without speculation.

use super::super::shaders::Kernel;
use super::{Job, Span};
use crate::{Error, Result};

const LATCH: Kernel = Kernel::named("library/latch");

impl Job<'_> {
    /// Starts speculating, with one word, now zero, as the latch; or stops.
    pub(crate) fn speculate(&mut self, latch: Option<Span>) {
        self.latch = latch;
    }

    pub(crate) fn is_speculating(&self) -> bool {
        self.latch.is_some()
    }

    /// Sets the latch unless `word` is below `limit` once the commands so far have run.
    pub(crate) fn expect_below(&mut self, word: Span, limit: u32) -> Result<()> {
        let latch = self.latch.ok_or_else(|| Error::Internal("a check without a latch".into()))?;
        let from_start = |span: Span| Span { start: 0, len: span.start + 1, ..span };
        let parameters = [word.start as u32, limit, latch.start as u32];
        self.dispatch(LATCH, &[from_start(word), from_start(latch)], &parameters, 1)
            .map(|()| self.count_work(1))
    }
}
