//! Conversions between numbers, and casts of their bits.

mod matrices;
mod pointers;

use spirula_grammar::{Capability, Code};

use super::InstRule;
use super::operands::{FLOAT, FLOAT32, INT, Kind, NUMBER, UINT, UINT32};
use super::restricted_types::is_microscaled;
use super::shapes::{Change, has_length_id};
use crate::fault::Check;
use crate::module::{Inst, Type};

const RESULT: &str = "conversion.result-type";
const OPERAND: &str = "conversion.operand-type";

pub(super) const fn rule(code: Code) -> Option<InstRule> {
    Some(match code {
        Code::ConvertFToU => |inst| across(inst, FLOAT, UINT),
        Code::ConvertFToS => |inst| across(inst, FLOAT, INT),
        Code::ConvertSToF | Code::ConvertUToF => |inst| across(inst, INT, FLOAT),
        Code::UConvert => |inst| resize(inst, UINT),
        Code::SConvert => |inst| resize(inst, INT),
        Code::FConvert => between_floats,
        Code::QuantizeToF16 => |inst| inst.operand_has(0, inst.result_is(FLOAT32.or_vector(), RESULT)?, OPERAND),
        Code::SatConvertSToU | Code::SatConvertUToS => saturate,
        Code::Bitcast => bitcast,
        Code::BitcastExtractEXT => extract_bits,
        Code::ConvertUToAccelerationStructureKHR => to_acceleration_structure,
        Code::CooperativeMatrixConvertUseEXT => matrices::change_use,
        Code::CooperativeMatrixTransposeNV => matrices::transpose,
        Code::ConvertPtrToU => |inst| pointers::address(inst, inst.operand_type(0), inst.ty()),
        Code::ConvertUToPtr => |inst| pointers::address(inst, inst.ty(), inst.operand_type(0)),
        Code::PtrCastToGeneric | Code::GenericCastToPtr | Code::GenericCastToPtrExplicit => pointers::generic,
        _ => return None,
    })
}

/// Requires an operand and a result of one shape, with these components.
#[inline]
fn by_component(inst: Inst<'_>, from: Kind, to: Kind) -> Check {
    let (ty, source) = (inst.ty(), inst.operand_type(0));
    if !(ty.is_cooperative_matrix() && to.admits(ty.scalar())) {
        inst.result_is(to.or_vector(), RESULT)?;
        inst.operand_is(0, from.or_vector(), OPERAND)?;
        return match has_length_id(ty) || has_length_id(source) {
            true => inst.operand_length_matches(0, OPERAND),
            false => inst.operand_count_matches(0, OPERAND),
        };
    }
    matrices::conversion(inst)?;
    inst.operand_components_are(0, from, OPERAND)
}

#[inline]
fn across(inst: Inst<'_>, from: Kind, to: Kind) -> Check {
    by_component(inst, from, to)?;
    let float = if to == FLOAT { inst.ty() } else { inst.operand_type(0) };
    let rule = ("conversion.microscaled", "StandaloneSpirv-OpConvertFToU-12465");
    let is_allowed = !(is_microscaled(float) && inst.module.is_vulkan());
    ensure!(is_allowed, inst, rule, "Vulkan does not convert between integers and the microscaled type {float}");
    Ok(())
}

fn resize(inst: Inst<'_>, to: Kind) -> Check {
    by_component(inst, INT, to)?;
    match inst.operand_type(0).width() != inst.ty().width() {
        true => Ok(()),
        false => Err(inst.wrong_operand(0, format_args!("differ from {} in bit width", inst.ty()), OPERAND)),
    }
}

fn between_floats(inst: Inst<'_>) -> Check {
    by_component(inst, FLOAT, FLOAT)?;
    let ty = inst.ty();
    if inst.operand_type(0).scalar() == ty.scalar() {
        return Err(inst.wrong_operand(0, format_args!("differ from {ty} in width or encoding"), OPERAND));
    }
    let rule = ("conversion.microscaled", "StandaloneSpirv-OpFConvert-12466");
    let is_allowed = !(is_microscaled(ty) && inst.module.is_vulkan());
    ensure!(is_allowed, inst, rule, "Vulkan does not convert to the microscaled type {ty}");
    Ok(())
}

fn saturate(inst: Inst<'_>) -> Check {
    inst.result_is(INT.or_vector(), RESULT)?;
    inst.operand_is(0, INT.or_vector(), OPERAND)?;
    inst.operand_count_matches(0, OPERAND)
}

fn is_numeric(ty: Type<'_>) -> bool {
    ty.is_int_or_vector() || ty.is_float_or_vector() || ty.is_cooperative_matrix()
}

fn bitcast(inst: Inst<'_>) -> Check {
    let (ty, source) = (inst.ty(), inst.operand_type(0));
    ensure!(is_numeric(ty) || ty.is_pointer(), inst, RESULT, "OpBitcast makes numbers and pointers, but not {ty}");
    if !is_numeric(source) && !source.is_pointer() {
        return Err(inst.wrong_operand(0, format_args!("be numeric or a pointer"), OPERAND));
    }
    if ty.is_cooperative_matrix() || source.is_cooperative_matrix() {
        inst.operand_shape_matches(0, Change::default(), OPERAND)?;
    }
    let is_long = inst.module.has(Capability::LongVectorEXT);
    if !is_long && (has_length_id(ty) || has_length_id(source)) {
        inst.operand_length_matches(0, OPERAND)?;
    }
    if ty.is_pointer() || source.is_pointer() {
        return pointers::bitcast(inst);
    }
    let bits = |ty: Type<'_>| u64::from(ty.width()) * u64::from(ty.count());
    match bits(ty) == bits(source) {
        true => Ok(()),
        false => Err(inst.wrong_operand(0, format_args!("have as many bits as {ty}"), OPERAND)),
    }
}

fn extract_bits(inst: Inst<'_>) -> Check {
    let (result, base) = ((RESULT, "StandaloneSpirv-Result-12468"), (OPERAND, "StandaloneSpirv-Base-12469"));
    let (ty, is_vulkan) = (inst.result_is(NUMBER.or_vector(), result)?, inst.module.is_vulkan());
    let is_allowed = !is_vulkan || (ty.has_float_components() && ty.width() < 8);
    ensure!(is_allowed, inst, result, "in Vulkan, OpBitcastExtractEXT makes only 4-bit and 6-bit floats, unlike {ty}");
    if inst.operand_is(0, if is_vulkan { INT } else { NUMBER }.or_vector(), base)?.width() <= ty.width() {
        return Err(inst.wrong_operand(0, format_args!("have wider components than {ty}"), OPERAND));
    }
    inst.operand_count_matches(0, OPERAND)?;
    inst.operand_is(1, INT, OPERAND).map(drop)
}

fn to_acceleration_structure(inst: Inst<'_>) -> Check {
    let (ty, source) = (inst.ty(), inst.operand_type(0));
    let is_handle = ty.code() == Code::TypeAccelerationStructureKHR;
    ensure!(is_handle, inst, RESULT, "the result type must be an acceleration structure, but is {ty}");
    match UINT.bits(64).admits(source) || UINT32.vector_of(2).admits(source) {
        true => Ok(()),
        false => Err(inst.wrong_operand(0, format_args!("be one 64-bit or two 32-bit unsigned integers"), OPERAND)),
    }
}
