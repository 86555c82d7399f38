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
            // Letters without a value may lead any short option, as in `-gO` or `-vClto`.
            let short = word.strip_prefix('-').filter(|rest| !rest.starts_with('-'));
            let (letters, last) = short.map_or(("", ""), |short| {
                short.split_at(short.len() - short.trim_start_matches(['g', 'O', 'v']).len())
            });
            options.extend(letters.chars().filter_map(|letter| match letter {
                'g' => Some(("-Cdebuginfo".to_owned(), "2".to_owned())),
                'O' => Some(("-Copt-level".to_owned(), "3".to_owned())),
                _ => None,
            }));
            let word = if short.is_some() { format!("-{last}") } else { word };
            let option = match word.as_str() {
                "-C" | "--codegen" => format!("-C{}", words.next().unwrap_or_default()),
                "-Z" => format!("-Z{}", words.next().unwrap_or_default()),
                "-l" | "-L" | "--crate-name" | "--crate-type" | "--emit" | "--target" | "--extern"
                | "--out-dir" => {
                    format!("{word}={}", words.next().unwrap_or_default())
                }
                _ => word.strip_prefix("--codegen=").map_or(word.clone(), |option| format!("-C{option}")),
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

    /// A package may have such a name too. Cargo gives its programs a variable that a build script lacks.
    fn is_build_script(&self) -> bool {
        let program = std::env::var("CARGO_BIN_NAME").map(|name| name.replace('-', "_")).ok();
        self.name().is_some_and(|name| name.starts_with("build_script_") && program.as_deref() != Some(name))
            && self.has("--crate-type", |kind| kind == "bin")
    }

    /// Where rustc writes.
    pub fn out_dir(&self) -> Option<&Path> {
        self.value("--out-dir").map(Path::new)
    }

    /// Where the static libraries that it links may be.
    pub fn static_libraries(&self) -> impl Iterator<Item = PathBuf> {
        let values =
            |name| self.0.iter().filter(move |option| option.0 == name).map(|option| option.1.as_str());
        let names = values("-l").filter_map(|library| library.strip_prefix("static")?.split('=').nth(1));
        names.flat_map(move |name| {
            let folders = values("-L").map(|folder| folder.strip_prefix("native=").unwrap_or(folder));
            folders.map(move |folder| Path::new(folder).join(format!("lib{name}.a")))
        })
    }

    fn output(&self, suffix: &str) -> Option<PathBuf> {
        let extra = self.value("-Cextra-filename").unwrap_or_default();
        Some(self.out_dir()?.join(format!("{}{extra}{suffix}", self.name()?)))
    }

    /// Where rustc lists the files that it read.
    pub fn dep_info(&self) -> Option<PathBuf> {
        self.output(".d").filter(|_| self.emits("dep-info"))
    }

    /// The executable, if it is a build script's.
    pub fn build_script(&self) -> Option<PathBuf> {
        self.output("").filter(|_| self.is_build_script() && self.emits("link"))
    }

    /// Whether machine code comes of it that is neither a build script nor a macro.
    pub fn may_be_part_of_program(&self) -> bool {
        let runs_in_build = self.is_build_script()
            || self.has("--crate-type", |kind| kind == "proc-macro")
            || self.has("--extern", |name| name == "proc_macro");
        self.emits("link") && !runs_in_build
    }

    /// Whether it has the flags that Cargo gives to what only build scripts and macros use.
    pub fn has_build_profile(&self) -> bool {
        ["--target", "-Copt-level", "-Cdebuginfo"].iter().all(|name| self.value(name).is_none())
    }

    /// The crate's own optimization level.
    pub fn level(&self) -> Level {
        self.value("-Copt-level").and_then(Level::from_suffix).unwrap_or(Level::O0)
    }

    /// The flags that suit a tier. `knows` tells whether the compiler has a `-Z` option.
    pub fn tier_flags(&self, goal: Goal, knows: impl Fn(&str) -> bool) -> Vec<String> {
        let sets = |name: &str| self.value(name).is_some();
        let unit = flags::Crate {
            level: self.level(),
            sets_assertions: sets("-Cdebug-assertions"),
            is_incremental: sets("-Cincremental"),
            sets_units: sets("-Ccodegen-units") || ["asm", "llvm", "obj"].iter().any(|it| self.emits(it)),
            sets_lto: sets("-Clto") || sets("-Clinker-plugin-lto"),
        };
        flags::rustc(goal, unit, |name| knows(name) && !sets(&format!("-Z{name}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unit(flags: &str) -> Unit {
        let line = format!("--crate-name a --emit=dep-info,link {flags}");
        Unit::read(&line.split_whitespace().map(OsString::from).collect::<Vec<_>>())
    }

    fn adds(flags: &str, flag: &str) -> bool {
        unit(flags).tier_flags(Goal::Fast, |_| true).iter().any(|added| added == flag)
    }

    #[test]
    fn what_runs_in_the_build_is_told_from_the_program() {
        for flags in ["-C debuginfo=2", "-g", "-C opt-level=3", "--target x"] {
            assert!(!unit(flags).has_build_profile(), "{flags}");
        }
        assert!(unit("-C strip=debuginfo").has_build_profile());
        assert!(!unit("--crate-type proc-macro").may_be_part_of_program());
        assert!(!unit("--crate-name build_script_build --crate-type bin").may_be_part_of_program());
        for kind in ["--crate-type lib", "--test"] {
            assert!(unit(&format!("--crate-name build_script_build {kind}")).may_be_part_of_program());
        }
    }

    #[test]
    fn every_spelling_of_an_option_counts() {
        for option in ["-C ", "-C", "--codegen ", "--codegen=", "-gC", "-vgC "] {
            assert!(!adds(&format!("{option}debug_assertions=off"), "-Cdebug-assertions=on"), "{option}");
            assert_eq!(unit(&format!("{option}opt-level=s")).level(), Level::Size, "{option}");
        }
        assert_eq!(unit("-gO").level(), Level::O3);
    }

    #[test]
    fn fast_flags_keep_assertions_reuse_and_lto() {
        assert!(adds("", "-Cdebug-assertions=on") && !adds("-O", "-Cdebug-assertions=on"));
        assert!(adds("-O", "-Zinline-mir=yes") && !adds("-O -C incremental=here", "-Zinline-mir=yes"));
        assert!(!adds("", "-Zinline-mir=yes") && adds("", "-Ccodegen-units=4"));
        assert!(adds("-O", "-Ccodegen-units=1"));
        for own in ["-Ccodegen-units=2", "-Cincremental=here", "--emit=link,asm"] {
            assert!(!adds(own, "-Ccodegen-units=4"), "{own}");
        }
        assert!(!adds("-O -Z inline-mir=no", "-Zinline-mir=yes") && !adds("-C lto", "-Clto=off"));
    }
}
