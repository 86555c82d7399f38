//! Solving each input on both backends, and the report.

use std::io::Write;

use lv_ir::file::Snapshot;
use lv_settings::Settings;
use lv_vulkan::Config;

use super::error::Error;
use super::inputs::{Input, Inputs};
use super::measure::{Measurement, measure, start};

/// Replays each input `repeat` times and reports to `out`. The settings choose the device.
///
/// # Errors
/// If an input cannot be read or Vulkan fails; or, after all inputs, if any plans differed.
pub fn compare(settings: &Settings, inputs: &Inputs, repeat: u32, out: &mut dyn Write) -> Result<(), Error> {
    let inputs = inputs.list()?;
    let (config, widest) = start(settings, out)?;
    let mut different = 0;
    for input in inputs {
        different += usize::from(!replay(&input, &input.load(settings, widest)?, &config, repeat, out)?);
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
    snapshot: &Snapshot,
    config: &Config,
    repeat: u32,
    out: &mut dyn Write,
) -> Result<bool, Error> {
    let instructions: u64 =
        snapshot.functions.iter().map(|function| u64::from(function.instructions())).sum();
    writeln!(out, "\n{input}: {} functions, {instructions} instructions", snapshot.functions.len())?;
    let Measurement { rewrites, cpu_ms, vulkan_ms, first_ms, cost } = match measure(snapshot, config, repeat)?
    {
        Ok(measurement) => measurement,
        Err(difference) => return Ok(writeln!(out, "  plans   DIFFER: {difference}").map(|()| false)?),
    };
    writeln!(out, "  plans   equal, with {rewrites} rewrites\n  cpu     {cpu_ms:.1} ms")?;
    writeln!(
        out,
        "  vulkan  {vulkan_ms:.1} ms; the first run, which makes any missing pipelines, {first_ms:.1} ms"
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
    writeln!(
        out,
        "  steps   {} in the longest chain, {} of them inside workgroups; {} invocations with work in the median one",
        cost.steps(),
        cost.worklist_chain,
        cost.median_width().unwrap_or(0)
    )?;
    Ok(true)
}
