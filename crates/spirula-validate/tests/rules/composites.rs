use crate::arithmetic::cooperative;
use crate::support::{Case, shader};

const OPERAND: &str = "composite.operand-type";
const RESULT: &str = "composite.result-type";

fn case() -> Case {
    shader("spv1.4", "GLCompute").declare(
        "%array = OpTypeArray %vec2 %uint_3  %s = OpTypeStruct %int %array  %s_0 = OpConstantNull %s
        %wide = OpTypeMatrix %vec2 3  %tall = OpTypeMatrix %vec3 2  %wide_0 = OpConstantNull %wide",
    )
}

#[test]
fn constituents_fill_the_type() {
    case().body("%a = OpCompositeConstruct %vec3 %vec2_0 %float_1  %b = OpCompositeConstruct %tall %a %a").valid();
    case().body("%a = OpCompositeConstruct %vec3 %vec2_0 %vec2_0").refused("composite.constituent-count");
    case().body("%a = OpCompositeConstruct %vec2 %vec2_0").refused("composite.constituent-count");
    case().body("%a = OpCompositeConstruct %array %vec2_0").refused("composite.constituent-count");
    case().body("%a = OpCompositeConstruct %s %int_1 %vec2_0").refused("composite.constituent-type");
    case().body("%a = OpCompositeConstruct %float %float_1").refused(RESULT);
}

#[test]
fn indices_lead_to_a_part() {
    case().body("%a = OpCompositeExtract %float %s_0 1 2 1  %b = OpCompositeInsert %s %a %s_0 1 0 0").valid();
    for indices in ["", "2", "1 3 0", "1 0 2", "0 0"] {
        case().body(&format!("%a = OpCompositeExtract %float %s_0 {indices}")).refused("composite.index");
    }
    case().body("%a = OpCompositeExtract %uint %s_0 0").refused(RESULT);
    case().body("%a = OpCompositeInsert %s %float_1 %s_0 0").refused(OPERAND);
}

#[test]
fn vectors_and_matrices_are_rearranged() {
    case().body("%a = OpVectorShuffle %vec2 %vec2_0 %vec3_0 4 0xffffffff  %b = OpTranspose %tall %wide_0").valid();
    case().body("%a = OpVectorShuffle %vec2 %vec2_0 %vec3_0 0 5").refused("composite.index");
    case().body("%a = OpVectorShuffle %vec2 %vec2_0 %vec3_0 0").refused(RESULT);
    case().body("%a = OpVectorShuffle %vec2 %vec2_0 %ivec2_0 0 1").refused(OPERAND);
    case().body("%a = OpVectorExtractDynamic %float %vec2_0 %float_1").refused(OPERAND);
    case().body("%a = OpTranspose %wide %wide_0").refused(OPERAND);
}

#[test]
fn a_logical_copy_takes_linear_time_on_shared_members() {
    let twins = |leaf: &str| {
        let level = |name, n| format!("%{name}{} = OpTypeStruct %{name}{n} %{name}{n} ", n + 1);
        let levels: String = (0..100).map(|n| level("x", n) + &level("y", n)).collect();
        let leaves = format!("%x0 = OpTypeStruct %int  %y0 = OpTypeStruct {leaf}");
        case().declare(&leaves).declare(&levels).body("%a = OpUndef %x100  %b = OpCopyLogical %y100 %a")
    };
    twins("%int").valid();
    twins("%uint").refused(OPERAND);
    case().body("%a = OpCopyLogical %s %s_0").refused(OPERAND);
}

#[test]
fn an_array_holds_a_row_of_a_cooperative_matrix() {
    let case =
        cooperative().capability("CooperativeMatrixConversionQCOM").extension("SPV_QCOM_cooperative_matrix_conversion");
    let case = case.declare("%four = OpTypeArray %float %uint_4  %three = OpTypeArray %float %uint_3");
    case.body("%x = OpCompositeExtractCoopMatQCOM %four %c_0  %y = OpCompositeConstructCoopMatQCOM %c %x").valid();
    case.body("%x = OpCompositeExtractCoopMatQCOM %three %c_0").refused("composite.matrix-array");
    case.body("%x = OpCompositeExtractCoopMatQCOM %four %a_0").refused("composite.matrix-array");
}
