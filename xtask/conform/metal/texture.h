// Textures and samplers. They are only declared: nothing that uses one runs.

namespace metal {

enum class access { sample, read, write, read_write };
enum class component { x, y, z, w };
enum memory_coherence { memory_coherence_threadgroup, memory_coherence_device METAL_SINCE(3.2) };

struct sampler { ulong handle; };
struct bias { explicit bias(float); };
struct level { explicit level(float); };
struct min_lod_clamp { explicit min_lod_clamp(float); };
struct gradient2d { gradient2d(float2, float2); };
struct gradient3d { gradient3d(float3, float3); };
struct gradientcube { gradientcube(float3, float3); };

template <class T> struct sparse_color {
    bool resident() const;
    T value() const;
};

#define METAL_NEEDS(condition) const __attribute__((enable_if(condition, "the texture's access does not allow this")))
#define METAL_SAMPLES METAL_NEEDS(A == access::sample)
#define METAL_READS METAL_NEEDS(A != access::write)
#define METAL_WRITES METAL_NEEDS(A == access::write || A == access::read_write)
#define METAL_ATOMIC METAL_NEEDS(A == access::read_write && checker::is_integer<T> && sizeof(T) == 4) METAL_SINCE(3.1)

// A list of parameters comes in parentheses.
#define METAL_LIST(...) __VA_ARGS__
#define METAL_SPARSE(Result, name, needs, ...) \
    Result name(__VA_ARGS__) needs; \
    sparse_color<Result> sparse_##name(__VA_ARGS__) needs;
#define METAL_SAMPLE(Result, name, Gradient, where, offset) \
    METAL_SPARSE(Result, name, METAL_SAMPLES, sampler, METAL_LIST where METAL_LIST offset) \
    METAL_SPARSE(Result, name, METAL_SAMPLES, sampler, METAL_LIST where, bias METAL_LIST offset) \
    METAL_SPARSE(Result, name, METAL_SAMPLES, sampler, METAL_LIST where, level METAL_LIST offset) \
    METAL_SPARSE(Result, name, METAL_SAMPLES, sampler, METAL_LIST where, Gradient METAL_LIST offset) \
    METAL_SPARSE(Result, name, METAL_SAMPLES, sampler, METAL_LIST where, min_lod_clamp METAL_LIST offset) \
    METAL_SPARSE(Result, name, METAL_SAMPLES, sampler, METAL_LIST where, bias, min_lod_clamp METAL_LIST offset) \
    METAL_SPARSE(Result, name, METAL_SAMPLES, sampler, METAL_LIST where, Gradient, min_lod_clamp METAL_LIST offset)
#define METAL_COLOR(Gradient, where, offset) \
    METAL_SAMPLE(Tv, sample, Gradient, where, offset) \
    METAL_SPARSE(Tv, gather, METAL_SAMPLES, sampler, METAL_LIST where METAL_LIST offset, component = component::x)
#define METAL_DEPTH(Gradient, where, offset) \
    static_assert(__is_same(T, float), "depth is a float"); \
    METAL_SAMPLE(T, sample, Gradient, where, offset) \
    METAL_SAMPLE(T, sample_compare, Gradient, (METAL_LIST where, float), offset) \
    METAL_SPARSE(Tv, gather, METAL_SAMPLES, sampler, METAL_LIST where METAL_LIST offset) \
    METAL_SPARSE(Tv, gather_compare, METAL_SAMPLES, sampler, METAL_LIST where, float METAL_LIST offset)
#define METAL_READ(Result, ...) METAL_SPARSE(Result, read, METAL_READS, __VA_ARGS__)
#define METAL_STORAGE(...) \
    METAL_READ(Tv, __VA_ARGS__) \
    void write(Tv, __VA_ARGS__) METAL_WRITES; \
    void fence() __attribute__((enable_if(A == access::read_write, "only a texture that is read and written has a fence")));
#define METAL_TEXEL_ATOMICS(...) \
    Tv atomic_load(__VA_ARGS__) METAL_ATOMIC; \
    void atomic_store(Tv, __VA_ARGS__) METAL_ATOMIC; \
    bool atomic_compare_exchange_weak(__VA_ARGS__, thread Tv *, Tv) METAL_ATOMIC; \
    Tv atomic_exchange(__VA_ARGS__, Tv) METAL_ATOMIC; \
    Tv atomic_fetch_add(__VA_ARGS__, Tv) METAL_ATOMIC; \
    Tv atomic_fetch_sub(__VA_ARGS__, Tv) METAL_ATOMIC; \
    Tv atomic_fetch_and(__VA_ARGS__, Tv) METAL_ATOMIC; \
    Tv atomic_fetch_or(__VA_ARGS__, Tv) METAL_ATOMIC; \
    Tv atomic_fetch_xor(__VA_ARGS__, Tv) METAL_ATOMIC; \
    Tv atomic_fetch_min(__VA_ARGS__, Tv) METAL_ATOMIC; \
    Tv atomic_fetch_max(__VA_ARGS__, Tv) METAL_ATOMIC;
#define METAL_LINE \
    uint get_width(uint lod = 0) METAL_NEEDS(lod == 0); \
    uint get_num_mip_levels() const;
#define METAL_LEVELS(Coordinate) \
    uint get_width(uint lod = 0) const; \
    uint get_height(uint lod = 0) const; \
    uint get_num_mip_levels() const; \
    float calculate_clamped_lod(sampler, Coordinate) METAL_SAMPLES; \
    float calculate_unclamped_lod(sampler, Coordinate) METAL_SAMPLES;
#define METAL_MULTISAMPLED \
    static_assert(A == access::read, "a multisampled texture is only read"); \
    uint get_width() const; \
    uint get_height() const; \
    uint get_num_samples() const;
#define METAL_LAYERS uint get_array_size() const;
#define METAL_OFFSET (, int2 offset = int2(0))

#define METAL_TEXTURE(name, usual, ...) \
    template <class T, access A = access::usual, memory_coherence = memory_coherence_threadgroup> struct name { \
        static_assert(checker::is_number<T> && (sizeof(T) == 2 || sizeof(T) == 4), "a texel has 16 or 32 bits"); \
        typedef vec<T, 4> Tv; \
        ulong handle; \
        __VA_ARGS__ \
    };

METAL_TEXTURE(texture1d, sample, METAL_SPARSE(Tv, sample, METAL_SAMPLES, sampler, float) METAL_STORAGE(uint) METAL_TEXEL_ATOMICS(uint) METAL_LINE)
METAL_TEXTURE(texture1d_array, sample, METAL_SPARSE(Tv, sample, METAL_SAMPLES, sampler, float, uint) METAL_STORAGE(uint, uint) METAL_TEXEL_ATOMICS(uint, uint) METAL_LINE METAL_LAYERS)
METAL_TEXTURE(texture2d, sample, METAL_COLOR(gradient2d, (float2), METAL_OFFSET) METAL_STORAGE(uint2, uint lod = 0) METAL_TEXEL_ATOMICS(uint2) METAL_LEVELS(float2))
METAL_TEXTURE(texture2d_array, sample, METAL_COLOR(gradient2d, (float2, uint), METAL_OFFSET) METAL_STORAGE(uint2, uint, uint lod = 0) METAL_TEXEL_ATOMICS(uint2, uint) METAL_LEVELS(float2) METAL_LAYERS)
METAL_TEXTURE(texture3d, sample, METAL_SAMPLE(Tv, sample, gradient3d, (float3), (, int3 offset = int3(0))) METAL_STORAGE(uint3, uint lod = 0) METAL_TEXEL_ATOMICS(uint3) METAL_LEVELS(float3) uint get_depth(uint lod = 0) const;)
METAL_TEXTURE(texturecube, sample, METAL_COLOR(gradientcube, (float3), ()) METAL_STORAGE(uint2, uint, uint lod = 0) METAL_LEVELS(float3))
METAL_TEXTURE(texturecube_array, sample, METAL_COLOR(gradientcube, (float3, uint), ()) METAL_STORAGE(uint2, uint, uint, uint lod = 0) METAL_LEVELS(float3) METAL_LAYERS)
METAL_TEXTURE(texture2d_ms, read, METAL_READ(Tv, uint2, uint) METAL_MULTISAMPLED)
METAL_TEXTURE(texture2d_ms_array, read, METAL_READ(Tv, uint2, uint, uint) METAL_MULTISAMPLED METAL_LAYERS)
METAL_TEXTURE(texture_buffer, read, static_assert(A != access::sample, "a texture buffer is not sampled"); METAL_STORAGE(uint) METAL_TEXEL_ATOMICS(uint) uint get_width() const;)
METAL_TEXTURE(depth2d, sample, METAL_DEPTH(gradient2d, (float2), METAL_OFFSET) METAL_READ(T, uint2, uint lod = 0) METAL_LEVELS(float2))
METAL_TEXTURE(depth2d_array, sample, METAL_DEPTH(gradient2d, (float2, uint), METAL_OFFSET) METAL_READ(T, uint2, uint, uint lod = 0) METAL_LEVELS(float2) METAL_LAYERS)
METAL_TEXTURE(depthcube, sample, METAL_DEPTH(gradientcube, (float3), ()) METAL_READ(T, uint2, uint, uint lod = 0) METAL_LEVELS(float3))
METAL_TEXTURE(depthcube_array, sample, METAL_DEPTH(gradientcube, (float3, uint), ()) METAL_READ(T, uint2, uint, uint, uint lod = 0) METAL_LEVELS(float3) METAL_LAYERS)
METAL_TEXTURE(depth2d_ms, read, METAL_READ(T, uint2, uint) METAL_MULTISAMPLED)
METAL_TEXTURE(depth2d_ms_array, read, METAL_READ(T, uint2, uint, uint) METAL_MULTISAMPLED METAL_LAYERS)

} // namespace metal
