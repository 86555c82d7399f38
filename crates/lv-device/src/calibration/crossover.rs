//! What a calibration finds.

use std::fmt;

use lv_vulkan::{Config, DeviceType};

/// The smallest batch that a device solves faster than the CPU.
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
    /// Its crossover in a compiler's own process, which has to start it.
    pub crossover: Crossover,
    /// Its crossover through a device service that is already running, if that was measured.
    pub service_crossover: Option<Crossover>,
}

/// The results for a machine's devices.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Calibration {
    /// Most preferred first.
    pub devices: Vec<Calibrated>,
}

impl Calibration {
    /// The first calibrated device that `config` allows. Asking Vulkan which device
    /// it would pick would cost much of what `auto` is there to save.
    pub(crate) fn device(&self, config: &Config) -> Option<&Calibrated> {
        self.devices.iter().find(|device| config.allows(&device.name, device.device_type))
    }
}

impl fmt::Display for Calibration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = |crossover: &Crossover| match crossover {
            Crossover::From(size) => format!("faster than the CPU from {size} instructions"),
            Crossover::Never => "never faster than the CPU".into(),
        };
        let line = |Calibrated { name, device_type, crossover, service_crossover }: &Calibrated| {
            let served =
                service_crossover.map(|crossover| format!("; with the service, {}", verdict(&crossover)));
            format!("{name} ({device_type}): {}{}", verdict(crossover), served.unwrap_or_default())
        };
        f.write_str(&self.devices.iter().map(line).collect::<Vec<_>>().join("\n"))
    }
}
