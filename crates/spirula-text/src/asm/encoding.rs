use std::borrow::Cow;

use super::{AssembleError, Fault};

/// The text of a file as UTF-8, without a byte-order mark.
///
/// UTF-16 of either byte order is converted, and is known by its mark or by its first two characters being ASCII.
/// Anything else is passed on as it is, since the strings in a module need not be UTF-8.
/// Lines that all end in a bare CR get LF instead.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, [u8]>, AssembleError> {
    let mut text = to_utf8(bytes)?;
    // Otherwise the first comment would run to the end of the file. A CR after a quote may belong to a string.
    if memchr::memchr(b'\n', &text).is_none()
        && (memchr::memchr2(b'\r', b'"', &text).is_some_and(|at| text[at] == b'\r') || text.ends_with(b"\r"))
    {
        text.to_mut().iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    Ok(text)
}

fn to_utf8(bytes: &[u8]) -> Result<Cow<'_, [u8]>, AssembleError> {
    let (rest, unit): (_, fn([u8; 2]) -> u16) = match bytes {
        [0xef, 0xbb, 0xbf, rest @ ..] => return Ok(Cow::Borrowed(rest)),
        [0xff, 0xfe, rest @ ..] | rest @ [1..0x80, 0, 1..0x80, 0, ..] => (rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] | rest @ [0, 1..0x80, 0, 1..0x80, ..] => (rest, u16::from_be_bytes),
        _ => return Ok(Cow::Borrowed(bytes)),
    };
    let (pairs, odd) = rest.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    let broken = |text: &str| {
        Fault::new(text.len()..text.len(), "the UTF-16 text has half a character here".into()).locate(text.as_bytes())
    };
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(character.map_err(|_| broken(&text))?);
    }
    if odd.is_empty() { Ok(Cow::Owned(text.into_bytes())) } else { Err(broken(&text)) }
}
