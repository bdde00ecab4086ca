//! Turns a function's variables into values.
//!
//! Each construct gets a result, and each loop a parameter, for every variable that it stores to; `dead-code` removes
//! those that nothing needs. A variable whose first access is a store that dominates the rest begins there, so a
//! temporary costs the constructs around it nothing. A part is read and written with extractions and insertions.

use std::ops::Range;

use spirula_grammar::{Code, ShaderDebugInfo100};
use spirula_ir::{Exit, Flags, Local, Notes, Op, Operand, Type};

use super::debug;
use super::editor::{Editor, Regions};
use super::memory::{Use, are_in_range, is_guarded_variable, local_variable, use_of};
use crate::rewrite::Operands;

/// The most leaves of a variable that is promoted although parts of it are accessed.
const MAX_LEAVES: u32 = 64;
/// The most cases and exits of a construct that gets results. A phi takes two words for each exit, and has 65,535.
const MAX_EDGES: u32 = 32_000;

struct Variable {
    local: Local,
    ty: Type,
    is_promoted: bool,
    /// The position from which it holds a value.
    home: usize,
    /// The position and region of its first access, if that is a store of the whole and dominates all so far.
    first_store: Option<(usize, u32)>,
    is_accessed: bool,
    /// The position of the latest store.
    stored_at: usize,
    /// Its `DebugDeclare`.
    declaration: Option<Local>,
    value: Operand,
}

struct Promoter<'e, 'm> {
    editor: &'e mut Editor<'m>,
    variables: Vec<Variable>,
    /// By local, the variable that it points into.
    slots: Vec<u32>,
    /// Each construct's start with each variable that it stores to, sorted.
    stores: Vec<(u32, u32)>,
    /// By the position of a construct's start, its part of `stores`.
    ranges: Vec<Range<u32>>,
}

pub(super) fn run(editor: &mut Editor<'_>) {
    if !editor.has(|op| op.code() == Code::Variable) {
        return;
    }
    editor.survey();
    let (slots, ranges) = (vec![u32::MAX; editor.body.local_count()], vec![0..0; editor.body.order.len()]);
    let mut promoter = Promoter { editor, variables: Vec::new(), slots, stores: Vec::new(), ranges };
    let edges = promoter.find_variables();
    if promoter.variables.iter().any(|variable| variable.is_promoted) {
        promoter.find_stores(&edges);
        promoter.rewrite();
    }
}

impl Promoter<'_, '_> {
    #[inline]
    fn slot(&self, pointer: Operand) -> Option<usize> {
        let slot = *self.slots.get(pointer.local()?.index())? as usize;
        self.variables.get(slot)?.is_promoted.then_some(slot)
    }

    /// Also counts, by the position of each construct's start, the places at which it passes or receives values.
    fn find_variables(&mut self) -> Vec<u32> {
        let (mut regions, mut open, mut edges) = (Regions::new(), Vec::new(), vec![3; self.editor.body.order.len()]);
        for position in 0..self.editor.body.order.len() {
            let local = self.editor.body.order[position];
            let op = self.editor.body[local].op;
            regions.step(op);
            match op {
                Op::Core(Code::Variable) => self.declare(local, position),
                Op::If | Op::Switch | Op::Loop => open.push(position),
                Op::End => _ = open.pop(),
                Op::Case | Op::Exit(Exit::Fallthrough, _) => edges[open.last().copied().unwrap_or(0)] += 1,
                Op::Exit(..) => edges[self.editor.structure.construct(position)] += 1,
                _ => {}
            }
            for index in 0..self.editor.body.operands(local).len() {
                if let Some(slot) = self.slot(self.editor.body.operands(local)[index]) {
                    self.note_use(slot, local, index, position, &regions);
                }
            }
        }
        edges
    }

    fn declare(&mut self, local: Local, position: usize) {
        self.slots[local.index()] = self.variables.len() as u32;
        self.variables.push(Variable {
            local,
            ty: self.editor.pointee(self.editor.body[local].ty).unwrap_or(Type::VOID),
            is_promoted: !is_guarded_variable(self.editor, local),
            home: position,
            first_store: None,
            is_accessed: false,
            stored_at: 0,
            declaration: None,
            value: Operand::Literal(0),
        });
    }

