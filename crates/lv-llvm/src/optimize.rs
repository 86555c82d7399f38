//! One snapshot, rounds of solving and checking, one apply.
//!
//! Every plan is checked before the first is applied, so a failure leaves the module as it was.

mod batch;
mod narrowing;
mod subject;
mod worker;

use std::ptr;
use std::time::{Duration, Instant};

use llvm_sys::prelude::LLVMValueRef;
use lv_cpu::threads;
use lv_device::{Statistics, solve};
use lv_ir::{Function, MAX_NODES, Rejection, Request, Stages};
use lv_settings::{Settings, TraceFormat};

use crate::capture::Definition;
use worker::{Results, Worker};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Backend(#[from] lv_device::Error),
    #[error("LV_DUMP_DIR: {0}")]
    Dump(#[from] lv_ir::file::FileError),
    #[error(
        "function '{0}' has over {MAX_NODES} instructions, operands and edges; split it or mark it optnone"
    )]
    TooLarge(String),
    #[error(
        "the plan for function '{function}' failed its check ({rejection}), so nothing was changed. This is \
         a bug in LLVMVulkan: please report it with the input. LV_CONSERVATIVE=1 may avoid it"
    )]
    Rejected { function: String, rejection: String },
}

/// What happened to one function.
pub struct Change {
    pub function: LLVMValueRef,
    pub folded: u32,
    pub merged: u32,
    pub erased: u32,
    pub branches: u32,
    pub blocks: u32,
    pub cfg_changed: bool,
}

#[derive(Default)]
pub struct Outcome {
    pub work: u64,
    pub changed: u64,
    pub changes: Vec<Change>,
    pub rules: Vec<u32>,
    pub device: String,
    pub cpu_calls: u64,
    pub vulkan_calls: u64,
    pub used_service: bool,
    pub dispatches: u64,
    pub bytes_up: u64,
    pub bytes_down: u64,
    pub device_ms: Option<f64>,
    pub snapshot: Duration,
    pub solve: Duration,
    pub check: Duration,
    pub apply: Duration,
    pub warning: Option<String>,
}

/// One pass run.
struct Job<'a> {
    definitions: &'a [Definition],
    request: Request,
    rounds: &'a [Request],
    settings: &'a Settings,
}

impl Job<'_> {
    /// Calls `task` with the index of each function, on as many threads as pay, and gathers their work.
    fn share(&self, task: impl Fn(&mut Worker, usize) -> Result<(), Error> + Sync) -> Result<Results, Error> {
        let sizes: Vec<_> = self.definitions.iter().map(|definition| definition.estimated_size()).collect();
        let most_threads = self.settings.threads.unwrap_or(usize::MAX);
        let is_timed = self.settings.trace != TraceFormat::Off || self.settings.trace_file.is_some();
        let start = Instant::now();
        let parts = threads::share_functions(&sizes, most_threads, |mut indices| {
            Worker::with(is_timed, |worker| (&mut indices).try_for_each(|index| task(worker, index)))
        });
        Ok(Results::gather(parts.into_iter().collect::<Result<_, _>>()?, start.elapsed()))
    }

    /// Takes each function from snapshot to script in one go, while it is in the cache.
    fn stream(&self) -> Result<Results, Error> {
        self.share(|worker, index| worker.process(self, index))
    }

    fn rejected(&self, index: usize, function: &Function, rejection: Rejection) -> Error {
        Error::Rejected { function: self.definitions[index].name(), rejection: rejection.explain(function) }
    }
}

fn request(stages: Stages, settings: &Settings) -> Request {
    Request::new(stages)
        .conservative(settings.conservative)
        .with_fold_rounds(settings.fold_max_rounds)
        .with_bucket_limit(settings.cse_bucket_limit)
        .with_hash_bits(settings.hash_bits)
}

/// # Safety
/// `functions` are definitions in one module whose context nothing else is using.
pub unsafe fn run(
    functions: &[LLVMValueRef],
    module: &str,
    stages: Stages,
    settings: &Settings,
) -> Result<Outcome, Error> {
    // SAFETY: the caller's promise; nothing changes until the scripts run, and nothing is read after.
    let mut definitions: Vec<_> =
        functions.iter().map(|&function| unsafe { Definition::new(function) }).collect();
    narrowing::select(&mut definitions, settings);
    if definitions.is_empty() {
        return Ok(Outcome { device: "none-no-work".to_owned(), ..Outcome::default() });
    }
    let request = request(stages, settings);
    let job = Job { definitions: &definitions, request, rounds: &lv_opt::rounds(request), settings };
    let on_vulkan = solve::chooses_vulkan(settings, || {
        definitions.iter().map(|definition| definition.instructions()).sum()
    })?;
    let mut statistics = Statistics::default();
    let results = if settings.dump_dir.is_some() || settings.rewrite_limit.is_some() {
        batch::run(&job, module, &mut statistics)?
    } else if on_vulkan {
        batch::run_in_waves(&job, module, &mut statistics)?
    } else {
        statistics.cpu_calls = 1;
        job.stream()?
    };

    let start = Instant::now();
    let (mut changes, mut changed, mut made) = (Vec::with_capacity(results.ready.len()), 0, Vec::new());
    let mut rules = Vec::new();
    for ready in results.ready {
        let function = definitions[ready.index].handle();
        // SAFETY: the script was written for this function, and other scripts change only other functions.
        unsafe { ready.script.run(function, &mut made) };
        changed += ready.summary.rewrites;
        rules.extend(&ready.summary.rules);
        changes.push(ready.summary.of(ptr::with_exposed_provenance_mut(function)));
    }
    let Statistics { cpu_calls, vulkan_calls, service_calls, vulkan, warning, .. } = statistics;
    Ok(Outcome {
        work: results.instructions,
        changed,
        changes,
        rules,
        device: if vulkan_calls == 0 { "cpu".to_owned() } else { vulkan.device.clone() },
        cpu_calls,
        vulkan_calls,
        used_service: service_calls > 0,
        dispatches: vulkan.dispatches,
        bytes_up: vulkan.bytes_up,
        bytes_down: vulkan.bytes_down,
        device_ms: vulkan.device_ms(),
        snapshot: results.times.snapshot,
        solve: results.times.solve,
        check: results.times.check,
        apply: start.elapsed(),
        warning,
    })
}
