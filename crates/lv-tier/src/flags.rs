//! What each compiler is told besides `LV_TIER`.

use std::path::Path;

use crate::{Goal, Level};

/// sccache gives up on a flag that it does not know after `-Xclang`, but takes the two as one word.
fn past_driver(flag: &str) -> String {
    format!("-Xclang={flag}")
}

/// The level to put after `-O` in place of the one that the build `asked` for, unless that one serves.
pub fn level(goal: Goal, asked: Level) -> Option<&'static str> {
    match (goal, asked) {
        // The lowest at which front ends emit IR meant for optimizing, and registers are allocated well.
        (Goal::Fast, _) => Some("1"),
        (Goal::Release, Level::O0 | Level::O1 | Level::Size) => Some("2"),
        (Goal::Release, _) => None,
    }
}

/// The same, if that is another level.
pub fn other_level(goal: Goal, asked: Level) -> Option<&'static str> {
    level(goal, asked).filter(|&level| Level::from_suffix(level) != Some(asked))
}

/// The name under which a compiler is given the plugin where a cache must see the settings too.
pub fn plugin_name_for(settings_hash: &str) -> String {
    format!("LLVMVulkan-{settings_hash}.so")
}

/// Whether a plugin has such a name.
pub fn stands_for_settings(plugin: &Path) -> bool {
    let hash =
        plugin.file_name().and_then(|name| name.to_str()?.strip_prefix("LLVMVulkan-")?.strip_suffix(".so"));
    hash.is_some_and(|hash| hash.len() == 32 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// Flags to put around the user's on a command line that compiles.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct DriverFlags {
    /// What the level that we override implied. The user's own flags still win over these.
    pub before: Vec<String>,
    /// These win over the user's.
    pub after: Vec<String>,
}

impl DriverFlags {
    fn at_level(level: &str, asked: Level) -> Self {
        let before = (asked == Level::O0).then(|| "-fno-omit-frame-pointer".to_owned());
        // `-Ofast` means much else, at its own place among the other flags, and only while it is the last level.
        // So does `-Og`, which keeps variables alive.
        let stays = asked == Level::FastMath || Level::from_suffix(level) == Some(asked);
        let after = (!stays).then(|| format!("-O{level}"));
        Self { before: before.into_iter().collect(), after: after.into_iter().collect() }
    }
}

/// The flags for clang. `checks_returns` says that at `-O0` it would trap where a function runs off its end.
pub fn clang(goal: Goal, asked: Level, checks_returns: bool, llvm: u32) -> DriverFlags {
    let Some(level) = level(goal, asked) else { return DriverFlags::default() };
    let mut flags = DriverFlags::at_level(level, asked);
    // The source sees the level that was asked for, and a debug build keeps its frames.
    let implied: &[&str] = match asked {
        Level::O0 => &["-U__OPTIMIZE__", "-D__NO_INLINE__", "-fno-optimize-sibling-calls"],
        Level::Size => &["-D__OPTIMIZE_SIZE__"],
        _ => &[],
    };
    flags.before.extend(implied.iter().copied().map(String::from));
    // Above `-O0` clang marks each statement's key instruction, which takes time.
    if asked == Level::O0 && llvm >= 22 {
        flags.before.push("-gno-key-instructions".to_owned());
    }
    // Past the driver, which refuses sanitizers on some targets.
    if asked == Level::O0 && checks_returns {
        flags.after.extend(["-fsanitize=return", "-fsanitize-trap=return"].map(past_driver));
    }
    // `-O0` makes no type-based alias metadata. That costs time to make and to carry, and the fast tier gains
    // little from it.
    if asked == Level::O0 || goal == Goal::Fast {
        flags.after.push("-fno-strict-aliasing".to_owned());
    }
    // `-O1` forbids unrolling, without which some operands of assembly never become constants.
    if matches!(asked, Level::O2 | Level::O3) {
        flags.before.push("-funroll-loops".to_owned());
    }
    if asked == Level::FastMath {
        flags.after.push(past_driver(&format!("-O{level}")));
    }
    // A form of debug information that takes long to keep, and that our code generator makes little of.
    if goal == Goal::Fast {
        flags.after.push(past_driver("-fexperimental-assignment-tracking=disabled"));
    }
    flags
}

/// Keeps flang from making alias tags, which `-O0` lacks, and from marking dummy arguments `noalias`, which
/// at `-O0` nothing reads. Valid programs break that promise, as when OpenMP's threads share an argument.
const FLANG_NO_ALIASING: [&str; 3] = ["-disable-fir-alias-tags", "-disable-tbaa", "-force-no-alias=false"];

/// The flags for flang. `knows` tells whether it has an LLVM option, since one that it lacks is fatal.
pub fn flang(goal: Goal, asked: Level, knows: impl Fn(&str) -> bool) -> DriverFlags {
    let Some(level) = level(goal, asked) else { return DriverFlags::default() };
    let mut flags = DriverFlags::at_level(level, asked);
    let is_wanted = |option: &&&str| asked == Level::O0 && knows(option.split('=').next().unwrap_or(option));
    let options = FLANG_NO_ALIASING.iter().filter(is_wanted);
    flags.after.extend(options.flat_map(|option| ["-mllvm", option]).map(String::from));
    flags
}

/// What a call of rustc asks for.
#[derive(Clone, Copy, Debug)]
pub struct Crate {
    /// Its `opt-level`.
    pub level: Level,
    /// It has a `-Cdebug-assertions`.
    pub sets_assertions: bool,
    /// It has a `-Cincremental`.
    pub is_incremental: bool,
    /// It has a `-Ccodegen-units`, or asks for a file that only a single unit can give.
    pub sets_units: bool,
    /// It has a `-Clto` or a `-Clinker-plugin-lto`.
    pub sets_lto: bool,
}

/// The flags to put after the user's for rustc. They change nothing that the program can observe.
/// `may_set` tells whether a `-Z` option exists and is ours to set.
pub fn rustc(goal: Goal, unit: Crate, may_set: impl Fn(&str) -> bool) -> Vec<String> {
    let Some(level) = level(goal, unit.level) else { return Vec::new() };
    let mut flags = vec![format!("-Copt-level={level}")];
    // Assertions and overflow checks are on by default only at level 0.
    if unit.level == Level::O0 && !unit.sets_assertions {
        flags.push("-Cdebug-assertions=on".to_owned());
    }
    // Level 0 marks nothing `noalias`, so unsafe code that breaks the rule works there. For `&T` there is no switch.
    if unit.level == Level::O0 {
        let promises = ["mutable-noalias", "box-noalias"].into_iter().filter(|name| may_set(name));
        flags.extend(promises.map(|name| format!("-Z{name}=no")));
    }
    // A backtrace would name either of two functions with the same code. Level 1 merges none.
    if unit.level == Level::O0 && goal == Goal::Release && may_set("merge-functions") {
        flags.push("-Zmerge-functions=disabled".to_owned());
    }
    // Each unit gets its own copies of inline functions. Four keep up with the one thread that translates them, but
    // nothing is inlined from one into another, which a build above level 0 would miss.
    if goal == Goal::Fast && !unit.is_incremental && !unit.sets_units {
        flags.push(format!("-Ccodegen-units={}", if unit.level == Level::O0 { 4 } else { 1 }));
    }
    // rustc's own inliner makes the code faster, for more time than a debug build has. As at its higher levels, it
    // does not run where it would spoil reuse.
    if goal == Goal::Fast && unit.level != Level::O0 && !unit.is_incremental && may_set("inline-mir") {
        flags.push("-Zinline-mir=yes".to_owned());
    }
    // Above level 0, rustc would run ThinLTO over the crate's own units.
    if goal == Goal::Fast && !unit.sets_lto {
        flags.push("-Clto=off".to_owned());
    }
    flags
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flang_gets_only_the_options_that_it_has() {
        let older = flang(Goal::Release, Level::O0, |option| option != "-force-no-alias").after;
        assert_eq!(older, ["-O2", "-mllvm", "-disable-fir-alias-tags", "-mllvm", "-disable-tbaa"]);
        assert_eq!(flang(Goal::Release, Level::O1, |_| true).after, ["-O2"]);
    }
}
