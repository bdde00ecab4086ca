//! Turns a module's names into identifiers that collide with nothing.

mod reserved;
mod spelling;

use hashbrown::HashTable;
use spirula_ir::spare::renew;
use spirula_ir::{Module, Symbol, widen_hash};

use crate::bindings::lazy::ShortText;
use crate::text::Text;
#[cfg(test)]
pub(crate) use reserved::reserves;
#[allow(unused_imports, reason = "not every language has each kind of list")]
pub(crate) use reserved::{Candidate, IsReserved, Prefixes, Words, is_among};
pub(crate) use spelling::is_meaningful;
use spelling::{HEAD, Spelling};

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
    head: [u8; HEAD],
    length: u8,
    /// Whether something in scope has this name.
    taken: bool,
    /// Where what follows the head starts in `tails`.
    tail: u32,
    hash: u32,
    /// The last suffix that was added to this name.
    suffix: u32,
}

impl Entry {
    #[inline]
    fn tail<'a>(&self, tails: &'a [u8]) -> &'a [u8] {
        &tails[self.tail as usize..][..usize::from(self.length).saturating_sub(HEAD)]
    }
}

/// The identifiers in scope. Scopes nest like a stack, and no name ever hides another.
pub(crate) struct Names {
    entries: Vec<Entry>,
    tails: Vec<u8>,
    index: HashTable<u32>,
    /// (entry taken, entry that it is a variant of, that entry's suffix before).
    claims: Vec<(u32, u32, u32)>,
    scratch: Spelling,
    is_reserved: IsReserved,
}

impl Default for Names {
    fn default() -> Self {
        let (entries, tails, index, claims) = Default::default();
        Self { entries, tails, index, claims, scratch: Spelling::EMPTY, is_reserved: |_| false }
    }
}

impl Names {
    /// Forgets every name, and keeps the memory.
    pub(crate) fn renew(&mut self, is_reserved: IsReserved) {
        renew(&mut self.entries, 32);
        renew(&mut self.claims, 32);
        self.tails.clear();
        self.index.clear();
        self.index.reserve(56, |_| 0);
        self.is_reserved = is_reserved;
    }

    /// About how many words of a module its names take.
    pub(crate) fn size(&self) -> usize {
        4 * self.entries.len()
    }

    /// An unused identifier as close to `wanted` as the language allows, or else `fallback`.
    #[inline]
    pub(crate) fn claim(&mut self, wanted: &str, fallback: Name) -> Name {
        if wanted.is_empty() {
            fallback
        } else {
            self.claim_given(wanted.as_bytes(), wanted.len()).map_or(fallback, Name::Given)
        }
    }

    /// As [`claim`](Self::claim), for one of the module's strings.
    #[inline]
    pub(crate) fn claim_symbol(&mut self, module: &Module, wanted: Symbol, fallback: Name) -> Name {
        if wanted == Symbol::EMPTY {
            return fallback;
        }
        let (onward, length) = module.string_onward(wanted);
        self.claim_given(onward, length).map_or(fallback, Name::Given)
    }

    fn claim_given(&mut self, onward: &[u8], length: usize) -> Option<u32> {
        if !self.scratch.sanitize(onward, length) {
            return None;
        }
        let base = self.entry();
        let Entry { suffix: suffix_before, length, .. } = self.entries[base as usize];
        let mut chosen = base;
        while std::mem::replace(&mut self.entries[chosen as usize].taken, true) {
            let suffix = &mut self.entries[base as usize].suffix;
            *suffix += 1;
            self.scratch.truncate(length.into());
            self.scratch.push(b"_");
            self.scratch.push(itoa::Buffer::new().format(*suffix).as_bytes());
            chosen = self.entry();
        }
        self.claims.push((chosen, base, suffix_before));
        Some(chosen)
    }

    /// The start of a scope.
    pub(crate) fn mark(&self) -> usize {
        self.claims.len()
    }

    /// Frees the names claimed since `mark`. They can still be written.
    pub(crate) fn release(&mut self, mark: usize) {
        let Self { entries, claims, .. } = self;
        for &(chosen, base, suffix_before) in claims[mark..].iter().rev() {
            entries[chosen as usize].taken = false;
            entries[base as usize].suffix = suffix_before;
        }
        claims.truncate(mark);
    }

