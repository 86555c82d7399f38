//! Compute pipelines, made on first use and kept for the device's life.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use ash::vk;

use super::address_space;
use super::context::Context;
use super::disk_cache::DiskCache;
use super::shaders::{self, Kernel};
use super::sync::lock;
use crate::lavapipe::Texels;
use crate::{Config, Error, Result};

/// The push constant words that every device has.
pub const MAX_PARAMETERS: usize = 32;

/// A kernel, compiled for a number of buffers.
pub struct Pipeline {
    pub raw: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    pub set_layout: vk::DescriptorSetLayout,
    pub texels: Texels,
    context: Arc<Context>,
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        let device = &self.context.raw;
        // SAFETY: a pipeline is dropped unfinished or with its device, which no job outlives.
        // Null handles are allowed.
        unsafe {
            device.destroy_pipeline(self.raw, None);
            device.destroy_pipeline_layout(self.layout, None);
            device.destroy_descriptor_set_layout(self.set_layout, None);
        }
    }
}

/// Locked while its pipeline compiles, so that each is made once and others need not wait.
type Slot = Arc<Mutex<Option<Arc<Pipeline>>>>;

pub struct Pipelines {
    slots: Mutex<HashMap<(Kernel, usize), Slot>>,
    shader_dir: Option<PathBuf>,
    cache: vk::PipelineCache,
    /// The file, and the size of the data that it is known to hold.
    disk: Option<Mutex<(DiskCache, usize)>>,
    unsaved: AtomicBool,
    context: Arc<Context>,
}

impl Pipelines {
    pub fn new(context: &Arc<Context>, config: &Config) -> Result<Self> {
        let disk =
            config.cache_folder.as_ref().map(|folder| DiskCache::new(folder, &context.adapter.properties));
        let data = disk.as_ref().and_then(DiskCache::load).unwrap_or_default();
        let info = vk::PipelineCacheCreateInfo::default().initial_data(&data);
        // SAFETY: the data is empty or, by its checksum and file name, what this driver gave us.
        let create = || unsafe { context.raw.create_pipeline_cache(&info, None) };
        Ok(Self {
            cache: context.calls.make("vkCreatePipelineCache", create)?,
            slots: Mutex::default(),
            shader_dir: config.shader_dir.clone(),
            disk: disk.map(|disk| Mutex::new((disk, data.len()))),
            unsaved: AtomicBool::new(false),
            context: context.clone(),
        })
    }

    pub fn get(&self, kernel: Kernel, buffers: usize) -> Result<Arc<Pipeline>> {
        let slot = lock(&self.slots).entry((kernel, buffers)).or_default().clone();
        let mut slot = lock(&slot);
        if let Some(pipeline) = &*slot {
            return Ok(pipeline.clone());
        }
        let pipeline = Arc::new(self.compile(kernel, buffers)?);
        self.unsaved.store(true, Ordering::Relaxed);
        Ok(slot.insert(pipeline).clone())
    }

    /// Whether the pipeline is made, or being made.
    pub fn is_started(&self, kernel: Kernel, buffers: usize) -> bool {
        lock(&self.slots).contains_key(&(kernel, buffers))
    }

    /// Writes the driver's cache to disk, if it has grown.
    pub fn save(&self) {
        let Some(disk) = self.disk.as_ref().filter(|_| self.unsaved.swap(false, Ordering::Relaxed)) else {
            return;
        };
        let (file, saved_bytes) = &mut *lock(disk);
        // SAFETY: the cache is alive, and the driver synchronizes access to it.
        let data = unsafe { self.context.raw.get_pipeline_cache_data(self.cache) };
        if let Some(data) = data.ok().filter(|data| data.len() != *saved_bytes) {
            file.store(&data);
            *saved_bytes = data.len();
        }
    }

