use crate::support::shader;

#[test]
fn undefined_values_and_hints_have_types() {
    let case = shader("spv1.3", "GLCompute").capability("ExpectAssumeKHR").extension("SPV_KHR_expect_assume");
    case.body("%a = OpUndef %int  %b = OpExpectKHR %int %a %int_1  OpAssumeTrueKHR %true").valid();
    case.body("%a = OpUndef %void").refused("misc.result-type");
    case.body("%a = OpExpectKHR %float %float_1 %float_1").refused("misc.result-type");
    case.body("OpAssumeTrueKHR %int_1").refused("misc.operand-type");
}

#[test]
fn vulkan_has_no_workgroup_clock() {
    let on = |env| shader(env, "GLCompute").capability("ShaderClockKHR").extension("SPV_KHR_shader_clock");
    on("vulkan1.1").body("%a = OpReadClockKHR %uvec2 %uint_3").valid();
    on("vulkan1.1").body("%a = OpReadClockKHR %uint %uint_3").refused("misc.result-type");
    on("vulkan1.1").body("%a = OpReadClockKHR %uvec2 %uint_2").refused("misc.clock-scope");
    on("spv1.3").body("%a = OpReadClockKHR %uvec2 %uint_2").valid();
}

#[test]
fn an_interlock_needs_its_mode() {
    let case = shader("spv1.3", "Fragment").capability("FragmentShaderPixelInterlockEXT");
    let case = case
        .extension("SPV_EXT_fragment_shader_interlock")
        .body("OpBeginInvocationInterlockEXT OpEndInvocationInterlockEXT");
    case.refused("misc.interlock");
    case.mode("PixelInterlockOrderedEXT").valid();
}
