//! Copies a function with the code of its callees, with a stack of calls in place of recursion.
//!
//! A callee that returns early is wrapped in a switch with one case, which each return leaves. A return inside a loop
//! or another switch also sets a flag, which is tested after each of those. Invocations thus meet again where the call
//! ended, as they did.

use spirula_grammar::{Code, ExtSet, ShaderDebugInfo100, StorageClass};
use spirula_ir::{Body, ConstantKind, Exit, Flags, Func, Local, Notes, Op, Operand, Type, View, When};

use super::Summary;
use crate::optimize::debug::{self, Note};
use crate::optimize::editor::Editor;
use crate::rewrite::Operands;

/// Inlining nests control flow no deeper than this. The specification promises 1,023.
const MAX_DEPTH: usize = 512;

/// A function that is being copied.
struct Frame {
    function: Func,
    position: usize,
    /// Where its part of `values` starts.
    values: usize,
    /// The height of `open` at its call.
    height: usize,
    /// The variables for the result and for having returned, if it is wrapped.
    wrapper: Option<(Option<Operand>, Operand)>,
    /// The `DebugInlinedAt` of its call.
    inlined_at: Option<Operand>,
    /// Its latest `DebugScope` and `DebugLine`, as copied.
    scope: Option<Local>,
    line: Option<Local>,
}

/// An open construct of the new body.
#[derive(Clone, Copy, Default)]
struct Open {
    /// Where a return goes: the exit, the index of its construct here, and the position of that one's `End`. It is
    /// `None` where the next such construct is the wrapper.
    target: Option<(Exit, usize, usize)>,
    has_return: bool,
    in_continuing: bool,
}

struct Expander<'e, 'm> {
    editor: &'e mut Editor<'m>,
    summaries: &'e [Summary],
    body: Body,
    frames: Vec<Frame>,
    /// For each local of each frame, what stands for it.
    values: Vec<Operand>,
    open: Vec<Open>,
}

pub(super) fn expand(editor: &mut Editor<'_>, function: Func, summaries: &[Summary]) -> Body {
    let body = Body::with_capacity(2 * editor.functions[function].body.order.len());
    let mut expander = Expander { editor, summaries, body, frames: Vec::new(), values: Vec::new(), open: Vec::new() };
    expander.push_frame(function);
    while let Some(frame) = expander.frames.last_mut() {
        let local = expander.editor.functions[frame.function].body.order.get(frame.position).copied();
        frame.position += 1;
        match local {
            Some(local) => expander.instruction(local),
            None => expander.finish(None),
        }
    }
    expander.body
}

