use crate::support::{Case, shader};

fn heap(built_in: &str) -> Case {
    shader("vulkan1.3", "GLCompute")
        .capability("UntypedPointersKHR DescriptorHeapEXT")
        .extension("SPV_KHR_untyped_pointers")
        .extension("SPV_EXT_descriptor_heap")
        .interface("%heap")
        .annotate(&format!("OpDecorate %heap BuiltIn {built_in}"))
        .declare("%u = OpTypeUntypedPointerKHR UniformConstant  %heap = OpUntypedVariableKHR %u UniformConstant")
}

#[test]
fn descriptors_come_from_their_own_heap() {
    let load = |built_in, ty| heap(built_in).declare(&format!("%t = {ty}")).body("%a = OpLoad %t %heap");
    let image = "OpTypeImage %float 2D 0 0 0 1 Unknown";
    load("SamplerHeapEXT", "OpTypeSampler").valid();
    load("ResourceHeapEXT", image).valid();
    load("ResourceHeapEXT", "OpTypeSampler").refused("11336");
    load("SamplerHeapEXT", image).refused("11337");
}

#[test]
fn buffers_are_uniform_or_storage() {
    let pointer = |built_in, ty| {
        heap(built_in)
            .declare("%p = OpTypeUntypedPointerKHR Uniform")
            .body(&format!("%a = OpBufferPointerEXT {ty} %heap"))
    };
    pointer("ResourceHeapEXT", "%p").declare("%t = OpTypeBufferEXT Uniform").valid();
    pointer("ResourceHeapEXT", "%u").refused("heap.buffer-class");
    pointer("SamplerHeapEXT", "%p").refused("heap.origin");
    heap("ResourceHeapEXT").declare("%t = OpTypeBufferEXT Private").refused("heap.buffer-class");
}

#[test]
fn heaps_are_uniform_constants() {
    let case = heap("SamplerHeapEXT").annotate("OpDecorate %other BuiltIn ResourceHeapEXT");
    let case = case.declare("%p = OpTypeUntypedPointerKHR Uniform  %other = OpUntypedVariableKHR %p Uniform %uint");
    case.refused("heap.storage-class");
}
