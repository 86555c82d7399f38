//! What only LLVM can say about inlining. `shim/oracle.cpp` is the other half.

use std::sync::PoisonError;

use lv_ir::Handle;
use lv_opt::inline::{Fit, Oracle};

use crate::bridge::Analyses;
use crate::module::CONTEXT;

#[allow(improper_ctypes, reason = "only the shim looks into the analyses")]
unsafe extern "C" {
    pub fn lv_oracle_has_profile(analyses: *const Analyses) -> bool;
    /// Sets `is_by_attributes` if the answer did not depend on the callee's body.
    pub fn lv_oracle_fits(
        analyses: *mut Analyses,
        caller: Handle,
        callee: Handle,
        passes_vectors: bool,
        is_by_attributes: *mut bool,
    ) -> bool;
    /// 1 for a hot call, -1 for a cold one, and else 0.
    pub fn lv_oracle_heat(analyses: *mut Analyses, call: Handle) -> i32;
}

pub struct HostOracle {
    analyses: *mut Analyses,
    has_profile: bool,
}

// SAFETY: the analyses are asked only under `CONTEXT`.
unsafe impl Sync for HostOracle {}

impl HostOracle {
    /// # Safety
    /// `analyses` and their module must stay as they are while the result lives. In a run that does not inline
    /// they are null, and nothing is asked.
    pub unsafe fn new(analyses: *mut Analyses) -> Self {
        // SAFETY: the caller's promise.
        Self { analyses, has_profile: !analyses.is_null() && unsafe { lv_oracle_has_profile(analyses) } }
    }
}

impl Oracle for HostOracle {
    fn fit(&self, caller: Handle, callee: Handle, passes_vectors: bool) -> Fit {
        let (_context, mut is_by_attributes) =
            (CONTEXT.lock().unwrap_or_else(PoisonError::into_inner), false);
        // SAFETY: the inliner has the handles of functions from their import, and the lock is held.
        let fits =
            unsafe { lv_oracle_fits(self.analyses, caller, callee, passes_vectors, &mut is_by_attributes) };
        Fit { fits, is_by_attributes }
    }

    fn is_hot(&self, call: Handle) -> Option<bool> {
        let _context = self.has_profile.then(|| CONTEXT.lock().unwrap_or_else(PoisonError::into_inner))?;
        // SAFETY: the inliner has the handle of an instruction from its import, and the lock is held.
        let heat = unsafe { lv_oracle_heat(self.analyses, call) };
        (heat != 0).then_some(heat > 0)
    }
}
