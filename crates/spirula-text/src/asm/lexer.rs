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

/// A token that starts with `%`, small enough to stay in registers.
#[derive(Clone, Copy)]
pub(super) struct IdToken {
    start: u32,
    end: u32,
    /// The number that follows the `%`, or zero if the lexer has not read one.
    pub number: u32,
}

impl IdToken {
    #[inline]
    pub(super) fn token(self, text: &[u8]) -> Token<'_> {
        Token { text: &text[self.start as usize..self.end as usize], start: self.start as usize }
    }
}

pub(super) struct Lexer<'a> {
    text: &'a [u8],
    /// Where the next token starts.
    position: u32,
    previous_end: u32,
    crlf_lines: OnceCell<usize>,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a [u8]) -> Self {
        Self { text, position: scan::skip_blank(text, 0), previous_end: 0, crlf_lines: OnceCell::new() }
    }

    pub(super) fn text(&self) -> &'a [u8] {
        self.text
    }

    #[inline(always)]
    fn byte(&self, at: u32) -> Option<u8> {
        self.text.get(at as usize).copied()
    }

    pub(super) fn peek(&self) -> Token<'a> {
        IdToken { start: self.position, end: scan::any_token(self.text, self.position).0, number: 0 }.token(self.text)
    }

    #[inline(always)]
    pub(super) fn take(&mut self) -> Token<'a> {
        let start = self.position;
        (self.previous_end, self.position) = match self.byte(start) {
            Some(b'%' | b'-'..) => scan::plain_token(self.text, start),
            _ => scan::any_token(self.text, start),
        };
        IdToken { start, end: self.previous_end, number: 0 }.token(self.text)
    }

    /// The next token if it is an id, and where the one after it starts.
    #[inline(always)]
    fn peek_id(&self) -> Option<(IdToken, u32)> {
        let start = self.position;
        if self.byte(start) != Some(b'%') {
            return None;
        }
        Some(match scan::short_number(self.text, start + 1) {
            Some((number, end, next)) => (IdToken { start, end, number }, next),
            None => {
                let (end, next) = scan::plain_token(self.text, start);
                (IdToken { start, end, number: 0 }, next)
            }
        })
    }

    /// Takes an id, unless it is the next instruction's result.
    #[inline(always)]
    pub(super) fn take_id(&mut self) -> Option<IdToken> {
        let (id, next) = self.peek_id().filter(|&(_, next)| self.byte(next) != Some(b'='))?;
        (self.previous_end, self.position) = (id.end, next);
        Some(id)
    }

    /// Takes an id and an `=`, if they are next.
    #[inline(always)]
    pub(super) fn take_result(&mut self) -> Option<IdToken> {
        let (id, equals) = self.peek_id()?;
        self.position = if self.text.get(equals as usize..equals as usize + 3) == Some(b"= O") {
            equals + 2
        } else {
            let (end, next) = scan::any_token(self.text, equals);
            (self.byte(equals) == Some(b'=') && end == equals + 1).then_some(next)?
        };
        Some(id)
    }

    #[inline]
    pub(super) fn at_end(&self) -> bool {
        self.position as usize == self.text.len()
    }

    /// Whether the next token is past the last operand.
    #[inline(always)]
    pub(super) fn at_boundary(&self) -> bool {
        match self.text[self.position as usize..] {
            [b'%', ..] => self.at_result(),
            [] | [b'O', b'p', b'A'..=b'Z', ..] => true,
            _ => false,
        }
    }

    fn at_result(&self) -> bool {
        self.byte(scan::plain_token(self.text, self.position).1) == Some(b'=')
    }

    /// Whether the next token starts with `%`.
    #[inline]
    pub(super) fn at_id(&self) -> bool {
        self.byte(self.position) == Some(b'%')
    }

    /// Where the token taken last ends.
    pub(super) fn previous_end(&self) -> usize {
        self.previous_end as usize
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
