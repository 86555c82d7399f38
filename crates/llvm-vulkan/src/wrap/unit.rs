//! What one of Cargo's calls of rustc compiles, read from its arguments.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use lv_tier::{Goal, Level, flags};

/// The options that have a value, as `(name, value)`. `-C lto=fat` is `("-Clto", "fat")`.
pub struct Unit(Vec<(String, String)>);

impl Unit {
    /// Reads rustc's arguments, those in an `@file` too, which has one a line.
    pub fn read(arguments: &[OsString]) -> Self {
        let mut words = arguments.iter().flat_map(|argument| {
            let word = argument.to_string_lossy();
            match word.strip_prefix('@').and_then(|path| std::fs::read_to_string(path).ok()) {
                Some(lines) => lines.lines().map(str::to_owned).collect(),
                None => vec![word.into_owned()],
            }
        });
        let mut options = Vec::new();
        while let Some(word) = words.next() {
            let option = match word.as_str() {
                "-C" | "--codegen" => format!("-C{}", words.next().unwrap_or_default()),
                "--crate-name" | "--crate-type" | "--emit" | "--target" | "--extern" | "--out-dir" => {
                    format!("{word}={}", words.next().unwrap_or_default())
                }
                "-O" => "-Copt-level=3".to_owned(),
                _ => word,
            };
            let (name, value) = option.split_once('=').unwrap_or((&option, ""));
            options.push((name.replace('_', "-"), value.to_owned()));
        }
        Self(options)
    }

    fn value(&self, name: &str) -> Option<&str> {
        self.0.iter().rfind(|option| option.0 == name).map(|option| option.1.as_str())
    }

    fn has(&self, name: &str, wanted: impl Fn(&str) -> bool) -> bool {
        self.0.iter().any(|option| option.0 == name && wanted(&option.1))
    }

    /// The crate's name.
    pub fn name(&self) -> Option<&str> {
        self.value("--crate-name")
    }

    fn emits(&self, wanted: &str) -> bool {
        self.has("--emit", |kinds| kinds.split(',').any(|kind| kind.starts_with(wanted)))
    }

    fn is_build_script(&self) -> bool {
        self.name().is_some_and(|name| name.starts_with("build_script_"))
    }

    fn output(&self, suffix: &str) -> Option<PathBuf> {
        let extra = self.value("-Cextra-filename").unwrap_or_default();
        Some(Path::new(self.value("--out-dir")?).join(format!("{}{extra}{suffix}", self.name()?)))
    }

    /// Where rustc lists the files that it read.
    pub fn dep_info(&self) -> Option<PathBuf> {
        self.output(".d").filter(|_| self.emits("dep-info"))
    }

    /// The executable, if it is a build script's.
    pub fn build_script(&self) -> Option<PathBuf> {
        self.output("").filter(|_| self.is_build_script() && self.emits("link"))
    }

    /// Whether machine code comes of it that is neither a build script, a macro, nor only for their use.
    pub fn is_part_of_program(&self, is_primary_package: bool) -> bool {
        let runs_in_build = self.is_build_script()
            || self.has("--crate-type", |kind| kind == "proc-macro")
            || self.has("--extern", |name| name == "proc_macro");
        self.emits("link") && !runs_in_build && (is_primary_package || !self.has_build_profile())
    }

    /// Cargo does not say that a crate serves only the build, but gives it a profile of its own: no
    /// optimization and no debug information. A `dev` profile without the latter strips, which tells it apart.
    fn has_build_profile(&self) -> bool {
        let is_plain_dev = self.value("-Cstrip").is_some() && self.value("-Cdebug-assertions") != Some("off");
        !is_plain_dev
            && ["--target", "-Copt-level", "-Cdebuginfo"].iter().all(|name| self.value(name).is_none())
    }

    /// The crate's own optimization level.
    pub fn level(&self) -> Level {
        self.value("-Copt-level").and_then(Level::from_suffix).unwrap_or(Level::O0)
    }

    /// The flags that suit a tier.
    pub fn tier_flags(&self, goal: Goal) -> Vec<String> {
        let sets = |name| self.value(name).is_some();
        let unit = flags::Crate {
            level: self.level(),
            sets_assertions: sets("-Cdebug-assertions"),
            is_incremental: sets("-Cincremental"),
            sets_lto: sets("-Clto") || sets("-Clinker-plugin-lto"),
        };
        flags::rustc(goal, unit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unit(flags: &str) -> Unit {
        let line = format!("--crate-name a --emit=dep-info,link {flags}");
        Unit::read(&line.split_whitespace().map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn dependencies_of_the_build_are_told_from_those_of_the_program() {
        for flags in ["-C debuginfo=2", "-C opt-level=3", "-C strip=debuginfo", "--target x"] {
            assert!(unit(flags).is_part_of_program(false), "{flags}");
        }
        for flags in
            ["", "-C debug-assertions=off -C strip=debuginfo", "-Cdebuginfo=2 --crate-type proc-macro"]
        {
            assert!(!unit(flags).is_part_of_program(false), "{flags}");
        }
        assert!(!unit("--crate-name build_script_build").is_part_of_program(true));
    }

    #[test]
    fn fast_flags_keep_assertions_reuse_and_lto() {
        let adds = |flags, flag: &str| unit(flags).tier_flags(Goal::Fast).iter().any(|added| added == flag);
        assert!(adds("", "-Cdebug-assertions=on"));
        assert!(!adds("-C debug_assertions=off", "-Cdebug-assertions=on"));
        assert!(!adds("-O", "-Cdebug-assertions=on"));
        assert!(adds("", "-Zinline-mir=yes") && !adds("-C incremental=here", "-Zinline-mir=yes"));
        assert!(!adds("-C lto", "-Clto=off"));
    }
}
