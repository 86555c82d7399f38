//! The device service: one process that holds a device and its pipelines for all of a user's compilers.
//!
//! A [`Session`] is the compiler's side, and starts the service when there is none. The service's program is
//! the plugin itself, which the dynamic loader runs from `lv_service_entry`. `docs/use/service.md` has the rest.

mod channel;
mod client;
mod folder;
mod memory;
mod reply;
mod round;
mod server;

pub use client::{Session, Status, is_available, list, stop, stop_all};

/// Names the source that this was built from. Only equal builds exchange snapshots and plans.
const BUILD: &str = env!("LV_BUILD");
