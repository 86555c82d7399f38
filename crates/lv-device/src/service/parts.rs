//! A request's functions as a few snapshots in shared memory, which threads write and read side by side.
//!
//! Most of that time goes to fresh pages, and one file takes only one writer at a time.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::sync::Mutex;

use lv_cpu::threads;
use lv_ir::file::Snapshot;
use lv_ir::{Function, Request};

use crate::service::channel::MOST_FILES;
use crate::service::memory;

/// Shares `functions` in order, in as many parts as threads pay for.
pub fn share(request: &Request, functions: &[Function], most_threads: usize) -> io::Result<Vec<File>> {
    let size = |function: &Function| function.nodes.len();
    let total = functions.iter().map(size).sum();
    let count = threads::worthwhile(total).min(most_threads).clamp(1, MOST_FILES);
    let (mut parts, mut start, mut filled) = (Vec::new(), 0, 0);
    for (index, function) in functions.iter().enumerate() {
        // A function goes to the part in which its middle lies.
        if index > start && (filled + size(function) / 2) * count > total * (parts.len() + 1) {
            parts.push(&functions[start..index]);
            start = index;
        }
        filled += size(function);
    }
    parts.push(&functions[start..]);
    each(parts, most_threads, |part| memory::share(|out| Snapshot::write(request, part, out)))
}

/// Validates and joins what another process has [shared](share), and frees its memory.
pub fn read(files: Vec<OwnedFd>, most_threads: usize) -> io::Result<Snapshot> {
    let decode = |file| Snapshot::decode(&memory::map(Some(&file))?).map_err(io::Error::other);
    let mut parts = each(files, most_threads, decode)?.into_iter();
    let mut whole = parts
        .next()
        .ok_or_else(|| io::Error::other("no snapshot came with it; `ulimit -n` may be too low"))?;
    whole.functions.extend(parts.flat_map(|part| part.functions));
    Ok(whole)
}

/// What `work` makes of each part, in their order.
fn each<P: Send, R: Send>(
    parts: Vec<P>,
    most_threads: usize,
    work: impl Fn(P) -> io::Result<R> + Sync,
) -> io::Result<Vec<R>> {
    let (count, queue) = (parts.len(), Mutex::new(parts.into_iter().enumerate()));
    let take = |_| queue.lock().ok()?.next();
    let worker = |tasks: &threads::Tasks| -> Vec<_> {
        tasks.filter_map(take).map(|(index, part)| (index, work(part))).collect()
    };
    let mut done: Vec<_> = threads::share(count, most_threads, worker).into_iter().flatten().collect();
    done.sort_by_key(|result| result.0);
    done.into_iter().map(|result| result.1).collect()
}
