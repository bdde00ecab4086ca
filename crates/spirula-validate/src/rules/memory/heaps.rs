//! Descriptor heaps, and the descriptors that are read from them.

use spirula_grammar::{BuiltIn, Code, Decoration, StorageClass};

use super::origins::without_chains;
use crate::fault::Check;
use crate::module::Inst;

fn is_built_in(variable: Inst<'_>, built_in: BuiltIn) -> bool {
    variable.module.decoration(variable.id(), Decoration::BuiltIn).is_some_and(|it| it.value == built_in.0)
}

pub(super) fn is_heap(variable: Inst<'_>) -> bool {
    is_built_in(variable, BuiltIn::ResourceHeapEXT) || is_built_in(variable, BuiltIn::SamplerHeapEXT)
}

/// Checks an untyped variable that is not in `UniformConstant`. spirv-val leaves typed ones alone.
pub(super) fn is_no_heap(inst: Inst<'_>) -> Check {
    for (heap, vuid) in [
        (BuiltIn::SamplerHeapEXT, "SamplerHeapEXT-SamplerHeapEXT-11239"),
        (BuiltIn::ResourceHeapEXT, "ResourceHeapEXT-ResourceHeapEXT-11241"),
    ] {
        ensure!(
            !is_built_in(inst, heap),
            inst,
            ("heap.storage-class", vuid),
            "the {heap} built-in must be in UniformConstant"
        );
    }
    Ok(())
}

fn is_buffer(class: StorageClass) -> bool {
    matches!(class, StorageClass::Uniform | StorageClass::StorageBuffer)
}

pub(super) fn buffer_type(inst: Inst<'_>) -> Check {
    let class = StorageClass(inst.arg(0));
    ensure!(is_buffer(class), inst, "heap.buffer-class", "a buffer must be in Uniform or StorageBuffer, not {class}");
    Ok(())
}

pub(super) fn buffer_pointer(inst: Inst<'_>) -> Check {
    let (ty, buffer) = (inst.ty(), inst.operand(0));
    ensure!(
        ty.storage_class().is_some_and(is_buffer),
        inst,
        "heap.buffer-class",
        "the result type {ty} must be a pointer into Uniform or StorageBuffer"
    );
    ensure!(
        buffer.ty().is_untyped_pointer() && is_built_in(without_chains(buffer), BuiltIn::ResourceHeapEXT),
        inst,
        "heap.origin",
        "{buffer} must be an untyped pointer into the ResourceHeapEXT built-in"
    );
    Ok(())
}

/// A descriptor comes from a variable with a binding, or from the heap for its sort.
pub(super) fn descriptor_load(inst: Inst<'_>) -> Check {
    let (heap, vuid) = match inst.ty().code() {
        Code::TypeSampler => (BuiltIn::SamplerHeapEXT, "StandaloneSpirv-Result-11336"),
        Code::TypeImage => (BuiltIn::ResourceHeapEXT, "StandaloneSpirv-Result-11337"),
        Code::TypeAccelerationStructureKHR => (BuiltIn::ResourceHeapEXT, "StandaloneSpirv-Result-11339"),
        _ => return Ok(()),
    };
    // spirv-val does not follow copies here.
    let variable = without_chains(inst.operand(0));
    let is_bound =
        [Decoration::DescriptorSet, Decoration::Binding].iter().any(|&it| inst.module.is_decorated(variable.id(), it));
    ensure!(
        variable.storage_class() != Some(StorageClass::UniformConstant) || is_bound || is_built_in(variable, heap),
        inst,
        ("heap.origin", vuid),
        "{variable} has no binding, so it must be the {heap} built-in for {} to be loaded from it",
        inst.ty()
    );
    Ok(())
}
