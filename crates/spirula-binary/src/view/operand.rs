//! The operands of views that take more than one word.

use core::marker::PhantomData;

use spirula_grammar::{self as g, Code, Enumerant};

use crate::typed::{Cursor, Read};
use crate::{Id, IdRef, IdScope, LiteralString, OperandContext};

/// A number as wide as its type, the low word first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Literal<'a>(&'a [u32]);

impl<'a> Literal<'a> {
    /// Its words, of which there is at least one.
    pub fn words(self) -> &'a [u32] {
        self.0
    }

    /// Its bits, if it takes at most two words.
    pub fn bits(self) -> Option<u64> {
        (self.0.len() <= 2).then(|| self.0.iter().rfold(0, |high, &low| high << 32 | u64::from(low)))
    }
}

impl<'a> Read<'a> for Literal<'a> {
    #[inline]
    fn read(cursor: &mut Cursor<'a>) -> Self {
        Self(cursor.take(cursor.rest.len().max(1)))
    }
}

/// What an `OpSpecConstantOp` computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operation<'a> {
    /// The operation.
    pub code: Code,
    /// The words that would follow its result id.
    pub operands: &'a [u32],
}

impl<'a> Read<'a> for Operation<'a> {
    fn read(cursor: &mut Cursor<'a>) -> Self {
        let word = u32::read(cursor);
        cursor.failed |= word > 0xffff;
        Self { code: Code::from_word(word), operands: cursor.take_rest() }
    }
}

/// The cases of an `OpSwitch`, whose values are as wide as the selector's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cases<'a>(&'a [u32]);

impl<'a> Cases<'a> {
    /// Each value and its label; `None` if the words do not divide into such pairs.
    pub fn iter<C: OperandContext>(
        self,
        context: &C,
        selector: Id,
    ) -> Option<impl ExactSizeIterator<Item = (Literal<'a>, Id)> + use<'a, C>> {
        let width = context.selector_words(selector.0).max(1);
        let pairs = self.0.chunks_exact(width.saturating_add(1));
        pairs.remainder().is_empty().then(|| pairs.map(move |pair| (Literal(&pair[..width]), Id(pair[width]))))
    }
}

impl<'a> Read<'a> for Cases<'a> {
    #[inline]
    fn read(cursor: &mut Cursor<'a>) -> Self {
        Self(cursor.take_rest())
    }
}

/// A list of enumerants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Enumerants<'a, E>(&'a [u32], PhantomData<E>);

impl<E: Enumerant> Enumerants<'_, E> {
    /// Each one, in order.
    pub fn iter(self) -> impl ExactSizeIterator<Item = E> {
        self.0.iter().map(|&word| E::from_word(word))
    }
}

impl<'a, E> Read<'a> for Enumerants<'a, E> {
    fn read(cursor: &mut Cursor<'a>) -> Self {
        Self(cursor.take_rest(), PhantomData)
    }
}

macro_rules! with_parameters {
    ($kind:ident $tag:ident: $($value:literal $name:ident $doc:literal $({ $($field_doc:literal $field:ident: $ty:ty),* })?,)*) => {
        #[doc = concat!("A [`", stringify!($kind), "`](g::", stringify!($kind), ") with its parameters.")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $kind<'a> {
            $(#[doc = $doc] $name $({ $(#[doc = $field_doc] $field: $ty,)* })?,)*
            /// One that the grammar lacks.
            Raw {
                /// Its number.
                $tag: g::$kind,
                /// The rest of the instruction.
                operands: &'a [u32],
            },
        }

        impl $kind<'_> {
            /// Which one it is.
            pub fn $tag(&self) -> g::$kind {
                match self {
                    $(Self::$name { .. } => g::$kind($value),)*
                    Self::Raw { $tag, .. } => *$tag,
                }
            }
        }

        impl<'a> Read<'a> for $kind<'a> {
            fn read(cursor: &mut Cursor<'a>) -> Self {
                match u32::read(cursor) {
                    $($value => Self::$name { $($($field: Read::read(cursor),)*)? },)*
                    other => Self::Raw { $tag: g::$kind(other), operands: cursor.take_rest() },
                }
            }
        }
    };
}

include!("../generated/view_operands.rs");
