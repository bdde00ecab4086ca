//! `spirula convert` on one module: its inputs and flags.

use crate::modules::{BLUR, KERNEL, binary_of, blur_glsl, words_of};
use crate::support::Sandbox;

/// `first` stores `count`, and `second` stores 222.
const TWO_ENTRY_POINTS: &str = r#"
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Vertex %first "first" %out
    OpEntryPoint Vertex %second "second" %out
    OpName %count "count"
    OpDecorate %count SpecId 7
    OpDecorate %out Location 0
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %int = OpTypeInt 32 1
    %pointer = OpTypePointer Output %int
    %out = OpVariable %pointer Output
    %count = OpSpecConstant %int 111
    %fixed = OpConstant %int 222
    %first = OpFunction %void None %signature
    %1 = OpLabel
    OpStore %out %count
    OpReturn
    OpFunctionEnd
    %second = OpFunction %void None %signature
    %2 = OpLabel
    OpStore %out %fixed
    OpReturn
    OpFunctionEnd
"#;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("blur.spv", binary_of(BLUR)).write("two.spv", binary_of(TWO_ENTRY_POINTS));
    sandbox
}

#[test]
fn the_example_reads_as_its_source_does() {
    let glsl = sandbox().run("convert blur.spv --to glsl").text();
    for phrase in
        ["#version 4", "uniform sampler2D image", "for (", "blur.radius", " && ", "textureLod(image, at, 0.0)"]
    {
        assert!(glsl.contains(phrase), "no {phrase:?} in:\n{glsl}");
    }
}

#[test]
fn a_plain_line_has_the_defaults_of_all_flags() {
    let sandbox = sandbox();
    for target in ["spv", "ir", "glsl", "glsl450", "hlsl", "msl", "wgsl", "dxil"] {
        // Only the first is parsed without the flags.
        let [plain, full] = [" ", "="].map(|it| sandbox.run(&format!("convert blur.spv --to{it}{target}")).bytes());
        assert_eq!(plain, full, "{target}");
    }
}

#[test]
fn the_format_is_told_by_content_in_a_file_or_on_standard_input() {
    let big_endian: Vec<_> = words_of(BLUR).iter().flat_map(|word| word.to_be_bytes()).collect();
    for contents in [binary_of(BLUR), big_endian, BLUR.into()] {
        let sandbox = Sandbox::new();
        assert_eq!(sandbox.write("module", &contents).run("convert module --to glsl").bytes(), blur_glsl());
        assert_eq!(sandbox.pipe(&contents, "convert - --to glsl -o -").bytes(), blur_glsl());
    }
}

#[test]
fn the_extension_decides_unless_a_target_is_given() {
    let sandbox = sandbox();
    for (name, flags) in [("a.glsl", ""), ("a.frag", ""), ("b.GLSL", ""), ("a.txt", "--to glsl")] {
        assert_eq!(sandbox.run(&format!("convert blur.spv -o {name} {flags}")).text(), "");
        assert_eq!(sandbox.read(name), blur_glsl());
    }
}

#[test]
fn a_missing_or_unknown_target_is_wrong_usage() {
    let sandbox = sandbox();
    sandbox.run("convert blur.spv").fails(2, &["no target", "--to", "glsl"]);
    sandbox.run("convert blur.spv -o out").fails(2, &["no target", "--to", "glsl"]);
    sandbox.run("convert blur.spv -o out.cobol").fails(2, &["extension .cobol", "--to", "glsl"]);
    sandbox.run("convert blur.spv --to cobol").fails(2, &["cobol", "possible values", "glsl"]);
    sandbox.run("convert blur.spv --to glsl --frobnicate").fails(2, &["--frobnicate"]);
    assert!(!sandbox.path("out.cobol").exists());
}

#[test]
fn one_of_several_entry_points_must_be_chosen() {
    let sandbox = sandbox();
    sandbox.run("convert two.spv --to glsl").fails(2, &["two.spv", "first", "second"]);
    sandbox.run("convert two.spv --to glsl --entry third").fails(2, &["third", "first", "second"]);
    let glsl = sandbox.run("convert two.spv --to glsl --entry second").text();
    assert!(glsl.contains("void main()") && glsl.contains("= 222;") && !glsl.contains("= count;"), "{glsl}");
}

