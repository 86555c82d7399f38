//! Keeping clear of `ulimit -v` and `ulimit -d`.
//!
//! Drivers, and the LLVM inside some, abort when an allocation fails. So under a limit each step that
//! allocates is refused unless there is room to spare.

use std::fs;

use crate::config::cores;
use crate::{Error, Result};

/// What loading the drivers maps.
pub const DRIVERS: u64 = 192 << 20;
/// What a driver may take for itself within one call, compiling a shader included.
const SPARE: u64 = 256 << 20;
/// A thread's stack and its `malloc` arena.
const THREAD: u64 = 72 << 20;

/// What a software device's threads map: one for each core, and a few more.
pub fn software_threads() -> u64 {
    (cores().min(32) as u64 + 2) * THREAD
}

/// Each limit that is set: the shell's name for it, its field of `/proc/self/status`, and its bytes.
fn limits() -> impl Iterator<Item = (&'static str, &'static str, u64)> {
    let both = [("-v", "VmSize:", libc::RLIMIT_AS), ("-d", "VmData:", libc::RLIMIT_DATA)];
    both.into_iter().filter_map(|(option, field, resource)| {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
        // SAFETY: the call writes only to `limit`.
        unsafe { libc::getrlimit(resource, &mut limit) };
        (limit.rlim_cur != libc::RLIM_INFINITY).then_some((option, field, limit.rlim_cur))
    })
}

pub fn is_limited() -> bool {
    limits().next().is_some()
}

/// Fails unless `bytes` more can be mapped, with room to spare.
pub fn require(bytes: u64) -> Result<()> {
    for (option, field, limit) in limits() {
        let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
        let used = status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().next());
        let used_kib: u64 = used.and_then(|number| number.parse().ok()).unwrap_or(0);
        let (needed, left) = (bytes + SPARE, limit.saturating_sub(used_kib << 10));
        if left < needed {
            return Err(Error::ProcessLimit { option, needed, left });
        }
    }
    Ok(())
}
