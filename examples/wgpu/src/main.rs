//! Draws with a pair of ordinary Vulkan shaders in wgpu, and writes the picture to a PNG file. It needs no window.
//!
//!     cargo run --manifest-path examples/wgpu/Cargo.toml -- blur.png
//!
//! The shaders have a combined sampler and push constants, and WebGPU has neither. `bind` learns from the binding maps
//! what has become of them.

mod canvas;

use std::collections::BTreeMap;
use std::error::Error;

use spirula::bindings::{Descriptor, Resource, ResourceKind};
use spirula::{Options, Output, Target};
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BindingResource, BindingType};

use canvas::Canvas;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The bytes of `.spv` files do as well.
const VERTEX: &[u8] = include_bytes!("../quad.spvasm");
const FRAGMENT: &[u8] = include_bytes!("../../blur.spvasm");

/// Where blur.frag has its `sampler2D`.
const IMAGE: Descriptor = Descriptor { set: 0, binding: 0 };
const IMAGE_SIZE: [u32; 2] = [128, 80];

/// What a Vulkan application would bind and push.
struct Resources {
    image: wgpu::TextureView,
    sampler: wgpu::Sampler,
    push_constants: wgpu::Buffer,
}

fn main() -> Result<()> {
    let path = std::env::args_os().nth(1).ok_or("name the PNG file to write")?;
    // Y points down in Vulkan's clip space, and up in WebGPU's.
    let vertex = spirula::convert(VERTEX, &Options::new(Target::Wgsl).flip_y(true))?;
    let fragment = spirula::convert(FRAGMENT, &Options::new(Target::Wgsl))?;

    let canvas = Canvas::new()?;
    let stages = [(wgpu::ShaderStages::VERTEX, &vertex), (wgpu::ShaderStages::FRAGMENT, &fragment)];
    let (layout, groups) = bind(&canvas.device, &stages, &resources(&canvas))?;
    let pipeline = pipeline(&canvas.device, &layout, &vertex, &fragment)?;
    canvas.draw_to_file(path.as_ref(), |pass| {
        pass.set_pipeline(&pipeline);
        groups.iter().zip(0..).for_each(|(group, index)| pass.set_bind_group(index, group, &[]));
        pass.draw(0..4, 0..1);
    })
}

/// The layout that these stages need, and its bind groups in order.
///
/// wgpu cannot derive this layout itself, since the two stages see push constants of different sizes.
fn bind(
    device: &wgpu::Device,
    stages: &[(wgpu::ShaderStages, &Output)],
    resources: &Resources,
) -> Result<(wgpu::PipelineLayout, Vec<wgpu::BindGroup>)> {
    let mut groups = Vec::<BTreeMap<_, _>>::new();
    for &(visibility, stage) in stages {
        for wanted in &stage.bindings().resources {
            let (ty, resource) = resources.find(wanted).ok_or(format!("nothing is bound to `{}`", wanted.name))?;
            let slot = wanted.slot.ok_or("a resource has no slot")?;
            let (group, binding) = (slot.group.ok_or("a slot has no group")? as usize, slot.index);
            groups.resize(groups.len().max(group + 1), BTreeMap::new());
            let layout = wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
            // What two stages share has the same slot in both.
            let entry = groups[group].entry(binding).or_insert((layout, wgpu::BindGroupEntry { binding, resource }));
            entry.0.visibility |= visibility;
        }
    }
    let create = |group: BTreeMap<_, _>| {
        let (layout, entries): (Vec<_>, Vec<_>) = group.into_values().unzip();
        let layout =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &layout });
        let group = wgpu::BindGroupDescriptor { label: None, layout: &layout, entries: &entries };
        (device.create_bind_group(&group), layout)
    };
    let (groups, layouts): (Vec<_>, Vec<_>) = groups.into_iter().map(create).unzip();
    let layouts: Vec<_> = layouts.iter().map(Some).collect();
    let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &layouts, ..Default::default() };
    Ok((device.create_pipeline_layout(&layout), groups))
}

impl Resources {
    /// What belongs in an entry of a binding map. A combined sampler has two entries, with its set and binding in both.
    fn find(&self, wanted: &Resource) -> Option<(BindingType, BindingResource<'_>)> {
        Some(match (wanted.kind, wanted.descriptor) {
            (ResourceKind::Texture, Some(IMAGE)) => {
                let (sample_type, view_dimension) =
                    (wgpu::TextureSampleType::Float { filterable: true }, wgpu::TextureViewDimension::D2);
                let ty = BindingType::Texture { sample_type, view_dimension, multisampled: false };
                (ty, BindingResource::TextureView(&self.image))
            }
            (ResourceKind::Sampler, Some(IMAGE)) => {
                (BindingType::Sampler(wgpu::SamplerBindingType::Filtering), BindingResource::Sampler(&self.sampler))
            }
            (ResourceKind::PushConstants, _) => {
                let ty = wgpu::BufferBindingType::Uniform;
                let ty = BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
                (ty, self.push_constants.as_entire_binding())
            }
            _ => return None,
        })
    }
}

fn pipeline(
    device: &wgpu::Device,
    layout: &wgpu::PipelineLayout,
    vertex: &Output,
    fragment: &Output,
) -> Result<wgpu::RenderPipeline> {
    let compile = |stage: &Output| -> Result<_> {
        let source = wgpu::ShaderSource::Wgsl(stage.text().ok_or("WGSL is text")?.into());
        Ok(device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }))
    };
    Ok(device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(layout),
        vertex: wgpu::VertexState {
            module: &compile(vertex)?,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module: &compile(fragment)?,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(canvas::FORMAT.into())],
        }),
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    }))
}

fn resources(canvas: &Canvas) -> Resources {
    let [width, height] = IMAGE_SIZE;
    let texel = |x: u32, y: u32| [2 * x as u8, 3 * y as u8, if x / 16 % 2 == y / 16 % 2 { 255 } else { 0 }, 255];
    let texels: Vec<u8> = (0..height).flat_map(|y| (0..width).flat_map(move |x| texel(x, y))).collect();
    let description = canvas::describe(IMAGE_SIZE, wgpu::TextureUsages::TEXTURE_BINDING);
    let image = canvas.device.create_texture_with_data(&canvas.queue, &description, Default::default(), &texels);
    let sampler = wgpu::SamplerDescriptor {
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        ..Default::default()
    };
    let buffer = BufferInitDescriptor { label: None, contents: &push_constants(), usage: wgpu::BufferUsages::UNIFORM };
    Resources {
        image: image.create_view(&Default::default()),
        sampler: canvas.device.create_sampler(&sampler),
        push_constants: canvas.device.create_buffer_init(&buffer),
    }
}

/// The very bytes that `vkCmdPushConstants` would get.
fn push_constants() -> Vec<u8> {
    let ([width, height], [across, down]) = (IMAGE_SIZE.map(|it| it as f32), canvas::SIZE.map(|it| it as f32));
    let (stride, radius) = ([1.2 / width, 0.4 / height], 3_i32);
    // The image goes to pixel (16, 8), at its own size.
    let corner = [2.0 * 16.0 / across - 1.0, 2.0 * 8.0 / down - 1.0];
    let size = [2.0 * width / across, 2.0 * height / down];
    let [stride, corner, size] = [stride, corner, size].map(|pair| pair.map(f32::to_le_bytes));
    [stride, [radius.to_le_bytes(), [0; 4]], corner, size].concat().concat()
}
