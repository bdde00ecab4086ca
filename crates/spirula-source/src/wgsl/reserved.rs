//! The names that WGSL or our own `main` have taken.

use crate::names::{Candidate, Words};

/// The keywords and reserved words, with those that earlier drafts reserved.
const KEYWORDS: &str = "alias break case const const_assert continue continuing default diagnostic discard else enable \
    false fn for if let loop override requires return struct switch true var while \
    NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await become binding_array cast \
    catch class co_await co_return co_yield coherent column_major common compile compile_fragment concept const_cast \
    consteval constexpr constinit crate debugger decltype delete demote demote_to_helper do dynamic_cast enum explicit \
    export extends extern external fallthrough filter final finally friend from fxgroup get goto groupshared highp impl \
    implements import inline instanceof interface layout lowp macro macro_rules match mediump meta mod module move mut \
    mutable namespace new nil noexcept noinline nointerpolation non_coherent noncoherent noperspective null nullptr of \
    operator package packoffset partition pass patch pixelfragment precise precision premerge priv protected pub public \
    readonly ref regardless register reinterpret_cast require resource restrict self set shared sizeof smooth snorm \
    static static_assert static_cast std subroutine super target template this thread_local throw trait try type \
    typedef typeid typename typeof union unless unorm unsafe unsized use using varying virtual volatile wgsl where with \
    writeonly yield";

/// The predeclared names that the output may use. A declaration would hide them, which the others do not mind.
const PREDECLARED: &str = "main shader_main Outputs array atomic bool f16 f32 i32 u32 ptr sampler sampler_comparison \
    vec2 vec3 vec4 vec2i vec3i vec4i vec2u vec3u vec4u vec2f vec3f vec4f vec2h vec3h vec4h \
    function private workgroup uniform storage read write read_write \
    texture_1d texture_2d texture_2d_array texture_3d texture_cube texture_cube_array texture_multisampled_2d \
    texture_depth_2d texture_depth_2d_array texture_depth_cube texture_depth_cube_array texture_storage_1d \
    texture_storage_2d texture_storage_2d_array texture_storage_3d \
    abs acos acosh all any arrayLength asin asinh atan atan2 atanh bitcast ceil clamp cos cosh countOneBits cross \
    degrees determinant distance dot dot4I8Packed dot4U8Packed exp exp2 extractBits faceForward firstLeadingBit \
    firstTrailingBit floor fma fract frexp insertBits inverseSqrt ldexp length log log2 max min mix modf normalize pow \
    quantizeToF16 radians reflect refract reverseBits round select sign sin sinh smoothstep sqrt step tan tanh \
    transpose trunc dpdx dpdxCoarse dpdxFine dpdy dpdyCoarse dpdyFine fwidth fwidthCoarse fwidthFine \
    pack2x16float pack2x16snorm pack2x16unorm pack4x8snorm pack4x8unorm unpack2x16float unpack2x16snorm unpack2x16unorm \
    unpack4x8snorm unpack4x8unorm storageBarrier textureBarrier workgroupBarrier \
    atomicAdd atomicAnd atomicCompareExchangeWeak atomicExchange atomicLoad atomicMax atomicMin atomicOr atomicStore \
    atomicSub atomicXor textureDimensions textureGather textureGatherCompare textureLoad textureNumLayers \
    textureNumLevels textureNumSamples textureSample textureSampleBias textureSampleCompare textureSampleCompareLevel \
    textureSampleGrad textureSampleLevel textureStore quadBroadcast quadSwapDiagonal quadSwapX quadSwapY \
    subgroupAdd subgroupAll subgroupAnd subgroupAny subgroupBallot subgroupBroadcastFirst subgroupElect \
    subgroupExclusiveAdd subgroupExclusiveMul subgroupInclusiveAdd subgroupInclusiveMul subgroupMax subgroupMin \
    subgroupMul subgroupOr subgroupShuffle subgroupShuffleDown subgroupShuffleUp subgroupShuffleXor subgroupXor";

/// For members, which hide nothing.
pub(super) fn is_keyword(name: Candidate<'_>) -> bool {
    static WORDS: Words = Words::new(&[KEYWORDS]);
    WORDS.contains(name)
}

pub(super) fn is_reserved(name: Candidate<'_>) -> bool {
    static WORDS: Words = {
        let (mut words, mut formats) = (Words::new(&[KEYWORDS, PREDECLARED]), super::resources::FORMATS);
        while let [(_, name), rest @ ..] = formats {
            words.add(name);
            formats = rest;
        }
        words
    };
    WORDS.contains(name) || matches!(name.bytes, [b'm', b'a', b't', b'2'..=b'4', b'x', b'2'..=b'4', b'f' | b'h'])
}
