use crate::support::{Case, shader};

fn case(env: &str) -> Case {
    shader(env, "GLCompute").declare(
        "%pair = OpTypeStruct %float %float  %array = OpTypeArray %float %uint_2
        %pointer = OpTypePointer Private %float  %variable = OpVariable %pointer Private",
    )
}

#[test]
fn each_decoration_has_its_targets() {
    let case = case("spv1.3");
    case.annotate("OpDecorate %pair Block  OpDecorate %array ArrayStride 4  OpDecorate %variable Restrict").valid();
    for wrong in ["%array Block", "%pair ArrayStride 4", "%pair RowMajor", "%uint_1 SpecId 0", "%uint_1 Location 0"] {
        case.annotate(&format!("OpDecorate {wrong}")).refused("annotation.target");
    }
    case.annotate("OpDecorate %float_1 Flat").refused("annotation.target");
    case.annotate("OpDecorate %variable BuiltIn WorkgroupSize").refused("annotation.target");
}

#[test]
fn members_exist_and_take_only_some_decorations() {
    let case = case("spv1.3");
    case.annotate("OpMemberDecorate %pair 1 Offset 4").valid();
    case.annotate("OpMemberDecorate %pair 2 Offset 8").refused("annotation.member");
    case.annotate("OpMemberDecorate %array 0 Offset 0").refused("annotation.member");
    case.annotate("OpMemberDecorate %pair 0 Binding 0").refused("annotation.target");
}

#[test]
fn ids_go_in_their_own_instruction_and_come_first() {
    let case = case("spv1.4");
    case.annotate("OpDecorateId %variable UniformId %uint_2").valid();
    case.annotate("OpDecorate %variable UniformId %uint_2").refused("annotation.instruction");
    case.annotate("OpDecorateId %variable Restrict").refused("annotation.instruction");
    case.annotate("OpDecorateId %uint_1 UniformId %uint_2").refused("annotation.parameter-order");
}

#[test]
fn strides_and_offsets_by_id_are_for_descriptors() {
    let case = case("spv1.6").capability("DescriptorHeapEXT").extension("SPV_EXT_descriptor_heap");
    let case = case.declare("%sampler = OpTypeSampler  %samplers = OpTypeArray %sampler %uint_2");
    case.annotate("OpDecorateId %samplers ArrayStrideIdEXT %uint_4").valid();
    case.annotate("OpDecorateId %samplers ArrayStrideIdEXT %uint_0").refused("annotation.parameter");
    case.annotate("OpDecorateId %samplers ArrayStrideIdEXT %float_1").refused("annotation.parameter");
    case.annotate("OpDecorateId %array ArrayStrideIdEXT %uint_4").refused("annotation.target");
    case.annotate("OpMemberDecorateIdEXT %pair 0 OffsetIdEXT %uint_0").refused("annotation.target");
}

#[test]
fn groups_decorate_other_things_once() {
    let case = case("spv1.3").annotate("OpDecorate %group RelaxedPrecision  %group = OpDecorationGroup");
    case.annotate("OpGroupDecorate %group %variable  OpGroupMemberDecorate %group %pair 0 %pair 1").valid();
    case.annotate("OpGroupDecorate %group %group").refused("annotation.group");
    case.annotate("OpGroupDecorate %group %variable %variable").refused("annotation.group");
    case.annotate("OpGroupMemberDecorate %group %pair 2").refused("annotation.member");
    case.annotate("OpMemberDecorate %group 0 Flat").refused("annotation.group");
}

#[test]
fn transforms_need_the_flags_that_they_imply() {
    let case = case("spv1.3").capability("FloatControls2").extension("SPV_KHR_float_controls2");
    let case = case.body("%sum = OpFAdd %float %float_1 %float_1");
    case.annotate("OpDecorate %sum FPFastMathMode AllowTransform|AllowContract|AllowReassoc").valid();
    case.annotate("OpDecorate %sum FPFastMathMode AllowTransform|AllowContract").refused("annotation.fast-math");
    case.annotate("OpDecorate %sum FPFastMathMode NSZ  OpDecorate %sum NoContraction").refused("decoration.conflict");
}

#[test]
fn vulkan_ties_decorations_to_storage_classes() {
    for (decoration, vuid) in [("Location 0", "06672"), ("Binding 0", "06491"), ("Flat", "04670")] {
        let text = format!("OpDecorate %variable {decoration}");
        case("spv1.3").annotate(&text).valid();
        case("vulkan1.1").annotate(&text).refused(vuid);
        case("vulkan1.1").annotate(&text).refused("annotation.storage-class");
    }
    case("vulkan1.1").annotate("OpDecorate %pair GLSLPacked").refused("annotation.vulkan");
}

#[test]
fn a_group_makes_blocks_only_of_structs() {
    let case = case("spv1.3").annotate("OpDecorate %group Block  %group = OpDecorationGroup");
    case.annotate("OpGroupDecorate %group %pair").valid();
    case.annotate("OpGroupDecorate %group %variable").refused("annotation.target");
}

#[test]
fn a_string_instruction_gives_no_other_decoration() {
    let case = case("vulkan1.2").annotate("OpMemberDecorate %pair 0 Offset 0  OpMemberDecorate %pair 1 Offset 4");
    let case = case.declare("%p = OpTypePointer PushConstant %pair  %constants = OpVariable %p PushConstant");
    case.annotate("OpDecorate %pair Block").valid();
    case.annotate("OpDecorateString %pair Block").refused("resource.block");
}
