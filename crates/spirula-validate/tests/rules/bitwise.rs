use crate::support::shader;

#[test]
fn operands_match_the_result_in_count_and_width() {
    let case = shader("spv1.3", "GLCompute").capability("Int64");
    let case = case.declare("%long = OpTypeInt 64 0  %long_1 = OpConstant %long 1");
    case.body("%a = OpBitwiseAnd %uint %int_1 %uint_1  %b = OpShiftLeftLogical %uint %a %long_1").valid();
    case.body("%a = OpNot %float %uint_1").refused("bitwise.result-type");
    case.body("%a = OpBitwiseOr %uint %uint_1 %long_1").refused("bitwise.operand-type");
    case.body("%a = OpShiftRightLogical %uvec2 %uvec2_0 %uint_1").refused("bitwise.operand-type");
    case.body("%a = OpBitFieldInsert %uint %uint_1 %int_1 %uint_0 %uint_1").refused("bitwise.operand-type");
    case.body("%a = OpBitFieldUExtract %uint %uint_1 %float_1 %uint_1").refused("bitwise.operand-type");
}

#[test]
fn vulkan_counts_only_32_bits_unless_allowed() {
    let case = shader("vulkan1.1", "GLCompute").capability("Int64");
    let case =
        case.declare("%long = OpTypeInt 64 0  %long_1 = OpConstant %long 1").body("%a = OpBitCount %uint %long_1");
    case.refused("10824");
    case.options(|options| options.allow_vulkan_32_bit_bitwise = true).valid();
}
