//! What each compiler is told besides `LV_TIER`.

use crate::{Goal, Level};

/// Set to `1` for a compiler or linker that generates code for each module that it optimizes, and for no
/// other. The fast tier then picks the quick instruction selector for the modules that it suits.
///
/// The flag `-fast-isel` would also reach targets and modules that the selector miscompiles.
pub const QUICK_SELECTOR_VARIABLE: &str = "LV_QUICK_SELECTOR";

/// The same for a program that holds the target machine itself: a pass to run just before generating code.
pub const QUICK_SELECTOR_PASS: &str = "lv-quick-selector";

/// Drops the machine passes that do not repay their time on the fast tier's output. Each is a pass that
/// LLVM also skips for an `optnone` function of an optimized build. The last has the register allocator
/// give up on a region at once, as it does when a function is huge.
const FAST_LLVM_OPTIONS: &[&str] = &[
    "-disable-lsr",
    "-enable-misched=false",
    "-disable-machine-cse",
    "-disable-copyprop",
    "-disable-constant-hoisting",
    "-disable-machine-licm",
    "-disable-machine-sink",
    "-disable-postra-machine-licm",
    "-grow-region-complexity-budget=0",
];

/// Options for LLVM itself, which each host passes on in its own way. They hold for a whole process, so a
/// link, whose inputs may be of any tier, gets none.
pub fn llvm_options(goal: Goal) -> &'static [&'static str] {
    match goal {
        Goal::Fast => FAST_LLVM_OPTIONS,
        Goal::Release => &[],
    }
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

/// Flags to put around the user's on a command line that compiles.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct DriverFlags {
    /// What the level that we override implied. The user's own flags still win over these.
    pub before: Vec<String>,
    /// These win over the user's.
    pub after: Vec<String>,
}

/// The flags for clang, or for flang.
pub fn driver(goal: Goal, asked: Level, is_flang: bool) -> DriverFlags {
    let mut flags = DriverFlags::default();
    let Some(level) = level(goal, asked) else { return flags };
    let implied: &[&str] = match asked {
        Level::O0 => &["-fno-omit-frame-pointer"],
        Level::FastMath if is_flang => &["-ffast-math", "-fstack-arrays"],
        Level::FastMath => &["-ffast-math"],
        _ => &[],
    };
    flags.before.extend(implied.iter().copied().map(String::from));
    flags.after.push(format!("-O{level}"));
    flags.after.extend(llvm_options(goal).iter().flat_map(|option| ["-mllvm", option]).map(String::from));
    if goal == Goal::Fast && !is_flang {
        // Type-based alias metadata costs time to make and to carry, and the tier gains little from it.
        // Assignment tracking is a form of debug information that the quick selector does not read.
        let more = ["-fno-strict-aliasing", "-Xclang", "-fexperimental-assignment-tracking=disabled"];
        flags.after.extend(more.map(String::from));
    }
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
    /// It has a `-Clto` or a `-Clinker-plugin-lto`.
    pub sets_lto: bool,
}

/// The flags to put after the user's for rustc. They change nothing that the program can observe.
pub fn rustc(goal: Goal, unit: Crate) -> Vec<String> {
    let Some(level) = level(goal, unit.level) else { return Vec::new() };
    let mut flags = vec![format!("-Copt-level={level}")];
    flags.extend(llvm_options(goal).iter().map(|option| format!("-Cllvm-args={option}")));
    // Assertions and overflow checks are on by default only at level 0.
    if unit.level == Level::O0 && !unit.sets_assertions {
        flags.push("-Cdebug-assertions=on".to_owned());
    }
    // rustc's own inliner repays its time. As at its higher levels, not where it would spoil reuse.
    if goal == Goal::Fast && !unit.is_incremental {
        flags.push("-Zinline-mir=yes".to_owned());
    }
    // Above level 0, rustc would run ThinLTO over the crate's own units.
    if goal == Goal::Fast && !unit.sets_lto {
        flags.push("-Clto=off".to_owned());
    }
    flags
}
