//! `add-llvm`: builds the plugin for another LLVM, from the source that the command carries.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use lv_tier::TierChoice;
use serde_json::Value;

use crate::data::Store;
use crate::install::Embedded;
use crate::output::{Missing, print};
use crate::plugin::{self, MAJORS};
use crate::tools::{self, LLVM_BIN, LLVM_VERSION, major, not_started, output_of};
use crate::{choice, files};

/// Builds and stores the plugin for the LLVM that `config` describes.
pub fn run(embedded: Embedded, config: &Path) -> Result<()> {
    let config = which::which(config).map_err(|_| {
        let cure = "name the llvm-config of the LLVM to add (on Debian, llvm-N-dev has llvm-config-N)";
        Missing(format!("cannot find {}: {cure}", config.display()))
    })?;
    let banner = output_of(Command::new(&config).arg("--version"))?;
    let version = banner.lines().next().unwrap_or_default();
    ensure!(
        major(version).parse().is_ok_and(|major| MAJORS.contains(&major)),
        "`{} --version` says \"{version}\": name the llvm-config of LLVM {} to {}",
        config.display(),
        MAJORS.start(),
        MAJORS.end()
    );
    let bin = PathBuf::from(output_of(Command::new(&config).arg("--bindir"))?.trim_end());
    if version == LLVM_VERSION && bin == Path::new(LLVM_BIN) {
        return print(format!("The command came with a plugin for LLVM {}.\n", major(version)));
    }
    // Other builds of that version, such as rustc's, keep the plugin that they have.
    let tools = plugin::came_with_command(version).then(|| bin.canonicalize().unwrap_or(bin));
    let path = plugin::added_path(version, tools.as_deref())?;
    // It stays after a failure or an interruption, so that the next attempt resumes.
    let workspace = plugin::keep_added(&Store::for_code()?)?.join(format!("workspace{}", major(version)));
    plugin::keep_added(&Store::for_data()?)?;
    tar::Archive::new(embedded.source).unpack(&workspace).with_context(|| files::unwritable(&workspace))?;
    eprintln!(
        "Building the plugin for LLVM {version}, which takes a few minutes{}.",
        plugin::caveat(major(version))
    );
    plugin::write(&path, &files::read(&build(&workspace, &config, major(version))?)?)?;
    let additions = plugin::additions()?;
    lv_file::replace(&additions, version.as_bytes()).with_context(|| files::unwritable(&additions))?;
    std::fs::remove_dir_all(&workspace).with_context(|| format!("cannot remove {}", workspace.display()))?;
    let only = tools.map(|tools| format!(" in {}", tools.display())).unwrap_or_default();
    print(format!("Added the plugin for LLVM {version}{only}: {}\n", path.display()))
}

fn build(workspace: &Path, config: &Path, major: &str) -> Result<PathBuf> {
    let prefix = output_of(Command::new(config).arg("--prefix"))?;
    let mut cargo = Command::new(tools::cargo()?);
    cargo.args(["build", "--release", "--locked", "--package=lv-plugin", "--no-default-features"]);
    cargo.args([&format!("--features=llvm{major}"), "--message-format=json-render-diagnostics"]);
    cargo.args(["--target-dir", "target"]).current_dir(workspace).stderr(Stdio::inherit());
    cargo.env("LLVM_CONFIG", std::path::absolute(config)?);
    cargo.env(format!("LLVM_SYS_{major}1_PREFIX"), prefix.trim_end());
    // Cargo may be set up to use the very plugin that is missing.
    cargo.envs([choice::variable(TierChoice::Off), ("RUSTC_WRAPPER", "")]);
    let output = cargo.output().map_err(|error| not_started(&cargo, &error))?;
    ensure!(
        output.status.success(),
        "the plugin did not build; it needs that LLVM's headers, a C++ compiler and shaderc \
         (on Debian: llvm-{major}-dev g++ libshaderc-dev glslang-dev spirv-tools){}",
        plugin::caveat(major)
    );
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().flatten();
    let outputs = messages.flat_map(|message| message["filenames"].as_array().cloned().unwrap_or_default());
    let mut paths = outputs.filter_map(|name| name.as_str().map(PathBuf::from));
    paths.find(|path| path.ends_with("libllvm_vulkan.so")).context("Cargo reported no plugin")
}
