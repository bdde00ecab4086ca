//! Turns a private global that only one entry point's own function uses into a variable of that function.

use spirula_grammar::{Code, Decoration, StorageClass};
use spirula_ir::{Error, Flags, Func, Global, Local, Module, Notes, Operand, View};

use super::calls::Calls;
use super::memory::{Use, for_each_global_use};

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Nobody,
    One(Func),
    /// It stays a global.
    Module,
}

pub(super) fn run(module: &mut Module) -> Result<(), Error> {
    let mut owners: Vec<Owner> = module.globals.keys().map(|global| first_owner(module, global)).collect();
    if !owners.contains(&Owner::Nobody) {
        return Ok(());
    }
    for &declaration in module.declarations() {
        module.for_each_need(declaration, |need| {
            if let Operand::Global(global) = need {
                owners[global.index()] = Owner::Module;
            }
        });
    }
    let calls = Calls::new(module)?;
    let mut runs_once = vec![false; module.functions.len()];
    for function in module.entry_points.iter().map(|entry| entry.function) {
        runs_once[function.index()] = calls.counts[function.index()] == 0;
    }
    for (function, data) in &module.functions {
        let owner = if runs_once[function.index()] { Owner::One(function) } else { Owner::Module };
        claim(View { module, body: &data.body }, owner, &mut owners);
    }
    let mut variables = vec![None; owners.len()];
    for function in module.functions.keys().filter(|function| runs_once[function.index()]) {
        rewrite(module, function, &owners, &mut variables);
    }
    for entry in &mut module.entry_points {
        entry.interface.retain(|global| variables[global.index()].is_none());
    }
    Ok(())
}

fn first_owner(module: &Module, global: Global) -> Owner {
    let data = &module.globals[global];
    let is_movable = module.global_class(global) == StorageClass::Private
        && module.pointee(data.ty).is_some()
        && data.initializer.is_none_or(|value| value.constant().is_some())
        && module.decorations(data.decorations).iter().all(|it| it.kind == Decoration::RelaxedPrecision);
    if is_movable { Owner::Nobody } else { Owner::Module }
}

/// A pointer's class is part of its type, so one that goes anywhere but into an access keeps its variable global.
fn claim(view: View<'_>, owner: Owner, owners: &mut [Owner]) {
    for_each_global_use(view, |global, user, usage| {
        let is_access =
            matches!(usage, Use::Step | Use::Load | Use::Store) || view.body[user].op.code() == Code::CopyMemory;
        let is_ours = [Owner::Nobody, owner].contains(&owners[global.index()]);
        owners[global.index()] = if is_access && is_ours { owner } else { Owner::Module };
    });
}

fn rewrite(module: &mut Module, function: Func, owners: &[Owner], variables: &mut [Option<Local>]) {
    let mut body = std::mem::take(&mut module.functions[function].body);
    let mut declared = Vec::new();
    for position in 0..body.order.len() {
        let local = body.order[position];
        for index in 0..body.operands(local).len().min(2) {
            if let Operand::Global(global) = body.operands(local)[index]
                && owners[global.index()] == Owner::One(function)
            {
                let variable = *variables[global.index()].get_or_insert_with(|| {
                    let data = module.globals[global];
                    let ty = module.pointer_type(StorageClass::Function, module.contents(global));
                    let operands: Vec<_> =
                        [Operand::Literal(StorageClass::Function.0)].into_iter().chain(data.initializer).collect();
                    let notes = Notes { name: data.name, offset: data.offset, ..Notes::NONE };
                    let variable = body.create(Code::Variable.into(), ty, &operands, notes);
                    let is_relaxed = module.has_decoration(data.decorations, Decoration::RelaxedPrecision);
                    body[variable].flags.set(Flags::RELAXED_PRECISION, is_relaxed);
                    declared.push(variable);
                    variable
                });
                body.operands_mut(local)[index] = variable.into();
            }
        }
        let class = |local: Local| module.storage_class(body[local].ty);
        if body[local].op.is_access_chain()
            && class(local) == Some(StorageClass::Private)
            && body.operands(local)[0].local().and_then(class) == Some(StorageClass::Function)
            && let Some(pointee) = module.pointee(body[local].ty)
        {
            body[local].ty = module.pointer_type(StorageClass::Function, pointee);
        }
    }
    let parameters = module.functions[function].parameters.len().min(body.order.len());
    body.order.splice(parameters..parameters, declared);
    module.functions[function].body = body;
}
