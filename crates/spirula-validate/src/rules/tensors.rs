//! Tensor types, and reading, writing and measuring a tensor.

use spirula_grammar::{Code, TensorOperands as Operands};

use super::InstRule;
use super::operands::INT;
use crate::fault::Check;
use crate::module::{Inst, Type};

const OPERANDS: &str = "tensor.operands";

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::TypeTensorARM => tensor_type,
        Code::TensorReadARM => read,
        Code::TensorWriteARM => write,
        Code::TensorQuerySizeARM => size,
        _ => return None,
    })
}

fn tensor_type(inst: Inst<'_>) -> Check {
    const SHAPE: &str = "tensor.shape";
    let (rank, shape) = (inst.operand(1), inst.operand(2));
    ensure!(inst.type_arg(0).is_scalar(), inst, "tensor.element-type", "{} must be a scalar type", inst.operand(0));
    if rank.exists() {
        let is_positive = rank.is_constant() && rank.ty().is_int() && rank.int_value() != Some(0);
        ensure!(is_positive, inst, "tensor.rank", "the rank {rank} must be a constant integer other than 0");
    }
    if shape.exists() {
        let is_array = shape.is_constant() && is_index_array(shape.ty(), rank.int_value());
        ensure!(is_array, inst, SHAPE, "the shape {shape} must be a constant array of {rank} integers");
        let sizes = if shape.code() == Code::SpecConstantOp { &[] } else { shape.args() };
        inst.module.spend(sizes.len())?;
        let is_empty = sizes.iter().any(|&size| inst.module.def(size).int_value() == Some(0));
        ensure!(!is_empty, inst, SHAPE, "no size in the shape {shape} can be 0");
    }
    Ok(())
}

/// Whether it is an array with an integer for each dimension, as far as that is known.
fn is_index_array(ty: Type<'_>, rank: Option<u64>) -> bool {
    let has_length = ty.array_length().zip(rank).is_none_or(|(length, rank)| length == rank);
    ty.code() == Code::TypeArray && ty.element().is_int() && has_length
}

/// The element type of the first operand, and its rank unless that is left to specialization.
fn tensor(inst: Inst<'_>) -> Check<(Type<'_>, Option<u64>)> {
    let ty = inst.operand_type(0).inst();
    match ty.code() == Code::TypeTensorARM && ty.args().len() > 1 {
        true => Ok((ty.type_arg(0), ty.operand(1).int_value())),
        false => Err(inst.wrong_operand(0, format_args!("be a tensor with a rank"), "tensor.rank")),
    }
}

/// Checks an access that moves a `value`, and gives the tensor's element type.
fn access<'a>(inst: Inst<'a>, value: Type<'a>) -> Check<Type<'a>> {
    let (element, rank) = tensor(inst)?;
    let scalar = if value.code() == Code::TypeArray { value.element() } else { value };
    ensure!(scalar == element, inst, "tensor.element-type", "{value} must be {element} or an array of that");
    if !is_index_array(inst.operand_type(1), rank) {
        return Err(inst.wrong_operand(
            1,
            format_args!("be an array with an integer for each dimension"),
            "tensor.coordinates",
        ));
    }
    Ok(element)
}

fn operands(inst: Inst<'_>, mask: Operands, barred: Operands) -> Check {
    let wrong = Operands(mask.0 & barred.0);
    ensure!(wrong.0 == 0, inst, OPERANDS, "{} cannot have {wrong}", inst.name());
    let is_ordered = mask.intersects(Operands::MakeElementAvailableARM | Operands::MakeElementVisibleARM);
    let is_shared = mask.contains(Operands::NonPrivateElementARM);
    ensure!(!is_ordered || is_shared, inst, OPERANDS, "{mask} needs NonPrivateElementARM beside it");
    Ok(())
}

fn read(inst: Inst<'_>) -> Check {
    let (element, mask) = (access(inst, inst.ty())?, Operands(inst.arg(2)));
    // spirv-val looks only at the components of the value.
    let fallback = inst.operand_type(3);
    let component = if fallback.is_scalar() { fallback } else { fallback.inst().type_arg(0) };
    if mask.contains(Operands::OutOfBoundsValueARM) && component != element {
        fail!(inst, OPERANDS, "the value for out of bounds, {}, must have the type {element}", inst.operand(3));
    }
    operands(inst, mask, Operands::MakeElementAvailableARM)
}

fn write(inst: Inst<'_>) -> Check {
    access(inst, inst.operand_type(2))?;
    operands(inst, Operands(inst.arg(3)), Operands::OutOfBoundsValueARM | Operands::MakeElementVisibleARM)
}

fn size(inst: Inst<'_>) -> Check {
    inst.result_is(INT, "tensor.result-type")?;
    let ((_, rank), dimension) = (tensor(inst)?, inst.operand(1));
    ensure!(
        dimension.is_constant()
            && dimension.ty().is_int()
            && dimension.int_value().zip(rank).is_none_or(|(it, rank)| it < rank),
        inst,
        "tensor.dimension",
        "the dimension {dimension} must be a constant integer below the tensor's rank"
    );
    Ok(())
}
