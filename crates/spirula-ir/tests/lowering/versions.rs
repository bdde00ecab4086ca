//! What differs between target environments.

use expect_test::expect;

use crate::{blocks, from_assembly, library, lines_with, lowered, refusal, shader, text};

#[test]
fn a_buffer_block_moves_to_storage_buffer_memory() {
    let module = shader(
        0,
        r#"
        OpName %Data "Data"  OpName %buffer "buffer"  OpDecorate %Data BufferBlock  OpMemberDecorate %Data 0 Offset 0
        "#,
        "
        %Data = OpTypeStruct %int  %to_data = OpTypePointer Uniform %Data  %to_int = OpTypePointer Uniform %int
        %buffer = OpVariable %to_data Uniform
        ",
        "
        %first = OpAccessChain %to_int %buffer %0i  OpStore %first %1i
        ",
    );
    expect![[r#"
        OpEntryPoint GLCompute %1 "main" %buffer
        OpDecorate %Data Block
        %_ptr_StorageBuffer_Data = OpTypePointer StorageBuffer %Data
        %buffer = OpVariable %_ptr_StorageBuffer_Data StorageBuffer
        %_ptr_StorageBuffer_int = OpTypePointer StorageBuffer %int
        %7 = OpAccessChain %_ptr_StorageBuffer_int %buffer %int_0
    "#]]
    .assert_eq(&lines_with(&text(&module, Some("spv1.4")), &["Block", "Uniform", "StorageBuffer", "OpEntryPoint"]));
    assert!(text(&module, Some("spv1.3")).contains("BufferBlock"));
}

#[test]
fn storage_buffer_memory_takes_an_extension_before_1_3() {
    let module = shader(
        3,
        r#"
        OpName %Data "Data"  OpName %buffer "buffer"  OpDecorate %Data Block  OpMemberDecorate %Data 0 Offset 0
        "#,
        "
        %Data = OpTypeStruct %int  %to_data = OpTypePointer StorageBuffer %Data
        %buffer = OpVariable %to_data StorageBuffer
        ",
        "",
    );
    expect![[r#"
        OpExtension "SPV_KHR_storage_buffer_storage_class"
    "#]]
    .assert_eq(&lines_with(&text(&module, Some("vulkan1.0")), &["OpExtension"]));
    assert!(!text(&module, Some("vulkan1.1")).contains("OpExtension"));
}

#[test]
fn private_memory_loses_its_layout() {
    let module = shader(
        3,
        r#"
        OpName %Data "Data"  OpMemberDecorate %Data 0 Offset 0  OpDecorate %pair ArrayStride 16
        "#,
        "
        %pair = OpTypeArray %int %2i  %Data = OpTypeStruct %pair
        %to_data = OpTypePointer Function %Data  %to_pair = OpTypePointer Function %pair
        %both = OpConstantComposite %pair %1i %2i  %initial = OpConstantComposite %Data %both
        ",
        "
        %v = OpVariable %to_data Function %initial  %part = OpAccessChain %to_pair %v %0i
        %value = OpLoad %pair %part  OpStore %part %value
        ",
    );
    expect![[r#"
        OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %1 "main"
        OpExecutionMode %1 LocalSize 1 1 1
        OpName %Data "Data"
        OpDecorate %_arr_int_int_2 ArrayStride 16
        %void = OpTypeVoid
        %int = OpTypeInt 32 1
        %int_0 = OpConstant %int 0
        %int_1 = OpConstant %int 1
        %int_2 = OpConstant %int 2
        %_arr_int_int_2 = OpTypeArray %int %int_2
        %_arr_int_int_2_0 = OpTypeArray %int %int_2
        %Data = OpTypeStruct %_arr_int_int_2_0
        %_ptr_Function_Data = OpTypePointer Function %Data
        %_ptr_Function__arr_int_int_2_0 = OpTypePointer Function %_arr_int_int_2_0
        %17 = OpConstantComposite %_arr_int_int_2_0 %int_1 %int_2
        %7 = OpConstantComposite %Data %17
        %3 = OpTypeFunction %void
        %1 = OpFunction %void None %3
        %4 = OpLabel
        %6 = OpVariable %_ptr_Function_Data Function %7
        %9 = OpAccessChain %_ptr_Function__arr_int_int_2_0 %6 %int_0
        %12 = OpLoad %_arr_int_int_2_0 %9
        %14 = OpCopyLogical %_arr_int_int_2 %12
        %15 = OpCopyLogical %_arr_int_int_2_0 %14
        OpStore %9 %15
        OpReturn
        OpFunctionEnd
    "#]]
    .assert_eq(&text(&module, Some("vulkan1.2")));
}

#[test]
fn a_texel_buffer_is_not_combined_in_1_6() {
    let module = shader(
        0,
        "",
        "
        %image = OpTypeImage %float Buffer 0 0 0 1 Unknown  %combined = OpTypeSampledImage %image
        %handle = OpTypePointer UniformConstant %combined  %texels = OpVariable %handle UniformConstant
        ",
        "
        %both = OpLoad %combined %texels  %alone = OpImage %image %both  %size = OpImageQuerySize %int %alone
        ",
    );
    expect![[r#"
        OpCapability ImageQuery
        %6 = OpTypeImage %float Buffer 0 0 0 1 Unknown
        %7 = OpLoad %6 %2
        %8 = OpCopyObject %6 %7
        %10 = OpImageQuerySize %int %8
    "#]]
    .assert_eq(&lines_with(&text(&module, Some("spv1.6")), &["Image", "OpLoad", "OpCopy"]));
}

#[test]
fn a_logical_copy_is_spelled_out_before_1_4() {
    let module = shader(
        4,
        r#"
        OpName %Outer "Outer"  OpName %Inner "Inner"
        "#,
        "
        %Inner = OpTypeStruct %int  %Outer = OpTypeStruct %float %Inner
        %Other = OpTypeStruct %int  %Source = OpTypeStruct %float %Other  %source = OpUndef %Source
        ",
        "
        %copy = OpCopyLogical %Outer %source
        ",
    );
    expect![[r#"
        %4 = OpLabel
          %6 = OpCompositeExtract %float %7 0
          %9 = OpCompositeExtract %_struct_8 %7 1
          %11 = OpCompositeExtract %int %9 0
          %13 = OpCompositeConstruct %Inner %11
          %15 = OpCompositeConstruct %Outer %6 %13
          OpReturn
    "#]]
    .assert_eq(&blocks(&text(&module, Some("spv1.3"))));
}

#[test]
fn a_select_takes_one_condition_for_each_component_before_1_4() {
    let module = shader(
        4,
        r#"
        OpName %a "a"  OpName %b "b"  OpName %Pair "Pair"
        "#,
        "
        %Pair = OpTypeStruct %int %vec2  %a = OpUndef %Pair  %b = OpConstantNull %Pair  %yes = OpConstantTrue %bool
        ",
        "
        %either = OpSelect %Pair %yes %a %b
        ",
    );
    expect![[r#"
        %4 = OpLabel
          %6 = OpCompositeExtract %int %a 0
          %8 = OpCompositeExtract %int %b 0
          %10 = OpSelect %int %true %6 %8
          %13 = OpCompositeExtract %v2float %a 1
          %14 = OpCompositeExtract %v2float %b 1
          %16 = OpCompositeConstruct %v2bool %true %true
          %17 = OpSelect %v2float %16 %13 %14
          %19 = OpCompositeConstruct %Pair %10 %17
          OpReturn
    "#]]
    .assert_eq(&blocks(&text(&module, Some("spv1.0"))));
}

#[test]
fn constant_operations_of_1_4_are_spelled_out() {
    let module = shader(
        4,
        r#"
        OpName %small "small"  OpName %flag "flag"  OpDecorate %small SpecId 0  OpDecorate %flag SpecId 1
        "#,
        "
        %ushort = OpTypeInt 16 0  %small = OpSpecConstant %ushort 1  %flag = OpSpecConstantTrue %bool
        %zero = OpConstantNull %vec2  %wide = OpSpecConstantOp %uint UConvert %small
        %chosen = OpSpecConstantOp %vec2 Select %flag %zero %zero
        ",
        "
        %x = OpCopyObject %uint %wide  %y = OpCopyObject %vec2 %chosen
        ",
    );
    expect![[r#"
        %small = OpSpecConstant %ushort 1
        %flag = OpSpecConstantTrue %bool
        %15 = OpSpecConstantOp %uint SConvert %small
        %9 = OpSpecConstantOp %uint BitwiseAnd %15 %uint_65535
        %18 = OpSpecConstantComposite %v2bool %flag %flag
        %12 = OpSpecConstantOp %v2float Select %18 %19 %19
    "#]]
    .assert_eq(&lines_with(&text(&module, Some("spv1.3")), &["OpSpecConstant"]));
}

#[test]
fn an_array_of_unknown_length_cannot_be_taken_apart() {
    let module = shader(
        4,
        "",
        "
        %length = OpSpecConstant %int 2  %list = OpTypeArray %int %length
        %a = OpUndef %list  %yes = OpConstantTrue %bool
        ",
        "
        %either = OpSelect %list %yes %a %a
        ",
    );
    expect!["OpSelect of an array whose length is a specialization constant needs SPIR-V 1.4"]
        .assert_eq(&refusal(&module, Some("spv1.3")));
}

#[test]
fn a_specialized_size_becomes_the_built_in_before_vulkan_1_3() {
    let module = shader(
        6,
        r#"
        OpExecutionModeId %main LocalSizeId %width %2i %1i  OpName %width "width"  OpDecorate %width SpecId 0
        "#,
        "
        %width = OpSpecConstant %int 64
        ",
        "",
    );
    expect![[r#"
        OpExecutionMode %1 LocalSize 64 2 1
        OpDecorate %gl_WorkGroupSize BuiltIn WorkgroupSize
        %gl_WorkGroupSize = OpSpecConstantComposite %v3int %width %int_2 %int_1
    "#]]
    .assert_eq(&lines_with(&text(&module, Some("vulkan1.2")), &["Size"]));
    expect![[r#"
        OpExecutionModeId %1 LocalSizeId %width %int_2 %int_1
    "#]]
    .assert_eq(&lines_with(&text(&module, Some("spv1.2")), &["Size"]));
}

#[test]
fn newer_hints_are_dropped() {
    let module = shader(
        6,
        r#"
        OpModuleProcessed "by hand"  OpDecorate %table NonWritable
        "#,
        "
        %private = OpTypePointer Private %int  %table = OpVariable %private Private %1i  %no = OpConstantFalse %bool
        %texel = OpTypeVector %int 4  %image = OpTypeImage %int 1D 0 0 0 1 Unknown
        %handle = OpTypePointer UniformConstant %image  %texels = OpVariable %handle UniformConstant
        ",
        "
        OpBranch %header
        %header = OpLabel  %index = OpLoad %int %table  %line = OpLoad %image %texels
        %x = OpImageFetch %texel %line %index Lod|SignExtend|Nontemporal %0i
        OpLoopMerge %merge %header Unroll|DependencyLength|MinIterations 3 4  OpBranchConditional %no %header %merge
        %merge = OpLabel
        ",
    );
    expect![[r#"
        OpModuleProcessed "by hand"
        OpDecorate %11 NonWritable
        %15 = OpImageFetch %v4int %13 %10 Lod|SignExtend|Nontemporal %int_0
        OpLoopMerge %8 %7 Unroll|DependencyLength|MinIterations 3 4
    "#]]
    .assert_eq(&lines_with(
        &text(&module, Some("spv1.6")),
        &["OpLoopMerge", "OpImageFetch", "OpModuleProcessed", "NonWritable"],
    ));
    expect![[r#"
        OpModuleProcessed "by hand"
        %15 = OpImageFetch %v4int %13 %10 Lod %int_0
        OpLoopMerge %8 %7 Unroll|DependencyLength 3
    "#]]
    .assert_eq(&lines_with(
        &text(&module, Some("spv1.1")),
        &["OpLoopMerge", "OpImageFetch", "OpModuleProcessed", "NonWritable"],
    ));
    expect![[r#"
        %15 = OpImageFetch %v4int %13 %10 Lod %int_0
        OpLoopMerge %8 %7 Unroll
    "#]]
    .assert_eq(&lines_with(
        &text(&module, Some("spv1.0")),
        &["OpLoopMerge", "OpImageFetch", "OpModuleProcessed", "NonWritable"],
    ));
}

#[test]
fn an_extension_stands_in_for_a_later_version() {
    let module = from_assembly(
        r#"
        ; Version: 1.6
        OpCapability Shader  OpMemoryModel Logical GLSL450  OpEntryPoint Fragment %main "main"
        OpExecutionMode %main OriginLowerLeft  %void = OpTypeVoid  %action = OpTypeFunction %void
        %main = OpFunction %void None %action  %start = OpLabel  OpTerminateInvocation  OpFunctionEnd
        "#,
    );
    expect![[r#"
        OpExtension "SPV_KHR_terminate_invocation"
    "#]]
    .assert_eq(&lines_with(&text(&module, Some("spv1.5")), &["OpExtension"]));
    assert!(!text(&module, None).contains("OpExtension"));
    expect!["vulkan1.3 has no execution mode OriginLowerLeft"].assert_eq(&refusal(&module, Some("vulkan1.3")));
}

#[test]
fn what_has_no_older_form_is_refused_by_name() {
    let module = shader(
        0,
        "",
        "
        %subgroup = OpConstant %uint 3
        ",
        "
        %first = OpGroupNonUniformElect %bool %subgroup
        ",
    );
    expect!["GroupNonUniform, as it is used here, needs SPIR-V 1.3 or later, but the target is 1.0"]
        .assert_eq(&refusal(&module, Some("vulkan1.0")));
    assert_eq!(lowered(&module, None).unwrap()[1], 0x0001_0300, "with no target, the version rises");
}

#[test]
fn vulkan_takes_no_library() {
    let module = library("", "OpReturnValue %n");
    expect!["the module needs the capability Linkage, which vulkan1.3 lacks"]
        .assert_eq(&refusal(&module, Some("vulkan1.3")));
}

#[test]
fn a_demoted_invocation_is_asked_for_by_an_instruction_before_1_6() {
    let module = from_assembly(
        r#"
        ; Version: 1.6
        OpCapability Shader  OpMemoryModel Logical GLSL450  OpEntryPoint Fragment %main "main" %helper
        OpExecutionMode %main OriginUpperLeft  OpDecorate %helper BuiltIn HelperInvocation  OpDecorate %helper Volatile
        %void = OpTypeVoid  %action = OpTypeFunction %void  %bool = OpTypeBool
        %input = OpTypePointer Input %bool  %helper = OpVariable %input Input
        %main = OpFunction %void None %action  %start = OpLabel
        OpDemoteToHelperInvocation  %is_helper = OpLoad %bool %helper  OpReturn  OpFunctionEnd
        "#,
    );
    expect![[r#"
        %4 = OpLabel
          OpDemoteToHelperInvocation
          %6 = OpIsHelperInvocationEXT %bool
          OpReturn
    "#]]
    .assert_eq(&blocks(&text(&module, Some("vulkan1.2"))));
    assert!(text(&module, Some("vulkan1.3")).contains("OpLoad"));
}
