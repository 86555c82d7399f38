//! The process's cached devices, and what `fork` and `exit` mean for them.
//!
//! A cached device is never closed: some drivers crash when torn down from exit handlers.

use std::cell::RefCell;
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, JoinHandle};

use super::device::Device;
use super::job::Job;
use super::shaders::Kernel;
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
    start_with_kernels(config, 0, |_| Vec::new());
}

/// The same, and then makes the pipelines of `kernels`, which bind `buffers` buffers.
pub fn start_with_kernels(
    config: &Config,
    buffers: usize,
    kernels: impl Fn(&Job) -> Vec<Kernel> + Send + 'static,
) {
    let Ok((slot, true)) = slot(config) else { return };
    let (config, wanted) = (config.clone(), Arc::new(()));
    let still_wanted = Arc::downgrade(&wanted);
    let start = move || {
        // An injected fault must meet the same call in every run.
        let (Ok(device), None) = (slot.get_or_init(|| Device::open(&config)), config.simulation.fault) else {
            return;
        };
        let Ok((kernels, _)) = device.run(&config, |job| Ok(kernels(job))) else { return };
        for kernel in kernels.into_iter().take_while(|_| still_wanted.strong_count() > 0) {
            _ = device.pipelines.get(kernel, buffers);
        }
    };
    // Without a thread, the first job opens the device.
    if let Ok(thread) = thread::Builder::new().name("lv-vulkan-start".into()).spawn(start) {
        let starter = Starter(Some((thread, wanted)));
        _ = STARTERS.try_with(|starters| starters.borrow_mut().push(starter));
    }
}

thread_local! {
    /// `exit` runs thread-local destructors before any exit handler, so joining here keeps it from
    /// destroying a driver that is still starting. An exit handler of ours would run after the
    /// driver's. A pending destructor also keeps `dlclose` from unmapping the running thread's code.
    static STARTERS: RefCell<Vec<Starter>> = const { RefCell::new(Vec::new()) };
}

/// The thread, and a token without which it begins no further pipeline.
struct Starter(Option<(JoinHandle<()>, Arc<()>)>);

impl Drop for Starter {
    fn drop(&mut self) {
        match self.0.take() {
            Some((thread, wanted)) if claim_process().is_ok() => {
                drop(wanted);
                _ = thread.join();
            }
            // After a fork the handle names a thread of the parent.
            other => std::mem::forget(other),
        }
    }
}
