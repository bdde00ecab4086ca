//! Turns placed instructions into statements.

use spirula_grammar::Code;
use spirula_ir::{Body, ConstantKind, Exit, Func, Local, Module, Notes, Op, Operand, Symbol, Type};

use super::{Condition, Dialect, Home, Info, Marks, Plan, Statement};

/// A construct whose statements are being written.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    op: Op,
    /// The index of its first statement, and of the first one of its latest region.
    pub(super) start: usize,
    pub(super) latest: usize,
    /// How many blocks its current region has opened for what follows a conditional exit.
    unclosed: usize,
    /// For a loop: how many `continue`s it has.
    pub(super) continues: u32,
    /// The frame of the nearest loop.
    nearest_loop: usize,
    /// The frame of the outermost switch within the nearest loop, and of the nearest one.
    switches: Option<(usize, usize)>,
    /// For a switch: the flag that says that the loop around it is being left.
    leaving: Option<Local>,
}

pub(super) struct Writer<'a> {
    pub(super) plan: &'a mut Plan,
    pub(super) module: &'a mut Module,
    pub(super) body: &'a mut Body,
    /// The function's own frame comes first.
    frames: smallvec::SmallVec<[Frame; 8]>,
    /// The range of statements of the `If` that was closed last.
    last_if: (usize, usize),
}

impl Plan {
    pub(super) fn write_statements<D: Dialect>(&mut self, module: &mut Module, function: Func, body: &mut Body) {
        self.statements.clear();
        self.statements.reserve(body.order.len() / 2);
        self.loops.clear();
        let (parameters, result) = (module.functions[function].parameters.len(), module.functions[function].result);
        let function = Frame {
            op: Op::Param,
            start: 0,
            latest: 0,
            unclosed: 0,
            continues: 0,
            nearest_loop: 0,
            switches: None,
            leaving: None,
        };
        let mut writer = Writer { plan: self, module, body, frames: smallvec::smallvec![function], last_if: (0, 0) };
        for position in 0..parameters {
            let parameter = writer.body.order[position];
            *writer.plan.info(parameter) = Info { home: Home::Variable(parameter), ..Info::default() };
        }
        if writer.plan.has_loop_parameters {
            writer.plan.share_loop_variables(writer.body);
        }
        while let Some(position) = writer.plan.standing.pop() {
            writer.instruction::<D>(position as usize);
        }
        writer.finish(result);
    }
}

