// The common, integer, relational, math, geometric and packing functions.
//
// Each is an overload for one type and no template, so a call with mixed types is as ambiguous as it is in Metal.

namespace checker {

template <class T> constexpr int width = 8 * sizeof(T);
template <class T> ulong bits_of(T x) { return ulong(x) & (~0ul >> (64 - width<T>)); }
inline ulong low_bits(uint count) { return count >= 64 ? ~0ul : (1ul << count) - 1; }
template <class T> T extract(T x, uint offset, uint count) {
    ulong field = count == 0 ? 0 : bits_of(x) >> offset & low_bits(count);
    return T(__is_signed(T) && count > 0 && field >> (count - 1) ? field | ~low_bits(count) : field);
}
template <class T> T insert(T x, T part, uint offset, uint count) {
    return count == 0 ? x : T((ulong(x) & ~(low_bits(count) << offset)) | (ulong(part) & low_bits(count)) << offset);
}
template <class T> T saturated(__int128 x) {
    __int128 high = low_bits(width<T> - __is_signed(T)), low = __is_signed(T) ? -high - 1 : 0;
    return T(x < low ? low : x > high ? high : x);
}
inline float limit(float x, float low, float high) { return __builtin_fminf(__builtin_fmaxf(x, low), high); }
inline float smooth(float t) { return t * t * (3.0f - 2.0f * t); }

} // namespace checker

// In a definition, `x`, `y` and `z` are the lanes of the arguments.
#define METAL_LANES(Result, names, value) \
    { return checker::generate<Result>([&](int index) { names; return (value); }); }
#define METAL_X(T) T x = checker::lane(a, index)
#define METAL_XY(T) METAL_X(T), y = checker::lane(b, index)
#define METAL_XYZ(T) METAL_XY(T), z = checker::lane(c, index)
#define METAL_1(T, V, name, value) inline V name(V a) METAL_LANES(V, METAL_X(T), value)
#define METAL_2(T, V, name, value) inline V name(V a, V b) METAL_LANES(V, METAL_XY(T), value)
#define METAL_3(T, V, name, value) inline V name(V a, V b, V c) METAL_LANES(V, METAL_XYZ(T), value)
#define METAL_LIBM(T, V, name) METAL_1(T, V, name, __builtin_##name##f(x))
#define METAL_SHAPES(F, T) F(T, T, bool, int) F(T, T##2, bool2, int2) F(T, T##3, bool3, int3) F(T, T##4, bool4, int4)
#define METAL_SMALL_INTEGERS(F) \
    METAL_SHAPES(F, char) METAL_SHAPES(F, uchar) METAL_SHAPES(F, short) METAL_SHAPES(F, ushort) \
    METAL_SHAPES(F, int) METAL_SHAPES(F, uint)
#define METAL_INTEGERS(F) METAL_SMALL_INTEGERS(F) METAL_SHAPES(F, long) METAL_SHAPES(F, ulong)
#define METAL_FLOATS(F) METAL_SHAPES(F, half) METAL_SHAPES(F, float)

#define METAL_INTEGER_FUNCTIONS(T, V, B, I) \
    METAL_1(T, V, abs, T(x < 0 ? 0ul - ulong(x) : ulong(x))) \
    METAL_2(T, V, min, x < y ? x : y) \
    METAL_2(T, V, max, x < y ? y : x) \
    METAL_3(T, V, clamp, x < y ? y : x > z ? z : x) \
    METAL_2(T, V, addsat, checker::saturated<T>(__int128(x) + y)) \
    METAL_2(T, V, subsat, checker::saturated<T>(__int128(x) - y)) \
    METAL_2(T, V, absdiff, T(x < y ? ulong(y) - ulong(x) : ulong(x) - ulong(y))) \
    METAL_2(T, V, hadd, T((__int128(x) + y) >> 1)) \
    METAL_2(T, V, rhadd, T((__int128(x) + y + 1) >> 1)) \
    METAL_2(T, V, mulhi, T((unsigned __int128)(x) * (unsigned __int128)(y) >> checker::width<T>)) \
    METAL_1(T, V, popcount, __builtin_popcountl(checker::bits_of(x))) \
    METAL_1(T, V, clz, x ? __builtin_clzl(checker::bits_of(x)) - 64 + checker::width<T> : checker::width<T>) \
    METAL_1(T, V, ctz, x ? __builtin_ctzl(x) : checker::width<T>) \
    METAL_1(T, V, reverse_bits, T(__builtin_bitreverse64(x) >> (64 - checker::width<T>))) \
    inline V extract_bits(V a, uint offset, uint count) METAL_LANES(V, METAL_X(T), checker::extract(x, offset, count)) \
    inline V insert_bits(V a, V b, uint offset, uint count) METAL_LANES(V, METAL_XY(T), checker::insert(x, y, offset, count))

