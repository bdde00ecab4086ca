// Arrays of buffers, textures and samplers, by constant, uniform and non-uniform indices.
#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform Choice { int which; int other; };
layout(binding = 1) uniform sampler2DShadow shadows[2];
layout(binding = 2) uniform texture2D maps[3];
layout(binding = 3) uniform sampler samplers[2];
layout(binding = 4) buffer Counts { uint total; float weights[]; } counts[2];
layout(binding = 5, row_major) uniform Turn { mat2x3 turn; } turns[3];
layout(location = 0) in vec3 at;
layout(location = 0) out vec4 color;
void main() {
    color = texture(sampler2D(maps[which], samplers[other]), at.xy) + texture(shadows[which], at);
    color.xyz += turns[other].turn * vec2(counts[1].weights[2], counts[which].weights.length());
    color.w += texelFetch(sampler2D(maps[2], samplers[0]), ivec2(1), 0).x;
    color.x += counts[nonuniformEXT(int(gl_FragCoord.x) & 1)].weights[1];
    atomicOr(counts[other].total, 64u);
}
