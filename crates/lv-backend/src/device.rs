//! The process's own device, as one call uses it.

use std::ops::Range;

use lv_vulkan::{Config, Job};

/// The Vulkan side of one call, which may take several jobs.
pub struct Device {
    pub(crate) config: Config,
    pub(crate) statistics: lv_vulkan::Statistics,
}

impl Device {
    /// Runs `work` as one job.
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
