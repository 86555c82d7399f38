//! The command line, from which `--help` and the completions are made.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::PossibleValue;
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum, ValueHint};
use clap_complete::Shell;
use lv_device::calibration::DEFAULT_MOST_INSTRUCTIONS;

const EXAMPLES: &str = "\
Examples:
  llvm-vulkan compare --clean 'make clean' --build make --run ./program
  make CC='llvm-vulkan launch clang'
  cmake -B build -DCMAKE_C_COMPILER_LAUNCHER='llvm-vulkan;launch'
  llvm-vulkan cargo test
  llvm-vulkan --tier fast cargo build --release
  llvm-vulkan build ir/ -o program -- -lm

Settings are LV_* environment variables; `llvm-vulkan doctor` lists them.";

/// Shorter builds with clang, flang and rustc.
#[derive(Debug, Parser)]
#[command(name = "llvm-vulkan", bin_name = "llvm-vulkan", after_help = EXAMPLES, args_override_self = true)]
#[command(version = concat!(env!("CARGO_PKG_VERSION"), " for LLVM ", env!("BUILT_LLVM_VERSION")))]
pub struct Cli {
    /// The pipeline to use in place of the compiler's [default: $LV_TIER, or else auto]
    #[arg(long, value_name = "NAME", value_parser = tiers(), ignore_case = true)]
    pub tier: Option<String>,
    /// The same as --tier fast
    #[arg(long)]
    pub fast: bool,
    /// What to do.
    #[command(subcommand)]
    pub action: Action,
}

fn tiers() -> [PossibleValue; 6] {
    [
        PossibleValue::new("fast")
            .help("Compile much sooner than -O1, to slower code, whatever -O the build gives"),
        PossibleValue::new("release").help("Compile sooner than -O2, to code like its"),
        PossibleValue::new("auto").help("By each file's level: fast up to -O1, release above, off for size"),
        PossibleValue::new("off").help("The plain compiler"),
        PossibleValue::new("fast-stock").hide(true),
        PossibleValue::new("release-stock").hide(true),
    ]
}

/// The subcommands.
#[derive(Debug, Subcommand)]
pub enum Action {
    /// Build and run your project plain and in each tier, and recommend one
    Compare(Compare),
    /// Run the build's own clang or flang with our passes, as a compiler launcher
    Launch(Launch),
    /// Run clang with our passes
    Cc(Forwarded),
    /// Run clang++ with our passes
    #[command(name = "c++")]
    Cxx(Forwarded),
    /// Run flang with our passes
    Flang(Forwarded),
    /// Run opt with our passes
    Opt(Forwarded),
    /// Run cargo with our passes
    Cargo(Forwarded),
    /// Optimize a folder of .ll and .bc files and link them into a program
    Build(Box<Build>),
    /// Check the installation, the compilers and the Vulkan devices
    Doctor {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Build a plugin for another version or build of LLVM, and keep it beside the others
    AddLlvm {
        /// That LLVM's llvm-config
        #[arg(value_hint = ValueHint::CommandName)]
        llvm_config: PathBuf,
    },
    /// Print the plugin's path, for -fpass-plugin= and the like
    PluginPath,
    /// Time both backends, and store from which size LV_BACKEND=auto picks Vulkan
    Calibrate {
        /// The size of the largest module to time, in instructions
        #[arg(long, value_name = "N", default_value_t = DEFAULT_MOST_INSTRUCTIONS)]
        up_to: usize,
    },
    /// Solve snapshots saved by LV_DUMP_DIR on both backends, and compare the plans
    Replay(crate::replay::Arguments),
    /// Look at or end the process that holds the Vulkan device for your compilers
    #[command(subcommand)]
    Service(ServiceAction),
    /// Sum up a build's trace file
    Stats(Stats),
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: Shell,
    },
}

/// The subcommands of `service`.
#[derive(Debug, Subcommand)]
pub enum ServiceAction {
    /// Show each running service's process, device, requests, batches and memory
    Status {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// End all of your services; the next compile starts a new one
    Stop,
}

/// Arguments that belong to another tool.
#[derive(Debug, Args)]
#[command(disable_help_flag = true)]
pub struct Forwarded {
    /// Passed on as they are
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, value_hint = ValueHint::AnyPath)]
    pub arguments: Vec<OsString>,
}

