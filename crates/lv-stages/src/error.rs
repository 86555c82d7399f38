//! What can go wrong.

use std::any::Any;
use std::path::PathBuf;

/// What a closure's stage may fail with.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A pipeline's text names an unknown pass, or is malformed.
    #[error("bad pipeline in stage '{stage}': {message}")]
    BadPipeline {
        /// The stage that was being added.
        stage: String,
        /// LLVM's explanation.
        message: String,
    },
    /// The pipeline already has a stage of this name.
    #[error("there already is a stage named '{0}'")]
    DuplicateStage(String),
    /// The pipeline has no stage of this name.
    #[error("there is no stage named '{name}'; the stages are: {}", known.join(", "))]
    UnknownStage {
        /// What was asked for.
        name: String,
        /// The stages that there are.
        known: Vec<String>,
    },
    /// A pass reported an error, or a closure returned one.
    #[error("stage '{stage}' failed")]
    Stage {
        /// The stage.
        stage: String,
        /// Its error.
        source: BoxError,
    },
    /// A closure, or the receiver of remarks, panicked.
    #[error("stage '{stage}' panicked: {message}")]
    Panic {
        /// The stage.
        stage: String,
        /// The panic's message.
        message: String,
    },
    /// The verifier rejected the module.
    #[error("invalid IR{}: {message}", after.as_ref().map(|stage| format!(" after stage '{stage}'")).unwrap_or_default())]
    InvalidIr {
        /// The stage that left it so, or `None` if it came so.
        after: Option<String>,
        /// The verifier's explanation.
        message: String,
    },
    /// The input is no valid IR for this LLVM.
    #[error("cannot load {name}: {message}")]
    Parse {
        /// The file, or the name given for the bytes.
        name: String,
        /// Where and why.
        message: String,
    },
    /// An unknown triple, CPU, feature or level, or a module for another architecture.
    #[error("{0}")]
    Target(String),
    /// The code generator reported an error, as for bad inline assembly.
    #[error("cannot generate code: {0}")]
    Emit(String),
    /// A file cannot be read or written.
    #[error("cannot {action} {}", path.display())]
    File {
        /// "read" or "write".
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// The system's error.
        source: std::io::Error,
    },
}

impl Error {
    pub(crate) fn from_panic(stage: &str, payload: &(dyn Any + Send)) -> Self {
        let text =
            payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
        Self::Panic { stage: stage.to_owned(), message: text.unwrap_or("no message").to_owned() }
    }
}

/// Runs the verifier.
pub(crate) fn verify(module: &inkwell::module::Module, after: Option<&str>) -> Result<(), Error> {
    module.verify().map_err(|message| Error::InvalidIr {
        after: after.map(str::to_owned),
        message: message.to_string_lossy().trim_end().to_owned(),
    })
}
