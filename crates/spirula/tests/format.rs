//! Telling formats apart.

#![cfg(feature = "text")]

use spirula::{Error, Format, Plain};

#[test]
fn assembly_is_known_by_its_first_instruction() {
    let embeds_glsl = "; SPIR-V\r\n\r\n  OpSource GLSL 450 %1 \"#version 450\"";
    for text in [
        "OpCapability Shader",
        "\t%void = OpTypeVoid",
        "!0x00020011 !1",
        "\u{feff}OpNop",
        "O\0p\0N\0o\0p\0",
        embeds_glsl,
    ] {
        assert_eq!(Format::detect(text.as_bytes()), Format::Assembly, "{text}");
    }
}

#[test]
fn all_else_is_left_to_the_binary_reader() {
    for bytes in
        ["", " \n", "\x03\x02\x23\x07", "\x07\x23\x02\x03", "#version 450", "Options main() {}", "; nothing", ";\nDXBC"]
    {
        assert_eq!(Format::detect(bytes.as_bytes()), Format::Binary, "{bytes:?}");
    }
}

#[test]
fn plain_text_cannot_steer_a_terminal() {
    assert_eq!(Plain("a\x1b[2J\n\u{9b}\u{202e}é\"\\").to_string(), r#"a\u{1b}[2J\n\u{9b}\u{202e}é"\"#);
}

#[test]
fn an_error_is_one_word() {
    assert_eq!(size_of::<Result<(), Error>>(), size_of::<usize>());
}

#[test]
fn assembly_keeps_its_numbers_and_an_error_quotes_its_line() {
    assert_eq!(spirula::read(b"%7 = OpTypeVoid").unwrap().words()[5..], [0x0002_0013, 7]);
    let error = spirula::read(b"OpNop\n  OpNope\nOpNop").unwrap_err();
    let source = error.source_line().unwrap();
    assert_eq!((source.line, source.column, source.text.as_deref()), (2, Some(3), Some("  OpNope")));
}
