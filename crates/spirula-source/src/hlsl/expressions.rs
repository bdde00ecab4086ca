//! Expressions, with only the parentheses that they need.

use spirula_grammar::{Class, Code as C, ExecutionModel as Stage};
use spirula_ir::{Op, Operand, Type, TypeKind};

use super::Printer;
use super::operators::{Form, form};
use crate::print::prelude::*;
use crate::print::{Expressions, INT, Node, OTHER, Precedence, Shape, UINT, operand_sign, required_sign, wraps};

impl<'a> Expressions<'a> for Printer<'a> {
    #[inline(always)]
    fn operation(&mut self, node: Node<'_>, context: Precedence) {
        match node.op.code() {
            C::Load => self.load(node.operands[0], node.ty, context),
            C::CompositeExtract if self.extract_lane(node.operands) => {}
            _ => self.computation(node, context),
        }
    }

    /// An operator can give either sign at once.
    #[inline]
    fn without_cast(&mut self, operand: Operand, shape: Shape, context: Precedence) -> bool {
        let found = self.inlined(operand).and_then(|node| Some((node, form(node.op)?)));
        found.map(|(node, form)| self.operator(node, form, shape, context)).is_some()
    }

    /// A bare integer has no one type.
    #[inline]
    fn typed_value(&mut self, operand: Operand, shape: Shape) {
        let write = |this: &mut Self| this.value_as(operand, shape, Precedence::Lowest);
        if operand.constant().is_some() && shape.held() == INT {
            self.construct(shape.held(), write)
        } else {
            write(self)
        }
    }
}

