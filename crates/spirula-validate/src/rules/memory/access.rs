//! Loads and stores.

use rustc_hash::FxHashSet;
use spirula_grammar::{Capability, Code, Decoration, ExecutionModel, MemoryAccess, StorageClass as S};

use super::contents::without_array;
use super::narrow::is_storage_only;
use super::origins::origin;
use super::{Access, Direction, heaps, readable_pointer, resources};
use crate::fault::Check;
use crate::module::{Holds, Inst, Models, Type};
use crate::rules::operands::{BOOL, NUMBER};

const LOAD_TYPE: &str = "memory.load-type";
const STORE_TYPE: &str = "memory.store-type";

pub(super) fn load(inst: Inst<'_>) -> Check {
    let (module, ty) = (inst.module, inst.ty());
    let pointer = source(inst)?;
    ensure!(
        !ty.holds(Holds::RUNTIME_ARRAY) || module.options.before_hlsl_legalization,
        inst,
        "memory.load-unsized",
        "{ty} holds a runtime array, so it cannot be loaded whole"
    );
    Access::at(inst, 1).check(Direction::Read, pointer)?;
    small_numbers(inst, ty)?;
    ensure!(
        pointer.storage_class() != Some(S::Output) || !inst.models().contains(ExecutionModel::MeshEXT),
        inst,
        ("storage.mesh-output-read", "StandaloneSpirv-MeshEXT-07107"),
        "a MeshEXT entry point cannot read its output {}",
        inst.operand(0)
    );
    if module.has(Capability::DescriptorHeapEXT) && module.is_vulkan() {
        heaps::descriptor_load(inst)?;
    }
    Ok(())
}

/// Checks a load's pointer against its result, and gives the pointer's type.
#[inline]
fn source(inst: Inst<'_>) -> Check<Type<'_>> {
    let (pointer, ty) = (readable_pointer(inst, 0)?, inst.ty());
    ensure!(
        pointer.pointee() == ty || pointer.is_untyped_pointer(),
        inst,
        LOAD_TYPE,
        "{} points to {}, but the result type is {ty}",
        inst.operand(0),
        pointer.pointee()
    );
    Ok(pointer)
}

pub(super) fn store(inst: Inst<'_>) -> Check {
    let (pointer, ty) = (target(inst)?, inst.operand_type(1));
    Access::at(inst, 2).check(Direction::Write, pointer)?;
    small_numbers(inst, ty)?;
    let module = inst.module;

    ensure!(
        !resources::is_handle(ty.without_arrays()) || !module.is_vulkan() || module.options.before_hlsl_legalization,
        inst,
        ("memory.store-handle", "StandaloneSpirv-OpTypeImage-06924"),
        "{ty} is an image, sampler or acceleration structure, which cannot be stored"
    );
    Ok(())
}

/// Checks a store's pointer against its object, and gives the pointer's type.
#[inline]
fn target(inst: Inst<'_>) -> Check<Type<'_>> {
    let (pointer, ty) = (readable_pointer(inst, 0)?, inst.operand_type(1));
    if let Some(class) = pointer.storage_class().filter(|&class| class != S::Function) {
        writable(inst, class)?;
    }
    ensure!(ty.exists() && !ty.is_void(), inst, STORE_TYPE, "{} has no value to store", inst.operand(1));
    let pointee = pointer.pointee();
    if pointee == ty || pointer.is_untyped_pointer() {
        return Ok(pointer);
    }
    if inst.module.options.relax_struct_store && have_one_layout(pointee, ty, &mut FxHashSet::default())? {
        return Ok(pointer);
    }
    Err(inst.wrong_operand(1, format_args!("have the type {pointee} that {} points to", inst.operand(0)), STORE_TYPE))
}

fn writable(inst: Inst<'_>, class: S) -> Check {
    const RULE: &str = "memory.read-only";
    let (module, pointer) = (inst.module, inst.operand(0));
    match class {
        S::UniformConstant | S::Input | S::PushConstant | S::ShaderRecordBufferKHR => {
            fail!(inst, RULE, "{pointer} points into {class}, which is read-only")
        }
        S::HitAttributeKHR => {
            let readers: Models = models![AnyHitKHR, ClosestHitKHR];
            let rule = (RULE, "StandaloneSpirv-HitAttributeKHR-04703");
            ensure!(!inst.models().intersects(readers), inst, rule, "{class} is read-only in {readers}");
        }
        S::Uniform if module.is_vulkan() => {
            let variable = origin(pointer);
            let block = without_array(variable.ty().pointee());
            ensure!(
                !variable.is_variable() || !module.is_decorated(block.id(), Decoration::Block),
                inst,
                (RULE, "StandaloneSpirv-Uniform-06925"),
                "{variable} is a uniform block, which is read-only"
            );
        }
        _ => {}
    }
    Ok(())
}

/// Whether two structs have matching members, and no offsets that differ. `seen` holds the pairs found to match.
fn have_one_layout(one: Type<'_>, other: Type<'_>, seen: &mut FxHashSet<(u32, u32)>) -> Check<bool> {
    let module = one.module;
    if !one.is_struct() || !other.is_struct() || one.count() != other.count() {
        return Ok(false);
    }
    if seen.insert((one.id(), other.id())) {
        module.spend(1 + one.count() as usize)?;
        for (index, (left, right)) in (0..).zip(one.members().zip(other.members())) {
            let offset = |ty: Type<'_>| module.member_decoration(ty.id(), index, Decoration::Offset).map(|it| it.value);
            let is_moved = offset(one).zip(offset(other)).is_some_and(|(left, right)| left != right);
            if is_moved || (left != right && !have_one_layout(left, right, seen)?) {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

#[inline]
fn small_numbers(inst: Inst<'_>, ty: Type<'_>) -> Check {
    let is_numeric = matches!(ty.code(), Code::TypeInt | Code::TypeFloat | Code::TypeVector | Code::TypeMatrix);
    ensure!(
        is_numeric || ty.is_pointer() || !is_storage_only(ty),
        inst,
        "memory.small-type",
        "{ty} holds 8-bit or 16-bit numbers, which without their capability move only as scalars, vectors or matrices"
    );
    Ok(())
}

const PREDICATED: &str = "memory.predicated";

pub(super) fn predicated_load(inst: Inst<'_>) -> Check {
    let ty = inst.result_is(NUMBER.or_vector(), PREDICATED)?;
    let pointer = source(inst)?;
    inst.operand_is(1, BOOL, PREDICATED)?;
    inst.operand_has(2, ty, PREDICATED)?;
    predicated_access(inst)?.check(Direction::Read, pointer)
}

pub(super) fn predicated_store(inst: Inst<'_>) -> Check {
    inst.operand_is(1, NUMBER.or_vector(), PREDICATED)?;
    let pointer = target(inst)?;
    inst.operand_is(2, BOOL, PREDICATED)?;
    predicated_access(inst)?.check(Direction::Write, pointer)
}

fn predicated_access(inst: Inst<'_>) -> Check<Access<'_>> {
    let access = Access::at(inst, 3);
    ensure!(!access.mask.contains(MemoryAccess::Volatile), inst, PREDICATED, "{} cannot be Volatile", inst.name());
    Ok(access)
}
