//! What holds an array of specialized length cannot be assigned in Vulkan GLSL, only passed, and in ESSL 1.00 that goes
//! for any array. A function per type copies it.

use spirula_ir::{Operand, Type, TypeKind};

use super::Printer;
use super::symbols::Needed;
use crate::names::Name;
use crate::print::prelude::*;
use crate::print::{INT, Precedence};

impl Printer<'_> {
    /// Whether the type holds an array that cannot be assigned.
    #[inline]
    pub(super) fn is_copied_by_parts(&mut self, ty: Type) -> bool {
        if !self.module.is_aggregate(ty) || self.profile.is_open_gl() && !self.profile.is_legacy() {
            return false;
        }
        let answer =
            self.state.symbols.types[ty.index()].is_copied_by_parts.unwrap_or_else(|| match self.module.kind(ty) {
                TypeKind::Array { element, .. } => {
                    self.profile.is_legacy() || self.module.part_count(ty).is_none() || self.is_copied_by_parts(element)
                }
                _ => self.module.members(ty).iter().any(|member| self.is_copied_by_parts(member.ty)),
            });
        *self.state.symbols.types[ty.index()].is_copied_by_parts.insert(answer)
    }

    /// Writes `target = value`, or the call that stands for it.
    pub(super) fn copy(&mut self, ty: Type, target: impl FnOnce(&mut Self), value: impl FnOnce(&mut Self)) {
        let is_call = self.is_copied_by_parts(ty);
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
            self.element_name(ty);
            self.put(" ");
            self.name(parameter);
            self.dimensions(ty);
        }
        self.put(") {\n");
        if let TypeKind::Array { element, length: Some(length), .. } = self.module.kind(ty) {
            self.put("    for (int _i0 = 0; _i0 < ");
            self.value_as(length.into(), INT, Precedence::Additive);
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