    fn note_use(&mut self, slot: usize, user: Local, index: usize, position: usize, regions: &Regions) {
        let (editor, variable) = (&*self.editor, &mut self.variables[slot]);
        let is_whole = editor.body.operands(user)[index] == variable.local.into();
        match use_of(editor.view(), user, index) {
            Use::Store if is_whole && !variable.is_accessed => {
                (variable.first_store, variable.is_accessed) = (Some((position, regions.current)), true);
            }
            Use::Load | Use::Store => {
                variable.first_store = variable.first_store.filter(|first| regions.is_open(first.1));
                variable.is_accessed = true;
            }
            Use::Step if can_follow(editor, variable, user) => self.slots[user.index()] = slot as u32,
            Use::Declare if is_whole && variable.declaration.is_none() => {
                variable.first_store = variable.first_store.filter(|first| regions.is_open(first.1));
                variable.declaration = Some(user);
            }
            _ => variable.is_promoted = false,
        }
    }

    fn find_stores(&mut self, edges: &[u32]) {
        for variable in &mut self.variables {
            variable.home = variable.first_store.map_or(variable.home, |first| first.0);
            let is_opaque = self.editor.facts.traits(self.editor, variable.ty).is_opaque;
            variable.is_promoted &= !is_opaque || variable.first_store.is_some();
        }
        let mut open = Vec::new();
        for position in 0..self.editor.body.order.len() {
            let local = self.editor.body.order[position];
            match self.editor.body[local].op {
                Op::If | Op::Switch | Op::Loop => open.push(position),
                Op::End => _ = open.pop(),
                Op::Core(Code::Store) if let Some(slot) = self.slot(self.editor.body.operands(local)[0]) => {
                    let variable = &mut self.variables[slot];
                    let known = variable.home.max(std::mem::replace(&mut variable.stored_at, position));
                    for &start in open.iter().rev().take_while(|&&start| start > known) {
                        variable.is_promoted = !self.editor.facts.traits(self.editor, variable.ty).is_opaque
                            && edges[start] <= MAX_EDGES
                            && self.editor.afford(edges[start] as usize);
                        if !variable.is_promoted {
                            break;
                        }
                        self.stores.push((start as u32, slot as u32));
                    }
                }
                _ => {}
            }
        }
        self.stores.retain(|&(_, slot)| self.variables[slot as usize].is_promoted);
        self.stores.sort_unstable();
        let mut first = 0;
        for group in self.stores.chunk_by(|a, b| a.0 == b.0) {
            self.ranges[group[0].0 as usize] = first..first + group.len() as u32;
            first += group.len() as u32;
        }
    }

    fn rewrite(&mut self) {
        let order = self.editor.take_order();
        // By the index into `stores`, the value before the construct.
        let mut entry_values = vec![Operand::Literal(0); self.stores.len()];
        let (mut open, mut position) = (Vec::<(usize, bool)>::new(), 0);
        while let Some(&local) = order.get(position) {
            self.editor.update(local);
            let op = self.editor.body[local].op;
            if op.opens_construct() {
                open.push((position, false));
                for index in self.ranges[position].clone().map(|index| index as usize) {
                    entry_values[index] = self.variables[self.stores[index].1 as usize].value;
                }
            }
            match (op, open.last_mut()) {
                (Op::Core(_), _) => self.operation(local),
                (Op::Exit(Exit::Fallthrough, _), Some((start, falls))) => {
                    *falls = true;
                    self.send(local, *start);
                }
                (Op::Exit(..), _) => self.send(local, self.editor.structure.construct(position)),
                (Op::Loop | Op::Else | Op::Case | Op::Default | Op::Continuing | Op::End, Some(top)) => {
                    let (start, is_fallen_into) = (top.0, std::mem::take(&mut top.1));
                    for index in self.ranges[start].clone().map(|index| index as usize) {
                        self.variables[self.stores[index].1 as usize].value = entry_values[index];
                    }
                    if op == Op::Loop || is_fallen_into {
                        self.send(local, start)
                    } else {
                        self.editor.keep(local)
                    }
                    let receivers = self.editor.receivers(&order, position);
                    self.editor.body.order.extend(receivers);
                    position += receivers.len();
                    if is_fallen_into || matches!(op, Op::Loop | Op::Continuing | Op::End) {
                        self.receive(local, start, if op == Op::End { Op::Result } else { Op::Param });
                    }
                    open.pop_if(|_| op == Op::End);
                }
                _ => self.editor.keep(local),
            }
            position += 1;
        }
    }

    /// Places an exit or a marker, which now also passes the values of a construct's variables.
    fn send(&mut self, sender: Local, start: usize) {
        if !self.ranges[start].is_empty() {
            let mut operands = self.editor.operands(sender);
            let slots = self.ranges[start].clone().map(|index| self.stores[index as usize].1);
            operands.extend(slots.map(|slot| self.variables[slot as usize].value));
            self.editor.body.set_operands(sender, &operands);
        }
        self.editor.keep(sender);
    }

