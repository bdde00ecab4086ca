//! The rules beyond the grammar. Each case gives all that it needs beyond `Shader`.

use spirula_binary::{Binary, Requirements};
use spirula_grammar::{Capability, Version};

use crate::{assemble, disassemble};

/// A module of these parts: what comes before the memory model, the stage, its interface, the globals and the body.
fn module(declared: &str, stage: &str, interface: &str, globals: &str, body: &str) -> Vec<u32> {
    assemble(&format!(
        r#"{declared}  OpMemoryModel Logical GLSL450  OpEntryPoint {stage} %main "main" {interface}
           %void = OpTypeVoid  %fn = OpTypeFunction %void  %uint = OpTypeInt 32 0  %float = OpTypeFloat 32
           %zero = OpConstant %uint 0  %one = OpConstant %uint 1  %any = OpUndef %uint  {globals}
           %main = OpFunction %void None %fn  %entry = OpLabel  {body}  OpReturn  OpFunctionEnd"#
    ))
}

fn summary(words: &[u32], minor: u8) -> String {
    let needs = Requirements::for_version(&Binary::from_words(words).unwrap(), Version::new(1, minor)).unwrap();
    let capabilities = needs.capabilities.iter().filter(|&&it| it != Capability::Shader).map(Capability::to_string);
    let extensions = needs.extensions.iter().map(|name| name.to_string());
    [needs.version.to_string()].into_iter().chain(capabilities).chain(extensions).collect::<Vec<_>>().join(" ")
}

fn needs(globals: &str, body: &str) -> String {
    summary(&module("", "GLCompute", "", globals, body), 3)
}

#[test]
fn small_numbers_need_arithmetic_only_when_computed_with() {
    let buffer = "%half = OpTypeFloat 16  %s = OpTypeStruct %half  %ps = OpTypePointer StorageBuffer %s
                  %ph = OpTypePointer StorageBuffer %half  %v = OpVariable %ps StorageBuffer";
    let load = "%p = OpAccessChain %ph %v %zero  %h = OpLoad %half %p";
    assert_eq!(needs(buffer, &format!("{load} %f = OpFConvert %float %h")), "1.3 StorageBuffer16BitAccess");
    assert_eq!(needs(buffer, &format!("{load} %f = OpFNegate %half %h")), "1.3 Float16 StorageBuffer16BitAccess");
    assert_eq!(needs(buffer, "%all = OpLoad %s %v"), "1.3 Float16 StorageBuffer16BitAccess");
    let bytes = "%u8 = OpTypeInt 8 0  %s = OpTypeStruct %u8  %p = OpTypePointer Uniform %s  %v = OpVariable %p Uniform";
    assert_eq!(needs(bytes, ""), "1.3 UniformAndStorageBuffer8BitAccess SPV_KHR_8bit_storage");
    assert_eq!(
        needs(&format!("OpDecorate %s BufferBlock {bytes}"), ""),
        "1.3 StorageBuffer8BitAccess SPV_KHR_8bit_storage"
    );
}

#[test]
fn images_need_by_shape_and_format() {
    assert_eq!(needs("%i = OpTypeImage %float Cube 0 1 0 1 Unknown", ""), "1.3 SampledCubeArray");
    assert_eq!(needs("%i = OpTypeImage %float 1D 0 0 0 2 Rg16f", ""), "1.3 Image1D StorageImageExtendedFormats");
    let unknown = "%i = OpTypeImage %float 2D 0 0 0 2 Unknown  %image = OpUndef %i";
    assert_eq!(needs(unknown, "OpImageWrite %image %any %any"), "1.3 StorageImageWriteWithoutFormat");
    assert_eq!(needs(unknown, "%t = OpImageRead %float %image %any"), "1.3 StorageImageReadWithoutFormat");
}

