//! Replays snapshots and generated workloads on both backends, compares the plans and prints stage times.
//!
//! Nothing here needs LLVM. The `lv-replay` executable and `llvm-vulkan replay` both call [`run`].

mod compare;
mod inputs;

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use lv_compute::Settings;
use lv_ir::file::Snapshot;
use lv_vulkan::Config;

pub use compare::first_difference;
use inputs::{Generated, Input};

/// What to replay.
#[derive(clap::Args, Clone, Debug)]
pub struct Arguments {
    /// Snapshot files, or folders of them, as LV_DUMP_DIR leaves them. With none and no --generate, each
    /// workload is generated once.
    #[arg(value_name = "SNAPSHOT")]
    snapshots: Vec<PathBuf>,
    /// Generates a workload of about SIZE instructions (100000): module, random, irreducible, chain, ladder,
    /// diamonds, dispatch, join, phis or nest.
    #[arg(long, value_name = "WORKLOAD[:SIZE]")]
    generate: Vec<Generated>,
    /// The seed of generated workloads.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How often to solve each input. The best time is printed, and Vulkan's first.
    #[arg(long, value_name = "COUNT", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,
    /// Prints each function and the CPU's plan for it as text, and compares nothing.
    #[arg(long)]
    print: bool,
}

/// Why a replay failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An `LV_*` variable has a bad value.
    #[error(transparent)]
    Settings(#[from] lv_compute::SettingsError),
    /// A snapshot is missing or damaged.
    #[error(transparent)]
    File(#[from] lv_ir::file::FileError),
    /// A folder holds nothing to replay.
    #[error("{} holds no snapshot; set LV_DUMP_DIR to it during a compilation", .0.display())]
    NoSnapshots(PathBuf),
    /// The Vulkan backend failed.
    #[error(transparent)]
    Vulkan(#[from] lv_vulkan::Error),
    /// The report could not be written.
    #[error("cannot write the report: {0}")]
    Output(#[from] std::io::Error),
    /// The backends disagree on so many inputs.
    #[error("the backends' plans differ on {0} of the inputs; please report those, with the device's name")]
    Different(usize),
}

/// Replays each input and reports to `out`. The `LV_*` variables choose the device.
///
/// # Errors
/// If an input cannot be read or Vulkan fails; or, after all inputs, if any plans differed.
pub fn run(arguments: &Arguments, out: &mut dyn Write) -> Result<(), Error> {
    let settings = Settings::from_env()?;
    let inputs = inputs::list(arguments)?;
    if arguments.print {
        return inputs
            .iter()
            .try_for_each(|input| print(input, &input.load(&settings, arguments.seed, 64)?, out));
    }
    let config = Config { timestamps: true, ..settings.vulkan_config() };
    let ((device, _), start_ms) = timed(|| lv_vulkan::run(&config, |job| Ok(job.device().clone())))?;
    writeln!(out, "{} ({}), started in {start_ms:.1} ms", device.name, device.device_type)?;

    let mut different = 0;
    for input in inputs {
        let snapshot = input.load(&settings, arguments.seed, if device.int64 { 64 } else { 32 })?;
        let threads = settings.threads.unwrap_or(usize::MAX);
        different += usize::from(!replay(&input, &snapshot, &config, threads, arguments.repeat, out)?);
    }
    if different == 0 { Ok(()) } else { Err(Error::Different(different)) }
}

fn print(
    input: &Input,
    Snapshot { request, functions }: &Snapshot,
    out: &mut dyn Write,
) -> Result<(), Error> {
    for (index, (function, plan)) in
        functions.iter().zip(lv_cpu::solve_all(functions, request, 1)).enumerate()
    {
        writeln!(out, "{input}, function {index}:\n{function}{plan}")?;
    }
    Ok(())
}

/// Tells whether the plans were equal each time.
fn replay(
    input: &Input,
    Snapshot { request, functions }: &Snapshot,
    config: &Config,
    threads: usize,
    repeat: u32,
    out: &mut dyn Write,
) -> Result<bool, Error> {
    let instructions: u64 = functions.iter().map(|function| u64::from(function.instructions())).sum();
    writeln!(out, "\n{input}: {} functions, {instructions} instructions", functions.len())?;
    let (mut cpu_ms, mut vulkan, mut rewrites) = (f64::INFINITY, Vec::new(), 0);
    for _ in 0..repeat {
        let (expected, ms) = timed(|| Ok(lv_cpu::solve_all(functions, request, threads)))?;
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
