//! The inliner.

use lv_tier::Goal;

use crate::{Constants, Subject};

/// What only the host can say about its functions and calls.
pub trait Oracle: Sync {}

/// What a run of the inliner keeps from one wave to the next.
#[derive(Default)]
pub struct Inliner {}

impl Inliner {
    /// The most waves that `goal` takes.
    pub fn waves(_goal: Goal) -> usize {
        2
    }

    /// Inlines throughout `subjects`, callees first, and promotes in each caller that changes. Gives the indices
    /// of those, in order.
    pub fn wave(
        &mut self,
        _subjects: &mut [Subject],
        _goal: Goal,
        _oracle: &dyn Oracle,
        _constants: &dyn Constants,
        _most_threads: usize,
    ) -> Vec<usize> {
        Vec::new()
    }
}
