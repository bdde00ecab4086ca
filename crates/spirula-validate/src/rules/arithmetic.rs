//! Arithmetic on scalars, vectors and matrices, cooperative or not.

use spirula_grammar::{Code, CooperativeMatrixUse};

use super::InstRule;
use super::operands::{FLOAT, INT, Kind, UINT};
use super::shapes::{COLUMNS, Change, ROWS, SCOPE, USE, property};
use crate::fault::Check;
use crate::module::{Inst, Type};

const RESULT: &str = "arithmetic.result-type";
const OPERAND: &str = "arithmetic.operand-type";

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::FNegate | Code::FAdd | Code::FSub | Code::FMul | Code::FDiv | Code::FRem | Code::FMod | Code::FmaKHR => {
            |inst| of_one_type(inst, FLOAT)
        }
        Code::UDiv | Code::UMod => |inst| of_one_type(inst, UINT),
        Code::SNegate | Code::IAdd | Code::ISub | Code::IMul | Code::SDiv | Code::SRem | Code::SMod => of_any_sign,
        Code::IAddCarry | Code::ISubBorrow | Code::UMulExtended => |inst| extended(inst, UINT),
        Code::SMulExtended => |inst| extended(inst, INT),
        Code::VectorTimesScalar => vector_times_scalar,
        Code::MatrixTimesScalar => matrix_times_scalar,
        Code::VectorTimesMatrix => vector_times_matrix,
        Code::MatrixTimesVector => matrix_times_vector,
        Code::MatrixTimesMatrix => matrix_times_matrix,
        Code::OuterProduct => outer_product,
        Code::CooperativeMatrixMulAddKHR => |inst| multiply_add(inst, Code::TypeCooperativeMatrixKHR),
        Code::CooperativeMatrixMulAddNV => |inst| multiply_add(inst, Code::TypeCooperativeMatrixNV),
        _ => return None,
    })
}

/// The opcode as it is written. `spirv-val` makes none of the exceptions below within `OpSpecConstantOp`.
fn outer_code(inst: Inst<'_>) -> Code {
    Code::from_word(inst.words()[0])
}

fn is_remainder(inst: Inst<'_>) -> bool {
    matches!(outer_code(inst), Code::FRem | Code::FMod | Code::UMod | Code::SRem | Code::SMod)
}

fn is_product(inst: Inst<'_>) -> bool {
    matches!(outer_code(inst), Code::FMul | Code::IMul)
}

