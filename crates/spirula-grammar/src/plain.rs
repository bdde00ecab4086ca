//! Keeps text from a module plain, so that it can neither steer a terminal nor leave its quotes.

use core::fmt::{self, Write};

/// Whether a character could move the cursor, change the terminal's state or reorder the line.
pub fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Displays text with each character that could steer a terminal or reorder a line written as a Rust escape.
#[derive(Clone, Copy, Debug)]
pub struct Plain<'a>(pub &'a str);

impl fmt::Display for Plain<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|it| if is_unprintable(it) { it.escape_default().fmt(f) } else { f.write_char(it) })
    }
}

/// Displays a JSON document with the same characters escaped. Line breaks aside, they can stand only in its strings.
#[derive(Clone, Copy, Debug)]
pub struct PlainJson<'a>(pub &'a str);

impl fmt::Display for PlainJson<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut start = 0;
        for (at, found) in self.0.char_indices().filter(|&(_, it)| it != '\n' && is_unprintable(it)) {
            write!(f, "{}\\u{:04x}", &self.0[start..at], u32::from(found))?;
            start = at + found.len_utf8();
        }
        f.write_str(&self.0[start..])
    }
}

/// Displays text as a string of JSON, in printable ASCII.
#[derive(Clone, Copy, Debug)]
pub struct JsonString<'a>(pub &'a str);

impl fmt::Display for JsonString<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        self.0.encode_utf16().try_for_each(|unit| match u8::try_from(unit) {
            Ok(byte @ (b'"' | b'\\')) => write!(f, "\\{}", char::from(byte)),
            Ok(byte @ b' '..=b'~') => f.write_char(byte.into()),
            _ => write!(f, "\\u{unit:04x}"),
        })?;
        f.write_char('"')
    }
}

#[cfg(test)]
mod tests {
    extern crate alloc;

    use alloc::string::ToString;

    use super::*;

    #[test]
    fn a_name_stays_plain_text() {
        let name = "a\"\\\u{9b}é\u{200f}\n😀";
        assert_eq!(Plain(name).to_string(), r#"a"\\u{9b}é\u{200f}\n😀"#);
        assert_eq!(PlainJson(name).to_string(), "a\"\\\\u009bé\\u200f\n😀");
        assert_eq!(JsonString(name).to_string(), r#""a\"\\\u009b\u00e9\u200f\u000a\ud83d\ude00""#);
    }
}
