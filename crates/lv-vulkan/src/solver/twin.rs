//! Solving half of the functions on a second logical device.
//!
//! A software driver gives each logical device one thread, which takes the commands in order and wakes others for
//! each dispatch. Most dispatches are too short to repay that, so one device hardly uses a second core.

use std::panic::resume_unwind;
use std::sync::OnceLock;
use std::thread;

use lv_ir::{Function, Plan, Request};

use super::counts::Counts;
use super::queues::Tuning;
use super::{batch_length, largest_first, solve, solve_sorted, unsorted};
use crate::config::cores;
use crate::runtime::address_space;
use crate::{Config, Device, DeviceType, Error, Result, Statistics};

/// Less [`work`] does not repay a second set of dispatches.
const LEAST_WORK: u64 = 8192;
/// The large functions' share of the work. They also have the most dispatches to pay for.
const LARGE_PERCENT: u64 = 48;

type Answer = Result<(Vec<Plan>, Statistics)>;

/// A second device beside a software one, opened when it is first of use. It makes all pipelines again, which only
/// a long-lived process repays.
#[derive(Default)]
pub struct Twin(OnceLock<Option<Device>>);

impl Twin {
    /// As [`solve`] on `device`. The two devices share one budget.
    pub fn solve(
        &self,
        device: &Device,
        config: &Config,
        functions: &[Function],
        request: &Request,
    ) -> Answer {
        let twin = is_worth_sharing(device, config, functions)
            .then(|| self.0.get_or_init(|| Device::open(config).ok()).as_ref());
        match twin.flatten().map(|twin| solve_on_both([device, twin], config, functions, request)) {
            None | Some(Err(Error::OverBudget { .. })) => {}
            Some(answer) => return answer,
        }
        let alone = |memory_limit_bytes| {
            device.run(&Config { memory_limit_bytes, ..config.clone() }, |job| solve(job, functions, request))
        };
        match (alone(config.memory_limit_bytes.saturating_sub(self.allocated_bytes())), self.device()) {
            (Err(Error::OverBudget { .. }), Some(twin)) => {
                twin.free_idle_buffers();
                alone(config.memory_limit_bytes)
            }
            (answer, _) => answer,
        }
    }

    fn device(&self) -> Option<&Device> {
        self.0.get()?.as_ref()
    }

    /// As [`Device::allocated_bytes`].
    pub fn allocated_bytes(&self) -> u64 {
        self.device().map_or(0, Device::allocated_bytes)
    }
}

/// In instructions. A function costs four more, for the lanes that its sweeps leave idle.
fn work(function: &Function) -> u64 {
    u64::from(function.instructions()) + 4
}

fn is_worth_sharing(device: &Device, config: &Config, functions: &[Function]) -> bool {
    device.info().device_type == DeviceType::Software
        && config.fast_paths
        && !config.simulation.is_gpu()
        && functions.len() > 1
        && functions.iter().map(work).sum::<u64>() >= LEAST_WORK
        && config.threads.min(cores()) > 1
        && !address_space::is_limited()
}

fn solve_on_both(
    devices: [&Device; 2],
    config: &Config,
    functions: &[Function],
    request: &Request,
) -> Answer {
    let (memory_limit_bytes, threads) = (config.memory_limit_bytes / 2, config.threads / 2);
    let config = &Config { memory_limit_bytes, threads, ..config.clone() };
    for device in devices.iter().filter(|device| device.allocated_bytes() > memory_limit_bytes) {
        device.free_idle_buffers();
    }
    let (order, sorted) = largest_first(functions);
    // If the largest does not fit, the other half would be solved in vain.
    devices[0].run(config, |job| batch_length(job, &[Counts::of(sorted[0])], &Tuning::new(job, request)))?;
    let mut left = functions.iter().map(work).sum::<u64>() * LARGE_PERCENT / 100;
    let fits = |function: &&&Function| left.checked_sub(work(function)).map(|rest| left = rest).is_some();
    // Only the large functions are deep, so the other half needs few dispatches.
    let (large, small) = sorted.split_at(sorted.iter().take_while(fits).count().max(1));
    let run = |device: &Device, half| device.run(config, |job| solve_sorted(job, half, request));
    let (first, second) = thread::scope(|scope| {
        let second =
            thread::Builder::new().name("lv-twin".into()).spawn_scoped(scope, || run(devices[1], small));
        let first = run(devices[0], large);
        match second {
            Ok(thread) => (first, thread.join().unwrap_or_else(|panic| resume_unwind(panic))),
            Err(_) => (first, run(devices[0], small)),
        }
    });
    let ((large, mut cost), (small, other_cost)) = match (first, second) {
        // A second try must not hide a lost device.
        (Err(Error::OverBudget { .. }), Err(error)) => return Err(error),
        (first, second) => (first?, second?),
    };
    cost.add(&other_cost);
    Ok((unsorted(&order, large.into_iter().chain(small)), cost))
}
