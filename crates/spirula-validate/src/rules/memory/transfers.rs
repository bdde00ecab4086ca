//! Copies from memory to memory.

use spirula_grammar::{Capability, StorageClass};

use super::narrow::{capability_for, is_storage_only};
use super::{Access, Direction};
use crate::fault::Check;
use crate::module::{Inst, Type};
use crate::rules::operands::INT;

const SIZE: &str = "memory.copy-size";

pub(super) fn copy(inst: Inst<'_>) -> Check {
    const RULE: &str = "memory.copy-type";
    let pointers = pointers(inst)?;
    let [target, source] = pointers.map(Type::pointee);
    let ty = if target.exists() { target } else { source };
    ensure!(ty.exists(), inst, RULE, "OpCopyMemory needs a typed pointer to tell it the size");
    ensure!(!ty.is_void(), inst, RULE, "OpCopyMemory cannot copy {ty}, which has no size");
    ensure!(ty == source || !source.exists(), inst, RULE, "the target points to {target}, but the source to {source}");
    operands(inst, 2, pointers)?;
    ensure!(
        !is_storage_only(ty),
        inst,
        "memory.small-type",
        "{ty} holds 8-bit or 16-bit numbers, which cannot be copied without their capability"
    );
    Ok(())
}

pub(super) fn sized_copy(inst: Inst<'_>) -> Check {
    let (pointers, size) = (pointers(inst)?, inst.operand(2));
    let ty = inst.operand_is(2, INT, SIZE)?;
    if let Some(bytes) = size.int_value() {
        ensure!(bytes != 0, inst, SIZE, "the size {size} cannot be 0");
        let is_negative = ty.inst().arg(1) == 1 && size.signed_value().is_some_and(i64::is_negative);
        ensure!(!is_negative, inst, SIZE, "the size {size} cannot be negative");
        if inst.module.has(Capability::Shader) {
            pointers
                .into_iter()
                .filter_map(Type::storage_class)
                .try_for_each(|class| whole_units(inst, bytes, class))?;
        }
    }
    operands(inst, 3, pointers)
}

/// A shader cannot copy in smaller units than the storage class can hold.
fn whole_units(inst: Inst<'_>, bytes: u64, class: StorageClass) -> Check {
    let holds = |&(width, anywhere): &(u32, Capability)| {
        inst.module.has(anywhere) || capability_for(class, width).is_some_and(|capability| inst.module.has(capability))
    };
    let unit =
        [(8, Capability::Int8), (16, Capability::Int16)].into_iter().find(holds).map_or(4, |(width, _)| width / 8);
    ensure!(
        bytes.is_multiple_of(unit.into()),
        inst,
        (SIZE, "RuntimeSpirv-Size-11165"),
        "the size must be a multiple of {unit}, the least that the capabilities let {class} hold, but is {bytes}"
    );
    Ok(())
}

/// The types of the target and the source.
fn pointers(inst: Inst<'_>) -> Check<[Type<'_>; 2]> {
    match (0..2).find(|&index| !inst.operand_type(index).is_pointer()) {
        Some(index) => Err(inst.wrong_operand(index, format_args!("be a pointer"), "memory.not-a-pointer")),
        None => Ok([inst.operand_type(0), inst.operand_type(1)]),
    }
}

/// Of two masks, the first is for the write and the second for the read. spirv-val holds each to both pointers.
fn operands(inst: Inst<'_>, index: usize, pointers: [Type<'_>; 2]) -> Check {
    let check = |access: Access<'_>, direction| pointers.iter().try_for_each(|&it| access.check(direction, it));
    let first = Access::at(inst, index);
    if first.end() >= inst.args().len() {
        return check(first, Direction::Both);
    }
    let code = inst.code();
    ensure!(inst.module.is_at_least(4), inst, "memory.copy-operands", "{code} takes two masks only from SPIR-V 1.4 on");
    check(first, Direction::Write)?;
    check(Access::at(inst, first.end()), Direction::Read)
}
