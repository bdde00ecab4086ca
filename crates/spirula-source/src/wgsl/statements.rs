//! Functions and their statements.

use smallvec::SmallVec;
use spirula_grammar::{Code, StorageClass};
use spirula_ir::{Func, Local, Op, Operand, Type};

use super::Printer;
use super::operators::{Form, form};
use crate::plan::{Condition, Home, LoopHeader, Statement};
use crate::print::prelude::*;
use crate::print::{Precedence, Statements};

const NO_PRINTING: &str = "WebGPU cannot print from a shader, so the calls that do are left out";

/// WGSL's limit on how deep statements nest. A block is a level of its own, and so is each `else if`.
const MAX_DEPTH: u32 = 127;

pub(super) const MAX_PARAMETERS: usize = 255;

/// WGSL's limit on the labels of a switch, its default included.
const MAX_LABELS: usize = 1023;

/// A statement whose block is open.
#[derive(Clone, Copy)]
struct Open {
    statement: Statement,
    depth: u32,
    /// Whether it has an `else`, or a default case.
    is_exhaustive: bool,
    /// Whether one of its closed blocks leads on to the next statement.
    leads_on: bool,
    labels: usize,
}

impl<'a> Printer<'a> {
    pub(super) fn function(&mut self, function: Func) {
        let data = &self.module.functions[function];
        (self.page().offset, self.state.result) = (data.offset, data.result);
        self.state.pointers.clear();
        self.state.changed.clear();
        if data.parameters.len() + self.state.passed.of(function).count() > MAX_PARAMETERS {
            return self.refuse(format_args!("a function with more than {MAX_PARAMETERS} parameters"));
        }
        for statement in &self.plan.statements {
            if let &Statement::Run(local) = statement
                && let Home::Variable(variable) = self.plan.home(local)
                && variable != local
            {
                self.state.changed.insert(variable);
            }
        }
        self.put("fn ");
        self.function_name(function);
        self.group(true, |this| {
            this.commas(0..data.parameters.len(), |this, index| this.parameter(function, index));
            this.passed_built_ins(function, !data.parameters.is_empty(), true);
        });
        if data.result != Type::VOID {
            self.put(" -> ");
            self.type_name(data.result);
        }
        self.page().open();
        if self.blocks() && data.result != Type::VOID {
            self.page().indent();
            self.leave_function();
            self.put(";\n");
        }
        self.close("\n\n");
    }

    fn parameter(&mut self, function: Func, index: usize) {
        let parameter = self.body.order[index];
        let ty = self.body[parameter].ty;
        let pointee = self.module.pointee(ty).filter(|_| self.module.storage_class(ty) == Some(StorageClass::Function));
        self.name(self.plan.name(parameter));
        let is_pointer = pointee.is_some() && self.plan.writes_parameter(function, index);
        self.put(if is_pointer { ": ptr<function, " } else { ": " });
        self.type_name(pointee.unwrap_or(ty));
        if is_pointer {
            self.state.pointers.push(parameter);
            self.put(">");
        }
    }

    fn discard(&mut self) {
        self.state.usage.discards = true;
        self.put("discard");
    }

    fn leave_function(&mut self) {
        self.put("return");
        if self.state.result != Type::VOID {
            self.put(" ");
            self.zero(self.state.result);
        }
    }

