//! One run of passes: one import, any number of steps, one export.
//!
//! The host changes nothing until the run has ended well, so a failure leaves its module as it was.

mod batch;
mod narrowing;
mod step;
mod worker;

pub use narrowing::only;

use std::mem;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use lv_cpu::threads;
use lv_ir::{Definition, Depth, Function, MAX_NODES, Plan, Request, Revision};
use lv_settings::{Settings, TraceFormat};

use crate::inline::{Inliner, Oracle};
use crate::{Constants, Pass, Subject};
use step::Step;
use worker::Worker;
pub use worker::{Change, Pool, Report, Times};

/// Why a run failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The backend could not answer.
    #[error(transparent)]
    Backend(Box<dyn std::error::Error + Send + Sync>),
    /// A snapshot could not be saved.
    #[error("LV_DUMP_DIR: {0}")]
    Dump(#[from] lv_ir::file::FileError),
    /// A function is past our size limit.
    #[error(
        "function '{0}' has over {MAX_NODES} instructions, operands and edges; split it or mark it optnone"
    )]
    TooLarge(String),
    /// The checker refused a plan.
    #[error(
        "the plan for function '{function}' failed its check ({rejection}), so nothing was changed. This is \
         a bug in LLVMVulkan: please report it with the input. LV_CONSERVATIVE=1 may avoid it"
    )]
    #[allow(missing_docs, reason = "the message shows them")]
    Rejected { function: String, rejection: String },
}

/// The compiler that owns the functions, which are known by their indices.
pub trait Host: Sync {
    /// What one thread keeps for importing and exporting.
    type Port: Default + Send + 'static;
    /// What it takes to make one of its functions the edited one.
    type Delta: Send;

    /// Where workers wait between runs.
    fn pool() -> &'static Pool<Self::Port>;
    /// The module's name.
    fn module(&self) -> &str;
    /// How many functions there are.
    fn count(&self) -> usize;
    /// A function's name.
    fn name(&self, index: usize) -> String;
    /// A quick guess at a function's instructions.
    fn estimated_size(&self, index: usize) -> usize;
    /// Makes `port` forget earlier runs.
    fn open(&self, port: &mut Self::Port);
    /// Overwrites `definition` with a function. False means that it is too large.
    fn import(&self, port: &mut Self::Port, index: usize, depth: Depth, definition: &mut Definition) -> bool;
    /// How the host's function differs from `definition`, if it does.
    fn export(&self, port: &mut Self::Port, definition: &Definition) -> Option<Self::Delta>;
    /// Its constant data.
    fn constants(&self) -> &dyn Constants;
    /// What it says about inlining.
    fn oracle(&self) -> &dyn Oracle;
}

/// Solves a round for many functions at once.
pub trait Backend {
    /// Whether `functions` go to a device. If not, each is solved by the thread that has it in its cache.
    fn chooses_device(&mut self, functions: &[usize]) -> Result<bool, Error>;
    /// The plans that answer `request`, in the order of the functions. `revisions` name those, in ascending
    /// order, or are empty.
    fn solve(
        &mut self,
        functions: &[Function],
        revisions: &[Revision],
        request: &Request,
    ) -> Result<Vec<Plan>, Error>;
}

/// Runs `passes` on the functions of `host`, and tells what is to change. Without a function to work on, it gives
/// `None` and asks no backend.
pub fn run<H: Host>(
    host: &H,
    backend: &mut dyn Backend,
    passes: &[Pass],
    settings: &Settings,
) -> Result<Option<Report<H::Delta>>, Error> {
    let inlines = passes.iter().any(|pass| matches!(pass, Pass::Inline(..)));
    let chosen = narrowing::select(host, settings);
    let all = if inlines { (0..host.count()).collect() } else { chosen.clone() };
    if all.is_empty() {
        return Ok(None);
    }
    let on_device = step::solves(passes) && backend.chooses_device(&chosen)?;
    let is_batched = on_device || settings.dump_dir.is_some() || settings.rewrite_limit.is_some();
    let job = Job { host, settings, depth: step::depth(passes), stages: step::stages(passes) };
    if !inlines && !is_batched {
        let steps = Step::of(passes, settings);
        return job.share(&all, |worker, index| worker.stream(&job, index, &steps)).map(Some);
    }
    let backend = is_batched.then_some(backend);
    let revisions = vec![0; host.count()];
    let mut run = Run { job, backend, chosen, subjects: Vec::new(), revisions, report: Report::default() };
    run.subjects.resize_with(host.count(), Subject::default);
    if inlines || !on_device {
        run.take_through(&all, passes)?;
    } else {
        for portion in batch::portions(&job, &all) {
            run.take_through(portion, passes)?;
        }
    }
    Ok(Some(run.report))
}

/// What the threads of a run share.
struct Job<'a, H> {
    host: &'a H,
    settings: &'a Settings,
    depth: Depth,
    /// What the passes look for in a function that nothing has changed.
    stages: lv_ir::Stages,
}

impl<H> Copy for Job<'_, H> {}

impl<H> Clone for Job<'_, H> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<H: Host> Job<'_, H> {
    fn most_threads(&self) -> usize {
        // A limit must always fall on the same rewrite.
        if self.settings.rewrite_limit.is_some() { 1 } else { self.settings.threads.unwrap_or(usize::MAX) }
    }

