//! Which types a variable in each storage class may hold.

use spirula_grammar::{Capability as C, Decoration, StorageClass as S};

use super::contents::{Contents, is_built_in, without_array};
use super::logical;
use crate::fault::Check;
use crate::module::{Holds, Inst, Type};

#[inline]
pub(super) fn check(inst: Inst<'_>, class: S, data: Type<'_>) -> Check {
    let module = inst.module;
    if data.holds(Holds::POINTER) && logical::applies(module) {
        pointers(inst, class, data)?;
    }
    if data.holds(Holds::INT8 | Holds::INT16 | Holds::FLOAT16) && module.has(C::Shader) {
        small_numbers(inst, class, data)?;
    }
    if matches!(class, S::Function | S::Private) {
        return Ok(());
    }
    if data.holds(Holds::BOOL) {
        booleans(inst, class, data)?;
    }
    let is_cooperative =
        data.holds(Holds::COOPERATIVE_MATRIX) || (data.holds(Holds::VECTOR_ID) && !module.has(C::LongVectorEXT));
    let is_packed = module.has_any(&[C::Float4EXT, C::Float6EXT]) && Contents::of(data).has(Contents::SUB_BYTE_FLOAT);
    let what = if is_cooperative { "a cooperative matrix or vector" } else { "a float of fewer than 8 bits" };
    ensure!(
        !is_cooperative && !is_packed,
        inst,
        "variable.private-type",
        "{data} holds {what}, so it can only be in Function or Private, not {class}"
    );
    Ok(())
}

fn pointers(inst: Inst<'_>, class: S, data: Type<'_>) -> Check {
    const RULE: &str = "variable.holds-pointer";
    let contents = Contents::of(data);
    ensure!(
        !contents.has(Contents::OTHER_POINTER),
        inst,
        RULE,
        "{data} holds a logical pointer, which a variable can only do for one to StorageBuffer or Workgroup"
    );
    let needs = [
        (Contents::BUFFER_POINTER, C::VariablePointersStorageBuffer),
        (Contents::WORKGROUP_POINTER, C::VariablePointers),
    ];
    for (_, capability) in needs.into_iter().filter(|&(feature, _)| contents.has(feature)) {
        ensure!(inst.module.has(capability), inst, RULE, "a variable needs {capability} to hold the pointer in {data}");
        ensure!(
            matches!(class, S::Function | S::Private),
            inst,
            RULE,
            "{data} holds a logical pointer, so it can only be in Function or Private, not {class}"
        );
    }
    Ok(())
}

/// A boolean has no bit pattern, so it cannot lie where anything but a shader could see it.
fn booleans(inst: Inst<'_>, class: S, data: Type<'_>) -> Check {
    const RULE: &str = "variable.boolean";
    match class {
        S::Input | S::Output => ensure!(
            is_built_in(inst.module, inst.id()) || !Contents::of(data).has(Contents::USER_BOOL),
            inst,
            (RULE, "StandaloneSpirv-Input-07290"),
            "{data} holds a boolean, which in {class} only a built-in may"
        ),
        S::Workgroup | S::CrossWorkgroup | S::UniformConstant | S::TaskPayloadWorkgroupEXT | S::NodePayloadAMDX => {}
        S::RayPayloadKHR | S::IncomingRayPayloadKHR | S::CallableDataKHR | S::IncomingCallableDataKHR => {}
        S::HitAttributeKHR | S::HitObjectAttributeNV | S::HitObjectAttributeEXT => {}
        _ => fail!(inst, RULE, "{data} holds a boolean, which a variable in {class} cannot"),
    }
    Ok(())
}

/// Whether the type holds 8-bit or 16-bit numbers that the module may store but not compute with.
#[inline]
pub(super) fn is_storage_only(ty: Type<'_>) -> bool {
    ty.holds(Holds::INT8 | Holds::INT16 | Holds::FLOAT16) && (lacks(ty, 8) || lacks(ty, 16))
}

fn lacks(ty: Type<'_>, width: u32) -> bool {
    let lacks = |holds, capability| ty.holds(holds) && !ty.module.has(capability);
    match width {
        8 => lacks(Holds::INT8, C::Int8),
        _ => lacks(Holds::INT16, C::Int16) || lacks(Holds::FLOAT16, C::Float16),
    }
}

/// The capability that lets a storage class hold numbers of 8 or of 16 bits.
pub(super) fn capability_for(class: S, width: u32) -> Option<C> {
    let [narrow, wide] = match class {
        S::StorageBuffer | S::PhysicalStorageBuffer => [C::StorageBuffer8BitAccess, C::StorageBuffer16BitAccess],
        S::Uniform => [C::UniformAndStorageBuffer8BitAccess, C::UniformAndStorageBuffer16BitAccess],
        S::PushConstant => [C::StoragePushConstant8, C::StoragePushConstant16],
        S::Workgroup => [C::WorkgroupMemoryExplicitLayout8BitAccessKHR, C::WorkgroupMemoryExplicitLayout16BitAccessKHR],
        S::Input | S::Output => return (width == 16).then_some(C::StorageInputOutput16),
        _ => return None,
    };
    Some(if width == 8 { narrow } else { wide })
}

fn small_numbers(inst: Inst<'_>, class: S, data: Type<'_>) -> Check {
    let module = inst.module;
    let is_buffer = class == S::Uniform && module.is_decorated(without_array(data).id(), Decoration::BufferBlock);
    for width in [8, 16].into_iter().filter(|&width| lacks(data, width)) {
        const RULE: &str = "variable.small-type";
        let Some(capability) = capability_for(if is_buffer { S::StorageBuffer } else { class }, width) else {
            fail!(inst, RULE, "{data} holds {width}-bit numbers, which in {class} need their own type's capability");
        };
        ensure!(
            module.has(capability),
            inst,
            RULE,
            "{data} holds {width}-bit numbers, which in {class} need the {capability} capability"
        );
    }
    Ok(())
}
