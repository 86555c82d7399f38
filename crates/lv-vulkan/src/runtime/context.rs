//! The logical device and its queue.

use std::sync::Mutex;

use ash::vk;
use lv_settings::Simulation;

use super::adapter::{self, Adapter};
use super::address_space;
use super::calls::Calls;
use super::instance::{Instance, one_at_a_time};
use crate::{Config, DeviceType, Result};

/// The handles that every other Vulkan object needs. Each keeps them alive through an `Arc`.
pub struct Context {
    pub raw: ash::Device,
    pub queue: Mutex<vk::Queue>,
    pub adapter: Adapter,
    pub calls: Calls,
    pub simulation: Simulation,
    pub instance: Instance,
}

impl Context {
    pub fn new(config: &Config) -> Result<Self> {
        let calls = Calls::new(config.simulation.fault);
        let instance = Instance::new(&calls, config.validation)?;
        let mut adapter = adapter::choose(&instance, &calls, config)?;
        adapter.info.int64 &= !config.simulation.no_int64;
        adapter.limit_allocations(config.simulation.allocation.unwrap_or(u64::MAX));
        if adapter.info.device_type == DeviceType::Software {
            address_space::require(address_space::software_threads())?;
        }

        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(adapter.queue_family)
            .queue_priorities(&[0.5])];
        let features =
            vk::PhysicalDeviceFeatures::default().robust_buffer_access(true).shader_int64(adapter.info.int64);
        let extensions = adapter.info.memory_budget.then_some(ash::ext::memory_budget::NAME.as_ptr());
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_features(&features)
            .enabled_extension_names(extensions.as_slice());
        // SAFETY: the adapter came from this instance, and reported all that `info` asks for.
        let create = || unsafe { instance.raw.create_device(adapter.handle, &info, None) };
        let raw = calls.make("vkCreateDevice", || one_at_a_time(create))?;
        // SAFETY: the device was made with this queue.
        let queue = Mutex::new(unsafe { raw.get_device_queue(adapter.queue_family, 0) });
        Ok(Self { raw, queue, adapter, calls, simulation: config.simulation, instance })
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: every child object holds an `Arc` of this context, so none is left.
        one_at_a_time(|| unsafe { self.raw.destroy_device(None) });
    }
}
