//! Locks, and what `fork` means for them.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Error, Result};

/// No caller's code runs under the runtime's mutexes, so a panic elsewhere leaves their data whole.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Fails in the child of a process that has used Vulkan: the driver's threads did not come along.
///
/// This must come before any lock, which a thread of the parent may have held at the fork.
pub fn claim_process() -> Result<()> {
    static OWNER: AtomicU32 = AtomicU32::new(0);
    let this = std::process::id();
    match OWNER.compare_exchange(0, this, Ordering::Relaxed, Ordering::Relaxed) {
        Err(owner) if owner != this => Err(Error::Forked),
        _ => Ok(()),
    }
}
