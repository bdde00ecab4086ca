use crate::support::{Case, bare, shader};

fn compute(env: &str) -> Case {
    bare(env, "GLCompute").capability("Shader")
}

#[test]
fn a_mode_is_for_an_entry_point_of_its_model() {
    shader("spv1.3", "Fragment").mode("DepthReplacing").valid();
    shader("spv1.3", "Vertex").mode("DepthReplacing").refused("mode.model");
    shader("spv1.3", "Fragment").interface(r#"OpEntryPoint Vertex %main "v""#).refused("mode.model");
    shader("spv1.3", "Vertex").annotate("OpExecutionMode %uint_1 DepthReplacing").refused("mode.target");
}

#[test]
fn models_need_and_exclude_modes() {
    bare("spv1.3", "Fragment").capability("Shader").refused("mode.missing");
    shader("spv1.3", "Fragment").mode("OriginLowerLeft").refused("mode.conflict");
    shader("spv1.3", "Fragment").mode("DepthLess").mode("DepthGreater").refused("mode.conflict");
    let geometry = shader("spv1.3", "Geometry").capability("Geometry").mode("Triangles");
    geometry.refused("mode.missing");
    geometry.mode("OutputLineStrip").valid();
    bare("vulkan1.1", "Fragment").capability("Shader").mode("OriginLowerLeft").refused("mode.vulkan");
}

#[test]
fn a_mode_repeats_only_for_another_width() {
    let case = shader("spv1.4", "GLCompute").capability("DenormPreserve").mode("DenormPreserve 32");
    case.mode("DenormPreserve 16").valid();
    case.mode("DenormPreserve 32").refused("mode.repeated");
    case.mode("LocalSize 2 1 1").refused("mode.repeated");
}

#[test]
fn ids_are_constants_in_their_own_instruction() {
    let by_id = |env, x| compute(env).annotate(&format!("OpExecutionModeId %main LocalSizeId {x} %uint_1 %uint_1"));
    by_id("vulkan1.3", "%uint_2").valid();
    by_id("vulkan1.3", "%x").declare("%x = OpUndef %uint").refused("mode.operand");
    by_id("vulkan1.2", "%uint_2").refused("mode.vulkan");
    by_id("vulkan1.2", "%uint_2").options(|options| options.allow_local_size_id = true).valid();
    compute("spv1.3").mode("LocalSizeId %uint_1 %uint_1 %uint_1").refused("mode.instruction");
    compute("spv1.3").annotate("OpExecutionModeId %main LocalSize 1 1 1").refused("mode.instruction");
}

#[test]
fn a_workgroup_has_a_size() {
    let built_in = |case: Case, x| {
        let size = format!("%size = OpConstantComposite %uvec3 {x} %uint_1 %uint_1");
        case.annotate("OpDecorate %size BuiltIn WorkgroupSize").declare(&size)
    };
    compute("spv1.3").valid();
    compute("vulkan1.1").refused("10685");
    compute("vulkan1.1").mode("LocalSize 1 0 1").refused("mode.workgroup-size");
    built_in(compute("vulkan1.1"), "%uint_2").valid();
    built_in(compute("vulkan1.1").mode("LocalSize 1 0 1"), "%uint_2").valid();
    built_in(compute("vulkan1.1").mode("LocalSize 1 1 1"), "%uint_0").refused("mode.workgroup-size");
}

#[test]
fn derivatives_need_whole_quads() {
    let case = |group: &str, size: &str| {
        let case = compute("vulkan1.3").capability(&format!("Compute{group}")).mode(group);
        case.extension("SPV_KHR_compute_shader_derivatives").mode(&format!("LocalSize {size}"))
    };
    case("DerivativeGroupQuadsKHR", "2 2 1").valid();
    case("DerivativeGroupQuadsKHR", "4 1 1").refused("10151");
    case("DerivativeGroupLinearKHR", "4 1 1").valid();
    case("DerivativeGroupLinearKHR", "2 3 1").refused("10152");
}

#[test]
fn default_fast_math_replaces_the_older_controls() {
    let case = shader("spv1.4", "GLCompute").capability("FloatControls2 SignedZeroInfNanPreserve");
    let case = case.extension("SPV_KHR_float_controls2").body("%sum = OpFAdd %float %float_1 %float_1");
    let default = |ty, flags: u32| {
        let case = case.annotate(&format!("OpExecutionModeId %main FPFastMathDefault {ty} %flags"));
        case.declare(&format!("%flags = OpConstant %uint {flags}"))
    };
    default("%float", 3).valid();
    default("%uint", 3).refused("mode.operand");
    default("%float", 0x10).refused("mode.operand");
    default("%float", 0x100).refused("mode.operand");
    default("%float", 3).mode("SignedZeroInfNanPreserve 32").refused("mode.conflict");
    default("%float", 3).annotate("OpDecorate %sum NoContraction").refused("mode.fast-math");
    case.annotate("OpDecorate %sum NoContraction").valid();
}

#[test]
fn a_tile_shading_rate_is_for_compute_shaders() {
    let tiled = |model| bare("vulkan1.4", model).capability("TileShadingQCOM").extension("SPV_QCOM_tile_shading");
    tiled("GLCompute").mode("TileShadingRateQCOM 2 2 1").valid();
    tiled("Fragment").mode("OriginUpperLeft").mode("TileShadingRateQCOM 2 2 1").refused("10688");
}