#[test]
fn a_constant_is_specialized_by_id_or_name_and_the_last_value_counts() {
    let sandbox = sandbox();
    let convert = |flags: &str| sandbox.run(&format!("convert two.spv --to glsl --entry first {flags}")).text();
    assert!(convert("").contains("count = 111"));
    for flags in ["--spec 7=-333", "--spec count=-333", "--spec 7=1 --spec 7=-333"] {
        let glsl = convert(flags);
        assert!(glsl.contains("-333") && !glsl.contains("111"), "{flags}:\n{glsl}");
    }
}

#[test]
fn a_specialization_that_does_not_fit_is_wrong_usage() {
    let sandbox = sandbox();
    let cases = [("8=1", "8"), ("total=1", "total"), ("7=many", "many"), ("7=4294967296", "4294967296")];
    for (spec, phrase) in cases.into_iter().chain(["7", "7=", "=1"].map(|spec| (spec, "as in 0=64"))) {
        sandbox.run(&format!("convert two.spv --to glsl --entry first --spec {spec}")).fails(2, &[phrase]);
    }
}

#[test]
fn what_the_target_cannot_express_has_its_own_status() {
    let sandbox = Sandbox::new();
    sandbox.write("k.spvasm", KERNEL).run("convert k.spvasm -o k.glsl").fails(3, &["k.spvasm"]);
    assert!(!sandbox.path("k.glsl").exists());
}

#[test]
fn spirv_keeps_every_entry_point_unless_one_is_chosen() {
    let sandbox = sandbox();
    let assembly =
        |flags| sandbox.pipe(&sandbox.run(&format!("convert two.spv --to spv {flags}")).bytes(), "dis -").text();
    assert_eq!(assembly("").matches("OpEntryPoint").count(), 2);
    let first = assembly("--entry first --spec count=5");
    assert!(first.contains("\"first\"") && first.contains("%int 5"), "{first}");
    assert!(!first.contains("second") && !first.contains("222") && !first.contains("SpecId"), "{first}");
}

#[test]
fn a_target_environment_sets_the_version_of_spirv() {
    let sandbox = sandbox();
    sandbox.run("convert blur.spv -o new.spv --target-env vulkan1.2").bytes();
    assert_eq!(sandbox.read("new.spv")[4..8], [0, 5, 1, 0]);
    assert!(sandbox.run("convert new.spv --to glsl").text().contains("blur.radius"));
    sandbox.run("convert blur.spv --to spv --target-env vulkan9").fails(2, &["vulkan9", "vulkan1.3"]);
    sandbox.run("convert blur.spv --to glsl --target-env vulkan1.2").fails(2, &["target environment"]);
}

#[test]
fn what_a_target_environment_lacks_is_named() {
    let voting = TWO_ENTRY_POINTS
        .replace("%fixed =", "%bool = OpTypeBool %subgroup = OpConstant %int 3 %fixed =")
        .replace("OpStore %out %fixed", "%elected = OpGroupNonUniformElect %bool %subgroup");
    sandbox()
        .pipe(voting.as_bytes(), "convert - --to spv --target-env vulkan1.0")
        .fails(3, &["GroupNonUniform", "1.3"]);
}

#[test]
fn the_map_names_what_an_application_binds() {
    let sandbox = sandbox();
    let glsl = sandbox.run("convert blur.spv --to essl310 --map blur.json --bind 0:0=5").text();
    assert!(
        glsl.starts_with("#version 310 es\n") && glsl.contains("layout(binding = 5) uniform highp sampler2D image;"),
        "{glsl}"
    );
    let map = String::from_utf8(sandbox.read("blur.json")).unwrap();
    let entry = r#"{"name": "image", "kind": "combined_texture", "set": 0, "binding": 0, "count": 1, "slot": {"index": 5, "declared": true}}"#;
    assert!(map.contains(entry), "{map}");
}
