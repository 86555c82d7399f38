//! The table of rewrites, and what is made of it.
//!
//! Each line of `rewrites.txt` is a pattern, a condition and a result; docs/rewrites.md has the language.
//! [`table`] reads it as typed [`Rule`]s. [`matcher`] writes those as Rust for the solver and, through
//! `lv-glsl`, for the device; [`cases`] writes them for the checker, and [`folds()`] the simplest for
//! numbering.

mod cases;
mod folds;
mod matcher;
mod parse;
mod spelling;
mod term;
mod test;
mod types;
mod typings;
mod variants;

pub use cases::cases;
pub use folds::folds;
pub use matcher::matcher;
pub use parse::{Error, parse};
pub use term::{Form, Query, Rule, Sort, Term};
pub use test::Asker;
pub use typings::Typing;

/// The text of the table.
pub const TABLE: &str = include_str!("../rewrites.txt");

/// The rules that the matcher tries, each in every order of its operands.
///
/// # Errors
/// If a line does not parse, or its types do not agree.
pub fn table() -> Result<Vec<Rule>, Error> {
    Ok(parse(TABLE)?.into_iter().filter(|rule| !folds::NUMBERED.contains(&&*rule.name)).collect())
}
