//! What was measured of one way to build.

use lv_tier::TierChoice;

/// A difference under this share is not worth a change.
pub const MARGIN: f64 = 0.05;

/// Times in seconds, in ascending order.
#[derive(Default)]
pub struct Times(Vec<f64>);

impl Times {
    fn add(&mut self, seconds: f64) {
        self.0.insert(self.0.partition_point(|&earlier| earlier < seconds), seconds);
    }

    /// The least, the median and the greatest.
    pub fn summary(&self) -> Option<[f64; 3]> {
        let (least, greatest, count) = (*self.0.first()?, *self.0.last()?, self.0.len());
        Some([least, (self.0[(count - 1) / 2] + self.0[count / 2]) / 2.0, greatest])
    }

    pub fn median(&self) -> Option<f64> {
        Some(self.summary()?[1])
    }

    /// Whether these are less by the margin, and by more than the noise: the ranges do not meet, or, since more
    /// rounds only widen those, the Mann-Whitney test tells them apart at the 5% level.
    pub fn is_less_than(&self, other: &Self) -> bool {
        let Some((own, theirs)) = self.median().zip(other.median()) else { return false };
        let (count, other_count) = (self.0.len() as f64, other.0.len() as f64);
        let upsets: usize = self.0.iter().map(|&time| other.0.partition_point(|&their| their <= time)).sum();
        let deviation = (count * other_count * (count + other_count + 1.0) / 12.0).sqrt();
        let stands_out = upsets == 0 || count * other_count / 2.0 - upsets as f64 > 1.96 * deviation;
        stands_out && own < theirs * (1.0 - MARGIN)
    }
}

/// The seconds that one command took.
#[derive(Clone, Copy)]
pub struct Cost {
    pub wall: f64,
    /// Of all the processes that it waited for.
    pub cpu: f64,
}

/// What a step cost in each round.
#[derive(Default)]
pub struct Costs {
    pub wall: Times,
    pub cpu: Times,
}

impl Costs {
    fn add(&mut self, cost: Cost) {
        self.wall.add(cost.wall);
        self.cpu.add(cost.cpu);
    }
}

/// The plain compiler's or one tier's results.
pub struct Row {
    pub tier: TierChoice,
    pub build: Costs,
    pub run: Costs,
    /// The wall time of a build and the run after it.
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
    pub fn add(&mut self, build: Cost, run: Option<(Cost, String)>) {
        self.build.add(build);
        self.total.add(build.wall + run.as_ref().map_or(0.0, |run| run.0.wall));
        if let Some((cost, output)) = run {
            self.run.add(cost);
            self.outputs.push(output);
        }
    }

    pub fn rounds(&self) -> usize {
        self.total.0.len()
    }

    /// Its name in the table.
    pub fn title(&self) -> &'static str {
        if self.tier == TierChoice::Off { "plain" } else { self.tier.name() }
    }
}
