//! The inliner.
//!
//! A wave works up the call graph one level at a time. It inlines into every function of the level, folding as it
//! copies, and promotes in those that changed. So a callee is costed much as it will be after cleanup. Only
//! finished functions are inlined, and recursion is never followed.

mod callee;
mod caller;
mod copy;
mod cost;
mod effects;
mod forecast;
mod graph;
mod heat;
mod limits;
mod measures;
mod policy;
mod renumber;
mod scopes;
mod search;
mod usage;

use std::sync::Mutex;

use lv_cpu::threads;
use lv_ir::Handle;
use lv_tier::Goal;

use crate::{Constants, Subject};
use callee::{Callee, Facts, Program};
use caller::{Caller, Gains, Worker};
use graph::CallGraph;
use limits::Limits;

/// Whether one function's code may run as part of another.
#[derive(Clone, Copy, Debug)]
pub struct Fit {
    /// Their attributes and their targets allow it.
    pub fits: bool,
    /// The answer is the same for any two functions with their attributes.
    pub is_by_attributes: bool,
}

/// What only the host can say about its functions and calls.
pub trait Oracle: Sync {
    /// Whether the code of `callee` may become part of `caller`. It `passes_vectors` if it still has a call
    /// that may pass one, which another target would do in other registers.
    fn fit(&self, caller: Handle, callee: Handle, passes_vectors: bool) -> Fit;
    /// Whether a profile finds `call` hot or cold, if it does either.
    fn is_hot(&self, call: Handle) -> Option<bool>;
}

/// What a run of the inliner keeps from one wave to the next.
#[derive(Default)]
pub struct Inliner {
    waves: usize,
    has_unfolded_calls: bool,
    graph: CallGraph,
    gains: Vec<Gains>,
    finished: Vec<Option<Facts>>,
    workers: Mutex<Vec<Worker>>,
}

impl Inliner {
    /// Whether another wave is to come after one that has changed something.
    pub fn wants_wave(&self, goal: Goal) -> bool {
        self.waves < if self.has_unfolded_calls { limits::UNFOLDED_WAVES } else { Limits::of(goal).waves }
    }

    /// Inlines throughout `subjects`, callees first, and promotes in each caller that changes. Gives the indices
    /// of the functions in which the solver may now find more, in order.
    pub fn wave(
        &mut self,
        subjects: &mut [Subject],
        goal: Goal,
        oracle: &dyn Oracle,
        constants: &dyn Constants,
        most_threads: usize,
    ) -> Vec<usize> {
        let (limits, wave, mut changed) = (Limits::of(goal), self.waves, Vec::new());
        self.graph.read(subjects);
        self.gains.resize(subjects.len(), Gains::default());
        self.finished.clear();
        self.finished.resize_with(subjects.len(), || None);
        for level in self.graph.levels() {
            let callers: Vec<_> = level.into_iter().filter_map(|f| self.take_caller(subjects, f)).collect();
            let (finished, graph) = (&self.finished, &self.graph);
            let program = Program { subjects, finished, graph, limits, wave, oracle, constants };
            let size = |caller: &Mutex<Caller>| size_of(&lock(caller).subject);
            let sizes: Vec<_> = callers.iter().map(size).collect();
            self.share(&sizes, most_threads, |worker, k| worker.finish(&program, &mut lock(&callers[k])));
            for caller in callers {
                let caller = caller.into_inner().expect("a worker's panic has resumed");
                changed.extend((caller.has_grown || caller.is_refined).then_some(caller.index as usize));
                self.put_back(subjects, caller);
            }
            self.graph.mark_dead(subjects);
        }
        self.annotate(subjects, limits, most_threads);
        let mut living = subjects.iter().zip(&self.finished).filter(|(subject, _)| !subject.is_dead);
        self.has_unfolded_calls =
            living.any(|(_, it)| it.as_ref().is_some_and(|it| it.measures.has_unfolded_call));
        self.waves += 1;
        changed.retain(|&f| !subjects[f].is_dead);
        changed.sort_unstable();
        changed
    }

    /// Takes function `index` from among those that the workers share, unless it is dead.
    fn take_caller(&self, subjects: &mut [Subject], index: u32) -> Option<Mutex<Caller>> {
        let subject = std::mem::take(Some(&mut subjects[index as usize]).filter(|it| !it.is_dead)?);
        let (gains, facts) = (self.gains[index as usize], Facts::default());
        Some(Mutex::new(Caller { index, subject, gains, facts, has_grown: false, is_refined: false }))
    }

    fn put_back(&mut self, subjects: &mut [Subject], caller: Caller) {
        let f = caller.index as usize;
        if caller.has_grown {
            self.graph.reread(caller.index, &caller.subject.definition);
        }
        (subjects[f], self.gains[f], self.finished[f]) = (caller.subject, caller.gains, Some(caller.facts));
    }

    /// Notes the effects of the functions that are still used, for the host.
    fn annotate(&self, subjects: &mut [Subject], limits: &Limits, most_threads: usize) {
        let used = || (0..subjects.len() as u32).filter(|&f| self.graph.uses(f) != 0);
        let callee = |index: u32| {
            let facts = self.finished[index as usize].as_ref()?;
            Some(Callee { index, definition: &subjects[index as usize].definition, facts })
        };
        let callees: Vec<_> = used().filter_map(callee).collect();
        let sizes: Vec<_> =
            callees.iter().map(|callee| callee.facts.measures.instructions as usize / 8).collect();
        self.share(&sizes, most_threads, |worker, k| _ = callees[k].effects(&mut worker.usage, limits));
        for (subject, facts) in subjects.iter_mut().zip(&self.finished) {
            let found = facts.as_ref().and_then(Facts::effects_found);
            subject.definition.inferred = found.or(subject.definition.inferred);
        }
    }

    /// Does `work` for each index of `sizes`, on as many threads as they repay.
    fn share(&self, sizes: &[usize], most_threads: usize, work: impl Fn(&mut Worker, usize) + Sync) {
        threads::share_functions(sizes, most_threads, |indices| {
            let mut worker = lock(&self.workers).pop().unwrap_or_default();
            indices.for_each(|k| work(&mut worker, k));
            lock(&self.workers).push(worker);
        });
    }
}

fn size_of(subject: &Subject) -> usize {
    subject.definition.function.instructions() as usize
}

fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
