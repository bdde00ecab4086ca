//! Constants. Scalars, vectors and matrices are written in place, and aggregates and overrides are declared.
//!
//! Every number has a suffix, since a bare one would take its type from its surroundings.

use std::io::Write;

use spirula_grammar::{Code, Decoration};
use spirula_ir::{Constant, ConstantKind, Flags, Operand, Type};

use super::{Directives, Printer};
use crate::bindings;
use crate::print::prelude::*;
use crate::print::{Base, Constants, Node, OTHER, Precedence, Shape};

impl<'a> Constants<'a> for Printer<'a> {
    #[inline]
    fn constant(&mut self, constant: Constant, context: Precedence) {
        let data = &self.module.constants[constant];
        match (data.kind, self.shape(data.ty)) {
            (ConstantKind::Scalar(_) | ConstantKind::Specializable(_), OTHER) => self.refuse_type(data.ty),
            (ConstantKind::Scalar(bits), shape) => self.scalar(shape, bits, context),
            (ConstantKind::Specializable(_), _) => self.constant_name(constant),
            (ConstantKind::Null | ConstantKind::Undefined, _) => self.zero(data.ty),
            _ if self.module.is_aggregate(data.ty) => self.constant_name(constant),
            (ConstantKind::Operation(..), shape) if shape.lanes == 1 => self.constant_name(constant),
            _ => self.definition(constant, context),
        }
    }

    fn splat(&mut self, shape: Shape, bits: u64, context: Precedence) {
        if shape.lanes == 1 {
            return self.scalar(shape, bits, context);
        }
        self.shape_name(shape);
        self.group(true, |this| this.scalar(shape, bits, Precedence::Lowest));
    }
}

impl Printer<'_> {
    fn definition(&mut self, constant: Constant, context: Precedence) {
        let data = &self.module.constants[constant];
        let (shape, operands) = (self.shape(data.ty), self.module.list(data.kind.operands()));
        let code = match data.kind {
            ConstantKind::Composite(_) => match self.module.splat_bits(constant.into()) {
                Some(bits) if shape != OTHER => return self.splat(shape, bits, context),
                _ => Code::CompositeConstruct,
            },
            ConstantKind::Instruction(Code::ConstantCompositeReplicateEXT, _) => Code::CompositeConstructReplicateEXT,
            ConstantKind::Instruction(code, _) => return self.refuse(code),
            ConstantKind::Operation(code, _) if self.is_override_expression(code, operands) => code,
            ConstantKind::Operation(code, _) => {
                return self.refuse(format_args!("a specialized {code} that has no defined value"));
            }
            ConstantKind::Specializable(bits) | ConstantKind::Scalar(bits) => return self.scalar(shape, bits, context),
            ConstantKind::Null | ConstantKind::Undefined => return self.zero(data.ty),
        };
        self.operation(Node { op: code.into(), ty: data.ty, operands, flags: Flags::empty() }, context);
    }

    /// Any other has been evaluated, unless that was not possible.
    fn is_override_expression(&self, code: Code, operands: &[Operand]) -> bool {
        let is_open = |it: &Operand| it.constant().is_some_and(|it| self.module.constants[it].specialized);
        operands.iter().any(is_open)
            && match (code, operands) {
                (Code::UDiv | Code::SDiv | Code::UMod, &[_, divisor]) => {
                    is_open(&divisor) || self.module.scalar_bits(divisor).is_some_and(|it| it != 0)
                }
                _ => matches!(code, Code::IAdd | Code::ISub | Code::IMul | Code::CompositeExtract),
            }
    }

    pub(super) fn zero(&mut self, ty: Type) {
        self.type_name(ty);
        self.put("()");
    }

    /// One lane of `shape`.
    #[inline]
    pub(super) fn scalar(&mut self, shape: Shape, bits: u64, context: Precedence) {
        let spare = 64 - u32::from(shape.bits);
        let value = (bits << spare).cast_signed() >> spare;
        let is_signed = value < 0 && matches!(shape.base, Base::Int | Base::Float);
        self.group(is_signed && context == Precedence::Postfix, |this| match shape.base {
            Base::Bool => this.put(["false", "true"][usize::from(bits != 0)]),
            Base::Float => this.float(shape, bits),
            // The digits of the most negative number alone would overflow.
            Base::Int if value == i32::MIN.into() => this.put("i32(-2147483648)"),
            Base::Int => {
                this.page().number(value);
                this.put("i");
            }
            _ => {
                this.page().unsigned(bits);
                this.put("u");
            }
        });
    }

    fn float(&mut self, shape: Shape, bits: u64) {
        let is_half = shape.bits == 16;
        let value = if is_half { half::f16::from_bits(bits as u16).to_f32() } else { f32::from_bits(bits as u32) };
        match value.abs() {
            // Its shortest digits lie beyond it, which Tint rejects.
            f32::MAX => self.page().f64(value.into()),
            ..f32::MAX => self.page().f32(value),
            _ => self.refuse("an infinity or a NaN outside a function"),
        }
        if is_half {
            self.state.directives |= Directives::F16;
        }
        self.page().char(if is_half { 'h' } else { 'f' });
    }

    pub(super) fn declare_constant(&mut self, constant: Constant) {
        let data = self.module.constants[constant];
        self.page().offset = data.offset;
        if let Some(id) = self.module.decoration_number(data.decorations, Decoration::SpecId) {
            _ = write!(self.page().bytes, "@id({id}) ");
            self.state.bindings.constants.push(bindings::Constant::new(id, None));
        }
        self.put(if data.specialized { "override " } else { "const " });
        self.constant_name(constant);
        if data.specialized {
            self.put(": ");
            self.type_name(data.ty);
        }
        self.put(" = ");
        self.definition(constant, Precedence::Or);
        self.put(";\n");
    }
}
