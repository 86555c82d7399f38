//! Rounds that are solved for many functions in one call: for a device, a dump or a limit on rewrites.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;
use std::{fs, mem, process, slice};

use lv_ir::file::{EXTENSION, FileError, Snapshot};
use lv_ir::{Function, Request, Revision};

use super::{Error, Host, Job, Run, narrowing};

/// About what an instruction takes of the device's memory.
const DEVICE_BYTES_PER_INSTRUCTION: u64 = 512;

/// Divides `indices` into runs of about as many functions as the budget lets the device take.
pub(super) fn portions<'a, H: Host>(job: &Job<H>, indices: &'a [usize]) -> Vec<&'a [usize]> {
    let size = |index: &usize| job.host.estimated_size(*index) as u64;
    let total: u64 = indices.iter().map(size).sum();
    let count = (total * DEVICE_BYTES_PER_INSTRUCTION).div_ceil(job.settings.memory_limit_bytes.max(1));
    let (share, mut filled) = (total.div_ceil(count.max(1)), 0);
    let (mut portions, mut start) = (Vec::new(), 0);
    for (last, index) in indices.iter().enumerate() {
        filled += size(index);
        if filled >= share || last + 1 == indices.len() {
            portions.push(&indices[start..=last]);
            (start, filled) = (last + 1, 0);
        }
    }
    portions
}

impl<H: Host> Run<'_, '_, H> {
    /// Solves `round` in one call, for those of `indices` that need it, and carries the plans out.
    pub(super) fn solve_round(&mut self, indices: &[usize], round: &Request) -> Result<(), Error> {
        let (job, subjects, start) = (self.job, &mut self.subjects, Instant::now());
        let due: Vec<_> =
            indices.iter().copied().filter(|&index| subjects[index].schedule.needs(round)).collect();
        let Some(backend) = self.backend.as_mut().filter(|_| !due.is_empty()) else { return Ok(()) };
        let functions =
            due.iter().map(|&index| mem::take(&mut subjects[index].definition.function)).collect();
        let snapshot = Snapshot { request: *round, functions };
        if let Some(folder) = &job.settings.dump_dir {
            dump(&snapshot, folder, job.host.module())?;
        }
        let revision = |&index: &usize| Revision { function: index as u32, number: self.revisions[index] };
        let mut plans =
            backend.solve(&snapshot.functions, &Vec::from_iter(due.iter().map(revision)), round)?;
        if let Some(limit) = job.settings.rewrite_limit {
            let solve_one = |function: &Function| {
                Ok(backend.solve(slice::from_ref(function), &[], round)?.pop().unwrap_or_default())
            };
            narrowing::limit_rewrites(limit, &snapshot.functions, &mut plans, solve_one)?;
        }
        for ((&index, function), plan) in due.iter().zip(snapshot.functions).zip(&plans) {
            self.revisions[index] += u32::from(!plan.is_empty());
            subjects[index].definition.function = function;
        }
        self.report.times.solve += start.elapsed();
        self.each(&due, |worker, index, subject| {
            let plan = &plans[due.partition_point(|&other| other < index)];
            worker.revise(&job, index, subject, round, plan).map(|()| None)
        })
    }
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
