//! Finding the devices, and choosing one.

use ash::vk;
use lv_settings::DeviceKind;

use super::calls::Calls;
use super::instance::{Instance, one_at_a_time};
use super::memory::largest_buffer_within;
use crate::{Config, DeviceInfo, DeviceType, Error, Result};

/// A physical device that can run our kernels.
pub struct Adapter {
    pub handle: vk::PhysicalDevice,
    pub info: DeviceInfo,
    pub queue_family: u32,
    pub timestamp_bits: u32,
    pub properties: vk::PhysicalDeviceProperties,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    /// `maxMemoryAllocationSize`.
    pub max_allocation_bytes: u64,
}

impl Adapter {
    /// Keeps each buffer within an allocation of so many bytes.
    pub fn limit_allocations(&mut self, bytes: u64) {
        self.max_allocation_bytes = self.max_allocation_bytes.min(bytes);
        self.info.max_buffer_bytes = self.info.max_buffer_bytes.min(largest_buffer_within(bytes));
    }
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
        DeviceKind::Any => None,
        DeviceKind::Gpu => Some("LV_DEVICE=gpu".to_owned()),
        DeviceKind::Cpu => Some("LV_DEVICE=cpu".to_owned()),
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
    let family = compute_family(&families);
    let Some(family) = family.filter(|_| version >= vk::API_VERSION_1_1) else { return Ok(None) };

    let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
    let mut maintenance = vk::PhysicalDeviceMaintenance3Properties::default();
    let mut chain =
        vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups).push_next(&mut maintenance);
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
    let (queue_family, max_allocation_bytes) = (family as u32, u64::MAX);
    let mut adapter =
        Adapter { handle, info, queue_family, timestamp_bits, properties, memory, max_allocation_bytes };
    adapter.limit_allocations(maintenance.max_memory_allocation_size);
    Ok(Some(adapter))
}

/// The first family that computes and does not draw, so that our work runs beside the display's; failing
/// that, the first that computes.
fn compute_family(families: &[vk::QueueFamilyProperties]) -> Option<usize> {
    let can = |family: usize, flag| families[family].queue_flags.contains(flag);
    (0..families.len())
        .filter(|&family| can(family, vk::QueueFlags::COMPUTE))
        .min_by_key(|&family| can(family, vk::QueueFlags::GRAPHICS))
}

#[test]
fn a_compute_only_queue_is_preferred() {
    use vk::QueueFlags as Flags;
    let [all, copies, computes] =
        [Flags::GRAPHICS | Flags::COMPUTE, Flags::TRANSFER, Flags::COMPUTE | Flags::TRANSFER]
            .map(|flags| vk::QueueFamilyProperties::default().queue_flags(flags));
    assert_eq!(compute_family(&[all, copies, computes, computes]), Some(2));
    assert_eq!(compute_family(&[copies, all]), Some(1));
    assert_eq!(compute_family(&[copies]), None);
}
