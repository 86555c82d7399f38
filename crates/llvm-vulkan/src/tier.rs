//! The code generation settings that suit the fast tier.

/// The `-O` level: the lowest at which front ends emit IR meant for optimizing, and registers are allocated well.
pub const LEVEL: &str = "1";

/// Options for LLVM itself, which each host passes on in its own way.
pub const LLVM_OPTIONS: &[&str] = &["-fast-isel"];
