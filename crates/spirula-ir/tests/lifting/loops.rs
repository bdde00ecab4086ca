//! Continue blocks, back edges and unreachable parts of loops.

use expect_test::expect;

use crate::check;

#[test]
fn a_body_value_becomes_a_parameter_of_the_continuing_region() {
    check(
        "
          OpBranch %head
        %head = OpLabel
          %i = OpPhi %int %0i %entry %next %step
          OpLoopMerge %exit %step None
          OpBranch %body
        %body = OpLabel
          %stride = OpIMul %int %n %2i
          OpBranchConditional %c %step %more
        %more = OpLabel
          OpBranchConditional %d %exit %step
        %step = OpLabel
          %next = OpIAdd %int %i %stride
          OpBranch %head
        %exit = OpLabel
          OpReturnValue %0i",
        expect![[r#"
            loop (%i: i32 = 0) {
              %stride: i32 = IMul %n, 2
              continue %stride if %c
              break if %d
              continue %stride
            } continuing (%stride.1: i32) {
              %next: i32 = IAdd %i, %stride.1
              repeat %next
            }
            ReturnValue 0
        "#]],
    );
}

#[test]
fn a_phi_of_the_continue_block_is_its_parameter() {
    check(
        "
          OpBranch %head
        %head = OpLabel
          %i = OpPhi %int %0i %entry %next %step
          OpLoopMerge %exit %step None
          OpBranch %body
        %body = OpLabel
          OpBranchConditional %c %step %more
        %more = OpLabel
          OpBranchConditional %d %exit %step
        %step = OpLabel
          %stride = OpPhi %int %1i %body %2i %more
          %next = OpIAdd %int %i %stride
          OpBranch %head
        %exit = OpLabel
          OpReturnValue %0i",
        expect![[r#"
            loop (%i: i32 = 0) {
              continue 1 if %c
              break if %d
              continue 2
            } continuing (%stride: i32) {
              %next: i32 = IAdd %i, %stride
              repeat %next
            }
            ReturnValue 0
        "#]],
    );
}

#[test]
fn a_loop_of_one_block() {
    check(
        "
          OpBranch %head
        %head = OpLabel
          %i = OpPhi %int %0i %entry %next %head
          %next = OpIAdd %int %i %1i
          %again = OpSLessThan %bool %next %n
          OpLoopMerge %exit %head None
          OpBranchConditional %again %head %exit
        %exit = OpLabel
          OpReturnValue %next",
        expect![[r#"
            %next: i32 = loop (%i: i32 = 0) {
              %next.1: i32 = IAdd %i, 1
              %again: bool = SLessThan %next.1, %n
              break %next.1 unless %again
              continue %next.1
            } continuing (%1: i32) {
              repeat %1
            }
            ReturnValue %next
        "#]],
    );
}

#[test]
fn a_back_edge_that_is_taken_on_true() {
    check(
        "
          OpBranch %head
        %head = OpLabel
          %i = OpPhi %int %0i %entry %next %step
          OpLoopMerge %exit %step None
          OpBranch %body
        %body = OpLabel
          OpBranch %step
        %step = OpLabel
          %next = OpIAdd %int %i %1i
          %again = OpSLessThan %bool %next %n
          OpBranchConditional %again %head %exit
        %exit = OpLabel
          OpReturnValue %next",
        expect![[r#"
            %next: i32 = loop (%i: i32 = 0) {
              continue
            } continuing {
              %next.1: i32 = IAdd %i, 1
              %again: bool = SLessThan %next.1, %n
              break %next.1 unless %again
              repeat %next.1
            }
            ReturnValue %next
        "#]],
    );
}

#[test]
fn a_back_edge_that_is_taken_on_false() {
    check(
        "
          OpBranch %head
        %head = OpLabel
          %i = OpPhi %int %0i %entry %next %step
          OpLoopMerge %exit %step None
          OpBranch %body
        %body = OpLabel
          OpBranchConditional %c %exit %step
        %step = OpLabel
          %next = OpIAdd %int %i %1i
          OpBranchConditional %d %exit %head
        %exit = OpLabel
          %last = OpPhi %int %i %body %next %step
          OpReturnValue %last",
        expect![[r#"
            %last: i32 = loop (%i: i32 = 0) {
              break %i if %c
              continue
            } continuing {
              %next: i32 = IAdd %i, 1
              break %next if %d
              repeat %next
            }
            ReturnValue %last
        "#]],
    );
}

#[test]
fn phis_that_swap_are_passed_at_once() {
    check(
        "
          OpBranch %head
        %head = OpLabel
          %a = OpPhi %int %1i %entry %b %step
          %b = OpPhi %int %2i %entry %a %step
          OpLoopMerge %exit %step Unroll
          OpBranchConditional %c %step %exit
        %step = OpLabel
          OpBranch %head
        %exit = OpLabel
          OpReturnValue %a",
        expect![[r#"
            %a: i32 = loop (%a.1: i32 = 1, %b: i32 = 2) [control(Unroll)] {
              break %a.1 unless %c
              continue
            } continuing {
              repeat %b, %a.1
            }
            ReturnValue %a
        "#]],
    );
}

#[test]
fn a_continue_construct_with_a_selection_in_it() {
    check(
        "
          OpBranch %head
        %head = OpLabel
          %i = OpPhi %int %0i %entry %next %latch
          OpLoopMerge %exit %step None
          OpBranch %body
        %body = OpLabel
          OpBranchConditional %c %exit %step
        %step = OpLabel
          OpSelectionMerge %latch None
          OpBranchConditional %d %fast %latch
        %fast = OpLabel
          OpBranch %latch
        %latch = OpLabel
          %stride = OpPhi %int %2i %fast %1i %step
          %next = OpIAdd %int %i %stride
          OpBranch %head
        %exit = OpLabel
          OpReturnValue %0i",
        expect![[r#"
            loop (%i: i32 = 0) {
              break if %c
              continue
            } continuing {
              %stride: i32 = if %d {
                yield 2
              } else {
                yield 1
              }
              %next: i32 = IAdd %i, %stride
              repeat %next
            }
            ReturnValue 0
        "#]],
    );
}

#[test]
fn an_unreachable_continue_block_is_left_out() {
    check(
        "
          OpBranch %head
        %head = OpLabel
          %i = OpPhi %int %0i %entry %next %step
          OpLoopMerge %exit %step None
          OpBranch %body
        %body = OpLabel
          OpBranch %exit
        %step = OpLabel
          %next = OpIAdd %int %i %1i
          OpBranch %head
        %exit = OpLabel
          OpReturnValue %i",
        expect![[r#"
            %i: i32 = loop (%i.1: i32 = 0) {
              break %i.1
            } continuing {
              Unreachable
            }
            ReturnValue %i
        "#]],
    );
}

#[test]
fn an_unreachable_merge_block_is_left_out() {
    check(
        "
          OpBranch %head
        %head = OpLabel
          %i = OpPhi %int %0i %entry %next %step
          OpLoopMerge %exit %step None
          OpBranch %body
        %body = OpLabel
          OpSelectionMerge %more None
          OpBranchConditional %c %stop %more
        %stop = OpLabel
          OpReturnValue %i
        %more = OpLabel
          OpBranch %step
        %step = OpLabel
          %next = OpIAdd %int %i %1i
          OpBranch %head
        %exit = OpLabel
          OpReturnValue %2i",
        expect![[r#"
            loop (%i: i32 = 0) {
              if %c {
                ReturnValue %i
              }
              continue
            } continuing {
              %next: i32 = IAdd %i, 1
              repeat %next
            }
            Unreachable
        "#]],
    );
}

#[test]
fn a_break_and_a_continue_pass_through_a_switch() {
    check(
        "
          OpBranch %head
        %head = OpLabel
          %i = OpPhi %int %0i %entry %next %step
          OpLoopMerge %exit %step None
          OpBranch %body
        %body = OpLabel
          OpSelectionMerge %after None
          OpSwitch %i %after 1 %out 2 %on
        %out = OpLabel
          OpBranch %exit
        %on = OpLabel
          OpBranch %step
        %after = OpLabel
          OpBranch %step
        %step = OpLabel
          %next = OpIAdd %int %i %1i
          OpBranch %head
        %exit = OpLabel
          OpReturnValue %0i",
        expect![[r#"
            loop (%i: i32 = 0) {
              switch %i {
                case 1 {
                  break
                }
                case 2 {
                  continue
                }
                default {
                  leave
                }
              }
              continue
            } continuing {
              %next: i32 = IAdd %i, 1
              repeat %next
            }
            ReturnValue 0
        "#]],
    );
}
