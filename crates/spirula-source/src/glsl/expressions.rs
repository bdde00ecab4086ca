//! Expressions, with only the parentheses that they need.

use spirula_grammar::{Class, Code as C};
use spirula_ir::{Flags, Op, Operand, ScalarKind, Type, TypeKind};

use super::Printer;
use super::cooperative::is_matrix;
use super::features as f;
use super::operators::{Form, form};
use crate::plan::Condition;
use crate::print::prelude::*;
use crate::print::{Base, Expressions, INT, Node, Precedence, Shape, required_sign};

impl<'a> Expressions<'a> for Printer<'a> {
    #[inline(always)]
    fn operation(&mut self, node: Node<'_>, context: Precedence) {
        match node.op.code() {
            C::Load => self.load(node, context),
            C::CompositeExtract if self.extract_lane(node.operands) => {}
            _ => self.computation(node, context),
        }
    }

    /// The sign with which an operation reads its integers. ESSL 1.00 has only one.
    #[inline]
    fn sign_for(&mut self, op: Op) -> Option<bool> {
        let sign = required_sign(op);
        if sign == Some(false) && self.profile.is_legacy() {
            self.warn("essl100 has no unsigned integers, so they are compared, divided and converted as signed ones");
            return Some(true);
        }
        sign
    }
}

impl<'a> Printer<'a> {
    #[inline(never)]
    fn computation(&mut self, node: Node<'_>, context: Precedence) {
        let Node { op, ty, operands, .. } = node;
        self.require_operation(node);
        match op.code() {
            C::CompositeExtract => {
                self.value(operands[0], Precedence::Postfix);
                self.parts(self.type_of(operands[0]), &operands[1..]);
            }
            C::VectorExtractDynamic => {
                self.value(operands[0], Precedence::Postfix);
                self.part(self.type_of(operands[0]), operands[1]);
            }
            C::VectorShuffle => {
                self.component_names(self.shape(ty));
                self.swizzle(operands);
            }
            C::CompositeConstruct => {
                self.constructor(ty);
                if operands.is_empty() { self.put("(0)") } else { self.plain_arguments(operands) }
            }
            C::CompositeConstructReplicateEXT => self.replicate(ty, operands[0]),
            C::Select => self.select(node, context),
            C::LogicalNot if ty == Type::BOOL => {
                self.condition(Condition { value: operands[0], holds: false }, context)
            }
            C::LogicalNot => self.call(node, "not", self.shape(ty), &[(operands[0], self.shape(ty))], context),
            C::ConvertFToU
            | C::ConvertFToS
            | C::ConvertSToF
            | C::ConvertUToF
            | C::UConvert
            | C::SConvert
            | C::FConvert => {
                if is_matrix(self.module, ty) {
                    self.convert_matrix(node)
                } else {
                    self.conversion(node, context)
                }
            }
            C::Bitcast if is_matrix(self.module, ty) => self.convert_matrix(node),
            C::Bitcast | C::ConvertPtrToU | C::ConvertUToPtr => self.bitcast(node, context),
            C::FunctionCall => self.function_call(operands),
            _ => match form(op) {
                Some(form) => self.operator(node, form, context),
                None => self.rare_operation(node, context),
            },
        }
    }

    /// The sign in which an operator works on integers.
    #[inline(always)]
    pub(super) fn working_sign(&mut self, node: Node<'_>) -> Option<bool> {
        if self.module.summary(node.ty).kind == ScalarKind::Float {
            return None;
        }
        self.integer_sign(node)
    }

    fn integer_sign(&mut self, node: Node<'_>) -> Option<bool> {
        let first_variable =
            || node.operands.iter().find(|operand| operand.constant().is_none()).or(node.operands.first());
        let own = self.shape(node.ty).sign().or_else(|| self.shape_of(*first_variable()?).sign())?;
        Some(self.sign_for(node.op).unwrap_or(own))
    }

    #[inline]
    fn operator(&mut self, node: Node<'_>, form: Form, context: Precedence) {
        let (result, sign, operands) = (self.shape(node.ty), self.working_sign(node), node.operands);
        if is_matrix(self.module, node.ty) {
            self.check_matrix_sign(node.op, node.ty);
        }
        self.convert(result.signed(sign), result, context, |this, context| match form {
            Form::Binary(symbol, precedence) | Form::Comparison(symbol, precedence, _)
                if result.lanes == 1 || matches!(form, Form::Binary(..)) =>
            {
                let (left, right) = precedence.sides();
                this.group(precedence < context, |this| {
                    this.value_signed(operands[0], sign, left);
                    let (first, second) = (symbol.as_bytes()[0], symbol.as_bytes().get(1).copied().unwrap_or(b' '));
                    this.state.out.put_start(&[b' ', first, second, b' '], symbol.len() + 2);
                    this.right_operand(operands[1], precedence, sign, right);
                });
            }
            Form::Negation(symbol) => this.group(context > Precedence::Unary, |this| {
                this.put(symbol);
                this.value_signed(operands[0], sign, Precedence::Postfix);
            }),
            Form::NarrowCall(_) if result.bits == 64 => this.refuse(format_args!("{} on doubles", node.op)),
            Form::Binary(name, _) | Form::Comparison(.., name) | Form::Call(name) | Form::NarrowCall(name) => {
                this.put(name);
                this.group(true, |this| {
                    this.commas(operands, |this, &operand| this.value_signed(operand, sign, Precedence::Lowest))
                });
            }
        });
    }

