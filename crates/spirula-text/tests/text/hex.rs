use spirula_text::{HexError, is_hex_stream, parse_hex_stream};

#[test]
fn every_form_gives_the_same_words() {
    for text in [
        "0x07230203, 0x000100AB,",
        "\r\n 0X7230203\t0x100ab",
        "x07230203 x100ab",
        "07230203 000100ab",
        "07230203000100ab",
        "03 02 23 07 ab 00 01 00",
        "03022307\nab000100\n",
        "07 23 02 03 00 01 00 ab",
        "0x3,0x2,0x23,0x7,0xab,0x0,0x1,0x0",
    ] {
        assert!(is_hex_stream(text.as_bytes()), "{text}");
        assert_eq!(parse_hex_stream(text.as_bytes()), Ok(vec![0x0723_0203, 0x1_00ab]), "{text}");
    }
}

#[test]
fn a_stream_must_keep_to_its_form() {
    assert_eq!(parse_hex_stream(b"0x07230203 00010000"), Err(HexError::Malformed(11)));
    assert_eq!(parse_hex_stream(b"0x07230203 0x123456789"), Err(HexError::Malformed(21)));
    assert_eq!(parse_hex_stream(b"07230203 10000 0"), Err(HexError::Malformed(9)));
    assert_eq!(parse_hex_stream(b"03 02 23 07 00"), Err(HexError::PartialWord(5)));
    for other in [&b""[..], b"0x1234", b"OpNop", b"\x03\x02\x23\x07"] {
        assert!(!is_hex_stream(other));
        assert_eq!(parse_hex_stream(other), Err(HexError::NoMagic));
    }
}
