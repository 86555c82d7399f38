//! The process that started us, as `/proc` shows it.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

fn entry(name: &str) -> PathBuf {
    format!("/proc/{}/{name}", std::os::unix::process::parent_id()).into()
}

fn list(name: &str) -> Option<Vec<OsString>> {
    let text = std::fs::read(entry(name)).ok()?;
    Some(text.split(|&byte| byte == 0).map(|word| OsString::from_vec(word.to_vec())).collect())
}

pub fn executable() -> Option<PathBuf> {
    entry("exe").read_link().ok()
}

pub fn folder() -> Option<PathBuf> {
    entry("cwd").read_link().ok()
}

pub fn arguments() -> Option<Vec<OsString>> {
    list("cmdline")
}

/// The variables that it started with, as `NAME=value`.
pub fn environment() -> Option<Vec<OsString>> {
    list("environ")
}
