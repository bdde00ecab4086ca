use crate::support::{kernel, shader};

#[test]
fn any_stage_has_control_barriers_from_1_3() {
    const BARRIER: &str = "OpControlBarrier %uint_3 %uint_3 %uint_0";
    shader("spv1.3", "Fragment").body(BARRIER).valid();
    shader("spv1.2", "Fragment").body(BARRIER).refused("barrier.stage");
}

#[test]
fn a_split_barrier_releases_and_then_acquires() {
    let split = |model, body| {
        shader("vulkan1.1", model)
            .capability("SplitBarrierEXT")
            .extension("SPV_EXT_split_barrier")
            .declare("%acquire = OpConstant %uint 0x102  %release = OpConstant %uint 0x104")
            .body(body)
    };
    let both = "OpControlBarrierArriveEXT %uint_3 %uint_3 %release  OpControlBarrierWaitEXT %uint_3 %uint_3 %acquire";
    split("GLCompute", both).valid();
    split("Fragment", both).refused("13552");
    split("GLCompute", "OpControlBarrierWaitEXT %uint_1 %uint_3 %acquire").refused("13553");
    split("GLCompute", "OpControlBarrierArriveEXT %uint_3 %uint_3 %acquire").refused("13556");
    split("GLCompute", "OpControlBarrierWaitEXT %uint_3 %uint_3 %release").refused("13557");
}

#[test]
fn a_named_barrier_has_its_own_type() {
    let case = kernel("spv1.2").capability("NamedBarrier").declare("%named = OpTypeNamedBarrier");
    case.body("%a = OpNamedBarrierInitialize %named %uint_4  OpMemoryNamedBarrier %a %uint_2 %uint_0").valid();
    case.body("%a = OpNamedBarrierInitialize %uint %uint_4").refused("barrier.result-type");
    case.body("OpMemoryNamedBarrier %uint_1 %uint_2 %uint_0").refused("barrier.operand-type");
}
