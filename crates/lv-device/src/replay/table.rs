//! The solves of whole compiles, summed up in a table.

use std::io::Write;

use lv_settings::Settings;

use super::error::Error;
use super::inputs::Inputs;
use super::measure::{Measurement, measure, start};

const HEADINGS: [&str; 11] = [
    "Solves of",
    "Trips",
    "Submissions",
    "Steps",
    "Median width",
    "Up, MB",
    "Down, MB",
    "CPU backend, ms",
    "Vulkan, ms",
    "On the device, ms",
    "Host's share",
];

/// As [`compare`](super::compare), with one row of a Markdown table for each folder, file or workload.
///
/// # Errors
/// If an input cannot be read or Vulkan fails; or, after all inputs, if any plans differed.
pub fn tabulate(settings: &Settings, inputs: &Inputs, repeat: u32, out: &mut dyn Write) -> Result<(), Error> {
    let groups = inputs.groups()?;
    let (config, widest) = start(settings, out)?;
    writeln!(out, "\n| {} |\n|---|{}", HEADINGS.join(" | "), "--:|".repeat(HEADINGS.len() - 1))?;
    let mut differences = Vec::new();
    for (name, inputs) in groups {
        let (mut sum, earlier) = (Measurement::default(), differences.len());
        for input in &inputs {
            match measure(&input.load(settings, widest)?, &config, repeat)? {
                Ok(Measurement { cpu_ms, vulkan_ms, cost, .. }) => {
                    (sum.cpu_ms, sum.vulkan_ms) = (sum.cpu_ms + cpu_ms, sum.vulkan_ms + vulkan_ms);
                    sum.cost.add(&cost);
                }
                Err(difference) => differences.push(format!("{input}: plans DIFFER: {difference}")),
            }
        }
        if differences.len() == earlier {
            writeln!(out, "| {name} | {} | {} |", inputs.len(), cells(&sum).join(" | "))?;
        }
    }
    differences.iter().try_for_each(|difference| writeln!(out, "\n{difference}"))?;
    if differences.is_empty() { Ok(()) } else { Err(Error::Different(differences.len())) }
}

fn cells(Measurement { cpu_ms, vulkan_ms, cost, .. }: &Measurement) -> Vec<String> {
    let counts = [cost.submissions, cost.steps(), cost.median_width().unwrap_or(0).into()];
    let amounts = [cost.bytes_up as f64 / 1e6, cost.bytes_down as f64 / 1e6, *cpu_ms, *vulkan_ms];
    let timed =
        cost.device_ms().map(|ms| [format!("{ms:.1}"), format!("{:.0}%", 100.0 * (1.0 - ms / vulkan_ms))]);
    (counts.map(|count| count.to_string()).into_iter())
        .chain(amounts.map(|amount| format!("{amount:.1}")))
        .chain(timed.unwrap_or_else(|| ["no timestamps".into(), String::new()]))
        .collect()
}
