//! Descriptors: the variables that have a binding, and what each binding needs.

use std::fmt;
use std::ops::Range;

use rustc_hash::FxHashMap;
use spirula_grammar::{Capability, Code, Decoration, Dim, StorageClass};

use crate::error::Result;
use crate::index::{Global, Index, NAME};
use crate::type_table::TypeTable;
use crate::{Access, Length, Member, ResourceUse, TypeKind};

/// A `VkDescriptorType`. Casting it to `i32` gives Vulkan's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names are Vulkan's")]
pub enum DescriptorKind {
    Sampler = 0,
    CombinedImageSampler = 1,
    SampledImage = 2,
    StorageImage = 3,
    UniformTexelBuffer = 4,
    StorageTexelBuffer = 5,
    UniformBuffer = 6,
    StorageBuffer = 7,
    InputAttachment = 10,
    AccelerationStructure = 1_000_150_000,
    AccelerationStructureNv = 1_000_165_000,
    /// Resources of kinds that no other descriptor serves together share a binding.
    Mutable = 1_000_351_000,
    SampleWeightImage = 1_000_440_000,
    BlockMatchImage = 1_000_440_001,
    Tensor = 1_000_460_000,
}

impl DescriptorKind {
    /// Vulkan's name for it, in snake case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sampler => "sampler",
            Self::CombinedImageSampler => "combined_image_sampler",
            Self::SampledImage => "sampled_image",
            Self::StorageImage => "storage_image",
            Self::UniformTexelBuffer => "uniform_texel_buffer",
            Self::StorageTexelBuffer => "storage_texel_buffer",
            Self::UniformBuffer => "uniform_buffer",
            Self::StorageBuffer => "storage_buffer",
            Self::InputAttachment => "input_attachment",
            Self::AccelerationStructure => "acceleration_structure_khr",
            Self::AccelerationStructureNv => "acceleration_structure_nv",
            Self::Mutable => "mutable_ext",
            Self::SampleWeightImage => "sample_weight_image_qcom",
            Self::BlockMatchImage => "block_match_image_qcom",
            Self::Tensor => "tensor_arm",
        }
    }

    /// The kind that serves both.
    pub(crate) fn join(self, other: Self) -> Self {
        let is_combinable = |kind| matches!(kind, Self::Sampler | Self::SampledImage | Self::CombinedImageSampler);
        match () {
            () if self == other => self,
            () if is_combinable(self) && is_combinable(other) => Self::CombinedImageSampler,
            () => Self::Mutable,
        }
    }
}

impl fmt::Display for DescriptorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// How many descriptors a binding has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Count {
    /// Always this many. A resource that is no array has one.
    Fixed(u32),
    /// This many, with the specialization constants as they are in this reflection.
    Specialized(u32),
    /// A runtime array: as many as the application chooses.
    Unbounded,
}

impl Count {
    /// The number, unless it is unbounded.
    pub fn value(self) -> Option<u32> {
        match self {
            Self::Fixed(value) | Self::Specialized(value) => Some(value),
            Self::Unbounded => None,
        }
    }

    /// The count that serves both.
    pub(crate) fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Fixed(a), Self::Fixed(b)) => Self::Fixed(a.max(b)),
            _ => self.value().zip(other.value()).map_or(Self::Unbounded, |(a, b)| Self::Specialized(a.max(b))),
        }
    }

    fn times(self, length: Length) -> Option<Self> {
        let (Some(count), false) = (self.value(), length == Length::Runtime) else { return Some(Self::Unbounded) };
        let product = count.checked_mul(length.value()?.try_into().ok()?)?;
        let is_fixed = matches!((self, length), (Self::Fixed(_), Length::Fixed(_)));
        Some(if is_fixed { Self::Fixed(product) } else { Self::Specialized(product) })
    }
}

/// A variable that has a binding.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declaration {
    /// Its id in the module.
    pub id: u32,
    /// Its name, or else that of its block, or an empty one.
    pub name: String,
    /// Its descriptor set, which is 0 if it names none.
    pub set: u32,
    /// Its binding.
    pub binding: u32,
    /// The descriptor that it needs.
    pub kind: DescriptorKind,
    /// How many it needs.
    pub count: Count,
}

/// A variable that has a binding, in full.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resource {
    /// Where it is bound, and to what.
    pub declaration: Declaration,
    /// The type behind one descriptor: a block, an image and so on.
    pub ty: usize,
    /// Whether it, or each member of it, is decorated `NonWritable`.
    pub read_only: bool,
    /// Whether it, or each member of it, is decorated `NonReadable`.
    pub write_only: bool,
    /// For an input attachment, its index.
    pub input_attachment_index: Option<u32>,
    /// For an HLSL buffer with a counter, that counter's place among the resources.
    pub counter: Option<usize>,
    /// Its HLSL type as DXC records it, such as `rwstructuredbuffer:<float>`.
    pub user_type: Option<String>,
}

