//! Splits text into tokens. Line breaks mean nothing: an instruction ends where the next one starts.

use std::cell::OnceCell;

use super::Fault;
use super::names::Hash;
use super::scan::{self, Gap};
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
    pub start: u32,
    pub end: u32,
    pub key: Key,
}

/// What the lexer has made of the bytes after a `%`.
#[derive(Clone, Copy)]
pub(super) enum Key {
    Number(u32),
    Name(Hash),
}

impl IdToken {
    #[inline]
    pub(super) fn token(self, text: &[u8]) -> Token<'_> {
        token(text, self.start, self.end)
    }
}

#[inline]
fn token(text: &[u8], start: u32, end: u32) -> Token<'_> {
    Token { text: &text[start as usize..end as usize], start: start as usize }
}

pub(super) struct Lexer<'a> {
    text: &'a [u8],
    /// Between the token taken last and the next.
    gap: Gap,
    seed: Hash,
    crlf_lines: OnceCell<usize>,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a [u8]) -> Self {
        Self { text, gap: Gap::after(text, 0), seed: Hash::start(), crlf_lines: OnceCell::new() }
    }

    /// Where the next token starts.
    pub(super) fn position(&self) -> u32 {
        self.gap.next
    }

    /// For a message, the token that starts here.
    #[cold]
    pub(super) fn token_at(&self, start: u32) -> Token<'a> {
        token(self.text, start, scan::any_token(self.text, start).end)
    }

    pub(super) fn peek(&self) -> Token<'a> {
        self.token_at(self.gap.next)
    }

    pub(super) fn take(&mut self) -> Token<'a> {
        self.take_name().0
    }

    /// Takes a token that may be a name in the grammar.
    #[inline(always)]
    pub(super) fn take_name(&mut self) -> (Token<'a>, Hash) {
        let (start, hash) = (self.gap.next, self.seed);
        // No name starts with a lower byte, so any hash will do for such a token.
        let (gap, hash) = match self.gap.first() {
            b'-'.. => scan::plain_token(self.text, start, hash),
            _ => (scan::any_token(self.text, start), hash),
        };
        self.gap = gap;
        (token(self.text, start, gap.end), hash)
    }

    /// Takes a number of one digit, as most literals are.
    #[inline(always)]
    pub(super) fn take_digit(&mut self) -> Option<u32> {
        let digit = char::from(self.gap.first()).to_digit(10)?;
        self.gap = scan::single_byte(self.text, self.gap.next)?;
        Some(digit)
    }

    /// Takes a string, if the next token is one whose contents stand for themselves, and gives those.
    #[inline]
    pub(super) fn take_plain_string(&mut self) -> Option<&'a [u8]> {
        let start = (self.gap.first() == b'"').then_some(self.gap.next)?;
        self.gap = scan::plain_string(self.text, start)?;
        Some(token(self.text, start + 1, self.gap.end - 1).text)
    }

    /// The next token if it is an id, and the gap after it.
    #[inline(always)]
    fn peek_id(&self) -> Option<(IdToken, Gap)> {
        let start = self.at_id().then_some(self.gap.next)?;
        let (gap, key) = match scan::short_number(self.text, start + 1) {
            Some((number, gap)) => (gap, Key::Number(number)),
            None => {
                let (gap, hash) = scan::plain_token(self.text, start + 1, self.seed);
                (gap, Key::Name(hash))
            }
        };
        Some((IdToken { start, end: gap.end, key }, gap))
    }

    /// Takes an id, unless it is the next instruction's result.
    #[inline(always)]
    pub(super) fn take_id(&mut self) -> Option<IdToken> {
        let (id, gap) = self.peek_id().filter(|(_, gap)| gap.first() != b'=')?;
        self.gap = gap;
        Some(id)
    }

    /// Takes an id and an `=`, if they are next.
    #[inline(always)]
    pub(super) fn take_result(&mut self) -> Option<IdToken> {
        let (id, gap) = self.peek_id()?;
        let (equals, first) = (gap.next, gap.first());
        self.gap = if self.text.get(equals as usize..equals as usize + 3) == Some(b"= O") {
            Gap::new(equals + 1, equals + 2, b'O')
        } else {
            Some(scan::any_token(self.text, equals)).filter(|gap| first == b'=' && gap.end == equals + 1)?
        };
        Some(id)
    }

    #[inline]
    pub(super) fn at_end(&self) -> bool {
        self.gap.first() == b' '
    }

    /// Whether the next token is past the last operand.
    #[inline(always)]
    pub(super) fn at_boundary(&self) -> bool {
        match self.gap.first() {
            b'%' => self.at_result(),
            b'O' => matches!(self.text[self.gap.next as usize..], [_, b'p', b'A'..=b'Z', ..]),
            _ => self.at_end(),
        }
    }

    fn at_result(&self) -> bool {
        scan::plain_token(self.text, self.gap.next + 1, self.seed).0.first() == b'='
    }

    /// Whether the next token starts with `%`.
    #[inline]
    pub(super) fn at_id(&self) -> bool {
        self.gap.first() == b'%'
    }

    /// Where the token taken last ends.
    pub(super) fn previous_end(&self) -> usize {
        self.gap.end as usize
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
