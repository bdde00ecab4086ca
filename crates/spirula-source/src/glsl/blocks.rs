//! Uniform, storage and push constant blocks, and the blocks behind device addresses.

use std::ops::Range;

use spirula_grammar::{Decoration as D, StorageClass};
use spirula_ir::{Decorations, Global, Layouter, Module, Packing, Type};
use spirula_passes::legalize::{BlockFit, Fitter, MemberFit, is_storage_buffer};

use super::Printer;
use super::declarations::Qualifier;
use super::features as f;
use super::ray_tracing::is_nvidia_ray_tracing;
use super::symbols::Usage;
use crate::names::Name;
use crate::print::prelude::*;

const UNIFORM_PACKINGS: [Packing; 3] = [Packing::Std140, Packing::Std430, Packing::Scalar];
const STORAGE_PACKINGS: [Packing; 3] = [Packing::Std430, Packing::Std140, Packing::Scalar];

const MEMORY_QUALIFIERS: [(D, &str); 5] = [
    (D::Coherent, "coherent "),
    (D::Volatile, "volatile "),
    (D::Restrict, "restrict "),
    (D::NonWritable, "readonly "),
    (D::NonReadable, "writeonly "),
];

/// One bit for each of [`MEMORY_QUALIFIERS`].
type MemoryQualifiers = u8;

pub(super) const READ_ONLY: MemoryQualifiers = 1 << 3;
pub(super) const WRITE_ONLY: MemoryQualifiers = 1 << 4;

/// The members in the order of their offsets, each with the gap before it.
type Gaps = Vec<(usize, Range<u32>)>;

/// How OpenGL can declare a buffer, if it can: with members in order, and gaps of whole words.
pub(super) fn open_gl_fit(module: &Module, global: Global, fitter: &mut Fitter) -> Option<(BlockFit, Gaps)> {
    let block = module.innermost_element(module.contents(global));
    let packings = if is_storage_buffer(module, global) { &STORAGE_PACKINGS[..2] } else { &UNIFORM_PACKINGS[..1] };
    packings.iter().find_map(|&packing| {
        let fit = fitter.block(module, block, &[packing])?;
        let gaps = fit.gaps(module, block)?;
        gaps.iter().all(|(_, gap)| gap.is_empty() || gap.start % 4 == 0 && gap.end % 4 == 0).then_some((fit, gaps))
    })
}

