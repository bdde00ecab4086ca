//! Functions and their statements.

use spirula_grammar::{Code, LoopControl, SelectionControl, StorageClass};
use spirula_ir::{Decorations, Flags, Func, Local, Op, Operand, Type, TypeKind};

use super::extensions::Feature;
use super::features as f;
use super::operators::{Form, form};
use super::{Printer, cooperative, images};
use crate::print::prelude::*;
use crate::print::{Precedence, Statements};

impl<'a> Statements<'a> for Printer<'a> {
    fn declare(&mut self, variable: Local, value: Option<Operand>) {
        match value {
            Some(value) => self.initialize(variable, |this| this.value(value, Precedence::Lowest)),
            None => _ = self.declarator(variable),
        }
    }

    fn define(&mut self, local: Local) {
        self.initialize(local, |this| this.instruction(local, Precedence::Lowest));
    }

    fn assign(&mut self, variable: Local, value: Operand) {
        let (ty, name) = (self.body[variable].ty, self.plan.name(variable));
        if self.module.is_aggregate(ty) {
            return self.copy(ty, |this| this.name(name), |this| this.value(value, Precedence::Lowest));
        }
        self.name(name);
        self.update(value, |this, first| this.is_variable(first, variable));
    }

    fn store(&mut self, local: Local) {
        let node = self.node(local);
        let (pointer, value) = (node.operands[0], node.operands[1]);
        self.note_access(pointer, node.operands.get(2));
        self.check_control_point(pointer);
        if self.module.is_aggregate(self.type_of(value)) {
            return self.copy(
                self.type_of(value),
                |this| this.place(pointer),
                |this| this.value(value, Precedence::Lowest),
            );
        }
        self.place(pointer);
        if let Some(stored) = self.other_shape(pointer, self.type_of(value)) {
            self.put(" = ");
            return self.value_as(value, stored, Precedence::Lowest);
        }
        self.update(value, |this, first| this.is_load_of(first, pointer));
    }

    fn run(&mut self, local: Local) {
        // One level deep, and not in a loop's header.
        let is_at_top_of_main =
            self.state.is_in_main && !self.state.has_returned && self.state.out.bytes.ends_with(b"\n    ");
        let node = self.node(local);
        let operands = node.operands;
        match node.op.code() {
            Code::CompositeInsert => self.insert(local, &operands[2..], operands[0]),
            Code::VectorInsertDynamic => self.insert(local, &operands[2..], operands[1]),
            Code::Return => {
                self.state.has_returned |= self.state.is_in_main;
                self.put("return");
            }
            Code::ReturnValue => {
                self.put("return ");
                self.value(operands[0], Precedence::Lowest);
            }
            Code::Kill => self.put("discard"),
            Code::TerminateInvocation if !self.profile.has(f::TERMINATE) => self.put("discard"),
            Code::TerminateInvocation => self.extension_statement(f::TERMINATE, "terminateInvocation"),
            Code::DemoteToHelperInvocation => self.extension_statement(f::DEMOTE, "demote"),
            Code::BeginInvocationInterlockEXT | Code::EndInvocationInterlockEXT if !is_at_top_of_main => {
                self.refuse("an interlock inside control flow, after a return, or in a function other than main");
            }
            Code::BeginInvocationInterlockEXT => {
                self.extension_statement(f::INTERLOCK, "beginInvocationInterlockARB()")
            }
            Code::EndInvocationInterlockEXT => self.extension_statement(f::INTERLOCK, "endInvocationInterlockARB()"),
            Code::ControlBarrier | Code::MemoryBarrier => self.barrier(node, is_at_top_of_main),
            Code::RayQueryGetIntersectionTriangleVertexPositionsKHR => self.triangle_positions(local),
            code if cooperative::fills_variable(code) => self.fill_matrix(local),
            code if images::is_sparse(code) => self.image_operation(node, Some(local), Precedence::Lowest),
            _ if <super::Glsl as crate::plan::Dialect>::needs_statement(node.op) => self.two_results(local),
            _ => self.instruction(local, Precedence::Lowest),
        }
    }

    fn switch(&mut self, switch: Local) {
        if !self.profile.is_legacy() {
            return self.plain_switch(switch);
        }
        self.state.out.indent();
        self.legacy_switch(switch);
    }

    fn case(&mut self, case: Local, switch: Local) {
        if self.profile.is_legacy() {
            return self.legacy_case(case, switch);
        }
        let selector = self.shape_of(self.body.operands(switch)[0]);
        let labels = self.body.case_labels(case).map(Some).chain((self.body[case].op == Op::Default).then_some(None));
        for (index, label) in labels.enumerate() {
            self.put(if index > 0 { "\n" } else { "" });
            self.state.out.indent();
            self.put(if label.is_some() { "case " } else { "default" });
            label.into_iter().for_each(|label| self.scalar(selector, label, Precedence::Lowest));
            self.put(":");
        }
        self.state.out.open();
    }

    fn hint(&mut self, origin: Local) {
        let mask = |index: usize| self.body.operands(origin)[index].literal().unwrap_or(0);
        let hint = match self.body[origin].op {
            Op::Loop if LoopControl(mask(0)).contains(LoopControl::Unroll) => "[[unroll]] ",
            Op::Loop if LoopControl(mask(0)).contains(LoopControl::DontUnroll) => "[[dont_unroll]] ",
            Op::Loop => return,
            _ if SelectionControl(mask(1)).contains(SelectionControl::Flatten) => "[[flatten]] ",
            _ if SelectionControl(mask(1)).contains(SelectionControl::DontFlatten) => "[[branch]] ",
            _ => return,
        };
        if self.profile.has(f::CONTROL_HINTS) {
            self.extension_statement(f::CONTROL_HINTS, hint);
        }
    }
}

