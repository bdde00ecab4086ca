//! Loads and stores of cooperative matrices.

use spirula_grammar::{
    Capability, Code, CooperativeMatrixLayout as Layout, StorageClass, TensorAddressingOperands as Addressing,
};

use super::elements::{COLUMNS, ROWS, parameter};
use super::{CALLBACK, OPERAND, POINTER, Signature, constant, of_sort, shared_pointer};
use crate::fault::Check;
use crate::module::{Inst, Type};
use crate::rules::memory::{Access, Direction, readable_pointer};
use crate::rules::operands::{BOOL, INT, NUMBER};

const STRIDE: &str = "cooperative.stride";
const IN_VULKAN: (&str, &str) = (POINTER, "StandaloneSpirv-Pointer-08973");

/// The direction, the matrix's type, and the index of the argument after the pointer and any object.
fn parts(inst: Inst<'_>, sort: Code) -> Check<(Direction, Type<'_>, usize)> {
    Ok(match inst.id() {
        0 => (Direction::Write, of_sort(inst, inst.operand_type(1), sort)?, 2),
        _ => (Direction::Read, of_sort(inst, inst.ty(), sort)?, 1),
    })
}

fn points_to_numbers(inst: Inst<'_>, pointer: Type<'_>) -> Check {
    match NUMBER.or_vector().admits(pointer.pointee()) {
        true => Ok(()),
        false => Err(inst.wrong_operand(0, format_args!("point to {}", NUMBER.or_vector()), POINTER)),
    }
}

/// spirv-val asks nothing of an access that has no mask.
fn access(inst: Inst<'_>, index: usize, direction: Direction, pointer: Type<'_>) -> Check {
    match index < inst.args().len() {
        true => Access::at(inst, index).check(direction, pointer),
        false => Ok(()),
    }
}

pub(super) fn khr(inst: Inst<'_>) -> Check {
    let (direction, matrix, next) = parts(inst, Code::TypeCooperativeMatrixKHR)?;
    let pointer =
        if inst.module.is_vulkan() { shared_pointer(inst, 0, IN_VULKAN)? } else { readable_pointer(inst, 0)? };
    if !pointer.is_untyped_pointer() {
        points_to_numbers(inst, pointer)?;
    }
    inst.operand_is(next, INT, OPERAND)?;
    constant(inst, next)?;
    let layout = inst.operand(next).int_value().map(|value| Layout(value as u32)).filter(|it| it.entry().is_some());
    let stride = inst.operand(next + 1);
    if stride.exists() {
        inst.operand_is(next + 1, INT, OPERAND)?;
    }
    if let Some(layout) = layout {
        ensure!(stride.exists(), inst, STRIDE, "the {layout} layout needs a stride");
        if matches!(layout, Layout::RowBlockedInterleavedARM | Layout::ColumnBlockedInterleavedARM) {
            blocked(inst, layout, matrix, stride)?;
        }
    }
    access(inst, next + 2, direction, pointer)
}

/// These layouts hold blocks of 4 rows of 16 bytes, and the stride says how many are interleaved.
fn blocked(inst: Inst<'_>, layout: Layout, matrix: Type<'_>, stride: Inst<'_>) -> Check {
    const RULE: &str = "cooperative.blocked-layout";
    let capability = Capability::CooperativeMatrixLayoutsARM;
    ensure!(inst.module.has(capability), inst, RULE, "the {layout} layout needs the {capability} capability");
    let blocks = stride.int_value().unwrap_or(1);
    let is_allowed = stride.is_constant() && matches!(blocks, 1 | 2 | 4);
    ensure!(is_allowed, inst, STRIDE, "the {layout} layout needs a constant stride of 1, 2 or 4, unlike {stride}");
    let (down, across) = if layout == Layout::RowBlockedInterleavedARM { (1, blocks) } else { (blocks, 1) };
    let block_columns = u64::from(128 / matrix.width().clamp(1, 128));
    for (index, what, unit) in [(ROWS, "rows", 4 * down), (COLUMNS, "columns", block_columns * across)] {
        let is_whole = parameter(matrix, index).is_none_or(|count| count.is_multiple_of(unit));
        ensure!(
            is_whole,
            inst,
            RULE,
            "with this layout and stride, the {what} of {matrix} must be a multiple of {unit}"
        );
    }
    Ok(())
}

pub(super) fn nv(inst: Inst<'_>) -> Check {
    let (direction, _, next) = parts(inst, Code::TypeCooperativeMatrixNV)?;
    let pointer = shared_pointer(inst, 0, POINTER)?;
    points_to_numbers(inst, pointer)?;
    inst.operand_is(next, INT, OPERAND)?;
    inst.operand_is(next + 1, BOOL, OPERAND)?;
    constant(inst, next + 1)?;
    access(inst, next + 2, direction, pointer)
}

pub(super) fn tensor(inst: Inst<'_>) -> Check {
    let (direction, matrix, _) = parts(inst, Code::TypeCooperativeMatrixKHR)?;
    let pointer = shared_pointer(inst, 0, IN_VULKAN)?;
    ensure!(!pointer.is_untyped_pointer(), inst, POINTER, "{} needs a typed pointer", inst.name());
    inst.operand_has(1, matrix, OPERAND)?;
    let layout = of_sort(inst, inst.operand_type(2), Code::TypeTensorLayoutNV)?;
    access(inst, 3, direction, pointer)?;
    let index = Access::at(inst, 3).end();
    let (mask, mut operands) = (Addressing(inst.arg(index)), inst.operands_from(index + 1));
    let mut operand = |bit| mask.contains(bit).then(|| operands.next()).flatten();
    if let Some(view) = operand(Addressing::TensorView) {
        of_sort(inst, view.ty(), Code::TypeTensorViewNV)?;
    }
    let component = matrix.element();
    if let Some(function) = operand(Addressing::DecodeFunc) {
        ensure!(direction == Direction::Read, inst, CALLBACK, "a store cannot decode");
        let result = decoder(inst, function, layout)?;
        ensure!(result == component, inst, CALLBACK, "{function} must return the component type {component}");
    }
    if let Some(function) = operand(Addressing::DecodeVectorFunc) {
        ensure!(mask.contains(Addressing::DecodeFunc), inst, CALLBACK, "DecodeVectorFunc needs DecodeFunc beside it");
        let result = decoder(inst, function, layout)?;
        ensure!(
            result.is_vector() && result.element() == component && matches!(result.count(), 0 | 2 | 4 | 8),
            inst,
            CALLBACK,
            "{function} must return a vector of 2, 4 or 8 of the component type {component}"
        );
    }
    Ok(())
}

/// Checks the parameters of a function that decodes a block, and gives its result type.
fn decoder<'a>(inst: Inst<'a>, function: Inst<'a>, layout: Type<'a>) -> Check<Type<'a>> {
    let signature = Signature::of(inst, function)?;
    let is_physical = signature.parameter(0).storage_class() == Some(StorageClass::PhysicalStorageBuffer);
    ensure!(is_physical, inst, CALLBACK, "{function} must first take a pointer into PhysicalStorageBuffer");
    let dimensions = layout.inst().operand(0).int_value();
    for coordinates in [signature.parameter(1), signature.parameter(2)] {
        let has_length = coordinates.array_length().zip(dimensions).is_none_or(|(length, wanted)| length == wanted);
        ensure!(
            coordinates.code() == Code::TypeArray && coordinates.element().is_int_of(32) && has_length,
            inst,
            CALLBACK,
            "{function} must then take two arrays with a 32-bit integer for each dimension of {layout}"
        );
    }
    Ok(signature.result())
}
