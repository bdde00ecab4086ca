//! Floats that are not IEEE 754.

use super::extensions::Feature;
use super::features as f;
use crate::print::Encoding;

pub(super) struct Spelling {
    pub(super) scalar: &'static str,
    pub(super) prefix: &'static str,
    pub(super) from_bits: &'static str,
    pub(super) to_bits: &'static str,
    pub(super) feature: &'static Feature,
}

impl Encoding {
    pub(super) fn spelling(self) -> Spelling {
        let (scalar, prefix, from_bits, to_bits, feature) = match self {
            Self::BFloat16 => ("bfloat16_t", "bf16", "uintBitsToBFloat16EXT", "bfloat16BitsToUintEXT", f::BFLOAT16),
            Self::E4M3 => ("floate4m3_t", "fe4m3", "uintBitsToFloate4m3EXT", "floate4m3BitsToUintEXT", f::FLOAT_E4M3),
            Self::E5M2 => ("floate5m2_t", "fe5m2", "uintBitsToFloate5m2EXT", "floate5m2BitsToUintEXT", f::FLOAT_E5M2),
        };
        Spelling { scalar, prefix, from_bits, to_bits, feature }
    }

    /// The number that these bits stand for, which a single holds exactly.
    pub(super) fn value(self, bits: u64) -> f32 {
        match self {
            Self::BFloat16 => f32::from_bits((bits as u32) << 16),
            Self::E5M2 => half::f16::from_bits((bits as u16) << 8).to_f32(),
            Self::E4M3 if bits & 0x7f == 0x7f => f32::NAN,
            // As a half with one more exponent bit, whose bias is greater by eight.
            Self::E4M3 => half::f16::from_bits(((bits & 0x80) << 8 | (bits & 0x7f) << 7) as u16).to_f32() * 256.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_extremes_have_their_values() {
        assert_eq!([0x7e, 0x01, 0xb8].map(|bits| Encoding::E4M3.value(bits)), [448.0, 1.0 / 512.0, -1.0]);
        assert_eq!([0x7b, 0x7c].map(|bits| Encoding::E5M2.value(bits)), [57344.0, f32::INFINITY]);
        assert_eq!(Encoding::BFloat16.value(0x3fc0), 1.5);
    }
}
