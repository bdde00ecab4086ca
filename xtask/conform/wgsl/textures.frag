// Each form of sampling, fetching and asking that WGSL has, some of it in divergent control flow.
#version 450
layout(binding = 0) uniform sampler2DArray layers;
layout(binding = 1) uniform sampler2DArrayShadow shadows;
layout(binding = 2) uniform samplerCubeArray cubes;
layout(binding = 3) uniform isampler3D volume;
layout(binding = 4) uniform sampler1D line;
layout(binding = 5) uniform sampler2DMS samples;
layout(binding = 100) uniform sampler2D plane;
layout(binding = 6, rg32ui) uniform writeonly uimage2DArray target;
layout(location = 0) in vec4 at;
layout(location = 1, component = 1) flat in int level;
layout(location = 0) out vec4 colors[5];
void main() {
    colors[0] = textureOffset(layers, at.xyz, ivec2(-8, 7), 0.5) + textureGrad(cubes, at, at.xyz / 8.0, at.zyx / 8.0);
    colors[1] = textureGather(shadows, at.xyz, 0.5) + texture(shadows, at) + textureGrad(shadows, at, vec2(0), vec2(0));
    colors[2] = texelFetchOffset(volume, ivec3(1), level & 1, ivec3(1, 0, -1)) + texelFetch(samples, ivec2(2), level & 3);
    colors[3] = vec4(textureSize(cubes, 1), textureQueryLevels(layers) + textureSamples(samples)) + texture(line, at.x);
    colors[4] = textureProj(plane, at) + textureGatherOffsets(plane, at.xy, ivec2[](ivec2(0), ivec2(1), ivec2(-2, 3), ivec2(4, 0)), 2);
    if (at.x > 0.0) colors[4] += textureLod(layers, at.yzw, at.x);
    if (gl_FrontFacing) imageStore(target, ivec3(gl_FragCoord.xy, 1), uvec4(imageSize(target), 0));
}
