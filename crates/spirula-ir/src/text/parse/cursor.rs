//! Moving over tokens, and saying what was expected instead.

use spirula_grammar::{Entry, OperandKind, nearest};

use super::Parser;
use super::lexer::{Kind, Token, shown};
use crate::{Error, Symbol};

impl<'a> Parser<'a> {
    /// Takes the current token. A line goes on after one that cannot end it.
    pub(super) fn bump(&mut self) -> Token<'a> {
        let token = self.token;
        self.token = self.after(token);
        if matches!(token.text, "," | "(" | "[" | "|" | "=") {
            self.skip_lines();
        }
        token
    }

    pub(super) fn after(&self, token: Token<'a>) -> Token<'a> {
        Token::at(self.source, token.end())
    }

    pub(super) fn skip_lines(&mut self) {
        while self.token.kind == Kind::Newline {
            self.token = self.after(self.token);
        }
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        let found = self.token.text == text;
        if found {
            self.bump();
        }
        found
    }

    /// Takes `text` even if it starts a later line.
    pub(super) fn eat_after_lines(&mut self, text: &str) -> Option<Token<'a>> {
        let start = self.token;
        self.skip_lines();
        if self.token.text == text {
            return Some(self.bump());
        }
        self.token = start;
        None
    }

    pub(super) fn expect(&mut self, text: &str) -> Result<(), Error> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub(super) fn close(&mut self, bracket: &str) -> Result<(), Error> {
        self.eat_after_lines(bracket).map(drop).ok_or_else(|| self.expected(&format!("`{bracket}`")))
    }

    pub(super) fn expected(&self, what: &str) -> Error {
        self.token.error(format!("expected {what}, found {}", self.token.shown()))
    }

    /// As [`expected`](Self::expected), with the nearest of `names` as help.
    pub(super) fn expected_among<'n>(&self, what: &str, names: impl IntoIterator<Item = &'n str>) -> Error {
        suggest(self.expected(what), self.token.text, names)
    }

    /// Checks that a statement stops here.
    pub(super) fn end_of_statement(&self) -> Result<(), Error> {
        let stops = matches!(self.token.kind, Kind::Newline | Kind::End) || self.token.text == "}";
        if stops { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    /// Whether there is no operand here.
    pub(super) fn is_at_stop(&self) -> bool {
        matches!(self.token.kind, Kind::Newline | Kind::End)
            || matches!(self.token.text, "}" | ")" | ">" | "[" | "]" | "if" | "unless")
    }

    /// Items with commas between them, up to and including `bracket`.
    pub(super) fn list(
        &mut self,
        bracket: &str,
        mut item: impl FnMut(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        while !self.eat(bracket) {
            item(self)?;
            if !self.eat(",") {
                return self.close(bracket);
            }
        }
        Ok(())
    }

    pub(super) fn parenthesized<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        self.expect("(")?;
        let value = inner(self)?;
        self.close(")")?;
        Ok(value)
    }

    /// Moves to the next line break, closing bracket or, if asked, comma that lies in no further bracket.
    pub(super) fn skip(&mut self, stop_at_comma: bool, mut visit: impl FnMut(&Self, Token<'a>)) {
        let mut depth = 0usize;
        loop {
            match (self.token.kind, self.token.text, depth) {
                (Kind::End, ..) | (Kind::Newline, _, 0) | (_, ")" | "]" | "}" | ">", 0) => return,
                (_, "," | "[", 0) if stop_at_comma => return,
                (_, "(" | "[" | "{" | "<", _) => depth += 1,
                (_, ")" | "]" | "}" | ">", _) => depth -= 1,
                _ => {}
            }
            let token = self.bump();
            visit(self, token);
        }
    }

    /// One word, in decimal or hexadecimal.
    pub(super) fn word(&mut self) -> Result<u32, Error> {
        let number = super::values::unsigned(self.token.text).and_then(|number| number.try_into().ok());
        let number = number.ok_or_else(|| self.expected("a number from 0 to 4294967295"))?;
        self.bump();
        Ok(number)
    }

    /// A name that the grammar has for this kind, or its number.
    pub(super) fn enumerant(&mut self, kind: OperandKind) -> Result<&'static Entry, Error> {
        let (table, text) = (kind.table(), self.token.text);
        let by_number = || table.by_value(super::values::unsigned(text)?.try_into().ok()?);
        let entry = table.by_name(text).or_else(by_number);
        let entry = entry.ok_or_else(|| self.expected_among(&format!("a name of {}", kind.name()), names(kind)))?;
        self.bump();
        Ok(entry)
    }

    /// As [`enumerant`](Self::enumerant), where a number from a newer grammar does no harm.
    pub(super) fn open_enumerant(&mut self, kind: OperandKind) -> Result<u32, Error> {
        self.word().or_else(|_| self.enumerant(kind).map(Entry::value))
    }

    pub(super) fn label(&mut self, sigil: char) -> Result<Token<'a>, Error> {
        if self.token.is_label(sigil) { Ok(self.bump()) } else { Err(self.expected(&format!("a `{sigil}name`"))) }
    }

    /// The name that a label gives to what it declares.
    pub(super) fn name_of(&mut self, label: Token<'a>) -> Result<Symbol, Error> {
        let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let text = &label.text[1..];
        if text.starts_with('"') {
            let (name, suffix) = label.unquote()?;
            if suffix.is_empty() || suffix.strip_prefix('.').is_some_and(is_number) {
                return Ok(self.store_string(name));
            }
        } else if is_number(text) {
            return Ok(Symbol::EMPTY);
        } else {
            let name = text.rsplit_once('.').filter(|(_, suffix)| is_number(suffix)).map_or(text, |(name, _)| name);
            if crate::text::is_plain_name(name) {
                return Ok(self.module.add_string(name));
            }
        }
        Err(label
            .error(format!("{} is not a name", label.shown()))
            .with_help("put an odd name in quotes, as in `%\"2nd\"`"))
    }

    /// A string, or the label of a declared one.
    pub(super) fn string(&mut self) -> Result<Symbol, Error> {
        if self.token.kind == Kind::String {
            let (text, _) = self.bump().unquote()?;
            return Ok(self.store_string(text));
        }
        let Some(&crate::Operand::String(symbol)) = self.labels.get(self.token.text) else {
            return Err(self.expected("a string"));
        };
        self.bump();
        Ok(symbol)
    }

    /// Equal strings share a symbol, so that they lower to one `OpString`.
    pub(super) fn store_string(&mut self, text: String) -> Symbol {
        *self.strings.entry(text).or_insert_with_key(|text| self.module.add_string(text))
    }
}

pub(super) fn names(kind: OperandKind) -> impl Iterator<Item = &'static str> {
    kind.table().names().map(|(name, _)| name)
}

pub(super) fn suggest<'n>(error: Error, typed: &str, names: impl IntoIterator<Item = &'n str>) -> Error {
    match nearest(typed, names) {
        Some(name) => error.with_help(format!("did you mean `{}`?", shown(name))),
        None => error,
    }
}
