//! Converts between the bits of a float and its exact value.

use super::{Class, NumberType};

/// `significand * 2^exponent`. Infinities and NaNs count as numbers one binade past the largest finite one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Exact {
    pub negative: bool,
    pub significand: u64,
    pub exponent: i64,
}

impl Exact {
    /// The exponent of its leading bit. It must not be zero.
    pub(super) fn magnitude(self) -> i64 {
        self.exponent + i64::from(self.significand.ilog2())
    }

    /// How many whole units of `2^unit` it holds, which must be fewer than `2^64`.
    fn units(self, unit: i64) -> u64 {
        match self.exponent - unit {
            _ if self.significand == 0 => 0,
            shift @ 0.. => self.significand << shift,
            shift @ -63..0 => self.significand >> -shift,
            _ => 0,
        }
    }

    /// Whether it is a multiple of `2^unit`.
    fn is_multiple(self, unit: i64) -> bool {
        self.significand == 0 || self.exponent + i64::from(self.significand.trailing_zeros()) >= unit
    }
}

/// A sign, a biased exponent and a fraction, as in IEEE 754.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    exponent_bits: u32,
    fraction_bits: u32,
}

impl Layout {
    pub(super) const F32: Self = Self { exponent_bits: 8, fraction_bits: 23 };
    pub(super) const F64: Self = Self { exponent_bits: 11, fraction_bits: 52 };

    fn bias(self) -> i64 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    fn sign(self, negative: bool) -> u64 {
        u64::from(negative) << (self.exponent_bits + self.fraction_bits)
    }

    /// The highest exponent with no fraction.
    fn infinity(self) -> u64 {
        ((1 << self.exponent_bits) - 1) << self.fraction_bits
    }

    pub(super) fn decode(self, bits: u64) -> Exact {
        let biased = (bits & self.infinity()) >> self.fraction_bits;
        Exact {
            negative: bits & self.sign(true) != 0,
            significand: bits & ((1 << self.fraction_bits) - 1) | u64::from(biased != 0) << self.fraction_bits,
            exponent: biased.max(1) as i64 - self.bias() - i64::from(self.fraction_bits),
        }
    }

    /// The bits without the sign, rounded toward zero; `None` past the highest exponent.
    fn encode(self, value: Exact) -> Option<u64> {
        if value.significand == 0 {
            return Some(0);
        }
        let biased = (value.magnitude() + self.bias()).max(1);
        // The leading bit of a normal number carries into the exponent.
        (biased < 1 << self.exponent_bits).then(|| {
            (((biased - 1) as u64) << self.fraction_bits)
                + value.units(biased - self.bias() - i64::from(self.fraction_bits))
        })
    }
}

/// These take only float types that have literals.
impl NumberType {
    fn layout(self) -> Layout {
        let (exponent_bits, fraction_bits) = match (self.class, self.width) {
            (Class::BFloat16, _) => (8, 7),
            (Class::E4M3, _) => (4, 3),
            (Class::E5M2, _) => (5, 2),
            (Class::E2M3, _) => (2, 3),
            (Class::E3M2, _) => (3, 2),
            (Class::E2M1, _) => (2, 1),
            (_, 16) => (5, 10),
            (_, 32) => return Layout::F32,
            _ => return Layout::F64,
        };
        Layout { exponent_bits, fraction_bits }
    }

    pub(super) fn decode_float(self, bits: u64) -> Exact {
        match self.class {
            Class::E8M0 => Exact { negative: false, significand: 1, exponent: i64::from(bits as u8) - 127 },
            Class::MxInt8 => {
                Exact { negative: (bits as i8) < 0, significand: (bits as i8).unsigned_abs().into(), exponent: -6 }
            }
            _ => self.layout().decode(bits),
        }
    }

    /// `None` if the type cannot hold the value. Only a value written in hex may be an infinity or a NaN.
    pub(super) fn encode_float(self, value: Exact, hex: bool) -> Option<u64> {
        match self.class {
            Class::E8M0 if value.negative || !value.significand.is_power_of_two() => None,
            Class::E8M0 => u8::try_from(value.magnitude() + 127).ok().filter(|&bits| hex || bits != 255).map(u64::from),
            Class::MxInt8 if value.significand != 0 && (value.magnitude() > 1 || !value.is_multiple(-6)) => None,
            Class::MxInt8 => {
                let units = value.units(-6) as i64;
                i8::try_from(if value.negative { -units } else { units }).ok().map(|bits| u64::from(bits as u8))
            }
            _ => self.encode_with_layout(value, hex),
        }
    }

    fn encode_with_layout(self, value: Exact, hex: bool) -> Option<u64> {
        let layout = self.layout();
        let has_infinity = matches!(self.class, Class::Ieee | Class::BFloat16 | Class::E5M2);
        let bits = match layout.encode(value) {
            Some(bits) if hex => bits,
            None if hex && has_infinity => layout.infinity(),
            Some(bits) if has_infinity && bits < layout.infinity() => bits,
            Some(bits) if !has_infinity => {
                let largest = layout.sign(true) - if self.class == Class::E4M3 { 2 } else { 1 };
                let exact = value.is_multiple(layout.decode(largest).exponent);
                (bits < largest || (bits == largest && exact)).then_some(bits)?
            }
            _ => return None,
        };
        Some(bits | layout.sign(value.negative))
    }
}
