//! Compiling pipelines ahead of their use.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use super::super::address_space;
use super::super::shaders::Kernel;
use super::Job;
use crate::config::cores;

impl Job<'_> {
    /// Runs `work` while other threads make the pipelines of `kernels`, which bind `buffers` buffers.
    ///
    /// Those not begun when `work` ends are left out. One that fails is made again, and reported,
    /// when it is dispatched.
    pub fn preparing<T>(
        &mut self,
        kernels: &[Kernel],
        buffers: usize,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let pipelines = &self.device.pipelines;
        let missing: Vec<_> =
            kernels.iter().filter(|&&kernel| !pipelines.is_started(kernel, buffers)).collect();
        // An injected fault must meet the same call in every run.
        let is_faulty = self.config.simulation.fault.is_some();
        // Under a limit, each check for room counts on being the only one that takes any.
        if missing.is_empty() || is_faulty || address_space::is_limited() {
            return work(self);
        }
        // The caller mostly waits, for the device or for these, so it needs no core of its own.
        let cores = cores();
        let helpers =
            missing.len().min(self.config.threads.saturating_sub(1)).min(if cores > 1 { cores } else { 0 });
        let next = AtomicUsize::new(0);
        let help = || {
            while let Some(&&kernel) = missing.get(next.fetch_add(1, Ordering::Relaxed)) {
                _ = pipelines.get(kernel, buffers);
            }
        };
        thread::scope(|scope| {
            for _ in 0..helpers {
                _ = thread::Builder::new().name("lv-pipelines".into()).spawn_scoped(scope, help);
            }
            let result = work(self);
            next.store(missing.len(), Ordering::Relaxed);
            result
        })
    }
}
