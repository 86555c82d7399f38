//! The variables that lead a build through a tier, whether or not it names `llvm-vulkan` itself.

use std::ffi::{OsStr, OsString};

use anyhow::{Context, Result};
use lv_tier::TierChoice;

use crate::data::{Content, Store, User};
use crate::files::{Fingerprint, quoted};
use crate::plugin::MAJORS;
use crate::tools::{STAND_INS, Tool, variable};
use crate::wrap::cargo;
use crate::wrap::stand_in::StandIn;
use crate::wrap::wrapper::COMPARED_TIER;
use crate::{choice, install};

/// Names and values.
pub type Variables = Vec<(&'static str, OsString)>;

/// A build may record a stand-in's path, as CMake does. So they stay, and later mean the plain compiler.
const OUTSIDE_A_COMPARISON: &str = "--tier off";

/// `PATH`, `CC` and `CXX`, with a stand-in for each clang.
pub fn compilers() -> Result<Variables> {
    let drivers = [Tool::Clang, Tool::ClangXx, Tool::Flang].map(Tool::name);
    let versioned = drivers.into_iter().flat_map(|name| MAJORS.map(move |major| format!("{name}-{major}")));
    let names = versioned.chain(drivers.map(String::from));
    let on_path: Vec<StandIn> = names.filter_map(|name| StandIn::of(OsStr::new(&name))).collect();
    let folder_for = |stand_ins: &[StandIn]| -> Result<_> {
        let (mut key, executable) = (Fingerprint::default(), install::executable()?);
        key.add(executable.as_os_str().as_encoded_bytes());
        key.add(stand_ins.iter().map(StandIn::key).collect::<String>());
        Ok(Store::for_code()?
            .keep(Content::Compare, &key.finish(), User::Installation(&executable))
            .join(STAND_INS))
    };

    let folder = folder_for(&on_path)?;
    for compiler in &on_path {
        compiler.write(&folder, OUTSIDE_A_COMPARISON)?;
    }
    let (mut folders, mut variables) = (vec![folder], Vec::new());
    for (name, tool) in [("CC", Tool::Clang), ("CXX", Tool::ClangXx)] {
        let value = variable(name).or_else(|| Some(tool.find().ok()?.into()));
        let Some(compiler) = value.and_then(|value| StandIn::of(&value)) else { continue };
        let folder = folder_for(std::slice::from_ref(&compiler))?;
        let script = compiler.write(&folder, OUTSIDE_A_COMPARISON)?;
        // Make hands the value to a shell as it is.
        if script.as_os_str() == quoted(&script).as_str() {
            variables.push((name, script.into()));
        } else {
            variables.push((name, script.file_name().unwrap_or_default().into()));
            folders.insert(0, folder);
        }
    }
    folders.extend(std::env::split_paths(&variable("PATH").unwrap_or_default()));
    let path = std::env::join_paths(folders)
        .context("the data folder cannot be on PATH: set XDG_DATA_HOME to a folder without a colon")?;
    variables.push(("PATH", path));
    Ok(variables)
}

/// What picks one tier, and keeps caches and other machines from answering in the compiler's place.
pub fn tier(tier: TierChoice) -> Result<Variables> {
    let name = tier.name();
    let mut variables = cargo::environment(&format!("compare-{name}"))?;
    let caches = [("CCACHE_DISABLE", "1"), ("SCCACHE_RECACHE", "1"), ("SCCACHE_C_CUSTOM_CACHE_BUSTER", name)];
    let plain = [choice::variable(tier), (COMPARED_TIER, name), ("DISTCC_HOSTS", "localhost")]
        .into_iter()
        .chain(caches);
    variables.extend(plain.map(|(name, value)| (name, value.into())));
    Ok(variables)
}
