//! The value of a specialization constant, as a person writes it.

use super::Scalar;

/// How the bits of a scalar type are read, and how many it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ScalarType {
    /// A Boolean.
    Bool,
    /// A signed integer.
    Signed(u32),
    /// An unsigned integer.
    Unsigned(u32),
    /// An IEEE 754 float.
    Float(u32),
    /// A number whose value can only be given by its bits, such as a float in another encoding.
    Bits(u32),
}

impl ScalarType {
    /// Reads a value of this type, and gives `None` for one that does not fit.
    ///
    /// A Boolean is `true`, `false`, `1` or `0`. An integer is decimal, or its bits after `0x`. A float is rounded to
    /// the nearest, but only the word `inf` stands for infinity: a number that is too large is refused.
    ///
    /// ```
    /// # use spirula_binary::{Scalar, ScalarType};
    /// assert_eq!(ScalarType::Signed(8).parse("-1"), Some(Scalar::new(8, 0xff)));
    /// assert_eq!(ScalarType::Float(16).parse("70000"), None);
    /// ```
    pub fn parse(self, text: &str) -> Option<Scalar> {
        match (self, text.strip_prefix("0x")) {
            (Self::Bool, _) => {
                let place = ["false", "0", "true", "1"].iter().position(|word| text.eq_ignore_ascii_case(word))?;
                Some(Scalar::new(1, place as u64 / 2))
            }
            (Self::Float(width), _) => float(width, text),
            (Self::Signed(width) | Self::Unsigned(width) | Self::Bits(width), Some(digits)) => {
                integer(width, u64::from_str_radix(digits, 16).ok()?.into(), false)
            }
            (Self::Signed(width), None) => integer(width, text.parse().ok()?, true),
            (Self::Unsigned(width), None) => integer(width, text.parse().ok()?, false),
            (Self::Bits(_), None) => None,
        }
    }
}

fn integer(width: u32, value: i128, signed: bool) -> Option<Scalar> {
    let scalar = Scalar::new(width, value as u64);
    (value == if signed { scalar.signed().into() } else { scalar.bits().into() }).then_some(scalar)
}

fn float(width: u32, text: &str) -> Option<Scalar> {
    // Going to 32 bits by way of 64 would round twice.
    let value = if width == 32 { text.parse::<f32>().ok()?.into() } else { text.parse().ok()? };
    let scalar = Scalar::from_float(width, value)?;
    (scalar.float()?.is_finite() || !text.bytes().any(|byte| byte.is_ascii_digit())).then_some(scalar)
}
