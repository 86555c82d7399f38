//! Which queue each function's items go to, and how hard a dispatch may work.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::num::NonZero;

use super::layout::Counts;
use super::tables::{Per, TableId};
use crate::{DeviceType, Job, lavapipe};

/// A function with more instructions goes to the general queue, which many workgroups can share.
const MOST_LOCAL_INSTRUCTIONS: usize = 1 << 15;
/// What one workgroup of a GPU takes on. Less would leave its lanes idle, and more the device.
const INSTRUCTIONS_PER_QUEUE: usize = 1024;
const MOST_QUEUES: usize = 8192;
/// The steps after which a workgroup stops, in a local dispatch and in a round. With the beats of one
/// stage in a submission, they keep it far from the seconds after which a display driver resets the device.
pub const MOST_LOCAL_STEPS: u32 = 2048;
pub const MOST_ROUND_STEPS: u32 = 64;
pub const MOST_BEATS: u32 = 16;
/// What is allowed for beyond one step for each instruction.
const LEAST_STEPS: u32 = 256;

/// The worklist kernels' parameters for one device.
#[derive(Clone, Copy)]
pub struct Tuning {
    /// Invocations in a workgroup.
    pub lanes: u32,
    /// The loop trips, summed over a workgroup, after which it stops.
    pub most_trips: u32,
    /// The backlog above which the general queue is dealt out to many workgroups.
    pub general_backlog: u32,
    /// Whether memory barriers are needed; see `NEEDS_FENCES` in `heaps.glsl`.
    pub fences: bool,
    /// Whether to run the shaders' variants for software devices.
    pub flattened: bool,
    speculates: bool,
    on_cpu: bool,
    most_round_items: usize,
    software: bool,
    local_queues: bool,
}

impl Tuning {
    pub fn new(job: &Job) -> Self {
        let device = job.device();
        let on_cpu = device.device_type == DeviceType::Software;
        let (software, simulation) = (job.is_software(), job.simulation());
        let local_queues = job.fast_paths();
        Self {
            // One vector of lanes has the cheapest barriers.
            lanes: simulation.lanes.unwrap_or(if software { 8 } else { 64 }),
            most_trips: match (simulation.stall, on_cpu) {
                (true, _) => 0,
                (false, true) => lavapipe::MOST_TRIPS,
                (false, false) => 1 << 22,
            },
            general_backlog: 256,
            fences: simulation.fences || !lavapipe::miscompiles_fences(device),
            flattened: software && lavapipe::views_fit(device),
            speculates: true,
            on_cpu,
            most_round_items: if on_cpu { 1 << 12 } else { 1 << 17 },
            software,
            local_queues,
        }
    }

    /// The same with one invocation per workgroup, which has a driver's whole allowance of trips to itself.
    pub fn cautious(self) -> Self {
        Self { lanes: 1, most_trips: lavapipe::MOST_TRIPS_ALONE, ..self.patient() }
    }

    /// The same, waiting for each stage to finish before the next is recorded.
    pub fn patient(self) -> Self {
        Self { speculates: false, ..self }
    }

    /// The beats that very likely empty so many local queues, if that is worth counting on.
    pub fn likely_beats(&self, functions: &[Counts], queues: usize) -> Option<u32> {
        let sizes = || functions.iter().map(|counts| counts.get(Per::Instruction));
        // The largest function may be one chain, and the others share the lanes.
        let steps = sizes().max()? + sizes().sum::<usize>() / (queues * self.lanes as usize).max(1);
        // Nothing resets a software device, but its beats are shorter.
        let (per_beat, most) =
            if self.on_cpu { (lavapipe::LIKELY_STEPS, u32::MAX) } else { (MOST_LOCAL_STEPS, MOST_BEATS) };
        Some((steps as u32 + LEAST_STEPS).div_ceil(per_beat))
            .filter(|&beats| self.speculates && beats <= most)
    }

    /// The most items in one round of a batch with these sizes.
    pub fn most_dealt(&self, counts: &Counts) -> usize {
        self.most_round_items.min(ring_items(counts))
    }

    /// The most instructions in a batch, memory allowing. A software device gains nothing from more, and
    /// each fresh page costs it a fault.
    pub fn most_batch_instructions(&self) -> usize {
        if self.software { 1 << 17 } else { usize::MAX }
    }

    /// The queue of each function, given largest first. Queue 0 is the general one.
    pub fn assign(&self, functions: &[Counts]) -> Vec<usize> {
        let sizes = || functions.iter().map(|counts| counts.get(Per::Instruction));
        let is_local = |size: usize| self.local_queues && size <= MOST_LOCAL_INSTRUCTIONS;
        let local: usize = sizes().filter(|&size| is_local(size)).sum();
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        let queues =
            local.div_ceil(INSTRUCTIONS_PER_QUEUE).min(if self.software { cores() } else { MOST_QUEUES });
        let mut loads: BinaryHeap<_> = (1..=queues).map(|queue| Reverse((0, queue))).collect();
        let lightest = |size| match loads.peek_mut().filter(|_| is_local(size)) {
            Some(mut lightest) => {
                lightest.0.0 += size;
                lightest.0.1
            }
            None => 0,
        };
        sizes().map(lightest).collect()
    }
}

/// The most items of these functions that can wait at once.
pub fn ring_items(counts: &Counts) -> usize {
    counts.words(TableId::Rings as usize) / 2
}
