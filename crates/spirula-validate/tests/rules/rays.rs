use crate::support::{Case, shader};

const RAY: &str = "%vec3_0 %float_1 %vec3_0 %float_1";

/// A stage with a `%scene` and a `%payload`.
fn stage(model: &str) -> Case {
    shader("spv1.4", model)
        .capability("RayTracingKHR")
        .extension("SPV_KHR_ray_tracing")
        .interface("%payload")
        .declare("%scene_type = OpTypeAccelerationStructureKHR  %scene = OpUndef %scene_type")
        .declare("%payload_type = OpTypePointer RayPayloadKHR %vec4  %payload = OpVariable %payload_type RayPayloadKHR")
}

/// Adds a local `%object` of this type.
fn with_object(case: &Case, ty: &str) -> Case {
    case.declare(&format!("%object_type = {ty}  %object_pointer = OpTypePointer Function %object_type"))
        .body("%object = OpVariable %object_pointer Function")
}

#[test]
fn a_trace_has_a_scene_a_ray_and_a_payload() {
    let case = stage("RayGenerationKHR").declare("%two_state = OpConstant %uint 0x400");
    let trace = |flags, ray, payload| {
        case.body(&format!("OpTraceRayKHR %scene {flags} %uint_1 %uint_0 %uint_0 %uint_0 {ray} {payload}"))
    };
    trace("%uint_0", RAY, "%payload").valid();
    trace("%uint_0", RAY, "%vec4_0").refused("ray.operand-type");
    trace("%uint_0", "%vec3_0 %float_1 %vec2_0 %float_1", "%payload").refused("ray.operand-type");
    trace("%two_state", RAY, "%payload").refused("ray.flags");
}

#[test]
fn intersections_belong_to_their_stages() {
    const REPORT: &str = "%a = OpReportIntersectionKHR %bool %float_1 %uint_0";
    const IGNORE: &str = "OpIgnoreIntersectionKHR  %rest = OpLabel";
    let bare = |model| shader("spv1.4", model).capability("RayTracingKHR").extension("SPV_KHR_ray_tracing");
    bare("IntersectionKHR").body(REPORT).valid();
    bare("AnyHitKHR").body(REPORT).refused("ray.stage");
    bare("AnyHitKHR").body(IGNORE).valid();
    bare("MissKHR").body(IGNORE).refused("ray.stage");
}

#[test]
fn a_query_answers_about_a_constant_intersection() {
    let case = stage("RayGenerationKHR").capability("RayQueryKHR").extension("SPV_KHR_ray_query");
    let case = with_object(&case, "OpTypeRayQueryKHR").declare("%transform = OpTypeMatrix %vec3 4");
    case.body(&format!("OpRayQueryInitializeKHR %object %scene %uint_0 %uint_1 {RAY}"))
        .body("%a = OpRayQueryGetIntersectionObjectToWorldKHR %transform %object %int_1")
        .valid();
    case.body("%a = OpRayQueryGetIntersectionBarycentricsKHR %vec3 %object %int_1").refused("ray.result-type");
    case.body("%b = OpUndef %int  %a = OpRayQueryGetIntersectionTKHR %float %object %b").refused("ray.operand-type");
    case.body("OpRayQueryTerminateKHR %payload").refused("ray.operand-type");
}

#[test]
fn only_ray_generation_reorders() {
    let case = |model| {
        let case = stage(model).capability("ShaderInvocationReorderEXT").extension("SPV_EXT_shader_invocation_reorder");
        with_object(&case, "OpTypeHitObjectEXT").body(&format!(
            "OpHitObjectTraceRayEXT %object %scene %uint_0 %uint_1 %uint_0 %uint_0 %uint_0 {RAY} %payload"
        ))
    };
    case("MissKHR").body("%a = OpHitObjectIsHitEXT %bool %object").valid();
    case("MissKHR").body("%a = OpHitObjectGetRayTMaxEXT %uint %object").refused("ray.result-type");
    case("MissKHR").body("OpReorderThreadWithHitObjectEXT %object").refused("ray.stage");
    case("RayGenerationKHR").body("OpHitObjectReorderExecuteShaderEXT %object %payload %uint_1 %uint_2").valid();
    case("RayGenerationKHR").body("OpHitObjectReorderExecuteShaderEXT %object %payload %uint_1").refused("ray.hint");
}
