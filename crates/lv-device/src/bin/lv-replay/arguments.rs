//! The replay's arguments. `llvm-vulkan replay` compiles this file too, which keeps clap out of the library.

use std::path::PathBuf;

use lv_device::replay::{self, Error, Generated, Inputs};
use lv_settings::Settings;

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
    /// Sums up each folder, such as the solves of one compile, in one row of a table.
    #[arg(long, conflicts_with = "print")]
    table: bool,
}

impl Arguments {
    /// Reports to standard output. The `LV_*` variables choose the device.
    pub fn run(&self) -> Result<(), Error> {
        let inputs = Inputs { snapshots: &self.snapshots, generated: &self.generate, seed: self.seed };
        let (settings, out) = (Settings::from_env()?, &mut std::io::stdout());
        if self.print {
            replay::print(&settings, &inputs, out)
        } else if self.table {
            replay::tabulate(&settings, &inputs, self.repeat, out)
        } else {
            replay::compare(&settings, &inputs, self.repeat, out)
        }
    }
}
