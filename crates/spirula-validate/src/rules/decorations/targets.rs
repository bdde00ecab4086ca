//! Decorations that depend on their target's type, operation or uses.

use spirula_grammar::{
    Capability, Code, Decoration as D, ExtSet, FPRoundingMode, MemoryModel, OpenClStd, StorageClass as S,
};

use super::Target;
use crate::fault::Check;
use crate::module::{Decorated, Inst, Module, Type};

pub(super) fn check(module: &Module<'_>, decorated: &Decorated) -> Check {
    let rule: fn(Inst<'_>, &Decorated) -> Check = match decorated.decoration {
        D::Block | D::BufferBlock | D::Location if decorated.member.is_none() => grouped,
        D::Component => component,
        D::FPRoundingMode => rounding_mode,
        D::NonWritable | D::NonReadable if decorated.member.is_none() => access,
        D::Uniform | D::UniformId => uniform,
        D::NoSignedWrap | D::NoUnsignedWrap => wrap,
        D::RelaxedPrecision if decorated.member.is_none() => precision,
        D::Coherent | D::Volatile if module.memory_model == MemoryModel::Vulkan => replaced_by_memory_model,
        _ => return Ok(()),
    };
    let target = module.def(decorated.target);
    if target.code() == Code::DecorationGroup { Ok(()) } else { rule(target, decorated) }
}

/// The target of a decoration that comes by way of a group has not been checked yet.
fn grouped(target: Inst<'_>, decorated: &Decorated) -> Check {
    let decoration = decorated.decoration;
    let fits = if decoration == D::Location { target.is_variable() } else { target.code() == Code::TypeStruct };
    ensure!(
        fits || decorated.inst(target.module).arg(0) == decorated.target,
        decorated,
        "annotation.target",
        "a group gives {decoration} to {target}, but an {} cannot have it",
        target.code()
    );
    Ok(())
}

fn precision(target: Inst<'_>, decorated: &Decorated) -> Check {
    let is_type = target.module.ty(target.id()).exists();
    ensure!(!is_type, decorated, "decoration.precision", "RelaxedPrecision cannot decorate the type {target}");
    Ok(())
}

fn replaced_by_memory_model(target: Inst<'_>, decorated: &Decorated) -> Check {
    let (target, decoration) = (Target(target.module, decorated), decorated.decoration);
    fail!(
        decorated,
        "decoration.memory-model",
        "{target} cannot be {decoration}: the Vulkan memory model says that on each access instead"
    )
}

fn component(target: Inst<'_>, decorated: &Decorated) -> Check {
    let module = target.module;
    let ty = match (decorated.member, target.storage_class()) {
        (Some(member), _) => module.ty(target.id()).member(member),
        (None, None | Some(S::Input | S::Output)) if target.ty().is_pointer() => target.data_type(),
        _ => fail!(decorated, "decoration.component", "Component is for inputs and outputs, unlike {target}"),
    };
    if !module.is_vulkan() {
        return Ok(());
    }
    let (mut ty, first, rule) = (ty, decorated.value, |vuid| ("decoration.component", vuid));
    while ty.code() == Code::TypeArray {
        module.spend(1)?;
        ty = ty.element();
    }
    ensure!(
        ty.is_int_or_vector() || ty.is_float_or_vector(),
        decorated,
        rule("StandaloneSpirv-Component-10583"),
        "Component is for numbers, vectors and arrays of them, unlike {ty}"
    );
    ensure!(first <= 3, decorated, rule("StandaloneSpirv-Component-04920"), "a location has no component {first}");
    let (count, vuid) = match ty.width() {
        16 | 32 => (ty.count(), "StandaloneSpirv-Component-04921"),
        64 => {
            let vuid = "StandaloneSpirv-Component-07703";
            ensure!(ty.count() <= 2, decorated, rule(vuid), "{ty} fills more than a location, so it has no Component");
            let vuid = "StandaloneSpirv-Component-04923";
            ensure!(first % 2 == 0, decorated, rule(vuid), "the 64-bit {ty} cannot start at component {first}");
            (2 * ty.count(), "StandaloneSpirv-Component-04922")
        }
        _ => return Ok(()),
    };
    ensure!(
        count <= 4 - first,
        decorated,
        rule(vuid),
        "{ty} takes {count} components, which do not fit in a location from component {first} on"
    );
    Ok(())
}

const ROUNDING: &str = "decoration.rounding-mode";

fn rounding_mode(target: Inst<'_>, decorated: &Decorated) -> Check {
    if target.module.has(Capability::Shader) {
        shader_rounding(target, decorated)
    } else if target.module.has(Capability::Kernel) {
        kernel_rounding(target, decorated)
    } else {
        Ok(())
    }
}

