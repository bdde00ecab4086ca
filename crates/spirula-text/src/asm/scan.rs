//! Finds the ends of tokens and reads numbers, eight bytes at a time.

/// A one in every byte.
const ONES: u64 = u64::MAX / 255;
const HIGH_BITS: u64 = ONES * 0x80;

/// The eight bytes from `at` on, the first of them lowest.
#[inline]
fn window(text: &[u8], at: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*text.get(at..at + 8)?.as_array()?))
}

/// The lowest set bit is in the first byte that is less than `limit`.
#[inline]
fn bytes_below(bytes: u64, limit: u8) -> u64 {
    bytes.wrapping_sub(ONES * u64::from(limit)) & !bytes & HIGH_BITS
}

#[inline]
fn first_byte(marks: u64) -> usize {
    marks.trailing_zeros() as usize / 8
}

/// Where the token at `start` ends, and where the next one starts. Its first byte must be no punctuation or quote.
#[inline(always)]
pub(super) fn plain_token(text: &[u8], start: usize) -> (usize, usize) {
    let mut end = start + 1;
    while let Some(bytes) = window(text, end) {
        // All that can end a token, but for `;`, lies below `-`.
        let marks = bytes_below(bytes, b'-') | bytes_below(bytes ^ (ONES * u64::from(b';')), 1);
        if marks == 0 {
            end += 8;
            continue;
        }
        end += first_byte(marks);
        match window(text, end) {
            Some(bytes) if matches!(bytes as u8, b' ' | b'\n') => return (end, skip_indent(text, end + 1)),
            _ => break,
        }
    }
    any_token(text, start)
}

/// As [`skip_blank`], and quick for spaces.
#[inline(always)]
fn skip_indent(text: &[u8], mut at: usize) -> usize {
    while let Some(bytes) = window(text, at) {
        let others = bytes ^ (ONES * u64::from(b' '));
        if others == 0 {
            at += 8;
            continue;
        }
        at += first_byte(others);
        match (bytes >> (8 * first_byte(others))) as u8 {
            ..b' ' | b';' => break,
            _ => return at,
        }
    }
    skip_blank(text, at)
}

/// As [`plain_token`], for any token. Between quotes nothing ends one, and a backslash hides the next byte.
pub(super) fn any_token(text: &[u8], start: usize) -> (usize, usize) {
    let (mut at, mut quoted) = (start, false);
    while let Some(&byte) = text.get(at) {
        match byte {
            b'"' => quoted = !quoted,
            b'\\' => at += 1,
            _ if quoted => at += memchr::memchr2(b'"', b'\\', &text[at..]).unwrap_or(text.len() - at) - 1,
            // Punctuation is a token of its own.
            b',' | b'(' | b')' if at == start => return (at + 1, skip_blank(text, at + 1)),
            b' ' | b'\t' | b'\r' | b'\n' | b';' | b',' | b'(' | b')' => break,
            _ => {}
        }
        at += 1;
    }
    let end = at.min(text.len());
    (end, skip_blank(text, end))
}

/// Skips white space and comments.
pub(super) fn skip_blank(text: &[u8], mut at: usize) -> usize {
    loop {
        match text.get(at) {
            Some(b' ') if window(text, at) == Some(ONES * u64::from(b' ')) => at += 8,
            Some(b' ' | b'\t' | b'\r' | b'\n') => at += 1,
            Some(b';') => at += memchr::memchr(b'\n', &text[at..]).unwrap_or(text.len() - at),
            _ => return at,
        }
    }
}

/// The value of the `length` bytes at `start`, if they are one to eight digits with no leading zero.
#[inline(always)]
pub(super) fn short_number(text: &[u8], start: usize, length: usize) -> Option<u32> {
    let bytes = window(text, start).unwrap_or_else(|| last_window(text, start));
    if !(1..=8).contains(&length) || !matches!(bytes as u8, b'1'..=b'9') {
        return None;
    }
    let digits = (bytes ^ (ONES * u64::from(b'0'))) << (64 - 8 * length);
    if (digits.wrapping_add(ONES * 0x76) | digits) & HIGH_BITS != 0 {
        return None;
    }
    // Neighbours join into numbers of two digits, then four, then eight.
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32)
}

#[cold]
fn last_window(text: &[u8], at: usize) -> u64 {
    text[at..].iter().rev().fold(0, |bytes, &byte| bytes << 8 | u64::from(byte))
}

/// `a == b`, without a call for the lengths that most names have.
#[inline(always)]
pub(super) fn same_name(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len()
        && match a.len() {
            4..8 => a.first_chunk::<4>() == b.first_chunk() && a.last_chunk::<4>() == b.last_chunk(),
            8..16 => a.first_chunk::<8>() == b.first_chunk() && a.last_chunk::<8>() == b.last_chunk(),
            16..32 => a.first_chunk::<16>() == b.first_chunk() && a.last_chunk::<16>() == b.last_chunk(),
            _ => a == b,
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_scan_agrees_with_the_plain_one() {
        for length in 1..20 {
            for (first, second) in (0..=255).flat_map(|first| b"a \n;\"\t".map(|second| (first, second))) {
                for tail in [&b""[..], b"         b         ", b"b\n                  "] {
                    let text = [&b"%bcdefghijklmnopqrst"[..length], &[first, second], tail].concat();
                    let (quick, plain) = (plain_token(&text, 0), any_token(&text, 0));
                    // A backslash outside quotes makes the token an error wherever it ends.
                    assert!(quick == plain || first == b'\\', "{:?}", String::from_utf8_lossy(&text));
                }
            }
        }
    }

    #[test]
    fn short_numbers_are_exactly_the_canonical_ones() {
        for number in ["7", "10", "4096", "12345678", "99999999", "123456789"] {
            for (place, byte) in (0..number.len()).flat_map(|place| (0..=255).map(move |byte| (place, byte))) {
                let mut text = number.as_bytes().to_vec();
                text[place] = byte;
                let value = str::from_utf8(&text).ok().and_then(|text| text.parse::<u32>().ok());
                let expected =
                    value.filter(|value| (1..100_000_000).contains(value) && value.to_string().as_bytes() == text);
                assert_eq!(short_number(&text, 0, number.len()), expected);
                text.extend(b"9 123456");
                assert_eq!(short_number(&text, 0, number.len()), expected);
            }
        }
    }
}
