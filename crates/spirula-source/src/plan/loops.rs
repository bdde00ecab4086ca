//! Recovers `for`, `while` and `do`, and finds a place for the continuing region where none of them fits.

use spirula_grammar::Code;
use spirula_ir::{Exit, Local, Op, Operand, Type};

use super::statements::{Frame, Writer};
use super::{Condition, Home, LoopHeader, Marks, Plan, Statement};

impl Plan {
    /// Lets a loop's results, and the parameters of its continuing region, live in the variables of its parameters.
    pub(super) fn share_loop_variables(&mut self, body: &spirula_ir::Body) {
        // For each result, the parameter that every break so far has passed.
        let mut sources = rustc_hash::FxHashMap::<Local, Option<Local>>::default();
        // Every marker and exit stands.
        for index in (0..self.standing.len()).rev() {
            let position = self.standing[index] as usize;
            let local = body.order[position];
            if matches!(body[local].op, Op::Loop | Op::Continuing | Op::Case | Op::Default) {
                body.receivers(position).iter().for_each(|&parameter| self.info(parameter).first = position as u32 + 1);
            }
            let Some(parts) = body.as_exit(local).filter(|parts| !parts.arguments.is_empty()) else { continue };
            let start = self.structure.construct(position);
            match parts.exit {
                Exit::Break => {
                    let results = body.receivers(self.structure.end(start));
                    for (&result, argument) in results.iter().zip(parts.arguments) {
                        let parameter = argument.local().filter(|&it| self.is_parameter_of(body, it, start));
                        sources
                            .entry(result)
                            .and_modify(|source| *source = source.filter(|_| *source == parameter))
                            .or_insert(parameter);
                    }
                }
                Exit::Repeat => {
                    let continuing = self.structure.next_marker(start);
                    for (&parameter, argument) in body.receivers(start).iter().zip(parts.arguments) {
                        // The parameter is then set at each `continue`, so the continuing region must not read it.
                        if let Some(passed) = argument.local().filter(|&it| self.is_parameter_of(body, it, continuing))
                            && self.home(passed) == Home::Variable(passed)
                            && (self.infos[parameter.index()].last as usize) < continuing
                        {
                            self.info(passed).home = Home::Variable(parameter);
                        }
                    }
                }
                _ => {}
            }
        }
        for (result, parameter) in sources {
            if let Some(parameter) = parameter.filter(|_| self.home(result) != Home::Unused) {
                self.info(result).home = Home::Variable(parameter);
                self.info(parameter).marks |= Marks::OUTLIVES_LOOP;
            }
        }
    }

    /// While variables are shared, `first` is where a parameter's list starts.
    fn is_parameter_of(&self, body: &spirula_ir::Body, local: Local, marker: usize) -> bool {
        body[local].op == Op::Param && self.infos[local.index()].first as usize == marker + 1
    }
}

