//! Rounds on the arrays.
//!
//! Each edit exposes more to edit. So a backend solves a function several times, by a [`Schedule`], and in
//! between a [`Draft`] carries the plan out and compacts the arrays. LLVM is read once and changed once.
//!
//! A plan that creates only names its reasons: a rule of the table, an edge that is decided. Once they are
//! checked the draft builds the result itself, so a backend cannot make a wrong one.

mod access;
mod draft;
mod prune;
mod reshape;
mod rewrite;
mod schedule;
mod thread;

pub use draft::{Draft, Edit, Origins};
pub use rewrite::rule_name;
pub use schedule::{Schedule, rounds};