/// The arguments of `launch`.
#[derive(Debug, Args)]
pub struct Launch {
    /// The compiler and its arguments, after ccache, sccache or distcc if you use one
    #[arg(required = true, trailing_var_arg = true, value_hint = ValueHint::CommandWithArguments)]
    pub compiler: Vec<OsString>,
}

/// The options of `compare`. Each command is a line for `sh`.
#[derive(Debug, Args)]
pub struct Compare {
    /// The command that builds
    #[arg(long, value_name = "CMD", value_hint = ValueHint::CommandString)]
    pub build: OsString,
    /// The command to run before each build, so that it compiles again
    #[arg(long, value_name = "CMD", value_hint = ValueHint::CommandString)]
    pub clean: Option<OsString>,
    /// The command to time after each build. Its standard output is compared
    #[arg(long, value_name = "CMD", value_hint = ValueHint::CommandString)]
    pub run: Option<OsString>,
    /// How many times to build and run in each tier. A run that looks slower gets three times as many
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(2..))]
    pub rounds: u16,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

/// The options of `stats`.
#[derive(Debug, Args)]
pub struct Stats {
    /// A trace file or a build log, or - for standard input [default: $LV_TRACE_FILE]
    pub files: Vec<PathBuf>,
    /// How many of the slowest modules to list
    #[arg(long, default_value_t = 5, value_name = "N")]
    pub top: usize,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

/// The options of `build`.
#[derive(Debug, Args)]
pub struct Build {
    /// The folder to search, with its subfolders, for .ll and .bc files
    #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub folder: PathBuf,
    /// The program to write
    #[arg(short, long, value_name = "PROGRAM")]
    pub output: PathBuf,
    /// The standard pipeline to run after our passes, and the code generator's effort
    #[arg(short = 'O', default_value = "2", value_parser = ["0", "1", "2", "3", "s", "z"])]
    pub level: String,
    /// A pipeline, as opt takes it, in place of the one that -O or the tier picks
    #[arg(long, value_name = "PIPELINE")]
    pub passes: Option<String>,
    /// Link statically
    #[arg(long = "static")]
    pub link_statically: bool,
    /// Stop after writing this form of each file to the build folder
    #[arg(long, value_name = "FORM")]
    pub stop_at: Option<Form>,
    /// Keep these forms of each file in the build folder too
    #[arg(long, value_name = "FORM", value_delimiter = ',')]
    pub keep: Vec<Form>,
    /// The build folder [default: PROGRAM.build]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub build_dir: Option<PathBuf>,
    /// Remove the program and what earlier builds left in the build folder, and build nothing
    #[arg(long)]
    pub clean: bool,
    /// How many files to compile at once [default: all cores]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// The target triple [default: each file's own, or else the host's]
    #[arg(long, value_name = "TRIPLE")]
    pub target: Option<String>,
    /// The CPU to generate code for, or `native`
    #[arg(long)]
    pub cpu: Option<String>,
    /// Target features, such as +avx2,-sse4a
    #[arg(long, allow_hyphen_values = true)]
    pub features: Option<String>,
    /// Flags for clang, which then generates the code from the optimized IR
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    pub cflags: Vec<OsString>,
    /// Verify the IR after each stage
    #[arg(long)]
    pub verify_each: bool,
    /// Print the pipeline and each file that is compiled
    #[arg(short, long)]
    pub verbose: bool,
    /// Flags, objects and libraries for the link, which clang runs
    #[arg(last = true, value_name = "LINK_FLAGS")]
    pub link_flags: Vec<OsString>,
}

/// What `build` can make of one input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Form {
    /// Optimized IR, as text
    Ir,
    /// Assembly
    Asm,
    /// An object file
    Obj,
}

/// The shell's completion script.
pub fn completions(shell: Shell) -> String {
    // clap's script for bash loses all subcommands of a program with a hyphen in its name.
    let name = if shell == Shell::Bash { "llvm_vulkan" } else { "llvm-vulkan" };
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), name, &mut script);
    String::from_utf8_lossy(&script).replace(" llvm_vulkan\n", " llvm-vulkan\n")
}
