#version 460
#extension GL_ARB_fragment_shader_interlock : require
#extension GL_ARB_sparse_texture_clamp : require
// Ordered views, early tests, a clamped level, and a shader that only ever discards.
layout(early_fragment_tests, pixel_interlock_ordered) in;
layout(binding = 0, r32f) uniform image2D sums;
layout(binding = 1) uniform sampler2D levels;
layout(location = 0) in vec2 at;
layout(location = 0) out vec4 color;

void main() {
    vec4 texel = textureClampARB(levels, interpolateAtOffset(at, vec2(0.25)) + interpolateAtSample(at, 0), 1.0);
    beginInvocationInterlockARB();
    imageStore(sums, ivec2(gl_FragCoord.xy), imageLoad(sums, ivec2(gl_FragCoord.xy)) + texel);
    endInvocationInterlockARB();
    discard;
}
