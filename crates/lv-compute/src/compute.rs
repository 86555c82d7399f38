//! The entry point. Each primitive's file adds its methods.

use lv_device::{DeviceCall, Result, Statistics};
use lv_settings::Settings;

/// The library's entry point: settings, and the statistics of the calls made so far.
///
/// Every method gives the same result on either backend. Making one is cheap, since the device and
/// its pipelines belong to the process: give each thread its own.
#[derive(Clone, Debug, Default)]
pub struct Compute {
    settings: Settings,
    statistics: Statistics,
}

impl Compute {
    /// Uses the given settings. No device is opened until a call needs one.
    pub fn new(settings: Settings) -> Self {
        Self { settings, statistics: Statistics::default() }
    }

    /// Uses the `LV_*` variables of the environment.
    pub fn from_env() -> Result<Self> {
        Ok(Self::new(Settings::from_env()?))
    }

    /// What the calls so far ran on, and cost.
    pub fn statistics(&self) -> &Statistics {
        &self.statistics
    }

    pub(crate) fn answer<T: PartialEq>(
        &mut self,
        name: &str,
        items: usize,
        on_cpu: impl FnOnce(usize) -> T,
        on_device: impl FnOnce(&mut DeviceCall) -> lv_vulkan::Result<T>,
    ) -> Result<T> {
        let difference = |a: &T, b: &T| (a != b).then(|| format!("the result of {name}"));
        let is_for_vulkan = lv_device::chooses_own_device(&self.settings, items)?;
        lv_device::answer(&self.settings, &mut self.statistics, is_for_vulkan, on_cpu, on_device, difference)
    }
}
