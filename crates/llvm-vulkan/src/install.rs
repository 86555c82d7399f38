//! Where the command's own files are.

use std::io::ErrorKind;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::tools::Missing;

/// The links that belong beside the command. CMake derives the archiver's name from the compiler's.
const LINKS: [&str; 3] = include!("links.in");

/// The running executable.
pub fn executable() -> Result<PathBuf> {
    std::env::current_exe().context("cannot find the running executable; is /proc mounted?")
}

/// Completes a `cargo install`, which makes no links and cannot name an executable `c++`.
/// A folder that we may not write to is no error: only the one-word forms are then missing.
pub fn add_missing_links() {
    let Ok(command) = executable() else { return };
    let is_installed = command.ends_with("llvm-vulkan") && command.with_file_name("llvm-vulkan-cc").exists();
    if is_installed {
        for name in LINKS {
            let _ = symlink("llvm-vulkan", command.with_file_name(name));
        }
    }
}

/// Makes a link to the running executable, and the folders that lead there, unless the name is taken.
pub fn link_to_command(link: &Path) -> Result<()> {
    link.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    match symlink(executable()?, link) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
        result => Ok(result?),
    }
}

/// The executable behind `build`, the only one that links LLVM.
pub fn builder() -> Result<PathBuf> {
    let path = executable()?.with_file_name("llvm-vulkan-build");
    if !path.exists() {
        let cure = "install it in one folder with llvm-vulkan";
        return Err(Missing(format!("cannot find {}: {cure}", path.display())).into());
    }
    Ok(path)
}

/// The folder for files that the command unpacks for itself. It is safe to delete between builds.
pub fn data_folder() -> Result<PathBuf> {
    let absolute = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let base = absolute("XDG_DATA_HOME").or_else(|| Some(absolute("HOME")?.join(".local/share")));
    Ok(base.context("no place to unpack files: set HOME or XDG_DATA_HOME")?.join("llvm-vulkan"))
}
