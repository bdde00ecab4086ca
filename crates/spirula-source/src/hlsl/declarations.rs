//! Structs, constants and globals, and the whole text in order.

use smallvec::SmallVec;
use spirula_directx::shader::Bound;
use spirula_grammar::{ExecutionModel as Stage, StorageClass as S};
use spirula_ir::{Global, Operand, Type, TypeKind};

use super::signatures::{Group, Signatures};
use super::{Printer, rays};
use crate::bindings::lazy::{Entry, ShortText};
use crate::print::made;
use crate::print::prelude::*;

/// What Direct3D gives a thread group, and a mesh shader's.
const SHARED_BYTES: [u64; 2] = [32 << 10, 28 << 10];

impl Printer<'_> {
    pub(super) fn assemble(&mut self) {
        let mut all = self.signatures();
        let functions = 0..self.state.out.bytes.len();
        self.main(&mut all);
        let main = functions.end..self.state.out.bytes.len();
        self.state.out.depth = 0;
        self.declare_interface(&all);
        let interface = main.end..self.state.out.bytes.len();
        let declarations = self.declarations();
        let pieces = self.state.out.turn(self.state.helpers.text.len() + 64);
        self.state.out.offset = self.entry.offset;
        let (stage, model) = self.profile();
        self.require(model, format_args!("the stage {}", self.entry.stage));
        let mut profile = String::with_capacity(8) + stage;
        profile.extend([b'_', b'0' + self.state.model.0 / 10, b'_', b'0' + self.state.model.0 % 10].map(char::from));
        let flag = if self.state.has_16_bits { " -enable-16bit-types" } else { "" };
        let (compiler, entry) = (
            if self.state.model.0 < 60 { "fxc" } else { "dxc -HV 2021" },
            if stage == "lib" { "" } else { " -E main" },
        );
        self.put_all(["// ", compiler, " -T ", &profile, entry, flag, "\n\n"]);
        self.state.bindings.profile = Some(profile);
        self.state.out.put(&self.state.helpers.text);
        declarations.into_iter().rev().for_each(|range| self.state.out.bytes.extend_from_slice(&pieces[range]));
        self.state.out.separate();
        [interface, functions, main]
            .into_iter()
            .for_each(|range| self.state.out.bytes.extend_from_slice(&pieces[range]));
        self.is_too_long();
        all.recycle();
    }

    fn open_struct(&mut self, name: &str) {
        self.put("struct ");
        self.put(name);
        self.state.out.open();
    }

    fn declare_interface(&mut self, all: &Signatures) {
        self.declare_supplied();
        let structs = [
            (Group::Input, "StageInput"),
            (Group::Output, "StageOutput"),
            (Group::Patch, "StagePatch"),
            (Group::Primitive, "StagePrimitive"),
        ];
        for (group, name) in structs.into_iter().filter(|it| all.has(it.0)) {
            self.open_struct(name);
            for element in all.group(group) {
                self.state.out.indent();
                self.element(element);
                self.put(";\n");
            }
            self.close(";\n\n");
        }
        match self.entry.stage {
            Stage::Geometry => self.define_emit_vertex(all),
            Stage::MeshEXT => self.line("static uint3 stage_counts;\ngroupshared uint2 spirula_counts;\n"),
            Stage::TaskEXT => self.line("static uint3 stage_counts;\n"),
            _ => {}
        }
    }

    /// Where each stands in the text. The last comes first, since each mentions only those before it.
    fn declarations(&mut self) -> SmallVec<[std::ops::Range<usize>; 32]> {
        let mut texts = SmallVec::new();
        for &declaration in self.module.declarations().iter().rev() {
            let (symbols, start) = (&self.state.symbols, self.state.out.bytes.len());
            match declaration {
                Operand::Type(ty) if self.state.needs.layouts.contains(&ty) => self.declare_layout(ty),
                Operand::Type(ty) if symbols.types[ty.index()].is_mentioned => self.declare_type(ty),
                Operand::Constant(constant) if symbols.constants[constant.index()].is_mentioned => {
                    self.declare_constant(constant)
                }
                Operand::Global(global) if let Some(index) = self.resources.index_of(global) => {
                    self.declare_resource(global, index)
                }
                Operand::Global(global) if symbols.globals[global.index()].is_mentioned => {
                    self.declare_variable(global)
                }
                _ => continue,
            }
            if self.is_too_long() {
                break;
            }
            texts.push(start..self.state.out.bytes.len());
        }
        texts
    }

    fn declare_layout(&mut self, ty: Type) {
        self.declare_struct(ty, true);
        if self.state.symbols.types[ty.index()].is_mentioned {
            self.declare_type(ty);
        }
    }

    fn declare_type(&mut self, ty: Type) {
        self.state.out.offset = self.module.type_offset(ty);
        if self.module.as_struct(ty).is_some() {
            let is_laid_out = self.state.packer.fits(ty) && !self.has_layout(ty);
            self.declare_struct(ty, is_laid_out);
        } else {
            self.put("typedef ");
            self.declarator(ty, |this| this.aggregate_name(ty));
            self.put(";\n");
        }
        if self.state.needs.constructed.contains(&ty) || self.state.needs.selected.contains(&ty) {
            self.define_functions(ty);
        }
    }

    /// What stands in for an aggregate's constructor, and for `?:` on it.
    fn define_functions(&mut self, ty: Type) {
        let name = self.spelled(|this| this.aggregate_name(ty));
        if self.state.needs.constructed.contains(&ty) {
            let count = self.module.part_count(ty).unwrap_or(0) as usize;
            self.put_all([&name, " spirula_make_", &name, "("]);
            self.commas(0..count, |this, index| {
                this.variable(this.module.part_type(ty, Some(index as u32)).unwrap_or(Type::VOID), made(b'p', index))
            });
            self.put_all([") {\n    ", &name, " spirula_whole = "]);
            self.initializer(ty, count, |this, index| this.name(made(b'p', index)));
            self.put(";\n    return spirula_whole;\n}\n\n");
        }
        if self.state.needs.selected.contains(&ty) {
            self.put(&format!("{name} spirula_select_{name}(bool _p0, {name} _p1, {name} _p2) {{\n    if (_p0) return _p1;\n    return _p2;\n}}\n\n"));
        }
    }

    fn declare_struct(&mut self, ty: Type, is_laid_out: bool) {
        let members = self.module.members(ty);
        self.put("struct ");
        if is_laid_out {
            self.layout_name(ty)
        } else {
            self.aggregate_name(ty)
        }
        self.state.out.open();
        if members.is_empty() {
            self.line("int spirula_unused;");
        }
        for (index, member) in members.iter().enumerate() {
            let padding = self.state.packer.padding(self.module, ty, index);
            if padding != [0; 3] {
                self.declare_padding(index, padding);
            }
            self.state.out.indent();
            let element = self.module.innermost_element(member.ty);
            match (self.module.kind(element), member.matrix) {
                // The module's columns are HLSL's rows.
                (TypeKind::Matrix { .. }, Some(layout)) if is_laid_out => {
                    self.put(if layout.row_major { "column_major " } else { "row_major " });
                    self.type_name(element);
                }
                (TypeKind::Struct(_), _) if is_laid_out => self.layout_name(element),
                _ => self.type_name(element),
            }
            self.put(" ");
            self.member_name(ty, index);
            self.dimensions(member.ty, false);
            self.put(";\n");
        }
        self.close(";\n\n");
    }

    fn declare_padding(&mut self, index: usize, [before, rows, after]: [u32; 3]) {
        (0..before).for_each(|word| self.line(format_args!("uint spirula_pad{index}_{word};")));
        (rows > 0).then(|| self.line(format_args!("uint4 spirula_pad{index}[{rows}];")));
        (before..before + after).for_each(|word| self.line(format_args!("uint spirula_pad{index}_{word};")));
    }

    fn declare_resource(&mut self, global: Global, index: usize) {
        let (first, Bound { binding, .. }) = &self.resources.declarations[index];
        if *first != global {
            return;
        }
        let contents = self.module.contents(global);
        let (handle, class) = (&binding.resource.handle, binding.resource.handle.class());
        self.state.out.offset = self.module.globals[global].offset;
        if let Some(image) = self.module.as_image(self.module.innermost_element(contents)) {
            self.require_width(self.shape(image.texel));
            self.require(
                if handle.is_writeable() && image.multisampled { 67 } else { 51 },
                "writing to a multisampled texture",
            );
        }
        if class == spirula_directx::Class::CBuffer {
            self.put("ConstantBuffer<");
            self.layout_name(self.module.innermost_element(contents));
            self.put(">");
        } else {
            self.put(&binding.resource.hlsl(""));
        }
        self.put(" ");
        self.name(self.state.symbols.globals[global.index()].name);
        self.dimensions(contents, true);
        self.register(class.letter(), binding.register, binding.space);
        self.put(";\n");
        if let Some(resource) = self.resources.listed(self.module, index, String::new()) {
            let entry = Entry::Resource(self.state.bindings.resources.len() as u32);
            self.state.out.list(entry, self.state.symbols.listed_name(global), ShortText::new());
            self.state.bindings.resources.push(resource);
        }
    }

    pub(super) fn register(&mut self, letter: char, register: u32, space: u32) {
        self.put(" : register(");
        self.state.out.char(letter);
        self.state.out.number(register);
        self.put(", space");
        self.state.out.number(space);
        self.put(")");
    }

    fn declare_variable(&mut self, global: Global) {
        let (data, contents, class) =
            (&self.module.globals[global], self.module.contents(global), self.module.global_class(global));
        self.state.out.offset = data.offset;
        let (is_passed, is_wrapped) =
            (self.state.needs.passed.contains(&global), rays::is_wrapped(self.module, global));
        if is_wrapped {
            self.put("struct ");
            self.name(made(b'W', global.index()));
            self.put(" { ");
            self.declarator(contents, |this| this.put("value"));
            self.put("; };\n");
        }
        match class {
            _ if is_passed => return,
            S::Workgroup if self.module.is_block(contents) => self.refuse("workgroup memory with an explicit layout"),
            S::Workgroup | S::TaskPayloadWorkgroupEXT => self.share(contents),
            S::Output if self.entry.stage == Stage::MeshEXT => self.share(contents),
            S::Input | S::Output | S::Private | S::RayPayloadKHR | S::CallableDataKHR | S::HitAttributeKHR => {
                self.put("static ")
            }
            _ => self.refuse(format_args!("this variable in the storage class {class}")),
        }
        if is_wrapped {
            self.payload_declarator(global)
        } else {
            self.declarator(contents, |this| {
                this.global_name(global);
                (0..this.extra_dimensions(global)).for_each(|_| this.put("[1]"));
            })
        }
        if let Some(value) = data.initializer.filter(|_| class == S::Private) {
            self.put(" = ");
            self.spell_out(value);
        }
        self.put(";\n");
    }

    fn share(&mut self, ty: Type) {
        self.put("groupshared ");
        let size = self.shared_size(ty);
        self.state.shared_bytes = self.state.shared_bytes.saturating_add(size);
        if self.state.shared_bytes > SHARED_BYTES[usize::from(self.entry.stage == Stage::MeshEXT)] {
            self.warn("the shader declares more group-shared memory than Direct3D has, so it only compiles if it leaves some unused");
        }
    }

    /// Without padding. Types are shallow, and each struct is measured once.
    fn shared_size(&mut self, ty: Type) -> u64 {
        if self.module.as_struct(ty).is_none() {
            let part = self.module.part_type(ty, None).zip(self.module.part_count(ty));
            return part.map_or(u64::from(self.shape(ty).held().bits / 8), |(part, count)| {
                self.shared_size(part).saturating_mul(count.into())
            });
        }
        if let Some(&size) = self.state.shared_sizes.get(&ty) {
            return size;
        }
        let size =
            self.module.members(ty).iter().fold(0u64, |size, member| size.saturating_add(self.shared_size(member.ty)));
        *self.state.shared_sizes.entry(ty).or_insert(size)
    }
}
