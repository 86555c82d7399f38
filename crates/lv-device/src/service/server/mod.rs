//! The service's process.
//!
//! Its first thread drives the device. Another accepts connections and gives each a thread, which validates
//! the snapshot, queues it and answers. A third watches for a hung driver, and for the time to end.

mod batches;
mod detach;
mod entry;
mod session;
mod socket;
mod state;
#[cfg(test)]
mod tests;
mod watch;

pub use entry::lv_service_entry;
pub use watch::HUNG_TICKS;
