//! Declarations of types, other than images, tensors and graphs.

mod aggregates;
mod numeric;

use rustc_hash::{FxHashMap, FxHashSet};
use spirula_grammar::{Capability, Class, Code, StorageClass};

use super::InstRule;
use crate::fault::Check;
use crate::module::{Inst, Module, Type};
use crate::report::Report;

const PART: &str = "type.part";

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::TypeInt => numeric::integer,
        Code::TypeFloat => numeric::float,
        Code::TypeVector => numeric::vector,
        Code::TypeVectorIdEXT => numeric::vector_by_id,
        Code::TypeMatrix => numeric::matrix,
        Code::TypeCooperativeMatrixKHR | Code::TypeCooperativeMatrixNV => numeric::cooperative_matrix,
        Code::TypeArray | Code::TypeRuntimeArray => aggregates::array,
        Code::TypeStruct => aggregates::structure,
        Code::TypePointer => |inst| part(inst, 1).map(drop),
        Code::TypeForwardPointer => forward_pointer,
        Code::TypeFunction => function,
        _ => return None,
    })
}

pub(super) fn check(module: &Module<'_>, report: &mut Report) {
    report.note(unique(module));
    report.note(aggregates::nesting(module));
}

/// Requires an argument to name a type.
#[inline]
fn part(inst: Inst<'_>, index: usize) -> Check<Type<'_>> {
    let ty = inst.type_arg(index);
    ensure!(ty.exists(), inst, PART, "{} needs a type, but {} is not one", inst.code(), inst.operand(index));
    Ok(ty)
}

/// Requires an argument to name a type that has values.
#[inline]
fn value_part(inst: Inst<'_>, index: usize) -> Check<Type<'_>> {
    let ty = part(inst, index)?;
    ensure!(!ty.is_void(), inst, PART, "an element, member or parameter cannot have the void type {ty}");
    Ok(ty)
}

fn forward_pointer(inst: Inst<'_>) -> Check {
    let (ty, class, rule) = (inst.type_arg(0), StorageClass(inst.arg(1)), "type.forward-pointer");
    ensure!(ty.storage_class() == Some(class), inst, rule, "{ty} is announced as a pointer into {class}, but is not");
    ensure!(ty.pointee().is_struct(), inst, rule, "{ty} is announced, so it must point to a struct");
    let is_allowed = class == StorageClass::PhysicalStorageBuffer || !inst.module.is_vulkan();
    let rule = (rule, "StandaloneSpirv-OpTypeForwardPointer-04711");
    ensure!(is_allowed, inst, rule, "Vulkan announces only pointers into PhysicalStorageBuffer, not {class}");
    Ok(())
}

fn function(inst: Inst<'_>) -> Check {
    part(inst, 0)?;
    (1..inst.args().len()).try_for_each(|index| value_part(inst, index).map(drop))?;
    let (count, most) = (inst.args_from(1).len(), inst.module.options.limits.function_args);
    ensure!(count <= most as usize, inst, "limit.function-args", "a function may take {most} parameters, not {count}");
    match inst.uses().map(|it| it.user).find(|&user| !takes_a_function_type(user)) {
        Some(user) => fail!(user, "type.function-use", "{} cannot use the function type {inst}", user.name()),
        None => Ok(()),
    }
}

fn takes_a_function_type(user: Inst<'_>) -> bool {
    matches!(user.code(), Code::Function | Code::AsmINTEL)
        || (user.code() == Code::TypePointer && user.module.has(Capability::FunctionPointersINTEL))
        || matches!(user.code().entry().and_then(|entry| entry.class()), Some(Class::Debug | Class::Annotation))
        || user.is_non_semantic()
}

/// Only aggregates and pointers, which decorations can tell apart, may be declared twice.
fn unique(module: &Module<'_>) -> Check {
    if module.has_extension("SPV_VALIDATOR_ignore_type_decl_unique") {
        return Ok(());
    }
    let may_repeat = |ty: Type<'_>| {
        ty.is_pointer() || ty.is_array() || matches!(ty.code(), Code::TypeStruct | Code::TypeNodePayloadArrayAMDX)
    };
    let mut firsts = FxHashMap::with_capacity_and_hasher(module.type_rows(), Default::default());
    for ty in module.types().filter(|&ty| !may_repeat(ty)) {
        if let Some(first) = firsts.insert((ty.code(), ty.inst().args()), ty) {
            fail!(ty, "type.duplicate", "{ty} is the same type as {first}, and may be declared only once");
        }
    }
    if module.has_opcode(Code::TypeForwardPointer) {
        let mut announced = FxHashSet::default();
        for inst in module.declarations().filter(|inst| inst.code() == Code::TypeForwardPointer) {
            ensure!(announced.insert(inst.arg(0)), inst, "type.duplicate", "{} is already announced", inst.operand(0));
        }
    }
    Ok(())
}
