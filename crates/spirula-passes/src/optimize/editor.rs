//! A function's body in the middle of an optimizing pass.

use std::ops::{Deref, DerefMut};

use spirula_grammar::Code;
use spirula_ir::limits::{BASE_GROWTH, GROWTH_PER_WORD};
use spirula_ir::{Body, ConstantKind, Decorations, Flags, Local, Module, Op, Operand, Structure, Type, View};

use super::Goal;
use super::facts::Facts;
use crate::rewrite::Operands;

/// A pass [takes](Self::take_order) the order, [updates](Self::update) each instruction in turn, and
/// [keeps](Self::keep) or replaces it. It dereferences to the module.
pub(super) struct Editor<'m> {
    pub(super) module: &'m mut Module,
    pub(super) facts: Facts,
    pub(super) goal: Goal,
    pub(super) body: Body,
    /// Up to date only for a pass that has [asked](Self::survey).
    pub(super) structure: Structure,
    /// Whether the pass did something that may give another pass more to do.
    pub(super) changed: bool,
    /// How many more instructions and operands the passes may add to the module.
    budget: usize,
    aliases: Vec<Option<Operand>>,
}

impl<'m> Editor<'m> {
    pub(super) fn new(module: &'m mut Module, goal: Goal) -> Self {
        Self {
            facts: Facts::new(module),
            budget: module.size() * GROWTH_PER_WORD + BASE_GROWTH / 2,
            module,
            goal,
            body: Body::default(),
            structure: Structure::default(),
            changed: false,
            aliases: Vec::new(),
        }
    }

    pub(super) fn can_afford(&self, amount: usize) -> bool {
        amount <= self.budget
    }

    /// Takes `amount` from the budget, if that much is left.
    pub(super) fn afford(&mut self, amount: usize) -> bool {
        self.budget.checked_sub(amount).map(|rest| self.budget = rest).is_some()
    }

    #[inline]
    pub(super) fn view(&self) -> View<'_> {
        View { module: self.module, body: &self.body }
    }

    #[inline]
    pub(super) fn type_of(&self, operand: Operand) -> Type {
        self.view().type_of(operand)
    }

    /// A copy of an instruction's operands, which stays valid while emitting.
    pub(super) fn operands(&self, local: Local) -> Operands {
        Operands::from_slice(self.body.operands(local))
    }

    /// Whether any instruction's operation passes the test.
    #[inline]
    pub(super) fn has(&self, test: impl Fn(Op) -> bool) -> bool {
        self.body.order.iter().any(|&local| test(self.body[local].op))
    }

    /// Links the markers and exits of the present order.
    pub(super) fn survey(&mut self) {
        self.structure.compute(&self.body);
    }

    /// The `Param`s or `Result`s after the marker at this position of `order`.
    pub(super) fn receivers<'o>(&self, order: &'o [Local], marker: usize) -> &'o [Local] {
        let rest = &order[marker + 1..];
        &rest[..rest.iter().take_while(|&&local| matches!(self.body[local].op, Op::Param | Op::Result)).count()]
    }

    /// Starts a new order, and returns the old one.
    pub(super) fn take_order(&mut self) -> Vec<Local> {
        self.aliases.clear();
        let new = Vec::with_capacity(self.body.order.len());
        std::mem::replace(&mut self.body.order, new)
    }

    /// Puts what has replaced them in the place of an instruction's operands.
    #[inline]
    pub(super) fn update(&mut self, local: Local) {
        if !self.aliases.is_empty() {
            for operand in self.body.operands_mut(local) {
                if let Some(alias) = operand.local().and_then(|used| *self.aliases.get(used.index())?) {
                    *operand = alias;
                }
            }
        }
    }

    #[inline]
    pub(super) fn keep(&mut self, local: Local) {
        self.body.order.push(local);
    }

    /// Whether `value` can stand for `local` without losing its `NonUniform`.
    #[inline]
    pub(super) fn can_alias(&self, local: Local, value: Operand) -> bool {
        let is_marked = |local: Local| self.body[local].flags.contains(Flags::NON_UNIFORM);
        !is_marked(local) || value.local().is_none_or(is_marked)
    }

    /// Makes the later uses of `local` take `value`.
    #[inline]
    pub(super) fn alias(&mut self, local: Local, value: Operand) {
        if self.aliases.len() <= local.index() {
            self.aliases.resize(self.body.local_count(), None);
        }
        self.aliases[local.index()] = Some(value);
        self.changed = true;
    }

    /// Drops `local` for `value`, or else keeps it as a copy that carries its `NonUniform`.
    #[inline]
    pub(super) fn substitute(&mut self, local: Local, value: Operand) {
        if self.can_alias(local, value) {
            return self.alias(local, value);
        }
        self.body.replace(local, Code::CopyObject, &[value]);
        self.body.notes_mut(local).decorations = Decorations::NONE;
        self.keep(local);
    }

    /// Substitutes the values that an exit passes for the receivers after a marker. Returns the position after them.
    pub(super) fn jump(&mut self, order: &[Local], marker: usize, arguments: &[Operand]) -> usize {
        let receivers = self.receivers(order, marker);
        receivers.iter().zip(arguments).for_each(|(&receiver, &value)| self.substitute(receiver, value));
        self.changed = true;
        marker + 1 + receivers.len()
    }

    /// Places a new instruction, at the source line of `origin`.
    pub(super) fn emit(&mut self, origin: Local, op: impl Into<Op>, ty: Type, operands: &[Operand]) -> Operand {
        let notes = self.body.notes(origin).place();
        self.body.append(op.into(), ty, operands, notes).into()
    }

    pub(super) fn undefined(&mut self, ty: Type) -> Operand {
        self.intern_constant(ty, ConstantKind::Undefined).into()
    }
}

impl Deref for Editor<'_> {
    type Target = Module;

    #[inline]
    fn deref(&self) -> &Module {
        self.module
    }
}

impl DerefMut for Editor<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Module {
        self.module
    }
}

/// Follows a walk through the regions. What was defined in a region that is still open dominates the walk.
pub(super) struct Regions {
    open: Vec<bool>,
    stack: Vec<u32>,
    pub(super) current: u32,
}

impl Regions {
    pub(super) fn new() -> Self {
        Self { open: vec![true], stack: Vec::new(), current: 0 }
    }

    #[inline]
    pub(super) fn step(&mut self, op: Op) {
        if op.opens_construct() {
            self.stack.push(self.current);
        } else if op.separates_regions() || op == Op::End {
            self.open[self.current as usize] = false;
        } else {
            return;
        }
        if op == Op::End {
            self.current = self.stack.pop().unwrap_or(0);
        } else {
            self.current = self.open.len() as u32;
            self.open.push(true);
        }
    }

    #[inline]
    pub(super) fn is_open(&self, region: u32) -> bool {
        self.open[region as usize]
    }
}
