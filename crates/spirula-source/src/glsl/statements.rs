//! Functions and their statements.

use spirula_grammar::{Code, Decoration, LoopControl, SelectionControl, StorageClass};
use spirula_ir::{Decorations, Flags, Func, Local, Op, Operand, Type, TypeKind};

use super::expressions::{Node, Precedence};
use super::extensions::Feature;
use super::features as f;
use super::operators::{Form, form};
use super::types::Shape;
use super::{Printer, cooperative, images};
use crate::plan::{Condition, LoopHeader, Statement};

impl Printer<'_> {
    pub(super) fn function(&mut self, function: Func) {
        let data = &self.module.functions[function];
        self.state.offset = data.offset;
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
        for statement in &self.plan.statements {
            if self.is_too_long() {
                return;
            }
            match *statement {
                Statement::Nothing => {}
                Statement::Switch(switch) => self.switch(switch),
                Statement::Case { case, switch } if self.profile.is_legacy() => self.legacy_case(case, switch),
                Statement::Case { case, switch } => self.case(case, self.shape_of(self.body.operands(switch)[0])),
                _ => self.line(statement),
            }
        }
        self.state.out.close();
        self.put("\n");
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

    #[inline]
    fn line(&mut self, statement: &Statement) {
        match *statement {
            Statement::ElseIf(_) | Statement::Else | Statement::While(_) | Statement::End => self.state.out.close(),
            _ => self.state.out.indent(),
        }
        match *statement {
            Statement::If(condition, origin) => {
                origin.into_iter().for_each(|origin| self.selection_hint(origin));
                self.test("if", condition);
            }
            Statement::ElseIf(condition) => self.test(" else if", condition),
            Statement::Else => self.put(" else"),
            Statement::Loop(index) => self.loop_header(&self.plan.loops[index as usize]),
            Statement::Do(origin) => {
                self.loop_hint(origin);
                self.put("do");
            }
            Statement::End => return self.put("\n"),
            Statement::Run(local) if self.body[local].op.code() != Code::Store => {
                self.run(local, self.state.is_in_main && self.state.out.depth == 1 && !self.state.has_returned);
                return self.put(";\n");
            }
            _ => {
                self.clause(statement);
                return self.put(";\n");
            }
        }
        self.state.out.open();
    }

    /// A statement without its semicolon.
    fn clause(&mut self, statement: &Statement) {
        match *statement {
            Statement::Declare { variable, value: None } => _ = self.declare(variable),
            Statement::Declare { variable, value: Some(value) } => {
                self.define(variable, |this| this.value(value, Precedence::Lowest))
            }
            Statement::Define(local) => self.define(local, |this| this.instruction(local, Precedence::Lowest)),
            Statement::Assign { variable, value } if self.module.is_aggregate(self.body[variable].ty) => {
                self.copy(
                    self.body[variable].ty,
                    |this| this.name(this.plan.name(variable)),
                    |this| this.value(value, Precedence::Lowest),
                );
            }
            Statement::Assign { variable, value } => {
                self.name(self.plan.name(variable));
                self.assign(value, |this, first| this.plan.same_text(this.body, first, variable.into(), 0));
            }
            Statement::Run(local) => self.run(local, false),
            Statement::BreakIf(condition) => {
                self.test("if", condition);
                self.put(" break");
            }
            Statement::While(condition) => self.test(" while", condition),
            Statement::Break => self.put("break"),
            _ => self.put("continue"),
        }
    }

    fn test(&mut self, keyword: &str, condition: Condition) {
        self.put(keyword);
        self.put(" (");
        self.condition(condition, Precedence::Lowest);
        self.put(")");
    }

    /// Declares a variable, and returns its type.
    fn declare(&mut self, variable: Local) -> Type {
        let inst = self.body[variable];
        let ty =
            if inst.op.code() == Code::Variable { self.module.pointee(inst.ty).unwrap_or(Type::VOID) } else { inst.ty };
        self.state.offset = self.body.notes(variable).offset;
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
    fn define(&mut self, variable: Local, value: impl FnOnce(&mut Self)) {
        let ty = self.declare(variable);
        if self.is_copied_by_parts(ty) {
            self.put(";\n");
            self.state.out.indent();
            return self.copy(ty, |this| this.name(this.plan.name(variable)), value);
        }
        self.put(" = ");
        value(self);
    }

    /// Writes `= value`, or `+= x` or `++` if the value starts with what `is_target` recognizes as the left side.
    fn assign(&mut self, value: Operand, is_target: impl Fn(&Self, Operand) -> bool) {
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

    fn store(&mut self, node: Node<'_>) {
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
        let stored = self.stored_shape(pointer, self.type_of(value));
        if stored != self.shape_of(value) {
            self.put(" = ");
            return self.value_as(value, stored, Precedence::Lowest);
        }
        self.assign(value, |this, first| match this.plan.inlined(this.body, first) {
            Some((load, &[source])) => {
                this.body[load].op.code() == Code::Load && this.plan.same_text(this.body, source, pointer, 4)
            }
            _ => false,
        });
    }

    /// Runs an instruction for its effect, or to fill its variable.
    fn run(&mut self, local: Local, is_at_top_of_main: bool) {
        let node = self.node(local);
        let operands = node.operands;
        self.state.offset = self.body.notes(local).offset;
        match node.op.code() {
            Code::Store => self.store(node),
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

    /// Refuses the decorations that change what an instruction computes.
    #[inline]
    pub(super) fn check_decorations(&mut self, local: Local) {
        let decorations = self.body.notes(local).decorations;
        if decorations != Decorations::NONE {
            let changes_result = |kind: &Decoration| {
                matches!(
                    *kind,
                    Decoration::FPRoundingMode
                        | Decoration::SaturatedConversion
                        | Decoration::SaturatedToLargestFloat8NormalConversionEXT
                )
            };
            if let Some(kind) = self.module.decorations(decorations).iter().map(|it| it.kind).find(changes_result) {
                self.refuse(format_args!("the decoration {kind}"));
            }
        }
    }

    fn loop_header(&mut self, header: &LoopHeader) {
        self.loop_hint(header.origin);
        match header.condition {
            Some(condition) if header.steps.is_empty() => return self.test("while", condition),
            None if header.steps.is_empty() => return self.put("while (true)"),
            _ => self.put("for ("),
        }
        header.start.iter().for_each(|start| self.clause(start));
        self.put(";");
        if let Some(condition) = header.condition {
            self.put(" ");
            self.condition(condition, Precedence::Lowest);
        }
        self.put("; ");
        self.commas(&header.steps, Self::clause);
        self.put(")");
    }

    fn switch(&mut self, switch: Local) {
        self.state.out.indent();
        if self.profile.is_legacy() {
            return self.legacy_switch(switch);
        }
        self.selection_hint(switch);
        self.put("switch (");
        self.value(self.body.operands(switch)[0], Precedence::Lowest);
        self.put(")");
        self.state.out.open();
    }

    fn case(&mut self, case: Local, selector: Shape) {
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

    fn loop_hint(&mut self, origin: Local) {
        let control = LoopControl(self.body.operands(origin)[0].literal().unwrap_or(0));
        self.hint([
            (control.contains(LoopControl::Unroll), "[[unroll]] "),
            (control.contains(LoopControl::DontUnroll), "[[dont_unroll]] "),
        ]);
    }

    fn selection_hint(&mut self, origin: Local) {
        let control = SelectionControl(self.body.operands(origin)[1].literal().unwrap_or(0));
        self.hint([
            (control.contains(SelectionControl::Flatten), "[[flatten]] "),
            (control.contains(SelectionControl::DontFlatten), "[[branch]] "),
        ]);
    }

    fn hint(&mut self, choices: [(bool, &str); 2]) {
        if let Some((_, hint)) = choices.into_iter().find(|choice| choice.0 && self.profile.has(f::CONTROL_HINTS)) {
            self.extension_statement(f::CONTROL_HINTS, hint);
        }
    }
}
