use std::io::Write;

use super::float::Exact;
use super::{Class, NumberType};

pub(crate) fn push_integer(out: &mut Vec<u8>, value: impl itoa::Integer) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

/// The digits of a number below 10^8, padded with zero bytes, and how many they are. It takes no branch.
#[inline(always)]
pub(crate) fn short_digits(value: u32) -> ([u8; 8], usize) {
    // Each step splits every lane in two, dividing by multiplication.
    let fours = u64::from(value / 10_000) | u64::from(value % 10_000) << 32;
    let hundreds = ((fours * 10_486) >> 20) & 0x7f_0000_007f;
    let pairs = hundreds | (fours - 100 * hundreds) << 16;
    let tens = ((pairs * 103) >> 10) & 0x000f_000f_000f_000f;
    let digits = tens | (pairs - 10 * tens) << 8;
    let zeros = (digits | 1 << 56).trailing_zeros() / 8;
    (((digits | 0x3030_3030_3030_3030) >> (8 * zeros)).to_le_bytes(), 8 - zeros as usize)
}

/// The numbers that [`short_digits`] takes lie below this.
pub(crate) const SHORT: u32 = 100_000_000;

#[inline(always)]
pub(crate) fn push_word(out: &mut Vec<u8>, value: u32) {
    if value >= SHORT {
        return push_integer(out, value);
    }
    let (digits, length) = short_digits(value);
    let end = out.len() + length;
    out.extend_from_slice(&digits);
    out.truncate(end);
}

/// Writes the top `digits` hex digits of `bits`.
pub(crate) fn push_hex(out: &mut Vec<u8>, bits: u64, digits: u32) {
    out.extend((0..digits).map(|place| b"0123456789abcdef"[(bits << (4 * place) >> 60) as usize]));
}

impl NumberType {
    /// Writes a literal of one or two words. The type must have literals.
    pub(crate) fn print(self, out: &mut Vec<u8>, words: &[u32]) {
        let bits = words.iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word));
        let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
        match (self.class, self.width) {
            (Class::Unsigned | Class::Signed, _) if bits < 1 << 31 => push_word(out, bits as u32),
            (Class::Unsigned, _) => push_integer(out, bits),
            (Class::Signed, ..=32) => push_integer(out, bits as i32),
            (Class::Signed, _) => push_integer(out, bits as i64),
            (Class::Ieee, 32) if single.is_normal() || single == 0.0 => push_decimal(out, single.into(), 9),
            (Class::Ieee, 64) if double.is_normal() || double == 0.0 => push_decimal(out, double, 17),
            _ => push_hex_float(out, self.decode_float(bits)),
        }
    }
}

fn push_hex_float(out: &mut Vec<u8>, value: Exact) {
    if value.negative {
        out.push(b'-');
    }
    if value.significand == 0 {
        return out.extend_from_slice(b"0x0p+0");
    }
    out.extend_from_slice(b"0x1");
    let fraction = value.significand << value.significand.leading_zeros() << 1;
    if fraction != 0 {
        out.push(b'.');
        push_hex(out, fraction, 16 - fraction.trailing_zeros() / 4);
    }
    out.extend_from_slice(if value.magnitude() < 0 { b"p" } else { b"p+" });
    push_integer(out, value.magnitude());
}

/// Writes a finite number as C's `%g` does with this precision.
fn push_decimal(out: &mut Vec<u8>, value: f64, precision: u32) {
    if value.is_sign_negative() {
        out.push(b'-');
    }
    let value = value.abs();
    if value < 1e9 && f64::from(value as u32) == value {
        return push_word(out, value as u32);
    }
    let (rounded, exponent) = significant_digits(value, precision);
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(rounded).trim_end_matches('0').as_bytes();
    let scientific = exponent < -4 || exponent >= precision as i32;
    match if scientific { 1 } else { exponent + 1 } {
        whole @ ..=0 => {
            out.extend_from_slice(&b"0.000"[..2 + -whole as usize]);
            out.extend_from_slice(digits);
        }
        whole => {
            out.extend((0..whole as usize).map(|place| digits.get(place).unwrap_or(&b'0')));
            if let Some(fraction @ [_, ..]) = digits.get(whole as usize..) {
                out.push(b'.');
                out.extend_from_slice(fraction);
            }
        }
    }
    if scientific {
        out.extend_from_slice(if exponent < 0 { b"e-" } else { b"e+" });
        out.extend((exponent.abs() < 10).then_some(b'0'));
        push_integer(out, exponent.abs());
    }
}

/// The leading decimal digits of a positive number, rounded to even, and the power of ten of the first.
fn significant_digits(value: f64, precision: u32) -> (u64, i32) {
    let mut buffer = [b'0'; 32];
    let mut unused = &mut buffer[..];
    write!(unused, "{value:.*e}", precision as usize - 1).expect("17 digits and an exponent fit");
    let length = 32 - unused.len();
    let (digits, exponent) = buffer[..length].split_at(precision as usize + 1);
    let read =
        |text: &[u8]| text.iter().filter(|b| b.is_ascii_digit()).fold(0, |sum, b| sum * 10 + u64::from(b - b'0'));
    (read(digits), read(exponent) as i32 * if exponent[1] == b'-' { -1 } else { 1 })
}

#[cfg(test)]
mod tests {
    #[test]
    fn words_print_in_decimal() {
        let powers = (0..10).flat_map(|power| [10_u32.pow(power) - 1, 10_u32.pow(power)]);
        for value in (0..10_000).flat_map(|value| [value, value * 10_001]).chain(powers).chain([u32::MAX]) {
            let mut text = Vec::new();
            super::push_word(&mut text, value);
            assert_eq!(text, value.to_string().as_bytes());
        }
    }
}