/// Requires a scalar, a vector or, if the operation applies to one, a cooperative matrix of this component.
#[inline]
fn result(inst: Inst<'_>, component: Kind) -> Check<Type<'_>> {
    let ty = inst.ty();
    let is_matrix = match ty.code() {
        Code::TypeCooperativeMatrixKHR => !is_remainder(inst),
        Code::TypeCooperativeMatrixNV => !is_remainder(inst) && !is_product(inst),
        _ => false,
    };
    if is_matrix && component.admits(ty.scalar()) { Ok(ty) } else { inst.result_is(component.or_vector(), RESULT) }
}

/// Checks an operand of a cooperative type by its shape, since specialization can make two such types one. Tells
/// whether it did. Like `spirv-val`, this does not compare the components.
fn matches_in_shape(inst: Inst<'_>, index: usize, component: Kind) -> Check<bool> {
    match inst.ty().code() {
        Code::TypeVectorIdEXT if !is_remainder(inst) => inst.operand_length_matches(index, OPERAND)?,
        Code::TypeCooperativeMatrixKHR if !is_product(inst) => {
            inst.operand_shape_matches(index, Change::default(), OPERAND)?;
            inst.operand_components_are(index, component, OPERAND)?;
        }
        _ => return Ok(false),
    }
    Ok(true)
}

#[inline]
fn of_one_type(inst: Inst<'_>, component: Kind) -> Check {
    let ty = result(inst, component)?;
    for index in 0..inst.args().len() {
        if inst.operand_type(index) != ty && !matches_in_shape(inst, index, component)? {
            inst.operand_has(index, ty, OPERAND)?;
        }
    }
    Ok(())
}

fn of_any_sign(inst: Inst<'_>) -> Check {
    let ty = result(inst, INT)?;
    for index in (0..inst.args().len()).filter(|&index| inst.operand_type(index) != ty) {
        if !matches_in_shape(inst, index, INT)? && !ty.is_cooperative_matrix() {
            inst.operand_is(index, INT.or_vector(), OPERAND)?;
        }
        inst.operand_count_matches(index, OPERAND)?;
        inst.operand_width_matches(index, ty, OPERAND)?;
    }
    Ok(())
}

/// The result is a pair: the low and the high bits.
fn extended(inst: Inst<'_>, component: Kind) -> Check {
    let (ty, half, kind) = (inst.ty(), inst.ty().member(0), component.or_vector());
    let is_pair = ty.count() == 2 && kind.admits(half) && ty.member(1) == half;
    let name = inst.code();
    ensure!(is_pair, inst, RESULT, "the result type {ty} of {name} must have two members of one type, {kind}");
    (0..2).try_for_each(|index| inst.operand_has(index, half, OPERAND))
}

fn vector_times_scalar(inst: Inst<'_>) -> Check {
    let ty = inst.result_is(FLOAT.vector(), RESULT)?;
    inst.operand_has(0, ty, OPERAND)?;
    inst.operand_has(1, ty.scalar(), OPERAND)
}

fn matrix_times_scalar(inst: Inst<'_>) -> Check {
    let ty = if inst.ty().is_cooperative_matrix() { inst.ty() } else { matrix_result(inst)? };
    inst.operand_has(0, ty, OPERAND)?;
    inst.operand_has(1, ty.scalar(), OPERAND)
}

fn vector_times_matrix(inst: Inst<'_>) -> Check {
    let ty = inst.result_is(FLOAT.vector(), RESULT)?;
    let matrix = matrix_operand(inst, 1, Some(ty.count()))?;
    vector_operand(inst, 0, matrix.element().count())
}

fn matrix_times_vector(inst: Inst<'_>) -> Check {
    let ty = inst.result_is(FLOAT.vector(), RESULT)?;
    let matrix = matrix_operand(inst, 0, None)?;
    has_column(inst, 0, ty)?;
    vector_operand(inst, 1, matrix.count())
}

fn matrix_times_matrix(inst: Inst<'_>) -> Check {
    let ty = matrix_result(inst)?;
    let rows = matrix_operand(inst, 1, Some(ty.count()))?.element().count();
    matrix_operand(inst, 0, Some(rows))?;
    has_column(inst, 0, ty.element())
}

fn outer_product(inst: Inst<'_>) -> Check {
    let ty = matrix_result(inst)?;
    inst.operand_has(0, ty.element(), OPERAND)?;
    vector_operand(inst, 1, ty.count())
}

/// `A * B + C`, on cooperative matrices that this opcode declares.
fn multiply_add(inst: Inst<'_>, sort: Code) -> Check {
    let (result, [a, b, c]) = (inst.ty(), [0, 1, 2].map(|index| inst.operand_type(index)));
    ensure!(
        result.code() == sort,
        inst,
        RESULT,
        "the result type of {} must be an {sort}, but is {result}",
        inst.code()
    );
    for (index, ty) in [a, b, c].into_iter().enumerate() {
        if ty.code() != sort {
            return Err(inst.wrong_operand(index, format_args!("be of an {sort}"), OPERAND));
        }
        // The uses are numbered in the order of the operands.
        if sort == Code::TypeCooperativeMatrixKHR && property(ty, USE) != Some(index as u64) {
            let usage = CooperativeMatrixUse(index as u32);
            return Err(inst.wrong_operand(index, format_args!("have the use {usage}"), OPERAND));
        }
    }
    let groups: [(_, &[_]); 4] = [
        ("scope", &[(a, SCOPE), (b, SCOPE), (c, SCOPE), (result, SCOPE)]),
        ("number of rows", &[(a, ROWS), (c, ROWS), (result, ROWS)]),
        ("number of columns", &[(b, COLUMNS), (c, COLUMNS), (result, COLUMNS)]),
        ("inner dimension", &[(a, COLUMNS), (b, ROWS)]),
    ];
    for (what, group) in groups {
        let mut known = group.iter().filter_map(|&(ty, index)| Some((ty, property(ty, index)?)));
        if let Some((first, value)) = known.next()
            && let Some((other, _)) = known.find(|it| it.1 != value)
        {
            fail!(inst, "arithmetic.matrix-shape", "{first} and {other} must agree in the product's {what}");
        }
    }
    Ok(())
}

fn matrix_result(inst: Inst<'_>) -> Check<Type<'_>> {
    let ty = inst.ty();
    ensure!(ty.is_matrix(), inst, RESULT, "the result type of {} must be a matrix, but is {ty}", inst.code());
    Ok(ty)
}

/// Requires a matrix of the result's components.
fn matrix_operand(inst: Inst<'_>, index: usize, columns: Option<u32>) -> Check<Type<'_>> {
    let (ty, scalar) = (inst.operand_type(index), inst.ty().scalar());
    if !ty.is_matrix() || ty.scalar() != scalar {
        return Err(inst.wrong_operand(index, format_args!("be a matrix of {scalar}"), OPERAND));
    }
    match columns.filter(|&columns| columns != ty.count()) {
        Some(columns) => Err(inst.wrong_operand(index, format_args!("have {columns} columns"), OPERAND)),
        None => Ok(ty),
    }
}

fn has_column(inst: Inst<'_>, index: usize, column: Type<'_>) -> Check {
    match inst.operand_type(index).element() == column {
        true => Ok(()),
        false => Err(inst.wrong_operand(index, format_args!("have columns of the type {column}"), OPERAND)),
    }
}

/// Requires a vector of the result's components.
fn vector_operand(inst: Inst<'_>, index: usize, count: u32) -> Check {
    let (ty, scalar) = (inst.operand_type(index), inst.ty().scalar());
    match ty.is_vector() && ty.scalar() == scalar && ty.count() == count {
        true => Ok(()),
        false => Err(inst.wrong_operand(index, format_args!("be a vector of {count} {scalar}"), OPERAND)),
    }
}
