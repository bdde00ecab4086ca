#version 460
// Typed loads, stores and atomics, and more UAVs than every device has.
layout(local_size_x = 1) in;
layout(binding = 0, rgba8) uniform image2DArray colors;
layout(binding = 1, rg32f) uniform coherent imageBuffer pairs;
layout(binding = 2, r32i) uniform iimage3D signs;
layout(binding = 3, r32ui) uniform uimage1D counts[6];
layout(binding = 4, r32f) uniform imageCube faces;

void main() {
    ivec3 id = ivec3(gl_WorkGroupID);
    if (id != ivec3(0)) return;
    imageStore(colors, ivec3(1, 0, 0), imageLoad(colors, id).wzyx);
    imageStore(pairs, 1, imageLoad(pairs, 0) + vec4(imageSize(pairs), imageSize(faces), imageSize(colors).z));
    int old = imageAtomicMin(signs, id, -5) + imageAtomicCompSwap(signs, ivec3(1, 0, 0), 3, 4);
    imageAtomicAdd(counts[abs(old) % 6], 0, 2u);
    imageStore(faces, ivec3(0, 0, 4), imageLoad(faces, ivec3(1, 1, 2)) * 2.0);
}
