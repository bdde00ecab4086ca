// Keywords, scalar types and the few traits that the other parts need.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION __cl_clang_non_portable_kernel_param_types : enable

#define __METAL_VERSION__ 320

#define device __attribute__((address_space(11)))
#define object_data __attribute__((address_space(12)))
#define constant const __global
#define threadgroup __local
#define thread __private
#define coherent(scope) METAL_COHERENT_##scope
#define METAL_COHERENT_device
#define vertex
#define fragment

// OpenCL's keywords and types that Metal does not have, or has otherwise.
#define global opencl_global_
#define local opencl_local_
#define generic opencl_generic_
#define pipe opencl_pipe_
#define read_only opencl_read_only_
#define write_only opencl_write_only_
#define read_write opencl_read_write_
#define atomic_int metal_atomic_int
#define atomic_uint metal_atomic_uint
#define atomic_float metal_atomic_float

// Using what a later version has added gives a warning, which the suite holds against the version that a text states.
#define METAL_SINCE(version) __attribute__((deprecated("since Metal " #version)))

// The suite gives each function constant a value and a flag.
#define is_function_constant_defined(name) name##_is_defined

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define MAXFLOAT __FLT_MAX__
#define FLT_MAX __FLT_MAX__
#define FLT_MIN __FLT_MIN__
#define INT_MAX __INT_MAX__
#define UINT_MAX 0xffffffffu
#define M_PI_F 3.14159265358979f

typedef unsigned char uchar, uint8_t;
typedef unsigned short ushort, uint16_t;
typedef unsigned int uint, uint32_t;
typedef unsigned long ulong, uint64_t, size_t, uintptr_t;
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t, ptrdiff_t;

extern "C" void host_note_index();

namespace checker {

template <bool, class T = int> struct only_if {};
template <class T> struct only_if<true, T> { typedef T type; };
#define METAL_IF(...) typename checker::only_if<(__VA_ARGS__)>::type = 0

template <class T> constexpr bool is_number = __is_arithmetic(T);
template <class T> constexpr bool is_float = __is_floating_point(T);
template <class T> constexpr bool is_integer = __is_integral(T) && !__is_same(T, bool);

// Here a vector is a class, and `?:` does not take two of those from different address spaces. So the suite writes
// `checker::arm() =` before each arm, which copies it.
struct arm {
    template <class T> constexpr T operator=(T value) const { return value; }
};

} // namespace checker

namespace metal {

template <class T, size_t N> struct array {
    static_assert(N > 0, "an array has at least one element");
    T elements[N];
    constexpr T &operator[](size_t index) { return elements[noted(index)]; }
    constexpr const T &operator[](size_t index) const { return elements[noted(index)]; }
    static constexpr size_t noted(size_t index) { return index < N ? index : (host_note_index(), index); }
    constexpr size_t size() const { return N; }
};

} // namespace metal