impl Printer<'_> {
    pub(super) fn function(&mut self, function: Func) {
        let data = &self.module.functions[function];
        self.state.out.offset = data.offset;
        self.state.is_in_main = function == self.entry.function;
        self.state.out.separate();
        if self.profile.is_legacy() {
            self.survey_switches();
        }
        self.decorated_precision(data.decorations, data.result);
        self.type_name(data.result);
        self.put(" ");
        self.function_name(function);
        let parameters = self.body.order[..data.parameters.len()].iter().enumerate();
        self.group(true, |this| {
            this.commas(parameters, |this, (index, &parameter)| this.parameter(function, index, parameter))
        });
        self.state.out.open();
        self.statements();
        self.close("\n");
    }

    fn parameter(&mut self, function: Func, index: usize, parameter: Local) {
        let mut ty = self.body[parameter].ty;
        if let (Some(StorageClass::Function | StorageClass::UniformConstant), Some(pointee)) =
            (self.module.storage_class(ty), self.module.pointee(ty))
        {
            let is_opaque = self.module.is_handle(pointee) || self.module.kind(pointee) == TypeKind::RayQuery;
            self.put(if !is_opaque && self.plan.writes_parameter(function, index) { "inout " } else { "" });
            ty = pointee;
        }
        self.put(if self.state.symbols.callbacks.contains(&function) { "const in " } else { "" });
        self.precision(self.body[parameter].flags.contains(Flags::RELAXED_PRECISION), ty);
        self.handle_name(ty, false);
        self.put(" ");
        self.name(self.plan.name(parameter));
        self.dimensions(ty);
    }

    /// Declares a variable, and returns its type.
    fn declarator(&mut self, variable: Local) -> Type {
        let inst = self.body[variable];
        let ty =
            if inst.op.code() == Code::Variable { self.module.pointee(inst.ty).unwrap_or(Type::VOID) } else { inst.ty };
        if inst.flags.contains(Flags::NO_CONTRACTION) {
            self.require(f::PRECISE);
            self.put("precise ");
        }
        // What takes values from several places may be given one of full precision.
        self.precision(inst.flags.contains(Flags::RELAXED_PRECISION) && !matches!(inst.op, Op::Param | Op::Result), ty);
        self.element_name(ty);
        self.put(" ");
        self.name(self.plan.name(variable));
        self.dimensions(ty);
        ty
    }

    #[inline]
    fn initialize(&mut self, variable: Local, value: impl FnOnce(&mut Self)) {
        let ty = self.declarator(variable);
        if self.is_copied_by_parts(ty) {
            self.put(";\n");
            self.state.out.indent();
            return self.copy(ty, |this| this.name(this.plan.name(variable)), value);
        }
        self.put(" = ");
        value(self);
    }

    /// Writes `= value`, or `+= x` or `++` if the value starts with what `is_target` recognizes as the left side.
    fn update(&mut self, value: Operand, is_target: impl Fn(&Self, Operand) -> bool) {
        if let Some((local, &[first, second])) = self.plan.inlined(self.body, value)
            && let node = self.node(local)
            && let Some(Form::Binary(symbol, precedence)) = form(node.op)
            && precedence > Precedence::And
            && self.type_of(first) == node.ty
            && let sign = self.working_sign(node)
            && sign == self.shape(node.ty).sign()
            && self.body.notes(local).decorations == Decorations::NONE
            && is_target(self, first)
        {
            self.require_operation(node);
            if precedence == Precedence::Additive && sign.is_some() && self.module.scalar_bits(second) == Some(1) {
                return self.put(if symbol == "+" { "++" } else { "--" });
            }
            [" ", symbol, "= "].into_iter().for_each(|part| self.put(part));
            return self.right_operand(second, precedence, sign, Precedence::Lowest);
        }
        self.put(" = ");
        self.value(value, Precedence::Lowest);
    }

    fn extension_statement(&mut self, feature: &Feature, text: &str) {
        self.require(feature);
        self.put(text);
    }

    fn insert(&mut self, local: Local, path: &[Operand], part: Operand) {
        let target = |this: &mut Self| {
            this.value(local.into(), Precedence::Postfix);
            this.parts(this.body[local].ty, path);
        };
        self.copy(self.type_of(part), target, |this| this.value(part, Precedence::Lowest));
    }
}
