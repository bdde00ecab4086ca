//! Unrolls a loop whose source asks for it, if its count is constant.
//!
//! The iterations are copied one after another into the loop's body, which then never repeats. Any other `break` thus
//! keeps its target, and `branches` dissolves the loop if there is none. Only a loop that holds no other is
//! taken, so one run does one level. A loop that stays keeps its hint for the driver.

use std::ops::Range;

use smallvec::SmallVec;
use spirula_binary::Scalar;
use spirula_grammar::{Code, LoopControl};
use spirula_ir::limits::MAX_NESTING;
use spirula_ir::{Exit, Local, Op, Operand, Type, When};

use super::editor::Editor;
use crate::rewrite::Operands;

/// The most iterations, and the most instructions in all of them.
const MAX_ITERATIONS: usize = 1024;
const MAX_UNROLLED: usize = 1 << 16;
/// How many instructions may lie between a loop's parameters and its test, or its next parameters.
const MAX_DEPTH: u32 = 4;
/// How many of a loop's parameters that start as constant integers are followed.
const MAX_COUNTERS: usize = 32;

/// A loop, by positions in the old order.
struct Plan {
    start: usize,
    continuing: usize,
    end: usize,
    /// The first `break` that every iteration passes.
    test: usize,
    /// Whether the body has any `continue` but its last instruction.
    continues_early: bool,
    /// How often the back edge is taken.
    repeats: usize,
}

pub(super) fn run(editor: &mut Editor<'_>) {
    if !editor.body.order.iter().any(|&local| is_asked(editor, local)) {
        return;
    }
    editor.survey();
    let (order, mut position, mut depth) = (editor.take_order(), 0, 0);
    let mut copies = vec![None; editor.body.local_count()];
    while let Some(&local) = order.get(position) {
        let op = editor.body[local].op;
        // A copy may get a switch around it, which nests it one deeper.
        let may_unroll = is_asked(editor, local) && depth < MAX_NESTING / 16;
        if let Some(plan) = may_unroll.then(|| plan(editor, &order, position)).flatten() {
            Copier { editor, order: &order, plan: &plan, copies: &mut copies }.unroll();
            position = plan.end + 1;
            continue;
        }
        depth = depth + usize::from(op.opens_construct()) - usize::from(op == Op::End);
        editor.keep(local);
        position += 1;
    }
}

fn is_asked(editor: &Editor<'_>, local: Local) -> bool {
    let control = |mask: &Operand| mask.literal().is_some_and(|mask| LoopControl(mask).contains(LoopControl::Unroll));
    editor.body[local].op == Op::Loop && editor.body.operands(local).first().is_some_and(control)
}

fn plan(editor: &mut Editor<'_>, order: &[Local], start: usize) -> Option<Plan> {
    let (continuing, end) = (editor.structure.next_marker(start), editor.structure.end(start));
    if !editor.can_afford(MAX_UNROLLED) {
        return None;
    }
    let op = |position: usize| editor.body[order[position]].op;
    let (mut test, mut continues_early, mut open) = (None, false, SmallVec::<[Op; 8]>::new());
    let mut switches = 0;
    for position in start + 1..end {
        match op(position) {
            Op::Loop => return None,
            Op::If | Op::Switch => {
                open.push(op(position));
                switches += usize::from(op(position) == Op::Switch);
            }
            Op::End => switches -= usize::from(open.pop() == Some(Op::Switch)),
            Op::Exit(Exit::Break, When::True | When::False) if open.is_empty() => {
                test = test.or((!continues_early || position > continuing).then_some(position));
            }
            // It would become a `leave`, and that switch would catch it.
            Op::Exit(Exit::Continue, _) if switches > 0 => return None,
            Op::Exit(Exit::Continue, _) => continues_early |= position + 1 != continuing,
            _ => {}
        }
    }
    let repeats = op(end - 1) == Op::Exit(Exit::Repeat, When::Always);
    let continues = continues_early || op(continuing - 1) == Op::Exit(Exit::Continue, When::Always);
    let mut plan =
        Plan { start, continuing, end, test: test.filter(|_| repeats && continues)?, continues_early, repeats: 0 };
    plan.repeats = count(editor, order, &plan)?;
    let operands: usize = order[start..end].iter().map(|&local| editor.body.operands(local).len()).sum();
    let iterations = plan.repeats + 1;
    (iterations * (end - start) <= MAX_UNROLLED && editor.afford(iterations * (end - start + operands))).then_some(plan)
}

/// Runs the loop's counters until its test breaks.
fn count(editor: &mut Editor<'_>, order: &[Local], plan: &Plan) -> Option<usize> {
    let body = &editor.body;
    let (parameters, initial) = (editor.receivers(order, plan.start), body.initial_values(order[plan.start]));
    let mut counter = Counter { editor, values: SmallVec::new(), forwarded: (&[], &[]), steps: 0 };
    if !plan.continues_early {
        counter.forwarded = (editor.receivers(order, plan.continuing), body.operands(order[plan.continuing - 1]));
    }
    let known = parameters.iter().zip(initial).zip(body.operands(order[plan.end - 1]));
    let known = known.filter_map(|((&local, &first), &next)| Some((local, next, counter.value(first, 0)?)));
    counter.values = known.take(MAX_COUNTERS).collect();
    let (condition, sense) = body.as_exit(order[plan.test])?.condition?;
    let mut repeats = 0;
    let found = loop {
        match counter.value(condition, MAX_DEPTH) {
            Some(holds) if (holds.bits() != 0) == sense => break Some(repeats),
            Some(_) if repeats < MAX_ITERATIONS && counter.steps < MAX_UNROLLED => repeats += 1,
            _ => break None,
        }
        let values = counter.values.clone().into_iter();
        counter.values =
            values.filter_map(|(local, next, _)| Some((local, next, counter.value(next, MAX_DEPTH)?))).collect();
    };
    let steps = counter.steps;
    drop(counter);
    let is_affordable = editor.afford(steps);
    found.filter(|_| is_affordable)
}

