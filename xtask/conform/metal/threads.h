// Atomics, barriers and SIMD-group functions. Threads take turns, and only `host.cpp` switches between them.

extern "C" {
// Shows 16 bytes to the threads of the SIMD-group that make the same call, and returns the mask of those.
ulong host_exchange(const void *own, void *all);
void host_barrier();
// One of the numbers that place the current thread, in the order of `checker::place`.
uint host_place(int index);
ulong host_buffer(int index);
// The bits that the pipeline gives a function constant, or -1.
long host_constant(uint id);
}

namespace checker {

enum place { group = 0, in_group = 3, groups = 6, group_size = 9, index_in_group = 12, simd_width };

inline uint3 axes(int first) { return uint3(host_place(first), host_place(first + 1), host_place(first + 2)); }

template <class T> T function_constant(uint id) {
    if constexpr (sizeof(T) == 4) return as_type<T>(uint(host_constant(id)));
    return T(host_constant(id));
}

// What a kernel's parameter with each attribute is given.
inline uint3 threadgroup_position_in_grid() { return axes(group); }
inline uint3 thread_position_in_threadgroup() { return axes(in_group); }
inline uint3 threadgroups_per_grid() { return axes(groups); }
inline uint3 threads_per_threadgroup() { return axes(group_size); }
inline uint3 thread_position_in_grid() { return axes(group) * axes(group_size) + axes(in_group); }
inline uint thread_index_in_threadgroup() { return host_place(index_in_group); }
inline uint threads_per_simdgroup() { return host_place(simd_width); }
inline uint thread_index_in_simdgroup() { return host_place(index_in_group) % host_place(simd_width); }
inline uint simdgroup_index_in_threadgroup() { return host_place(index_in_group) / host_place(simd_width); }
inline uint simdgroups_per_threadgroup() { return (axes(group_size).x * axes(group_size).y * axes(group_size).z - 1) / host_place(simd_width) + 1; }

// The value of each active thread of the SIMD-group.
template <class T> struct exchange {
    union alignas(16) slot { T value; char bytes[16]; };
    slot slots[64];
    ulong active;
    uint own;

    explicit exchange(T value) : slots(), own(thread_index_in_simdgroup()) {
        slots[own].value = value;
        active = host_exchange(&slots[own], slots);
    }
    T at(uint lane) const { return slots[lane % 64].value; }
    // Combines those from lane `first` up to `end`.
    template <class F> T fold(uint first, uint end, T none, F combine) const {
        bool any = false;
        for (uint lane = first; lane < end; lane++) {
            if (!(active >> lane & 1)) continue;
            none = any ? T(combine(none, at(lane))) : at(lane);
            any = true;
        }
        return none;
    }
};

template <class T> constexpr bool is_shuffled = traits<T>::lanes > 0 && !__is_same(typename traits<T>::scalar, bool) && sizeof(typename traits<T>::scalar) < 8;
template <class T> constexpr bool is_bits = is_shuffled<T> && is_integer<typename traits<T>::scalar>;

} // namespace checker

namespace metal {

enum class mem_flags { mem_none = 0, mem_device = 1, mem_threadgroup = 2, mem_texture = 4, mem_object_data METAL_SINCE(3.0) = 16 };
constexpr mem_flags operator|(mem_flags a, mem_flags b) { return mem_flags(int(a) | int(b)); }
enum memory_order { memory_order_relaxed, memory_order_seq_cst METAL_SINCE(3.2) };
enum thread_scope { thread_scope_thread, thread_scope_simdgroup, thread_scope_threadgroup, thread_scope_device };

inline void threadgroup_barrier(mem_flags) { host_barrier(); }
inline void simdgroup_barrier(mem_flags) { checker::exchange<int> meeting(0); }
METAL_SINCE(3.2) inline void atomic_thread_fence(mem_flags, memory_order, thread_scope = thread_scope_device) {}

template <class T> struct atomic {
    atomic() = default;
    atomic(const atomic &) = delete;
    void operator=(const atomic &) = delete;
    T stored_value;
};
typedef atomic<int> atomic_int;
typedef atomic<uint> atomic_uint;
METAL_SINCE(3.0) typedef atomic<float> atomic_float;

#define METAL_RELAXED __attribute__((enable_if(order == memory_order_relaxed, "atomics are relaxed")))
#define METAL_FETCH(space, T, name, value) \
    inline T atomic_##name##_explicit(volatile space atomic<T> *object, T y, memory_order order) METAL_RELAXED { \
        T x = object->stored_value; \
        object->stored_value = (value); \
        return x; \
    }
