//! The type parameter of a handle.

use std::fmt;

/// What a resource holds, as a type of LLVM. It prints in LLVM's spelling.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Contents {
    /// An integer of 1, 8, 16, 32 or 64 bits.
    Int(u32),
    /// A float of 16, 32 or 64 bits.
    Float(u32),
    /// One to four scalars.
    Vector(u32, Box<Contents>),
    /// Elements side by side.
    Array(u32, Box<Contents>),
    /// Members, each aligned to its widest scalar.
    Struct(Vec<Contents>),
    /// Members with nothing between them.
    Packed(Vec<Contents>),
}

impl Contents {
    /// Itself for a count of one, else a vector of it.
    #[must_use]
    pub fn times(self, count: u32) -> Self {
        if count == 1 { self } else { Self::Vector(count, Box::new(self)) }
    }

    /// The scalar and the number of components, if it is a scalar or a vector.
    pub fn components(&self) -> Option<(&Self, u32)> {
        match self {
            Self::Int(_) | Self::Float(_) => Some((self, 1)),
            Self::Vector(count, scalar) => Some((scalar, *count)),
            _ => None,
        }
    }

    /// Its size and alignment in a structured buffer, in bytes. `None` if it is malformed, or takes 4 GiB or more.
    pub fn extent(&self) -> Option<(u32, u32)> {
        match self {
            Self::Int(1) => Some((4, 4)),
            Self::Int(bits @ (8 | 16 | 32 | 64)) | Self::Float(bits @ (16 | 32 | 64)) => Some((bits / 8, bits / 8)),
            Self::Int(_) | Self::Float(_) => None,
            Self::Vector(count, part)
                if !(1..=4).contains(count) || !matches!(**part, Self::Int(_) | Self::Float(_)) =>
            {
                None
            }
            Self::Vector(count, part) | Self::Array(count, part) => {
                part.extent().and_then(|(size, align)| Some((size.checked_mul(*count)?, align)))
            }
            Self::Struct(members) | Self::Packed(members) => {
                let (mut end, mut widest) = (0u32, 1);
                for member in members {
                    let (size, align) = member.extent()?;
                    let align = if matches!(self, Self::Packed(_)) { 1 } else { align };
                    (end, widest) = (end.checked_next_multiple_of(align)?.checked_add(size)?, widest.max(align));
                }
                Some((end.checked_next_multiple_of(widest)?, widest))
            }
        }
    }
}

impl fmt::Display for Contents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |members: &[Self]| members.iter().map(|it| format!(" {it}")).collect::<Vec<_>>().join(",");
        let gap = |members: &[Self]| if members.is_empty() { "" } else { " " };
        match self {
            Self::Int(bits) => write!(f, "i{bits}"),
            Self::Float(16) => f.write_str("half"),
            Self::Float(64) => f.write_str("double"),
            Self::Float(_) => f.write_str("float"),
            Self::Vector(count, part) => write!(f, "<{count} x {part}>"),
            Self::Array(count, part) => write!(f, "[{count} x {part}]"),
            Self::Struct(members) => write!(f, "{{{}{}}}", list(members), gap(members)),
            Self::Packed(members) => write!(f, "<{{{}{}}}>", list(members), gap(members)),
        }
    }
}
