use crate::support::shader;

#[test]
fn floats_are_vectors_of_the_result() {
    let case = shader("spv1.3", "GLCompute");
    case.body("%a = OpDot %float %vec2_0 %vec2_0").valid();
    case.body("%a = OpDot %vec2 %vec2_0 %vec2_0").refused("dot.result-type");
    case.body("%a = OpDot %float %vec2_0 %vec3_0").refused("dot.operand-type");
}

#[test]
fn integers_need_the_capability_of_their_form() {
    let case = shader("spv1.6", "GLCompute").capability("DotProduct DotProductInput4x8BitPacked");
    case.body("%a = OpSDotAccSat %int %int_1 %int_1 %int_0 PackedVectorFormat4x8Bit").valid();
    case.body("%a = OpSDot %int %int_1 %int_1").refused("dot.packed-format");
    let vectors = case.body("%a = OpSUDot %int %ivec2_0 %uvec2_0");
    vectors.refused("dot.capability");
    let all = vectors.capability("DotProductInputAll");
    all.valid();
    all.body("%b = OpSUDot %int %uvec2_0 %ivec2_0").refused("dot.operand-type");
    all.capability("Int16")
        .declare("%short = OpTypeInt 16 1")
        .body("%b = OpSDot %short %ivec2_0 %ivec2_0")
        .refused("dot.result-type");
}

#[test]
fn halves_accumulate_in_a_float() {
    let case = shader("spv1.6", "GLCompute").capability("Float16 DotProductFloat16AccFloat32VALVE");
    let case = case.extension("SPV_VALVE_mixed_float_dot_product");
    let case = case.declare("%half = OpTypeFloat 16  %hvec2 = OpTypeVector %half 2  %h = OpConstantNull %hvec2");
    case.body("%a = OpFDot2MixAcc32VALVE %float %h %h %float_1").valid();
    case.body("%a = OpFDot2MixAcc32VALVE %float %h %vec2_0 %float_1").refused("dot.operand-type");
}