    /// Writes the function's statements, and returns whether a compiler may think that control gets past them.
    fn blocks(&mut self) -> bool {
        let (statements, mut open, mut leads_on) = (&self.plan.statements, SmallVec::<[Open; 8]>::new(), true);
        for (index, &statement) in statements.iter().enumerate() {
            if self.is_too_long() {
                break;
            }
            match (statement, open.last_mut()) {
                (Statement::Nothing, _) => continue,
                (
                    Statement::If(..)
                    | Statement::Loop(_)
                    | Statement::Do(_)
                    | Statement::Switch(_)
                    | Statement::Case { .. },
                    outer,
                ) => {
                    let levels = if matches!(statement, Statement::Switch(_)) { 1 } else { 2 };
                    let depth = outer.as_ref().map_or(1, |it| it.depth)
                        + levels
                        + u32::from(self.long_loop(statement).is_some());
                    if let (Statement::Case { case, .. }, Some(switch)) = (statement, outer) {
                        switch.is_exhaustive |= self.body[case].op == Op::Default;
                        switch.labels += self.body.operands(case).len() / 2;
                    }
                    open.push(Open { statement, depth, is_exhaustive: false, leads_on: false, labels: 1 });
                    self.check_limits(&open);
                }
                (Statement::ElseIf(_) | Statement::Else, Some(top)) => {
                    top.is_exhaustive = matches!(statement, Statement::Else);
                    (top.leads_on, top.depth) = (top.leads_on || leads_on, top.depth + u32::from(!top.is_exhaustive));
                    self.check_limits(&open);
                }
                (Statement::End | Statement::While(_), Some(&mut top)) => {
                    open.pop();
                    leads_on = self.close_block(top, statement, open.last_mut(), leads_on);
                    continue;
                }
                (Statement::Break, Some(Open { statement: Statement::Case { .. }, .. }))
                    if matches!(statements.get(index + 1), Some(Statement::End)) =>
                {
                    leads_on = true;
                    continue;
                }
                (Statement::Break | Statement::BreakIf(_), _) => {
                    let left = open.iter_mut().rfind(|it| !matches!(it.statement, Statement::If(..)));
                    left.into_iter().for_each(|it| it.leads_on = true);
                }
                _ => {}
            }
            self.wgsl_statement(statement);
            leads_on = !matches!(statement, Statement::Run(local) if self.body[local].op.ends_region());
        }
        leads_on
    }

    /// Leaves room for the deepest single statement, which is a comparing exchange.
    fn check_limits(&mut self, open: &[Open]) {
        if open.last().is_some_and(|it| it.depth + 4 > MAX_DEPTH) {
            self.refuse(format_args!("statements that nest, or chain by `else if`, beyond its limit of {MAX_DEPTH}"));
        }
        if open.iter().rev().take(2).any(|it| it.labels > MAX_LABELS) {
            self.refuse(format_args!("a switch with more than {MAX_LABELS} labels"));
        }
    }

    #[inline]
    fn wgsl_statement(&mut self, statement: Statement) {
        match statement {
            Statement::Do(_) => self.open("loop"),
            Statement::Loop(_) if let Some(header) = self.long_loop(statement) => {
                self.line("{");
                self.page().depth += 1;
                header.start.iter().for_each(|start| self.statement(start));
                self.open("loop");
                match header.condition {
                    Some(condition) => self.wgsl_statement(Statement::BreakIf(!condition)),
                    None => self.line("if (false) { break; }"),
                }
            }
            Statement::BreakIf(condition) => {
                self.page().indent();
                self.test("if (", condition);
                self.put(" { break; }\n");
            }
            _ => self.statement(&statement),
        }
    }

    /// Returns whether control gets past the statement, given whether it gets to the end of its last block.
    fn close_block(&mut self, top: Open, end: Statement, outer: Option<&mut Open>, leads_on: bool) -> bool {
        match (top.statement, end) {
            (_, Statement::While(condition)) => {
                self.page().indent();
                self.put("continuing { break if ");
                self.condition(!condition, Precedence::Or);
                self.put("; }\n");
            }
            (Statement::Switch(_), _) if !top.is_exhaustive => self.line("default: {}"),
            (Statement::Case { .. }, _) => outer.into_iter().for_each(|it| it.leads_on |= top.leads_on || leads_on),
            _ if let Some(header) = self.long_loop(top.statement) => {
                self.open("continuing");
                header.steps.iter().for_each(|step| self.statement(step));
                (0..2).for_each(|_| self.close("\n"));
            }
            _ => {}
        }
        self.close("\n");
        let is_switch = matches!(top.statement, Statement::Switch(_));
        !top.is_exhaustive || top.leads_on || leads_on && !is_switch
    }

    /// The header of a loop that has more steps than a `for` takes.
    fn long_loop(&self, statement: Statement) -> Option<&'a LoopHeader> {
        let Statement::Loop(index) = statement else { return None };
        Some(&self.plan.loops[index as usize]).filter(|it| it.steps.len() > 1)
    }

    /// Writes `= value`, or `+= x` if the value starts with what `is_target` recognizes as the left side.
    fn assignment(&mut self, value: Operand, is_target: impl Fn(&Self, Operand) -> bool) {
        if let Some(node) = self.inlined(value)
            && let Some(Form::Binary(symbol, Precedence::Additive | Precedence::Multiplicative)) =
                form(node.op, || false)
            && let (&[target, change], shape) = (node.operands, self.shape(node.ty))
            && (shape.bits, self.type_of(target)) == (32, node.ty)
            && self.working_sign(node) == shape.sign()
            && is_target(self, target)
        {
            self.put(symbol.trim_end());
            self.put("= ");
            return self.value_signed(change, shape.sign(), Precedence::Or);
        }
        self.put(" = ");
        self.value(value, Precedence::Or);
    }
}

