//! Every handle refers to something, and no declaration is made of itself.

use super::{Site, Verifier};
use crate::limits::MAX_TYPE_DEPTH;
use crate::{ConstantKind, Decorations, Error, Func, List, Operand, Symbol, Type, TypeKind};

const DANGLING: &str = "a handle refers to nothing in this module";

impl Verifier<'_> {
    pub(super) fn has_string(&self, symbol: Symbol) -> bool {
        symbol.index() < self.module.strings.count()
    }

    fn has_type(&self, ty: Type) -> bool {
        ty.index() < self.module.type_count()
    }

    fn has_list(&self, list: List) -> bool {
        list.index() < self.module.lists.count()
    }

    fn has_annotations(&self, name: Symbol, decorations: Decorations) -> bool {
        self.has_string(name) && decorations.index() < self.module.decorations.count()
    }

    /// Whether the operand exists outside any function.
    fn has(&self, operand: Operand) -> bool {
        match operand {
            Operand::Local(_) => false,
            Operand::Constant(constant) => self.module.constants.is_valid(constant),
            Operand::Global(global) => self.module.globals.is_valid(global),
            Operand::Function(function) => self.module.functions.is_valid(function),
            Operand::Type(ty) => self.has_type(ty),
            Operand::String(symbol) | Operand::Text(symbol) => self.has_string(symbol),
            Operand::Literal(_) => true,
        }
    }

    pub(super) fn module_handles(&mut self) {
        let module = self.module;
        let lists = module.lists.items().iter().all(|&operand| self.has(operand));
        self.require(Site::Module, lists, "a list outside functions holds a local, or a handle that refers to nothing");
        let sound = module.decorations.items().iter().all(|decorated| self.has_list(decorated.operands))
            && module.preamble.iter().all(|&(_, list)| self.has_list(list))
            && module.declared_extensions.iter().all(|&name| self.has_string(name))
            && module.lines.values().all(|line| self.has_string(line.file))
            && module.declarations().iter().all(|&declaration| self.has(declaration))
            && module.all_types().all(|ty| match module.kind(ty) {
                TypeKind::Struct(id) => module.structs.is_valid(id),
                _ => true,
            });
        if !sound {
            return self.fail(Site::Module, DANGLING);
        }
        for ty in module.all_types() {
            let mut sound = module.as_struct(ty).is_none_or(|it| self.has_annotations(it.name, it.decorations))
                && module.members(ty).iter().all(|member| self.has_annotations(member.name, member.decorations));
            module.for_each_part(module.kind(ty), |part| sound &= self.has(part));
            self.require(Site::Declaration(Operand::Type(ty)), sound, DANGLING);
        }
        for (constant, it) in &module.constants {
            let sound = self.has_type(it.ty) && self.has_list(it.kind.operands());
            let sound = sound && self.has_annotations(it.name, it.decorations);
            self.require(Site::Declaration(constant.into()), sound, DANGLING);
        }
        for (global, it) in &module.globals {
            let mut parts = it.untyped_contents.map(Operand::Type).into_iter().chain(it.initializer);
            let sound = self.has_type(it.ty) && parts.all(|part| self.has(part));
            let sound = sound && self.has_annotations(it.name, it.decorations);
            self.require(Site::Declaration(global.into()), sound, DANGLING);
        }
        for (function, it) in &module.functions {
            let sound = it.parameters.iter().chain([&it.result]).all(|&ty| self.has_type(ty))
                && it.modes.iter().all(|&(_, list)| self.has_list(list))
                && self.has_annotations(it.name, it.decorations);
            self.require(Site::Declaration(Operand::Function(function)), sound, DANGLING);
        }
        for (index, it) in module.entry_points.iter().enumerate() {
            let sound = self.has_string(it.name)
                && self.has(Operand::Function(it.function))
                && it.interface.iter().all(|&global| self.has(global.into()));
            self.require(Site::EntryPoint(index), sound, DANGLING);
        }
    }

    /// Returns whether the function's instructions are safe to look at.
    pub(super) fn body_handles(&mut self, function: Func) -> bool {
        let body = &self.module.functions[function].body;
        let mut all_sound = true;
        for (position, &local) in body.order.iter().enumerate() {
            let has = |&operand: &Operand| match operand {
                Operand::Local(local) => local.index() < body.local_count() && self.has_type(body[local].ty),
                _ => self.has(operand),
            };
            let sound = has(&local.into()) && body.operands(local).iter().all(has) && {
                let notes = body.notes(local);
                self.has_annotations(notes.name, notes.decorations) && self.module.lines.is_valid(notes.line)
            };
            self.require(Site::Instruction(function, position), sound, DANGLING);
            all_sound &= sound;
        }
        all_sound
    }

    /// Each declaration stands once, after its parts. That rules out cycles, and bounds every recursion over types.
    pub(super) fn declaration_order(&mut self) {
        let module = self.module;
        let counts = [module.type_count(), module.constants.len(), module.globals.len()];
        let slot = |operand| match operand {
            Operand::Type(ty) => Some(ty.index()),
            Operand::Constant(constant) => Some(counts[0] + constant.index()),
            Operand::Global(global) => Some(counts[0] + counts[1] + global.index()),
            _ => None,
        };
        // Zero until declared. Members can change after a type is made, so the stored depths are not trusted.
        let mut depths = vec![0u32; counts.iter().sum()];
        for &declaration in module.declarations() {
            let (site, mut ordered, mut depth) = (Site::Declaration(declaration), true, 0);
            self.for_each_earlier_part(declaration, |part| {
                let Some(known) = slot(part).map(|slot| depths[slot]) else { return };
                ordered &= known != 0;
                if let (Operand::Type(_), Operand::Type(_)) = (declaration, part) {
                    depth = depth.max(known);
                }
            });
            self.require(site, ordered, "a declaration must come after everything that it is made of");
            if depth == u32::from(MAX_TYPE_DEPTH) {
                self.report(site, &Error::limit(format!("types nest deeper than the limit of {MAX_TYPE_DEPTH}")));
            }
            let before = slot(declaration).map(|slot| std::mem::replace(&mut depths[slot], depth + 1));
            self.require(site, before == Some(0), "it is declared twice");
        }
        let all = module.all_types().map(Operand::Type);
        let all = all.chain(module.constants.keys().map(Operand::from)).chain(module.globals.keys().map(Operand::from));
        for (declaration, depth) in all.zip(depths) {
            self.require(Site::Declaration(declaration), depth != 0, "it is never defined");
        }
    }

    /// Visits what has to be declared before `declaration`.
    fn for_each_earlier_part(&self, declaration: Operand, mut visit: impl FnMut(Operand)) {
        let module = self.module;
        match declaration {
            Operand::Type(ty) => {
                let is_address = module.storage_class(ty) == Some(spirula_grammar::StorageClass::PhysicalStorageBuffer);
                module.for_each_part(module.kind(ty), |part| match part {
                    Operand::Type(pointee) if is_address && module.as_struct(pointee).is_some() => {}
                    _ => visit(part),
                });
            }
            Operand::Constant(constant) => {
                let data = &module.constants[constant];
                visit(Operand::Type(data.ty));
                if !matches!(data.kind, ConstantKind::Instruction(code, _) if crate::typing::is_extended(code)) {
                    module.list(data.kind.operands()).iter().copied().for_each(visit);
                }
            }
            Operand::Global(global) => {
                let data = &module.globals[global];
                let types = [Some(data.ty), data.untyped_contents].into_iter().flatten();
                types.map(Operand::Type).chain(data.initializer).for_each(visit);
            }
            _ => {}
        }
    }
}
