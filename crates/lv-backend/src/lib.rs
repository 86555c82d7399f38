//! Which backend answers a call, and what happens when it cannot.
//!
//! `lv-compute` exports the stable part of this crate.

pub mod calibration;
mod choice;
mod device;
mod error;
pub mod solve;
mod statistics;

pub use choice::{answer, chooses_own_device, warm_up};
pub use device::Device;
pub use error::{Error, Result};
pub use statistics::Statistics;
