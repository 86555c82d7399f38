//! The device, as one call uses it.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use lv_ir::{Function, Plan, Request, Revision};
use lv_settings::{ServiceUse, Settings};
use lv_vulkan::{Config, Job};

use crate::service;

/// Set once this process has had to do without a service, so that it does not try for each call.
static HAS_NO_SERVICE: AtomicBool = AtomicBool::new(false);

/// Whether the solver's work is offered to the device service.
pub(crate) fn wants_service(settings: &Settings) -> bool {
    match settings.service {
        Some(ServiceUse::On) => true,
        Some(ServiceUse::Auto) => !HAS_NO_SERVICE.load(Ordering::Relaxed),
        _ => false,
    }
}

/// The Vulkan side of one call, which may take several jobs.
pub struct DeviceCall {
    pub(crate) config: Config,
    pub(crate) statistics: lv_vulkan::Statistics,
    pub(crate) used_service: bool,
}

impl DeviceCall {
    /// Solves in the device service or in this process, as the settings say.
    pub(crate) fn solve(
        &mut self,
        settings: &Settings,
        session: &mut service::Session,
        functions: &[Function],
        revisions: &[Revision],
        request: &Request,
    ) -> lv_vulkan::Result<Vec<Plan>> {
        let is_offered = wants_service(settings);
        match is_offered.then(|| session.solve(settings, functions, revisions, request)) {
            Some(Err(lv_vulkan::Error::NoService(_))) if settings.service == Some(ServiceUse::Auto) => {}
            Some(outcome) => {
                let (plans, statistics) = outcome?;
                self.statistics.add(&statistics);
                self.used_service = true;
                return Ok(plans);
            }
            None => {}
        }
        let plans = self.run(|job| lv_vulkan::solve(job, functions, request))?;
        HAS_NO_SERVICE.fetch_or(is_offered, Ordering::Relaxed);
        Ok(plans)
    }

    /// Runs `work` as one job, in this process.
    pub fn run<T>(&mut self, work: impl FnMut(&mut Job) -> lv_vulkan::Result<T>) -> lv_vulkan::Result<T> {
        let (result, statistics) = lv_vulkan::run(&self.config, work)?;
        self.statistics.add(&statistics);
        Ok(result)
    }

    /// Runs `work` on consecutive ranges that cover `0..count`, halving them until they fit.
    ///
    /// It may be called again after it fails, so it must keep its results until nothing more can.
    pub fn run_in_batches(
        &mut self,
        count: usize,
        mut work: impl FnMut(&mut Job, Range<usize>) -> lv_vulkan::Result<()>,
    ) -> lv_vulkan::Result<()> {
        use lv_vulkan::Error::{BufferTooLarge, OverBudget};
        let (mut done, mut size) = (0, count);
        let mut fitted_in_a_row = 0;
        while done < count {
            size = size.min(count - done);
            match self.run(|job| work(job, done..done + size)) {
                Err(OverBudget { .. } | BufferTooLarge { .. }) if size > 1 => {
                    size = size.div_ceil(2);
                    fitted_in_a_row = 0;
                }
                outcome => {
                    outcome?;
                    done += size;
                    // One large item must not leave all later batches small.
                    fitted_in_a_row += 1;
                    size <<= usize::from(fitted_in_a_row >= 2);
                }
            }
        }
        Ok(())
    }
}
