//! What the lowering writes. `UPDATE_EXPECT=1` refreshes the snapshots.

#![cfg(feature = "parse")]

mod declarations;
mod depth;
mod flow;
mod passes;
mod versions;

use spirula_binary::Binary;
use spirula_grammar::TargetEnv;
use spirula_ir::{Error, ErrorKind, LiftOptions, LowerOptions, Module, lift, lower, verify};
use spirula_text::{AssembleOptions, DisassembleOptions, assemble, disassemble};

const TYPES: &str = "
    %void = OpTypeVoid  %action = OpTypeFunction %void  %bool = OpTypeBool  %int = OpTypeInt 32 1
    %uint = OpTypeInt 32 0  %float = OpTypeFloat 32  %vec2 = OpTypeVector %float 2
    %0i = OpConstant %int 0  %1i = OpConstant %int 1  %2i = OpConstant %int 2";

/// A compute shader of SPIR-V 1.`minor`. `head` follows the name of its entry point, and `code` its first label.
fn shader(minor: u8, head: &str, declarations: &str, code: &str) -> Module {
    let size = if head.contains("LocalSize") { "" } else { "OpExecutionMode %main LocalSize 1 1 1" };
    from_assembly(&format!(
        "; Version: 1.{minor}
        OpCapability Shader  OpMemoryModel Logical GLSL450  OpEntryPoint GLCompute %main \"main\" {head} {size}
        {TYPES} {declarations}
        %main = OpFunction %void None %action  %start = OpLabel {code} OpReturn OpFunctionEnd"
    ))
}

/// A library that exports `int f(bool c, bool d, int n)`. `code` follows its first label.
fn library(declarations: &str, code: &str) -> Module {
    from_assembly(&format!(
        r#"OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450
        OpName %f "f"  OpName %c "c"  OpName %d "d"  OpName %n "n"  OpDecorate %f LinkageAttributes "f" Export
        {TYPES} {declarations}
        %signature = OpTypeFunction %int %bool %bool %int
        %f = OpFunction %int None %signature
        %c = OpFunctionParameter %bool  %d = OpFunctionParameter %bool  %n = OpFunctionParameter %int
        %entry = OpLabel {code} OpFunctionEnd"#
    ))
}

fn from_assembly(assembly: &str) -> Module {
    lifted(&assemble(assembly, &AssembleOptions::default()).unwrap())
}

fn lifted(words: &[u32]) -> Module {
    let module = lift(&Binary::from_words(words).unwrap(), &LiftOptions::default()).unwrap();
    assert_eq!(verify(&module), []);
    module
}

fn lowered(module: &Module, env: Option<&str>) -> Result<Vec<u32>, Error> {
    let mut options = LowerOptions::default();
    options.target_env = env.map(|name| TargetEnv::from_name(name).unwrap());
    lower(module, &options)
}

/// The assembly of a module, once a second round trip has been seen to change nothing.
fn text(module: &Module, env: Option<&str>) -> String {
    let words = lowered(module, env).unwrap();
    assert!(lowered(&lifted(&words), env).unwrap() == words, "a second round trip changes the module");
    assembly(&words)
}

fn assembly(words: &[u32]) -> String {
    let mut options = DisassembleOptions::default();
    (options.header, options.indent) = (false, false);
    disassemble(&Binary::from_words(words).unwrap(), &options).unwrap()
}

/// The blocks of the first function.
fn blocks(text: &str) -> String {
    let lines = text.lines().skip_while(|line| !line.ends_with("OpLabel")).take_while(|&line| line != "OpFunctionEnd");
    lines.flat_map(|line| [if line.ends_with("OpLabel") { "" } else { "  " }, line, "\n"]).collect()
}

/// The lines that hold any of these words.
fn lines_with(text: &str, words: &[&str]) -> String {
    text.lines().filter(|line| words.iter().any(|word| line.contains(word))).flat_map(|line| [line, "\n"]).collect()
}

fn refusal(module: &Module, env: Option<&str>) -> String {
    let error = lowered(module, env).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}");
    error.message().to_owned()
}
