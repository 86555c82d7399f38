//! Which rounds a pass has, and which of them a function still needs.

use lv_ir::{Request, Stages};

/// The most that a pass does. One more round of any kind removes under 0.5% more on the corpus.
const ORDER: [Stages; 10] = [
    Stages::PIPELINE.union(Stages::BEFORE_THREAD),
    Stages::COMBINE,
    Stages::THREAD,
    Stages::DSE,
    Stages::COMBINE,
    Stages::PIPELINE,
    Stages::COMBINE,
    Stages::THREAD,
    Stages::DSE,
    Stages::PIPELINE,
];

/// What each round of `pass` asks of a backend.
pub fn rounds(pass: Request) -> Vec<Request> {
    let asked = if pass.full == 0 { pass.stages & Stages::PIPELINE } else { pass.stages };
    if Stages::PIPELINE.contains(asked) {
        return vec![Request { stages: asked, ..pass }];
    }
    // Threading leaves blocks that never run and PHIs of one value. Erased stores leave values and allocas.
    let mut tidying = Stages::empty();
    tidying.set(Stages::CFG, asked.contains(Stages::THREAD));
    tidying.set(Stages::DCE, asked.intersects(Stages::THREAD | Stages::DSE));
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
        // The other stages seldom make an access needless where none was.
        self.0 = if changed { self.0 | !Stages::DSE } else { self.0 } & !finished;
    }
}
