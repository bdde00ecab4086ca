//! A device, and a picture to draw into. Nothing here is particular to Spirula.

use std::fs::File;
use std::path::Path;

use crate::Result;

/// A row is a multiple of 256 bytes, as a copy to a buffer needs.
pub const SIZE: [u32; 2] = [192, 128];
pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

pub struct Canvas {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Canvas {
    pub fn new() -> Result<Self> {
        let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        Ok(Self { device, queue })
    }

    /// Writes a PNG of what `draw` puts on a black ground.
    pub fn draw_to_file(&self, path: &Path, draw: impl FnOnce(&mut wgpu::RenderPass<'_>)) -> Result<()> {
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        let target = self.device.create_texture(&describe(SIZE, usage));
        let attachment = wgpu::RenderPassColorAttachment {
            view: &target.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store },
        };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let pass = wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
        draw(&mut encoder.begin_render_pass(&pass));

        let [width, height] = SIZE;
        let pixels = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: (4 * width * height).into(),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &pixels, layout };
        encoder.copy_texture_to_buffer(target.as_image_copy(), destination, target.size());
        self.queue.submit([encoder.finish()]);
        // If mapping fails, so does `get_mapped_range`.
        pixels.map_async(wgpu::MapMode::Read, .., |_| {});
        self.device.poll(wgpu::PollType::wait_indefinitely())?;

        let mut png = png::Encoder::new(File::create(path)?, width, height);
        png.set_color(png::ColorType::Rgba);
        let mut png = png.write_header()?;
        png.write_image_data(&pixels.get_mapped_range(..)?)?;
        Ok(png.finish()?)
    }
}

pub fn describe([width, height]: [u32; 2], usage: wgpu::TextureUsages) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}
