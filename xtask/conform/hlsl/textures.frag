// Each way to sample, fetch and measure.
#version 460
layout(binding = 0) uniform sampler2D plain;
layout(binding = 1) uniform sampler2DShadow shadow;
layout(binding = 2) uniform isampler2DArray layers;
layout(binding = 3) uniform samplerCubeArray cubes;
layout(binding = 4) uniform sampler3D volumes[2];
layout(binding = 5, rg16f) uniform readonly image2D pairs;
layout(location = 1) in vec4 p;
layout(location = 3, component = 1) flat in ivec2 n;
layout(location = 0) out vec4 colors[6];
layout(location = 6) out ivec4 numbers;

void main() {
    vec3 q = vec3(p.xy, 2.0 + abs(p.z));
    colors[0] = textureProjLod(plain, q, 1.0) + textureGradOffset(plain, p.xy, p.zw / 8.0, p.wz / 8.0, ivec2(1, -2));
    colors[1] = textureGather(plain, p.xy, 2) + texelFetchOffset(plain, n & 1, 1, ivec2(2, 1));
    colors[2] = vec4(textureLod(shadow, vec3(p.xy, 0.4), 0.0), textureProj(shadow, vec4(q.xy, 1.0, q.z)), gl_FragCoord.xw);
    colors[3] = textureGather(shadow, p.xy, 0.4) + textureLod(cubes, vec4(q, 1.0), 1.0);
    colors[4] = texture(volumes[1], p.xyz, 0.5);
    colors[5] = imageLoad(pairs, n & 3);
    numbers = texelFetch(layers, ivec3(n & 3, 2), 0) + ivec4(textureSize(cubes, 1), textureQueryLevels(plain));
}
