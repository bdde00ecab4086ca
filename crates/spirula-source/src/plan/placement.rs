//! Decides which values are folded into their uses.
//!
//! Folding moves an instruction to where its user is evaluated, so it obeys the effects table. Walking backward, every
//! use has been seen by the time its value comes up, and so has every write that the value would have to pass.

use smallvec::SmallVec;
use spirula_grammar::{Code, GlslStd450 as G};
use spirula_ir::limits::MAX_TYPE_DEPTH;
use spirula_ir::spare::renew;
use spirula_ir::{Body, Effects, Error, Exit, Flags, Local, Op, OpSet, Operand, Symbol, Type, View};

use super::survey::Root;
use super::{Dialect, Home, Info, Marks, Plan, is_reference};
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

/// Where the constructs around the current instruction end, outermost first.
#[derive(Default)]
pub(super) struct Ends {
    loops: Vec<u32>,
    regions: Vec<u32>,
}

/// Whether it is one of the common operations that no [`Dialect`] has anything to say about, and that evaluate all
/// of their operands.
#[inline(always)]
fn is_plain(op: Op) -> bool {
    static PLAIN: OpSet =
        OpSet::codes(&[Code::Load, Code::Store, Code::AccessChain, Code::SampledImage, Code::Transpose])
            .with_range(Code::VectorShuffle, Code::CompositeExtract)
            .with_range(Code::ConvertFToU, Code::Dot)
            .with_range(Code::IEqual, Code::BitCount);
    match op {
        Op::Std(op) => {
            !matches!(op.get(), G::Modf | G::ModfStruct | G::Frexp | G::FrexpStruct) && op.get() <= G::FindUMsb
        }
        _ => PLAIN.has_common(op.code()),
    }
}

impl Plan {
    pub(super) fn place<D: Dialect>(&mut self, view: View<'_>) -> Result<(), Error> {
        let body = view.body;
        self.next_writes.reset(body.local_count(), view.module.globals.len());
        self.ends.loops.clear();
        self.ends.regions.clear();
        renew(&mut self.standing, body.order.len());
        self.has_loop_parameters = false;
        for (position, &local) in body.order.iter().enumerate().rev() {
            let op = body[local].op;
            debug_assert!(!is_plain(op) || !D::needs_statement(op) && (0..4).all(|operand| !D::repeats(op, operand)));
            if !(is_plain(op) && self.place_usual(view, local, position as u32)) {
                self.place_other::<D>(view, local, position)?;
            }
        }
        Ok(())
    }

    /// A short cut for a store, for what is unused, and for a value that plainly folds into its one use. Returns whether
    /// the [plain](is_plain) operation is one of those.
    #[inline(always)]
    fn place_usual(&mut self, view: View<'_>, local: Local, position: u32) -> bool {
        let (inst, info, next) = (&view.body[local], &mut self.infos[local.index()], &mut self.next_writes);
        let &mut Info { effects, uses, marks, last, depth, .. } = info;
        let usage = if uses == 1 {
            let limit = if effects.is_empty() { next.control } else { next.control.min(next.any) };
            let is_bare = view.body.notes(local).name == Symbol::EMPTY && inst.flags.is_empty();
            if last > limit
                || depth > MAX_DEPTH
                || !is_bare
                || effects.contains(Effects::WRITES)
                || marks.intersects(Marks::REPEATED | Marks::GUARDS)
            {
                return false;
            }
            (info.home, info.marks) = (Home::Inline, marks | Marks::SINGLE);
            next.access = if effects.is_empty() { next.access } else { position };
            Use { position: last, marks: marks & Marks::CONDITIONAL, depth: depth + 1 }
        } else if inst.op.code() == Code::Store {
            (info.home, next.access) = (Home::Discarded, position);
            self.standing.push(position);
            let usage = Use { position, marks: Marks::empty(), depth: 0 };
            view.body.operands(local).iter().for_each(|&operand| self.note_use(operand, usage));
            self.record_store(view.body, local, position);
            return true;
        } else {
            return uses == 0 && !effects.contains(Effects::WRITES);
        };
        view.body.operands(local).iter().for_each(|&operand| self.note_use(operand, usage));
        true
    }