    /// A shift takes a count of either sign, which in OpenGL must have 32 bits.
    #[inline]
    pub(super) fn right_operand(
        &mut self,
        operand: Operand,
        operator: Precedence,
        sign: Option<bool>,
        context: Precedence,
    ) {
        match operator {
            Precedence::Shift if self.profile.is_open_gl() => {
                self.value_as(operand, Shape { bits: 32, ..self.shape_of(operand) }, context)
            }
            Precedence::Shift => self.value(operand, context),
            _ => self.value_signed(operand, sign, context),
        }
    }

    fn select(&mut self, node: Node<'_>, context: Precedence) {
        let &[condition, on_true, on_false] = node.operands else { return };
        let result = self.shape(node.ty);
        if self.is_copied_by_parts(node.ty) {
            self.require(f::ARRAY_VALUES);
            return self.refuse("a choice between arrays of specialized length");
        }
        // This is how compilers convert a boolean to a number.
        if result.sign().is_some()
            && result.lanes == self.shape_of(condition).lanes
            && (self.module.splat_bits(on_true), self.module.splat_bits(on_false)) == (Some(1), Some(0))
        {
            return self.construct(result, |this| this.value(condition, Precedence::Lowest));
        }
        if self.type_of(condition) != Type::BOOL {
            self.require_if(result.base != Base::Float, f::INTEGER_MIX);
            self.put("mix");
            return self.plain_arguments(&[on_false, on_true, condition]);
        }
        self.group(context > Precedence::Lowest, |this| {
            this.value(condition, Precedence::Or);
            this.put(" ? ");
            this.value(on_true, Precedence::Or);
            this.put(" : ");
            this.value(on_false, Precedence::Lowest);
        });
    }

    fn function_call(&mut self, operands: &[Operand]) {
        let Operand::Function(callee) = operands[0] else { return };
        self.function_name(callee);
        self.group(true, |this| {
            this.commas(&operands[1..], |this, &argument| match this.module.kind(this.type_of(argument)) {
                TypeKind::Pointer { class, .. } if class != spirula_grammar::StorageClass::PhysicalStorageBuffer => {
                    this.place(argument)
                }
                _ if this.module.is_handle(this.type_of(argument)) => this.handle(argument, Some(false)),
                _ => this.value(argument, Precedence::Lowest),
            });
        });
    }

    #[inline(never)]
    fn rare_operation(&mut self, node: Node<'_>, context: Precedence) {
        let (code, operands, result) = (node.op.code(), node.operands, self.shape(node.ty));
        match (node.op, code.entry().and_then(|entry| entry.class())) {
            (Op::Std(op), _) => self.standard_function(node, op.get(), context),
            (_, Some(Class::Image)) => self.image_operation(node, None, context),
            (_, Some(Class::Atomic)) => self.atomic(node, context),
            (_, Some(Class::NonUniform)) => self.subgroup_operation(node, context),
            (_, Some(Class::Bit)) => self.bit_function(node, context),
            (Op::Core(C::GroupNonUniformRotateKHR), _) => self.subgroup_operation(node, context),
            (Op::Core(C::SDot | C::UDot | C::SUDot | C::SDotAccSat | C::UDotAccSat | C::SUDotAccSat), _) => {
                self.integer_dot(node, context)
            }
            (Op::Core(C::CopyObject), _) if node.flags.contains(Flags::NON_UNIFORM) && result.base != Base::Other => {
                self.require(f::NON_UNIFORM);
                self.call(node, "nonuniformEXT", result, &[(operands[0], result)], context);
            }
            (Op::Core(C::UntypedAccessChainKHR | C::UntypedArrayLengthKHR), _) => self.refuse("untyped pointers"),
            (Op::Core(C::CopyObject), _) => self.value(operands[0], context),
            (Op::Core(C::ArrayLength), _) => self.convert(INT, result, context, |this, _| {
                this.member(operands[0], operands[1]);
                this.put(".length()");
            }),
            (Op::Core(C::IsHelperInvocationEXT), _) => {
                self.require(f::DEMOTE);
                self.put("helperInvocationEXT()");
            }
            (
                Op::Core(
                    C::AccessChain
                    | C::InBoundsAccessChain
                    | C::PtrAccessChain
                    | C::PtrEqual
                    | C::PtrNotEqual
                    | C::PtrDiff,
                ),
                _,
            ) => {
                self.refuse("variable pointers");
            }
            (Op::Core(C::ExtInst), _) => self.extended_instruction(node),
            _ if self.primitive_operation(node)
                || self.ray_operation(node, context)
                || self.matrix_operation(node, context) => {}
            _ => self.ray_query_operation(node, context),
        }
    }
}
