//! Shared targets, fallthrough, and selectors of every width.

use expect_test::expect;

use crate::check;

#[test]
fn labels_with_one_target_share_a_case() {
    check(
        "
          OpSelectionMerge %exit None
          OpSwitch %n %other 1 %odd 2 %other 3 %odd -4 %exit
        %odd = OpLabel
          OpBranch %exit
        %other = OpLabel
          OpBranch %exit
        %exit = OpLabel
          %x = OpPhi %int %1i %odd %2i %other %4i %entry
          OpReturnValue %x",
        expect![[r#"
            %x: i32 = switch %n {
              case 1, 3 {
                leave 1
              }
              case 2, default {
                leave 2
              }
              case -4 {
                leave 4
              }
            }
            ReturnValue %x
        "#]],
    );
}

#[test]
fn a_default_in_the_middle_keeps_its_place() {
    check(
        "
          OpSelectionMerge %exit None
          OpSwitch %n %middle 1 %first 2 %last
        %first = OpLabel
          OpBranch %middle
        %middle = OpLabel
          %x = OpPhi %int %0i %entry %1i %first
          OpBranch %last
        %last = OpLabel
          %y = OpPhi %int %x %middle %2i %entry
          OpBranch %exit
        %exit = OpLabel
          %z = OpPhi %int %y %last
          OpReturnValue %z",
        expect![[r#"
            %z: i32 = switch %n {
              case 1 {
                fallthrough 1
              }
              default (%x: i32 = 0) {
                fallthrough %x
              }
              case 2 (%y: i32 = 2) {
                leave %y
              }
            }
            ReturnValue %z
        "#]],
    );
}

#[test]
fn a_default_may_be_the_merge() {
    check(
        "
          OpSelectionMerge %exit DontFlatten
          OpSwitch %n %exit 7 %seven
        %seven = OpLabel
          OpBranch %exit
        %exit = OpLabel
          %x = OpPhi %int %0i %entry %1i %seven
          OpReturnValue %x",
        expect![[r#"
            %x: i32 = switch %n [control(DontFlatten)] {
              case 7 {
                leave 1
              }
              default {
                leave 0
              }
            }
            ReturnValue %x
        "#]],
    );
}

#[test]
fn a_case_may_fall_through_on_a_condition() {
    check(
        "
          OpSelectionMerge %exit None
          OpSwitch %n %exit 1 %first 2 %second
        %first = OpLabel
          OpBranchConditional %c %second %exit
        %second = OpLabel
          OpReturnValue %2i
        %exit = OpLabel
          OpReturnValue %0i",
        expect![[r#"
            switch %n {
              case 1 {
                leave unless %c
                fallthrough
              }
              case 2 {
                ReturnValue 2
              }
              default {
                leave
              }
            }
            ReturnValue 0
        "#]],
    );
}

#[test]
fn a_case_may_fall_through_after_a_nested_construct() {
    check(
        "
          OpSelectionMerge %exit None
          OpSwitch %n %second 1 %first
        %second = OpLabel
          OpBranch %exit
        %first = OpLabel
          OpSelectionMerge %rest None
          OpBranchConditional %c %out %rest
        %out = OpLabel
          OpBranch %exit
        %rest = OpLabel
          OpBranch %second
        %exit = OpLabel
          OpReturnValue %0i",
        expect![[r#"
            switch %n {
              case 1 {
                if %c {
                  leave
                }
                fallthrough
              }
              default {
                leave
              }
            }
            ReturnValue 0
        "#]],
    );
}

#[test]
fn labels_of_64_bits_keep_their_high_words() {
    check(
        "
          %wide = OpSConvert %long %n
          OpSelectionMerge %exit None
          OpSwitch %wide %exit 1 %low 4294967297 %high -1 %high
        %low = OpLabel
          OpReturnValue %1i
        %high = OpLabel
          OpReturnValue %2i
        %exit = OpLabel
          OpReturnValue %0i",
        expect![[r#"
            %wide: i64 = SConvert %n
            switch %wide {
              case 1 {
                ReturnValue 1
              }
              case 4294967297, -1 {
                ReturnValue 2
              }
              default {
                leave
              }
            }
            ReturnValue 0
        "#]],
    );
}

#[test]
fn labels_of_16_bits_keep_their_sign() {
    check(
        "
          %narrow = OpSConvert %short %n
          OpSelectionMerge %exit None
          OpSwitch %narrow %exit -32768 %arm 32767 %arm
        %arm = OpLabel
          OpReturnValue %1i
        %exit = OpLabel
          OpReturnValue %0i",
        expect![[r#"
            %narrow: i16 = SConvert %n
            switch %narrow {
              case -32768, 32767 {
                ReturnValue 1
              }
              default {
                leave
              }
            }
            ReturnValue 0
        "#]],
    );
}
