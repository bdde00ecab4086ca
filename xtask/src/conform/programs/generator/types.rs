//! Types, ids, values and places. Each displays as its name in the assembly.

use std::fmt::{self, Display, Formatter};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Id(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Scalar {
    Bool,
    Int { bits: usize, signed: bool },
    Float { bits: usize },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Type {
    /// A scalar if there is one lane, or else a vector.
    Lanes(Scalar, usize),
    /// Of 32-bit floats.
    Matrix { columns: usize, rows: usize },
    /// An index into the module's arrays and structs.
    Aggregate(usize),
}

pub(super) const BOOL: Type = Type::Lanes(Scalar::Bool, 1);
pub(super) const U32: Type = Type::int(32, false);
pub(super) const I32: Type = Type::int(32, true);
pub(super) const F32: Type = Type::Lanes(Scalar::Float { bits: 32 }, 1);

impl Type {
    pub(super) const fn int(bits: usize, signed: bool) -> Self {
        Self::Lanes(Scalar::Int { bits, signed }, 1)
    }

    /// The type of each lane of a scalar or vector.
    pub(super) fn scalar(self) -> Option<Scalar> {
        if let Self::Lanes(scalar, _) = self { Some(scalar) } else { None }
    }

    pub(super) fn lanes(self) -> usize {
        if let Self::Lanes(_, lanes) = self { lanes } else { 1 }
    }

    pub(super) fn with_lanes(self, lanes: usize) -> Self {
        self.scalar().map_or(self, |scalar| Self::Lanes(scalar, lanes))
    }

    /// The width of a lane.
    pub(super) fn bits(self) -> usize {
        if let Some(Scalar::Int { bits, .. } | Scalar::Float { bits }) = self.scalar() { bits } else { 32 }
    }

    pub(super) fn is_int(self) -> bool {
        matches!(self.scalar(), Some(Scalar::Int { .. }))
    }

    pub(super) fn is_signed(self) -> bool {
        matches!(self.scalar(), Some(Scalar::Int { signed: true, .. }))
    }

    pub(super) fn is_aggregate(self) -> bool {
        matches!(self, Self::Aggregate(_))
    }

    /// The integers of the same width and lanes.
    pub(super) fn with_sign(self, signed: bool) -> Self {
        Self::int(self.bits(), signed).with_lanes(self.lanes())
    }

    /// The low bits of `pattern` as a literal of this integer type.
    pub(super) fn literal(self, pattern: u64) -> String {
        let spare = 64 - self.bits();
        let high = pattern << spare;
        if self.is_signed() { (high.cast_signed() >> spare).to_string() } else { (high >> spare).to_string() }
    }
}

/// An array or a struct.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Aggregate {
    pub is_array: bool,
    /// An array repeats its element here.
    pub members: Vec<Type>,
    /// Each with the member that it applies to, if any.
    pub decorations: Vec<(Option<usize>, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Value {
    pub id: Id,
    pub ty: Type,
    /// Its floats came from a buffer and may be any bits, so they are only ever moved.
    pub raw: bool,
}

/// A storage class, which `Debug` spells as the assembly does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Function,
    Private,
    Workgroup,
    Uniform,
    StorageBuffer,
}

/// A pointer to memory that has been initialized.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place {
    pub id: Id,
    /// The variable or parameter that it points into.
    pub root: Id,
    /// What it points to.
    pub ty: Type,
    pub class: Class,
    pub writable: bool,
    /// Its floats may be any bits.
    pub raw: bool,
}

impl Place {
    pub(super) fn variable(id: Id, ty: Type, class: Class) -> Self {
        let raw = matches!(class, Class::Uniform | Class::StorageBuffer);
        Self { id, root: id, ty, class, writable: class != Class::Uniform, raw }
    }

    pub(super) fn is_root(self) -> bool {
        self.id == self.root
    }

    pub(super) fn in_buffer(self) -> bool {
        matches!(self.class, Class::Uniform | Class::StorageBuffer)
    }
}

impl Display for Id {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "%{}", self.0)
    }
}

impl Display for Value {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.id.fmt(out)
    }
}

impl Display for Place {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.id.fmt(out)
    }
}

impl Display for Type {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Lanes(Scalar::Bool, 1) => write!(out, "%bool"),
            Self::Lanes(Scalar::Int { bits, signed }, 1) => write!(out, "%{}{bits}", if signed { 'i' } else { 'u' }),
            Self::Lanes(Scalar::Float { bits }, 1) => write!(out, "%f{bits}"),
            Self::Lanes(_, lanes) => write!(out, "{}x{lanes}", self.with_lanes(1)),
            Self::Matrix { columns, rows } => write!(out, "%mat{columns}x{rows}"),
            Self::Aggregate(index) => write!(out, "%type{index}"),
        }
    }
}

/// The items, each after a space.
pub(super) fn spaced(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| format!(" {item}")).collect()
}
