//! The folder of a user's sockets, which nobody else can open.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::{env, path};

use rustix::fs::{FlockOperation, flock};
use rustix::io::Errno;
use rustix::process::geteuid;

/// What a socket's address can hold.
const MOST_ADDRESS_BYTES: usize = 107;

pub struct Folder {
    pub path: PathBuf,
    pub file: File,
}

impl Folder {
    /// `llvm-vulkan` in `$XDG_RUNTIME_DIR`, or else `llvm-vulkan-UID` among the temporary files.
    fn place() -> io::Result<PathBuf> {
        let user = geteuid().as_raw();
        // After `su`, the variable may still name another user's folder.
        let is_ours =
            |path: &PathBuf| path.is_absolute() && !path.metadata().is_ok_and(|base| base.uid() != user);
        match env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from).filter(is_ours) {
            Some(base) => Ok(base.join("llvm-vulkan")),
            None => {
                let base = env::var_os("TMPDIR").filter(|base| !base.is_empty()).unwrap_or("/tmp".into());
                path::absolute(Path::new(&base).join(format!("llvm-vulkan-{user}")))
            }
        }
    }

    /// The folder, if there is one.
    pub fn find() -> io::Result<Option<Self>> {
        let path = Self::place()?;
        if path.symlink_metadata().is_ok() { Self::open(path).map(Some) } else { Ok(None) }
    }

    pub fn find_or_create() -> io::Result<Self> {
        let path = Self::place()?;
        match DirBuilder::new().mode(0o700).create(&path) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(about(&path, &error)),
            _ => Self::open(path),
        }
    }

    fn open(path: PathBuf) -> io::Result<Self> {
        let opened =
            OpenOptions::new().read(true).custom_flags(libc::O_DIRECTORY | libc::O_NOFOLLOW).open(&path);
        let file = opened.map_err(|error| about(&path, &error))?;
        let facts = file.metadata()?;
        if facts.uid() != geteuid().as_raw() || facts.mode() & 0o077 != 0 {
            return Err(about(&path, &io::Error::other("it must be yours, and closed to others")));
        }
        Ok(Self { path, file })
    }

    /// The path by which this process reaches a socket, while the folder is open.
    pub fn address(&self, name: &str) -> PathBuf {
        let path = self.path.join(name);
        if path.as_os_str().len() <= MOST_ADDRESS_BYTES {
            return path;
        }
        format!("/proc/self/fd/{}/{name}", self.file.as_raw_fd()).into()
    }

    /// The names of its sockets, living or not.
    pub fn sockets(&self) -> io::Result<Vec<String>> {
        let entries = fs::read_dir(&self.path)?.flatten();
        let sockets = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_socket()));
        let mut names: Vec<_> = sockets.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort();
        Ok(names)
    }

    /// Takes the right to put a socket here or take one away, unless another process has it.
    pub fn try_lock(&self) -> io::Result<Option<Lock<'_>>> {
        match flock(&self.file, FlockOperation::NonBlockingLockExclusive) {
            Ok(()) => Ok(Some(Lock(self.file.as_fd()))),
            Err(Errno::WOULDBLOCK) => Ok(None),
            Err(error) => Err(about(&self.path, &error.into())),
        }
    }
}

/// It belongs to the open folder, so a process that is sent the folder holds it too, and either can end it.
pub struct Lock<'a>(pub BorrowedFd<'a>);

impl Drop for Lock<'_> {
    fn drop(&mut self) {
        _ = flock(self.0, FlockOperation::Unlock);
    }
}

fn about(path: &Path, error: &io::Error) -> io::Error {
    let cure = "XDG_RUNTIME_DIR chooses another place";
    io::Error::other(format!("cannot use the folder {}: {error}; {cure}", path.display()))
}
