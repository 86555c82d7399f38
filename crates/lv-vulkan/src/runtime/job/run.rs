//! How jobs share a device.

use std::sync::PoisonError;

use super::super::device::Device;
use super::super::sync::claim_process;
use super::Job;
use crate::{Config, Result, Statistics};

impl Device {
    /// Lends `work` a job. Of `config`, the budget, fast paths and timestamps apply.
    ///
    /// If other threads hold the memory that it needs, `work` gets an error, which it must return,
    /// and is then called again with the device to itself. So jobs never wait on each other while
    /// holding memory, and whether one fits does not depend on its neighbours. `work` must not
    /// start another job.
    pub fn run<T>(
        &self,
        config: &Config,
        mut work: impl FnMut(&mut Job) -> Result<T>,
    ) -> Result<(T, Statistics)> {
        claim_process()?;
        let mut attempt = |alone| {
            let mut job = Job::new(self, config, alone)?;
            let outcome = work(&mut job).and_then(|value| Ok((value, job.finish()?)));
            if outcome.is_err() && job.was_crowded_out() && !alone { Ok(None) } else { outcome.map(Some) }
        };
        let mut outcome = {
            let _shared = self.turn.read().unwrap_or_else(PoisonError::into_inner);
            attempt(false)?
        };
        loop {
            if let Some(outcome) = outcome {
                self.pipelines.save();
                return Ok(outcome);
            }
            let _exclusive = self.turn.write().unwrap_or_else(PoisonError::into_inner);
            outcome = attempt(true)?;
        }
    }
}
