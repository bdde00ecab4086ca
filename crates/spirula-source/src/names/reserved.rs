//! Lists of the names that a language keeps, which tell most others apart at a glance.

use rustc_hash::FxHashSet;

use super::spelling::Spelling;

/// An identifier that a module would like to use.
#[derive(Clone, Copy)]
pub(crate) struct Candidate<'a> {
    pub(crate) bytes: &'a [u8],
    pub(super) hash: u32,
}

/// Whether the language keeps an identifier for itself.
pub(crate) type IsReserved = fn(Candidate<'_>) -> bool;

/// A set of whole words.
pub(crate) struct Words {
    /// A bit for the hash of each.
    filter: [u64; 128],
    words: FxHashSet<&'static [u8]>,
}

impl Words {
    /// Of lists that have white space between their words.
    pub(crate) fn new(lists: impl IntoIterator<Item = &'static str>) -> Self {
        let words: FxHashSet<_> = lists.into_iter().flat_map(str::split_ascii_whitespace).map(str::as_bytes).collect();
        let (mut filter, mut spelling) = ([0; _], Spelling::EMPTY);
        for word in &words {
            spelling.set(word);
            filter[spelling.hash() as usize / 64 % filter.len()] |= 1 << (spelling.hash() % 64);
        }
        Self { filter, words }
    }

    #[inline]
    pub(crate) fn contains(&self, Candidate { bytes, hash }: Candidate<'_>) -> bool {
        self.filter[hash as usize / 64 % self.filter.len()] >> (hash % 64) & 1 != 0 && self.words.contains(bytes)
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
    let mut spelling = Spelling::EMPTY;
    spelling.set(name.as_bytes());
    is_reserved(Candidate { bytes: spelling.bytes(), hash: spelling.hash() })
}
