//! Literal numbers of every width and encoding, to and from text.

mod float;
mod parse;
mod print;

use spirula_grammar::{Code, FPEncoding};

pub(crate) use parse::parse_u32;
pub(crate) use print::{SHORT, push_hex, push_integer, push_word, short_digits};

/// The type of a literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct NumberType {
    pub width: u32,
    pub class: Class,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Unsigned,
    Signed,
    Ieee,
    BFloat16,
    E4M3,
    E5M2,
    E2M3,
    E3M2,
    E2M1,
    /// An unsigned power of two.
    E8M0,
    /// A signed number of sixty-fourths.
    MxInt8,
    UnknownFloat,
}

/// Each encoding with its width and the friendly name of its type.
const ENCODINGS: [(FPEncoding, Class, u32, &str); 8] = [
    (FPEncoding::BFloat16KHR, Class::BFloat16, 16, "bfloat16"),
    (FPEncoding::Float8E4M3EXT, Class::E4M3, 8, "fp8e4m3"),
    (FPEncoding::Float8E5M2EXT, Class::E5M2, 8, "fp8e5m2"),
    (FPEncoding::Float6E2M3EXT, Class::E2M3, 6, "fp6e2m3"),
    (FPEncoding::Float6E3M2EXT, Class::E3M2, 6, "fp6e3m2"),
    (FPEncoding::Float4E2M1EXT, Class::E2M1, 4, "fp4e2m1"),
    (FPEncoding::Float8UnsignedE8M0EXT, Class::E8M0, 8, "fp8e8m0"),
    (FPEncoding::MXInt8EXT, Class::MxInt8, 8, "mxint8"),
];

impl NumberType {
    pub(crate) const U32: Self = Self { width: 32, class: Class::Unsigned };
    pub(crate) const I32: Self = Self { width: 32, class: Class::Signed };
    pub(crate) const F32: Self = Self { width: 32, class: Class::Ieee };

    /// The type that `OpTypeInt` or `OpTypeFloat` declares with these operands after its result.
    pub(crate) fn declared(code: Code, operands: &[u32]) -> Option<Self> {
        let class = match (code, operands) {
            (Code::TypeInt, [_, 0]) => Class::Unsigned,
            (Code::TypeInt, [_, _]) => Class::Signed,
            (Code::TypeFloat, [_]) => Class::Ieee,
            (Code::TypeFloat, &[_, encoding]) => {
                ENCODINGS.iter().find(|row| row.0.0 == encoding).map_or(Class::UnknownFloat, |row| row.1)
            }
            _ => return None,
        };
        Some(Self { width: operands[0], class })
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self.class, Class::Unsigned | Class::Signed)
    }

    pub(crate) fn words(self) -> usize {
        self.width.div_ceil(32) as usize
    }

    /// The width and friendly name that go with its encoding, if it names one.
    pub(crate) fn encoding(self) -> Option<(u32, &'static str)> {
        ENCODINGS.iter().find(|row| row.1 == self.class).map(|row| (row.2, row.3))
    }

    /// Whether its values have a spelling other than `!` and their words.
    pub(crate) fn has_literals(self) -> bool {
        match self.class {
            Class::Unsigned | Class::Signed => self.width <= 64,
            Class::Ieee => matches!(self.width, 16 | 32 | 64),
            _ => self.encoding().is_some_and(|(width, _)| width == self.width),
        }
    }
}