// These also stand in `fast` and `precise`, for `float` alone.
#define METAL_MATH_FUNCTIONS(T, V, B, I) \
    METAL_LIBM(T, V, acos) METAL_LIBM(T, V, acosh) METAL_LIBM(T, V, asin) METAL_LIBM(T, V, asinh) METAL_LIBM(T, V, atan) \
    METAL_LIBM(T, V, atanh) METAL_LIBM(T, V, ceil) METAL_LIBM(T, V, cos) METAL_LIBM(T, V, cosh) METAL_LIBM(T, V, exp) \
    METAL_LIBM(T, V, exp2) METAL_LIBM(T, V, fabs) METAL_LIBM(T, V, floor) METAL_LIBM(T, V, log) METAL_LIBM(T, V, log2) \
    METAL_LIBM(T, V, log10) METAL_LIBM(T, V, rint) METAL_LIBM(T, V, round) METAL_LIBM(T, V, sin) METAL_LIBM(T, V, sinh) \
    METAL_LIBM(T, V, sqrt) METAL_LIBM(T, V, tan) METAL_LIBM(T, V, tanh) METAL_LIBM(T, V, trunc) \
    METAL_1(T, V, abs, __builtin_fabsf(x)) \
    METAL_1(T, V, rsqrt, 1.0f / __builtin_sqrtf(x)) \
    METAL_1(T, V, fract, x - __builtin_floorf(x)) \
    METAL_1(T, V, saturate, checker::limit(x, 0.0f, 1.0f)) \
    METAL_2(T, V, atan2, __builtin_atan2f(x, y)) \
    METAL_2(T, V, copysign, __builtin_copysignf(x, y)) \
    METAL_2(T, V, fmod, __builtin_fmodf(x, y)) \
    METAL_2(T, V, pow, __builtin_powf(x, y)) \
    METAL_2(T, V, powr, __builtin_powf(x, y)) \
    METAL_2(T, V, fmin, __builtin_fminf(x, y)) \
    METAL_2(T, V, fmax, __builtin_fmaxf(x, y)) \
    METAL_2(T, V, min, __builtin_fminf(x, y)) \
    METAL_2(T, V, max, __builtin_fmaxf(x, y)) \
    METAL_3(T, V, clamp, checker::limit(x, y, z)) \
    METAL_3(T, V, fma, __builtin_fmaf(x, y, z)) \
    inline V ldexp(V a, I b) METAL_LANES(V, METAL_X(T), __builtin_ldexpf(x, checker::lane(b, index))) \
    inline V modf(V a, thread V &whole) { whole = metal::trunc(a); return a - whole; } \
    inline V frexp(V a, thread I &exponent) { \
        int powers[4]; \
        V fraction = checker::generate<V>([&](int index) { \
            int power; \
            float part = __builtin_frexpf(checker::lane(a, index), &power); \
            powers[index] = power; \
            return part; \
        }); \
        exponent = checker::generate<I>([&](int index) { return powers[index]; }); \
        return fraction; \
    }

