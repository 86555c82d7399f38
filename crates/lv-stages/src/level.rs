//! Optimization levels.

use std::fmt;
use std::str::FromStr;

use inkwell::OptimizationLevel;

use crate::Error;

/// A level of optimization, for speed or for size, as clang's `-O` names them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    /// Only what correctness needs.
    O0,
    /// Quick optimizations.
    O1,
    /// Most optimizations.
    O2,
    /// Also those that trade size for speed.
    O3,
    /// Like `O2`, but for size.
    Os,
    /// For size at any cost.
    Oz,
}

impl Level {
    /// The standard pipeline in this major version of LLVM, and the attributes that its functions need.
    /// From 23 on there is no pipeline for size: the attributes alone ask for it.
    pub(crate) fn standard_pipeline(self, llvm: u32) -> (String, &'static [&'static str]) {
        match self {
            Self::Os if llvm >= 23 => ("default<O2>".to_owned(), &["optsize"]),
            Self::Oz if llvm >= 23 => ("default<O2>".to_owned(), &["optsize", "minsize"]),
            _ => (format!("default<{self}>"), &[]),
        }
    }

    pub(crate) fn for_code_generation(self) -> OptimizationLevel {
        match self {
            Self::O0 => OptimizationLevel::None,
            Self::O1 => OptimizationLevel::Less,
            Self::O2 | Self::Os | Self::Oz => OptimizationLevel::Default,
            Self::O3 => OptimizationLevel::Aggressive,
        }
    }
}

/// Prints `O2`, `Os` and so on.
impl fmt::Display for Level {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, out)
    }
}

/// Reads `2` or `O2`, `s` or `Os`, and so on.
impl FromStr for Level {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Ok(match text.strip_prefix('O').unwrap_or(text) {
            "0" => Self::O0,
            "1" => Self::O1,
            "2" => Self::O2,
            "3" => Self::O3,
            "s" => Self::Os,
            "z" => Self::Oz,
            _ => return Err(Error::Target(format!("unknown level '{text}': expected 0, 1, 2, 3, s or z"))),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_level_for_size_becomes_attributes_where_llvm_has_no_pipeline_for_it() {
        assert_eq!(Level::Oz.standard_pipeline(22), ("default<Oz>".to_owned(), &[][..]));
        assert_eq!(Level::Oz.standard_pipeline(23), ("default<O2>".to_owned(), &["optsize", "minsize"][..]));
        assert_eq!(Level::O3.standard_pipeline(24), ("default<O3>".to_owned(), &[][..]));
    }
}
