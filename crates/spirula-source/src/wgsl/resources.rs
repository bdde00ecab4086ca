//! Buffers, textures and samplers: their groups and bindings, their declarations, and their entries in the map.
//!
//! A resource keeps its set and binding. What shares those with another moves up by [`STEP`] until it finds room,
//! samplers last. So stages that are translated apart agree.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula_grammar::{Decoration, Dim, ExecutionModel as Stage, ImageFormat as F, StorageClass};
use spirula_ir::{Error, Global, ImageType, Type, TypeKind};
use spirula_passes::legalize::is_storage_buffer;

use super::{Placed, Printer};
use crate::bindings::{Descriptor, Resource, ResourceKind, Slot};
use crate::print::prelude::*;

const STEP: u32 = 100;

/// The last two bindings that WebGPU's default limits allow.
const PUSH_CONSTANTS: Descriptor = Descriptor { set: 0, binding: 999 };
const BUILT_INS: Descriptor = Descriptor { set: 0, binding: 998 };

#[rustfmt::skip]
pub(super) const FORMATS: &[(F, &str)] = &[
    (F::Rgba32f, "rgba32float"), (F::Rgba16f, "rgba16float"), (F::R32f, "r32float"), (F::Rgba8, "rgba8unorm"),
    (F::Rgba8Snorm, "rgba8snorm"), (F::Rg32f, "rg32float"), (F::Rg16f, "rg16float"), (F::R11fG11fB10f, "rg11b10ufloat"),
    (F::R16f, "r16float"), (F::Rgba16, "rgba16unorm"), (F::Rgb10A2, "rgb10a2unorm"), (F::Rg16, "rg16unorm"),
    (F::Rg8, "rg8unorm"), (F::R16, "r16unorm"), (F::R8, "r8unorm"), (F::Rgba16Snorm, "rgba16snorm"),
    (F::Rg16Snorm, "rg16snorm"), (F::Rg8Snorm, "rg8snorm"), (F::R16Snorm, "r16snorm"), (F::R8Snorm, "r8snorm"),
    (F::Rgba32i, "rgba32sint"), (F::Rgba16i, "rgba16sint"), (F::Rgba8i, "rgba8sint"), (F::R32i, "r32sint"),
    (F::Rg32i, "rg32sint"), (F::Rg16i, "rg16sint"), (F::Rg8i, "rg8sint"), (F::R16i, "r16sint"), (F::R8i, "r8sint"),
    (F::Rgba32ui, "rgba32uint"), (F::Rgba16ui, "rgba16uint"), (F::Rgba8ui, "rgba8uint"), (F::R32ui, "r32uint"),
    (F::Rgb10a2ui, "rgb10a2uint"), (F::Rg32ui, "rg32uint"), (F::Rg16ui, "rg16uint"), (F::Rg8ui, "rg8uint"),
    (F::R16ui, "r16uint"), (F::R8ui, "r8uint"),
];

/// Something that needs a group and a binding.
struct Claim {
    /// Where it goes if nothing else is there.
    wanted: Descriptor,
    what: Placed,
    /// `None` for the buffer of built-ins.
    global: Option<Global>,
    given: Option<Descriptor>,
}

