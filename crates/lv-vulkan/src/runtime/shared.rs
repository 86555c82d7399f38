//! The process's cached devices, and what `fork` and `exit` mean for them.
//!
//! A cached device is never closed: some drivers crash when torn down from exit handlers.

use std::cell::RefCell;
use std::sync::{Mutex, OnceLock};
use std::thread::{self, JoinHandle};

use super::device::Device;
use super::job::Job;
use super::sync::{claim_process, lock};
use crate::{Config, Error, Result, Statistics};

type Slot = OnceLock<Result<Device>>;

static SLOTS: Mutex<Vec<(Config, &'static Slot)>> = Mutex::new(Vec::new());

/// The slot for `config`, and whether this call made it.
fn slot(config: &Config) -> Result<(&'static Slot, bool)> {
    claim_process()?;
    let mut slots = lock(&SLOTS);
    if let Some(&(_, slot)) = slots.iter().find(|(known, _)| known.opens_same_device(config)) {
        return Ok((slot, false));
    }
    let slot = Box::leak(Box::default());
    slots.push((config.clone(), slot));
    Ok((slot, true))
}

impl Device {
    /// The process's device for `config`, opened on first use. A failure to open is cached too.
    pub fn shared(config: &Config) -> Result<&'static Self> {
        slot(config)?.0.get_or_init(|| Self::open(config)).as_ref().map_err(Error::clone)
    }
}

/// Runs `work` on the [shared](Device::shared) device, as [`Device::run`] does.
pub fn run<T>(config: &Config, work: impl FnMut(&mut Job) -> Result<T>) -> Result<(T, Statistics)> {
    Device::shared(config)?.run(config, work)
}

/// Opens the [shared](Device::shared) device on another thread, unless that has begun already.
///
/// A failure is reported by the first job. The calling thread waits for the start when it ends.
pub fn start_in_background(config: &Config) {
    let Ok((slot, true)) = slot(config) else { return };
    let config = config.clone();
    let start = move || _ = slot.get_or_init(|| Device::open(&config));
    // Without a thread, the first job opens the device.
    if let Ok(thread) = thread::Builder::new().name("lv-vulkan-start".into()).spawn(start) {
        let starter = Starter(Some(thread));
        _ = STARTERS.try_with(|starters| starters.borrow_mut().push(starter));
    }
}

thread_local! {
    /// `exit` runs thread-local destructors before any exit handler, so joining here keeps it from
    /// destroying a driver that is still starting. An exit handler of ours would run after the
    /// driver's. A pending destructor also keeps `dlclose` from unmapping the running thread's code.
    static STARTERS: RefCell<Vec<Starter>> = const { RefCell::new(Vec::new()) };
}

struct Starter(Option<JoinHandle<()>>);

impl Drop for Starter {
    fn drop(&mut self) {
        match self.0.take() {
            Some(thread) if claim_process().is_ok() => _ = thread.join(),
            // After a fork the handle names a thread of the parent.
            other => std::mem::forget(other),
        }
    }
}
