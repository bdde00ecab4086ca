// Matrices, of `C` columns and `R` rows.

namespace metal {

template <class T, int C, int R> struct matrix {
    static_assert(checker::is_float<T>, "a matrix holds floats");
    typedef vec<T, R> column;
    column columns[C];

    matrix() = default;
    constexpr explicit matrix(T diagonal) : columns() {
        for (int index = 0; index < C && index < R; index++) columns[index][index] = diagonal;
    }
    template <class... P, METAL_IF(sizeof...(P) == C && ((checker::traits<P>::lanes == R) && ...))>
    constexpr matrix(P... parts) : columns{parts...} {}
    template <class... P, METAL_IF(sizeof...(P) == C * R && (checker::is_number<P> && ...))>
    constexpr matrix(P... parts) : columns() {
        int index = 0;
        ((columns[index / R][index % R] = parts, index++), ...);
    }
    template <class S> constexpr explicit matrix(matrix<S, C, R> other) : columns() {
        for (int index = 0; index < C; index++) columns[index] = column(other[index]);
    }

    constexpr column &operator[](int index) { return columns[index]; }
    constexpr const column &operator[](int index) const { return columns[index]; }

#define METAL_BY_COLUMN(Result, count, value) \
    Result result = {}; \
    for (int index = 0; index < count; index++) result[index] = (value); \
    return result;
    friend matrix operator+(matrix a, matrix b) { METAL_BY_COLUMN(matrix, C, a[index] + b[index]) }
    friend matrix operator-(matrix a, matrix b) { METAL_BY_COLUMN(matrix, C, a[index] - b[index]) }
    friend matrix operator*(matrix a, T b) { METAL_BY_COLUMN(matrix, C, a[index] * b) }
    friend matrix operator*(T a, matrix b) { return b * a; }
    friend column operator*(matrix a, vec<T, C> b) {
        column sum = a[0] * b[0];
        for (int index = 1; index < C; index++) sum += a[index] * b[index];
        return sum;
    }
    friend vec<T, C> operator*(column a, matrix b) { return transpose(b) * a; }
    template <int K> friend matrix<T, K, R> operator*(matrix a, matrix<T, K, C> b) {
        typedef matrix<T, K, R> product;
        METAL_BY_COLUMN(product, K, a * b[index])
    }
    template <class B> friend void operator*=(matrix &a, B b) { a = a * b; }
};

template <class T, int C, int R> matrix<T, R, C> transpose(matrix<T, C, R> m) {
    matrix<T, R, C> result = {};
    for (int index = 0; index < C * R; index++) result[index % R][index / R] = m[index / R][index % R];
    return result;
}

template <class T, int N> T determinant(matrix<T, N, N> m) {
    if constexpr (N == 2) {
        return m[0][0] * m[1][1] - m[1][0] * m[0][1];
    } else {
        T sum = 0;
        for (int skipped = 0; skipped < N; skipped++) {
            matrix<T, N - 1, N - 1> minor = {};
            for (int c = 0; c < N - 1; c++)
                for (int r = 0; r < N - 1; r++) minor[c][r] = m[c + (c >= skipped)][r + 1];
            sum += (skipped % 2 ? -m[skipped][0] : m[skipped][0]) * determinant(minor);
        }
        return sum;
    }
}

#define METAL_MATRICES(T, C) \
    typedef matrix<T, C, 2> T##C##x2; \
    typedef matrix<T, C, 3> T##C##x3; \
    typedef matrix<T, C, 4> T##C##x4;
METAL_MATRICES(float, 2) METAL_MATRICES(float, 3) METAL_MATRICES(float, 4)
METAL_MATRICES(half, 2) METAL_MATRICES(half, 3) METAL_MATRICES(half, 4)

static_assert(sizeof(float3x3) == 48 && sizeof(float3x2) == 24 && alignof(float3x2) == 8 && sizeof(half2x3) == 16);

} // namespace metal
