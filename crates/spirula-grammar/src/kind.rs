use core::fmt;

use crate::generated::tables::KINDS;
use crate::{Entry, OperandKind, Table};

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

/// An enumerant or a mask: one of the numbers that an [`OperandKind`] names.
pub trait Enumerant: Copy {
    /// The kind of operand that holds it.
    const KIND: OperandKind;

    /// The value in this word, known or not.
    fn from_word(word: u32) -> Self;

    /// Its word.
    fn to_word(self) -> u32;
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

    /// The kind with this [name](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name)
    }

    /// What a value is made of: one enumerant, or a mask's bits from the lowest up. An unknown part is an `Err`.
    ///
    /// ```
    /// # use spirula_grammar::{Capability, OperandKind};
    /// let mut parts = OperandKind::ImageOperands.parts(0x8000_0080);
    /// assert_eq!(parts.next().unwrap().unwrap().availability().capabilities, [Capability::MinLod]);
    /// assert_eq!(parts.next(), Some(Err(0x8000_0000)));
    /// ```
    pub fn parts(self, value: u32) -> impl Iterator<Item = Result<&'static Entry, u32>> {
        let is_mask = self.category() == Category::BitEnum;
        let mut rest = (!is_mask || value != 0).then_some(value);
        core::iter::from_fn(move || {
            let whole = rest?;
            let part = if is_mask { whole & whole.wrapping_neg() } else { whole };
            rest = Some(whole - part).filter(|&rest| rest != 0);
            Some(self.table().by_value(part).ok_or(part))
        })
    }

    /// The value of a name, or of a mask's names with `|` between them.
    pub fn parse(self, text: &str) -> Option<u32> {
        let value = |name: &str| Some(self.table().by_name(name)?.value());
        match self.category() {
            Category::BitEnum => text.split('|').try_fold(0, |mask, name| Some(mask | value(name)?)),
            _ => value(text),
        }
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
