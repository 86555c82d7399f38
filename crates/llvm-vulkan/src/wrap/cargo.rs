//! `cargo`: sets the command up as Cargo's `RUSTC_WRAPPER`, which leaves every source of `rustflags` alone.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Wrapper, rustc};
use crate::files::Fingerprint;
use crate::install;
use crate::tools::{Missing, exec, on_path};

/// Becomes `cargo`.
pub fn run(wrapper: &Wrapper, arguments: &[OsString]) -> Result<()> {
    let cargo = on_path("cargo").ok_or_else(|| Missing("cannot find cargo on PATH: install Rust".into()))?;
    let fingerprint = wrapper.fingerprint()?.finish();
    let mut command = wrapper.command(&cargo);
    let theirs = std::env::var_os("RUSTC_WRAPPER").or_else(|| std::env::var_os("CARGO_BUILD_RUSTC_WRAPPER"));
    if let Some(theirs) = theirs.filter(|path| !Path::new(path).ends_with(rustc::NAME)) {
        command.env(rustc::NEXT_WRAPPER, theirs);
    }
    command.env("RUSTC_WRAPPER", wrapper_link(&fingerprint)?);
    command.env(rustc::FINGERPRINT, fingerprint).env(rustc::PLUGIN, wrapper.plugin.path());
    exec(command.args(arguments))
}

/// Cargo remembers what `rustc -vV` said for each wrapper path, so each fingerprint needs a path of its own.
fn wrapper_link(fingerprint: &str) -> Result<PathBuf> {
    let executable = install::executable()?;
    let name =
        Fingerprint::default().add(fingerprint).add(executable.as_os_str().as_encoded_bytes()).finish();
    let link = install::data_folder()?.join("cargo").join(name).join(rustc::NAME);
    install::link_to_command(&link).with_context(|| format!("cannot create {}", link.display()))?;
    Ok(link)
}