    #[inline(never)]
    fn place_other<D: Dialect>(&mut self, view: View<'_>, local: Local, position: usize) -> Result<(), Error> {
        let (body, here) = (view.body, Use { position: position as u32, marks: Marks::empty(), depth: 0 });
        let op = body[local].op;
        match op {
            Op::Core(Code::Variable) | Op::Result | Op::Param => {
                if self.info(local).uses > 0 {
                    self.info(local).home = Home::Variable(local);
                    self.standing.push(here.position);
                }
                body.operands(local).iter().for_each(|&initializer| self.note_use(initializer, here));
                return Ok(());
            }
            Op::Core(_) | Op::Std(_) => return self.place_operation::<D>(view, local, here.position),
            Op::End if body[body.order[self.structure.construct(position)]].op == Op::Loop => {
                self.ends.loops.push(here.position)
            }
            Op::Exit(exit, _) => self.place_exit(view, local, exit, here),
            Op::Loop | Op::Case | Op::Default => {
                if op == Op::Loop {
                    self.ends.loops.pop();
                }
                for (&receiver, &value) in body.receivers(position).iter().zip(body.initial_values(local)) {
                    // A back edge assigns to a loop's parameter even if nothing reads it.
                    if op == Op::Loop {
                        self.info(receiver).home = Home::Variable(receiver);
                        self.has_loop_parameters = true;
                    }
                    if self.home(receiver) != Home::Unused {
                        self.note_use(value, here);
                    }
                }
            }
            _ => body.operands(local).iter().for_each(|&operand| self.note_use(operand, here)),
        }
        if op.opens_construct() || op.separates_regions() {
            self.ends.regions.pop();
        }
        if op.separates_regions() || op == Op::End {
            self.ends.regions.push(here.position);
        }
        self.next_writes.control = here.position;
        self.standing.push(here.position);
        Ok(())
    }

    fn place_exit(&mut self, view: View<'_>, local: Local, exit: Exit, here: Use) {
        let Some(parts) = view.body.as_exit(local) else { return };
        let mut passing = Use { marks: Marks::PASSED, ..here };
        if let Some((condition, _)) = parts.condition {
            self.note_use(condition, here);
            passing.marks |= Marks::CONDITIONAL;
        }
        let receivers = view.body.receivers(self.structure.destination(here.position as usize, exit));
        for (&receiver, &argument) in receivers.iter().zip(parts.arguments) {
            if exit == Exit::Repeat || self.home(receiver) != Home::Unused {
                self.note_use(argument, passing);
            }
        }
    }

    #[inline(always)]
    fn place_operation<D: Dialect>(&mut self, view: View<'_>, local: Local, position: u32) -> Result<(), Error> {
        let (inst, notes, info) = (&view.body[local], view.body.notes(local), &self.infos[local.index()]);
        let &Info { effects, uses, marks, last, depth, .. } = info;
        let must_run = effects.intersects(Effects::WRITES | Effects::TERMINATES);
        let is_single = (uses == 1) & !marks.contains(Marks::REPEATED) & (last <= self.next_writes.control);
        let home = match uses {
            0 if !must_run => return Ok(()),
            0 if !D::needs_statement(inst.op) => Home::Discarded,
            _ if depth > MAX_REFERENCE_DEPTH => return Err(too_deep().at(notes.offset)),
            1.. if self.can_fold::<D>(view, local, is_single) => Home::Inline,
            _ => Home::Variable(local),
        };
        let info = self.info(local);
        info.home = home;
        info.marks |= if is_single { Marks::SINGLE } else { Marks::empty() };

        let mut usage = Use { position, marks: Marks::empty(), depth: 0 };
        if home == Home::Inline {
            // Nothing is accessed between a folded write and its use, so its operands need only last until here.
            usage.position = if must_run { position } else { last };
            usage.marks = marks & (Marks::REPEATED | Marks::CONDITIONAL);
            usage.marks |= if uses > 1 { Marks::REPEATED } else { Marks::empty() };
            usage.depth = depth + 1;
        } else {
            self.standing.push(position);
        }
        let operands = view.body.operands(local);
        let short_circuits = matches!(inst.op.code(), Code::Select | Code::LogicalAnd | Code::LogicalOr)
            && view.type_of(operands[0]) == Type::BOOL;
        let later = if short_circuits { Marks::CONDITIONAL } else { Marks::empty() };
        for (index, &operand) in operands.iter().enumerate() {
            let repeated = if D::repeats(inst.op, index) { Marks::REPEATED } else { Marks::empty() };
            self.note_use(operand, Use { marks: usage.marks | repeated, ..usage });
            usage.marks |= later;
        }
        self.next_writes.access = if effects.is_empty() { self.next_writes.access } else { position };
        if must_run {
            self.record_effects(view.body, local, position);
        }
        Ok(())
    }

