//! The blocks, selections and loops of a plan, as C spells them.

use spirula_grammar::Code;
use spirula_ir::{Local, Operand};

use super::{Expressions, Precedence};
use crate::plan::{Condition, LoopHeader, Statement};

/// The spelling of statements. All but `run` and `case` write neither indentation nor a semicolon.
pub(crate) trait Statements<'a>: Expressions<'a> {
    /// Declares a variable, with any first value.
    fn declare(&mut self, variable: Local, value: Option<Operand>);

    /// Declares an instruction's variable, with its expression.
    fn define(&mut self, local: Local);

    fn assign(&mut self, variable: Local, value: Operand);

    fn store(&mut self, local: Local);

    /// Runs any other instruction for its effect, or to fill its variable. It stands on a line of its own, and may
    /// write nothing or end with a block.
    fn run(&mut self, local: Local);

    /// The whole lines that open a case.
    fn case(&mut self, case: Local, switch: Local);

    /// The attributes of an `If`, `Switch` or `Loop`, each with a space after it.
    #[inline]
    fn hint(&mut self, _origin: Local) {}

    /// The whole lines that open a switch.
    fn switch(&mut self, switch: Local) {
        self.plain_switch(switch);
    }

    fn plain_switch(&mut self, switch: Local) {
        self.page().indent();
        self.hint(switch);
        self.test("switch (", Condition { value: self.body().operands(switch)[0], holds: true });
        self.page().open();
    }

    /// The body of the planned function, without its braces.
    fn statements(&mut self) {
        for statement in &self.plan().statements {
            if self.is_too_long() {
                return;
            }
            self.statement(statement);
        }
    }

    #[inline]
    fn statement(&mut self, statement: &Statement) {
        match *statement {
            Statement::Nothing => return,
            Statement::Run(local) if self.body()[local].op.code() != Code::Store => return self.run_line(local),
            Statement::Switch(switch) => return self.switch(switch),
            Statement::Case { case, switch } => return self.case(case, switch),
            Statement::ElseIf(_) | Statement::Else | Statement::While(_) | Statement::End => self.page().close(),
            _ => self.page().indent(),
        }
        match *statement {
            Statement::If(condition, origin) => {
                origin.into_iter().for_each(|origin| self.hint(origin));
                self.test("if (", condition);
            }
            Statement::ElseIf(condition) => self.test(" else if (", condition),
            Statement::Else => self.put(" else"),
            Statement::Loop(index) => self.loop_header(&self.plan().loops[index as usize]),
            Statement::Do(origin) => {
                self.hint(origin);
                self.put("do");
            }
            Statement::End => return self.put("\n"),
            _ => {
                self.clause(statement);
                return self.put(";\n");
            }
        }
        self.page().open();
    }

    fn run_line(&mut self, local: Local) {
        let (offset, page) = (self.body().notes(local).offset, self.page());
        let start = page.bytes.len();
        page.offset = offset;
        page.indent();
        let indented = page.bytes.len();
        self.run(local);
        let page = self.page();
        match page.bytes[indented..].last() {
            None => page.bytes.truncate(start),
            Some(b'}') => page.put("\n"),
            Some(_) => page.put(";\n"),
        }
    }

    /// A statement without its semicolon.
    fn clause(&mut self, statement: &Statement) {
        if let Statement::Declare { variable: local, .. } | Statement::Define(local) | Statement::Run(local) =
            *statement
        {
            self.page().offset = self.body().notes(local).offset;
        }
        match *statement {
            Statement::Declare { variable, value } => self.declare(variable, value),
            Statement::Define(local) => self.define(local),
            Statement::Assign { variable, value } => self.assign(variable, value),
            Statement::Run(local) if self.body()[local].op.code() == Code::Store => self.store(local),
            Statement::Run(local) => self.run(local),
            Statement::BreakIf(condition) => {
                self.test("if (", condition);
                self.put(" break");
            }
            Statement::While(condition) => self.test(" while (", condition),
            Statement::Break => self.put("break"),
            _ => self.put("continue"),
        }
    }

    /// A condition after `start`, which opens a parenthesis.
    fn test(&mut self, start: &str, condition: Condition) {
        self.put(start);
        self.condition(condition, Precedence::Lowest);
        self.put(")");
    }

    fn loop_header(&mut self, header: &LoopHeader) {
        self.hint(header.origin);
        match header.condition {
            Some(condition) if header.steps.is_empty() => return self.test("while (", condition),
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

    /// Writes nothing for an extended instruction that has no meaning, and refuses any other. One that prints gets `warning`.
    fn leave_out(&mut self, operands: &[Operand], warning: &str) {
        let set = if let Operand::Text(set) = operands[0] { self.module().string(set) } else { "" };
        match set {
            "NonSemantic.DebugPrintf" => self.warn(warning),
            _ if set.starts_with("NonSemantic.") => {}
            _ => self.refuse(format_args!("the instructions of {}", set.escape_debug())),
        }
    }

    /// Whether `operand` is written as the variable's name.
    fn is_variable(&self, operand: Operand, variable: Local) -> bool {
        self.plan().same_text(self.body(), operand, variable.into(), 0)
    }

    /// Whether `operand` is written as the place that `pointer` leads to.
    fn is_load_of(&self, operand: Operand, pointer: Operand) -> bool {
        self.inlined(operand).is_some_and(|node| match (node.op.code(), node.operands) {
            (Code::Load, &[source]) => self.plan().same_text(self.body(), source, pointer, 4),
            _ => false,
        })
    }

    /// Whether control never gets past the last of these.
    fn leaves(&self, statements: &[Statement]) -> bool {
        match statements.iter().rfind(|it| !matches!(it, Statement::Nothing)) {
            Some(&Statement::Run(local)) => self.body()[local].op.ends_region(),
            last => matches!(last, Some(Statement::Break | Statement::Continue)),
        }
    }
}
