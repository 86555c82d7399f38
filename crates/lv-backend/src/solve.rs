//! The optimizer's solve step: functions in, plans out, on the backend that the settings choose.

use lv_ir::{Function, Plan, Request, Stages};
use lv_settings::{BackendChoice, Settings};

use crate::choice::answer;
pub use crate::choice::chooses_vulkan;
use crate::device::Device;
use crate::error::Result;
use crate::statistics::Statistics;

/// As [`warm_up`](crate::warm_up), for a host that will run the whole pipeline: it also compiles the
/// solver's largest kernels.
pub fn warm_up_pipeline(settings: &Settings) {
    if settings.backend == BackendChoice::Vulkan {
        let request = Request::new(Stages::PIPELINE).conservative(settings.conservative);
        lv_vulkan::prepare_in_background(&settings.vulkan_config(), request);
    }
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
    if functions.is_empty() {
        return Ok(Vec::new());
    }
    let instructions = functions.iter().map(|function| function.instructions() as usize).sum();
    let on_cpu = |threads| lv_cpu::solve_all(functions, request, threads);
    let on_device = |device: &mut Device| device.run(|job| lv_vulkan::solve(job, functions, request));
    answer(settings, statistics, instructions, on_cpu, on_device, |found, expected| {
        let index = (0..functions.len()).find(|&index| found.get(index) != expected.get(index))?;
        Some(format!("the plan for function {index} of the batch"))
    })
}
