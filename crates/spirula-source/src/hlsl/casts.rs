//! Conversions and reinterpretations.

use super::{Printer, helpers};
use crate::print::prelude::*;
use crate::print::{Base, Node, OTHER, Precedence, Shape};

impl Printer<'_> {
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
