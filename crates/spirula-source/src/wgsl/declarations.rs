//! What stands before the functions: directives, overrides, structs, constants and variables.

use std::io::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirula_grammar::{Decoration, ExecutionModel as Stage, StorageClass};
use spirula_ir::{ConstantKind, Func, Global, Module, Operand, Type};

use super::{Directives, Printer, reserved};
use crate::print::prelude::*;
use crate::print::{Precedence, Symbols};

/// WGSL's limit on the members of a struct, of which one may be padding.
const MAX_MEMBERS: usize = 1023;

/// Every override is declared, so that a pipeline may set it. Those that share an id are one.
pub(super) fn claim_names(module: &Module, functions: &[Func]) -> Box<Symbols> {
    let mut symbols = Symbols::new(module, functions, [reserved::is_reserved, reserved::is_keyword], |it| it);
    let mut names = FxHashMap::default();
    for (constant, data) in module.constants.iter().filter(|it| matches!(it.1.kind, ConstantKind::Specializable(_))) {
        let Some(id) = module.decoration_number(data.decorations, Decoration::SpecId) else { continue };
        let entry = &mut symbols.constants[constant.index()];
        entry.name = *names.entry(id).or_insert_with(|| {
            entry.is_mentioned = true;
            entry.name
        });
    }
    symbols
}

impl Printer<'_> {
    /// Adds `main` to the functions, and puts the declarations in front.
    pub(super) fn assemble(&mut self) {
        self.entry_point();
        let code = self.page().bytes.len();
        self.resources();
        self.page().separate();
        for global in self.module.globals.keys() {
            if self.is_mentioned(global) {
                self.declare_variable(global);
            }
        }
        self.page().separate();
        let variables = self.page().bytes.len();
        // Each comes before what it needs, which it has mentioned by then.
        let (mut pieces, mut ids) = (SmallVec::<[_; 16]>::new(), FxHashSet::default());
        for &declaration in self.module.declarations().iter().rev() {
            let start = self.page().bytes.len();
            match declaration {
                Operand::Type(ty) if self.state.symbols.types[ty.index()].is_mentioned => self.declare_struct(ty),
                Operand::Constant(constant) if self.state.symbols.constants[constant.index()].is_mentioned => {
                    let id =
                        self.module.decoration_number(self.module.constants[constant].decorations, Decoration::SpecId);
                    if id.is_none_or(|id| ids.insert(id)) {
                        self.declare_constant(constant);
                    }
                }
                _ => continue,
            }
            pieces.push(start..self.page().bytes.len());
        }
        let bytes = self.page().turn(64);
        self.directives();
        let text = &mut self.state.out.bytes;
        for piece in pieces.into_iter().rev().map(|it| &bytes[it]).chain([&bytes[code..variables], &bytes[..code]]) {
            let is_constant =
                piece.starts_with(b"const") || piece.starts_with(b"override") || piece.starts_with(b"@id");
            if !is_constant && !text.is_empty() && !text.ends_with(b"\n\n") {
                text.push(b'\n');
            }
            text.extend_from_slice(piece.trim_ascii_start());
        }
    }

    /// SPIR-V leaves derivatives and subgroups in divergent control flow to the shader, so WGSL's checks are off.
    fn directives(&mut self) {
        let lines = [
            (self.has(Directives::F16), "enable f16;\n"),
            (self.has(Directives::SUBGROUPS) && !self.options.implicit_subgroups, "enable subgroups;\n"),
            (self.has(Directives::CLIP_DISTANCES), "enable clip_distances;\n"),
            (self.has(Directives::DUAL_SOURCE_BLENDING), "enable dual_source_blending;\n"),
            (self.has(Directives::PRIMITIVE_INDEX), "enable primitive_index;\n"),
            (self.has(Directives::DERIVATIVES), "diagnostic(off, derivative_uniformity);\n"),
            (self.has(Directives::SUBGROUPS), "diagnostic(off, subgroup_uniformity);\n"),
        ];
        lines.into_iter().filter(|it| it.0).for_each(|it| self.put(it.1));
        self.page().separate();
    }

    fn declare_struct(&mut self, ty: Type) {
        let members = self.module.members(ty);
        self.page().offset = self.module.type_offset(ty);
        if members.len() >= MAX_MEMBERS {
            return self.refuse(format_args!("a struct with {MAX_MEMBERS} members or more"));
        }
        self.put("struct ");
        self.aggregate_name(ty);
        self.put(" {\n");
        if let Some(size) = self.state.facts.layouts.padding(self.module, ty) {
            _ = writeln!(self.page().bytes, "    @size({size}) spirula_padding: u32,");
        }
        for (index, member) in (0..).zip(members) {
            self.put("    ");
            if let Some(size) = self.state.facts.layouts.size(ty, index) {
                _ = write!(self.page().bytes, "@size({size}) ");
            }
            self.member_name(ty, index as usize);
            self.put(": ");
            self.stored_type(member.ty, self.state.facts.atomics.members.contains(&(ty, index)));
            self.put(",\n");
        }
        self.put("}\n\n");
        self.check_size(ty);
    }

    /// Declares a global that is not a resource.
    fn declare_variable(&mut self, global: Global) {
        let (data, class, ty) =
            (self.module.globals[global], self.module.global_class(global), self.module.contents(global));
        self.page().offset = data.offset;
        match class {
            _ if data.untyped_contents.is_some() || ty == Type::VOID => {
                return self.refuse("descriptor heaps and other untyped pointers");
            }
            StorageClass::Uniform
            | StorageClass::StorageBuffer
            | StorageClass::PushConstant
            | StorageClass::UniformConstant => return,
            StorageClass::Input if self.state.passed.contains(global) => return,
            StorageClass::Input | StorageClass::Output | StorageClass::Private => self.put("var<private> "),
            StorageClass::Workgroup if self.module.is_block(ty) => {
                return self.refuse("workgroup blocks that alias each other");
            }
            StorageClass::Workgroup if self.stage == Stage::GLCompute => self.put("var<workgroup> "),
            _ => return self.refuse(format_args!("{class} memory in this stage")),
        }
        self.global_name(global);
        self.put(": ");
        self.stored_type(ty, self.state.facts.atomics.globals.contains(&global));
        // Workgroup memory starts as zeros, which is all that SPIR-V can ask for.
        if let Some(value) = data.initializer.filter(|_| class != StorageClass::Workgroup) {
            self.put(" = ");
            self.value(value, Precedence::Or);
        }
        self.put(";\n");
    }
}
