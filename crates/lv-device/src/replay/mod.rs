//! Replays snapshots and generated workloads on both backends, compares the plans and prints stage times.

mod difference;
mod error;
mod inputs;
mod measure;
mod run;
mod table;

pub use difference::first_difference;
pub use error::Error;
pub use inputs::{Generated, Inputs};
pub use run::{compare, print};
pub use table::tabulate;
