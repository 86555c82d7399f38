//! `cargo`: sets the command up as Cargo's `RUSTC_WRAPPER`, which leaves every source of `rustflags` alone.

use std::ffi::OsString;
use std::process::Command;

use anyhow::Result;
use lv_tier::TierChoice;

use super::rustc;
use super::wrapper::{NEXT_WRAPPER, Wrapper};
use crate::data::{Content, Store};
use crate::plugin::Plugin;
use crate::tools::{self, exec};
use crate::{choice, install};

/// Becomes `cargo`.
pub fn run(wrapper: &Wrapper, arguments: &[OsString]) -> Result<()> {
    let mut command = Command::new(tools::cargo()?);
    command.envs(wrapper.as_named().choice().map(choice::variable));
    if wrapper.choice() != Some(TierChoice::Off) {
        let fingerprint = wrapper.recipe().add(Plugin::own(wrapper.embedded)?.hash()?).finish();
        command.envs(environment(&fingerprint)?);
    }
    exec(command.args(arguments))
}

/// The variables that put our wrapper before the user's, with outputs of their own for each fingerprint.
pub fn environment(fingerprint: &str) -> Result<Vec<(&'static str, OsString)>> {
    // Cargo remembers what `rustc -vV` said for each wrapper path, so each fingerprint needs its own.
    let link = Store::for_data()?.own(Content::Cargo)?.join(fingerprint).join(rustc::NAME);
    install::link(&install::executable()?, &link)?;
    let mut variables = vec![("RUSTC_WRAPPER", link.into()), (rustc::FINGERPRINT, fingerprint.into())];
    // A configuration that cannot be read is Cargo's to report.
    let theirs = cargo_config2::Config::load().ok().and_then(|config| config.build.rustc_wrapper);
    let theirs = theirs.filter(|path| !path.ends_with(rustc::NAME));
    variables.extend(theirs.map(|path| (NEXT_WRAPPER, path.into())));
    Ok(variables)
}
