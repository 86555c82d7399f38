//! One command buffer, with the fence, descriptors and timestamps that go with it.
//!
//! A full memory barrier precedes each command, unless the job says that it needs nothing of the one before.
//! One to the host ends each submission.

use std::borrow::Cow;
use std::sync::Arc;

use ash::vk;

use super::address_space;
use super::context::Context;
use super::pipelines::Pipeline;
use super::sync::lock;
use crate::lavapipe::{Texels, Views};
use crate::{Result, Statistics};

const SETS_PER_POOL: u32 = 64;
/// The most buffers that one kernel may bind.
pub const MAX_BUFFERS: usize = 32;
const MAX_TIMESTAMPS: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Idle,
    Recording,
    Pending,
}

/// A range of a buffer, in bytes.
pub type Region = vk::DescriptorBufferInfo;

/// A [`Region`] that can be compared: its buffer, offset and length.
type BoundRange = (vk::Buffer, u64, u64);

/// How many workgroups to launch.
pub enum Grid {
    Direct([u32; 2]),
    /// Three words on the device say.
    Indirect(Region),
}

/// One command. It borrows its words, unless it is held back.
pub enum Command<'a> {
    Fill { to: Region, word: u32 },
    Update { to: Region, words: Cow<'a, [u32]> },
    Copy { from: Region, to: Region },
    Dispatch { pipeline: Arc<Pipeline>, buffers: Vec<Region>, parameters: Cow<'a, [u32]>, grid: Grid },
}

impl Command<'_> {
    fn into_owned(self) -> Command<'static> {
        match self {
            Self::Fill { to, word } => Command::Fill { to, word },
            Self::Update { to, words } => Command::Update { to, words: words.into_owned().into() },
            Self::Copy { from, to } => Command::Copy { from, to },
            Self::Dispatch { pipeline, buffers, parameters, grid } => {
                Command::Dispatch { pipeline, buffers, parameters: parameters.into_owned().into(), grid }
            }
        }
    }
}

/// Every region given to it must stay allocated until [`Commands::wait`] returns or it is dropped.
pub struct Commands {
    pool: vk::CommandPool,
    buffer: vk::CommandBuffer,
    fence: vk::Fence,
    descriptor_pools: Vec<vk::DescriptorPool>,
    sets_used: u32,
    /// What the descriptor set that is bound holds.
    bound: Option<(Texels, Vec<BoundRange>)>,
    /// Under `LV_TEST_DEVICE=reorder`, the commands since the last barrier.
    held: Vec<Command<'static>>,
    /// Under `LV_TEST_DEVICE=drop-barriers`, whether the last barrier was left out.
    has_dropped_barrier: bool,
    views: Views,
    queries: vk::QueryPool,
    /// The stage that begins at each timestamp written.
    stamps: Vec<&'static str>,
    state: State,
    context: Arc<Context>,
}