#define METAL_COMMON_FUNCTIONS(T, V, B, I) \
    METAL_1(T, V, sign, x > 0 ? T(1) : x < 0 ? T(-1) : x == 0 ? x : T(0)) \
    METAL_2(T, V, step, y < x ? T(0) : T(1)) \
    METAL_3(T, V, mix, x + (y - x) * z) \
    METAL_3(T, V, smoothstep, checker::smooth(checker::limit((z - x) / (y - x), 0.0f, 1.0f))) \
    inline B isnan(V a) METAL_LANES(B, METAL_X(T), x != x) \
    inline B isinf(V a) METAL_LANES(B, METAL_X(T), __builtin_isinf(float(x))) \
    inline B isfinite(V a) METAL_LANES(B, METAL_X(T), __builtin_isfinite(float(x))) \
    inline B isnormal(V a) METAL_LANES(B, METAL_X(T), __builtin_isnormal(x)) \
    inline B signbit(V a) METAL_LANES(B, METAL_X(T), __builtin_signbit(float(x))) \
    inline B isordered(V a, V b) METAL_LANES(B, METAL_XY(T), x == x && y == y) \
    inline B isunordered(V a, V b) METAL_LANES(B, METAL_XY(T), x != x || y != y) \
    V dfdx(V); \
    V dfdy(V); \
    V fwidth(V);

#define METAL_SELECT(T, V, B, I) inline V select(V a, V b, B c) METAL_LANES(V, METAL_XY(T), checker::lane(c, index) ? y : x)

// None of these takes a scalar.
#define METAL_LENGTHS(T, V) \
    inline T length(V a) { return metal::sqrt(metal::dot(a, a)); } \
    inline T distance(V a, V b) { return metal::sqrt(metal::dot(a - b, a - b)); } \
    inline V normalize(V a) { return a / metal::sqrt(metal::dot(a, a)); }
#define METAL_GEOMETRY(T, V) \
    inline T dot(V a, V b) { \
        T sum = a[0] * b[0]; \
        for (int index = 1; index < checker::traits<V>::lanes; index++) sum += a[index] * b[index]; \
        return sum; \
    } \
    METAL_LENGTHS(T, V) \
    inline V faceforward(V normal, V incident, V reference) { return normal * T(dot(reference, incident) < 0 ? 1 : -1); } \
    inline V reflect(V incident, V normal) { return incident - normal * (T(2) * dot(normal, incident)); } \
    inline V refract(V incident, V normal, T eta) { \
        T cosine = dot(normal, incident), k = T(1) - eta * eta * (T(1) - cosine * cosine); \
        if (k < 0) return V(0); \
        return incident * eta - normal * (eta * cosine + sqrt(k)); \
    }

#define METAL_PACKING(format, V, Stored, low, scale) \
    inline uint pack_float_to_##format(V a) { return as_type<uint>(Stored(rint(clamp(a, V(low), V(1.0f)) * scale))); } \
    inline V unpack_##format##_to_float(uint a) { return max(V(as_type<Stored>(a)) / scale, V(low)); }

namespace metal {

METAL_INTEGERS(METAL_INTEGER_FUNCTIONS)
METAL_FLOATS(METAL_MATH_FUNCTIONS)
METAL_FLOATS(METAL_COMMON_FUNCTIONS)
METAL_INTEGERS(METAL_SELECT) METAL_FLOATS(METAL_SELECT) METAL_SHAPES(METAL_SELECT, bool)

#define METAL_TESTS(T, V, B, I) \
    inline bool any(V a) { \
        for (int index = 0; index < checker::traits<V>::lanes; index++) \
            if (checker::lane(a, index)) return true; \
        return false; \
    } \
    inline bool all(V a) { return !any(!a); }
METAL_SHAPES(METAL_TESTS, bool)

METAL_GEOMETRY(float, float2) METAL_GEOMETRY(float, float3) METAL_GEOMETRY(float, float4)
METAL_GEOMETRY(half, half2) METAL_GEOMETRY(half, half3) METAL_GEOMETRY(half, half4)
inline float3 cross(float3 a, float3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }
inline half3 cross(half3 a, half3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }

METAL_PACKING(unorm4x8, float4, uchar4, 0.0f, 255.0f)
METAL_PACKING(snorm4x8, float4, char4, -1.0f, 127.0f)
METAL_PACKING(unorm2x16, float2, ushort2, 0.0f, 65535.0f)
METAL_PACKING(snorm2x16, float2, short2, -1.0f, 32767.0f)

namespace precise {
METAL_SHAPES(METAL_MATH_FUNCTIONS, float)
METAL_LENGTHS(float, float2) METAL_LENGTHS(float, float3) METAL_LENGTHS(float, float4)
} // namespace precise
namespace fast = precise;

} // namespace metal
