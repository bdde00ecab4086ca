//! Writing fields. One generated `match` lists a variant's fields, and all that is done with them is written once.

use alloc::string::String;
use alloc::vec::Vec;

use spirula_grammar::{Capability, Enumerant};

use super::List;
use crate::typed::{Cursor, Read};
use crate::{Id, LiteralString, Masked, Member, PhiSource};

pub(crate) trait Field {
    /// Appends its words; `None` if it has no encoding.
    fn write(&self, words: &mut Vec<u32>) -> Option<()>;

    fn id(&self) -> Option<Id> {
        None
    }
}

/// Operands are told apart by position, so none can follow one that is left out.
pub(super) fn write_all(fields: &[&dyn Field], words: &mut Vec<u32>) -> Option<()> {
    let mut ended = false;
    for field in fields {
        let before = words.len();
        field.write(words)?;
        let is_empty = words.len() == before;
        if ended && !is_empty {
            return None;
        }
        ended |= is_empty;
    }
    Some(())
}

impl Field for u32 {
    fn write(&self, words: &mut Vec<u32>) -> Option<()> {
        words.push(*self);
        Some(())
    }
}

impl Field for Id {
    fn write(&self, words: &mut Vec<u32>) -> Option<()> {
        self.0.write(words)
    }

    fn id(&self) -> Option<Id> {
        Some(*self)
    }
}

impl Field for PhiSource {
    fn write(&self, words: &mut Vec<u32>) -> Option<()> {
        write_all(&[&self.value, &self.parent], words)
    }
}

impl Field for Member {
    fn write(&self, words: &mut Vec<u32>) -> Option<()> {
        write_all(&[&self.structure, &self.index], words)
    }
}

impl Field for String {
    fn write(&self, words: &mut Vec<u32>) -> Option<()> {
        (!self.contains('\0')).then(|| LiteralString::encode(self.as_bytes(), words))
    }
}

impl<M: Enumerant> Field for Masked<M> {
    fn write(&self, words: &mut Vec<u32>) -> Option<()> {
        words.push(self.mask().to_word());
        words.extend_from_slice(self.parameters());
        Some(())
    }
}

impl<T: Field> Field for Option<T> {
    fn write(&self, words: &mut Vec<u32>) -> Option<()> {
        self.iter().try_for_each(|field| field.write(words))
    }
}

impl<T: Field> Field for List<T> {
    fn write(&self, words: &mut Vec<u32>) -> Option<()> {
        self.iter().try_for_each(|field| field.write(words))
    }
}

impl<T: Field> Field for Vec<T> {
    fn write(&self, words: &mut Vec<u32>) -> Option<()> {
        self.iter().try_for_each(|field| field.write(words))
    }
}

impl Read<'_> for String {
    /// Fails unless writing the string gives the same words.
    fn read(cursor: &mut Cursor<'_>) -> Self {
        let string = LiteralString::read(cursor);
        let bytes = string.bytes().into_owned();
        cursor.failed |= string.words().last().is_some_and(|last| last >> (bytes.len() % 4 * 8) != 0);
        String::from_utf8(bytes).unwrap_or_else(|_| {
            cursor.failed = true;
            String::new()
        })
    }
}

macro_rules! copied_lists {
    ($($item:ty),*) => {$(
        impl Read<'_> for Vec<$item> {
            fn read(cursor: &mut Cursor<'_>) -> Self {
                <&[$item]>::read(cursor).to_vec()
            }
        }
    )*};
}

copied_lists!(u32, Member, PhiSource);

impl<T: bytemuck::Pod> Read<'_> for List<T> {
    fn read(cursor: &mut Cursor<'_>) -> Self {
        let items = <&[T]>::read(cursor);
        // Copying a fixed number spares a call whose length the processor cannot predict.
        match items.len() {
            length @ 1..=4 => {
                Self::from_buf_and_len(core::array::from_fn(|index| items[index.min(length - 1)]), length)
            }
            _ => Self::from_slice(items),
        }
    }
}

impl Read<'_> for Vec<Capability> {
    fn read(cursor: &mut Cursor<'_>) -> Self {
        cursor.take_rest().iter().copied().map(Capability).collect()
    }
}

/// An assignment, less the call that would drop the old value.
#[inline(always)]
pub(super) fn overwrite<T>(place: &mut T, value: T) {
    core::mem::forget(core::mem::replace(place, value));
}

/// Declares an enum with a variant for each row, and `Raw` for the rest.
macro_rules! variants {
    (
        $(#[$attribute:meta])* $enum:ident, $(#[$raw:meta])* $tag:ident: $number:path,
        $($value:literal $name:ident $doc:literal $({ $($field_doc:literal $field:ident: $ty:ty),* })?,)*
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $enum {
            $(#[doc = $doc] $name $({ $(#[doc = $field_doc] $field: $ty,)* })?,)*
            $(#[$raw])*
            Raw {
                /// Its number.
                $tag: $number,
                /// The words that follow.
                operands: Vec<u32>,
            },
        }

        impl $enum {
            /// Which one it is.
            pub fn $tag(&self) -> $number {
                match self {
                    $(Self::$name { .. } => $number($value),)*
                    Self::Raw { $tag, .. } => *$tag,
                }
            }

            /// Overwrites `self`, which must own no memory. Returning the value would cost a copy of the largest one.
            fn read_variant(&mut self, $tag: $number, cursor: &mut Cursor<'_>) {
                use super::field::overwrite;
                match $tag.0 {
                    $($value => overwrite(self, Self::$name { $($($field: cursor.field(),)*)? }),)*
                    _ => overwrite(self, Self::Raw { $tag, operands: cursor.field() }),
                }
            }

            fn with_fields(&self, visit: &mut dyn FnMut(&[&dyn Field])) {
                match self {
                    $(Self::$name { $($($field,)*)? } => visit(&[$($($field,)*)?]),)*
                    Self::Raw { operands, .. } => visit(&[operands]),
                }
            }

            fn write_fields(&self, words: &mut Vec<u32>) -> Option<()> {
                let mut written = None;
                self.with_fields(&mut |fields| written = super::field::write_all(fields, words));
                written
            }
        }
    };
}

pub(super) use variants;

impl<'a> Cursor<'a> {
    /// Whether the fields hold all the words that were read.
    #[inline]
    pub(super) fn is_clean(&self) -> bool {
        !self.failed && self.rest.is_empty()
    }

    /// Thousands of calls to this would take long to compile if each were expanded.
    #[inline(never)]
    pub(super) fn field<T: Read<'a>>(&mut self) -> T {
        T::read(self)
    }
}
