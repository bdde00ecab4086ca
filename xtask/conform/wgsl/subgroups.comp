// Each subgroup operation that WGSL has.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Words { ivec4 words[]; };
void main() {
    if (gl_WorkGroupID != uvec3(0)) return;
    uint i = gl_SubgroupInvocationID + gl_SubgroupID;
    int x = words[i].x;
    words[i] = ivec4(subgroupAdd(x), subgroupExclusiveAdd(x), subgroupInclusiveMul(x), subgroupMin(x) + subgroupMax(uint(x)));
    words[i + 8] = ivec4(subgroupBroadcast(x, 3), subgroupShuffleXor(x, 1), subgroupBallotBitCount(subgroupBallot(x > 2)), subgroupXor(x));
    words[i + 16] = ivec4(subgroupAllEqual(x), subgroupAny(x > 5), subgroupShuffle(x > 1, 7 - i), subgroupQuadSwapVertical(x));
    int below = subgroupShuffleUp(x, 1);
    words[i + 24] = ivec4(i > 0 ? below : 0, subgroupQuadBroadcast(x, 2), gl_SubgroupSize, subgroupBroadcastFirst(x));
}