impl<'a> Statements<'a> for Printer<'a> {
    fn declare(&mut self, variable: Local, value: Option<Operand>) {
        let inst = self.body[variable];
        self.put("var ");
        self.name(self.plan.name(variable));
        match value {
            Some(value) => {
                self.put(" = ");
                self.value(value, Precedence::Or);
            }
            None => {
                self.put(": ");
                self.type_name(
                    self.module.pointee(inst.ty).filter(|_| inst.op.code() == Code::Variable).unwrap_or(inst.ty),
                );
            }
        }
    }

    fn define(&mut self, local: Local) {
        self.put(if self.state.changed.contains(&local) { "var " } else { "let " });
        self.name(self.plan.name(local));
        self.put(" = ");
        self.instruction(local, Precedence::Or);
    }

    fn assign(&mut self, variable: Local, value: Operand) {
        self.name(self.plan.name(variable));
        self.assignment(value, |this, first| this.is_variable(first, variable));
    }

    fn store(&mut self, local: Local) {
        let &[pointer, value, ..] = self.body.operands(local) else { return };
        if let Some(global) = self.state.usage.note_write(self.body, pointer)
            && self.module.global_class(global) == StorageClass::Output
        {
            self.check_point_size(global, pointer, value);
        }
        self.place(pointer);
        self.assignment(value, |this, first| this.is_load_of(first, pointer));
    }

    fn run(&mut self, local: Local) {
        let node = self.node(local);
        match node.op.code() {
            Code::Return => self.put("return"),
            Code::ReturnValue => {
                self.put("return ");
                self.value(node.operands[0], Precedence::Or);
            }
            Code::CompositeInsert | Code::VectorInsertDynamic => self.insert_part(local, Precedence::Or),
            Code::DemoteToHelperInvocation => self.discard(),
            // `discard` only demotes, so a loop that counts on it to end needs the return.
            Code::Kill | Code::TerminateInvocation => {
                self.discard();
                self.put(";\n");
                self.page().indent();
                self.leave_function();
            }
            Code::ControlBarrier | Code::MemoryBarrier => self.barrier(node),
            Code::AtomicCompareExchange | Code::AtomicCompareExchangeWeak => self.compare_exchange(local),
            Code::ExtInst => self.leave_out(node.operands, NO_PRINTING),
            _ if matches!(node.op, Op::Std(_)) => self.two_results(local),
            _ => {
                self.put(if node.ty == Type::VOID { "" } else { "_ = " });
                self.instruction(local, Precedence::Or);
            }
        }
    }

    fn case(&mut self, case: Local, switch: Local) {
        let (selector, is_default) = (self.shape_of(self.body.operands(switch)[0]), self.body[case].op == Op::Default);
        self.page().indent();
        // The default needs no other labels.
        self.put(if is_default { "default" } else { "case " });
        self.commas(self.body.case_labels(case).filter(|_| !is_default), |this, label| {
            this.scalar(selector, label & u64::from(u32::MAX), Precedence::Lowest)
        });
        self.put(":");
        self.page().open();
    }

    fn test(&mut self, start: &str, condition: Condition) {
        self.put(start);
        self.condition(condition, Precedence::Or);
        self.put(")");
    }

    /// Every loop has a condition, since one that shows no way out is an error.
    fn loop_header(&mut self, header: &LoopHeader) {
        let always = |this: &mut Self| match header.condition {
            Some(condition) => this.condition(condition, Precedence::Or),
            None => this.put("true"),
        };
        match &header.steps[..] {
            [step] => {
                self.put("for (");
                header.start.iter().for_each(|start| self.clause(start));
                self.put("; ");
                always(self);
                self.put("; ");
                self.clause(step);
                self.put(")");
            }
            _ => {
                self.put("while (");
                always(self);
                self.put(")");
            }
        }
    }
}
