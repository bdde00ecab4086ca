//! The names that HLSL, its compilers or our own `main` have taken.

use crate::names::{Candidate, Prefixes, Words, is_among};

const KEYWORDS: &str = "alignas alignof and and_eq asm asm_fragment auto bitand bitor break case catch cbuffer centroid \
    char char16_t char32_t class column_major compile compile_fragment compl const const_cast constexpr continue \
    decltype default delete discard do dynamic_cast else enum explicit export extern false for friend fxgroup \
    globallycoherent goto groupshared if in indices inline inout interface line lineadj linear long matrix mutable \
    namespace new noexcept nointerpolation noperspective not not_eq nullptr NULL operator or or_eq out packoffset pass \
    payload pixelfragment pixelshader point precise primitives private protected public register reinterpret_cast \
    restrict return row_major sample sampler sampler1D sampler2D sampler3D samplerCUBE sampler_state shared short signed \
    sizeof snorm stateblock stateblock_state static static_assert static_cast string struct switch tbuffer technique \
    technique10 technique11 template texture texture1D texture2D texture3D textureCUBE this thread_local throw triangle \
    triangleadj true try typedef typeid typename typeof uniform union unorm unsigned using vector vertexfragment \
    vertexshader vertices virtual void volatile wchar_t while xor xor_eq center std vk hlsl Technique Pass Texture \
    Sampler String Matrix Vector FLOAT DWORD VECTOR MATRIX STRING TEXTURE PIXELSHADER VERTEXSHADER _Alignas _Alignof \
    _Atomic _Bool _Complex _Decimal32 _Decimal64 _Decimal128 _Generic _Imaginary _Nonnull _Noreturn _Nullable \
    _Null_unspecified _Pragma _Static_assert _Thread_local defined \
    AppendStructuredBuffer BlendState Buffer BuiltInTriangleIntersectionAttributes ByteAddressBuffer ComputeShader \
    ConstantBuffer ConsumeStructuredBuffer DepthStencilState DepthStencilView DomainShader GeometryShader HullShader \
    InputPatch LineStream OutputPatch PixelShader PointStream RasterizerState RayDesc RayQuery \
    RaytracingAccelerationStructure RenderTargetView ResourceDescriptorHeap SamplerComparisonState SamplerDescriptorHeap \
    SamplerState StructuredBuffer TextureBuffer TriangleStream VertexShader Texture1D Texture1DArray Texture2D \
    Texture2DArray Texture2DMS Texture2DMSArray Texture3D TextureCube TextureCubeArray FeedbackTexture2D \
    FeedbackTexture2DArray StateObjectConfig GlobalRootSignature LocalRootSignature SubobjectToExportsAssociation \
    RaytracingShaderConfig RaytracingPipelineConfig RaytracingPipelineConfig1 TriangleHitGroup \
    ProceduralPrimitiveHitGroup NodeOutput NodeOutputArray EmptyNodeInput EmptyNodeOutput int8_t4_packed uint8_t4_packed";

/// A variable of such a name would hide the function.
const FUNCTIONS: &str = "abort abs acos all any asdouble asfloat asfloat16 asin asint asint16 asuint asuint16 atan atan2 \
    ceil clamp clip cos cosh countbits cross ddx ddx_coarse ddx_fine ddy ddy_coarse ddy_fine degrees determinant distance \
    dot dot2add dot4add_i8packed dot4add_u8packed dst exp exp2 f16tof32 f32tof16 faceforward firstbithigh firstbitlow \
    floor fma fmod frac frexp fwidth isfinite isinf isnan ldexp length lerp lit log log10 log2 mad max min modf msad4 mul \
    noise normalize pow printf radians rcp reflect refract reversebits round rsqrt saturate select sign sin sincos sinh \
    smoothstep sqrt step tan tanh transpose trunc AcceptHitAndEndSearch AllMemoryBarrier AllMemoryBarrierWithGroupSync \
    Barrier CallShader CheckAccessFullyMapped DeviceMemoryBarrier DispatchMesh DispatchRaysDimensions DispatchRaysIndex \
    GeometryIndex GetAttributeAtVertex GroupMemoryBarrier GroupMemoryBarrierWithGroupSync HitKind IgnoreHit InstanceID \
    InstanceIndex IsHelperLane NonUniformResourceIndex ObjectRayDirection ObjectRayOrigin ObjectToWorld4x3 \
    PrimitiveIndex RayFlags RayTCurrent RayTMin ReportHit SetMeshOutputCounts TraceRay WorldRayDirection WorldRayOrigin \
    WorldToObject4x3 AddUint64 AllocateRayQuery CreateResourceFromHeap D3DCOLORtoUBYTE4 DeviceMemoryBarrierWithGroupSync \
    EvaluateAttributeAtSample EvaluateAttributeCentroid EvaluateAttributeSnapped GetRemainingRecursionLevels \
    GetRenderTargetSampleCount GetRenderTargetSamplePosition ObjectToWorld ObjectToWorld3x4 QuadAll QuadAny WaveMatch \
    WorldToObject WorldToObject3x4 errorf pack_clamp_s8 pack_clamp_u8 pack_s8 pack_u8 source_mark unpack_s8s16 \
    unpack_s8s32 unpack_u8u16 unpack_u8u32 main shader_main patch_constants emit_vertex stage_input stage_output stage_patch stage_points \
    stage_stream stage_counts stage_index stage_vertices stage_indices stage_primitives stage_payload stage_attributes \
    StageInput StageOutput StagePatch StagePrimitive StageNothing";

const SCALARS: [&str; 21] = [
    "bool",
    "int",
    "uint",
    "dword",
    "half",
    "float",
    "double",
    "min16float",
    "min10float",
    "min16int",
    "min12int",
    "min16uint",
    "int16_t",
    "uint16_t",
    "float16_t",
    "int32_t",
    "uint32_t",
    "float32_t",
    "int64_t",
    "uint64_t",
    "float64_t",
];

/// Families whose members have no digit at the end, so that a suffix frees a name.
static PREFIXES: Prefixes = Prefixes::new(&[
    "WaveMultiPrefix",
    "Process2DQuad",
    "ProcessIsoline",
    "ProcessQuadTess",
    "ProcessTriTess",
    "tex1D",
    "tex2D",
    "tex3D",
    "texCUBE",
    "sv_",
    "RW",
    "RasterizerOrdered",
    "Interlocked",
    "WaveActive",
    "WaveGet",
    "WaveIs",
    "WavePrefix",
    "WaveRead",
    "QuadRead",
    "RAY_FLAG",
    "HIT_KIND_",
    "COMMITTED_",
    "CANDIDATE_",
    "SAMPLER_FEEDBACK_",
]);

/// For members, which hide nothing.
pub(super) fn is_keyword(name: Candidate<'_>) -> bool {
    static WORDS: Words = {
        let mut words = Words::new(&SCALARS);
        words.add(KEYWORDS);
        words
    };
    WORDS.contains(name) || is_vector_or_matrix(name.bytes)
}

pub(super) fn is_reserved(name: Candidate<'_>) -> bool {
    static WORDS: Words = Words::new(&[FUNCTIONS]);
    is_keyword(name)
        || WORDS.contains(name)
        || PREFIXES.start(name.bytes) && !name.bytes.last().is_some_and(u8::is_ascii_digit)
}

/// A scalar's name and a size.
fn is_vector_or_matrix(name: &[u8]) -> bool {
    match name {
        [scalar @ .., b'1'..=b'4', b'x', b'1'..=b'4'] | [scalar @ .., b'1'..=b'4'] => is_among(scalar, &SCALARS),
        _ => false,
    }
}
