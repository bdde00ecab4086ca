//! Constants. Scalars, vectors and matrices are written in place; aggregates and function constants are declared.

use std::io::Write;

use spirula_grammar::{Code, Decoration};
use spirula_ir::{Constant, ConstantKind, Flags, Operand, Type, TypeKind};

use super::Printer;
use crate::bindings;
use crate::print::prelude::*;
use crate::print::{Base, Constants, Node, OTHER, Precedence, Shape};

impl<'a> Constants<'a> for Printer<'a> {
    #[inline]
    fn constant(&mut self, constant: Constant, context: Precedence) {
        let data = &self.module.constants[constant];
        match data.kind {
            ConstantKind::Scalar(bits) if self.shape(data.ty) != OTHER => {
                self.scalar(self.shape(data.ty), bits, context)
            }
            ConstantKind::Null | ConstantKind::Undefined => self.zero(data.ty, context),
            _ if data.specialized || self.module.is_aggregate(data.ty) => {
                if !self.state.symbols.constants[constant.index()].is_mentioned {
                    self.state.constants.push(constant);
                }
                self.constant_name(constant);
            }
            _ => self.spell_out(constant, context),
        }
    }

    fn splat(&mut self, shape: Shape, bits: u64, context: Precedence) {
        if shape.lanes == 1 {
            return self.scalar(shape, bits, context);
        }
        self.construct(shape, |this| this.scalar(shape.times(1), bits, Precedence::Lowest));
    }
}

impl Printer<'_> {
    fn spell_out(&mut self, constant: Constant, context: Precedence) {
        let data = &self.module.constants[constant];
        let (shape, operands) = (self.shape(data.ty), self.module.list(data.kind.operands()));
        let code = match data.kind {
            ConstantKind::Composite(_) => match self.module.splat_bits(constant.into()) {
                Some(bits) if shape != OTHER => return self.splat(shape, bits, context),
                _ => Code::CompositeConstruct,
            },
            ConstantKind::Specializable(bits) if shape != OTHER => return self.scalar(shape, bits, context),
            ConstantKind::Operation(Code::VectorShuffle, _) => return self.shuffle_two(shape, operands),
            ConstantKind::Operation(code, _) => code,
            ConstantKind::Instruction(Code::ConstantCompositeReplicateEXT, _)
            | ConstantKind::Instruction(Code::SpecConstantCompositeReplicateEXT, _) => {
                Code::CompositeConstructReplicateEXT
            }
            ConstantKind::Instruction(code, _) => return self.refuse(code),
            _ => return self.refuse_type(data.ty),
        };
        self.operation(Node { op: code.into(), ty: data.ty, operands, flags: Flags::empty() }, context);
    }

    /// In code, the passes have left each shuffle one source.
    fn shuffle_two(&mut self, shape: Shape, operands: &[Operand]) {
        let split = self.shape_of(operands[0]).lanes;
        self.construct(shape, |this| {
            this.commas(operands[2..].iter().filter_map(|it| it.literal()), |this, lane| {
                let (source, lane) = if lane < split { (operands[0], lane) } else { (operands[1], lane - split) };
                this.value(source, Precedence::Postfix);
                this.parts(this.type_of(source), &[Operand::Literal(lane)]);
            })
        });
    }

    pub(super) fn zero(&mut self, ty: Type, context: Precedence) {
        match self.module.kind(ty) {
            _ if self.shape(ty) != OTHER => self.splat(self.shape(ty), 0, context),
            TypeKind::Pointer { .. } => self.group(true, |this| {
                this.group(true, |this| this.type_name(ty));
                this.put("nullptr");
            }),
            kind => {
                self.type_name(ty);
                self.put(if matches!(kind, TypeKind::Matrix { .. }) { "(0)" } else { "{}" });
            }
        }
    }

    /// A literal of exactly this type, which overloads and braces depend on.
    pub(super) fn scalar(&mut self, shape: Shape, bits: u64, context: Precedence) {
        let spare = 64 - u32::from(shape.bits);
        let (value, wide) = ((bits << spare).cast_signed() >> spare, if shape.bits == 64 { "l" } else { "" });
        match shape.base {
            Base::Bool => self.put(if bits != 0 { "true" } else { "false" }),
            Base::Float => self.float(shape, bits, context),
            Base::Int if shape.bits < 32 => self.construct(shape, |this| this.number(value)),
            _ if shape.bits < 32 => self.construct(shape, |this| this.number(bits)),
            // The digits of the most negative number alone would overflow.
            Base::Int if value == i64::MIN >> spare => {
                self.construct(shape, |this| this.scalar(shape.signed(Some(false)), bits, Precedence::Lowest))
            }
            Base::Int => self.group(value < 0 && context == Precedence::Postfix, |this| {
                this.number(value);
                this.put(wide);
            }),
            _ => {
                self.state.out.unsigned(bits);
                self.put_all(["u", wide]);
            }
        }
    }

    fn float(&mut self, shape: Shape, bits: u64, context: Precedence) {
        let (value, suffix) = match shape.bits {
            16 => (half::f16::from_bits(bits as u16).to_f32(), "h"),
            32 => (f32::from_bits(bits as u32), "f"),
            _ => return self.shape_name(shape),
        };
        if !value.is_finite() {
            let raw = Shape { base: Base::Uint, ..shape };
            return self.reinterpret(shape, |this| this.scalar(raw, bits, Precedence::Lowest));
        }
        self.group(value.is_sign_negative() && context == Precedence::Postfix, |this| {
            this.state.out.f32(value);
            this.put(suffix);
        });
    }

    pub(super) fn declare_constant(&mut self, constant: Constant) {
        let data = self.module.constants[constant];
        self.state.out.offset = data.offset;
        if self.module.storage_class(data.ty).is_some() {
            return self.refuse("a specialized pointer");
        }
        self.put("constant ");
        self.type_name(data.ty);
        self.put(" ");
        self.constant_name(constant);
        self.put(" = ");
        if let Some(id) = self.module.decoration_number(data.decorations, Decoration::SpecId) {
            self.given_value(id, self.shape(data.ty));
        }
        self.spell_out(constant, Precedence::Lowest);
        self.put(";\n");
    }

    /// The start of a choice between what the pipeline gives and the default. Constants that share an id share the
    /// function constant, whose type is that of the first to be declared.
    fn given_value(&mut self, id: u32, shape: Shape) {
        let given = *self.state.function_constants.entry(id).or_insert(shape);
        if id > 0xFFFF || given.bits != shape.bits {
            return self
                .refuse("a specialization constant with an id past 65535, or with the id of one of another size");
        }
        let name = |this: &mut Self| {
            this.put("spirula_constant");
            this.number(id);
        };
        self.put("is_function_constant_defined");
        self.group(true, name);
        self.put(" ? ");
        match (given.base, shape.base) {
            _ if given == shape => name(self),
            (Base::Bool, _) | (_, Base::Bool) => self.construct(shape, name),
            _ => self.reinterpret(shape, name),
        }
        self.put(" : ");
    }

    pub(super) fn declare_function_constants(&mut self) {
        for (id, shape) in std::mem::take(&mut self.state.function_constants) {
            self.put("constant ");
            self.shape_name(shape);
            _ = writeln!(self.state.out.bytes, " spirula_constant{id} [[function_constant({id})]];");
            self.state.bindings.constants.push(bindings::Constant::new(id, None));
        }
    }
}