impl Printer<'_> {
    #[inline(never)]
    fn computation(&mut self, node: Node<'_>, context: Precedence) {
        let Node { op, ty, operands, .. } = node;
        match op.code() {
            C::CompositeExtract | C::VectorExtractDynamic => self.extract_part(operands),
            C::VectorShuffle => self.swizzle(operands),
            C::CompositeConstruct => self.compose(ty, operands),
            C::CompositeConstructReplicateEXT => self.replicate(ty, operands[0], context),
            _ if let Some(form) = form(op) => self.operator(node, form, self.shape(ty), context),
            C::Select => self.select(node, context),
            C::VectorTimesMatrix | C::MatrixTimesVector | C::MatrixTimesMatrix => {
                self.refuse_doubles(node);
                self.put("mul");
                self.plain_arguments(&[operands[1], operands[0]]);
            }
            C::ConvertFToU
            | C::ConvertFToS
            | C::ConvertSToF
            | C::ConvertUToF
            | C::UConvert
            | C::SConvert
            | C::FConvert => self.conversion(node, context),
            C::Bitcast => self.bitcast(node, context),
            C::CopyObject => self.value(operands[0], context),
            C::FunctionCall => self.function_call(operands),
            _ => self.rare_operation(node, context),
        }
    }

    pub(super) fn index(&mut self, index: Operand) {
        let shape = self.shape_of(index);
        self.value_as(index, if shape.held().bits == 32 { shape } else { UINT }, Precedence::Lowest);
    }

    /// HLSL has no constructors for aggregates, so each gets a function.
    pub(super) fn compose(&mut self, ty: Type, parts: &[Operand]) {
        if self.module.is_aggregate(ty) {
            self.state.needs.constructed.insert(ty);
            self.put("spirula_make_");
        }
        self.type_name(ty);
        self.plain_arguments(parts);
    }

    /// The sign in which an operator works on integers.
    #[inline]
    pub(super) fn working_sign(&self, node: Node<'_>) -> Option<bool> {
        operand_sign(self.view(), node).map(|own| required_sign(node.op).unwrap_or(own && !wraps(node.op)))
    }

    /// Writes the operation's result as `wanted`, which differs from its type at most in sign.
    #[inline]
    pub(super) fn operator(&mut self, node: Node<'_>, form: Form, wanted: Shape, context: Precedence) {
        let (sign, operands) = (self.working_sign(node), node.operands);
        if wanted == OTHER && !matches!(self.module.kind(node.ty), TypeKind::Matrix { .. }) {
            return self.refuse_type(node.ty);
        }
        let natural = wanted.signed(sign);
        self.convert(natural.held(), wanted, context, |this, context| match form {
            Form::Binary(symbol, precedence) => this.group(precedence < context, |this| {
                let (left, right) = precedence.sides();
                if precedence == Precedence::Shift && operands[0].constant().is_some() {
                    this.typed_value(operands[0], natural);
                } else {
                    this.value_signed(operands[0], sign, left);
                }
                this.page().operator(symbol);
                match precedence {
                    Precedence::Shift if natural.bits != 8 => this.value_as(operands[1], natural, right),
                    Precedence::Shift => this.value_as(operands[1], natural.held(), right),
                    _ => this.value_signed(operands[1], sign, right),
                }
            }),
            Form::Negation(symbol) => this.group(context > Precedence::Unary, |this| {
                this.put(symbol);
                this.value_signed(operands[0], sign, Precedence::Postfix);
            }),
            Form::Call(name) | Form::NarrowCall(name) => {
                if matches!(form, Form::NarrowCall(_)) {
                    this.refuse_doubles(node);
                }
                if (C::DPdx..=C::FwidthCoarse).contains(&node.op.code()) {
                    this.require_derivatives();
                }
                this.put(name);
                this.group(true, |this| {
                    this.commas(operands, |this, &it| match sign {
                        Some(_) => this.typed_value(it, this.shape_of(it).signed(sign)),
                        None => this.value(it, Precedence::Lowest),
                    })
                });
            }
        });
    }

    pub(super) fn refuse_doubles(&mut self, node: Node<'_>) {
        if self.module.bits(self.type_of(node.operands[0])) == Some(64) {
            self.refuse(format_args!("{} on 64 bits", node.op));
        }
    }

    pub(super) fn require_derivatives(&mut self) {
        if self.entry.stage != Stage::Fragment {
            self.require(66, "derivatives outside a pixel shader");
        }
    }

    fn select(&mut self, node: Node<'_>, context: Precedence) {
        let &[condition, on_true, on_false] = node.operands else { return };
        let result = self.shape(node.ty);
        let arm = |this: &mut Self, value| {
            if result == OTHER { this.value(value, Precedence::Or) } else { this.select_arm(value, result) }
        };
        if self.module.is_aggregate(node.ty) {
            self.state.needs.selected.insert(node.ty);
            self.put("spirula_select_");
            self.type_name(node.ty);
            return self.plain_arguments(node.operands);
        }
        // HLSL 2021 has a function for vectors, and what came before has only the operator.
        if self.type_of(condition) != Type::BOOL && self.state.model.0 >= 60 {
            self.put("select");
            return self.plain_arguments(node.operands);
        }
        self.group(context > Precedence::Lowest, |this| {
            this.value(condition, Precedence::Or);
            this.put(" ? ");
            arm(this, on_true);
            this.put(" : ");
            arm(this, on_false);
        });
    }

    /// Two bare integers would give a result of no one type.
    fn select_arm(&mut self, value: Operand, shape: Shape) {
        if value.constant().is_some() { self.typed_value(value, shape) } else { self.value(value, Precedence::Or) }
    }

    fn function_call(&mut self, operands: &[Operand]) {
        let Operand::Function(callee) = operands[0] else { return };
        self.function_name(callee);
        self.group(true, |this| {
            this.commas(&operands[1..], |this, &argument| match this.module.storage_class(this.type_of(argument)) {
                Some(_) => this.place(argument),
                None => this.value(argument, Precedence::Lowest),
            });
            this.stage_parameters(operands.len() > 1, false);
        });
    }

    #[inline(never)]
    fn rare_operation(&mut self, node: Node<'_>, context: Precedence) {
        match (node.op, node.op.entry().and_then(|entry| entry.class())) {
            (Op::Std(op), _) => self.standard_function(node, op.get(), context),
            (_, Some(Class::Image)) => self.image_operation(node, None, context),
            (_, Some(Class::NonUniform)) => self.wave_operation(node, context),
            _ if self.core_function(node, context)
                || self.ray_operation(node, context)
                || self.primitive_operation(node) => {}
            _ if matches!(self.module.kind(node.ty), TypeKind::Pointer { .. } | TypeKind::CooperativeMatrix { .. }) => {
                self.refuse_type(node.ty)
            }
            _ => self.refuse(node.op),
        }
    }
}
