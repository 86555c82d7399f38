//! One driver per kernel of `shaders/library`.
//!
//! Each records onto a [`Job`](crate::Job), and leaves its result on the device for the next.
//! Those that iterate also submit, to read one convergence flag per batch of rounds.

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

pub use dominator_matrix::dominator_matrix;
pub use dominators::dominators;
pub use evaluate::evaluate;
pub use graph::{Component, Graph, graph_footprint};
pub use hash::hash_records;
pub use liveness::liveness;
pub use reachability::reachability;
pub use scan::exclusive_scan;
pub use sort::sort;

use crate::{Job, Kernel};

/// No node, no edge. Equals `NONE` in `common.glsl`.
pub const NONE: u32 = u32::MAX;

/// A shader of `words.glsl`, in the variant that suits the device.
fn tuned(job: &Job, plain: &'static str, texels: &'static str) -> Kernel {
    let device = job.device();
    let views_fit = u64::from(device.max_texels) * 4 >= device.max_buffer_bytes;
    if job.fast_paths() && job.is_software() && views_fit {
        Kernel::named(texels).through_texels()
    } else {
        Kernel::named(plain)
    }
}
