//! Standard output, errors and the exit status.

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result};

/// A program that cannot be found or started. The command then exits with 127, as a shell does.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Missing(pub String);

/// A compiler for which there is no plugin. Under `auto` it runs plainly.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NoPlugin(pub String);

/// Prints the error, if any, and gives the process's exit status.
pub fn exit_status(result: Result<()>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    let reader_left = error.downcast_ref::<std::io::Error>().map(std::io::Error::kind);
    if reader_left != Some(std::io::ErrorKind::BrokenPipe) {
        eprintln!("llvm-vulkan: error: {error:#}");
    }
    if error.is::<Missing>() { ExitCode::from(127) } else { ExitCode::FAILURE }
}

/// Writes to standard output. Unlike `print!`, it reports a full disk or a closed pipe without a panic.
pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    let mut output = std::io::stdout().lock();
    output.write_all(text.as_ref()).and_then(|()| output.flush()).context("cannot write to standard output")
}
