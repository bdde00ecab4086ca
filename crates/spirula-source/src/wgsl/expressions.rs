//! Expressions, with only the parentheses that they need.
//!
//! The context `Lowest` is that of an argument, where `a < b, c > d` would read as a template. `Or` is a statement's.

use spirula_grammar::{Class, Code as C, ExecutionModel as Stage, StorageClass};
use spirula_ir::{Global, Op, Operand, Type, TypeKind};

use super::operators::{Form, form, sides};
use super::types::held;
use super::usage::part_bit;
use super::{Directives, Printer};
use crate::plan::Home;
use crate::print::prelude::*;
use crate::print::{Base, Expressions, Node, OTHER, Precedence, UINT, operand_sign, required_sign};

/// WGSL's limit on the elements of an array's constructor.
const MAX_PARTS: usize = 2047;

impl<'a> Expressions<'a> for Printer<'a> {
    #[inline(always)]
    fn operation(&mut self, node: Node<'_>, context: Precedence) {
        match node.op.code() {
            C::Load => self.load(node.operands[0], node.ty),
            C::CompositeExtract if self.extract_lane(node.operands) => {}
            _ => self.computation(node, context),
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
            C::CompositeConstruct => self.compose(ty, operands.len(), |index| operands[index]),
            C::CompositeConstructReplicateEXT => {
                let count = if self.module.lanes(ty) > 1 { 1 } else { self.module.part_count(ty).unwrap_or(0) };
                if count > 1 && operands[0].local().is_some() {
                    self.refuse(format_args!("replicating a value into {}", self.module.type_name(ty)));
                }
                self.compose(ty, count as usize, |_| operands[0]);
            }
            _ if let Some(form) = form(op, || self.module.lanes(ty) > 1) => self.operator(node, form, context),
            // naga's `!=` is false for a NaN.
            C::FUnordNotEqual => self.group(context > Precedence::Unary, |this| {
                this.put("!");
                this.operation(Node { op: C::FOrdEqual.into(), ..node }, Precedence::Postfix);
            }),
            C::Select if self.shape(ty) == OTHER => self.refuse_type(ty),
            C::Select => {
                self.put("select");
                self.plain_arguments(&[operands[2], operands[1], operands[0]]);
            }
            C::ConvertFToU | C::ConvertFToS if self.shape(ty).bits < 32 => self.saturate(node, context),
            C::ConvertFToU | C::ConvertFToS | C::ConvertSToF | C::ConvertUToF => self.conversion(node, context),
            C::UConvert | C::SConvert | C::FConvert => self.conversion(node, context),
            C::Bitcast => self.bitcast(node, context),
            C::CopyObject => self.value(operands[0], context),
            C::FunctionCall => self.function_call(operands),
            _ => self.rare_operation(node, context),
        }
    }

    #[inline(always)]
    fn load(&mut self, pointer: Operand, ty: Type) {
        match pointer {
            _ if self.module.is_handle(ty) => self.refuse_type(ty),
            Operand::Global(global) => _ = self.global_place(global, u32::MAX),
            _ => _ = self.place(pointer),
        }
    }

    /// Writes what a pointer points to, and returns its type. Recursion is bounded by the planner's limit on depth.
    pub(super) fn place(&mut self, pointer: Operand) -> Type {
        match pointer {
            Operand::Global(global) => self.global_place(global, u32::MAX),
            Operand::Local(local) if self.body[local].op.is_access_chain() => {
                let operands = self.body.operands(local);
                let base = match *operands {
                    [Operand::Global(global), first, ..] => {
                        self.global_place(global, self.module.number(first).map_or(u32::MAX, part_bit))
                    }
                    _ => self.place(operands[0]),
                };
                self.parts(base, &operands[1..])
            }
            Operand::Local(local) if self.body[local].op == Op::Core(C::Variable) => {
                self.name(self.plan.name(local));
                self.module.pointee(self.body[local].ty).unwrap_or(Type::VOID)
            }
            Operand::Local(local)
                if self.body[local].op == Op::Param
                    && self.module.storage_class(self.body[local].ty) == Some(StorageClass::Function)
                    && self.plan.home(local) == Home::Variable(local) =>
            {
                let is_pointer = self.state.pointers.contains(&local);
                self.group(is_pointer, |this| {
                    this.put(if is_pointer { "*" } else { "" });
                    this.name(this.plan.name(local));
                });
                self.module.pointee(self.body[local].ty).unwrap_or(Type::VOID)
            }
            _ => {
                match (self.type_of(pointer), self.view().made_by(pointer, C::ImageTexelPointer)) {
                    (_, Some(_)) => self.refuse("atomics on images"),
                    (ty, _) if self.module.pointee(ty).is_none() => {
                        self.refuse("descriptor heaps and other untyped pointers")
                    }
                    (ty, _) => self.refuse_type(ty),
                }
                Type::VOID
            }
        }
    }

    /// Writes a global, of which these `parts` are reached, and returns the type of its contents.
    #[inline(always)]
    fn global_place(&mut self, global: Global, parts: u32) -> Type {
        self.state.usage.note(global).parts |= parts;
        self.global_name(global);
        self.module.contents(global)
    }

    fn compose(&mut self, ty: Type, count: usize, part: impl Fn(usize) -> Operand) {
        if count > MAX_PARTS {
            return self.refuse(format_args!("a constructor with more than {MAX_PARTS} parts"));
        }
        self.type_name(ty);
        self.group(true, |this| {
            this.padding_argument(ty);
            this.commas(0..count, |this, index| this.value(part(index), Precedence::Lowest));
        });
    }

    /// What a constructor takes for the padding before a struct's first member.
    #[inline]
    pub(super) fn padding_argument(&mut self, ty: Type) {
        if !self.module.members(ty).is_empty() && self.state.facts.layouts.padding(self.module, ty).is_some() {
            self.put("0u, ");
        }
    }

    /// The sign in which an operator works on integers.
    #[inline]
    pub(super) fn working_sign(&self, node: Node<'_>) -> Option<bool> {
        operand_sign(self.view(), node).map(|own| required_sign(node.op).unwrap_or(own || node.op.code() == C::SNegate))
    }

    #[inline]
    fn operator(&mut self, node: Node<'_>, form: Form, context: Precedence) {
        let (sign, operands, wanted) = (self.working_sign(node), node.operands, self.shape(node.ty));
        if wanted == OTHER && !matches!(self.module.kind(node.ty), TypeKind::Matrix { .. }) {
            return self.refuse_type(node.ty);
        }
        self.convert(held(wanted.signed(sign)), wanted, context, |this, context| match form {
            Form::Binary(symbol, precedence) => {
                let opens_template = context == Precedence::Lowest && symbol == " < ";
                this.group(precedence < context || opens_template, |this| {
                    let (left, right) = sides(precedence);
                    let chains =
                        precedence <= Precedence::And && this.inlined(operands[0]).is_some_and(|it| it.op == node.op);
                    this.value_signed(operands[0], sign, if chains { precedence } else { left });
                    this.page().operator(symbol);
                    match precedence {
                        Precedence::Shift => this.word(operands[1], right),
                        _ => this.value_signed(operands[1], sign, right),
                    }
                });
            }
            Form::Negation(symbol) => this.group(context > Precedence::Unary, |this| {
                this.put(symbol);
                this.value_signed(operands[0], sign, Precedence::Postfix);
            }),
            Form::Call(name) | Form::WordCall(name) | Form::Derivative(name) => {
                if !matches!(form, Form::Call(_)) {
                    this.require_words(node);
                }
                if matches!(form, Form::Derivative(_)) {
                    this.require_derivatives();
                }
                this.put(name);
                this.group(true, |this| {
                    this.commas(operands, |this, &it| this.value_signed(it, sign, Precedence::Lowest))
                });
            }
        });
    }

    /// Writes an integer of any type as `u32`s.
    pub(super) fn word(&mut self, operand: Operand, context: Precedence) {
        let shape = UINT.times(self.shape_of(operand).lanes);
        match self.module.splat_bits(operand) {
            Some(bits) => self.splat(shape, bits & u64::from(u32::MAX), context),
            None => self.value_as(operand, shape, context),
        }
    }

    pub(super) fn require_words(&mut self, node: Node<'_>) {
        let ty = self.type_of(node.operands[0]);
        if self.module.bits(ty) != Some(32) {
            self.refuse(format_args!("{} on {}", node.op, self.module.type_name(ty)));
        }
    }

    pub(super) fn require_derivatives(&mut self) {
        self.state.directives |= Directives::DERIVATIVES;
        if self.stage != Stage::Fragment {
            self.refuse("derivatives outside a fragment shader");
        }
    }

    /// From floats to narrow integers, which stop at their ends as WGSL's own do.
    fn saturate(&mut self, node: Node<'_>, context: Precedence) {
        let wanted = self.shape(node.ty);
        let (own, ones) = (wanted.signed(required_sign(node.op)), (1u64 << wanted.bits) - 1);
        let ends = if own.base == Base::Int { [ones / 2 + 1, ones / 2] } else { [0, ones] };
        self.convert(own, wanted, context, |this, _| {
            this.put("clamp(");
            this.construct(held(own), |this| this.value(node.operands[0], Precedence::Lowest));
            this.put(", ");
            this.commas(ends, |this, end| this.splat(own, end, Precedence::Lowest));
            this.put(")");
        });
    }

    fn bitcast(&mut self, node: Node<'_>, context: Precedence) {
        let source = node.operands[0];
        match (self.shape_of(source), self.shape(node.ty)) {
            (OTHER, _) => self.refuse_type(self.type_of(source)),
            (_, OTHER) => self.refuse_type(node.ty),
            (from, to) if from.signed(to.sign()) == to => self.value_as(source, to, context),
            (from, to) if (from.bits, to.bits) != (32, 32) || from.base == Base::Bool => {
                self.refuse("a bit cast between these types")
            }
            (_, to) => {
                self.put("bitcast<");
                self.shape_name(to);
                self.put(">");
                self.plain_arguments(&[source]);
            }
        }
    }

    fn function_call(&mut self, operands: &[Operand]) {
        let Operand::Function(callee) = operands[0] else { return };
        self.function_name(callee);
        self.group(true, |this| {
            this.commas(operands[1..].iter().enumerate(), |this, (index, &argument)| {
                if this.module.storage_class(this.type_of(argument)).is_none() {
                    return this.value(argument, Precedence::Lowest);
                }
                match argument.local().filter(|it| this.state.pointers.contains(it)) {
                    _ if !this.plan.writes_parameter(callee, index) => _ = this.place(argument),
                    Some(pointer) => this.name(this.plan.name(pointer)),
                    None => {
                        this.put("&");
                        this.place(argument);
                    }
                }
            });
            this.passed_built_ins(callee, operands.len() > 1, false);
        });
    }

    #[inline(never)]
    fn rare_operation(&mut self, node: Node<'_>, context: Precedence) {
        match (node.op, node.op.entry().and_then(|entry| entry.class())) {
            (Op::Std(op), _) => self.standard_function(node, op.get(), context),
            (_, Some(Class::Image)) => self.image_operation(node, context),
            (_, Some(Class::Atomic)) => self.atomic(node),
            (_, Some(Class::NonUniform)) => self.subgroup_operation(node, context),
            _ => self.core_function(node, context),
        }
    }
}
