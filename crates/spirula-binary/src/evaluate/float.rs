//! IEEE 754 numbers of 16, 32 and 64 bits, by way of `f64`.
//!
//! An `f64` has over twice the digits of the others, so a sum, product or quotient that is rounded first to `f64` and
//! then to them is the correctly rounded one.

use super::{Scalar, Unfoldable};

/// The least positive normal half, and the step between the halves below it.
pub(super) const HALF_MIN_NORMAL: f64 = 1.0 / (1 << 14) as f64;
const HALF_STEP: f64 = HALF_MIN_NORMAL / 1024.0;

/// The digits that an `f64` has beyond a half's, and the difference of their exponents' biases.
const EXTRA_DIGITS: u32 = 42;
const REBIAS: u64 = (1023 - 15) << 52;

pub(super) fn decode(scalar: Scalar) -> Result<f64, Unfoldable> {
    let bits = scalar.bits();
    match scalar.width() {
        16 => {
            let magnitude = match bits & 0x7fff {
                small @ ..0x400 => small as f64 * HALF_STEP,
                0x7c00 => f64::INFINITY,
                0x7c01.. => f64::NAN,
                normal => f64::from_bits((normal << EXTRA_DIGITS) + REBIAS),
            };
            Ok(if bits & 0x8000 == 0 { magnitude } else { -magnitude })
        }
        32 => Ok(f32::from_bits(bits as u32).into()),
        64 => Ok(f64::from_bits(bits)),
        _ => Err(Unfoldable::Unsupported),
    }
}

/// Rounds to the nearest, ties to even. Every NaN becomes the same one, since hosts differ in what they make.
pub(super) fn encode(value: f64, width: u32) -> Result<u64, Unfoldable> {
    Ok(match (width, value.is_nan()) {
        (16, true) => 0x7e00,
        (32, true) => 0x7fc0_0000,
        (64, true) => 0x7ff8 << 48,
        (16, false) => u64::from(value.is_sign_negative()) << 15 | half_magnitude(value.abs()),
        (32, false) => (value as f32).to_bits().into(),
        (64, false) => value.to_bits(),
        _ => return Err(Unfoldable::Unsupported),
    })
}

fn half_magnitude(value: f64) -> u64 {
    if value < HALF_MIN_NORMAL {
        // Next to 2^52 an `f64` counts in ones, so the addition rounds.
        const ONES: f64 = (1_u64 << 52) as f64;
        return (value / HALF_STEP + ONES).to_bits() - ONES.to_bits();
    }
    let bits = value.to_bits() - REBIAS;
    let odd = bits >> EXTRA_DIGITS & 1;
    ((bits + (1 << (EXTRA_DIGITS - 1)) - 1 + odd) >> EXTRA_DIGITS).min(0x7c00)
}

/// An integer as the nearest float. Going through `f64` would round a large one twice.
pub(super) fn from_integer(value: i128, width: u32) -> Result<u64, Unfoldable> {
    encode(if width == 32 { (value as f32).into() } else { value as f64 }, width)
}
