//! What one thread does to one function, and the memory that it keeps for the next.

use std::fmt::Debug;
use std::mem;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use lv_cpu::Solver;
use lv_ir::{Definition, Plan, Request};

use super::{Error, Host, Job, Step, narrowing};
use crate::{
    Editor, Hoister, Promoter, Recopier, Reducer, Reviser, Rotator, Schedule, Subject, Summary, Unroller,
};

/// A function that is to change.
pub struct Change<Delta> {
    /// Its index.
    pub index: usize,
    /// How the host changes it.
    pub delta: Delta,
    /// What was done.
    pub summary: Summary,
}

/// Where a run's time went.
#[derive(Clone, Copy, Default)]
pub struct Times {
    /// Reading the host's functions.
    pub import: Duration,
    /// Finding rewrites, with all of promotion, inlining and the passes for loops.
    pub solve: Duration,
    /// Checking plans, carrying them out on the arrays, and preparing the export.
    pub check: Duration,
}

/// What a run, or a part of it, has made.
pub struct Report<Delta> {
    /// In the order of the functions.
    pub changes: Vec<Change<Delta>>,
    /// The functions that nothing needs once the changes are made.
    pub dead: Vec<usize>,
    /// How many instructions were imported.
    pub instructions: u64,
    /// Only if the run is traced.
    pub times: Times,
}

impl<Delta> Default for Report<Delta> {
    fn default() -> Self {
        Self { changes: Vec::new(), dead: Vec::new(), instructions: 0, times: Times::default() }
    }
}

impl<Delta> Report<Delta> {
    pub(super) fn append(&mut self, mut other: Self) {
        self.changes.append(&mut other.changes);
        self.instructions += other.instructions;
        self.times.import += other.times.import;
        self.times.solve += other.times.solve;
        self.times.check += other.times.check;
    }

    /// Joins the reports of threads that ran side by side for `wall`. The kinds of work interleave, so each gets
    /// the share of `wall` that it had of the threads' time.
    pub(super) fn gather(parts: Vec<Self>, wall: Duration) -> Self {
        let joined = parts.into_iter().reduce(|mut all, part| {
            all.append(part);
            all
        });
        let mut all = joined.unwrap_or_default();
        all.changes.sort_by_cached_key(|change| change.index);
        let Times { import, solve, check } = all.times;
        let total = import + solve + check;
        if !total.is_zero() {
            let share = |time: Duration| wall.mul_f64(time.div_duration_f64(total));
            all.times = Times { import: share(import), solve: share(solve), check: share(check) };
        }
        all
    }
}

/// Workers between runs. A JIT's next small function then needs no allocation.
#[allow(clippy::vec_box, reason = "a worker is large, and moves in and out on every run")]
pub struct Pool<Port>(Mutex<Vec<Box<Worker<Port>>>>);

impl<Port> Pool<Port> {
    /// One without workers.
    pub const fn empty() -> Self {
        Self(Mutex::new(Vec::new()))
    }
}

#[derive(Default)]
pub(super) struct Worker<Port> {
    port: Port,
    subject: Option<Box<Subject>>,
    solver: Solver,
    plan: Plan,
    editor: Editor,
    reviser: Reviser,
    promoter: Promoter,
    unroller: Unroller,
    rotator: Rotator,
    hoister: Hoister,
    reducer: Reducer,
    recopier: Recopier,
    /// When the last lap ended, if times are wanted: small functions would feel the clock.
    lap_start: Option<Instant>,
    times: Times,
    instructions: u64,
    most_nodes: usize,
}

