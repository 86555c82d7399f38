//! Finding the devices, and choosing one.

use std::fmt;

use ash::vk;

use super::calls::Calls;
use super::instance::{Instance, one_at_a_time};
use crate::{Config, DeviceChoice, Error, Result};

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
    /// `maxStorageBufferRange`.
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

/// A physical device that can run our kernels.
pub struct Adapter {
    pub handle: vk::PhysicalDevice,
    pub info: DeviceInfo,
    pub queue_family: u32,
    pub timestamp_bits: u32,
    pub properties: vk::PhysicalDeviceProperties,
    pub memory: vk::PhysicalDeviceMemoryProperties,
}

/// The devices that can run our kernels, most preferred first.
pub fn list_devices() -> Result<Vec<DeviceInfo>> {
    let calls = Calls::default();
    let instance = Instance::new(&calls, false)?;
    Ok(adapters(&instance, &calls)?.into_iter().map(|adapter| adapter.info).collect())
}

pub fn choose(instance: &Instance, calls: &Calls, config: &Config) -> Result<Adapter> {
    let mut adapters = adapters(instance, calls)?;
    if let Some(chosen) =
        adapters.iter().position(|adapter| config.allows(&adapter.info.name, adapter.info.device_type))
    {
        return Ok(adapters.swap_remove(chosen));
    }
    let kind = match config.device {
        DeviceChoice::Any => None,
        DeviceChoice::Gpu => Some("LV_DEVICE=gpu".to_owned()),
        DeviceChoice::Cpu => Some("LV_DEVICE=cpu".to_owned()),
    };
    let name = config.device_name.as_ref().map(|name| format!("LV_DEVICE_NAME={name}"));
    let found =
        adapters.iter().map(|adapter| format!("{} ({})", adapter.info.name, adapter.info.device_type));
    Err(Error::NoMatchingDevice {
        wanted: kind.into_iter().chain(name).collect::<Vec<_>>().join(" and "),
        found: found.collect::<Vec<_>>().join(", "),
    })
}

fn adapters(instance: &Instance, calls: &Calls) -> Result<Vec<Adapter>> {
    // SAFETY: the instance is alive.
    let list = || match unsafe { instance.raw.enumerate_physical_devices() } {
        // This is how the loader says that each driver came up empty.
        Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Ok(Vec::new()),
        other => other,
    };
    let mut adapters = Vec::new();
    for handle in calls.make("vkEnumeratePhysicalDevices", || one_at_a_time(list))? {
        adapters.extend(describe(&instance.raw, calls, handle)?);
    }
    adapters.sort_by_key(|adapter| adapter.info.device_type);
    if adapters.is_empty() { Err(Error::NoDriver) } else { Ok(adapters) }
}

fn describe(instance: &ash::Instance, calls: &Calls, handle: vk::PhysicalDevice) -> Result<Option<Adapter>> {
    // SAFETY: `handle` came from this instance.
    let (properties, features, memory, families) = unsafe {
        (
            instance.get_physical_device_properties(handle),
            instance.get_physical_device_features(handle),
            instance.get_physical_device_memory_properties(handle),
            instance.get_physical_device_queue_family_properties(handle),
        )
    };
    let version = properties.api_version;
    let family = families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE));
    let Some(family) = family.filter(|_| version >= vk::API_VERSION_1_1) else { return Ok(None) };

    let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
    let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups);
    // SAFETY: both the instance and the device have Vulkan 1.1.
    unsafe { instance.get_physical_device_properties2(handle, &mut chain) };
    // SAFETY: `handle` came from this instance.
    let list = || unsafe { instance.enumerate_device_extension_properties(handle) };
    let extensions = calls.make("vkEnumerateDeviceExtensionProperties", list)?;

    let heaps = memory.memory_heaps_as_slice().iter();
    let local_heaps = heaps.filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
    let timestamp_bits = families[family].timestamp_valid_bits;
    let limits = &properties.limits;
    let info = DeviceInfo {
        name: properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned(),
        device_type: match properties.device_type {
            vk::PhysicalDeviceType::DISCRETE_GPU => DeviceType::Discrete,
            vk::PhysicalDeviceType::INTEGRATED_GPU => DeviceType::Integrated,
            vk::PhysicalDeviceType::VIRTUAL_GPU => DeviceType::Virtual,
            vk::PhysicalDeviceType::CPU => DeviceType::Software,
            _ => DeviceType::Other,
        },
        vendor_id: properties.vendor_id,
        device_id: properties.device_id,
        driver_version: properties.driver_version,
        api_version: [vk::api_version_major, vk::api_version_minor, vk::api_version_patch]
            .map(|part| part(version).to_string())
            .join("."),
        memory_bytes: local_heaps.map(|heap| heap.size).max().unwrap_or(0),
        max_buffer_bytes: limits.max_storage_buffer_range.into(),
        max_texels: limits.max_texel_buffer_elements,
        max_storage_buffers: limits.max_per_stage_descriptor_storage_buffers,
        max_group_size: limits.max_compute_work_group_invocations,
        max_shared_memory_bytes: limits.max_compute_shared_memory_size,
        subgroup_size: subgroups.subgroup_size,
        subgroup_arithmetic: subgroups.supported_stages.contains(vk::ShaderStageFlags::COMPUTE)
            && subgroups.supported_operations.contains(vk::SubgroupFeatureFlags::ARITHMETIC),
        int64: features.shader_int64 == vk::TRUE,
        timestamps: timestamp_bits > 0,
        memory_budget: extensions
            .iter()
            .any(|extension| extension.extension_name_as_c_str() == Ok(ash::ext::memory_budget::NAME)),
    };
    Ok(Some(Adapter { handle, info, queue_family: family as u32, timestamp_bits, properties, memory }))
}
