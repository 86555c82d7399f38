//! Choosing a backend for a piece of work, and checking its answer.

use lv_settings::{BackendChoice, DEFAULT_MIN_ITEMS, Settings};

use crate::calibration::{Calibration, Crossover};
use crate::device::Device;
use crate::error::{Error, Result};
use crate::statistics::Statistics;

/// Starts the device on another thread if the settings make its use certain. It returns at once.
pub fn warm_up(settings: &Settings) {
    if settings.backend == BackendChoice::Vulkan {
        lv_vulkan::start_in_background(&settings.vulkan_config());
    }
}

/// Answers a call of `items` items on the backend that the settings choose.
///
/// `on_cpu` takes the most threads to use. `difference` names what differs between two results.
pub fn answer<T>(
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