impl Expander<'_, '_> {
    fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a function is being copied")
    }

    fn source(&self) -> &Body {
        &self.editor.functions[self.frames[self.frames.len() - 1].function].body
    }

    fn push_frame(&mut self, function: Func) {
        let (values, height) = (self.values.len(), self.open.len());
        self.values.resize(values + self.editor.functions[function].body.local_count(), Operand::Literal(0));
        self.frames.push(Frame {
            function,
            position: 0,
            values,
            height,
            wrapper: None,
            inlined_at: None,
            scope: None,
            line: None,
        });
    }

    fn emit(&mut self, op: impl Into<Op>, ty: Type, operands: &[Operand], notes: Notes) -> Operand {
        self.body.append(op.into(), ty, operands, notes.place()).into()
    }

    /// Makes `value` stand for a local of the present function, by way of a copy if that alone is `NonUniform`.
    fn bind(&mut self, local: Local, mut value: Operand) {
        let (inst, notes) = (self.source()[local], *self.source().notes(local));
        if inst.flags.contains(Flags::NON_UNIFORM)
            && value.local().is_some_and(|it| !self.body[it].flags.contains(Flags::NON_UNIFORM))
        {
            let copy = self.body.append(Code::CopyObject.into(), inst.ty, &[value], notes.place());
            self.body[copy].flags = Flags::NON_UNIFORM;
            value = copy.into();
        }
        let index = self.frame().values + local.index();
        self.values[index] = value;
    }

    fn instruction(&mut self, local: Local) {
        let (start, is_callee) = (self.frame().values, self.frames.len() > 1);
        let source = self.source();
        let (inst, notes) = (source[local], *source.notes(local));
        let value = |&operand: &Operand| operand.local().map_or(operand, |it| self.values[start + it.index()]);
        let mut operands: Operands = source.operands(local).iter().map(value).collect();
        let note = debug::note(View { module: self.editor, body: source }, local);
        match (inst.op.code(), note) {
            (Code::FunctionCall, _) if self.call(&operands, notes) => return,
            (Code::Return | Code::ReturnValue, _) if is_callee => {
                return self.return_from(operands.first().copied(), notes);
            }
            (_, Some(Note::FunctionDefinition)) if is_callee => return,
            (_, Some(Note::Declare)) if is_callee && !self.is_variable(operands[debug::SUBJECT]) => return,
            (_, Some(Note::Scope)) if operands.len() == debug::SUBJECT => operands.extend(self.frame().inlined_at),
            _ => {}
        }
        let copy = self.body.append(inst.op, inst.ty, &operands, notes);
        self.body[copy].flags = inst.flags;
        self.values[start + local.index()] = copy.into();
        match (inst.op, note) {
            (Op::If | Op::Switch | Op::Loop, _) => self.open_construct(inst.op),
            (Op::Continuing, _) => self.open.last_mut().into_iter().for_each(|open| open.in_continuing = true),
            (Op::End, _) => self.close_construct(notes),
            (_, Some(Note::Scope)) => self.frame().scope = Some(copy),
            (_, Some(Note::Line)) => self.frame().line = Some(copy),
            _ => {}
        }
    }

    fn is_variable(&self, pointer: Operand) -> bool {
        pointer.local().is_some_and(|it| matches!(self.body[it].op, Op::Param | Op::Core(Code::Variable)))
    }

    fn open_construct(&mut self, op: Op) {
        let (outer, index) = (self.open.last().copied().unwrap_or_default(), self.open.len());
        let Frame { function, position, height, .. } = *self.frame();
        let inherited = outer.target.filter(|_| index > height);
        let end = self.summaries[function.index()].early_returns.as_ref().map_or(0, |it| it.end(position - 1));
        let target = match (op, inherited) {
            (Op::Loop, _) => Some((Exit::Break, index, end)),
            (Op::Switch, None | Some((Exit::Leave, ..))) => Some((Exit::Leave, index, end)),
            _ => inherited,
        };
        self.open.push(Open { target, has_return: false, in_continuing: outer.in_continuing });
    }

    fn close_construct(&mut self, notes: Notes) {
        let (Some(Open { has_return: true, .. }), Some((_, returned))) = (self.open.pop(), self.frame().wrapper) else {
            return;
        };
        // The test has to follow the results.
        let end = self.frame().position - 1;
        for result in self.source().receivers(end).to_vec() {
            self.frame().position += 1;
            self.instruction(result);
        }
        let condition = self.emit(Code::Load, Type::BOOL, &[returned], notes);
        self.escape(Some(condition), notes);
    }

    /// Starts on the callee, unless the call stays.
    fn call(&mut self, operands: &[Operand], notes: Notes) -> bool {
        let [Operand::Function(callee), ref arguments @ ..] = *operands else { return false };
        let (summary, outer) = (&self.summaries[callee.index()], self.open.last().copied().unwrap_or_default());
        if !summary.is_inlined
            || summary.terminates && outer.in_continuing
            || (summary.depth > 0 || summary.early_returns.is_some()) && self.open.len() + summary.depth >= MAX_DEPTH
            || !self.editor.afford(self.editor.functions[callee].body.size())
        {
            return false;
        }
        let inlined_at = self.inlined_at(notes);
        self.push_frame(callee);
        (self.frame().position, self.frame().inlined_at) = (arguments.len(), inlined_at);
        for (index, &argument) in arguments.iter().enumerate() {
            self.bind(self.source().order[index], argument);
        }
        if summary.early_returns.is_some() {
            let result = self.editor.functions[callee].result;
            let result = (result != Type::VOID).then(|| self.variable(result, None, notes));
            let not_yet = self.editor.splat(Type::BOOL, 0).into();
            self.frame().wrapper = Some((result, self.variable(Type::BOOL, Some(not_yet), notes)));
            let selector = self.editor.splat(Type::U32, 0).into();
            self.emit(Op::Switch, Type::VOID, &[selector, Operand::Literal(0)], notes);
            self.emit(Op::Default, Type::VOID, &[], notes);
            self.open.push(Open { in_continuing: outer.in_continuing, ..Open::default() });
        }
        true
    }

    fn variable(&mut self, ty: Type, initializer: Option<Operand>, notes: Notes) -> Operand {
        let operands: Operands = [Operand::Literal(StorageClass::Function.0)].into_iter().chain(initializer).collect();
        let ty = self.editor.pointer_type(StorageClass::Function, ty);
        self.emit(Code::Variable, ty, &operands, notes)
    }

    /// The debug information for a call at this point, if the caller has any.
    fn inlined_at(&mut self, notes: Notes) -> Option<Operand> {
        let Frame { scope, line, .. } = *self.frame();
        let [set, _, scope @ ..] = self.body.operands(scope?) else { return None };
        let number = self.editor.lines[notes.line].line;
        let line = match line.and_then(|line| self.body.operands(line).get(debug::SUBJECT)) {
            _ if debug::debug_set(self.editor, &[*set]) != Some(ExtSet::ShaderDebugInfo100) => Operand::Literal(number),
            Some(&line @ Operand::Constant(_)) => line,
            _ => self.editor.splat(Type::U32, number.into()).into(),
        };
        scope.first().filter(|_| scope.iter().all(|it| it.constant().is_some()))?;
        let start = [*set, Operand::Literal(ShaderDebugInfo100::DebugInlinedAt.0), line];
        let operands = self.editor.add_list(&start.iter().chain(scope).copied().collect::<Operands>());
        Some(self.editor.add_constant(Type::VOID, ConstantKind::Instruction(Code::ExtInst, operands)).into())
    }

    fn return_from(&mut self, value: Option<Operand>, notes: Notes) {
        let Some((result, returned)) = self.frame().wrapper else { return self.finish(value) };
        if let (Some(result), Some(value)) = (result, value) {
            self.emit(Code::Store, Type::VOID, &[result, value], notes);
        }
        if self.open.last().is_some_and(|open| open.target.is_some()) {
            let yes = self.editor.splat(Type::BOOL, 1).into();
            self.emit(Code::Store, Type::VOID, &[returned, yes], notes);
        }
        self.escape(None, notes);
    }

    /// Exits as far towards the wrapper's end as one exit can.
    fn escape(&mut self, condition: Option<Operand>, notes: Notes) {
        let (mut exit, mut operands) = (Exit::Leave, Operands::from_iter(condition));
        if let Some((nearest, index, end)) = self.open.last().and_then(|open| open.target) {
            (exit, self.open[index].has_return) = (nearest, true);
            let types: Vec<Type> = self.source().receivers(end).iter().map(|&it| self.source()[it].ty).collect();
            operands.extend(types.into_iter().map(|ty| self.editor.undefined(ty)));
        }
        let when = if condition.is_some() { When::True } else { When::Always };
        self.emit(Op::Exit(exit, when), Type::VOID, &operands, notes);
    }

    /// Ends the present function, and goes on after its call.
    fn finish(&mut self, mut value: Option<Operand>) {
        let Some(callee) = self.frames.pop().filter(|_| !self.frames.is_empty()) else { return };
        self.values.truncate(callee.values);
        let Frame { position, scope, line, .. } = *self.frame();
        let call = self.source().order[position - 1];
        let (ty, notes) = (self.source()[call].ty, *self.source().notes(call));
        if let Some((result, _)) = callee.wrapper {
            self.open.pop();
            self.emit(Op::End, Type::VOID, &[], notes);
            value = result.map(|result| self.emit(Code::Load, ty, &[result], notes));
        }
        for note in [scope, line].into_iter().flatten() {
            let again = self.body.duplicate(note);
            self.body.order.push(again);
        }
        value.into_iter().for_each(|value| self.bind(call, value));
    }
}
