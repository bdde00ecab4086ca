//! Decides which values are folded into their uses.
//!
//! Folding moves an instruction to where its user is evaluated, so it obeys the effects table. Walking backward, every
//! use has been seen by the time its value comes up, and so has every write that the value would have to pass.

use smallvec::SmallVec;
use spirula_grammar::Code;
use spirula_ir::limits::MAX_TYPE_DEPTH;
use spirula_ir::{Effects, Error, Exit, Flags, Local, Op, Operand, Symbol, Type, View};

use super::survey::Root;
use super::{Dialect, Home, Marks, Plan, is_reference};
use crate::names::is_meaningful;

/// How deep expressions nest. This keeps lines readable and the printer's recursion short.
const MAX_DEPTH: u16 = 14;

/// How deep they nest where no variable can break them up: an access chain for each level of the deepest type.
const MAX_REFERENCE_DEPTH: u16 = MAX_TYPE_DEPTH + 64;

/// The position of the next write to each piece of memory, and of other things that stop a value from moving on.
#[derive(Default)]
pub(super) struct NextWrites {
    locals: Vec<u32>,
    /// With the serial number of the function that the entry is for, so that none has to be cleared.
    globals: SmallVec<[(u32, u32); 32]>,
    serial: u32,
    shared: u32,
    /// A write that may change everything outside the function.
    everything: u32,
    /// A write to anything outside the function.
    outside: u32,
    any: u32,
    /// A read or a write.
    access: u32,
    control: u32,
}

impl NextWrites {
    pub(super) fn forget(&mut self) {
        self.globals.clear();
        self.serial = 0;
    }

    fn reset(&mut self, locals: usize, globals: usize) {
        self.locals.clear();
        self.locals.resize(locals, u32::MAX);
        self.globals.resize(globals, (0, 0));
        self.serial += 1;
        [self.shared, self.everything, self.outside, self.any, self.access, self.control] = [u32::MAX; 6];
    }

    #[inline]
    fn of(&self, root: Root) -> u32 {
        match root {
            Root::ReadOnly => u32::MAX,
            Root::Local(local) => self.locals[local.index()],
            Root::Global(global) => match self.globals[global.index()] {
                (serial, position) if serial == self.serial => position.min(self.everything),
                _ => self.everything,
            },
            Root::Shared | Root::Volatile => self.shared.min(self.everything),
        }
    }

    #[inline]
    fn record(&mut self, root: Root, position: u32) {
        match root {
            Root::Local(local) => return self.locals[local.index()] = position,
            Root::Global(global) => self.globals[global.index()] = (self.serial, position),
            _ => self.shared = position,
        }
        self.outside = position;
    }
}

/// How an instruction's operands are evaluated.
#[derive(Clone, Copy)]
struct Use {
    position: u32,
    marks: Marks,
    depth: u16,
}

/// The positions at which the loops around the current instruction end, outermost first.
type LoopEnds = [u32];

