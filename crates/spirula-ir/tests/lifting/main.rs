//! What the lift makes of SPIR-V's hard cases, and what it refuses. `UPDATE_EXPECT=1` refreshes the snapshots.

#![cfg(feature = "parse")]

mod annotations;
mod depth;
mod escapes;
mod loops;
mod refusals;
mod selections;
mod switches;

use expect_test::Expect;
use spirula_binary::Binary;
use spirula_ir::{Error, LiftOptions, LowerOptions, Module, lift, lower, parse, print};
use spirula_text::{AssembleOptions, assemble};

/// A library whose function `int f(bool c, bool d, int n)` has these blocks. Each value is named after its id.
fn library(blocks: &str) -> String {
    let results =
        blocks.lines().filter(|line| !line.contains("OpLabel")).filter_map(|line| line.trim().split_once(" = "));
    let ids = results.map(|(id, _)| id).chain(["%f", "%c", "%d", "%n", "%values", "%textures", "%filter"]);
    let names: String = ids.map(|id| format!("OpName {id} \"{}\"\n", &id[1..])).collect();
    format!(
        r#"; Version: 1.3
        OpCapability Shader
        OpCapability Linkage
        OpCapability Int64
        OpCapability Int16
        OpCapability Sampled1D
        OpMemoryModel Logical GLSL450
        {names}
        OpDecorate %f LinkageAttributes "f" Export
        %void = OpTypeVoid
        %bool = OpTypeBool
        %int = OpTypeInt 32 1
        %long = OpTypeInt 64 1
        %short = OpTypeInt 16 1
        %float = OpTypeFloat 32
        %ivec4 = OpTypeVector %int 4
        %0i = OpConstant %int 0
        %1i = OpConstant %int 1
        %2i = OpConstant %int 2
        %4i = OpConstant %int 4
        %0f = OpConstant %float 0
        %ints = OpTypeArray %int %4i
        %grid = OpTypeArray %ints %4i
        %image = OpTypeImage %int 1D 0 0 0 1 Unknown
        %images = OpTypeArray %image %4i
        %sampler = OpTypeSampler
        %sampled = OpTypeSampledImage %image
        %to_int = OpTypePointer Private %int
        %to_ints = OpTypePointer Private %ints
        %to_grid = OpTypePointer Private %grid
        %to_image = OpTypePointer UniformConstant %image
        %to_images = OpTypePointer UniformConstant %images
        %to_sampler = OpTypePointer UniformConstant %sampler
        %values = OpVariable %to_grid Private
        %textures = OpVariable %to_images UniformConstant
        %filter = OpVariable %to_sampler UniformConstant
        %signature = OpTypeFunction %int %bool %bool %int
        %f = OpFunction %int None %signature
        %c = OpFunctionParameter %bool
        %d = OpFunctionParameter %bool
        %n = OpFunctionParameter %int
        %entry = OpLabel
        {blocks}
        OpFunctionEnd"#
    )
}

fn assembled(assembly: &str) -> Vec<u32> {
    assemble(assembly, &AssembleOptions::default()).unwrap()
}

fn lifted(words: &[u32]) -> Result<Module, Error> {
    lift(&Binary::from_words(words).unwrap(), &LiftOptions::default())
}

/// The text of a module, once it has been seen to verify, to parse back, and to lift again after lowering.
fn checked_text(assembly: &str) -> String {
    let module = lifted(&assembled(assembly)).unwrap();
    let text = print(&module);
    assert!(print(&parse(&text).unwrap()) == text, "parsing changes the text");
    let again = lifted(&lower(&module, &LowerOptions::default()).unwrap()).unwrap();
    assert_eq!(spirula_ir::verify(&again), []);
    text
}

/// Compares the body of [`library`]'s function with a snapshot.
fn check(blocks: &str, expected: Expect) {
    let text = checked_text(&library(blocks));
    let body =
        text.lines().skip_while(|line| !line.starts_with("fn ")).skip(1).map_while(|line| line.strip_prefix("  "));
    expected.assert_eq(&body.flat_map(|line| [line, "\n"]).collect::<String>());
}
