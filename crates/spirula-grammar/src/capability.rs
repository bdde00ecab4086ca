//! Capabilities: what they imply, and sets of them.

use core::fmt;

use crate::generated::tables::{CAPABILITY_COUNT, EXTENSIONS};
use crate::{Capability, Entry, OperandKind};

impl Capability {
    /// Every capability that declaring this one also declares, directly or not.
    ///
    /// ```
    /// # use spirula_grammar::Capability;
    /// assert!(Capability::Geometry.implied().iter().eq([Capability::Matrix, Capability::Shader]));
    /// ```
    pub fn implied(self) -> CapabilitySet {
        let mut set = CapabilitySet::new();
        self.directly_implied().iter().for_each(|&implied| set.declare(implied));
        set
    }

    /// The capabilities that this extension brings, by number.
    pub fn enabled_by(extension: &str) -> impl Iterator<Item = Self> {
        let enabled = move |entry: &&Entry| entry.availability().extensions.contains(&extension);
        entries().iter().filter(enabled).map(|entry| Self(entry.value()))
    }

    fn directly_implied(self) -> &'static [Self] {
        self.entry().map_or(&[], |entry| entry.availability().capabilities)
    }

    fn row(self) -> Option<usize> {
        entries().binary_search_by_key(&self.0, Entry::value).ok()
    }
}

fn entries() -> &'static [Entry] {
    OperandKind::Capability.table().entries()
}

/// Every extension that the grammar mentions, sorted by name.
pub fn extensions() -> &'static [&'static str] {
    &EXTENSIONS
}

/// A set of the capabilities that the grammar knows. It never holds an unknown one.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct CapabilitySet {
    /// A bit for each row of the table.
    bits: [u64; CAPABILITY_COUNT.div_ceil(64)],
}

impl CapabilitySet {
    /// The empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether it holds this capability.
    pub fn contains(&self, capability: Capability) -> bool {
        capability.row().is_some_and(|row| self.bits[row / 64] >> (row % 64) & 1 != 0)
    }

    /// Adds one capability, and tells whether the set grew.
    pub fn insert(&mut self, capability: Capability) -> bool {
        let Some(row) = capability.row() else { return false };
        let before = self.bits[row / 64];
        self.bits[row / 64] |= 1 << (row % 64);
        self.bits[row / 64] != before
    }

    /// Adds a capability and all that it implies, as `OpCapability` does.
    pub fn declare(&mut self, capability: Capability) {
        self.insert(capability);
        capability.directly_implied().iter().for_each(|&implied| self.declare(implied));
    }

    /// Whether it holds nothing.
    pub fn is_empty(&self) -> bool {
        self.bits.iter().all(|&word| word == 0)
    }

    /// Its capabilities, by number.
    pub fn iter(&self) -> impl Iterator<Item = Capability> + use<> {
        let rows = self.bits.into_iter().enumerate().flat_map(|(index, word)| {
            let remainders = core::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            remainders.take_while(|&rest| rest != 0).map(move |rest| 64 * index + rest.trailing_zeros() as usize)
        });
        rows.map(|row| Capability(entries()[row].value()))
    }
}

impl FromIterator<Capability> for CapabilitySet {
    fn from_iter<I: IntoIterator<Item = Capability>>(capabilities: I) -> Self {
        let mut set = Self::new();
        capabilities.into_iter().for_each(|capability| _ = set.insert(capability));
        set
    }
}

impl fmt::Debug for CapabilitySet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
