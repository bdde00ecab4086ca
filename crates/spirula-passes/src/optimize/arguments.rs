//! Passes by value what a function only reads through a pointer. glslang passes every argument by pointer.
//!
//! The caller loads the value, and the callee stores it in a variable of its own. `promote` then removes both variables.

use spirula_grammar::{Code, StorageClass};
use spirula_ir::{Body, Decorations, Error, Func, Local, Module, Op, Operand, Type, View};

use super::calls::{Calls, function};
use super::editor::Editor;
use super::memory::{Use, local_variable, use_of};

/// The most leaves of a value that is passed.
const MAX_LEAVES: u32 = 16;

pub(super) fn run(editor: &mut Editor<'_>) -> Result<(), Error> {
    let calls = Calls::new(editor)?;
    let mut is_reached = vec![false; editor.functions.len()];
    calls.order.iter().for_each(|function| is_reached[function.index()] = true);
    let unreached: Vec<Func> = editor.functions.keys().filter(|function| !is_reached[function.index()]).collect();
    let mut may_overlap = vec![false; editor.functions.len()];
    for &caller in &calls.order {
        find_overlaps(View { module: editor, body: &editor.functions[caller].body }, &mut may_overlap);
    }
    for &function in calls.order.iter().chain(&unreached) {
        let mut body = std::mem::take(&mut editor.functions[function].body);
        load_arguments(editor, &mut body);
        let count = editor.functions[function].parameters.len();
        if is_reached[function.index()] && !calls.is_pinned[function.index()] && body.order.len() > count {
            let chosen = choose(editor, &body, count, may_overlap[function.index()]);
            take_values(editor, function, &mut body, &chosen);
        }
        editor.functions[function].body = body;
    }
    Ok(())
}

fn is_own_pointer(module: &Module, ty: Type) -> bool {
    module.storage_class(ty) == Some(StorageClass::Function)
}

/// Notes the functions that are passed two pointers which may lead into one variable.
fn find_overlaps(view: View<'_>, may_overlap: &mut [bool]) {
    for &call in view.body.order.iter().filter(|&&local| view.body[local].op.code() == Code::FunctionCall) {
        let [Operand::Function(callee), ref arguments @ ..] = *view.body.operands(call) else { continue };
        let pointers = arguments.iter().filter(|&&argument| is_own_pointer(view.module, view.type_of(argument)));
        let mut roots: smallvec::SmallVec<[_; 8]> = pointers.map(|&pointer| local_variable(view, pointer)).collect();
        roots.sort_unstable();
        may_overlap[callee.index()] |= roots.windows(2).any(|pair| pair[0].is_none() || pair[0] == pair[1]);
    }
}

/// Loads each argument that is a pointer where the callee now takes a value.
fn load_arguments(module: &Module, body: &mut Body) {
    for local in std::mem::take(&mut body.order) {
        let callee = body.operands(local).first().and_then(|&it| function(it));
        let callee = callee.filter(|_| body[local].op.code() == Code::FunctionCall);
        for (index, &ty) in (1..).zip(callee.iter().flat_map(|&callee| &module.functions[callee].parameters)) {
            let argument = body.operands(local)[index];
            if (View { module, body }).type_of(argument) != ty {
                let value = body.append(Code::Load.into(), ty, &[argument], body.notes(local).place());
                body.operands_mut(local)[index] = value.into();
            }
        }
        body.order.push(local);
    }
}

/// The indices of the parameters to pass by value.
fn choose(editor: &Editor<'_>, body: &Body, count: usize, may_overlap: bool) -> Vec<usize> {
    let (view, parameters) = (View { module: editor, body }, &body.order[..count]);
    if !parameters.iter().any(|&parameter| is_own_pointer(editor, body[parameter].ty)) {
        return Vec::new();
    }
    let (mut roots, mut is_written) = (vec![None; body.local_count()], vec![false; count]);
    for (index, &parameter) in parameters.iter().enumerate().filter(|it| is_own_pointer(editor, body[*it.1].ty)) {
        roots[parameter.index()] = Some(index);
    }
    for &user in &body.order {
        for (index, operand) in body.operands(user).iter().enumerate() {
            match operand.local().and_then(|it| roots[it.index()]).map(|root| (root, use_of(view, user, index))) {
                Some((root, Use::Step)) => roots[user.index()] = Some(root),
                Some((root, Use::Store | Use::Other)) => is_written[root] = true,
                _ => {}
            }
        }
    }
    let is_passable = |parameter: Local| {
        let traits = editor.pointee(body[parameter].ty).map(|ty| editor.facts.traits(editor, ty));
        body.notes(parameter).decorations == Decorations::NONE
            && traits.is_some_and(|it| it.leaves <= MAX_LEAVES && !it.is_inert && !it.is_guarded)
    };
    // A pointer to a pointer could lead to any of the others.
    let is_indirect = |&parameter: &Local| {
        editor
            .pointee(body[parameter].ty)
            .is_some_and(|ty| editor.facts.traits(editor, ty).is_opaque && !editor.is_handle(ty))
    };
    if may_overlap && is_written.contains(&true) || parameters.iter().any(is_indirect) {
        return Vec::new();
    }
    let is_chosen = |&index: &usize| {
        roots[parameters[index].index()].is_some() && !is_written[index] && is_passable(parameters[index])
    };
    (0..count).filter(is_chosen).collect()
}

/// Each chosen parameter becomes a variable, and a new one takes its place.
fn take_values(module: &mut Module, function: Func, body: &mut Body, chosen: &[usize]) {
    let mut prologue = Vec::with_capacity(2 * chosen.len());
    for &index in chosen {
        let (variable, notes) = (body.order[index], *body.notes(body.order[index]));
        let ty = module.pointee(body[variable].ty).unwrap_or(Type::VOID);
        let parameter = body.create(Op::Param, ty, &[], notes);
        body[parameter].flags = body[variable].flags;
        body.replace(variable, Code::Variable, &[Operand::Literal(StorageClass::Function.0)]);
        let store = body.create(Code::Store.into(), Type::VOID, &[variable.into(), parameter.into()], notes.place());
        prologue.extend([variable, store]);
        (body.order[index], module.functions[function].parameters[index]) = (parameter, ty);
    }
    let count = module.functions[function].parameters.len();
    body.order.splice(count..count, prologue);
}
