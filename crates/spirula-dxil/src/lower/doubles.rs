//! What DXIL has only for narrower floats, from the arithmetic that it has for doubles and from their bits.

use crate::code::{Cast, Dx, Ty, Val};

const BIAS: u32 = 1023;
const SIGN: u32 = 1 << 31;
/// The bits of the fraction that lie in the high word.
const HIGH_BITS: u32 = 20;
const HIGH_FRACTION: u32 = (1 << HIGH_BITS) - 1;

/// The low word and the high one.
pub(super) fn split(x: Val<'_>) -> [Val<'_>; 2] {
    let b = x.builder();
    if let Some(bits) = x.bits() {
        return [bits, bits >> 32].map(|it| b.word(it as u32));
    }
    let ty = b.types().structure("dx.types.splitdouble", &[Ty::I32; 2]);
    let words = b.call(Dx::SplitDouble, Ty::F64, ty, &[x]);
    [words.extract(0), words.extract(1)]
}

pub(super) fn join(words: [Val<'_>; 2]) -> Val<'_> {
    words[0].builder().call(Dx::MakeDouble, Ty::F64, Ty::F64, &words)
}

/// Two to a power from -1022 to 1023.
pub(super) fn power(exponent: Val<'_>) -> Val<'_> {
    join([exponent.like(0), (exponent + BIAS) << HIGH_BITS])
}

fn trunc(x: Val<'_>) -> Val<'_> {
    let [low, high] = split(x);
    let exponent = (high >> HIGH_BITS & 0x7ff) - BIAS;
    let ones = low.like(u32::MAX);
    // The bits below the point, in each word.
    let in_high = exponent
        .is_less(0)
        .select(low.like(!SIGN), low.like(HIGH_FRACTION) >> (exponent.with(Dx::UMin, HIGH_BITS) & 31));
    let in_low = exponent.is_less(52).select(ones >> ((exponent.with(Dx::SMax, HIGH_BITS) - HIGH_BITS) & 31), 0);
    join([low & !in_low, high & !in_high])
}

/// `how` is one of the four intrinsics that round.
pub(super) fn round(x: Val<'_>, how: Dx) -> Val<'_> {
    let whole = trunc(x);
    match how {
        Dx::Floor => x.is_less(whole).select(whole - 1.0, whole),
        Dx::Ceil => x.is_greater(whole).select(whole + 1.0, whole),
        Dx::RoundEven => {
            let (rest, half) = ((x - whole).unary(Dx::Abs), whole * 0.5);
            let goes_on = rest.is_greater(0.5) | rest.equals(0.5) & !trunc(half).equals(half);
            goes_on.select(whole + x.is_less(0.0).select(x.like(-1.0), 1.0), whole)
        }
        _ => whole,
    }
}

/// A fraction from a half to below one with the sign of `x`, and the exponent. A zero stays one.
pub(super) fn frexp(x: Val<'_>) -> [Val<'_>; 2] {
    let is_tiny = x.unary(Dx::Abs).is_less(f64::MIN_POSITIVE);
    let [low, high] = split(is_tiny.select(x * 2f64.powi(64), x));
    let exponent = (high >> HIGH_BITS & 0x7ff) - is_tiny.select(low.like(BIAS - 1 + 64), BIAS - 1);
    let (fraction, is_zero) = (join([low, high & (SIGN | HIGH_FRACTION) | (BIAS - 1) << HIGH_BITS]), x.equals(0.0));
    [is_zero.select(x, fraction), is_zero.select(low.like(0), exponent)]
}

/// The root of a float is the first guess, and each of Newton's steps doubles its digits.
pub(super) fn sqrt(x: Val<'_>) -> Val<'_> {
    let [fraction, exponent] = frexp(x);
    let scaled = (exponent & 1).is_set().select(fraction * 2.0, fraction);
    let guess = scaled.cast(Cast::Narrow, Ty::F32).unary(Dx::Sqrt).cast(Cast::Widen, Ty::F64);
    let root = (0..2).fold(guess, |root, _| (root + scaled / root) * 0.5) * power(exponent.shift_signed(1));
    (x.equals(0.0) | !x.is_less(f64::INFINITY)).select(x, root)
}
