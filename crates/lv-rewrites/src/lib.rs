//! The tables of rewrites and of machine patterns, and what is made of them.
//!
//! Each line of `rewrites.txt` is a pattern, a condition and a result; docs/internals/extending.md has the language.
//! [`table`] reads it as typed [`Rule`]s. [`matcher`] writes those as Rust for the solver and, through
//! `lv-glsl`, for the device; [`cases`] writes them for the checker, and [`folds()`] the simplest for
//! numbering.
//!
//! `patterns.txt` has the same language, with instructions of x86-64 as results. [`patterns`] reads it,
//! [`selector`] writes its matcher, and [`tiles()`] what decodes and checks an answer.

mod cases;
mod folds;
mod matcher;
mod parse;
mod spelling;
mod term;
mod test;
mod tiles;
mod types;
mod typings;
mod variants;

pub use cases::cases;
pub use folds::folds;
pub use matcher::{matcher, selector};
pub use parse::{Error, parse, parse_patterns};
pub use term::{Form, Query, Rule, Sort, Term};
pub use test::Asker;
pub use tiles::tiles;
pub use typings::Typing;

/// The text of the table.
pub const TABLE: &str = include_str!("../rewrites.txt");

/// The text of the table of patterns.
pub const PATTERNS: &str = include_str!("../patterns.txt");

/// The patterns, each in every order of its operands.
///
/// # Errors
/// If a line does not parse, or its types do not agree.
pub fn patterns() -> Result<Vec<Rule>, Error> {
    parse_patterns(PATTERNS)
}

/// The rules that the matcher tries, each in every order of its operands.
///
/// # Errors
/// If a line does not parse, or its types do not agree.
pub fn table() -> Result<Vec<Rule>, Error> {
    Ok(parse(TABLE)?.into_iter().filter(|rule| !folds::NUMBERED.contains(&&*rule.name)).collect())
}
