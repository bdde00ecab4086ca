//! Types, constants, globals, signatures, decorations and modes.

use spirula_grammar::{Code, Entry, FunctionControl};

use super::{Site, Verifier};
use crate::typing::check_parameters;
use crate::{Constant, ConstantKind, Decorations, Error, Func, List, Operand, Type, TypeKind};

impl Verifier<'_> {
    pub(super) fn declarations(&mut self) {
        let module = self.module;
        self.checked_decorations = vec![false; module.decorations.count()];
        self.require(Site::Module, !self.strict || module.memory_model.entry().is_some(), "unknown memory model");
        for &(code, list) in &module.preamble {
            let is_preamble = matches!(
                code,
                Code::Source
                    | Code::SourceContinued
                    | Code::SourceExtension
                    | Code::ModuleProcessed
                    | Code::SamplerImageAddressingModeNV
            );
            if is_preamble {
                self.check(Site::Module, module.check_grammar(code.into(), module.list(list)));
            } else {
                self.fail(Site::Module, format!("{code} cannot stand in the preamble"));
            }
        }
        for &declaration in module.declarations() {
            let site = Site::Declaration(declaration);
            match declaration {
                _ if self.is_full() => return,
                Operand::Type(ty) => self.type_declaration(site, ty),
                Operand::Constant(constant) => {
                    self.check(site, self.constant(constant));
                    self.decorations(site, module.constants[constant].decorations);
                }
                Operand::Global(global) => {
                    self.check(site, module.check_global(&module.globals[global]));
                    self.decorations(site, module.globals[global].decorations);
                }
                _ => {}
            }
        }
        module.functions.keys().for_each(|function| self.signature(function));
        for (index, entry) in module.entry_points.iter().enumerate() {
            let (site, function) = (Site::EntryPoint(index), &module.functions[entry.function]);
            self.require(site, entry.stage.entry().is_some(), "unknown stage");
            let is_bare = function.result == Type::VOID && function.parameters.is_empty();
            self.require(site, is_bare, "wrong type: an entry point must take and return nothing");
        }
    }

    fn type_declaration(&mut self, site: Site, ty: Type) {
        let module = self.module;
        self.check(site, module.check_type(module.kind(ty)));
        if let TypeKind::Extension { code, operands } = module.kind(ty) {
            self.check(site, module.check_grammar(code.into(), module.list(operands)));
        }
        if let Some(definition) = module.as_struct(ty) {
            self.decorations(site, definition.decorations);
            for member in &definition.members {
                self.check(site, module.check_storable(member.ty));
                self.decorations(site, member.decorations);
            }
        }
    }

    fn constant(&self, constant: Constant) -> Result<(), Error> {
        let (module, data) = (self.module, &self.module.constants[constant]);
        match data.kind {
            ConstantKind::Scalar(bits) | ConstantKind::Specializable(bits) if bits > module.value_mask(data.ty) => {
                module.check_constant(data.ty, data.kind)?;
                return Err(Error::invalid(format!("{bits:#x} has more bits than {}", module.type_name(data.ty))));
            }
            ConstantKind::Null
                if module.is_scalar(data.ty)
                    || matches!(module.kind(data.ty), TypeKind::Vector { .. } | TypeKind::Matrix { .. }) =>
            {
                return Err(Error::invalid("the zero of a scalar, vector or matrix must be written out"));
            }
            ConstantKind::Operation(code, list) | ConstantKind::Instruction(code, list) => {
                module.check_grammar(code.into(), module.list(list))?;
            }
            _ => {}
        }
        module.check_constant(data.ty, data.kind)
    }

    fn signature(&mut self, function: Func) {
        let (site, data) = (Site::Declaration(Operand::Function(function)), &self.module.functions[function]);
        for &parameter in &data.parameters {
            self.check(site, self.module.check_storable(parameter));
        }
        let is_known = FunctionControl::KIND.parts(data.control.0).all(|part| part.is_ok());
        self.require(site, !self.strict || is_known, "unknown function control");
        self.decorations(site, data.decorations);
        for &(mode, operands) in &data.modes {
            self.parameters(site, mode.entry(), operands, "unknown execution mode");
        }
    }

    #[inline]
    pub(super) fn decorations(&mut self, site: Site, list: Decorations) {
        if !std::mem::replace(&mut self.checked_decorations[list.index()], true) {
            for decorated in self.module.decorations(list) {
                self.parameters(site, decorated.kind.entry(), decorated.operands, "unknown decoration");
            }
        }
    }

    fn parameters(&mut self, site: Site, entry: Option<&Entry>, operands: List, unknown: &str) {
        match entry {
            Some(entry) => self.check(site, check_parameters(entry, self.module.list(operands))),
            None => self.fail(site, unknown),
        }
    }
}