#define METAL_ATOMICS(space, T, W) \
    METAL_FETCH(space, T, exchange, y) \
    METAL_FETCH(space, T, fetch_add, T(W(x) + W(y))) \
    METAL_FETCH(space, T, fetch_sub, T(W(x) - W(y))) \
    inline T atomic_load_explicit(const volatile space atomic<T> *object, memory_order order) METAL_RELAXED { return object->stored_value; } \
    inline void atomic_store_explicit(volatile space atomic<T> *object, T value, memory_order order) METAL_RELAXED { object->stored_value = value; } \
    inline bool atomic_compare_exchange_weak_explicit(volatile space atomic<T> *object, thread T *expected, T value, memory_order order, memory_order) METAL_RELAXED { \
        /* Every third call fails for no reason, as a weak exchange may. */ \
        static uint calls; \
        bool succeeds = calls++ % 3 != 0 && object->stored_value == *expected; \
        *expected = object->stored_value; \
        if (succeeds) object->stored_value = value; \
        return succeeds; \
    }
#define METAL_INTEGER_ATOMICS(space, T) \
    METAL_ATOMICS(space, T, uint) \
    METAL_FETCH(space, T, fetch_and, x & y) METAL_FETCH(space, T, fetch_or, x | y) METAL_FETCH(space, T, fetch_xor, x ^ y) \
    METAL_FETCH(space, T, fetch_min, min(x, y)) METAL_FETCH(space, T, fetch_max, max(x, y))
METAL_INTEGER_ATOMICS(device, int) METAL_INTEGER_ATOMICS(device, uint)
METAL_INTEGER_ATOMICS(threadgroup, int) METAL_INTEGER_ATOMICS(threadgroup, uint)
METAL_ATOMICS(device, float, float)

struct simd_vote {
    typedef uint64_t vote_t;
    constexpr explicit simd_vote(vote_t bits = 0) : bits(bits) {}
    constexpr explicit operator vote_t() const { return bits; }

private:
    vote_t bits;
};

inline simd_vote simd_ballot(bool vote) {
    checker::exchange<ulong> all(ulong(vote) << checker::thread_index_in_simdgroup());
    return simd_vote(all.fold(0, 64, 0, [](ulong a, ulong b) { return a | b; }));
}
inline simd_vote simd_active_threads_mask() { return simd_ballot(true); }
inline bool simd_any(bool vote) { return simd_vote::vote_t(simd_ballot(vote)) != 0; }
inline bool simd_all(bool vote) { return !simd_any(!vote); }
inline bool simd_is_first() {
    checker::exchange<int> all(0);
    return all.own == uint(__builtin_ctzl(all.active));
}
bool simd_is_helper_thread();

#define METAL_SIMD(name, test, value, ...) \
    template <class T, METAL_IF(checker::test<T>)> T name(T data, ##__VA_ARGS__) { \
        checker::exchange<T> all(data); \
        return (value); \
    }
METAL_SIMD(simd_broadcast_first, is_shuffled, all.at(__builtin_ctzl(all.active)))
METAL_SIMD(simd_broadcast, is_shuffled, all.at(lane), ushort lane)
METAL_SIMD(simd_shuffle, is_shuffled, all.at(lane), ushort lane)
METAL_SIMD(simd_shuffle_xor, is_shuffled, all.at(all.own ^ mask), ushort mask)
METAL_SIMD(simd_shuffle_up, is_shuffled, all.at(all.own - delta), ushort delta)
METAL_SIMD(simd_shuffle_down, is_shuffled, all.at(all.own + delta), ushort delta)
METAL_SIMD(quad_broadcast, is_shuffled, all.at((all.own & ~3u) + lane), ushort lane)
METAL_SIMD(quad_shuffle, is_shuffled, all.at((all.own & ~3u) + lane), ushort lane)
METAL_SIMD(quad_shuffle_xor, is_shuffled, all.at(all.own ^ mask), ushort mask)

#define METAL_FOLD(first, end, none, value) all.fold(first, end, T(none), [](T a, T b) { return (value); })
#define METAL_REDUCTION(name, test, value) \
    METAL_SIMD(simd_##name, test, METAL_FOLD(0, 64, 0, value)) \
    METAL_SIMD(quad_##name, test, METAL_FOLD(all.own & ~3u, (all.own | 3u) + 1, 0, value))
#define METAL_SCAN(name, none, value) \
    METAL_REDUCTION(name, is_shuffled, value) \
    METAL_SIMD(simd_prefix_inclusive_##name, is_shuffled, METAL_FOLD(0, all.own + 1, none, value)) \
    METAL_SIMD(simd_prefix_exclusive_##name, is_shuffled, METAL_FOLD(0, all.own, none, value))
METAL_SCAN(sum, 0, a + b)
METAL_SCAN(product, 1, a * b)
METAL_REDUCTION(min, is_shuffled, min(a, b))
METAL_REDUCTION(max, is_shuffled, max(a, b))
METAL_REDUCTION(and, is_bits, a & b)
METAL_REDUCTION(or, is_bits, a | b)
METAL_REDUCTION(xor, is_bits, a ^ b)

} // namespace metal
