//! Turns a module's names into identifiers that collide with nothing.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::text::Text;

/// Longer names are cut. Compilers take about a thousand characters.
const MAX_LENGTH: usize = 128;

/// How many bytes follow the last name, so that any short one can be copied in one piece.
const PADDING: usize = 32;

/// An identifier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Name {
    #[default]
    Unassigned,
    /// The entry with this index.
    Given(u32),
    /// An underscore, an optional letter, and a number. No given name has this form.
    Made(Option<u8>, u32),
}

struct Entry {
    start: u32,
    end: u32,
    hash: u32,
    /// Whether something in scope has this name.
    taken: bool,
    /// The last suffix that was added to this name.
    suffix: u32,
}

/// The identifiers in scope. Scopes nest like a stack, and no name ever hides another.
pub(crate) struct Names {
    text: Vec<u8>,
    entries: Vec<Entry>,
    index: HashTable<u32>,
    /// (entry taken, entry that it is a variant of, that entry's suffix before).
    claims: Vec<(u32, u32, u32)>,
    scratch: String,
    is_reserved: fn(&str) -> bool,
}

fn widen(hash: u32) -> u64 {
    u64::from(hash) * 0x1_0000_0001
}

impl Names {
    pub(crate) fn new(is_reserved: fn(&str) -> bool) -> Self {
        Self {
            text: Vec::with_capacity(1000),
            entries: Vec::with_capacity(48),
            index: HashTable::with_capacity(56),
            claims: Vec::with_capacity(64),
            scratch: String::with_capacity(MAX_LENGTH + 16),
            is_reserved,
        }
    }

    /// An unused identifier as close to `wanted` as the language allows, or else `fallback`.
    #[inline]
    pub(crate) fn claim(&mut self, wanted: &str, fallback: Name) -> Name {
        if wanted.is_empty() { fallback } else { self.claim_given(wanted, fallback) }
    }

    fn claim_given(&mut self, wanted: &str, fallback: Name) -> Name {
        if !sanitize(wanted, &mut self.scratch) {
            return fallback;
        }
        let base = self.entry();
        let (mut chosen, suffix_before) = (base, self.entries[base as usize].suffix);
        let length = self.scratch.len();
        while self.entries[chosen as usize].taken {
            self.entries[base as usize].suffix += 1;
            self.scratch.truncate(length);
            self.scratch.push('_');
            self.scratch.push_str(itoa::Buffer::new().format(self.entries[base as usize].suffix));
            chosen = self.entry();
        }
        self.entries[chosen as usize].taken = true;
        self.claims.push((chosen, base, suffix_before));
        Name::Given(chosen)
    }

    /// The start of a scope.
    pub(crate) fn mark(&self) -> usize {
        self.claims.len()
    }

    /// Frees the names claimed since `mark`. They can still be written.
    pub(crate) fn release(&mut self, mark: usize) {
        for (chosen, base, suffix_before) in self.claims.drain(mark..).rev() {
            self.entries[chosen as usize].taken = false;
            self.entries[base as usize].suffix = suffix_before;
        }
    }

    #[inline]
    pub(crate) fn write(&self, name: Name, out: &mut Text) {
        match name {
            Name::Given(entry) => {
                let Entry { start, end, .. } = self.entries[entry as usize];
                match (self.text[start as usize..].first_chunk::<PADDING>(), (end - start) as usize) {
                    (Some(padded), length @ ..=PADDING) => out.put_start(padded, length),
                    _ => out.bytes.extend_from_slice(&self.text[start as usize..end as usize]),
                }
            }
            Name::Made(letter, number) => {
                out.char('_');
                out.bytes.extend(letter);
                out.number(number);
            }
            Name::Unassigned => debug_assert!(false, "everything is named before it is printed"),
        }
    }

    pub(crate) fn spelling(&self, name: Name) -> String {
        let mut text = Text { bytes: Vec::with_capacity(PADDING), depth: 0 };
        self.write(name, &mut text);
        text.into_string()
    }

    /// The entry for the text in `scratch`.
    fn entry(&mut self) -> u32 {
        let Self { text, entries, index, scratch, is_reserved, .. } = self;
        let hash = FxBuildHasher.hash_one(scratch.as_bytes()) as u32;
        let equals = |&entry: &u32| {
            entries[entry as usize].hash == hash && spelling(text, &entries[entry as usize]) == scratch.as_bytes()
        };
        if let Some(&entry) = index.find(widen(hash), equals) {
            return entry;
        }
        let start = entries.last().map_or(0, |it| it.end);
        text.truncate(start as usize);
        text.extend_from_slice(scratch.as_bytes());
        text.extend_from_slice(&[0; PADDING]);
        entries.push(Entry { start, end: start + scratch.len() as u32, hash, taken: is_reserved(scratch), suffix: 0 });
        *index.insert_unique(widen(hash), entries.len() as u32 - 1, |&entry| widen(entries[entry as usize].hash)).get()
    }
}

