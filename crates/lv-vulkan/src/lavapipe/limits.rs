//! What a shader must not do on lavapipe.

use crate::device_info::{DeviceInfo, DeviceType};

/// Lavapipe ends a shader's loops after 65,535 trips. The rest is for the step that crosses this line.
pub const MOST_TRIPS: u32 = 30_000;
/// The steps of a worklist that nearly always fit those trips.
pub const LIKELY_STEPS: u32 = 512;
/// The turns of `numbering_narrow.comp` that nearly always fit all its trips.
pub const MOST_NARROW_TURNS: usize = 128;
/// The line for a workgroup of one invocation, which leaves nearly all to that step.
pub const MOST_TRIPS_ALONE: u32 = 2_000;

/// Khronos's number for the vendor.
const MESA: u32 = 0x10005;

/// Whether the driver may take a memory barrier for a control barrier, as lavapipe 22.3 does.
pub fn miscompiles_fences(device: &DeviceInfo) -> bool {
    device.device_type == DeviceType::Software && device.vendor_id == MESA
}
