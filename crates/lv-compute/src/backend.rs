//! Choosing a backend for a piece of work, and checking its answer.

use std::ops::Range;

use lv_vulkan::{Config, DeviceChoice, Job};

use crate::calibration::{Calibration, Crossover};
use crate::settings::{BackendChoice, DEFAULT_MIN_ITEMS, DeviceKind};
use crate::{Error, Result, Settings, Statistics};

impl Settings {
    /// The part of the settings that the Vulkan runtime takes.
    pub fn vulkan_config(&self) -> Config {
        Config {
            device: match self.device {
                DeviceKind::Any => DeviceChoice::Any,
                DeviceKind::Gpu => DeviceChoice::Gpu,
                DeviceKind::Cpu => DeviceChoice::Cpu,
            },
            device_name: self.device_name.clone(),
            memory_limit_bytes: self.memory_limit_bytes,
            fast_paths: self.fast_paths,
            timestamps: self.timestamps,
            shader_dir: self.shader_dir.clone(),
            validation: self.validation,
            threads: self.threads.unwrap_or(usize::MAX),
            cache_folder: lv_vulkan::cache_folder(),
            simulation: self.test_device,
        }
    }
}

/// Starts the device on another thread if the settings make its use certain. It returns at once.
pub fn warm_up(settings: &Settings) {
    if settings.backend == BackendChoice::Vulkan {
        lv_vulkan::start_in_background(&settings.vulkan_config());
    }
}

/// The Vulkan side of one call, which may take several jobs.
pub(crate) struct Device {
    pub config: Config,
    pub statistics: lv_vulkan::Statistics,
}

impl Device {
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

/// Answers a call of `items` items on the backend that the settings choose.
///
/// `on_cpu` takes the most threads to use. `difference` names what differs between two results.
pub(crate) fn answer<T>(
    settings: &Settings,
    statistics: &mut Statistics,
    items: usize,
    on_cpu: impl FnOnce(usize) -> T,
    on_device: impl FnOnce(&mut Device) -> lv_vulkan::Result<T>,
    difference: impl FnOnce(&T, &T) -> Option<String>,
) -> Result<T> {
    if chooses_vulkan(settings, || items as u64)? {
        let mut device = Device { config: settings.vulkan_config(), statistics: Default::default() };
        let outcome = on_device(&mut device);
        statistics.vulkan.add(&device.statistics);
        match outcome {
            Ok(result) => {
                statistics.vulkan_calls += 1;
                let differs = settings.verify.then(|| difference(&result, &on_cpu(1))).flatten();
                return differs.map_or(Ok(result), |what| {
                    Err(Error::Mismatch { what, device: device.statistics.device })
                });
            }
            Err(error) if settings.backend == BackendChoice::Auto && !is_defect(&error) => {
                statistics.warning = Some(format!("using the CPU, because Vulkan failed: {error}"));
            }
            Err(error) => return Err(error.into()),
        }
    }
    statistics.cpu_calls += 1;
    Ok(on_cpu(settings.threads.unwrap_or(usize::MAX)))
}

/// Whoever turns validation on wants its errors to fail the run, under `auto` too.
fn is_defect(error: &lv_vulkan::Error) -> bool {
    matches!(error, lv_vulkan::Error::Validation(_) | lv_vulkan::Error::NoValidationLayer)
}

/// Whether a batch of so many instructions or elements goes to Vulkan.
///
/// No device is opened to decide, and `items` is called only if it matters. It fails
/// only if `auto` needs the stored calibration, and that is damaged.
pub fn chooses_vulkan(settings: &Settings, items: impl FnOnce() -> u64) -> Result<bool> {
    if settings.backend != BackendChoice::Auto || !settings.auto_enable {
        return Ok(settings.backend == BackendChoice::Vulkan);
    }
    let crossover = match settings.min_items {
        Some(least) => Some(Crossover::From(least)),
        None => Calibration::load()?.and_then(|calibration| calibration.crossover(&settings.vulkan_config())),
    };
    Ok(match crossover.unwrap_or(Crossover::From(DEFAULT_MIN_ITEMS)) {
        Crossover::From(least) => items() >= least,
        Crossover::Never => false,
    })
}
