//! Scalars as text. Every bit pattern has a spelling that reads back as itself.

use std::fmt::{self, Write};

use half::f16;

use crate::TypeKind;

/// The NaN that `nan` stands for: positive and quiet, with no payload.
pub(super) fn plain_nan(width: u8) -> u64 {
    match width {
        16 => 0x7e00,
        32 => 0x7fc0_0000,
        _ => 0x7ff8 << 48,
    }
}

pub(super) fn write_scalar(out: &mut impl Write, kind: TypeKind, bits: u64) -> fmt::Result {
    match kind {
        TypeKind::Bool => write!(out, "{}", bits != 0),
        TypeKind::Int { bits: width @ 1..=64, signed: true } => {
            write!(out, "{}", (bits << (64 - width)).cast_signed() >> (64 - width))
        }
        _ if !has_digits(kind, bits) => write!(out, "bits({bits:#x})"),
        TypeKind::Float { bits: width, .. } if bits == plain_nan(width) => out.write_str("nan"),
        TypeKind::Float { bits: 16, .. } => write!(out, "{:?}", shortest_half(f16::from_bits(bits as u16))),
        TypeKind::Float { bits: 32, .. } => write!(out, "{:?}", f32::from_bits(bits as u32)),
        TypeKind::Float { .. } => write!(out, "{:?}", f64::from_bits(bits)),
        _ => write!(out, "{bits}"),
    }
}

/// Whether a scalar can be written without `bits(…)`.
pub(super) fn has_digits(kind: TypeKind, bits: u64) -> bool {
    let TypeKind::Float { bits: width, encoding } = kind else { return true };
    let is_nan = match width {
        16 => f16::from_bits(bits as u16).is_nan(),
        32 => f32::from_bits(bits as u32).is_nan(),
        _ => f64::from_bits(bits).is_nan(),
    };
    encoding.is_none() && (!is_nan || bits == plain_nan(width))
}

/// The number with the fewest digits that rounds to `value`.
fn shortest_half(value: f16) -> f64 {
    let exact = value.to_f64();
    let mut candidates = (0..5).filter_map(|digits| format!("{exact:.digits$e}").parse().ok());
    candidates.find(|&short| f16::from_f64(short).to_bits() == value.to_bits()).unwrap_or(exact)
}
