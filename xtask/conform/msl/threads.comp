// Threads that meet through subgroup operations, workgroup memory and atomics, in a group whose width is specialized.
#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint step = 3;
layout(binding = 0) buffer Data { uvec4 given; ivec2 totals; uvec4 words[]; } data;
shared uvec2 sums;

void main() {
    if (gl_WorkGroupID != uvec3(0) || gl_WorkGroupSize.x != 32u) return;
    uint i = gl_LocalInvocationIndex, x = data.given[i % 4u] + i * (step + 1u);
    if (i == 0u) sums = uvec2(0);
    memoryBarrierShared();
    barrier();
    atomicAdd(sums[i & 1u], x);
    atomicMin(data.totals.x, -int(x & 255u));
    atomicCompSwap(data.totals.y, int(i) - 1000, 7);
    barrier();
    uvec4 odd = subgroupBallot((x & 1u) != 0u);
    data.words[6u * i] = uvec4(subgroupAdd(x), subgroupExclusiveAdd(x), subgroupInclusiveMul(x | 1u), subgroupMin(int(x) - 9));
    data.words[6u * i + 1u] = uvec4(subgroupBallotBitCount(odd), subgroupBallotExclusiveBitCount(odd),
                                    subgroupBallotFindMSB(odd | 1u), subgroupBallotFindLSB(odd | 128u));
    data.words[6u * i + 2u] = uvec4(subgroupShuffleXor(x, 5u), subgroupShuffle(x > 9u, i & 3u), subgroupQuadSwapVertical(x),
                                    subgroupClusteredXor(x, 4u));
    data.words[6u * i + 3u] = uvec4(gl_SubgroupGtMask.x & 255u, gl_SubgroupLeMask.x, subgroupAllEqual(i / 8u), subgroupInverseBallot(odd));
    if (i % 4u != 2u) data.words[6u * i + 5u] = uvec4(subgroupInclusiveMax(int(x) - 99), subgroupExclusiveMin(x),
                                                      subgroupClusteredAdd(x, 2u), subgroupExclusiveAnd(x));
    if (i % 3u == 1u) data.words[6u * i + 4u] = uvec4(subgroupBroadcastFirst(x), subgroupElect(), sums);
}
