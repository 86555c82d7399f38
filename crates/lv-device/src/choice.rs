//! Choosing a backend for a piece of work, and checking its answer.

use std::cell::LazyCell;

use lv_settings::{BackendChoice, DEFAULT_MIN_ITEMS, ServiceUse, Settings};
use lv_vulkan::Config;

use crate::calibration::{Calibration, Crossover};
use crate::call::DeviceCall;
use crate::error::{Error, Result};
use crate::service;
use crate::statistics::Statistics;

/// Starts the device on another thread if the settings make its use certain. It returns at once.
pub fn warm_up(settings: &Settings) {
    if settings.backend == BackendChoice::Vulkan {
        lv_vulkan::start_in_background(&Config::from(settings));
    }
}

/// Answers a call on the backend that was chosen for it.
///
/// `on_cpu` takes the most threads to use. `difference` names what differs between two results.
pub fn answer<T>(
    settings: &Settings,
    statistics: &mut Statistics,
    is_for_vulkan: bool,
    on_cpu: impl FnOnce(usize) -> T,
    on_device: impl FnOnce(&mut DeviceCall) -> lv_vulkan::Result<T>,
    difference: impl FnOnce(&T, &T) -> Option<String>,
) -> Result<T> {
    if is_for_vulkan {
        let config = Config::from(settings);
        let mut device = DeviceCall { config, statistics: Default::default(), used_service: false };
        let outcome = on_device(&mut device);
        statistics.vulkan.add(&device.statistics);
        match outcome {
            Ok(result) => {
                statistics.vulkan_calls += 1;
                statistics.service_calls += u64::from(device.used_service);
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

/// Whether a call of so many elements goes to this process's own device.
///
/// It fails only if `auto` needs the stored calibration, and that is damaged.
pub fn chooses_own_device(settings: &Settings, items: usize) -> Result<bool> {
    choose(settings, false, || items as u64)
}

/// No device is opened here to decide, and `items` is called only if it matters.
pub(crate) fn choose(settings: &Settings, has_service: bool, items: impl FnOnce() -> u64) -> Result<bool> {
    if settings.backend != BackendChoice::Auto || !settings.auto_enable {
        return Ok(settings.backend == BackendChoice::Vulkan);
    }
    let calibration = if settings.min_items.is_none() { Calibration::load()? } else { None };
    let Some(device) = calibration.as_ref().and_then(|stored| stored.device(&Config::from(settings))) else {
        return Ok(items() >= settings.min_items.unwrap_or(DEFAULT_MIN_ITEMS));
    };
    let items = LazyCell::new(items);
    let pays = |crossover| matches!(crossover, Crossover::From(least) if *items >= least);
    Ok(match device.service_crossover.filter(|_| has_service) {
        None => pays(device.crossover),
        Some(crossover) if settings.service == Some(ServiceUse::On) => pays(crossover),
        // What pays only in a service is worth it only where one can start.
        Some(crossover) => pays(crossover) && (pays(device.crossover) || service::is_available(settings)),
    })
}
