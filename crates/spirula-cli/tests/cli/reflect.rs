//! `spirula reflect`

use crate::support::Sandbox;

/// A shader that reads an array of `n` handles of this type, at binding 4.
fn shader(model: &str, ty: &str) -> String {
    format!(
        "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint {model} %main \"main\"
        OpName %n \"n\" OpName %all \"all\" OpDecorate %n SpecId 0 OpDecorate %all DescriptorSet 0 OpDecorate %all Binding 4
        %void = OpTypeVoid %signature = OpTypeFunction %void %uint = OpTypeInt 32 0 %n = OpSpecConstant %uint 2
        %ty = {ty} %array = OpTypeArray %ty %n %pointer = OpTypePointer UniformConstant %array
        %all = OpVariable %pointer UniformConstant
        %main = OpFunction %void None %signature %start = OpLabel %x = OpLoad %array %all OpReturn OpFunctionEnd"
    )
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("pass/v.spvasm", shader("Vertex", "OpTypeSampler"));
    sandbox.write("pass/f.spvasm", shader("Fragment", "OpTypeSampler"));
    sandbox.write("other.spvasm", shader("Fragment", "OpTypeImage %uint 2D 0 0 0 2 R32ui"));
    sandbox
}

#[test]
fn each_format_shows_the_specialized_count() {
    let sandbox = sandbox();
    for (format, line) in [("table", "9 (specialized)"), ("json", "\"count\": 9"), ("rust", "ALL_COUNT: u32 = 9")] {
        let text = sandbox.run(&format!("reflect pass/v.spvasm --spec n=9 --format {format}")).text();
        assert!(text.contains(line), "{text}");
    }
}

#[test]
fn a_folder_is_one_pipeline_or_a_file_for_each_module() {
    let sandbox = sandbox();
    assert!(sandbox.run("reflect pass").text().contains("vertex fragment"));
    assert_eq!(sandbox.run("reflect pass --format json --out-dir out").text(), "");
    assert!(String::from_utf8(sandbox.read("out/f.json")).unwrap().contains("\"stage\": \"fragment\""));
}

#[test]
fn a_conflict_names_both_files() {
    let phrases = ["v.spvasm and other.spvasm", "set 0, binding 4 is the sampler `all`", "storage_image"];
    sandbox().run("reflect pass/v.spvasm other.spvasm -o out.txt").fails(1, &phrases);
}

#[test]
fn an_option_must_fit_some_module() {
    let sandbox = sandbox();
    assert!(!sandbox.run("reflect pass --entry main:vertex").text().contains("fragment shader"));
    sandbox.run("reflect pass --entry shade").fails(2, &["no module has an entry point called `shade`"]);
    sandbox.run("reflect pass --spec m=1").fails(2, &["`m`"]);
    sandbox.run("reflect other.spvasm --spec m=1").fails(2, &["other.spvasm", "it has 0 (n)"]);
}
