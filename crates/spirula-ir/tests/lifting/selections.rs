//! Selections whose blocks are unreachable, out of order or shared.

use expect_test::expect;

use crate::check;

#[test]
fn a_phi_becomes_a_result() {
    check(
        "
          OpSelectionMerge %exit Flatten
          OpBranchConditional %c %exit %other
        %other = OpLabel
          %x = OpSNegate %int %n
          OpBranch %exit
        %exit = OpLabel
          %y = OpPhi %int %x %other %n %entry
          OpReturnValue %y",
        expect![[r#"
            %y: i32 = if %c [control(Flatten)] {
              yield %n
            } else {
              %x: i32 = SNegate %n
              yield %x
            }
            ReturnValue %y
        "#]],
    );
}

#[test]
fn an_unreachable_merge_block_is_left_out() {
    check(
        "
          OpSelectionMerge %exit None
          OpBranchConditional %c %yes %no
        %yes = OpLabel
          OpReturnValue %1i
        %no = OpLabel
          OpReturnValue %2i
        %exit = OpLabel
          %dead = OpSNegate %int %n
          OpReturnValue %dead",
        expect![[r#"
            if %c {
              ReturnValue 1
            } else {
              ReturnValue 2
            }
            Unreachable
        "#]],
    );
}

#[test]
fn a_block_that_nothing_reaches_is_left_out() {
    check(
        "
          OpBranch %exit
        %island = OpLabel
          %dead = OpSNegate %int %n
          OpBranch %exit
        %exit = OpLabel
          %x = OpPhi %int %n %entry %dead %island
          OpReturnValue %x",
        expect![[r#"
            %x: i32 = CopyObject %n
            ReturnValue %x
        "#]],
    );
}

#[test]
fn blocks_may_stand_in_any_order() {
    check(
        "
          OpSelectionMerge %exit None
          OpBranchConditional %c %yes %no
        %exit = OpLabel
          %z = OpPhi %int %y %no %x %later
          OpReturnValue %z
        %yes = OpLabel
          OpBranch %later
        %no = OpLabel
          %y = OpNot %int %n
          OpBranch %exit
        %later = OpLabel
          %x = OpSNegate %int %n
          OpBranch %exit",
        expect![[r#"
            %z: i32 = if %c {
              %x: i32 = SNegate %n
              yield %x
            } else {
              %y: i32 = Not %n
              yield %y
            }
            ReturnValue %z
        "#]],
    );
}

#[test]
fn a_block_where_the_arms_rejoin_is_lifted_into_both() {
    check(
        "
          OpSelectionMerge %exit None
          OpBranchConditional %c %yes %no
        %yes = OpLabel
          OpBranch %shared
        %no = OpLabel
          OpBranch %shared
        %shared = OpLabel
          %x = OpPhi %int %1i %yes %2i %no
          %y = OpIMul %int %x %n
          OpBranch %exit
        %exit = OpLabel
          OpReturnValue %y",
        expect![[r#"
            %y: i32 = if %c {
              %x: i32 = CopyObject 1
              %y.1: i32 = IMul %x, %n
              yield %y.1
            } else {
              %x.1: i32 = CopyObject 2
              %y.2: i32 = IMul %x.1, %n
              yield %y.2
            }
            ReturnValue %y
        "#]],
    );
}

#[test]
fn both_arms_may_be_one_block() {
    check(
        "
          OpSelectionMerge %exit None
          OpBranchConditional %c %arm %arm
        %arm = OpLabel
          %x = OpSNegate %int %n
          OpBranch %exit
        %exit = OpLabel
          OpReturnValue %x",
        expect![[r#"
            %x: i32 = if true {
              %x.1: i32 = SNegate %n
              yield %x.1
            } else {
              Unreachable
            }
            ReturnValue %x
        "#]],
    );
}

#[test]
fn an_arm_may_leave_early_for_its_merge() {
    check(
        "
          OpSelectionMerge %exit None
          OpBranchConditional %c %arm %exit
        %arm = OpLabel
          OpBranchConditional %d %more %exit
        %more = OpLabel
          OpBranch %exit
        %exit = OpLabel
          %x = OpPhi %int %0i %entry %1i %arm %2i %more
          OpReturnValue %x",
        expect![[r#"
            %x: i32 = if %c {
              yield 1 unless %d
              yield 2
            } else {
              yield 0
            }
            ReturnValue %x
        "#]],
    );
}
