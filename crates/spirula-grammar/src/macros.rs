//! What the generated names expand to.

macro_rules! constants {
    ($owner:ident: $($name:ident = $value:literal,)*) => {
        #[allow(non_upper_case_globals)]
        impl $owner {
            $(
                #[doc = concat!("Number ", stringify!($value), ".")]
                pub const $name: Self = Self($value);
            )*
        }
    };
}

/// A number whose known values have entries in `$table`.
macro_rules! named_number {
    ($name:ident, $doc:expr, $table:expr) => {
        #[doc = $doc]
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct $name(pub u32);

        impl $name {
            /// What the grammar says of this value, if it is known.
            #[inline]
            pub fn entry(self) -> Option<&'static crate::Entry> {
                $table.by_value(self.0)
            }

            /// The value with this name or alias.
            pub fn from_name(name: &str) -> Option<Self> {
                $table.by_name(name).map(|entry| Self(entry.value()))
            }
        }

        impl core::fmt::Debug for $name {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                core::fmt::Display::fmt(self, f)
            }
        }
    };
}

macro_rules! value_enum {
    ($name:ident) => {
        crate::macros::named_number!(
            $name,
            concat!("A `", stringify!($name), "` operand, known or not."),
            crate::OperandKind::$name.table()
        );

        impl $name {
            /// The kind of operand that holds it.
            pub const KIND: crate::OperandKind = crate::OperandKind::$name;
        }

        impl crate::Enumerant for $name {
            const KIND: crate::OperandKind = crate::OperandKind::$name;

            #[inline]
            fn from_word(word: u32) -> Self {
                Self(word)
            }

            #[inline]
            fn to_word(self) -> u32 {
                self.0
            }
        }

        impl core::fmt::Display for $name {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                Self::KIND.display(self.0).fmt(f)
            }
        }
    };
}

macro_rules! mask {
    ($name:ident) => {
        crate::macros::value_enum!($name);

        impl $name {
            /// Whether every bit of `other` is set.
            #[inline]
            pub const fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }

            /// Whether any bit of `other` is set.
            #[inline]
            pub const fn intersects(self, other: Self) -> bool {
                self.0 & other.0 != 0
            }

            /// Each set bit alone, known or not, from the lowest up.
            pub fn bits(self) -> impl Iterator<Item = Self> {
                (0..32).map(|bit| Self(1 << bit)).filter(move |&bit| self.contains(bit))
            }
        }

        impl core::ops::BitOr for $name {
            type Output = Self;

            #[inline]
            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }
    };
}

macro_rules! extended_set {
    ($name:ident) => {
        crate::macros::named_number!(
            $name,
            concat!("An instruction of [`ExtSet::", stringify!($name), "`], known or not."),
            crate::ExtSet::$name.table()
        );

        impl core::fmt::Display for $name {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                match self.entry() {
                    Some(entry) => f.pad(entry.name()),
                    None => self.0.fmt(f),
                }
            }
        }
    };
}

pub(crate) use {constants, extended_set, mask, named_number, value_enum};
