//! One of the six passes, with its settings.

use std::time::Instant;

use llvm_sys::prelude::LLVMValueRef;
use lv_compute::{Settings, SettingsError};

use crate::optimize::{self, Outcome, Stages};
use crate::trace::{Run, Trace};

/// In the order of `lv::PassKind`.
#[repr(u32)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "the shim makes the values")]
pub enum PassKind {
    Fold,
    Cse,
    Gvn,
    Cfg,
    Dce,
    Pipeline,
}

impl PassKind {
    pub fn name(self) -> &'static str {
        ["lv-fold", "lv-cse", "lv-gvn", "lv-cfg", "lv-dce", "lv-pipeline"][self as usize]
    }

    fn stages(self) -> Stages {
        [Stages::FOLD, Stages::CSE, Stages::GVN, Stages::CFG, Stages::DCE, Stages::ALL][self as usize]
    }
}

pub struct Pass {
    kind: PassKind,
    /// An error waits for the run: while a pipeline is parsed there is no module to report it on.
    settings: Result<Settings, String>,
}

impl Pass {
    pub fn new(kind: PassKind, settings: Result<Settings, SettingsError>, parameters: &str) -> Self {
        let settings = settings.map_err(|error| error.to_string()).and_then(|mut settings| {
            settings.apply_parameters(parameters).map_err(|error| format!("{}: {error}", kind.name()))?;
            Ok(settings)
        });
        Self { kind, settings }
    }

    /// Optimizes `functions` and traces the run. An error is a message for the user.
    ///
    /// # Safety
    /// `functions` must be definitions in one module, whose context no other thread is using.
    pub unsafe fn run(
        &self,
        functions: &[LLVMValueRef],
        module: &str,
        skipped_optnone: usize,
    ) -> Result<Outcome, String> {
        let settings = self.settings.as_ref()?;
        // Opened first, so that a bad path fails while the module is still as it was.
        let trace = Trace::open(settings)?;
        let start = Instant::now();
        // SAFETY: the caller's promise.
        let mut outcome = unsafe { optimize::run(functions, module, self.kind.stages(), settings) }
            .map_err(|error| error.to_string())?;
        if let Some(trace) = trace {
            let (pass, wall) = (self.kind.name(), start.elapsed());
            let written = trace.write(&Run { module, pass, skipped_optnone, wall, outcome: &outcome });
            outcome.warning = outcome.warning.or(written.err());
        }
        Ok(outcome)
    }
}
