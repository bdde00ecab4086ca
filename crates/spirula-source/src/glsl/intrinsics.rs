//! Instructions of extensions that have no spelling here are passed through, by `GL_EXT_spirv_intrinsics`.

use smallvec::SmallVec;
use spirula_grammar::{Class, Code, Entry, ExtSet, StorageClass};
use spirula_ir::{Operand, Type};

use super::Printer;
use super::features as f;
use crate::names::Name;
use crate::print::prelude::*;
use crate::print::{Node, Precedence};

/// Opcodes from here on belong to extensions.
const FIRST_EXTENSION_CODE: u16 = 4096;

/// One declaration.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Intrinsic {
    code: Code,
    /// For `OpExtInst`, the set and the number in it.
    extended: Option<(ExtSet, u32)>,
    result: Type,
    /// `None` for a literal.
    parameters: SmallVec<[Option<Type>; 4]>,
}

impl Printer<'_> {
    /// Writes a call that stands for the instruction, or refuses it.
    pub(super) fn intrinsic(&mut self, node: Node<'_>) {
        let code = node.op.code();
        let (extended, operands) = match *node.operands {
            [Operand::Text(set), Operand::Literal(number), ref rest @ ..] if code == Code::ExtInst => {
                let name = self.module.string(set);
                let Some(set) = ExtSet::from_name(name).filter(|_| name.starts_with("SPV_AMD_")) else {
                    return self
                        .refuse(format_args!("instruction {number} of the extended set `{}`", name.escape_debug()));
                };
                (Some((set, number)), rest)
            }
            _ => (None, node.operands),
        };
        let is_extension = code.0 >= FIRST_EXTENSION_CODE
            || extended.is_some()
            || code.entry().and_then(Entry::class) == Some(Class::Group);
        let is_passable = |&operand: &Operand| {
            operand.literal().is_some() || operand.is_value() && !self.module.is_handle(self.type_of(operand))
        };
        if self.module.storage_class(node.ty).is_some() {
            return self.refuse(format_args!("the pointer that {code} gives"));
        }
        if !is_extension || node.op.ends_region() || !operands.iter().all(is_passable) || self.profile.is_open_gl() {
            return self.refuse(node.op);
        }
        let parameters = operands.iter().map(|&it| it.is_value().then(|| self.type_of(it))).collect();
        let known = &mut self.state.symbols.intrinsics;
        let next = (known.len() as u32, self.state.out.offset);
        let (number, _) = *known.entry(Intrinsic { code, extended, result: node.ty, parameters }).or_insert(next);
        self.name(Name::Made(Some(b'x'), number));
        self.group(true, |this| {
            this.commas(operands, |this, &operand| match operand {
                Operand::Literal(word) => this.state.out.number(word as i32),
                _ if this.is_reference(this.type_of(operand)) => this.place(operand),
                _ => this.value(operand, Precedence::Lowest),
            });
        });
    }

    fn is_reference(&self, ty: Type) -> bool {
        self.module.storage_class(ty).is_some_and(|class| class != StorageClass::PhysicalStorageBuffer)
    }

    pub(super) fn declare_intrinsics(&mut self) {
        let mut intrinsics: Vec<_> = self.state.symbols.intrinsics.drain().collect();
        intrinsics.sort_unstable_by_key(|it| it.1);
        for (Intrinsic { code, extended, result, parameters }, (number, offset)) in intrinsics {
            self.state.out.offset = offset;
            self.require(f::INTRINSICS);
            self.put("spirv_instruction(");
            let entry = extended.map_or(code.entry(), |(set, number)| set.table().by_value(number));
            entry.into_iter().for_each(|entry| self.requirements(entry));
            extended.into_iter().for_each(|(set, _)| self.put(&format!("set = \"{}\", ", set.name())));
            self.put(&format!("id = {}) ", extended.map_or(code.0.into(), |it| it.1)));
            self.type_name(result);
            self.put(" ");
            self.name(Name::Made(Some(b'x'), number));
            self.group(true, |this| this.commas(parameters, Self::intrinsic_parameter));
            self.put(&format!("; // {}\n", entry.map_or("", Entry::name)));
        }
    }

    fn intrinsic_parameter(&mut self, parameter: Option<Type>) {
        match parameter.map(|ty| (ty, self.module.pointee(ty).filter(|_| self.is_reference(ty)))) {
            None => self.put("spirv_literal int"),
            Some((_, Some(pointee))) => {
                self.put("spirv_by_reference ");
                self.type_name(pointee);
            }
            Some((ty, None)) => self.type_name(ty),
        }
    }

    /// `extensions = […], capabilities = […], ` for an instruction or mode, choosing as the module did.
    pub(super) fn requirements(&mut self, entry: &Entry) {
        let needs = entry.availability();
        let declared = needs.capabilities.iter().find(|it| self.module.declared_capabilities.contains(it));
        let capability = declared.or(needs.capabilities.last());
        let extension =
            needs.extensions.first().or(capability.and_then(|it| it.entry()?.availability().extensions.first()));
        extension.into_iter().for_each(|extension| self.put(&format!("extensions = [\"{extension}\"], ")));
        capability.into_iter().for_each(|capability| self.put(&format!("capabilities = [{}], ", capability.0)));
    }
}
