// Atomics, barriers and subgroup operations.
#version 460
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 8, local_size_y_id = 3) in;
layout(binding = 0) coherent buffer Io { int lowest; uint total; volatile uint flag; uint w[]; };
layout(binding = 1, r32ui) uniform uimage2D counts;
shared uint slots[gl_WorkGroupSize.x * gl_WorkGroupSize.y];
void main() {
    uint me = gl_LocalInvocationIndex, value = w[me];
    slots[me] = value;
    memoryBarrierShared();
    barrier();
    atomicMin(lowest, int(slots[7u - me]) - 9);
    atomicAdd(total, me, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
    imageAtomicOr(counts, ivec2(0), 1u << me);
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
    uint seen = atomicLoad(total, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire) + flag + flag;
    seen += atomicCompSwap(slots[me], value, 5u);
    uvec4 odd = subgroupBallot((value & 1u) != 0u);
    seen += subgroupExclusiveAdd(value) + subgroupClusteredMax(value, 2) + subgroupQuadSwapVertical(value);
    seen += subgroupBallotInclusiveBitCount(odd) + uint(subgroupAllEqual(value)) + subgroupBroadcast(value, 1);
    // The shuffle must run in every invocation, though only some use it.
    uint below = subgroupShuffleUp(value, 1);
    w[me] = seen + (gl_SubgroupInvocationID > 0u ? below : uint(subgroupElect())) + uint(w.length() > 0);
}
