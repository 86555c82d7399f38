//! Functions as arrays, and the plans that change them.
//!
//! A [`Function`] is what a backend reads, a [`Request`] says what to look for, and a [`Plan`] is the
//! answer. A [`Checker`] accepts a plan before anything is changed. This crate knows neither LLVM nor
//! Vulkan.
//!
//! [`op`] and [`records`] are also translated to GLSL, so they hold only constants and plain structs.

mod check;
mod dominators;
pub mod file;
mod function;
pub mod generate;
pub mod op;
mod outcome;
mod plan;
pub mod records;
mod request;
mod validate;

pub use check::{Checker, Rejection};
pub use dominators::Dominators;
pub use function::{Function, MAX_NODES};
pub use outcome::{Operand, Outcome};
pub use plan::Plan;
pub use records::{NONE, Request, Word};
pub use request::Stages;
pub use validate::Malformed;
