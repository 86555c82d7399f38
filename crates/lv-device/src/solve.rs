//! The optimizer's solve step: functions in, plans out, on the backend that the settings choose.

use lv_ir::{Function, Plan, Request, Revision};
use lv_settings::Settings;

use crate::call::{DeviceCall, wants_service};
use crate::choice::{self, answer, choose};
use crate::error::Result;
use crate::service::Session;
use crate::statistics::Statistics;

/// As [`warm_up`](crate::warm_up), unless the device service will do the work.
pub fn warm_up(settings: &Settings) {
    if !wants_service(settings) {
        choice::warm_up(settings);
    }
}

/// Whether a batch of so many instructions goes to Vulkan. `instructions` is called only if it matters.
///
/// It fails only if `auto` needs the stored calibration, and that is damaged.
pub fn chooses_vulkan(settings: &Settings, instructions: impl FnOnce() -> u64) -> Result<bool> {
    choose(settings, wants_service(settings), instructions)
}

/// The plans that answer `request` for the valid `functions`, in their order.
///
/// They are the same on every backend. The caller must check them before it applies them.
pub fn solve(
    settings: &Settings,
    functions: &[Function],
    request: &Request,
    statistics: &mut Statistics,
) -> Result<Vec<Plan>> {
    solve_round(settings, &mut Session::default(), functions, &[], request, statistics)
}

/// As [`solve`], for one of several rounds. `revisions` name the functions, in ascending order, or are empty.
pub fn solve_round(
    settings: &Settings,
    session: &mut Session,
    functions: &[Function],
    revisions: &[Revision],
    request: &Request,
    statistics: &mut Statistics,
) -> Result<Vec<Plan>> {
    if functions.is_empty() {
        return Ok(Vec::new());
    }
    let instructions = || functions.iter().map(|function| u64::from(function.instructions())).sum();
    let is_for_vulkan = chooses_vulkan(settings, instructions)?;
    let on_cpu = |threads| lv_cpu::solve_all(functions, request, threads);
    let on_device = |device: &mut DeviceCall| device.solve(settings, session, functions, revisions, request);
    answer(settings, statistics, is_for_vulkan, on_cpu, on_device, |found, expected| {
        let index = (0..functions.len()).find(|&index| found.get(index) != expected.get(index))?;
        Some(format!("the plan for function {index} of the batch"))
    })
}
