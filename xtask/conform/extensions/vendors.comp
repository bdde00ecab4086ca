// Instructions that pass through as intrinsics, and the vertices of a queried triangle.
#version 460
#extension GL_ARB_shader_clock : require
#extension GL_AMD_shader_trinary_minmax : require
#extension GL_ARB_shader_group_vote : require
#extension GL_NV_shader_subgroup_partitioned : require
#extension GL_NV_shader_sm_builtins : require
#extension GL_EXT_ray_query : require
#extension GL_EXT_ray_tracing_position_fetch : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uvec2 time; float x; uvec4 mask; vec3 corner; };
layout(binding = 1) uniform accelerationStructureEXT scene;
void main() {
    time = clock2x32ARB() + gl_SMIDNV;
    x = mid3(x, 1.0, 2.0) + float(anyInvocationARB(x > 0.0));
    mask = subgroupPartitionNV(x);
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, 0, 255, corner, 0.0, corner, 1.0);
    vec3 corners[3];
    if (rayQueryProceedEXT(query)) rayQueryGetIntersectionTriangleVertexPositionsEXT(query, false, corners);
    corner = corners[1];
}
