//! What all wrappers need to know: the tier, the settings and the plugins.

use std::process::Command;

use anyhow::Result;
use lv_settings::{GeneratorChoice, Settings};
use lv_tier::{Goal, Level, Tier, TierChoice};

use crate::files::Fingerprint;
use crate::host::Host;
use crate::install::{self, Embedded};
use crate::output::NoPlugin;
use crate::plugin::Plugin;
use crate::{choice, notice};

/// What to do about IR that clang emitted at `-O0`.
pub const OPTNONE_IR_CURE: &str = "have clang emit the IR with -O1, or with -Xclang -disable-O0-optnone";

/// The variable by which `compare` overrides the tier that a build's own files name.
pub const COMPARED_TIER: &str = "LLVM_VULKAN_COMPARED_TIER";
/// Set for the compiler, which may turn out to be this command again. The outermost then decides.
pub const IS_WRAPPED: &str = "LLVM_VULKAN_WRAPPED";
/// The variable that holds the user's own wrapper of rustc.
pub const NEXT_WRAPPER: &str = "LLVM_VULKAN_CARGO_WRAPPER";

/// How the command was asked to run a host.
#[derive(Clone)]
pub struct Wrapper {
    /// Those of the environment, with the tier in force. With no tier, our passes join the host's pipeline.
    pub settings: Settings,
    pub embedded: Embedded,
    is_compared: bool,
    /// No tier was named, and `auto` stands in.
    is_default: bool,
}

impl Wrapper {
    /// Reads the settings. `flag` is what `--tier` said.
    pub fn new(flag: Option<TierChoice>, embedded: Embedded) -> Result<Self> {
        let compared = std::env::var(COMPARED_TIER).ok().and_then(|name| TierChoice::from_name(&name));
        let mut settings = Settings::from_env()?;
        let is_default = settings.tier.is_none() && !is_set("LV_AUTO_INSERT") && !is_set("LV_REPLACE");
        settings.tier = settings.tier.or(is_default.then_some(TierChoice::Auto));
        let mut wrapper = Self { settings, embedded, is_compared: compared.is_some(), is_default };
        wrapper.prefer(compared.or(flag));
        Ok(wrapper)
    }

    /// The same with only a tier that was named, for the tools that take IR.
    pub fn as_named(&self) -> Self {
        let mut wrapper = self.clone();
        wrapper.settings.tier = self.choice().filter(|_| !self.is_default);
        wrapper
    }

    /// The same for a file whose own arguments name a tier. One that opts out does so in a comparison too.
    pub fn for_file(&self, defined: Option<TierChoice>) -> Self {
        let mut wrapper = self.clone();
        wrapper.prefer(defined.filter(|&defined| !self.is_compared || defined == TierChoice::Off));
        wrapper
    }

    fn prefer(&mut self, asked: Option<TierChoice>) {
        use TierChoice::{Fast, FastStock, Release, ReleaseStock};
        match (asked, self.choice()) {
            // These say what the tier that was asked for is made of.
            (None, _) | (Some(Fast), Some(FastStock)) | (Some(Release), Some(ReleaseStock)) => {}
            _ => (self.settings.tier, self.is_default) = (asked, false),
        }
    }

    /// Whether `compare` runs this build.
    pub fn is_compared(&self) -> bool {
        self.is_compared
    }

    /// The tier in force.
    pub fn choice(&self) -> Option<TierChoice> {
        self.settings.tier
    }

    /// What that comes to for a file of this level.
    pub fn goal(&self, level: Level) -> Option<Goal> {
        Some(Tier::choose(self.choice()?, level)?.goal)
    }

    /// Whether a file of this level gets the plain compiler.
    pub fn is_off(&self, level: Level) -> bool {
        let wants_generator = self.settings.generator == Some(GeneratorChoice::Lv);
        let is_open = self.choice().is_none_or(|choice| choice == TierChoice::Auto && wants_generator);
        !is_open && self.goal(level).is_none()
    }

    /// The plugin for a host's LLVM.
    pub fn plugin(&self, host: &Host) -> Result<Plugin> {
        Plugin::for_host(self.embedded, host)
    }

    /// The host with its plugin. Under `auto`, one that has none is to run plainly, and if it `compiles`, the
    /// build is told so.
    pub fn equip(&self, host: Result<Host>, compiles: bool) -> Result<Option<(Host, Plugin)>> {
        let is_auto = self.choice() == Some(TierChoice::Auto);
        let find = if is_auto { Plugin::tried_in } else { Plugin::for_host };
        match host.and_then(|host| find(self.embedded, &host).map(|plugin| (host, plugin))) {
            Err(error) if is_auto && error.is::<NoPlugin>() => {
                if compiles {
                    notice::once("no plugin", &format!("warning: compiling without a tier, since {error}"));
                }
                Ok(None)
            }
            result => result.map(Some),
        }
    }

    /// The setting that makes the plugin join the host's pipeline, unless the user has chosen how it does.
    pub fn insertion(&self) -> Option<(&'static str, &'static str)> {
        let is_open = !is_set("LV_AUTO_INSERT") && self.settings.replace.is_empty();
        let by_default = is_open.then_some(("LV_AUTO_INSERT", "1"));
        self.choice().map(choice::variable).or(by_default)
    }

    /// The setting that keeps a debug build's frames, and the arguments in them.
    pub fn frames(&self, level: Level) -> Option<(&'static str, &'static str)> {
        const NAME: &str = "LV_KEEP_FRAMES";
        (level == Level::O0 && self.goal(level).is_some() && !is_set(NAME)).then_some((NAME, "1"))
    }

    /// Everything on our side, but for the plugin, that can change a host's output.
    pub fn recipe(&self) -> Fingerprint {
        let mut recipe = Fingerprint::default();
        recipe.add(install::SOURCE).add_settings(&self.settings).add(format!("{:?}", self.insertion()));
        recipe
    }
}

/// Whether a setting's variable has a value.
pub fn is_set(name: &str) -> bool {
    std::env::var(name).is_ok_and(|value| !value.trim().is_empty())
}

/// Asks the plugin, which alone sees the IR, to say so if every function is `optnone`.
pub fn note_optnone(command: &mut Command, cure: &str) {
    let note = format!("note: llvm-vulkan skipped every function, since all are optnone; {cure}");
    command.env("LV_OPTNONE_NOTE", note);
}