impl Printer<'_> {
    pub(super) fn declare_buffer(&mut self, global: Global, class: StorageClass) {
        let module = self.module;
        let (decorations, block) =
            (module.globals[global].decorations, module.innermost_element(module.contents(global)));
        if module.as_struct(block).is_none() {
            return self.refuse("a buffer that is not a struct");
        }
        self.map_resource((global, false), self.block_name(global));
        let is_storage = is_storage_buffer(module, global);
        if self.profile.is_open_gl() {
            return self.declare_open_gl_buffer(global, block, is_storage);
        }
        let is_uniform = class == StorageClass::Uniform && !is_storage;
        let Some(fit) =
            self.state.fitter.block(module, block, if is_uniform { &UNIFORM_PACKINGS } else { &STORAGE_PACKINGS })
        else {
            return self.refuse(format_args!("the layout of the buffer {}", module.type_name(block)));
        };
        let packing = self.packing_name(fit.packing, is_uniform);
        let binding = self.binding((global, false));
        let role = match class {
            StorageClass::PushConstant => "push_constant",
            StorageClass::ShaderRecordBufferKHR if is_nvidia_ray_tracing(module) => "shaderRecordNV",
            StorageClass::ShaderRecordBufferKHR => "shaderRecordEXT",
            _ => "",
        };
        self.layout(binding.into_iter().chain([role, packing].map(Qualifier::Word)));
        let usage = self.state.symbols.globals[global.index()].usage;
        let shared = if is_storage { self.block_qualifiers(block, decorations, usage) } else { MemoryQualifiers::MAX };
        self.put(if is_storage { "buffer " } else { "uniform " });
        self.block(global, block, is_storage, |this, index| {
            this.member_qualifiers(block, index, fit.members[index], shared)
        });
    }

    fn declare_open_gl_buffer(&mut self, global: Global, block: Type, is_storage: bool) {
        let (module, symbol) = (self.module, self.state.symbols.globals[global.index()]);
        self.require_if(is_storage, f::STORAGE_BUFFERS);

        let Some((fit, gaps)) = open_gl_fit(module, global, &mut self.state.fitter) else {
            // A member's type may be the better reason.
            self.members(block, None, true, |_, _| {});
            return self.refuse(format_args!("the layout of the buffer {}", module.type_name(block)));
        };
        let (binding, packing) = (self.binding((global, false)), self.packing_name(fit.packing, !is_storage));
        self.layout(binding.into_iter().chain([Qualifier::Word(packing)]));
        let shared = if is_storage {
            self.block_qualifiers(block, module.globals[global].decorations, symbol.usage)
        } else {
            MemoryQualifiers::MAX
        };
        self.put(if is_storage { "buffer " } else { "uniform " });
        self.name(self.block_name(global));
        self.state.out.open();
        self.put(if gaps.is_empty() { "    int empty;\n" } else { "" });
        for (position, (index, gap)) in gaps.iter().enumerate() {
            let offset = (!gap.is_empty() && self.profile.has(f::MEMBER_OFFSETS)).then_some(gap.end);
            if offset.is_none() {
                self.padding(gap.clone());
            }
            self.state.out.indent();
            let mut member = fit.members[*index];
            member.offset = offset;
            // Mesa takes these two promises of one member for the whole block's.
            self.member_qualifiers(block, *index, member, shared | READ_ONLY | WRITE_ONLY);
            self.declare_member(block, *index, None, is_storage && position + 1 == gaps.len());
        }
        self.put("} ");
        self.state.out.depth -= 1;
        self.name(symbol.name);
        self.descriptor_dimensions(module.contents(global));
        self.put(";\n");
    }

    /// Members that fill a gap under both `std140` and `std430`. Each is named after its offset.
    fn padding(&mut self, mut gap: Range<u32>) {
        while !gap.is_empty() {
            let rows = if gap.start.is_multiple_of(16) { (gap.end - gap.start) / 16 } else { 0 };
            self.put(if rows > 0 { "    vec4 " } else { "    float " });
            self.name(Name::Made(Some(b'p'), gap.start));
            if rows > 1 {
                self.put(&format!("[{rows}]"));
            }
            self.put(";\n");
            gap.start += (16 * rows).max(4);
        }
    }

    /// Everything from a block's name on.
    pub(super) fn block(
        &mut self,
        global: Global,
        block: Type,
        may_end_open: bool,
        qualify: impl FnMut(&mut Self, usize),
    ) {
        let (ty, symbol) = (self.module.contents(global), self.state.symbols.globals[global.index()]);
        self.name(self.block_name(global));
        self.members(block, symbol.bare_members, may_end_open, qualify);
        if symbol.bare_members.is_none() {
            self.put(" ");
            self.name(symbol.name);
            if matches!(self.module.global_class(global), StorageClass::Input | StorageClass::Output) {
                self.interface_dimensions(global)
            } else {
                self.descriptor_dimensions(ty)
            }
        }
        self.put(";\n");
    }

    pub(super) fn descriptor_dimensions(&mut self, ty: Type) {
        if matches!(self.module.kind(ty), spirula_ir::TypeKind::Array { length: None, .. }) {
            self.require(f::NON_UNIFORM);
        }
        self.open_dimensions(ty);
    }

    fn packing_name(&mut self, packing: Packing, is_uniform: bool) -> &'static str {
        if packing == Packing::Scalar || packing == Packing::Std430 && is_uniform {
            self.require(f::SCALAR_LAYOUT);
        }
        match packing {
            Packing::Std140 => "std140",
            Packing::Std430 => "std430",
            Packing::Scalar => "scalar",
        }
    }

    pub(super) fn memory_qualifiers(&self, decorations: Decorations, usage: Usage) -> MemoryQualifiers {
        let mut qualifiers = u8::from(usage.contains(Usage::COHERENT)) | u8::from(usage.contains(Usage::VOLATILE)) << 1;
        for decorated in self.module.decorations(decorations) {
            qualifiers |= MEMORY_QUALIFIERS.iter().position(|it| it.0 == decorated.kind).map_or(0, |bit| 1 << bit);
        }
        qualifiers
    }

    pub(super) fn write_memory_qualifiers(&mut self, qualifiers: MemoryQualifiers) {
        MEMORY_QUALIFIERS
            .iter()
            .enumerate()
            .filter(|(bit, _)| qualifiers >> bit & 1 != 0)
            .for_each(|(_, it)| self.put(it.1));
    }

    /// Writes and returns the qualifiers of the variable, and those that all its members have.
    fn block_qualifiers(&mut self, block: Type, decorations: Decorations, usage: Usage) -> MemoryQualifiers {
        let members =
            self.module.members(block).iter().map(|member| self.memory_qualifiers(member.decorations, Usage::empty()));
        let shared = members.reduce(|a, b| a & b).unwrap_or(0) | self.memory_qualifiers(decorations, usage);
        self.write_memory_qualifiers(shared);
        shared
    }

    fn member_qualifiers(&mut self, block: Type, index: usize, fit: MemberFit, shared: MemoryQualifiers) {
        let decorations = self.module.members(block)[index].decorations;
        self.check_variable_decorations(decorations);
        self.layout([
            Qualifier::Number("offset", fit.offset),
            Qualifier::Word(if fit.row_major { "row_major" } else { "" }),
        ]);
        self.write_memory_qualifiers(self.memory_qualifiers(decorations, Usage::empty()) & !shared);
    }

    pub(super) fn announce_reference(&mut self, pointee: Type) {
        self.put("layout(buffer_reference) buffer ");
        self.reference_name(pointee);
        self.put(";\n");
    }

    pub(super) fn declare_reference(&mut self, pointee: Type) {
        let module = self.module;
        self.state.out.offset = module.type_offset(pointee);
        let (is_struct, fitter) = (module.as_struct(pointee).is_some(), &mut self.state.fitter);
        let fit = if is_struct {
            fitter.block(module, pointee, &STORAGE_PACKINGS)
        } else {
            fitter.sole_member(module, pointee, &STORAGE_PACKINGS)
        };
        let Some(fit) = fit else {
            return self.refuse(format_args!("the layout of {} behind a device address", module.type_name(pointee)));
        };
        // Only this much is certain of every address, and GLSL would assume 16.
        let align =
            Layouter::new(Packing::Scalar).extent(module, pointee, false).map_or(1, |extent| extent.align as u32);
        let packing = self.packing_name(fit.packing, false);
        self.layout([
            Qualifier::Word("buffer_reference"),
            Qualifier::Number("buffer_reference_align", Some(align)),
            Qualifier::Word(packing),
        ]);
        let shared = self.block_qualifiers(
            pointee,
            Decorations::NONE,
            self.state.symbols.types[pointee.index()].reference_usage,
        );
        self.put("buffer ");
        self.reference_name(pointee);
        if is_struct {
            self.members(pointee, None, true, |this, index| {
                this.member_qualifiers(pointee, index, fit.members[index], shared)
            });
        } else {
            self.put(" {\n    ");
            self.element_name(pointee);
            self.put(" value");
            self.open_dimensions(pointee);
            self.put(";\n}");
        }
        self.put(";\n");
    }
}
