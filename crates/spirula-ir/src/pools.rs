//! Append-only storage for the module's strings and lists.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::spare::renew;
use crate::{List, Module, Operand, Symbol};

/// Slices laid end to end. Slice 0 is empty.
#[derive(Clone, Debug)]
pub(crate) struct Slices<T> {
    items: Vec<T>,
    ends: Vec<u32>,
}

#[inline]
fn span(ends: &[u32], index: u32) -> Range<usize> {
    ends[index as usize] as usize..ends[index as usize + 1] as usize
}

impl<T: Copy> Slices<T> {
    pub(crate) const fn new() -> Self {
        Self { items: Vec::new(), ends: Vec::new() }
    }

    pub(crate) fn renew(&mut self, capacity: usize) {
        renew(&mut self.items, capacity);
        renew(&mut self.ends, capacity + 2);
        self.ends.extend_from_slice(&[0, 0]);
    }

    pub(crate) fn push(&mut self, items: &[T]) -> u32 {
        self.items.extend_from_slice(items);
        self.push_staged()
    }

    /// Stores an item ahead of its slice.
    #[inline]
    pub(crate) fn stage(&mut self, item: T) {
        self.items.push(item);
    }

    /// Makes a slice of the items that are in none.
    #[inline]
    pub(crate) fn push_staged(&mut self) -> u32 {
        if self.ends.last() == Some(&(self.items.len() as u32)) {
            return 0;
        }
        self.ends.push(self.items.len() as u32);
        self.ends.len() as u32 - 2
    }

    #[inline]
    pub(crate) fn get(&self, index: u32) -> &[T] {
        &self.items[span(&self.ends, index)]
    }

    /// How many slices there are.
    pub(crate) fn count(&self) -> usize {
        self.ends.len() - 1
    }

    /// The items of all slices.
    pub(crate) fn items(&self) -> &[T] {
        &self.items
    }

    pub(crate) fn items_mut(&mut self) -> &mut [T] {
        &mut self.items
    }

    pub(crate) fn get_mut(&mut self, index: u32) -> &mut [T] {
        &mut self.items[span(&self.ends, index)]
    }
}

/// Strings as parts of one text. String 0 is empty.
#[derive(Clone, Debug, Default)]
pub(crate) struct Strings {
    text: String,
    spans: Vec<Range<u32>>,
}

impl Strings {
    pub(crate) fn renew(&mut self, count: usize) {
        self.text.clear();
        renew(&mut self.spans, count + 1);
        self.spans.push(0..0);
    }

    /// How many strings there are.
    pub(crate) fn count(&self) -> usize {
        self.spans.len()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.text.len()
    }
}

/// Finds the index of a key that is stored elsewhere.
#[derive(Clone, Debug, Default)]
pub(crate) struct Interner(HashTable<(u32, u32)>);

/// The hash for a table, of the half that is kept beside each index so that growing needs no access to the keys.
#[inline]
pub fn widen_hash(half: u32) -> u64 {
    u64::from(half) * 0x1_0000_0001
}

impl Interner {
    pub(crate) fn renew(&mut self, capacity: usize) {
        self.0.clear();
        self.0.reserve(capacity, |slot| widen_hash(slot.0));
    }

    /// The index of `key`, for which `equals` holds. If there is none, `next` becomes its index.
    #[inline(always)]
    pub(crate) fn intern(&mut self, key: impl Hash, next: u32, equals: impl Fn(u32) -> bool) -> u32 {
        let half = FxBuildHasher.hash_one(key) as u32;
        let entry =
            self.0.entry(widen_hash(half), |&(hash, index)| hash == half && equals(index), |slot| widen_hash(slot.0));
        entry.or_insert((half, next)).get().1
    }

    /// Whether `index` is the one that was interned for `key`.
    pub(crate) fn holds(&self, key: impl Hash, index: u32) -> bool {
        let half = FxBuildHasher.hash_one(key) as u32;
        self.0.find(widen_hash(half), |&slot| slot == (half, index)).is_some()
    }
}

impl Module {
    /// Stores a string. Equal strings are not merged.
    pub fn add_string(&mut self, text: &str) -> Symbol {
        let start = self.strings.text.len() as u32;
        self.strings.text.push_str(text);
        self.add_substring(start..self.strings.text.len() as u32)
    }

    /// Starts the text of a module with no strings with the bytes of these words, less the high bit of each. The ASCII
    /// strings among them then need no copy or check of their own.
    pub(crate) fn start_strings_with(&mut self, words: &[u32]) {
        let mut bytes = std::mem::take(&mut self.strings.text).into_bytes();
        bytes.reserve_exact(4 * words.len() + 256);
        bytes.resize(4 * words.len(), 0);
        for (bytes, word) in bytes.as_chunks_mut().0.iter_mut().zip(words) {
            *bytes = (word & 0x7f7f_7f7f).to_le_bytes();
        }
        self.strings.text = String::from_utf8(bytes).expect("no high bit is set");
    }

    /// The string of these bytes of the text so far.
    #[inline]
    pub(crate) fn add_substring(&mut self, span: Range<u32>) -> Symbol {
        if span.is_empty() {
            return Symbol::EMPTY;
        }
        self.strings.spans.push(span);
        Symbol(self.strings.spans.len() as u32 - 1)
    }

    /// The text of a string.
    #[inline]
    pub fn string(&self, symbol: Symbol) -> &str {
        let span = &self.strings.spans[symbol.index()];
        &self.strings.text[span.start as usize..span.end as usize]
    }

    /// The bytes of a string and of whatever follows it, for a copy of fixed size; and its own length.
    #[inline]
    pub fn string_onward(&self, symbol: Symbol) -> (&[u8], usize) {
        let span = &self.strings.spans[symbol.index()];
        (&self.strings.text.as_bytes()[span.start as usize..], span.len())
    }

    #[inline]
    pub(crate) fn add_literal(&mut self, word: u32) -> List {
        self.lists.stage(Operand::Literal(word));
        List(self.lists.push_staged())
    }

    /// Stores a list that no type or constant will be interned by.
    pub fn add_list(&mut self, operands: &[Operand]) -> List {
        List(self.lists.push(operands))
    }

    /// Stores a list such that equal lists have equal handles.
    pub fn intern_list(&mut self, operands: &[Operand]) -> List {
        if operands.is_empty() {
            return List::EMPTY;
        }
        let next = self.lists.ends.len() as u32 - 1;
        let index = self.list_index.intern(operands, next, |index| self.lists.get(index) == operands);
        if index == next { self.add_list(operands) } else { List(index) }
    }

    /// The operands of a list.
    #[inline]
    pub fn list(&self, list: List) -> &[Operand] {
        self.lists.get(list.0)
    }
}
