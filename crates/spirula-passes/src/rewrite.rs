//! The loop that most passes are: visit each instruction once, in order, and say what becomes of it.

use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;
use spirula_grammar::Code;
use spirula_ir::{Body, Error, Flags, Func, Function, Local, Module, Notes, Op, OpSet, Operand, Type, View};

/// A short list of operands.
pub(crate) type Operands = SmallVec<[Operand; 8]>;

/// What becomes of an instruction.
pub(crate) enum Action {
    /// It stays, with any changes made to it, after what was emitted for it.
    Keep,
    /// It goes, and its uses take this value.
    Alias(Operand),
    /// It goes. Nothing may use it.
    Remove,
}

/// A function's body in the middle of a pass. It dereferences to the module.
pub(crate) struct Rewriter<'m> {
    pub(crate) module: &'m mut Module,
    pub(crate) body: Body,
    /// What emitted instructions take over from the one being visited.
    inherited: (Notes, Flags),
}

/// Visits the instructions of every function that `wanted` picks. Operands are up to date by then, since uses follow
/// definitions.
pub(crate) fn rewrite(
    module: &mut Module,
    wanted: impl Fn(View<'_>, Local) -> bool,
    visit: impl FnMut(&mut Rewriter<'_>, Local) -> Result<Action, Error>,
) -> Result<(), Error> {
    rewrite_among(module, &OpSet::ALL, wanted, visit)
}

/// As [`rewrite`], where `wanted` only picks operations in `ops`. A function with none of those costs nothing.
pub(crate) fn rewrite_among(
    module: &mut Module,
    ops: &OpSet,
    wanted: impl Fn(View<'_>, Local) -> bool,
    mut visit: impl FnMut(&mut Rewriter<'_>, Local) -> Result<Action, Error>,
) -> Result<(), Error> {
    for function in module.functions.keys() {
        let view = View { module, body: &module.functions[function].body };
        debug_assert!(view.body.order.iter().all(|&it| ops.may_hold(view.body[it].op) || !wanted(view, it)));
        if view.body.ops().may_meet(ops) {
            rewrite_picked(module, function, &wanted, &mut visit)?;
        }
    }
    Ok(())
}

/// As [`rewrite`], for one function. One in which nothing is wanted costs a glance at each instruction.
pub(crate) fn rewrite_function(
    module: &mut Module,
    function: Func,
    wanted: impl Fn(View<'_>, Local) -> bool,
    mut visit: impl FnMut(&mut Rewriter<'_>, Local) -> Result<Action, Error>,
) -> Result<(), Error> {
    rewrite_picked(module, function, &wanted, &mut visit)
}

/// The closures are references to their own types, since a call through `&F` as a closure is not inlined.
fn rewrite_picked(
    module: &mut Module,
    function: Func,
    wanted: &impl Fn(View<'_>, Local) -> bool,
    visit: &mut impl FnMut(&mut Rewriter<'_>, Local) -> Result<Action, Error>,
) -> Result<(), Error> {
    let view = View { module, body: &module.functions[function].body };
    let Some(first) = view.body.order.iter().position(|&local| wanted(view, local)) else { return Ok(()) };
    let mut body = std::mem::take(&mut module.functions[function].body);
    let rest = SmallVec::<[Local; 256]>::from_slice(&body.order[first..]);
    let local_count = body.local_count();
    body.order.truncate(first);
    let mut rewriter = Rewriter { module, body, inherited: (Notes::NONE, Flags::empty()) };
    let mut aliases: Vec<Option<Operand>> = Vec::new();
    let mut rest = &rest[..];
    // What is left starts with an instruction that is wanted.
    while let [local, ref others @ ..] = *rest {
        rest = others;
        rewriter.inherited = (rewriter.body.notes(local).place(), rewriter.body[local].flags);
        match visit(&mut rewriter, local).map_err(|error| error.at(rewriter.inherited.0.offset))? {
            Action::Keep => rewriter.body.order.push(local),
            Action::Alias(value) => {
                aliases.resize(local_count, None);
                aliases[local.index()] = Some(value);
            }
            Action::Remove => {}
        }
        let skipped = if aliases.is_empty() {
            let view = rewriter.view();
            rest.iter().position(|&local| wanted(view, local))
        } else {
            rest.iter().position(|&local| {
                for operand in rewriter.body.operands_mut(local) {
                    if let Some(alias) = operand.local().and_then(|used| *aliases.get(used.index())?) {
                        *operand = alias;
                    }
                }
                wanted(rewriter.view(), local)
            })
        };
        let (kept, next) = rest.split_at(skipped.unwrap_or(rest.len()));
        rewriter.body.order.extend_from_slice(kept);
        rest = next;
    }
    module.functions[function].body = rewriter.body;
    Ok(())
}

/// Adds a function that returns what `compute` makes of its parameters.
pub(crate) fn define_function(
    module: &mut Module,
    name: &str,
    parameters: &[(&str, Type)],
    compute: impl FnOnce(&mut Rewriter<'_>, &[Operand]) -> Operand,
) -> Func {
    let mut rw = Rewriter { module, body: Body::default(), inherited: (Notes::NONE, Flags::empty()) };
    let mut arguments = Operands::new();
    for &(name, ty) in parameters {
        let notes = Notes { name: rw.add_string(name), ..Notes::NONE };
        arguments.push(rw.body.append(Op::Param, ty, &[], notes).into());
    }
    let value = compute(&mut rw, &arguments);
    rw.emit(Code::ReturnValue, Type::VOID, &[value]);
    let (name, result, body) = (rw.add_string(name), rw.type_of(value), rw.body);
    let types: Vec<_> = parameters.iter().map(|parameter| parameter.1).collect();
    module.functions.push(Function { body, ..Function::new(name, &types, result) })
}

/// Picks every instruction.
pub(crate) fn all(_: View<'_>, _: Local) -> bool {
    true
}

/// Picks the instructions with one of these opcodes.
pub(crate) fn only<const N: usize>(codes: [Code; N]) -> impl Fn(View<'_>, Local) -> bool {
    move |view, local| codes.map(Op::Core).contains(&view.body[local].op)
}

impl Rewriter<'_> {
    #[inline]
    pub(crate) fn view(&self) -> View<'_> {
        View { module: self.module, body: &self.body }
    }

    #[inline]
    pub(crate) fn type_of(&self, operand: Operand) -> Type {
        self.view().type_of(operand)
    }

    /// A copy of an instruction's operands, which stays valid while emitting.
    pub(crate) fn operands(&self, local: Local) -> Operands {
        Operands::from_slice(self.body.operands(local))
    }

    /// Places an instruction before the one being visited, with its place and flags.
    pub(crate) fn emit(&mut self, op: impl Into<Op>, ty: Type, operands: &[Operand]) -> Operand {
        let (op, (notes, flags)) = (op.into(), self.inherited);
        let local = self.body.append(op, ty, operands, notes);
        *self.body.flags_mut(local) = if ty == Type::VOID { Flags::empty() } else { flags };
        local.into()
    }

    /// Part `index` of a composite value.
    pub(crate) fn extract(&mut self, composite: Operand, index: u32) -> Operand {
        let ty = self.part_type(self.type_of(composite), Some(index)).unwrap_or(Type::VOID);
        self.emit(Code::CompositeExtract, ty, &[composite, Operand::Literal(index)])
    }

    /// The constant that selects a member or element.
    pub(crate) fn index(&mut self, index: u32) -> Operand {
        self.splat(if index <= i32::MAX as u32 { Type::I32 } else { Type::U32 }, index.into()).into()
    }

    /// What a pointer points to.
    pub(crate) fn load(&mut self, pointer: Operand) -> Operand {
        let ty = self.pointee(self.type_of(pointer)).unwrap_or(Type::VOID);
        self.emit(Code::Load, ty, &[pointer])
    }

    /// A pointer to part `index` of what `pointer` points to.
    pub(crate) fn step(&mut self, pointer: Operand, index: Operand) -> Result<Operand, Error> {
        let ty = self.type_of(pointer);
        let part = self.pointee(ty).and_then(|whole| self.part_type(whole, self.number(index)));
        let (Some(class), Some(part)) = (self.storage_class(ty), part) else {
            return Err(Error::invalid("wrong type: an index into something that has no such part"));
        };
        let ty = self.pointer_type(class, part);
        Ok(self.emit(Code::AccessChain, ty, &[pointer, index]))
    }
}

impl Deref for Rewriter<'_> {
    type Target = Module;

    #[inline]
    fn deref(&self) -> &Module {
        self.module
    }
}

impl DerefMut for Rewriter<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Module {
        self.module
    }
}
