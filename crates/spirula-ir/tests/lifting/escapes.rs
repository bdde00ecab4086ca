//! Values, pointers and handles that are used outside the construct that makes them, with no phi.

use expect_test::expect;

use crate::check;

#[test]
fn a_value_from_a_loop_becomes_its_result() {
    check(
        "
          OpBranch %head
        %head = OpLabel
          %i = OpPhi %int %0i %entry %next %step
          OpLoopMerge %exit %step None
          OpBranch %body
        %body = OpLabel
          %square = OpIMul %int %i %i
          %done = OpSGreaterThan %bool %square %n
          OpBranchConditional %done %exit %step
        %step = OpLabel
          %next = OpIAdd %int %i %1i
          OpBranch %head
        %exit = OpLabel
          %sum = OpIAdd %int %square %i
          OpReturnValue %sum",
        expect![[r#"
            %square: i32, %i: i32 = loop (%i.1: i32 = 0) {
              %square.1: i32 = IMul %i.1, %i.1
              %done: bool = SGreaterThan %square.1, %n
              break %square.1, %i.1 if %done
              continue
            } continuing {
              %next: i32 = IAdd %i.1, 1
              repeat %next
            }
            %sum: i32 = IAdd %square, %i
            ReturnValue %sum
        "#]],
    );
}

#[test]
fn a_value_from_a_one_armed_switch_is_passed_on_each_exit() {
    check(
        "
          OpSelectionMerge %exit None
          OpSwitch %0i %arm
        %arm = OpLabel
          %x = OpIMul %int %n %n
          OpSelectionMerge %rest None
          OpBranchConditional %c %exit %rest
        %rest = OpLabel
          OpBranch %exit
        %exit = OpLabel
          OpReturnValue %x",
        expect![[r#"
            %x: i32 = switch 0 {
              default {
                %x.1: i32 = IMul %n, %n
                if %c {
                  leave %x.1
                }
                leave %x.1
              }
            }
            ReturnValue %x
        "#]],
    );
}

#[test]
fn a_value_from_the_only_arm_that_goes_on_becomes_a_result() {
    check(
        "
          OpSelectionMerge %exit None
          OpBranchConditional %c %stop %go
        %stop = OpLabel
          OpReturnValue %0i
        %go = OpLabel
          %x = OpIMul %int %n %n
          OpBranch %exit
        %exit = OpLabel
          OpReturnValue %x",
        expect![[r#"
            %x: i32 = if %c {
              ReturnValue 0
            } else {
              %x.1: i32 = IMul %n, %n
              yield %x.1
            }
            ReturnValue %x
        "#]],
    );
}

#[test]
fn a_value_passes_through_each_construct_around_it() {
    check(
        "
          OpSelectionMerge %exit None
          OpSwitch %0i %arm
        %arm = OpLabel
          OpBranch %head
        %head = OpLabel
          %i = OpPhi %int %0i %arm %next %step
          OpLoopMerge %after %step None
          OpBranch %body
        %body = OpLabel
          %x = OpIMul %int %i %n
          OpBranchConditional %c %after %step
        %step = OpLabel
          %next = OpIAdd %int %i %1i
          OpBranch %head
        %after = OpLabel
          OpBranch %exit
        %exit = OpLabel
          %twice = OpIAdd %int %x %x
          OpReturnValue %twice",
        expect![[r#"
            %x: i32 = switch 0 {
              default {
                %x.1: i32 = loop (%i: i32 = 0) {
                  %x.2: i32 = IMul %i, %n
                  break %x.2 if %c
                  continue
                } continuing {
                  %next: i32 = IAdd %i, 1
                  repeat %next
                }
                leave %x.1
              }
            }
            %twice: i32 = IAdd %x, %x
            ReturnValue %twice
        "#]],
    );
}

#[test]
fn a_new_result_follows_those_of_phis() {
    check(
        "
          OpBranch %head
        %head = OpLabel
          %i = OpPhi %int %0i %entry %next %step
          OpLoopMerge %exit %step None
          OpBranch %body
        %body = OpLabel
          %x = OpIMul %int %i %n
          OpBranchConditional %c %exit %more
        %more = OpLabel
          OpBranchConditional %d %exit %step
        %step = OpLabel
          %next = OpIAdd %int %i %1i
          OpBranch %head
        %exit = OpLabel
          %why = OpPhi %int %1i %body %2i %more
          %sum = OpISub %int %x %why
          OpReturnValue %sum",
        expect![[r#"
            %why: i32, %x: i32 = loop (%i: i32 = 0) {
              %x.1: i32 = IMul %i, %n
              break 1, %x.1 if %c
              break 2, %x.1 if %d
              continue
            } continuing {
              %next: i32 = IAdd %i, 1
              repeat %next
            }
            %sum: i32 = ISub %x, %why
            ReturnValue %sum
        "#]],
    );
}

#[test]
fn a_pointer_is_rebuilt_from_its_indices() {
    check(
        "
          OpBranch %head
        %head = OpLabel
          %i = OpPhi %int %0i %entry %next %step
          OpLoopMerge %exit %step None
          OpBranch %body
        %body = OpLabel
          %row = OpAccessChain %to_ints %values %i
          %column = OpISub %int %n %i
          %cell = OpAccessChain %to_int %row %column
          OpBranchConditional %c %exit %step
        %step = OpLabel
          %next = OpIAdd %int %i %1i
          OpBranch %head
        %exit = OpLabel
          %x = OpLoad %int %cell
          OpReturnValue %x",
        expect![[r#"
            %i: i32, %column: i32 = loop (%i.1: i32 = 0) {
              %row: ptr<Private,array<i32,i32(4)>> = AccessChain @values, %i.1
              %column.1: i32 = ISub %n, %i.1
              %cell: ptr<Private,i32> = AccessChain %row, %column.1
              break %i.1, %column.1 if %c
              continue
            } continuing {
              %next: i32 = IAdd %i.1, 1
              repeat %next
            }
            %row.1: ptr<Private,array<i32,i32(4)>> = AccessChain @values, %i
            %cell.1: ptr<Private,i32> = AccessChain %row.1, %column
            %x: i32 = Load %cell.1
            ReturnValue %x
        "#]],
    );
}

#[test]
fn a_loaded_index_is_exported_and_not_loaded_again() {
    check(
        "
          OpSelectionMerge %exit None
          OpSwitch %0i %arm
        %arm = OpLabel
          %first = OpAccessChain %to_int %values %0i %0i
          %index = OpLoad %int %first
          %cell = OpAccessChain %to_int %values %1i %index
          OpStore %first %2i
          OpBranch %exit
        %exit = OpLabel
          %x = OpLoad %int %cell
          OpReturnValue %x",
        expect![[r#"
            %index: i32 = switch 0 {
              default {
                %first: ptr<Private,i32> = AccessChain @values, 0, 0
                %index.1: i32 = Load %first
                %cell: ptr<Private,i32> = AccessChain @values, 1, %index.1
                Store %first, 2
                leave %index.1
              }
            }
            %cell.1: ptr<Private,i32> = AccessChain @values, 1, %index
            %x: i32 = Load %cell.1
            ReturnValue %x
        "#]],
    );
}

#[test]
fn an_image_and_a_sampler_are_loaded_again() {
    check(
        "
          OpBranch %head
        %head = OpLabel
          %i = OpPhi %int %0i %entry %next %step
          OpLoopMerge %exit %step None
          OpBranch %body
        %body = OpLabel
          %slot = OpAccessChain %to_image %textures %i
          %texture = OpLoad %image %slot
          %state = OpLoad %sampler %filter
          OpBranchConditional %c %exit %step
        %step = OpLabel
          %next = OpIAdd %int %i %1i
          OpBranch %head
        %exit = OpLabel
          %both = OpSampledImage %sampled %texture %state
          %texel = OpImageSampleExplicitLod %ivec4 %both %0f Lod %0f
          %x = OpCompositeExtract %int %texel 0
          OpReturnValue %x",
        expect![[r#"
            %i: i32 = loop (%i.1: i32 = 0) {
              %slot: ptr<UniformConstant,texture<i32,1D>> = AccessChain @textures, %i.1
              %texture: texture<i32,1D> = Load %slot
              %state: sampler = Load @filter
              break %i.1 if %c
              continue
            } continuing {
              %next: i32 = IAdd %i.1, 1
              repeat %next
            }
            %slot.1: ptr<UniformConstant,texture<i32,1D>> = AccessChain @textures, %i
            %texture.1: texture<i32,1D> = Load %slot.1
            %state.1: sampler = Load @filter
            %both: sampled<texture<i32,1D>> = SampledImage %texture.1, %state.1
            %texel: vec<i32,4> = ImageSampleExplicitLod %both, 0.0, Lod(0.0)
            %x: i32 = CompositeExtract %texel, 0
            ReturnValue %x
        "#]],
    );
}

#[test]
fn a_pointer_from_the_body_is_rebuilt_in_the_continuing_region() {
    check(
        "
          OpBranch %head
        %head = OpLabel
          %i = OpPhi %int %0i %entry %next %step
          OpLoopMerge %exit %step None
          OpBranch %body
        %body = OpLabel
          %column = OpISub %int %n %i
          %cell = OpAccessChain %to_int %values %i %column
          OpBranchConditional %c %exit %step
        %step = OpLabel
          %next = OpLoad %int %cell
          OpBranch %head
        %exit = OpLabel
          OpReturnValue %0i",
        expect![[r#"
            loop (%i: i32 = 0) {
              %column: i32 = ISub %n, %i
              %cell: ptr<Private,i32> = AccessChain @values, %i, %column
              break if %c
              continue %column
            } continuing (%column.1: i32) {
              %cell.1: ptr<Private,i32> = AccessChain @values, %i, %column.1
              %next: i32 = Load %cell.1
              repeat %next
            }
            ReturnValue 0
        "#]],
    );
}
