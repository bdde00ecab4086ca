use core::fmt;

use crate::generated::tables::KINDS;
use crate::{OperandKind, Table};

/// How an [`OperandKind`] is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Category {
    /// One id.
    Id,
    /// A number or a string.
    Literal,
    /// One enumerant, followed by its parameters.
    ValueEnum,
    /// A mask, followed by the parameters of its set bits from the lowest up.
    BitEnum,
    /// Two operands.
    Composite,
}

impl OperandKind {
    /// The grammar's name for it. Kinds of an extended set start with the set's name.
    pub fn name(self) -> &'static str {
        KINDS[self as usize].0
    }

    /// How it is encoded.
    #[inline]
    pub fn category(self) -> Category {
        KINDS[self as usize].1
    }

    /// Its enumerants or mask bits; empty for the other categories.
    #[inline]
    pub fn table(self) -> &'static Table {
        &KINDS[self as usize].2
    }

    /// Shows a value by name, and a mask with `|` between its bits. What has no name stays a number.
    pub fn display(self, value: u32) -> impl fmt::Display {
        fmt::from_fn(move |f| match self.table().by_value(value) {
            Some(entry) => f.pad(entry.name()),
            None if self.category() == Category::BitEnum && value != 0 => self.write_bits(value, f),
            None => write!(f, "{value}"),
        })
    }

    fn write_bits(self, mut rest: u32, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut separator = "";
        for entry in self.table().entries() {
            if rest & entry.value() != 0 {
                write!(f, "{separator}{}", entry.name())?;
                rest &= !entry.value();
                separator = "|";
            }
        }
        if rest == 0 { Ok(()) } else { write!(f, "{separator}{rest:#x}") }
    }
}
