//! Writing files whole or not at all, and telling contents apart.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xxhash_rust::xxh3::Xxh3;

/// A hash of everything that an output depends on.
#[derive(Clone, Default)]
pub struct Fingerprint(Xxh3);

impl Fingerprint {
    /// Adds one part. Its borders count: `ab`, `c` differs from `a`, `bc`.
    pub fn add(&mut self, part: impl AsRef<[u8]>) -> &mut Self {
        self.0.update(&part.as_ref().len().to_le_bytes());
        self.0.update(part.as_ref());
        self
    }

    /// Adds a file's size and time of change, for those too large to read.
    pub fn add_stamp(&mut self, path: &Path) -> &mut Self {
        let stamp = fs::metadata(path).map(|file| (file.size(), file.mtime(), file.mtime_nsec())).ok();
        self.add(format!("{stamp:?}"))
    }

    /// Adds the value in force of every setting.
    pub fn add_settings(&mut self, settings: &lv_compute::settings::Settings) -> &mut Self {
        for entry in settings.listing() {
            self.add(entry.variable).add(entry.value);
        }
        self
    }

    /// The hash, as 32 hexadecimal digits.
    pub fn finish(&self) -> String {
        format!("{:032x}", self.0.digest128())
    }
}

/// A file on its way to its destination: removed when dropped, unless it was committed.
pub struct Draft {
    path: PathBuf,
    destination: PathBuf,
}

impl Draft {
    /// Picks a name beside `destination`, and creates the folders that lead there.
    pub fn beside(destination: &Path) -> Result<Self> {
        let name =
            destination.file_name().with_context(|| format!("{} names no file", destination.display()))?;
        ensure!(
            destination
                .symlink_metadata()
                .ok()
                .is_none_or(|present| present.is_file() || present.is_symlink()),
            "cannot write {}: it is a folder or a device, not a file",
            destination.display()
        );
        if let Some(folder) = destination.parent() {
            fs::create_dir_all(folder)
                .with_context(|| format!("cannot create the folder {}", folder.display()))?;
        }
        let mut hidden = OsString::from(format!(".{}.", std::process::id()));
        hidden.push(name);
        Ok(Self { path: destination.with_file_name(hidden), destination: destination.to_owned() })
    }

    /// Where to write.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes `content` as a draft of `destination`.
    pub fn holding(destination: &Path, content: &[u8]) -> Result<Self> {
        let draft = Self::beside(destination)?;
        fs::write(&draft.path, content).with_context(|| draft.failure())?;
        Ok(draft)
    }

    /// Moves the draft into place.
    pub fn commit(self) -> Result<()> {
        fs::rename(&self.path, &self.destination).with_context(|| self.failure())
    }

    fn failure(&self) -> String {
        format!("cannot write {}", self.destination.display())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// Whether the file exists with exactly this content.
pub fn holds(path: &Path, content: &[u8]) -> bool {
    fs::metadata(path).is_ok_and(|file| file.len() == content.len() as u64)
        && fs::read(path).is_ok_and(|present| present == content)
}

/// Replaces the file in one step, unless it already has this content.
pub fn write_if_changed(path: &Path, content: &[u8]) -> Result<()> {
    if holds(path, content) { Ok(()) } else { Draft::holding(path, content)?.commit() }
}

/// Reads a file, naming it on failure.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}
