//! The process's cached devices, and what `fork` and `exit` mean for them.
//!
//! A cached device is closed only once it is lost: some drivers crash when torn down from exit handlers.

use std::cell::RefCell;
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, JoinHandle};

use super::device::Device;
use super::job::Job;
use super::sync::{claim_process, lock};
use crate::{Config, Error, Result, Statistics};

type Slot = OnceLock<Result<Arc<Device>>>;

static SLOTS: Mutex<Vec<(Config, Arc<Slot>)>> = Mutex::new(Vec::new());

fn is_lost(slot: &Slot) -> bool {
    match slot.get() {
        Some(Ok(device)) => device.context.calls.is_lost(),
        Some(Err(error)) => *error == Error::DeviceLost,
        None => false,
    }
}

/// The slot for `config`, and whether this call made it. A lost device goes with the last job that has it.
fn slot(config: &Config) -> Result<(Arc<Slot>, bool)> {
    claim_process()?;
    let mut slots = lock(&SLOTS);
    slots.retain(|(_, slot)| !is_lost(slot));
    if let Some((_, slot)) = slots.iter().find(|(known, _)| known.opens_same_device(config)) {
        return Ok((slot.clone(), false));
    }
    let slot = Arc::<Slot>::default();
    slots.push((config.clone(), slot.clone()));
    Ok((slot, true))
}

impl Device {
    /// The process's device for `config`, opened on first use and again after a loss. Any other failure to open is
    /// cached too.
    pub fn shared(config: &Config) -> Result<Arc<Self>> {
        slot(config)?.0.get_or_init(|| Self::open(config).map(Arc::new)).clone()
    }
}

/// Runs `work` on the [shared](Device::shared) device, as [`Device::run`] does. If that is lost, a new one gets
/// one more try.
pub fn run<T>(config: &Config, mut work: impl FnMut(&mut Job) -> Result<T>) -> Result<(T, Statistics)> {
    let mut attempt = || Device::shared(config)?.run(config, &mut work);
    match attempt() {
        Err(Error::DeviceLost) => attempt(),
        outcome => outcome,
    }
}

/// Opens the [shared](Device::shared) device on another thread, unless that has begun already.
///
/// A failure is reported by the first job. The calling thread waits for the start when it ends.
pub fn start_in_background(config: &Config) {
    let Ok((slot, true)) = slot(config) else { return };
    let config = config.clone();
    let start = move || _ = slot.get_or_init(|| Device::open(&config).map(Arc::new));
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
