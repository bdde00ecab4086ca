//! Functions and their statements.

use spirula_grammar::{Code, StorageClass};
use spirula_ir::{Func, Local, Op, Operand, Type, TypeKind};

use super::Printer;
use super::expressions::{Operator, operator};
use super::needs::{Extra, Need, Printed};
use crate::print::prelude::*;
use crate::print::{Node, OTHER, Precedence, Statements, UINT, wraps};

const NO_PRINTING: &str = "the calls that print from the shader are left out";

impl<'a> Statements<'a> for Printer<'a> {
    fn declare(&mut self, variable: Local, value: Option<Operand>) {
        self.declarator(variable);
        if let Some(value) = value {
            self.put(" = ");
            self.value(value, Precedence::Lowest);
        }
    }

    fn define(&mut self, local: Local) {
        self.declarator(local);
        self.put(" = ");
        self.instruction(local, Precedence::Lowest);
    }

    fn assign(&mut self, variable: Local, value: Operand) {
        self.name(self.plan.name(variable));
        self.assignment(value, |this, first| this.is_variable(first, variable));
    }

    fn store(&mut self, local: Local) {
        let &[pointer, value, ..] = self.body.operands(local) else { return };
        let spot = self.place(pointer);
        if matches!(self.module.kind(spot.ty), TypeKind::Matrix { .. }) && spot.matrix.is_some_and(|it| it.row_major) {
            self.put(" = transpose");
            return self.plain_arguments(&[value]);
        }
        let may_be_packed = self.module.lanes(spot.ty) > 1 && self.lies_in_buffer(pointer);
        self.assignment(value, |this, first| !may_be_packed && this.is_load_of(first, pointer));
    }

    fn run(&mut self, local: Local) {
        let node = self.node(local);
        let (code, operands) = (node.op.code(), node.operands);
        match code {
            Code::Return => self.put("return"),
            Code::ReturnValue => {
                self.put("return ");
                self.last_value(operands[0]);
            }
            Code::CompositeInsert | Code::VectorInsertDynamic => {
                self.value(local.into(), Precedence::Postfix);
                self.parts(node.ty, &operands[2..]);
                self.put(" = ");
                self.last_value(operands[usize::from(code == Code::VectorInsertDynamic)]);
            }
            Code::DemoteToHelperInvocation => self.put("discard_fragment()"),
            // That only demotes, so a loop that counts on it to end needs the return.
            Code::Kill | Code::TerminateInvocation => {
                self.put("discard_fragment()");
                self.then_leave();
            }
            Code::SetMeshOutputsEXT | Code::EmitMeshTasksEXT => self.set_counts(node),
            // A raster order group holds for the whole shader.
            Code::BeginInvocationInterlockEXT | Code::EndInvocationInterlockEXT => {}
            Code::ControlBarrier | Code::MemoryBarrier => self.barrier(node),
            Code::ExtInst => self.leave_out(operands, NO_PRINTING),
            _ if matches!(node.op, Op::Std(_)) => self.split_float(local),
            _ => {
                // A statement that starts with a conversion could be read as a declaration.
                self.put(if code == Code::FunctionCall || node.ty == Type::VOID { "" } else { "(void)" });
                self.instruction(local, Precedence::Unary);
            }
        }
    }

    fn case(&mut self, case: Local, switch: Local) {
        let selector = self.body.operands(switch)[0];
        let (shape, mask) = (self.shape_of(selector), self.module.value_mask(self.type_of(selector)));
        self.state.out.indent();
        for label in self.body.case_labels(case) {
            self.put("case ");
            self.scalar(shape, label & mask, Precedence::Lowest);
            self.put(": ");
        }
        self.put(if self.body[case].op == Op::Default { "default: {\n" } else { "{\n" });
        self.state.out.depth += 1;
    }
}

