//! The rows that instructions, extended instructions and enumerants share.

use core::fmt;

use crate::generated::tables::{ALIASES, AVAILABILITIES, NAMES, OPERAND_NAMES, SIGNATURES};
use crate::{Capability, Class, OperandKind, Version};

/// What the grammar says of one instruction, extended instruction or enumerant.
#[derive(PartialEq, Eq)]
pub struct Entry {
    // A row holds no address, since a program has to relocate each of those whenever it starts.
    value: u32,
    name_start: u32,
    name_length: u8,
    signature: u16,
    operand_names: u16,
    aliases: u16,
    availability: u16,
    class: Option<Class>,
}

impl Entry {
    /// The preferred name, as assembly spells it.
    #[inline]
    pub fn name(&self) -> &'static str {
        &NAMES[self.name_start as usize..self.name_start as usize + usize::from(self.name_length)]
    }

    /// The opcode, enumerant value or mask bit.
    #[inline]
    pub const fn value(&self) -> u32 {
        self.value
    }

    /// Other names of the same value.
    pub fn aliases(&self) -> &'static [&'static str] {
        ALIASES[usize::from(self.aliases)]
    }

    /// An instruction's operands, result type and result included, or an enumerant's parameters.
    #[inline]
    pub const fn operands(&self) -> &'static [OperandSpec] {
        SIGNATURES[self.signature as usize]
    }

    /// One name for each of [`operands`](Self::operands); empty where the grammar gives none.
    pub fn operand_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        OPERAND_NAMES[usize::from(self.operand_names)..].split('|').take(self.operands().len())
    }

    /// The versions, capabilities and extensions that allow it.
    pub fn availability(&self) -> &'static Availability {
        &AVAILABILITIES[usize::from(self.availability)]
    }

    /// The class of a core instruction.
    pub fn class(&self) -> Option<Class> {
        self.class
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Entry").field("name", &self.name()).field("value", &self.value).finish_non_exhaustive()
    }
}

/// When a module may use an [`Entry`].
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Availability {
    /// The first version that has it without an extension; `None` if no version does.
    pub min_version: Option<Version>,
    /// The last version that has it, if it was removed.
    pub max_version: Option<Version>,
    /// Any one of these enables it. For a capability, these are the ones that it implies.
    pub capabilities: &'static [Capability],
    /// Any one of these brings it to versions before `min_version`.
    pub extensions: &'static [&'static str],
    /// Whether Khronos may still change it.
    pub provisional: bool,
}

/// One place in a list of operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OperandSpec {
    /// What stands there.
    pub kind: OperandKind,
    /// How often.
    pub quantifier: Quantifier,
}

/// How often an operand occurs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantifier {
    /// Exactly once.
    One,
    /// Once, unless the instruction ends before it.
    Optional,
    /// Until the instruction ends.
    Any,
}

/// The entries of one name space: the opcodes, one operand kind, or one extended set.
#[derive(Debug)]
pub struct Table {
    entries: &'static [Entry],
    /// (row, spelling) sorted by that spelling: 0 is the name, and the aliases follow.
    by_name: &'static [(u16, u16)],
}

impl Table {
    pub(crate) const fn new(entries: &'static [Entry], by_name: &'static [(u16, u16)]) -> Self {
        Self { entries, by_name }
    }

    /// Every entry, sorted by value.
    #[inline]
    pub const fn entries(&self) -> &'static [Entry] {
        self.entries
    }

    /// The entry with this value.
    #[inline]
    pub fn by_value(&self, value: u32) -> Option<&'static Entry> {
        // The common values are dense from zero.
        if let Some(entry) = self.entries.get(value as usize).filter(|entry| entry.value == value) {
            return Some(entry);
        }
        self.entries.binary_search_by_key(&value, |entry| entry.value).ok().map(|row| &self.entries[row])
    }

    /// The entry with exactly this name or alias.
    pub fn by_name(&self, name: &str) -> Option<&'static Entry> {
        let found = self.by_name.binary_search_by(|&key| self.spelling(key).0.cmp(name)).ok()?;
        Some(self.spelling(self.by_name[found]).1)
    }

    /// Every name and alias with its entry, sorted by name.
    pub fn names(&self) -> impl Iterator<Item = (&'static str, &'static Entry)> {
        self.by_name.iter().map(|&key| self.spelling(key))
    }

    fn spelling(&self, (row, spelling): (u16, u16)) -> (&'static str, &'static Entry) {
        let entry = &self.entries[usize::from(row)];
        (spelling.checked_sub(1).map_or_else(|| entry.name(), |alias| entry.aliases()[usize::from(alias)]), entry)
    }
}

pub(crate) const fn entry(value: u32, name: (u32, u8), class: Option<Class>, pooled: [u16; 4]) -> Entry {
    let [signature, operand_names, aliases, availability] = pooled;
    Entry { value, name_start: name.0, name_length: name.1, signature, operand_names, aliases, availability, class }
}

pub(crate) const fn available(
    min_version: Option<Version>,
    max_version: Option<Version>,
    capabilities: &'static [Capability],
    extensions: &'static [&'static str],
    provisional: bool,
) -> Availability {
    Availability { min_version, max_version, capabilities, extensions, provisional }
}

pub(crate) const fn one(kind: OperandKind) -> OperandSpec {
    OperandSpec { kind, quantifier: Quantifier::One }
}

pub(crate) const fn optional(kind: OperandKind) -> OperandSpec {
    OperandSpec { kind, quantifier: Quantifier::Optional }
}

pub(crate) const fn any(kind: OperandKind) -> OperandSpec {
    OperandSpec { kind, quantifier: Quantifier::Any }
}
