//! Functions, their parameters and calls of them.

use rustc_hash::FxHashSet;
use spirula_grammar::{AddressingModel, Capability, Code, StorageClass};

use super::InstRule;
use super::composites::are_alike;
use crate::fault::Check;
use crate::module::{Inst, Module, Type};
use crate::report::Report;

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::Function => function,
        Code::FunctionCall => call,
        _ => return None,
    })
}

fn function(inst: Inst<'_>) -> Check {
    let (ty, signature) = (inst.ty(), inst.operand(1));
    ensure!(signature.code() == Code::TypeFunction, inst, "function.type", "{signature} is not a function type");
    let returned = signature.type_arg(0);
    ensure!(ty == returned, inst, "function.type", "{signature} returns {returned}, but the result type is {ty}");
    if let Some(user) = inst.uses().map(|it| it.user).find(|&user| !takes_a_function(user)) {
        fail!(user, "function.as-value", "{} cannot use the function {inst}", user.name());
    }
    let header = inst.function().into_iter().flat_map(|function| function.instructions(inst.module));
    let header = header.take_while(|it| it.code() != Code::Label);
    for (index, parameter) in header.filter(|it| it.code() == Code::FunctionParameter).enumerate() {
        let (ty, declared, rule) = (parameter.ty(), signature.type_arg(index + 1), "function.parameter");
        ensure!(index + 1 < signature.args().len(), parameter, rule, "{signature} has only {index} parameters");
        ensure!(ty == declared, parameter, rule, "{signature} gives parameter {index} the type {declared}, not {ty}");
    }
    Ok(())
}

fn takes_a_function(user: Inst<'_>) -> bool {
    matches!(
        user.code(),
        Code::FunctionCall
            | Code::Name
            | Code::Decorate
            | Code::DecorateId
            | Code::DecorateString
            | Code::GroupDecorate
            | Code::EntryPoint
            | Code::ConditionalEntryPointINTEL
            | Code::ExecutionMode
            | Code::ExecutionModeId
            | Code::EnqueueKernel
            | Code::GetKernelNDrangeSubGroupCount
            | Code::GetKernelNDrangeMaxSubGroupSize
            | Code::GetKernelWorkGroupSize
            | Code::GetKernelPreferredWorkGroupSizeMultiple
            | Code::GetKernelLocalSizeForSubgroupCount
            | Code::GetKernelMaxNumSubgroups
            | Code::CooperativeMatrixPerElementOpEXT
            | Code::CooperativeMatrixReduceEXT
            | Code::CooperativeMatrixLoadTensorNV
            | Code::ConstantFunctionPointerINTEL
    ) || user.is_non_semantic()
        || user.is_debug_info()
}

fn call(inst: Inst<'_>) -> Check {
    let (module, ty, callee) = (inst.module, inst.ty(), inst.operand(0));
    ensure!(callee.code() == Code::Function, inst, "call.function", "{callee} is not a function");
    ensure!(ty == callee.ty(), inst, "call.result-type", "{callee} returns {}, not {ty}", callee.ty());
    let signature = callee.operand(1);
    let (count, given) = (signature.args_from(1).len(), inst.args_from(1).len());
    ensure!(count == given, inst, "call.argument-count", "{callee} takes {count} arguments, but is given {given}");
    let restricts_pointers =
        matches!(module.addressing_model, AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64)
            && !module.options.relaxes_logical_pointers();
    for index in 1..=count {
        let (argument, ty, declared) = (inst.operand(index), inst.operand_type(index), signature.type_arg(index));
        let fits = ty == declared || (module.options.before_hlsl_legalization && can_be_legalized(ty, declared)?);
        ensure!(fits, inst, "call.argument-type", "the argument {argument} has the type {ty}, not {declared}");
        if let Some(class) = declared.storage_class().filter(|_| restricts_pointers) {
            pointer_argument(inst, argument, class)?;
        }
    }
    Ok(())
}

fn pointer_argument(inst: Inst<'_>, argument: Inst<'_>, class: StorageClass) -> Check {
    use StorageClass as S;
    let (module, rule) = (inst.module, "call.pointer-argument");
    let may_point_within = match class {
        S::UniformConstant | S::PhysicalStorageBuffer => true,
        S::Function | S::Private | S::AtomicCounter | S::TileImageEXT => false,
        S::Workgroup => module.has(Capability::VariablePointers),
        S::StorageBuffer if module.has(Capability::VariablePointersStorageBuffer) => true,
        S::StorageBuffer => fail!(inst, rule, "passing {argument}, which points into {class}, needs variable pointers"),
        _ => fail!(inst, rule, "{argument} points into {class}, so it cannot be an argument"),
    };
    let is_whole = argument.is_variable() || argument.code() == Code::FunctionParameter;
    ensure!(is_whole || may_point_within, inst, rule, "the pointer {argument} must be a variable or a parameter");
    Ok(())
}

/// Whether an argument points to a type of the parameter's structure, with at least its decorations throughout.
fn can_be_legalized(argument: Type<'_>, parameter: Type<'_>) -> Check<bool> {
    let module = argument.module;
    if !argument.pointee().exists() || !are_alike(argument.pointee(), parameter.pointee()) {
        return Ok(false);
    }
    let (mut pending, mut seen) = (vec![(argument, parameter)], FxHashSet::default());
    while let Some((have, want)) = pending.pop() {
        if have == want || !seen.insert((have.id(), want.id())) {
            continue;
        }
        let (held, wanted) = (module.decorations(have.id()), module.decorations(want.id()));
        module.spend(1 + have.count() as usize + held.len().saturating_mul(wanted.len()))?;
        let key = |it: &crate::module::Decorated| (it.member, it.decoration, it.parameters(module));
        if !wanted.iter().all(|wanted| held.iter().any(|held| key(held) == key(wanted))) {
            return Ok(false);
        }
        pending.extend([(have.pointee(), want.pointee()), (have.element(), want.element())]);
        pending.extend(have.members().zip(want.members()));
    }
    Ok(true)
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Never,
    Open,
    Done,
}

/// In Vulkan, no entry point reaches a function that calls itself, directly or not.
pub(super) fn check(module: &Module<'_>, report: &mut Report) {
    if !module.is_vulkan() || !module.has_opcode(Code::FunctionCall) {
        return;
    }
    let (mut visits, mut path) = (vec![Visit::Never; module.functions.len()], Vec::new());
    for root in module.entry_points.iter().filter_map(|it| module.function_index(it.function)) {
        if visits[root] == Visit::Never {
            visits[root] = Visit::Open;
            path.push((root, module.calls(root)));
        }
        while let Some((function, calls)) = path.last_mut() {
            match calls.next().map(|(call, callee)| (call, callee, visits[callee])) {
                Some((_, callee, Visit::Never)) => {
                    visits[callee] = Visit::Open;
                    path.push((callee, module.calls(callee)));
                }
                Some((call, _, Visit::Open)) => {
                    let rule = ("call.recursion", "StandaloneSpirv-None-04634");
                    return report.add(fault!(call, rule, "this call of {} is recursive", call.operand(0)));
                }
                Some((.., Visit::Done)) => {}
                None => {
                    visits[*function] = Visit::Done;
                    path.pop();
                }
            }
        }
    }
}
