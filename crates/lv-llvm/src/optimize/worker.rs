//! What one thread does to one function, and the memory that it keeps for the next.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use lv_cpu::Solver;
use lv_ir::{Plan, Rejection, Request};
use lv_opt::Schedule;

use super::subject::{Reviser, Subject, Summary};
use super::{Error, Job};
use crate::apply::Script;
use crate::capture::Capturer;

/// A function whose checked plans change something.
pub struct Ready {
    /// The function's index in the job.
    pub index: usize,
    pub script: Script,
    pub summary: Summary,
}

impl Ready {
    /// Takes what the rounds have made of `subject`, if that is anything.
    pub fn of(index: usize, subject: &mut Subject) -> Option<Self> {
        let summary = std::mem::take(&mut subject.summary);
        (summary.rewrites != 0).then(|| Self { index, script: subject.script.finish(), summary })
    }
}

#[derive(Clone, Copy, Default)]
pub struct Times {
    pub snapshot: Duration,
    pub solve: Duration,
    pub check: Duration,
}

/// What workers have made.
#[derive(Default)]
pub struct Results {
    pub ready: Vec<Ready>,
    pub captured: Vec<(usize, Subject)>,
    pub instructions: u64,
    pub times: Times,
}

impl Results {
    /// Adds the results of other work, whose functions are numbered from `first` here.
    pub fn append(&mut self, other: Self, first: usize) {
        self.ready.extend(other.ready.into_iter().map(|ready| Ready { index: first + ready.index, ..ready }));
        self.captured.extend(other.captured.into_iter().map(|(index, subject)| (first + index, subject)));
        self.instructions += other.instructions;
        self.times.snapshot += other.times.snapshot;
        self.times.solve += other.times.solve;
        self.times.check += other.times.check;
    }

    /// Joins the results of threads that ran side by side for `wall`, in the order of the functions. The
    /// stages interleave, so each gets the share of `wall` that it had of the threads' time.
    pub fn gather(parts: Vec<Self>, wall: Duration) -> Self {
        let joined = parts.into_iter().reduce(|mut all, results| {
            all.append(results, 0);
            all
        });
        let mut all = joined.unwrap_or_default();
        all.ready.sort_by_key(|ready| ready.index);
        all.captured.sort_by_key(|captured| captured.0);
        let Times { snapshot, solve, check } = all.times;
        let total = snapshot + solve + check;
        if !total.is_zero() {
            let share = |time: Duration| wall.mul_f64(time.div_duration_f64(total));
            all.times = Times { snapshot: share(snapshot), solve: share(solve), check: share(check) };
        }
        all
    }
}

#[derive(Default)]
pub struct Worker {
    capturer: Capturer,
    subject: Subject,
    solver: Solver,
    plan: Plan,
    reviser: Reviser,
    /// When the last stage ended, if times are wanted: small functions would feel the clock.
    lap_start: Option<Instant>,
    most_nodes: usize,
    results: Results,
}

/// Workers between runs. A JIT's next small function then needs no allocation.
#[allow(clippy::vec_box, reason = "a worker is large, and moves in and out on every run")]
static IDLE: Mutex<Vec<Box<Worker>>> = Mutex::new(Vec::new());

impl Worker {
    /// A worker that has seen a larger function gives its memory back.
    const MOST_NODES_KEPT: usize = 1 << 15;

    /// Runs `work` with a worker, and gives what that made.
    pub fn with(is_timed: bool, work: impl FnOnce(&mut Self) -> Result<(), Error>) -> Result<Results, Error> {
        let idle = || IDLE.lock().unwrap_or_else(PoisonError::into_inner);
        let mut worker = idle().pop().unwrap_or_default();
        worker.capturer.start_run();
        worker.lap_start = is_timed.then(Instant::now);
        work(&mut worker)?;
        let results = std::mem::take(&mut worker.results);
        if worker.most_nodes <= Self::MOST_NODES_KEPT {
            idle().push(worker);
        }
        Ok(results)
    }

    fn lap(&mut self, stage: impl FnOnce(&mut Times) -> &mut Duration) {
        if let Some(start) = &mut self.lap_start {
            let now = Instant::now();
            *stage(&mut self.results.times) += now - std::mem::replace(start, now);
        }
    }

    fn capture(&mut self, job: &Job, index: usize) -> Result<(), Error> {
        let (definition, Subject { function, handles, schedule, .. }) =
            (job.definitions[index], &mut self.subject);
        let stages = job.rounds.iter().map(|round| round.stages).collect();
        let captured = self.capturer.capture(definition, stages, function, handles);
        captured.map_err(|_| Error::TooLarge(definition.name()))?;
        *schedule = Schedule::new(&job.request);
        self.most_nodes = self.most_nodes.max(function.nodes.len());
        self.results.instructions += u64::from(function.instructions());
        self.lap(|times| &mut times.snapshot);
        Ok(())
    }

    /// Captures a function for a batch.
    pub fn collect(&mut self, job: &Job, index: usize) -> Result<(), Error> {
        self.capture(job, index)?;
        let Subject { function, handles, schedule, .. } = &self.subject;
        let subject = Subject {
            function: function.clone(),
            handles: handles.clone(),
            schedule: *schedule,
            ..Subject::default()
        };
        self.results.captured.push((index, subject));
        Ok(())
    }

    /// Checks a batch's plan for the first of `rounds`, and takes `subject` past it.
    pub fn advance(
        &mut self,
        subject: &mut Subject,
        plan: &Plan,
        rounds: &[Request],
    ) -> Result<(), Rejection> {
        self.reviser.advance(subject, plan, rounds)?;
        self.lap(|times| &mut times.check);
        Ok(())
    }

    /// Captures a function, takes it through the rounds that it needs, and writes its script.
    pub fn process(&mut self, job: &Job, index: usize) -> Result<(), Error> {
        self.capture(job, index)?;
        for (k, round) in job.rounds.iter().enumerate() {
            if self.subject.schedule.needs(round) {
                self.solver.solve(&self.subject.function, round, &mut self.plan);
                self.lap(|times| &mut times.solve);
                let advanced = self.reviser.advance(&mut self.subject, &self.plan, &job.rounds[k..]);
                advanced.map_err(|rejection| job.rejected(index, &self.subject.function, rejection))?;
                self.lap(|times| &mut times.check);
            }
        }
        self.results.ready.extend(Ready::of(index, &mut self.subject));
        Ok(())
    }
}
