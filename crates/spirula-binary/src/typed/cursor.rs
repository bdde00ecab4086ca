//! Reading a field cannot fail: a fault is noted and checked once at the end, which keeps the code per opcode small.

use bytemuck::Pod;
use spirula_grammar::Enumerant;

use super::Id;
use crate::LiteralString;

/// The operand words not yet read. It is `pub` for a sealed trait's sake, and has no name outside.
#[allow(unreachable_pub)]
pub struct Cursor<'a> {
    pub(crate) rest: &'a [u32],
    /// Whether a field got a stand-in, since the words could not give its value.
    pub(crate) failed: bool,
    /// The width of a switch's case values.
    #[cfg(feature = "owned")]
    pub(crate) case_words: usize,
}

impl<'a> Cursor<'a> {
    #[inline]
    pub(crate) fn new(rest: &'a [u32]) -> Self {
        Self {
            rest,
            failed: false,
            #[cfg(feature = "owned")]
            case_words: 1,
        }
    }

    /// The next `count` words, or fewer and a fault.
    #[inline]
    pub(crate) fn take(&mut self, count: usize) -> &'a [u32] {
        self.failed |= count > self.rest.len();
        let taken;
        (taken, self.rest) = self.rest.split_at(count.min(self.rest.len()));
        taken
    }

    #[inline]
    pub(crate) fn take_rest(&mut self) -> &'a [u32] {
        core::mem::take(&mut self.rest)
    }
}

pub(crate) trait Read<'a> {
    fn read(cursor: &mut Cursor<'a>) -> Self;
}

impl Read<'_> for u32 {
    #[inline]
    fn read(cursor: &mut Cursor<'_>) -> Self {
        match cursor.rest.split_off_first() {
            Some(&word) => word,
            None => {
                cursor.failed = true;
                0
            }
        }
    }
}

impl Read<'_> for Id {
    #[inline]
    fn read(cursor: &mut Cursor<'_>) -> Self {
        Self(u32::read(cursor))
    }
}

impl<'a, T: Read<'a>> Read<'a> for Option<T> {
    #[inline]
    fn read(cursor: &mut Cursor<'a>) -> Self {
        (!cursor.rest.is_empty()).then(|| T::read(cursor))
    }
}

impl<'a, T: Pod> Read<'a> for &'a [T] {
    #[inline]
    fn read(cursor: &mut Cursor<'a>) -> Self {
        bytemuck::try_cast_slice(cursor.take_rest()).unwrap_or_else(|_| {
            cursor.failed = true;
            &[]
        })
    }
}

impl<'a> Read<'a> for LiteralString<'a> {
    fn read(cursor: &mut Cursor<'a>) -> Self {
        let split = Self::split(cursor.rest);
        cursor.failed |= split.is_none();
        let string;
        (string, cursor.rest) = split.unwrap_or((Self::EMPTY, &[]));
        string
    }
}

macro_rules! enumerants {
    ($($name:ident)*) => {$(
        impl Read<'_> for spirula_grammar::$name {
            #[inline]
            fn read(cursor: &mut Cursor<'_>) -> Self {
                Self::from_word(u32::read(cursor))
            }
        }

        #[cfg(feature = "owned")]
        impl crate::owned::Field for spirula_grammar::$name {
            fn write(&self, words: &mut alloc::vec::Vec<u32>) -> Option<()> {
                self.0.write(words)
            }
        }
    )*};
}

include!("../generated/enumerants.rs");
