//! Which types a variable in each storage class may hold.

use spirula_grammar::{Capability as C, StorageClass as S};

use super::contents::{Contents, is_built_in};
use super::{logical, narrow};
use crate::fault::Check;
use crate::module::{Holds, Inst, Type};

#[inline]
pub(super) fn check(inst: Inst<'_>, class: S, data: Type<'_>) -> Check {
    let module = inst.module;
    if data.holds(Holds::POINTER) && logical::applies(module) {
        pointers(inst, class, data)?;
    }
    if narrow::is_storage_only(data) {
        narrow::variable(inst, class, data)?;
    }
    if matches!(class, S::Function | S::Private) {
        return Ok(());
    }
    if data.holds(Holds::BOOL) {
        booleans(inst, class, data)?;
    }
    let is_cooperative = data.holds(Holds::COOPERATIVE_MATRIX)
        || (data.holds(Holds::VECTOR_ID) && module.is_vulkan() && !module.has(C::LongVectorEXT));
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