#[test]
fn descriptor_arrays_need_by_how_they_are_indexed() {
    let array = "%s = OpTypeSampler  %a = OpTypeArray %s %one  %pa = OpTypePointer UniformConstant %a
                 %ps = OpTypePointer UniformConstant %s  %v = OpVariable %pa UniformConstant";
    assert_eq!(needs(array, "%p = OpAccessChain %ps %v %zero"), "1.3");
    let dynamic = "%p = OpAccessChain %ps %v %any  %l = OpLoad %s %p";
    assert_eq!(needs(array, dynamic), "1.3 SampledImageArrayDynamicIndexing");
    assert_eq!(
        needs(&format!("OpDecorate %l NonUniform {array}"), dynamic),
        "1.3 SampledImageArrayDynamicIndexing SampledImageArrayNonUniformIndexing SPV_EXT_descriptor_indexing"
    );
}

#[test]
fn atomics_and_group_operations_need_by_operand() {
    assert_eq!(needs("%long = OpTypeInt 64 0", "%r = OpAtomicIIncrement %long %any %one %zero"), "1.3 Int64Atomics");
    let add = needs("", "%r = OpAtomicFAddEXT %float %any %one %zero %any");
    assert_eq!(add, "1.3 AtomicFloat32AddEXT SPV_EXT_shader_atomic_float_add");
    assert_eq!(needs("", "%r = OpGroupNonUniformIAdd %uint %one Reduce %any"), "1.3 GroupNonUniformArithmetic");
    assert_eq!(
        needs("", "%r = OpGroupNonUniformIAdd %uint %one ClusteredReduce %any %one"),
        "1.3 GroupNonUniformClustered"
    );
    assert_eq!(needs("", "%r = OpGroupNonUniformBroadcast %uint %one %any %any"), "1.5 GroupNonUniformBallot");
}

#[test]
fn a_built_in_member_counts_only_when_used() {
    let block = "OpMemberDecorate %s 0 BuiltIn PointSize  OpMemberDecorate %s 1 BuiltIn ClipDistance
                 %s = OpTypeStruct %float %float  %ps = OpTypePointer Output %s  %v = OpVariable %ps Output";
    let needs = |stage, body| summary(&module("", stage, "%v", block, body), 0);
    assert_eq!(needs("Vertex", "%p = OpAccessChain %ps %v %zero"), "1.0");
    assert_eq!(needs("Vertex", "%p = OpAccessChain %ps %v %one"), "1.0 ClipDistance");
    assert_eq!(needs("Geometry", "%p = OpAccessChain %ps %v %zero"), "1.0 GeometryPointSize");
}

#[test]
fn alternatives_follow_the_version_and_the_declarations() {
    let layer = "OpDecorate %v BuiltIn Layer  %p = OpTypePointer Output %uint  %v = OpVariable %p Output";
    let needs = |declared, minor| summary(&module(declared, "Vertex", "%v", layer, ""), minor);
    let by_extension = "ShaderViewportIndexLayerEXT SPV_EXT_shader_viewport_index_layer";
    assert_eq!(needs("", 5), "1.5 ShaderLayer");
    assert_eq!(needs("OpCapability ShaderLayer", 3), format!("1.3 {by_extension}"));
    assert_eq!(needs("OpCapability ShaderViewportIndexLayerEXT", 5), format!("1.5 {by_extension}"));
}

#[test]
fn interface_lists_bound_the_version() {
    let private = "%p = OpTypePointer Private %uint  %v = OpVariable %p Private";
    let range = |interface| {
        let words = module("", "GLCompute", interface, private, "OpStore %v %one");
        let needs = Requirements::of(&Binary::from_words(&words).unwrap()).unwrap();
        (needs.version.minor, needs.max_version.map(|version| version.minor))
    };
    assert_eq!([range(""), range("%v")], [(0, Some(3)), (4, None)]);
}

#[test]
fn applying_drops_what_is_unused_and_keeps_what_cannot_be_judged() {
    let declared =
        r#"OpCapability Int64  OpCapability VariablePointers  OpExtension "SPV_KHR_multiview"  OpExtension "SPV_X_y""#;
    let words = module(declared, "GLCompute", "", "", "");
    let binary = Binary::from_words(&words).unwrap();
    let applied = Requirements::of(&binary).unwrap().apply(&binary);
    let expected = "OpCapability VariablePointers\nOpExtension \"SPV_KHR_variable_pointers\"\nOpExtension \"SPV_X_y\"\nOpMemoryModel";
    assert!(disassemble(&applied).starts_with(expected), "{}", disassemble(&applied));
}
