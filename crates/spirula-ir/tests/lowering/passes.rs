//! Forms that no SPIR-V lifts to, but that a pass or a front end may leave.

use expect_test::expect;
use spirula_grammar::Code;
use spirula_ir::{Body, ConstantKind, Exit, Module, Op, Type, When, verify};

use crate::{assembly, blocks, library, lifted, lowered, refusal, shader};

fn body(module: &mut Module) -> &mut Body {
    &mut module.functions.values_mut().next().unwrap().body
}

fn position(body: &Body, op: impl Into<Op>) -> usize {
    let op = op.into();
    body.order.iter().position(|&local| body[local].op == op).unwrap()
}

fn text(module: &Module) -> String {
    assert_eq!(verify(module), []);
    let words = lowered(module, None).unwrap();
    lifted(&words);
    assembly(&words)
}

#[test]
fn a_variable_in_a_construct_is_declared_first_and_initialized_in_place() {
    let mut module = library(
        "%local = OpTypePointer Function %int",
        "%v = OpVariable %local Function %1i  OpSelectionMerge %merge None  OpBranchConditional %c %then %merge
        %then = OpLabel  %x = OpLoad %int %v  OpReturnValue %x
        %merge = OpLabel  OpReturnValue %0i",
    );
    let body = body(&mut module);
    let variable = position(body, Code::Variable);
    body.order.swap(variable, variable + 1);
    expect![[r#"
        %8 = OpLabel
          %10 = OpVariable %_ptr_Function_int Function
          OpSelectionMerge %11 None
          OpBranchConditional %c %12 %11
        %12 = OpLabel
          OpStore %10 %int_1
          %14 = OpLoad %int %10
          OpReturnValue %14
        %11 = OpLabel
          OpReturnValue %int_0
    "#]]
    .assert_eq(&blocks(&text(&module)));
}

#[test]
fn an_image_is_combined_again_in_the_block_that_samples_it() {
    let mut module = library(
        "%image = OpTypeImage %float 2D 0 0 0 1 Unknown  %sampler = OpTypeSampler  %sampled = OpTypeSampledImage %image
        %to_image = OpTypePointer UniformConstant %image  %to_sampler = OpTypePointer UniformConstant %sampler
        %texture = OpVariable %to_image UniformConstant  %filter = OpVariable %to_sampler UniformConstant
        %vec4 = OpTypeVector %float 4  %origin = OpConstantNull %vec2  %level = OpConstant %float 0",
        "%i = OpLoad %image %texture  %s = OpLoad %sampler %filter
        OpSelectionMerge %merge None  OpBranchConditional %c %then %merge
        %then = OpLabel  %both = OpSampledImage %sampled %i %s
        %x = OpImageSampleExplicitLod %vec4 %both %origin Lod %level
        %y = OpImageSampleExplicitLod %vec4 %both %origin Lod %level  OpBranch %merge
        %merge = OpLabel  OpReturnValue %0i",
    );
    let body = body(&mut module);
    let combined = position(body, Code::SampledImage);
    body.order.swap(combined - 1, combined);
    expect![[r#"
        %10 = OpLabel
          %12 = OpLoad %11 %2
          %14 = OpLoad %13 %3
          %16 = OpSampledImage %15 %12 %14
          OpSelectionMerge %17 None
          OpBranchConditional %c %18 %17
        %18 = OpLabel
          %19 = OpSampledImage %15 %12 %14
          %21 = OpImageSampleExplicitLod %v4float %19 %22 Lod %float_0
          %24 = OpImageSampleExplicitLod %v4float %19 %22 Lod %float_0
          OpBranch %17
        %17 = OpLabel
          OpReturnValue %int_0
    "#]]
    .assert_eq(&blocks(&text(&module)));
}

#[test]
fn every_path_through_a_continuing_region_reaches_its_back_edge() {
    let mut module = library(
        "",
        "OpBranch %header
        %header = OpLabel  OpLoopMerge %merge %step None  OpBranch %step
        %step = OpLabel  OpSelectionMerge %latch None  OpBranchConditional %c %then %latch
        %then = OpLabel  OpBranch %latch
        %latch = OpLabel  %x = OpPhi %int %1i %then %n %step  OpBranchConditional %d %header %merge
        %merge = OpLabel  OpReturnValue %x",
    );
    let body = body(&mut module);
    let first_yield = body.order[position(body, Op::Exit(Exit::Yield, When::Always))];
    body.replace(first_yield, Code::Unreachable, &[]);
    expect![[r#"
        %8 = OpLabel
          OpBranch %9
        %9 = OpLabel
          OpLoopMerge %11 %10 None
          OpBranch %10
        %10 = OpLabel
          OpSelectionMerge %12 None
          OpBranchConditional %c %13 %12
        %13 = OpLabel
          OpBranch %12
        %12 = OpLabel
          %14 = OpPhi %int %n %10 %15 %13
          OpBranchConditional %d %9 %11
        %11 = OpLabel
          OpReturnValue %14
    "#]]
    .assert_eq(&blocks(&text(&module)));
}

#[test]
fn a_declaration_that_is_changed_in_place_follows_what_it_needs() {
    let mut module = library("%zero = OpConstantNull %vec2", "%x = OpCopyObject %vec2 %zero  OpReturnValue %n");
    let (vector, one) = (module.constants.keys().next_back().unwrap(), module.splat(Type::F32, 0x3f80_0000));
    module.constants[vector].kind = ConstantKind::Composite(module.intern_list(&[one.into(); 2]));
    expect![[r#"
        %float_1 = OpConstant %float 1
        %11 = OpConstantComposite %v2float %float_1 %float_1
    "#]]
    .assert_eq(&crate::lines_with(&assembly(&lowered(&module, None).unwrap()), &["OpConstant"]));
}

#[test]
fn a_name_that_words_cannot_hold_is_refused() {
    let mut module = shader(0, "", "", "");
    module.entry_points[0].name = module.add_string("a\0b");
    expect!["a string holds a NUL, which SPIR-V cannot express"].assert_eq(&refusal(&module, None));
    module.entry_points[0].name = module.add_string(&"a".repeat(4 << 16));
    expect!["an OpEntryPoint would take 65540 words, past SPIR-V's limit of 65535"].assert_eq(&refusal(&module, None));
}
