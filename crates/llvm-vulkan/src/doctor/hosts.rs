//! The programs that can load a plugin, and which LLVM each has.

use std::path::PathBuf;
use std::process::Command;

use crate::host::{Dialect, Host};
use crate::plugin;
use crate::tools::{Tool, on_path, output_of, version_in};

/// What was found of one such program.
pub struct Finding {
    pub name: &'static str,
    pub path: Option<PathBuf>,
    pub host: Option<Host>,
    /// Why it cannot be used, and the cure.
    pub advice: Option<String>,
}

/// The hosts that the command would run.
pub fn survey() -> Vec<Finding> {
    let llvm_tools = [Tool::Clang, Tool::ClangXx, Tool::Flang, Tool::Opt, Tool::Lld]
        .map(|tool| examine(tool.name(), tool.find().map_err(|missing| missing.0), Dialect::of(tool)));
    let rustc = on_path("rustc").ok_or_else(|| "not on PATH; only Cargo builds need it".to_owned());
    llvm_tools.into_iter().chain([examine("rustc", rustc, Dialect::Rustc)]).collect()
}

fn examine(name: &'static str, found: Result<PathBuf, String>, dialect: Dialect) -> Finding {
    let path = match found {
        Ok(path) => path,
        Err(advice) => return Finding { name, path: None, host: None, advice: Some(advice) },
    };
    let flag = if dialect == Dialect::Rustc { "-vV" } else { "--version" };
    let banner = output_of(Command::new(&path).arg(flag)).unwrap_or_default();
    let host = version_in(&banner).map(|llvm| Host { path: path.clone(), llvm: llvm.to_owned(), dialect });
    let advice = match &host {
        Some(host) if plugin::exists_for(&host.llvm) => None,
        Some(host) => Some(format!("does not match any plugin; {}", plugin::cure(host))),
        None => Some(format!("`{} {flag}` names no version of LLVM", path.display())),
    };
    Finding { name, path: Some(path), host, advice }
}
