//! One of the passes, with its settings.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use llvm_sys::prelude::LLVMValueRef;
use lv_ir::Stages;
use lv_settings::{Settings, SettingsError};

use crate::host;
use crate::optimize::{self, Outcome};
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
    Combine,
    Thread,
    Dse,
    Optimize,
}

impl PassKind {
    const ALL: [(&str, Stages); 10] = [
        ("lv-fold", Stages::FOLD),
        ("lv-cse", Stages::CSE),
        ("lv-gvn", Stages::GVN),
        ("lv-cfg", Stages::CFG),
        ("lv-dce", Stages::DCE),
        ("lv-pipeline", Stages::PIPELINE),
        ("lv-combine", Stages::COMBINE),
        ("lv-thread", Stages::THREAD),
        ("lv-dse", Stages::DSE),
        ("lv-optimize", Stages::all()),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].0
    }

    fn stages(self) -> Stages {
        Self::ALL[self as usize].1
    }
}

/// The command's hint for a module in which every function is `optnone`. The command replaces itself
/// with the host, so it leaves the text in `LV_OPTNONE_NOTE`; the passes of one builder print it once.
#[derive(Clone, Default)]
pub struct OptNoneNote(Arc<AtomicBool>);

impl OptNoneNote {
    fn print(&self, module: &str) {
        let Ok(note) = std::env::var("LV_OPTNONE_NOTE") else { return };
        if !note.is_empty() && !self.0.swap(true, Ordering::Relaxed) {
            // A plain line, since -Werror would make an error of a warning.
            host::print(&format!("{module}: {note}"));
        }
    }
}

pub struct Pass {
    optnone_note: OptNoneNote,
    kind: PassKind,
    /// An error waits for the run: while a pipeline is parsed there is no module to report it on.
    settings: Result<Settings, String>,
}

impl Pass {
    pub fn new(
        kind: PassKind,
        settings: Result<Settings, SettingsError>,
        optnone_note: OptNoneNote,
        parameters: &str,
    ) -> Self {
        let settings = settings.map_err(|error| error.to_string()).and_then(|mut settings| {
            settings.apply_parameters(parameters).map_err(|error| format!("{}: {error}", kind.name()))?;
            lv_device::solve::warm_up(&settings);
            Ok(settings)
        });
        Self { optnone_note, kind, settings }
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
        if functions.is_empty() && skipped_optnone > 0 {
            self.optnone_note.print(module);
        }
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