/// One binding of an entry point, which several resources may share.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binding {
    /// Its descriptor set.
    pub set: u32,
    /// Its number in the set.
    pub binding: u32,
    /// The descriptor that serves the resources in use, or all of them if none is.
    pub kind: DescriptorKind,
    /// The count that serves them.
    pub count: Count,
    /// All that the entry point does with them.
    pub access: Access,
    /// Their places in [`Reflection::resources`](crate::Reflection::resources) and in
    /// [`EntryPoint::uses`](crate::EntryPoint::uses).
    pub resources: Range<usize>,
}

/// A declaration, with what else a [`Resource`] is made from.
pub(crate) struct Found<'a> {
    pub(crate) declaration: Declaration,
    /// Its place among the globals.
    pub(crate) global: usize,
    pub(crate) dimensions: usize,
    ty: u32,
    said: Said<'a>,
}

#[derive(Default)]
struct Said<'a> {
    name: &'a [u32],
    set: Option<u32>,
    binding: Option<u32>,
    special_image: Option<DescriptorKind>,
    read_only: bool,
    write_only: bool,
    input_attachment_index: Option<u32>,
    counter: Option<u32>,
    user_type: Option<&'a [u32]>,
}

impl<'a> Index<'a> {
    /// Every variable that has a binding, by set and binding.
    pub(crate) fn find_resources(&self) -> Result<Vec<Found<'a>>> {
        use StorageClass as Class;
        let mut found = Vec::new();
        for (place, global) in self.globals.iter().enumerate() {
            if let Class::UniformConstant | Class::Uniform | Class::StorageBuffer | Class::TileAttachmentQCOM =
                global.class
            {
                found.extend(self.find_resource(place, global)?);
            }
        }
        found.sort_unstable_by_key(|found| (found.declaration.set, found.declaration.binding, found.global));
        Ok(found)
    }

    fn find_resource(&self, place: usize, global: &Global) -> Result<Option<Found<'a>>> {
        let said = self.said_of_resource(global.id)?;
        let Some(binding) = said.binding else { return Ok(None) };
        let (mut ty, mut count, mut dimensions) = (global.ty, Count::Fixed(1), 0);
        while let Some((Code::TypeArray | Code::TypeRuntimeArray, &[_, element, ref length @ ..])) = self.parts(ty) {
            if self.offset(element) >= self.offset(ty) {
                return Err(self.fault(ty, "is made of a type that is not declared before it"));
            }
            self.spend(1)?;
            let length = length.first().map_or(Ok(Length::Runtime), |&length| self.length(length))?;
            count = count.times(length).ok_or_else(|| {
                self.fault(ty, "is an array of descriptors whose length is negative, undefined or past 2^32")
                    .with_help("check the values of the specialization constants that its length depends on")
            })?;
            (ty, dimensions) = (element, dimensions + 1);
        }
        let Some(kind) = self.descriptor_kind(global.class, ty)? else { return Ok(None) };
        let kind = said.special_image.filter(|_| kind == DescriptorKind::SampledImage).unwrap_or(kind);
        let mut name = self.string(said.name)?;
        if name.is_empty() && matches!(self.parts(ty), Some((Code::TypeStruct, _))) {
            name = self.name(ty)?;
        }
        let declaration = Declaration { id: global.id, name, set: said.set.unwrap_or(0), binding, kind, count };
        Ok(Some(Found { declaration, global: place, dimensions, ty, said }))
    }

    fn said_of_resource(&self, id: u32) -> Result<Said<'a>> {
        let mut said = Said::default();
        self.notes(id, |note| match note.kind {
            NAME => said.name = note.words,
            Decoration::DescriptorSet => said.set = note.number(),
            Decoration::Binding => said.binding = note.number(),
            Decoration::WeightTextureQCOM => said.special_image = Some(DescriptorKind::SampleWeightImage),
            Decoration::BlockMatchTextureQCOM => said.special_image = Some(DescriptorKind::BlockMatchImage),
            Decoration::NonWritable => said.read_only = true,
            Decoration::NonReadable => said.write_only = true,
            Decoration::InputAttachmentIndex => said.input_attachment_index = note.number(),
            Decoration::CounterBuffer => said.counter = note.number(),
            Decoration::UserTypeGOOGLE => said.user_type = Some(note.words),
            _ => {}
        })?;
        Ok(said)
    }

    /// The descriptor for a variable of this class and type. Plain data, as in OpenGL's uniforms, has none.
    pub(crate) fn descriptor_kind(&self, class: StorageClass, ty: u32) -> Result<Option<DescriptorKind>> {
        use DescriptorKind as Kind;
        let image = |id, otherwise| {
            self.image_type(id).map(|image| match (image.dim, image.storage) {
                (Dim::Buffer, false) => Kind::UniformTexelBuffer,
                (Dim::Buffer, true) => Kind::StorageTexelBuffer,
                (Dim::SubpassData, _) => Kind::InputAttachment,
                (_, true) => Kind::StorageImage,
                (_, false) => otherwise,
            })
        };
        let declares = |capability| self.capabilities.contains(&capability);
        Ok(Some(match (class, self.parts(ty).ok_or_else(|| self.fault(ty, "is not defined"))?) {
            (StorageClass::StorageBuffer, _) => Kind::StorageBuffer,
            (StorageClass::Uniform, _) if self.decoration(ty, Decoration::BufferBlock)?.is_some() => {
                Kind::StorageBuffer
            }
            (StorageClass::Uniform, _) => Kind::UniformBuffer,
            (_, (Code::TypeBufferEXT, &[_, class])) if StorageClass(class) == StorageClass::Uniform => {
                Kind::UniformBuffer
            }
            (_, (Code::TypeBufferEXT, _)) => Kind::StorageBuffer,
            (_, (Code::TypeSampler, _)) => Kind::Sampler,
            (_, (Code::TypeImage, _)) => image(ty, Kind::SampledImage)?,
            (_, (Code::TypeSampledImage, &[_, inner])) => image(inner, Kind::CombinedImageSampler)?,
            (_, (Code::TypeTensorARM, _)) => Kind::Tensor,
            (_, (Code::TypeAccelerationStructureKHR, _)) => {
                self.spend(self.capabilities.len())?;
                let is_khr = declares(Capability::RayTracingKHR) || declares(Capability::RayQueryKHR);
                match declares(Capability::RayTracingNV) && !is_khr {
                    true => Kind::AccelerationStructureNv,
                    false => Kind::AccelerationStructure,
                }
            }
            _ => return Ok(None),
        }))
    }
}

