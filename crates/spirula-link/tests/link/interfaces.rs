//! What entry points list, and the variables and constants that stand for something outside.

use expect_test::expect;

use crate::{SHADER, TYPES, callee, caller, function, lines_with, link, linked, options, refusal};

const NOTES: &str = r#"OpName %index "index"  OpName %push "push"  OpName %buffer "buffer"  OpName %own "own"
    OpDecorate %index BuiltIn LocalInvocationIndex  OpDecorate %s Block  OpMemberDecorate %s 0 Offset 0
    OpDecorate %buffer DescriptorSet 0  OpDecorate %buffer Binding 1"#;
const VARIABLES: &str = "%s = OpTypeStruct %uint  %in = OpTypePointer Input %uint  %index = OpVariable %in Input
    %constant = OpTypePointer PushConstant %s  %push = OpVariable %constant PushConstant
    %uniform = OpTypePointer Uniform %s  %buffer = OpVariable %uniform Uniform
    %private = OpTypePointer Private %uint  %own = OpVariable %private Private";
const LOADS: &str = "%a = OpLoad %uint %index  %b = OpLoad %s %push  %c = OpLoad %s %buffer  %d = OpLoad %uint %own";

fn user() -> String {
    caller(NOTES, VARIABLES, LOADS).replacen("\"main\"", "\"main\" %index %push %buffer %own", 1)
}

#[test]
fn an_interface_grows_by_what_its_version_lists() {
    let entry = |shader: &str, library: &str| {
        let shader = format!("; Version: {shader}\n{}", caller("", "", ""));
        let library = format!("; Version: {library}\n{}", callee(NOTES, VARIABLES, LOADS));
        let text = link(&[&shader, &library], &options(|it| it.use_highest_version = true)).unwrap();
        lines_with(&text, &["OpEntryPoint"])
    };
    assert_eq!(entry("1.3", "1.3"), "OpEntryPoint GLCompute %main \"main\" %index\n");
    assert_eq!(entry("1.3", "1.4"), "OpEntryPoint GLCompute %main \"main\" %index %push %buffer %own\n");
}

#[test]
fn a_library_shares_the_shaders_resources_but_not_its_private_variables() {
    let text = linked(&[&user(), &callee(NOTES, VARIABLES, LOADS)]);
    expect![[r#"
        OpEntryPoint GLCompute %main "main" %index %push %buffer %own %own_0
        %index = OpVariable %_ptr_Input_uint Input
        %push = OpVariable %_ptr_PushConstant__struct_8 PushConstant
        %buffer = OpVariable %_ptr_Uniform__struct_8 Uniform
        %own = OpVariable %_ptr_Private_uint Private
        %own_0 = OpVariable %_ptr_Private_uint Private
    "#]]
    .assert_eq(&lines_with(&text, &["OpEntryPoint", "OpVariable"]));
    let elsewhere = callee(&NOTES.replace("Binding 1", "Binding 2"), VARIABLES, LOADS);
    assert_eq!(linked(&[&user(), &elsewhere]).matches("Uniform\n").count(), 2);
}

#[test]
fn two_forms_of_one_built_in_or_push_constant_are_refused_where_both_are_used() {
    let signed =
        VARIABLES.replace("%in = OpTypePointer Input %uint", "%int = OpTypeInt 32 1  %in = OpTypePointer Input %int");
    let wider = VARIABLES.replace("OpTypeStruct %uint", "OpTypeStruct %uint %uint");
    let messages = [&signed, &wider].map(|variables| refusal(&[&user(), &callee(NOTES, variables, LOADS)]));
    expect![[r#"
        a.spv and b.spv declare the built-in LocalInvocationIndex differently, and the entry point `main` uses both
        a.spv and b.spv declare the PushConstant variable differently, and the entry point `main` uses both"#]]
    .assert_eq(&messages.join("\n"));
    assert_eq!(linked(&[&user(), &callee(NOTES, &wider, "")]).matches("PushConstant\n").count(), 1);
}

/// A compute shader whose mode says 1, and whose constant overrides that with `size`.
fn sized(name: &str, size: &str) -> String {
    format!(
        r#"{SHADER}  OpEntryPoint GLCompute %main "{name}"  OpExecutionMode %main LocalSize 1 1 1  OpName %main "{name}"
        OpDecorate %size BuiltIn WorkgroupSize  {TYPES}  %uint3 = OpTypeVector %uint 3  %n = {size}
        %size = OpSpecConstantComposite %uint3 %n %n %n  {}"#,
        function("main", "")
    )
}

#[test]
fn a_workgroup_size_constant_holds_only_for_its_own_entry_points() {
    let sizes = |modules: &[&str]| lines_with(&linked(modules), &["OpExecutionMode", "BuiltIn"]);
    let (two, open) = (sized("two", "OpConstant %uint 2"), sized("open", "OpSpecConstant %uint 4"));
    let plain = sized("plain", "OpConstant %uint 8").replace("OpDecorate %size BuiltIn WorkgroupSize", "");
    expect![[r#"
        OpExecutionMode %two LocalSize 1 1 1
        OpDecorate %gl_WorkGroupSize BuiltIn WorkgroupSize
    "#]]
    .assert_eq(&sizes(&[&two]));
    expect![[r#"
        OpExecutionMode %plain LocalSize 1 1 1
        OpExecutionMode %two LocalSize 2 2 2
        OpExecutionModeId %open LocalSizeId %4 %4 %4
    "#]]
    .assert_eq(&sizes(&[&two, &open, &plain]));
    let old = [&two, &open].map(|text| format!("; Version: 1.0\n{text}"));
    assert_eq!(refusal(&[&old[0], &old[1]]), "the WorkgroupSize constant of b.spv would also hold for a.spv");
}

#[test]
fn a_librarys_workgroup_size_never_becomes_the_shaders() {
    let library = |code| {
        let globals =
            "%uint3 = OpTypeVector %uint 3  %n = OpConstant %uint 2  %size = OpConstantComposite %uint3 %n %n %n";
        callee("OpDecorate %size BuiltIn WorkgroupSize", globals, code)
    };
    assert!(!linked(&[&caller("", "", ""), &library("")]).contains("WorkgroupSize"));
    let message = refusal(&[&caller("", "", ""), &library("%x = OpCompositeExtract %uint %size 0")]);
    assert_eq!(message, "the WorkgroupSize constant of b.spv would also hold for a.spv");
}

#[test]
fn a_payload_that_is_named_by_its_location_stays() {
    let payload = "%p = OpTypePointer RayPayloadKHR %uint  %payload = OpVariable %p RayPayloadKHR";
    let text = linked(&[&caller("OpDecorate %payload Location 0", payload, ""), &callee("", "", "")]);
    assert_eq!(text.matches("OpVariable").count(), 1);
}
