#version 460
#extension GL_NV_compute_shader_derivatives : require
// Derivatives in a compute shader, and one shared word that every thread writes its id to.
layout(local_size_x = 2, local_size_y = 2) in;
layout(derivative_group_quadsNV) in;
layout(binding = 0) buffer Data { float values[4]; vec2 slopes[4]; };
shared uint any_thread;

void main() {
    uint id = gl_LocalInvocationIndex;
    any_thread = id;
    barrier();
    slopes[id] = vec2(dFdxFine(values[id]), fwidthFine(values[id])) + float(any_thread / 4u);
}
