//! The tiers: short pipelines in place of the host's, and the compiler flags that go with them.
//!
//! This crate only decides. `lv-llvm` hands its pipelines to LLVM, and the command its flags to compilers.

pub mod flags;
pub mod pipeline;
mod skipped;

pub use lv_settings::TierChoice;
pub use skipped::skips;

/// The optimization level that a build asks for.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// `-O0`, or no level at all.
    O0,
    /// `-O1` or `-Og`.
    O1,
    /// `-O2`.
    O2,
    /// `-O3` or higher.
    O3,
    /// `-Os` or `-Oz`.
    Size,
    /// `-Ofast`.
    FastMath,
}

impl Level {
    /// Reads what follows `-O` or `-Copt-level=`.
    pub fn from_suffix(suffix: &str) -> Option<Self> {
        Some(match suffix {
            "" | "g" => Self::O1,
            "s" | "z" => Self::Size,
            "fast" => Self::FastMath,
            number => [Self::O0, Self::O1, Self::O2, Self::O3][number.parse::<usize>().ok()?.min(3)],
        })
    }
}

/// What a tier is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// The shortest compile that gives usable code.
    Fast,
    /// Code as good as `-O2`'s.
    Release,
}

impl Goal {
    /// Its name in pipeline text and in bitcode.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fast => "fast",
            Self::Release => "release",
        }
    }

    /// The goal of this name.
    pub fn from_name(name: &str) -> Option<Self> {
        [Self::Fast, Self::Release].into_iter().find(|goal| goal.name() == name)
    }
}

/// The tier that one module is compiled with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tier {
    /// What it is for.
    pub goal: Goal,
    /// LLVM's passes stand in for ours, to measure our share of the gain.
    pub stock: bool,
    /// The build is for a debugger, which shows a variable's old value where a store has gone.
    pub is_debug: bool,
}

impl Tier {
    /// The tier that `choice` gives a file of this `level`. `None` is the plain compiler.
    pub fn choose(choice: TierChoice, level: Level) -> Option<Self> {
        let (goal, stock) = match (choice, level) {
            (TierChoice::Fast, _) | (TierChoice::Auto, Level::O0 | Level::O1) => (Goal::Fast, false),
            (TierChoice::Release, _) | (TierChoice::Auto, Level::O2 | Level::O3 | Level::FastMath) => {
                (Goal::Release, false)
            }
            (TierChoice::FastStock, _) => (Goal::Fast, true),
            (TierChoice::ReleaseStock, _) => (Goal::Release, true),
            _ => return None,
        };
        Some(Self { goal, stock, is_debug: false })
    }

    /// The value of `LV_TIER` that gives this tier at any level.
    pub fn choice(self) -> TierChoice {
        match (self.goal, self.stock) {
            (Goal::Fast, false) => TierChoice::Fast,
            (Goal::Fast, true) => TierChoice::FastStock,
            (Goal::Release, false) => TierChoice::Release,
            (Goal::Release, true) => TierChoice::ReleaseStock,
        }
    }

    /// Reads the parameters of `lv-tier<...>`. An error is a message for the user.
    pub fn from_parameters(parameters: &str) -> Result<Self, String> {
        let mut tier = Self { goal: Goal::Fast, stock: false, is_debug: false };
        for word in parameters.split(';').map(str::trim).filter(|word| !word.is_empty()) {
            match Goal::from_name(&word.to_ascii_lowercase()) {
                Some(goal) => tier.goal = goal,
                None if word.eq_ignore_ascii_case("stock") => tier.stock = true,
                None => {
                    return Err(format!("unknown pass parameter '{word}': expected fast, release or stock"));
                }
            }
        }
        Ok(tier)
    }
}

/// The tier that a link gives a module whose functions carry these `tags`. An empty tag stands for a
/// function that was compiled without a tier, which takes the link's own if that names one.
///
/// The most thorough pipeline wins, and `None`, the host's, is the most thorough.
pub fn at_link<'a>(choice: TierChoice, tags: impl IntoIterator<Item = &'a str>) -> Option<Goal> {
    let untagged = Tier::choose(choice, Level::Size).map(|tier| tier.goal);
    tags.into_iter().try_fold(Goal::Fast, |most, tag| {
        let goal = if tag.is_empty() { untagged } else { Goal::from_name(tag) }?;
        Some(if goal == Goal::Release { goal } else { most })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn auto_follows_the_level() {
        let goal = |suffix| Tier::choose(TierChoice::Auto, Level::from_suffix(suffix)?).map(|tier| tier.goal);
        assert_eq!(["0", "1", "g", ""].map(goal), [Some(Goal::Fast); 4]);
        assert_eq!(["2", "3", "4", "fast"].map(goal), [Some(Goal::Release); 4]);
        assert_eq!(["s", "z"].map(goal), [None; 2]);
    }

    #[test]
    fn a_link_takes_the_most_thorough_of_its_inputs() {
        assert_eq!(at_link(TierChoice::Auto, ["fast"]), Some(Goal::Fast));
        assert_eq!(at_link(TierChoice::Fast, ["release", "fast", ""]), Some(Goal::Release));
        assert_eq!(at_link(TierChoice::Fast, [""]), Some(Goal::Fast));
        assert_eq!(at_link(TierChoice::Auto, ["fast", ""]), None);
        assert_eq!(at_link(TierChoice::Release, ["release", "off"]), None);
    }
}
