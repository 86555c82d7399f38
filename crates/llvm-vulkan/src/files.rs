//! Writing files whole or not at all, and telling contents apart.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use anyhow::{Context, Result};
use lv_file::PendingFile;
use lv_settings::{Entry, Settings};
use xxhash_rust::xxh3::Xxh3;

/// The settings that say where and how the work is done, or watched. Any other may change the output.
#[rustfmt::skip]
const NEUTRAL: &[&str] = &[
    "LV_AUTO_ENABLE", "LV_BACKEND", "LV_DEVICE", "LV_DEVICE_NAME", "LV_DUMP_DIR", "LV_FAST_PATHS",
    "LV_MEMORY_LIMIT_BYTES", "LV_MIN_ITEMS", "LV_SERVICE", "LV_TEST_DEVICE", "LV_THREADS", "LV_TIMESTAMPS",
    "LV_TRACE", "LV_TRACE_FILE", "LV_VALIDATION", "LV_VERIFY",
];

fn shaping(settings: &Settings) -> impl Iterator<Item = Entry> {
    settings.listing().into_iter().filter(|entry| !NEUTRAL.contains(&entry.variable))
}

/// The variables that may change the output.
pub fn shaping_variables(settings: &Settings) -> Vec<String> {
    shaping(settings).map(|entry| entry.variable.to_owned()).collect()
}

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

    /// Adds the value in force of every setting that may change the output.
    pub fn add_settings(&mut self, settings: &Settings) -> &mut Self {
        for entry in shaping(settings) {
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

/// The same for a file that can be run by whoever can read it.
pub fn write_script(path: &Path, text: &str) -> Result<()> {
    let write = || {
        let pending = PendingFile::holding(path, text.as_bytes())?;
        let mode = fs::metadata(pending.path())?.mode();
        fs::set_permissions(pending.path(), fs::Permissions::from_mode(mode | (mode & 0o444) >> 2))?;
        pending.commit()
    };
    if holds(path, text.as_bytes()) { Ok(()) } else { write().with_context(|| unwritable(path)) }
}

/// The word as a shell must be given it.
pub fn quoted(word: impl AsRef<OsStr>) -> String {
    let word = word.as_ref().to_string_lossy();
    // Only a zero byte cannot be quoted, and no path or argument has one.
    shlex::try_quote(&word).unwrap_or_default().into_owned()
}

/// Reads a file, naming it on failure.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}
