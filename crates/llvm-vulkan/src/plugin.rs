//! Finding the plugin.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use lv_file::Draft;

use crate::files::{self, Fingerprint};
use crate::install;

/// The plugin that the command hands to its hosts.
pub struct Plugin(PathBuf);

impl Plugin {
    /// Looks beside the executable, as in Cargo's output folder, then in a package's `lib`.
    /// Failing both, unpacks the embedded copy, once, to a folder named after its content.
    pub fn find(embedded: &[u8]) -> Result<Self> {
        let executable = install::executable()?;
        let packaged = executable.ancestors().nth(2).map(|prefix| prefix.join("lib/LLVMVulkan.so"));
        let mut candidates = [executable.with_file_name("libllvm_vulkan.so")].into_iter().chain(packaged);
        if let Some(path) = candidates.find(|path| path.is_file()) {
            return Ok(Self(path));
        }
        let version = Fingerprint::default().add(embedded).finish();
        let path = install::data_folder()?.join("plugins").join(version).join("LLVMVulkan.so");
        if !files::holds(&path, embedded) {
            Draft::holding(&path, embedded)
                .and_then(Draft::synced)
                .and_then(Draft::commit)
                .with_context(|| files::unwritable(&path))
                .context("cannot unpack the plugin (XDG_DATA_HOME picks another place)")?;
        }
        Ok(Self(path))
    }

    /// Its absolute path.
    pub fn path(&self) -> &Path {
        &self.0
    }
}
