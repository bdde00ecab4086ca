// Layouts that need padding, and ones that HLSL cannot declare. Also names that HLSL has taken.
#version 460
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 2) in;
struct float3 { float a; vec3 b; vec2 c; };
struct Texture2D { mat2x3 m; float after; };
layout(binding = 1, std140) uniform Padded {
    float first; float3 inner[2]; float next; float floats[3]; float last;
    layout(row_major) mat3x2 rows[2]; mat3x2 columns[2]; Texture2D nested; layout(offset = 516) float far;
} cbuffer;
layout(binding = 2, scalar) uniform Tight { float first; vec3 vectors[3]; layout(row_major) mat2x3 m; float3 inner; } line;
layout(push_constant) uniform Push { float floats[4]; mat2 m; } point;
layout(binding = 0, std430) writeonly buffer Results { float3 whole[2][2]; mat3x2 matrices[2][4]; vec4 parts[2][4]; } register;

float lerp(float mul) { return mix(mul, 2.0, 0.25); }

void main() {
    uint i = gl_LocalInvocationIndex;
    register.whole[i] = float3[2](cbuffer.inner[i], line.inner);
    mat3x2 rows[2] = cbuffer.rows, columns[2] = cbuffer.columns;
    Texture2D nested = cbuffer.nested;
    register.matrices[i] = mat3x2[4](rows[1], columns[1 - i], cbuffer.rows[1 - i], transpose(nested.m));
    register.parts[i][0] = vec4(cbuffer.next, cbuffer.floats[i + 1], cbuffer.last, cbuffer.far);
    register.parts[i][1] = vec4(line.vectors[i + 1], nested.after);
    register.parts[i][2] = vec4(line.m[i], lerp(point.floats[i + 2]));
    register.parts[i][3] = vec4(point.m[i], cbuffer.rows[i][2]);
}
