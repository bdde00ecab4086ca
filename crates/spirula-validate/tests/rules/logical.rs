use crate::support::shader;

const OPERAND: &str = "logical.operand-type";
const RESULT: &str = "logical.result-type";

#[test]
fn comparisons_give_a_boolean_for_each_component() {
    let case = shader("spv1.3", "GLCompute");
    case.body("%a = OpSLessThan %bvec2 %ivec2_0 %uvec2_0  %b = OpAny %bool %a  %c = OpIsNan %bool %float_1").valid();
    case.body("%a = OpIEqual %uint %uint_1 %uint_1").refused(RESULT);
    case.body("%a = OpIEqual %bool %uvec2_0 %uvec2_0").refused(OPERAND);
    case.body("%a = OpFOrdEqual %bool %float_1 %int_1").refused(OPERAND);
    case.body("%a = OpLogicalAnd %bvec2 %bvec2_0 %true").refused(OPERAND);
    case.body("%a = OpAll %bool %true").refused(OPERAND);
}

#[test]
fn selection_takes_composites_from_version_1_4() {
    let on =
        |env, body| shader(env, "GLCompute").declare("%s = OpTypeStruct %int  %s_0 = OpConstantNull %s").body(body);
    for (body, rule) in
        [("%a = OpSelect %s %true %s_0 %s_0", RESULT), ("%a = OpSelect %vec2 %true %vec2_0 %vec2_0", OPERAND)]
    {
        on("spv1.4", body).valid();
        on("spv1.3", body).refused(rule);
    }
    on("spv1.4", "%a = OpSelect %vec3 %bvec2_0 %vec3_0 %vec3_0").refused(OPERAND);
    on("spv1.4", "%a = OpSelect %int %true %int_1 %uint_1").refused(OPERAND);
}
