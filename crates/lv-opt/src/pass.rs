//! The passes, and their names.

use lv_ir::Stages;
use lv_tier::Goal;

/// One of our passes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pass {
    /// Rounds of these stages, which a backend solves.
    Solve(Stages),
    /// `lv-promote`.
    Promote,
    /// `lv-unroll`.
    Unroll,
    /// `lv-rotate`.
    Rotate,
    /// `lv-hoist`.
    Hoist,
    /// `lv-reduce`.
    Reduce,
    /// `lv-copy`.
    Copy,
    /// `lv-inline`, with the passes that clean up the callers after each wave.
    Inline(Goal, Vec<Pass>),
}

impl Pass {
    /// The pass of this name that works on one function at a time.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "lv-fold" => Self::Solve(Stages::FOLD),
            "lv-cse" => Self::Solve(Stages::CSE),
            "lv-gvn" => Self::Solve(Stages::GVN),
            "lv-cfg" => Self::Solve(Stages::CFG),
            "lv-dce" => Self::Solve(Stages::DCE),
            "lv-pipeline" => Self::Solve(Stages::PIPELINE),
            "lv-combine" => Self::Solve(Stages::COMBINE),
            "lv-thread" => Self::Solve(Stages::THREAD),
            "lv-dse" => Self::Solve(Stages::DSE),
            "lv-optimize" => Self::Solve(Stages::all()),
            "lv-optimize-keeping-stores" => Self::Solve(Stages::all() - Stages::DSE),
            "lv-promote" | "lv-tidy" => Self::Promote,
            "lv-unroll" => Self::Unroll,
            "lv-rotate" => Self::Rotate,
            "lv-hoist" => Self::Hoist,
            "lv-reduce" => Self::Reduce,
            "lv-copy" => Self::Copy,
            _ => return None,
        })
    }

    /// The passes of a list such as `lv-promote,lv-inline<release>(lv-optimize)`, if all are ours and none has
    /// settings of its own.
    pub fn list(text: &str) -> Option<Vec<Self>> {
        let (mut passes, mut rest) = (Vec::new(), text);
        while !rest.is_empty() {
            let (name, mut after) = rest.split_at(rest.find([',', '(']).unwrap_or(rest.len()));
            let goal = match name {
                "lv-inline" | "lv-inline<fast>" => Some(Goal::Fast),
                "lv-inline<release>" => Some(Goal::Release),
                _ => None,
            };
            let mut cleanup = Vec::new();
            if let Some(inside) = after.strip_prefix('(').filter(|_| goal.is_some()) {
                let names;
                (names, after) = inside.split_once(')')?;
                cleanup = names.split(',').map(Self::named).collect::<Option<_>>()?;
            }
            passes.push(goal.map(|goal| Self::Inline(goal, cleanup)).or_else(|| Self::named(name))?);
            rest = if after.is_empty() { after } else { after.strip_prefix(',')? };
        }
        Some(passes)
    }
}
