//! The programs that can load a plugin, and which LLVM each has.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::host::{Dialect, Host};
use crate::install::Embedded;
use crate::plugin::{self, Plugin};
use crate::response_file;
use crate::tools::{Tool, clang_cure, on_path, output_of, variable, version_in};
use crate::wrap::launch::compiler_in;

/// What was found of one such program.
pub struct Finding {
    /// The word or variable by which a build names it.
    pub name: &'static str,
    pub path: Option<PathBuf>,
    pub host: Option<Host>,
    /// Why it cannot be used, and the cure.
    pub advice: Option<String>,
    /// The command's subcommands run it.
    pub is_own: bool,
    /// So does the shell, given that name.
    pub is_shells: bool,
}

const DRIVERS: [(Tool, &str); 3] =
    [(Tool::Clang, "llvm-vulkan cc"), (Tool::ClangXx, "llvm-vulkan c++"), (Tool::Flang, "llvm-vulkan flang")];

/// The compilers that this shell would run, and the tools that the command would.
pub fn survey(embedded: Embedded) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (name, default) in [("CC", Some("cc")), ("CXX", Some("c++")), ("FC", None)] {
        findings.extend(match variable(name) {
            Some(value) => compiler_of(&value).map(|word| driver(embedded, name, &word)),
            None => default
                .filter(|name| on_path(name).is_some())
                .map(|name| driver(embedded, name, name.as_ref())),
        });
    }
    for (tool, subcommand) in DRIVERS {
        let mut own = own(embedded, tool);
        let real = |path: &Path| path.canonicalize().ok();
        match on_path(tool.name()) {
            Some(path) if real(&path) == own.path.as_deref().and_then(real) => own.is_shells = true,
            Some(path) => {
                findings.push(driver(embedded, tool.name(), &path));
                own.name = subcommand;
            }
            None => {}
        }
        findings.push(own);
    }
    findings.extend([Tool::Opt, Tool::Lld].map(|tool| own(embedded, tool)));
    let rustc = on_path(variable("RUSTC").unwrap_or("rustc".into()));
    let rustc = rustc.ok_or_else(|| "not on PATH; only Cargo builds need it".to_owned());
    findings.push(Finding {
        is_own: false,
        is_shells: true,
        ..examine(embedded, "rustc", rustc, Dialect::Rustc)
    });
    findings
}

/// The compiler in a value of `CC`, unless that is one of the command's own.
fn compiler_of(value: &OsStr) -> Option<PathBuf> {
    if Path::new(value).is_file() {
        return Some(value.into());
    }
    let words = response_file::split(value.as_encoded_bytes());
    let launched = words.iter().position(|word| word == "launch").map_or(&words[..], |at| &words[at + 1..]);
    let launched = crate::choice::leading(launched, &mut None).ok()?;
    Some(PathBuf::from(&launched[compiler_in(launched)?])).filter(|word| !word.ends_with("llvm-vulkan"))
}

fn driver(embedded: Embedded, name: &'static str, word: &Path) -> Finding {
    let path = on_path(word);
    let cure = if name == "FC" { "name a flang".to_owned() } else { clang_cure() };
    let (host, advice) = match (Host::driver(word.as_os_str()), &path) {
        (Ok(host), _) => {
            let advice = mismatch(embedded, &host);
            (Some(host), advice)
        }
        (Err(_), Some(path)) => {
            (None, Some(format!("{} is neither clang nor flang; {cure}", path.display())))
        }
        (Err(error), None) => (None, Some(error.to_string())),
    };
    Finding { name, path, host, advice, is_own: false, is_shells: true }
}

fn own(embedded: Embedded, tool: Tool) -> Finding {
    examine(embedded, tool.name(), tool.find().map_err(|missing| missing.0), Dialect::of(tool))
}

fn examine(
    embedded: Embedded,
    name: &'static str,
    found: Result<PathBuf, String>,
    dialect: Dialect,
) -> Finding {
    let absent = Finding { name, path: None, host: None, advice: None, is_own: true, is_shells: false };
    let path = match found {
        Ok(path) => path,
        Err(advice) => return Finding { advice: Some(advice), ..absent },
    };
    let flag = if dialect == Dialect::Rustc { "-vV" } else { "--version" };
    let banner = output_of(Command::new(&path).arg(flag)).unwrap_or_default();
    let host = version_in(&banner).map(|llvm| Host { path: path.clone(), llvm: llvm.to_owned(), dialect });
    let advice = match &host {
        Some(host) => mismatch(embedded, host),
        None => Some(format!("`{} {flag}` names no version of LLVM", path.display())),
    };
    Finding { path: Some(path), host, advice, ..absent }
}

fn mismatch(embedded: Embedded, host: &Host) -> Option<String> {
    if !plugin::exists_for(&host.llvm) {
        return Some(format!("does not match any plugin; {}", plugin::cure(host)));
    }
    Plugin::tried_in(embedded, host).err().map(|error| format!("does not match; {error:#}"))
}
