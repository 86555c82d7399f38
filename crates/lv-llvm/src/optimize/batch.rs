//! The road for a run that needs many functions' snapshots at once: for Vulkan, a dump or a rewrite limit.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;
use std::{fs, mem, process, slice};

use lv_device::{Statistics, solve};
use lv_ir::file::{EXTENSION, FileError, Snapshot};
use lv_ir::{Function, Plan, Request};

use super::subject::Subject;
use super::worker::{Ready, Results};
use super::{Error, Job, narrowing};

/// About what an instruction takes of the device's memory.
const DEVICE_BYTES_PER_INSTRUCTION: u64 = 512;

/// Solves on Vulkan, holding the snapshots of only about as many functions as the budget lets the device take.
pub fn run_in_waves(job: &Job, module: &str, statistics: &mut Statistics) -> Result<Results, Error> {
    let size = |index: usize| job.definitions[index].estimated_size() as u64;
    let count = job.definitions.len();
    let total: u64 = (0..count).map(size).sum();
    let waves = (total * DEVICE_BYTES_PER_INSTRUCTION).div_ceil(job.settings.memory_limit_bytes.max(1));
    let share = total.div_ceil(waves.max(1));
    // The backend was chosen for the whole module.
    let mut settings = job.settings.clone();
    settings.min_items = Some(0);

    let (mut all, mut start, mut filled) = (Results::default(), 0, 0);
    for last in 0..count {
        filled += size(last);
        if filled >= share || last + 1 == count {
            let wave = Job { definitions: &job.definitions[start..=last], settings: &settings, ..*job };
            all.append(run(&wave, module, statistics)?, start);
            (start, filled) = (last + 1, 0);
        }
    }
    Ok(all)
}

/// Solves each round in one call, for all the functions that need it.
pub fn run(job: &Job, module: &str, statistics: &mut Statistics) -> Result<Results, Error> {
    let mut results = job.share(|worker, index| worker.collect(job, index))?;
    let mut subjects: Vec<_> = results.captured.drain(..).map(|captured| captured.1).collect();
    for (k, round) in job.rounds.iter().enumerate() {
        let start = Instant::now();
        let plans = solve_round(job, round, &mut subjects, module, statistics)?;
        results.times.solve += start.elapsed();
        let shared: Vec<_> = subjects.iter_mut().map(Mutex::new).collect();
        let advanced = job.share(|worker, index| {
            let Some(plan) = &plans[index] else { return Ok(()) };
            let mut subject = shared[index].lock().unwrap_or_else(PoisonError::into_inner);
            worker
                .advance(&mut subject, plan, &job.rounds[k..])
                .map_err(|rejection| job.rejected(index, &subject.function, rejection))
        })?;
        results.times.check += advanced.times.check;
    }
    results
        .ready
        .extend(subjects.iter_mut().enumerate().filter_map(|(index, subject)| Ready::of(index, subject)));
    Ok(results)
}

/// The plan of each subject that needs `round`.
fn solve_round(
    job: &Job,
    round: &Request,
    subjects: &mut [Subject],
    module: &str,
    statistics: &mut Statistics,
) -> Result<Vec<Option<Plan>>, Error> {
    let due = subjects.iter_mut().filter(|subject| subject.schedule.needs(round));
    let snapshot = Snapshot {
        request: *round,
        functions: due.map(|subject| mem::take(&mut subject.function)).collect(),
    };
    let mut plans = Vec::new();
    if !snapshot.functions.is_empty() {
        if let Some(folder) = &job.settings.dump_dir {
            dump(&snapshot, folder, module)?;
        }
        let mut solve = |functions: &[Function]| solve::solve(job.settings, functions, round, statistics);
        plans = solve(&snapshot.functions)?;
        if let Some(limit) = job.settings.rewrite_limit {
            let solve_one =
                |function: &Function| Ok(solve(slice::from_ref(function))?.pop().unwrap_or_default());
            narrowing::limit_rewrites(limit, &snapshot.functions, &mut plans, solve_one)?;
        }
    }
    let mut solved = snapshot.functions.into_iter().zip(plans);
    let hand_back = |subject: &mut Subject| {
        let (function, plan) = subject.schedule.needs(round).then(|| solved.next())??;
        subject.function = function;
        Some(plan)
    };
    Ok(subjects.iter_mut().map(hand_back).collect())
}

/// Saves `snapshot` under a name that no other run or compiler uses.
fn dump(snapshot: &Snapshot, folder: &Path, module: &str) -> Result<(), FileError> {
    static DUMPS: AtomicU64 = AtomicU64::new(0);
    fs::create_dir_all(folder).map_err(|cause| FileError::Io {
        action: "write",
        path: folder.into(),
        cause,
    })?;
    let stem = Path::new(module).file_stem().unwrap_or_default().to_string_lossy();
    let stem: String = stem.chars().map(|c| if c.is_alphanumeric() { c } else { '_' }).take(48).collect();
    let serial = DUMPS.fetch_add(1, Ordering::Relaxed);
    snapshot.save(&folder.join(format!("{stem}-{}-{serial}.{EXTENSION}", process::id())))
}
