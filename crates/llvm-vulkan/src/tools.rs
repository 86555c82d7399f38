//! Finding and running the LLVM tools that match the plugin.

use std::ffi::{OsStr, OsString};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::output::Missing;
use crate::plugin;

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
/// It may stand there too, or pose.
pub const DISTCC: &str = "distcc";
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
    /// against, then on `PATH`: with our version in its name, with another that has a plugin, or with none.
    pub fn find(self) -> Result<PathBuf, Missing> {
        let (name, major) = (self.name(), major(LLVM_VERSION));
        let versioned = format!("{name}-{major}");
        let chosen = variable("LV_LLVM_BIN").map(PathBuf::from);
        let folder = chosen.as_deref().unwrap_or(Path::new(LLVM_BIN));
        let of_another = || {
            let mut others = plugin::MAJORS.rev().filter(|other| plugin::exists_for(&other.to_string()));
            others.find_map(|other| on_path(format!("{name}-{other}")))
        };
        let search_path =
            || chosen.is_none().then(|| on_path(&versioned).or_else(of_another).or_else(|| on_path(name)))?;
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
    which::which_all(name).ok()?.find(|path| !is_stand_in(path) && !poses(path))
}

/// Whether the path leads to a program of this name.
pub fn leads_to(path: &Path, name: &str) -> bool {
    path.canonicalize().is_ok_and(|real| real.ends_with(name))
}

/// Whether the path leads to a compiler cache or to distcc.
pub fn poses(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| is_launcher(&real))
}

/// Whether this word of a command is a compiler cache or distcc.
pub fn is_launcher(word: &Path) -> bool {
    CACHES.iter().chain([&DISTCC]).any(|name| word.ends_with(name))
}

/// Whether a compiler's words, without its arguments, lead through a cache.
pub fn has_cache(program: &[OsString]) -> bool {
    program.iter().any(|word| CACHES.iter().any(|cache| runs(word, cache)))
}

/// Whether this word of a command starts the program of that name.
pub fn runs(word: &OsStr, name: &str) -> bool {
    Path::new(word).ends_with(name) || which::which(word).is_ok_and(|path| leads_to(&path, name))
}

/// How to make a build take a clang that has a plugin, where it takes `cc` and `c++`.
pub fn clang_cure() -> String {
    let has_clang =
        |major: &u32| plugin::exists_for(&major.to_string()) && on_path(format!("clang-{major}")).is_some();
    let own = major(LLVM_VERSION).parse().ok();
    match own.into_iter().chain(plugin::MAJORS.rev()).find(has_clang) {
        Some(major) => format!("set CC=clang-{major} CXX=clang++-{major}"),
        None => format!("install clang {}, and name it in CC and CXX", major(LLVM_VERSION)),
    }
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

/// A second command with the same words and variables.
pub fn copy_of(command: &Command) -> Command {
    let mut copy = Command::new(command.get_program());
    copy.args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => copy.env(name, value),
            None => copy.env_remove(name),
        };
    }
    copy
}

/// Runs the command, and returns only if it succeeded. Otherwise the process ends as the command did.
pub fn complete(command: &mut Command) -> Result<()> {
    let status = preferring_service(command).status().map_err(|error| not_started(command, &error))?;
    if let Some(signal) = status.signal() {
        // SAFETY: neither call touches memory, and nothing is left to do in this process.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
    if status.success() { Ok(()) } else { std::process::exit(status.code().unwrap_or(1)) }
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
