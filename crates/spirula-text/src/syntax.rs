//! What both directions know beyond the grammar's tables.

use std::hash::{BuildHasher, Hasher};

use hashbrown::DefaultHashBuilder;
use spirula_grammar::plain::Plain;
use spirula_grammar::{Code, Entry, ExtSet, OperandKind, OperandSpec, Quantifier};

pub(crate) const ANY_IDS: &[OperandSpec] = &[OperandSpec { kind: OperandKind::IdRef, quantifier: Quantifier::Any }];

/// An imported set of extended instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Import {
    pub set: Option<ExtSet>,
    /// Such a set takes any instruction number and any number of ids, since later revisions add both.
    pub non_semantic: bool,
}

impl Import {
    /// Whether the set lacks this instruction. A non-semantic set may have any.
    pub(crate) fn lacks(self, number: u32) -> bool {
        !self.non_semantic && self.entry(number).is_none()
    }

    /// `None` if the name leaves the operands of its instructions unknown.
    pub(crate) fn from_name(name: &[u8]) -> Option<Self> {
        let set = match ExtSet::from_name(&String::from_utf8_lossy(name)) {
            // One table names the instructions of every revision.
            Some(ExtSet::ShaderDebugInfo100) => Some(ExtSet::ShaderDebugInfo),
            set => set,
        };
        let non_semantic = name.starts_with(b"NonSemantic.");
        (set.is_some() || non_semantic).then_some(Self { set, non_semantic })
    }

    /// The instruction to print by name. `spirv-as` would not take a name from the `DebugBreak` set back.
    pub(crate) fn entry(self, number: u32) -> Option<&'static Entry> {
        self.set.filter(|&set| set != ExtSet::DebugBreak)?.table().by_value(number)
    }
}

pub(crate) fn is_extended(code: Code) -> bool {
    matches!(code, Code::ExtInst | Code::ExtInstWithForwardRefsKHR)
}

/// Whether Khronos' tools count it as a type, which they do not for those of Intel's media extensions.
pub(crate) fn is_type(code: Code) -> bool {
    let is_media = (Code::TypeVmeImageINTEL..=Code::TypeAvcSicResultINTEL).contains(&code);
    code.is_type() && !is_media && code != Code::TypeBufferSurfaceINTEL
}

/// Quicker than hashing the slice, which hashes its length first. The seed is random, and no result depends on it.
#[inline(always)]
pub(crate) fn hash_name(seed: &DefaultHashBuilder, name: &[u8]) -> u64 {
    let mut hasher = seed.build_hasher();
    hasher.write(name);
    hasher.finish()
}

/// One printable line of at most `limit` characters and an ellipsis.
pub(crate) fn printable(bytes: &[u8], limit: usize) -> String {
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(4 * limit + 4)]);
    let end = text.char_indices().nth(limit).map_or(text.len(), |(at, _)| at);
    format!("{}{}", Plain(&text[..end]), if end < text.len() { "..." } else { "" })
}
