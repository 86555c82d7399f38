//! The parts of the code generator that any 64-bit target would share.
//!
//! | Step | Module | Gives |
//! |---|---|---|
//! | Legalizing | [`legalize`] | A [`Legal`] function, of types that fit a register |
//! | Analysis | [`flow`], [`slots`] | Loops and frequencies; stack slots that variables share |
//! | Selection | The target's | A [`Program`] of machine instructions on values |
//! | Allocation | [`allocate`], [`check`] | A place for each operand, and the moves between them |
//! | Finishing | [`layout`], [`variables`] | The order of the blocks; where a debugger finds each variable |

pub mod allocate;
pub mod check;
pub mod flow;
pub mod host;
pub mod layout;
pub mod legal;
pub mod legalize;
pub mod program;
pub mod slots;
pub mod variables;
pub mod worth;

use std::borrow::Cow;

pub use legal::Legal;
pub use program::Program;

/// Why a function is left to the host's generator: something that it has, as in "a call with an operand bundle".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub Cow<'static, str>);

/// A result, unless the function is refused.
pub type Result<T> = std::result::Result<T, Refusal>;

/// Refuses the function, since it has `what`.
#[cold]
pub fn refuse<T>(what: impl Into<Cow<'static, str>>) -> Result<T> {
    Err(Refusal(what.into()))
}
