//! The build folder's memory: which files we made, and from what.
//!
//! The file is a header, then for each output its recipe's fingerprint, a space, its content's
//! fingerprint, a space, its path and a zero byte. The content is checked too, so an interrupted build or
//! an edited output costs a rebuild and never gives a stale program. A build appends each output's record as
//! it goes, so a later record of a path replaces an earlier one, and the last may have been cut short.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::fs;
use std::io::{ErrorKind, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use lv_command::files::{self, Fingerprint};

/// The file's name, which also marks a folder as a build folder.
pub const FILE: &str = ".llvm-vulkan-build";
const HEADER: &[u8] = b"llvm-vulkan build 1\n";
/// The name under which the program is recorded. No input's output is hidden, so none has it.
const PROGRAM: &str = ".program";

#[derive(PartialEq, Eq)]
struct Record {
    recipe: String,
    content: String,
}

impl Record {
    fn of(recipe: &str, content: &[u8]) -> Self {
        Self { recipe: recipe.to_owned(), content: Fingerprint::default().add(content).finish() }
    }

    fn encode(&self, name: &Path) -> Vec<u8> {
        [format!("{} {} ", self.recipe, self.content).as_bytes(), name.as_os_str().as_bytes(), b"\0"].concat()
    }
}

/// A build folder.
pub struct Manifest {
    folder: PathBuf,
    records: Mutex<BTreeMap<PathBuf, Record>>,
}

impl Manifest {
    /// Reads what the folder remembers, which is nothing if it is new.
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let text = if path.exists() { files::read(&path)? } else { HEADER.to_vec() };
        let records = parse(&text).with_context(|| {
            format!(
                "{} is damaged, or from a newer llvm-vulkan: delete the folder that holds it",
                path.display()
            )
        })?;
        Ok(Self { folder: folder.to_owned(), records: Mutex::new(records) })
    }

    /// Where an output is.
    pub fn path(&self, name: &Path) -> PathBuf {
        self.folder.join(name)
    }

    /// Whether the output was made by this recipe, and is still as it was made.
    pub fn is_current(&self, name: &Path, recipe: &str) -> bool {
        self.matches(name, &self.path(name), recipe)
    }

    /// The same for the program.
    pub fn program_is_current(&self, program: &Path, recipe: &str) -> bool {
        self.matches(Path::new(PROGRAM), program, recipe)
    }

    fn matches(&self, name: &Path, path: &Path, recipe: &str) -> bool {
        let present = fs::read(path).map(|content| Record::of(recipe, &content));
        present.is_ok_and(|present| self.records().get(name) == Some(&present))
    }

    /// Writes an output, unless it already has this content, and records it at once.
    pub fn store(&self, name: &Path, recipe: &str, content: &[u8]) -> Result<()> {
        files::write_if_changed(&self.path(name), content)?;
        let (record, path) = (Record::of(recipe, content), self.folder.join(FILE));
        let entry = record.encode(name);
        let mut records = self.records();
        records.insert(name.to_owned(), record);
        let appended =
            fs::File::options().append(true).open(&path).and_then(|mut file| file.write_all(&entry));
        appended.with_context(|| files::unwritable(&path))
    }

    /// Records the program.
    pub fn record_program(&self, recipe: &str, content: &[u8]) {
        self.records().insert(PROGRAM.into(), Record::of(recipe, content));
    }

    /// Removes the outputs that are not named, as those of deleted inputs are not.
    pub fn remove_all_but(&self, kept: &HashSet<PathBuf>) -> Result<()> {
        let mut records = self.records();
        let is_stale = |name: &&PathBuf| !kept.contains(*name) && *name != Path::new(PROGRAM);
        for name in records.keys().filter(is_stale).cloned().collect::<Vec<_>>() {
            remove(&self.path(&name))?;
            records.remove(&name);
            for folder in name.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty()) {
                let _ = fs::remove_dir(self.path(folder));
            }
        }
        Ok(())
    }

    /// Removes what we made, and nothing else: a folder that holds other files stays.
    pub fn clean(&self, program: &Path) -> Result<()> {
        self.remove_all_but(&HashSet::new())?;
        let made = self.records().remove(Path::new(PROGRAM));
        if made.is_some_and(|made| fs::read(program).is_ok_and(|now| Record::of(&made.recipe, &now) == made))
        {
            remove(program)?;
        }
        remove(&self.folder.join(FILE))?;
        let _ = fs::remove_dir(&self.folder);
        Ok(())
    }

    /// Writes the records to the folder.
    pub fn save(&self) -> Result<()> {
        let mut text = HEADER.to_vec();
        text.extend(self.records().iter().flat_map(|(name, record)| record.encode(name)));
        files::write_if_changed(&self.folder.join(FILE), &text)
    }

    fn records(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Record>> {
        self.records.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn parse(text: &[u8]) -> Option<BTreeMap<PathBuf, Record>> {
    let record = |line: &[u8]| {
        let mut fields = line.splitn(3, |&byte| byte == b' ');
        let mut fingerprint = || String::from_utf8(fields.next()?.to_vec()).ok();
        let record = Record { recipe: fingerprint()?, content: fingerprint()? };
        let name = PathBuf::from(OsStr::from_bytes(fields.next()?));
        // We delete these files, so none may lie outside the folder.
        name.components().all(|part| matches!(part, Component::Normal(_))).then_some(())?;
        Some((name, record))
    };
    let lines = text.strip_prefix(HEADER)?.split_inclusive(|&byte| byte == 0);
    lines.filter_map(|line| line.strip_suffix(b"\0")).map(record).collect()
}

fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result.with_context(|| format!("cannot remove {}", path.display())),
    }
}
