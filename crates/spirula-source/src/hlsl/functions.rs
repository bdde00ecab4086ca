//! The built-in functions that take more than their name.

use spirula_grammar::{Code as C, GlslStd450 as G};
use spirula_ir::{Local, Op, Operand};

use super::Printer;
use super::helpers::{self as h, Helper};
use crate::print::prelude::*;
use crate::print::{BOOL, FLOAT, INT, Node, Precedence, Shape, UINT};

/// The helper for a packing function, and its number of floats.
fn packing(op: G) -> Option<(Helper, u32)> {
    Some(match op {
        G::PackHalf2x16 => (h::PACK_HALF, 2),
        G::PackUnorm2x16 => (h::PACK_UNORM2, 2),
        G::PackSnorm2x16 => (h::PACK_SNORM2, 2),
        G::PackUnorm4x8 => (h::PACK_UNORM4, 4),
        G::PackSnorm4x8 => (h::PACK_SNORM4, 4),
        G::UnpackHalf2x16 => (h::UNPACK_HALF, 2),
        G::UnpackUnorm2x16 => (h::UNPACK_UNORM2, 2),
        G::UnpackSnorm2x16 => (h::UNPACK_SNORM2, 2),
        G::UnpackUnorm4x8 => (h::UNPACK_UNORM4, 4),
        G::UnpackSnorm4x8 => (h::UNPACK_SNORM4, 4),
        _ => return None,
    })
}

impl Printer<'_> {
    pub(super) fn standard_function(&mut self, node: Node<'_>, op: G, context: Precedence) {
        let (x, result) = (node.operands[0], self.shape(node.ty));
        let own = self.shape_of(x);
        let [signed, unsigned] = [INT, UINT].map(|it| it.times(own.lanes));
        match op {
            G::FSign | G::SSign => self.call(node, "sign", signed, &[(x, own.signed(Some(true)))], context),
            G::FindILsb | G::FindUMsb | G::FindSMsb if own.bits != 32 => {
                self.refuse(format_args!("{op} on {} bits", own.bits))
            }
            G::FindILsb => self.call(node, "firstbitlow", unsigned, &[(x, unsigned)], context),
            G::FindUMsb => self.call(node, "firstbithigh", unsigned, &[(x, unsigned)], context),
            G::FindSMsb => self
                .construct(result, |this| this.call(node, "firstbithigh", result, &[(x, signed)], Precedence::Lowest)),
            G::Ldexp => {
                self.refuse_doubles(node);
                self.helper(h::LDEXP, own);
                self.arguments([(x, own), (node.operands[1], signed)]);
            }
            G::Modf | G::Frexp => self.split_float(node, |this| this.place(node.operands[1])),
            _ if let Some((helper, lanes)) = packing(op) => {
                let floats = FLOAT.times(lanes);
                let (from, to) = if own == floats { (floats, UINT) } else { (UINT, floats) };
                self.convert(to, result, context, |this, _| {
                    this.helper(helper, floats);
                    this.arguments([(x, from)]);
                });
            }
            _ => self.refuse(format_args!("{op} on {}", self.module.type_name(self.type_of(x)))),
        }
    }

    /// `modf` or `frexp`, with where its second result goes.
    fn split_float(&mut self, node: Node<'_>, second: impl FnOnce(&mut Self)) {
        self.refuse_doubles(node);
        match node.op {
            Op::Std(op) if matches!(op.get(), G::Modf | G::ModfStruct) => self.put("modf"),
            _ => self.helper(h::FREXP, self.shape_of(node.operands[0])),
        }
        self.group(true, |this| {
            this.value(node.operands[0], Precedence::Lowest);
            this.put(", ");
            second(this);
        });
    }

    /// A member of the struct that an instruction fills.
    pub(super) fn result_member(&mut self, local: Local, member: u32) {
        self.value(local.into(), Precedence::Postfix);
        self.parts(self.body[local].ty, &[Operand::Literal(member)]);
    }

    pub(super) fn two_results(&mut self, local: Local) {
        self.result_member(local, 0);
        self.put(" = ");
        self.split_float(Node::of(self.body, local), |this| this.result_member(local, 1));
    }

    /// Returns whether the operation is one of these.
    pub(super) fn core_function(&mut self, node: Node<'_>, context: Precedence) -> bool {
        let (code, operands) = (node.op.code(), node.operands);
        let own = operands.first().map_or(BOOL, |&it| self.shape_of(it));
        let unsigned = own.signed(Some(false));
        match code {
            C::FMod | C::FRem => {
                self.refuse_doubles(node);
                self.helper(if code == C::FMod { h::FMOD } else { h::FREM }, own);
                self.plain_arguments(operands);
            }
            C::BitCount => self.call(node, "countbits", UINT.times(own.lanes), &[(operands[0], unsigned)], context),
            C::BitReverse if own.bits == 32 => {
                self.call(node, "reversebits", unsigned, &[(operands[0], unsigned)], context)
            }
            C::SDot | C::UDot => self.integer_dot(node, own.signed(Some(code == C::SDot)), context),
            C::IsHelperInvocationEXT => {
                self.require(66, "asking for helper lanes");
                self.put("IsHelperLane()");
            }
            _ => return false,
        }
        true
    }

    fn integer_dot(&mut self, node: Node<'_>, factor: Shape, context: Precedence) {
        let (&[a, b, ..], result) = (node.operands, self.shape(node.ty).signed(factor.sign())) else { return };
        if factor.lanes > 1 {
            // Each factor is widened as the operation's sign says.
            let wide = result.held().times(factor.lanes);
            return self.convert(result.held(), self.shape(node.ty), context, |this, _| {
                this.put("dot");
                this.group(true, |this| {
                    this.commas([a, b], |this, it| {
                        this.convert(factor, wide, Precedence::Lowest, |this, context| {
                            this.value_as(it, factor, context)
                        })
                    });
                });
            });
        }
        self.require(64, "packed dot products");
        self.convert(factor, self.shape(node.ty), context, |this, _| {
            this.put(if factor == INT { "dot4add_i8packed(" } else { "dot4add_u8packed(" });
            this.commas([a, b], |this, it| this.value_as(it, UINT, Precedence::Lowest));
            this.put(if factor == INT { ", int(0))" } else { ", 0u)" });
        });
    }
}
