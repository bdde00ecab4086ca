//! What an entry point does with each resource.

use spirula_reflect::{Access, DescriptorKind, EntryPoint, Heap};

use crate::{Shader, bound, handle};

const READ: Access = Access::USE.union(Access::READ);
const WRITE: Access = Access::USE.union(Access::WRITE);
const SAMPLE: Access = READ.union(Access::SAMPLE);

/// Buffers `%a` and `%b` of two words, the array `%maps`, the image `%lone`, and the samplers `%s` and `%t`.
fn run(body: &str, functions: &str) -> EntryPoint {
    let globals = [
        "%glsl = OpExtInstImport \"GLSL.std.450\" %debug = OpExtInstImport \"NonSemantic.Notes\"
        %block = OpTypeStruct %uint %uint %p_uint = OpTypePointer StorageBuffer %uint
        %images = OpTypeArray %image %c3 %p_local = OpTypePointer Function %image\n",
        &bound("a", 0, "StorageBuffer", "%block"),
        &bound("b", 1, "StorageBuffer", "%block"),
        &handle("maps", 2, "%images"),
        &handle("lone", 3, "%image"),
        &handle("s", 4, "%sampler"),
        &handle("t", 5, "%sampler"),
    ];
    Shader { globals: &globals.concat(), body, functions, ..Shader::default() }.reflect().entry_points.remove(0)
}

fn accesses(entry: &EntryPoint) -> [Access; 6] {
    std::array::from_fn(|resource| entry.uses[resource].access)
}

#[test]
fn each_instruction_has_its_effect() {
    let cases = [
        ("", Access::USE),
        ("%x = OpLoad %uint %p", READ),
        ("OpStore %p %c0", WRITE),
        ("%x = OpAtomicLoad %uint %p %c1 %c0", READ | Access::ATOMIC),
        ("OpAtomicStore %p %c1 %c0 %c0", WRITE | Access::ATOMIC),
        ("%x = OpAtomicIAdd %uint %p %c1 %c0 %c1", READ | WRITE | Access::ATOMIC),
        ("%x = OpArrayLength %uint %a 1", Access::USE | Access::QUERY),
        ("%x = OpExtInst %float %glsl Frexp %depth %p", WRITE),
        ("%x = OpExtInst %void %debug 1 %p %b", Access::USE),
        ("OpCooperativeMatrixStoreKHR %p %some %c0", WRITE),
    ];
    for (instruction, access) in cases {
        let entry = run(&format!("%p = OpAccessChain %p_uint %a %c1 {instruction}"), "");
        assert_eq!(accesses(&entry)[..2], [access, Access::empty()], "{instruction}");
        assert_eq!(entry.uses[0].members, if access == Access::USE { &[][..] } else { &[1] }, "{instruction}");
    }
    assert_eq!(accesses(&run("OpCopyMemory %a %b", ""))[..2], [WRITE, READ]);
}

#[test]
fn a_function_that_is_not_called_uses_nothing() {
    let function = "%f = OpFunction %void None %signature %l = OpLabel OpCopyMemory %a %b OpReturn OpFunctionEnd";
    assert_eq!(accesses(&run("", function)), [Access::empty(); 6]);
}

#[test]
fn each_parameter_keeps_its_own_use_through_calls() {
    let functions = "
        %outer = OpFunction %void None %signature %x = OpFunctionParameter %to_a %y = OpFunctionParameter %to_a
        %l1 = OpLabel %1 = OpFunctionCall %void %inner %y %x OpReturn OpFunctionEnd
        %inner = OpFunction %void None %signature %to = OpFunctionParameter %to_a %from = OpFunctionParameter %to_a
        %l2 = OpLabel %word = OpAccessChain %p_uint %to %c1 OpStore %word %c0 %2 = OpLoad %block %from
        OpReturn OpFunctionEnd";
    let entry = run("%3 = OpFunctionCall %void %outer %a %b", functions);
    assert_eq!(accesses(&entry)[..2], [READ, WRITE]);
    assert_eq!([&entry.uses[0].members[..], &entry.uses[1].members], [&[0, 1][..], &[1]]);
}

