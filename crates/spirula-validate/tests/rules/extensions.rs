use crate::support::shader;

#[test]
fn some_extensions_need_a_version() {
    shader("spv1.4", "GLCompute").extension("SPV_EXT_mesh_shader").valid();
    shader("spv1.3", "GLCompute").extension("SPV_EXT_mesh_shader").refused("extension.version");
    shader("spv1.0", "GLCompute").extension("SPV_VENDOR_unheard_of").valid();
}

#[test]
fn non_semantic_sets_need_their_extension_before_1_6() {
    let case = |env| shader(env, "GLCompute").import("%set", "NonSemantic.Notes");
    case("spv1.5").refused("extension.import-needs");
    case("spv1.5").extension("SPV_KHR_non_semantic_info").valid();
    case("spv1.6").body("%note = OpExtInst %uint %set 77 %float_1").valid();
}

#[test]
fn the_name_of_a_set_ends_in_a_known_version() {
    let import = |name| shader("spv1.6", "GLCompute").import("%set", name);
    import("NonSemantic.Shader.DebugInfo.100").valid();
    import("NonSemantic.Shader.DebugInfo.250").valid();
    import("Arm.ExperimentalMLOperations.1").valid();
    for name in ["NonSemantic.Shader.DebugInfo.99", "NonSemantic.Shader.DebugInfo.x", "Arm.ExperimentalMLOperations.2"]
    {
        import(name).refused("extension.import-version");
    }
    import("NonSemantic.Graph.DebugInfo.1").refused("extension.import-needs");
}

#[test]
fn an_abort_message_matches_its_type_logically() {
    let case = shader("spv1.6", "GLCompute").capability("AbortKHR").extension("SPV_KHR_abort");
    let case = case.declare("%a = OpTypeStruct %uint  %b = OpTypeStruct %uint  %c = OpTypeStruct %float");
    let abort =
        |ty| case.declare("%message = OpConstantNull %a").body(&format!("OpAbortKHR {ty} %message  %rest = OpLabel"));
    abort("%a").valid();
    abort("%b").valid();
    abort("%c").refused("abort.message-type");
}
