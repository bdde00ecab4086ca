//! A job's pipeline.

use std::ffi::CString;
use std::io::Cursor;

use anyhow::Result;
use ash::vk;

use super::Scope;
use super::resources::Resource;
use crate::conform::worker::job::{Attribute, Color, Job, Shader, Stage, TARGET_SIZE, Work};

/// What a stage's description points to.
struct LoadedShader {
    stage: vk::ShaderStageFlags,
    module: vk::ShaderModule,
    entry: CString,
    constants: Vec<vk::SpecializationMapEntry>,
    values: Vec<u8>,
}

impl Scope<'_> {
    pub(super) fn pipeline(
        &mut self,
        job: &Job,
        resources: &[Resource],
        layout: vk::PipelineLayout,
    ) -> Result<vk::Pipeline> {
        let shaders = job.shaders.iter().map(|shader| self.shader(shader)).collect::<Result<Vec<_>>>()?;
        let specializations: Vec<_> = shaders
            .iter()
            .map(|it| vk::SpecializationInfo::default().map_entries(&it.constants).data(&it.values))
            .collect();
        let stages = shaders.iter().zip(&specializations).map(|(shader, specialization)| {
            let info = vk::PipelineShaderStageCreateInfo::default().stage(shader.stage).module(shader.module);
            info.name(&shader.entry).specialization_info(specialization)
        });
        let stages: Vec<_> = stages.collect();
        let graphics = vk::GraphicsPipelineCreateInfo::default().stages(&stages).layout(layout);
        let pipeline = match &job.work {
            Work::Dispatch { .. } => {
                let info = vk::ComputePipelineCreateInfo::default().stage(stages[0]).layout(layout);
                // SAFETY: all that `info` points to outlives the call.
                unsafe { self.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) }
                    .map_err(|(_, error)| error)?[0]
            }
            Work::Points { attributes, .. } => self.graphics(graphics, Some(attributes), &[], None, resources)?,
            Work::Triangles { colors, depth } => self.graphics(graphics, None, colors, *depth, resources)?,
        };
        Ok(self.own(pipeline, ash::Device::destroy_pipeline))
    }

    fn shader(&mut self, shader: &Shader) -> Result<LoadedShader> {
        let code = ash::util::read_spv(&mut Cursor::new(&shader.code[..]))?;
        // SAFETY: `code` outlives the call.
        let module =
            unsafe { self.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)? };
        let constant =
            |(n, &(constant_id, _)): (u32, _)| vk::SpecializationMapEntry { constant_id, offset: 4 * n, size: 4 };
        Ok(LoadedShader {
            stage: match shader.stage {
                Stage::Vertex => vk::ShaderStageFlags::VERTEX,
                Stage::Geometry => vk::ShaderStageFlags::GEOMETRY,
                Stage::Fragment => vk::ShaderStageFlags::FRAGMENT,
                Stage::Compute => vk::ShaderStageFlags::COMPUTE,
            },
            module: self.own(module, ash::Device::destroy_shader_module),
            entry: CString::new(shader.entry.as_str())?,
            constants: (0..).zip(&shader.specialization).map(constant).collect(),
            values: shader.specialization.iter().flat_map(|(_, bits)| bits.to_le_bytes()).collect(),
        })
    }

    /// With `points`, it draws those and rasterizes nothing.
    fn graphics(
        &self,
        info: vk::GraphicsPipelineCreateInfo<'_>,
        points: Option<&[Attribute]>,
        colors: &[Option<Color>],
        depth: Option<usize>,
        resources: &[Resource],
    ) -> Result<vk::Pipeline> {
        let (buffers, attributes): (Vec<_>, Vec<_>) = (0..).zip(points.unwrap_or_default()).map(vertex_input).unzip();
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&buffers)
            .vertex_attribute_descriptions(&attributes);
        let topology = points.map_or(vk::PrimitiveTopology::TRIANGLE_LIST, |_| vk::PrimitiveTopology::POINT_LIST);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology);
        let viewports = [vk::Viewport::default().width(TARGET_SIZE as f32).height(TARGET_SIZE as f32).max_depth(1.0)];
        let scissors = [vk::Extent2D { width: TARGET_SIZE, height: TARGET_SIZE }.into()];
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let raster = raster.rasterizer_discard_enable(points.is_some());
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth_test = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(depth.is_some())
            .depth_write_enable(depth.is_some())
            .depth_compare_op(vk::CompareOp::ALWAYS);
        let blends: Vec<_> = colors.iter().map(|color| color.map(blend).unwrap_or_default()).collect();
        let blending = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
        let format = |resource: Option<usize>| resource.map_or(vk::Format::UNDEFINED, |index| resources[index].format);
        let formats: Vec<_> = colors.iter().map(|color| format(color.map(|color| color.resource))).collect();
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&formats)
            .depth_attachment_format(format(depth));
        let info = info
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth_test)
            .color_blend_state(&blending)
            .push_next(&mut rendering);
        // SAFETY: all that `info` points to outlives the call.
        let pipelines = unsafe { self.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) };
        Ok(pipelines.map_err(|(_, error)| error)?[0])
    }
}

fn vertex_input(
    (binding, attribute): (u32, &Attribute),
) -> (vk::VertexInputBindingDescription, vk::VertexInputAttributeDescription) {
    let (location, format) = (attribute.location, vk::Format::from_raw(attribute.format));
    (
        vk::VertexInputBindingDescription { binding, stride: 16, input_rate: vk::VertexInputRate::VERTEX },
        vk::VertexInputAttributeDescription { location, binding, format, offset: 0 },
    )
}

fn blend(color: Color) -> vk::PipelineColorBlendAttachmentState {
    vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(vk::ColorComponentFlags::from_raw(color.mask))
        .blend_enable(color.dual_source)
        .src_color_blend_factor(vk::BlendFactor::ONE)
        .dst_color_blend_factor(vk::BlendFactor::SRC1_COLOR)
        .src_alpha_blend_factor(vk::BlendFactor::ONE)
        .dst_alpha_blend_factor(vk::BlendFactor::SRC1_ALPHA)
}
