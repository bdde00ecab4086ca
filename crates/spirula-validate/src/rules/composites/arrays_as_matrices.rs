//! The arrays that hold one invocation's share of a cooperative matrix (`SPV_QCOM_cooperative_matrix_conversion`).

use spirula_grammar::{Code, CooperativeMatrixUse, Scope};

use super::{OPERAND, RESULT};
use crate::fault::Check;
use crate::module::{Inst, Type};
use crate::rules::operands::{FLOAT, INT, INT32, UINT32};
use crate::rules::shapes::{COLUMNS, ROWS, SCOPE, USE, differ, property};

const SHAPE: &str = "composite.matrix-array";

/// The bits in a row of a left factor, and in a column of a right one.
const FACTOR_BITS: u64 = 256;

fn is_word_or_half(ty: Type<'_>) -> bool {
    INT32.admits(ty) || is_float_or_half(ty)
}

fn is_float_or_half(ty: Type<'_>) -> bool {
    FLOAT.bits(16 | 32).admits(ty) && ty.encoding().is_none()
}

fn arrays(inst: Inst<'_>) -> Check {
    for (ty, rule) in [(inst.ty(), RESULT), (inst.operand_type(0), OPERAND)] {
        let is_allowed = ty.code() == Code::TypeArray && is_word_or_half(ty.element());
        ensure!(is_allowed, inst, rule, "{} takes arrays of 32-bit numbers or 16-bit floats, not {ty}", inst.code());
    }
    Ok(())
}

pub(super) fn bitcast(inst: Inst<'_>) -> Check {
    arrays(inst)?;
    let bits = |ty: Type<'_>| ty.array_length().map(|length| length.saturating_mul(ty.element().width().into()));
    match differ(bits(inst.ty()), bits(inst.operand_type(0))) {
        true => Err(inst.wrong_operand(0, format_args!("have as many bits as {}", inst.ty()), OPERAND)),
        false => Ok(()),
    }
}

pub(super) fn slice(inst: Inst<'_>) -> Check {
    arrays(inst)?;
    let element = inst.ty().element();
    if inst.operand_type(0).element() != element {
        return Err(inst.wrong_operand(0, format_args!("be an array of {element}"), OPERAND));
    }
    // `spirv-val` takes a vector or matrix of such integers too.
    inst.operand_components_are(1, INT32, OPERAND)
}

/// A conversion between an array and a matrix, in either direction.
pub(super) fn convert(inst: Inst<'_>, array: Type<'_>, matrix: Type<'_>) -> Check {
    let (name, component) = (inst.code(), matrix.scalar());
    ensure!(array.code() == Code::TypeArray, inst, SHAPE, "{name} needs an array where it has {array}");
    let is_matrix = matrix.code() == Code::TypeCooperativeMatrixKHR;
    ensure!(is_matrix, inst, SHAPE, "{name} needs a cooperative matrix where it has {matrix}");
    let is_packed = array.element() != component;
    // `spirv-val` takes any element in an extracted array if a size is left to specialization.
    let is_made = name == Code::CompositeConstructCoopMatQCOM;
    let is_open = array.array_length().is_none() || property(matrix, COLUMNS).is_none();
    let is_allowed = !is_packed || UINT32.admits(array.element()) || (is_open && !is_made);
    ensure!(is_allowed, inst, SHAPE, "{array} must be an array of {component} or of 32-bit unsigned integers");
    let is_allowed = !differ(property(matrix, SCOPE), Some(Scope::Subgroup.0.into()));
    ensure!(is_allowed, inst, SHAPE, "the scope of {matrix} must be Subgroup");
    let usage = property(matrix, USE).map(|usage| CooperativeMatrixUse(usage as u32));
    let Some(usage) = usage.filter(|usage| usage.entry().is_some()) else {
        fail!(inst, SHAPE, "the use of {matrix} must be a known one, and not left to specialization");
    };
    let count = property(matrix, if usage == CooperativeMatrixUse::MatrixBKHR { ROWS } else { COLUMNS });
    let bits = count.map(|count| count.saturating_mul(component.width().into()));
    let is_allowed = match usage {
        CooperativeMatrixUse::MatrixAccumulatorKHR => is_word_or_half(component),
        _ => (INT.bits(8).admits(component) || is_float_or_half(component)) && !differ(bits, Some(FACTOR_BITS)),
    };
    ensure!(is_allowed, inst, SHAPE, "{name} does not take a {usage} of the size and components of {matrix}");
    let length = if is_packed { bits.map(|bits| bits / 32) } else { count };
    // It also makes an accumulator of a word for each column, whatever the component.
    let has_word_each = is_made && usage == CooperativeMatrixUse::MatrixAccumulatorKHR && count == array.array_length();
    let fits = has_word_each || !differ(length, array.array_length());
    ensure!(fits, inst, SHAPE, "{array} must have {} elements to match {matrix}", length.unwrap_or(0));
    Ok(())
}
