//! Text as editors and shells save it. `spirv-as` refuses most of these forms.

use spirula_text::{AssembleOptions, assemble_bytes};

use crate::{SAMPLE, body, module};

#[test]
fn every_way_of_saving_gives_the_same_words() {
    let crlf = SAMPLE.replace('\n', "\r\n");
    let marked = format!("\u{feff}{crlf}");
    let forms: [Vec<u8>; 10] = [
        SAMPLE.replace('\n', "\r").into(),
        crlf.clone().into(),
        marked.clone().into(),
        SAMPLE.replace(" %", "\t%").replace(" = ", "\t=\t").into(),
        SAMPLE.trim_end().into(),
        format!("{SAMPLE}\0").into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        crlf.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        SAMPLE.replace("%color", "%цвет_色_रंग").replace("%yes", "%😀").into(),
    ];
    for (index, form) in forms.iter().enumerate() {
        assert_eq!(assemble_bytes(form, &AssembleOptions::default()), Ok(module(SAMPLE)), "form {index}");
    }
}

#[test]
fn crlf_in_a_string_stays_unless_every_line_ends_so() {
    assert_eq!(body("OpSourceExtension \"\r\n\"\n")[1], 0x0a0d);
    assert_eq!(body("OpSourceExtension \"\r\n\"")[1], 0x0a0d);
    assert_eq!(body("OpSourceExtension \"\r\n\"\r\n")[1], 0x0a);
    assert_eq!(body("OpSourceExtension \"\r\r\n\"\r\n")[1], 0x0a0d);
}

#[test]
fn strings_and_comments_need_not_be_utf8() {
    let words = assemble_bytes(b"; caf\xe9\nOpSourceExtension \"\xe9\"", &AssembleOptions::default()).unwrap();
    assert_eq!(words[5..], [0x2_0004, 0xe9]);
}

#[test]
fn broken_utf16_is_refused_where_it_breaks() {
    for bytes in [&b"\xff\xfe;\0\n\0\x00\xd8;\0"[..], b"\xff\xfe;\0\n\0;"] {
        let error = assemble_bytes(bytes, &AssembleOptions::default()).unwrap_err();
        assert_eq!((error.line(), error.message().contains("UTF-16")), (2, true));
    }
}
