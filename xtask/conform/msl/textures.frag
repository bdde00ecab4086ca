// Each kind of texture with the operands that it can take, and the inputs and outputs that need taking apart.
#version 460
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_shader_image_load_formatted : require
layout(binding = 0) uniform sampler1DArray lines;
layout(binding = 1) uniform samplerCubeArrayShadow shadows;
layout(binding = 2) uniform isampler3D volume;
layout(binding = 3) uniform sampler2DMSArray samples;
layout(binding = 4) uniform sampler2D many[];
layout(binding = 5) uniform sampler2DArrayShadow few[2];
layout(binding = 6, r32ui) coherent uniform uimage2DArray counts;
layout(binding = 7, rgba8) uniform imageCubeArray cubes;
layout(binding = 8) uniform samplerBuffer texels;
layout(binding = 9, input_attachment_index = 1) uniform subpassInput before;
layout(location = 0) sample in vec4 at;
layout(location = 1, component = 1) flat in ivec3 texel;
layout(location = 2) noperspective centroid in mat2 turn;
layout(location = 0, component = 0) out vec3 color;
layout(location = 0, component = 3) out float alpha;
layout(depth_greater) out float gl_FragDepth;

void main() {
    vec4 sum = textureLod(lines, at.xy, 1.0) + texture(shadows, at, 0.5) + subpassLoad(before);
    sum += textureGradOffset(volume, at.xyz, at.yzw, at.zwx, ivec3(1)) + texelFetchOffset(volume, texel, 1, ivec3(-1));
    sum += texelFetch(samples, texel, gl_SampleID) + texelFetch(texels, texel.x) + textureSamples(samples);
    sum += textureGatherOffsets(many[nonuniformEXT(texel.x)], turn * at.xy, ivec2[](ivec2(0), ivec2(1), ivec2(2), ivec2(3)), 2);
    sum += textureProj(many[1], at, 2.0) + textureQueryLod(many[2], interpolateAtOffset(at, at.xy).xy).xyxy;
    sum += textureGather(few[texel.y], at.xyz, 0.5) + textureSize(few[0], texel.z).xyzz + textureQueryLevels(shadows);
    sum += imageAtomicAdd(counts, texel, 1u) + imageAtomicCompSwap(counts, texel, 2u, 3u) + imageLoad(cubes, texel);
    imageStore(cubes, texel, sum + gl_FragCoord + gl_ClipDistance[1]);
    memoryBarrierImage();
    color = sum.rgb;
    alpha = sum.a;
    gl_FragDepth = gl_SamplePosition.x;
    gl_SampleMask[0] = gl_SampleMaskIn[0];
}
