//! Devices, memory, pipelines and submissions. All of the crate's `unsafe` code is here.

mod adapter;
mod calls;
mod commands;
mod device;
mod disk_cache;
mod instance;
mod job;
mod memory;
mod pipelines;
mod shaders;
mod shared;
mod span;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use adapter::{DeviceInfo, DeviceType, list_devices};
pub use device::Device;
pub use job::{GROUP_SIZE, Job};
pub use memory::footprint;
pub use shaders::{Kernel, embedded_shaders};
pub(crate) use shared::start_with_kernels;
pub use shared::{run, start_in_background};
pub use span::Span;

/// No caller's code runs under the runtime's mutexes, so a panic elsewhere leaves their data whole.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
