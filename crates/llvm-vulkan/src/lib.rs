//! What the `llvm-vulkan` executables share. This is no library for others: `lv-stages` is.

mod calibrate;
pub mod cli;
mod doctor;
pub mod files;
mod install;
mod plugin;
pub mod progress;
pub mod response_file;
mod service;
mod stats;
pub mod tools;
mod wrap;

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use clap::Parser;
use lv_compute::Settings;

use cli::{Action, Cli};
use plugin::Plugin;
use tools::{Tool, exec};
use wrap::Wrapper;

/// Runs the command on the process's arguments. `embedded` is the plugin that was built with it.
pub fn main(embedded: &'static [u8]) -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    exit_status(dispatch(&arguments, embedded))
}

/// Prints the error, if any, and gives the process's exit status.
pub fn exit_status(result: Result<()>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    let reader_left = error.downcast_ref::<std::io::Error>().map(std::io::Error::kind);
    if reader_left != Some(std::io::ErrorKind::BrokenPipe) {
        eprintln!("llvm-vulkan: error: {error:#}");
    }
    if error.is::<tools::Missing>() { ExitCode::from(127) } else { ExitCode::FAILURE }
}

/// Writes to standard output. Unlike `print!`, it reports a full disk or a closed pipe without a panic.
pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    let mut output = std::io::stdout().lock();
    output.write_all(text.as_ref()).and_then(|()| output.flush()).context("cannot write to standard output")
}

fn dispatch(arguments: &[OsString], embedded: &'static [u8]) -> Result<()> {
    let (invoked_as, rest) = arguments.split_first().context("started without a name")?;
    let name = Path::new(invoked_as).file_name().and_then(OsStr::to_str).unwrap_or_default();
    let one_word = name.strip_prefix("llvm-vulkan-").unwrap_or_default();
    match one_word {
        "rustc" => return wrap::rustc::run(rest),
        "llvm-ar" => return exec(Command::new(Tool::Ar.find()?).args(rest)),
        "llvm-ranlib" => return exec(Command::new(Tool::Ranlib.find()?).args(rest)),
        _ => install::add_missing_links(),
    }
    if let Some(run) = wrap::named(one_word) {
        // There is no subcommand for `--fast` to precede, so it may stand anywhere, as in CFLAGS.
        let (fast, rest): (Vec<_>, Vec<_>) = rest.iter().cloned().partition(|word| word == "--fast");
        return run(&Wrapper::new(!fast.is_empty(), embedded)?, &rest);
    }
    // A tool's arguments never meet our parser, which would take `--help` and `--` for its own.
    let fast = rest.iter().take_while(|word| *word == "--fast").count();
    if let Some(run) = rest.get(fast).and_then(|word| wrap::named(word.to_str()?)) {
        return run(&Wrapper::new(fast > 0, embedded)?, &rest[fast + 1..]);
    }
    match Cli::parse_from(arguments).action {
        Action::Doctor { json } => doctor::run(embedded, json),
        Action::PluginPath => print([Plugin::find(embedded)?.path().as_os_str().as_bytes(), b"\n"].concat()),
        Action::Calibrate { up_to } => calibrate::run(up_to),
        Action::Replay(options) => Ok(lv_replay::run(&options, &mut std::io::stdout())?),
        Action::Service(action) => service::run(&action),
        Action::Stats(options) => stats::run(&options),
        Action::Build(_) => {
            let mut builder = Command::new(install::builder()?);
            wrap::note_optnone(&mut builder, wrap::OPTNONE_IR_CURE);
            if fast > 0 && Settings::from_env()?.tier.is_none() {
                builder.env("LV_TIER", "fast");
            }
            exec(builder.args(rest))
        }
        Action::Completions { shell } => print(cli::completions(shell)),
        Action::Cc(_) | Action::Cxx(_) | Action::Flang(_) | Action::Opt(_) | Action::Cargo(_) => {
            anyhow::bail!("only --fast may stand before the name of a tool")
        }
    }
}
