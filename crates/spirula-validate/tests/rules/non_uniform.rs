use crate::support::{Case, shader};

fn subgroups(env: &str) -> Case {
    shader(env, "GLCompute").capability("GroupNonUniformBallot GroupNonUniformArithmetic GroupNonUniformClustered")
}

#[test]
fn operations_span_a_subgroup() {
    subgroups("spv1.3").body("%a = OpGroupNonUniformElect %bool %uint_3").valid();
    subgroups("spv1.3").body("%a = OpGroupNonUniformElect %bool %uint_2").refused("scope.non-uniform");
    subgroups("vulkan1.1").body("%a = OpGroupNonUniformElect %bool %uint_2").refused("04642");
}

#[test]
fn a_ballot_is_four_unsigned_words() {
    let case = subgroups("vulkan1.1").body("%ballot = OpGroupNonUniformBallot %uvec4 %uint_3 %true");
    case.body("%a = OpGroupNonUniformBallotBitCount %uint %uint_3 ExclusiveScan %ballot").valid();
    case.body("%a = OpGroupNonUniformBallotBitCount %uint %uint_3 ClusteredReduce %ballot")
        .refused("non-uniform.operation");
    case.body("%a = OpGroupNonUniformBallotFindLSB %int %uint_3 %ballot").refused("non-uniform.result-type");
    case.body("%a = OpGroupNonUniformInverseBallot %bool %uint_3 %uvec2_0").refused("non-uniform.operand-type");
}

#[test]
fn a_broadcast_can_choose_its_source_from_1_5() {
    const BROADCAST: &str = "%source = OpUndef %uint  %a = OpGroupNonUniformBroadcast %vec2 %uint_3 %vec2_0 %source";
    subgroups("spv1.5").body(BROADCAST).valid();
    subgroups("spv1.4").body(BROADCAST).refused("non-uniform.operand-type");
}

#[test]
fn clusters_have_a_constant_size() {
    let sum = subgroups("spv1.3").body("%a = OpGroupNonUniformFAdd %float %uint_3 ClusteredReduce %float_1");
    sum.body("%uint_4").valid();
    sum.refused("non-uniform.cluster");
    let rotate = subgroups("spv1.3").capability("GroupNonUniformRotateKHR").extension("SPV_KHR_subgroup_rotate");
    let rotate = rotate.body("%a = OpGroupNonUniformRotateKHR %float %uint_2 %float_1 %uint_1");
    rotate.body("%uint_4").valid();
    rotate.body("%uint_3").refused("non-uniform.cluster");
}
