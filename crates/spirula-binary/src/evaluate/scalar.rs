//! One operation on scalars.

use core::fmt;

use spirula_grammar::Code;

use super::float::{self, HALF_MIN_NORMAL};

/// The bits of a Boolean, an integer or an IEEE 754 float. As in SPIR-V, the operation decides how they are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scalar {
    width: u32,
    bits: u64,
}

impl Scalar {
    /// The low `width` bits of `bits`. A Boolean has a width of 1.
    #[inline]
    pub const fn new(width: u32, bits: u64) -> Self {
        Self { width, bits: bits & ones(width) }
    }

    /// How many bits it has.
    #[inline]
    pub const fn width(self) -> u32 {
        self.width
    }

    /// Its bits, extended with zeros.
    #[inline]
    pub const fn bits(self) -> u64 {
        self.bits
    }

    /// Its bits, extended with the sign.
    #[inline]
    pub const fn signed(self) -> i64 {
        let unused = 64_u32.saturating_sub(self.width) % 64;
        (self.bits << unused) as i64 >> unused
    }

    /// Its value as a float of 16, 32 or 64 bits.
    pub fn float(self) -> Option<f64> {
        float::decode(self).ok()
    }

    /// The float of 16, 32 or 64 bits that is nearest to `value`.
    pub fn from_float(width: u32, value: f64) -> Option<Self> {
        float::encode(value, width).ok().map(|bits| Self::new(width, bits))
    }
}

const fn ones(count: u32) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

/// Why an operation has no constant result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unfoldable {
    /// SPIR-V gives no result for these values, as for a division by zero or a shift by the whole width.
    Undefined,
    /// The opcode is no operation on scalars, or not on this number of operands or these widths.
    Unsupported,
}

impl fmt::Display for Unfoldable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Undefined => "the result is undefined",
            Self::Unsupported => "the operation cannot be evaluated",
        })
    }
}

impl core::error::Error for Unfoldable {}

/// The result, `width` bits wide, of an arithmetic, bit, logical, relational or conversion instruction.
///
/// Floats round to the nearest and keep denormals. The result is the same on every host, NaNs included.
///
/// ```
/// use spirula_binary::{Scalar, Unfoldable, evaluate};
/// use spirula_grammar::Code;
///
/// let int = |value: i64| Scalar::new(32, value as u64);
/// assert_eq!(evaluate(Code::SMod, 32, &[int(-7), int(3)]), Ok(int(2)));
/// assert_eq!(evaluate(Code::SRem, 32, &[int(-7), int(3)]), Ok(int(-1)));
/// assert_eq!(evaluate(Code::SLessThan, 1, &[int(-7), int(3)]), Ok(Scalar::new(1, 1)));
/// assert_eq!(evaluate(Code::SDiv, 32, &[int(1), int(0)]), Err(Unfoldable::Undefined));
/// ```
pub fn evaluate(code: Code, width: u32, operands: &[Scalar]) -> Result<Scalar, Unfoldable> {
    if !operands.iter().map(|operand| operand.width).chain([width]).all(|width| (1..=64).contains(&width)) {
        return Err(Unfoldable::Unsupported);
    }
    let bits = match (code, operands) {
        (_, &[a]) => unary(code, width, a)?,
        (_, &[a, b]) => binary(code, a, b)?,
        (Code::Select, &[condition, a, b]) => (if condition.bits != 0 { a } else { b }).bits,
        (Code::BitFieldUExtract | Code::BitFieldSExtract, &[base, offset, count]) => {
            let (offset, count) = bit_field(width, offset, count)?;
            let field = Scalar::new(count, base.bits.unbounded_shr(offset));
            if code == Code::BitFieldSExtract { field.signed() as u64 } else { field.bits }
        }
        (Code::BitFieldInsert, &[base, insert, offset, count]) => {
            let (offset, count) = bit_field(width, offset, count)?;
            let mask = ones(count).unbounded_shl(offset);
            (base.bits & !mask) | (insert.bits.unbounded_shl(offset) & mask)
        }
        _ => return Err(Unfoldable::Unsupported),
    };
    Ok(Scalar::new(width, bits))
}

fn bit_field(width: u32, offset: Scalar, count: Scalar) -> Result<(u32, u32), Unfoldable> {
    let fits = offset.bits.saturating_add(count.bits) <= width.into();
    fits.then_some((offset.bits as u32, count.bits as u32)).ok_or(Unfoldable::Undefined)
}

