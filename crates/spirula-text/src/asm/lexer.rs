//! Splits text into tokens. Line breaks mean nothing: an instruction ends where the next one starts.

use std::cell::OnceCell;

use super::{Fault, scan};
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
    /// Where the next token starts.
    position: usize,
    previous_end: usize,
    crlf_lines: OnceCell<usize>,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a [u8]) -> Self {
        Self { text, position: scan::skip_blank(text, 0), previous_end: 0, crlf_lines: OnceCell::new() }
    }

    pub(super) fn peek(&self) -> Token<'a> {
        Token { text: &self.text[self.position..scan::any_token(self.text, self.position).0], start: self.position }
    }

    #[inline(always)]
    pub(super) fn take(&mut self) -> Token<'a> {
        self.advance(match self.text.get(self.position) {
            Some(b'%' | b'-'..) => scan::plain_token(self.text, self.position),
            _ => scan::any_token(self.text, self.position),
        })
    }

    /// Takes an id, unless it is the next instruction's result.
    #[inline(always)]
    pub(super) fn take_id(&mut self) -> Option<Token<'a>> {
        if self.text.get(self.position) != Some(&b'%') {
            return None;
        }
        let (end, next) = scan::plain_token(self.text, self.position);
        (self.text.get(next) != Some(&b'=')).then(|| self.advance((end, next)))
    }

    /// Takes an `=`, if that is next.
    #[inline]
    pub(super) fn take_equals(&mut self) -> bool {
        if let [b'=', b' ', b'O', ..] = self.text[self.position..] {
            self.position += 2;
            return true;
        }
        let found = self.peek().text == b"=";
        if found {
            self.advance(scan::any_token(self.text, self.position));
        }
        found
    }

    #[inline(always)]
    fn advance(&mut self, (end, next): (usize, usize)) -> Token<'a> {
        let start = std::mem::replace(&mut self.position, next);
        self.previous_end = end;
        Token { text: &self.text[start..end], start }
    }

    #[inline]
    pub(super) fn at_end(&self) -> bool {
        self.position == self.text.len()
    }

    /// Whether the next token is past the last operand.
    #[inline]
    pub(super) fn at_boundary(&self) -> bool {
        match self.text[self.position..] {
            [b'%', ..] => self.text.get(scan::plain_token(self.text, self.position).1) == Some(&b'='),
            [] | [b'O', b'p', b'A'..=b'Z', ..] => true,
            _ => false,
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
