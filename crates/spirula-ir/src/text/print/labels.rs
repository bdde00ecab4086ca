//! Decides what is declared and what is written in place, and gives each declaration a label of its own.

use std::collections::HashMap;

use crate::text::has_identity;
use crate::{Constant, ConstantKind, Decorations, Module, Numbering, Operand, Symbol, TypeKind};

/// The most types and constants in something that is written in place. It also bounds the printer's recursion.
const MAX_INLINE_WEIGHT: u32 = 12;

/// Whether a string is repeated at each use, rather than declared once.
pub(super) fn is_short(text: &str) -> bool {
    text.len() <= 100
}

pub(super) fn is_interned(module: &Module, constant: Constant) -> bool {
    let data = &module.constants[constant];
    module.constant_index.holds((data.ty, data.kind), constant.0)
}

/// A name and the count of those that had it before, or no name and a number.
#[derive(Clone, Copy)]
pub(super) struct Label {
    pub(super) name: Symbol,
    pub(super) number: usize,
}

/// Hands out the labels of one name space.
#[derive(Default)]
pub(super) struct Namer<'a> {
    uses: HashMap<&'a str, usize>,
    last_number: usize,
}

impl<'a> Namer<'a> {
    pub(super) fn label(&mut self, module: &'a Module, name: Symbol) -> Label {
        let text = module.string(name);
        if text.is_empty() || !is_short(text) {
            self.last_number += 1;
            return Label { name: Symbol::EMPTY, number: self.last_number };
        }
        Label { name, number: *self.uses.entry(text).and_modify(|uses| *uses += 1).or_default() }
    }
}

#[derive(Clone, Copy, Default)]
struct Slot {
    label: Option<Label>,
    /// How many types and constants its spelling holds; zero if it is declared.
    weight: u32,
    is_used: bool,
}

pub(super) struct Labels {
    /// The types, constants and globals that get a declaration, in order. Only a forward pointer has no label.
    pub(super) declared: Vec<Operand>,
    /// The highest number that follows an `@`.
    pub(super) last_number: usize,
    slots: Vec<Slot>,
    numbering: Numbering,
}

impl Labels {
    pub(super) fn new(module: &Module) -> Self {
        let numbering = Numbering::new(module);
        let slots = vec![Slot::default(); numbering.count()];
        let mut labels = Self { declared: Vec::new(), last_number: 0, slots, numbering };
        let roots = labels.weigh(module);
        labels.mark_used(module, roots);
        labels.assign(module);
        labels
    }

    pub(super) fn get(&self, operand: Operand) -> Option<Label> {
        self.slots[self.numbering.index(operand)?].label
    }

    /// Weighs what could be written in place, and returns the rest, which is printed even if unused.
    fn weigh(&mut self, module: &Module) -> Vec<Operand> {
        let mut roots = Vec::new();
        for &declaration in module.declarations() {
            if is_always_declared(module, declaration) {
                roots.push(declaration);
                continue;
            }
            let mut weight = 1u32;
            match declaration.constant().map(|constant| module.constants[constant].kind) {
                Some(ConstantKind::Scalar(_)) => {}
                Some(ConstantKind::Operation(..)) => continue,
                _ => for_each_reference(module, declaration, |part| {
                    weight = weight
                        .saturating_add(self.numbering.index(part).map_or(1, |index| self.slots[index].weight.max(1)));
                }),
            }
            if let Some(index) = self.numbering.index(declaration).filter(|_| weight <= MAX_INLINE_WEIGHT) {
                self.slots[index].weight = weight;
            }
        }
        roots
    }

    fn mark_used(&mut self, module: &Module, roots: Vec<Operand>) {
        let mut pending = Vec::new();
        let preamble = module.preamble.iter().flat_map(|&(_, operands)| module.list(operands)).copied();
        for root in roots.into_iter().chain(preamble).chain(module.functions.keys().map(Operand::Function)) {
            self.mark(root, &mut pending);
        }
        while let Some(operand) = pending.pop() {
            for_each_reference(module, operand, |part| self.mark(part, &mut pending));
        }
    }