fn shader_rounding(target: Inst<'_>, decorated: &Decorated) -> Check {
    let (module, mode) = (target.module, FPRoundingMode(decorated.value));
    ensure!(target.code() == Code::FConvert, decorated, ROUNDING, "FPRoundingMode is for OpFConvert, unlike {target}");
    ensure!(
        !module.is_vulkan() || matches!(mode, FPRoundingMode::RTE | FPRoundingMode::RTZ),
        decorated,
        (ROUNDING, "StandaloneSpirv-FPRoundingMode-04675"),
        "Vulkan allows only the rounding modes RTE and RTZ, not {mode}"
    );
    for it in target.uses() {
        module.spend(1)?;
        let user = it.user;
        let is_description = user.function().is_none() || user.is_non_semantic() || user.is_debug_info();
        if is_description || user.code() == Code::FConvert {
            continue;
        }
        let pointer = user.operand_type(0);
        let is_shared = matches!(
            pointer.storage_class(),
            Some(S::StorageBuffer | S::PhysicalStorageBuffer | S::Uniform | S::PushConstant | S::Input | S::Output)
        );
        let is_half = pointer.pointee().is_float_or_vector() && pointer.pointee().width() == 16;
        ensure!(
            user.code() == Code::Store && it.arg == Some(1) && is_shared && is_half,
            user,
            ROUNDING,
            see decorated,
            "{target} has FPRoundingMode, so it can only be stored as 16-bit floats in a buffer or an interface"
        );
    }
    Ok(())
}

fn kernel_rounding(target: Inst<'_>, decorated: &Decorated) -> Check {
    let is_root = target.import().is_some_and(|import| import.set == Some(ExtSet::OpenClStd))
        && OpenClStd(target.arg(1)) == OpenClStd::sqrt;
    if is_root || target.code() == Code::FDiv {
        let is_allowed = target.module.has(Capability::RoundedDivideSqrtINTEL);
        ensure!(is_allowed, decorated, ROUNDING, "rounding {target} needs the capability RoundedDivideSqrtINTEL");
        return Ok(());
    }
    ensure!(
        (Code::ConvertFToU..=Code::ConvertUToF).contains(&target.code()) || target.code() == Code::FConvert,
        decorated,
        ROUNDING,
        "FPRoundingMode is for conversions to or from floats, unlike {target}"
    );
    Ok(())
}

fn access(target: Inst<'_>, decorated: &Decorated) -> Check {
    let (module, decoration) = (target.module, decorated.decoration);
    let is_read_only = decoration == D::NonWritable;
    let is_allowed = match (target.code(), target.storage_class()) {
        (Code::RawAccessChainNV, _) => true,
        (Code::BufferPointerEXT, _) => !is_read_only || target.ty().storage_class() != Some(S::Uniform),
        (_, Some(S::Function | S::Private)) if is_read_only && module.is_at_least(4) => true,
        (Code::Variable | Code::UntypedVariableKHR | Code::FunctionParameter, _) => is_storage(target),
        _ => false,
    };
    ensure!(
        is_allowed,
        decorated,
        "decoration.access",
        "{target} cannot be {decoration}, which is for storage images, tensors and blocks in buffers{}",
        if is_read_only { ", and from SPIR-V 1.4 for Private and Function variables" } else { "" }
    );
    Ok(())
}

fn is_storage(pointer: Inst<'_>) -> bool {
    let (module, ty) = (pointer.module, pointer.data_type());
    let ty: Type<'_> = if ty.is_array() { ty.element() } else { ty };
    let has = |decoration| module.is_decorated(ty.id(), decoration);
    match pointer.ty().storage_class() {
        Some(S::Uniform | S::StorageBuffer | S::UniformConstant) if pointer.ty().is_untyped_pointer() => true,
        Some(S::Uniform) => has(D::Block) || has(D::BufferBlock),
        Some(S::StorageBuffer) => has(D::Block),
        Some(S::UniformConstant | S::TileAttachmentQCOM) => {
            ty.code() == Code::TypeTensorARM || (ty.code() == Code::TypeImage && ty.inst().arg(5) == 2)
        }
        _ => false,
    }
}

fn uniform(target: Inst<'_>, decorated: &Decorated) -> Check {
    let (ty, decoration) = (target.ty(), decorated.decoration);
    let is_object = ty.exists() && !ty.is_void();
    ensure!(is_object, decorated, "decoration.uniform", "{decoration} must decorate a value, unlike {target}");
    if decoration == D::UniformId { decorated.inst(target.module).execution_scope(decorated.value) } else { Ok(()) }
}

fn wrap(target: Inst<'_>, decorated: &Decorated) -> Check {
    let (code, decoration) = (target.code(), decorated.decoration);
    ensure!(
        matches!(code, Code::IAdd | Code::ISub | Code::IMul | Code::ShiftLeftLogical | Code::SNegate)
            || target.import().is_some(),
        decorated,
        "decoration.wrap",
        "{decoration} is for integer operations that can overflow, but {target} is an {code}"
    );
    Ok(())
}
