//! Spreading work over the cores, within what the user and the build system allow.

use std::cmp::Reverse;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

use jobserver::{Acquired, Client, FromEnvErrorKind};

/// What the build system says about running more threads.
enum Permission {
    Unlimited,
    ByToken(Client),
    /// The build is parallel, but this process was not handed its jobserver.
    Denied,
}

fn permission() -> &'static Permission {
    static PERMISSION: OnceLock<Permission> = OnceLock::new();
    PERMISSION.get_or_init(|| {
        // SAFETY: the descriptors are the host compiler's, which keeps them open as long as it runs. The
        // client checks that they are pipes and works on copies, and it is never dropped.
        match unsafe { Client::from_env_ext(true) }.client {
            Ok(client) => Permission::ByToken(client),
            Err(error) => match error.kind() {
                FromEnvErrorKind::NoEnvVar | FromEnvErrorKind::NoJobserver => Permission::Unlimited,
                _ => Permission::Denied,
            },
        }
    })
}

/// The cores that this process may use.
pub fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| thread::available_parallelism().map_or(1, NonZeroUsize::get))
}

/// Leave for up to `wanted` more threads: one entry each, which holds its jobserver token if it needs one.
fn recruit(wanted: usize) -> Vec<Option<Acquired>> {
    if wanted == 0 {
        return Vec::new();
    }
    let leave = |_| match permission() {
        Permission::Unlimited => Some(None),
        Permission::ByToken(client) => client.try_acquire().ok().flatten().map(Some),
        Permission::Denied => None,
    };
    (0..wanted.min(cores() - 1)).map_while(leave).collect()
}

/// Hands out the numbers of the tasks, each to one thread, in ascending order.
pub struct Tasks {
    next: AtomicUsize,
    count: usize,
}

impl Iterator for &Tasks {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        Some(self.next.fetch_add(1, Ordering::Relaxed)).filter(|&task| task < self.count)
    }
}

/// Runs `worker` on at most `most_threads` threads, the caller's among them, and gives each one's result.
///
/// The workers share `count` tasks. With one thread or one task, no thread is started; nor is one for which
/// there is no core, or no token from a make or Cargo jobserver. A worker's panic resumes in the caller.
pub fn share<R: Send>(count: usize, most_threads: usize, worker: impl Fn(&Tasks) -> R + Sync) -> Vec<R> {
    let tasks = Tasks { next: AtomicUsize::new(0), count };
    let leaves = recruit(most_threads.min(count).saturating_sub(1));
    if leaves.is_empty() {
        return vec![worker(&tasks)];
    }
    thread::scope(|scope| {
        // If the system has no thread to give, the others do its share.
        let spawn =
            |_| thread::Builder::new().name("lv-worker".into()).spawn_scoped(scope, || worker(&tasks)).ok();
        let others: Vec<_> = leaves.iter().map_while(spawn).collect();
        let mut results = vec![worker(&tasks)];
        results.extend(
            others.into_iter().map(|other| other.join().unwrap_or_else(|cause| panic::resume_unwind(cause))),
        );
        results
    })
}

/// As [`share`], for functions of these sizes in instructions, on only as many threads as they repay.
///
/// Each worker draws indices of `sizes`; together they draw each once.
pub fn share_functions<R: Send>(
    sizes: &[usize],
    most_threads: usize,
    worker: impl Fn(&mut dyn Iterator<Item = usize>) -> R + Sync,
) -> Vec<R> {
    let threads = most_threads.min(worthwhile(sizes.iter().sum()));
    let portions = portions(sizes, threads);
    share(portions.len(), threads, |tasks| worker(&mut tasks.flat_map(|task| portions[task].clone())))
}

/// How many threads repay their start on so many instructions.
pub fn worthwhile(instructions: usize) -> usize {
    const INSTRUCTIONS_PER_THREAD: usize = 3000;
    match instructions / INSTRUCTIONS_PER_THREAD {
        0 | 1 => 1,
        threads => threads.min(cores()),
    }
}

/// Divides the indices of `sizes` into tasks for `threads` threads.
///
/// The large ones come first, alone and largest first, so that none is left for the end and scratch memory
/// grows once. The small ones follow in runs of neighbours, which are neighbours in memory too.
fn portions(sizes: &[usize], threads: usize) -> Vec<Range<usize>> {
    const PORTIONS_PER_THREAD: usize = 32;
    let portion = sizes.iter().sum::<usize>() / (PORTIONS_PER_THREAD * threads.max(1));
    let (mut large, mut runs) = (Vec::new(), Vec::<Range<usize>>::new());
    let mut room = 0;
    for (index, &size) in sizes.iter().enumerate() {
        match runs.last_mut() {
            _ if size > portion / 4 => large.push(index..index + 1),
            Some(run) if run.end == index && size <= room => (run.end, room) = (index + 1, room - size),
            _ => {
                runs.push(index..index + 1);
                room = portion - size;
            }
        }
    }
    large.sort_by_key(|alone| Reverse(sizes[alone.start]));
    large.append(&mut runs);
    large
}

#[cfg(test)]
mod tests {
    #[test]
    fn portions_hold_each_index_once_and_begin_with_the_largest() {
        let mut sizes = vec![3; 5000];
        (sizes[17], sizes[4000], sizes[4999]) = (900, 7000, 0);
        for threads in [1, 2, 64] {
            let portions = super::portions(&sizes, threads);
            assert_eq!(portions[..2], [4000..4001, 17..18]);
            let mut indices: Vec<_> = portions.into_iter().flatten().collect();
            indices.sort_unstable();
            assert!(indices.into_iter().eq(0..sizes.len()));
        }
        assert!(super::portions(&sizes, 2).len() < 100);
    }
}
