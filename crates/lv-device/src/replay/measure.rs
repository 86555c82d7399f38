//! Solving one snapshot on both backends.

use std::io::Write;
use std::time::Instant;

use lv_ir::Plan;
use lv_ir::file::Snapshot;
use lv_settings::Settings;
use lv_vulkan::{Config, Statistics};

use super::difference::first_difference;
use super::error::Error;

/// What equal plans took. Times are the best of the runs.
#[derive(Default)]
pub struct Measurement {
    pub rewrites: usize,
    pub cpu_ms: f64,
    pub vulkan_ms: f64,
    /// Vulkan's first run.
    pub first_ms: f64,
    pub cost: Statistics,
}

/// Opens the device and names it. Gives its configuration, and the bits of its widest integer.
pub fn start(settings: &Settings, out: &mut dyn Write) -> Result<(Config, u32), Error> {
    let config = Config { timestamps: true, ..Config::from(settings) };
    let (started, ms) = timed(|| lv_vulkan::run(&config, |job| Ok(job.device().clone())));
    let device = started?.0;
    writeln!(out, "{} ({}), started in {ms:.1} ms", device.name, device.device_type)?;
    Ok((config, if device.int64 { 64 } else { 32 }))
}

/// Solves `repeat` times, and once more to count the work. The inner error is the first difference between plans.
pub fn measure(
    Snapshot { request, functions }: &Snapshot,
    config: &Config,
    repeat: u32,
) -> Result<Result<Measurement, String>, Error> {
    let on_vulkan = |config| lv_vulkan::run(config, |job| lv_vulkan::solve(job, functions, request));
    let mut best = Measurement { cpu_ms: f64::INFINITY, vulkan_ms: f64::INFINITY, ..Measurement::default() };
    for run in 0..repeat {
        let (expected, cpu_ms) = timed(|| lv_cpu::solve_all(functions, request, config.threads));
        let (solved, ms) = timed(|| on_vulkan(config));
        let (plans, cost) = solved?;
        if let Some(difference) = first_difference(&expected, &plans) {
            return Ok(Err(difference));
        }
        best.cpu_ms = best.cpu_ms.min(cpu_ms);
        if run == 0 {
            (best.first_ms, best.rewrites) = (ms, plans.iter().map(Plan::rewrites).sum());
        }
        if ms < best.vulkan_ms {
            (best.vulkan_ms, best.cost) = (ms, cost);
        }
    }
    best.cost.widths =
        on_vulkan(&Config { counts_work: true, timestamps: false, ..config.clone() })?.1.widths;
    Ok(Ok(best))
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64() * 1e3)
}