struct Counter<'e, 'm> {
    editor: &'e Editor<'m>,
    /// Each parameter that is known, what the back edge passes to it, and its present value.
    values: SmallVec<[(Local, Operand, Scalar); 4]>,
    /// The parameters of the continuing region, and what the only `continue` passes to them.
    forwarded: (&'e [Local], &'e [Operand]),
    steps: usize,
}

impl Counter<'_, '_> {
    /// Floats do not count, since a device may round them otherwise.
    fn value(&mut self, operand: Operand, depth: u32) -> Option<Scalar> {
        let (editor, ty) = (self.editor, self.editor.type_of(operand));
        let width = if ty == Type::BOOL { 1 } else { editor.bits(ty).filter(|_| editor.is_integer(ty))?.into() };
        let Some(local) = operand.local() else { return Some(Scalar::new(width, editor.scalar_bits(operand)?)) };
        self.steps += 1;
        if editor.body[local].op == Op::Param {
            self.steps += self.forwarded.0.len() / MAX_COUNTERS;
            if let Some(known) = self.values.iter().find(|known| known.0 == local) {
                return Some(known.2);
            }
            let passed = self.forwarded.1.get(self.forwarded.0.iter().position(|&it| it == local)?)?;
            return self.value(*passed, depth.checked_sub(1)?);
        }
        let operands = editor.body.operands(local).iter().map(|&it| self.value(it, depth.checked_sub(1)?));
        let operands = operands.collect::<Option<SmallVec<[Scalar; 3]>>>()?;
        spirula_binary::evaluate(editor.body[local].op.code(), width, &operands).ok()
    }
}

struct Copier<'a, 'm> {
    editor: &'a mut Editor<'m>,
    order: &'a [Local],
    plan: &'a Plan,
    /// By local, what stands for it in the present iteration.
    copies: &'a mut [Option<Operand>],
}

impl Copier<'_, '_> {
    fn unroll(&mut self) {
        let (&Plan { start, continuing, end, test, repeats, .. }, order) = (self.plan, self.order);
        let mut arguments = Operands::from_slice(self.editor.body.initial_values(order[start]));
        self.editor.emit(order[start], Op::Loop, Type::VOID, &[Operand::Literal(LoopControl::None.0)]);
        for iteration in 0..=repeats {
            let first = self.bind(start, &arguments);
            if iteration == repeats && test < continuing {
                self.copy(first..test);
                break;
            }
            let next = self.body(first);
            if iteration == repeats {
                self.copy(next..test);
                break;
            }
            self.copy(next..end - 1);
            arguments = self.operands(end - 1);
        }
        let results = self.operands(test);
        self.editor.emit(order[test], Op::Exit(Exit::Break, When::Always), Type::VOID, &results[1..]);
        self.editor.keep(order[continuing]);
        self.editor.emit(order[continuing], Code::Unreachable, Type::VOID, &[]);
        self.editor.keep(order[end]);
        self.editor.changed = true;
    }

    /// Copies the body from `first` on, and returns the position of the continuing region's code.
    fn body(&mut self, first: usize) -> usize {
        let (continuing, marker) = (self.plan.continuing, self.order[self.plan.continuing]);
        if !self.plan.continues_early {
            self.copy(first..continuing - 1);
            return self.bind(continuing, &self.operands(continuing - 1));
        }
        let selector = self.editor.splat(Type::U32, 0).into();
        self.editor.emit(marker, Op::Switch, Type::VOID, &[selector, Operand::Literal(0)]);
        self.editor.emit(marker, Op::Default, Type::VOID, &[]);
        self.copy(first..continuing);
        self.editor.emit(marker, Op::End, Type::VOID, &[]);
        let parameters = self.editor.receivers(self.order, continuing);
        for &parameter in parameters {
            let result = self.place_copy(parameter, &[]);
            self.editor.body[result].op = Op::Result;
        }
        continuing + 1 + parameters.len()
    }

    /// Makes values stand for the parameters after a marker, and returns the position after those.
    fn bind(&mut self, marker: usize, values: &[Operand]) -> usize {
        let parameters = self.editor.receivers(self.order, marker);
        for (&parameter, &value) in parameters.iter().zip(values) {
            if self.editor.can_alias(parameter, value) {
                self.copies[parameter.index()] = Some(value);
            } else {
                let copy = self.place_copy(parameter, &[value]);
                self.editor.body[copy].op = Code::CopyObject.into();
            }
        }
        marker + 1 + parameters.len()
    }

    fn operands(&self, position: usize) -> Operands {
        let copy = |&operand: &Operand| operand.local().and_then(|it| self.copies[it.index()]).unwrap_or(operand);
        self.editor.body.operands(self.order[position]).iter().map(copy).collect()
    }

    fn place_copy(&mut self, original: Local, operands: &[Operand]) -> Local {
        let (inst, body) = (self.editor.body[original], &mut self.editor.body);
        let copy = body.append(inst.op, inst.ty, operands, *body.notes(original));
        body[copy].flags = inst.flags;
        self.copies[original.index()] = Some(copy.into());
        copy
    }

    fn copy(&mut self, positions: Range<usize>) {
        for position in positions.filter(|&position| position != self.plan.test) {
            let copy = self.place_copy(self.order[position], &self.operands(position));
            if let Op::Exit(Exit::Continue, when) = self.editor.body[copy].op {
                self.editor.body[copy].op = Op::Exit(Exit::Leave, when);
            }
        }
    }
}
