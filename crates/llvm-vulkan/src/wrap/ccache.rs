//! Making a cache in front of us notice the plugin and the settings, neither of which it can see.
//!
//! It hashes what our `-E` prints. There we add a line marker that names a file after our fingerprint.
//! No such file exists, so the cache also stores no direct-mode entry, which would let it skip asking us.

use std::ffi::OsString;

use anyhow::Result;

use crate::{files, install};

/// The name of the compiler cache that started us, if one did.
pub fn parent() -> Option<String> {
    let parent = std::fs::read_link(format!("/proc/{}/exe", std::os::unix::process::parent_id())).ok()?;
    Some(parent.file_name()?.to_string_lossy().into_owned()).filter(|name| name.contains("ccache"))
}

/// The preprocessor flags that add the marker.
pub fn flags(cache: &str, fingerprint: &str) -> Result<[OsString; 2]> {
    let mut text = format!("#line 1 \"/llvm-vulkan/{fingerprint}\"\n");
    // sccache asks for no line markers. Unlike ccache it never compiles this text, where a pragma would warn.
    if cache.contains("sccache") {
        text += &format!("#pragma llvm_vulkan _{fingerprint}\n");
    }
    let name = files::Fingerprint::default().add(&text).finish();
    let header = install::data_folder()?.join("caches").join(name + ".h");
    files::write_if_changed(&header, text.as_bytes())?;
    Ok(["-include".into(), header.into()])
}
