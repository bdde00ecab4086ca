use crate::support::{Case, kernel, shader};

fn barrier(case: &Case, execution: &str, memory: &str) -> Case {
    case.body(&format!("OpControlBarrier {execution} {memory} %uint_0"))
}

#[test]
fn a_scope_is_a_known_word_and_in_shaders_constant() {
    let case = shader("spv1.3", "GLCompute").declare("%five = OpConstant %uint 5  %seven = OpConstant %uint 7");
    barrier(&case, "%uint_0", "%int_1").valid();
    barrier(&case, "%float_1", "%uint_2").refused("scope.type");
    barrier(&case, "%uint_2", "%seven").refused("scope.value");
    barrier(&case, "%uint_2", "%five").refused("scope.capability");
    let open = |case: &Case| barrier(&case.declare("%open = OpSpecConstant %uint 2"), "%open", "%uint_2");
    open(&case).refused("scope.not-constant");
    open(&kernel("spv1.2")).valid();
}

#[test]
fn vulkan_has_fewer_scopes() {
    let case = shader("vulkan1.1", "GLCompute");
    barrier(&case, "%uint_2", "%uint_3").valid();
    barrier(&case, "%uint_1", "%uint_2").refused("scope.execution");
    barrier(&case, "%uint_2", "%uint_0").refused("scope.memory");
    barrier(&shader("vulkan1.0", "GLCompute"), "%uint_2", "%uint_3").refused("07951");
}

#[test]
fn only_some_stages_have_workgroups() {
    let fragment = shader("vulkan1.1", "Fragment");
    barrier(&fragment, "%uint_3", "%uint_3").valid();
    barrier(&fragment, "%uint_2", "%uint_3").refused("scope.stage");
    barrier(&fragment, "%uint_3", "%uint_2").refused("07321");
    let control = shader("vulkan1.1", "TessellationControl").capability("Tessellation");
    barrier(&control, "%uint_2", "%uint_4").valid();
    barrier(&control, "%uint_2", "%uint_2").refused("07320");
}
