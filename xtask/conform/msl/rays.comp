// All that a ray query can be asked.
#version 460
#extension GL_EXT_ray_query : require
layout(binding = 0) uniform accelerationStructureEXT scenes[2];
layout(binding = 1) buffer Data { uint flags; vec3 point; } data;

float committed(rayQueryEXT query) {
    return rayQueryGetIntersectionTEXT(query, true) + rayQueryGetIntersectionTypeEXT(query, true)
        + rayQueryGetIntersectionInstanceCustomIndexEXT(query, true) + rayQueryGetIntersectionInstanceIdEXT(query, true)
        + rayQueryGetIntersectionGeometryIndexEXT(query, true) + rayQueryGetIntersectionPrimitiveIndexEXT(query, true);
}

void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scenes[data.flags & 1u], data.flags, 0xFFu, data.point, 0.0, vec3(1.0), 9.0);
    while (rayQueryProceedEXT(query)) {
        if (rayQueryGetIntersectionTypeEXT(query, false) == 0u && rayQueryGetIntersectionFrontFaceEXT(query, false)) {
            data.point.xy += rayQueryGetIntersectionBarycentricsEXT(query, false) * rayQueryGetIntersectionTEXT(query, false);
            rayQueryConfirmIntersectionEXT(query);
        } else if (rayQueryGetIntersectionCandidateAABBOpaqueEXT(query)) {
            rayQueryGenerateIntersectionEXT(query, rayQueryGetRayTMinEXT(query));
            rayQueryTerminateEXT(query);
        }
    }
    data.point += rayQueryGetIntersectionObjectToWorldEXT(query, true) * vec4(rayQueryGetIntersectionObjectRayOriginEXT(query, true), 1.0)
        + rayQueryGetIntersectionWorldToObjectEXT(query, true)[3] + rayQueryGetIntersectionObjectRayDirectionEXT(query, true)
        + rayQueryGetWorldRayOriginEXT(query) + rayQueryGetWorldRayDirectionEXT(query) + committed(query);
}
