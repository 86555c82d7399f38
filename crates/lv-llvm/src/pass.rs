//! One of the passes, with its settings.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use lv_ir::Handle;
use lv_opt::{Pass, Report, Summary};
use lv_settings::{Settings, SettingsError};

use crate::bridge::{Batch, Change};
use crate::constants::ModuleConstants;
use crate::import::Source;
use crate::module::{Devices, Module};
use crate::oracle::HostOracle;
use crate::trace::{Run, Trace};
use crate::{export, host};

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

/// What a run has done to the module.
#[derive(Default)]
pub struct Effect {
    pub changes: Vec<Change>,
    /// The functions that the host may erase.
    pub dead: Vec<Handle>,
    pub warning: Option<String>,
}

/// One entry of a pipeline: a pass, or several between one import and one export.
pub struct PassConfig {
    optnone_note: OptNoneNote,
    name: String,
    /// An error waits for the run: while a pipeline is parsed there is no module to report it on.
    work: Result<(Vec<Pass>, Settings), String>,
}

impl PassConfig {
    /// `passes` are written as for [`Pass::list`], and `parameters` hold for all of them.
    pub fn new(
        name: &str,
        passes: &str,
        parameters: &str,
        settings: Result<Settings, SettingsError>,
        optnone_note: OptNoneNote,
    ) -> Self {
        let work = settings.map_err(|error| error.to_string()).and_then(|mut settings| {
            settings.apply_parameters(parameters).map_err(|error| format!("{name}: {error}"))?;
            let list = Pass::list(passes).filter(|list| !list.is_empty()).ok_or_else(|| {
                format!(
                    "{name}: cannot run '{passes}': expected our passes, without parameters of their own, as in \
                     lv-fused<cpu>(lv-promote,lv-optimize)"
                )
            })?;
            lv_device::solve::warm_up(&settings);
            Ok((list, settings))
        });
        Self { optnone_note, name: name.to_owned(), work }
    }

    /// Optimizes a batch and traces the run. An error is a message for the user.
    ///
    /// `announce` hears what was done to each function while the module is still as it was.
    ///
    /// # Safety
    /// The batch must hold definitions of one module, whose context no other thread is using.
    pub unsafe fn run(&self, batch: &Batch, announce: impl Fn(Handle, &Summary)) -> Result<Effect, String> {
        let (passes, settings) = self.work.as_ref()?;
        // SAFETY: the caller's promise; nothing changes until the deltas are applied, and nothing is read after.
        let (name, sources, constants, oracle) = unsafe {
            let functions = batch.functions.borrow().iter();
            let sources =
                functions.map(|&it| Source::new(std::ptr::with_exposed_provenance_mut(it))).collect();
            (
                batch.module_name.get(),
                sources,
                ModuleConstants::new(batch.module),
                HostOracle::new(batch.analyses),
            )
        };
        let (module, skipped_optnone) =
            (Module { name: &name, sources, constants, oracle }, batch.skipped_optnone);
        if module.sources.is_empty() && skipped_optnone > 0 {
            self.optnone_note.print(&name);
        }
        // Opened first, so that a bad path fails while the module is still as it was.
        let trace = Trace::open(settings)?;
        let (start, mut devices) = (Instant::now(), Devices::new(&module.sources, settings));
        let report =
            lv_opt::run(&module, &mut devices, passes, settings).map_err(|error| error.to_string())?;
        let statistics = devices.into_statistics();

        let Report { changes, dead, instructions, times } = report.unwrap_or_default();
        let (apply_start, handle) = (Instant::now(), |index: usize| module.sources[index].handle());
        let mut effect = Effect { dead: dead.into_iter().map(handle).collect(), ..Effect::default() };
        let (mut deltas, mut summaries) = (Vec::with_capacity(changes.len()), Vec::new());
        for lv_opt::Change { index, delta, summary } in changes {
            let function = handle(index);
            announce(function, &summary);
            effect.changes.push(Change {
                function,
                counts: summary.counts,
                is_edited: summary.rewrites != 0,
                changes_flow: delta.changes_flow(),
            });
            deltas.push(delta);
            summaries.extend(trace.is_some().then_some(summary));
        }
        // SAFETY: the deltas were written for this module, which is as it was imported.
        unsafe { export::apply(&deltas, batch.analyses) };

        let (apply, wall) = (apply_start.elapsed(), start.elapsed());
        let (module, pass, summaries, statistics) = (&*name, &*self.name, &summaries[..], &statistics);
        let run = Run {
            skipped_optnone,
            instructions,
            summaries,
            times,
            apply,
            wall,
            ..Run::of(module, pass, statistics)
        };
        let unwritten = trace.and_then(|trace| trace.write(&run).err());
        effect.warning = statistics.warning.clone().or(unwritten);
        Ok(effect)
    }
}
