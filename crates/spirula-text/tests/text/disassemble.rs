use spirula_binary::Binary;
use spirula_text::{Describer, DisassembleOptions, describe, disassemble_to_bytes};

use crate::{SAMPLE, module, reprint, try_text};

#[test]
fn the_default_layout() {
    let header = "; SPIR-V\n; Version: 1.3\n; Generator: Khronos; 0\n; Bound: 36\n; Schema: 0\n";
    let text = reprint(SAMPLE, |options| *options = DisassembleOptions::default());
    assert_eq!(text, format!("{header}{}", include_str!("expected/default.txt")));
    assert_eq!(module(&text), module(SAMPLE));
}

#[test]
fn comments_nesting_and_block_order() {
    let text = reprint(SAMPLE, |options| {
        (options.indent, options.comments, options.nested_indent, options.reorder_blocks) = (true, true, true, true);
    });
    assert_eq!(text, include_str!("expected/structured.txt"));
}

#[test]
fn colour_offsets_and_raw_ids() {
    let text = reprint(SAMPLE, |options| {
        (options.color, options.offsets, options.comments, options.friendly_names) = (true, true, true, false);
    });
    assert_eq!(text.replace('\x1b', "␛"), include_str!("expected/color.txt"));
}

#[test]
fn generators_are_named_from_the_registry() {
    let header = |word| try_text(&[0x0723_0203, 0x1_0000, word, 1, 0], |options| options.header = true).unwrap();
    assert!(header(0x8_000b).contains("; Generator: Khronos Glslang Reference Front End; 11\n"));
    assert!(header(0xffff_0001).contains("; Generator: Unknown(65535); 1\n"));
}

/// The first id on each line.
fn names(text: &str) -> Vec<String> {
    let first_id = |line: &str| line.split(' ').find(|word| word.starts_with('%')).unwrap()[1..].to_owned();
    reprint(text, |_| ()).lines().map(first_id).collect()
}

