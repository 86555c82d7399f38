//! What passes come to for one function.

use lv_ir::{Depth, Request, Stages};
use lv_settings::Settings;

use crate::{Pass, rounds};

/// One visit to a function.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    Round(Request),
    Promote,
    Unroll,
    Rotate,
    Hoist,
    Reduce,
    Copy,
}

impl Step {
    /// Those of `passes`, apart from inlining.
    pub fn of(passes: &[Pass], settings: &Settings) -> Vec<Self> {
        let mut steps = Vec::new();
        for pass in passes {
            match *pass {
                Pass::Solve(stages) => {
                    steps.extend(rounds(request(stages, settings)).into_iter().map(Self::Round))
                }
                Pass::Promote => steps.push(Self::Promote),
                Pass::Unroll => steps.push(Self::Unroll),
                Pass::Rotate => steps.push(Self::Rotate),
                Pass::Hoist => steps.push(Self::Hoist),
                Pass::Reduce => steps.push(Self::Reduce),
                Pass::Copy => steps.push(Self::Copy),
                Pass::Inline(..) => {}
            }
        }
        steps
    }
}

fn request(stages: Stages, settings: &Settings) -> Request {
    Request::new(stages)
        .conservative(settings.conservative)
        .with_fold_rounds(settings.fold_max_rounds)
        .with_bucket_limit(settings.cse_bucket_limit)
        .with_hash_bits(settings.hash_bits)
}

/// What `passes` ask a backend to look for.
pub fn stages(passes: &[Pass]) -> Stages {
    let of = |pass: &Pass| match pass {
        Pass::Solve(stages) => *stages,
        Pass::Inline(_, cleanup) => stages(cleanup),
        _ => Stages::empty(),
    };
    passes.iter().map(of).collect()
}

pub fn solves(passes: &[Pass]) -> bool {
    !stages(passes).is_empty()
}

/// How much of a function `passes` read.
pub fn depth(passes: &[Pass]) -> Depth {
    let of = |pass: &Pass| match *pass {
        Pass::Solve(stages) if Stages::PIPELINE.contains(stages) => Depth::Values,
        Pass::Solve(_) => Depth::Memory,
        _ => Depth::Whole,
    };
    passes.iter().map(of).max().unwrap_or(Depth::Values)
}
