//! Debug information stays true, and keeps nothing alive.

use expect_test::expect;

use crate::{callee, caller, function, lines_with, linked};

#[test]
fn a_line_holds_for_the_same_declarations_after_pruning() {
    let globals = "OpLine %file 1 0  %dead = OpConstant %uint 1  %b = OpConstant %uint 2  %c = OpConstant %uint 3
        OpLine %unused 2 0  %gone = OpConstant %uint 4";
    let strings = r#"%file = OpString "a.hlsl"  %unused = OpString "gone.hlsl""#;
    let shader = caller(strings, &format!("{globals}  OpNoLine"), "%x = OpIAdd %uint %b %c");
    let library =
        callee(r#"%file = OpString "a.hlsl""#, "%d = OpConstant %uint 5  OpLine %file 9 0", "%x = OpNot %uint %d");
    let words = ["Line", "OpString", "OpConstant", "= OpFunction "];
    expect![[r#"
        %2 = OpString "a.hlsl"
        OpLine %2 1 0
        %uint_2 = OpConstant %uint 2
        %uint_3 = OpConstant %uint 3
        OpNoLine
        %uint_5 = OpConstant %uint 5
        %main = OpFunction %void None %5
        OpLine %2 9 0
        %work = OpFunction %void None %5
    "#]]
    .assert_eq(&lines_with(&linked(&[&shader, &library]), &words));
}

/// `spare` is not reached, but `work` holds code that was inlined from it.
#[test]
fn what_is_gone_becomes_debug_info_none() {
    let describe = |name: &str| {
        format!(
            "%about_{name} = OpExtInst %void %set DebugFunction %{name}_name %type %source 1 1 %unit %{name}_name FlagIsPublic 1 %{name}"
        )
    };
    let variable = |name: &str| {
        format!(
            "%{name} = OpVariable %p Private  %about_{name} = OpExtInst %void %set DebugGlobalVariable %{name}_name %type
            %source 1 1 %unit %{name}_name %{name} FlagIsPublic"
        )
    };
    let names = ["work", "spare", "idle", "read", "unread"];
    let notes = names.map(|name| format!(r#"%{name}_name = OpString "{name}"  OpName %about_{name} "about_{name}""#));
    let globals = [
        "%p = OpTypePointer Private %uint  %source = OpExtInst %void %set DebugSource %work_name
        %unit = OpExtInst %void %set DebugCompilationUnit 1 4 %source HLSL
        %type = OpExtInst %void %set DebugTypeFunction FlagIsPublic %void"
            .to_owned(),
        describe("work"),
        describe("spare"),
        describe("idle"),
        variable("read"),
        variable("unread"),
    ];
    let code = "%scope = OpExtInst %void %set DebugScope %about_spare  %x = OpLoad %uint %read";
    let library =
        callee(&notes.join(" "), &globals.join(" "), code) + " " + &function("spare", "") + " " + &function("idle", "");
    let library = library.replace("OpMemoryModel", "%set = OpExtInstImport \"OpenCL.DebugInfo.100\"  OpMemoryModel");
    let text = linked(&[&caller("", "", ""), &library]);
    expect![[r#"
        %4 = OpString "work"
        %5 = OpString "spare"
        %6 = OpString "read"
        %15 = OpExtInst %void %1 DebugSource %4
        %16 = OpExtInst %void %1 DebugCompilationUnit 1 4 %15 HLSL
        %17 = OpExtInst %void %1 DebugTypeFunction FlagIsProtected|FlagIsPrivate %void
        %about_work = OpExtInst %void %1 DebugFunction %4 %17 %15 1 1 %16 %4 FlagIsProtected|FlagIsPrivate 1 %work
        %18 = OpExtInst %void %1 DebugInfoNone
        %about_spare = OpExtInst %void %1 DebugFunction %5 %17 %15 1 1 %16 %5 FlagIsProtected|FlagIsPrivate 1 %18
        %3 = OpVariable %_ptr_Private_uint Private
        %about_read = OpExtInst %void %1 DebugGlobalVariable %6 %17 %15 1 1 %16 %6 %3 FlagIsProtected|FlagIsPrivate
        %main = OpFunction %void None %12
        %work = OpFunction %void None %12
        %22 = OpExtInst %void %1 DebugScope %about_spare
    "#]]
    .assert_eq(&lines_with(&text, &["OpExtInst ", "OpString", "OpVariable", "= OpFunction "]));
}

#[test]
fn a_note_of_an_unknown_set_goes_with_what_it_is_about() {
    let notes = "%a = OpExtInst %void %set 1 %work  %b = OpExtInst %void %set 2 %a
        %c = OpExtInst %void %set 3 %spare  %d = OpExtInst %void %set 4 %c";
    let library = format!("{}  {}  {notes}", callee("", "", ""), function("spare", ""));
    let library = library.replace("OpMemoryModel", "%set = OpExtInstImport \"NonSemantic.Notes\"  OpMemoryModel");
    let text = linked(&[&caller("", "", ""), &library]);
    expect![[r#"
        %1 = OpExtInstImport "NonSemantic.Notes"
        %main = OpFunction %void None %5
        %work = OpFunction %void None %5
        %9 = OpExtInst %void %1 1 %work
        %10 = OpExtInst %void %1 2 %9
    "#]]
    .assert_eq(&lines_with(&text, &["OpExtInst", "= OpFunction "]));
}

#[test]
fn a_long_source_stays_whole_and_is_written_once() {
    let source = r#"%file = OpString "a"  OpSource GLSL 450 %file "x"  OpSourceContinued "y"  OpSourceContinued "y""#;
    let text = linked(&[&caller(source, "", ""), &callee(source, "", "")]);
    assert_eq!((text.matches("OpSource ").count(), text.matches("OpSourceContinued").count()), (1, 2));
}
