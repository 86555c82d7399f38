//! Writing files whole or not at all, and telling contents apart.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::{Context, Result};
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

/// The start of the message for a file that could not be written.
pub fn unwritable(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Whether the file exists with exactly this content.
pub fn holds(path: &Path, content: &[u8]) -> bool {
    fs::metadata(path).is_ok_and(|file| file.len() == content.len() as u64)
        && fs::read(path).is_ok_and(|present| present == content)
}

/// Replaces the file in one step, unless it already has this content.
pub fn write_if_changed(path: &Path, content: &[u8]) -> Result<()> {
    if holds(path, content) {
        Ok(())
    } else {
        lv_file::replace(path, content).with_context(|| unwritable(path))
    }
}

/// Reads a file, naming it on failure.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}
