//! Constants. Scalars, vectors and matrices are written in place, and aggregates are declared.

use spirula_grammar::Code;
use spirula_ir::{Constant, ConstantKind, Flags, Operand, Type};

use super::Printer;
use crate::print::prelude::*;
use crate::print::{Base, Constants, Node, OTHER, Precedence, Shape};

impl<'a> Constants<'a> for Printer<'a> {
    #[inline]
    fn constant(&mut self, constant: Constant, context: Precedence) {
        let data = &self.module.constants[constant];
        let (module, shape) = (self.module, self.shape(data.ty));
        let node = |code: Code| Node {
            op: code.into(),
            ty: data.ty,
            operands: module.list(data.kind.operands()),
            flags: Flags::empty(),
        };
        match data.kind {
            ConstantKind::Scalar(_) | ConstantKind::Specializable(_) if shape == OTHER => self.refuse_type(data.ty),
            ConstantKind::Scalar(bits) | ConstantKind::Specializable(bits) => self.scalar(shape, bits, context),
            // DXC cannot take a part of a cast, so a zero that may be taken apart gets a name.
            ConstantKind::Null | ConstantKind::Undefined if shape == OTHER => self.constant_name(constant),
            ConstantKind::Null | ConstantKind::Undefined => self.zero(data.ty, context),
            ConstantKind::Composite(_) if self.module.is_aggregate(data.ty) => self.constant_name(constant),
            ConstantKind::Composite(_) => match self.module.splat_bits(constant.into()) {
                Some(bits) if shape != OTHER => self.splat(shape, bits, context),
                _ => self.operation(node(Code::CompositeConstruct), context),
            },
            ConstantKind::Instruction(
                Code::ConstantCompositeReplicateEXT | Code::SpecConstantCompositeReplicateEXT,
                _,
            ) => {
                self.operation(node(Code::CompositeConstructReplicateEXT), context);
            }
            ConstantKind::Operation(code, _) => {
                self.refuse(format_args!("a specialized {code} that has no defined value"))
            }
            ConstantKind::Instruction(code, _) => self.refuse(code),
        }
    }

    fn splat(&mut self, shape: Shape, bits: u64, context: Precedence) {
        if shape.lanes == 1 {
            return self.scalar(shape, bits, context);
        }
        self.group(context > Precedence::Unary, |this| {
            this.group(true, |this| this.shape_name(shape));
            this.scalar(shape.times(1), bits, Precedence::Unary);
        });
    }
}

impl Printer<'_> {
    pub(super) fn zero(&mut self, ty: Type, context: Precedence) {
        if self.shape(ty) != OTHER {
            return self.splat(self.shape(ty), 0, context);
        }
        self.group(context > Precedence::Unary, |this| {
            this.group(true, |this| this.type_name(ty));
            this.put("0");
        });
    }

    pub(super) fn scalar(&mut self, shape: Shape, bits: u64, context: Precedence) {
        self.require_width(shape);
        let spare = 64 - u32::from(shape.bits);
        let value = (bits << spare).cast_signed() >> spare;
        match shape.base {
            Base::Bool => self.put(["false", "true"][usize::from(bits != 0)]),
            Base::Float => self.float(shape, bits, context),
            Base::Int if shape.bits == 16 => self.construct(shape, |this| this.state.out.number(value)),
            Base::Uint if shape.bits == 16 => self.construct(shape, |this| this.state.out.number(bits)),
            // The digits of the most negative number alone would overflow.
            Base::Int if shape.bits > 8 && value == i64::MIN >> spare => {
                self.construct(shape, |this| this.scalar(shape.signed(Some(false)), bits, Precedence::Lowest));
            }
            Base::Int => self.group(context == Precedence::Postfix, |this| {
                this.state.out.number(value);
                this.width_suffix(shape);
            }),
            _ => self.group(context == Precedence::Postfix, |this| {
                this.state.out.unsigned(bits);
                this.put("u");
                this.width_suffix(shape);
            }),
        }
    }

    #[inline]
    fn width_suffix(&mut self, shape: Shape) {
        if shape.bits == 64 {
            self.put("ll");
        }
    }

    fn float(&mut self, shape: Shape, bits: u64, context: Precedence) {
        let (value, suffix) = match shape.bits {
            16 => (half::f16::from_bits(bits as u16).to_f64(), 'h'),
            32 => (f32::from_bits(bits as u32).into(), 'f'),
            _ => (f64::from_bits(bits), 'l'),
        };
        if !value.is_finite() {
            let raw = Shape { base: Base::Uint, ..shape };
            return self.reinterpret(raw, shape, |this| this.scalar(raw, bits, Precedence::Lowest));
        }
        self.group(context == Precedence::Postfix, |this| {
            if shape.bits == 64 {
                this.state.out.f64(value)
            } else {
                this.state.out.f32(value as f32)
            }
            this.state.out.char(suffix);
        });
    }

    pub(super) fn declare_constant(&mut self, constant: Constant) {
        let data = self.module.constants[constant];
        self.put("static const ");
        self.variable(data.ty, self.state.symbols.constants[constant.index()].name);
        self.put(" = ");
        self.spell_out(constant.into());
        self.put(";\n");
    }

    /// A global's first value. DXC loses one that names another aggregate, so nothing is named.
    pub(super) fn spell_out(&mut self, value: Operand) {
        match value.constant().map(|it| self.module.constants[it]) {
            Some(data) if matches!(data.kind, ConstantKind::Null | ConstantKind::Undefined) => {
                self.zero(data.ty, Precedence::Lowest)
            }
            Some(data) if self.module.is_aggregate(data.ty) && self.module.part_count(data.ty).is_some() => {
                let (parts, count) =
                    (self.module.list(data.kind.operands()), self.module.part_count(data.ty).unwrap_or(0) as usize);
                match data.kind {
                    ConstantKind::Composite(_) => {
                        self.initializer(data.ty, parts.len(), |this, index| this.spell_out(parts[index]))
                    }
                    ConstantKind::Instruction(Code::ConstantCompositeReplicateEXT, _) => {
                        self.initializer(data.ty, count, |this, _| this.spell_out(parts[0]))
                    }
                    _ => self.value(value, Precedence::Lowest),
                }
            }
            _ => self.value(value, Precedence::Lowest),
        }
    }

    /// `{a, b, …}`, with zeros for any padding.
    pub(super) fn initializer(&mut self, ty: Type, count: usize, mut part: impl FnMut(&mut Self, usize)) {
        self.put(if count == 0 { "{0" } else { "{" });
        self.commas(0..count, |this, index| {
            if this.state.packer.fits(ty) {
                let [before, rows, after] = this.state.packer.padding(this.module, ty, index);
                (0..(before + 4 * rows + after).min(1 << 14)).for_each(|_| this.put("0u, "));
            }
            part(this, index);
        });
        self.put("}");
    }

    /// A vector or aggregate with one value in every part.
    pub(super) fn replicate(&mut self, ty: Type, part: Operand, context: Precedence) {
        match self.module.part_count(ty) {
            _ if self.shape(ty) != OTHER => self.group(context > Precedence::Unary, |this| {
                this.group(true, |this| this.type_name(ty));
                this.value(part, Precedence::Unary);
            }),
            Some(count @ ..=4096) if part.constant().is_some() => self.compose(ty, &vec![part; count as usize]),
            _ => self.refuse(format_args!("replicating a value into {}", self.module.type_name(ty))),
        }
    }
}
