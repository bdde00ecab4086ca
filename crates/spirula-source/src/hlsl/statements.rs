//! Functions and their statements.

use spirula_grammar::{Class, Code, ExecutionModel as Stage, LoopControl, SelectionControl, StorageClass};
use spirula_ir::{Flags, Func, Local, Op, Operand, Type, TypeKind};

use super::operators::{Form, form};
use super::{Hlsl, Printer};
use crate::plan::{Dialect, Statement};
use crate::print::prelude::*;
use crate::print::{Node, Precedence, Statements, wraps};

const NO_PRINTING: &str = "Direct3D cannot print from a shader, so the calls that do are left out";

impl<'a> Statements<'a> for Printer<'a> {
    /// DXIL's validator rejects a value that was never set, so every variable starts with one.
    fn declare(&mut self, variable: Local, value: Option<Operand>) {
        let (ty, op) = (self.declarator_of(variable), self.body[variable].op);
        let is_filled =
            Hlsl::needs_statement(op) && !matches!(op.code(), Code::CompositeInsert | Code::VectorInsertDynamic);
        if !is_filled && self.module.kind(self.module.innermost_element(ty)) != TypeKind::RayQuery {
            self.put(" = ");
            match value {
                Some(value) => self.value(value, Precedence::Lowest),
                None => self.zero(ty, Precedence::Lowest),
            }
        }
    }

    fn define(&mut self, local: Local) {
        self.declarator_of(local);
        self.put(" = ");
        self.instruction(local, Precedence::Lowest);
    }

    fn assign(&mut self, variable: Local, value: Operand) {
        self.name(self.plan.name(variable));
        self.update(value, |this, first| this.is_variable(first, variable));
    }

    fn store(&mut self, local: Local) {
        let &[pointer, value, ..] = self.body.operands(local) else { return };
        if let Some(address) = self.byte_address(pointer) {
            return self.store_bytes(address, value);
        }
        self.place(pointer);
        self.update(value, |this, first| this.is_load_of(first, pointer));
    }

    fn run(&mut self, local: Local) {
        let node = Node::of(self.body, local);
        let (code, operands) = (node.op.code(), node.operands);
        match code {
            Code::Return => self.put("return"),
            Code::ReturnValue => {
                self.put("return ");
                self.value(operands[0], Precedence::Lowest);
            }
            Code::CompositeInsert | Code::VectorInsertDynamic => self.insert_part(local, Precedence::Lowest),
            Code::DemoteToHelperInvocation => self.put("discard"),
            // `discard` only demotes, so a loop that counts on it to end needs the return.
            Code::Kill | Code::TerminateInvocation => {
                self.put("discard;\n");
                self.state.out.indent();
                self.leave_function();
            }
            // Ordered views hold for the whole shader, and a hull shader's barrier lies between its two functions.
            Code::BeginInvocationInterlockEXT | Code::EndInvocationInterlockEXT => {}
            Code::ControlBarrier if self.entry.stage == Stage::TessellationControl => {}
            Code::ControlBarrier | Code::MemoryBarrier => {
                self.barrier(node).into_iter().for_each(|call| self.put(call))
            }
            Code::ExtInst => self.leave_out(operands, NO_PRINTING),
            Code::ArrayLength => self.array_length(local),
            _ if !Hlsl::needs_statement(node.op) => self.instruction(local, Precedence::Lowest),
            _ if matches!(node.op, Op::Std(_)) => self.two_results(local),
            _ if spirula_ir::is_sparse(code) => self.image_operation(node, Some(local), Precedence::Lowest),
            _ if node.op.entry().is_some_and(|it| it.class() == Some(Class::Atomic)) => self.atomic(local),
            _ => self.image_query(local),
        }
    }

    fn case(&mut self, case: Local, switch: Local) {
        let selector = self.shape_of(self.body.operands(switch)[0]);
        self.state.out.indent();
        for label in self.body.case_labels(case) {
            self.put("case ");
            self.scalar(selector, label & u64::from(u32::MAX), Precedence::Lowest);
            self.put(": ");
        }
        self.put(if self.body[case].op == Op::Default { "default: {\n" } else { "{\n" });
        self.state.out.depth += 1;
    }

    /// A wish to unroll is left out: it is an error in HLSL where the compiler cannot count the rounds.
    fn hint(&mut self, origin: Local) {
        let mask = |index: usize| self.body.operands(origin)[index].literal().unwrap_or(0);
        self.put(match self.body[origin].op {
            Op::Loop if LoopControl(mask(0)).contains(LoopControl::DontUnroll) => "[loop] ",
            Op::If if SelectionControl(mask(1)).contains(SelectionControl::DontFlatten) => "[branch] ",
            _ => "",
        });
    }
}

