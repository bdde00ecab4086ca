//! Instructions that count, locate, combine or map the elements of a cooperative matrix.

use spirula_grammar::{Code, CooperativeMatrixUse};

use super::{CALLBACK, OPERAND, Signature, TYPE, of_sort};
use crate::fault::Check;
use crate::module::{Inst, Type};
use crate::rules::operands::{INT32, UINT32};

const MATRIX: Code = Code::TypeCooperativeMatrixKHR;

/// The arguments of a matrix's type.
const SCOPE: usize = 1;
pub(super) const ROWS: usize = 2;
pub(super) const COLUMNS: usize = 3;
const USE: usize = 4;

pub(super) fn parameter(matrix: Type<'_>, index: usize) -> Option<u64> {
    matrix.inst().operand(index).int_value()
}

pub(super) fn length(inst: Inst<'_>, sort: Code) -> Check {
    inst.result_is(UINT32, TYPE)?;
    of_sort(inst, inst.type_arg(0), sort).map(drop)
}

pub(super) fn coordinate(inst: Inst<'_>) -> Check {
    inst.result_is(INT32.vector_of(2), TYPE)?;
    of_sort(inst, inst.operand_type(0), MATRIX)?;
    inst.operand_is(1, INT32, OPERAND).map(drop)
}

pub(super) fn reduce(inst: Inst<'_>) -> Check {
    const RULE: &str = "cooperative.reduce";
    let (result, matrix) = (of_sort(inst, inst.ty(), MATRIX)?, of_sort(inst, inst.operand_type(0), MATRIX)?);
    let component = matrix.element();
    ensure!(result.element() == component, inst, TYPE, "{result} and {matrix} must have one component type");
    let is_scaled = |index, factor: u64| {
        parameter(result, index)
            .zip(parameter(matrix, index))
            .is_none_or(|(to, from)| to.checked_mul(factor) == Some(from))
    };
    ensure!(is_scaled(SCOPE, 1), inst, TYPE, "{result} and {matrix} must have one scope");
    for ty in [result, matrix] {
        let is_accumulator =
            parameter(ty, USE).is_none_or(|it| it == CooperativeMatrixUse::MatrixAccumulatorKHR.0.into());
        ensure!(is_accumulator, inst, TYPE, "{ty} must have the use MatrixAccumulatorKHR");
    }
    let (holds, what) = match inst.arg(1) {
        1 => (is_scaled(ROWS, 1), "as many rows as"),
        2 => (is_scaled(COLUMNS, 1), "as many columns as"),
        3 => (true, ""),
        4 => (is_scaled(ROWS, 2) && is_scaled(COLUMNS, 2), "half the rows and columns of"),
        _ => fail!(inst, RULE, "a reduction must be by Row, by Column, by both, or by 2x2"),
    };
    ensure!(holds, inst, RULE, "{result} must have {what} {matrix}");
    let function = inst.operand(2);
    let signature = Signature::of(inst, function)?;
    ensure!(
        signature.count() == 2
            && [signature.result(), signature.parameter(0), signature.parameter(1)] == [component; 3],
        inst,
        CALLBACK,
        "{function} must take two of the component type {component} and return one"
    );
    Ok(())
}

pub(super) fn per_element(inst: Inst<'_>) -> Check {
    let (matrix, function) = (of_sort(inst, inst.ty(), MATRIX)?, inst.operand(1));
    inst.operand_has(0, matrix, OPERAND)?;
    let (signature, component) = (Signature::of(inst, function)?, matrix.element());
    let count = inst.args().len() + 1;
    ensure!(signature.count() == count, inst, CALLBACK, "{function} must have {count} parameters");
    ensure!(
        signature.parameter(0).is_int_of(32)
            && signature.parameter(1).is_int_of(32)
            && [signature.parameter(2), signature.result()] == [component; 2],
        inst,
        CALLBACK,
        "{function} must take two 32-bit integers and the component type {component}, and return that type"
    );
    for index in 2..inst.args().len() {
        let mut ty = inst.operand_type(index);
        if ty.is_cooperative_matrix() {
            inst.operand_has(index, matrix, OPERAND)?;
            ty = component;
        }
        let (parameter, operand) = (signature.parameter(index + 1), inst.operand(index));
        ensure!(parameter == ty, inst, CALLBACK, "{function} must take {ty} for {operand}, but takes {parameter}");
    }
    Ok(())
}
