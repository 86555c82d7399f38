//! Which queue each function's items go to, and how hard a dispatch may work.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use lv_ir::Request;

use super::counts::Counts;
use super::layout::SWEPT;
use super::local;
use super::tables::{MOST_QUEUES, Per, TableId};
use crate::config::cores;
use crate::{DeviceType, Job, lavapipe};

/// The least that is worth a queue, and so a core, of a software device.
const INSTRUCTIONS_PER_QUEUE: usize = 1024;
/// The backlog above which a shared queue is dealt out to many workgroups. Two of any size fit in it.
pub const WIDE_BACKLOG: u32 = 256;
/// The steps after which a workgroup stops. With the beats of one stage in a submission, they keep it far from
/// the seconds after which a display driver resets the device.
pub const MOST_STEPS: u32 = 2048;
pub const MOST_BEATS: u32 = 16;
/// What is allowed for beyond a step for every second instruction.
const LEAST_STEPS: u32 = 256;

/// The kernels' parameters for one device and request.
#[derive(Clone, Copy)]
pub struct Tuning {
    /// Invocations in a workgroup.
    pub lanes: u32,
    /// The loop trips, summed over a workgroup, after which it stops.
    pub most_trips: u32,
    /// Whether all functions share one queue. Else each of a software device's cores gets its own.
    pub shares_queue: bool,
    /// Whether memory barriers are needed; see `NEEDS_FENCES` in `heaps.glsl`.
    pub fences: bool,
    /// Whether to run the shaders' variants for software devices.
    pub flattened: bool,
    /// Whether one dispatch takes many narrow steps of numbering.
    pub fuses: bool,
    /// Whether the request is for a stage of `local.rs`, and not for the pipeline's.
    pub is_local: bool,
    /// What the request's sweeps visit. Only those get tiles.
    pub swept: &'static [Per],
    /// The words of the largest buffer that the device binds.
    pub most_heap_words: usize,
    speculates: bool,
    most_round_items: usize,
    /// Whether work counts for more than depth.
    pub software: bool,
}

impl Tuning {
    pub fn new(job: &Job, request: &Request) -> Self {
        let device = job.device();
        let on_cpu = device.device_type == DeviceType::Software;
        let (software, simulation) = (job.is_software(), job.simulation());
        let flattened = software && device.int64 && lavapipe::views_fit(device);
        Self {
            // One vector of lanes has the cheapest barriers.
            lanes: simulation.lanes.unwrap_or(if software { 8 } else { 64 }),
            most_trips: match (simulation.stall, on_cpu) {
                (true, _) => 0,
                (false, true) => lavapipe::MOST_TRIPS,
                (false, false) => 1 << 22,
            },
            shares_queue: !(software && job.fast_paths()),
            fences: simulation.fences || !lavapipe::miscompiles_fences(device),
            flattened,
            fuses: flattened && job.fast_paths() && lavapipe::has_workers(),
            is_local: local::swept(request).is_some(),
            swept: local::swept(request).unwrap_or(&SWEPT),
            most_heap_words: (device.max_buffer_bytes / 16 * 4) as usize,
            speculates: true,
            most_round_items: if software { 1 << 12 } else { 1 << 17 },
            software,
        }
    }

    /// The same with the smallest workgroups, so that an invocation has a driver's allowance of trips to itself.
    pub fn cautious(self) -> Self {
        Self { lanes: 1, most_trips: lavapipe::MOST_TRIPS_ALONE, fuses: false, ..self.patient() }
    }

    /// The same, waiting for each stage to finish before the next is recorded.
    pub fn patient(self) -> Self {
        Self { speculates: false, ..self }
    }

    /// The beats that very likely empty so many queues once they are narrow, if that is worth counting on.
    pub fn likely_beats(&self, functions: &[Counts], queues: usize) -> Option<u32> {
        let sizes = || functions.iter().map(|counts| counts.get(Per::Instruction));
        // Half of the largest function may be one chain, and the others share the lanes.
        let others =
            if self.shares_queue { 0 } else { sizes().sum::<usize>() / (queues * self.lanes as usize) };
        // Nothing resets a software device, but its beats are shorter.
        let (per_beat, most) =
            if self.software { (lavapipe::LIKELY_STEPS, u32::MAX) } else { (MOST_STEPS, MOST_BEATS) };
        Some(((sizes().max()? / 2 + others) as u32 + LEAST_STEPS).div_ceil(per_beat))
            .filter(|&beats| self.speculates && beats <= most)
    }

    /// The logarithm of the invocations in a workgroup over a list. If it had only one, lavapipe would give
    /// its spare lanes that one's number.
    pub fn list_lane_bits(&self) -> u32 {
        self.lanes.next_power_of_two().ilog2().max(1)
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

    /// The queue of each function, given largest first.
    pub fn assign(&self, functions: &[Counts]) -> Vec<usize> {
        let sizes = || functions.iter().map(|counts| counts.get(Per::Instruction));
        let most = if self.shares_queue { 1 } else { cores().min(MOST_QUEUES as usize) };
        let queues = sizes().sum::<usize>().div_ceil(INSTRUCTIONS_PER_QUEUE).clamp(1, most);
        let mut loads: BinaryHeap<_> = (0..queues).map(|queue| Reverse((0, queue))).collect();
        let lightest = |size| {
            loads.peek_mut().map_or(0, |mut lightest| {
                lightest.0.0 += size;
                lightest.0.1
            })
        };
        sizes().map(lightest).collect()
    }
}

/// The most items of these functions that can wait at once.
pub fn ring_items(counts: &Counts) -> usize {
    counts.words(TableId::Rings as usize) / 4
}
