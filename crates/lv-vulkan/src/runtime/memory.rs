//! Buffers, and the pool that keeps them within the budget.

use std::collections::VecDeque;
use std::ptr::NonNull;
use std::sync::{Arc, Mutex};

use ash::vk;
use gpu_allocator::vulkan::{
    Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc,
};
use gpu_allocator::{AllocationError, AllocationSizes, MemoryLocation};

use super::address_space;
use super::context::Context;
use super::sync::lock;
use crate::{DeviceType, Error, Result, lavapipe};

/// The allocator's smallest block. Larger buffers get blocks of their own, freed with them.
const BLOCK_BYTES: u64 = 4 << 20;
/// Keeps the search through idle buffers short.
const MAX_IDLE_BUFFERS: usize = 256;

/// The bytes of the budget that a buffer of so many words takes.
///
/// Sizes are rounded up, by an eighth at most, so that buffers can be reused.
pub fn footprint(words: usize) -> u64 {
    let bytes = (words as u64).saturating_mul(4).clamp(256, 1 << 62);
    bytes.next_multiple_of(1 << (bytes.ilog2() - 3))
}

/// The bytes of the largest buffer whose [`footprint`] lies below an allocation's limit, with room for padding.
pub fn largest_buffer_within(allocation_bytes: u64) -> u64 {
    let bytes = allocation_bytes.max(512) - 1;
    bytes & u64::MAX << (bytes.ilog2() - 3)
}

/// Who reads and writes a buffer. Whatever the host can see stays mapped, and is coherent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// Kernels; and the host, if memory is unified.
    Device,
    /// The host writes, and the device copies from it.
    Upload,
    /// The device copies to it, and the host reads.
    Download,
}

pub struct Buffer {
    pub raw: vk::Buffer,
    pub bytes: u64,
    placement: Placement,
    allocation: Allocation,
}

impl Buffer {
    pub fn mapped(&self) -> Result<NonNull<u32>> {
        let pointer = self.allocation.mapped_ptr().map(NonNull::cast);
        pointer.ok_or_else(|| Error::Internal("a host buffer is not mapped".into()))
    }
}

pub struct Pool {
    state: Mutex<State>,
    /// The memory types that are as good for the host as for the device, as a mask.
    unified_types: u32,
    context: Arc<Context>,
}

struct State {
    allocator: Allocator,
    /// Oldest first.
    idle: VecDeque<Buffer>,
    idle_bytes: u64,
    lent_bytes: u64,
    most_lent_bytes: u64,
}

