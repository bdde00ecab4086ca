//! The messages are Spirula's own.

use crate::error;

#[test]
fn an_error_shows_its_line_with_a_caret_and_a_suggestion() {
    let expected = "\
line 2, column 7: unknown opcode `OpLaod`
  |
2 | %色色 = OpLaod %t %p
  |         ^^^^^^ did you mean `OpLoad`?";
    assert_eq!(error("OpNop\r\n%色色 = OpLaod %t %p\r\nOpNop").to_string(), expected);
}

#[test]
fn near_names_are_suggested() {
    for (text, column, name) in [
        ("opcapability Shader", 1, "OpCapability"),
        ("%a = TypeVoid", 6, "OpTypeVoid"),
        ("OpCapability shader", 14, "Shader"),
        ("OpCapability 1", 14, "Shader"),
        ("OpStore %a %b Volatile|Alligned 4", 24, "Aligned"),
        ("OpDecorate %a BuiltIn FragCord", 23, "FragCoord"),
        ("%e = OpExtInstImport \"GLSL.std.460\"", 22, "GLSL.std.450"),
        ("%e = OpExtInstImport \"GLSL.std.450\" %r = OpExtInst %t %e Normalise %x", 58, "Normalize"),
        ("%a = OpSpecConstantOp %t OpIAdd %a %a", 26, "IAdd"),
        ("%a = OpSpecConstantOp %t iadd %a %a", 26, "IAdd"),
    ] {
        let error = error(text);
        assert_eq!((error.column(), error.help()), (column, Some(&*format!("did you mean `{name}`?"))), "{error}");
    }
}

#[test]
fn each_fault_has_its_place_and_its_message() {
    for (text, column, message) in [
        ("", 1, "empty"),
        ("OpTypeVoid", 1, "needs a result id"),
        ("%a = OpNop", 1, "has no result"),
        ("%a=OpTypeVoid", 1, "white space"),
        ("%a =OpTypeVoid", 1, "white space"),
        ("%a =", 5, "expected an opcode, found the end"),
        ("%a = OpUnknown(1, 1)", 6, "takes no `=`"),
        ("OpBranch %a.b", 10, "is not an id"),
        ("OpBranch %a\u{a0}", 10, "is not an id"),
        ("OpBranch a", 10, "expected an id"),
        ("OpBranch %a %b", 13, "expected an instruction"),
        ("%r = OpLoad %t\n%s = OpLabel", 15, "OpLoad ends before its Pointer operand"),
        ("OpStore %a %b Aligned", 22, "ends before its LiteralInteger operand"),
        ("OpStore %a %b Volatile| Aligned", 15, "a name on each side"),
        ("OpName %a x", 11, "a string in double quotes"),
        ("OpName %a \"x\nOpNop", 11, "does not end with a quote"),
        ("OpName %a \"x\\\"", 11, "does not end with a quote"),
        ("OpName %a \"x\0\"", 11, "NUL"),
        ("OpLine %a -1 0", 11, "unsigned"),
        ("OpLine %a 08 0", 11, "not an integer"),
        ("OpCapability !", 15, "expected a number"),
        ("%r = OpVariable !1 Input", 20, "a number, a string or an id"),
        ("%t = OpTypeVoid %t = OpTypeBool", 17, "already names a type"),
        ("%t = OpTypeFloat 32 BFloat16KHR", 1, "16 bits wide, not 32"),
        ("%c = OpConstant %t 1", 20, "declared before it"),
        ("OpSwitch %a %b 1 %c", 16, "selector"),
        ("%r = OpExtInst %t %e Sin %x", 22, "OpExtInstImport"),
        ("%a = OpSpecConstantOp %t Load %a", 26, "cannot hold OpLoad"),
    ] {
        let error = error(text);
        assert!(error.line() == 1 && error.column() == column && error.message().contains(message), "{text}: {error}");
    }
}

#[test]
fn an_error_is_short_and_plain_whatever_the_line_holds() {
    let text = format!("{} Op\x1b[2J\u{202e}{} {}", "OpNop ".repeat(9999), "é".repeat(9999), "OpNop ".repeat(9999));
    let shown = error(&text).to_string();
    assert!(shown.len() < 1000 && shown.contains("^^^") && !shown.contains(['\x1b', '\u{202e}']), "{shown}");
}
