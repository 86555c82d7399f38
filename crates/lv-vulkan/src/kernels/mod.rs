//! One driver per kernel of `shaders/library`.
//!
//! Each records onto a [`Job`](crate::Job), and leaves its result on the device for the next.
//! Those that iterate also submit, to read one convergence flag per batch of rounds.

mod common;
mod dominator_matrix;
mod dominators;
mod evaluate;
mod graph;
mod hash;
mod liveness;
mod local;
mod reachability;
mod scan;
mod sort;

pub use common::NONE;
pub use dominator_matrix::dominator_matrix;
pub use dominators::dominators;
pub(crate) use dominators::{STRUCTURED_ROUNDS, UNWINDING_ROUNDS, dominators_within};
pub use evaluate::evaluate;
pub use graph::{Component, Graph, graph_footprint};
pub use hash::hash_records;
pub use liveness::liveness;
pub use reachability::reachability;
pub use scan::exclusive_scan;
pub use sort::sort;
