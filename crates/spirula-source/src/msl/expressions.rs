//! Expressions. Each has exactly the type of its value, whatever C++ would promote it to.

use spirula_grammar::{Class, Code as C, StorageClass};
use spirula_ir::{Op, Operand, Type, TypeKind};

use super::{Printer, atomics, images};
use crate::plan::Home;
use crate::print::prelude::*;
use crate::print::{
    Expressions, INT, Node, OTHER, Precedence, Shape, UINT, binary_operator, operand_sign, required_sign, wraps,
};

/// The most parts for which one value is written again and again.
const MAX_REPLICATED: u32 = 4096;

#[derive(Clone, Copy)]
pub(super) enum Operator {
    Binary(&'static str, Precedence),
    Prefix(&'static str),
}

#[inline]
#[rustfmt::skip]
pub(super) fn operator(op: Op) -> Option<Operator> {
    use {Operator::*, Precedence::*};
    Some(match op.code() {
        C::VectorTimesMatrix | C::MatrixTimesVector | C::MatrixTimesMatrix => Binary(" * ", Multiplicative),
        C::PtrEqual => Binary(" == ", Equality),
        C::FUnordNotEqual | C::PtrNotEqual => Binary(" != ", Equality),
        C::SNegate | C::FNegate => Prefix("-"),
        C::Not => Prefix("~"),
        C::LogicalNot => Prefix("!"),
        code => return binary_operator(code).map(|(symbol, precedence)| Binary(symbol, precedence)),
    })
}

impl<'a> Expressions<'a> for Printer<'a> {
    #[inline]
    fn value(&mut self, operand: Operand, context: Precedence) {
        match operand {
            Operand::Constant(constant) => self.constant(constant, context),
            Operand::Local(local) if !self.is_reference(local) => match self.plan.home(local) {
                Home::Variable(variable) => self.name(self.plan.name(variable)),
                _ => self.instruction(local, context),
            },
            _ => self.address(operand, |this| this.type_name(this.type_of(operand))),
        }
    }

    #[inline(always)]
    fn operation(&mut self, node: Node<'_>, context: Precedence) {
        match node.op.code() {
            C::Load if self.module.is_handle(node.ty) => self.refuse_type(node.ty),
            C::Load => self.load(node.operands[0], node.ty),
            C::CompositeExtract if self.extract_lane(node.operands) => {}
            _ => self.computation(node, context),
        }
    }

    #[inline]
    fn without_cast(&mut self, operand: Operand, shape: Shape, context: Precedence) -> bool {
        let Some((node, operator)) = self.inlined(operand).and_then(|it| Some((it, operator(it.op)?))) else {
            return false;
        };
        self.operator(node, operator, shape, context);
        true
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
            _ if let Some(operator) = operator(op) => self.operator(node, operator, self.shape(ty), context),
            C::Select => self.select(node, context),
            C::ConvertFToU
            | C::ConvertFToS
            | C::ConvertSToF
            | C::ConvertUToF
            | C::UConvert
            | C::SConvert
            | C::FConvert => self.conversion(node, context),
            C::Bitcast | C::ConvertPtrToU | C::ConvertUToPtr => self.bitcast(node, context),
            C::CopyObject => self.value(operands[0], context),
            C::FunctionCall => self.function_call(operands),
            _ => self.rare_operation(node, context),
        }
    }

    /// The sign in which an operator works on integers. Signed overflow is undefined, so what may wrap has none.
    #[inline]
    pub(super) fn working_sign(&self, node: Node<'_>, result: Shape) -> Option<bool> {
        let own = operand_sign(self.view(), node).map(|declared| result.sign().unwrap_or(declared))?;
        Some(required_sign(node.op).unwrap_or(own && !wraps(node.op)))
    }

    /// Writes the operation's result as `wanted`, which differs from its type at most in sign.
    #[inline]
    fn operator(&mut self, node: Node<'_>, operator: Operator, wanted: Shape, context: Precedence) {
        if wanted == OTHER && !matches!(self.module.kind(node.ty), TypeKind::Matrix { .. }) {
            return self.refuse_type(node.ty);
        }
        let (sign, operands) = (self.working_sign(node, wanted), node.operands);
        let natural = wanted.signed(sign);
        // A narrow scalar is promoted to `int`, which the product of two `ushort`s can overflow.
        let is_promoted = natural.sign().is_some() && natural.bits < 32 && natural.lanes == 1;
        self.convert(if is_promoted { INT } else { natural }, wanted, context, |this, context| match operator {
            Operator::Binary(symbol, precedence) => this.group(precedence < context, |this| {
                let (left, right) = precedence.sides();
                if is_promoted && natural.bits == 16 && node.op.code() == C::IMul {
                    this.construct(UINT, |this| this.value_signed(operands[0], sign, Precedence::Lowest));
                } else {
                    this.value_signed(operands[0], sign, left);
                }
                this.page().operator(symbol);
                match precedence {
                    Precedence::Shift if natural.lanes == 1 => this.value(operands[1], right),
                    Precedence::Shift => this.value_as(operands[1], natural, right),
                    _ => this.value_signed(operands[1], sign, right),
                }
            }),
            Operator::Prefix(symbol) => this.group(context > Precedence::Unary, |this| {
                this.put(symbol);
                this.value_signed(operands[0], sign, Precedence::Postfix);
            }),
        });
    }