    #[inline]
    pub(crate) fn write(&self, name: Name, out: &mut Text) {
        match self.short_entry(name) {
            Some(entry) => out.put_start(&entry.head, entry.length.into()),
            None => self.write_other(name, out),
        }
    }

    #[inline]
    fn short_entry(&self, name: Name) -> Option<&Entry> {
        let Name::Given(entry) = name else { return None };
        Some(&self.entries[entry as usize]).filter(|it| usize::from(it.length) <= HEAD)
    }

    #[inline(never)]
    fn write_other(&self, name: Name, out: &mut Text) {
        match name {
            Name::Given(entry) => {
                let entry = &self.entries[entry as usize];
                out.bytes.extend_from_slice(&entry.head);
                out.bytes.extend_from_slice(entry.tail(&self.tails));
            }
            Name::Made(letter, number) => {
                out.put_start(&[b'_', letter.unwrap_or(0)], 1 + usize::from(letter.is_some()));
                out.number(number);
            }
            Name::Unassigned => debug_assert!(false, "everything is named before it is printed"),
        }
    }

    #[inline]
    pub(crate) fn short_text(&self, name: Name) -> ShortText {
        match self.short_entry(name) {
            Some(entry) => ShortText::from_buf_and_len(entry.head, entry.length.into()),
            None => self.spelling(name).into_bytes().into(),
        }
    }

    pub(crate) fn spelling(&self, name: Name) -> String {
        let mut text = Text { bytes: Vec::with_capacity(2 * HEAD), depth: 0 };
        self.write(name, &mut text);
        text.into_string()
    }

    /// The entry for the text in `scratch`.
    fn entry(&mut self) -> u32 {
        let Self { entries, tails, index, scratch, is_reserved, .. } = self;
        let hash = scratch.hash();
        let equals = |&entry: &u32| {
            let entry = &entries[entry as usize];
            entry.head == *scratch.head() && entry.tail(tails).iter().eq(scratch.tail())
        };
        let vacant = match index.entry(widen_hash(hash), equals, |&entry| widen_hash(entries[entry as usize].hash)) {
            hashbrown::hash_table::Entry::Occupied(known) => return *known.get(),
            hashbrown::hash_table::Entry::Vacant(vacant) => vacant,
        };
        let (bytes, tail) = (scratch.bytes(), tails.len() as u32);
        if bytes.len() > HEAD {
            tails.extend_from_slice(scratch.tail());
        }
        let taken = is_reserved(Candidate { bytes, hash });
        entries.push(Entry { head: *scratch.head(), length: bytes.len() as u8, taken, tail, hash, suffix: 0 });
        *vacant.insert(entries.len() as u32 - 1).get()
    }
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
        let mut names = Names::default();
        names.renew(|name| name.bytes == b"if");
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
        let mut names = Names::default();
        assert_eq!(claim(&mut names, "i"), "i");
        let mark = names.mark();
        assert_eq!([claim(&mut names, "i"), claim(&mut names, "j")], ["i_1", "j"]);
        names.release(mark);
        assert_eq!([claim(&mut names, "i"), claim(&mut names, "j")], ["i_1", "j"]);
    }

    #[test]
    fn long_names_differ_by_their_ends() {
        let mut names = Names::default();
        for length in [30, 31, 32, 33, 127] {
            let [a, b] = ["a", "b"].map(|end| "x".repeat(length) + end);
            assert_eq!([&a, &b, &a].map(|it| claim(&mut names, it)), [a.clone(), b, a + "_1"]);
        }
        assert_eq!(claim(&mut names, &"9".repeat(200)), format!("n{}", "9".repeat(128)));
    }

    #[test]
    fn nothing_passes_from_one_module_to_the_next() {
        let mut names = Names::default();
        assert_eq!(claim(&mut names, "a"), "a");
        names.renew(|_| false);
        assert_eq!(claim(&mut names, "a"), "a");
        names.renew(|it| it.bytes == b"a");
        assert_eq!(claim(&mut names, "a"), "a_1");
    }
}
