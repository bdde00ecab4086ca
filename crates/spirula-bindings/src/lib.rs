//! The binding map: every name and slot by which an application reaches a translated shader.

#![forbid(unsafe_code)]

mod json;
pub mod lazy;
mod make;
mod module;

pub use module::{count, location, of_module};

/// The version of the JSON form. Fields may be added within one.
pub const VERSION: u32 = 1;

/// How the things that a module declares are found in its translation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BindingMap {
    /// Buffers, textures and the like, by set and binding. One binding may have become several resources.
    pub resources: Vec<Resource>,
    /// The stage's inputs other than built-ins, by location.
    pub inputs: Vec<Variable>,
    /// The stage's outputs other than built-ins, by location.
    pub outputs: Vec<Variable>,
    /// The specialization constants, by id.
    pub constants: Vec<Constant>,
    /// The built-ins that the target lacks, which the application has to supply.
    pub built_ins: Vec<SuppliedBuiltIn>,
    /// For HLSL and MSL, what to compile it as, such as `ps_6_0` or `metal3.0`.
    pub profile: Option<String>,
    /// For MSL, the name of the function.
    pub entry_point: Option<String>,
    /// For MSL, the threads of each threadgroup, which the application has to state when it dispatches.
    pub workgroup: Option<Workgroup>,
}

/// The size of a workgroup.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Workgroup {
    /// Along each axis, by the defaults of specialization constants.
    pub size: [u32; 3],
    /// For each axis, the id of the specialization constant that sets it.
    pub ids: [Option<u32>; 3],
}

/// A place in Vulkan's descriptor sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Descriptor {
    /// The set.
    pub set: u32,
    /// The binding.
    pub binding: u32,
}

/// Something that the application binds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resource {
    /// The name that the target's API knows it by. For a block, that is the block's and not its variable's.
    pub name: String,
    /// What it is in the translation.
    pub kind: ResourceKind,
    /// Where the module has it; `None` for push constants, shader records and heaps.
    pub descriptor: Option<Descriptor>,
    /// How many it is, by the default of a specialized length; `None` if only the application knows.
    pub count: Option<u32>,
    /// Where the first of them goes; `None` if the target has no slots for its kind.
    pub slot: Option<Slot>,
    /// The separate sampler that it has been combined with.
    pub sampler: Option<Sampler>,
    /// The input attachment that it is, or stands for.
    pub input_attachment: Option<u32>,
    /// If its memory has become plain uniforms, each of them.
    pub uniforms: Vec<Uniform>,
    /// If the shader asks for its size, where in the [`BufferSizes`](ResourceKind::BufferSizes) that of the first is.
    pub size_index: Option<u32>,
    /// For WGSL, what a bind group's layout has to match: a buffer's address space and access, or a texture's or
    /// sampler's type.
    pub declared_as: Option<String>,
    /// For WGSL, the element that it is of an array in the module.
    pub element: Option<u32>,
}

impl Resource {
    #[doc(hidden)]
    pub fn new(name: String, kind: ResourceKind) -> Self {
        Self {
            name,
            kind,
            descriptor: None,
            count: Some(1),
            slot: None,
            sampler: None,
            input_attachment: None,
            uniforms: Vec::new(),
            size_index: None,
            declared_as: None,
            element: None,
        }
    }
}

/// What a [`Resource`] is. Each kind has slots of its own in OpenGL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ResourceKind {
    /// A block that is only read.
    UniformBuffer,
    /// A block that can be written.
    StorageBuffer,
    /// An image or texel buffer with its sampler. In OpenGL, it takes a texture unit.
    CombinedTexture,
    /// An image or texel buffer with no sampler.
    Texture,
    /// A sampler.
    Sampler,
    /// An image or texel buffer that can be written. In OpenGL, it takes an image unit.
    StorageImage,
    /// An input attachment.
    InputAttachment,
    /// A scene to trace rays in.
    AccelerationStructure,
    /// The push constants.
    PushConstants,
    /// A ray tracing shader's record.
    ShaderRecord,
    /// A buffer that the application fills with the sizes of others, in bytes, as 32-bit numbers.
    BufferSizes,
}

/// The samplers of a combined texture.
///
/// Element `i` of the texture has element `i / count` of its image, and element `element + i % count` of the sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sampler {
    /// Where the module has them.
    pub descriptor: Descriptor,
    /// The first of that binding's elements.
    pub element: u32,
    /// How many each image is paired with: one, unless the shader chooses among them.
    pub count: u32,
}

/// A place in the target's binding model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Slot {
    /// The set, space or group, where the target has those.
    pub group: Option<u32>,
    /// For HLSL, the letter of the register: `b`, `s`, `t` or `u`. For MSL, the first of `buffer`, `sampler` or `texture`.
    pub class: Option<char>,
    /// The binding, unit or register.
    pub index: u32,
    /// Whether the source states it. If not, the application assigns it to the resource's name.
    pub declared: bool,
}

/// A scalar, vector or matrix, or an array of one, that the application copies from a block's bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Uniform {
    /// Its full name, such as `scene.lights[1].color`.
    pub name: String,
    /// The type of one element, as the target spells it.
    pub type_name: String,
    /// Which block it is in, where there is an array of them.
    pub element: u32,
    /// Where it starts in the block, in bytes.
    pub offset: u32,
    /// For an array, its length.
    pub length: Option<u32>,
    /// For an array, the bytes from one element to the next.
    pub array_stride: Option<u32>,
    /// For a matrix, the bytes from one column or row to the next.
    pub matrix_stride: Option<u32>,
    /// Whether it is a matrix whose rows lie together.
    pub row_major: bool,
}

/// An input or output.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variable {
    /// Its name in the translation.
    pub name: String,
    /// For HLSL, the semantic of its first location.
    pub semantic: Option<String>,
    /// Its first location.
    pub location: u32,
    /// Whether the source states the location. If not, stages match by name, and the application binds attributes to
    /// it.
    pub declared: bool,
}

/// A specialization constant.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Constant {
    /// Its `SpecId`.
    pub id: u32,
    /// The macro that sets it, where the target has no specialization.
    pub macro_name: Option<String>,
}

/// A built-in that has become a uniform or an attribute.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SuppliedBuiltIn {
    /// Its name in the translation.
    pub name: String,
    /// Which one it is.
    pub built_in: spirula_grammar::BuiltIn,
    /// Whether it is an attribute of type `float`, and not a uniform of type `int`.
    pub is_attribute: bool,
}

impl BindingMap {
    #[doc(hidden)]
    pub fn sort(&mut self) {
        self.resources.sort_by_key(|it| (it.descriptor, it.slot.map(|slot| slot.index)));
        self.inputs.sort_by_key(|it| it.location);
        self.outputs.sort_by_key(|it| it.location);
        self.constants.sort_by_key(|it| it.id);
        self.constants.dedup();
    }
}
