//! Refusing bad input.

use lv_device::{Error, Result};

/// The most elements, nodes, edges or words that one input may have: 2³⁰.
pub const MAX_ITEMS: usize = 1 << 30;

pub fn require(condition: bool, problem: impl FnOnce() -> String) -> Result<()> {
    if condition { Ok(()) } else { Err(Error::Input(problem())) }
}

pub fn require_size(count: usize, what: &str) -> Result<()> {
    require(count <= MAX_ITEMS, || format!("{count} {what} are more than the limit of {MAX_ITEMS}"))
}
