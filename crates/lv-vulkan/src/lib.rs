//! The Vulkan backend: a small compute runtime, and the kernels that run on it.
//!
//! All work happens inside [`run`], which lends a [`Job`] on the process's cached device. A job
//! owns buffers of `u32` words, records commands that take effect in order, and submits them together.
//!
//! ```
//! use lv_vulkan::{Config, Kernel};
//!
//! let (numbers, statistics) = lv_vulkan::run(&Config::default(), |job| {
//!     let numbers = job.buffer(3)?;
//!     job.for_each(Kernel::named("library/iota"), &[numbers], &[3], 3)?;
//!     job.fetch(&[numbers])?;
//!     Ok(job.words(numbers)?.to_vec())
//! })?;
//! assert_eq!(numbers, [0, 1, 2]);
//! assert_eq!(statistics.submissions, 1);
//! # Ok::<(), lv_vulkan::Error>(())
//! ```

mod config;
mod device_info;
mod error;
pub mod kernels;
mod lavapipe;
mod runtime;
mod solver;
mod statistics;

pub use config::{Config, cache_folder};
pub use device_info::{DeviceInfo, DeviceType};
pub use error::{Error, Result};
pub use runtime::{
    Device, GROUP_SIZE, Job, Kernel, Span, calls_made, embedded_shaders, footprint, list_devices, run,
    start_in_background,
};
#[doc(hidden)]
pub use solver::Twin;
pub use solver::solve;
pub use statistics::Statistics;