    fn compile(&self, kernel: Kernel, buffers: usize) -> Result<Pipeline> {
        let Context { raw: device, calls, adapter, instance, .. } = &*self.context;
        address_space::require(0)?;
        let module = shaders::load(kernel.name, self.shader_dir.as_deref())?;
        let lacks = |feature| Err(Error::Unsupported { device: adapter.info.name.clone(), feature });
        if module.needs_int64 && !adapter.info.int64 {
            return lacks("shaderInt64, which integers wider than 32 bits need".into());
        }
        if buffers > adapter.info.max_storage_buffers as usize {
            return lacks(format!("a maxPerStageDescriptorStorageBuffers of {buffers}"));
        }
        if module.bindings > kernel.texels.bindings(buffers) {
            let reason = format!("it binds {} buffers, and gets {buffers}", module.bindings);
            return Err(match &self.shader_dir {
                Some(folder) => Error::Shader { path: folder.join(format!("{}.spv", kernel.name)), reason },
                None => Error::Internal(format!("shader {}: {reason}", kernel.name)),
            });
        }
        let mut pipeline = self.lay_out(buffers, kernel.texels)?;

        let info = vk::ShaderModuleCreateInfo::default().code(&module.words);
        // SAFETY: the code is our compiler's, or has passed `spirv-val`.
        let shader =
            calls.make("vkCreateShaderModule", || unsafe { device.create_shader_module(&info, None) })?;
        let values = kernel.constants.map(Option::unwrap_or_default);
        let entries: Vec<_> = (0..values.len() as u32)
            .filter(|&id| kernel.constants[id as usize].is_some())
            .map(|id| vk::SpecializationMapEntry { constant_id: id, offset: id * 4, size: 4 })
            .collect();
        let constants =
            vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::bytes_of(&values));
        let stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .module(shader)
            .name(c"main")
            .specialization_info(&constants);
        let infos = [vk::ComputePipelineCreateInfo::default().stage(stage).layout(pipeline.layout)];
        // SAFETY: the layout covers every binding of the shader, whose capabilities the device has.
        let create =
            || unsafe { device.create_compute_pipelines(self.cache, &infos, None) }.map_err(|error| error.1);
        let created = calls.make("vkCreateComputePipelines", create);
        // SAFETY: a pipeline does not need its module once it is made.
        unsafe { device.destroy_shader_module(shader, None) };
        pipeline.raw = created?[0];
        instance.check().map(|()| pipeline)
    }

    /// A pipeline that has only its layouts yet.
    fn lay_out(&self, buffers: usize, texels: Texels) -> Result<Pipeline> {
        let Context { raw: device, calls, .. } = &*self.context;
        let binding = vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(texels.descriptor_type())
            .descriptor_count(1)
            .stage_flags(vk::ShaderStageFlags::COMPUTE);
        let bindings: Vec<_> =
            (0..texels.bindings(buffers) as u32).map(|index| binding.binding(index)).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: `info` is complete, and within the device's limits.
        let create = || unsafe { device.create_descriptor_set_layout(&info, None) };
        let mut pipeline = Pipeline {
            raw: vk::Pipeline::null(),
            layout: vk::PipelineLayout::null(),
            texels,
            set_layout: calls.make("vkCreateDescriptorSetLayout", create)?,
            context: self.context.clone(),
        };
        let sets = [pipeline.set_layout];
        let size = MAX_PARAMETERS as u32 * 4;
        let ranges = [vk::PushConstantRange { stage_flags: vk::ShaderStageFlags::COMPUTE, offset: 0, size }];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&ranges);
        // SAFETY: `info` is complete, and within every device's limits.
        let create = || unsafe { device.create_pipeline_layout(&info, None) };
        pipeline.layout = calls.make("vkCreatePipelineLayout", create)?;
        Ok(pipeline)
    }
}

impl Drop for Pipelines {
    fn drop(&mut self) {
        // SAFETY: nothing compiles while the device is dropped.
        unsafe { self.context.raw.destroy_pipeline_cache(self.cache, None) };
    }
}
