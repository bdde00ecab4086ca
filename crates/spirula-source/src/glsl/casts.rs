//! Conversions and reinterpretations.

use spirula_ir::TypeKind;

use super::Printer;
use super::features as f;
use crate::print::prelude::*;
use crate::print::{Base, Node, Precedence, Shape, UINT};

impl Printer<'_> {
    pub(super) fn bitcast(&mut self, node: Node<'_>, context: Precedence) {
        let operand = node.operands[0];
        let (from, to) = (self.shape_of(operand), self.shape(node.ty));
        let is_pointer = |ty| matches!(self.module.kind(ty), TypeKind::Pointer { .. });
        match (is_pointer(self.type_of(operand)), is_pointer(node.ty)) {
            (false, false) if from.signed(to.sign()) == to && to.base != Base::Other => {
                self.value_as(operand, to, context)
            }
            (false, false) => {
                self.reinterpret(from, to, |this, shape| this.value_as(operand, shape, Precedence::Lowest))
            }
            (true, false) => {
                let address = self.address_shape(to);
                self.convert(address, to, context, |this, _| {
                    this.construct(address, |this| this.value(operand, Precedence::Lowest))
                });
            }
            (from_pointer, true) => {
                self.type_name(node.ty);
                let address = if from_pointer { from } else { self.address_shape(from) };
                self.group(true, |this| this.value_as(operand, address, Precedence::Lowest));
            }
        }
    }

    /// The integers that GLSL converts a device address to or from, on the way to or from `other`.
    fn address_shape(&mut self, other: Shape) -> Shape {
        if other.sign().is_none() || other.lanes > 2 {
            self.refuse("a cast between a device address and anything but one or two integers");
        }
        if other.lanes == 2 {
            self.require(f::BUFFER_REFERENCE_UVEC2);
            return UINT.times(2);
        }
        Shape { bits: 64, ..UINT }
    }

    /// Reads the bits of `from` as `to`. `inner` writes the value, in the shape that it is told, which differs from
    /// `from` at most in sign.
    pub(super) fn reinterpret(&mut self, from: Shape, to: Shape, inner: impl FnOnce(&mut Self, Shape)) {
        let unsigned = |shape: Shape| Shape { base: Base::Uint, ..shape };
        let total = u32::from(from.bits) * from.lanes;
        if from.base == Base::Other || to.base == Base::Other || from.lanes != to.lanes && from.lanes.min(to.lanes) > 1
        {
            return self.refuse("a bit cast between these types");
        }
        self.require(f::BIT_CASTS);
        // From the outside in: each step is a call whose argument has the next shape.
        let (mut shape, mut calls) = (to, 0);
        while shape.signed(from.sign()) != from {
            let (name, argument) = match (shape.base, shape.bits, shape.lanes) {
                (base, ..) if let Some(encoding) = base.encoding() => (encoding.spelling().from_bits, unsigned(shape)),
                (Base::Uint, ..)
                    if let Some(encoding) = from.base.encoding()
                        && from.lanes == shape.lanes =>
                {
                    (encoding.spelling().to_bits, from)
                }
                (Base::Float, 16, 2) if from.lanes == 1 => ("unpackFloat2x16", UINT),
                (Base::Float, 64, 1) if from.lanes == 2 => ("packDouble2x32", UINT.times(2)),
                (Base::Float, bits, _) => {
                    let is_signed = from == Shape { base: Base::Int, ..shape };
                    (float_from_bits(bits, is_signed), unsigned(shape).signed(Some(is_signed)))
                }
                (base, bits, _) if from == (Shape { base: Base::Float, ..shape }) => {
                    (bits_from_float(bits, base == Base::Int), from)
                }
                (Base::Int, ..) => ("", unsigned(shape)),
                (_, 32, 1) if from.base == Base::Float => ("packFloat2x16", from),
                (_, 32, 2) if from.base == Base::Float && from.lanes == 1 => ("unpackDouble2x32", from),
                (_, 64, 1) if self.profile.is_open_gl() => ("packUint2x32", unsigned(from)),
                (_, 32, 2) if self.profile.is_open_gl() => ("unpackUint2x32", Shape { bits: 64, ..UINT }),
                (_, bits, 1) => (["pack16", "pack32", "", "pack64"][usize::from(bits / 16 - 1)], unsigned(from)),
                (_, bits, _) => (
                    ["unpack8", "unpack16", "", "unpack32"][usize::from(bits / 8 - 1)],
                    Shape { base: Base::Uint, bits: total as u8, lanes: 1 },
                ),
            };
            self.component_names(shape);
            self.component_names(argument);
            if name.is_empty() {
                self.shape_name(shape)
            } else {
                self.put(name)
            }
            self.put("(");
            (shape, calls) = (argument, calls + 1);
        }
        inner(self, shape);
        (0..calls).for_each(|_| self.put(")"));
    }
}

fn float_from_bits(bits: u8, signed: bool) -> &'static str {
    match (bits, signed) {
        (16, true) => "int16BitsToFloat16",
        (16, false) => "uint16BitsToFloat16",
        (32, true) => "intBitsToFloat",
        (32, false) => "uintBitsToFloat",
        (_, true) => "int64BitsToDouble",
        (_, false) => "uint64BitsToDouble",
    }
}

fn bits_from_float(bits: u8, signed: bool) -> &'static str {
    match (bits, signed) {
        (16, true) => "float16BitsToInt16",
        (16, false) => "float16BitsToUint16",
        (32, true) => "floatBitsToInt",
        (32, false) => "floatBitsToUint",
        (_, true) => "doubleBitsToInt64",
        (_, false) => "doubleBitsToUint64",
    }
}
