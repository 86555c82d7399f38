//! What a device is, and can do.

use std::fmt;

/// What kind of device it is, most preferred first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeviceType {
    /// A GPU with memory of its own.
    Discrete,
    /// A GPU that shares the host's memory.
    Integrated,
    /// A virtual machine's share of a GPU.
    Virtual,
    /// The driver does not say.
    Other,
    /// A driver that runs on the CPU.
    Software,
}

impl fmt::Display for DeviceType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Discrete => "discrete GPU",
            Self::Integrated => "integrated GPU",
            Self::Virtual => "virtual GPU",
            Self::Other => "other device",
            Self::Software => "software device",
        })
    }
}

/// A device and the limits that matter to us.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The driver's name for it.
    pub name: String,
    /// Its kind.
    pub device_type: DeviceType,
    /// The PCI vendor, or Khronos's number for the vendor.
    pub vendor_id: u32,
    /// The vendor's number for the model.
    pub device_id: u32,
    /// The driver's version, in the vendor's own encoding.
    pub driver_version: u32,
    /// The Vulkan version, as in `1.3.230`.
    pub api_version: String,
    /// The size of the largest device-local heap.
    pub memory_bytes: u64,
    /// The largest buffer: `maxStorageBufferRange`, or what fits `maxMemoryAllocationSize` if that is less.
    pub max_buffer_bytes: u64,
    /// `maxTexelBufferElements`.
    pub max_texels: u32,
    /// `maxPerStageDescriptorStorageBuffers`.
    pub max_storage_buffers: u32,
    /// `maxComputeWorkGroupInvocations`.
    pub max_group_size: u32,
    /// `maxComputeSharedMemorySize`.
    pub max_shared_memory_bytes: u32,
    /// Lanes in a subgroup.
    pub subgroup_size: u32,
    /// Whether compute shaders have subgroup arithmetic.
    pub subgroup_arithmetic: bool,
    /// `shaderInt64`.
    pub int64: bool,
    /// Whether the compute queue gives timestamps.
    pub timestamps: bool,
    /// Whether `VK_EXT_memory_budget` is there.
    pub memory_budget: bool,
}
