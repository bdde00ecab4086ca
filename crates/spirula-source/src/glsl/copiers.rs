//! What holds an array of specialized length cannot be assigned in GLSL, only passed. A function per type copies it.

use spirula_ir::{Operand, Type, TypeKind};

use super::Printer;
use super::expressions::Precedence;
use super::symbols::Needed;
use super::types::Shape;
use crate::names::Name;

impl Printer<'_> {
    /// Whether the type holds an array whose length is specialized.
    #[inline]
    pub(super) fn has_specialized_size(&mut self, ty: Type) -> bool {
        if !self.module.is_aggregate(ty) {
            return false;
        }
        let answer =
            self.state.symbols.types[ty.index()].has_specialized_size.unwrap_or_else(|| match self.module.kind(ty) {
                TypeKind::Array { element, .. } => {
                    self.module.part_count(ty).is_none() || self.has_specialized_size(element)
                }
                _ => self.module.members(ty).iter().any(|member| self.has_specialized_size(member.ty)),
            });
        *self.state.symbols.types[ty.index()].has_specialized_size.insert(answer)
    }

    /// Writes `target = value`, or the call that stands for it.
    pub(super) fn copy(&mut self, ty: Type, target: impl FnOnce(&mut Self), value: impl FnOnce(&mut Self)) {
        let is_call = self.has_specialized_size(ty);
        if is_call {
            if !std::mem::replace(&mut self.state.symbols.types[ty.index()].has_copier, true) {
                self.state.symbols.pending.push(Needed::Copier(ty));
            }
            self.name(copier_name(ty));
        }
        self.group(is_call, |this| {
            target(this);
            this.put(if is_call { ", " } else { " = " });
            value(this);
        });
    }

    pub(super) fn declare_copier(&mut self, ty: Type) {
        let [to, from, index] = [b't', b'o', b'i'].map(|letter| Name::Made(Some(letter), 0));
        self.put("void ");
        self.name(copier_name(ty));
        for (before, parameter) in [("(out ", to), (", ", from)] {
            self.put(before);
            self.type_name(ty);
            self.put(" ");
            self.name(parameter);
        }
        self.put(") {\n");
        if let TypeKind::Array { element, length: Some(length), .. } = self.module.kind(ty) {
            self.put("    for (int _i0 = 0; _i0 < ");
            self.value_as(length.into(), Shape::INT, Precedence::Additive);
            self.put("; _i0++) ");
            let element_of = |array| {
                move |this: &mut Self| {
                    this.name(array);
                    this.put("[");
                    this.name(index);
                    this.put("]");
                }
            };
            self.copy(element, element_of(to), element_of(from));
            self.put(";\n");
        }
        for (position, member) in (0..).zip(self.module.members(ty)) {
            let member_of = |whole| {
                move |this: &mut Self| {
                    this.name(whole);
                    this.part(ty, Operand::Literal(position));
                }
            };
            self.put("    ");
            self.copy(member.ty, member_of(to), member_of(from));
            self.put(";\n");
        }
        self.put("}\n");
    }
}

fn copier_name(ty: Type) -> Name {
    Name::Made(Some(b'k'), ty.index() as u32)
}
