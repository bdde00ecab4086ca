//! Append-only storage for the module's strings and lists.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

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
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        let mut ends = Vec::with_capacity(capacity + 2);
        ends.extend([0, 0]);
        Self { items: Vec::with_capacity(capacity), ends }
    }

    pub(crate) fn push(&mut self, items: &[T]) -> u32 {
        if items.is_empty() {
            return 0;
        }
        self.items.extend_from_slice(items);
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

/// Strings laid end to end. String 0 is empty.
#[derive(Clone, Debug)]
pub(crate) struct Strings {
    text: String,
    ends: Vec<u32>,
}

impl Strings {
    pub(crate) fn with_capacity(count: usize) -> Self {
        let mut ends = Vec::with_capacity(count + 2);
        ends.extend([0, 0]);
        Self { text: String::with_capacity(12 * count), ends }
    }

    /// How many strings there are.
    pub(crate) fn count(&self) -> usize {
        self.ends.len() - 1
    }
}

/// Finds the index of a key that is stored elsewhere.
#[derive(Clone, Debug, Default)]
pub(crate) struct Interner(HashTable<(u32, u32)>);

/// Half of the hash is kept beside the index, so that growing needs no access to the keys.
#[inline]
fn widen(half: u32) -> u64 {
    u64::from(half) * 0x1_0000_0001
}

impl Interner {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self(HashTable::with_capacity(capacity))
    }

    /// The index of `key`, for which `equals` holds. If there is none, `next` becomes its index.
    #[inline]
    pub(crate) fn intern(&mut self, key: impl Hash, next: u32, equals: impl Fn(u32) -> bool) -> u32 {
        let half = FxBuildHasher.hash_one(key) as u32;
        let entry = self.0.entry(widen(half), |&(hash, index)| hash == half && equals(index), |slot| widen(slot.0));
        entry.or_insert((half, next)).get().1
    }

    /// Whether `index` is the one that was interned for `key`.
    pub(crate) fn holds(&self, key: impl Hash, index: u32) -> bool {
        let half = FxBuildHasher.hash_one(key) as u32;
        self.0.find(widen(half), |&slot| slot == (half, index)).is_some()
    }
}

impl Module {
    /// Stores a string. Equal strings are not merged.
    pub fn add_string(&mut self, text: &str) -> Symbol {
        if text.is_empty() {
            return Symbol::EMPTY;
        }
        self.strings.text.push_str(text);
        self.strings.ends.push(self.strings.text.len() as u32);
        Symbol(self.strings.ends.len() as u32 - 2)
    }

    /// The text of a string.
    #[inline]
    pub fn string(&self, symbol: Symbol) -> &str {
        &self.strings.text[span(&self.strings.ends, symbol.0)]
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
