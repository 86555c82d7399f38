//! Where the command's own files are.

use std::io::ErrorKind;
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

use crate::output::Missing;
use crate::tools::{LLVM_BIN, LLVM_VERSION, major, output_of};

/// A hash of the source that the command was built from.
pub const SOURCE: &str = env!("BUILT_SOURCE");

/// The links that belong beside the command. CMake derives the archiver's name from the compiler's.
const LINKS: [&str; 3] = include!("links.in");

/// What travels inside the executable, since `cargo install` installs nothing else.
#[derive(Clone, Copy)]
pub struct Embedded {
    /// The plugin that was built with it.
    pub plugin: &'static [u8],
    /// A tar archive of the workspace.
    pub source: &'static [u8],
}

/// The running executable.
pub fn executable() -> Result<PathBuf> {
    std::env::current_exe().context("cannot find the running executable; is /proc mounted?")
}

/// Becomes the `llvm-vulkan` beside the running executable, under the one-word form `name`.
pub fn run_as(name: &str) -> ExitCode {
    let command = std::env::current_exe().unwrap_or_default().with_file_name("llvm-vulkan");
    let error = Command::new(&command).arg0(name).args(std::env::args_os().skip(1)).exec();
    eprintln!("{name}: error: cannot run {}: {error}; install both in one folder", command.display());
    ExitCode::from(127)
}

/// Completes a `cargo install`, which makes no links and cannot name an executable `c++`.
/// A folder that we may not write to is no error: only the one-word forms are then missing.
pub(crate) fn add_missing_links() {
    let Ok(command) = executable() else { return };
    let is_installed = command.ends_with("llvm-vulkan") && command.with_file_name("llvm-vulkan-cc").exists();
    if is_installed {
        for name in LINKS {
            let _ = symlink("llvm-vulkan", command.with_file_name(name));
        }
    }
}

/// Makes a link, and the folders that lead there, unless the name is taken.
pub(crate) fn link(target: &Path, link: &Path) -> Result<()> {
    match link.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| symlink(target, link)) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists && link.is_symlink() => Ok(()),
        result => result.with_context(|| format!("cannot create {}", link.display())),
    }
}

/// The variable that tells the builder which plugin its clang is to load.
pub const BUILDERS_PLUGIN: &str = "LLVM_VULKAN_BUILDERS_PLUGIN";

/// The executable behind `build`, the only one that links LLVM.
pub(crate) fn builder() -> Result<PathBuf> {
    let path = executable()?.with_file_name("llvm-vulkan-build");
    if !path.exists() {
        let cure = "install it in one folder with llvm-vulkan";
        return Err(Missing(format!("cannot find {}: {cure}", path.display())).into());
    }
    // An archive may be unpacked where its own LLVM is not installed.
    if !Path::new(LLVM_BIN).is_dir() {
        let libraries =
            output_of(Command::new(&path).env("LD_TRACE_LOADED_OBJECTS", "1")).unwrap_or_default();
        if libraries.lines().any(|line| line.contains("libLLVM") && line.ends_with("not found")) {
            let major = major(LLVM_VERSION);
            let cure = format!("install it (on Debian, the package libllvm{major})");
            return Err(Missing(format!("`build` needs the library of LLVM {major}: {cure}")).into());
        }
    }
    Ok(path)
}
