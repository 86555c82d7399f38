//! Devices, memory, pipelines and submissions.

mod adapter;
pub(crate) mod address_space;
mod calls;
mod commands;
mod context;
mod device;
mod disk_cache;
mod instance;
mod job;
mod memory;
mod pipelines;
mod second_llvm;
mod shaders;
mod shared;
mod span;
mod sync;

pub use adapter::list_devices;
pub use calls::calls_made;
pub use device::Device;
pub use job::{GROUP_SIZE, Job};
pub use memory::footprint;
pub use shaders::{Kernel, embedded_shaders};
pub use shared::{run, start_in_background};
pub use span::Span;
