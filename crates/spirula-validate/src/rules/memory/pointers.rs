//! Pointer types, and the instructions that ask about a pointer without reading through it.

use spirula_grammar::{Capability, Code, Decoration, StorageClass as S};

use super::logical;
use crate::fault::Check;
use crate::module::Inst;
use crate::rules::operands::{BOOL, INT, UINT};

pub(super) fn array_length(inst: Inst<'_>) -> Check {
    const RULE: &str = "pointer.array-length";
    inst.result_is(UINT.bits(32 | 64), "pointer.result-type")?;
    let is_untyped = inst.code() == Code::UntypedArrayLengthKHR;
    let index = usize::from(is_untyped);
    let (pointer, member) = (inst.operand_type(index), inst.arg(index + 1));
    let block = if is_untyped { inst.type_arg(0) } else { pointer.pointee() };
    if is_untyped && !pointer.is_untyped_pointer() {
        return Err(inst.wrong_operand(index, format_args!("be an untyped pointer"), RULE));
    }
    ensure!(block.is_struct(), inst, RULE, "{} needs a struct, which {} does not give", inst.name(), inst.operand(0));
    let is_last = block.count().checked_sub(1) == Some(member);
    ensure!(is_last, inst, RULE, "member {member} is not the last member of {block}");
    let is_array = block.member(member).code() == Code::TypeRuntimeArray;
    ensure!(is_array, inst, RULE, "the last member of {block} must be a runtime array");
    let module = inst.module;
    ensure!(
        !(module.is_vulkan()
            && pointer.storage_class() == Some(S::Uniform)
            && module.is_decorated(block.id(), Decoration::Block)),
        inst,
        (RULE, "StandaloneSpirv-OpArrayLength-11805"),
        "{block} is a uniform block, whose runtime array has no length to ask for"
    );
    Ok(())
}

pub(super) fn comparison(inst: Inst<'_>) -> Check {
    const OPERAND: &str = "pointer.comparison-operand";
    const CLASS: &str = "pointer.comparison-class";
    let (module, is_difference) = (inst.module, inst.code() == Code::PtrDiff);
    inst.result_is(if is_difference { INT } else { BOOL }, "pointer.result-type")?;
    let (left, right) = (inst.operand_type(0), inst.operand_type(1));
    let Some(class) = left.storage_class() else {
        return Err(inst.wrong_operand(0, format_args!("be a pointer"), OPERAND));
    };
    if is_difference || !(left.is_untyped_pointer() || right.is_untyped_pointer()) {
        inst.operand_has(1, left, OPERAND)?;
    } else if right.storage_class() != Some(class) {
        return Err(inst.wrong_operand(1, format_args!("be a pointer into {class}"), OPERAND));
    }
    let capability = match class {
        S::PhysicalStorageBuffer => fail!(inst, CLASS, "pointers into {class} cannot be compared"),
        _ if !logical::is_logical(left) => return Ok(()),
        S::StorageBuffer => Capability::VariablePointersStorageBuffer,
        S::Workgroup => Capability::VariablePointers,
        _ => fail!(inst, CLASS, "logical pointers into {class} cannot be compared"),
    };
    ensure!(module.has(capability), inst, CLASS, "comparing logical pointers into {class} needs {capability}");
    Ok(())
}

pub(super) fn pointer_type(inst: Inst<'_>) -> Check {
    let (module, class) = (inst.module, S(inst.arg(0)));
    if !module.is_vulkan() {
        return Ok(());
    }
    if inst.code() == Code::TypeUntypedPointerKHR {
        untyped_in_vulkan(inst, class)?;
    }
    let is_foreign = matches!(class, S::CrossWorkgroup | S::Generic | S::AtomicCounter)
        || matches!(class, S::CodeSectionINTEL | S::DeviceOnlyALTERA | S::HostOnlyALTERA);
    ensure!(
        !is_foreign,
        inst,
        ("storage.environment", "StandaloneSpirv-None-04643"),
        "Vulkan has no {class} storage class"
    );
    Ok(())
}

fn untyped_in_vulkan(inst: Inst<'_>, class: S) -> Check {
    const RULE: &str = "storage.untyped";
    let capability = match class {
        S::Uniform | S::StorageBuffer | S::PhysicalStorageBuffer | S::PushConstant => return Ok(()),
        S::Workgroup => Capability::WorkgroupMemoryExplicitLayoutKHR,
        S::UniformConstant | S::Image => Capability::DescriptorHeapEXT,
        _ => fail!(
            inst,
            (RULE, "StandaloneSpirv-OpTypeUntypedPointerKHR-11417"),
            "an untyped pointer needs memory with an explicit layout, which {class} lacks"
        ),
    };
    ensure!(inst.module.has(capability), inst, RULE, "an untyped pointer into {class} needs {capability}");
    Ok(())
}