    #[inline(always)]
    fn note_use(&mut self, operand: Operand, usage: Use) {
        let Some(local) = operand.local() else { return };
        let info = &mut self.infos[local.index()];
        // A use in a loop that the value is outside of lasts until that loop ends.
        let loop_end = self.ends.loops.get(usize::from(info.loop_depth)).copied().unwrap_or(0);
        info.last = info.last.max(usage.position).max(loop_end);
        info.uses += 1;
        info.marks = (info.marks - Marks::SUNK) | usage.marks;
        info.depth = info.depth.max(usage.depth);
    }

    #[inline(never)]
    fn can_fold<D: Dialect>(&self, view: View<'_>, local: Local, is_single: bool) -> bool {
        let (inst, info, next) = (view.body[local], &self.infos[local.index()], &self.next_writes);
        if info.marks.contains(Marks::GUARDED) || is_reference(view.module, view.body, local) {
            return true;
        }
        let is_cheap = match inst.op.code() {
            Code::Load => info.marks.contains(Marks::FIXED),
            Code::CompositeExtract | Code::VectorShuffle => true,
            _ => false,
        };
        let name = view.body.notes(local).name;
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
                let roots = self.local_roots(view.body, local, false);
                roots.into_iter().fold(outside, |limit, root| limit.min(next.of(Root::Local(root))))
            }
        };
        info.last <= limit
    }

    #[inline(always)]
    fn record_store(&mut self, body: &Body, local: Local, position: u32) {
        let pointer = body.operands(local)[0];
        self.next_writes.any = position;
        self.next_writes.record(self.root(body, pointer), position);
        // It declares the variable if its region holds all later uses, and until an earlier use is found.
        if let Some(variable) = pointer.local().filter(|&it| body[it].op.code() == Code::Variable)
            && self.ends.regions.last().is_none_or(|&end| self.infos[variable.index()].last <= end)
        {
            self.info(variable).marks |= Marks::SUNK;
        }
    }

    /// Of anything but a store.
    fn record_effects(&mut self, body: &Body, local: Local, position: u32) {
        let effects = self.infos[local.index()].effects;
        if effects.contains(Effects::TERMINATES) {
            self.next_writes.control = position;
        }
        if !effects.contains(Effects::WRITES) {
            return;
        }
        self.next_writes.any = position;
        if body[local].op.code() == Code::ImageWrite {
            return self.next_writes.record(Root::Shared, position);
        }
        for root in self.local_roots(body, local, true) {
            self.next_writes.record(Root::Local(root), position);
        }
        if self.outward_effects(body, local).contains(Effects::WRITES) {
            (self.next_writes.everything, self.next_writes.outside) = (position, position);
        }
    }
}

#[cold]
fn too_deep() -> Error {
    Error::limit(format!("a pointer or handle takes more than {MAX_REFERENCE_DEPTH} steps to compute"))
}
