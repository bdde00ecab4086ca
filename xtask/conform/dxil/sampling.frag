#version 460
// Each way to sample, gather, fetch and measure that needs no more than shader model 6.0.
layout(binding = 0) uniform sampler1DArray lines;
layout(binding = 1) uniform sampler2D planes[3];
layout(binding = 2) uniform sampler3D volume;
layout(binding = 3) uniform samplerCubeArray cubes;
layout(binding = 4) uniform sampler2DArrayShadow shadows;
layout(binding = 5) uniform samplerCubeShadow around;
layout(binding = 6) uniform isampler2DArray numbers;
layout(binding = 7) uniform usamplerBuffer list;
layout(binding = 8) uniform sampler2DMS samples;
layout(push_constant) uniform Push { int chosen; };
layout(location = 0) in vec4 at;
layout(location = 1) flat in ivec2 shift;
layout(location = 0) out vec4 sampled;
layout(location = 1) out vec4 gathered;
layout(location = 2) out vec4 fetched;
layout(location = 3) out ivec4 measured;

void main() {
    sampled = textureOffset(lines, at.xy, -3) + texture(planes[chosen & 1], at.xy, 0.5) + texture(planes[2], at.yx, 40.0)
        + textureProjLod(volume, vec4(at.xyz, 2.0), 1.0) + textureGrad(cubes, at, at.xyz * 0.125, at.zyx * 0.25)
        + textureGradOffset(volume, at.xyz, at.yzx * 0.25, at.zxy * 0.125, ivec3(1, -8, 7));
    gathered = textureGather(planes[0], at.xy, 2) + textureGatherOffset(planes[1], at.zw, shift & 3)
        + textureGather(shadows, at.xyz, at.w) + textureGather(around, at.xyz, at.w) + textureGather(numbers, at.xyz, 1)
        + vec4(texture(shadows, at), texture(around, at), textureQueryLod(planes[0], at.xy));
    fetched = texelFetchOffset(planes[0], shift & 1, 0, ivec2(1, 0)) + texelFetch(numbers, ivec3(shift & 1, 0), 0)
        + texelFetch(list, shift.x & 1) + texelFetch(samples, shift & 1, 1) + texelFetch(lines, shift & 1, 0);
    measured = ivec4(textureSize(cubes, 0), textureQueryLevels(volume)) + ivec4(textureSize(lines, 1), textureSize(samples))
        + ivec4(textureSize(volume, 1), textureSize(list) + textureSamples(samples));
}