impl Printer<'_> {
    pub(super) fn function(&mut self, function: Func) {
        let data = &self.module.functions[function];
        (self.state.out.offset, self.state.result) = (data.offset, data.result);
        self.state.is_in_main = function == self.entry.function;
        self.type_name(data.result);
        self.put(" ");
        self.function_name(function);
        self.group(true, |this| {
            this.commas(0..data.parameters.len(), |this, index| this.parameter(function, index));
            this.stage_parameters(!data.parameters.is_empty(), true);
        });
        self.state.out.open();
        let statements = &self.plan.statements;
        if self.state.model.0 < 60 && (1..statements.len()).any(|index| self.falls_through(statements, index)) {
            self.require(60, "a case that falls through");
        }
        self.statements();
        // Compilers insist on a return at the end, even where no path leads.
        if data.result != Type::VOID && !self.leaves(statements) {
            self.state.out.indent();
            self.leave_function();
            self.put(";\n");
        }
        self.close("\n\n");
    }

    /// Whether this statement is a case that the one before it runs into.
    fn falls_through(&self, statements: &[Statement], index: usize) -> bool {
        matches!(statements[index], Statement::Case { .. })
            && !matches!(statements[index - 1], Statement::Switch(_))
            && !self.leaves(&statements[..index - 1])
    }

    fn leave_function(&mut self) {
        self.put("return");
        if self.state.result != Type::VOID {
            self.put(" ");
            self.zero(self.state.result, Precedence::Lowest);
        }
    }

    fn parameter(&mut self, function: Func, index: usize) {
        let parameter = self.body.order[index];
        let ty = self.body[parameter].ty;
        let pointee = self.module.pointee(ty).filter(|_| self.module.storage_class(ty) == Some(StorageClass::Function));
        if pointee
            .is_some_and(|it| self.plan.writes_parameter(function, index) || self.module.kind(it) == TypeKind::RayQuery)
        {
            self.put("inout ");
        }
        self.variable(pointee.unwrap_or(ty), self.plan.name(parameter));
    }

    fn declarator_of(&mut self, variable: Local) -> Type {
        let inst = self.body[variable];
        let ty = self.module.pointee(inst.ty).filter(|_| inst.op.code() == Code::Variable).unwrap_or(inst.ty);
        if inst.flags.contains(Flags::NO_CONTRACTION) {
            self.put("precise ");
        }
        self.variable(ty, self.plan.name(variable));
        ty
    }

    /// Writes `= value`, or `+= x` if the value starts with what `is_target` recognizes as the left side.
    fn update(&mut self, value: Operand, is_target: impl Fn(&Self, Operand) -> bool) {
        let shape = self.shape_of(value);
        if let Some((local, &[target, change])) = self.plan.inlined(self.body, value)
            && let node = Node::of(self.body, local)
            && let Some(Form::Binary(symbol, Precedence::Additive | Precedence::Multiplicative)) = form(node.op)
            && let sign = self.working_sign(node)
            && (sign == shape.sign() || wraps(node.op))
            && (shape.bits, self.type_of(target)) == (32, node.ty)
            && is_target(self, target)
        {
            self.put(symbol.trim_end());
            self.put("= ");
            return self.value_signed(change, sign, Precedence::Lowest);
        }
        self.put(" = ");
        self.value(value, Precedence::Lowest);
    }
}
