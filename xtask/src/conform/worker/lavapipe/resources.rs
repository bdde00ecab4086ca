//! Buffers and images, each in mapped memory of its own.

use std::{ptr, slice};

use anyhow::Result;
use ash::vk;
use serde_bytes::ByteBuf;

use super::Scope;
use crate::conform::worker::job::{Image, Shape};

/// The handles that do not apply to it are null.
#[derive(Default)]
pub(super) struct Resource {
    pub(super) buffer: vk::Buffer,
    pub(super) buffer_view: vk::BufferView,
    pub(super) image_view: vk::ImageView,
    pub(super) format: vk::Format,
    address: vk::DeviceAddress,
    /// Valid for `size` bytes while the scope that made it lives.
    mapped: *mut u8,
    size: usize,
}

impl Resource {
    /// Repeats `pattern` over the memory, and writes the addresses of the linked buffers.
    pub(super) fn fill(&self, pattern: &[u8], links: &[(usize, usize)], all: &[Self]) {
        let mut content = self.repeat(pattern);
        for &(offset, target) in links {
            content[offset..offset + 8].copy_from_slice(&all[target].address.to_le_bytes());
        }
        // SAFETY: both have `size` bytes, and the device is idle.
        unsafe { ptr::copy_nonoverlapping(content.as_ptr(), self.mapped, self.size) }
    }

    /// The memory, unless it is as `fill` left it. Addresses vary from run to run, so intact ones are taken out.
    pub(super) fn changes(&self, pattern: &[u8], links: &[(usize, usize)], all: &[Self]) -> Option<ByteBuf> {
        let (before, mut after) = (self.repeat(pattern), self.read());
        for &(offset, target) in links {
            if after[offset..offset + 8] == all[target].address.to_le_bytes() {
                after[offset..offset + 8].copy_from_slice(&before[offset..offset + 8]);
            }
        }
        (after != before).then(|| after.into())
    }

    pub(super) fn read(&self) -> Vec<u8> {
        // SAFETY: the mapping has `size` bytes, and the device is idle.
        unsafe { slice::from_raw_parts(self.mapped, self.size) }.to_vec()
    }

    fn repeat(&self, pattern: &[u8]) -> Vec<u8> {
        let mut content = pattern.repeat(self.size.div_ceil(pattern.len()));
        content.truncate(self.size);
        content
    }
}

impl Scope<'_> {
    pub(super) fn resource(&mut self, shape: Shape) -> Result<Resource> {
        match shape {
            Shape::Buffer { size } => self.buffer(size),
            Shape::TexelBuffer { size, format } => {
                let (resource, format) = (self.buffer(size)?, vk::Format::from_raw(format));
                let info =
                    vk::BufferViewCreateInfo::default().buffer(resource.buffer).format(format).range(size as u64);
                // SAFETY: the buffer is bound, and has the usage of a texel buffer.
                let view = unsafe { self.device.create_buffer_view(&info, None)? };
                Ok(Resource { buffer_view: self.own(view, ash::Device::destroy_buffer_view), format, ..resource })
            }
            Shape::Image(image) => self.image(&image),
        }
    }

    fn buffer(&mut self, size: usize) -> Result<Resource> {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::UNIFORM_BUFFER
            | Usage::STORAGE_BUFFER
            | Usage::UNIFORM_TEXEL_BUFFER
            | Usage::STORAGE_TEXEL_BUFFER
            | Usage::VERTEX_BUFFER
            | Usage::SHADER_DEVICE_ADDRESS;
        let device = self.device;
        // SAFETY: the memory is as large as the buffer asks for.
        unsafe {
            let buffer = device.create_buffer(&vk::BufferCreateInfo::default().size(size as u64).usage(usage), None)?;
            let (memory, mapped) = self.memory(device.get_buffer_memory_requirements(buffer).size)?;
            device.bind_buffer_memory(self.own(buffer, ash::Device::destroy_buffer), memory, 0)?;
            let address = device.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(buffer));
            Ok(Resource { buffer, address, mapped, size, ..Resource::default() })
        }
    }

    fn image(&mut self, image: &Image) -> Result<Resource> {
        use vk::{ImageCreateFlags as Flags, ImageType as Type, ImageViewType as View};
        let (view_type, format) = (View::from_raw(image.view_type), vk::Format::from_raw(image.format));
        let (image_type, flags) = match view_type {
            View::TYPE_1D | View::TYPE_1D_ARRAY => (Type::TYPE_1D, Flags::empty()),
            View::TYPE_3D => (Type::TYPE_3D, Flags::empty()),
            View::CUBE | View::CUBE_ARRAY => (Type::TYPE_2D, Flags::CUBE_COMPATIBLE),
            _ => (Type::TYPE_2D, Flags::empty()),
        };
        let [width, height, depth] = image.extent;
        let info = vk::ImageCreateInfo::default()
            .flags(flags)
            .image_type(image_type)
            .format(format)
            .extent(vk::Extent3D { width, height, depth })
            .mip_levels(image.levels)
            .array_layers(image.layers)
            .samples(vk::SampleCountFlags::from_raw(image.samples))
            .usage(vk::ImageUsageFlags::from_raw(image.usage));
        let is_depth = format == vk::Format::D32_SFLOAT;
        let range = vk::ImageSubresourceRange::default()
            .aspect_mask(if is_depth { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR })
            .level_count(image.levels)
            .layer_count(image.layers);
        let view = vk::ImageViewCreateInfo::default().view_type(view_type).format(format).subresource_range(range);
        let device = self.device;
        // SAFETY: the memory is as large as the image asks for, and is bound before the view is made.
        unsafe {
            let image = device.create_image(&info, None)?;
            let size = device.get_image_memory_requirements(image).size;
            let (memory, mapped) = self.memory(size)?;
            device.bind_image_memory(self.own(image, ash::Device::destroy_image), memory, 0)?;
            let image_view =
                self.own(device.create_image_view(&view.image(image), None)?, ash::Device::destroy_image_view);
            Ok(Resource { image_view, format, mapped, size: size as usize, ..Resource::default() })
        }
    }

    fn memory(&mut self, size: u64) -> Result<(vk::DeviceMemory, *mut u8)> {
        let mut flags = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info = vk::MemoryAllocateInfo::default().allocation_size(size).push_next(&mut flags);
        // SAFETY: lavapipe's one memory type is visible to the host, and coherent.
        unsafe {
            let memory = self.own(self.device.allocate_memory(&info, None)?, ash::Device::free_memory);
            Ok((memory, self.device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?.cast()))
        }
    }
}
