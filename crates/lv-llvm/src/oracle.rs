//! What only LLVM can say about inlining.

use crate::bridge::Analyses;

pub struct HostOracle {}

impl HostOracle {
    /// # Safety
    /// `analyses` and their module must stay as they are while the result lives. In a run that does not inline
    /// they are null, and nothing is asked.
    pub unsafe fn new(_analyses: *mut Analyses) -> Self {
        Self {}
    }
}

impl lv_opt::inline::Oracle for HostOracle {}
