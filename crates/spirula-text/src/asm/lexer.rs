//! Splits text into tokens. Line breaks mean nothing: an instruction ends where the next one starts.

use std::cell::OnceCell;

use super::Fault;
use crate::syntax::printable;

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    /// Empty only at the end of the text.
    pub text: &'a [u8],
    pub start: usize,
}

impl Token<'_> {
    pub(super) fn end(self) -> usize {
        self.start + self.text.len()
    }

    /// For a message.
    pub(super) fn quoted(self) -> String {
        if self.text.is_empty() { "the end of the text".into() } else { format!("`{}`", printable(self.text, 60)) }
    }

    #[cold]
    pub(super) fn fault(self, message: impl Into<String>) -> Fault {
        Fault::new(self.start..self.end(), message.into())
    }

    #[cold]
    pub(super) fn expected(self, what: &str) -> Fault {
        self.fault(format!("expected {what}, found {}", self.quoted()))
    }

    #[inline]
    pub(super) fn is_opcode(self) -> bool {
        matches!(self.text, [b'O', b'p', b'A'..=b'Z', ..])
    }
}

pub(super) struct Lexer<'a> {
    text: &'a [u8],
    current: Token<'a>,
    /// Where the token after the current one starts.
    following: usize,
    previous_end: usize,
    crlf_lines: OnceCell<usize>,
}

/// The bytes that end a token, or may not.
static SPECIAL: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = matches!(byte as u8, b' ' | b'\t' | b'\r' | b'\n' | b';' | b',' | b'(' | b')' | b'"');
        byte += 1;
    }
    table
};

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a [u8]) -> Self {
        let (current, following) = (Token { text: &[], start: 0 }, skip_blank(text, 0));
        let mut lexer = Self { text, current, following, previous_end: 0, crlf_lines: OnceCell::new() };
        lexer.take();
        lexer
    }

    #[inline]
    pub(super) fn peek(&self) -> Token<'a> {
        self.current
    }

    #[inline]
    pub(super) fn take(&mut self) -> Token<'a> {
        let start = self.following;
        let end = token_end(self.text, start);
        self.following = skip_blank(self.text, end);
        self.previous_end = self.current.end();
        std::mem::replace(&mut self.current, Token { text: &self.text[start..end], start })
    }

    #[inline]
    pub(super) fn at_end(&self) -> bool {
        self.current.text.is_empty()
    }

    /// Whether the current token is past the last operand.
    #[inline]
    pub(super) fn at_boundary(&self) -> bool {
        match self.current.text {
            [b'%', ..] => self.text.get(self.following) == Some(&b'='),
            [] => true,
            _ => self.current.is_opcode(),
        }
    }

    /// Where the token taken last ends.
    pub(super) fn previous_end(&self) -> usize {
        self.previous_end
    }

    /// Puts the contents of a string token into `out`.
    pub(super) fn unquote(&self, token: Token<'_>, out: &mut Vec<u8>) -> Result<(), Fault> {
        let mut rest = match token.text {
            [b'"', contents @ .., b'"'] => contents,
            [b'"', ..] => return Err(token.fault("this string does not end with a quote")),
            _ => return Err(token.expected("a string in double quotes")),
        };
        out.clear();
        let mut fold = None;
        while let Some(special) = memchr::memchr3(b'\\', b'\r', 0, rest) {
            out.extend_from_slice(&rest[..special]);
            rest = match &rest[special..] {
                [0, ..] | [b'\\', 0, ..] => return Err(token.fault("a string cannot hold a NUL")),
                [b'\\'] => return Err(token.fault("this string does not end with a quote")),
                [b'\r', b'\n', rest @ ..] if *fold.get_or_insert_with(|| self.has_crlf_lines(token)) => {
                    out.push(b'\n');
                    rest
                }
                [b'\\', byte, rest @ ..] | [byte, rest @ ..] => {
                    out.push(*byte);
                    rest
                }
                [] => &[],
            };
        }
        out.extend_from_slice(rest);
        Ok(())
    }

    /// Whether the text was saved with CRLF, so that a CRLF in this string stands for LF.
    fn has_crlf_lines(&self, string: Token<'_>) -> bool {
        let lines = self.crlf_lines.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text);
            if breaks.clone().all(|at| self.text[..at].ends_with(b"\r")) { breaks.count() } else { 0 }
        });
        *lines > memchr::memchr_iter(b'\n', string.text).count()
    }
}

#[inline]
fn token_end(text: &[u8], start: usize) -> usize {
    let mut at = start;
    while text.get(at).is_some_and(|&byte| !SPECIAL[usize::from(byte)]) {
        at += 1;
    }
    match text.get(at) {
        Some(b'"') => quoted_token_end(text, at),
        // Punctuation is a token of its own.
        Some(_) if at == start => at + 1,
        _ => at,
    }
}

/// Between quotes nothing ends a token, and a backslash hides the next byte.
fn quoted_token_end(text: &[u8], mut at: usize) -> usize {
    let mut quoted = false;
    while let Some(&byte) = text.get(at) {
        match byte {
            b'"' => quoted = !quoted,
            b'\\' => at += 1,
            _ if quoted => at += memchr::memchr2(b'"', b'\\', &text[at..]).unwrap_or(text.len() - at) - 1,
            _ if SPECIAL[usize::from(byte)] => break,
            _ => {}
        }
        at += 1;
    }
    at.min(text.len())
}

/// Skips white space and comments.
#[inline]
fn skip_blank(text: &[u8], mut at: usize) -> usize {
    loop {
        match text.get(at) {
            Some(b' ' | b'\t' | b'\r' | b'\n') => at += 1,
            Some(b';') => at += memchr::memchr(b'\n', &text[at..]).unwrap_or(text.len() - at),
            _ => return at,
        }
    }
}
