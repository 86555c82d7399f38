//! Where the work runs: the choice of a backend, the device [`service`], and the [`replay`] that compares the
//! backends. Nothing here needs LLVM.
//!
//! `lv-compute` exports the stable part of this crate.

pub mod calibration;
mod call;
mod choice;
mod error;
pub mod replay;
pub mod service;
pub mod solve;
mod statistics;

pub use call::DeviceCall;
pub use choice::{answer, chooses_own_device, warm_up};
pub use error::{Error, Result};
pub use statistics::Statistics;