impl Writer<'_> {
    /// Declares the loop's parameters, a counter last, and returns the statement that opens it.
    pub(super) fn start_loop(&mut self, position: usize) -> Statement {
        let (origin, first) = (self.body.order[position], self.plan.statements.len());
        self.declare_receivers(position);
        let repeat = self.body.order[self.plan.structure.end(position) - 1];
        if self.body[repeat].op == Op::Exit(Exit::Repeat, spirula_ir::When::Always) {
            let mut next_values = self.body.receivers(position).iter().zip(self.body.operands(repeat));
            if let Some(counter) = next_values.rposition(|(&parameter, &next)| self.counts(parameter, next)) {
                self.plan.statements[first + counter..].rotate_left(1);
            }
        }
        self.plan.loops.push(LoopHeader { origin, start: None, condition: None, steps: smallvec::SmallVec::new() });
        Statement::Loop(self.plan.loops.len() as u32 - 1)
    }

    pub(super) fn close_loop(&mut self, frame: Frame, end: usize) {
        let Statement::Loop(index) = self.plan.statements[frame.start] else {
            unreachable!("a loop starts with its statement")
        };
        let mut header = self.plan.loops[index as usize].clone();
        // With no `continue`, the continuing region is simply the end of the body.
        let continuing = if frame.continues == 0 { self.plan.statements.len() } else { frame.latest };
        let starts_with_test = matches!(self.plan.statements[frame.start + 1..continuing], [Statement::BreakIf(_), ..]);
        let may_test_last =
            if frame.continues == 0 { !starts_with_test } else { continuing + 1 == self.plan.statements.len() };
        if let Some(&Statement::BreakIf(condition)) = self.plan.statements.last()
            && may_test_last
            && self.is_declared_before(condition.value, frame.start)
        {
            self.plan.statements[frame.start] = Statement::Do(header.origin);
            self.plan.statements.pop();
            return self.push(Statement::While(!condition));
        }
        if self.plan.statements[continuing..].iter().all(|statement| self.is_expression(statement)) {
            header.steps.extend(self.plan.statements.drain(continuing..));
            if let Some(&Statement::BreakIf(condition)) = self.plan.statements.get(frame.start + 1) {
                (header.condition, self.plan.statements[frame.start + 1]) = (Some(!condition), Statement::Nothing);
                self.find_counter(&mut header, frame, end);
            }
        } else {
            self.run_continuing_first(&mut header, frame.start, continuing);
        }
        self.plan.loops[index as usize] = header;
        self.push(Statement::End);
    }

    /// Moves the statement before the loop into its header, if that sets a variable which the loop steps.
    fn find_counter(&mut self, header: &mut LoopHeader, frame: Frame, end: usize) {
        let Some(&before) = frame.start.checked_sub(1).map(|index| &self.plan.statements[index]) else { return };
        let counter = match before {
            Statement::Declare { variable, value: Some(_) } => {
                let info = &self.plan.infos[variable.index()];
                Some(variable).filter(|_| info.last as usize <= end && !info.marks.contains(Marks::OUTLIVES_LOOP))
            }
            _ => self.assignment(&before).map(|(variable, _)| variable),
        };
        let steps_counter = |statement: &Statement| self.assignment(statement).filter(|step| Some(step.0) == counter);
        if frame.continues == 0
            && let Some((_, value)) = self.plan.statements.last().and_then(steps_counter)
            && self.is_declared_before(value, frame.start)
        {
            header.steps.extend(self.plan.statements.pop());
        }
        if header.steps.iter().any(|step| self.assignment(step).is_some_and(|step| Some(step.0) == counter)) {
            (header.start, self.plan.statements[frame.start - 1]) = (Some(before), Statement::Nothing);
        }
    }

    /// `for (bool again = false;; again = true) { if (again) { continuing } body }`
    fn run_continuing_first(&mut self, header: &mut LoopHeader, start: usize, continuing: usize) {
        let (again, no, yes) = (self.temporary(Type::BOOL), self.boolean(false), self.boolean(true));
        header.start = Some(Statement::Declare { variable: again, value: Some(no) });
        header.steps.push(Statement::Assign { variable: again, value: yes });
        let statements = &mut self.plan.statements;
        statements.insert(continuing, Statement::If(Condition { value: again.into(), holds: true }, None));
        statements.push(Statement::End);
        statements[start + 1..].rotate_left(continuing - start - 1);
    }

    /// The variable that a statement sets as a whole, and its new value.
    fn assignment(&self, statement: &Statement) -> Option<(Local, Operand)> {
        match *statement {
            Statement::Assign { variable, value } => Some((variable, value)),
            Statement::Run(local) if self.body[local].op.code() == Code::Store => {
                let operands = self.body.operands(local);
                Some((operands[0].local().filter(|&it| self.plan.home(it) == Home::Variable(it))?, operands[1]))
            }
            _ => None,
        }
    }

    fn is_expression(&self, statement: &Statement) -> bool {
        match *statement {
            Statement::Assign { .. } => true,
            Statement::Run(local) => matches!(self.body[local].op.code(), Code::Store | Code::FunctionCall),
            _ => false,
        }
    }

    fn is_declared_before(&self, value: Operand, statement: usize) -> bool {
        let mut all = true;
        self.plan.for_each_variable(self.body, value, &mut |variable| {
            all &= (self.plan.infos[variable.index()].first as usize) < statement
        });
        all
    }
}