impl Commands {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        let Context { raw: device, calls, adapter, .. } = &**context;
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(adapter.queue_family);
        let mut commands = Self {
            // SAFETY: the device has this queue family.
            pool: calls.make("vkCreateCommandPool", || unsafe { device.create_command_pool(&info, None) })?,
            buffer: vk::CommandBuffer::null(),
            fence: vk::Fence::null(),
            descriptor_pools: Vec::new(),
            sets_used: 0,
            bound: None,
            held: Vec::new(),
            has_dropped_barrier: false,
            views: Views::default(),
            queries: vk::QueryPool::null(),
            stamps: Vec::new(),
            state: State::Idle,
            context: context.clone(),
        };
        let info =
            vk::CommandBufferAllocateInfo::default().command_pool(commands.pool).command_buffer_count(1);
        // SAFETY: the pool is this value's alone.
        let allocate = || unsafe { device.allocate_command_buffers(&info) };
        commands.buffer = calls.make("vkAllocateCommandBuffers", allocate)?[0];
        // SAFETY: the default is a valid, unsignalled fence.
        let create = || unsafe { device.create_fence(&vk::FenceCreateInfo::default(), None) };
        commands.fence = calls.make("vkCreateFence", create)?;
        Ok(commands)
    }

    pub fn is_idle(&self) -> bool {
        self.state == State::Idle
    }

    pub fn is_recording(&self) -> bool {
        self.state == State::Recording
    }

    /// Starts recording.
    pub fn begin(&mut self) -> Result<()> {
        assert!(self.is_idle());
        let Context { raw: device, calls, .. } = &*self.context;
        let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: nothing is pending, so nothing uses what is reset.
        unsafe {
            calls.make("vkResetFences", || device.reset_fences(&[self.fence]))?;
            calls.make("vkResetCommandPool", || device.reset_command_pool(self.pool, Default::default()))?;
            for &pool in &self.descriptor_pools[..self.sets_used.div_ceil(SETS_PER_POOL) as usize] {
                calls.make("vkResetDescriptorPool", || {
                    device.reset_descriptor_pool(pool, Default::default())
                })?;
            }
            calls.make("vkBeginCommandBuffer", || device.begin_command_buffer(self.buffer, &info))?;
        }
        self.sets_used = 0;
        self.bound = None;
        self.stamps.clear();
        self.state = State::Recording;
        Ok(())
    }

    /// Makes all earlier writes visible to these accesses, and orders them after all earlier reads.
    fn barrier(&self, stages: vk::PipelineStageFlags, access: vk::AccessFlags) {
        use vk::PipelineStageFlags as Stage;
        assert!(self.is_recording());
        let earlier = Stage::COMPUTE_SHADER | Stage::TRANSFER | Stage::DRAW_INDIRECT;
        let writes = vk::AccessFlags::SHADER_WRITE | vk::AccessFlags::TRANSFER_WRITE;
        let barriers = [vk::MemoryBarrier::default().src_access_mask(writes).dst_access_mask(access)];
        let device = &self.context.raw;
        // SAFETY: the buffer is recording.
        unsafe {
            device.cmd_pipeline_barrier(self.buffer, earlier, stages, Default::default(), &barriers, &[], &[])
        };
    }

    /// Records `command`, after a barrier unless it `is_beside` the one before.
    pub fn record(&mut self, command: Command, is_beside: bool) -> Result<()> {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        let simulation = self.context.simulation;
        self.has_dropped_barrier ^= simulation.drop_barriers && !is_beside;
        if !(is_beside || self.has_dropped_barrier) {
            self.write_held()?;
            // The barrier covers every kind of command, since any may follow beside this one.
            let shader = Access::SHADER_READ | Access::SHADER_WRITE | Access::INDIRECT_COMMAND_READ;
            self.barrier(
                Stage::COMPUTE_SHADER | Stage::TRANSFER | Stage::DRAW_INDIRECT,
                shader | Access::TRANSFER_READ | Access::TRANSFER_WRITE,
            );
        }
        if simulation.reorder {
            self.held.push(command.into_owned());
            return Ok(());
        }
        self.write(command)
    }

    fn write_held(&mut self) -> Result<()> {
        std::mem::take(&mut self.held).into_iter().rev().try_for_each(|command| self.write(command))
    }

    fn write(&mut self, command: Command) -> Result<()> {
        const MAX_UPDATE_BYTES: usize = 65536;
        assert!(self.is_recording());
        let device = &self.context.raw;
        match command {
            // SAFETY: the buffer is recording, and the job checked the region.
            Command::Fill { to, word } => unsafe {
                device.cmd_fill_buffer(self.buffer, to.buffer, to.offset, to.range, word)
            },
            Command::Update { to, words } => {
                for (index, bytes) in bytemuck::cast_slice(&words).chunks(MAX_UPDATE_BYTES).enumerate() {
                    let offset = to.offset + (index * MAX_UPDATE_BYTES) as u64;
                    // SAFETY: the buffer is recording, and the job checked that the words fit the region.
                    unsafe { device.cmd_update_buffer(self.buffer, to.buffer, offset, bytes) };
                }
            }
            Command::Copy { from, to } => {
                let copy =
                    vk::BufferCopy { src_offset: from.offset, dst_offset: to.offset, size: from.range };
                // SAFETY: the buffer is recording, and the job checked that the regions are equal and apart.
                unsafe { device.cmd_copy_buffer(self.buffer, from.buffer, to.buffer, &[copy]) };
            }
            Command::Dispatch { pipeline, buffers, parameters, grid } => {
                return self.dispatch(&pipeline, &buffers, &parameters, grid);
            }
        }
        Ok(())
    }

    /// Binds `buffers`, unless they are bound. Pipelines that take the same have compatible layouts.
    fn bind(&mut self, pipeline: &Pipeline, buffers: &[Region]) -> Result<()> {
        let ranges = buffers.iter().map(|region| (region.buffer, region.offset, region.range));
        if self
            .bound
            .as_ref()
            .is_some_and(|bound| bound.0 == pipeline.texels && ranges.clone().eq(bound.1.iter().copied()))
        {
            return Ok(());
        }
        let set = self.allocate_set(pipeline)?;
        let mut views = Vec::new();
        for &format in pipeline.texels.formats() {
            for region in buffers {
                // SAFETY: the job checked the region against the limits.
                let view = || unsafe { self.views.get(&self.context.raw, region, format) };
                views.push(self.context.calls.make("vkCreateBufferView", view)?);
            }
        }
        let write =
            vk::WriteDescriptorSet::default().dst_set(set).descriptor_type(pipeline.texels.descriptor_type());
        let writes: Vec<_> = (0..buffers.len().max(views.len()))
            .map(|index| match views.get(index..=index) {
                Some(view) => write.dst_binding(index as u32).texel_buffer_view(view),
                None => write.dst_binding(index as u32).buffer_info(&buffers[index..=index]),
            })
            .collect();
        let (device, compute) = (&self.context.raw, vk::PipelineBindPoint::COMPUTE);
        // SAFETY: the buffer is recording, the set is new, and the job checked the regions.
        unsafe {
            device.update_descriptor_sets(&writes, &[]);
            device.cmd_bind_descriptor_sets(self.buffer, compute, pipeline.layout, 0, &[set], &[]);
        }
        self.bound = Some((pipeline.texels, ranges.collect()));
        Ok(())
    }

    fn dispatch(
        &mut self,
        pipeline: &Pipeline,
        buffers: &[Region],
        parameters: &[u32],
        grid: Grid,
    ) -> Result<()> {
        self.bind(pipeline, buffers)?;
        let device = &self.context.raw;
        // SAFETY: the buffer is recording, and the job checked the number of parameters and the grid.
        // Robust buffer access confines the shader to its buffers.
        unsafe {
            device.cmd_bind_pipeline(self.buffer, vk::PipelineBindPoint::COMPUTE, pipeline.raw);
            if !parameters.is_empty() {
                let bytes = bytemuck::cast_slice(parameters);
                device.cmd_push_constants(
                    self.buffer,
                    pipeline.layout,
                    vk::ShaderStageFlags::COMPUTE,
                    0,
                    bytes,
                );
            }
            match grid {
                Grid::Direct([x, y]) => device.cmd_dispatch(self.buffer, x, y, 1),
                Grid::Indirect(at) => device.cmd_dispatch_indirect(self.buffer, at.buffer, at.offset),
            }
        }
        Ok(())
    }

    fn allocate_set(&mut self, pipeline: &Pipeline) -> Result<vk::DescriptorSet> {
        let Context { raw: device, calls, .. } = &*self.context;
        let index = (self.sets_used / SETS_PER_POOL) as usize;
        if index == self.descriptor_pools.len() {
            let descriptor_count = SETS_PER_POOL * MAX_BUFFERS as u32;
            let sizes = [vk::DescriptorType::STORAGE_BUFFER, vk::DescriptorType::STORAGE_TEXEL_BUFFER]
                .map(|ty| vk::DescriptorPoolSize { ty, descriptor_count });
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(SETS_PER_POOL).pool_sizes(&sizes);
            // SAFETY: `info` is complete.
            let create = || unsafe { device.create_descriptor_pool(&info, None) };
            self.descriptor_pools.push(calls.make("vkCreateDescriptorPool", create)?);
        }
        self.sets_used += 1;
        let layouts = [pipeline.set_layout];
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(self.descriptor_pools[index])
            .set_layouts(&layouts);
        // SAFETY: the pool is this value's alone, and has room for the largest set.
        Ok(calls.make("vkAllocateDescriptorSets", || unsafe { device.allocate_descriptor_sets(&info) })?[0])
    }

    /// Counts the device's time from here on towards `stage`. The queue must give timestamps.
    pub fn stamp(&mut self, stage: &'static str) -> Result<()> {
        let Context { raw: device, calls, .. } = &*self.context;
        let count = MAX_TIMESTAMPS as u32;
        if self.queries == vk::QueryPool::null() {
            let info =
                vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(count);
            // SAFETY: `info` is complete.
            self.queries =
                calls.make("vkCreateQueryPool", || unsafe { device.create_query_pool(&info, None) })?;
        }
        if self.stamps.is_empty() {
            // SAFETY: the buffer is recording, and the pool has this many queries.
            unsafe { device.cmd_reset_query_pool(self.buffer, self.queries, 0, count) };
        }
        // The last query is kept for the end of the submission.
        if self.stamps.len() + 1 < MAX_TIMESTAMPS {
            self.write_timestamp(stage);
        }
        Ok(())
    }

    fn write_timestamp(&mut self, stage: &'static str) {
        let (after, query) = (vk::PipelineStageFlags::BOTTOM_OF_PIPE, self.stamps.len() as u32);
        // SAFETY: the buffer is recording, and this query is reset and unused.
        unsafe { self.context.raw.cmd_write_timestamp(self.buffer, after, self.queries, query) };
        self.stamps.push(stage);
    }

    pub fn submit(&mut self) -> Result<()> {
        self.write_held()?;
        self.barrier(vk::PipelineStageFlags::HOST, vk::AccessFlags::HOST_READ | vk::AccessFlags::HOST_WRITE);
        if !self.stamps.is_empty() {
            self.write_timestamp("");
        }
        let Context { raw: device, calls, queue, instance, .. } = &*self.context;
        // SAFETY: the buffer is recording.
        calls.make("vkEndCommandBuffer", || unsafe { device.end_command_buffer(self.buffer) })?;
        instance.check()?;
        address_space::require(0)?;
        let buffers = [self.buffer];
        let info = vk::SubmitInfo::default().command_buffers(&buffers);
        // SAFETY: the lock makes the queue ours for the call, and the fence is reset.
        calls.make("vkQueueSubmit", || unsafe { device.queue_submit(*lock(queue), &[info], self.fence) })?;
        self.state = State::Pending;
        Ok(())
    }

    /// Waits for the pending submission, if there is one, and adds its times to `statistics`.
    pub fn wait(&mut self, statistics: &mut Statistics) -> Result<()> {
        if self.state != State::Pending {
            return Ok(());
        }
        let Context { raw: device, calls, adapter, instance, .. } = &*self.context;
        // SAFETY: the fence was submitted.
        calls.make("vkWaitForFences", || unsafe { device.wait_for_fences(&[self.fence], true, u64::MAX) })?;
        self.state = State::Idle;
        // SAFETY: the only submission that used the views has finished.
        unsafe { self.views.destroy(device) };
        if !self.stamps.is_empty() {
            let mut ticks = vec![0u64; self.stamps.len()];
            let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
            // SAFETY: the finished submission wrote each of these queries.
            let read = || unsafe { device.get_query_pool_results(self.queries, 0, &mut ticks, flags) };
            calls.make("vkGetQueryPoolResults", read)?;
            let tick_ms = f64::from(adapter.properties.limits.timestamp_period) / 1e6;
            for (stage, pair) in self.stamps.iter().zip(ticks.windows(2)) {
                let elapsed = pair[1].wrapping_sub(pair[0]) & u64::MAX >> (64 - adapter.timestamp_bits);
                statistics.add_time(stage, elapsed as f64 * tick_ms);
            }
        }
        instance.check()
    }
}

impl Drop for Commands {
    fn drop(&mut self) {
        let device = &self.context.raw;
        // SAFETY: after the wait, which also returns on a lost device, nothing uses these objects.
        // Null handles are allowed.
        unsafe {
            if self.state == State::Pending {
                _ = device.wait_for_fences(&[self.fence], true, u64::MAX);
            }
            device.destroy_command_pool(self.pool, None);
            self.views.destroy(device);
            device.destroy_fence(self.fence, None);
            device.destroy_query_pool(self.queries, None);
            for &pool in &self.descriptor_pools {
                device.destroy_descriptor_pool(pool, None);
            }
        }
    }
}
