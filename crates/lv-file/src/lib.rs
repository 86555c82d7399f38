//! Replacing a file in one step, so that a reader finds the old content or the new and never a part.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// Gives the file this content, and creates the folders that lead to it.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    PendingFile::holding(path, content)?.commit()
}

/// A file on its way to its destination: removed when dropped, unless it was committed.
///
/// Its name is random, since a process id is not unique among containers that share a folder.
pub struct PendingFile {
    file: NamedTempFile,
    destination: PathBuf,
}

impl PendingFile {
    /// Creates an empty, hidden file beside `destination`, and the folders that lead there.
    pub fn beside(destination: &Path) -> io::Result<Self> {
        if destination.symlink_metadata().is_ok_and(|present| !present.is_file() && !present.is_symlink()) {
            return Err(io::Error::other("it is a folder or a device, not a file"));
        }
        let folder = destination.parent().ok_or(io::ErrorKind::InvalidInput)?;
        fs::create_dir_all(folder)?;
        // As for any new file, the umask takes its share of these.
        let file = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
        Ok(Self { file, destination: destination.to_owned() })
    }

    /// Writes `content` on its way to `destination`.
    pub fn holding(destination: &Path, content: &[u8]) -> io::Result<Self> {
        let pending = Self::beside(destination)?;
        pending.file.as_file().write_all(content)?;
        Ok(pending)
    }

    /// Where it is, for another program to read or replace.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Waits until the content is on the disk. Without this, a power cut can leave the destination blank.
    pub fn synced(self) -> io::Result<Self> {
        self.file.as_file().sync_all().map(|()| self)
    }

    /// Moves it into place.
    pub fn commit(self) -> io::Result<()> {
        self.file.persist(&self.destination).map(drop).map_err(|failure| failure.error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_pending_files_of_one_process_stay_apart() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("new/file");
        let (first, second) =
            (PendingFile::holding(&path, b"first")?, PendingFile::holding(&path, b"second")?);
        drop(PendingFile::beside(&path)?);
        first.commit()?;
        assert_eq!(fs::read(&path)?, b"first");
        second.commit()?;
        assert_eq!(fs::read(&path)?, b"second");
        assert_eq!(fs::read_dir(folder.path().join("new"))?.count(), 1);
        Ok(())
    }

    #[test]
    fn the_mode_is_that_of_any_new_file() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let (ours, plain) = (folder.path().join("ours"), folder.path().join("plain"));
        replace(&ours, b"")?;
        fs::write(&plain, b"")?;
        assert_eq!(ours.metadata()?.permissions(), plain.metadata()?.permissions());
        Ok(())
    }
}
