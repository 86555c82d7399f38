//! `lv-replay`: needs only a Vulkan loader, so it can be copied to any machine with a GPU.

mod arguments;

use std::process::ExitCode;

use clap::Parser;

/// Solves snapshots and generated workloads on the CPU and on Vulkan, compares the plans and prints times.
///
/// LV_DEVICE, LV_DEVICE_NAME, LV_FAST_PATHS, LV_MEMORY_LIMIT_BYTES, LV_THREADS and LV_VALIDATION apply.
#[derive(Parser)]
#[command(version)]
struct Command {
    #[command(flatten)]
    arguments: arguments::Arguments,
}

fn main() -> ExitCode {
    match Command::parse().arguments.run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("lv-replay: {error}");
            ExitCode::FAILURE
        }
    }
}
