//! The service's place in the folder.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::service::channel::Listener;
use crate::service::folder::Folder;

pub struct Socket {
    path: PathBuf,
    /// The listener keeps this number from being used again.
    inode: u64,
}

impl Socket {
    /// Takes the place of whatever has this name. The folder must be locked.
    pub fn bind(folder: &Folder, name: &str) -> io::Result<(Self, Listener)> {
        let path = folder.path.join(name);
        _ = fs::remove_file(&path);
        let listener = Listener::bind(&folder.address(name))?;
        Ok((Self { inode: inode(&path)?, path }, listener))
    }

    /// Whether compilers can still find it.
    pub fn is_in_place(&self) -> bool {
        inode(&self.path).is_ok_and(|inode| inode == self.inode)
    }

    /// Lets no more compilers find it, and leaves a successor's alone.
    pub fn withdraw(&self) {
        if self.is_in_place() {
            _ = fs::remove_file(&self.path);
        }
    }
}

fn inode(path: &Path) -> io::Result<u64> {
    Ok(path.symlink_metadata()?.ino())
}
