//! The subcommands that become another tool, with our passes inserted.

mod cargo;
mod ccache;
mod driver;
mod opt;
pub mod rustc;
mod unit;

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use lv_compute::settings::Settings;
use lv_tier::{Goal, Level, flags};

use crate::files::{self, Fingerprint};
use crate::plugin::Plugin;
use crate::tools::Tool;

/// Runs a tool on the user's arguments. It returns only on failure.
type Run = fn(&Wrapper, &[OsString]) -> Result<()>;

/// The wrapper that a subcommand names.
pub fn named(subcommand: &str) -> Option<Run> {
    Some(match subcommand {
        "cc" => |wrapper, arguments| driver::run(wrapper, Tool::Clang, arguments),
        "c++" => |wrapper, arguments| driver::run(wrapper, Tool::ClangXx, arguments),
        "flang" => |wrapper, arguments| driver::run(wrapper, Tool::Flang, arguments),
        "opt" => opt::run,
        "cargo" => cargo::run,
        _ => return None,
    })
}

/// What to do about IR that clang emitted at `-O0`.
pub const OPTNONE_IR_CURE: &str = "have clang emit the IR with -O1, or with -Xclang -disable-O0-optnone";

/// What all wrappers need to know.
pub struct Wrapper {
    /// Whether a tier is in use, through `--fast` or `LV_TIER`.
    fast: bool,
    plugin: Plugin,
    settings: Settings,
}

impl Wrapper {
    /// Reads the settings and finds the plugin.
    pub fn new(fast: bool, embedded: &[u8]) -> Result<Self> {
        let settings = Settings::from_env()?;
        Ok(Self { fast: fast || settings.tier.is_some(), plugin: Plugin::find(embedded)?, settings })
    }

    /// The setting that makes the plugin join the host's pipeline, unless the user has chosen how it does.
    fn insertion(&self) -> Option<(&'static str, &'static str)> {
        if self.fast {
            return self.settings.tier.is_none().then_some(("LV_TIER", "fast"));
        }
        let chosen = std::env::var("LV_AUTO_INSERT").is_ok_and(|value| !value.trim().is_empty());
        (!chosen && self.settings.replace.is_empty()).then_some(("LV_AUTO_INSERT", "1"))
    }

    /// Starts the command line of a host.
    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.envs(self.insertion());
        command
    }

    /// Everything on our side that can change a host's output.
    fn fingerprint(&self) -> Result<Fingerprint> {
        let mut fingerprint = Fingerprint::default();
        fingerprint.add(env!("CARGO_PKG_VERSION")).add(files::read(self.plugin.path())?);
        fingerprint.add_settings(&self.settings).add(format!("{:?}", self.insertion()));
        fingerprint.add(format!("{:?}", self.fast.then(|| flags::driver(Goal::Fast, Level::O0, false))));
        Ok(fingerprint)
    }
}

/// Asks the plugin, which alone sees the IR, to say so if every function is `optnone`.
pub fn note_optnone(command: &mut Command, cure: &str) {
    let note = format!("note: llvm-vulkan skipped every function, since all are optnone; {cure}");
    command.env("LV_OPTNONE_NOTE", note);
}

/// An option and its value in one word.
pub fn joined(option: &str, value: impl AsRef<OsStr>) -> OsString {
    let mut word = OsString::from(option);
    word.push(value);
    word
}