impl Plan {
    pub(super) fn place<D: Dialect>(&mut self, view: View<'_>) -> Result<(), Error> {
        let body = view.body;
        self.infos.iter_mut().for_each(|info| (info.uses, info.last) = (0, 0));
        self.next_writes.reset(body.local_count(), view.module.globals.len());
        let mut loops = Vec::new();
        self.has_loop_parameters = false;
        for (position, &local) in body.order.iter().enumerate().rev() {
            let (op, here) = (body[local].op, Use { position: position as u32, marks: Marks::empty(), depth: 0 });
            match op {
                Op::Core(Code::Variable) | Op::Result | Op::Param => {
                    let is_used = self.infos[local.index()].uses > 0;
                    self.info(local).home = if is_used { Home::Variable(local) } else { Home::Unused };
                    body.operands(local)
                        .iter()
                        .for_each(|&initializer| self.note_use(view, initializer, here, here, &loops));
                    continue;
                }
                Op::Core(_) | Op::Std(_) => {
                    if self.info(local).depth > MAX_REFERENCE_DEPTH {
                        let message =
                            format!("a pointer or handle takes more than {MAX_REFERENCE_DEPTH} steps to compute");
                        return Err(Error::limit(message).at(body.notes(local).offset));
                    }
                    self.place_operation::<D>(view, local, here, &loops);
                    continue;
                }
                Op::End if body[body.order[self.structure.construct(position)]].op == Op::Loop => {
                    loops.push(here.position)
                }
                Op::Exit(exit, _) => self.place_exit(view, local, exit, here, &loops),
                Op::Loop | Op::Case | Op::Default => {
                    if op == Op::Loop {
                        loops.pop();
                    }
                    for (&receiver, &value) in body.receivers(position).iter().zip(body.initial_values(local)) {
                        // A back edge assigns to a loop's parameter even if nothing reads it.
                        if op == Op::Loop {
                            self.info(receiver).home = Home::Variable(receiver);
                            self.has_loop_parameters = true;
                        }
                        if self.home(receiver) != Home::Unused {
                            self.note_use(view, value, here, here, &loops);
                        }
                    }
                }
                _ => body.operands(local).iter().for_each(|&operand| self.note_use(view, operand, here, here, &loops)),
            }
            self.next_writes.control = here.position;
        }
        Ok(())
    }

    fn place_exit(&mut self, view: View<'_>, local: Local, exit: Exit, here: Use, loops: &LoopEnds) {
        let Some(parts) = view.body.as_exit(local) else { return };
        let mut passing = Use { marks: Marks::PASSED, ..here };
        if let Some((condition, _)) = parts.condition {
            self.note_use(view, condition, here, here, loops);
            passing.marks |= Marks::CONDITIONAL;
        }
        let receivers = view.body.receivers(self.structure.destination(here.position as usize, exit));
        for (&receiver, &argument) in receivers.iter().zip(parts.arguments) {
            if exit == Exit::Repeat || self.home(receiver) != Home::Unused {
                self.note_use(view, argument, passing, here, loops);
            }
        }
    }

    #[inline]
    fn place_operation<D: Dialect>(&mut self, view: View<'_>, local: Local, here: Use, loops: &LoopEnds) {
        let (inst, info) = (view.body[local], self.infos[local.index()]);
        let must_run = info.effects.intersects(Effects::WRITES | Effects::TERMINATES);
        if info.uses == 0 && !must_run {
            return;
        }
        let is_single =
            info.uses == 1 && !info.marks.contains(Marks::REPEATED) && info.last <= self.next_writes.control;
        let home = match info.uses {
            0 if !D::needs_statement(inst.op) => Home::Discarded,
            1.. if self.can_fold::<D>(view, local, is_single) => Home::Inline,
            _ => Home::Variable(local),
        };
        self.info(local).home = home;
        self.info(local).marks.set(Marks::SINGLE, is_single);

        let mut evaluated = here;
        if home == Home::Inline {
            // Nothing is accessed between a folded write and its use, so its operands need only last until here.
            evaluated.position = if must_run { here.position } else { info.last };
            evaluated.marks = info.marks & (Marks::REPEATED | Marks::CONDITIONAL);
            evaluated.marks.set(Marks::REPEATED, info.uses > 1 || info.marks.contains(Marks::REPEATED));
            evaluated.depth = info.depth + 1;
        }
        let operands = view.body.operands(local);
        let short_circuits = matches!(inst.op.code(), Code::Select | Code::LogicalAnd | Code::LogicalOr)
            && view.type_of(operands[0]) == Type::BOOL;
        for (index, &operand) in operands.iter().enumerate() {
            if operand.local().is_none() {
                continue;
            }
            let mut usage = evaluated;
            usage.marks |= if short_circuits && index > 0 { Marks::CONDITIONAL } else { Marks::empty() };
            usage.marks |= if D::repeats(inst.op, index) { Marks::REPEATED } else { Marks::empty() };
            self.note_use(view, operand, usage, here, loops);
        }
        if !info.effects.is_empty() {
            self.record_effects(view, local, here.position);
        }
    }

