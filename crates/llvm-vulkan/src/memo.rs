//! Remembering what is slow to learn about a file, since the command runs once for each compilation.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::Result;

use crate::data::{Content, Store};
use crate::files::Fingerprint;

/// A file changed again within this time may show the same times, on a coarse clock.
const SETTLING: Duration = Duration::from_secs(2);

static FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| Store::for_data().ok()?.own(Content::Memos).ok());

/// Whether there is a place for answers.
pub fn can_remember() -> bool {
    FOLDER.as_ref().is_some_and(|folder| rustix::fs::access(folder, rustix::fs::Access::WRITE_OK).is_ok())
}

/// What `ask` said to this question when the file was as it is now. Without a data folder it always asks.
pub fn remembered(file: &Path, question: &str, ask: impl FnOnce() -> Result<String>) -> Result<String> {
    let (Ok(state), Some(folder)) = (file.metadata(), &*FOLDER) else { return ask() };
    let stamp = (state.ino(), state.size(), state.mtime(), state.ctime(), state.ctime_nsec());
    let key = Fingerprint::default()
        .add(question)
        .add(file.as_os_str().as_bytes())
        .add(format!("{stamp:?}"))
        .finish();
    let memo = folder.join(&key);
    // The key closes the answer, so that a memo that was cut short or blanked is passed over.
    if let Some(answer) = std::fs::read_to_string(&memo).unwrap_or_default().strip_suffix(&key) {
        return Ok(answer.to_owned());
    }
    let changed = UNIX_EPOCH + Duration::from_secs(state.ctime().unsigned_abs());
    let has_settled = changed.elapsed().is_ok_and(|age| age > SETTLING);
    let answer = ask()?;
    if has_settled {
        let _ = lv_file::replace(&memo, format!("{answer}{key}").as_bytes());
    }
    Ok(answer)
}
