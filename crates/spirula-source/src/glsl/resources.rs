//! Images, samplers and acceleration structures, and how any resource is bound.

use spirula_grammar::{Decoration as D, Dim, ImageFormat};
use spirula_ir::{Decorations, Global};

use super::Printer;
use super::declarations::Qualifier;
use super::features as f;
use super::symbols::Usage;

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
    pub(super) fn binding(&mut self, decorations: Decorations) -> [Qualifier<'static>; 3] {
        let is_heap = self.module.built_in(decorations).is_some();
        self.require_if(is_heap, f::DESCRIPTOR_HEAP);
        let number = |word, kind| Qualifier::Number(word, self.module.decoration_number(decorations, kind));
        [
            number("set", D::DescriptorSet),
            number("binding", D::Binding),
            Qualifier::Word(if is_heap { "descriptor_heap" } else { "" }),
        ]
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
                qualifiers |= super::blocks::WRITE_ONLY;
            }
        }
        let attachment =
            Qualifier::Number("input_attachment_index", module.decoration_number(decorations, D::InputAttachmentIndex));
        let variants = [
            (false, usage.contains(Usage::NOT_COMPARED) || !usage.contains(Usage::COMPARED)),
            (true, usage.contains(Usage::COMPARED)),
        ];
        for (compared, _) in variants.into_iter().filter(|variant| variant.1) {
            let binding = self.binding(decorations);
            self.layout([attachment].into_iter().chain(binding).chain([Qualifier::Word(format)]));
            self.put("uniform ");
            self.write_memory_qualifiers(qualifiers);
            self.handle_name(ty, compared);
            self.put(" ");
            self.name(self.sampler_name(global, compared));
            self.descriptor_dimensions(ty);
            self.put(";\n");
        }
    }
}
