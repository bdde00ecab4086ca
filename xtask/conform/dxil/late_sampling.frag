#version 460
#extension GL_EXT_texture_shadow_lod : require
// The ways to sample that came with shader models 6.7 and 6.8.
layout(binding = 0) uniform sampler2DShadow shadow;
layout(binding = 1) uniform usampler2D numbers;
layout(binding = 2, rgba32f) uniform readonly image2D stored;
layout(location = 0) in vec4 at;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(textureLod(shadow, at.xyz, 1.0), texture(shadow, at.xyz, 1.0), textureGrad(shadow, at.xyz, at.ww, at.zw), 0.0);
    color += vec4(textureLod(numbers, at.xy, 0.0)) + imageLoad(stored, ivec2(1));
}
