//! Runs a [`Job`] on lavapipe.
//!
//! Three things hold for that driver alone, and keep this small: an image's texels lie in its mapped memory, so filling
//! and reading that memory reaches every level, layer and sample; image layouts mean nothing; and an input attachment
//! is read through its descriptor, whatever is being drawn to.
//!
//! The shaders are not trusted to stay in bounds, which is why this runs in a process of its own.

mod descriptors;
mod pipeline;
mod resources;

use std::ffi::{CStr, c_void};
use std::ptr;

use anyhow::{Context, Result};
use ash::vk;

use super::job::{Changes, Job, Results, TARGET_SIZE, Work};
use super::limit_time;
use descriptors::Descriptors;
use resources::Resource;

pub(super) const SOURCES: &[&str] = &[
    include_str!("mod.rs"),
    include_str!("descriptors.rs"),
    include_str!("pipeline.rs"),
    include_str!("resources.rs"),
    include_str!("../job.rs"),
];

const EXTENSIONS: &[&CStr] = &[
    c"VK_EXT_fragment_shader_interlock",
    c"VK_EXT_robustness2",
    c"VK_EXT_shader_atomic_float",
    c"VK_EXT_shader_image_atomic_int64",
    // Defines `OpSRem` and `OpSMod` for negative operands.
    c"VK_KHR_maintenance8",
];

/// `VkPhysicalDeviceMaintenance8FeaturesKHR`, which is newer than `ash`.
#[repr(C)]
struct Maintenance8Features {
    s_type: vk::StructureType,
    next: *mut c_void,
    enabled: vk::Bool32,
}

// SAFETY: it starts as every structure in a chain does, and the extension adds it to this chain.
unsafe impl vk::ExtendsPhysicalDeviceFeatures2 for Maintenance8Features {}

pub(super) struct Device {
    device: ash::Device,
    queue: vk::Queue,
    commands: vk::CommandBuffer,
    /// Keeps the loader loaded. The device lasts as long as the process.
    _entry: ash::Entry,
}

/// Destroys one object.
type Cleanup = Box<dyn FnOnce(&ash::Device)>;

/// Owns the objects of one job.
struct Scope<'a> {
    device: &'a ash::Device,
    cleanups: Vec<Cleanup>,
}

impl Scope<'_> {
    fn own<T: Copy + 'static>(
        &mut self,
        object: T,
        destroy: unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks<'_>>),
    ) -> T {
        // SAFETY: each is destroyed once, before those that it was made from, and with the queue idle.
        self.cleanups.push(Box::new(move |device| unsafe { destroy(device, object, None) }));
        object
    }
}

impl Drop for Scope<'_> {
    fn drop(&mut self) {
        self.cleanups.drain(..).rev().for_each(|cleanup| cleanup(self.device));
    }
}

/// A job's objects.
struct Prepared<'a> {
    job: &'a Job,
    resources: Vec<Resource>,
    descriptors: Descriptors,
    pipeline: vk::Pipeline,
}

impl Device {
    /// Turns on every feature that the driver has, robust access among them.
    pub(super) fn open() -> Result<Self> {
        let (mut v11, mut v12, mut v13) = Default::default();
        let (mut interlock, mut robustness, mut float_atomics, mut image_atomics) = Default::default();
        let s_type = vk::StructureType::from_raw(1_000_574_000);
        let mut maintenance8 = Maintenance8Features { s_type, next: ptr::null_mut(), enabled: vk::FALSE };
        let mut features = vk::PhysicalDeviceFeatures2::default()
            .push_next::<vk::PhysicalDeviceVulkan11Features<'_>>(&mut v11)
            .push_next::<vk::PhysicalDeviceVulkan12Features<'_>>(&mut v12)
            .push_next::<vk::PhysicalDeviceVulkan13Features<'_>>(&mut v13)
            .push_next::<vk::PhysicalDeviceFragmentShaderInterlockFeaturesEXT<'_>>(&mut interlock)
            .push_next::<vk::PhysicalDeviceRobustness2FeaturesEXT<'_>>(&mut robustness)
            .push_next::<vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'_>>(&mut float_atomics)
            .push_next::<vk::PhysicalDeviceShaderImageAtomicInt64FeaturesEXT<'_>>(&mut image_atomics)
            .push_next(&mut maintenance8);
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let extensions: Vec<_> = EXTENSIONS.iter().map(|name| name.as_ptr()).collect();
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        // SAFETY: each structure outlives its call, and lavapipe has one queue family.
        unsafe {
            let entry = ash::Entry::load()?;
            let instance =
                entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
            let physical = *instance.enumerate_physical_devices()?.first().context("no Vulkan device")?;
            instance.get_physical_device_features2(physical, &mut features);
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
            let device = instance.create_device(physical, &info.push_next(&mut features), None)?;
            let info = vk::CommandPoolCreateInfo::default().flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
            let info = vk::CommandBufferAllocateInfo::default().command_pool(device.create_command_pool(&info, None)?);
            let commands = device.allocate_command_buffers(&info.command_buffer_count(1))?[0];
            Ok(Self { queue: device.get_device_queue(0, 0), commands, device, _entry: entry })
        }
    }

