//! Finding and running the LLVM tools that match the plugin.

use std::ffi::{OsStr, OsString};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::output::Missing;

/// The version of the LLVM that the plugin was built against, such as `22.1.8`.
pub const LLVM_VERSION: &str = env!("BUILT_LLVM_VERSION");
/// That LLVM's folder of executables, on the machine that built the plugin.
pub const LLVM_BIN: &str = env!("BUILT_LLVM_BIN");

/// The part of a version before its first dot.
pub fn major(version: &str) -> &str {
    version.split('.').next().unwrap_or(version)
}

/// The compiler caches that may stand before a compiler, or pose as one.
pub const CACHES: [&str; 2] = ["ccache", "sccache"];
/// The name of each folder in which `compare` has scripts pose as compilers.
pub const STAND_INS: &str = "llvm-vulkan-stand-ins";

/// One of LLVM's executables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    /// `clang`.
    Clang,
    /// `clang++`.
    ClangXx,
    /// `flang`.
    Flang,
    /// `opt`.
    Opt,
    /// `ld.lld`.
    Lld,
    /// `llvm-ar`.
    Ar,
    /// `llvm-ranlib`.
    Ranlib,
}

impl Tool {
    /// The executable's name, without a version.
    pub fn name(self) -> &'static str {
        match self {
            Self::Clang => "clang",
            Self::ClangXx => "clang++",
            Self::Flang => "flang",
            Self::Opt => "opt",
            Self::Lld => "ld.lld",
            Self::Ar => "llvm-ar",
            Self::Ranlib => "llvm-ranlib",
        }
    }

    fn debian_package(self) -> &'static str {
        match self {
            Self::Clang | Self::ClangXx => "clang",
            Self::Flang => "flang",
            Self::Lld => "lld",
            Self::Opt | Self::Ar | Self::Ranlib => "llvm",
        }
    }

    /// Looks in `LV_LLVM_BIN` alone if that is set. Otherwise in the LLVM that the plugin was built
    /// against, then on `PATH`, where a name with our version wins over a plain one.
    pub fn find(self) -> Result<PathBuf, Missing> {
        let (name, major) = (self.name(), major(LLVM_VERSION));
        let versioned = format!("{name}-{major}");
        let chosen = variable("LV_LLVM_BIN").map(PathBuf::from);
        let folder = chosen.as_deref().unwrap_or(Path::new(LLVM_BIN));
        let search_path = || chosen.is_none().then(|| on_path(&versioned).or_else(|| on_path(name)))?;
        let found =
            [folder.join(name), folder.join(&versioned)].into_iter().find(|path| which::which(path).is_ok());
        found.or_else(search_path).ok_or_else(|| {
            Missing(format!(
                "cannot find {name} in {}{}: install LLVM {major}'s (on Debian, the package {}-{major}), \
                 or set LV_LLVM_BIN to the folder that holds it",
                folder.display(),
                if chosen.is_some() { ", which LV_LLVM_BIN names" } else { " or on PATH" },
                self.debian_package(),
            ))
        })
    }
}

/// Searches `PATH`, but for what only poses as a compiler: behind `cc`, a cache would not see the plugin change.
pub fn on_path(name: impl AsRef<OsStr>) -> Option<PathBuf> {
    let is_stand_in = |path: &Path| path.parent().is_some_and(|folder| folder.ends_with(STAND_INS));
    which::which_all(name).ok()?.find(|path| !is_stand_in(path) && !is_cache(path))
}

/// Whether the path leads to a compiler cache.
pub fn is_cache(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| CACHES.iter().any(|cache| real.ends_with(cache)))
}

/// Whether a compiler's words, without its arguments, lead through a cache.
pub fn has_cache(program: &[OsString]) -> bool {
    program.len() > 1 || program.iter().any(|name| which::which(name).is_ok_and(|path| is_cache(&path)))
}

/// Cargo's path.
pub fn cargo() -> Result<PathBuf, Missing> {
    on_path("cargo").ok_or_else(|| Missing("cannot find cargo on PATH: install Rust".into()))
}

/// An environment variable. Empty means unset.
pub fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

/// An option and its value in one word.
pub fn joined(option: &str, value: impl AsRef<OsStr>) -> OsString {
    let mut word = OsString::from(option);
    word.push(value);
    word
}

/// The command that these words spell.
pub fn command_of<'a>(mut words: impl Iterator<Item = &'a OsString>) -> Result<Command> {
    let mut command = Command::new(words.next().context("no compiler was named")?);
    command.args(words);
    Ok(command)
}

/// What a command prints, if it succeeds.
pub fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(|error| not_started(command, &error))?;
    let (program, complaint) = (command.get_program().display(), String::from_utf8_lossy(&output.stderr));
    ensure!(output.status.success(), "{program} failed ({}): {}", output.status, complaint.trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The error for a command that did not start.
pub fn not_started(command: &Command, error: &std::io::Error) -> anyhow::Error {
    Missing(format!("cannot run {}: {error}", Path::new(command.get_program()).display())).into()
}

/// Unlike the bare plugin, the command uses the device service unless it is told otherwise.
pub fn preferring_service(command: &mut Command) -> &mut Command {
    let is_unset =
        variable("LV_SERVICE").is_none_or(|value| value.as_encoded_bytes().trim_ascii().is_empty());
    command.envs(is_unset.then_some(("LV_SERVICE", "auto")))
}

/// Becomes the command, so that signals, streams, the jobserver and the exit status are simply its own.
pub fn exec(command: &mut Command) -> Result<()> {
    let error = preferring_service(command).exec();
    Err(not_started(command, &error))
}

/// The first dotted number after "version" in what a tool prints, or else the first of all.
pub fn version_in(banner: &str) -> Option<&str> {
    let text = banner.split_once("version").map_or(banner, |(_, rest)| rest);
    text.split(|letter: char| !letter.is_ascii_digit() && letter != '.')
        .find(|word| word.contains('.') && word.starts_with(|first: char| first.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::version_in;

    #[test]
    fn versions_are_found_in_each_banner() {
        assert_eq!(version_in("Debian clang version 22.1.8 (1~deb12u1)"), Some("22.1.8"));
        assert_eq!(version_in("LLVM (http://llvm.org/):\n  LLVM version 24.0.0git"), Some("24.0.0"));
        assert_eq!(version_in("Debian LLD 21.1.8 (compatible with GNU linkers)"), Some("21.1.8"));
        assert_eq!(version_in("rustc 1.95.0\nrelease: 1.95.0\nLLVM version: 22.1.2"), Some("22.1.2"));
        assert_eq!(version_in("no idea"), None);
    }
}
