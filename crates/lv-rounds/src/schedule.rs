//! Which rounds a pass has, and which of them a function still needs.

use lv_ir::{Request, Stages};

/// The most that a pass does. One more round of any kind removes under 0.5% more on the corpus.
const ORDER: [Stages; 8] = [
    Stages::PIPELINE.union(Stages::BEFORE_THREAD),
    Stages::COMBINE,
    Stages::THREAD,
    Stages::COMBINE,
    Stages::PIPELINE,
    Stages::COMBINE,
    Stages::THREAD,
    Stages::PIPELINE,
];

/// What each round of `pass` asks of a backend.
pub fn rounds(pass: Request) -> Vec<Request> {
    let asked = if pass.full == 0 { pass.stages & Stages::PIPELINE } else { pass.stages };
    if Stages::PIPELINE.contains(asked) {
        return vec![Request { stages: asked, ..pass }];
    }
    // Threading leaves blocks that never run and PHIs of one value.
    let tidying = if asked.contains(Stages::THREAD) { Stages::CFG | Stages::DCE } else { Stages::empty() };
    let stages = ORDER.iter().map(|&round| round & (asked | tidying)).filter(|stages| !stages.is_empty());
    stages.map(|stages| Request { stages, ..pass }).collect()
}

/// The stages that may still find something in one function.
#[derive(Clone, Copy, Default)]
pub struct Schedule(Stages);

impl Schedule {
    /// Before the first round of `pass`.
    pub fn new(pass: &Request) -> Self {
        Self(pass.stages)
    }

    /// Whether the function needs `round`. A pass with nothing to look for still asks its backend.
    pub fn needs(self, round: &Request) -> bool {
        round.stages.is_empty() || self.0.intersects(round.stages)
    }

    /// Notes that `round` has run.
    pub fn note(&mut self, round: &Request, changed: bool) {
        // The pipeline's stages work to their own fixed point.
        let mut finished = if changed { round.stages & Stages::PIPELINE } else { round.stages };
        if round.stages.contains(Stages::BEFORE_THREAD) {
            finished.remove(Stages::CFG);
        }
        self.0 = if changed { Stages::all() } else { self.0 } & !finished;
    }
}