impl Writer<'_> {
    #[inline]
    pub(super) fn push(&mut self, statement: Statement) {
        if let Statement::Declare { variable, .. } | Statement::Define(variable) = statement {
            self.plan.info(variable).first = self.plan.statements.len() as u32;
        }
        self.plan.statements.push(statement);
    }

    /// A variable that stands for no instruction.
    pub(super) fn temporary(&mut self, ty: Type) -> Local {
        let local = self.body.create(Op::Result, ty, &[], Notes::NONE);
        self.plan.infos.push(Info { home: Home::Variable(local), ..Info::default() });
        local
    }

    pub(super) fn boolean(&mut self, value: bool) -> Operand {
        self.module.splat(Type::BOOL, value.into()).into()
    }

    fn top(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the function's frame stays")
    }

    #[inline]
    fn instruction<D: Dialect>(&mut self, position: usize) {
        let local = self.body.order[position];
        match (self.body[local].op, self.plan.home(local)) {
            (Op::Param | Op::Result | Op::Core(Code::Unreachable), _) => {}
            (Op::Core(Code::Variable), _) => {
                if !self.plan.info(local).marks.contains(Marks::SUNK) {
                    self.push(Statement::Declare { variable: local, value: self.body.operands(local).get(1).copied() });
                }
            }
            (Op::Core(Code::Store), _) => self.store(local),
            (Op::Core(_) | Op::Std(_), Home::Discarded) => self.push(Statement::Run(local)),
            (op @ (Op::Core(_) | Op::Std(_)), _) if D::needs_statement(op) => self.fill_variable(local),
            (Op::Core(_) | Op::Std(_), _) => self.push(Statement::Define(local)),
            (Op::If | Op::Switch | Op::Loop, _) => self.open(position, local),
            (Op::Else | Op::Case | Op::Default | Op::Continuing, _) => self.next_region(local),
            (Op::End, _) => self.close(position),
            (Op::Exit(..), _) => self.exit(position, local),
        }
    }

    fn store(&mut self, store: Local) {
        let operands = self.body.operands(store);
        let (target, value) = (operands[0].local(), operands[1]);
        match target.filter(|&variable| self.plan.info(variable).marks.contains(Marks::SUNK)) {
            Some(variable) => {
                self.plan.info(variable).marks -= Marks::SUNK;
                self.push(Statement::Declare { variable, value: Some(value) });
            }
            None => self.push(Statement::Run(store)),
        }
    }

    /// An insertion changes a copy of its composite, or the composite itself if nothing else uses that.
    fn fill_variable(&mut self, local: Local) {
        let operands = self.body.operands(local);
        let base = match self.body[local].op.code() {
            Code::CompositeInsert | Code::CooperativeMatrixLoadTensorNV => Some(operands[1]),
            Code::VectorInsertDynamic => Some(operands[0]),
            _ => None,
        };
        let reusable = base.and_then(Operand::local).filter(|&base| {
            let is_anonymous =
                self.body.notes(base).name == Symbol::EMPTY && self.body.notes(local).name == Symbol::EMPTY;
            is_anonymous
                && self.body[base].flags == self.body[local].flags
                && self.plan.infos[base.index()].marks.contains(Marks::SINGLE)
                && self.plan.home(base) != Home::Inline
        });
        let initial = base.filter(|&base| !self.module.is_undefined(base));
        match reusable {
            Some(base) => self.plan.info(local).home = self.plan.home(base),
            None => self.push(Statement::Declare { variable: local, value: initial }),
        }
        self.push(Statement::Run(local));
    }

    /// Declares the parameters or results after the marker at `position`, unless they share another's variable.
    pub(super) fn declare_receivers(&mut self, position: usize) {
        let marker = self.body.order[position];
        for index in 0..self.body.receivers(position).len() {
            let variable = self.body.order[position + 1 + index];
            if self.plan.home(variable) == Home::Variable(variable) {
                self.push(Statement::Declare { variable, value: self.body.initial_values(marker).get(index).copied() });
            }
        }
    }

    fn open(&mut self, position: usize, local: Local) {
        let (op, end, index) = (self.body[local].op, self.plan.structure.end(position), self.frames.len());
        let mut frame = Frame { op, unclosed: 0, continues: 0, leaving: None, ..*self.top() };
        if op == Op::Loop {
            (frame.nearest_loop, frame.switches) = (index, None);
        }
        self.declare_receivers(end);
        let mut marker = self.plan.structure.next_marker(position);
        while marker != end {
            self.declare_receivers(marker);
            marker = self.plan.structure.next_marker(marker);
        }
        let statement = match op {
            Op::If => Statement::If(Condition { value: self.body.operands(local)[0], holds: true }, Some(local)),
            Op::Loop => self.start_loop(position),
            _ => {
                frame.switches = Some((frame.switches.map_or(index, |switches| switches.0), index));
                // Room for the declaration of a flag.
                self.push(Statement::Nothing);
                Statement::Switch(local)
            }
        };
        (frame.start, frame.latest) = (self.plan.statements.len(), self.plan.statements.len());
        self.push(statement);
        self.frames.push(frame);
    }

    fn end_region(&mut self) {
        let frame = *self.top();
        let in_case = frame.op == Op::Switch && frame.latest != frame.start;
        for _ in 0..frame.unclosed + usize::from(in_case) {
            self.push(Statement::End);
        }
        self.top().unclosed = 0;
    }

    fn next_region(&mut self, local: Local) {
        self.end_region();
        let op = self.body[local].op;
        if op == Op::Continuing && matches!(self.plan.statements.last(), Some(Statement::Continue)) {
            self.plan.statements.pop();
            self.top().continues -= 1;
        }
        self.top().latest = self.plan.statements.len();
        match op {
            Op::Else => self.push(Statement::Else),
            Op::Continuing => {}
            _ => {
                let start = self.top().start;
                let Statement::Switch(switch) = self.plan.statements[start] else {
                    unreachable!("a switch starts with its statement")
                };
                self.push(Statement::Case { case: local, switch });
            }
        }
    }

    fn close(&mut self, position: usize) {
        self.end_region();
        let frame = self.frames.pop().expect("constructs are balanced");
        match frame.op {
            Op::If => self.close_if(frame),
            Op::Loop => {
                self.close_loop(frame, position);
                self.last_if = (0, 0);
            }
            _ => self.close_switch(frame),
        }
    }

    fn close_if(&mut self, frame: Frame) {
        let statements = &mut self.plan.statements;
        let Statement::If(condition, origin) = statements[frame.start] else {
            unreachable!("an If starts with its statement")
        };
        match (&statements[frame.start + 1..frame.latest], &statements[frame.latest + 1..]) {
            ([Statement::Break], _) => {
                statements[frame.start..=frame.latest].fill(Statement::Nothing);
                statements[frame.start] = Statement::BreakIf(condition);
                return self.trim();
            }
            (_, [Statement::Break]) => {
                statements.truncate(frame.latest);
                return statements[frame.start] = Statement::BreakIf(!condition);
            }
            (_, []) => statements.truncate(frame.latest),
            ([], _) => {
                (statements[frame.start], statements[frame.latest]) =
                    (Statement::If(!condition, origin), Statement::Nothing)
            }
            (_, &[Statement::If(inner, _), ..]) if self.last_if == (frame.latest + 1, statements.len()) => {
                (statements[frame.latest], statements[frame.latest + 1]) =
                    (Statement::Nothing, Statement::ElseIf(inner));
                return self.last_if.0 = frame.start;
            }
            _ => {}
        }
        statements.push(Statement::End);
        self.last_if = (frame.start, statements.len());
    }

    fn trim(&mut self) {
        while self.plan.statements.pop_if(|last| matches!(last, Statement::Nothing)).is_some() {}
    }

    fn close_switch(&mut self, frame: Frame) {
        let statements = &mut self.plan.statements;
        if let [.., Statement::End, Statement::Case { case, .. }, Statement::Break, Statement::End] =
            statements[frame.start..]
            && self.body[case].op == Op::Default
        {
            statements.truncate(statements.len() - 3);
        }
        // The last case must not be empty, so it never just runs out.
        let leaves = |statement: &Statement| match *statement {
            Statement::Run(local) => self.body[local].op.ends_region(),
            _ => matches!(statement, Statement::Break | Statement::Continue),
        };
        if !leaves(&statements[statements.len() - 2]) {
            statements.insert(statements.len() - 1, Statement::Break);
        }
        self.push(Statement::End);
        if let Some(flag) = frame.leaving {
            self.push(Statement::BreakIf(Condition { value: flag.into(), holds: true }));
            if let Some((_, outer)) = self.top().switches {
                self.frames[outer].leaving = Some(flag);
            }
        }
    }

    fn exit(&mut self, position: usize, local: Local) {
        let Some((exit, condition)) = self.body.as_exit(local).map(|parts| (parts.exit, parts.condition)) else {
            return;
        };
        let start = self.plan.statements.len();
        let condition = condition.map(|(value, holds)| Condition { value, holds });
        self.plan.statements.extend(condition.map(|condition| Statement::If(condition, None)));
        self.assign_in_parallel(local, self.plan.structure.destination(position, exit));
        match exit {
            Exit::Yield | Exit::Fallthrough | Exit::Repeat => {}
            Exit::Leave => self.push(Statement::Break),
            Exit::Break => self.break_loop(),
            Exit::Continue => {
                let nearest = self.top().nearest_loop;
                self.frames[nearest].continues += 1;
                self.push(Statement::Continue);
            }
        }
        let Some(condition) = condition else { return };
        match self.plan.statements[start + 1..] {
            [Statement::Break] => {
                self.plan.statements.truncate(start);
                self.push(Statement::BreakIf(condition));
            }
            [.., Statement::Break | Statement::Continue] => self.push(Statement::End),
            // There is no statement for this exit, so the rest of the region runs only if it is not taken.
            ref moves => {
                if moves.is_empty() {
                    self.plan.statements[start] = Statement::If(!condition, None);
                } else {
                    self.push(Statement::Else);
                }
                self.top().unclosed += 1;
            }
        }
    }

    /// Inside a switch, `break` only leaves the switch, so a flag takes it further.
    fn break_loop(&mut self) {
        if let Some((outermost, nearest)) = self.top().switches {
            let flag = self.frames[outermost].leaving.unwrap_or_else(|| {
                let (flag, no, slot) =
                    (self.temporary(Type::BOOL), self.boolean(false), self.frames[outermost].start - 1);
                self.plan.statements[slot] = Statement::Declare { variable: flag, value: Some(no) };
                self.plan.info(flag).first = slot as u32;
                flag
            });
            (self.frames[outermost].leaving, self.frames[nearest].leaving) = (Some(flag), Some(flag));
            let yes = self.boolean(true);
            self.push(Statement::Assign { variable: flag, value: yes });
        }
        self.push(Statement::Break);
    }

    fn finish(&mut self, result: Type) {
        let returns = |statement: &Statement, code| matches!(*statement, Statement::Run(local) if self.body[local].op.code() == code);
        if result == Type::VOID {
            self.plan.statements.pop_if(|last| returns(last, Code::Return));
        } else if !self.plan.statements.iter().rev().any(|statement| returns(statement, Code::ReturnValue)) {
            // Compilers insist on a return, even in a function that always discards.
            let nothing = self.module.intern_constant(result, ConstantKind::Undefined);
            let local = self.body.create(Code::ReturnValue.into(), Type::VOID, &[nothing.into()], Notes::NONE);
            self.plan.infos.push(Info { home: Home::Discarded, ..Info::default() });
            self.push(Statement::Run(local));
        }
    }
}
