//! Cutting work into parts that threads take one by one.

use std::sync::Mutex;

/// Items in a part: enough that taking it costs nothing beside doing it.
pub const PART: usize = 1 << 15;

/// Calls `work` on each part. `items` counts the simple steps in all of them together.
pub fn for_each<P: Send>(
    threads: usize,
    items: usize,
    parts: impl Iterator<Item = P> + Send,
    work: impl Fn(P) + Sync,
) {
    let threads = threads.min(items / (4 * PART));
    if threads <= 1 {
        return parts.for_each(work);
    }
    let parts = Mutex::new(parts);
    let next = || parts.lock().ok()?.next();
    crate::threads::share(threads, threads, |_| std::iter::from_fn(next).for_each(&work));
}

/// `item(0)`, `item(1)` and so on, `count` in all.
pub fn tabulate<T: Clone + Default + Send>(
    threads: usize,
    count: usize,
    item: impl Fn(usize) -> T + Sync,
) -> Vec<T> {
    let mut results = vec![T::default(); count];
    for_each(threads, count, results.chunks_mut(PART).enumerate(), |(part, results)| {
        for (index, result) in (part * PART..).zip(results) {
            *result = item(index);
        }
    });
    results
}
