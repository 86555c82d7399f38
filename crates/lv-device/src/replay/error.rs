//! Why a replay failed.

use std::path::PathBuf;

/// Why a replay failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An `LV_*` variable has a bad value.
    #[error(transparent)]
    Settings(#[from] lv_settings::SettingsError),
    /// A snapshot is missing or damaged.
    #[error(transparent)]
    File(#[from] lv_ir::file::FileError),
    /// A folder holds nothing to replay.
    #[error("{} holds no snapshot; set LV_DUMP_DIR to it during a compilation", .0.display())]
    NoSnapshots(PathBuf),
    /// The Vulkan backend failed.
    #[error(transparent)]
    Vulkan(#[from] lv_vulkan::Error),
    /// The report could not be written.
    #[error("cannot write the report: {0}")]
    Output(#[from] std::io::Error),
    /// The backends disagree on so many inputs.
    #[error("the backends' plans differ on {0} of the inputs; please report those, with the device's name")]
    Different(usize),
}
