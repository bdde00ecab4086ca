// A variable selects a column of a row-major matrix. The DXIL is right: it copies both rows to an array of six floats.
// dxil-spirv then reads the constant buffer in place of that array, as if the rows had no gap between them.
#version 460
layout(local_size_x = 2) in;
layout(binding = 0) writeonly buffer Results { vec2 results[2]; };
layout(binding = 1, row_major) uniform Constants { mat3x2 matrix; };

void main() {
    results[gl_LocalInvocationIndex] = matrix[gl_LocalInvocationIndex + 1];
}
