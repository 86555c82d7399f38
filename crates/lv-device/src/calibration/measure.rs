//! Timing both backends on generated modules.

use std::fmt;
use std::time::{Duration, Instant};

use lv_ir::generate::Workload;
use lv_ir::{Function, Plan, Request, Stages};
use lv_settings::{DeviceKind, ServiceUse, Settings};
use lv_vulkan::{Config, Device, DeviceInfo, DeviceType, list_devices};

use super::crossover::{Calibrated, Calibration, Crossover};
use crate::call::wants_service;
use crate::error::{Error, Result};
use crate::service;

/// The largest module that a calibration normally times: that of a large link-time optimization.
pub const DEFAULT_MOST_INSTRUCTIONS: usize = 1 << 22;
const LEAST_INSTRUCTIONS: usize = 1 << 10;
const RUNS: usize = 3;
/// A run this long has little noise and little start-up in it, so neither repeats nor larger sizes
/// would change the verdict.
const LONG_RUN: Duration = Duration::from_secs(3);

/// Both backends' best times on one module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Measurement {
    /// The device's name.
    pub device: String,
    /// The module's size.
    pub instructions: u64,
    /// On the CPU, with the threads that the settings allow.
    pub cpu: Duration,
    /// On the device, with loading the driver, opening the device and making its pipelines.
    pub vulkan: Duration,
    /// Through a device service that is already running, if the settings want one and it can start.
    pub service: Option<Duration>,
}

impl fmt::Display for Measurement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [cpu, vulkan] = [self.cpu, self.vulkan].map(|time| time.as_secs_f64() * 1e3);
        write!(
            f,
            "{:>9} instructions: {cpu:9.2} ms on the CPU, {vulkan:9.2} ms on {}",
            self.instructions, self.device
        )?;
        self.service
            .map_or(Ok(()), |time| write!(f, ", {:9.2} ms with the service", time.as_secs_f64() * 1e3))
    }
}

/// Times each device that the settings allow against the CPU, and stores the crossovers.
///
/// Modules grow fourfold up to `most_instructions`, and `progress` sees each result. Stored results
/// of the machine's other devices are kept. Loading the driver counts only if this is the
/// process's first use of Vulkan.
pub fn calibrate(
    settings: &Settings,
    most_instructions: usize,
    mut progress: impl FnMut(&Measurement),
) -> Result<Calibration> {
    let path = Calibration::path()
        .ok_or_else(|| Error::Input("set HOME or XDG_CACHE_HOME to store a calibration".into()))?;
    let config = Config::from(settings);
    let (_, first_listing) = timed(list_devices);
    let (devices, later_listing) = timed(list_devices);
    let driver_load = first_listing.saturating_sub(later_listing);
    // This fails by name if the settings allow no device.
    Device::open(&config)?;

    // Calibrating is the cure for a damaged file.
    let stored = Calibration::read(&path).ok().flatten().unwrap_or_default();
    let mut calibration = Calibration::default();
    for device in &devices? {
        if calibration.devices.iter().any(|done| done.name == device.name) {
            continue;
        }
        if !config.allows(&device.name, device.device_type) {
            calibration.devices.extend(stored.devices.iter().find(|old| old.name == device.name).cloned());
            continue;
        }
        let (mut measurements, chosen) = (Vec::new(), Chosen::new(settings, device));
        for size in sizes(most_instructions) {
            let mut measurement = measure(&chosen.0, device, size)?;
            measurement.vulkan += driver_load;
            progress(&measurement);
            let hopeless =
                measurement.service.unwrap_or(measurement.vulkan) > LONG_RUN.max(2 * measurement.cpu);
            measurements.push(measurement);
            if hopeless {
                break;
            }
        }
        let (name, device_type) = (device.name.clone(), device.device_type);
        let served =
            |measured: &Measurement| Some(Measurement { vulkan: measured.service?, ..measured.clone() });
        let served: Option<Vec<_>> = measurements.iter().map(served).collect();
        let known = || stored.devices.iter().find(|old| old.name == name)?.service_crossover;
        let service_crossover = served.as_deref().map(crossover).or_else(known);
        calibration.devices.push(Calibrated {
            name,
            device_type,
            crossover: crossover(&measurements),
            service_crossover,
        });
    }
    calibration.write(&path).map(|()| calibration)
}