    fn receive(&mut self, marker: Local, start: usize, op: Op) {
        for index in self.ranges[start].clone() {
            let (body, variable) = (&mut self.editor.body, &mut self.variables[self.stores[index as usize].1 as usize]);
            let notes = Notes { name: body.notes(variable.local).name, ..body.notes(marker).place() };
            let receiver = body.append(op, variable.ty, &[], notes);
            body[receiver].flags = body[variable.local].flags & Flags::RELAXED_PRECISION;
            variable.value = receiver.into();
        }
        for index in self.ranges[start].clone() {
            self.describe(self.stores[index as usize].1 as usize, marker);
        }
    }

    fn operation(&mut self, local: Local) {
        let (code, operands) = (self.editor.body[local].op.code(), self.editor.body.operands(local));
        let pointer = match code {
            Code::Variable => Some(local.into()),
            Code::ExtInst => operands.get(debug::SUBJECT).copied(),
            _ => operands.first().copied(),
        };
        let (Some(slot), second) = (pointer.and_then(|it| self.slot(it)), operands.get(1).copied()) else {
            return self.editor.keep(local);
        };
        self.editor.changed = true;
        match (code, second) {
            (Code::Variable, _) => {
                self.variables[slot].value = second.unwrap_or_else(|| self.editor.undefined(self.variables[slot].ty));
            }
            (Code::Load, _) => self.load(local, slot),
            (Code::Store, Some(value)) => self.store(local, slot, value),
            (Code::ExtInst, _) if !self.editor.is_undefined(self.variables[slot].value) => self.describe(slot, local),
            _ => {}
        }
    }

    /// The indices from the variable to what an access points to: literals, or one value for a vector.
    fn path(&self, access: Local) -> Operands {
        let (view, mut path) = (self.editor.view(), Operands::new());
        let mut pointer = view.body.operands(access)[0];
        while let Some((_, _, operands)) = view.definition(pointer).filter(|it| it.1.is_access_chain()) {
            let index = |&index: &Operand| view.module.number(index).map_or(index, Operand::Literal);
            path.extend(operands[1..].iter().rev().map(index));
            pointer = operands[0];
        }
        path.reverse();
        path
    }

    fn load(&mut self, load: Local, slot: usize) {
        let (mut operands, variable) = (self.path(load), &self.variables[slot]);
        let flags = self.editor.body[variable.local].flags & Flags::NON_UNIFORM;
        self.editor.body[load].flags |= flags;
        let code = match operands.first() {
            None => return self.editor.substitute(load, variable.value),
            Some(Operand::Literal(_)) => Code::CompositeExtract,
            Some(_) => Code::VectorExtractDynamic,
        };
        operands.insert(0, variable.value);
        self.editor.body.replace(load, code, &operands);
        self.editor.keep(load);
    }

    fn store(&mut self, store: Local, slot: usize, value: Operand) {
        let (mut path, variable) = (self.path(store), &mut self.variables[slot]);
        variable.value = match path.first() {
            None => value,
            Some(Operand::Literal(_)) => {
                path.insert_from_slice(0, &[value, variable.value]);
                self.editor.emit(store, Code::CompositeInsert, variable.ty, &path)
            }
            Some(&index) => {
                self.editor.emit(store, Code::VectorInsertDynamic, variable.ty, &[variable.value, value, index])
            }
        };
        self.describe(slot, store);
    }

    /// Tells a debugger the variable's present value.
    #[inline]
    fn describe(&mut self, slot: usize, origin: Local) {
        let Variable { declaration: Some(declaration), value, .. } = self.variables[slot] else { return };
        let mut operands = self.editor.operands(declaration);
        (operands[debug::NUMBER], operands[debug::SUBJECT]) =
            (Operand::Literal(ShaderDebugInfo100::DebugValue.0), value);
        // Indices that are values may not be visible here.
        if operands[debug::SUBJECT + 1..].iter().all(|operand| operand.local().is_none()) {
            self.editor.emit(origin, Code::ExtInst, Type::VOID, &operands);
        }
    }
}

/// Whether a chain's indices are constants within range, or else one index into a variable that is a vector.
fn can_follow(editor: &Editor<'_>, variable: &Variable, chain: Local) -> bool {
    let Some((&base, indices)) = editor.body.operands(chain).split_first() else { return false };
    let traits = editor.facts.traits(editor, variable.ty);
    let is_dynamic = |index| editor.scalar_bits(index).is_none() && editor.lanes(variable.ty) > 1;
    traits.leaves <= MAX_LEAVES
        && !traits.is_opaque
        && local_variable(editor.view(), chain.into()).is_some()
        && (matches!(*indices, [index] if is_dynamic(index)) || are_in_range(editor, base, indices))
}
