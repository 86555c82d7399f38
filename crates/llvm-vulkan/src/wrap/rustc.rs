//! `llvm-vulkan-rustc`, Cargo's wrapper of rustc: it adds the plugin to the crates that end up in the program.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use lv_tier::TierChoice;

use super::unit::Unit;
use super::unlock::{Unlocker, loadable};
use super::wrapper::{NEXT_WRAPPER, Wrapper};
use super::{build_script, dep_info, profile};
use crate::files::shaping_variables;
use crate::host::Host;
use crate::install;
use crate::output::print;
use crate::plugin::{self, Plugin};
use crate::tools::{command_of, complete, exec, joined, output_of, variable};

/// The name under which the command acts as this wrapper.
pub const NAME: &str = "llvm-vulkan-rustc";
/// The variable by which `llvm-vulkan cargo` gives each set of settings outputs of its own.
pub const FINGERPRINT: &str = "LLVM_VULKAN_CARGO_FINGERPRINT";

/// Runs the compiler that `arguments` start with.
pub fn run(wrapper: &Wrapper, arguments: &[OsString]) -> Result<()> {
    let is_option = |word: &OsString| matches!(word.as_encoded_bytes().first(), Some(b'-' | b'@'));
    let (compiler, options) =
        arguments.split_at(arguments.iter().position(is_option).unwrap_or(arguments.len()));
    ensure!(
        !compiler.is_empty(),
        "{NAME} is for Cargo to run: name it as `build.rustc-wrapper` in .cargo/config.toml"
    );
    let mut command = command_of(variable(NEXT_WRAPPER).iter().chain(arguments))?;
    // Only a build script has this variable. It probes the compiler, and must find it as it really is.
    if variable("CARGO_CFG_TARGET_ARCH").is_some() {
        return exec(&mut command);
    }
    if options == ["-vV"] {
        let fingerprint = variable(FINGERPRINT).unwrap_or(install::SOURCE.into());
        return print(version_for_cargo(&output_of(&mut command)?, &fingerprint.to_string_lossy()));
    }
    let unit = Unit::read(options);
    let serves_only_the_build = || {
        variable("CARGO_PRIMARY_PACKAGE").is_none()
            && unit.has_build_profile()
            && unit.out_dir().is_some_and(profile::sets_the_program_apart)
    };
    if unit.may_be_part_of_program() && !serves_only_the_build() {
        let mut decisive = None;
        if unit.name().is_some() && !wrapper.is_off(unit.level()) {
            let (host, version) = Host::rustc(compiler)?;
            if let Some((_, plugin)) = wrapper.equip(Ok(host), true)? {
                command = with_plugin(wrapper, compiler, options, &unit, &version, &plugin)?;
                decisive = Some(plugin.origin().to_owned());
                if wrapper.choice().is_some() {
                    build_script::note_gcc(&unit);
                }
            } else {
                decisive = plugin::additions().ok();
            }
        }
        complete(&mut command)?;
        record(&unit, decisive.as_deref(), shaping_variables(&wrapper.settings))
    } else if let Some(script) = unit.build_script() {
        complete(&mut command)?;
        let (mut variables, cache) = (build_script::variables(), build_script::cache());
        let mut compilers = build_script::compilers(cache.is_some());
        variables.extend(cache.is_some().then(|| NEXT_WRAPPER.to_owned()));
        // With these in its dep-info, the script runs again when the C would come out differently.
        if !compilers.is_empty() {
            variables.extend(shaping_variables(&wrapper.settings));
        }
        if wrapper.choice().is_none_or(|choice| choice == TierChoice::Off) {
            compilers.clear();
        }
        if cache.is_some() || !compilers.is_empty() {
            build_script::wrap(&script, &compilers, cache.as_deref())?;
        }
        let plugin = compilers.first().map(|(_, first)| wrapper.plugin(&first.host)).transpose()?;
        record(&unit, plugin.as_ref().map(Plugin::origin), variables)
    } else {
        exec(&mut command)
    }
}

/// Cargo names its outputs after what `-vV` prints, so ours never pass for the stock build's. Of a nightly or
/// beta compiler's it takes only the channel.
fn version_for_cargo(version: &str, fingerprint: &str) -> String {
    let line = |line: &str| match line.split_once('-').filter(|_| line.starts_with("release:")) {
        Some((number, channel)) => {
            let (name, rest) = channel.split_at(channel.find('.').unwrap_or(channel.len()));
            format!("{number}-{name}-{fingerprint}{rest}\n")
        }
        None => format!("{line}\n"),
    };
    format!("{}llvm-vulkan: {fingerprint}\n", version.lines().map(line).collect::<String>())
}

/// The compiler's command with the plugin and the tier's flags.
fn with_plugin(
    wrapper: &Wrapper,
    compiler: &[OsString],
    options: &[OsString],
    unit: &Unit,
    version: &str,
    plugin: &Plugin,
) -> Result<Command> {
    let unlocker = Unlocker::for_compiler(compiler, version, unit.out_dir())?;
    let stand_in = build_script::cache().map(|_| unlocker.stand_in(compiler, version)).transpose()?;
    let compiler = stand_in.as_ref().map_or(compiler, std::slice::from_ref);
    let mut command = command_of(variable(NEXT_WRAPPER).iter().chain(compiler).chain(options))?;
    unlocker.unlock(&mut command)?;
    let name = loadable(&mut command, plugin.path())?;
    command.arg(joined("-Zllvm-plugins=", name));
    // Incremental state and sccache's entries are keyed by this, and must not outlive what made them.
    command.arg(joined("-Cmetadata=", wrapper.recipe().add(plugin.hash()?).finish()));
    command.envs(wrapper.insertion()).envs(wrapper.frames(unit.level()));
    if let Some(goal) = wrapper.goal(unit.level()) {
        command.args(unit.tier_flags(goal, |option| unlocker.knows(option)));
    }
    Ok(command)
}

/// Has the crate depend on the variables, and on the command together with the file that decided its tier.
fn record(unit: &Unit, decisive: Option<&Path>, variables: Vec<String>) -> Result<()> {
    let Some(path) = unit.dep_info().filter(|path| path.is_file()) else { return Ok(()) };
    let executable = install::executable()?;
    let inputs: Vec<&Path> = decisive.into_iter().flat_map(|file| [&executable, file]).collect();
    dep_info::extend(&path, &inputs, &variables)
}
