//! The side of the compilers and the command.

mod control;
mod identity;
mod program;
mod request;
mod start;

pub use control::{Status, list, stop, stop_all};
pub use request::{Session, is_available};
