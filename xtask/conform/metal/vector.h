// Vectors and packed vectors. Their components are properties, so nothing can take the address of one by its name.

namespace checker {

template <class T, int N, bool Packed> struct vector;

template <class T> struct traits {
    typedef T scalar;
    static constexpr int lanes = is_number<T> ? 1 : 0;
};
template <class T, int N, bool Packed> struct traits<vector<T, N, Packed>> {
    typedef T scalar;
    static constexpr int lanes = N;
};

template <class T, int N> struct shaped { typedef vector<T, N, false> type; };
template <class T> struct shaped<T, 1> { typedef T type; };

template <class T, METAL_IF(is_number<T>)> constexpr T lane(T value, int) { return value; }
template <class T, int N, bool Packed> constexpr T lane(vector<T, N, Packed> value, int index) { return value.lanes[index]; }

template <class V, class F> constexpr V generate(F compute) {
    if constexpr (is_number<V>) {
        return V(compute(0));
    } else {
        V result = {};
        for (int index = 0; index < traits<V>::lanes; index++) result.lanes[index] = compute(index);
        return result;
    }
}

// Lanes are not promoted: an unsigned one wraps at its own width, and a signed one must not overflow it.
template <class T> struct widened { typedef T type; };
template <> struct widened<uchar> { typedef uint type; };
template <> struct widened<ushort> { typedef uint type; };
template <class T, class W> constexpr T exact(W value) {
    if (is_integer<T> && __is_signed(T) && T(value) != value) __builtin_trap();
    return T(value);
}
template <class T> constexpr T remainder(T a, T b) {
    if (a < 0 || b < 0) __builtin_trap();
    return a % b;
}

// Friends of a base that a vector shares with its packed form, so either finds them, and a scalar widens to fit.
#define METAL_OPERATOR(Result, symbol, value) \
    friend constexpr Result operator symbol(V x, V y) { \
        Result result = {}; \
        for (int index = 0; index < N; index++) { \
            T a = x.lanes[index], b = y.lanes[index]; \
            result.lanes[index] = (value); \
        } \
        return result; \
    }
#define METAL_ASSIGNING(symbol, value) \
    METAL_OPERATOR(V, symbol, value) \
    friend constexpr void operator symbol##=(V &x, V y) { x = x symbol y; } \
    friend constexpr void operator symbol##=(vector<T, N, true> &x, V y) { x = V(x) symbol y; }
#define METAL_TYPES \
    typedef vector<T, N, false> V; \
    typedef vector<bool, N, false> B; \
    typedef typename widened<T>::type W;

template <class T, int N, bool = __is_same(T, bool)> struct arithmetic {
    METAL_TYPES
    METAL_ASSIGNING(+, exact<T>(W(a) + W(b)))
    METAL_ASSIGNING(-, exact<T>(W(a) - W(b)))
    METAL_ASSIGNING(*, exact<T>(W(a) * W(b)))
    METAL_ASSIGNING(/, a / b)
    METAL_OPERATOR(B, <, a < b)
    METAL_OPERATOR(B, >, a > b)
    METAL_OPERATOR(B, <=, a <= b)
    METAL_OPERATOR(B, >=, a >= b)
    friend constexpr V operator-(V x) { return generate<V>([&](int index) { return exact<T>(-W(x.lanes[index])); }); }
};
template <class T, int N> struct arithmetic<T, N, true> {
    METAL_TYPES
    METAL_OPERATOR(V, &&, a && b)
    METAL_OPERATOR(V, ||, a || b)
    friend constexpr V operator!(V x) { return x == V(false); }
};

template <class T, int N, bool = is_float<T>> struct bitwise : arithmetic<T, N> {
    METAL_TYPES
    METAL_ASSIGNING(&, a & b)
    METAL_ASSIGNING(|, a | b)
    METAL_ASSIGNING(^, a ^ b)
    METAL_ASSIGNING(%, remainder(a, b))
    METAL_ASSIGNING(<<, T(ulong(a) << (b & (8 * sizeof(T) - 1))))
    METAL_ASSIGNING(>>, a >> (b & (8 * sizeof(T) - 1)))
    friend constexpr V operator~(V x) { return x ^ V(T(-1)); }
};
template <class T, int N> struct bitwise<T, N, true> : arithmetic<T, N> {};

template <class T, int N> struct operators : bitwise<T, N> {
    METAL_TYPES
    METAL_OPERATOR(B, ==, a == b)
    METAL_OPERATOR(B, !=, a != b)
};

enum { lane_x, lane_y, lane_z, lane_w };

#define METAL_PROPERTY(name, count, ...) \
    constexpr const typename shaped<T, count>::type get_##name() const { return pick<__VA_ARGS__>(); } \
    constexpr void put_##name(typename shaped<T, count>::type value) { place<__VA_ARGS__>(value); } \
    __declspec(property(get = get_##name, put = put_##name)) typename shaped<T, count>::type name;
// A macro cannot use itself, so each depth has a list of its own.
#define METAL_EACH_A2(F, ...) F(__VA_ARGS__ x) F(__VA_ARGS__ y)
#define METAL_EACH_A3(F, ...) METAL_EACH_A2(F, __VA_ARGS__) F(__VA_ARGS__ z)
#define METAL_EACH_A4(F, ...) METAL_EACH_A3(F, __VA_ARGS__) F(__VA_ARGS__ w)
#define METAL_EACH_B2(F, ...) F(__VA_ARGS__ x) F(__VA_ARGS__ y)
#define METAL_EACH_B3(F, ...) METAL_EACH_B2(F, __VA_ARGS__) F(__VA_ARGS__ z)
#define METAL_EACH_B4(F, ...) METAL_EACH_B3(F, __VA_ARGS__) F(__VA_ARGS__ w)
#define METAL_EACH_C2(F, ...) F(__VA_ARGS__ x) F(__VA_ARGS__ y)
#define METAL_EACH_C3(F, ...) METAL_EACH_C2(F, __VA_ARGS__) F(__VA_ARGS__ z)
#define METAL_EACH_C4(F, ...) METAL_EACH_C3(F, __VA_ARGS__) F(__VA_ARGS__ w)
#define METAL_EACH_D2(F, ...) F(__VA_ARGS__ x) F(__VA_ARGS__ y)
#define METAL_EACH_D3(F, ...) METAL_EACH_D2(F, __VA_ARGS__) F(__VA_ARGS__ z)
#define METAL_EACH_D4(F, ...) METAL_EACH_D3(F, __VA_ARGS__) F(__VA_ARGS__ w)
#define METAL_SWIZZLE4(n, a, b, c, d) METAL_PROPERTY(a##b##c##d, 4, lane_##a, lane_##b, lane_##c, lane_##d)
#define METAL_SWIZZLE3(n, a, b, c) METAL_PROPERTY(a##b##c, 3, lane_##a, lane_##b, lane_##c) METAL_EACH_D##n(METAL_SWIZZLE4, n, a, b, c, )
#define METAL_SWIZZLE2(n, a, b) METAL_PROPERTY(a##b, 2, lane_##a, lane_##b) METAL_EACH_C##n(METAL_SWIZZLE3, n, a, b, )
#define METAL_SWIZZLE1(n, a) METAL_PROPERTY(a, 1, lane_##a) METAL_EACH_B##n(METAL_SWIZZLE2, n, a, )

template <class T, int N, bool Packed> struct components;
#define METAL_COMPONENTS(n) \
    template <class T, bool Packed> struct components<T, n, Packed> : operators<T, n> { \
        static constexpr int stored = n == 3 && !Packed ? 4 : n; \
        alignas(Packed ? sizeof(T) : sizeof(T) * stored) T lanes[stored]; \
        template <int... I> constexpr typename shaped<T, sizeof...(I)>::type pick() const { return {lanes[I]...}; } \
        template <int... I> constexpr void place(typename shaped<T, sizeof...(I)>::type value) { \
            static_assert(((1 << I) + ...) == ((1 << I) | ...), "a component is assigned twice"); \
            int index = 0; \
            ((lanes[I] = lane(value, index++)), ...); \
        } \
        METAL_EACH_A##n(METAL_SWIZZLE1, n, ) \
    };
METAL_COMPONENTS(2)
METAL_COMPONENTS(3)
METAL_COMPONENTS(4)

template <class T, int N, bool Packed> struct vector : components<T, N, Packed> {
    typedef components<T, N, Packed> base;
    template <class P> static constexpr bool is_part = is_number<P> || __is_same(typename traits<P>::scalar, T);

    vector() = default;
    template <class S, METAL_IF(is_number<S> && (is_float<T> || !is_float<S>))> constexpr vector(S value) : base() { fill(value); }
    template <class S, METAL_IF(is_float<S> && !is_float<T>)> constexpr explicit vector(S value) : base() { fill(value); }
    constexpr vector(const vector<T, N, !Packed> &other) : base() { fill(other); }
    template <class S, bool P, METAL_IF(!__is_same(S, T))> constexpr explicit vector(vector<S, N, P> other) : base() { fill(other); }
    template <class... P, METAL_IF(sizeof...(P) > 1 && (traits<P>::lanes + ... + 0) == N && (is_part<P> && ...))>
    constexpr vector(P... parts) : base() {
        int index = 0;
        ((index = append(index, parts)), ...);
    }

    constexpr T &operator[](int index) { return this->lanes[index]; }
    constexpr T operator[](int index) const { return this->lanes[index]; }

private:
    template <class S> constexpr void fill(S source) {
        for (int index = 0; index < N; index++) this->lanes[index] = T(lane(source, index));
    }
    template <class P> constexpr int append(int start, P part) {
        for (int index = 0; index < traits<P>::lanes; index++) this->lanes[start++] = T(lane(part, index));
        return start;
    }
};

} // namespace checker

namespace metal {
template <class T, int N> using vec = checker::vector<T, N, false>;
template <class T, int N> using packed_vec = checker::vector<T, N, true>;
} // namespace metal

#define METAL_VECTORS(prefix, T, packed) \
    typedef checker::vector<T, 2, packed> prefix##2; \
    typedef checker::vector<T, 3, packed> prefix##3; \
    typedef checker::vector<T, 4, packed> prefix##4;
#define METAL_BOTH(T) METAL_VECTORS(T, T, false) METAL_VECTORS(packed_##T, T, true)
METAL_VECTORS(bool, bool, false)
METAL_VECTORS(ulong, ulong, false)
METAL_BOTH(char) METAL_BOTH(uchar) METAL_BOTH(short) METAL_BOTH(ushort) METAL_BOTH(int) METAL_BOTH(uint) METAL_BOTH(long)
METAL_BOTH(half) METAL_BOTH(float)

static_assert(sizeof(float3) == 16 && alignof(float3) == 16 && sizeof(half3) == 8 && alignof(char2) == 2);
static_assert(sizeof(packed_float3) == 12 && alignof(packed_float4) == 4 && sizeof(bool3) == 4 && alignof(long3) == 32);

template <class To, class From> constexpr To as_type(From value) {
    static_assert(checker::traits<To>::lanes > 0 && checker::traits<From>::lanes > 0, "as_type takes scalars and vectors");
    static_assert(sizeof(To) == sizeof(From), "as_type keeps the size");
    return __builtin_bit_cast(To, value);
}
