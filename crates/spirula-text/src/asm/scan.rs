//! Finds the ends of tokens and reads numbers, eight bytes at a time.
//!
//! Positions are 32 bits wide, which the limit on the text allows and which spares checks for overflow.

/// A one in every byte.
const ONES: u64 = u64::MAX / 255;
const HIGH_BITS: u64 = ONES * 0x80;

/// The eight bytes from `at` on, the first of them lowest.
#[inline]
fn window(text: &[u8], at: u32) -> Option<u64> {
    Some(u64::from_le_bytes(*text.get(at as usize..at as usize + 8)?.as_array()?))
}

/// The lowest set bit is in the first byte that is less than `limit`.
#[inline]
fn bytes_below(bytes: u64, limit: u8) -> u64 {
    bytes.wrapping_sub(ONES * u64::from(limit)) & !bytes & HIGH_BITS
}

#[inline]
fn first_byte(marks: u64) -> u32 {
    marks.trailing_zeros() / 8
}

/// Where the token at `start` ends, and where the next one starts. Its first byte must be no punctuation or quote.
#[inline(always)]
pub(super) fn plain_token(text: &[u8], start: u32) -> (u32, u32) {
    let mut end = start + 1;
    while let Some(bytes) = window(text, end) {
        // All that can end a token, but for `;`, lies below `-`.
        let marks = bytes_below(bytes, b'-') | bytes_below(bytes ^ (ONES * b';' as u64), 1);
        if marks != 0 {
            end += first_byte(marks);
            return next_token(text, end).map_or_else(|| any_token(text, start), |next| (end, next));
        }
        end += 8;
    }
    any_token(text, start)
}

/// The value, end and successor of up to seven digits at `start` that have no leading zero and end a token.
#[inline(always)]
pub(super) fn short_number(text: &[u8], start: u32) -> Option<(u32, u32, u32)> {
    let bytes = window(text, start).filter(|&bytes| matches!(bytes as u8, b'1'..=b'9'))? ^ (ONES * b'0' as u64);
    let length = first_byte((bytes.wrapping_add(ONES * 0x76) | bytes) & HIGH_BITS | 1 << 63);
    let next = next_token(text, start + length)?;
    // Neighbours join into numbers of two digits, then four, then eight.
    let pairs = ((bytes << (64 - 8 * length)).wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some(((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32, start + length, next))
}

/// Where the next token starts, if white space stands at `at`.
#[inline(always)]
fn next_token(text: &[u8], at: u32) -> Option<u32> {
    match *text.get(at as usize..at as usize + 2)? {
        [b' ', next] if next > b' ' && next != b';' => Some(at + 1),
        [b' ' | b'\n' | b'\r', _] => Some(skip_indent(text, at + 1)),
        _ => None,
    }
}

/// As [`skip_blank`], and quick for spaces.
#[inline(always)]
fn skip_indent(text: &[u8], mut at: u32) -> u32 {
    while let Some(bytes) = window(text, at) {
        let others = bytes ^ (ONES * b' ' as u64);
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
pub(super) fn any_token(text: &[u8], start: u32) -> (u32, u32) {
    let (mut at, mut quoted) = (start as usize, false);
    while let Some(&byte) = text.get(at) {
        match byte {
            b'"' => quoted = !quoted,
            b'\\' if quoted => at += 1,
            _ if quoted => at += memchr::memchr2(b'"', b'\\', &text[at..]).unwrap_or(text.len() - at) - 1,
            // Punctuation is a token of its own.
            b',' | b'(' | b')' if at == start as usize => return (start + 1, skip_blank(text, start + 1)),
            b' ' | b'\t' | b'\r' | b'\n' | b';' | b',' | b'(' | b')' => break,
            _ => {}
        }
        at += 1;
    }
    let end = at.min(text.len()) as u32;
    (end, skip_blank(text, end))
}

/// Skips white space and comments.
pub(super) fn skip_blank(text: &[u8], mut at: u32) -> u32 {
    loop {
        match &text[at as usize..] {
            [b' ', ..] if window(text, at) == Some(ONES * b' ' as u64) => at += 8,
            [b' ' | b'\t' | b'\r' | b'\n', ..] => at += 1,
            comment @ [b';', ..] => at += memchr::memchr(b'\n', comment).unwrap_or(comment.len()) as u32,
            _ => return at,
        }
    }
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
                    assert_eq!(plain_token(&text, 0), any_token(&text, 0), "{:?}", String::from_utf8_lossy(&text));
                }
            }
        }
    }

    #[test]
    fn short_numbers_are_exactly_the_canonical_ones() {
        for number in ["7", "10", "4096", "1234567", "9999999", "12345678"] {
            for (place, byte) in (0..number.len()).flat_map(|place| (0..=255).map(move |byte| (place, byte))) {
                let mut text = [number.as_bytes(), b" 12345678"].concat();
                text[place] = byte;
                let (end, next) = any_token(&text, 0);
                let token = &text[..end as usize];
                let value = str::from_utf8(token).ok().and_then(|text| text.parse::<u32>().ok());
                let value =
                    value.filter(|value| (1..10_000_000).contains(value) && value.to_string().as_bytes() == token);
                let expected = value.filter(|_| b" \n\r".contains(&text[token.len()]));
                assert_eq!(short_number(&text, 0), expected.map(|value| (value, end, next)));
            }
        }
    }
}
