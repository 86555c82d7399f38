//! Seeded generators of valid functions, for tests, benchmarks and calibration.
//!
//! A seed gives the same functions on every machine, but not in every release.

mod body;
mod graph;

use std::fmt;
use std::str::FromStr;

use crate::Function;

/// A kind of generated code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workload {
    /// Functions of many sizes, as in a real module.
    Module,
    /// One function with branches, switches, invokes, loops and unreachable blocks.
    Random,
    /// One function whose edges lead anywhere, so that its loops have many entries.
    Irreducible,
    /// One block in which each instruction uses the one before, starting from constants.
    Chain,
    /// A line of blocks that may each leave early: a dominator tree as deep as it is large.
    Ladder,
    /// A line of diamonds.
    Diamonds,
    /// A loop around one switch with an arm per few instructions.
    Dispatch,
    /// One switch whose empty arms all enter one block.
    Join,
    /// A loop whose header holds nearly all instructions, as PHIs.
    Phis,
    /// Loops within loops.
    Nest,
}

impl Workload {
    /// Every workload, with its name.
    pub const ALL: [(Self, &str); 10] = [
        (Self::Module, "module"),
        (Self::Random, "random"),
        (Self::Irreducible, "irreducible"),
        (Self::Chain, "chain"),
        (Self::Ladder, "ladder"),
        (Self::Diamonds, "diamonds"),
        (Self::Dispatch, "dispatch"),
        (Self::Join, "join"),
        (Self::Phis, "phis"),
        (Self::Nest, "nest"),
    ];

    /// Functions with about so many `instructions` in all, and integers of at most `widest` bits.
    pub fn generate(self, instructions: usize, widest: u32, seed: u64) -> Vec<Function> {
        let random = &mut Random(seed);
        if self != Self::Module {
            return vec![self.function(instructions, widest, random)];
        }
        let (mut functions, mut left) = (Vec::new(), instructions);
        while left > 0 {
            // Most functions are small, and most instructions lie in the few that are not.
            let scale = 16 << random.below(6).min(random.below(10));
            let most = if random.chance(1) { 16 * scale } else { 2 * scale };
            let size = (1 + random.below(most)).min(left);
            let function = Self::Random.function(size, widest, random);
            left = left.saturating_sub(function.instructions() as usize);
            functions.push(function);
        }
        functions
    }

    fn function(self, instructions: usize, widest: u32, random: &mut Random) -> Function {
        body::fill(&graph::sketch(self, instructions, random), widest, random)
    }
}

impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::ALL[*self as usize].1)
    }
}

impl FromStr for Workload {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.iter().find(|known| known.1 == name).map(|known| known.0);
        found.ok_or_else(|| format!("`{name}` is none of {}", Self::ALL.map(|known| known.1).join(", ")))
    }
}

/// SplitMix64.
struct Random(u64);

impl Random {
    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    fn below(&mut self, bound: usize) -> usize {
        (self.bits() % bound as u64) as usize
    }

    fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_workload_is_valid_repeatable_and_about_as_large_as_asked() {
        for (workload, name) in Workload::ALL {
            assert_eq!((name.parse(), workload.to_string()), (Ok(workload), name.to_owned()));
            for (seed, size) in (0..40).chain([3000]).enumerate() {
                let functions = workload.generate(size, 32, seed as u64);
                assert_eq!(functions, workload.generate(size, 32, seed as u64));
                for function in &functions {
                    assert_eq!(
                        crate::Definition::detached(function.clone()).verify(),
                        Ok(()),
                        "{name} of {size}"
                    );
                    assert!(!function.has_wide_integers());
                }
                let total: usize = functions.iter().map(|function| function.instructions() as usize).sum();
                assert!(
                    (size.saturating_sub(40) / 2..size * 2 + 40).contains(&total),
                    "{name} of {size} has {total}"
                );
            }
        }
    }
}