    /// Calls `task` with each of `indices`, on as many threads as pay, and gathers their work.
    fn share(
        &self,
        indices: &[usize],
        task: impl Fn(&mut Worker<H::Port>, usize) -> Result<Option<Change<H::Delta>>, Error> + Sync,
    ) -> Result<Report<H::Delta>, Error> {
        let sizes: Vec<_> = indices.iter().map(|&index| self.host.estimated_size(index)).collect();
        let is_timed = self.settings.trace != TraceFormat::Off || self.settings.trace_file.is_some();
        let start = Instant::now();
        let parts = threads::share_functions(&sizes, self.most_threads(), |places| {
            Worker::with(self.host, is_timed, |worker| {
                places.filter_map(|place| task(worker, indices[place]).transpose()).collect()
            })
        });
        Ok(Report::gather(parts.into_iter().collect::<Result<_, _>>()?, start.elapsed()))
    }
}

/// A run that holds many functions at once: for inlining, a device, a dump or a limit on rewrites.
struct Run<'a, 'b, H: Host> {
    job: Job<'a, H>,
    /// Without one, the workers solve.
    backend: Option<&'b mut dyn Backend>,
    /// The functions that `LV_ONLY` leaves to the passes. The inliner sees the others too.
    chosen: Vec<usize>,
    subjects: Vec<Subject>,
    /// The [number](Revision::number) of each subject.
    revisions: Vec<u32>,
    report: Report<H::Delta>,
}

impl<H: Host> Run<'_, '_, H> {
    /// Takes the functions with these `indices` from import to export.
    fn take_through(&mut self, indices: &[usize], passes: &[Pass]) -> Result<(), Error> {
        let (job, chosen) = (self.job, self.chosen.clone());
        // What needs no other function is done at once, while this one is in the cache.
        let is_local = |pass: &Pass| match pass {
            Pass::Inline(..) => false,
            Pass::Solve(_) => self.backend.is_none(),
            _ => true,
        };
        let (first, rest) = passes.split_at(passes.iter().take_while(|pass| is_local(pass)).count());
        let steps = Step::of(first, job.settings);
        self.each(indices, |worker, index, subject| {
            let steps = if chosen.binary_search(&index).is_ok() { &steps[..] } else { &[] };
            *subject = worker.start(&job, index, steps)?.copy_to_keep();
            Ok(None)
        })?;
        for group in rest.chunk_by(|a, b| !matches!((a, b), (Pass::Inline(..), _) | (_, Pass::Inline(..)))) {
            match group {
                [Pass::Inline(goal, cleanup)] => self.inline(*goal, &Step::of(cleanup, job.settings))?,
                _ => self.advance(indices, &Step::of(group, job.settings))?,
            }
        }
        self.report.dead.extend(indices.iter().filter(|&&index| self.subjects[index].is_dead));
        self.each(indices, |worker, index, subject| Ok(worker.finish(&job, index, &mut mem::take(subject))))
    }

    fn inline(&mut self, goal: lv_tier::Goal, cleanup: &[Step]) -> Result<(), Error> {
        let (mut inliner, host) = (Inliner::default(), self.job.host);
        while inliner.wants_wave(goal) {
            let (start, threads) = (Instant::now(), self.job.most_threads());
            let mut changed = Vec::new();
            narrowing::within_limit(self.job.settings.rewrite_limit, || {
                let made = |subjects: &[Subject]| subjects.iter().map(|it| it.summary.rewrites).sum::<u64>();
                let before = made(&self.subjects);
                changed = inliner.wave(&mut self.subjects, goal, host.oracle(), host.constants(), threads);
                made(&self.subjects) - before
            });
            self.report.times.solve += start.elapsed();
            self.revisions.iter_mut().for_each(|number| *number += 1);
            if changed.is_empty() {
                break;
            }
            for &index in &changed {
                self.subjects[index].schedule.note_change();
                worker::verify(&self.job, index, &self.subjects[index], &"inlining");
            }
            self.advance(&changed, cleanup)?;
        }
        Ok(())
    }

    /// Takes the functions with these `indices` through `steps`.
    fn advance(&mut self, indices: &[usize], steps: &[Step]) -> Result<(), Error> {
        let is_due =
            |index: &usize| !self.subjects[*index].is_dead && self.chosen.binary_search(index).is_ok();
        let (job, indices) = (self.job, indices.iter().copied().filter(is_due).collect::<Vec<_>>());
        let is_batched = self.backend.is_some();
        let waits = |step: &Step| is_batched && matches!(step, Step::Round(_));
        for steps in steps.chunk_by(|a, b| !waits(a) && !waits(b)) {
            match steps {
                [Step::Round(round)] if is_batched => self.solve_round(&indices, round)?,
                _ => {
                    indices.iter().for_each(|&index| self.revisions[index] += 1);
                    self.each(&indices, |worker, index, subject| {
                        worker.advance(&job, index, subject, steps).map(|()| None)
                    })?
                }
            }
        }
        Ok(())
    }

    /// Calls `task` with the subject of each of `indices`, on as many threads as pay.
    fn each(
        &mut self,
        indices: &[usize],
        task: impl Fn(&mut Worker<H::Port>, usize, &mut Subject) -> Result<Option<Change<H::Delta>>, Error> + Sync,
    ) -> Result<(), Error> {
        let shared: Vec<_> = self.subjects.iter_mut().map(Mutex::new).collect();
        let report = self.job.share(indices, |worker, index| {
            task(worker, index, &mut shared[index].lock().unwrap_or_else(PoisonError::into_inner))
        })?;
        self.report.append(report);
        Ok(())
    }
}
