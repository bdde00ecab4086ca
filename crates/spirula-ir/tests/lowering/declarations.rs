//! What is written outside functions.

use expect_test::expect;

use crate::{from_assembly, lines_with, shader, text};

#[test]
fn only_what_is_reachable_or_visible_to_a_host_is_written() {
    let module = from_assembly(
        r#"
        OpCapability Shader  OpCapability Float64  OpExtension "SPV_KHR_terminate_invocation"
        %std = OpExtInstImport "GLSL.std.450"  OpMemoryModel Logical GLSL450
        OpEntryPoint Vertex %main "main" %listed
        OpName %listed "listed"  OpName %resource "resource"  OpName %option "option"  OpName %dead "dead"
        OpDecorate %listed Location 0  OpDecorate %unlisted Location 1  OpDecorate %option SpecId 7
        OpDecorate %resource DescriptorSet 0  OpDecorate %resource Binding 1
        %void = OpTypeVoid  %action = OpTypeFunction %void  %float = OpTypeFloat 32  %double = OpTypeFloat 64
        %sampler = OpTypeSampler  %option = OpSpecConstant %float 2  %one = OpConstant %double 1
        %input = OpTypePointer Input %float  %listed = OpVariable %input Input  %unlisted = OpVariable %input Input
        %private = OpTypePointer Private %double  %scratch = OpVariable %private Private
        %handle = OpTypePointer UniformConstant %sampler  %resource = OpVariable %handle UniformConstant
        %dead = OpFunction %void None %action  %a = OpLabel
        %root = OpExtInst %double %std Sqrt %one  OpStore %scratch %root  OpReturn  OpFunctionEnd
        %main = OpFunction %void None %action  %b = OpLabel  OpReturn  OpFunctionEnd
        "#,
    );
    expect![[r#"
        OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint Vertex %1 "main" %listed
        OpName %option "option"
        OpName %resource "resource"
        OpName %listed "listed"
        OpDecorate %option SpecId 7
        OpDecorate %resource DescriptorSet 0
        OpDecorate %resource Binding 1
        OpDecorate %listed Location 0
        %void = OpTypeVoid
        %float = OpTypeFloat 32
        %9 = OpTypeSampler
        %option = OpSpecConstant %float 2
        %_ptr_Input_float = OpTypePointer Input %float
        %listed = OpVariable %_ptr_Input_float Input
        %_ptr_UniformConstant_9 = OpTypePointer UniformConstant %9
        %resource = OpVariable %_ptr_UniformConstant_9 UniformConstant
        %5 = OpTypeFunction %void
        %1 = OpFunction %void None %5
        %6 = OpLabel
        OpReturn
        OpFunctionEnd
    "#]]
    .assert_eq(&text(&module, None));
}

#[test]
fn structs_may_point_to_each_other() {
    let module = from_assembly(
        r#"
        OpCapability Shader  OpCapability Linkage  OpMemoryModel PhysicalStorageBuffer64 GLSL450
        OpName %Even "Even"  OpName %Odd "Odd"  OpDecorate %head LinkageAttributes "head" Export
        OpTypeForwardPointer %to_even PhysicalStorageBuffer  OpTypeForwardPointer %to_odd PhysicalStorageBuffer
        %Even = OpTypeStruct %to_odd  %Odd = OpTypeStruct %to_even %to_odd
        %to_odd = OpTypePointer PhysicalStorageBuffer %Odd  %to_even = OpTypePointer PhysicalStorageBuffer %Even
        %private = OpTypePointer Private %to_even  %head = OpVariable %private Private
        "#,
    );
    expect![[r#"
        OpCapability PhysicalStorageBufferAddresses
        OpMemoryModel PhysicalStorageBuffer64 GLSL450
        OpTypeForwardPointer %_ptr_PhysicalStorageBuffer_Even PhysicalStorageBuffer
        OpTypeForwardPointer %_ptr_PhysicalStorageBuffer_Odd PhysicalStorageBuffer
        %Even = OpTypeStruct %_ptr_PhysicalStorageBuffer_Odd
        %_ptr_PhysicalStorageBuffer_Even = OpTypePointer PhysicalStorageBuffer %Even
        %Odd = OpTypeStruct %_ptr_PhysicalStorageBuffer_Even %_ptr_PhysicalStorageBuffer_Odd
        %_ptr_PhysicalStorageBuffer_Odd = OpTypePointer PhysicalStorageBuffer %Odd
        %_ptr_Private__ptr_PhysicalStorageBuffer_Even = OpTypePointer Private %_ptr_PhysicalStorageBuffer_Even
        %1 = OpVariable %_ptr_Private__ptr_PhysicalStorageBuffer_Even Private
    "#]]
    .assert_eq(&lines_with(&text(&module, None), &["OpType", "Physical"]));
}

#[test]
fn an_untyped_variable_names_its_contents() {
    let module = shader(
        6,
        r#"
        %buffer  OpName %Data "Data"  OpDecorate %Data Block  OpMemberDecorate %Data 0 Offset 0
        "#,
        "
        %Data = OpTypeStruct %int  %address = OpTypeUntypedPointerKHR StorageBuffer
        %buffer = OpUntypedVariableKHR %address StorageBuffer %Data
        ",
        "
        %first = OpUntypedAccessChainKHR %address %Data %buffer %0i  OpStore %first %1i
        ",
    );
    expect![[r#"
        OpCapability UntypedPointersKHR
        OpExtension "SPV_KHR_untyped_pointers"
        %_ptr_StorageBuffer = OpTypeUntypedPointerKHR StorageBuffer
        %2 = OpUntypedVariableKHR %_ptr_StorageBuffer StorageBuffer %Data
        %7 = OpUntypedAccessChainKHR %_ptr_StorageBuffer %Data %2 %int_0
    "#]]
    .assert_eq(&lines_with(&text(&module, None), &["Untyped", "untyped"]));
}

#[test]
fn a_logical_copy_between_merged_types_is_a_plain_copy() {
    let module = shader(
        4,
        "",
        "
        %A = OpTypeArray %int %2i  %B = OpTypeArray %int %2i  %zeros = OpConstantNull %A
        ",
        "
        %copy = OpCopyLogical %B %zeros
        ",
    );
    expect![[r#"
        %_arr_int_int_2 = OpTypeArray %int %int_2
        %6 = OpCopyObject %_arr_int_int_2 %7
    "#]]
    .assert_eq(&lines_with(&text(&module, None), &["Array", "Copy"]));
}

#[test]
fn each_interface_lists_what_its_own_calls_use() {
    let module = from_assembly(
        r#"
        OpCapability Shader  OpMemoryModel Logical GLSL450
        OpEntryPoint Vertex %first "first"  OpEntryPoint Vertex %second "second"  OpName %out "out"  OpName %state "state"
        %void = OpTypeVoid  %action = OpTypeFunction %void  %float = OpTypeFloat 32
        %output = OpTypePointer Output %float  %out = OpVariable %output Output
        %private = OpTypePointer Private %float  %state = OpVariable %private Private
        %first = OpFunction %void None %action  %a = OpLabel  %x = OpLoad %float %state  OpReturn  OpFunctionEnd
        %second = OpFunction %void None %action  %b = OpLabel  %y = OpFunctionCall %void %copy  OpReturn  OpFunctionEnd
        %copy = OpFunction %void None %action  %c = OpLabel  OpCopyMemory %out %state  OpReturn  OpFunctionEnd
        "#,
    );
    expect![[r#"
        OpEntryPoint Vertex %1 "first" %state
        OpEntryPoint Vertex %2 "second" %out %state
    "#]]
    .assert_eq(&lines_with(&text(&module, Some("spv1.4")), &["OpEntryPoint"]));
    expect![[r#"
        OpEntryPoint Vertex %1 "first"
        OpEntryPoint Vertex %2 "second" %out
    "#]]
    .assert_eq(&lines_with(&text(&module, Some("spv1.3")), &["OpEntryPoint"]));
}

#[test]
fn a_used_import_precedes_the_definitions() {
    let module = from_assembly(
        r#"
        OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450
        OpName %mine "mine"  OpName %used "used"  OpDecorate %mine LinkageAttributes "mine" Export
        OpDecorate %used LinkageAttributes "used" Import  OpDecorate %unused LinkageAttributes "unused" Import
        %void = OpTypeVoid  %action = OpTypeFunction %void
        %unused = OpFunction %void None %action  OpFunctionEnd  %used = OpFunction %void None %action  OpFunctionEnd
        %mine = OpFunction %void None %action  %a = OpLabel  %x = OpFunctionCall %void %used  OpReturn  OpFunctionEnd
        "#,
    );
    expect![[r#"
        OpCapability Linkage
        OpDecorate %mine LinkageAttributes "mine" Export
        OpDecorate %used LinkageAttributes "used" Import
        %used = OpFunction %void None %3
        %mine = OpFunction %void None %3
        %5 = OpFunctionCall %void %used
    "#]]
    .assert_eq(&lines_with(&text(&module, None), &["Linkage", "= OpFunction"]));
}

#[test]
fn each_decoration_takes_the_instruction_that_its_operands_need() {
    let module = shader(
        4,
        r#"
        OpName %v "v"  OpName %x "x"  OpDecorateString %v UserSemantic "COLOR"  OpDecorateId %x UniformId %2i
        OpDecorate %x NoContraction  OpDecorate %group RelaxedPrecision  %group = OpDecorationGroup
        OpGroupDecorate %group %v %x  OpGroupDecorate %group %v
        "#,
        "
        %private = OpTypePointer Private %int  %v = OpVariable %private Private
        ",
        "
        %old = OpLoad %int %v  %x = OpIAdd %int %old %1i
        ",
    );
    expect![[r#"
        OpDecorateId %x UniformId %int_2
        OpDecorate %x NoContraction
        OpDecorate %x RelaxedPrecision
        OpDecorateString %v UserSemantic "COLOR"
        OpDecorate %v RelaxedPrecision
    "#]]
    .assert_eq(&lines_with(&text(&module, None), &["Decorat"]));
}

#[test]
fn debug_information_survives_unless_its_subject_is_gone() {
    let module = from_assembly(
        r#"
        OpCapability Shader  OpExtension "SPV_KHR_non_semantic_info"  %notes = OpExtInstImport "NonSemantic.Notes"
        OpMemoryModel Logical GLSL450  OpEntryPoint Vertex %main "main"
        %file = OpString "a.vert"  OpSource GLSL 450 %file "void main"  OpSourceContinued "() {}"  OpName %main "main"
        %void = OpTypeVoid  %action = OpTypeFunction %void
        %unit = OpExtInst %void %notes 1 %file  %on_type = OpExtInst %void %notes 2 %action
        %main = OpFunction %void None %action  %start = OpLabel
        %inside = OpExtInst %void %notes 3 %unit  %on_label = OpExtInst %void %notes 4 %start  OpReturn  OpFunctionEnd
        %on_function = OpExtInst %void %notes 5 %main
        "#,
    );
    expect![[r#"
        OpCapability Shader
        %9 = OpExtInstImport "NonSemantic.Notes"
        OpMemoryModel Logical GLSL450
        OpEntryPoint Vertex %main "main"
        %4 = OpString "a.vert"
        OpSource GLSL 450 %4 "void main"
        OpSourceContinued "() {}"
        OpName %main "main"
        %void = OpTypeVoid
        %2 = OpExtInst %void %9 1 %4
        %6 = OpTypeFunction %void
        %main = OpFunction %void None %6
        %7 = OpLabel
        %8 = OpExtInst %void %9 3 %2
        OpReturn
        OpFunctionEnd
        %3 = OpExtInst %void %9 5 %main
    "#]]
    .assert_eq(&text(&module, None));
}
