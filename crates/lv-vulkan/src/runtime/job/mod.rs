//! A piece of work on the device: its buffers, its commands and its submissions.

mod ahead;
mod dispatch;
mod loans;
mod run;
mod speculation;
mod transfer;

use loans::Loans;

use lv_settings::Simulation;

use super::commands::{Command, Commands};
use super::device::Device;
use super::memory::Placement;
use super::span::Span;
use super::sync::lock;
use crate::{Config, DeviceInfo, DeviceType, Error, Result, Statistics};

pub use dispatch::GROUP_SIZE;

/// Buffers and commands of one piece of work.
///
/// Commands take effect in the order recorded, each seeing all that the earlier ones wrote. Nothing
/// runs until [`submit`](Self::submit) or [`fetch`](Self::fetch). Buffers keep their contents
/// between submissions, and go back to the pool when the job ends.
pub struct Job<'a> {
    device: &'a Device,
    config: &'a Config,
    /// `None` after a failed submission, and while the job is dropped.
    commands: Option<Commands>,
    loans: Loans<'a>,
    /// What the next submission brings back, each with the span that the host will read.
    requested: Vec<(Span, Span)>,
    /// The same for the last submission.
    downloaded: Vec<(Span, Span)>,
    /// Set by the device when a speculation has failed.
    latch: Option<Span>,
    /// While commands are recorded [side by side](Self::side_by_side): whether one has been.
    has_neighbour: Option<bool>,
    stage: &'static str,
    pub(crate) statistics: Statistics,
}

impl<'a> Job<'a> {
    pub(super) fn new(device: &'a Device, config: &'a Config, alone: bool) -> Result<Self> {
        Ok(Self {
            device,
            config,
            commands: Some(device.take_commands()?),
            loans: Loans::new(&device.pool, config.memory_limit_bytes, alone),
            requested: Vec::new(),
            downloaded: Vec::new(),
            latch: None,
            has_neighbour: None,
            stage: "other",
            statistics: Statistics { device: device.info().name.clone(), ..Statistics::default() },
        })
    }

