//! Copies a function for the pointers and handles that it is passed.
//!
//! Source languages copy pointer arguments in and out, which is only the same while the callee cannot see that memory
//! in another way. So a pointer into a global becomes part of a copy of the callee, and pointers into one local variable
//! become one pointer to that variable. Only the indices that are not constant are still passed.

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirula_grammar::{Code, StorageClass};
use spirula_ir::limits::{Budget, MAX_ARGUMENTS};
use spirula_ir::{Error, Flags, Func, Local, Module, Notes, Op, Operand, TAKE_CALLBACKS, Type, View};

use crate::rewrite::{Action, Operands, only, rewrite_function};

const TASK: &str = "copying functions for their pointer arguments";

/// What a copy of a function knows about one argument.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Binding {
    Passed,
    Place {
        root: Root,
        steps: SmallVec<[Step; 2]>,
        /// Whether the argument is the handle at that place rather than its address.
        loaded: bool,
        non_uniform: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Root {
    Global(Operand),
    /// A variable that is passed in this argument's place, with the type of its address.
    Passed(Type),
    /// The variable that an earlier argument passes.
    Argument(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Constant(Operand),
    Passed(Type),
}

/// Runs the pass on what the entry points reach. `is_passable` says which types of handle may stay arguments.
pub fn specialize_arguments(module: &mut Module, is_passable: impl Fn(&Module, Type) -> bool) -> Result<(), Error> {
    specialize(module, is_passable, true)
}

/// As [`specialize_arguments`], for a target that can pass nothing but the address of a whole local variable.
pub fn pass_whole_variables(module: &mut Module) -> Result<(), Error> {
    specialize(module, |_, _| false, false)
}

fn specialize(
    module: &mut Module,
    is_passable: impl Fn(&Module, Type) -> bool,
    passes_parts: bool,
) -> Result<(), Error> {
    if !module.functions.values().any(|function| function.parameters.iter().any(|&ty| is_indirect(module, ty))) {
        return Ok(());
    }
    let mut budget = Budget::for_size(module.size());
    let mut copies = FxHashMap::default();
    let mut pending: Vec<Func> = module.entry_points.iter().map(|entry| entry.function).collect();
    // A function that is passed to an instruction is called with values alone.
    for body in module.functions.values().map(|function| &function.body).filter(|it| it.ops().may_meet(&TAKE_CALLBACKS))
    {
        let passed =
            body.order.iter().filter(|&&it| body[it].op.code() > Code::FunctionCall).flat_map(|&it| body.operands(it));
        pending
            .extend(passed.filter_map(|&it| if let Operand::Function(callback) = it { Some(callback) } else { None }));
    }
    let mut seen = FxHashSet::with_capacity_and_hasher(module.functions.len(), FxBuildHasher);
    pending.retain(|&function| seen.insert(function));
    while let Some(caller) = pending.pop() {
        if !module.functions[caller].body.ops().may_hold(Code::FunctionCall.into()) {
            continue;
        }
        rewrite_function(module, caller, only([Code::FunctionCall]), |rw, local| {
            let [Operand::Function(mut callee), ref arguments @ ..] = *rw.body.operands(local) else {
                return Ok(Action::Keep);
            };
            if are_plain(rw.view(), arguments) {
                pending.extend(seen.insert(callee).then_some(callee));
                return Ok(Action::Keep);
            }
            if arguments.len() > MAX_ARGUMENTS {
                return Err(Error::limit(format!("a call passes pointers among more than {MAX_ARGUMENTS} arguments")));
            }
            let (bindings, mut operands) = bind(rw.view(), arguments, &is_passable, passes_parts);
            budget.spend(operands.len(), TASK)?;
            if bindings.iter().any(|binding| *binding != Binding::Passed)
                && callee != caller
                && !rw.functions[callee].is_imported()
            {
                let key = (callee, bindings);
                callee = match copies.get(&key) {
                    Some(&copy) => copy,
                    None => {
                        budget.spend(rw.functions[callee].body.size(), TASK)?;
                        let copy = specialized_copy(rw, callee, &key.1)?;
                        *copies.entry(key).or_insert(copy)
                    }
                };
                operands.insert(0, Operand::Function(callee));
                rw.body.set_operands(local, &operands);
            }
            pending.extend(seen.insert(callee).then_some(callee));
            Ok(Action::Keep)
        })?;
    }
    Ok(())
}

fn is_indirect(module: &Module, ty: Type) -> bool {
    module.storage_class(ty).is_some() || module.is_handle(ty)
}

/// Whether a call passes only values and a few distinct local variables, as most do.
fn are_plain(view: View<'_>, arguments: &[Operand]) -> bool {
    let is_variable = |it| view.made_by(it, Code::Variable).is_some();
    arguments.iter().enumerate().all(|(index, &it)| match view.module.pointee(view.type_of(it)) {
        Some(ty) => index < 8 && is_variable(it) && !view.module.is_handle(ty) && !arguments[..index].contains(&it),
        None => !is_indirect(view.module, view.type_of(it)),
    })
}

/// A pointer or loaded handle, taken apart.
pub(super) struct Path {
    pub(super) root: Operand,
    pub(super) indices: Operands,
    loaded: bool,
    pub(super) non_uniform: bool,
}

pub(super) fn path(view: View<'_>, argument: Operand) -> Option<Path> {
    let loaded = view.module.is_handle(view.type_of(argument));
    let mut root = if loaded { view.made_by(argument, Code::Load)?[0] } else { argument };
    view.module.storage_class(view.type_of(root)).filter(|&class| class != StorageClass::PhysicalStorageBuffer)?;
    let (mut indices, mut non_uniform) = (Operands::new(), false);
    while let Some((chain, _, operands)) = view.definition(root).filter(|it| it.1.is_access_chain() && it.2.len() > 1) {
        indices.extend(operands[1..].iter().rev().copied());
        non_uniform |= view.body[chain].flags.contains(Flags::NON_UNIFORM);
        root = operands[0];
    }
    indices.reverse();
    Some(Path { root, indices, loaded, non_uniform })
}

/// What to build into the callee, and what is left to pass.
fn bind(
    view: View<'_>,
    arguments: &[Operand],
    is_passable: impl Fn(&Module, Type) -> bool,
    passes_parts: bool,
) -> (Vec<Binding>, Operands) {
    let paths: SmallVec<[_; 4]> = arguments.iter().map(|&argument| path(view, argument)).collect();
    // The first argument that points into each local variable, and whether another does.
    let mut sharers = FxHashMap::<Local, (usize, bool)>::default();
    for (index, root) in
        paths.iter().enumerate().filter_map(|(index, path)| Some((index, path.as_ref()?.root.local()?)))
    {
        sharers.entry(root).and_modify(|sharer| sharer.1 = true).or_insert((index, false));
    }
    let (mut bindings, mut passed) = (Vec::with_capacity(arguments.len()), Operands::new());
    for (index, (&argument, path)) in arguments.iter().zip(paths).enumerate() {
        let ty = view.type_of(argument);
        let contents = view.module.pointee(ty).unwrap_or(ty);
        let root = path.as_ref().and_then(|path| match path.root {
            _ if view.module.is_handle(contents) && !path.non_uniform && is_passable(view.module, contents) => None,
            Operand::Local(root) => match sharers[&root] {
                (_, false) if passes_parts || path.indices.is_empty() => None,
                (first, _) if first == index => Some(Root::Passed(view.body[root].ty)),
                (first, _) => Some(Root::Argument(first)),
            }
            .filter(|_| !view.module.is_handle(contents)),
            global => Some(Root::Global(global)),
        });
        let (Some(root), Some(path)) = (root, path) else {
            bindings.push(Binding::Passed);
            passed.push(argument);
            continue;
        };
        passed.extend(matches!(root, Root::Passed(_)).then_some(path.root));
        passed.extend(path.indices.iter().copied().filter(|index| index.constant().is_none()));
        let step = |&index: &Operand| {
            if index.constant().is_some() { Step::Constant(index) } else { Step::Passed(view.type_of(index)) }
        };
        let steps = path.indices.iter().map(step).collect();
        bindings.push(Binding::Place { root, steps, loaded: path.loaded, non_uniform: path.non_uniform });
    }
    (bindings, passed)
}

/// A copy in which each bound parameter has become the instructions that compute it.
fn specialized_copy(module: &mut Module, original: Func, bindings: &[Binding]) -> Result<Func, Error> {
    let mut function = module.functions[original].clone();
    let body = &mut function.body;
    let order = std::mem::take(&mut body.order);
    let (mut prologue, mut roots) = (Vec::new(), vec![Operand::Literal(0); bindings.len()]);
    for (index, (&parameter, binding)) in order.iter().zip(bindings).enumerate() {
        let Binding::Place { root, steps, loaded, non_uniform } = binding else {
            body.order.push(parameter);
            roots[index] = parameter.into();
            continue;
        };
        let notes = *body.notes(parameter);
        roots[index] = match *root {
            Root::Global(global) => global,
            Root::Passed(ty) => body.append(Op::Param, ty, &[], notes).into(),
            Root::Argument(first) => roots[first],
        };
        let mut chain = Operands::from_slice(&[roots[index]]);
        chain.extend(steps.iter().map(|step| match *step {
            Step::Constant(constant) => constant,
            Step::Passed(ty) => body.append(Op::Param, ty, &[], Notes::NONE).into(),
        }));
        let mut pointer = parameter;
        if *loaded {
            let ty = module.pointer_type(StorageClass::UniformConstant, body[parameter].ty);
            pointer = body.create(Op::Param, ty, &[], notes.place());
            body.replace(parameter, Code::Load, &[pointer.into()]);
            prologue.push(pointer);
        }
        body.replace(pointer, if steps.is_empty() { Code::CopyObject } else { Code::AccessChain }, &chain);
        body.flags_mut(pointer).set(Flags::NON_UNIFORM, *non_uniform);
        body.notes_mut(parameter).decorations = spirula_ir::Decorations::NONE;
        prologue.push(parameter);
    }
    function.parameters = body.order.iter().map(|&parameter| body[parameter].ty).collect();
    body.order.extend(prologue.into_iter().chain(order[bindings.len()..].iter().copied()));
    function.decorations = spirula_ir::Decorations::NONE;
    let copy = module.functions.push(function);
    // The copies of whole variables must not hide a root from the calls in this function.
    rewrite_function(module, copy, only([Code::CopyObject]), |rw, local| {
        let is_copy = rw.storage_class(rw.body[local].ty).is_some();
        Ok(if is_copy { Action::Alias(rw.body.operands(local)[0]) } else { Action::Keep })
    })?;
    Ok(copy)
}
