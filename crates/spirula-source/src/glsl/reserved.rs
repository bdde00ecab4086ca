//! The identifiers that GLSL and its extensions keep for themselves.

use crate::names::{Candidate, Prefixes, Words, is_among};

const KEYWORDS: &str = "main length active asm atomic_uint attribute bool break buffer case cast centroid class coherent \
    common const continue default defined demote devicecoherent discard do double else enum extern external false filter \
    fixed flat float for goto half highp if in inline inout input int interface invariant layout long lowp mediump \
    namespace noinline nonprivate nontemporal noperspective out output packed partition patch precise precision public \
    queuefamilycoherent readonly resource restrict return sample sampler samplerShadow shadercallcoherent shared short \
    sizeof smooth static struct subgroupcoherent subroutine superp switch template terminateInvocation this true typedef \
    uint uniform union unsigned using varying void volatile while workgroupcoherent writeonly coopmat VULKAN row_major";

const FUNCTIONS: &str = "abs acos acosh all allInvocations allInvocationsEqual any anyInvocation asin asinh atan atanh \
    barrier bitCount bitfieldExtract bitfieldInsert bitfieldReverse ceil clamp controlBarrier cos cosh cross dFdx dFdxCoarse \
    dFdxFine dFdy dFdyCoarse dFdyFine degrees determinant distance dot doubleBitsToInt64 doubleBitsToUint64 equal exp exp2 \
    faceforward findLSB findMSB float16BitsToInt16 float16BitsToUint16 floatBitsToInt floatBitsToUint floor fma fract frexp \
    ftransform fwidth fwidthCoarse fwidthFine greaterThan greaterThanEqual groupMemoryBarrier halfBitsToInt16 \
    halfBitsToUint16 imageLoad imageSamples imageSize imageStore imulExtended int16BitsToFloat16 int16BitsToHalf \
    int64BitsToDouble intBitsToFloat interpolateAtCentroid interpolateAtOffset interpolateAtSample inverse inversesqrt isinf \
    isnan ldexp lessThan lessThanEqual log log2 matrixCompMult max max3 mid3 min min3 mix mod modf noise1 noise2 noise3 \
    noise4 normalize not notEqual outerProduct pow radians reflect refract round roundEven sign sin sinh smoothstep sqrt \
    step subpassLoad tan tanh texelFetch texelFetchOffset texture textureGather textureGatherOffset textureGatherOffsets \
    textureGrad textureGradOffset textureLod textureLodOffset textureOffset textureProj textureProjGrad \
    textureProjGradOffset textureProjLod textureProjLodOffset textureProjOffset textureQueryLevels textureQueryLod \
    textureSamples textureSize transpose trunc uaddCarry uint16BitsToFloat16 uint16BitsToHalf uint64BitsToDouble \
    uintBitsToFloat umulExtended usubBorrow absoluteDifference addSaturate average averageRounded countLeadingZeros \
    countTrailingZeros \
    textureQueryLOD EmitVertex EndPrimitive EmitStreamVertex EndStreamPrimitive multiply32x16 subtractSaturate \
    atomicAdd atomicAnd atomicCompSwap atomicExchange atomicLoad atomicMax \
    atomicMin atomicOr atomicStore atomicXor pack16 pack32 pack64 unpack8 unpack16 unpack32 \
    SetMeshOutputsEXT EmitMeshTasksEXT";

/// Functions that come in families too large to list.
static FUNCTION_PREFIXES: Prefixes =
    Prefixes::new(&["subgroup", "memoryBarrier", "imageAtomic", "atomicCounter", "coopMat", "shadow2D", "shadow1D"]);

/// What extensions append to their names.
const VENDORS: [&str; 9] = ["EXT", "ARB", "KHR", "NV", "AMD", "ARM", "QCOM", "OES", "INTEL"];

/// Whether not even a struct's member can have this name.
pub(super) fn is_keyword(name: Candidate<'_>) -> bool {
    static WORDS: Words = Words::new(&[KEYWORDS]);
    let bytes = name.bytes;
    WORDS.contains(name)
        || is_type(bytes)
        || has_vendor(bytes)
        || bytes.starts_with(b"spirv_") && !bytes.last().is_some_and(u8::is_ascii_digit)
}

