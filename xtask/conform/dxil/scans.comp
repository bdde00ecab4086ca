#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_rotate : require
#extension GL_KHR_shader_subgroup_quad : require
// The subgroup operations that Direct3D has no intrinsic for, some of them with lanes left out.
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer In { int given[8]; };
layout(binding = 1) buffer Out { int results[8][12]; };

void main() {
    uint id = gl_LocalInvocationIndex;
    int x = given[id] - 3;
    if (gl_WorkGroupID != uvec3(0)) return;
    results[id][0] = subgroupInclusiveMin(x);
    results[id][1] = subgroupExclusiveMax(x);
    results[id][2] = int(subgroupExclusiveMin(uint(x)));
    results[id][3] = subgroupClusteredAdd(x, 4);
    results[id][4] = subgroupRotate(x, 3);
    results[id][5] = subgroupClusteredRotate(x, 1, 2);
    results[id][6] = subgroupQuadSwapDiagonal(x) + subgroupQuadBroadcast(x, 2);
    if (id % 3u != 1u) {
        results[id][7] = subgroupInclusiveXor(x);
        results[id][8] = int(subgroupExclusiveAnd(x > 0));
        results[id][9] = int(subgroupInclusiveMax(float(x)));
        results[id][10] = subgroupClusteredOr(x, 2);
        results[id][11] = int(subgroupBallotFindMSB(subgroupBallot(true) & gl_SubgroupLeMask));
    }
}
