//! Gives each `%name` its id, and remembers what later literals depend on.

use hashbrown::HashMap;
use spirula_grammar::plain::is_unprintable;

use super::Fault;
use super::lexer::{IdToken, Key, Lexer, Token};
use super::names::{Hash, Names};
use crate::number::{NumberType, parse_u32};
use crate::syntax::Import;

/// An index into the symbols. Zero is no symbol.
pub(super) type Slot = u32;

#[derive(Clone, Copy, Default)]
pub(super) struct Symbol {
    pub value_type: Slot,
    pub meaning: Meaning,
    pub import: Option<Import>,
}

/// What a name stands for.
#[derive(Clone, Copy, Default)]
pub(super) struct Id {
    pub slot: Slot,
    pub number: u32,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Meaning {
    #[default]
    None,
    Type,
    Number(NumberType),
}

pub(super) struct Symbols<'a> {
    text: &'a [u8],
    symbols: Vec<Symbol>,
    /// By the number in a name such as `%12`, which most names are.
    dense: Vec<Id>,
    /// Keeps `dense` in proportion to the text.
    dense_limit: usize,
    sparse: HashMap<u32, Id>,
    named: Names<'a, Id>,
    preserve: bool,
    /// The numeric ids that named ids have yet to skip, highest first.
    reserved: Vec<u32>,
    last_counted: u32,
    highest_reserved: u32,
}

impl<'a> Symbols<'a> {
    pub(super) fn new(text: &'a [u8], expected: usize, preserve: bool) -> Self {
        let reserved = if preserve { numeric_ids(text) } else { Vec::new() };
        let mut symbols = Vec::with_capacity(expected + 1);
        symbols.push(Symbol::default());
        Self {
            text,
            symbols,
            dense: Vec::new(),
            dense_limit: text.len() + 1024,
            sparse: HashMap::new(),
            named: Names::with_capacity(expected),
            preserve,
            highest_reserved: reserved.first().copied().unwrap_or(0),
            reserved,
            last_counted: 0,
        }
    }

    pub(super) fn bound(&self) -> u32 {
        self.last_counted.max(self.highest_reserved) + 1
    }

    #[inline]
    pub(super) fn get(&self, slot: Slot) -> &Symbol {
        &self.symbols[slot as usize]
    }

    #[inline]
    pub(super) fn get_mut(&mut self, slot: Slot) -> &mut Symbol {
        &mut self.symbols[slot as usize]
    }

    /// What the token names, which is new if this is its first mention.
    #[inline(always)]
    pub(super) fn resolve(&mut self, token: IdToken) -> Result<Id, Fault> {
        match token.key {
            Key::Number(number) => match self.dense.get(number as usize) {
                Some(&id) if id.slot != 0 => Ok(id),
                Some(_) => Ok(self.add_dense(number)),
                None => Ok(self.numbered(number)),
            },
            Key::Name(hash) => match self.named.get(&self.text[token.start as usize + 1..token.end as usize], hash) {
                Some(&id) => Ok(id),
                None => self.add_named(token.token(self.text), hash),
            },
        }
    }

    fn numbered(&mut self, number: u32) -> Id {
        let index = number as usize;
        if index >= self.dense.len() && index < self.dense_limit {
            let length = (2 * index).max(self.symbols.capacity() + 16);
            self.dense.resize(length.min(self.dense_limit), Id::default());
        }
        match self.dense.get(index).or_else(|| self.sparse.get(&number)) {
            Some(&id) if id.slot != 0 => id,
            Some(_) => self.add_dense(number),
            None => {
                let id = self.add_numbered(number);
                self.sparse.insert(number, id);
                id
            }
        }
    }

    #[inline(always)]
    fn add_dense(&mut self, number: u32) -> Id {
        let id = self.add_numbered(number);
        self.dense[number as usize] = id;
        id
    }

    #[inline(always)]
    fn add_numbered(&mut self, number: u32) -> Id {
        if self.preserve { self.add(number) } else { self.add_counted() }
    }

    /// As [`resolve`](Self::resolve), for any token.
    pub(super) fn resolve_any(&mut self, token: Token<'a>) -> Result<Id, Fault> {
        let [b'%', name @ ..] = token.text else { return Err(not_an_id(token)) };
        self.resolve(IdToken { start: token.start as u32, end: token.end() as u32, key: Key::Name(Hash::of(name)) })
    }

    #[inline(never)]
    fn add_named(&mut self, token: Token<'a>, hash: Hash) -> Result<Id, Fault> {
        let name = &token.text[1..];
        if !is_id_name(name) {
            let fault = token.fault(format!("{} is not an id", token.quoted()));
            return Err(fault.help("write letters, digits and `_` after the `%`"));
        }
        // The lexer reads most plain numbers, but not all.
        if (name[0].is_ascii_digit() && self.preserve || matches!(name[0], b'1'..=b'9') && name.len() < 8)
            && let Ok(number) = parse_u32(name)
        {
            let too_high = || token.fault("this id leaves no room for the module's bound");
            return (number != u32::MAX).then(|| self.numbered(number)).ok_or_else(too_high);
        }
        let id = self.add_counted();
        self.named.insert(name, hash, id);
        Ok(id)
    }

    #[inline(always)]
    fn add(&mut self, number: u32) -> Id {
        self.symbols.push(Symbol::default());
        Id { slot: self.symbols.len() as Slot - 1, number }
    }

    /// Adds the next id that is not reserved. The limit on the text's size keeps it from overflowing.
    #[inline(always)]
    fn add_counted(&mut self) -> Id {
        self.last_counted += 1;
        while self.reserved.pop_if(|id| *id == self.last_counted).is_some() {
            self.last_counted += 1;
        }
        self.add(self.last_counted)
    }
}

#[cold]
pub(super) fn not_an_id(token: Token<'_>) -> Fault {
    token.expected("an id such as `%name`")
}

fn is_id_name(name: &[u8]) -> bool {
    static IS_PLAIN: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0_u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    let is_plain = |byte: u8| IS_PLAIN[usize::from(byte)];
    let is_unseen =
        |c: char| c.is_whitespace() || matches!(c, '\u{ad}' | '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}');
    let allowed = |c: char| if c.is_ascii() { is_plain(c as u8) } else { !is_unseen(c) && !is_unprintable(c) };
    !name.is_empty()
        && (name.iter().all(|&byte| is_plain(byte)) || str::from_utf8(name).is_ok_and(|name| name.chars().all(allowed)))
}

fn numeric_ids(text: &[u8]) -> Vec<u32> {
    let mut lexer = Lexer::new(text);
    let tokens = std::iter::from_fn(|| (!lexer.at_end()).then(|| lexer.take().text));
    let mut ids: Vec<u32> = tokens.filter_map(|token| parse_u32(token.strip_prefix(b"%")?).ok()).collect();
    ids.retain(|&id| id != 0);
    ids.sort_unstable_by(|a, b| b.cmp(a));
    ids.dedup();
    ids
}