fn unary(code: Code, width: u32, a: Scalar) -> Result<u64, Unfoldable> {
    let signed_max = (ones(width) >> 1) as i64;
    Ok(match code {
        Code::UConvert | Code::CopyObject => a.bits,
        Code::Bitcast if width == a.width => a.bits,
        Code::SConvert => a.signed() as u64,
        Code::SNegate => a.bits.wrapping_neg(),
        Code::Not | Code::LogicalNot => !a.bits,
        Code::BitReverse => a.bits.reverse_bits() >> (64 - a.width),
        Code::BitCount => a.bits.count_ones().into(),
        Code::SatConvertSToU => (a.signed().max(0) as u64).min(ones(width)),
        Code::SatConvertUToS => a.bits.min(signed_max as u64),
        Code::ConvertSToF => float::from_integer(a.signed().into(), width)?,
        Code::ConvertUToF => float::from_integer(a.bits.into(), width)?,
        Code::ConvertFToS => truncate(a, (-signed_max - 1).into(), signed_max.into())?,
        Code::ConvertFToU => truncate(a, 0, ones(width).into())?,
        Code::FConvert => float::encode(float::decode(a)?, width)?,
        Code::FNegate => a.bits ^ 1 << (a.width - 1),
        Code::SignBitSet => a.bits >> (a.width - 1),
        Code::IsNan => float::decode(a)?.is_nan().into(),
        Code::IsInf => float::decode(a)?.is_infinite().into(),
        Code::IsFinite => float::decode(a)?.is_finite().into(),
        Code::QuantizeToF16 => {
            let value = float::decode(a)?;
            let value = if value.abs() < HALF_MIN_NORMAL { value * 0.0 } else { value };
            float::encode(float::decode(Scalar::new(16, float::encode(value, 16)?))?, width)?
        }
        _ => return Err(Unfoldable::Unsupported),
    })
}

fn truncate(a: Scalar, least: i128, most: i128) -> Result<u64, Unfoldable> {
    let value = float::decode(a)?;
    let fits = !value.is_nan() && (least..=most).contains(&(value as i128));
    fits.then_some(value as i128 as u64).ok_or(Unfoldable::Undefined)
}

fn binary(code: Code, a: Scalar, b: Scalar) -> Result<u64, Unfoldable> {
    let (x, y, s, t) = (a.bits, b.bits, a.signed(), b.signed());
    let overflows = t == -1 && x == 1 << (a.width - 1);
    Ok(match code {
        Code::UDiv | Code::UMod if y == 0 => return Err(Unfoldable::Undefined),
        Code::SDiv | Code::SRem | Code::SMod if y == 0 || overflows => return Err(Unfoldable::Undefined),
        Code::ShiftLeftLogical | Code::ShiftRightLogical | Code::ShiftRightArithmetic if y >= a.width.into() => {
            return Err(Unfoldable::Undefined);
        }
        Code::IAdd => x.wrapping_add(y),
        Code::ISub => x.wrapping_sub(y),
        Code::IMul => x.wrapping_mul(y),
        Code::UDiv => x / y,
        Code::UMod => x % y,
        Code::SDiv => (s / t) as u64,
        Code::SMod if s % t != 0 && (s < 0) != (t < 0) => (s % t + t) as u64,
        Code::SRem | Code::SMod => (s % t) as u64,
        Code::ShiftLeftLogical => x << y,
        Code::ShiftRightLogical => x >> y,
        Code::ShiftRightArithmetic => (s >> y) as u64,
        Code::BitwiseOr | Code::LogicalOr => x | y,
        Code::BitwiseAnd | Code::LogicalAnd => x & y,
        Code::BitwiseXor => x ^ y,
        Code::IEqual | Code::LogicalEqual => (x == y).into(),
        Code::INotEqual | Code::LogicalNotEqual => (x != y).into(),
        Code::ULessThan => (x < y).into(),
        Code::ULessThanEqual => (x <= y).into(),
        Code::UGreaterThan => (x > y).into(),
        Code::UGreaterThanEqual => (x >= y).into(),
        Code::SLessThan => (s < t).into(),
        Code::SLessThanEqual => (s <= t).into(),
        Code::SGreaterThan => (s > t).into(),
        Code::SGreaterThanEqual => (s >= t).into(),
        _ => float_binary(code, a.width, float::decode(a)?, float::decode(b)?)?,
    })
}

fn float_binary(code: Code, width: u32, x: f64, y: f64) -> Result<u64, Unfoldable> {
    let unordered = x.is_nan() || y.is_nan();
    let number = |value| float::encode(value, width);
    let holds = match code {
        Code::FAdd => return number(x + y),
        Code::FSub => return number(x - y),
        Code::FMul => return number(x * y),
        Code::FDiv => return number(x / y),
        Code::FRem | Code::FMod if y == 0.0 => return Err(Unfoldable::Undefined),
        Code::FRem => return number(x % y),
        Code::FMod if x % y != 0.0 && (x < 0.0) != (y < 0.0) => return number(x % y + y),
        Code::FMod => return number((x % y).copysign(y)),
        Code::Ordered => !unordered,
        Code::Unordered => unordered,
        Code::FOrdEqual => x == y,
        Code::FOrdNotEqual | Code::LessOrGreater => !unordered && x != y,
        Code::FOrdLessThan => x < y,
        Code::FOrdLessThanEqual => x <= y,
        Code::FOrdGreaterThan => x > y,
        Code::FOrdGreaterThanEqual => x >= y,
        Code::FUnordEqual => unordered || x == y,
        Code::FUnordNotEqual => x != y,
        Code::FUnordLessThan => unordered || x < y,
        Code::FUnordLessThanEqual => unordered || x <= y,
        Code::FUnordGreaterThan => unordered || x > y,
        Code::FUnordGreaterThanEqual => unordered || x >= y,
        _ => return Err(Unfoldable::Unsupported),
    };
    Ok(holds.into())
}
