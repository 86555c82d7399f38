//! What a job cost.

/// Counters of one or more jobs.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Statistics {
    /// The name of the device.
    pub device: String,
    /// Queue submissions.
    pub submissions: u64,
    /// Kernel launches, indirect ones included.
    pub dispatches: u64,
    /// Barriers between commands. Launches, fills and copies that go side by side share one.
    pub barriers: u64,
    /// Bytes given to the device.
    pub bytes_up: u64,
    /// Bytes read back.
    pub bytes_down: u64,
    /// The most bytes of buffers that one job held at once.
    pub peak_bytes: u64,
    /// The longest chain of barriers inside the solver's workgroups.
    pub worklist_chain: u64,
    /// For each [step](Self::steps), the invocations that had work. Empty unless [`counts_work`](crate::Config).
    pub widths: Vec<u32>,
    /// Milliseconds on the device per [stage](crate::Job::stage), in order of first use. Empty
    /// unless timestamps were asked for and the queue gives them.
    pub stage_ms: Vec<(&'static str, f64)>,
}

impl Statistics {
    /// Milliseconds on the device in all, if they were measured.
    pub fn device_ms(&self) -> Option<f64> {
        self.stage_ms.iter().map(|stage| stage.1).reduce(|sum, ms| sum + ms)
    }

    /// The steps that had to follow one another: the barriers between commands, and those inside workgroups.
    pub fn steps(&self) -> u64 {
        self.barriers + self.worklist_chain
    }

    /// The invocations with work in the median step, if they were counted.
    pub fn median_width(&self) -> Option<u32> {
        let (mut widths, middle) = (self.widths.clone(), self.widths.len().checked_sub(1)? / 2);
        Some(*widths.select_nth_unstable(middle).1)
    }

    /// Adds the counters of a later job.
    pub fn add(&mut self, other: &Self) {
        if !other.device.is_empty() {
            self.device.clone_from(&other.device);
        }
        self.submissions += other.submissions;
        self.dispatches += other.dispatches;
        self.barriers += other.barriers;
        self.bytes_up += other.bytes_up;
        self.bytes_down += other.bytes_down;
        self.worklist_chain += other.worklist_chain;
        self.widths.extend(&other.widths);
        self.peak_bytes = self.peak_bytes.max(other.peak_bytes);
        for &(stage, ms) in &other.stage_ms {
            self.add_time(stage, ms);
        }
    }

    pub(crate) fn add_time(&mut self, stage: &'static str, ms: f64) {
        match self.stage_ms.iter_mut().find(|known| known.0 == stage) {
            Some(known) => known.1 += ms,
            None => self.stage_ms.push((stage, ms)),
        }
    }
}
