use crate::support::{Case, shader};

const OPERAND: &str = "arithmetic.operand-type";
const RESULT: &str = "arithmetic.result-type";

/// Declares a value `%NAME_0` of each 4 by 4 cooperative matrix type, and of `%flat`, a 2 by 4 accumulator.
pub(crate) fn cooperative() -> Case {
    let case = shader("spv1.6", "GLCompute").capability("CooperativeMatrixKHR VulkanMemoryModel");
    let case = case.extension("SPV_KHR_cooperative_matrix").memory_model("Logical Vulkan");
    let types = [
        ("a", "float", 4, 0),
        ("b", "float", 4, 1),
        ("c", "float", 4, 2),
        ("flat", "float", 2, 2),
        ("int_c", "int", 4, 2),
    ];
    types.iter().fold(case, |case, (name, component, rows, usage)| {
        case.declare(&format!(
            "%{name} = OpTypeCooperativeMatrixKHR %{component} %uint_3 %uint_{rows} %uint_4 %uint_{usage}
            %{name}_0 = OpConstantNull %{name}"
        ))
    })
}

#[test]
fn only_signed_operations_mix_signedness() {
    let case = shader("spv1.3", "GLCompute").capability("Int64");
    let case = case.declare("%long = OpTypeInt 64 0  %long_1 = OpConstant %long 1");
    case.body("%a = OpIAdd %uint %int_1 %uint_1  %b = OpUDiv %uint %a %a  %c = OpFNegate %vec2 %vec2_0").valid();
    case.body("%a = OpUDiv %uint %int_1 %uint_1").refused(OPERAND);
    case.body("%a = OpUMod %int %int_1 %int_1").refused(RESULT);
    case.body("%a = OpIAdd %uint %uint_1 %long_1").refused(OPERAND);
    case.body("%a = OpISub %uvec2 %uvec2_0 %uint_1").refused(OPERAND);
    case.body("%a = OpFAdd %int %int_1 %int_1").refused(RESULT);
}

#[test]
fn extended_results_are_pairs() {
    let case =
        shader("spv1.3", "GLCompute").declare("%pair = OpTypeStruct %int %int  %mixed = OpTypeStruct %uint %int");
    case.body("%a = OpSMulExtended %pair %int_1 %int_1").valid();
    case.body("%a = OpIAddCarry %pair %int_1 %int_1").refused(RESULT);
    case.body("%a = OpSMulExtended %mixed %uint_1 %uint_1").refused(RESULT);
    case.body("%a = OpSMulExtended %pair %int_1 %uint_1").refused(OPERAND);
}

#[test]
fn matrix_products_agree_in_their_dimensions() {
    let case = shader("spv1.3", "GLCompute").declare(
        "%wide = OpTypeMatrix %vec2 3  %tall = OpTypeMatrix %vec3 2  %square = OpTypeMatrix %vec2 2
        %wide_0 = OpConstantNull %wide  %tall_0 = OpConstantNull %tall",
    );
    for (operation, operands, swapped) in [
        ("OpMatrixTimesVector %vec2", "%wide_0 %vec3_0", "%tall_0 %vec2_0"),
        ("OpVectorTimesMatrix %vec3", "%vec2_0 %wide_0", "%vec3_0 %wide_0"),
        ("OpMatrixTimesMatrix %square", "%wide_0 %tall_0", "%tall_0 %wide_0"),
        ("OpOuterProduct %wide", "%vec2_0 %vec3_0", "%vec2_0 %vec2_0"),
        ("OpMatrixTimesScalar %wide", "%wide_0 %float_1", "%wide_0 %int_1"),
        ("OpVectorTimesScalar %vec2", "%vec2_0 %float_1", "%vec3_0 %float_1"),
    ] {
        case.body(&format!("%a = {operation} {operands}")).valid();
        case.body(&format!("%a = {operation} {swapped}")).refused(OPERAND);
    }
    case.body("%a = OpOuterProduct %vec2 %vec2_0 %vec2_0").refused(RESULT);
}

#[test]
fn cooperative_matrices_agree_in_shape_and_use() {
    let case = cooperative();
    case.body("%x = OpFAdd %c %c_0 %c_0  %y = OpCooperativeMatrixMulAddKHR %c %a_0 %b_0 %x").valid();
    case.body("%x = OpFAdd %c %c_0 %flat_0").refused(OPERAND);
    case.body("%x = OpFSub %c %c_0 %a_0").refused(OPERAND);
    case.body("%x = OpFRem %c %c_0 %c_0").refused(RESULT);
    case.body("%x = OpCooperativeMatrixMulAddKHR %c %b_0 %a_0 %c_0").refused(OPERAND);
    case.body("%x = OpCooperativeMatrixMulAddKHR %c %a_0 %b_0 %flat_0").refused("arithmetic.matrix-shape");
}
