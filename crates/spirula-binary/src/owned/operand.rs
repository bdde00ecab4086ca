//! The operands of owned instructions that take more than one word.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use spirula_grammar::{self as g, Code};

use super::field::{Field, variants, write_all};
use crate::typed::{Cursor, Read};
use crate::{Id, IdRef, IdScope};

/// Ids or integers, of which up to four need no allocation. `into` makes one from a slice or a `Vec`.
pub type List<T> = smallvec::SmallVec<[T; 4]>;

/// A number as wide as its type. It converts from Rust's integers and floats.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    /// For a type of up to 32 bits. A narrower signed integer is extended with its sign.
    Bits32(u32),
    /// For a type of 33 to 64 bits.
    Bits64(u64),
    /// For a wider type, the low word first.
    Wide(Box<[u32]>),
}

impl Literal {
    fn from_words(words: &[u32]) -> Self {
        match *words {
            [word] => Self::Bits32(word),
            [low, high] => Self::Bits64(u64::from(high) << 32 | u64::from(low)),
            _ => Self::Wide(words.into()),
        }
    }
}

macro_rules! literals {
    ($($ty:ty: $value:ident => $literal:expr,)*) => {$(
        impl From<$ty> for Literal {
            fn from($value: $ty) -> Self {
                $literal
            }
        }
    )*};
}

literals! {
    u32: value => Self::Bits32(value),
    i32: value => Self::Bits32(value as u32),
    f32: value => Self::Bits32(value.to_bits()),
    u64: value => Self::Bits64(value),
    i64: value => Self::Bits64(value as u64),
    f64: value => Self::Bits64(value.to_bits()),
}

impl Read<'_> for Literal {
    fn read(cursor: &mut Cursor<'_>) -> Self {
        Self::from_words(cursor.take(cursor.rest.len().max(1)))
    }
}

impl Field for Literal {
    fn write(&self, words: &mut Vec<u32>) -> Option<()> {
        match self {
            Self::Bits32(bits) => words.push(*bits),
            Self::Bits64(bits) => words.extend([*bits as u32, (bits >> 32) as u32]),
            Self::Wide(wide) if wide.is_empty() => return None,
            Self::Wide(wide) => words.extend_from_slice(wide),
        }
        Some(())
    }
}

/// One case of an `OpSwitch`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Case {
    /// As wide as the selector's type.
    pub value: Literal,
    /// Where control goes.
    pub label: Id,
}

impl Read<'_> for Vec<Case> {
    fn read(cursor: &mut Cursor<'_>) -> Self {
        let width = cursor.case_words;
        let pairs = cursor.take_rest().chunks_exact(width.saturating_add(1));
        cursor.failed |= !pairs.remainder().is_empty();
        pairs.map(|pair| Case { value: Literal::from_words(&pair[..width]), label: Id(pair[width]) }).collect()
    }
}

impl Field for Case {
    fn write(&self, words: &mut Vec<u32>) -> Option<()> {
        write_all(&[&self.value, &self.label], words)
    }
}

/// What an `OpSpecConstantOp` computes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Operation {
    /// The operation.
    pub code: Code,
    /// The words that would follow its result id.
    pub operands: Vec<u32>,
}

impl Read<'_> for Operation {
    fn read(cursor: &mut Cursor<'_>) -> Self {
        let word = u32::read(cursor);
        cursor.failed |= word > 0xffff;
        Self { code: Code::from_word(word), operands: cursor.field() }
    }
}

impl Field for Operation {
    fn write(&self, words: &mut Vec<u32>) -> Option<()> {
        write_all(&[&u32::from(self.code.0), &self.operands], words)
    }
}

macro_rules! with_parameters {
    ($kind:ident $tag:ident: $($rows:tt)*) => {
        variants! {
            #[doc = concat!("A [`", stringify!($kind), "`](g::", stringify!($kind), ") with its parameters.")]
            $kind,
            /// One that the grammar lacks.
            $tag: g::$kind,
            $($rows)*
        }

        impl Read<'_> for $kind {
            fn read(cursor: &mut Cursor<'_>) -> Self {
                let mut operand = Self::Raw { $tag: g::$kind(0), operands: Vec::new() };
                operand.read_variant(Read::read(cursor), cursor);
                operand
            }
        }

        impl Field for $kind {
            fn write(&self, words: &mut Vec<u32>) -> Option<()> {
                words.push(self.$tag().0);
                self.write_fields(words)
            }
        }
    };
}

include!("../generated/owned_operands.rs");
