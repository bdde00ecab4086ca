//! Finds the ends of tokens and reads numbers, eight bytes at a time.
//!
//! Positions are 32 bits wide, which the limit on the text allows and which spares checks for overflow.

use super::names::Hash;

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

#[inline]
fn bytes_equal(bytes: u64, byte: u8) -> u64 {
    bytes_below(bytes ^ (ONES * u64::from(byte)), 1)
}

/// Where a token ends, and where and how the next one starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Gap {
    pub end: u32,
    pub next: u32,
    /// The byte at `next`, or a space at the end of the text. A narrower field would be copied with its padding.
    first: u32,
}

impl Gap {
    pub(super) fn new(end: u32, next: u32, first: u8) -> Self {
        Self { end, next, first: first.into() }
    }

    #[inline(always)]
    pub(super) fn first(self) -> u8 {
        self.first as u8
    }

    /// The white space and comments from `end` on. Always inlined, since a gap that a call returns goes through memory.
    #[inline(always)]
    pub(super) fn after(text: &[u8], end: u32) -> Self {
        let next = skip_blank(text, end);
        Self::new(end, next, text.get(next as usize).copied().unwrap_or(b' '))
    }

    /// As [`after`](Self::after) if white space stands at `end`, and quick for a space or a line break and an indent.
    #[inline(always)]
    fn blank(text: &[u8], end: u32) -> Option<Self> {
        /// A space for each byte that starts a token, so that one comparison tests two bytes.
        static BEFORE: [u16; 256] = {
            let (mut table, mut byte) = ([u16::MAX; 256], b' ' as usize + 1);
            while byte < 256 {
                table[byte] = if byte == b';' as usize { u16::MAX } else { b' ' as u16 };
                byte += 1;
            }
            table
        };
        let parts = |blank: u8, first: u8| BEFORE[usize::from(first)] == u16::from(blank);
        let bytes: &[u8; 18] = text.get(end as usize..end as usize + 18)?.as_array()?;
        if parts(bytes[0], bytes[1]) {
            return Some(Self::new(end, end + 1, bytes[1]));
        }
        let [b' ' | b'\n' | b'\r', indent @ .., _] = *bytes else { return None };
        let length = 1 + (u128::from_le_bytes(indent) ^ u128::from_le_bytes([b' '; 16])).trailing_zeros() / 8;
        let first = bytes[length as usize];
        Some(if parts(b' ', first) { Self::new(end, end + length, first) } else { Self::after(text, end) })
    }
}

/// Skips white space and comments.
#[inline(never)]
fn skip_blank(text: &[u8], mut at: u32) -> u32 {
    loop {
        match &text[at as usize..] {
            [b' ', ..] if window(text, at) == Some(ONES * b' ' as u64) => at += 8,
            [b' ' | b'\t' | b'\r' | b'\n', ..] => at += 1,
            comment @ [b';', ..] => at += memchr::memchr(b'\n', comment).unwrap_or(comment.len()) as u32,
            _ => return at,
        }
    }
}

/// The end of the token that goes on at `from`, outside any quotes, and the hash of its bytes from there.
#[inline(always)]
pub(super) fn plain_token(text: &[u8], from: u32, mut hash: Hash) -> (Gap, Hash) {
    let mut end = from;
    while let Some(bytes) = window(text, end) {
        // All that can end a token, but for `;`, lies below `-`.
        let marks = bytes_below(bytes, b'-') | bytes_equal(bytes, b';');
        if marks != 0 {
            let Some(gap) = Gap::blank(text, end + first_byte(marks)) else { break };
            return (gap, hash.and(bytes & (marks ^ (marks - 1)) >> 16));
        }
        (end, hash) = (end + 8, hash.and(bytes));
    }
    let (end, hash) = odd_token(text, from);
    (Gap::after(text, end), hash)
}

#[cold]
#[inline(never)]
fn odd_token(text: &[u8], from: u32) -> (u32, Hash) {
    let end = token_end(text, from);
    (end, Hash::of(&text[from as usize..end as usize]))
}

