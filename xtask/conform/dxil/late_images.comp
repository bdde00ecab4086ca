#version 460
// A multisampled storage image, which came with shader model 6.7.
layout(local_size_x = 1) in;
layout(binding = 0, rgba32f) uniform image2DMS samples;
layout(binding = 1, rgba32f) uniform image2D plain;

void main() {
    if (gl_WorkGroupID != uvec3(0)) return;
    imageStore(samples, ivec2(0), 1, imageLoad(plain, ivec2(0)));
    imageStore(plain, ivec2(1), imageLoad(samples, ivec2(1), 2) + imageSamples(samples));
}
