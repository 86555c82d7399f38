//! What ran where.

/// Counters of one or more calls.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Statistics {
    /// Calls that the CPU answered. A check by `LV_VERIFY` is not one.
    pub cpu_calls: u64,
    /// Calls that a Vulkan device answered.
    pub vulkan_calls: u64,
    /// Those of them that went through the device service.
    pub service_calls: u64,
    /// What they cost on the device.
    pub vulkan: lv_vulkan::Statistics,
    /// Why `auto` last used the CPU after choosing Vulkan, if it ever did.
    pub warning: Option<String>,
}
