//! Conversions and reinterpretations.

use spirula_grammar::Code;
use spirula_ir::Operand;

use super::operators::form;
use super::types::{Base, OTHER, Shape};
use super::{Printer, helpers};
use crate::signs::required_sign;
use crate::syntax::{Node, Precedence};

impl Printer<'_> {
    /// `shape(…)`, cut down to 8 bits if the shape has no more.
    #[inline]
    pub(super) fn construct(&mut self, shape: Shape, inner: impl FnOnce(&mut Self)) {
        let is_byte = shape.bits == 8;
        if is_byte && shape.base == Base::Int {
            self.helper(helpers::INT8, shape.held());
        }
        self.group(is_byte, |this| {
            this.shape_name(shape);
            this.group(true, inner);
            this.put(if is_byte && shape.base == Base::Uint { " & 0xFFu" } else { "" });
        });
    }

    /// Writes an expression of shape `from` where `to` is wanted, which may have fewer lanes.
    #[inline]
    pub(super) fn convert(
        &mut self,
        from: Shape,
        to: Shape,
        context: Precedence,
        inner: impl FnOnce(&mut Self, Precedence),
    ) {
        if from == to {
            return inner(self, context);
        }
        let shortened = |this: &mut Self, context| {
            let drops = to.lanes < from.lanes;
            inner(this, if drops { Precedence::Postfix } else { context });
            this.put(if drops { &".xyzw"[..=to.lanes as usize] } else { "" });
        };
        if from.times(1) == to.times(1) {
            shortened(self, context)
        } else {
            self.construct(to, |this| shortened(this, Precedence::Lowest))
        }
    }

    /// Writes a value where `shape` is wanted.
    #[inline]
    pub(super) fn value_as(&mut self, operand: Operand, shape: Shape, context: Precedence) {
        let own = self.shape_of(operand);
        if own == shape {
            return self.value(operand, context);
        }
        // Where only the sign differs, a constant, an operator or another cast can give the right one at once.
        if own.signed(shape.sign()) == shape {
            if let Some(bits) = self.module.splat_bits(operand) {
                return self.splat(shape, bits, context);
            }
            match self.plan.inlined(self.body, operand).map(|(local, _)| Node::of(self.body, local)) {
                Some(node) if node.op.code() == Code::Bitcast && self.shape_of(node.operands[0]) == shape => {
                    return self.value(node.operands[0], context);
                }
                Some(node) if let Some(form) = form(node.op) => return self.operator(node, form, shape, context),
                _ => {}
            }
        }
        self.convert(own, shape, context, |this, context| this.value(operand, context));
    }

    /// Writes an integer with this sign, and anything else as it is.
    #[inline]
    pub(super) fn value_signed(&mut self, operand: Operand, sign: Option<bool>, context: Precedence) {
        self.value_as(operand, self.shape_of(operand).signed(sign), context);
    }

    /// As an argument that decides among overloads. A bare integer has no one type there.
    pub(super) fn typed_value(&mut self, operand: Operand, shape: Shape) {
        let write = |this: &mut Self| this.value_as(operand, shape, Precedence::Lowest);
        if operand.constant().is_some() && shape.held() == super::types::INT {
            self.construct(shape.held(), write)
        } else {
            write(self)
        }
    }

    pub(super) fn conversion(&mut self, node: Node<'_>, context: Precedence) {
        let (source, to, sign) = (node.operands[0], self.shape(node.ty), required_sign(node.op));
        if to == OTHER {
            return self.refuse_type(node.ty);
        }
        // From a float, the operation's sign decides the range.
        let first = if self.shape_of(source).base == Base::Float { to.signed(sign) } else { to };
        self.convert(first, to, context, |this, _| {
            this.construct(first, |this| this.value_signed(source, sign, Precedence::Lowest))
        });
    }

    pub(super) fn bitcast(&mut self, node: Node<'_>, context: Precedence) {
        let source = node.operands[0];
        match (self.shape_of(source), self.shape(node.ty)) {
            (OTHER, _) => self.refuse_type(self.type_of(source)),
            (_, OTHER) => self.refuse_type(node.ty),
            (from, to) if from.signed(to.sign()) == to => self.value_as(source, to, context),
            (from, to) => self.reinterpret(from, to, |this| this.typed_value(source, from)),
        }
    }

    /// Reads the bits of `from` as `to`, of which one is a float.
    pub(super) fn reinterpret(&mut self, from: Shape, to: Shape, inner: impl FnOnce(&mut Self)) {
        let unsigned = Shape { base: Base::Uint, ..to };
        self.require_width(unsigned);
        match (to.base, to.bits) {
            _ if (from.bits, from.lanes) != (to.bits, to.lanes) => {
                return self.refuse("a bit cast between these types");
            }
            (Base::Float, 64) => self.helper(helpers::TO_DOUBLE, to),
            (_, 64) => {
                return self.convert(unsigned, to, Precedence::Postfix, |this, _| {
                    this.helper(helpers::FROM_DOUBLE, from);
                    this.group(true, inner);
                });
            }
            (base, bits) => {
                self.put(match base {
                    Base::Float => "asfloat",
                    Base::Int => "asint",
                    _ => "asuint",
                });
                self.put(if bits == 16 { "16" } else { "" });
            }
        }
        self.group(true, inner);
    }
}
