#version 460
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_image_int64 : require
#extension GL_EXT_null_initializer : require
// Atomics of 64 bits on each kind of memory, and shared memory that starts as zeros.
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { int64_t least; uint64_t sum; uint64_t seen; };
layout(binding = 1, r64ui) uniform u64image2D wide;
shared uint64_t total = {};
shared uint counts[9] = {};

void main() {
    uint64_t own = uint64_t(gl_LocalInvocationIndex + 1u) << 33;
    atomicMin(least, -int64_t(own));
    atomicAdd(total, own);
    atomicCompSwap(counts[gl_LocalInvocationIndex * 2u], 0u, 5u);
    imageAtomicMax(wide, ivec2(0), own);
    barrier();
    atomicAdd(sum, total + counts[gl_LocalInvocationIndex] + counts[8]);
    if (gl_GlobalInvocationID == uvec3(0)) {
        seen = imageLoad(wide, ivec2(1)).x;
        imageStore(wide, ivec2(1, 0), u64vec4(own));
    }
}
