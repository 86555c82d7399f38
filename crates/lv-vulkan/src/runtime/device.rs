//! An open device, and how jobs share it.

use std::sync::{Arc, Mutex, PoisonError, RwLock};

use ash::vk;

use super::adapter::{self, Adapter};
use super::calls::Calls;
use super::commands::Commands;
use super::instance::{Instance, one_at_a_time};
use super::memory::Pool;
use super::pipelines::Pipelines;
use super::{DeviceInfo, Job, lock};
use crate::{Config, Result, Statistics};

/// The handles that every other Vulkan object needs. Each keeps them alive through an `Arc`.
pub struct Context {
    pub raw: ash::Device,
    pub queue: Mutex<vk::Queue>,
    pub adapter: Adapter,
    pub calls: Calls,
    pub instance: Instance,
}

impl Context {
    fn new(config: &Config) -> Result<Self> {
        let calls = Calls::new(config.simulation.fault);
        let instance = Instance::new(&calls, config.validation)?;
        let mut adapter = adapter::choose(&instance, &calls, config)?;
        adapter.info.int64 &= !config.simulation.no_int64;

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
        Ok(Self { raw, queue, adapter, calls, instance })
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: every child object holds an `Arc` of this context, so none is left.
        one_at_a_time(|| unsafe { self.raw.destroy_device(None) });
    }
}

/// An open Vulkan device with its pipelines and buffer pool. Many threads may run jobs on it at once.
pub struct Device {
    pub(super) context: Arc<Context>,
    pub(super) pool: Pool,
    pub(super) pipelines: Pipelines,
    pub(super) spare_commands: Mutex<Vec<Commands>>,
    /// Jobs hold this to read; one that needs the whole budget holds it to write.
    turn: RwLock<()>,
}

impl Device {
    /// Opens a device of its own, closed on drop. [`Device::shared`] is the usual way.
    pub fn open(config: &Config) -> Result<Self> {
        let context = Arc::new(Context::new(config)?);
        Ok(Self {
            pool: Pool::new(&context, config.simulation.discrete)?,
            pipelines: Pipelines::new(&context, config)?,
            spare_commands: Mutex::default(),
            turn: RwLock::default(),
            context,
        })
    }

    /// What device this is.
    pub fn info(&self) -> &DeviceInfo {
        &self.context.adapter.info
    }

    /// The bytes that the device's buffers hold now, idle ones included.
    pub fn allocated_bytes(&self) -> u64 {
        self.pool.allocated_bytes()
    }

    /// Lends `work` a job. Of `config`, the budget, fast paths and timestamps apply.
    ///
    /// If other threads hold the memory that it needs, `work` gets an error, which it must return,
    /// and is then called again with the device to itself. So jobs never wait on each other while
    /// holding memory, and whether one fits does not depend on its neighbours. `work` must not
    /// start another job.
    pub fn run<T>(
        &self,
        config: &Config,
        mut work: impl FnMut(&mut Job) -> Result<T>,
    ) -> Result<(T, Statistics)> {
        super::shared::claim_process()?;
        let mut attempt = |alone| {
            let mut job = Job::new(self, config, alone)?;
            let outcome = work(&mut job).and_then(|value| Ok((value, job.finish()?)));
            if outcome.is_err() && job.was_crowded_out() && !alone { Ok(None) } else { outcome.map(Some) }
        };
        let mut outcome = {
            let _shared = self.turn.read().unwrap_or_else(PoisonError::into_inner);
            attempt(false)?
        };
        loop {
            if let Some(outcome) = outcome {
                self.pipelines.save();
                return Ok(outcome);
            }
            let _exclusive = self.turn.write().unwrap_or_else(PoisonError::into_inner);
            outcome = attempt(true)?;
        }
    }

    pub(super) fn take_commands(&self) -> Result<Commands> {
        let spare = lock(&self.spare_commands).pop();
        spare.map_or_else(|| Commands::new(&self.context), Ok)
    }
}
