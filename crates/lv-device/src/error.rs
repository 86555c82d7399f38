//! Why a call failed.

use std::path::PathBuf;

use lv_settings::SettingsError;

/// The result of a call into the library.
pub type Result<T> = std::result::Result<T, Error>;

/// A failure. Each message is one line that names the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is invalid.
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// The input is malformed, or past a size limit.
    #[error("invalid input: {0}")]
    Input(String),
    /// The Vulkan backend failed.
    #[error(transparent)]
    Vulkan(#[from] lv_vulkan::Error),
    /// `LV_VERIFY` found a Vulkan result that differs from the reference's.
    #[error(
        "LV_VERIFY: {what} differs between {device} and the CPU reference; set LV_BACKEND=cpu, and please report this"
    )]
    Mismatch {
        /// The result that differs.
        what: String,
        /// The device that computed it.
        device: String,
    },
    /// The stored calibration cannot be read or written.
    #[error("cannot use the calibration file {}: {reason}", path.display())]
    Calibration {
        /// The file.
        path: PathBuf,
        /// What is wrong, and what to do.
        reason: String,
    },
}
