use crate::support::Sandbox;

const SHADER: &str = r#"
    OpCapability Shader
    OpCapability Int64
    OpMemoryModel Logical GLSL450
    OpEntryPoint Vertex %main "main"
    %file = OpString "count.vert"
    OpSource GLSL 450 %file "void main() {
    bitCount(wide);
}"
    OpName %wide "wide"
    %void = OpTypeVoid
    %long = OpTypeInt 64 0
    %wide = OpConstant %long 1
    %signature = OpTypeFunction %void
    %main = OpFunction %void None %signature
    %start = OpLabel
    OpLine %file 2 5
    %count = OpBitCount %long %wide
    OpReturn
    OpFunctionEnd"#;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in/count.spvasm", SHADER);
    sandbox
}

#[test]
fn the_environment_and_the_flags_decide() {
    let sandbox = sandbox();
    assert_eq!(sandbox.run("val in/count.spvasm").text(), "");
    assert_eq!(sandbox.pipe(SHADER.as_bytes(), "val").text(), "");
    assert_eq!(sandbox.run("val in --target-env vulkan1.1 --allow-vulkan-32-bit-bitwise").text(), "");
    sandbox.run("val in --max-id-bound 4").fails(1, &["limit.id-bound"]);
    sandbox.run("val in --target-env vulkan").fails(2, &["vulkan1.4", "opencl2.2embedded"]);
    sandbox.run("val in --image-descriptor-layout 8:0").fails(2, &["32:16"]);
}

#[test]
fn a_message_has_the_code_the_rule_both_instructions_and_the_source() {
    sandbox().run("val in/count.spvasm --target-env vulkan1.1").fails(
        1,
        &[
            "error[bitwise.base-width]: in/count.spvasm: Base of OpBitCount must be a 32-bit integer",
            "count.vert:2:5",
            "    bitCount(wide);",
            "= OpBitCount %ulong %wide",
            "%wide = OpConstant %ulong 1",
            "rule: VUID-RuntimeSpirv-None-10824",
        ],
    );
}

#[test]
fn one_bad_input_stops_no_other_and_each_error_is_shown() {
    let sandbox = sandbox();
    let broken = SHADER.replace("OpReturn", "%a = OpNot %void %wide  %b = OpNot %long %count  OpLine %b 1 1  OpReturn");
    sandbox.write("in/broken.spvasm", broken).write("in/empty.spv", "");
    let phrases =
        ["[bitwise.result-type]", "[debug.line-file]", "[input.unreadable]: in/empty.spv", "3 of 4 inputs failed"];
    sandbox.run("val in missing.spv").fails(1, &phrases);
    sandbox.run("val in/broken.spvasm").fails(1, &["2 errors"]);
    assert!(!sandbox.run("val in/broken.spvasm --max-errors 1").fails(1, &[]).contains("debug.line-file"));
}

#[test]
fn json_gives_every_verdict_as_plain_text() {
    let sandbox = sandbox();
    sandbox.write("in/fine\u{9b}.spvasm", SHADER.replace("OpBitCount", "OpNot"));
    let output = sandbox.command("val in --target-env vulkan1.1 --format json").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(output.stdout.is_ascii());
    let mut report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    report["modules"][0]["errors"][0]["message"].take().as_str().unwrap();
    let expected = serde_json::json!({"version": 1, "target_env": "vulkan1.1", "modules": [
        {"file": "in/count.spvasm", "valid": false, "errors": [{
            "code": "bitwise.base-width", "vuid": "VUID-RuntimeSpirv-None-10824", "message": null,
            "offset": 64, "instruction": "%8 = OpBitCount %ulong %wide",
            "related": {"offset": 45, "instruction": "%wide = OpConstant %ulong 1"},
            "source": {"file": "count.vert", "line": 2, "column": 5, "text": "    bitCount(wide);"},
        }]},
        {"file": "in/fine\u{9b}.spvasm", "valid": true, "errors": []},
    ]});
    assert_eq!(report, expected);
}

#[test]
fn convert_validates_first_on_request() {
    let sandbox = sandbox();
    assert!(sandbox.run("convert in/count.spvasm --to ir --validate").text().contains("main"));
    sandbox.run("convert in/count.spvasm --to ir --validate --target-env vulkan1.1").fails(1, &["bitwise.base-width"]);
}
