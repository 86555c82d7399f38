//! What one thread does to one function, and the memory that it keeps for the next.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use llvm_sys::prelude::LLVMValueRef;
use lv_cpu::Solver;
use lv_ir::{Checker, Fate, Function, Outcome, Place, Plan, Request};

use super::{Change, Error};
use crate::apply::{Script, Writer};
use crate::capture::{Capturer, Definition, Handles};

/// The counts of a [`Change`].
#[derive(Default)]
pub struct Summary {
    folded: u32,
    merged: u32,
    erased: u32,
    branches: u32,
    blocks: u32,
    cfg_changed: bool,
}

impl Summary {
    fn new(outcome: Outcome) -> Self {
        let (function, plan) = (outcome.function, outcome.plan);
        let cfg_changed = !(plan.blocks.is_empty() && plan.edges.is_empty());
        let mut summary = Self { folded: plan.uses.len() as u32, cfg_changed, ..Self::default() };
        for edit in &plan.nodes {
            *match edit.fate {
                Fate::Dead => &mut summary.erased,
                Fate::Merged => &mut summary.merged,
                _ => &mut summary.folded,
            } += 1;
        }
        for edit in &plan.blocks {
            let old = function.terminator_of(edit.block).op;
            summary.branches += u32::from(edit.op != old && outcome.survives(edit.block));
            summary.blocks += u32::from(edit.place != Place::Stays);
        }
        summary
    }

    pub fn of(self, function: LLVMValueRef) -> Change {
        let Self { folded, merged, erased, branches, blocks, cfg_changed } = self;
        Change { function, folded, merged, erased, branches, blocks, cfg_changed }
    }
}

/// A checked plan that changes something.
pub struct Ready {
    /// The function's index in the job.
    pub index: usize,
    pub script: Script,
    pub rewrites: u64,
    pub summary: Summary,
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
    pub captured: Vec<(usize, Function, Handles)>,
    pub instructions: u64,
    pub times: Times,
}

impl Results {
    /// Adds the results of other work, whose functions are numbered from `first` here.
    pub fn append(&mut self, other: Self, first: usize) {
        self.ready.extend(other.ready.into_iter().map(|ready| Ready { index: first + ready.index, ..ready }));
        let renumber = |(index, function, handles): (usize, _, _)| (first + index, function, handles);
        self.captured.extend(other.captured.into_iter().map(renumber));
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
    function: Function,
    handles: Handles,
    solver: Solver,
    plan: Plan,
    scripts: ScriptBuilder,
    /// When the last stage ended, if times are wanted: small functions would feel the clock.
    lap_start: Option<Instant>,
    results: Results,
}

/// Turns a plan into a script, if it passes its check.
#[derive(Default)]
struct ScriptBuilder {
    checker: Checker,
    writer: Writer,
}

impl ScriptBuilder {
    fn write(
        &mut self,
        index: usize,
        definition: Definition,
        captured: (&Function, &Handles),
        plan: &Plan,
    ) -> Result<Option<Ready>, Error> {
        if plan.is_empty() {
            return Ok(None);
        }
        let checked = self.checker.check(captured.0, plan);
        let outcome =
            checked.map_err(|rejection| Error::Rejected { function: definition.name(), rejection })?;
        let script = self.writer.write(outcome, captured.1);
        Ok(Some(Ready { index, script, rewrites: plan.rewrites() as u64, summary: Summary::new(outcome) }))
    }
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
        if worker.function.nodes.capacity() <= Self::MOST_NODES_KEPT {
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

    fn capture(&mut self, definition: Definition) -> Result<(), Error> {
        let captured = self.capturer.capture(definition, &mut self.function, &mut self.handles);
        captured.map_err(|_| Error::TooLarge(definition.name()))?;
        self.results.instructions += u64::from(self.function.instructions());
        self.lap(|times| &mut times.snapshot);
        Ok(())
    }

    /// Captures a function for a batch.
    pub fn collect(&mut self, index: usize, definition: Definition) -> Result<(), Error> {
        self.capture(definition)?;
        self.results.captured.push((index, self.function.clone(), self.handles.clone()));
        Ok(())
    }

    /// Checks a batch's plan for a function, and writes its script.
    pub fn finish(
        &mut self,
        index: usize,
        definition: Definition,
        captured: (&Function, &Handles),
        plan: &Plan,
    ) -> Result<(), Error> {
        self.results.ready.extend(self.scripts.write(index, definition, captured, plan)?);
        self.lap(|times| &mut times.check);
        Ok(())
    }

    /// Captures, solves and checks a function, and writes its script.
    pub fn process(&mut self, index: usize, definition: Definition, request: &Request) -> Result<(), Error> {
        self.capture(definition)?;
        self.solver.solve(&self.function, request, &mut self.plan);
        self.lap(|times| &mut times.solve);
        self.results.ready.extend(self.scripts.write(
            index,
            definition,
            (&self.function, &self.handles),
            &self.plan,
        )?);
        self.lap(|times| &mut times.check);
        Ok(())
    }
}