/// The value and end of up to seven digits at `start` that have no leading zero and end a token.
#[inline(always)]
pub(super) fn short_number(text: &[u8], start: u32) -> Option<(u32, Gap)> {
    let bytes = window(text, start).filter(|&bytes| matches!(bytes as u8, b'1'..=b'9'))? ^ (ONES * b'0' as u64);
    let length = first_byte((bytes.wrapping_add(ONES * 0x76) | bytes) & HIGH_BITS | 1 << 63);
    let gap = Gap::blank(text, start + length)?;
    // Neighbours join into numbers of two digits, then four, then eight.
    let pairs = ((bytes << (64 - 8 * length)).wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some(((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32, gap))
}

/// The end of a token of one byte at `start`.
#[inline(always)]
pub(super) fn single_byte(text: &[u8], start: u32) -> Option<Gap> {
    Gap::blank(text, start + 1)
}

/// The end of a string at `start` that is a whole token, and whose contents stand for themselves.
#[inline]
pub(super) fn plain_string(text: &[u8], start: u32) -> Option<Gap> {
    let mut at = start + 1;
    loop {
        let bytes = window(text, at)?;
        let marks = bytes_below(bytes, b' ') | bytes_equal(bytes, b'"') | bytes_equal(bytes, b'\\');
        at += first_byte(marks);
        if marks != 0 {
            return (text[at as usize] == b'"').then(|| Gap::blank(text, at + 1))?;
        }
    }
}

/// The end of any token.
#[inline(always)]
pub(super) fn any_token(text: &[u8], start: u32) -> Gap {
    // Punctuation is a token of its own.
    let is_punctuation = matches!(text.get(start as usize), Some(b',' | b'(' | b')'));
    Gap::after(text, if is_punctuation { start + 1 } else { token_end(text, start) })
}

/// Between quotes nothing ends a token, and a backslash hides the next byte.
fn token_end(text: &[u8], from: u32) -> u32 {
    let (mut at, mut quoted) = (from as usize, false);
    while let Some(&byte) = text.get(at) {
        match byte {
            b'"' => quoted = !quoted,
            b'\\' if quoted => at += 1,
            _ if quoted => at += memchr::memchr2(b'"', b'\\', &text[at..]).unwrap_or(text.len() - at) - 1,
            b' ' | b'\t' | b'\r' | b'\n' | b';' | b',' | b'(' | b')' => break,
            _ => {}
        }
        at += 1;
    }
    at.min(text.len()) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each start of `token` with every byte after it, and then what may follow a token.
    fn texts(token: &[u8]) -> impl Iterator<Item = Vec<u8>> {
        let tails = [&b""[..], b"         b         ", b"               b   ", b"b\n                  ", b";\nb"];
        let pairs = || (0..=255).flat_map(|first| b"a \n;\"\t".map(|second| [first, second]));
        let heads =
            (1..token.len()).flat_map(move |length| pairs().map(move |pair| [&token[..length], &pair].concat()));
        heads.flat_map(move |head| tails.map(|tail| [&head, tail].concat()))
    }

    #[test]
    fn the_quick_scan_agrees_with_the_plain_one() {
        for text in texts(b"%bcdefghijklmnopqr") {
            let gap = any_token(&text, 0);
            let expected = (gap, Hash::of(&text[1..gap.end as usize]));
            assert_eq!(plain_token(&text, 1, Hash::start()), expected, "{}", text.escape_ascii());
        }
    }

    #[test]
    fn a_plain_string_is_a_token_without_escapes() {
        let mut found = 0;
        for (text, gap) in texts(b"\"bcdefghij").filter_map(|text| plain_string(&text, 0).map(|gap| (text, gap))) {
            assert_eq!(gap, any_token(&text, 0), "{}", text.escape_ascii());
            assert!(!text[1..gap.end as usize - 1].iter().any(|byte| b"\"\\\r\0".contains(byte)));
            found += 1;
        }
        assert!(found > 1000, "{found}");
    }

    #[test]
    fn short_numbers_are_exactly_the_canonical_ones() {
        for number in ["7", "10", "4096", "1234567", "9999999", "12345678"] {
            for (place, byte) in (0..number.len()).flat_map(|place| (0..=255).map(move |byte| (place, byte))) {
                let mut text = [number.as_bytes(), b" 12345678901234567890"].concat();
                text[place] = byte;
                let gap = any_token(&text, 0);
                let token = &text[..gap.end as usize];
                let value = str::from_utf8(token).ok().and_then(|text| text.parse::<u32>().ok());
                let value =
                    value.filter(|value| (1..10_000_000).contains(value) && value.to_string().as_bytes() == token);
                let expected = value.filter(|_| b" \n\r".contains(&text[token.len()]));
                assert_eq!(short_number(&text, 0), expected.map(|value| (value, gap)));
            }
        }
    }
}
