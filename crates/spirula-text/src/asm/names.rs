//! A table of names, whose hash the scan can work out on its way.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use hashbrown::DefaultHashBuilder;

/// The hash of a name's bytes, taken eight at a time and then the rest but for its last. No result depends on its value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Hash(u64);

impl Hash {
    /// Of no bytes. It is random, so that no text can be made to collide.
    pub(super) fn start() -> Self {
        static SEED: LazyLock<u64> = LazyLock::new(|| DefaultHashBuilder::default().hash_one(0));
        Self(*SEED)
    }

    #[inline(always)]
    pub(super) fn and(self, bytes: u64) -> Self {
        let product = u128::from(self.0 ^ bytes) * 0x9e37_79b9_7f4a_7c15;
        Self(product as u64 ^ (product >> 64) as u64)
    }

    pub(super) fn of(name: &[u8]) -> Self {
        let (whole, rest) = name.as_chunks();
        let hash = whole.iter().fold(Self::start(), |hash, &bytes| hash.and(u64::from_le_bytes(bytes)));
        hash.and(rest.iter().rev().skip(1).fold(0, |bytes, &byte| bytes << 8 | u64::from(byte)))
    }
}

/// The bucket where the search for a name starts.
///
/// Names that are numbered in a row, such as `t10` to `t19`, start side by side. In a large text they then share one miss
/// of the cache.
#[inline(always)]
fn home(name: &[u8], hash: Hash) -> usize {
    ((hash.0 >> 32) as usize).wrapping_add(name.last().copied().unwrap_or(0).into())
}

/// How far a search goes on from a bucket that is taken. It is odd, so it reaches all, and it clears a row of ten.
const STEP: usize = 11;

/// A value for each name. A search in `hashbrown`'s table is a call that costs a tenth of the assembler's time.
pub(super) struct Names<'a, T> {
    entries: Vec<(&'a [u8], T)>,
    /// Their number is a power of two, and at least half are zero. Each other one has the number of
    /// an entry, from 1, in the bits that an index needs, and bits of its hash in the rest.
    buckets: Vec<u32>,
}

impl<'a, T> Names<'a, T> {
    pub(super) fn with_capacity(count: usize) -> Self {
        Self { entries: Vec::with_capacity(count), buckets: vec![0; (2 * count + 2).next_power_of_two()] }
    }

    #[inline(always)]
    pub(super) fn get(&self, name: &[u8], hash: Hash) -> Option<&T> {
        let (mask, mut at) = (self.buckets.len() - 1, home(name, hash));
        loop {
            let bucket = self.buckets[at & mask];
            if bucket == 0 {
                return None;
            }
            if (bucket ^ hash.0 as u32) as usize <= mask {
                let (known, value) = &self.entries[(bucket as usize & mask) - 1];
                if same_name(known, name) {
                    return Some(value);
                }
            }
            at = at.wrapping_add(STEP);
        }
    }

    /// The name must be new.
    pub(super) fn insert(&mut self, name: &'a [u8], hash: Hash, value: T) {
        if 2 * self.entries.len() == self.buckets.len() {
            self.buckets = vec![0; 2 * self.buckets.len()];
            (0..self.entries.len())
                .for_each(|entry| self.place(entry, self.entries[entry].0, Hash::of(self.entries[entry].0)));
        }
        self.place(self.entries.len(), name, hash);
        self.entries.push((name, value));
    }

    #[inline]
    fn place(&mut self, entry: usize, name: &[u8], hash: Hash) {
        let (mask, mut at) = (self.buckets.len() - 1, home(name, hash));
        while self.buckets[at & mask] != 0 {
            at = at.wrapping_add(STEP);
        }
        self.buckets[at & mask] = (hash.0 as usize & !mask | (entry + 1)) as u32;
    }
}

/// `a == b`, without a call for the lengths that most names have.
#[inline(always)]
fn same_name(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len()
        && match a.len() {
            4..8 => a.first_chunk::<4>() == b.first_chunk() && a.last_chunk::<4>() == b.last_chunk(),
            8..16 => a.first_chunk::<8>() == b.first_chunk() && a.last_chunk::<8>() == b.last_chunk(),
            16..32 => a.first_chunk::<16>() == b.first_chunk() && a.last_chunk::<16>() == b.last_chunk(),
            _ => a == b,
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_outgrows_its_capacity() {
        let names: Vec<_> = (0..2000).map(|number| format!("{number:0width$}", width = number % 40)).collect();
        let mut table = Names::with_capacity(0);
        for (number, name) in names.iter().map(String::as_bytes).enumerate() {
            assert_eq!(table.get(name, Hash::of(name)), None);
            table.insert(name, Hash::of(name), number);
        }
        for (number, name) in names.iter().map(String::as_bytes).enumerate() {
            assert_eq!(table.get(name, Hash::of(name)), Some(&number));
        }
    }

    #[test]
    fn names_with_one_hash_stay_apart() {
        let same = |length| (0..length).map(move |place| (0..length).map(|at| u8::from(at == place)).collect());
        let names: Vec<Vec<u8>> = (1..40).flat_map(same).collect();
        let mut table = Names::with_capacity(names.len());
        names.iter().for_each(|name| table.insert(name, Hash(7), name));
        names.iter().for_each(|name| assert_eq!(table.get(name, Hash(7)), Some(&name)));
    }
}