    #[inline(always)]
    fn note_use(&mut self, view: View<'_>, operand: Operand, usage: Use, user: Use, loops: &LoopEnds) {
        let Some(local) = operand.local() else { return };
        let info = self.info(local);
        info.last = info.last.max(usage.position);
        // A use in a loop that the value is outside of lasts until that loop ends.
        if let Some(&end) = loops.get(usize::from(info.loop_depth))
            && view.body[local].op.code() != Code::Variable
        {
            info.last = info.last.max(end);
        }
        info.first = user.position;
        info.uses += 1;
        info.marks |= usage.marks;
        info.depth = info.depth.max(usage.depth);
    }

    #[inline]
    fn can_fold<D: Dialect>(&self, view: View<'_>, local: Local, is_single: bool) -> bool {
        let (inst, info, next) = (view.body[local], &self.infos[local.index()], &self.next_writes);
        let name = view.body.notes(local).name;
        // Most are plain arithmetic with one use, and one test says so.
        let is_plain = is_single & info.effects.is_empty() & (name == Symbol::EMPTY) & inst.flags.is_empty();
        if is_plain & (info.depth <= MAX_DEPTH) & !info.marks.contains(Marks::GUARDS) && !D::needs_statement(inst.op) {
            return true;
        }
        if info.marks.contains(Marks::GUARDED) || is_reference(view.module, view.body, local) {
            return true;
        }
        let is_cheap = match inst.op.code() {
            Code::Load => info.marks.contains(Marks::FIXED),
            Code::CompositeExtract | Code::VectorShuffle => true,
            _ => false,
        };
        let is_named = name != Symbol::EMPTY && is_meaningful(view.module.string(name).as_bytes());
        let wants_variable = is_named && !(is_single && info.marks.contains(Marks::PASSED))
            || inst.flags.contains(Flags::NO_CONTRACTION);
        if !(is_single || is_cheap) || wants_variable || info.depth > MAX_DEPTH || D::needs_statement(inst.op) {
            return false;
        }
        let is_unconditional = !info.marks.contains(Marks::CONDITIONAL);
        let limit = match info.effects {
            _ if info.marks.contains(Marks::GUARDS) => next.any,
            effects if effects.is_empty() => return true,
            effects if effects.contains(Effects::TERMINATES) => return false,
            effects if effects.intersects(Effects::WRITES | Effects::CONVERGENT) && !is_unconditional => return false,
            effects if effects.contains(Effects::WRITES) => next.access,
            _ if inst.op.code() == Code::Load => next.of(info.root),
            _ => {
                let outside = if inst.op.code() == Code::FunctionCall { next.outside } else { next.of(Root::Shared) };
                let roots = self.local_roots(view.module, view.body, local, false);
                roots.into_iter().fold(outside, |limit, root| limit.min(next.of(Root::Local(root))))
            }
        };
        info.last <= limit
    }

    #[inline]
    fn record_effects(&mut self, view: View<'_>, local: Local, position: u32) {
        let (View { module, body }, effects) = (view, self.infos[local.index()].effects);
        self.next_writes.access = position;
        if effects.contains(Effects::TERMINATES) {
            self.next_writes.control = position;
        }
        if !effects.contains(Effects::WRITES) {
            return;
        }
        self.next_writes.any = position;
        match body[local].op.code() {
            Code::Store => self.next_writes.record(self.root(module, body, body.operands(local)[0]), position),
            Code::ImageWrite => self.next_writes.record(Root::Shared, position),
            _ => {
                for root in self.local_roots(module, body, local, true) {
                    self.next_writes.record(Root::Local(root), position);
                }
                if self.outward_effects(module, body, local).contains(Effects::WRITES) {
                    (self.next_writes.everything, self.next_writes.outside) = (position, position);
                }
            }
        }
    }
}
