//! Tokens. The lexer has no state but a position, so the parser can come back to any token.

use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword, a name from the grammar, or a number.
    Word,
    /// `%`, `@` or `$`, and a name.
    Label,
    String,
    /// A string or a label whose closing quote is missing.
    Unclosed,
    /// `->`, or any other character.
    Symbol,
    Newline,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub(super) kind: Kind,
    pub(super) text: &'a str,
    /// The byte offset, which stands where a lifted module has a word offset.
    pub(super) offset: u32,
}

impl<'a> Token<'a> {
    /// The first token at or after `offset`.
    pub(super) fn at(source: &'a str, offset: usize) -> Self {
        let mut rest = source.get(offset..).unwrap_or_default().trim_start_matches([' ', '\t']);
        if rest.starts_with("//") {
            rest = &rest[rest.find(['\n', '\r']).unwrap_or(rest.len())..];
        }
        let bytes = rest.as_bytes();
        let (kind, length) = match bytes {
            [] => (Kind::End, 0),
            [b'\r', b'\n', ..] => (Kind::Newline, 2),
            [b'\n' | b'\r', ..] => (Kind::Newline, 1),
            [b'-', b'>', ..] => (Kind::Symbol, 2),
            [b'"', ..] => quoted(bytes, 1).map_or_else(|end| (Kind::Unclosed, end), |end| (Kind::String, end)),
            [b'%' | b'@' | b'$', b'"', ..] => {
                quoted(bytes, 2).map_or_else(|end| (Kind::Unclosed, end), |end| (Kind::Label, word(bytes, end)))
            }
            [b'%' | b'@' | b'$', next, ..] if is_in_word(*next) => (Kind::Label, word(bytes, 1)),
            [b'-' | b'0'..=b'9', ..] => (Kind::Word, number(bytes)),
            [first, ..] if is_in_word(*first) => (Kind::Word, word(bytes, 1)),
            _ => (Kind::Symbol, rest.ceil_char_boundary(1)),
        };
        Self { kind, text: &rest[..length], offset: (source.len() - rest.len()) as u32 }
    }

    pub(super) fn end(self) -> usize {
        self.offset as usize + self.text.len()
    }

    pub(super) fn is_label(self, sigil: char) -> bool {
        self.kind == Kind::Label && self.text.starts_with(sigil)
    }

    pub(super) fn error(self, message: impl Into<String>) -> Error {
        Error::invalid(message).at(self.offset)
    }

    /// The token for a message: short, and harmless to a terminal.
    pub(super) fn shown(self) -> String {
        match self.kind {
            Kind::Newline => "the end of the line".into(),
            Kind::End => "the end of the text".into(),
            Kind::Unclosed => "a string with no closing quote".into(),
            _ => format!("`{}`", shown(self.text)),
        }
    }

    /// The contents of a string, or of the quotes in a label, and what follows them.
    pub(super) fn unquote(self) -> Result<(String, &'a str), Error> {
        let mut rest = self.text.split_once('"').map_or("", |(_, rest)| rest);
        let mut text = String::new();
        while let Some(stop) = rest.find(['"', '\\', '\0']) {
            text.push_str(&rest[..stop]);
            let here = (self.end() - rest.len() + stop) as u32;
            let (character, length) = match &rest.as_bytes()[stop..] {
                [b'"', ..] => return Ok((text, &rest[stop + 1..])),
                [0, ..] => (Some('\0'), 1),
                _ => escape(&rest[stop..]),
            };
            match character {
                Some('\0') => return Err(Error::invalid("a string in a shader cannot hold NUL").at(here)),
                Some(character) => text.push(character),
                None => {
                    let error = Error::invalid("unknown escape").at(here);
                    return Err(error.with_help(r#"the escapes are \\ \" \n \r \t and \u{hex digits}"#));
                }
            }
            rest = &rest[stop + length..];
        }
        Err(self.error("a string has no closing quote"))
    }
}

pub(super) fn shown(text: &str) -> String {
    let mut shown = String::new();
    for character in text.chars().take(60) {
        if matches!(character, '"' | '\'' | '\\') {
            shown.push(character);
        } else {
            shown.extend(character.escape_debug());
        }
    }
    shown
}

/// The character that the escape at the start of `text` stands for, and its length.
fn escape(text: &str) -> (Option<char>, usize) {
    match text.as_bytes()[1..] {
        [character @ (b'\\' | b'"'), ..] => (Some(character.into()), 2),
        [b'n', ..] => (Some('\n'), 2),
        [b'r', ..] => (Some('\r'), 2),
        [b't', ..] => (Some('\t'), 2),
        [b'0', ..] => (Some('\0'), 2),
        [b'u', b'{', ..] => text[3..].split_once('}').map_or((None, 0), |(digits, _)| {
            (u32::from_str_radix(digits, 16).ok().and_then(char::from_u32), digits.len() + 4)
        }),
        _ => (None, 0),
    }
}

/// No word holds anything but ASCII. Taking the rest in makes the message name the whole word.
fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | 0x80..)
}

fn word(bytes: &[u8], start: usize) -> usize {
    start + bytes[start..].iter().take_while(|&&byte| is_in_word(byte)).count()
}

fn number(bytes: &[u8]) -> usize {
    let end = word(bytes, 1);
    if matches!(bytes[end - 1..], [b'e' | b'E', b'+' | b'-', ..]) { word(bytes, end + 1) } else { end }
}

/// The length up to the closing quote, or else to the end of the line.
fn quoted(bytes: &[u8], mut index: usize) -> Result<usize, usize> {
    loop {
        match bytes[index..] {
            [] | [b'\n' | b'\r', ..] => return Err(index),
            [b'"', ..] => return Ok(index + 1),
            [b'\\', b'"' | b'\\', ..] => index += 2,
            _ => index += 1,
        }
    }
}
