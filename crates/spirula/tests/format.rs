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

#[cfg(feature = "ir")]
#[test]
fn what_has_strayed_into_a_text_is_named() {
    for (text, line, advice) in [
        ("OpCapability Shader\nOpMemoryModel\u{a0}Logical GLSL450", 2, "U+00A0"),
        ("OpCapability Shader\n%void\u{200b} = OpTypeVoid", 2, "U+200B"),
        ("\u{a0}\u{a0}OpCapability Shader", 1, "a plain space"),
        ("OpCapability Shader\0\nOpNop", 1, "U+0000"),
        ("\x1b[1;30m; SPIR-V\n\x1b[0mOpCapability Shader", 1, "colour codes"),
        ("OpCapability Shader\n\x1b[32mOpNop\x1b[0m", 2, "colour codes"),
        ("```spirv\nOpCapability Shader\n```", 1, "Markdown"),
        ("%1 = OpString “a”", 1, "straight quotes"),
        ("spir\u{a0}1", 1, "U+00A0"),
        ("```\nspir 1\n```", 1, "Markdown"),
        ("spir 1\nentry Vertex \"main\" = @main\u{200b}\nfn @main() {\nReturn\n}", 2, "U+200B"),
        ("spir 1\n\x1b[32mspirv_version 1.3", 2, "colour codes"),
        // What stands in a string or a comment is not the cause.
        ("%1 = OpString \"a\u{a0}b\" OpNpo ; “c”", 1, "did you mean `OpNop`?"),
    ] {
        let error = spirula::read(text.as_bytes()).unwrap_err();
        assert_eq!(error.source_line().map(|source| source.line), Some(line), "{text:?}");
        assert!(error.help().is_some_and(|help| help.contains(advice)), "{text:?}: {error:?}");
    }
}