/// Whether a variable, a function or a type cannot have this name.
pub(super) fn is_reserved(name: Candidate<'_>) -> bool {
    static WORDS: Words = Words::new(&[FUNCTIONS]);
    let bytes = name.bytes;
    let is_packing = || {
        (bytes.starts_with(b"pack") || bytes.starts_with(b"unpack"))
            && matches!(bytes, [.., b'x', b'8'] | [.., b'x', b'1', b'6'] | [.., b'x', b'3', b'2'])
    };
    is_keyword(name) || WORDS.contains(name) || is_packing() || FUNCTION_PREFIXES.start(bytes) && !bytes.contains(&b'_')
}

/// `rayQueryEXT`, but not `worldUV_NV` or `ENV`.
fn has_vendor(name: &[u8]) -> bool {
    matches!(name, [b'a'..=b'z', .., b'A'..=b'Z', b'A'..=b'Z'])
        && VENDORS.iter().any(|vendor| name.ends_with(vendor.as_bytes()))
        && !name.contains(&b'_')
}

/// A short prefix for the component type, then a family, then a shape.
fn is_type(name: &[u8]) -> bool {
    const PREFIXES: [&str; 21] = [
        "", "b", "d", "f", "h", "i", "u", "i8", "u8", "f16", "i16", "u16", "f32", "i32", "u32", "f64", "i64", "u64",
        "bf16", "fe5m2", "fe4m3",
    ];
    static SCALARS: Prefixes = Prefixes::new(&["int", "uint", "float", "bfloat"]);
    match name {
        [stem @ .., b'_', b't'] => SCALARS.start(stem) && stem.iter().any(u8::is_ascii_digit),
        [prefix @ .., b'v', b'e', b'c', b'2'..=b'4']
        | [prefix @ .., b'm', b'a', b't', b'2'..=b'4']
        | [prefix @ .., b'v', b'e', b'c', b'2'..=b'4', b'x', b'2'..=b'4']
        | [prefix @ .., b'm', b'a', b't', b'2'..=b'4', b'x', b'2'..=b'4']
            if is_among(prefix, &PREFIXES) =>
        {
            true
        }
        [b's' | b't', ..] => is_opaque(name),
        [b'i', b'm' | b's' | b't' | b'i' | b'0'..=b'9', ..]
        | [b'b' | b'd' | b'f' | b'h' | b'u', _, _, _, _, _, _, _, ..] => {
            (0..name.len().min(6)).any(|start| is_opaque(&name[start..]) && is_among(&name[..start], &PREFIXES))
        }
        _ => false,
    }
}

/// A sampler, texture, image or input attachment, after the prefix for its texels.
fn is_opaque(name: &[u8]) -> bool {
    static DIMENSIONS: [&[u8]; 5] = [b"1D", b"2D", b"3D", b"Cube", b"Buffer"];
    static TRAITS: Prefixes = Prefixes::new(&["MS", "Array", "Shadow", "Rect", "Lod", "Proj"]);
    let Some(shape) = name.strip_prefix(b"sampler").or(name.strip_prefix(b"texture")).or(name.strip_prefix(b"image"))
    else {
        return matches!(name, b"subpassInput" | b"subpassInputMS");
    };
    let rest = DIMENSIONS.iter().find_map(|&dimension| shape.strip_prefix(dimension));
    rest.is_some_and(|rest| rest.is_empty() || TRAITS.start(rest) && !rest.contains(&b'_'))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::names::reserves;

    #[test]
    fn families_of_names_are_reserved() {
        let keywords = "vec3 u16vec4 dmat2x3 mat4 float16_t uint8_t sampler2D isampler2DMSArray uimageBuffer textureCube \
            usubpassInput rayQueryEXT pervertexEXT sample length i64image3D";
        assert_eq!(keywords.split_whitespace().find(|name| !reserves(is_keyword, name)), None);
        let functions = "mix packHalf2x16 unpackUnorm4x8 subgroupAdd memoryBarrierShared texture";
        assert_eq!(
            functions.split_whitespace().find(|name| !reserves(is_reserved, name) || reserves(is_keyword, name)),
            None
        );
    }

    #[test]
    fn ordinary_names_and_suffixed_ones_are_free() {
        let names = "color samplerColor samplerCubeMap textureColor image material vector inUV ENV packed_t vec3_1 subgroupAdd_1 \
            sampler2D_1 rayQueryEXT_1 float16_t_1 spirv_type_1";
        assert_eq!(names.split_whitespace().find(|name| reserves(is_reserved, name)), None);
    }
}
