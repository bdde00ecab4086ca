//! Instructions that ask about a pointer without reading through it.

use spirula_grammar::{AddressingModel, Capability, Code, Decoration, StorageClass as S};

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
        _ if module.addressing_model != AddressingModel::Logical => return Ok(()),
        S::StorageBuffer => Capability::VariablePointersStorageBuffer,
        S::Workgroup => Capability::VariablePointers,
        _ => fail!(inst, CLASS, "logical pointers into {class} cannot be compared"),
    };
    ensure!(module.has(capability), inst, CLASS, "comparing logical pointers into {class} needs {capability}");
    Ok(())
}

pub(super) fn lifetime(inst: Inst<'_>) -> Check {
    const RULE: &str = "pointer.lifetime";
    let pointer = inst.operand_type(0);
    if pointer.storage_class() != Some(S::Function) {
        return Err(inst.wrong_operand(0, format_args!("be a pointer into Function"), RULE));
    }
    let may_be_sized = inst.module.has(Capability::Addresses);
    ensure!(inst.arg(1) == 0 || may_be_sized, inst, RULE, "a size other than 0 needs the Addresses capability");
    Ok(())
}
