//! Built-in functions whose arguments need more care than a cast of sign.

use spirula_grammar::{Code as C, ExtSet, GlslStd450 as G};
use spirula_ir::{Local, Op, Operand};

use super::Printer;
use super::features as f;
use super::operators::packing_function;
use crate::print::prelude::*;
use crate::print::{FLOAT, INT, Node, OTHER, Precedence, Shape, required_sign};

impl Printer<'_> {
    pub(super) fn standard_function(&mut self, node: Node<'_>, op: G, context: Precedence) {
        let (operands, result) = (node.operands, self.shape(node.ty));
        let integers = INT.times(result.lanes);
        match op {
            G::FindILsb | G::FindSMsb | G::FindUMsb => {
                let argument = self.shape_of(operands[0]).signed(required_sign(node.op));
                self.require(f::BIT_FUNCTIONS);
                let name = if op == G::FindILsb { "findLSB" } else { "findMSB" };
                self.call(
                    node,
                    name,
                    integers,
                    &[(operands[0], Shape { bits: argument.bits.max(32), ..argument })],
                    context,
                );
            }
            G::Ldexp => self.call(node, "ldexp", result, &[(operands[0], result), (operands[1], integers)], context),
            G::Refract => {
                let arguments = [(operands[0], result), (operands[1], result), (operands[2], result.times(1))];
                self.call(node, "refract", result, &arguments, context);
            }
            G::Modf | G::Frexp => {
                let second = self.module.pointee(self.type_of(operands[1])).map(|ty| self.shape(ty));
                if op == G::Frexp && second != Some(integers) {
                    self.refuse("Frexp with an exponent that is not a signed 32-bit integer");
                }
                self.put(if op == G::Modf { "modf(" } else { "frexp(" });
                self.value(operands[0], Precedence::Lowest);
                self.put(", ");
                self.place(operands[1]);
                self.put(")");
            }
            G::InterpolateAtCentroid | G::InterpolateAtSample | G::InterpolateAtOffset => {
                let (name, shape) = match op {
                    G::InterpolateAtCentroid => ("interpolateAtCentroid(", OTHER),
                    G::InterpolateAtSample => ("interpolateAtSample(", INT),
                    _ => ("interpolateAtOffset(", FLOAT.times(2)),
                };
                // Not every version interpolates a single component.
                let lane = self.parent(operands[0]).filter(|&(whole, _)| self.module.lanes(whole) > 1);
                self.put(name);
                if lane.is_some() {
                    self.place_of_parent(operands[0])
                } else {
                    self.place(operands[0])
                }
                operands.get(1).into_iter().for_each(|&operand| self.next_argument(operand, shape));
                self.put(")");
                lane.into_iter().for_each(|(vector, index)| self.part(vector, index));
            }
            _ => match packing_function(op) {
                Some((name, natural, parameter)) => {
                    self.call(node, name, natural, &[(operands[0], parameter)], context)
                }
                None => self.refuse(format_args!("GLSL.std.450 {op}")),
            },
        }
    }

    /// `, value`
    pub(super) fn next_argument(&mut self, operand: Operand, shape: Shape) {
        self.put(", ");
        self.value_as(operand, shape, Precedence::Lowest);
    }

    pub(super) fn bit_function(&mut self, node: Node<'_>, context: Precedence) {
        let (code, operands) = (node.op.code(), node.operands);
        let (name, values) = match code {
            C::BitFieldInsert => ("bitfieldInsert", 2),
            C::BitFieldSExtract | C::BitFieldUExtract => ("bitfieldExtract", 1),
            C::BitReverse => ("bitfieldReverse", 1),
            C::BitCount => ("bitCount", 1),
            _ => return self.intrinsic(node),
        };
        let base = self.shape_of(operands[0]).signed(required_sign(node.op));
        if base.bits != 32 {
            return self.refuse(format_args!("{code} on integers of {} bits", base.bits));
        }
        let shapes = std::iter::repeat_n(base, values).chain([INT; 2]);
        let arguments: smallvec::SmallVec<[_; 4]> = operands.iter().copied().zip(shapes).collect();
        self.call(node, name, if code == C::BitCount { base.signed(Some(true)) } else { base }, &arguments, context);
    }

    pub(super) fn integer_dot(&mut self, node: Node<'_>, context: Precedence) {
        let (code, operands) = (node.op.code(), node.operands);
        let first_signed = !matches!(code, C::UDot | C::UDotAccSat);
        let second_signed = matches!(code, C::SDot | C::SDotAccSat);
        let vector = self.shape_of(operands[0]);
        let natural = Shape { bits: vector.bits.max(32), ..INT }.signed(Some(first_signed));
        if self.shape(node.ty).bits != natural.bits {
            return self.refuse(format_args!("{code} with a result of {} bits", self.shape(node.ty).bits));
        }
        let accumulator = operands.get(2).filter(|operand| operand.is_value()).map(|&operand| (operand, natural));
        let name = match (vector.lanes == 1, accumulator.is_some()) {
            (true, true) => "dotPacked4x8AccSatEXT",
            (true, false) => "dotPacked4x8EXT",
            (false, true) => "dotAccSatEXT",
            (false, false) => "dotEXT",
        };
        self.require(f::INTEGER_DOT);
        let vectors =
            [(operands[0], vector.signed(Some(first_signed))), (operands[1], vector.signed(Some(second_signed)))];
        let arguments: smallvec::SmallVec<[_; 3]> = vectors.into_iter().chain(accumulator).collect();
        self.call(node, name, natural, &arguments, context);
    }

    /// Fills the struct that is an instruction's result, by a function with an output parameter.
    pub(super) fn two_results(&mut self, local: Local) {
        let node = self.node(local);
        let &[first, second] = self.module.members(node.ty) else { return };
        self.require_operation(node);
        let (first_shape, second_shape) = (self.shape(first.ty), self.shape(second.ty));
        let is_word = |signed| second_shape.bits == 32 && second_shape.sign() == Some(signed);
        let (name, fits) = match node.op {
            Op::Core(C::IAddCarry) => ("uaddCarry(", is_word(false)),
            Op::Core(C::ISubBorrow) => ("usubBorrow(", is_word(false)),
            Op::Core(C::UMulExtended) => ("umulExtended(", is_word(false)),
            Op::Core(_) => ("imulExtended(", is_word(true)),
            Op::Std(op) if op.get() == G::ModfStruct => ("modf(", true),
            _ => ("frexp(", is_word(true)),
        };
        if !fits {
            return self.refuse(format_args!("{} with a result of type {}", node.op, self.module.type_name(second.ty)));
        }
        let returns_first = !matches!(node.op.code(), C::UMulExtended | C::SMulExtended);
        if returns_first {
            self.result_member(local, 0);
            self.put(" = ");
        }
        self.put(name);
        self.commas(node.operands, |this, &operand| this.value_as(operand, first_shape, Precedence::Lowest));
        for member in [1, 0].into_iter().take(2 - usize::from(returns_first)) {
            self.put(", ");
            self.result_member(local, member);
        }
        self.put(")");
    }

    pub(super) fn result_member(&mut self, local: Local, member: u32) {
        self.value(local.into(), Precedence::Postfix);
        self.part(self.body[local].ty, Operand::Literal(member));
    }

    /// An instruction of a set other than GLSL.std.450.
    pub(super) fn extended_instruction(&mut self, node: Node<'_>) {
        let [Operand::Text(set), _, Operand::String(format), values @ ..] = node.operands else {
            return self.intrinsic(node);
        };
        if ExtSet::from_name(self.module.string(*set)) != Some(ExtSet::DebugPrintf) {
            return self.intrinsic(node);
        }
        self.require(f::DEBUG_PRINTF);
        self.put("debugPrintfEXT(\"");
        for byte in self.module.string(*format).bytes() {
            match byte {
                b'\n' => self.put("\\n"),
                b'"' | b'\\' => self.state.out.bytes.extend([b'\\', byte]),
                b' '..=b'~' => self.state.out.char(byte.into()),
                _ => self.put(&format!("\\{byte:03o}")),
            }
        }
        self.put("\"");
        self.put(if values.is_empty() { "" } else { ", " });
        self.commas(values, |this, &value| this.value(value, Precedence::Lowest));
        self.put(")");
    }
}
