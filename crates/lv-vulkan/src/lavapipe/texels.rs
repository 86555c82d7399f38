//! Binding buffers through texel views.
//!
//! Lavapipe reads a storage buffer lane by lane, and a texel buffer with vector instructions.

use ash::prelude::VkResult;
use ash::vk;

use crate::device_info::DeviceInfo;

/// The views of each buffer that a kernel binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Texels {
    /// It binds plain storage buffers.
    None,
    Words,
    /// All buffers by words, and then all by fours.
    WordsAndQuads,
}

impl Texels {
    pub fn formats(self) -> &'static [vk::Format] {
        match self {
            Self::None => &[],
            Self::Words => &[vk::Format::R32_UINT],
            Self::WordsAndQuads => &[vk::Format::R32_UINT, vk::Format::R32G32B32A32_UINT],
        }
    }

    pub fn descriptor_type(self) -> vk::DescriptorType {
        match self {
            Self::None => vk::DescriptorType::STORAGE_BUFFER,
            _ => vk::DescriptorType::STORAGE_TEXEL_BUFFER,
        }
    }

    pub fn bindings(self, buffers: usize) -> usize {
        buffers * self.formats().len().max(1)
    }
}

/// Whether a view can cover the largest buffer.
pub fn views_fit(device: &DeviceInfo) -> bool {
    u64::from(device.max_texels) * 4 >= device.max_buffer_bytes
}

/// The size to give a buffer of `bytes`. Lavapipe compiles a shader anew for each mix of texel buffers
/// whose sizes are powers of two.
pub fn buffer_size(bytes: u64) -> u64 {
    bytes + 4 * u64::from(bytes.is_power_of_two())
}

/// The views that one submission uses, by buffer, offset, range and format.
#[derive(Default)]
pub struct Views(Vec<((vk::Buffer, u64, u64, vk::Format), vk::BufferView)>);

impl Views {
    /// # Safety
    /// `region` must be part of a buffer of `device`, within its limits for texel buffers.
    pub unsafe fn get(
        &mut self,
        device: &ash::Device,
        region: &vk::DescriptorBufferInfo,
        format: vk::Format,
    ) -> VkResult<vk::BufferView> {
        let key = (region.buffer, region.offset, region.range, format);
        if let Some(&(_, view)) = self.0.iter().find(|known| known.0 == key) {
            return Ok(view);
        }
        let info = vk::BufferViewCreateInfo::default()
            .buffer(region.buffer)
            .format(format)
            .offset(region.offset)
            .range(region.range);
        // SAFETY: the caller's promise, and every device has both formats.
        let view = unsafe { device.create_buffer_view(&info, None) }?;
        self.0.push((key, view));
        Ok(view)
    }

    /// # Safety
    /// The views must be `device`'s, and no pending command may use them.
    pub unsafe fn destroy(&mut self, device: &ash::Device) {
        // SAFETY: the caller's promise.
        self.0.drain(..).for_each(|(_, view)| unsafe { device.destroy_buffer_view(view, None) });
    }
}
