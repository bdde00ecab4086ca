//! Regions become blocks.

use expect_test::expect;

use crate::{blocks, library, text};

#[test]
fn an_arm_that_only_yields_has_no_block() {
    let module = library(
        "",
        "
        OpSelectionMerge %merge Flatten  OpBranchConditional %c %then %else
        %then = OpLabel  %x = OpSNegate %int %n  OpBranch %merge
        %else = OpLabel  OpBranch %merge
        %merge = OpLabel  %y = OpPhi %int %x %then %n %else  OpReturnValue %y
        ",
    );
    expect![[r#"
        %8 = OpLabel
          OpSelectionMerge %9 Flatten
          OpBranchConditional %c %10 %9
        %10 = OpLabel
          %11 = OpSNegate %int %n
          OpBranch %9
        %9 = OpLabel
          %12 = OpPhi %int %n %8 %11 %10
          OpReturnValue %12
    "#]]
    .assert_eq(&blocks(&text(&module, None)));
}

#[test]
fn two_empty_arms_keep_one_block() {
    let module = library(
        "",
        "
        OpSelectionMerge %merge None  OpBranchConditional %c %then %else
        %then = OpLabel  OpBranch %merge
        %else = OpLabel  OpBranch %merge
        %merge = OpLabel  %y = OpPhi %int %1i %then %2i %else  OpReturnValue %y
        ",
    );
    expect![[r#"
        %8 = OpLabel
          OpSelectionMerge %9 None
          OpBranchConditional %c %10 %9
        %10 = OpLabel
          OpBranch %9
        %9 = OpLabel
          %11 = OpPhi %int %int_2 %8 %int_1 %10
          OpReturnValue %11
    "#]]
    .assert_eq(&blocks(&text(&module, None)));
}

#[test]
fn a_loop_header_holds_its_test_and_its_phis_may_swap() {
    let module = library(
        "",
        "
        OpBranch %header
        %header = OpLabel  %a = OpPhi %int %0i %entry %b %step  %b = OpPhi %int %n %entry %a %step
        OpLoopMerge %merge %step Unroll  OpBranch %test
        %test = OpLabel  %more = OpSLessThan %bool %a %b  OpBranchConditional %more %step %merge
        %step = OpLabel  OpBranch %header
        %merge = OpLabel  OpReturnValue %b
        ",
    );
    expect![[r#"
        %8 = OpLabel
          OpBranch %9
        %9 = OpLabel
          %13 = OpPhi %int %int_0 %8 %14 %10
          %14 = OpPhi %int %n %8 %13 %10
          %15 = OpSLessThan %bool %13 %14
          OpLoopMerge %11 %10 Unroll
          OpBranchConditional %15 %10 %11
        %10 = OpLabel
          OpBranch %9
        %11 = OpLabel
          OpReturnValue %14
    "#]]
    .assert_eq(&blocks(&text(&module, None)));
}

#[test]
fn a_conditional_back_edge_is_one_block_and_a_shared_value_needs_no_phi() {
    let module = library(
        "",
        "
        OpBranch %header
        %header = OpLabel  OpLoopMerge %merge %step None  OpBranch %body
        %body = OpLabel  %x = OpSNegate %int %n  OpBranch %step
        %step = OpLabel  %again = OpSLessThan %bool %x %n  OpBranchConditional %again %header %merge
        %merge = OpLabel  OpReturnValue %x
        ",
    );
    expect![[r#"
        %8 = OpLabel
          OpBranch %9
        %9 = OpLabel
          %12 = OpSNegate %int %n
          OpLoopMerge %11 %10 None
          OpBranch %10
        %10 = OpLabel
          %13 = OpSLessThan %bool %12 %n
          OpBranchConditional %13 %9 %11
        %11 = OpLabel
          OpReturnValue %12
    "#]]
    .assert_eq(&blocks(&text(&module, None)));
}

#[test]
fn a_selection_follows_a_loop_header_in_a_block_of_its_own() {
    let module = library(
        "",
        "
        OpBranch %header
        %header = OpLabel  OpLoopMerge %merge %step None  OpBranch %body
        %body = OpLabel  OpSelectionMerge %next None  OpBranchConditional %c %merge %next
        %next = OpLabel  OpBranchConditional %d %step %last
        %last = OpLabel  OpReturnValue %1i
        %step = OpLabel  OpBranch %header
        %merge = OpLabel  OpReturnValue %2i
        ",
    );
    expect![[r#"
        %8 = OpLabel
          OpBranch %9
        %9 = OpLabel
          OpLoopMerge %11 %10 None
          OpBranch %12
        %12 = OpLabel
          OpSelectionMerge %13 None
          OpBranchConditional %c %14 %13
        %14 = OpLabel
          OpBranch %11
        %13 = OpLabel
          OpBranchConditional %d %10 %15
        %15 = OpLabel
          OpReturnValue %int_1
        %10 = OpLabel
          OpBranch %9
        %11 = OpLabel
          OpReturnValue %int_2
    "#]]
    .assert_eq(&blocks(&text(&module, None)));
}

#[test]
fn an_unreachable_continue_block_keeps_its_back_edge() {
    let module = library(
        "",
        "
        OpBranch %header
        %header = OpLabel  %i = OpPhi %int %n %entry %next %step  OpLoopMerge %merge %step None  OpBranch %body
        %body = OpLabel  OpReturnValue %i
        %step = OpLabel  %next = OpIAdd %int %i %1i  OpBranch %header
        %merge = OpLabel  OpReturnValue %0i
        ",
    );
    expect![[r#"
        %8 = OpLabel
          OpBranch %9
        %9 = OpLabel
          %12 = OpPhi %int %n %8 %12 %10
          OpLoopMerge %11 %10 None
          OpBranch %13
        %13 = OpLabel
          OpReturnValue %12
        %10 = OpLabel
          OpBranch %9
        %11 = OpLabel
          OpUnreachable
    "#]]
    .assert_eq(&blocks(&text(&module, None)));
}

#[test]
fn targets_stand_in_the_order_that_they_fall_through() {
    let module = library(
        "",
        "
        OpSelectionMerge %merge None  OpSwitch %n %default 9 %merge 1 %first 2 %first 3 %last
        %last = OpLabel  %z = OpPhi %int %0i %entry %y %default  OpBranch %merge
        %first = OpLabel  OpBranchConditional %c %default %merge
        %default = OpLabel  %y = OpPhi %int %0i %entry %1i %first  OpBranch %last
        %merge = OpLabel  %r = OpPhi %int %n %entry %2i %first %z %last  OpReturnValue %r
        ",
    );
    expect![[r#"
        %8 = OpLabel
          OpSelectionMerge %9 None
          OpSwitch %n %11 9 %9 1 %10 2 %10 3 %12
        %10 = OpLabel
          OpBranchConditional %c %11 %9
        %11 = OpLabel
          %13 = OpPhi %int %int_0 %8 %int_1 %10
          OpBranch %12
        %12 = OpLabel
          %16 = OpPhi %int %int_0 %8 %13 %11
          OpBranch %9
        %9 = OpLabel
          %17 = OpPhi %int %n %8 %int_2 %10 %16 %12
          OpReturnValue %17
    "#]]
    .assert_eq(&blocks(&text(&module, None)));
}

#[test]
fn labels_are_as_wide_as_their_selector() {
    let module = library(
        "%short = OpTypeInt 16 1  %long = OpTypeInt 64 1",
        "
        %narrow = OpSConvert %short %n  %wide = OpSConvert %long %n
        OpSelectionMerge %next None  OpSwitch %narrow %next -2 %a
        %a = OpLabel  OpReturnValue %1i
        %next = OpLabel  OpSelectionMerge %merge None  OpSwitch %wide %merge -5000000000 %b
        %b = OpLabel  OpReturnValue %2i
        %merge = OpLabel  OpReturnValue %0i
        ",
    );
    expect![[r#"
        %8 = OpLabel
          %10 = OpSConvert %short %n
          %12 = OpSConvert %long %n
          OpSelectionMerge %13 None
          OpSwitch %10 %13 -2 %14
        %14 = OpLabel
          OpReturnValue %int_1
        %13 = OpLabel
          OpSelectionMerge %16 None
          OpSwitch %12 %16 -5000000000 %17
        %17 = OpLabel
          OpReturnValue %int_2
        %16 = OpLabel
          OpReturnValue %int_0
    "#]]
    .assert_eq(&blocks(&text(&module, None)));
}

#[test]
fn a_line_is_given_again_in_each_block() {
    let module = library(
        "%file = OpString \"a.comp\"",
        "
        OpLine %file 3 1  %x = OpSNegate %int %n  OpLine %file 3 1  %y = OpSNegate %int %x
        OpSelectionMerge %merge None  OpBranchConditional %c %then %merge
        %then = OpLabel  OpLine %file 3 1  %z = OpSNegate %int %y  OpNoLine  OpReturnValue %z
        %merge = OpLabel  OpLine %file 4 2  OpReturnValue %y
        ",
    );
    expect![[r#"
        %8 = OpLabel
          OpLine %9 3 1
          %10 = OpSNegate %int %n
          %11 = OpSNegate %int %10
          OpSelectionMerge %12 None
          OpBranchConditional %c %13 %12
        %13 = OpLabel
          OpLine %9 3 1
          %14 = OpSNegate %int %11
          OpNoLine
          OpReturnValue %14
        %12 = OpLabel
          OpLine %9 4 2
          OpReturnValue %11
    "#]]
    .assert_eq(&blocks(&text(&module, None)));
}
