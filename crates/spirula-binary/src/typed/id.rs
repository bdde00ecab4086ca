use core::fmt;

use bytemuck::{Pod, Zeroable};

/// An id among typed operands. It shows as `%7`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Id(pub u32);

/// The id that an instruction defines.
pub type IdResult = Id;
/// The id of a result's type.
pub type IdResultType = Id;
/// An id that an instruction uses.
pub type IdRef = Id;
/// The id of an integer that holds a [`Scope`](spirula_grammar::Scope).
pub type IdScope = Id;
/// The id of an integer that holds a [`MemorySemantics`](spirula_grammar::MemorySemantics) mask.
pub type IdMemorySemantics = Id;

impl From<Id> for u32 {
    fn from(id: Id) -> Self {
        id.0
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.0)
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// One pair of an `OpPhi`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct PhiSource {
    /// The result, when control comes from `parent`.
    pub value: Id,
    /// The label of a predecessor.
    pub parent: Id,
}

/// One target of an `OpGroupMemberDecorate`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Member {
    /// A struct type.
    pub structure: Id,
    /// The member's place in it.
    pub index: u32,
}
