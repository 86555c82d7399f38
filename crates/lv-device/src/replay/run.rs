//! Solving each input on both backends, and the report.

use std::io::Write;
use std::time::Instant;

use lv_ir::file::Snapshot;
use lv_settings::Settings;
use lv_vulkan::Config;

use super::difference::first_difference;
use super::error::Error;
use super::inputs::{Input, Inputs};

/// Replays each input `repeat` times and reports to `out`. The settings choose the device.
///
/// # Errors
/// If an input cannot be read or Vulkan fails; or, after all inputs, if any plans differed.
pub fn compare(settings: &Settings, inputs: &Inputs, repeat: u32, out: &mut dyn Write) -> Result<(), Error> {
    let inputs = inputs.list()?;
    let config = Config { timestamps: true, ..Config::from(settings) };
    let ((device, _), start_ms) = timed(|| lv_vulkan::run(&config, |job| Ok(job.device().clone())))?;
    writeln!(out, "{} ({}), started in {start_ms:.1} ms", device.name, device.device_type)?;

    let mut different = 0;
    for input in inputs {
        let snapshot = input.load(settings, if device.int64 { 64 } else { 32 })?;
        different += usize::from(!replay(&input, &snapshot, &config, repeat, out)?);
    }
    if different == 0 { Ok(()) } else { Err(Error::Different(different)) }
}

/// Writes each function and the CPU's plan for it as text.
pub fn print(settings: &Settings, inputs: &Inputs, out: &mut dyn Write) -> Result<(), Error> {
    for input in inputs.list()? {
        let Snapshot { request, functions } = input.load(settings, 64)?;
        let plans = lv_cpu::solve_all(&functions, &request, 1);
        for (index, (function, plan)) in functions.iter().zip(plans).enumerate() {
            writeln!(out, "{input}, function {index}:\n{function}{plan}")?;
        }
    }
    Ok(())
}

/// Tells whether the plans were equal each time.
fn replay(
    input: &Input,
    Snapshot { request, functions }: &Snapshot,
    config: &Config,
    repeat: u32,
    out: &mut dyn Write,
) -> Result<bool, Error> {
    let instructions: u64 = functions.iter().map(|function| u64::from(function.instructions())).sum();
    writeln!(out, "\n{input}: {} functions, {instructions} instructions", functions.len())?;
    let (mut cpu_ms, mut vulkan, mut rewrites) = (f64::INFINITY, Vec::new(), 0);
    for _ in 0..repeat {
        let (expected, ms) = timed(|| Ok(lv_cpu::solve_all(functions, request, config.threads)))?;
        cpu_ms = cpu_ms.min(ms);
        let ((plans, statistics), ms) =
            timed(|| lv_vulkan::run(config, |job| lv_vulkan::solve(job, functions, request)))?;
        if let Some(difference) = first_difference(&expected, &plans) {
            writeln!(out, "  plans   DIFFER: {difference}")?;
            return Ok(false);
        }
        rewrites = plans.iter().map(lv_ir::Plan::rewrites).sum();
        vulkan.push((ms, statistics));
    }
    writeln!(out, "  plans   equal, with {rewrites} rewrites\n  cpu     {cpu_ms:.1} ms")?;
    if let Some((ms, cost)) = vulkan.iter().min_by(|a, b| a.0.total_cmp(&b.0)) {
        writeln!(
            out,
            "  vulkan  {ms:.1} ms; the first run, which makes any missing pipelines, {:.1} ms",
            vulkan[0].0
        )?;
        let stages: Vec<_> = cost.stage_ms.iter().map(|(stage, ms)| format!("{stage} {ms:.1}")).collect();
        if !stages.is_empty() {
            writeln!(out, "  stages  {} ms", stages.join(", "))?;
        }
        writeln!(
            out,
            "  traffic {} submissions, {} dispatches; bytes: {} up, {} down, {} held",
            cost.submissions, cost.dispatches, cost.bytes_up, cost.bytes_down, cost.peak_bytes
        )?;
        let chain = cost.worklist_chain + cost.barriers;
        write!(
            out,
            "  steps   {chain} in the longest chain, {} of them inside workgroups",
            cost.worklist_chain
        )?;
        match cost.worklist_steps * u64::from(cost.lanes) {
            0 => writeln!(out)?,
            all => {
                let percent = 100.0 * cost.busy_lane_steps as f64 / all as f64;
                writeln!(out, "; on lists, {percent:.0}% of {} lanes have work", cost.lanes)?;
            }
        }
    }
    Ok(true)
}

fn timed<T>(work: impl FnOnce() -> lv_vulkan::Result<T>) -> Result<(T, f64), Error> {
    let start = Instant::now();
    Ok((work()?, start.elapsed().as_secs_f64() * 1e3))
}