    /// The device that this job runs on.
    pub fn device(&self) -> &'a DeviceInfo {
        self.device.info()
    }

    /// Whether kernels may use more than their baseline shaders.
    pub fn fast_paths(&self) -> bool {
        self.config.fast_paths
    }

    /// Whether to tune kernels for a driver that runs on the CPU.
    pub fn is_software(&self) -> bool {
        self.device().device_type == DeviceType::Software && !self.config.simulation.is_gpu()
    }

    /// The conditions that a test has asked for.
    pub fn simulation(&self) -> Simulation {
        self.config.simulation
    }

    /// Whether uploads and downloads pass through staging buffers, which count against the budget.
    pub fn is_staged(&self) -> bool {
        !self.device.pool.is_unified()
    }

    /// The bytes to size batches by: the configured limit, or less if the driver is short of memory.
    pub fn budget(&self) -> u64 {
        let pool = &self.device.pool;
        let available = pool.driver_headroom().map(|headroom| headroom + pool.allocated_bytes());
        self.loans.limit.min(available.unwrap_or(u64::MAX))
    }

    /// A buffer with undefined contents. Under validation they are a pattern, to expose its readers.
    pub fn buffer(&mut self, words: usize) -> Result<Span> {
        let span = self.unwritten_buffer(words)?;
        if self.config.validation {
            self.fill(span, 0xbaad_f00d)?;
        }
        Ok(span)
    }

    /// A buffer that holds `word` throughout.
    pub fn filled(&mut self, words: usize, word: u32) -> Result<Span> {
        let span = self.unwritten_buffer(words)?;
        self.fill(span, word).map(|()| span)
    }

    /// Gives up the buffer that `span` lies in, so that later commands can reuse its memory.
    pub fn release(&mut self, span: Span) {
        self.loans.release(span, Placement::Device);
    }

    fn unwritten_buffer(&mut self, words: usize) -> Result<Span> {
        self.loans.recycle(words).map_or_else(|| self.fresh_buffer(words, Placement::Device), Ok)
    }

    /// A buffer that no command uses, so that the host may write to it.
    fn fresh_buffer(&mut self, words: usize, placement: Placement) -> Result<Span> {
        let (needed, limit) = ((words as u64).saturating_mul(4), self.device().max_buffer_bytes);
        if needed > limit {
            return Err(Error::BufferTooLarge { needed, limit });
        }
        if !self.loans.has_room(words) && self.loans.has_released() {
            // Released buffers become free once the commands so far have run.
            self.flush()?;
            self.wait()?;
        }
        self.loans.take(words, placement)
    }

    /// Counts the device's time from here on towards `stage`, if timestamps are on.
    pub fn stage(&mut self, stage: &'static str) -> Result<()> {
        self.stage = stage;
        let timed = self.is_timed();
        match &mut self.commands {
            Some(commands) if timed && commands.is_recording() => commands.stamp(stage),
            _ => Ok(()),
        }
    }

    /// The [stage](Self::stage) that is being recorded.
    pub fn current_stage(&self) -> &'static str {
        self.stage
    }

    fn is_timed(&self) -> bool {
        self.config.timestamps && self.device().timestamps
    }

    /// Starts all that was recorded, and returns at once.
    pub fn submit(&mut self) -> Result<()> {
        self.wait()?;
        self.record_downloads()?;
        self.flush()
    }

    fn flush(&mut self) -> Result<()> {
        if let Some(mut commands) = self.commands.take_if(|commands| commands.is_recording()) {
            commands.submit()?;
            self.commands = Some(commands);
            self.statistics.submissions += 1;
        }
        Ok(())
    }

    /// Waits for what was submitted.
    pub fn wait(&mut self) -> Result<()> {
        let commands = self.commands.as_mut().ok_or_else(used_after_failure)?;
        commands.wait(&mut self.statistics)?;
        if commands.is_idle() {
            self.loans.settle();
        }
        Ok(())
    }

    fn record(&mut self, command: Command) -> Result<()> {
        let timed = self.is_timed();
        let commands = self.commands.as_mut().ok_or_else(used_after_failure)?;
        if !commands.is_recording() {
            commands.wait(&mut self.statistics)?;
            commands.begin()?;
            if timed {
                commands.stamp(self.stage)?;
            }
            self.has_neighbour = self.has_neighbour.map(|_| false);
        }
        let is_beside = self.has_neighbour == Some(true);
        self.has_neighbour = self.has_neighbour.map(|_| true);
        self.statistics.barriers += u64::from(!is_beside);
        self.statistics.widths.extend((self.config.counts_work && !is_beside).then_some(0));
        // The layer sees only that two commands write one buffer, and not that they keep apart.
        commands.record(command, is_beside && !self.config.validation)
    }

    pub(crate) fn counts_work(&self) -> bool {
        self.config.counts_work
    }

    /// Notes that so many invocations of the last command have work.
    pub(crate) fn count_work(&mut self, invocations: usize) {
        if let Some(width) = self.statistics.widths.last_mut() {
            *width += invocations as u32;
        }
    }

    /// Starts or ends a run of commands that need nothing of each other, and so have no barriers between them.
    pub(crate) fn set_side_by_side(&mut self, is_on: bool) {
        self.has_neighbour = is_on.then_some(false);
    }

    /// Records such a run.
    pub(crate) fn side_by_side<T>(&mut self, record: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.set_side_by_side(true);
        let recorded = record(self);
        self.set_side_by_side(false);
        recorded
    }

    /// Commands that were never submitted are dropped: nothing could read their results.
    pub(super) fn finish(&mut self) -> Result<Statistics> {
        self.wait()?;
        self.statistics.peak_bytes = self.loans.peak_bytes;
        Ok(std::mem::take(&mut self.statistics))
    }

    pub(super) fn was_crowded_out(&self) -> bool {
        self.loans.crowded_out
    }
}

impl Drop for Job<'_> {
    fn drop(&mut self) {
        // Dropping commands waits for them, which must happen before the loans go back.
        if let Some(commands) = self.commands.take().filter(Commands::is_idle) {
            lock(&self.device.spare_commands).push(commands);
        }
    }
}

fn used_after_failure() -> Error {
    Error::Internal("a job was used after its submission failed".into())
}

fn require(condition: bool, rule: &str) -> Result<()> {
    condition.then_some(()).ok_or_else(|| Error::Internal(rule.into()))
}
