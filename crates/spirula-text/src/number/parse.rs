use super::float::{Exact, Layout};
use super::{Class, NumberType};

/// What is wrong with a literal, to follow it in a sentence.
type Problem = &'static str;

const NOT_INTEGER: Problem = "is not an integer";
const NOT_FLOAT: Problem = "is not a decimal number, or a hex float such as 0x1.8p+3";
const OUT_OF_RANGE: Problem = "does not fit its type";

/// A decimal, hex or octal number, as in C.
pub(crate) fn parse_u32(text: &[u8]) -> Result<u32, Problem> {
    NumberType::U32.parse_integer(text).map(|bits| bits as u32)
}

impl NumberType {
    /// The bits of a literal, extended to 64 as SPIR-V extends narrow ones to a word.
    pub(crate) fn parse(self, text: &[u8]) -> Result<u64, Problem> {
        if !self.has_literals() {
            Err("has a type without literals: write each word as !NUMBER")
        } else if self.is_integer() {
            self.parse_integer(text)
        } else {
            self.parse_float(text)
        }
    }

    fn parse_integer(self, text: &[u8]) -> Result<u64, Problem> {
        let (negative, unsigned) = split_sign(text);
        let (radix, digits) = match unsigned {
            [] | [b'0', b'x' | b'X'] => return Err(NOT_INTEGER),
            [b'0', b'x' | b'X', digits @ ..] => (16, digits),
            [b'0', digits @ ..] => (8, digits),
            digits => (10, digits),
        };
        let mut magnitude = 0_u64;
        for &byte in digits {
            let digit = char::from(byte).to_digit(radix).ok_or(NOT_INTEGER)?;
            let next = magnitude.checked_mul(radix.into()).and_then(|shifted| shifted.checked_add(digit.into()));
            magnitude = next.ok_or(OUT_OF_RANGE)?;
        }
        let (value, span) = (i128::from(magnitude), 1_i128 << self.width);
        match (self.class, negative) {
            (Class::Unsigned, true) => Err("is negative, but its type is unsigned"),
            (Class::Unsigned, false) if value < span => Ok(magnitude),
            (Class::Signed, true) if value <= span / 2 => Ok(magnitude.wrapping_neg()),
            (Class::Signed, false) if 2 * value < span => Ok(magnitude),
            // Bare hex gives the bits, the sign bit among them.
            (Class::Signed, false) if value < span && radix == 16 && text[0] == b'0' => Ok((value - span) as u64),
            _ => Err(OUT_OF_RANGE),
        }
    }

    fn parse_float(self, text: &[u8]) -> Result<u64, Problem> {
        let (negative, unsigned) = split_sign(text);
        if let [b'0', b'x' | b'X', digits @ ..] = unsigned {
            return self.encode_float(parse_hex_float(negative, digits).ok_or(NOT_FLOAT)?, true).ok_or(OUT_OF_RANGE);
        }
        // This keeps out `inf` and `nan`, which Rust would take.
        let decimal = str::from_utf8(text).ok().filter(|_| matches!(unsigned, [b'0'..=b'9' | b'.', ..]));
        let decimal = decimal.ok_or(NOT_FLOAT)?;
        // Narrow types round to the nearest 32-bit float, and from there toward zero.
        let value = if self.width == 64 {
            Layout::F64.decode(decimal.parse::<f64>().or(Err(NOT_FLOAT))?.to_bits())
        } else {
            Layout::F32.decode(decimal.parse::<f32>().or(Err(NOT_FLOAT))?.to_bits().into())
        };
        self.encode_float(value, false).ok_or(OUT_OF_RANGE)
    }
}

fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

/// Reads what follows `0x`.
fn parse_hex_float(negative: bool, text: &[u8]) -> Option<Exact> {
    let (digits, power) = text.split_at(text.iter().position(|&byte| byte == b'p')?);
    let mut value = Exact { negative, significand: 0, exponent: 0 };
    let mut in_fraction = false;
    for &byte in digits {
        if byte == b'.' && !in_fraction {
            in_fraction = true;
            continue;
        }
        let digit = u64::from(char::from(byte).to_digit(16)?);
        if value.significand >> 60 == 0 {
            value.significand = value.significand << 4 | digit;
        } else {
            // The lowest bit is past every type's precision, and records that the value is inexact.
            value.significand |= u64::from(digit != 0);
            value.exponent += 4;
        }
        value.exponent -= 4 * i64::from(in_fraction);
    }
    let (negative_power, power) = split_sign(&power[1..]);
    let add_digit = |sum: i64, &byte: &u8| Some((sum * 10 + i64::from(char::from(byte).to_digit(10)?)).min(1 << 48));
    let power = power.iter().try_fold(0, add_digit).filter(|_| !power.is_empty())?;
    value.exponent += if negative_power { -power } else { power };
    Some(value)
}
