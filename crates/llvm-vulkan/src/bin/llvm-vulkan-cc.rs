//! `llvm-vulkan cc` in one word. A file of its own, since `cargo install` makes no links.

use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    let command = std::env::current_exe().unwrap_or_default().with_file_name("llvm-vulkan");
    let error = Command::new(&command).arg0("llvm-vulkan-cc").args(std::env::args_os().skip(1)).exec();
    eprintln!("llvm-vulkan-cc: error: cannot run {}: {error}; install both in one folder", command.display());
    ExitCode::from(127)
}
