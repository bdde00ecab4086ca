//! Gives each `%name` its id, and remembers what later literals depend on.

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use super::Fault;
use super::lexer::{IdToken, Lexer, Token};
use super::scan::same_name;
use crate::number::{NumberType, parse_u32};
use crate::syntax::{Import, hash_name, is_unprintable};

/// An index into the symbols. Zero is no symbol.
pub(super) type Slot = u32;

#[derive(Clone, Copy, Default)]
pub(super) struct Symbol {
    pub id: u32,
    pub value_type: Slot,
    pub meaning: Meaning,
    pub import: Option<Import>,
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
    dense: Vec<Slot>,
    /// Keeps `dense` in proportion to the text.
    dense_limit: usize,
    sparse: HashMap<u32, Slot>,
    named: HashTable<(&'a [u8], Slot)>,
    hasher: DefaultHashBuilder,
    preserve: bool,
    /// The numeric ids that named ids have yet to skip, highest first.
    reserved: Vec<u32>,
    last_counted: u32,
    highest_reserved: u32,
}

impl<'a> Symbols<'a> {
    pub(super) fn new(text: &'a [u8], preserve: bool) -> Self {
        let reserved = if preserve { numeric_ids(text) } else { Vec::new() };
        let mut symbols = Vec::with_capacity(text.len() / 64 + 1);
        symbols.push(Symbol::default());
        Self {
            text,
            symbols,
            dense: Vec::new(),
            dense_limit: text.len() + 1024,
            sparse: HashMap::new(),
            named: HashTable::with_capacity((text.len() / 128).min(1024)),
            hasher: DefaultHashBuilder::default(),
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

    /// The symbol that the token names, which is new if this is its first mention.
    #[inline(always)]
    pub(super) fn resolve(&mut self, id: IdToken) -> Result<Slot, Fault> {
        if id.number == 0 {
            return self.named(id.token(self.text));
        }
        match self.dense.get(id.number as usize) {
            Some(&slot) if slot != 0 => Ok(slot),
            _ => Ok(self.numbered(id.number)),
        }
    }

    fn numbered(&mut self, number: u32) -> Slot {
        let index = number as usize;
        if index >= self.dense.len() && index < self.dense_limit {
            self.dense.resize((2 * index + 256).min(self.dense_limit), 0);
        }
        let fresh = self.symbols.len() as Slot;
        let slot = self.dense.get_mut(index).unwrap_or_else(|| self.sparse.entry(number).or_insert(0));
        if *slot != 0 {
            return *slot;
        }
        *slot = fresh;
        let id = if self.preserve { number } else { self.count() };
        self.symbols.push(Symbol { id, ..Symbol::default() });
        fresh
    }

    /// As [`resolve`](Self::resolve), for any token.
    #[inline(always)]
    pub(super) fn named(&mut self, token: Token<'a>) -> Result<Slot, Fault> {
        let [b'%', name @ ..] = token.text else { return Err(not_an_id(token)) };
        let hash = hash_name(&self.hasher, name);
        if let Some(&(_, slot)) = self.named.find(hash, |known| same_name(known.0, name)) {
            return Ok(slot);
        }
        self.add_named(token, name, hash)
    }

    #[inline(never)]
    fn add_named(&mut self, token: Token<'a>, name: &'a [u8], hash: u64) -> Result<Slot, Fault> {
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
        let (slot, id) = (self.symbols.len() as Slot, self.count());
        self.symbols.push(Symbol { id, ..Symbol::default() });
        self.named.insert_unique(hash, (name, slot), |known| hash_name(&self.hasher, known.0));
        Ok(slot)
    }

    /// The next id that is not reserved. The limit on the text's size keeps it from overflowing.
    #[inline]
    fn count(&mut self) -> u32 {
        self.last_counted += 1;
        while self.reserved.pop_if(|id| *id == self.last_counted).is_some() {
            self.last_counted += 1;
        }
        self.last_counted
    }
}

#[cold]
pub(super) fn not_an_id(token: Token<'_>) -> Fault {
    token.expected("an id such as `%name`")
}

fn is_id_name(name: &[u8]) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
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
