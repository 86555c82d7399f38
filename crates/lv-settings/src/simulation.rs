//! `LV_TEST_DEVICE`.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

/// The workgroup sizes that every device has.
const LANES: RangeInclusive<u32> = 1..=128;

/// Makes the device at hand behave like another, or fail, so that tests reach every path.
///
/// It parses from a list such as `discrete,no-int64,lost@12`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Simulation {
    /// `discrete`: goes through staging buffers, and tunes the library's kernels as for a GPU.
    pub discrete: bool,
    /// `no-int64`: leaves `shaderInt64` off.
    pub no_int64: bool,
    /// `lanes@N`: as `discrete`, and the solver runs a GPU's kernels in workgroups of N invocations, up to 128.
    pub lanes: Option<u32>,
    /// `fences`: keeps the solver's memory barriers on lavapipe too.
    pub fences: bool,
    /// `reorder`: records the commands between two barriers last first, since a GPU keeps no order there.
    pub reorder: bool,
    /// `drop-barriers`: leaves out every other barrier. With `reorder`, results must then be wrong.
    pub drop_barriers: bool,
    /// `allocation@N`: the device's `maxMemoryAllocationSize` is N bytes.
    pub allocation: Option<u64>,
    /// `stall`: the solver's worklists take no step.
    pub stall: bool,
    /// `idle@N`: the device service ends after N idle seconds.
    pub idle: Option<u32>,
    /// `memory@N`, `lost@N` or `hang@N`: fails one Vulkan call.
    pub fault: Option<Fault>,
}

impl Simulation {
    /// What the list may hold, for an error message.
    pub const ACCEPTED: &str = "a list of discrete, no-int64, fences, reorder, drop-barriers, stall, \
        lanes@N, allocation@N, idle@N, memory@N, lost@N and hang@N, with commas";

    /// Whether the device is treated as a discrete GPU.
    pub fn is_gpu(&self) -> bool {
        self.discrete || self.lanes.is_some()
    }
}

/// A failure injected in place of one Vulkan call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    /// What the call reports.
    pub kind: FaultKind,
    /// Which of a device's fallible calls, counted from 1 at its start.
    pub call: u64,
}

/// What an injected failure reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// `VK_ERROR_OUT_OF_DEVICE_MEMORY`.
    OutOfMemory,
    /// `VK_ERROR_DEVICE_LOST`.
    DeviceLost,
    /// The call never returns.
    Hang,
}

impl FromStr for Simulation {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const ACCEPTED: &str = Simulation::ACCEPTED;
        let fault = |kind, call: &str| call.parse().map(|call| Some(Fault { kind, call })).or(Err(ACCEPTED));
        let mut simulation = Self::default();
        for item in text.to_ascii_lowercase().split(',').map(str::trim) {
            match (item, item.split_once('@')) {
                ("", _) => {}
                ("discrete", _) => simulation.discrete = true,
                ("no-int64", _) => simulation.no_int64 = true,
                ("fences", _) => simulation.fences = true,
                ("reorder", _) => simulation.reorder = true,
                ("drop-barriers", _) => simulation.drop_barriers = true,
                (_, Some(("allocation", bytes))) => {
                    simulation.allocation = Some(bytes.parse().or(Err(ACCEPTED))?)
                }
                ("stall", _) => simulation.stall = true,
                (_, Some(("memory", call))) => simulation.fault = fault(FaultKind::OutOfMemory, call)?,
                (_, Some(("lost", call))) => simulation.fault = fault(FaultKind::DeviceLost, call)?,
                (_, Some(("hang", call))) => simulation.fault = fault(FaultKind::Hang, call)?,
                (_, Some(("idle", seconds))) => simulation.idle = Some(seconds.parse().or(Err(ACCEPTED))?),
                (_, Some(("lanes", lanes))) => {
                    simulation.lanes =
                        Some(lanes.parse().ok().filter(|lanes| LANES.contains(lanes)).ok_or(ACCEPTED)?)
                }
                _ => return Err(ACCEPTED),
            }
        }
        Ok(simulation)
    }
}

impl fmt::Display for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fault = self.fault.map(|Fault { kind, call }| match kind {
            FaultKind::OutOfMemory => format!("memory@{call}"),
            FaultKind::DeviceLost => format!("lost@{call}"),
            FaultKind::Hang => format!("hang@{call}"),
        });
        let lanes = self.lanes.map(|lanes| format!("lanes@{lanes}"));
        let allocation = self.allocation.map(|bytes| format!("allocation@{bytes}"));
        let idle = self.idle.map(|seconds| format!("idle@{seconds}"));
        let items = [
            self.discrete.then_some("discrete"),
            self.no_int64.then_some("no-int64"),
            self.fences.then_some("fences"),
            self.reorder.then_some("reorder"),
            self.drop_barriers.then_some("drop-barriers"),
            self.stall.then_some("stall"),
            lanes.as_deref(),
            allocation.as_deref(),
            idle.as_deref(),
            fault.as_deref(),
        ];
        f.write_str(&items.into_iter().flatten().collect::<Vec<_>>().join(","))
    }
}
