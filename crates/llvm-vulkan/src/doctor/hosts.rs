//! The programs that can load the plugin, and which LLVM each has.

use std::path::PathBuf;
use std::process::Command;

use crate::tools::{LLVM_VERSION, Tool, major, on_path, version_in};

/// One such program.
pub struct Host {
    pub name: &'static str,
    pub path: Option<PathBuf>,
    pub llvm: Option<String>,
    /// Why it cannot be used, and the cure.
    pub advice: Option<String>,
}

/// The hosts that the command would run.
pub fn survey() -> Vec<Host> {
    let llvm_tools = [Tool::Clang, Tool::ClangXx, Tool::Flang, Tool::Opt, Tool::Lld].map(|tool| {
        examine(
            tool.name(),
            tool.find().map_err(|missing| missing.0),
            "--version",
            "set LV_LLVM_BIN to the folder of",
        )
    });
    let rustc = on_path("rustc").ok_or_else(|| "not on PATH; only `llvm-vulkan cargo` needs it".to_owned());
    llvm_tools.into_iter().chain([examine("rustc", rustc, "-vV", "pick a Rust toolchain with")]).collect()
}

fn examine(name: &'static str, found: Result<PathBuf, String>, flag: &str, cure: &str) -> Host {
    let path = match found {
        Ok(path) => path,
        Err(advice) => return Host { name, path: None, llvm: None, advice: Some(advice) },
    };
    let banner = Command::new(&path).arg(flag).output().map(|output| output.stdout).unwrap_or_default();
    let llvm = version_in(&String::from_utf8_lossy(&banner)).map(String::from);
    let ours = major(LLVM_VERSION);
    let advice = match llvm.as_deref().map(major) {
        Some(theirs) if theirs == ours => None,
        Some(_) => Some(format!("does not match; {cure} LLVM {ours}")),
        None => Some(format!("`{} {flag}` names no version of LLVM", path.display())),
    };
    Host { name, path: Some(path), llvm, advice }
}