    pub(super) fn run(&self, job: &Job) -> Result<Results> {
        let mut scope = Scope { device: &self.device, cleanups: Vec::new() };
        let resources =
            job.resources.iter().map(|resource| scope.resource(resource.shape)).collect::<Result<Vec<_>>>()?;
        let descriptors = scope.descriptors(job, &resources)?;
        let pipeline = scope.pipeline(job, &resources, descriptors.layout).context("no pipeline")?;
        let prepared = Prepared { job, resources, descriptors, pipeline };
        let twice = |round| {
            limit_time(job.time_limits[usize::from(round > 0)])?;
            let first = self.round(&prepared, round)?;
            Ok((first == self.round(&prepared, round)?).then_some(first))
        };
        (0..job.rounds.len()).map(twice).collect()
    }

    fn round(&self, prepared: &Prepared<'_>, round: usize) -> Result<Changes> {
        let Prepared { job, resources, .. } = prepared;
        let parts = || resources.iter().zip(&job.resources).zip(&job.rounds[round]);
        for ((resource, described), pattern) in parts() {
            resource.fill(pattern, &described.links, resources);
        }
        let commands = [self.commands];
        // SAFETY: the queue is idle before and after, and `prepared` outlives the work.
        unsafe {
            self.device.begin_command_buffer(self.commands, &vk::CommandBufferBeginInfo::default())?;
            self.record(prepared, round as u32);
            self.device.end_command_buffer(self.commands)?;
            let submit = vk::SubmitInfo::default().command_buffers(&commands);
            self.device.queue_submit(self.queue, &[submit], vk::Fence::null())?;
            self.device.queue_wait_idle(self.queue)?;
            self.device.reset_command_buffer(self.commands, vk::CommandBufferResetFlags::empty())?;
        }
        let changes = parts().map(|((resource, described), pattern)| {
            described.observed.then(|| resource.changes(pattern, &described.links, resources)).flatten()
        });
        Ok(changes.collect())
    }

    /// # Safety
    ///
    /// The command buffer is recording.
    unsafe fn record(&self, Prepared { job, resources, descriptors, pipeline }: &Prepared<'_>, round: u32) {
        let (device, commands) = (&self.device, self.commands);
        let point = match job.work {
            Work::Dispatch { .. } => vk::PipelineBindPoint::COMPUTE,
            _ => vk::PipelineBindPoint::GRAPHICS,
        };
        let attachment = |resource: Option<usize>| {
            vk::RenderingAttachmentInfo::default()
                .image_view(resource.map_or(vk::ImageView::null(), |resource| resources[resource].image_view))
                .image_layout(vk::ImageLayout::GENERAL)
                .load_op(vk::AttachmentLoadOp::LOAD)
                .store_op(vk::AttachmentStoreOp::STORE)
        };
        let area = vk::Extent2D { width: TARGET_SIZE, height: TARGET_SIZE }.into();
        let rendering = vk::RenderingInfo::default().render_area(area).layer_count(1);
        // SAFETY: the objects were made for each other, from one job.
        unsafe {
            device.cmd_bind_pipeline(commands, point, *pipeline);
            device.cmd_bind_descriptor_sets(commands, point, descriptors.layout, 0, &descriptors.sets, &[]);
            if let Some(resource) = job.push_constants {
                let bytes = resources[resource].read();
                device.cmd_push_constants(commands, descriptors.layout, vk::ShaderStageFlags::ALL, 0, &bytes);
            }
            match &job.work {
                &Work::Dispatch { groups: [x, y, z] } => device.cmd_dispatch(commands, x, y, z),
                Work::Points { count, attributes } => {
                    for (binding, attribute) in (0..).zip(attributes) {
                        device.cmd_bind_vertex_buffers(
                            commands,
                            binding,
                            &[resources[attribute.resource].buffer],
                            &[0],
                        );
                    }
                    device.cmd_begin_rendering(commands, &rendering);
                    device.cmd_draw(commands, *count, 1, round, round);
                    device.cmd_end_rendering(commands);
                }
                Work::Triangles { colors, depth } => {
                    let colors: Vec<_> = colors.iter().map(|color| attachment(color.map(|it| it.resource))).collect();
                    let depth = attachment(*depth);
                    device
                        .cmd_begin_rendering(commands, &rendering.color_attachments(&colors).depth_attachment(&depth));
                    device.cmd_draw(commands, 6, 1, 0, 0);
                    device.cmd_end_rendering(commands);
                }
            }
            let barrier = vk::MemoryBarrier2::default()
                .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
                .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
                .dst_stage_mask(vk::PipelineStageFlags2::HOST)
                .dst_access_mask(vk::AccessFlags2::HOST_READ);
            device.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().memory_barriers(&[barrier]));
        }
    }
}
