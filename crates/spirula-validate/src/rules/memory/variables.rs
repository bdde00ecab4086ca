//! The declaration of a variable: its type, storage class and initializer.

use spirula_grammar::{Code, StorageClass as S};

use super::{allocation, resources};
use crate::fault::Check;
use crate::module::{Inst, Type};

pub(super) fn variable(inst: Inst<'_>) -> Check {
    let (ty, class, data) = (inst.ty(), S(inst.arg(0)), inst.data_type());
    let is_untyped = inst.code() == Code::UntypedVariableKHR;
    let sort = if is_untyped { Code::TypeUntypedPointerKHR } else { Code::TypePointer };
    ensure!(ty.code() == sort, inst, "variable.type", "the type of {inst} must be an {sort}, but is {ty}");
    storage_class(inst, class)?;
    if is_untyped {
        data_type(inst, class, data)?;
    }
    let index = if is_untyped { 2 } else { 1 };
    if inst.args().len() > index {
        initializer(inst, class, data, inst.operand(index))?;
    }
    allocation::check(inst, class, data)?;
    if matches!(class, S::TileImageEXT | S::TileAttachmentQCOM) {
        resources::tile(inst, class, data)?;
    }
    if inst.module.is_vulkan() {
        resources::check(inst, class, data)?;
    }
    Ok(())
}

fn storage_class(inst: Inst<'_>, class: S) -> Check {
    const RULE: &str = "variable.storage-class";
    let is_allowed = !matches!(class, S::Generic | S::PhysicalStorageBuffer);
    ensure!(is_allowed, inst, RULE, "no variable can be in the {class} storage class");
    let ty = inst.ty();
    ensure!(ty.storage_class() == Some(class), inst, RULE, "{inst} is in {class}, but its type {ty} points elsewhere");
    match (inst.module.definition(inst.id()).block().is_some(), class == S::Function) {
        (true, false) => fail!(inst, "variable.place", "a variable in a function must be in Function, not {class}"),
        (false, true) => fail!(inst, "variable.place", "a variable outside functions cannot be in Function"),
        _ => Ok(()),
    }
}

fn data_type(inst: Inst<'_>, class: S, data: Type<'_>) -> Check {
    const RULE: &str = "variable.data-type";
    if inst.args().len() > 1 {
        ensure!(data.exists(), inst, RULE, "the data type {} is not a type", inst.operand(1));
    } else if inst.module.is_vulkan() && class == S::UniformConstant {
        let rule = (RULE, "StandaloneSpirv-OpUntypedVariableKHR-11347");
        ensure!(super::heaps::is_heap(inst), inst, rule, "{inst} needs a data type, since it is not a descriptor heap");
    } else {
        let is_needed = inst.module.is_vulkan() || matches!(class, S::Function | S::Private | S::Workgroup);
        let rule = (RULE, "StandaloneSpirv-OpUntypedVariableKHR-11167");
        ensure!(!is_needed, inst, rule, "an untyped variable in {class} needs a data type");
    }
    Ok(())
}

fn initializer(inst: Inst<'_>, class: S, data: Type<'_>, value: Inst<'_>) -> Check {
    const VALUE: &str = "variable.initializer";
    const CLASS: &str = "variable.initializer-class";
    let is_global = value.storage_class().is_some_and(|class| class != S::Function);
    ensure!(
        value.is_constant() || is_global,
        inst,
        VALUE,
        "the initializer {value} must be a constant or a variable outside functions"
    );
    ensure!(value.ty() == data, inst, VALUE, "the initializer {value} must have the type {data}, not {}", value.ty());
    let is_vulkan = inst.module.is_vulkan();
    let is_allowed = match class {
        S::Output | S::Private | S::Function | S::Workgroup => true,
        S::Input | S::TaskPayloadWorkgroupEXT | S::HitObjectAttributeNV | S::HitObjectAttributeEXT => false,
        _ => !is_vulkan,
    };
    let rule = (CLASS, "StandaloneSpirv-OpVariable-04651");
    ensure!(is_allowed, inst, rule, "a variable in {class} cannot have an initializer");
    ensure!(
        !is_vulkan || class != S::Workgroup || value.code() == Code::ConstantNull,
        inst,
        (CLASS, "StandaloneSpirv-OpVariable-04734"),
        "a variable in Workgroup can only be initialized with OpConstantNull, unlike {value}"
    );
    Ok(())
}
