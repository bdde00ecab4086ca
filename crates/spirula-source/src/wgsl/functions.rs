//! The built-in functions that take more than their name.

use spirula_grammar::{Code as C, GlslStd450 as G};
use spirula_ir::{Local, Op, TypeKind};

use super::Printer;
use super::types::held;
use crate::print::prelude::*;
use crate::print::{FLOAT, INT, Node, Precedence, UINT};

/// A packing function's name, and its number of floats.
fn packing(op: G) -> Option<(&'static str, u32)> {
    Some(match op {
        G::PackHalf2x16 => ("pack2x16float", 2),
        G::PackUnorm2x16 => ("pack2x16unorm", 2),
        G::PackSnorm2x16 => ("pack2x16snorm", 2),
        G::PackUnorm4x8 => ("pack4x8unorm", 4),
        G::PackSnorm4x8 => ("pack4x8snorm", 4),
        G::UnpackHalf2x16 => ("unpack2x16float", 2),
        G::UnpackUnorm2x16 => ("unpack2x16unorm", 2),
        G::UnpackSnorm2x16 => ("unpack2x16snorm", 2),
        G::UnpackUnorm4x8 => ("unpack4x8unorm", 4),
        G::UnpackSnorm4x8 => ("unpack4x8snorm", 4),
        _ => return None,
    })
}

impl Printer<'_> {
    pub(super) fn standard_function(&mut self, node: Node<'_>, op: G, context: Precedence) {
        let (x, own) = (node.operands[0], self.shape_of(node.operands[0]));
        match packing(op) {
            Some((name, lanes)) => {
                let (from, to) = if own.lanes == lanes { (own, UINT) } else { (UINT, FLOAT.times(lanes)) };
                self.call(node, name, to, &[(x, from)], context);
            }
            None if op == G::Ldexp => {
                self.call(node, "ldexp", own, &[(x, own), (node.operands[1], INT.times(own.lanes))], context)
            }
            None => self.refuse(format_args!("{op} on {}", self.module.type_name(self.type_of(x)))),
        }
    }

    /// Fills the variable of a `ModfStruct` or a `FrexpStruct`.
    pub(super) fn two_results(&mut self, local: Local) {
        let node = self.node(local);
        let (is_modf, own) = (node.op == Op::from(G::ModfStruct), self.shape_of(node.operands[0]));
        let Some(second) = self.module.part_type(node.ty, Some(1)) else { return };
        self.put(if is_modf { "{ let spirula_parts = modf" } else { "{ let spirula_parts = frexp" });
        self.plain_arguments(node.operands);
        self.put("; ");
        self.value(local.into(), Precedence::Postfix);
        self.put(" = ");
        self.type_name(node.ty);
        self.put("(");
        self.padding_argument(node.ty);
        self.put("spirula_parts.fract, ");
        let (member, natural) =
            if is_modf { ("spirula_parts.whole", own) } else { ("spirula_parts.exp", INT.times(own.lanes)) };
        self.convert(natural, self.shape(second), Precedence::Lowest, |this, _| this.put(member));
        self.put("); }");
    }

    pub(super) fn core_function(&mut self, node: Node<'_>, context: Precedence) {
        let (code, operands, result) = (node.op.code(), node.operands, self.shape(node.ty));
        match code {
            C::ArrayLength => self.convert(UINT, result, context, |this, _| {
                this.put("arrayLength(&");
                let block = this.place(operands[0]);
                this.parts(block, &operands[1..]);
                this.put(")");
            }),
            C::BitCount => {
                let unsigned = self.shape_of(operands[0]).signed(Some(false));
                self.call(node, "countOneBits", held(unsigned), &[(operands[0], unsigned)], context);
            }
            C::BitFieldInsert | C::BitFieldSExtract | C::BitFieldUExtract => {
                let (own, (values, field)) =
                    (result.signed(self.sign_for(node.op)), operands.split_at(operands.len() - 2));
                self.convert(held(own), result, context, |this, _| {
                    this.put(if code == C::BitFieldInsert { "insertBits(" } else { "extractBits(" });
                    this.commas(values, |this, &it| this.value_as(it, own, Precedence::Lowest));
                    this.put(", ");
                    this.commas(field, |this, &it| this.word(it, Precedence::Lowest));
                    this.put(")");
                });
            }
            C::FmaKHR => self.operation(Node { op: G::Fma.into(), ..node }, context),
            C::SDot | C::UDot => self.integer_dot(node, code == C::SDot, context),
            _ if matches!(self.module.kind(node.ty), TypeKind::Pointer { .. } | TypeKind::CooperativeMatrix { .. }) => {
                self.refuse_type(node.ty)
            }
            _ => self.refuse(node.op),
        }
    }

    /// Narrow factors are already extended as their sign says.
    fn integer_dot(&mut self, node: Node<'_>, signed: bool, context: Precedence) {
        let &[a, b, ..] = node.operands else { return };
        let (factor, sum) = (self.shape_of(a).signed(Some(signed)), UINT.signed(Some(signed)));
        match factor.lanes {
            1 => self.call(
                node,
                if signed { "dot4I8Packed" } else { "dot4U8Packed" },
                sum,
                &[(a, UINT), (b, UINT)],
                context,
            ),
            _ => self.call(node, "dot", sum, &[(a, factor), (b, factor)], context),
        }
    }
}