impl Printer<'_> {
    pub(super) fn resources(&mut self) {
        let mut claims = self.claims();
        if let Err(error) = self.assign_places(&mut claims) {
            return self.fail(error);
        }
        for Claim { global, given, .. } in claims {
            let Descriptor { set, binding } = given.unwrap_or(BUILT_INS);
            self.put("@group(");
            self.page().number(set);
            self.put(") @binding(");
            self.page().number(binding);
            self.put(") var");
            let mut resource = match global {
                Some(global) => self.declare_resource(global),
                None => self.declare_supplied(),
            };
            resource.slot = Some(Slot::new(Some(set), binding));
            self.state.bindings.resources.push(resource);
        }
    }

    fn claims(&mut self) -> Vec<Claim> {
        let mut claims = Vec::new();
        for global in self.module.globals.keys() {
            let (wanted, what) = match (self.module.global_class(global), Descriptor::of(self.module, global)) {
                _ if !self.is_mentioned(global) => continue,
                (StorageClass::PushConstant, _) => (PUSH_CONSTANTS, Placed::PushConstants),
                (StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::UniformConstant, descriptor) => {
                    let Some(descriptor) = descriptor else {
                        self.page().offset = self.module.globals[global].offset;
                        self.refuse("a resource that has no binding, such as a descriptor heap");
                        continue;
                    };
                    let is_sampler = self.module.kind(self.module.contents(global)) == TypeKind::Sampler;
                    (descriptor, if is_sampler { Placed::Sampler(descriptor) } else { Placed::Resource(descriptor) })
                }
                _ => continue,
            };
            claims.push(Claim { wanted, what, global: Some(global), given: None });
        }
        if !self.state.bindings.built_ins.is_empty() {
            claims.push(Claim { wanted: BUILT_INS, what: Placed::BuiltIns, global: None, given: None });
        }
        claims.sort_by_key(|it| (it.wanted, !matches!(it.what, Placed::Resource(_)), it.global));
        claims
    }

    fn assign_places(&self, claims: &mut [Claim]) -> Result<(), Error> {
        let mut chosen: FxHashMap<_, _> = self
            .options
            .placements
            .iter()
            .map(|it| (it.what, Descriptor { set: it.group, binding: it.binding }))
            .collect();
        let mut taken = FxHashSet::default();
        for claim in claims.iter_mut() {
            claim.given = chosen.remove(&claim.what);
            if let Some(Descriptor { set, binding }) = claim.given.filter(|&it| !taken.insert(it)) {
                return Err(Error::usage(format!("two resources are placed at group {set}, binding {binding}")));
            }
        }
        for claim in claims.iter_mut().filter(|it| it.given.is_none()) {
            claim.given = taken.insert(claim.wanted).then_some(claim.wanted);
        }
        if claims.iter().any(|it| it.given.is_none()) {
            // Another stage may use what this one does not.
            taken.extend(self.module.globals.keys().filter_map(|it| Descriptor::of(self.module, it)));
        }
        // For each group and remainder, where the latest search ended.
        let mut latest = FxHashMap::default();
        for claim in claims.iter_mut() {
            let Descriptor { set, binding } = *claim.given.get_or_insert_with(|| {
                let (set, first) = (claim.wanted.set, claim.wanted.binding);
                let binding = latest.entry((set, first % STEP)).or_insert(first);
                *binding = first.max(*binding);
                while !taken.insert(Descriptor { set, binding: *binding }) && *binding <= i32::MAX as u32 {
                    *binding += STEP;
                }
                Descriptor { set, binding: *binding }
            });
            if set.max(binding) > i32::MAX as u32 {
                return Err(super::refusal("a group or binding above 2,147,483,647"));
            }
        }
        Ok(())
    }

    /// Writes what follows `var`.
    fn declare_resource(&mut self, global: Global) -> Resource {
        let (ty, kind) = (self.module.contents(global), ResourceKind::of(self.module, global));
        self.page().offset = self.module.globals[global].offset;
        let is_buffer = self.module.as_struct(ty).is_some();
        let space = match kind {
            _ if !is_buffer => "",
            Some(ResourceKind::StorageBuffer) if self.is_writable(global) => "<storage, read_write>",
            Some(ResourceKind::StorageBuffer) => "<storage, read>",
            _ => "<uniform>",
        };
        self.put(space);
        self.put(" ");
        self.global_name(global);
        self.put(": ");
        let start = self.page().bytes.len();
        let compares = self.state.facts.comparing.contains(&global);
        match self.module.kind(ty) {
            TypeKind::Struct(_) => self.buffer_type(global),
            TypeKind::Sampler => self.put(if compares { "sampler_comparison" } else { "sampler" }),
            TypeKind::Image(image) => self.texture_type(global, image, compares),
            TypeKind::Array { .. } => self.refuse("arrays of buffers, textures or samplers"),
            _ => self.refuse(format_args!("a resource of type {}", self.module.type_name(ty))),
        }
        if self.stage == Stage::Vertex && self.state.facts.usage.of(global).is_written {
            self.refuse("a vertex shader that writes to a buffer or an image");
        }
        let spelled =
            if is_buffer { space.trim_matches(['<', '>']).as_bytes() } else { &self.state.out.bytes[start..] };
        let declared_as = Some(String::from_utf8_lossy(spelled).into_owned());
        self.put(";\n");
        let name = self.state.symbols.global_name(global);
        let mut resource = Resource::of(self.module, global, kind.unwrap_or(ResourceKind::UniformBuffer), name);
        resource.declared_as = declared_as;
        resource
    }

    fn buffer_type(&mut self, global: Global) {
        if !self.state.facts.layouts.fits(self.module, global) {
            self.refuse("a buffer with this layout");
        }
        if self.state.facts.usage.of(global).is_written && self.decorated_members(global, Decoration::Coherent) > 0 {
            self.warn("WGSL has no coherent buffers: only atomics are sure to reach other workgroups");
        }
        self.type_name(self.module.contents(global));
    }

    /// How many members of a buffer have a decoration, by themselves or by their variable.
    fn decorated_members(&self, global: Global, kind: Decoration) -> usize {
        let on_variable = self.module.has_decoration(self.module.globals[global].decorations, kind);
        let members = self.module.members(self.module.contents(global)).iter();
        members.filter(|it| on_variable || self.module.has_decoration(it.decorations, kind)).count()
    }

    /// It goes by the declaration, so that shaders can share a layout. A vertex shader can only have read-only buffers.
    fn is_writable(&self, buffer: Global) -> bool {
        let members = self.module.members(self.module.contents(buffer)).len();
        self.state.facts.usage.of(buffer).is_written
            || self.stage != Stage::Vertex && self.decorated_members(buffer, Decoration::NonWritable) < members
    }

    /// Whether WGSL takes what is read from a global to be the same for a whole workgroup.
    pub(super) fn is_uniform(&self, global: Global) -> bool {
        match self.module.global_class(global) {
            StorageClass::Uniform | StorageClass::StorageBuffer => {
                !is_storage_buffer(self.module, global) || !self.is_writable(global)
            }
            StorageClass::PushConstant | StorageClass::UniformConstant => true,
            _ => self.state.passed.contains(global),
        }
    }

    fn texture_type(&mut self, global: Global, image: ImageType, compares: bool) {
        let shape = match (image.dim, image.arrayed, image.multisampled) {
            (Dim::Dim2D, false, true) if !image.storage => "multisampled_2d",
            (Dim::Dim1D, false, false) if !compares => "1d",
            (Dim::Dim2D, false, false) => "2d",
            (Dim::Dim2D, true, false) => "2d_array",
            (Dim::Dim3D, false, false) if !compares => "3d",
            (Dim::Cube, false, false) if !image.storage => "cube",
            (Dim::Cube, true, false) if !image.storage => "cube_array",
            (Dim::Buffer, ..) => return self.refuse("texel buffers"),
            _ => "",
        };
        if shape.is_empty() || !matches!(image.texel, Type::F32 | Type::I32 | Type::U32) {
            return self.refuse_type_of(global);
        }
        self.put(match (image.storage, compares) {
            (true, _) => "texture_storage_",
            (_, true) => "texture_depth_",
            _ => "texture_",
        });
        self.put(shape);
        if image.storage {
            self.storage_parameters(global, image);
        } else if !compares {
            self.put("<");
            self.type_name(image.texel);
            self.put(">");
        }
    }

    fn refuse_type_of(&mut self, global: Global) {
        self.refuse(format_args!("the type {}", self.module.type_name(self.module.contents(global))));
    }

    fn storage_parameters(&mut self, global: Global, image: ImageType) {
        let Some(format) = Some(image.format).filter(|&it| it != F::Unknown).or(self.options.storage_format) else {
            let error = super::refusal("a storage image that has no format");
            return self.fail(error.with_help("state its format in the shader, or give one with --storage-format"));
        };
        let texel = |name: &str| match name.as_bytes() {
            [.., b'u', b'i', b'n', b't'] => Type::U32,
            [.., b's', b'i', b'n', b't'] => Type::I32,
            _ => Type::F32,
        };
        let Some(&(_, name)) = FORMATS.iter().find(|it| it.0 == format && texel(it.1) == image.texel) else {
            return self
                .refuse(format_args!("the format {format} for texels of {}", self.module.type_name(image.texel)));
        };
        // Few formats can be both read and written, so it goes by use.
        let used = self.state.facts.usage.of(global);
        let access = match (used.is_read, used.is_written) {
            (true, true) => ", read_write>",
            (false, true) => ", write>",
            _ => ", read>",
        };
        ["<", name, access].into_iter().for_each(|part| self.put(part));
    }
}
