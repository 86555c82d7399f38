//! The road for a run that needs many functions' snapshots at once: for Vulkan, a dump or a rewrite limit.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;
use std::{fs, process, slice};

use lv_compute::{Statistics, solve};
use lv_ir::Function;
use lv_ir::file::{EXTENSION, FileError, Snapshot};

use super::worker::{Results, Times};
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

/// Solves the whole snapshot in one call.
pub fn run(job: &Job, module: &str, statistics: &mut Statistics) -> Result<Results, Error> {
    let collected = job.share(|worker, index| worker.collect(index, job.definitions[index]))?;
    let (functions, handles): (_, Vec<_>) =
        collected.captured.into_iter().map(|(_, function, handles)| (function, handles)).unzip();
    let snapshot = Snapshot { request: job.request, functions };
    if let Some(folder) = &job.settings.dump_dir {
        dump(&snapshot, folder, module)?;
    }

    let start = Instant::now();
    let mut solve = |functions: &[Function]| solve::solve(job.settings, functions, &job.request, statistics);
    let mut plans = solve(&snapshot.functions)?;
    if let Some(limit) = job.settings.rewrite_limit {
        let solve_one = |function: &Function| Ok(solve(slice::from_ref(function))?.pop().unwrap_or_default());
        narrowing::limit_rewrites(limit, &snapshot.functions, &mut plans, solve_one)?;
    }
    let solve = start.elapsed();

    let finished = job.share(|worker, index| {
        worker.finish(
            index,
            job.definitions[index],
            (&snapshot.functions[index], &handles[index]),
            &plans[index],
        )
    })?;
    let times = Times { snapshot: collected.times.snapshot, solve, check: finished.times.check };
    Ok(Results { instructions: collected.instructions, times, ..finished })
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
