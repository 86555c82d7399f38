//! The `RUSTC_WRAPPER` behind `llvm-vulkan cargo`: it adds the plugin to those crates that end up in the program.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use lv_compute::settings::Settings;
use lv_tier::Goal;
use lv_tier::flags::QUICK_SELECTOR_VARIABLE;

use super::joined;
use super::unit::Unit;
use crate::files::{self, Fingerprint};
use crate::install;
use crate::tools::{LLVM_VERSION, exec, major, not_started, version_in};

/// The name under which the command acts as this wrapper.
pub const NAME: &str = "llvm-vulkan-rustc";
/// The variable that holds the fingerprint of the plugin and the settings.
pub const FINGERPRINT: &str = "LLVM_VULKAN_CARGO_FINGERPRINT";
/// The variable that holds the plugin's path.
pub const PLUGIN: &str = "LLVM_VULKAN_CARGO_PLUGIN";
/// The variable that holds the user's own wrapper.
pub const NEXT_WRAPPER: &str = "LLVM_VULKAN_CARGO_WRAPPER";

/// Becomes the compiler that `arguments` start with.
pub fn run(arguments: &[OsString]) -> Result<()> {
    let (Some(fingerprint), Some(plugin)) = (variable(FINGERPRINT), variable(PLUGIN)) else {
        bail!("{NAME} is for Cargo to run: use `llvm-vulkan cargo`");
    };
    // The compiler may be several words, as in `clippy-driver rustc`.
    let is_option = |word: &OsString| matches!(word.as_encoded_bytes().first(), Some(b'-' | b'@'));
    let (compiler, options) =
        arguments.split_at(arguments.iter().position(is_option).unwrap_or(arguments.len()));
    let mut command = command_of(variable(NEXT_WRAPPER).iter().chain(arguments))?;
    // Only a build script has this variable. It probes the compiler, and must find it as it really is.
    if variable("CARGO_CFG_TARGET_ARCH").is_some() {
        return exec(&mut command);
    }
    if options == ["-vV"] {
        // Cargo names its outputs after this text: each fingerprint gets its own, beside the stock build's.
        let version = output_of(&mut command)?;
        return crate::print(format!("{version}llvm-vulkan: {}\n", fingerprint.display()));
    }
    let unit = Unit::read(options);
    let Some(name) =
        unit.name().filter(|_| unit.is_part_of_program(variable("CARGO_PRIMARY_PACKAGE").is_some()))
    else {
        return exec(&mut command);
    };
    let version = version_of(compiler)?;
    check_llvm(&version)?;
    let is_nightly = version
        .lines()
        .any(|line| line.starts_with("release:") && !line.contains("beta") && line.contains('-'));
    let unlocked = variable("RUSTC_BOOTSTRAP")
        .is_some_and(|crates| crates.to_string_lossy().split(',').any(|entry| entry == "1" || entry == name));
    if !is_nightly && !unlocked {
        // This unlocks -Z for the one crate, and the empty list keeps its source to stable Rust.
        command.env("RUSTC_BOOTSTRAP", name).arg("-Zallow-features=");
    }
    load_plugin(&mut command, Path::new(&plugin))?;
    // Incremental state is keyed by this, and must not outlive the plugin or the settings that made it.
    command.arg(joined("-Cmetadata=", fingerprint));
    if Settings::from_env()?.tier.is_some() {
        command.args(unit.tier_flags(Goal::Fast)).env(QUICK_SELECTOR_VARIABLE, "1");
    }
    exec(&mut command)
}

fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

fn command_of<'a>(mut words: impl Iterator<Item = &'a OsString>) -> Result<Command> {
    let mut command = Command::new(words.next().context("no compiler was named")?);
    command.args(words);
    Ok(command)
}

fn output_of(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output().map_err(|error| not_started(command, &error))?;
    ensure!(output.status.success(), "{} -vV failed: {}", command.get_program().display(), output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// What `rustc -vV` prints. It is remembered for a compiler given by its path, as rustup's Cargo gives it.
fn version_of(compiler: &[OsString]) -> Result<String> {
    let ask = || output_of(command_of(compiler.iter())?.arg("-vV"));
    let Some(path) = compiler.last().map(Path::new).filter(|path| path.is_absolute()) else { return ask() };
    let mut key = Fingerprint::default();
    key.add(path.as_os_str().as_encoded_bytes()).add_stamp(path);
    key.add(variable("RUSTUP_TOOLCHAIN").unwrap_or_default().as_encoded_bytes());
    let memo = install::data_folder()?.join("rustc").join(key.finish());
    std::fs::read_to_string(&memo).or_else(|_| {
        let version = ask()?;
        files::write_if_changed(&memo, version.as_bytes())?;
        Ok(version)
    })
}

fn check_llvm(version: &str) -> Result<()> {
    let (theirs, ours) = (version_in(version).unwrap_or("unknown"), major(LLVM_VERSION));
    ensure!(
        major(theirs) == ours,
        "{} uses LLVM {theirs}, but the plugin is built for LLVM {LLVM_VERSION}: pick a Rust toolchain \
         with LLVM {ours} (see `rustc -vV`), or build llvm-vulkan for rustc's LLVM",
        version.lines().next().unwrap_or("rustc"),
    );
    Ok(())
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
