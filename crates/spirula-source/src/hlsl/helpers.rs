//! Small functions that stand in for what HLSL lacks. Each is written once for each shape that needs it.

use rustc_hash::FxHashSet;

use super::Printer;
use crate::print::prelude::*;
use crate::print::{Base, Shape};

/// A name, after `spirula_`, and a definition. In that, `$T` is the shape, `$F`, `$I` and `$U` are floats and integers
/// of 32 bits with as many lanes, and `@` is the name.
pub(super) type Helper = (&'static str, &'static str);

pub(super) const INT8: Helper = ("int8", "$T @($T x) { return $T($U(x) << 24u) >> 24; }");
pub(super) const FMOD: Helper = ("mod", "$T @($T x, $T y) { return x - y * floor(x / y); }");
pub(super) const FREM: Helper = ("remainder", "$T @($T x, $T y) { return x - y * trunc(x / y); }");
pub(super) const LDEXP: Helper = (
    "ldexp",
    "$T @($T x, $I e) {\n    $I n = clamp(e, -252, 254);\n    \
     return $T($F(x) * asfloat((n / 2 + 127) << 23) * asfloat((n - n / 2 + 127) << 23));\n}",
);
pub(super) const FREXP: Helper = (
    "frexp",
    "$T @($T x, out $I e) {\n    $U bits = asuint($F(x));\n    $U normal = min(bits >> 23u & 255u, 1u);\n    \
     e = $I(((bits >> 23u & 255u) - 126u) * normal);\n    \
     return $T(asfloat(bits & 0x80000000u | (bits & 0x7FFFFFu | 0x3F000000u) * normal));\n}",
);
pub(super) const TO_DOUBLE: Helper = ("asdouble", "$T @(uint64_t$N x) { return asdouble($U(x), $U(x >> 32)); }");
pub(super) const FROM_DOUBLE: Helper = (
    "asuint64",
    "uint64_t$N @($T x) {\n    $U low, high;\n    asuint(x, low, high);\n    return uint64_t$N(high) << 32 | uint64_t$N(low);\n}",
);
pub(super) const PACK_HALF: Helper = ("pack_half", "uint @($T v) { return f32tof16(v.x) | f32tof16(v.y) << 16u; }");
pub(super) const UNPACK_HALF: Helper =
    ("unpack_half", "$T @(uint p) { return f16tof32(uint2(p & 0xFFFFu, p >> 16u)); }");
pub(super) const PACK_UNORM4: Helper = (
    "pack_unorm4",
    "uint @($T v) {\n    $U p = $U(round(saturate(v) * 255.0f));\n    return p.x | p.y << 8u | p.z << 16u | p.w << 24u;\n}",
);
pub(super) const PACK_SNORM4: Helper = (
    "pack_snorm4",
    "uint @($T v) {\n    $U p = $U($I(round(clamp(v, -1.0f, 1.0f) * 127.0f))) & 255u;\n    \
     return p.x | p.y << 8u | p.z << 16u | p.w << 24u;\n}",
);
pub(super) const PACK_UNORM2: Helper =
    ("pack_unorm2", "uint @($T v) {\n    $U p = $U(round(saturate(v) * 65535.0f));\n    return p.x | p.y << 16u;\n}");
pub(super) const PACK_SNORM2: Helper = (
    "pack_snorm2",
    "uint @($T v) {\n    $U p = $U($I(round(clamp(v, -1.0f, 1.0f) * 32767.0f))) & 0xFFFFu;\n    return p.x | p.y << 16u;\n}",
);
pub(super) const UNPACK_UNORM4: Helper =
    ("unpack_unorm4", "$T @(uint p) { return $T($U(p, p >> 8u, p >> 16u, p >> 24u) & 255u) / 255.0f; }");
pub(super) const UNPACK_SNORM4: Helper =
    ("unpack_snorm4", "$T @(uint p) { return max($T($I(p << 24u, p << 16u, p << 8u, p) >> 24) / 127.0f, -1.0f); }");
pub(super) const UNPACK_UNORM2: Helper =
    ("unpack_unorm2", "$T @(uint p) { return $T(p & 0xFFFFu, p >> 16u) / 65535.0f; }");
pub(super) const UNPACK_SNORM2: Helper =
    ("unpack_snorm2", "$T @(uint p) { return max($T($I(p << 16u, p) >> 16) / 32767.0f, -1.0f); }");
pub(super) const RAY: Helper = (
    "ray",
    "RayDesc @($T origin, float near, $T direction, float far) {\n    RayDesc ray = {origin, near, direction, far};\n    return ray;\n}",
);
/// The bits of the lanes below one.
pub(super) const LANES_BELOW: Helper = (
    "lanes_below",
    "$T @(uint lane) {\n    $T count = $T(clamp(int(lane) - int4(0, 32, 64, 96), 0, 32));\n    return ((1u << (count & 31u)) - 1u) - (count >> 5u);\n}",
);
pub(super) const BALLOT_COUNT: Helper =
    ("ballot_count", "uint @($T bits, $T mask) { return dot(countbits(bits & mask), ($T)1u); }");
pub(super) const BALLOT_BIT: Helper =
    ("ballot_bit", "bool @($T bits, uint lane) { return (bits[lane >> 5u] >> (lane & 31u) & 1u) != 0u; }");
pub(super) const BALLOT_LOWEST: Helper = (
    "ballot_lowest",
    "uint @($T bits, $T mask) {\n    $T at = firstbitlow(bits & mask) | $T(0u, 32u, 64u, 96u);\n    return min(min(at.x, at.y), min(at.z, at.w));\n}",
);
pub(super) const BALLOT_HIGHEST: Helper = (
    "ballot_highest",
    "uint @($T bits, $T mask) {\n    $I at = $I(firstbithigh(bits & mask) | $T(0u, 32u, 64u, 96u));\n    return max(max(at.x, at.y), max(at.z, at.w));\n}",
);
pub(super) const INCLUSIVE_SUM: Helper = ("inclusive_sum", "$T @($T x) { return WavePrefixSum(x) + x; }");
pub(super) const INCLUSIVE_PRODUCT: Helper = ("inclusive_product", "$T @($T x) { return WavePrefixProduct(x) * x; }");

#[derive(Default)]
pub(super) struct Helpers {
    known: FxHashSet<(&'static str, Shape)>,
    pub(super) text: String,
}

impl Printer<'_> {
    /// Writes a helper's name, and has it defined for this shape.
    pub(super) fn helper(&mut self, (name, definition): Helper, shape: Shape) {
        if self.state.helpers.known.insert((name, shape)) {
            let mut text = definition.replace('@', &format!("spirula_{name}"));
            let word = |base| Shape { base, bits: 32, ..shape };
            for (mark, shape) in
                [("$T", shape), ("$F", word(Base::Float)), ("$I", word(Base::Int)), ("$U", word(Base::Uint))]
            {
                text = text.replace(mark, &self.spelled(|this| this.shape_name(shape)));
            }
            self.state.helpers.text += &text.replace("$N", ["", "2", "3", "4"][shape.lanes as usize - 1]);
            self.state.helpers.text += "\n\n";
        }
        self.put("spirula_");
        self.put(name);
    }
}
