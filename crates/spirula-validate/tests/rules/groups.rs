use crate::support::kernel;

#[test]
fn a_reduction_keeps_its_type() {
    let case = kernel("spv1.2").capability("Groups");
    case.body("%a = OpGroupFAdd %vec2 %uint_2 Reduce %vec2_0  %b = OpGroupAny %bool %uint_2 %true").valid();
    case.body("%a = OpGroupIAdd %float %uint_2 Reduce %float_1").refused("group.result-type");
    case.body("%a = OpGroupFMax %float %uint_2 Reduce %vec2_0").refused("group.operand-type");
}

#[test]
fn a_copy_runs_between_local_and_global_memory() {
    let copy = |element: &str, source: &str| {
        kernel("spv1.2")
            .declare("%event = OpTypeEvent  %none = OpConstantNull %event")
            .declare(&format!("%to_type = OpTypePointer Workgroup {element}  %to = OpVariable %to_type Workgroup"))
            .declare(&format!("%from_type = OpTypePointer {source}  %from = OpConstantNull %from_type"))
            .body("%a = OpGroupAsyncCopy %event %uint_2 %to %from %uint_4 %uint_1 %none")
    };
    copy("%float", "CrossWorkgroup %float").valid();
    copy("%float", "CrossWorkgroup %uint").refused("group.copy");
    copy("%bool", "CrossWorkgroup %bool").refused("group.copy");
    copy("%float", "Function %float").refused("group.copy");
}