#[inline]
fn spelling<'a>(text: &'a [u8], entry: &Entry) -> &'a [u8] {
    &text[entry.start as usize..entry.end as usize]
}

/// Whether a name is neither empty nor of the kind that tools make up, such as `_12` or `_S3`.
#[inline]
pub(crate) fn is_meaningful(name: &str) -> bool {
    let is_number = |digits: &[u8]| !digits.is_empty() && digits.iter().all(u8::is_ascii_digit);
    match name.as_bytes() {
        [] => false,
        [b'_', rest @ ..] => !is_number(rest) && !is_number(rest.get(1..).unwrap_or_default()),
        _ => true,
    }
}

static IS_ALPHANUMERIC: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < table.len() {
        table[byte] = (byte as u8).is_ascii_alphanumeric();
        byte += 1;
    }
    table
};

/// Writes the identifier nearest to `wanted`, if anything of it is left.
///
/// The result never has two underscores in a row or one at the end, so that a suffix can follow.
fn sanitize(wanted: &str, out: &mut String) -> bool {
    out.clear();
    // glslang appends a function's signature after a parenthesis.
    let (bytes, mut last) = (&wanted.as_bytes()[..wanted.len().min(MAX_LENGTH)], 0);
    // One branch for each byte, since the kinds of character alternate too freely to be guessed.
    let stays = |&&byte: &&u8| {
        IS_ALPHANUMERIC[usize::from(byte)] | (byte == b'_') & (std::mem::replace(&mut last, byte) != b'_')
    };
    let plain = bytes.iter().take_while(stays).count();
    out.push_str(&wanted[..plain]);
    for &byte in bytes[plain..].iter().take_while(|&&byte| byte != b'(') {
        if byte.is_ascii_alphanumeric() {
            out.push(byte.into());
        } else if !out.ends_with('_') {
            out.push('_');
        }
    }
    if out.ends_with('_') {
        out.pop();
    }
    match out.as_bytes() {
        _ if !is_meaningful(out) => return false,
        [b'0'..=b'9', ..] => out.insert(0, 'n'),
        [b'g', b'l', b'_', ..] | [b'G', b'L', b'_', ..] | [b'g', b'l'] | [b'G', b'L'] => out.insert(0, '_'),
        // WebGL keeps the first two prefixes, and the output's own names have the others.
        [b'w' | b'_' | b's' | b'S', ..]
            if ["webgl_", "_webgl_", "spirula_", "SPIRULA_"].iter().any(|it| out.starts_with(it)) =>
        {
            out.insert(0, 'n')
        }
        _ => {}
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    fn claim(names: &mut Names, wanted: &str) -> String {
        let mut text = Text::default();
        let name = names.claim(wanted, Name::Made(Some(b'v'), 7));
        names.write(name, &mut text);
        text.into_string()
    }

    #[test]
    fn names_become_plain_distinct_identifiers() {
        let mut names = Names::new(|name| name == "if");
        let wanted = [
            "if",
            "if_1",
            "a__b",
            "in.var.COLOR",
            "f(vf3;",
            "9lives",
            "gl_Thing",
            "*/ x",
            "é",
            "_12",
            "_m0",
            "x_",
            "x",
        ];
        let given = [
            "if_1",
            "if_1_1",
            "a_b",
            "in_var_COLOR",
            "f",
            "n9lives",
            "_gl_Thing",
            "_x",
            "_v7",
            "_v7",
            "_v7",
            "x",
            "x_1",
        ];
        assert_eq!(wanted.map(|name| claim(&mut names, name)), given);
    }

    #[test]
    fn a_closed_scope_frees_its_names() {
        let mut names = Names::new(|_| false);
        assert_eq!(claim(&mut names, "i"), "i");
        let mark = names.mark();
        assert_eq!([claim(&mut names, "i"), claim(&mut names, "j")], ["i_1", "j"]);
        names.release(mark);
        assert_eq!([claim(&mut names, "i"), claim(&mut names, "j")], ["i_1", "j"]);
    }
}
