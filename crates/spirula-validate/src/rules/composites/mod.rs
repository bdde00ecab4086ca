//! Making, taking apart and copying composites.

mod arrays_as_matrices;
mod construct;
mod likeness;

use spirula_grammar::Code;

pub(super) use self::construct::constituents;
pub(super) use self::likeness::are_alike;
use super::InstRule;
use super::operands::INT;
use super::shapes::has_length_id;
use crate::fault::Check;
use crate::module::{Inst, Type};

const RESULT: &str = "composite.result-type";
const OPERAND: &str = "composite.operand-type";
const INDEX: &str = "composite.index";

/// The specification's limit on the indices of one extraction or insertion.
const MOST_INDICES: usize = 255;

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::VectorExtractDynamic => extract_dynamic,
        Code::VectorInsertDynamic => insert_dynamic,
        Code::VectorShuffle => shuffle,
        Code::CompositeConstruct | Code::CompositeConstructReplicateEXT => constituents,
        Code::CompositeExtract => extract,
        Code::CompositeInsert => insert,
        Code::CopyObject => copy,
        Code::CopyLogical => copy_logical,
        Code::Transpose => transpose,
        Code::BitCastArrayQCOM => arrays_as_matrices::bitcast,
        Code::ExtractSubArrayQCOM => arrays_as_matrices::slice,
        Code::CompositeConstructCoopMatQCOM => {
            |inst| arrays_as_matrices::convert(inst, inst.operand_type(0), inst.ty())
        }
        Code::CompositeExtractCoopMatQCOM => |inst| arrays_as_matrices::convert(inst, inst.ty(), inst.operand_type(0)),
        _ => return None,
    })
}

fn vector_result(inst: Inst<'_>) -> Check<Type<'_>> {
    let ty = inst.ty();
    ensure!(ty.is_vector(), inst, RESULT, "the result type of {} must be a vector, but is {ty}", inst.code());
    Ok(ty)
}

fn vector_operand<'a>(inst: Inst<'a>, index: usize, component: Type<'_>) -> Check<Type<'a>> {
    let ty = inst.operand_type(index);
    match ty.is_vector() && ty.element() == component {
        true => Ok(ty),
        false => Err(inst.wrong_operand(index, format_args!("be a vector of {component}"), OPERAND)),
    }
}

fn extract_dynamic(inst: Inst<'_>) -> Check {
    let ty = inst.ty();
    ensure!(ty.is_scalar(), inst, RESULT, "the result type of OpVectorExtractDynamic must be a scalar, but is {ty}");
    vector_operand(inst, 0, ty)?;
    inst.operand_is(1, INT, OPERAND).map(drop)
}

fn insert_dynamic(inst: Inst<'_>) -> Check {
    let ty = vector_result(inst)?;
    inst.operand_has(0, ty, OPERAND)?;
    inst.operand_has(1, ty.element(), OPERAND)?;
    inst.operand_is(2, INT, OPERAND).map(drop)
}

fn shuffle(inst: Inst<'_>) -> Check {
    let (ty, picks) = (vector_result(inst)?, inst.args_from(2));
    let (count, given) = (ty.count(), picks.len());
    ensure!(given == count as usize || count == 0, inst, RESULT, "{ty} has {count} components, but {given} are picked");
    let (first, second) = (vector_operand(inst, 0, ty.element())?, vector_operand(inst, 1, ty.element())?);
    // `spirv-val` takes a length that is an id for at least 4.
    let length = |ty: Type<'_>| if has_length_id(ty) { ty.count().max(4) } else { ty.count() };
    let total = length(first).saturating_add(length(second));
    match picks.iter().find(|&&pick| pick >= total && pick != u32::MAX) {
        Some(pick) => fail!(inst, INDEX, "there is no component {pick} among the {total} of the two vectors"),
        None => Ok(()),
    }
}

/// The type of the part that the indices after argument `composite` lead to.
#[inline]
fn part(inst: Inst<'_>, composite: usize) -> Check<Type<'_>> {
    let (indices, mut ty) = (inst.args_from(composite + 1), inst.operand_type(composite));
    let (name, given) = (inst.code(), indices.len());
    ensure!((1..=MOST_INDICES).contains(&given), inst, INDEX, "{name} takes 1 to {MOST_INDICES} indices, not {given}");
    for &index in indices {
        let length = match ty.code() {
            Code::TypeVector | Code::TypeMatrix | Code::TypeStruct => Some(ty.count().into()),
            Code::TypeArray => ty.array_length(),
            Code::TypeVectorIdEXT | Code::TypeRuntimeArray | Code::TypeNodePayloadArrayAMDX => None,
            _ if ty.is_cooperative_matrix() => None,
            _ => fail!(inst, INDEX, "{name} has the index {index} into {ty}, which is not a composite"),
        };
        if let Some(length) = length {
            ensure!(u64::from(index) < length, inst, INDEX, "{ty} has {length} parts, so {index} is not an index");
        }
        ty = if ty.is_struct() { ty.member(index) } else { ty.element() };
    }
    Ok(ty)
}

fn extract(inst: Inst<'_>) -> Check {
    let (ty, part) = (inst.ty(), part(inst, 0)?);
    ensure!(ty == part, inst, RESULT, "the indices lead to the type {part}, but the result type is {ty}");
    Ok(())
}

fn insert(inst: Inst<'_>) -> Check {
    inst.operand_has(1, inst.ty(), OPERAND)?;
    inst.operand_has(0, part(inst, 1)?, OPERAND)
}

fn copy(inst: Inst<'_>) -> Check {
    ensure!(!inst.ty().is_void(), inst, RESULT, "the result type of OpCopyObject cannot be void");
    inst.operand_has(0, inst.ty(), OPERAND)
}

fn copy_logical(inst: Inst<'_>) -> Check {
    let (ty, source) = (inst.ty(), inst.operand_type(0));
    match ty != source && are_alike(ty, source) {
        true => Ok(()),
        false => Err(inst.wrong_operand(0, format_args!("have another type of the same structure as {ty}"), OPERAND)),
    }
}

fn transpose(inst: Inst<'_>) -> Check {
    let (ty, source) = (inst.ty(), inst.operand_type(0));
    ensure!(ty.is_matrix(), inst, RESULT, "the result type of OpTranspose must be a matrix, but is {ty}");
    let (rows, columns, scalar) = (ty.count(), ty.element().count(), ty.scalar());
    if source.is_matrix() && source.scalar() == scalar && (source.element().count(), source.count()) == (rows, columns)
    {
        return Ok(());
    }
    Err(inst.wrong_operand(0, format_args!("be a matrix of {scalar} with {columns} columns of {rows}"), OPERAND))
}