/// Settings that allow only one device. The service that they start serves nobody else, and ends with them.
struct Chosen(Settings);

impl Chosen {
    fn new(settings: &Settings, device: &DeviceInfo) -> Self {
        let mut chosen = settings.clone();
        chosen.device =
            if device.device_type == DeviceType::Software { DeviceKind::Cpu } else { DeviceKind::Gpu };
        chosen.device_name = Some(device.name.clone());
        Self(chosen)
    }
}

impl Drop for Chosen {
    fn drop(&mut self) {
        if wants_service(&self.0) {
            service::stop(&self.0);
        }
    }
}

pub(super) fn sizes(most: usize) -> Vec<usize> {
    let smaller = |size: &usize| Some(size / 4).filter(|&size| size >= LEAST_INSTRUCTIONS);
    let mut sizes: Vec<_> = std::iter::successors(Some(most.max(LEAST_INSTRUCTIONS)), smaller).collect();
    sizes.reverse();
    sizes
}

fn measure(settings: &Settings, device: &DeviceInfo, size: usize) -> Result<Measurement> {
    let functions = Workload::Module.generate(size, if device.int64 { 64 } else { 32 }, 1);
    let request = Request::new(Stages::PIPELINE).conservative(settings.conservative);
    let config = Config::from(settings);
    let has_service = wants_service(settings)
        && (settings.service == Some(ServiceUse::On) || service::is_available(settings));

    let (mut cpu, mut vulkan, mut service) = (Duration::MAX, Duration::MAX, Duration::MAX);
    for run in 0..RUNS {
        let (expected, cpu_time) =
            timed(|| lv_cpu::solve_all(&functions, &request, settings.threads.unwrap_or(usize::MAX)));
        let (outcome, vulkan_time) = timed(|| solve_on_new_device(&config, &functions, &request));
        let (served, service_time) = timed(|| {
            has_service
                .then(|| service::Session::default().solve(settings, &functions, &[], &request))
                .transpose()
        });
        if outcome?.0 != expected || served?.is_some_and(|(plans, _)| plans != expected) {
            return Err(Error::Mismatch {
                what: "a generated module's plan".into(),
                device: device.name.clone(),
            });
        }
        (cpu, vulkan, service) = (cpu.min(cpu_time), vulkan.min(vulkan_time), service.min(service_time));
        // The first run may have had to fill the driver's shader cache, and start the service.
        if run > 0 && vulkan > LONG_RUN {
            break;
        }
    }
    let instructions = functions.iter().map(|function| u64::from(function.instructions())).sum();
    Ok(Measurement {
        device: device.name.clone(),
        instructions,
        cpu,
        vulkan,
        service: has_service.then_some(service),
    })
}

/// Returns the device too, so that closing it, which a compiler never does, is not timed.
fn solve_on_new_device(
    config: &Config,
    functions: &[Function],
    request: &Request,
) -> Result<(Vec<Plan>, Device)> {
    let device = Device::open(config)?;
    let (plans, _) = device.run(config, |job| lv_vulkan::solve(job, functions, request))?;
    Ok((plans, device))
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

/// The size above which Vulkan won every measurement, taking times as linear between two of them.
pub(super) fn crossover(measurements: &[Measurement]) -> Crossover {
    let wins = measurements.iter().rev().take_while(|measured| measured.vulkan < measured.cpu).count();
    let (losses, wins) = measurements.split_at(measurements.len() - wins);
    match (losses.last(), wins.first()) {
        (_, None) => Crossover::Never,
        (None, Some(win)) => Crossover::From(win.instructions),
        (Some(loss), Some(win)) => {
            let (behind, ahead) = (loss.vulkan - loss.cpu, win.cpu - win.vulkan);
            let gap = win.instructions.saturating_sub(loss.instructions) as f64;
            Crossover::From(
                loss.instructions + (gap * behind.div_duration_f64(behind + ahead)).round() as u64,
            )
        }
    }
}
