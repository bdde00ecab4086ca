//! What a module itself says of its bindings.

use spirula_grammar::{Decoration, Dim, StorageClass};
use spirula_ir::{Global, Module, TypeKind};
use spirula_passes::legalize::is_storage_buffer;

use super::{BindingMap, Constant, Descriptor, Resource, ResourceKind, Slot, Variable};

/// The map of a translation that moves and renames nothing.
pub fn of_module(module: &Module) -> BindingMap {
    let mut map = BindingMap::default();
    for (global, data) in module.globals.iter() {
        let name = || module.string(data.name).to_owned();
        let variable = || {
            location(module, global).map(|location| Variable { name: name(), location, declared: true, semantic: None })
        };
        match module.global_class(global) {
            StorageClass::Input => map.inputs.extend(variable()),
            StorageClass::Output => map.outputs.extend(variable()),
            _ => map
                .resources
                .extend(ResourceKind::of(module, global).map(|kind| Resource::of(module, global, kind, name()))),
        }
    }
    let ids = module.constants.values().filter_map(|it| module.decoration_number(it.decorations, Decoration::SpecId));
    map.constants.extend(ids.map(|id| Constant { id, macro_name: None }));
    map
}

/// That of the variable, or else of its first member.
pub fn location(module: &Module, global: Global) -> Option<u32> {
    let member = || module.members(module.innermost_element(module.contents(global))).first();
    let location = |decorations| module.decoration_number(decorations, Decoration::Location);
    location(module.globals[global].decorations).or_else(|| location(member()?.decorations))
}

impl Descriptor {
    #[doc(hidden)]
    pub fn of(module: &Module, global: Global) -> Option<Self> {
        let number = |kind| module.decoration_number(module.globals[global].decorations, kind);
        Some(Self { binding: number(Decoration::Binding)?, set: number(Decoration::DescriptorSet).unwrap_or(0) })
    }
}

impl ResourceKind {
    #[doc(hidden)]
    pub fn of(module: &Module, global: Global) -> Option<Self> {
        Some(match (module.global_class(global), module.kind(module.innermost_element(module.contents(global)))) {
            (StorageClass::PushConstant, _) => Self::PushConstants,
            (StorageClass::ShaderRecordBufferKHR, _) => Self::ShaderRecord,
            (StorageClass::Uniform | StorageClass::StorageBuffer, _) if is_storage_buffer(module, global) => {
                Self::StorageBuffer
            }
            (StorageClass::Uniform, _) => Self::UniformBuffer,
            (_, TypeKind::SampledImage(_)) => Self::CombinedTexture,
            (_, TypeKind::Image(image)) if image.dim == Dim::SubpassData => Self::InputAttachment,
            (_, TypeKind::Image(image)) if image.storage => Self::StorageImage,
            (_, TypeKind::Image(_)) => Self::Texture,
            (_, TypeKind::Sampler) => Self::Sampler,
            (_, TypeKind::AccelerationStructure) => Self::AccelerationStructure,
            _ => return None,
        })
    }
}

impl Resource {
    /// A global, where the module has it.
    #[doc(hidden)]
    pub fn of(module: &Module, global: Global, kind: ResourceKind, name: String) -> Self {
        let descriptor = Descriptor::of(module, global);
        Self {
            descriptor,
            count: count(module, global),
            slot: descriptor.map(|it| Slot { group: Some(it.set), index: it.binding, declared: true, class: None }),
            input_attachment: module
                .decoration_number(module.globals[global].decorations, Decoration::InputAttachmentIndex),
            ..Self::new(name, kind)
        }
    }
}

/// How many descriptors a global is.
pub fn count(module: &Module, global: Global) -> Option<u32> {
    let (mut ty, mut count) = (module.contents(global), 1u32);
    while let TypeKind::Array { element, length, .. } = module.kind(ty) {
        (ty, count) = (element, count.checked_mul(module.default_bits(length?)?.try_into().ok()?)?);
    }
    Some(count)
}
