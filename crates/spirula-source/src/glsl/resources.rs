//! Images, samplers and acceleration structures, and how any resource is bound.

use spirula_grammar::{Decoration as D, Dim, ImageFormat};
use spirula_ir::Global;

use super::Printer;
use super::blocks::{READ_ONLY, WRITE_ONLY};
use super::declarations::Qualifier;
use super::features as f;
use super::slots::Declaration;
use super::symbols::Usage;
use crate::print::prelude::*;

/// The format qualifiers, by the value of their `ImageFormat`.
const FORMATS: [&str; 42] = [
    "",
    "rgba32f",
    "rgba16f",
    "r32f",
    "rgba8",
    "rgba8_snorm",
    "rg32f",
    "rg16f",
    "r11f_g11f_b10f",
    "r16f",
    "rgba16",
    "rgb10_a2",
    "rg16",
    "rg8",
    "r16",
    "r8",
    "rgba16_snorm",
    "rg16_snorm",
    "rg8_snorm",
    "r16_snorm",
    "r8_snorm",
    "rgba32i",
    "rgba16i",
    "rgba8i",
    "r32i",
    "rg32i",
    "rg16i",
    "rg8i",
    "r16i",
    "r8i",
    "rgba32ui",
    "rgba16ui",
    "rgba8ui",
    "r32ui",
    "rgb10_a2ui",
    "rg32ui",
    "rg16ui",
    "rg8ui",
    "r16ui",
    "r8ui",
    "r64ui",
    "r64i",
];

impl Printer<'_> {
    /// A set and binding, or a place in a descriptor heap.
    pub(super) fn binding(&mut self, declaration: Declaration) -> [Qualifier<'static>; 3] {
        let decorations = self.module.globals[declaration.0].decorations;
        let is_heap = self.module.built_in(decorations).is_some();
        self.require_if(is_heap, f::DESCRIPTOR_HEAP);
        if self.profile.is_open_gl() {
            let slot = self.state.symbols.slots.get(&declaration).copied().filter(|_| self.profile.has(f::BINDINGS));
            return [Qualifier::Number("binding", slot), Qualifier::Word(""), Qualifier::Word("")];
        }
        let number = |word, kind| Qualifier::Number(word, self.module.decoration_number(decorations, kind));
        [
            number("set", D::DescriptorSet),
            number("binding", D::Binding),
            Qualifier::Word(if is_heap { "descriptor_heap" } else { "" }),
        ]
    }

    /// OpenGL ES reads and writes an image in the same shader only if it has one 32-bit component.
    fn es_image_qualifiers(&mut self, format: &str, stated: u8, usage: Usage) -> u8 {
        let is_single = matches!(format, "r32f" | "r32i" | "r32ui");
        let is_basic = is_single || format.starts_with("rgba") && !matches!(format, "rgba16" | "rgba16_snorm");
        self.require_if(
            format.is_empty() || !is_single && usage.contains(Usage::READ | Usage::WRITTEN),
            f::GENERAL_IMAGES,
        );
        self.require_if(!is_basic, f::MORE_IMAGE_FORMATS);
        match usage.contains(Usage::WRITTEN) {
            _ if is_single || stated & (READ_ONLY | WRITE_ONLY) != 0 => 0,
            true => WRITE_ONLY,
            false => READ_ONLY,
        }
    }

    pub(super) fn declare_handle(&mut self, global: Global) {
        let module = self.module;
        let (decorations, ty) = (module.globals[global].decorations, module.contents(global));
        if !module.is_handle(ty) {
            return self.refuse("a uniform that is neither in a block nor an image or sampler");
        }
        let usage = self.state.symbols.globals[global.index()].usage;
        let storage = module
            .as_image(module.innermost_element(ty))
            .filter(|image| image.storage && image.dim != Dim::SubpassData);
        let format = storage.map_or("", |image| FORMATS.get(image.format.0 as usize).copied().unwrap_or(""));
        let mut qualifiers = storage.map_or(0, |_| self.memory_qualifiers(decorations, usage));
        if storage.is_some_and(|image| image.format == ImageFormat::Unknown) {
            if usage.contains(Usage::READ) || module.has_decoration(decorations, D::NonWritable) {
                self.require(f::UNFORMATTED_READS);
            } else {
                qualifiers |= WRITE_ONLY;
            }
        }
        if storage.is_some() && self.profile.is_es() {
            qualifiers |= self.es_image_qualifiers(format, qualifiers, usage);
        }
        let attachment =
            module.decoration_number(decorations, D::InputAttachmentIndex).filter(|_| !self.profile.is_open_gl());
        let attachment = Qualifier::Number("input_attachment_index", attachment);
        for compared in usage.variants() {
            self.map_resource((global, compared), self.sampler_name(global, compared));
            let binding = self.binding((global, compared));
            self.layout([attachment].into_iter().chain(binding).chain([Qualifier::Word(format)]));
            self.put("uniform ");
            self.write_memory_qualifiers(qualifiers);
            self.decorated_precision(decorations, ty);
            self.handle_name(ty, compared);
            self.put(" ");
            self.name(self.sampler_name(global, compared));
            self.descriptor_dimensions(ty);
            self.put(";\n");
        }
    }
}
