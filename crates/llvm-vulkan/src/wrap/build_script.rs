//! Giving the tier to the C that a build script compiles.
//!
//! Cargo runs build scripts itself, so a wrapper can reach their environment only through the executable:
//! it becomes a shell script that points `CC` and its kin at `launch`, and then runs the real one.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result};

use super::stand_in::StandIn;
use crate::files::{self, quoted};
use crate::tools::variable;

/// Unlike `sh`, it hands on a variable with a hyphen in its name, such as `CFLAGS_x86_64-unknown-linux-gnu`.
const SHELL: &str = "/bin/bash";

/// The variables from which the `cc` crate takes its compilers.
pub fn variables() -> Vec<String> {
    let is_for_a_target = |name: &String| {
        let target = name.strip_prefix("CC_").or(name.strip_prefix("CXX_")).unwrap_or_default();
        let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_';
        !target.is_empty() && target.bytes().all(is_plain)
    };
    let present = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).filter(is_for_a_target);
    let always = ["CC", "CXX", "HOST_CC", "HOST_CXX", "TARGET_CC", "TARGET_CXX"];
    always.map(String::from).into_iter().chain(present).collect()
}

/// Those of the variables that mean a clang that we have a plugin for.
pub fn compilers() -> Vec<(String, StandIn)> {
    let value = |name: &str| match (variable(name), name) {
        (None, "HOST_CC") if variable("CC").is_none() => Some(OsString::from("cc")),
        (None, "HOST_CXX") if variable("CXX").is_none() => Some(OsString::from("c++")),
        (value, _) => value,
    };
    let names = variables().into_iter().filter(|_| Path::new(SHELL).is_file());
    names.filter_map(|name| StandIn::of(&value(&name)?).map(|compiler| (name, compiler))).collect()
}

/// Puts the shell script in the place of a build script that was just compiled.
pub fn wrap(executable: &Path, compilers: &[(String, StandIn)]) -> Result<()> {
    let folder = executable.parent().context("the build script has no folder")?;
    // Relative to itself, since a target folder can be moved.
    let beside = |path: &Path| format!("\"${{0%/*}}\"/{}", quoted(path.strip_prefix(folder).unwrap_or(path)));
    let mut script = format!("#!{SHELL} -p\n");
    for (name, compiler) in compilers {
        script += &format!("export {name}={}\n", beside(&compiler.write(&folder.join(name), "")?));
    }
    let real = executable.with_extension("real");
    std::fs::rename(executable, &real).with_context(|| files::unwritable(&real))?;
    files::write_script(executable, &format!("{script}exec {} \"$@\"\n", beside(&real)))
}
