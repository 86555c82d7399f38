//! What a calibration finds.

use std::fmt;

use lv_vulkan::{Config, DeviceType};

/// The smallest batch that a device solves faster than the CPU, its start included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Crossover {
    /// From so many instructions on.
    From(u64),
    /// The CPU won at the largest size measured.
    Never,
}

/// One device's result.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Calibrated {
    /// The device's name.
    pub name: String,
    /// Its kind.
    pub device_type: DeviceType,
    /// Its crossover.
    pub crossover: Crossover,
}

/// The results for a machine's devices.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Calibration {
    /// Most preferred first.
    pub devices: Vec<Calibrated>,
}

impl Calibration {
    /// The crossover of the first calibrated device that `config` allows. Asking Vulkan which device
    /// it would pick would cost much of what `auto` is there to save.
    pub(crate) fn crossover(&self, config: &Config) -> Option<Crossover> {
        self.devices
            .iter()
            .find(|device| config.allows(&device.name, device.device_type))
            .map(|device| device.crossover)
    }
}

impl fmt::Display for Calibration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |Calibrated { name, device_type, crossover }: &Calibrated| match crossover {
            Crossover::From(size) => {
                format!("{name} ({device_type}): faster than the CPU from {size} instructions")
            }
            Crossover::Never => format!("{name} ({device_type}): never faster than the CPU"),
        };
        f.write_str(&self.devices.iter().map(line).collect::<Vec<_>>().join("\n"))
    }
}
