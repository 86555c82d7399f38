//! `llvm-vulkan-rustc`, Cargo's wrapper of rustc: it adds the plugin to the crates that end up in the program.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use lv_tier::flags::QUICK_SELECTOR_VARIABLE;
use lv_tier::{Goal, TierChoice};

use super::unit::Unit;
use super::wrapper::Wrapper;
use super::{build_script, dep_info};
use crate::files::shaping_variables;
use crate::host::Host;
use crate::install;
use crate::output::print;
use crate::plugin::Plugin;
use crate::tools::{command_of, exec, joined, not_started, output_of, preferring_service, variable};

/// The name under which the command acts as this wrapper.
pub const NAME: &str = "llvm-vulkan-rustc";
/// The variable by which `llvm-vulkan cargo` gives each set of settings outputs of its own.
pub const FINGERPRINT: &str = "LLVM_VULKAN_CARGO_FINGERPRINT";
/// The variable that holds the user's own wrapper.
pub const NEXT_WRAPPER: &str = "LLVM_VULKAN_CARGO_WRAPPER";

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
        // Cargo names its outputs after this text, so ours never pass for the stock build's.
        let fingerprint = variable(FINGERPRINT).unwrap_or(install::SOURCE.into());
        return print(format!("{}llvm-vulkan: {}\n", output_of(&mut command)?, fingerprint.display()));
    }
    let unit = Unit::read(options);
    if unit.is_part_of_program(variable("CARGO_PRIMARY_PACKAGE").is_some()) {
        let plugin = add_plugin(&mut command, wrapper, compiler, &unit)?;
        complete(&mut command)?;
        record(&unit, plugin.as_ref(), shaping_variables(&wrapper.settings))
    } else if let Some(script) = unit.build_script() {
        complete(&mut command)?;
        let (mut variables, compilers) = (build_script::variables(), build_script::compilers());
        let Some((_, first)) = compilers.first() else { return record(&unit, None, variables) };
        // With these in its dep-info, the script runs again when the C would come out differently.
        variables.extend(shaping_variables(&wrapper.settings));
        if wrapper.choice().is_none_or(|choice| choice == TierChoice::Off) {
            return record(&unit, None, variables);
        }
        build_script::wrap(&script, &compilers)?;
        record(&unit, Some(&wrapper.plugin(&first.host)?), variables)
    } else {
        exec(&mut command)
    }
}

/// Adds the plugin and the tier's flags, unless the tier is off for this crate.
fn add_plugin(
    command: &mut Command,
    wrapper: &Wrapper,
    compiler: &[OsString],
    unit: &Unit,
) -> Result<Option<Plugin>> {
    let Some(name) = unit.name().filter(|_| !wrapper.is_off(unit.level())) else { return Ok(None) };
    let (host, version) = Host::rustc(compiler)?;
    let plugin = wrapper.plugin(&host)?;
    let is_nightly = version
        .lines()
        .any(|line| line.starts_with("release:") && !line.contains("beta") && line.contains('-'));
    let unlocked = variable("RUSTC_BOOTSTRAP")
        .is_some_and(|crates| crates.to_string_lossy().split(',').any(|entry| entry == "1" || entry == name));
    if !is_nightly && !unlocked {
        // This unlocks -Z for the one crate, and the empty list keeps its source to stable Rust.
        command.env("RUSTC_BOOTSTRAP", name).arg("-Zallow-features=");
    }
    load_plugin(command, plugin.path())?;
    // Incremental state and sccache's entries are keyed by this, and must not outlive what made them.
    command.arg(joined("-Cmetadata=", wrapper.recipe().add(plugin.hash()?).finish()));
    command.envs(wrapper.insertion());
    if let Some(goal) = wrapper.goal(unit.level()) {
        command
            .args(unit.tier_flags(goal))
            .envs((goal == Goal::Fast).then_some((QUICK_SELECTOR_VARIABLE, "1")));
    }
    Ok(Some(plugin))
}

/// Runs the compiler, and returns only if it succeeded. Otherwise the process ends as the compiler did.
fn complete(command: &mut Command) -> Result<()> {
    let status = preferring_service(command).status().map_err(|error| not_started(command, &error))?;
    if let Some(signal) = status.signal() {
        // SAFETY: neither call touches memory, and nothing is left to do in this process.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
    if status.success() { Ok(()) } else { std::process::exit(status.code().unwrap_or(1)) }
}

fn record(unit: &Unit, plugin: Option<&Plugin>, variables: Vec<String>) -> Result<()> {
    let Some(path) = unit.dep_info().filter(|path| path.is_file()) else { return Ok(()) };
    let executable = install::executable()?;
    let inputs: Vec<&Path> = plugin.into_iter().flat_map(|plugin| [&executable, plugin.origin()]).collect();
    dep_info::extend(&path, &inputs, &variables)
}

/// rustc splits its list of plugins at spaces and commas, so such a folder goes on the loader's path instead.
fn load_plugin(command: &mut Command, plugin: &Path) -> Result<()> {
    let is_split = plugin.to_string_lossy().contains(|letter: char| letter.is_whitespace() || letter == ',');
    let (true, Some(folder), Some(name)) = (is_split, plugin.parent(), plugin.file_name()) else {
        command.arg(joined("-Zllvm-plugins=", plugin));
        return Ok(());
    };
    let present = variable("LD_LIBRARY_PATH");
    let folders = [folder.to_owned()].into_iter().chain(present.iter().flat_map(std::env::split_paths));
    let folders = std::env::join_paths(folders)
        .with_context(|| format!("rustc cannot load {}: move it to a plainer path", plugin.display()))?;
    command.env("LD_LIBRARY_PATH", folders).arg(joined("-Zllvm-plugins=", name));
    Ok(())
}