impl Pool {
    pub fn new(context: &Arc<Context>, force_staging: bool) -> Result<Self> {
        let adapter = &context.adapter;
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: context.instance.raw.clone(),
            device: context.raw.clone(),
            physical_device: adapter.handle,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(BLOCK_BYTES, BLOCK_BYTES),
        })
        .map_err(|error| Error::Internal(error.to_string()))?;

        use vk::MemoryPropertyFlags as Flags;
        let unified = Flags::DEVICE_LOCAL | Flags::HOST_VISIBLE | Flags::HOST_COHERENT | Flags::HOST_CACHED;
        let staged = force_staging || adapter.info.device_type == DeviceType::Discrete;
        let unified_types = (adapter.memory.memory_types_as_slice().iter().enumerate())
            .filter(|(_, memory)| !staged && memory.property_flags.contains(unified))
            .fold(0, |mask, (index, _)| mask | 1 << index);
        let state =
            State { allocator, idle: VecDeque::new(), idle_bytes: 0, lent_bytes: 0, most_lent_bytes: 0 };
        Ok(Self { state: Mutex::new(state), unified_types, context: context.clone() })
    }

    /// Whether the host maps the kernels' buffers, so that nothing is staged.
    pub fn is_unified(&self) -> bool {
        self.unified_types != 0
    }

    pub fn allocated_bytes(&self) -> u64 {
        let state = lock(&self.state);
        state.idle_bytes + state.lent_bytes
    }

    /// Lends a buffer of `bytes` up to `most_bytes`, or nothing if those on loan leave no room.
    pub fn take(
        &self,
        bytes: u64,
        most_bytes: u64,
        placement: Placement,
        limit: u64,
    ) -> Result<Option<Buffer>> {
        let mut state = lock(&self.state);
        let Some(room) = limit.checked_sub(state.lent_bytes).filter(|&room| room >= bytes) else {
            return Ok(None);
        };
        let sizes = bytes..=most_bytes.min(room);
        let best = (state.idle.iter().enumerate())
            .filter(|(_, buffer)| buffer.placement == placement && sizes.contains(&buffer.bytes))
            .min_by_key(|(_, buffer)| buffer.bytes)
            .map(|(index, _)| index);
        let buffer = match best.and_then(|index| state.idle.remove(index)) {
            Some(buffer) => {
                state.idle_bytes -= buffer.bytes;
                self.evict(&mut state, room - buffer.bytes);
                buffer
            }
            None => {
                // Sizes drift from job to job; without the second bound, idle buffers would pile up.
                let pressed = self.driver_headroom().is_some_and(|headroom| headroom < bytes);
                let keep = if pressed { 0 } else { (room - bytes).min(state.most_lent_bytes) };
                self.evict(&mut state, keep);
                self.create(&mut state, bytes, placement)?
            }
        };
        state.lent_bytes += buffer.bytes;
        state.most_lent_bytes = state.most_lent_bytes.max(state.lent_bytes);
        Ok(Some(buffer))
    }

    /// Takes back a buffer that no pending command uses.
    pub fn give_back(&self, buffer: Buffer) {
        let mut state = lock(&self.state);
        state.lent_bytes -= buffer.bytes;
        state.idle_bytes += buffer.bytes;
        state.idle.push_back(buffer);
        self.evict(&mut state, u64::MAX);
    }

    pub fn free_idle(&self) {
        self.evict(&mut lock(&self.state), 0);
    }

    /// How much more device-local memory the driver advises this process to take, if it says.
    pub fn driver_headroom(&self) -> Option<u64> {
        let adapter = &self.context.adapter;
        if !adapter.info.memory_budget {
            return None;
        }
        let mut budget = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
        let mut chain = vk::PhysicalDeviceMemoryProperties2::default().push_next(&mut budget);
        // SAFETY: the device has the extension, and the chain outlives the call.
        unsafe {
            self.context.instance.raw.get_physical_device_memory_properties2(adapter.handle, &mut chain)
        };
        (adapter.memory.memory_heaps_as_slice().iter().enumerate())
            .filter(|(_, heap)| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL))
            .map(|(heap, _)| budget.heap_budget[heap].saturating_sub(budget.heap_usage[heap]))
            .max()
    }

    fn evict(&self, state: &mut State, keep_bytes: u64) {
        while state.idle_bytes > keep_bytes || state.idle.len() > MAX_IDLE_BUFFERS {
            let Some(buffer) = state.idle.pop_front() else { return };
            state.idle_bytes -= buffer.bytes;
            self.destroy(state, buffer);
        }
    }

    fn create(&self, state: &mut State, bytes: u64, placement: Placement) -> Result<Buffer> {
        use vk::BufferUsageFlags as Usage;
        address_space::require(bytes)?;
        let Context { raw: device, calls, .. } = &*self.context;
        let usage = Usage::STORAGE_BUFFER
            | Usage::STORAGE_TEXEL_BUFFER
            | Usage::INDIRECT_BUFFER
            | Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(lavapipe::buffer_size(bytes)).usage(usage);
        // SAFETY: `info` is complete, and the size is not zero.
        let raw = calls.make("vkCreateBuffer", || unsafe { device.create_buffer(&info, None) })?;
        let mut buffer = Buffer { raw, bytes, placement, allocation: Allocation::default() };
        match self.back(state, &mut buffer) {
            Ok(()) => Ok(buffer),
            Err(error) => {
                self.destroy(state, buffer);
                Err(error)
            }
        }
    }

    /// Gives a new buffer its memory.
    fn back(&self, state: &mut State, buffer: &mut Buffer) -> Result<()> {
        let Context { raw: device, calls, .. } = &*self.context;
        // SAFETY: the buffer was made on this device.
        let mut requirements = unsafe { device.get_buffer_memory_requirements(buffer.raw) };
        // A driver need not refuse a larger allocation, and may fail in any way later.
        let (needed, limit) = (requirements.size, self.context.adapter.max_allocation_bytes);
        if needed > limit {
            return Err(Error::BufferTooLarge { needed, limit });
        }
        if self.is_unified() {
            requirements.memory_type_bits &= self.unified_types;
        }
        let request = AllocationCreateDesc {
            name: "",
            requirements,
            location: match buffer.placement {
                Placement::Device => MemoryLocation::GpuOnly,
                // Cached memory for uploads too: callers build their input in place, out of order.
                Placement::Upload | Placement::Download => MemoryLocation::GpuToCpu,
            },
            linear: true,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        };
        let allocate = || {
            let allocation = state.allocator.allocate(&request).or_else(|_| {
                self.evict(state, 0);
                state.allocator.allocate(&request)
            });
            allocation.map_err(|error| match error {
                AllocationError::OutOfMemory => vk::Result::ERROR_OUT_OF_DEVICE_MEMORY,
                AllocationError::FailedToMap(_) => vk::Result::ERROR_MEMORY_MAP_FAILED,
                _ => vk::Result::ERROR_UNKNOWN,
            })
        };
        buffer.allocation = calls.make("vkAllocateMemory", allocate)?;
        let allocation = &buffer.allocation;
        // SAFETY: the allocation meets the buffer's requirements, and backs nothing else.
        let bind =
            || unsafe { device.bind_buffer_memory(buffer.raw, allocation.memory(), allocation.offset()) };
        calls.make("vkBindBufferMemory", bind)
    }

    fn destroy(&self, state: &mut State, buffer: Buffer) {
        // SAFETY: the buffer is idle or new, so no command refers to it.
        unsafe { self.context.raw.destroy_buffer(buffer.raw, None) };
        // Freeing fails only for another allocator's allocation.
        _ = state.allocator.free(buffer.allocation);
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.evict(&mut lock(&self.state), 0);
    }
}