#[test]
fn a_chosen_pointer_may_be_either() {
    let choices = [
        "%p = OpSelect %to_a %maybe %a %b",
        "%p = OpPhi %to_a %a %start %later %start %later = OpCopyObject %to_a %b",
        "%p = OpFunctionCall %to_a %choose %a",
    ];
    let choose = "%choose = OpFunction %to_a None %signature %x = OpFunctionParameter %to_a
        %l1 = OpLabel OpReturnValue %x %l2 = OpLabel OpReturnValue %b OpFunctionEnd";
    for choice in choices {
        let entry = run(&format!("{choice} %word = OpAccessChain %p_uint %p %c0 OpStore %word %c0"), choose);
        assert_eq!(accesses(&entry)[..2], [WRITE; 2], "{choice}");
    }
}

#[test]
fn an_image_is_followed_through_a_local_variable() {
    let body = "%local = OpVariable %p_local Function %1 = OpLoad %image %lone OpStore %local %1
        %2 = OpLoad %image %local %3 = OpImageFetch %vec4 %2 %at";
    assert_eq!(accesses(&run(body, ""))[3], READ);
}

#[test]
fn constant_elements_are_told_apart() {
    let body = "
        %p2 = OpAccessChain %p_image %maps %c2 %i2 = OpLoad %image %p2 %1 = OpImageFetch %vec4 %i2 %at
        %pn = OpAccessChain %p_image %maps %some %in = OpLoad %image %pn %2 = OpImageQueryLevels %uint %in
        %3 = OpFunctionCall %void %first %maps";
    let first = "%first = OpFunction %void None %signature %all = OpFunctionParameter %to_maps %l = OpLabel
        %p0 = OpAccessChain %p_image %all %c0 %i0 = OpLoad %image %p0 %plain = OpLoad %sampler %s
        %both = OpSampledImage %combined %i0 %plain %4 = OpImageSampleImplicitLod %vec4 %both %at OpReturn OpFunctionEnd";
    let maps = &run(body, first).uses[2];
    assert_eq!((&maps.elements[..], maps.any_element), (&[(0, SAMPLE), (2, READ)][..], Access::USE | Access::QUERY));
}

#[test]
fn a_sampler_meets_only_the_image_that_it_is_passed_with() {
    let body = "%p1 = OpAccessChain %p_image %maps %c1
        %1 = OpFunctionCall %void %shadow %p1 %s %2 = OpFunctionCall %void %shadow %lone %t";
    let shadow = "%shadow = OpFunction %void None %signature
        %x = OpFunctionParameter %p_image %y = OpFunctionParameter %p_sampler %l = OpLabel
        %3 = OpLoad %image %x %4 = OpLoad %sampler %y %both = OpSampledImage %combined %3 %4
        %5 = OpImageSampleDrefImplicitLod %float %both %at %depth OpReturn OpFunctionEnd";
    let entry = run(body, shadow);
    let pairs: Vec<_> = entry.sampler_pairs.iter().map(|it| (it.image, it.image_element, it.sampler)).collect();
    assert_eq!(pairs, [(2, Some(1), 4), (3, None, 5)]);
    let compares = SAMPLE | Access::COMPARE;
    assert_eq!(accesses(&entry)[3..5], [compares, compares - Access::READ]);
}

#[test]
fn a_heap_tells_what_is_taken_from_it() {
    let globals = "OpDecorate %heap BuiltIn ResourceHeapEXT OpName %block \"Block\"
        %untyped = OpTypeUntypedPointerKHR UniformConstant %p_data = OpTypeUntypedPointerKHR StorageBuffer
        %heap = OpUntypedVariableKHR %untyped UniformConstant %block = OpTypeStruct %uint
        %buffer = OpTypeBufferEXT StorageBuffer %buffers = OpTypeRuntimeArray %buffer %images = OpTypeRuntimeArray %image";
    let body = "%1 = OpUntypedAccessChainKHR %untyped %buffers %heap %c3 %2 = OpBufferPointerEXT %p_data %1
        %3 = OpUntypedAccessChainKHR %p_data %block %2 %c0 OpStore %3 %c1
        %4 = OpUntypedAccessChainKHR %untyped %images %heap %some %5 = OpLoad %image %4 %6 = OpImageFetch %vec4 %5 %at";
    let reflection = Shader { globals, body, ..Shader::default() }.reflect();
    let heaps = &reflection.entry_points[0].heaps;
    let expected = [
        (Heap::Resource, Some(DescriptorKind::SampledImage), None, READ),
        (Heap::Resource, Some(DescriptorKind::StorageBuffer), Some(3), WRITE),
    ];
    assert_eq!(heaps.iter().map(|it| (it.heap, it.kind, it.element, it.access)).collect::<Vec<_>>(), expected);
    assert_eq!(reflection.types[heaps[1].ty.unwrap()].name, "Block");
}
