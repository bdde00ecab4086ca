//! The identifiers that GLSL and its extensions keep for themselves.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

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
const FUNCTION_PREFIXES: [&str; 7] =
    ["subgroup", "memoryBarrier", "imageAtomic", "atomicCounter", "coopMat", "shadow2D", "shadow1D"];

/// What extensions append to their names.
const VENDORS: [&str; 9] = ["EXT", "ARB", "KHR", "NV", "AMD", "ARM", "QCOM", "OES", "INTEL"];

static WORDS: LazyLock<[FxHashSet<&str>; 2]> =
    LazyLock::new(|| [KEYWORDS, FUNCTIONS].map(|list| list.split_ascii_whitespace().collect()));

/// Whether not even a struct's member can have this name.
pub(super) fn is_keyword(name: &str) -> bool {
    WORDS[0].contains(name)
        || is_type(name)
        || has_vendor(name)
        || name.starts_with("spirv_") && !name.ends_with(is_digit)
}

/// Whether a variable, a function or a type cannot have this name.
pub(super) fn is_reserved(name: &str) -> bool {
    let is_packing = || {
        name.strip_prefix("un").unwrap_or(name).starts_with("pack")
            && ["x8", "x16", "x32"].iter().any(|end| name.ends_with(end))
    };
    let is_in_family = || FUNCTION_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) && !name.contains('_');
    is_keyword(name) || WORDS[1].contains(name) || is_packing() || is_in_family()
}

fn is_digit(character: char) -> bool {
    character.is_ascii_digit()
}

/// `rayQueryEXT`, but not `worldUV_NV` or `ENV`.
fn has_vendor(name: &str) -> bool {
    name.ends_with(|last: char| last.is_ascii_uppercase())
        && name.starts_with(|first: char| first.is_ascii_lowercase())
        && !name.contains('_')
        && VENDORS.iter().any(|vendor| name.ends_with(vendor))
}

/// A short prefix for the component type, then a family, then a shape.
fn is_type(name: &str) -> bool {
    const PREFIXES: [&str; 21] = [
        "", "b", "d", "f", "h", "i", "u", "i8", "u8", "f16", "i16", "u16", "f32", "i32", "u32", "f64", "i64", "u64",
        "bf16", "fe5m2", "fe4m3",
    ];
    if let Some(stem) = name.strip_suffix("_t") {
        return ["int", "uint", "float", "bfloat"]
            .iter()
            .any(|scalar| stem.strip_prefix(scalar).is_some_and(|rest| rest.contains(is_digit)));
    }
    let starts_family = |start: &usize| {
        matches!(name.as_bytes().get(*start..*start + 3), Some(b"vec" | b"mat" | b"sam" | b"tex" | b"ima" | b"sub"))
    };
    let Some(start) = (0..6).find(starts_family) else { return false };
    let (prefix, rest) = name.split_at(start);
    let shape = |family: &str| rest.strip_prefix(family).filter(|shape| !shape.contains('_'));
    let is_numeric = |shape: &str| matches!(shape.as_bytes(), [b'2'..=b'4'] | [b'2'..=b'4', b'x', b'2'..=b'4']);
    let is_dimension = |shape: &str| {
        let dimension = ["1D", "2D", "3D", "Cube", "Buffer"].iter().find_map(|dimension| shape.strip_prefix(dimension));
        dimension.is_some_and(|rest| {
            rest.is_empty() || ["MS", "Array", "Shadow", "Rect", "Lod", "Proj"].iter().any(|it| rest.starts_with(it))
        })
    };
    PREFIXES.contains(&prefix)
        && (shape("vec").or(shape("mat")).is_some_and(is_numeric)
            || shape("sampler").or(shape("texture")).or(shape("image")).is_some_and(is_dimension)
            || matches!(rest, "subpassInput" | "subpassInputMS"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn families_of_names_are_reserved() {
        let keywords = "vec3 u16vec4 dmat2x3 mat4 float16_t uint8_t sampler2D isampler2DMSArray uimageBuffer textureCube \
            usubpassInput rayQueryEXT pervertexEXT sample length i64image3D";
        assert_eq!(keywords.split_whitespace().find(|name| !is_keyword(name)), None);
        let functions = "mix packHalf2x16 unpackUnorm4x8 subgroupAdd memoryBarrierShared texture";
        assert_eq!(functions.split_whitespace().find(|name| !is_reserved(name) || is_keyword(name)), None);
    }

    #[test]
    fn ordinary_names_and_suffixed_ones_are_free() {
        let names = "color samplerColor samplerCubeMap textureColor image material vector inUV ENV packed_t vec3_1 subgroupAdd_1 \
            sampler2D_1 rayQueryEXT_1 float16_t_1 spirv_type_1";
        assert_eq!(names.split_whitespace().find(|name| is_reserved(name)), None);
    }
}
