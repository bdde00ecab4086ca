use crate::support::{bare, shader};

const DERIVATIVE: &str = "%a = OpDPdx %vec2 %vec2_0";

#[test]
fn a_derivative_has_its_operands_float_type() {
    let case = shader("spv1.3", "Fragment");
    case.body(DERIVATIVE).valid();
    case.body("%a = OpFwidth %int %int_1").refused("derivative.result-type");
    case.body("%a = OpDPdy %vec2 %float_1").refused("derivative.operand-type");
}

#[test]
fn invocations_need_neighbours() {
    shader("spv1.3", "Vertex").body(DERIVATIVE).refused("derivative.model");
    let case = bare("spv1.3", "GLCompute").mode("LocalSize 4 1 1").capability("Shader ComputeDerivativeGroupLinearKHR");
    let case = case.extension("SPV_KHR_compute_shader_derivatives").body("%b = OpFunctionCall %void %f");
    let case = case
        .function(&format!("%f = OpFunction %void None %main_type %l = OpLabel {DERIVATIVE} OpReturn OpFunctionEnd"));
    case.refused("derivative.group");
    case.mode("DerivativeGroupLinearKHR").valid();
}
