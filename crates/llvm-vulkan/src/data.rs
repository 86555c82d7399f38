//! The folders that the command makes for itself, each of which stays for as long as a build can name it.
//!
//! A folder lists its users: links to the installed files that it serves, named after each file's state.
//! An upgrade changes that state, and the first folder that the new version takes clears away the unused.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::{self, DirBuilder};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use rustix::fs::{StatVfsMountFlags, statvfs};
use rustix::process::geteuid;

use crate::files::Fingerprint;
use crate::install;

/// What a folder holds. Each kind has a subfolder of this name.
#[derive(Clone, Copy)]
pub enum Content {
    Added,
    Caches,
    Cargo,
    Compare,
    Distcc,
    Memos,
    Notices,
    Plugins,
}

const KINDS: [&str; 8] = ["added", "caches", "cargo", "compare", "distcc", "memos", "notices", "plugins"];
const USERS: &str = ".users";
/// What lists no user may be about to, or belong to a command that keeps no list.
const UNLISTED_LIFE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Who needs a folder.
#[derive(Clone, Copy)]
pub enum User<'a> {
    /// This file, until it changes.
    Version(&'a Path),
    /// Whatever has this path: builds record the folder's name, and outlive an upgrade.
    Installation(&'a Path),
}

impl<'a> User<'a> {
    fn file(self) -> &'a Path {
        let (Self::Version(file) | Self::Installation(file)) = self;
        file
    }

    fn name(self) -> String {
        let mut name = Fingerprint::default();
        name.add(self.file().as_os_str().as_bytes());
        if let Self::Version(file) = self {
            name.add_stamp(file);
        }
        name.finish()
    }
}

/// The root of such folders.
pub struct Store(PathBuf);

impl Store {
    /// The data folder.
    pub fn for_data() -> Result<Self> {
        let base = dirs::data_dir().filter(|base| base.is_absolute());
        Ok(Self(base.context("no place to unpack files: set HOME or XDG_DATA_HOME")?.join("llvm-vulkan")))
    }

    /// The same for libraries and scripts, unless it is mounted `noexec`.
    pub fn for_code() -> Result<Self> {
        let data = Self::for_data()?.0;
        if can_run_code(&data) {
            return Ok(Self(data));
        }
        let is_fit = |base: &PathBuf| base.is_absolute() && can_run_code(base);
        let shared = [Some(std::env::temp_dir()), Some("/var/tmp".into()), dirs::runtime_dir()];
        let own = dirs::cache_dir().filter(is_fit).map(|base| base.join("llvm-vulkan").join("code"));
        let found = own.or_else(|| shared.into_iter().flatten().filter(is_fit).find_map(private_folder_in));
        found.map(Self).with_context(|| {
            format!(
                "{} is mounted noexec, as are the cache and temporary folders: set XDG_DATA_HOME to a folder \
                 from which programs may run",
                data.display()
            )
        })
    }

    /// One for what need not last, where there is no data folder.
    pub fn temporary() -> Option<Self> {
        private_folder_in(std::env::temp_dir()).map(Self)
    }

    /// A folder's path. It need not exist.
    pub fn folder(&self, kind: Content, name: &str) -> PathBuf {
        self.0.join(KINDS[kind as usize]).join(name)
    }

    /// The same, kept from now on for this user. If that cannot be written, the caller's own write says why.
    pub fn keep(&self, kind: Content, name: &str, user: User) -> PathBuf {
        let folder = self.folder(kind, name);
        let entry = folder.join(USERS).join(user.name());
        let is_new = !entry.is_symlink()
            && fs::create_dir_all(folder.join(USERS)).and_then(|()| symlink(user.file(), entry)).is_ok();
        if is_new {
            KINDS.iter().for_each(|kind| prune(&self.0.join(kind)));
        }
        folder
    }

    /// The folder of a kind that this version of the command has to itself.
    pub fn own(&self, kind: Content) -> Result<PathBuf> {
        let executable = install::executable()?;
        let user = User::Version(&executable);
        Ok(self.keep(kind, &user.name(), user))
    }
}

/// Whether the system lets programs run from this path, which need not exist yet.
pub fn can_run_code(path: &Path) -> bool {
    let mount = path.ancestors().find_map(|path| statvfs(path).ok());
    mount.is_none_or(|mount| !mount.f_flag.contains(StatVfsMountFlags::NOEXEC))
}

/// Others can write to `base`, and must not choose the code that our compilers load.
fn private_folder_in(base: PathBuf) -> Option<PathBuf> {
    let owner = geteuid().as_raw();
    let path = base.join(format!("llvm-vulkan-code-{owner}"));
    _ = DirBuilder::new().mode(0o700).create(&path);
    let facts = path.symlink_metadata().ok()?;
    (facts.is_dir() && facts.uid() == owner && facts.mode() & 0o077 == 0).then_some(path)
}

fn children(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

fn file_of(entry: &Path) -> Option<PathBuf> {
    fs::read_link(entry).ok().filter(|file| file.exists())
}

fn is_still_installed(entry: &Path) -> bool {
    let Some(file) = file_of(entry) else { return false };
    [User::Version(&file), User::Installation(&file)].iter().any(|user| entry.ends_with(user.name()))
}

fn changed(path: &Path) -> Option<SystemTime> {
    path.symlink_metadata().and_then(|facts| facts.modified()).ok()
}

/// The names of the users that a build which began before an upgrade may still run: the last version that each
/// installed file had, and the last of those whose file is gone.
fn last_replaced<'a>(users: impl Iterator<Item = &'a PathBuf>) -> Vec<Option<&'a OsStr>> {
    let mut lapsed: Vec<_> = users.filter(|user| !is_still_installed(user)).collect();
    lapsed.sort_by_cached_key(|user| changed(user));
    let last: HashMap<_, _> = lapsed.into_iter().map(|user| (file_of(user), user.file_name())).collect();
    last.into_values().collect()
}

/// Removes the folders of one kind that have no user left.
fn prune(kind: &Path) {
    let folders: Vec<_> =
        children(kind).into_iter().map(|path| (children(&path.join(USERS)), path)).collect();
    let previous = last_replaced(folders.iter().flat_map(|(users, _)| users));
    for (users, path) in &folders {
        let (kept, lapsed): (Vec<_>, Vec<_>) =
            users.iter().partition(|user| previous.contains(&user.file_name()) || is_still_installed(user));
        let is_young =
            || changed(path).and_then(|time| time.elapsed().ok()).is_none_or(|age| age < UNLISTED_LIFE);
        // What `add-llvm` built from our own source serves us, whoever asked for it.
        if !kept.is_empty() || path.ends_with(install::SOURCE) || (users.is_empty() && is_young()) {
            lapsed.iter().for_each(|user| _ = fs::remove_file(user));
        } else {
            _ = fs::remove_dir_all(path).or_else(|_| fs::remove_file(path));
        }
    }
}
