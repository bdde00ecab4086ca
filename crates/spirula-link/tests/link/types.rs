//! Which declarations become one.

use expect_test::expect;

use crate::{SHADER, TYPES, callee, caller, library, lines_with, link, linked};

/// How many of an instruction are left when both sides use a `%t` that they declare so.
fn count(instruction: &str, sides: [(&str, &str); 2]) -> usize {
    let [(a_notes, a), (b_notes, b)] = sides;
    linked(&[&caller(a_notes, a, "%x = OpUndef %t"), &callee(b_notes, b, "%x = OpUndef %t")])
        .matches(instruction)
        .count()
}

/// A module whose symbol is a variable of the type `%t`.
fn symbol(linkage: &str, notes: &str, types: &str) -> String {
    format!(
        r#"{SHADER}  {notes}  OpDecorate %v LinkageAttributes "v" {linkage}  {TYPES}  {types}
        %private = OpTypePointer Private %t  %v = OpVariable %private Private"#
    )
}

#[test]
fn decorations_tell_types_apart_in_any_order_and_through_groups() {
    let pair = "%t = OpTypeStruct %uint %uint";
    let plain = "OpDecorate %t Block  OpMemberDecorate %t 0 Offset 0  OpMemberDecorate %t 1 Offset 4";
    let grouped = "OpMemberDecorate %t 1 Offset 4  OpDecorate %first Offset 0  %first = OpDecorationGroup
        OpDecorate %block Block  %block = OpDecorationGroup  OpGroupMemberDecorate %first %t 0
        OpGroupDecorate %block %t %t";
    assert_eq!(count("OpTypeStruct", [(plain, pair), (grouped, pair)]), 1);
    assert_eq!(count("OpTypeStruct", [(plain, pair), (&plain.replace('4', "8"), pair)]), 2);
    assert_eq!(count("OpTypeStruct", [(plain, pair), ("", pair)]), 2);
}

#[test]
fn constants_join_by_value_and_specialization_constants_by_id_too() {
    let array = |length: &str| format!("%n = {length}  %t = OpTypeArray %uint %n");
    let (four, five, open) =
        (array("OpConstant %uint 4"), array("OpConstant %uint 5"), array("OpSpecConstant %uint 4"));
    let (one, two) = ("OpDecorate %n SpecId 1", "OpDecorate %n SpecId 2");
    assert_eq!(count("OpTypeArray", [("", &four), ("", &four)]), 1);
    assert_eq!(count("OpTypeArray", [("", &four), ("", &five)]), 2);
    assert_eq!(count("OpTypeArray", [("", &four), (one, &open)]), 2);
    assert_eq!(count("OpTypeArray", [(one, &open), (one, &open)]), 1);
    assert_eq!(count("OpTypeArray", [(one, &open), (two, &open)]), 2);
}

#[test]
fn a_struct_keeps_its_name_unless_a_symbol_makes_it_another() {
    let (light, fog, single) = ("OpName %t \"Light\"", "OpName %t \"Fog\"", "%t = OpTypeStruct %uint");
    assert_eq!(count("OpTypeStruct", [(light, single), (light, single)]), 1);
    assert_eq!(count("OpTypeStruct", [(light, single), (fog, single)]), 2);
    let text = link(&[&symbol("Import", light, single), &symbol("Export", fog, single)], &library()).unwrap();
    assert_eq!(
        lines_with(&text, &["OpName", "OpTypeStruct"]),
        "OpName %Light \"Light\"\n%Light = OpTypeStruct %uint\n"
    );
}

const LIST: &str = "OpTypeForwardPointer %t PhysicalStorageBuffer  %node = OpTypeStruct %uint %t
    %t = OpTypePointer PhysicalStorageBuffer %node";

/// The same list, with its cycle written out twice.
const UNROLLED: &str = "OpTypeForwardPointer %t PhysicalStorageBuffer  %odd = OpTypeStruct %uint %t
    %to_odd = OpTypePointer PhysicalStorageBuffer %odd  %even = OpTypeStruct %uint %to_odd
    %t = OpTypePointer PhysicalStorageBuffer %even";

#[test]
fn recursive_types_join_however_their_cycle_is_written() {
    assert_eq!(count("OpTypeStruct", [("", LIST), ("", LIST)]), 1);
    for (import, export) in [(LIST, UNROLLED), (UNROLLED, LIST)] {
        let text = link(&[&symbol("Import", "", import), &symbol("Export", "", export)], &library()).unwrap();
        let kinds: Vec<_> = text.split_whitespace().filter(|word| word.starts_with("OpType")).collect();
        assert_eq!(kinds, ["OpTypeInt", "OpTypeForwardPointer", "OpTypeStruct", "OpTypePointer", "OpTypePointer"]);
    }
}

#[test]
fn a_difference_deep_in_a_cycle_is_found_and_joins_nothing() {
    let other = UNROLLED.replace("%odd = OpTypeStruct %uint", "%float = OpTypeFloat 32  %odd = OpTypeStruct %float");
    assert_eq!(count("OpTypeStruct", [("", LIST), ("", &other)]), 3);
    let mismatch = |notes, types| {
        link(&[&symbol("Import", "", LIST), &symbol("Export", notes, types)], &library()).unwrap_err().to_string()
    };
    expect![[r#"
        `v` as imported by a.spv does not match `v` as exported by b.spv: in its type, one has OpTypeInt 32 0 where the other has OpTypeFloat 32
        `v` as imported by a.spv does not match `v` as exported by b.spv: in its type, both have a struct of 2 members, but with other decorations"#]].assert_eq(&[mismatch("", &other), mismatch("OpDecorate %odd Block", UNROLLED)].join("\n"));
}

#[test]
fn types_that_are_made_of_joined_ones_join_too() {
    let module = |linkage, name: &str| {
        let notes = format!(r#"OpName %t "{name}"  OpDecorate %f LinkageAttributes "{name}" Export"#);
        let code = "%f = OpFunction %void None %signature  %x = OpFunctionParameter %t  %l = OpLabel  OpReturn";
        symbol(linkage, &notes, "%t = OpTypeStruct %uint  %signature = OpTypeFunction %void %t")
            + " "
            + code
            + " OpFunctionEnd"
    };
    let text = link(&[&module("Import", "a"), &module("Export", "b"), &module("Import", "c")], &library()).unwrap();
    assert_eq!((text.matches("OpTypeFunction").count(), text.matches("= OpFunction ").count()), (1, 3));
}

#[test]
fn a_logical_copy_between_types_that_joined_becomes_a_plain_one() {
    let copy = |notes| {
        let types = "%a = OpTypeStruct %uint  %b = OpTypeStruct %uint  %x = OpConstantNull %a";
        linked(&[&caller(notes, types, "%y = OpCopyLogical %b %x"), &callee("", "", "")])
    };
    assert!(copy("").contains("OpCopyObject") && !copy("").contains("OpCopyLogical"));
    assert!(copy("OpMemberDecorate %a 0 Offset 0").contains("OpCopyLogical"));
}

#[test]
fn literals_are_not_taken_for_ids() {
    let globals = "%ulong = OpTypeInt 64 0  %big = OpConstant %ulong 0x100000002";
    let code = "OpSelectionMerge %end None  OpSwitch %big %end 0x300000004 %end  %end = OpLabel";
    let text = linked(&[&caller("", "", ""), &callee("", globals, code)]);
    expect![[r#"
        %ulong_4294967298 = OpConstant %ulong 4294967298
        OpSwitch %ulong_4294967298 %10 12884901892 %10
    "#]]
    .assert_eq(&lines_with(&text, &["OpSwitch", "OpConstant"]));
}
