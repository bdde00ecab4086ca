#version 460
#extension GL_EXT_ray_query : require
// Everything that a ray query can be asked.
layout(local_size_x = 1) in;
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1) buffer Out { vec3 sum; };

#define ASK(q, committed) (rayQueryGetIntersectionObjectToWorldEXT(q, committed)[3] \
    + rayQueryGetIntersectionWorldToObjectEXT(q, committed)[1] + rayQueryGetIntersectionObjectRayOriginEXT(q, committed) \
    + rayQueryGetIntersectionObjectRayDirectionEXT(q, committed) \
    + vec3(rayQueryGetIntersectionBarycentricsEXT(q, committed), rayQueryGetIntersectionTEXT(q, committed)) \
    + float(rayQueryGetIntersectionInstanceCustomIndexEXT(q, committed) + rayQueryGetIntersectionInstanceIdEXT(q, committed) \
        + rayQueryGetIntersectionGeometryIndexEXT(q, committed) + rayQueryGetIntersectionPrimitiveIndexEXT(q, committed) \
        + rayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetEXT(q, committed) \
        + rayQueryGetIntersectionTypeEXT(q, committed) + int(rayQueryGetIntersectionFrontFaceEXT(q, committed))))

void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsNoneEXT, 255u, sum, 0.0, vec3(0.0, 0.0, 1.0), 9.0);
    while (rayQueryProceedEXT(query)) {
        sum += ASK(query, false);
        if (rayQueryGetIntersectionCandidateAABBOpaqueEXT(query)) rayQueryGenerateIntersectionEXT(query, 1.0);
        else if (sum.x > 0.0) rayQueryConfirmIntersectionEXT(query);
        else rayQueryTerminateEXT(query);
    }
    sum += ASK(query, true) + rayQueryGetWorldRayOriginEXT(query) + rayQueryGetWorldRayDirectionEXT(query)
        + rayQueryGetRayTMinEXT(query) + float(rayQueryGetRayFlagsEXT(query));
}
