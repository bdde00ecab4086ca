//! Results as the structures of `ash`.

use ash::vk;

use crate::matching::MOST_STEPS;
use crate::{DescriptorKind, EntryPoint, Format, Pipeline, Reflection, Stage, Stages};

impl From<DescriptorKind> for vk::DescriptorType {
    fn from(kind: DescriptorKind) -> Self {
        Self::from_raw(kind as i32)
    }
}

impl From<Stages> for vk::ShaderStageFlags {
    fn from(stages: Stages) -> Self {
        Self::from_raw(stages.bits())
    }
}

impl From<Format> for vk::Format {
    fn from(format: Format) -> Self {
        Self::from_raw(format.as_raw())
    }
}

impl Pipeline {
    /// The bindings for the layout of one descriptor set. A runtime array gets `unbounded` descriptors.
    pub fn vk_set_layout_bindings(&self, set: u32, unbounded: u32) -> Vec<vk::DescriptorSetLayoutBinding<'static>> {
        let bindings = self.bindings.iter().filter(|binding| binding.set == set).map(|binding| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(binding.binding)
                .descriptor_type(binding.kind.into())
                .descriptor_count(binding.count.value().unwrap_or(unbounded))
                .stage_flags(binding.stages.into())
        });
        bindings.collect()
    }

    /// The ranges for the pipeline's layout.
    pub fn vk_push_constant_ranges(&self) -> Vec<vk::PushConstantRange> {
        let ranges = self.push_constant_ranges.iter();
        ranges
            .map(|it| vk::PushConstantRange { stage_flags: it.stages.into(), offset: it.offset, size: it.size })
            .collect()
    }
}

impl Reflection {
    /// The attributes of one of this module's vertex shaders, by location, and the stride of a vertex that holds them.
    ///
    /// They follow each other in the vertex buffer `binding`, each aligned to its components. Variables that share a
    /// location share an attribute. The result is `None` for another stage, or if an input has no format.
    pub fn vk_vertex_attributes(
        &self,
        entry_point: &EntryPoint,
        binding: u32,
    ) -> Option<(Vec<vk::VertexInputAttributeDescription>, u32)> {
        if entry_point.stage != Stage::Vertex {
            return None;
        }
        let (mut steps, mut parts) = (MOST_STEPS, Vec::new());
        entry_point.inputs.iter().try_for_each(|input| input.parts(&self.types, &mut steps, &mut parts))?;
        parts.sort_by_key(|part| part.location);
        let (mut attributes, mut end, mut alignment) = (Vec::new(), 0_u32, 1);
        for shared in parts.chunk_by(|a, b| a.location == b.location) {
            let (location, scalar) = (shared[0].location, shared[0].scalar);
            let ends =
                shared.iter().map(|it| (it.component / scalar.bits().div_ceil(32)).saturating_add(it.components));
            let (format, bytes) = (Format::new(scalar, ends.max()?)?, scalar.bytes() as u32);
            let offset = end.next_multiple_of(bytes);
            (end, alignment) = (offset + bytes * format.components(), alignment.max(bytes));
            attributes.push(vk::VertexInputAttributeDescription { location, binding, format: format.into(), offset });
        }
        Some((attributes, end.next_multiple_of(alignment)))
    }
}