pub(crate) fn describe(index: &Index<'_>, table: &mut TypeTable<'_>, found: Vec<Found<'_>>) -> Result<Vec<Resource>> {
    let counters = counters(&found);
    let mut resources = Vec::with_capacity(found.len());
    for (place, Found { declaration, ty, said, .. }) in found.into_iter().enumerate() {
        let ty = table.add(ty)?;
        let members = if let TypeKind::Struct { members, .. } = &table.types[ty].kind { &members[..] } else { &[] };
        index.spend(members.len())?;
        let every_member = |is: fn(&Member) -> bool| !members.is_empty() && members.iter().all(is);
        resources.push(Resource {
            declaration,
            ty,
            read_only: said.read_only || every_member(|member| member.read_only),
            write_only: said.write_only || every_member(|member| member.write_only),
            input_attachment_index: said.input_attachment_index,
            counter: counters.get(place).copied().flatten(),
            user_type: said.user_type.map(|words| index.string(words)).transpose()?,
        });
    }
    Ok(resources)
}

/// Each resource's counter, or nothing if none has one. Unless asked, compilers link the two by name alone.
fn counters(found: &[Found<'_>]) -> Vec<Option<usize>> {
    fn owner<'a>(found: &'a Found<'_>) -> Option<&'a str> {
        let name = &found.declaration.name;
        name.strip_prefix("counter.var.").or_else(|| name.strip_suffix("@count"))
    }
    if !found.iter().any(|found| found.said.counter.is_some() || owner(found).is_some()) {
        return Vec::new();
    }
    let by_id: FxHashMap<_, _> = found.iter().map(|found| found.declaration.id).zip(0..).collect();
    let by_owner: FxHashMap<_, _> = found.iter().map(owner).zip(0..).collect();
    let counter = |found: &Found<'_>| match found.said.counter {
        Some(id) => by_id.get(&id).copied(),
        None => by_owner.get(&Some(found.declaration.name.as_str())).copied(),
    };
    found.iter().map(counter).collect()
}

/// Gathers the resources that share a binding.
pub(crate) fn bindings(resources: &[Resource], uses: &[ResourceUse]) -> Vec<Binding> {
    let mut bindings = Vec::<Binding>::with_capacity(resources.len());
    for (place, (resource, &ResourceUse { access, .. })) in resources.iter().zip(uses).enumerate() {
        let Declaration { set, binding, kind, count, .. } = resource.declaration;
        let Some(shared) = bindings.last_mut().filter(|last| (last.set, last.binding) == (set, binding)) else {
            bindings.push(Binding { set, binding, kind, count, access, resources: place..place + 1 });
            continue;
        };
        match (shared.access.is_used(), access.is_used()) {
            (false, true) => (shared.kind, shared.count) = (kind, count),
            (true, false) => {}
            _ => (shared.kind, shared.count) = (shared.kind.join(kind), shared.count.join(count)),
        }
        shared.access |= access;
        shared.resources.end += 1;
    }
    bindings
}
