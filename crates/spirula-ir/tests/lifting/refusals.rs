//! Modules that the lift refuses, with the instruction that it blames.

use expect_test::{Expect, expect};
use spirula_binary::Binary;
use spirula_ir::limits::MAX_ID_BOUND;

use crate::{assembled, library, lifted};

fn refused(words: &[u32], expected: Expect) {
    let error = lifted(words).unwrap_err();
    let binary = Binary::from_words(words).unwrap();
    let blamed = error.offset().map_or("nothing".into(), |at| binary.instruction_at(at).unwrap().code().to_string());
    expected.assert_eq(&format!("{:?} at {blamed}: {}", error.kind(), error.message()));
}

fn check(blocks: &str, expected: Expect) {
    refused(&assembled(&library(blocks)), expected);
}

#[test]
fn undefined_ids() {
    check("OpReturnValue %nothing", expect!["Invalid at OpReturnValue: id %34 is undefined"]);
    check("OpBranch %nowhere", expect!["Invalid at OpBranch: id %34 is undefined"]);
    check("%x = OpIAdd %no_type %n %n\n OpReturnValue %x", expect!["Invalid at OpIAdd: id %35 is undefined"]);
    check(
        "%x = OpIAdd %int %x %n\n OpReturnValue %x",
        expect!["Invalid at OpIAdd: id %1 is used where its OpIAdd at word 178 has not run"],
    );
    check(
        "%n = OpIAdd %int %1i %1i\n OpReturnValue %n",
        expect!["Invalid at OpIAdd: id %1 is already defined at word 173"],
    );
    check(
        "OpBranch %next\n %next = OpLabel\n %x = OpPhi %int %n %next\n OpReturnValue %x",
        expect!["Invalid at OpPhi: OpPhi has no value for its predecessor %34"],
    );
}

#[test]
fn wrong_types() {
    check(
        "OpStore %values %int\n OpReturnValue %n",
        expect!["Invalid at OpStore: wrong type: operand 2 of OpStore is a type, but must be a value"],
    );
    check(
        "%x = OpIAdd %int %n %0f\n OpReturnValue %x",
        expect!["Invalid at OpIAdd: wrong type: operand 2 of OpIAdd is of type f32, but must be i32 of either sign"],
    );
    check(
        "%x = OpIAdd %int %n %int\n OpReturnValue %x",
        expect!["Invalid at OpIAdd: wrong type: operand 2 of OpIAdd is a type, but must be a value"],
    );
    check(
        "%x = OpLoad %int %values\n OpReturnValue %x",
        expect![
            "Invalid at OpLoad: wrong type: operand 1 of OpLoad is of type ptr<Private,array<array<i32,4>,4>>, but must be a pointer to i32"
        ],
    );
    check(
        "OpReturnValue %c",
        expect!["Invalid at OpReturnValue: wrong type: the function must return i32, but returns bool"],
    );
    check("OpReturn", expect!["Invalid at OpReturn: wrong type: the function must return i32, but returns void"]);
    check(
        "OpSelectionMerge %m None OpBranchConditional %n %m %m\n %m = OpLabel OpReturnValue %n",
        expect![
            "Invalid at OpBranchConditional: wrong type: id %4 must be a bool, but it is the result of OpFunctionParameter at word 170"
        ],
    );
    check(
        "OpSelectionMerge %m None OpSwitch %n %n\n %m = OpLabel OpReturnValue %n",
        expect![
            "Invalid at OpSwitch: wrong type: id %4 must be a block of this function, but it is the result of OpFunctionParameter at word 170"
        ],
    );
    check(
        "OpBranch %next\n %next = OpLabel\n %x = OpPhi %int %c %entry\n OpReturnValue %x",
        expect![
            "Invalid at OpPhi: wrong type: id %3 must be of the phi's type, but it is the result of OpFunctionParameter at word 167"
        ],
    );
}

#[test]
fn values_that_do_not_dominate_their_uses() {
    let arms = |other: &str, merge: &str| {
        format!(
            "OpSelectionMerge %exit None OpBranchConditional %c %yes %no
             %yes = OpLabel
             %x = OpSNegate %int %n
             OpBranch %exit
             %no = OpLabel {other} OpBranch %exit
             %exit = OpLabel OpReturnValue {merge}"
        )
    };
    check(
        &arms("", "%x"),
        expect!["Invalid at OpReturnValue: an operand is not defined on every path to this instruction"],
    );
    check(
        &arms("%y = OpNot %int %x", "%n"),
        expect!["Invalid at OpNot: an operand is not defined on every path to this instruction"],
    );
    check(
        "OpBranch %head
         %head = OpLabel OpLoopMerge %exit %step None OpBranchConditional %c %exit %body
         %body = OpLabel
         %x = OpSNegate %int %n
         OpBranchConditional %d %exit %step
         %step = OpLabel OpBranch %head
         %exit = OpLabel OpReturnValue %x",
        expect!["Invalid at OpReturnValue: an operand is not defined on every path to this instruction"],
    );
    check(
        "OpBranch %head
         %head = OpLabel OpLoopMerge %exit %step None OpBranchConditional %c %step %body
         %body = OpLabel
         %x = OpSNegate %int %n
         OpBranch %step
         %step = OpLabel
         %y = OpNot %int %x
         OpBranchConditional %d %head %exit
         %exit = OpLabel OpReturnValue %n",
        expect!["Invalid at OpNot: an operand is not defined on every path to this instruction"],
    );
}

