//! Source languages have no initializers on stage outputs, and some have few on other globals.

use spirula_grammar::{BuiltIn, Code, ExecutionModel as Stage, MemoryModel, MemorySemantics, Scope, StorageClass};
use spirula_ir::{ConstantKind, Error, Exit, Global, GlobalData, Module, Op, Operand, Symbol, Type, When};

use super::interface::{built_in_input, is_per_vertex};
use crate::rewrite::{Action, Rewriter, all, rewrite_function};

/// Turns the initializer of each output into a store at the start of the entry points that list it, and likewise that
/// of each private variable whose type `is_chosen` picks.
pub fn store_initializers(module: &mut Module, is_chosen: impl Fn(&Module, Type) -> bool) -> Result<(), Error> {
    if module.globals.values().all(|it| it.initializer.is_none()) {
        return Ok(());
    }
    let initializer = |module: &Module, global, class| {
        let value = module.globals[global].initializer.filter(|_| module.global_class(global) == class)?;
        (class == StorageClass::Output || is_chosen(module, module.contents(global))).then_some((global, value))
    };
    let [outputs, privates] = [StorageClass::Output, StorageClass::Private]
        .map(|class| module.globals.keys().filter_map(|global| initializer(module, global, class)).collect::<Vec<_>>());
    if outputs.is_empty() && privates.is_empty() {
        return Ok(());
    }
    for entry in module.entry_points.clone() {
        let listed: Vec<_> =
            entry.interface.iter().filter_map(|&global| initializer(module, global, StorageClass::Output)).collect();
        if entry.stage == Stage::MeshEXT && !listed.is_empty() {
            return Err(
                Error::unsupported("an initializer on a mesh shader's output").at(module.globals[listed[0].0].offset)
            );
        }
        let mut is_done = false;
        rewrite_function(module, entry.function, all, |rw, local| {
            if rw.body[local].op.code() != Code::Variable && !std::mem::replace(&mut is_done, true) {
                privates.iter().for_each(|&store| store_whole(rw, store));
                match entry.stage {
                    Stage::TessellationControl if !listed.is_empty() => store_patch(rw, &listed)?,
                    _ => listed.iter().for_each(|&store| store_whole(rw, store)),
                }
            }
            Ok(Action::Keep)
        })?;
    }
    outputs.iter().chain(&privates).for_each(|&(global, _)| module.globals[global].initializer = None);
    Ok(())
}

fn store_whole(rw: &mut Rewriter<'_>, (global, value): (Global, Operand)) {
    rw.emit(Code::Store, Type::VOID, &[global.into(), value]);
}

/// A patch's invocations share their outputs. Each sets its control point, the first sets the rest, and all wait.
fn store_patch(rw: &mut Rewriter<'_>, stores: &[(Global, Operand)]) -> Result<(), Error> {
    const STAGE: Stage = Stage::TessellationControl;
    let id = built_in_input(rw, STAGE, BuiltIn::InvocationId, Type::I32);
    let id = rw.load(id.into());
    let (points, shared): (Vec<_>, Vec<_>) = stores.iter().partition(|store| is_per_vertex(rw, STAGE, store.0));
    for (global, value) in points {
        let (ty, target) = (rw.contents(global), rw.step(global.into(), id)?);
        let element = if value.constant().is_some_and(|it| rw.constants[it].kind == ConstantKind::Null) {
            let element = rw.part_type(ty, None).unwrap_or(Type::VOID);
            rw.zero(element).into()
        } else {
            let table = GlobalData {
                initializer: Some(value),
                ..GlobalData::new(Symbol::EMPTY, rw.pointer_type(StorageClass::Private, ty))
            };
            let table = rw.add_global(table);
            let source = rw.step(table.into(), id)?;
            rw.load(source)
        };
        rw.emit(Code::Store, Type::VOID, &[target, element]);
    }
    if !shared.is_empty() {
        let zero = rw.index(0);
        let is_first = rw.emit(Code::IEqual, Type::BOOL, &[id, zero]);
        rw.emit(Op::If, Type::VOID, &[is_first, Operand::Literal(0)]);
        shared.into_iter().for_each(|store| store_whole(rw, store));
        let leave = Op::Exit(Exit::Yield, When::Always);
        [leave, Op::Else, leave, Op::End].into_iter().for_each(|op| _ = rw.emit(op, Type::VOID, &[]));
    }
    let (scope, semantics) = match rw.memory_model {
        MemoryModel::Vulkan => (Scope::Workgroup, MemorySemantics::AcquireRelease | MemorySemantics::OutputMemory),
        _ => (Scope::Invocation, MemorySemantics::Relaxed),
    };
    let operands = [Scope::Workgroup.0, scope.0, semantics.0].map(|number| rw.index(number));
    rw.emit(Code::ControlBarrier, Type::VOID, &operands);
    Ok(())
}
