//! Buffers, textures and samplers: their declarations, and their entries in the map.

use spirula_grammar::{Decoration, Dim, ExecutionModel as Stage, ImageFormat as F, StorageClass};
use spirula_ir::{Error, Global, ImageType, Module, Type, TypeKind};
use spirula_passes::legalize::is_storage_buffer;

use super::Printer;
use super::slots::MAX_ELEMENTS;
use crate::bindings::lazy::{Entry, ShortText};
use crate::bindings::{Descriptor, Resource, ResourceKind, Slot};
use crate::print::prelude::*;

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

/// How many members of a buffer have a decoration, by themselves or by their variable.
fn decorated_members(module: &Module, buffer: Global, kind: Decoration) -> usize {
    let on_variable = module.has_decoration(module.globals[buffer].decorations, kind);
    let members = module.members(module.contents(buffer)).iter();
    members.filter(|it| on_variable || module.has_decoration(it.decorations, kind)).count()
}

/// Whether a buffer is declared so.
pub(super) fn is_read_only(module: &Module, buffer: Global) -> bool {
    decorated_members(module, buffer, Decoration::NonWritable) == module.members(module.contents(buffer)).len()
}

impl Printer<'_> {
    pub(super) fn resources(&mut self) {
        for (global, Descriptor { set, binding }) in self.slots() {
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

    /// Writes what follows `var`.
    fn declare_resource(&mut self, global: Global) -> Resource {
        let (ty, kind) = (self.module.contents(global), ResourceKind::of(self.module, global));
        self.page().offset = self.module.globals[global].offset;
        let is_buffer = self.module.as_struct(ty).is_some();
        let space = match kind {
            Some(ResourceKind::StorageBuffer) if self.is_writable(global) => "storage, read_write",
            Some(ResourceKind::StorageBuffer) => "storage, read",
            _ => "uniform",
        };
        if is_buffer {
            self.put_all(["<", space, ">"]);
        }
        self.put(" ");
        self.global_name(global);
        self.put(": ");
        let start = self.page().bytes.len();
        let compares = self.state.facts.comparing.contains(&global);
        match self.module.kind(ty) {
            TypeKind::Struct(_) => self.buffer_type(global),
            TypeKind::Sampler => self.put(if compares { "sampler_comparison" } else { "sampler" }),
            TypeKind::Image(image) => self.texture_type(global, image, compares),
            TypeKind::Array { .. } => self.refuse_array(),
            _ => self.refuse(format_args!("a resource of type {}", self.module.type_name(ty))),
        }
        if self.stage == Stage::Vertex && self.state.usage.of(global).is_written {
            self.refuse("a vertex shader that writes to a buffer or an image");
        }
        let spelled = if is_buffer { space.as_bytes() } else { &self.state.out.bytes[start..] };
        let (declared_as, entry) =
            (ShortText::from_slice(spelled), Entry::Resource(self.state.bindings.resources.len() as u32));
        self.state.out.list(entry, self.state.symbols.listed_name(global), declared_as);
        self.put(";\n");
        let mut resource =
            Resource::of(self.module, global, kind.unwrap_or(ResourceKind::UniformBuffer), String::new());
        resource.element = self.state.facts.element(global);
        resource
    }

    fn buffer_type(&mut self, global: Global) {
        if !self.state.facts.layouts.fits(self.module, global) {
            self.refuse("a buffer with this layout");
        }
        let is_written = self.state.usage.of(global).is_written;
        if is_written && !is_storage_buffer(self.module, global) {
            self.fail(Error::invalid("a uniform buffer cannot be written"));
        }
        if is_written && decorated_members(self.module, global, Decoration::Coherent) > 0 {
            self.warn("WGSL has no coherent buffers: only atomics are sure to reach other workgroups");
        }
        self.type_name(self.module.contents(global));
    }

    /// It goes by the declaration, so that shaders can share a layout. A vertex shader can only have read-only buffers.
    fn is_writable(&self, buffer: Global) -> bool {
        self.state.usage.of(buffer).is_written
            || self.stage != Stage::Vertex
                && (!is_read_only(self.module, buffer) || self.state.facts.writable_hosts.contains(&buffer))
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

    pub(super) fn refuse_array(&mut self) {
        self.refuse(format_args!("an array of resources, unless it has at most {MAX_ELEMENTS} and is only indexed"));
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
        let used = self.state.usage.of(global);
        let access = match (used.is_read, used.is_written) {
            (true, true) => ", read_write>",
            (false, true) => ", write>",
            _ => ", read>",
        };
        self.put_all(["<", name, access]);
    }
}
