//! Giving the tier to the C that a build script compiles.
//!
//! Cargo runs build scripts itself, so a wrapper can reach their environment only through the executable:
//! it becomes a shell script that points `CC` and its kin at `launch`, and then runs the real one.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::stand_in::StandIn;
use super::unit::Unit;
use super::wrapper::NEXT_WRAPPER;
use crate::files::{self, quoted};
use crate::notice;
use crate::tools::{self, variable};

/// Unlike `sh`, it hands on a variable with a hyphen in its name, such as `CFLAGS_x86_64-unknown-linux-gnu`.
pub const SHELL: &str = "/bin/bash";

/// Those of Cargo's wrappers that the `cc` crate also puts before its compilers.
const CACHES: [&str; 4] = ["sccache", "cachepot", "buildcache", "kache"];

/// The variables from which the `cc` crate takes its compilers.
pub fn variables() -> Vec<String> {
    let is_for_a_target = |name: &String| {
        let target = name.strip_prefix("CC_").or(name.strip_prefix("CXX_")).unwrap_or_default();
        let is_plain =
            |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"_-.".contains(&byte);
        !target.is_empty() && target.bytes().all(is_plain)
    };
    let present = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).filter(is_for_a_target);
    let always = ["CC", "CXX", "HOST_CC", "HOST_CXX", "TARGET_CC", "TARGET_CXX"].map(String::from);
    // Listed even while unset, so that setting one compiles the script again.
    let host = [env!("BUILT_TARGET").to_owned(), env!("BUILT_TARGET").replace('-', "_")];
    let for_host = host.iter().flat_map(|target| [format!("CC_{target}"), format!("CXX_{target}")]);
    always.into_iter().chain(for_host).chain(present).collect::<BTreeSet<_>>().into_iter().collect()
}

/// The user's own wrapper of rustc, if it is a cache that the `cc` crate would have used in our place.
pub fn cache() -> Option<OsString> {
    let is_cache = |path: &OsString| {
        Path::new(path).file_stem().is_some_and(|name| CACHES.map(OsStr::new).contains(&name))
    };
    variable(NEXT_WRAPPER).filter(is_cache)
}

/// Those of the variables that mean a clang that we have a plugin for. One cache is enough for each.
pub fn compilers(is_behind_cache: bool) -> Vec<(String, StandIn)> {
    let value = |name: &str| match (variable(name), name) {
        (None, "HOST_CC") if variable("CC").is_none() => Some(OsString::from("cc")),
        (None, "HOST_CXX") if variable("CXX").is_none() => Some(OsString::from("c++")),
        (value, _) => value,
    };
    let compiler = |name: &str| {
        StandIn::of(&value(name)?)
            .map(|compiler| if is_behind_cache { compiler.without_cache() } else { compiler })
    };
    variables().into_iter().filter_map(|name| compiler(&name).map(|compiler| (name, compiler))).collect()
}

/// Says so if the crate links C that its build script compiled with gcc, which no tier reaches.
pub fn note_gcc(unit: &Unit) {
    let Some(folder) = variable("OUT_DIR") else { return };
    // Each object names its compiler.
    let is_from_gcc = |archive: PathBuf| {
        std::fs::read(archive).is_ok_and(|content| memchr::memmem::find(&content, b"\0GCC: (").is_some())
    };
    let is_cured =
        || ["CC", "CXX"].iter().all(|name| variable(name).is_some_and(|value| StandIn::of(&value).is_some()));
    if unit.static_libraries().filter(|path| path.starts_with(&folder)).any(is_from_gcc) && !is_cured() {
        let package = variable("CARGO_PKG_NAME").unwrap_or_default();
        let cure = tools::clang_cure();
        notice::once(
            "gcc",
            &format!("note: gcc compiles the C or C++ in {}, without a tier: {cure}", package.display()),
        );
    }
}

/// Puts the shell script in the place of a build script that was just compiled.
pub fn wrap(executable: &Path, compilers: &[(String, StandIn)], cache: Option<&OsStr>) -> Result<()> {
    if !Path::new(SHELL).is_file() {
        return Ok(());
    }
    let folder = executable.parent().context("the build script has no folder")?;
    // Relative to itself, since a target folder can be moved.
    let beside = |path: &Path| format!("\"${{0%/*}}\"/{}", quoted(path.strip_prefix(folder).unwrap_or(path)));
    // No shell can set a variable with a hyphen in its name.
    let mut script = format!("#!{SHELL} -p\nexec /usr/bin/env");
    for (name, compiler) in compilers {
        script += &format!(" {name}={}", beside(&compiler.write(&folder.join(name), "")?));
    }
    if let Some(cache) = cache {
        script += &format!(" RUSTC_WRAPPER={}", quoted(cache));
    }
    let real = executable.with_extension("real");
    std::fs::rename(executable, &real).with_context(|| files::unwritable(&real))?;
    // `env` would take a program with `=` in its path for one more variable.
    files::write_script(
        executable,
        &format!("{script} {SHELL} -pc 'exec \"$0\" \"$@\"' {} \"$@\"\n", beside(&real)),
    )
}