    fn compose(&mut self, ty: Type, parts: &[Operand]) {
        self.type_name(ty);
        if !self.module.is_aggregate(ty) {
            return self.plain_arguments(parts);
        }
        self.put("{");
        self.commas(parts, |this, &part| this.value(part, Precedence::Lowest));
        self.put("}");
    }

    fn select(&mut self, node: Node<'_>, context: Precedence) {
        let &[condition, on_true, on_false] = node.operands else { return };
        if self.type_of(condition) != Type::BOOL {
            self.put("select");
            return self.plain_arguments(&[on_false, on_true, condition]);
        }
        // Matrices and aggregates are classes, whose two arms must not lie in different address spaces.
        let is_class = self.shape(node.ty) == OTHER && self.module.storage_class(node.ty).is_none();
        let arm = |this: &mut Self, value| {
            if is_class {
                this.type_name(node.ty);
            }
            this.group(is_class, |this| this.value(value, Precedence::Or));
        };
        self.group(context > Precedence::Lowest, |this| {
            this.value(condition, Precedence::Or);
            this.put(" ? ");
            arm(this, on_true);
            this.put(" : ");
            arm(this, on_false);
        });
    }

    pub(super) fn reinterpret(&mut self, to: Shape, inner: impl FnOnce(&mut Self)) {
        self.put("as_type<");
        self.shape_name(to);
        self.put(">");
        self.group(true, inner);
    }

    /// Also between pointers and integers.
    fn bitcast(&mut self, node: Node<'_>, context: Precedence) {
        const ADDRESS: Shape = Shape { bits: 64, ..UINT };
        let (source, to) = (node.operands[0], self.shape(node.ty));
        let is_pointer = |ty| self.module.storage_class(ty).is_some();
        let (from, from_pointer, to_pointer) =
            (self.shape_of(source), is_pointer(self.type_of(source)), is_pointer(node.ty));
        let address = |this: &mut Self| {
            this.put("reinterpret_cast<ulong>");
            this.plain_arguments(&[source]);
        };
        match (from, to) {
            _ if to_pointer => {
                self.put("reinterpret_cast<");
                self.type_name(node.ty);
                self.put(">");
                self.group(true, |this| match from.lanes {
                    _ if from_pointer => this.value(source, Precedence::Lowest),
                    1 => this.convert(from.signed(Some(false)), ADDRESS, Precedence::Lowest, |this, context| {
                        this.value_signed(source, Some(false), context)
                    }),
                    _ => this.reinterpret(ADDRESS, |this| this.value(source, Precedence::Lowest)),
                });
            }
            _ if from_pointer && to.lanes == 1 => self.convert(ADDRESS, to, context, |this, _| address(this)),
            _ if from_pointer => self.reinterpret(to, address),
            (OTHER, _) => self.refuse_type(self.type_of(source)),
            (_, OTHER) => self.refuse_type(node.ty),
            _ if from.signed(to.sign()) == to => self.value_as(source, to, context),
            _ => self.reinterpret(to, |this| this.value(source, Precedence::Lowest)),
        }
    }

    fn function_call(&mut self, operands: &[Operand]) {
        let Operand::Function(callee) = operands[0] else { return };
        self.function_name(callee);
        self.group(true, |this| {
            this.commas(operands[1..].iter().enumerate(), |this, (index, &argument)| {
                match this.module.storage_class(this.type_of(argument)) {
                    Some(StorageClass::Function) if this.takes_reference(callee, index) => this.referenced(argument),
                    Some(StorageClass::Function) => _ = this.place(argument),
                    _ => this.value(argument, Precedence::Lowest),
                }
            });
            this.each_need(callee, operands.len() > 1, Self::need);
        });
    }

    /// A reference cannot be bound to a vector's component by its name.
    fn referenced(&mut self, pointer: Operand) {
        let ty = self.type_of(pointer);
        if self.inlined(pointer).is_some() && self.module.pointee(ty).is_some_and(|it| self.module.is_scalar(it)) {
            self.put("*");
            return self.address(pointer, |this| this.type_name(ty));
        }
        self.place(pointer);
    }

    #[inline(never)]
    fn rare_operation(&mut self, node: Node<'_>, context: Precedence) {
        let Node { op, ty, operands, .. } = node;
        match op.code() {
            _ if let Op::Std(op) = op => self.standard_function(node, op.get(), context),
            code if images::takes_image(code) => self.image_operation(node, context),
            code if atomics::is_atomic(code) => self.atomic(node),
            C::AccessChain | C::InBoundsAccessChain | C::PtrAccessChain | C::InBoundsPtrAccessChain => {
                self.chain_address(node, |this| this.type_name(ty))
            }
            C::PtrDiff => self.pointer_difference(node),
            C::ArrayLength => self.array_length(node, context),
            C::CompositeConstructReplicateEXT => match self.module.part_count(ty) {
                _ if self.shape(ty) != OTHER => self.compose(ty, operands),
                Some(count @ ..=MAX_REPLICATED) if operands[0].constant().is_some() => {
                    self.compose(ty, &vec![operands[0]; count as usize])
                }
                _ => self.refuse(format_args!("replicating a value into {}", self.module.type_name(ty))),
            },
            _ if self.core_function(node, context) || self.ray_operation(node, context) => {}
            _ if op.entry().is_some_and(|it| it.class() == Some(Class::NonUniform)) => {
                self.simd_operation(node, context)
            }
            _ if matches!(self.module.kind(ty), TypeKind::CooperativeMatrix { .. }) => self.refuse_type(ty),
            _ => self.refuse(op),
        }
    }
}
