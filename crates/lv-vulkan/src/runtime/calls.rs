//! The one gate that every fallible Vulkan call passes through.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use ash::prelude::VkResult;
use ash::vk;
use lv_settings::{Fault, FaultKind};

use crate::{Error, Result};

static ALL_CALLS: AtomicU64 = AtomicU64::new(0);

/// How many fallible Vulkan calls the process has begun. While it grows, the driver has not hung.
pub fn calls_made() -> u64 {
    ALL_CALLS.load(Ordering::Relaxed)
}

/// Turns result codes into errors, remembers a lost device, and injects faults.
#[derive(Default)]
pub struct Calls {
    fault: Option<Fault>,
    made: AtomicU64,
    lost: AtomicBool,
}

impl Calls {
    pub fn new(fault: Option<Fault>) -> Self {
        Self { fault, ..Self::default() }
    }

    pub fn is_lost(&self) -> bool {
        self.lost.load(Ordering::Relaxed)
    }

    pub fn make<T>(&self, name: &'static str, call: impl FnOnce() -> VkResult<T>) -> Result<T> {
        if self.is_lost() {
            return Err(Error::DeviceLost);
        }
        ALL_CALLS.fetch_add(1, Ordering::Relaxed);
        let number = self.made.fetch_add(1, Ordering::Relaxed) + 1;
        let result = match self.fault.filter(|fault| fault.call == number).map(|fault| fault.kind) {
            Some(FaultKind::OutOfMemory) => Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY),
            Some(FaultKind::DeviceLost) => Err(vk::Result::ERROR_DEVICE_LOST),
            Some(FaultKind::Hang) => loop {
                std::thread::park();
            },
            None => call(),
        };
        result.map_err(|code| match code {
            vk::Result::ERROR_DEVICE_LOST => {
                self.lost.store(true, Ordering::Relaxed);
                Error::DeviceLost
            }
            vk::Result::ERROR_INCOMPATIBLE_DRIVER => Error::NoDriver,
            vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => {
                Error::OutOfMemory { call: name, code: format!("VK_{code:?}") }
            }
            _ => Error::Call { call: name, code: format!("VK_{code:?}") },
        })
    }
}
