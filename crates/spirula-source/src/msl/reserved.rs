//! The names that C++, Metal or our own entry function have taken.

use crate::names::{Candidate, Prefixes, Words, is_among};

/// With the macros, and the types that a struct's members are declared by.
const KEYWORDS: &str = "alignas alignof and and_eq asm auto bitand bitor break case catch char16_t char32_t char8_t \
    class compl concept const const_cast consteval constexpr constinit continue decltype default delete do double \
    dynamic_cast else enum explicit export extern false final for friend goto if inline mutable namespace new noexcept \
    not not_eq nullptr operator or or_eq override private protected public register reinterpret_cast requires restrict \
    return signed sizeof static static_assert static_cast struct switch template this thread_local throw true try \
    typedef typeid typename typeof union unsigned using virtual void volatile wchar_t while xor xor_eq defined \
    kernel vertex fragment compute device constant thread threadgroup threadgroup_imageblock ray_data object_data \
    coherent metal std array vec packed_vec matrix as_type assert offsetof is_function_constant_defined size_t ptrdiff_t \
    intptr_t uintptr_t int8_t uint8_t int16_t uint16_t int32_t uint32_t int64_t uint64_t NULL NAN INFINITY MAXFLOAT \
    MAXHALF MAXBFLOAT HUGE_VAL HUGE_VALF HUGE_VALH HUGE_VALBF CHAR_BIT _Alignas _Alignof _Atomic _Bool _Complex \
    _Decimal32 _Decimal64 _Decimal128 _Float16 _Generic _Imaginary _Nonnull _Noreturn _Nullable _Null_unspecified \
    _Pragma _Static_assert _Thread_local";

/// A function or struct of such a name would be ambiguous, and a variable would hide it.
const LIBRARY: &str = "abs absdiff access acos acosh addsat address all any array_ref asin asinh atan atan2 atanh atomic \
    bias border_color ceil clamp clz compare_func component coord copysign cos cosh cospi cross ctz degrees determinant \
    dfdx dfdy discard_fragment distance distance_squared divide dot exp exp10 exp2 extract_bits fabs faceforward fast \
    fdim filter floor fma fmax fmax3 fmedian3 fmin fmin3 fmod forward fract frexp fwidth get_num_samples \
    get_sample_position gradient2d gradient3d gradientcube hadd ilogb imageblock insert_bits interpolant interpolation \
    isfinite isinf isnan isnormal isordered isunordered ldexp length length_squared level lod_clamp log log10 log2 mad24 \
    madhi madsat mag_filter max max3 max_anisotropy median3 mem_flags mesh mesh_grid_properties min min3 min_filter \
    min_lod_clamp mip_filter mix modf move mul24 mulhi nextafter normalize numeric_limits popcount pow powr precise \
    primitive_type quad_vote radians raytracing reduction reflect refract reverse_bits rhadd rint rotate round rsqrt \
    r_address s_address t_address sampler saturate select sign signbit sin sincos sinh sinpi smoothstep sparse_color \
    sqrt step subsat swap tan tanh tanpi texture_buffer threadgroup_barrier topology transpose trunc uniform \
    texture1d texture1d_array texture2d texture2d_array texture2d_ms texture2d_ms_array texture3d texturecube \
    texturecube_array depth2d depth2d_array depth2d_ms depth2d_ms_array depthcube depthcube_array \
    pack_float_to_unorm4x8 pack_float_to_snorm4x8 pack_float_to_unorm2x16 pack_float_to_snorm2x16 \
    main main0 shader_main stage_input stage_output stage_primitive stage_counts stage_totals stage_step stage_index \
    stage_mesh stage_grid StageInput StageOutput StagePrimitive";

const SCALARS: [&str; 13] =
    ["bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "bfloat", "double"];

/// The start of each family of macros, and then of the library's other names. A suffix of digits frees a name.
static MACROS: Prefixes = Prefixes::new(&[
    "M_", "FLT_", "HALF_", "BFLT_", "DBL_", "FP_", "METAL_", "CHAR_", "SCHAR_", "UCHAR_", "SHRT_", "USHRT_", "INT_",
    "UINT_", "LONG_", "ULONG_",
]);
static FAMILIES: Prefixes = Prefixes::new(&[
    "atomic_",
    "memory_order",
    "memory_coherence",
    "thread_scope",
    "simd_",
    "simdgroup_",
    "quad_",
    "unpack_",
]);

#[inline]
fn is_in_family(name: &[u8], families: &Prefixes) -> bool {
    families.start(name) && !name.last().is_some_and(u8::is_ascii_digit)
}

/// For members, which hide only what their struct names.
pub(super) fn is_keyword(name: Candidate<'_>) -> bool {
    static WORDS: Words = {
        let mut words = Words::new(&SCALARS);
        words.add(KEYWORDS);
        words
    };
    // A vector or matrix is a scalar's name and its size. Sizes that Metal lacks are reserved too.
    WORDS.contains(name)
        || match name.bytes {
            [scalar @ .., b'2'..=b'4', b'x', b'2'..=b'4']
            | [scalar @ .., b'1', b'6']
            | [scalar @ .., b'2'..=b'4' | b'8'] => {
                is_among(scalar.strip_prefix(b"packed_").unwrap_or(scalar), &SCALARS)
            }
            name => is_in_family(name, &MACROS),
        }
}

pub(super) fn is_reserved(name: Candidate<'_>) -> bool {
    static WORDS: Words = Words::new(&[LIBRARY]);
    is_keyword(name) || WORDS.contains(name) || is_in_family(name.bytes, &FAMILIES)
}
