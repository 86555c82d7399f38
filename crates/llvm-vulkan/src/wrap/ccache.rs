//! Making ccache notice the plugin and the settings, neither of which is on the command line that it sees.
//!
//! ccache hashes what our `-E` prints. There we add a line marker that names a file after our fingerprint.
//! No such file exists, so ccache also stores no direct-mode entry, which would let it skip asking us.

use std::ffi::OsString;

use anyhow::Result;

use crate::{files, install};

/// Whether a compiler cache started us.
pub fn is_parent() -> bool {
    let parent = std::fs::read_link(format!("/proc/{}/exe", std::os::unix::process::parent_id()));
    parent.is_ok_and(|path| path.file_name().is_some_and(|name| name.to_string_lossy().contains("ccache")))
}

/// The preprocessor flags that add the marker.
pub fn flags(fingerprint: &str) -> Result<[OsString; 3]> {
    let header = install::data_folder()?.join("ccache.h");
    files::write_if_changed(&header, b"#line 1 LLVM_VULKAN_FINGERPRINT\n")?;
    let definition = format!("-DLLVM_VULKAN_FINGERPRINT=\"/llvm-vulkan/{fingerprint}\"");
    Ok([definition.into(), "-include".into(), header.into()])
}
