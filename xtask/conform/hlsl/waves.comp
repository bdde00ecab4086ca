// Subgroup operations and masks, and atomics in each kind of memory.
#version 460
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_quad : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Results { int least; uint most; uint sum; uvec4 results[16][5]; };
layout(binding = 1) readonly buffer Sources { int sources[]; };
layout(binding = 2, r32i) uniform iimage2D image;
shared int total;

void main() {
    uint i = gl_LocalInvocationIndex;
    int x = sources[i] - 3;
    uvec4 ballot = subgroupBallot(x > 0 || i % 8u == 5u);
    results[i][0] = uvec4(subgroupBallotBitCount(ballot), subgroupBallotExclusiveBitCount(ballot), subgroupBallotFindLSB(ballot), subgroupBallotFindMSB(ballot));
    results[i][1] = uvec4(subgroupAdd(x), subgroupInclusiveAdd(x), subgroupMin(x), subgroupXor(x));
    results[i][2] = uvec4(subgroupShuffleXor(x, 3u), subgroupQuadSwapVertical(x), subgroupAllEqual(x), subgroupInverseBallot(ballot));
    results[i][3] = uvec4(gl_SubgroupEqMask.x, gl_SubgroupGtMask.x, gl_SubgroupLeMask.x, gl_SubgroupID + 16u * gl_NumSubgroups);
    atomicMin(least, x);
    atomicMax(most, uint(x));
    atomicAdd(sum, gl_NumWorkGroups.x);
    atomicAdd(total, x);
    imageAtomicMin(image, ivec2(i & 3u, 1), x);
    barrier();
    results[i][4] = uvec4(total, sources.length(), imageSize(image));
}
