//! An open device.

use std::sync::{Arc, Mutex, RwLock};

use super::commands::Commands;
use super::context::Context;
use super::memory::Pool;
use super::pipelines::Pipelines;
use super::sync::lock;
use crate::{Config, DeviceInfo, Result};

/// An open Vulkan device with its pipelines and buffer pool. Many threads may run jobs on it at once.
pub struct Device {
    pub(super) context: Arc<Context>,
    pub(super) pool: Pool,
    pub(super) pipelines: Pipelines,
    pub(super) spare_commands: Mutex<Vec<Commands>>,
    /// Jobs hold this to read; one that needs the whole budget holds it to write.
    pub(super) turn: RwLock<()>,
}

impl Device {
    /// Opens a device of its own, closed on drop. [`Device::shared`] is the usual way.
    pub fn open(config: &Config) -> Result<Self> {
        let context = Arc::new(Context::new(config)?);
        Ok(Self {
            pool: Pool::new(&context, config.simulation.is_gpu())?,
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

    pub(crate) fn free_idle_buffers(&self) {
        self.pool.free_idle();
    }

    pub(super) fn take_commands(&self) -> Result<Commands> {
        let spare = lock(&self.spare_commands).pop();
        spare.map_or_else(|| Commands::new(&self.context), Ok)
    }
}
