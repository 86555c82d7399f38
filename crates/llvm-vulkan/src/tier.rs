//! The code generation settings that suit the fast tier.

/// The `-O` level: the lowest at which front ends emit IR meant for optimizing, and registers are allocated well.
pub const LEVEL: &str = "1";

/// Options for LLVM itself, which each host passes on in its own way. They pick the quick instruction
/// selector, and drop the machine passes that did not repay their time on the tier's output.
pub const LLVM_OPTIONS: &[&str] = &[
    "-fast-isel",
    "-disable-lsr",
    "-enable-misched=false",
    "-disable-machine-cse",
    "-disable-constant-hoisting",
    "-disable-machine-licm",
    "-disable-machine-sink",
    "-disable-postra-machine-licm",
    "-grow-region-complexity-budget=0",
];