    fn mark(&mut self, operand: Operand, pending: &mut Vec<Operand>) {
        if self.numbering.index(operand).is_some_and(|index| !std::mem::replace(&mut self.slots[index].is_used, true)) {
            pending.push(operand);
        }
    }

    /// Whether it is a pointer to a struct that has no label yet. Such a pointer ends every walk over types, in
    /// validators too, so it has to keep its place.
    fn points_forward(&self, module: &Module, operand: Operand) -> bool {
        let Operand::Type(ty) = operand else { return false };
        module.pointee(ty).is_some_and(|to| module.as_struct(to).is_some() && self.get(Operand::Type(to)).is_none())
    }

    fn assign(&mut self, module: &Module) {
        let (mut types, mut values) = (Namer::default(), Namer::default());
        for operand in module.declarations().iter().copied().chain(module.functions.keys().map(Operand::Function)) {
            let points_forward = self.points_forward(module, operand);
            let Some(slot) = self.numbering.index(operand).map(|index| &mut self.slots[index]) else { continue };
            if !slot.is_used || slot.weight != 0 {
                self.declared.extend((slot.is_used && points_forward).then_some(operand));
                continue;
            }
            slot.label = Some(match operand {
                Operand::Type(ty) => types.label(module, module.as_struct(ty).map_or(Symbol::EMPTY, |it| it.name)),
                Operand::Constant(constant) => values.label(module, module.constants[constant].name),
                Operand::Global(global) => values.label(module, module.globals[global].name),
                Operand::Function(function) => values.label(module, module.functions[function].name),
                _ => continue,
            });
            if !matches!(operand, Operand::Function(_)) {
                self.declared.push(operand);
            }
        }
        self.last_number = values.last_number;
    }
}

fn is_always_declared(module: &Module, declaration: Operand) -> bool {
    match declaration {
        Operand::Type(ty) => matches!(module.kind(ty), TypeKind::Struct(_)),
        Operand::Constant(constant) => {
            let data = &module.constants[constant];
            data.name != Symbol::EMPTY || has_identity(data.kind, data.decorations) || !is_interned(module, constant)
        }
        _ => true,
    }
}

/// Calls `visit` with everything that the definition of `operand` mentions.
fn for_each_reference(module: &Module, operand: Operand, mut visit: impl FnMut(Operand)) {
    let decorations =
        |list: Decorations| module.decorations(list).iter().flat_map(|it| module.list(it.operands)).copied();
    match operand {
        Operand::Type(ty) => {
            match module.kind(ty) {
                TypeKind::Extension { operands, .. } => module.list(operands).iter().copied().for_each(&mut visit),
                kind => module.for_each_part(kind, &mut visit),
            }
            let members = module.members(ty).iter().map(|member| member.decorations);
            members.chain(module.as_struct(ty).map(|it| it.decorations)).flat_map(decorations).for_each(visit);
        }
        Operand::Constant(constant) => {
            let data = &module.constants[constant];
            visit(Operand::Type(data.ty));
            module.list(data.kind.operands()).iter().copied().chain(decorations(data.decorations)).for_each(visit);
        }
        Operand::Global(global) => {
            let data = &module.globals[global];
            let types = [data.ty].into_iter().chain(data.untyped_contents).map(Operand::Type);
            types.chain(data.initializer).chain(decorations(data.decorations)).for_each(visit);
        }
        Operand::Function(function) => {
            let function = &module.functions[function];
            visit(Operand::Type(function.result));
            let modes = function.modes.iter().flat_map(|&(_, operands)| module.list(operands)).copied();
            modes.chain(decorations(function.decorations)).for_each(&mut visit);
            let body = &function.body;
            for &local in &body.order {
                visit(Operand::Type(body[local].ty));
                let operands = body.operands(local).iter().copied();
                operands.chain(decorations(body.notes(local).decorations)).for_each(&mut visit);
            }
        }
        _ => {}
    }
}
