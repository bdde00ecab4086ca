// What the suite's assertions ask about a type. A question that does not apply gives a value that fits nothing.

namespace checker {

// The parts of an array, matrix or vector. A struct that starts with `spirula_value` only pads an element.
template <class T, class = int> struct unpadded { typedef T type; };
template <class T> struct unpadded<T, typename only_if<__builtin_offsetof(T, spirula_value) == 0>::type> {
    typedef decltype(T::spirula_value) type;
};

template <class T, size_t N> struct repeated {
    typedef typename unpadded<T>::type part;
    static constexpr size_t count = N, stride = sizeof(T);
};
template <class T> struct parts : repeated<char[3], 0> {};
template <class T, size_t N> struct parts<T[N]> : repeated<T, N> {};
template <class T, size_t N> struct parts<metal::array<T, N>> : repeated<T, N> {};
template <class T, int C, int R> struct parts<metal::matrix<T, C, R>> : repeated<metal::vec<T, R>, C> {};
template <class T, int N, bool Packed> struct parts<vector<T, N, Packed>> : repeated<T, N> {};

template <class T> using part = typename parts<T>::part;
template <class T> constexpr bool repeats(size_t count, size_t stride) { return parts<T>::count == count && parts<T>::stride == stride; }

} // namespace checker
