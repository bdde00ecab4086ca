// Every way to sample, fetch, gather and query.
#version 460
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_EXT_texture_shadow_lod : require
layout(binding = 0) uniform sampler1D line;
layout(binding = 1) uniform sampler2D plane;
layout(binding = 2) uniform isampler3D volume;
layout(binding = 3) uniform samplerCubeArray cubes;
layout(binding = 4) uniform usampler2DArray layers;
layout(binding = 5) uniform sampler2DShadow shadow;
layout(binding = 6) uniform sampler2DArrayShadow cascades;
layout(binding = 7) uniform samplerCubeArrayShadow lamps;
layout(binding = 8) uniform sampler1DShadow edge;
layout(binding = 9) uniform texture2DMS samples;
layout(binding = 10) uniform textureBuffer texels;
layout(binding = 11) uniform texture2D separate[2];
layout(binding = 12) uniform sampler bilinear;
layout(binding = 13, rgba32f) uniform readonly image2D stored;
layout(location = 0) in vec4 at;
layout(location = 0) out vec4 colors[4];
vec4 through(texture2D image, sampler with) { return texture(sampler2D(image, with), at.xy); }
void main() {
    ivec3 texel = ivec3(abs(at.xyz) * 2.0) & 1;
    colors[0] = texture(line, at.x, 1.0) + textureProj(plane, at.xyz) + textureLodOffset(plane, at.xy, 1.0, ivec2(1, -1))
        + textureGrad(cubes, at, at.xyz, at.zyx) + textureProjGradOffset(plane, at, at.xy, at.yx, ivec2(2));
    colors[1] = vec4(texelFetchOffset(volume, texel, 0, ivec3(1, 0, 1))) + vec4(textureGather(layers, at.xyz, 2) & 7u)
        + texelFetch(samples, texel.xy, 1) + texelFetch(texels, texel.x) + imageLoad(stored, texel.xy)
        + textureGatherOffsets(plane, at.xy, ivec2[](ivec2(0), ivec2(1), ivec2(2), ivec2(3)));
    colors[2] = vec4(textureProj(shadow, at), textureLod(cascades, at, 1.0), texture(lamps, at, 0.5), textureProj(edge, at))
        + textureGatherOffset(shadow, at.xy, at.z, texel.xy) + through(separate[1], bilinear);
    colors[3] = vec4(textureSize(cubes, 0).z + textureSize(shadow, 1).x, textureQueryLevels(separate[0]),
                     textureSamples(samples) + imageSize(stored).y, textureQueryLod(plane, at.xy).y);
}