#[test]
fn unstructured_control_flow() {
    check(
        "OpBranch %again\n %again = OpLabel OpBranchConditional %c %again %out\n %out = OpLabel OpReturnValue %n",
        expect!["Invalid at OpBranchConditional: the branch to %34 is not structured"],
    );
    check(
        "OpSwitch %n %out\n %out = OpLabel OpReturnValue %n",
        expect!["Invalid at OpSwitch: OpSwitch is not structured: it needs an OpSelectionMerge"],
    );
    check(
        "OpBranch %outer
         %outer = OpLabel OpLoopMerge %outer_exit %outer_step None OpBranch %inner
         %inner = OpLabel OpLoopMerge %inner_exit %inner_step None OpBranchConditional %c %body %inner_exit
         %body = OpLabel OpBranch %outer_exit
         %inner_step = OpLabel OpBranch %inner
         %inner_exit = OpLabel OpBranch %outer_step
         %outer_step = OpLabel OpBranch %outer
         %outer_exit = OpLabel OpReturnValue %n",
        expect!["Invalid at OpBranch: the branch to %35 is not structured"],
    );
    let cases = |first: &str, second: &str| {
        format!(
            "OpSelectionMerge %exit None OpSwitch %n %third 1 %first 2 %second
             %first = OpLabel OpBranch {first}
             %second = OpLabel OpBranch {second}
             %third = OpLabel OpBranch %exit
             %exit = OpLabel OpReturnValue %n"
        )
    };
    check(
        &cases("%third", "%third"),
        expect!["Invalid at OpSwitch: OpSwitch is not structured: two cases fall through to the same one"],
    );
    check(
        &cases("%second", "%first"),
        expect!["Invalid at OpSwitch: OpSwitch is not structured: its cases fall through in a circle"],
    );
}

#[test]
fn kernels() {
    refused(
        &assembled("OpCapability Kernel OpCapability Addresses OpMemoryModel Physical64 OpenCL"),
        expect![
            "Unsupported at OpCapability: capability Kernel: only shaders can be translated, not OpenCL kernels or graphs"
        ],
    );
}

#[test]
fn id_bounds() {
    let mut words = assembled(&library("OpReturnValue %n"));
    words[3] -= 1;
    refused(&words, expect!["Invalid at OpLabel: id %33 is not between 0 and the header's id bound of 33"]);
    words[3] = MAX_ID_BOUND + 1;
    refused(&words, expect!["Limit at nothing: the id bound is 67108865, past the limit of 67108864"]);
    words[3] = MAX_ID_BOUND;
    assert!(lifted(&words).is_ok());
}

#[test]
fn truncated_modules() {
    let words = assembled(&library("OpReturnValue %n"));
    refused(
        &words[..words.len() - 1],
        expect!["Invalid at nothing: the module is truncated: its last function has no OpFunctionEnd"],
    );
    refused(&words[..7], expect!["Invalid at nothing: the module is truncated or incomplete: it has no OpMemoryModel"]);
}

#[test]
fn an_unknown_version() {
    let mut words = assembled(&library("OpReturnValue %n"));
    words[1] = 65 << 16;
    refused(&words, expect!["Invalid at nothing: the header gives SPIR-V 65.0, which is no known version"]);
}

#[test]
fn a_value_of_another_function() {
    for user in [
        "%sum = OpIAdd %int %own %own",
        "%sum = OpExtInst %int %set PackHalf2x16 %own",
        "%sum = OpSelect %int %c %1i %1i",
    ] {
        let blocks = format!(
            "%own = OpIAdd %int %n %n
            OpReturnValue %own
            OpFunctionEnd
            %g = OpFunction %int None %signature
            %e = OpFunctionParameter %bool
            %h = OpFunctionParameter %bool
            %m = OpFunctionParameter %int
            %start = OpLabel
            {user}
            OpReturnValue %sum"
        );
        let text = library(&blocks).replace("OpMemoryModel", "%set = OpExtInstImport \"GLSL.std.450\"\nOpMemoryModel");
        let error = lifted(&assembled(&text)).unwrap_err();
        assert!(error.message().ends_with("has not run"), "{user}: {error}");
    }
}

#[test]
fn an_untyped_variable_with_a_typed_address() {
    let module = "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450
        %int = OpTypeInt 32 1
        %float = OpTypeFloat 32
        %typed = OpTypePointer Workgroup %int
        %variable = OpUntypedVariableKHR %typed Workgroup %float";
    refused(
        &assembled(module),
        expect![
            "Invalid at OpUntypedVariableKHR: only a variable whose address is an untyped pointer states its `contents`"
        ],
    );
}
