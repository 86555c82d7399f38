//! What the solver decides about one node, edge or block.
//!
//! Each rule is written once. The CPU backend calls it in a sequential order, and the Vulkan backend runs
//! its GLSL translation under a parallel schedule. So every module here but [`host`], `reading` and [`tiles`]
//! keeps to the subset of Rust that `lv-glsl` translates, every loop has a small bound (see [`state::limit`]), and
//! no result may depend on the order in which a schedule visits independent items.
//!
//! | Stage | Rules |
//! |---|---|
//! | Constants | `constants`, [`integer`] |
//! | Reachability | `reach` |
//! | Numbering | [`numbering`], `entry`, `classes`, `phis`, `memory`, `aliases`, `facts`, `simplify`, `identities`, `ranges` |
//! | Liveness | `liveness` |
//! | Control flow edits | [`cleanup`], `claims`, `chains`, `merge`, `bypass`, `branches`, `switches` |
//! | The plan | `edits` |
//! | Combining | the table of `lv-rewrites`, [`term`], [`bounds`], `reshape` |
//! | Threading | `thread`, `prune` |
//! | Needless accesses | [`pointers`], `aliases`, `accesses` |
//! | Selection | the patterns of `lv-rewrites`, [`tiles`] |

// GLSL has no ranges, and the translator no let-chains or iterators.
#![allow(clippy::manual_range_contains, clippy::manual_swap, clippy::manual_div_ceil)]

mod accesses;
mod aliases;
pub mod bounds;
mod branches;
mod bypass;
mod chains;
mod claims;
mod classes;
pub mod cleanup;
mod constants;
mod edits;
mod entry;
mod facts;
pub mod host;
mod identities;
pub mod integer;
mod liveness;
mod memory;
mod merge;
pub mod numbering;
mod phis;
pub mod pointers;
mod prune;
mod ranges;
mod reach;
mod reading;
pub mod records;
mod reshape;
mod simplify;
pub mod state;
mod switches;
pub mod term;
mod thread;
pub mod tiles;

/// For each instruction, the first rule of `lv-rewrites` that applies.
mod matcher {
    #![allow(missing_docs, unused, unused_parens, clippy::all, reason = "it is generated")]

    use lv_ir::{NodeId, Op, Traits, Type, Word};

    use crate::Work;
    use crate::integer::ones;
    use crate::term::*;

    include!(concat!(env!("OUT_DIR"), "/matcher.rs"));
}

/// The identities of that table which numbering applies.
mod folds {
    #![allow(clippy::all, reason = "it is generated")]

    use lv_ir::Op;

    use crate::records::Gives;

    include!(concat!(env!("OUT_DIR"), "/folds.rs"));
}

pub use state::Work;
