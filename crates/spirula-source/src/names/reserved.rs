//! Lists of the names that a language keeps, which tell most others apart at a glance.

use super::spelling::{HEAD, hash};

/// An identifier that a module would like to use.
#[derive(Clone, Copy)]
pub(crate) struct Candidate<'a> {
    pub(crate) bytes: &'a [u8],
    pub(super) hash: u32,
}

/// Whether the language keeps an identifier for itself.
pub(crate) type IsReserved = fn(Candidate<'_>) -> bool;

/// A set of whole words, made at compile time.
///
/// It holds only their hashes. The one name in millions that shares a word's gets a needless suffix.
pub(crate) struct Words {
    /// A bit for each hash.
    filter: [u64; 128],
    /// Each hash with its lowest bit set, in the first free slot from the one that it selects.
    slots: [u32; 1024],
    count: usize,
}

impl Words {
    /// Of lists that have spaces between their words.
    pub(crate) const fn new(mut lists: &[&str]) -> Self {
        let mut words = Self { filter: [0; _], slots: [0; _], count: 0 };
        while let [list, rest @ ..] = lists {
            words.add(list);
            lists = rest;
        }
        words
    }

    pub(crate) const fn add(&mut self, list: &str) {
        let mut rest = list.as_bytes().trim_ascii_start();
        while !rest.is_empty() {
            let (mut head, mut length) = ([0; HEAD], 0);
            while length < rest.len() && !rest[length].is_ascii_whitespace() {
                if length < HEAD {
                    head[length] = rest[length];
                }
                length += 1;
            }
            let (word, after) = rest.split_at(length);
            let hash = hash(&head, word.split_at(if length < HEAD { length } else { HEAD }).1);
            self.filter[hash as usize / 64 % self.filter.len()] |= 1 << (hash % 64);
            self.slots[self.slot(hash)] = hash | 1;
            self.count += 1;
            assert!(self.count < self.slots.len(), "a search needs a free slot to end at");
            rest = after.trim_ascii_start();
        }
    }

    #[inline]
    pub(crate) fn contains(&self, Candidate { hash, .. }: Candidate<'_>) -> bool {
        self.filter[hash as usize / 64 % self.filter.len()] >> (hash % 64) & 1 != 0 && self.slots[self.slot(hash)] != 0
    }

    const fn slot(&self, hash: u32) -> usize {
        let mut slot = (hash >> 16) as usize % self.slots.len();
        while self.slots[slot] != 0 && self.slots[slot] != hash | 1 {
            slot = (slot + 1) % self.slots.len();
        }
        slot
    }
}

/// A set of prefixes, each of at least two bytes.
pub(crate) struct Prefixes {
    /// For the low bits of a first byte, a bit for those of each second.
    filter: [u64; 64],
    prefixes: &'static [&'static str],
}

impl Prefixes {
    pub(crate) const fn new(prefixes: &'static [&'static str]) -> Self {
        let (mut filter, mut rest) = ([0; 64], prefixes);
        while let [prefix, others @ ..] = rest {
            filter[prefix.as_bytes()[0] as usize % 64] |= 1 << (prefix.as_bytes()[1] % 64);
            rest = others;
        }
        Self { filter, prefixes }
    }

    /// Whether one of them starts `name`.
    #[inline]
    pub(crate) fn start(&self, name: &[u8]) -> bool {
        let &[first, second, ..] = name else { return false };
        self.filter[usize::from(first) % 64] >> (second % 64) & 1 != 0 && self.search(name)
    }

    fn search(&self, name: &[u8]) -> bool {
        self.prefixes.iter().any(|prefix| prefix.len() <= name.len() && prefix.bytes().zip(name).all(|(a, &b)| a == b))
    }
}

/// Whether `name` is one of a few words.
pub(crate) fn is_among(name: &[u8], words: &[&str]) -> bool {
    words.iter().any(|word| word.as_bytes() == name)
}

#[cfg(test)]
pub(crate) fn reserves(is_reserved: IsReserved, name: &str) -> bool {
    let mut spelling = super::Spelling::EMPTY;
    spelling.set(name.as_bytes());
    is_reserved(Candidate { bytes: spelling.bytes(), hash: spelling.hash() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_of_any_length_are_found_whole() {
        const LONG: &str = "a_word_that_is_longer_than_the_head_of_a_name";
        static WORDS: Words = Words::new(&["  if  else\n", "", LONG]);
        let holds = |name| reserves(|it| WORDS.contains(it), name);
        assert_eq!(["if", "else", LONG].map(holds), [true; 3]);
        assert_eq!(["i", "iff", "if  else", &LONG[..HEAD], &LONG[..LONG.len() - 1]].map(holds), [false; 5]);
    }
}