#[test]
fn the_first_name_wins_and_gets_the_lowest_free_suffix() {
    let text = r#"OpName %a "x" OpName %b "x_0" OpName %c "x" OpName %d "x" OpName %e "x_1" OpName %a "y""#;
    assert_eq!(names(text), ["x", "x_0", "x_1", "x_2", "x_1_0", "x"]);
    assert_eq!(names(r#"%a = OpLabel OpName %a "late" OpName %b "1" OpName %c "1""#), ["1", "1", "1_0", "1_1"]);
    assert_eq!(names(r#"OpName %a "2" %b = OpLabel OpName %c """#), ["2", "2_0", "_"]);
}

#[test]
fn a_name_past_256_bytes_gives_way_to_the_number() {
    let name = "n".repeat(256);
    let text = format!("OpName %a \"{name}\" OpName %b \"{name}n\" %p = OpTypePointer Input %a");
    assert_eq!(names(&text), [&name, "2", "3"]);
}

#[test]
fn types_are_named_after_their_parts() {
    let text = "%a = OpTypeInt 8 0  %b = OpTypeInt 7 1  %c = OpTypeFloat 8 Float8E4M3EXT  %d = OpTypeVector %c 2
        %e = OpTypeMatrix %d 3  %f = OpConstant %b -2  %g = OpTypeArray %e %f  %h = OpTypeRuntimeArray %a
        %i = OpTypeUntypedPointerKHR Uniform  %j = OpTypePipe ReadOnly  %k = OpTypeOpaque \"a b\"  %l = OpTypeQueue";
    let expected = "uchar i7 fp8e4m3 v2fp8e4m3 mat3v2fp8e4m3 i7_n2 _arr_mat3v2fp8e4m3_i7_n2 _runtimearr_uchar \
                    _ptr_Uniform PipeReadOnly Opaque_a_b Queue";
    assert_eq!(names(text).join(" "), expected);
}

#[test]
fn a_long_line_pushes_later_comments_no_further_than_column_256() {
    let text = reprint(&format!("OpSourceExtension \"{}\" OpNop", "a".repeat(290)), |options| options.offsets = true);
    assert_eq!(text.lines().map(|line| line.find(';').unwrap()).collect::<Vec<_>>(), [312, 256]);
}

#[test]
fn what_cannot_be_decoded_fails_or_becomes_op_unknown() {
    for (text, message) in [
        ("OpUnknown(9999, 2) 1", "unknown opcode 9999"),
        ("OpCapability !9999", "unknown Capability 9999"),
        ("OpStore %a %b !0x40000000", "unknown MemoryAccess 1073741824"),
        ("%e = OpExtInstImport \"GLSL.std.450\" %r = OpExtInst %t %e !999", "unknown extended instruction 999"),
        // An unknown bit or value hides what follows it.
        ("OpStore %a %b !0x40000002", "OpStore ends before"),
        ("OpStore %a %b !0x40000008 !0", "unknown MemoryAccess"),
        ("OpDecorate %a BuiltIn !9999 !0", "unknown BuiltIn 9999"),
    ] {
        let words = module(text);
        let error = try_text(&words, |_| ()).unwrap_err();
        assert!(error.message().contains(message), "{text}: {error}");
        assert!(error.help().contains("--handle-unknown-opcodes"), "{text}");
        let unknown = try_text(&words, |options| options.handle_unknown_opcodes = true).unwrap();
        let last = &words[error.offset().unwrap()..];
        let operands: String = last[1..].iter().map(|word| format!(" {word}")).collect();
        let line = format!("OpUnknown({}, {}){operands}  ; note: ID bound", last[0] as u16, last.len());
        assert!(unknown.lines().last().unwrap().starts_with(&line), "{text}: {unknown}");
    }
    let typed = "%t = OpTypeInt 32 0 %a = OpLoad %t %p !0x40000000 OpSwitch %a %b !1 %c";
    assert!(reprint(typed, |options| options.handle_unknown_opcodes = true).ends_with("OpSwitch %2 %4 1 %5\n"));
}

#[test]
fn what_is_malformed_fails_with_or_without_the_option() {
    let mut later = module("OpNop");
    later[1] = 0x0001_0700;
    let cases = [
        ("OpUnknown(9999, 1) OpBranch !0", "0 is not an id"),
        ("%a = OpVariable %t !9999 %a = OpLabel", "id 2 is defined twice"),
        ("%a = OpLabel %a = OpVariable %t !9999", "id 1 is defined twice"),
        ("OpStore %a !0 !0x40000000", "MemoryAccess"),
        ("%e = OpExtInstImport \"GLSL.std.450\" %r = OpExtInst %t %e !999 !0", "0 is not an id"),
        ("%r = OpExtInst %t !7 !999", "OpExtInstImport"),
        ("%t = OpTypeFloat 32 !9999 %c = OpConstant %t !1", "not an integer or float type"),
        ("%a = OpSpecConstantOp %t !9999 %a", "9999"),
        ("OpName %a !0x61616161", "no terminating NUL"),
        ("%a = OpLabel %a = OpLabel", "id 1 is defined twice"),
        ("OpBranch !0", "0 is not an id"),
        ("OpUnknown(248, 2) 0", "0 is not an id"),
        ("OpUnknown(249, 1)", "OpBranch ends before"),
        ("OpBranch !1 2", "too many"),
        ("%t = OpTypeInt 64 0 %c = OpConstant %t !1", "its type has 64 bits"),
        ("%c = OpConstant %t !1", "not an integer or float type"),
        ("OpSwitch %a %b !1 %c", "selector"),
        ("%a = OpSpecConstantOp %t !61 %a", "cannot hold opcode 61"),
        ("%e = OpExtInstImport !0x61", "unknown extended instruction set \"a\""),
    ];
    for (words, message) in cases.map(|case| (module(case.0), case.1)).into_iter().chain([(later, "version")]) {
        let error = try_text(&words, |_| ()).unwrap_err();
        assert!(error.message().contains(message) && !error.help().contains("--handle"), "{message}: {error}");
        assert_eq!(try_text(&words, |options| options.handle_unknown_opcodes = true), Err(error));
    }
}

/// `spirv-dis` prints nothing for these values.
#[test]
fn a_constant_without_a_spelling_is_printed_as_words() {
    let text =
        "%u96 = OpTypeInt 96 0\n%2 = OpConstant %u96 !1 !2 !3\n%fp24 = OpTypeFloat 24\n%4 = OpConstant %fp24 !5\n";
    assert_eq!(reprint(text, |_| ()), text);
}

/// `spirv-dis` drops the blocks of the first, and aborts on the second.
#[test]
fn broken_control_flow_loses_no_block() {
    let nest = |text| reprint(text, |options| (options.nested_indent, options.reorder_blocks) = (true, true));
    assert_eq!(nest("%a = OpLabel OpReturn"), "\n%1 = OpLabel\n  OpReturn\n");
    assert_eq!(nest("%a = OpLabel OpBranch %x OpFunctionEnd"), "\n%1 = OpLabel\n  OpBranch %2\nOpFunctionEnd\n");
}

#[test]
fn strings_that_are_not_text_survive_as_words() {
    let words = module("OpDecorate %a LinkageAttributes !0xff61 !1");
    let bytes = disassemble_to_bytes(&Binary::from_words(&words).unwrap(), &DisassembleOptions::default()).unwrap();
    assert!(bytes.ends_with(b"\"a\xff\" Import\n"));
    assert_eq!(try_text(&words, |_| ()).unwrap(), "OpDecorate %1 LinkageAttributes !65377 !1\n");

    for harmful in ["\x1b[2J", "a\rb", "\u{9b}", "\u{202e}"] {
        let source = format!("OpSourceExtension \"{harmful}\"");
        let text = reprint(&source, |options| options.terminal_safe = true);
        assert!(text.starts_with("OpSourceExtension !") && module(&text) == module(&source), "{text}");
    }
    let harmless = "OpSourceExtension \"é\t\r\n\"\n";
    assert_eq!(reprint(harmless, |options| options.terminal_safe = true), harmless);
}

/// `spirv-dis` lets the line break through.
#[test]
fn a_decoration_cannot_break_out_of_its_comment() {
    let source = "OpDecorate %a UserSemantic \"x\nOpKill ;\" %a = OpLabel";
    assert_eq!(module(&reprint(source, |options| options.comments = true)), module(source));
}

#[test]
fn describe_gives_one_safe_line_even_in_a_broken_module() {
    let words = module("OpUnknown(9999, 2) 1  OpName %a \"x\n\x1b\"  %a = OpLoad %t %p !0x40000000 7  OpBranch !1 2");
    let binary = Binary::from_words(&words).unwrap();
    let describer = Describer::new(&binary);
    let lines: Vec<_> = binary.instructions().map(|instruction| describer.instruction(instruction.offset())).collect();
    let expected = [
        "OpUnknown(9999, 2) 1",
        r#"OpName %x__ "x\n\u{1b}""#,
        "%x__ = OpLoad %2 %3 !1073741824 !7",
        "OpBranch %x__ !2",
    ];
    assert_eq!(lines, expected);
    assert_eq!([describer.id(1), describer.id(77)], ["%x__", "%77"]);
    assert_eq!(describe(&binary, 1000), "(no instruction at word 1000)");

    let words = module(&format!("OpSourceExtension \"{}\"", "é".repeat(9000)));
    assert_eq!(describe(&Binary::from_words(&words).unwrap(), 5).chars().count(), 303);
}