impl Printer<'_> {
    /// All but what it is passed besides its own parameters, which is only known afterwards.
    pub(super) fn function(&mut self, function: Func) {
        let (data, start) = (&self.module.functions[function], self.here());
        (self.state.out.offset, self.state.result) = (data.offset, data.result);
        self.state.is_in_main = function == self.entry.function;
        self.put("static ");
        self.type_name(data.result);
        self.put(" ");
        self.function_name(function);
        self.put("(");
        self.commas(0..data.parameters.len(), |this, index| this.parameter(function, index));
        let head = start..self.here();
        self.put(")");
        self.state.out.open();
        self.statements();
        if self.state.out.has_failed() {
            return;
        }
        if data.result != Type::VOID && !self.leaves(&self.plan.statements) {
            self.state.out.indent();
            self.leave_function();
            self.put(";\n");
        }
        self.close("\n\n");
        let body = head.end..self.here();
        self.state.needs.close(Printed { head, body, has_parameters: !data.parameters.is_empty(), function });
    }

    fn parameter(&mut self, function: Func, index: usize) {
        let parameter = self.body.order[index];
        let ty = self.body[parameter].ty;
        match self.module.pointee(ty).filter(|_| self.module.storage_class(ty) == Some(StorageClass::Function)) {
            Some(it) if self.takes_reference(function, index) => self.reference(StorageClass::Function, it),
            pointee => self.type_name(pointee.unwrap_or(ty)),
        }
        self.put(" ");
        self.name(self.plan.name(parameter));
    }

    /// The planner may pass a plain value for a pointer that the function only reads.
    pub(super) fn takes_reference(&self, function: Func, index: usize) -> bool {
        let pointee = self.module.functions[function].parameters.get(index).and_then(|&it| self.module.pointee(it));
        self.plan.writes_parameter(function, index)
            || pointee.is_some_and(|it| self.module.kind(it) == TypeKind::RayQuery)
    }

    /// A statement that ended in a brace would be taken for a block.
    fn last_value(&mut self, value: Operand) {
        let start = self.here();
        self.value(value, Precedence::Lowest);
        if self.state.out.bytes.ends_with(b"}") {
            self.enclose(start, |this| this.put("("));
        }
    }

    fn leave_function(&mut self) {
        self.put("return");
        if self.state.result != Type::VOID {
            self.put(" ");
            self.group(self.module.is_aggregate(self.state.result), |this| {
                this.zero(this.state.result, Precedence::Lowest)
            });
        }
    }

    /// Ends a statement, and starts another.
    pub(super) fn next_statement(&mut self) {
        self.put(";\n");
        self.state.out.indent();
    }

    fn then_leave(&mut self) {
        self.next_statement();
        self.leave_function();
    }

    fn declarator(&mut self, variable: Local) {
        let inst = self.body[variable];
        self.type_name(self.module.pointee(inst.ty).filter(|_| inst.op.code() == Code::Variable).unwrap_or(inst.ty));
        self.put(" ");
        self.name(self.plan.name(variable));
    }

    /// Writes `= value`, or `+= x` if the value starts with what `is_target` recognizes as the left side.
    fn assignment(&mut self, value: Operand, is_target: impl Fn(&Self, Operand) -> bool) {
        if let Some(node @ Node { operands: &[target, change], .. }) = self.inlined(value)
            && let Some(Operator::Binary(symbol, Precedence::Additive | Precedence::Multiplicative)) = operator(node.op)
            && let shape = self.shape(node.ty)
            && let sign = self.working_sign(node, shape)
            // Beside an unsigned scalar, a signed one is converted and wraps.
            && (sign == shape.sign() || wraps(node.op) && shape.lanes == 1)
            && shape != OTHER
            && shape.bits >= 32
            && self.type_of(target) == node.ty
            && self.shape_of(change) != OTHER
            && is_target(self, target)
        {
            self.put_all([symbol.trim_end(), "= "]);
            return self.value_signed(change, sign, Precedence::Lowest);
        }
        self.put(" = ");
        self.value(value, Precedence::Lowest);
    }

    /// The entry function hands the first thread's counts to Metal once the shader has ended.
    fn set_counts(&mut self, node: Node<'_>) {
        let is_object = node.op.code() == Code::EmitMeshTasksEXT;
        if is_object && !self.state.is_in_main {
            return self.refuse("emitting mesh tasks from a function other than the entry point");
        }
        self.need(Need::Extra(Extra::Counts));
        self.put(" = uint3(");
        self.commas(node.operands.iter().take(3), |this, &it| this.value_as(it, UINT, Precedence::Lowest));
        self.put(if is_object { ")" } else { ", 0u)" });
        if is_object {
            self.then_leave();
        }
    }
}
