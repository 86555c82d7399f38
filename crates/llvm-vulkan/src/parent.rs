//! The process that started us, and those above it, as `/proc` shows them.

use std::ffi::OsString;
use std::fs::File;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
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

/// Its standard error, if that is a terminal or a pipe. In a file, it would write over what we add.
pub fn error_stream() -> Option<File> {
    let path = entry("fd/2");
    let kind = path.metadata().ok()?.file_type();
    // Without a reader, opening a pipe would wait for ever.
    let mut options = File::options();
    options.write(true).custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY);
    (kind.is_fifo() || kind.is_char_device()).then(|| options.open(path).ok())?
}

/// Any process.
pub struct Process {
    pub id: u32,
    pub name: String,
    pub parent: u32,
    pub group: u32,
    /// In ticks since the boot. It tells apart the processes that have had one id.
    pub start: u64,
}

impl Process {
    pub fn with_id(id: u32) -> Option<Self> {
        let status = std::fs::read(format!("/proc/{id}/stat")).ok()?;
        let status = String::from_utf8_lossy(&status);
        let (name, fields) = status.split_once('(')?.1.rsplit_once(") ")?;
        let field = |at| fields.split(' ').nth(at);
        Some(Self {
            id,
            name: name.to_owned(),
            parent: field(1)?.parse().ok()?,
            group: field(2)?.parse().ok()?,
            start: field(19)?.parse().ok()?,
        })
    }
}
