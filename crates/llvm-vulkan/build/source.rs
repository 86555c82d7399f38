//! The source that travels inside the command, from which `add-llvm` builds the plugin again.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The workspace's files and folders that hold it.
pub const PARTS: [&str; 4] = ["Cargo.toml", "Cargo.lock", "crates", "shaders"];
/// What the project writes. Without a repository, nothing else tells its files from strays.
const EXTENSIONS: [&str; 11] = ["c", "comp", "cpp", "glsl", "h", "in", "lock", "md", "rs", "toml", "txt"];

/// A tar archive of it. The same source gives the same bytes.
pub fn archive(workspace: &Path) -> io::Result<Vec<u8>> {
    let mut names = tracked(workspace).map_or_else(|| recognized(workspace), Ok)?;
    names.sort();
    names.dedup();
    let mut archive = tar::Builder::new(Vec::new());
    archive.mode(tar::HeaderMode::Deterministic);
    // A tracked file may have been deleted.
    for name in names.iter().filter(|name| workspace.join(name).is_file()) {
        archive.append_path_with_name(workspace.join(name), name)?;
    }
    archive.into_inner()
}

fn tracked(workspace: &Path) -> Option<Vec<PathBuf>> {
    let mut git = Command::new("git");
    let listing = git.args(["ls-files", "-z", "--"]).args(PARTS).current_dir(workspace).output().ok()?.stdout;
    let names: Vec<PathBuf> =
        listing.split(|&byte| byte == 0).map(|name| OsStr::from_bytes(name).into()).collect();
    // The workspace may lie in another project's repository.
    names.contains(&PARTS[0].into()).then_some(names)
}

fn recognized(workspace: &Path) -> io::Result<Vec<PathBuf>> {
    let is_ours = |entry: &walkdir::DirEntry| {
        !entry.file_name().as_bytes().starts_with(b".") && !entry.path().join("CACHEDIR.TAG").exists()
    };
    let mut names = Vec::new();
    for part in PARTS {
        for entry in walkdir::WalkDir::new(workspace.join(part)).into_iter().filter_entry(is_ours) {
            let path = entry?.into_path();
            if path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known)) {
                names.push(path.strip_prefix(workspace).map_err(io::Error::other)?.to_owned());
            }
        }
    }
    Ok(names)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn names_in(workspace: &Path) -> io::Result<Vec<String>> {
        let bytes = archive(workspace)?;
        tar::Archive::new(&bytes[..])
            .entries()?
            .map(|entry| Ok(entry?.path()?.display().to_string()))
            .collect()
    }

    #[test]
    fn strays_stay_out_with_and_without_a_repository() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let workspace = folder.path();
        let write = |name: &str| {
            let path = workspace.join(name);
            fs::create_dir_all(path.parent().unwrap_or(workspace)).and_then(|()| fs::write(path, ""))
        };
        let git = |words: &[&str]| Command::new("git").args(words).current_dir(workspace).output();
        let own = ["Cargo.lock", "Cargo.toml", "crates/a/lib.rs", "shaders/a.comp"];
        let strays =
            ["crates/a/lib.rs.orig", "crates/a/core", "crates/a/target/CACHEDIR.TAG", "crates/a/target/b.rs"];
        own.into_iter().chain(strays).try_for_each(write)?;
        assert_eq!(names_in(workspace)?, own);
        git(&["init"])?;
        git(&[&["add"][..], &own].concat())?;
        write("crates/a/private.txt")?;
        fs::remove_file(workspace.join(own[3]))?;
        assert_eq!(names_in(workspace)?, own[..3]);
        Ok(())
    }

    #[test]
    fn no_tracked_file_needs_the_repository() -> io::Result<()> {
        let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let found = recognized(&workspace)?;
        let mut lost = tracked(&workspace).unwrap_or_default();
        lost.retain(|name| workspace.join(name).is_file() && !found.contains(name));
        assert!(lost.is_empty(), "add the extensions of {lost:?}");
        Ok(())
    }
}
