//! What was measured of one way to build.

use lv_tier::TierChoice;

/// Times in seconds, in ascending order.
#[derive(Default)]
pub struct Times(Vec<f64>);

impl Times {
    pub fn add(&mut self, seconds: f64) {
        self.0.insert(self.0.partition_point(|&earlier| earlier < seconds), seconds);
    }

    /// The least, the median and the greatest.
    pub fn summary(&self) -> Option<[f64; 3]> {
        let (least, greatest, count) = (*self.0.first()?, *self.0.last()?, self.0.len());
        Some([least, (self.0[(count - 1) / 2] + self.0[count / 2]) / 2.0, greatest])
    }
}

/// The plain compiler's or one tier's results.
pub struct Row {
    pub tier: TierChoice,
    pub build: Times,
    pub run: Times,
    /// A build and the run after it.
    pub total: Times,
    /// A hash of each run's standard output.
    pub outputs: Vec<String>,
    /// How its build or run failed, after which it was left out.
    pub failure: Option<String>,
}

impl Row {
    pub fn new(tier: TierChoice) -> Self {
        let (build, run, total) = Default::default();
        Self { tier, build, run, total, outputs: Vec::new(), failure: None }
    }

    /// Adds one round.
    pub fn add(&mut self, build: f64, run: Option<(f64, String)>) {
        self.build.add(build);
        self.total.add(build + run.as_ref().map_or(0.0, |run| run.0));
        if let Some((seconds, output)) = run {
            self.run.add(seconds);
            self.outputs.push(output);
        }
    }

    /// Its name in the table.
    pub fn title(&self) -> &'static str {
        if self.tier == TierChoice::Off { "plain" } else { self.tier.name() }
    }
}
