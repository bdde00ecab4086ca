//! Loads, stores and products of cooperative vectors.

use spirula_grammar::{Code, ComponentType};

use super::{OPERAND, POINTER, TYPE, constant, of_sort, shared_pointer};
use crate::fault::Check;
use crate::module::{Inst, Type};
use crate::rules::memory::{Access, Direction};
use crate::rules::operands::{BOOL, FLOAT, INT, INT32, NUMBER};

const VECTOR: Code = Code::TypeVectorIdEXT;

/// Checks a pointer to an array of numbers and the offset after it, and gives the pointer's type.
fn address(inst: Inst<'_>, index: usize) -> Check<Type<'_>> {
    let pointer = shared_pointer(inst, index, POINTER)?;
    let array = pointer.pointee();
    if !array.is_array() || !NUMBER.or_vector().admits(array.element()) {
        return Err(inst.wrong_operand(index, format_args!("point to an array of numbers or vectors"), POINTER));
    }
    inst.operand_is(index + 1, INT.bits(32 | 64), OPERAND)?;
    Ok(pointer)
}

fn constant_word(inst: Inst<'_>, index: usize) -> Check<Option<u64>> {
    inst.operand_is(index, INT32, OPERAND)?;
    constant(inst, index)?;
    Ok(inst.operand(index).int_value())
}

fn optional_stride(inst: Inst<'_>, index: usize) -> Check {
    if index < inst.args().len() { inst.operand_is(index, INT32, OPERAND).map(drop) } else { Ok(()) }
}

pub(super) fn load_or_store(inst: Inst<'_>) -> Check {
    let (direction, ty, index) = match inst.code() {
        Code::CooperativeVectorLoadNV => (Direction::Read, inst.ty(), 2),
        _ => (Direction::Write, inst.operand_type(2), 3),
    };
    of_sort(inst, ty, VECTOR)?;
    let pointer = address(inst, 0)?;
    if index < inst.args().len() { Access::at(inst, index).check(direction, pointer) } else { Ok(()) }
}

pub(super) fn multiply(inst: Inst<'_>) -> Check {
    const SIZE: &str = "cooperative.size";
    let (result, input) = (of_sort(inst, inst.ty(), VECTOR)?, inst.operand_type(0));
    let component = result.element();
    ensure!(
        INT32.admits(component) || FLOAT.bits(16 | 32).admits(component),
        inst,
        TYPE,
        "the components of {result} must be 32-bit integers, or floats of 16 or 32 bits"
    );
    let interpretation = constant_word(inst, 1)?.map(|value| ComponentType(value as u32));
    let has_bias = inst.code() == Code::CooperativeVectorMatrixMulAddNV;
    for index in [2, 5].into_iter().take(1 + usize::from(has_bias)) {
        address(inst, index)?;
        constant_word(inst, index + 2)?;
    }
    let next = if has_bias { 8 } else { 5 };
    let (rows, columns) = (constant_word(inst, next)?, constant_word(inst, next + 1)?);
    let fits = |ty: Type<'_>, size: Option<u64>| {
        ty.code() != VECTOR || ty.count() == 0 || size.is_none_or(|size| size == ty.count().into())
    };
    ensure!(fits(result, rows), inst, SIZE, "{result} must have as many components as M, {}", inst.operand(next));
    let is_packed =
        matches!(interpretation, None | Some(ComponentType::SignedInt8PackedNV | ComponentType::UnsignedInt8PackedNV));
    let size = inst.operand(next + 1);
    ensure!(is_packed || fits(input, columns), inst, SIZE, "{input} must have as many components as K, {size}");
    constant_word(inst, next + 2)?;
    inst.operand_is(next + 3, BOOL, OPERAND)?;
    constant(inst, next + 3)?;
    optional_stride(inst, next + 4)
}

fn accumulator(inst: Inst<'_>) -> Check<Type<'_>> {
    address(inst, 0)?;
    of_sort(inst, inst.operand_type(2), VECTOR)
}

pub(super) fn outer_product(inst: Inst<'_>) -> Check {
    let (left, right) = (accumulator(inst)?, of_sort(inst, inst.operand_type(3), VECTOR)?);
    ensure!(left.element() == right.element(), inst, TYPE, "{left} and {right} must have one component type");
    constant_word(inst, 4)?;
    constant_word(inst, 5)?;
    optional_stride(inst, 6)
}

pub(super) fn sum(inst: Inst<'_>) -> Check {
    accumulator(inst).map(drop)
}
