//! That the constituents of a composite, constant or not, fill its type.

use spirula_grammar::{Capability, Code};

use super::RESULT;
use crate::fault::Check;
use crate::module::{Inst, Type};
use crate::rules::shapes::{differ, has_length_id};

const COUNT: &str = "composite.constituent-count";
const TYPE: &str = "composite.constituent-type";

pub(in crate::rules) fn constituents(inst: Inst<'_>) -> Check {
    let (ty, name) = (inst.ty(), inst.code());
    let count = match ty.code() {
        _ if ty.is_vector() && name == Code::CompositeConstruct => return vector(inst),
        Code::TypeVector | Code::TypeMatrix | Code::TypeStruct => Some(ty.count().into()),
        // `spirv-val` checks nothing in these two cases.
        Code::TypeArray if name == Code::CompositeConstruct && ty.array_length().is_none() => return Ok(()),
        Code::TypeRuntimeArray if inst.is_constant() => return Ok(()),
        // Nor does it count the constants in an array whose length has another width.
        Code::TypeArray if inst.is_constant() && ty.inst().operand_type(1).width() != 32 => None,
        Code::TypeArray | Code::TypeVectorIdEXT => ty.inst().operand(1).int_value(),
        Code::TypeCooperativeMatrixKHR | Code::TypeCooperativeMatrixNV => Some(1),
        Code::TypeTensorARM if name != Code::CompositeConstruct => return tensor(inst),
        _ => fail!(inst, RESULT, "the result type of {name} must be a composite of a known size, but is {ty}"),
    };
    if !is_replicated(inst) {
        has_count(inst, count, inst.args().len() as u64)?;
    } else if ty.is_struct() {
        inst.module.spend(ty.count() as usize)?;
        return ty.members().try_for_each(|member| has_type(inst, inst.arg(0), member));
    }
    match ty.is_struct() {
        true => inst.args().iter().zip(ty.members()).try_for_each(|(&id, member)| has_type(inst, id, member)),
        false => inst.args().iter().try_for_each(|&id| has_type(inst, id, ty.element())),
    }
}

fn is_replicated(inst: Inst<'_>) -> bool {
    (Code::ConstantCompositeReplicateEXT..=Code::CompositeConstructReplicateEXT).contains(&inst.code())
}

fn has_count(inst: Inst<'_>, count: Option<u64>, given: u64) -> Check {
    match count.filter(|&count| count != given) {
        Some(count) => fail!(inst, COUNT, "{} has {count} parts, but {given} are given", inst.ty()),
        None => Ok(()),
    }
}

#[inline]
fn has_type(inst: Inst<'_>, id: u32, part: Type<'_>) -> Check {
    let ty = inst.module.type_of(id);
    ensure!(ty == part, inst, TYPE, "the constituent {} must have the type {part}, not {ty}", inst.module.def(id));
    Ok(())
}

/// A vector that is not constant can be joined from shorter ones.
fn vector(inst: Inst<'_>) -> Check {
    let (ty, mut given) = (inst.ty(), 0);
    let has_enough = inst.args().len() >= 2 || has_length_id(ty) || inst.module.has(Capability::LongVectorEXT);
    ensure!(has_enough, inst, COUNT, "a vector is made of at least two constituents");

    for &id in inst.args() {
        let part = inst.module.type_of(id);
        if part.code() == Code::TypeVector && part.element() == ty.element() {
            given += u64::from(part.count());
        } else {
            has_type(inst, id, ty.element())?;
            given += 1;
        }
    }
    has_count(inst, Some(ty.count().into()).filter(|&count| count != 0), given)
}

/// A tensor is made of tensors of the next lower rank, and at last of its elements.
fn tensor(inst: Inst<'_>) -> Check {
    let (module, ty) = (inst.module, inst.ty());
    let (element, rank, shape) = (ty.inst().type_arg(0), ty.inst().operand(1).int_value(), ty.inst().operand(2));
    ensure!(shape.exists(), inst, RESULT, "the tensor type {ty} has no shape, so it has no constituents");
    if is_replicated(inst) {
        return has_type(inst, inst.arg(0), element);
    }
    has_count(inst, extent(shape, 0), inst.args().len() as u64)?;
    let Some(rank) = rank else { return Ok(()) };
    for &id in inst.args() {
        if rank <= 1 {
            has_type(inst, id, element)?;
            continue;
        }
        let slice = module.type_of(id).inst();
        let inner = slice.operand(2);
        module.spend(inner.args().len())?;
        let differs = |axis| differ(extent(inner, axis), extent(shape, axis + 1));
        let fits = slice.code() == Code::TypeTensorARM
            && slice.type_arg(0) == element
            && slice.operand(1).int_value().is_none_or(|lower| lower == rank - 1)
            && !(0..inner.args().len()).any(differs);
        ensure!(fits, inst, TYPE, "the constituent {} must be {ty} less its first dimension", module.def(id));
    }
    Ok(())
}

fn extent(shape: Inst<'_>, axis: usize) -> Option<u64> {
    shape
        .operand(axis)
        .int_value()
        .filter(|_| matches!(shape.code(), Code::ConstantComposite | Code::SpecConstantComposite))
}
