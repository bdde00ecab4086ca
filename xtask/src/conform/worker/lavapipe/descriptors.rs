//! The pipeline's layout and its descriptor sets.

use anyhow::Result;
use ash::vk;

use super::Scope;
use super::resources::Resource;
use crate::conform::worker::job::{Binding, Job, Sampler};

/// The most that lavapipe takes.
const PUSH_CONSTANT_BYTES: u32 = 256;

pub(super) struct Descriptors {
    pub(super) layout: vk::PipelineLayout,
    pub(super) sets: Vec<vk::DescriptorSet>,
}

fn descriptor_type(binding: &Binding) -> vk::DescriptorType {
    vk::DescriptorType::from_raw(binding.descriptor_type)
}

impl Scope<'_> {
    pub(super) fn descriptors(&mut self, job: &Job, resources: &[Resource]) -> Result<Descriptors> {
        let last_set = job.bindings.iter().map(|binding| binding.set).max().unwrap_or(0);
        let layouts = (0..=last_set).map(|set| self.set_layout(job, set)).collect::<Result<Vec<_>>>()?;
        let size = |binding| vk::DescriptorPoolSize { ty: descriptor_type(binding), descriptor_count: binding.count };
        let sizes: Vec<_> = job.bindings.iter().map(size).collect();
        let pool = vk::DescriptorPoolCreateInfo::default().max_sets(last_set + 1).pool_sizes(&sizes);
        let ranges =
            [vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::ALL).size(PUSH_CONSTANT_BYTES)];
        let layout = vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts).push_constant_ranges(&ranges);
        // SAFETY: the pool has room for exactly these sets.
        let descriptors = unsafe {
            let pool = self.own(self.device.create_descriptor_pool(&pool, None)?, ash::Device::destroy_descriptor_pool);
            let sets = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
            let layout = self.device.create_pipeline_layout(&layout, None)?;
            let layout = self.own(layout, ash::Device::destroy_pipeline_layout);
            Descriptors { layout, sets: self.device.allocate_descriptor_sets(&sets)? }
        };
        for binding in &job.bindings {
            self.write(descriptors.sets[binding.set as usize], binding, resources)?;
        }
        Ok(descriptors)
    }

    fn set_layout(&mut self, job: &Job, set: u32) -> Result<vk::DescriptorSetLayout> {
        let describe = |binding: &Binding| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(binding.binding)
                .descriptor_type(descriptor_type(binding))
                .descriptor_count(binding.count)
                .stage_flags(vk::ShaderStageFlags::ALL)
        };
        let bindings: Vec<_> = job.bindings.iter().filter(|binding| binding.set == set).map(describe).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: a job names each binding once.
        let layout = unsafe { self.device.create_descriptor_set_layout(&info, None)? };
        Ok(self.own(layout, ash::Device::destroy_descriptor_set_layout))
    }

    fn write(&mut self, set: vk::DescriptorSet, binding: &Binding, resources: &[Resource]) -> Result<()> {
        let sampler = binding.sampler.map(|sampler| self.sampler(sampler)).transpose()?.unwrap_or_default();
        let (none, mut turns) = (Resource::default(), binding.resources.iter().cycle());
        for element in 0..binding.count {
            let resource = turns.next().map_or(&none, |&resource| &resources[resource]);
            let image_layout = vk::ImageLayout::GENERAL;
            let images = [vk::DescriptorImageInfo { sampler, image_view: resource.image_view, image_layout }];
            let buffers = [vk::DescriptorBufferInfo { buffer: resource.buffer, offset: 0, range: vk::WHOLE_SIZE }];
            let views = [resource.buffer_view];
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(binding.binding)
                .dst_array_element(element)
                .descriptor_type(descriptor_type(binding))
                .image_info(&images)
                .buffer_info(&buffers)
                .texel_buffer_view(&views);
            // SAFETY: the descriptor's type picks one of the three arrays, and the others are ignored.
            unsafe { self.device.update_descriptor_sets(&[write], &[]) };
        }
        Ok(())
    }

    fn sampler(&mut self, sampler: Sampler) -> Result<vk::Sampler> {
        let (filter, mipmap_mode) = match sampler.linear {
            true => (vk::Filter::LINEAR, vk::SamplerMipmapMode::LINEAR),
            false => (vk::Filter::NEAREST, vk::SamplerMipmapMode::NEAREST),
        };
        let mode = if sampler.repeats { vk::SamplerAddressMode::REPEAT } else { vk::SamplerAddressMode::CLAMP_TO_EDGE };
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(filter)
            .min_filter(filter)
            .mipmap_mode(mipmap_mode)
            .address_mode_u(mode)
            .address_mode_v(mode)
            .address_mode_w(mode)
            .compare_enable(sampler.compares)
            .compare_op(vk::CompareOp::LESS_OR_EQUAL)
            .max_lod(vk::LOD_CLAMP_NONE);
        // SAFETY: the structure points to nothing.
        let sampler = unsafe { self.device.create_sampler(&info, None)? };
        Ok(self.own(sampler, ash::Device::destroy_sampler))
    }
}
