//! `spirula link`

use crate::support::Sandbox;

const START: &str = "OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450";
const TYPES: &str = "%void = OpTypeVoid  %signature = OpTypeFunction %void";

/// A shader that imports `work`, and a library that exports `name`.
fn sandbox(name: &str) -> Sandbox {
    let shader = format!(
        r#"{START}  OpEntryPoint Vertex %main "main"  OpName %work "work"  OpDecorate %work LinkageAttributes "work" Import
        {TYPES}  %work = OpFunction %void None %signature  OpFunctionEnd  %main = OpFunction %void None %signature
        %start = OpLabel  %call = OpFunctionCall %void %work  OpReturn  OpFunctionEnd"#
    );
    let library = format!(
        r#"{START}  OpDecorate %f LinkageAttributes "{name}" Export
        {TYPES}  %f = OpFunction %void None %signature  %start = OpLabel  OpReturn  OpFunctionEnd"#
    );
    let sandbox = Sandbox::new();
    sandbox.write("shader.spvasm", shader).write("old.spvasm", format!("; Version: 1.0\n{library}"));
    sandbox.write("library.spvasm", library);
    sandbox
}

#[test]
fn it_writes_out_spv_unless_told_otherwise() {
    let sandbox = sandbox("work");
    sandbox.run("link shader.spvasm library.spvasm --verify-ids --target-env vulkan1.3").bytes();
    let text = sandbox.run("dis out.spv").text();
    assert!(text.matches("OpLabel").count() == 2 && !text.contains("Linkage"), "{text}");
    let piped = sandbox.pipe(&sandbox.read("library.spvasm"), "link shader.spvasm - -o -").bytes();
    assert_eq!(piped, sandbox.read("out.spv"));
    assert_eq!(sandbox.run("link shader.spvasm old.spvasm --use-highest-version -o -").bytes(), piped);
}

#[test]
fn flags_decide_which_symbols_stay() {
    let sandbox = sandbox("other");
    let linkage = |flags: &str| {
        let module = sandbox.run(&format!("link shader.spvasm library.spvasm -o - {flags}")).bytes();
        let text = sandbox.pipe(&module, "dis -").text();
        ["\"work\" Import", "\"other\" Export"].map(|symbol| text.contains(symbol))
    };
    assert_eq!(linkage("--bind work=other"), [false, false]);
    assert_eq!(linkage("--bind work=other --create-library"), [false, true]);
    assert_eq!(linkage("--allow-partial-linkage"), [true, false]);
}

#[test]
fn a_failure_names_the_files_and_writes_nothing() {
    let sandbox = sandbox("wo\u{1b}rk");
    let missing = ["`work` is imported by shader.spvasm", "library.spvasm", "%work = OpFunction", "`wo\\u{1b}rk`?"];
    sandbox.run("link shader.spvasm library.spvasm").fails(1, &missing);
    sandbox.run("link shader.spvasm old.spvasm").fails(1, &["old.spvasm is SPIR-V 1.0", "--use-highest-version"]);
    sandbox.run("link old.spvasm shader.spvasm --target-env vulkan1.0").fails(1, &["shader.spvasm: it is SPIR-V 1.6"]);
    sandbox.write("bad.spv", "OpNonsense").run("link shader.spvasm bad.spv").fails(1, &["bad.spv", "OpNonsense"]);
    sandbox.run("link library.spvasm").fails(2, &["--create-library"]);
    sandbox.run("link shader.spvasm --bind work").fails(2, &["IMPORT=EXPORT"]);
    sandbox.run("link shader.spvasm --bind work=nothing").fails(2, &["no module exports `nothing`"]);
    assert!(!sandbox.path("out.spv").exists());
}
