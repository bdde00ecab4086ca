use crate::arithmetic::cooperative;
use crate::support::{kernel, shader};

#[test]
fn widths_and_counts_need_their_capabilities() {
    let case = shader("spv1.3", "GLCompute");
    for (text, capability) in
        [("OpTypeInt 8 0", "Int8"), ("OpTypeInt 64 1", "Int64"), ("OpTypeFloat 16", "StoragePushConstant16")]
    {
        let case = case.declare(&format!("%t = {text}"));
        case.refused("type.capability");
        case.capability(capability).valid();
    }
    case.declare("%t = OpTypeInt 24 0").refused("type.width");
    case.declare("%t = OpTypeFloat 8").refused("type.width");
    case.declare("%t = OpTypeInt 32 2").refused("type.signedness");
    case.declare("%t = OpTypeVector %int 5").refused("type.count");
    case.declare("%t = OpTypeMatrix %vec2 1").refused("type.count");
    kernel("spv1.2").declare("%t = OpTypeInt 32 1").refused("type.signedness");
    kernel("spv1.2").capability("Vector16").declare("%t = OpTypeVector %uint 8").valid();
}

#[test]
fn parts_are_types_of_the_right_sort() {
    let case = shader("spv1.3", "GLCompute");
    for text in ["Vector %vec2 2", "Matrix %ivec2 2", "Struct %int %void", "RuntimeArray %int_1", "Function %int %void"]
    {
        case.declare(&format!("%t = OpType{text}")).refused("type.part");
    }
    case.declare("%t = OpTypePointer Private %main_type").refused("type.function-use");
}

#[test]
fn a_length_is_positive_or_specialized() {
    let array = |length| shader("spv1.3", "GLCompute").declare(&format!("%n = {length}  %t = OpTypeArray %int %n"));
    array("OpConstant %uint 0xffffffff").valid();
    array("OpSpecConstant %int 0").valid();
    for length in ["OpConstant %int -1", "OpConstantNull %uint", "OpConstant %float 2", "OpUndef %int"] {
        array(length).refused("type.length");
    }
}

#[test]
fn only_aggregates_and_pointers_repeat() {
    let twice = |text| shader("spv1.3", "GLCompute").declare(&format!("%a = {text}  %b = {text}"));
    twice("OpTypeStruct %int").valid();
    twice("OpTypePointer Private %int").valid();
    twice("OpTypeMatrix %vec2 2").refused("type.duplicate");
}

#[test]
fn a_forward_pointer_matches_its_declaration() {
    let list = |announcement, pointee| {
        let node = format!("%node = OpTypeStruct %next  %next = OpTypePointer CrossWorkgroup {pointee}");
        kernel("spv1.2").declare(announcement).declare(&node)
    };
    let announcement = "OpTypeForwardPointer %next CrossWorkgroup";
    list(announcement, "%node").valid();
    list(announcement, "%uint").refused("type.forward-pointer");
    list("OpTypeForwardPointer %next Workgroup", "%node").refused("type.forward-pointer");
    list(&format!("{announcement} {announcement}"), "%node").refused("type.duplicate");
}

#[test]
fn vulkan_restricts_members() {
    let on = |env, text| {
        shader(env, "GLCompute").declare("%tail = OpTypeRuntimeArray %int  %sampler = OpTypeSampler").declare(text)
    };
    for (text, rule) in [
        ("%t = OpTypeStruct %tail %int", "type.runtime-array"),
        ("%t = OpTypeStruct %tail", "04680"),
        ("%t = OpTypeArray %tail %uint_2", "04680"),
        ("%a = OpTypeArray %sampler %uint_2  %t = OpTypeStruct %a", "type.opaque-member"),
    ] {
        on("spv1.3", text).valid();
        on("vulkan1.1", text).refused(rule);
    }
    on("vulkan1.1", "%t = OpTypeStruct %sampler").options(|options| options.before_hlsl_legalization = true).valid();
}

#[test]
fn limits_are_inclusive() {
    let case = shader("spv1.3", "GLCompute");
    let case = case.declare("%a = OpTypeStruct %int %int  %b = OpTypeStruct %a  %f = OpTypeFunction %void %int %int");
    let limited = |members, depth, arguments| {
        case.options(|options| {
            let limits = &mut options.limits;
            (limits.struct_members, limits.struct_depth, limits.function_args) = (members, depth, arguments);
        })
    };
    limited(2, 2, 2).valid();
    limited(1, 2, 2).refused("limit.struct-members");
    limited(2, 1, 2).refused("limit.struct-depth");
    limited(2, 2, 1).refused("limit.function-args");
}

#[test]
fn a_cooperative_matrix_has_a_constant_shape() {
    let matrix =
        |operands| cooperative().declare(&format!("%t = OpTypeCooperativeMatrixKHR %float {operands} %uint_0"));
    matrix("%uint_2 %uint_4 %uint_4").valid();
    matrix("%uint_1 %uint_4 %uint_4").refused("type.matrix-scope");
    matrix("%uint_3 %float_1 %uint_4").refused("type.matrix-shape");
}

#[test]
fn vulkan_has_an_id_for_long_vectors() {
    shader("vulkan1.1", "GLCompute").declare("%long = OpTypeVector %float 5").refused("12295");
    shader("vulkan1.1", "GLCompute").declare("%long = OpTypeVector %float 8").refused("12295");
}
