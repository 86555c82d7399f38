//! The compute library's primitives on the CPU.
//!
//! Each takes the most threads that it may use, and gives the same result for any number. Inputs
//! are taken to be well formed: `lv-compute` checks them.

mod dominators;
mod evaluate;
mod graph;
mod hash;
mod liveness;
mod parts;
mod reachability;
mod scan;
mod sort;

pub use dominators::{dominator_matrix, dominators};
pub use evaluate::evaluate;
pub use graph::{Graph, NO_DOMINATOR, UNREACHABLE};
pub use hash::hash_records;
pub use liveness::liveness;
pub use reachability::reachability;
pub use scan::exclusive_scan;
pub use sort::sort_keys;
