//! Binding, pruning, and what the inputs must agree on.

use expect_test::expect;
use spirula_link::Options;

use crate::{KERNEL, SHADER, TYPES, callee, caller, function, library, lines_with, link, linked, options, refusal};

/// Exports `work`, and `spare`, which needs two capabilities and an import that nothing supplies.
fn untidy() -> String {
    let notes = r#"OpName %spare "spare"  OpDecorate %spare LinkageAttributes "spare" Export
        OpDecorate %absent LinkageAttributes "absent" Import"#;
    let globals =
        "%double = OpTypeFloat 64  %query = OpTypeRayQueryKHR  %absent = OpFunction %void None %action  OpFunctionEnd";
    let spare = function("spare", "%x = OpUndef %double  %q = OpUndef %query  %y = OpFunctionCall %void %absent");
    format!(
        "OpCapability Float64  OpCapability RayQueryKHR  OpExtension \"SPV_KHR_ray_query\"  {}  {spare}",
        callee(notes, globals, "")
    )
}

#[test]
fn only_what_is_reached_is_kept_and_counts_for_capabilities() {
    expect![[r#"
        OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize 1 1 1
        OpName %main "main"
        OpName %work "work"
        %void = OpTypeVoid
        %4 = OpTypeFunction %void
        %main = OpFunction %void None %4
        %5 = OpLabel
        %6 = OpFunctionCall %void %work
        OpReturn
        OpFunctionEnd
        %work = OpFunction %void None %4
        %7 = OpLabel
        OpReturn
        OpFunctionEnd
    "#]]
    .assert_eq(&linked(&[&caller("", "", ""), &untidy()]));
}

#[test]
fn a_library_that_supplies_nothing_leaves_no_trace() {
    let idle = format!(r#"OpCapability RayTracingKHR  OpExtension "SPV_KHR_ray_tracing"  {SHADER}  OpSource HLSL 600"#);
    let (shader, library) = (caller("", "", ""), callee("", "", ""));
    assert_eq!(linked(&[&shader, &idle, &library]), linked(&[&shader, &library]));
}

#[test]
fn a_library_keeps_its_exports_and_on_request_its_imports() {
    let missing = link(&[&untidy()], &library()).unwrap_err();
    assert_eq!(missing.to_string(), "`absent` is imported by a.spv, but not exported by any module");
    let partial = options(|it| (it.create_library, it.allow_partial_linkage) = (true, true));
    let other = caller("", "", "").replace("\"work\"", "\"absent\"");
    expect![[r#"
        OpCapability Linkage
        OpDecorate %spare LinkageAttributes "spare" Export
        OpDecorate %4 LinkageAttributes "absent" Import
        OpDecorate %work LinkageAttributes "work" Export
        %4 = OpFunction %void None %6
        %work = OpFunction %void None %6
        %spare = OpFunction %void None %6
        %13 = OpFunctionCall %void %4
        %main = OpFunction %void None %6
        %15 = OpFunctionCall %void %4
    "#]]
    .assert_eq(&lines_with(&link(&[&untidy(), &other], &partial).unwrap(), &["Linkage", "= OpFunction"]));

    let empty = link(&[&untidy()], &Options::default()).unwrap_err();
    assert!(empty.is_usage() && empty.help().contains("--create-library"));
}

#[test]
fn an_import_can_be_bound_to_another_name() {
    let (shader, library) = (caller("", "", ""), callee("", "", "").replace("\"work\" Export", "\"worker\" Export"));
    let bind = |import, export| link(&[&shader, &library], &Options::default().bind(import, export));
    assert_eq!(bind("work", "worker").unwrap(), linked(&[&shader, &callee("", "", "")]));
    for (error, message) in
        [(bind("wrok", "worker"), "no module imports `wrok`"), (bind("work", "wroker"), "no module exports `wroker`")]
    {
        let error = error.unwrap_err();
        assert!(error.is_usage() && error.to_string() == message && error.help().contains("did you mean"), "{error:?}");
    }
}

#[test]
fn faults_in_symbols_name_both_files() {
    let (shader, library) = (caller("", "", ""), callee("", "", ""));
    let missing = link(&[&shader, &library.replace("\"work\" Ex", "\"Work\" Ex"), SHADER], &Options::default());
    let missing = missing.unwrap_err();
    assert_eq!(missing.to_string(), "`work` is imported by a.spv, but not exported by b.spv or c.spv");
    assert!(missing.help().starts_with("did you mean `Work`?"));
    assert_eq!(missing.place().map(|place| place.0), Some(0));

    assert_eq!(refusal(&[&shader, &library, &library]), "`work` is exported by both b.spv and c.spv");
    assert_eq!(refusal(&[&shader, &library, &shader]), "the GLCompute entry point `main` is in both a.spv and c.spv");

    let variable = format!(
        r#"{SHADER}  OpDecorate %v LinkageAttributes "work" Export  {TYPES}
        %p = OpTypePointer Private %uint  %v = OpVariable %p Private"#
    );
    let takes = |module: &str, ty: &str| {
        module.replace(
            "%work = OpFunction %void None %action",
            &format!("%t = {ty}  %f = OpTypeFunction %void %t  %work = OpFunction %void None %f"),
        )
    };
    let messages = [
        refusal(&[&shader, &variable]),
        refusal(&[&shader, &takes(&library, "OpTypeBool")]),
        refusal(&[&takes(&shader, "OpTypeInt 32 1"), &takes(&library, "OpTypeFloat 32")]),
    ];
    expect![[r#"
        `work` as imported by a.spv does not match `work` as exported by b.spv: in its kind, one has a function where the other has a variable
        `work` as imported by a.spv does not match `work` as exported by b.spv: in its type, one has a function of 0 parameters where the other has a function of 1 parameter
        `work` as imported by a.spv does not match `work` as exported by b.spv: in parameter 1, one has OpTypeInt 32 1 where the other has OpTypeFloat 32"#]].assert_eq(&messages.join("\n"));
}

#[test]
fn one_of_many_equal_definitions_is_kept_and_a_plain_export_wins() {
    let once = |name: &str| {
        callee("", "", "").replace("Export", "LinkOnceODR").replace("%work \"work\"", &format!("%work \"{name}\""))
    };
    let names = |modules: &[&str]| lines_with(&linked(modules), &["OpName"]);
    let shader = caller("", "", "");
    assert_eq!(names(&[&shader, &once("one"), &once("two")]), "OpName %main \"main\"\nOpName %one \"one\"\n");
    assert_eq!(names(&[&shader, &once("one"), &callee("", "", "")]), "OpName %main \"main\"\nOpName %work \"work\"\n");
}

/// Exports `own`, which holds the address of the import `other`.
fn pointing(own: &str, other: &str) -> String {
    format!(
        r#"{KERNEL}  OpName %own "{own}"  OpDecorate %own LinkageAttributes "{own}" Export
        OpDecorate %other LinkageAttributes "{other}" Import  {TYPES}  %p = OpTypePointer CrossWorkgroup %uint
        %other = OpVariable %p CrossWorkgroup  %address = OpSpecConstantOp %uint ConvertPtrToU %other
        %own = OpVariable %p CrossWorkgroup %address"#
    )
}

#[test]
fn a_variable_is_defined_before_the_initializer_that_names_it() {
    let last = pointing("last", "unused").replace("CrossWorkgroup %address", "CrossWorkgroup");
    let text = link(&[&pointing("first", "last"), &last], &library()).unwrap();
    expect![[r#"
        %last = OpVariable %_ptr_CrossWorkgroup_uint CrossWorkgroup
        %5 = OpSpecConstantOp %uint ConvertPtrToU %last
        %first = OpVariable %_ptr_CrossWorkgroup_uint CrossWorkgroup %5
    "#]]
    .assert_eq(&lines_with(&text, &["OpVariable", "OpSpecConstantOp"]));
    let cycle = link(&[&pointing("first", "last"), &pointing("last", "first")], &library()).unwrap_err();
    assert!(cycle.to_string().contains("each other's address"), "{cycle}");
}

#[test]
fn a_kernels_built_ins_stay_imports_and_are_listed_once() {
    let module = |body: String| {
        let notes = r#"OpDecorate %size LinkageAttributes "__spirv_BuiltInWorkDim" Import"#;
        body.replace(SHADER, KERNEL)
            .replace("GLCompute", "Kernel")
            .replace("NOTES", &format!("{notes}  OpDecorate %size BuiltIn WorkDim"))
    };
    let (globals, code) = ("%p = OpTypePointer Input %uint  %size = OpVariable %p Input", "%x = OpLoad %uint %size");
    let text = linked(&[&module(caller("NOTES", globals, code)), &module(callee("NOTES", globals, code))]);
    expect![[r#"
        OpCapability Linkage
        OpEntryPoint Kernel %main "main" %WorkDim
        OpDecorate %WorkDim LinkageAttributes "__spirv_BuiltInWorkDim" Import
        %WorkDim = OpVariable %_ptr_Input_uint Input
    "#]]
    .assert_eq(&lines_with(&text, &["Linkage", "OpEntryPoint", "OpVariable"]));
}

#[test]
fn pointers_that_differ_are_cast_on_request() {
    let shader = format!(
        r#"{KERNEL}  OpEntryPoint Kernel %main "main"  OpDecorate %work LinkageAttributes "work" Import  {TYPES}
        %p = OpTypePointer Function %uint  %f = OpTypeFunction %void %p
        %work = OpFunction %void None %f  %x = OpFunctionParameter %p  OpFunctionEnd  {}"#,
        function("main", "%v = OpVariable %p Function  %call = OpFunctionCall %void %work %v")
    );
    let library = format!(
        r#"{KERNEL}  OpDecorate %work LinkageAttributes "work" Export  {TYPES}  %float = OpTypeFloat 32
        %p = OpTypePointer Function %float  %f = OpTypeFunction %void %p
        %work = OpFunction %void None %f  %x = OpFunctionParameter %p  %start = OpLabel  OpReturn  OpFunctionEnd"#
    );
    assert!(refusal(&[&shader, &library]).contains("in parameter 1, one has OpTypeInt 32 0 where"));
    let loose = options(|it| it.allow_pointer_mismatch = true);
    let text = link(&[&shader, &library], &loose).unwrap();
    expect![[r#"
        %10 = OpVariable %_ptr_Function_uint Function
        %13 = OpBitcast %_ptr_Function_float %10
        %11 = OpFunctionCall %void %12 %13
    "#]]
    .assert_eq(&lines_with(&text, &["OpVariable", "OpBitcast", "OpFunctionCall"]));
    assert!(link(&[&shader, &library.replace("Pointer Function", "Pointer Workgroup")], &loose).is_err());
    assert!(link(&[&shader.replace(KERNEL, SHADER), &library.replace(KERNEL, SHADER)], &loose).is_err());
}

#[test]
fn versions_and_memory_models_must_agree() {
    let (shader, library) = (caller("", "", ""), callee("", "", ""));
    let old = format!("; Version: 1.0\n{shader}");
    assert_eq!(refusal(&[&old, &library]), "a.spv is SPIR-V 1.0, but b.spv is 1.6");
    let highest = options(|it| it.use_highest_version = true);
    assert_eq!(link(&[&old, &library], &highest).unwrap(), linked(&[&shader, &library]));

    let buffer = "%s = OpTypeStruct %uint  %p = OpTypePointer Uniform %s  %v = OpVariable %p Uniform";
    let old = format!("; Version: 1.0\n{}", caller("OpDecorate %s BufferBlock", buffer, "%x = OpLoad %s %v"));
    let error = link(&[&old, &library], &highest).unwrap_err();
    assert_eq!(error.to_string(), "BufferBlock ends with SPIR-V 1.3, as in a.spv, but b.spv is 1.6");

    let vulkan = library.replace("GLSL450", "Vulkan");
    assert_eq!(refusal(&[&shader, &vulkan]), "the memory model is GLSL450 in a.spv, but Vulkan in b.spv");
    let physical = library.replace("Logical", "Physical64");
    assert_eq!(refusal(&[&shader, &physical]), "the addressing model is Logical in a.spv, but Physical64 in b.spv");
}

#[test]
fn device_addresses_are_needed_only_if_the_code_that_is_kept_has_them() {
    let model = |code| {
        let library = callee("", "%p = OpTypePointer PhysicalStorageBuffer %uint", code);
        let text = linked(&[&caller("", "", ""), &library.replace("Logical", "PhysicalStorageBuffer64")]);
        lines_with(&text, &["OpMemoryModel", "OpCapability Physical"])
    };
    assert_eq!(model(""), "OpMemoryModel Logical GLSL450\n");
    let physical = "OpCapability PhysicalStorageBufferAddresses\nOpMemoryModel PhysicalStorageBuffer64 GLSL450\n";
    assert_eq!(model("%x = OpUndef %p"), physical);
}
