//! Conversions to, from and between pointers.

use spirula_grammar::{AddressingModel, Capability, Code, StorageClass};

use super::{INT, UINT};
use crate::fault::Check;
use crate::module::{Inst, Type};

const POINTER: &str = "conversion.pointer";
const CLASS: &str = "conversion.storage-class";

/// `OpConvertPtrToU` or `OpConvertUToPtr`, with the types on its two sides.
pub(super) fn address<'a>(inst: Inst<'a>, mut pointer: Type<'a>, mut integer: Type<'a>) -> Check {
    let (module, name) = (inst.module, inst.code());
    let (ty, source) = (inst.ty(), inst.operand_type(0));
    if module.has(Capability::MaskedGatherScatterINTEL) {
        // `spirv-val` compares the two sides only if the result is a vector.
        let is_alike = !ty.is_vector() || (source.is_vector() && source.count() == ty.count());
        ensure!(is_alike, inst, POINTER, "{name} needs as many components in {source} as in {ty}");
        [pointer, integer] = [pointer, integer].map(|it| if it.is_vector() { it.element() } else { it });
    }
    let kind = if name == Code::ConvertPtrToU { UINT } else { INT };
    ensure!(pointer.is_pointer(), inst, POINTER, "{name} needs a pointer where it has {pointer}");
    ensure!(kind.admits(integer), inst, POINTER, "{name} needs {kind} where it has {integer}");
    let addressing = module.addressing_model;
    ensure!(addressing != AddressingModel::Logical, inst, POINTER, "{name} cannot be used with logical addressing");
    if addressing == AddressingModel::PhysicalStorageBuffer64 {
        let is_physical = pointer.storage_class() == Some(StorageClass::PhysicalStorageBuffer);
        ensure!(is_physical, inst, CLASS, "{name} needs a pointer into PhysicalStorageBuffer, unlike {pointer}");
        let rule = ("conversion.address-width", "StandaloneSpirv-PhysicalStorageBuffer64-04710");
        let is_allowed = integer.width() == 64 || !module.is_vulkan();
        ensure!(is_allowed, inst, rule, "an address has 64 bits in Vulkan, unlike {integer}");
    }
    Ok(())
}

/// A cast to or from the `Generic` storage class.
pub(super) fn generic(inst: Inst<'_>) -> Check {
    use StorageClass as S;
    let (name, ty, source) = (inst.code(), inst.ty(), inst.operand_type(0));
    let (generic, specific) = if name == Code::PtrCastToGeneric { (ty, source) } else { (source, ty) };
    let is_generic = generic.storage_class() == Some(S::Generic);
    ensure!(is_generic, inst, CLASS, "{name} needs a Generic pointer where it has {generic}");
    let class = specific.storage_class();
    let is_specific = matches!(class, Some(S::Workgroup | S::CrossWorkgroup | S::Function | S::CodeSectionINTEL));
    let classes = "Workgroup, CrossWorkgroup, Function or CodeSectionINTEL";
    ensure!(is_specific, inst, CLASS, "{name} needs a {classes} pointer where it has {specific}");
    if let Some(&stated) = inst.args().get(1) {
        ensure!(class == Some(S(stated)), inst, CLASS, "the result type {ty} must point into {}", S(stated));
    }
    ensure!(ty.pointee() == source.pointee(), inst, POINTER, "{source} and {ty} must point to the same type");
    Ok(())
}

/// An `OpBitcast` with a pointer on at least one side.
pub(super) fn bitcast(inst: Inst<'_>) -> Check {
    let (module, ty, source) = (inst.module, inst.ty(), inst.operand_type(0));
    let other = if ty.is_pointer() { source } else { ty };
    if other.is_int_vector() && other.width() == 32 {
        let is_allowed = module.is_at_least(5) || module.has_extension("SPV_KHR_physical_storage_buffer");
        let needs = "SPIR-V 1.5 or SPV_KHR_physical_storage_buffer";
        ensure!(is_allowed, inst, POINTER, "a cast between a pointer and the vector {other} needs {needs}");
    } else {
        let is_allowed = other.is_pointer() || other.is_int();
        ensure!(is_allowed, inst, POINTER, "there is no cast between a pointer and {other}");
    }
    Ok(())
}
