//! Vulkan's formats for SPIR-V's.

use ash::vk::Format as Vk;
use spirula::grammar::ImageFormat as Spv;

use super::data::Number::{self, Float, Normalized, Signed, Unsigned};

/// Packed formats count as 16-bit integers, which take any bits and must come out equal.
const PACKED: Number = Unsigned(2);

/// Each with its component.
const FORMATS: &[(Spv, Vk, Number)] = &[
    (Spv::Rgba32f, Vk::R32G32B32A32_SFLOAT, Float(4)),
    (Spv::Rg32f, Vk::R32G32_SFLOAT, Float(4)),
    (Spv::R32f, Vk::R32_SFLOAT, Float(4)),
    (Spv::Rgba16f, Vk::R16G16B16A16_SFLOAT, Float(2)),
    (Spv::Rg16f, Vk::R16G16_SFLOAT, Float(2)),
    (Spv::R16f, Vk::R16_SFLOAT, Float(2)),
    (Spv::Rgba16, Vk::R16G16B16A16_UNORM, Normalized(2)),
    (Spv::Rg16, Vk::R16G16_UNORM, Normalized(2)),
    (Spv::R16, Vk::R16_UNORM, Normalized(2)),
    (Spv::Rgba8, Vk::R8G8B8A8_UNORM, Normalized(1)),
    (Spv::Rg8, Vk::R8G8_UNORM, Normalized(1)),
    (Spv::R8, Vk::R8_UNORM, Normalized(1)),
    (Spv::Rgba16Snorm, Vk::R16G16B16A16_SNORM, Normalized(2)),
    (Spv::Rg16Snorm, Vk::R16G16_SNORM, Normalized(2)),
    (Spv::R16Snorm, Vk::R16_SNORM, Normalized(2)),
    (Spv::Rgba8Snorm, Vk::R8G8B8A8_SNORM, Normalized(1)),
    (Spv::Rg8Snorm, Vk::R8G8_SNORM, Normalized(1)),
    (Spv::R8Snorm, Vk::R8_SNORM, Normalized(1)),
    (Spv::R64i, Vk::R64_SINT, Signed(8)),
    (Spv::Rgba32i, Vk::R32G32B32A32_SINT, Signed(4)),
    (Spv::Rg32i, Vk::R32G32_SINT, Signed(4)),
    (Spv::R32i, Vk::R32_SINT, Signed(4)),
    (Spv::Rgba16i, Vk::R16G16B16A16_SINT, Signed(2)),
    (Spv::Rg16i, Vk::R16G16_SINT, Signed(2)),
    (Spv::R16i, Vk::R16_SINT, Signed(2)),
    (Spv::Rgba8i, Vk::R8G8B8A8_SINT, Signed(1)),
    (Spv::Rg8i, Vk::R8G8_SINT, Signed(1)),
    (Spv::R8i, Vk::R8_SINT, Signed(1)),
    (Spv::R64ui, Vk::R64_UINT, Unsigned(8)),
    (Spv::Rgba32ui, Vk::R32G32B32A32_UINT, Unsigned(4)),
    (Spv::Rg32ui, Vk::R32G32_UINT, Unsigned(4)),
    (Spv::R32ui, Vk::R32_UINT, Unsigned(4)),
    (Spv::Rgba16ui, Vk::R16G16B16A16_UINT, Unsigned(2)),
    (Spv::Rg16ui, Vk::R16G16_UINT, Unsigned(2)),
    (Spv::R16ui, Vk::R16_UINT, Unsigned(2)),
    (Spv::Rgba8ui, Vk::R8G8B8A8_UINT, Unsigned(1)),
    (Spv::Rg8ui, Vk::R8G8_UINT, Unsigned(1)),
    (Spv::R8ui, Vk::R8_UINT, Unsigned(1)),
    (Spv::R11fG11fB10f, Vk::B10G11R11_UFLOAT_PACK32, PACKED),
    (Spv::Rgb10A2, Vk::A2B10G10R10_UNORM_PACK32, PACKED),
    (Spv::Rgb10a2ui, Vk::A2B10G10R10_UINT_PACK32, PACKED),
];

/// The format for an image that declares `format`, and whose texels are read as `sampled`.
pub(super) fn choose(format: Spv, sampled: Number) -> (Vk, Number) {
    FORMATS.iter().find(|row| row.0 == format).map_or_else(|| widest(sampled), |row| (row.1, row.2))
}

/// The format that loses least of four such numbers.
pub(super) fn widest(number: Number) -> (Vk, Number) {
    match number {
        Signed(8) => (Vk::R64_SINT, number),
        Unsigned(8) => (Vk::R64_UINT, number),
        Signed(_) => (Vk::R32G32B32A32_SINT, Signed(4)),
        Unsigned(_) => (Vk::R32G32B32A32_UINT, Unsigned(4)),
        Float(_) | Normalized(_) => (Vk::R32G32B32A32_SFLOAT, Float(4)),
    }
}

/// The kind of number in a vertex format of 16 or 32 bits, as one of 32 bits.
pub(super) fn component_of(format: Vk) -> Number {
    match format {
        Vk::R16_UINT | Vk::R16G16_UINT | Vk::R16G16B16_UINT | Vk::R16G16B16A16_UINT => Unsigned(4),
        Vk::R32_UINT | Vk::R32G32_UINT | Vk::R32G32B32_UINT | Vk::R32G32B32A32_UINT => Unsigned(4),
        Vk::R16_SINT | Vk::R16G16_SINT | Vk::R16G16B16_SINT | Vk::R16G16B16A16_SINT => Signed(4),
        Vk::R32_SINT | Vk::R32G32_SINT | Vk::R32G32B32_SINT | Vk::R32G32B32A32_SINT => Signed(4),
        _ => Float(4),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_declared_format_has_a_row_of_its_own() {
        for entry in Spv::KIND.table().entries().iter().filter(|entry| entry.name() != "Unknown") {
            let rows: Vec<_> = FORMATS.iter().filter(|row| row.0.0 == entry.value()).collect();
            assert_eq!(rows.len(), 1, "{}", entry.name());
            assert_eq!(FORMATS.iter().filter(|row| row.1 == rows[0].1).count(), 1, "{}", entry.name());
        }
    }
}
