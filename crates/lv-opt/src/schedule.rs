//! Which rounds a pass has, and which of them a function still needs.

use lv_ir::{Request, Stages};

/// The most that a pass does. A round of the pipeline costs three of the others, so those go first. Threading
/// also has to, since a select hides which way a join's test goes. One more round removes under 1% more.
const ORDER: [Stages; 10] = [
    Stages::COMBINE,
    Stages::DSE,
    Stages::COMBINE,
    Stages::THREAD,
    Stages::PIPELINE,
    Stages::COMBINE,
    Stages::DSE,
    Stages::THREAD,
    Stages::COMBINE,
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
    /// Before the first round of passes that look for `stages`.
    pub fn new(stages: Stages) -> Self {
        Self(stages)
    }

    /// Notes that something other than a round has changed the function.
    pub fn note_change(&mut self) {
        self.0 = Stages::all();
    }

    /// Whether the function needs `round`. A pass with nothing to look for still asks its backend.
    pub fn needs(self, round: &Request) -> bool {
        round.stages.is_empty() || self.0.intersects(round.stages)
    }

    /// Notes that `round` has run.
    pub fn note(&mut self, round: &Request, changed: bool) {
        // The pipeline's stages work to their own fixed point.
        let finished = if changed { round.stages & Stages::PIPELINE } else { round.stages };
        self.0 = if changed { Stages::all() } else { self.0 } & !finished;
    }
}