impl<Port: Default + 'static> Worker<Port> {
    /// A worker that has seen a larger function gives its memory back.
    const MOST_NODES_KEPT: usize = 1 << 15;

    /// Runs `work` with a worker, and gives what that made.
    pub fn with<H: Host<Port = Port>>(
        host: &H,
        is_timed: bool,
        work: impl FnOnce(&mut Self) -> Result<Vec<Change<H::Delta>>, Error>,
    ) -> Result<Report<H::Delta>, Error> {
        let idle = || H::pool().0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut worker = idle().pop().unwrap_or_default();
        host.open(&mut worker.port);
        worker.lap_start = is_timed.then(Instant::now);
        let changes = work(&mut worker)?;
        let (instructions, times) = (mem::take(&mut worker.instructions), mem::take(&mut worker.times));
        if worker.most_nodes <= Self::MOST_NODES_KEPT {
            idle().push(worker);
        }
        Ok(Report { changes, dead: Vec::new(), instructions, times })
    }

    fn lap(&mut self, kind: impl FnOnce(&mut Times) -> &mut Duration) {
        if let Some(start) = &mut self.lap_start {
            let now = Instant::now();
            *kind(&mut self.times) += now - mem::replace(start, now);
        }
    }

    /// Takes a function from import to export in one go, while it is in the cache.
    pub fn stream<H: Host<Port = Port>>(
        &mut self,
        job: &Job<H>,
        index: usize,
        steps: &[Step],
    ) -> Result<Option<Change<H::Delta>>, Error> {
        self.start(job, index, steps)?;
        let mut subject = self.subject.take();
        let change = subject.as_mut().and_then(|subject| self.finish(job, index, subject));
        self.subject = subject;
        Ok(change)
    }

    /// Imports a function into the worker's own memory, and takes it through `steps`.
    pub fn start<H: Host<Port = Port>>(
        &mut self,
        job: &Job<H>,
        index: usize,
        steps: &[Step],
    ) -> Result<&mut Subject, Error> {
        let mut subject = self.subject.take().unwrap_or_default();
        if !job.host.import(&mut self.port, index, job.depth, &mut subject.definition) {
            return Err(Error::TooLarge(job.host.name(index)));
        }
        (subject.schedule, subject.summary) = (Schedule::new(job.stages), Summary::default());
        self.instructions += u64::from(subject.definition.function.instructions());
        self.lap(|times| &mut times.import);
        verify(job, index, &subject, &"import");
        self.advance(job, index, &mut subject, steps)?;
        Ok(self.subject.insert(subject))
    }

    /// Takes `subject` through those of `steps` that it needs.
    pub fn advance<H: Host>(
        &mut self,
        job: &Job<H>,
        index: usize,
        subject: &mut Subject,
        steps: &[Step],
    ) -> Result<(), Error> {
        self.most_nodes = self.most_nodes.max(subject.definition.function.nodes.len());
        for step in steps {
            match step {
                Step::Round(round) if subject.schedule.needs(round) => {
                    let mut plan = mem::take(&mut self.plan);
                    self.solver.solve(&subject.definition.function, round, &mut plan);
                    self.lap(|times| &mut times.solve);
                    self.revise(job, index, subject, round, &plan)?;
                    self.plan = plan;
                }
                Step::Round(_) => {}
                _ => {
                    let edit = || self.edit(job.host, step, &mut subject.definition).into();
                    let rewrites = narrowing::within_limit(job.settings.rewrite_limit, edit);
                    if rewrites != 0 {
                        subject.summary.rewrites += rewrites;
                        subject.schedule.note_change();
                        verify(job, index, subject, step);
                    }
                    self.lap(|times| &mut times.solve);
                }
            }
        }
        Ok(())
    }

    /// Takes a step that needs no backend, and counts its rewrites.
    fn edit(&mut self, host: &impl Host, step: &Step, definition: &mut Definition) -> u32 {
        let editor = &mut self.editor;
        match step {
            Step::Round(_) => 0,
            Step::Promote => self.promoter.run(editor, definition, host.constants()),
            Step::Unroll => {
                // Unrolling a loop may leave the one around it innermost.
                let rounds = (0..2).map(|_| self.unroller.run(editor, definition));
                match rounds.take_while(|&loops| loops != 0).sum() {
                    0 => 0,
                    loops => loops + self.promoter.run(editor, definition, host.constants()),
                }
            }
            Step::Rotate => self.rotator.run(editor, definition),
            Step::Hoist => self.hoister.run(editor, definition),
            Step::Reduce => self.reducer.run(editor, definition),
            Step::Copy => self.recopier.run(editor, definition),
        }
    }

    /// Checks the `plan` that answers `round`, and carries it out.
    pub fn revise<H: Host>(
        &mut self,
        job: &Job<H>,
        index: usize,
        subject: &mut Subject,
        round: &Request,
        plan: &Plan,
    ) -> Result<(), Error> {
        subject.schedule.note(round, !plan.is_empty());
        if plan.is_empty() {
            return Ok(());
        }
        let Subject { definition, summary, .. } = subject;
        self.reviser.revise(&mut self.editor, definition, plan, summary).map_err(|rejection| {
            Error::Rejected {
                function: job.host.name(index),
                rejection: rejection.explain(&definition.function),
            }
        })?;
        self.lap(|times| &mut times.check);
        verify(job, index, subject, &round.stages);
        Ok(())
    }

    /// What the host has to do about `subject`.
    pub fn finish<H: Host<Port = Port>>(
        &mut self,
        job: &Job<H>,
        index: usize,
        subject: &mut Subject,
    ) -> Option<Change<H::Delta>> {
        let Subject { definition, summary, is_dead, .. } = subject;
        if *is_dead || !(definition.is_edited() || definition.inferred.is_some()) {
            return None;
        }
        let delta = job.host.export(&mut self.port, definition);
        self.lap(|times| &mut times.check);
        Some(Change { index, delta: delta?, summary: mem::take(summary) })
    }
}

/// In a build with assertions, fails at the step that has broken a function.
pub(super) fn verify<H: Host>(job: &Job<H>, index: usize, subject: &Subject, step: &dyn Debug) {
    if cfg!(debug_assertions)
        && let Err(invalid) = subject.definition.verify()
    {
        panic!("function '{}' is broken after {step:?}: {invalid}", job.host.name(index));
    }
}
