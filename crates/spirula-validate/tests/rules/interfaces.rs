use crate::support::{Case, shader};

/// Adds the variable `%name` with these decorations.
fn with(case: &Case, name: &str, class: &str, ty: &str, decorations: &[&str]) -> Case {
    let case =
        case.declare(&format!("%{name}_type = OpTypePointer {class} {ty}  %{name} = OpVariable %{name}_type {class}"));
    decorations.iter().fold(case, |case, it| case.annotate(&format!("OpDecorate %{name} {it}")))
}

/// An interface of the variables `%a` and `%b`.
fn two(case: &Case, class: &str, a: (&str, &[&str]), b: (&str, &[&str])) -> Case {
    with(&with(case, "a", class, a.0, a.1), "b", class, b.0, b.1).interface("%a %b")
}

fn vertex() -> Case {
    shader("vulkan1.2", "Vertex")
}

#[test]
fn what_is_listed_depends_on_the_version() {
    let case = |env| with(&shader(env, "Vertex"), "a", "Private", "%float", &[]).body("OpStore %a %float_1");
    case("spv1.3").valid();
    case("spv1.3").interface("%a").refused("interface.variable");
    case("spv1.4").refused("interface.missing");
    case("spv1.4").interface("%a").valid();
    case("spv1.4").interface("%a %a").refused("interface.repeated");
    case("spv1.4").interface("%a %uint_1").refused("interface.variable");
}

#[test]
fn a_use_counts_only_in_the_call_tree() {
    let case = with(&shader("spv1.0", "Vertex"), "a", "Output", "%float", &[]);
    let case = case
        .function("%f = OpFunction %void None %main_type  %l = OpLabel  OpStore %a %float_1  OpReturn  OpFunctionEnd");
    case.valid();
    case.body("%call = OpFunctionCall %void %f").refused("interface.missing");
    case.interface(r#"%a  OpEntryPoint Vertex %f "f""#).refused("interface.missing");
    case.interface(r#"OpEntryPoint Vertex %f "f" %a"#).valid();
}

#[test]
fn there_is_one_push_constant_block() {
    let case = |env| {
        let case = shader(env, "Vertex").declare("%s = OpTypeStruct %float");
        let case = case.annotate("OpDecorate %s Block  OpMemberDecorate %s 0 Offset 0");
        with(&with(&case, "a", "PushConstant", "%s", &[]), "b", "PushConstant", "%s", &[]).body("%x = OpLoad %s %a")
    };
    case("vulkan1.1").valid();
    case("vulkan1.1").body("%y = OpLoad %s %b").refused("06674");
    case("vulkan1.2").interface("%a %b").refused("interface.one-variable");
}

#[test]
fn built_ins_appear_once_and_have_no_location() {
    let position: (_, &[_]) = ("%vec4", &["BuiltIn Position"]);
    two(&vertex(), "Output", position, ("%float", &["BuiltIn PointSize"])).valid();
    two(&vertex(), "Output", position, position).refused("interface.built-in-repeated");
    two(&vertex(), "Output", position, ("%float", &["BuiltIn PointSize", "Location 0"]))
        .refused("interface.built-in-location");
    let case = vertex().declare("%s = OpTypeStruct %vec4").annotate("OpMemberDecorate %s 0 BuiltIn Position");
    with(&case, "a", "Output", "%s", &[]).interface("%a").refused("interface.built-in-block");
    two(&case.annotate("OpDecorate %s Block"), "Output", ("%s", &[]), ("%s", &[])).refused("interface.built-in-block");
}

#[test]
fn workgroup_blocks_alias_each_other() {
    let plain = shader("spv1.4", "GLCompute").declare("%s = OpTypeStruct %float");
    let plain = plain.annotate("OpDecorate %s Block  OpMemberDecorate %s 0 Offset 0");
    let case =
        plain.capability("WorkgroupMemoryExplicitLayoutKHR").extension("SPV_KHR_workgroup_memory_explicit_layout");
    let aliased: (_, &[_]) = ("%s", &["Aliased"]);
    two(&case, "Workgroup", aliased, aliased).valid();
    two(&plain, "Workgroup", aliased, aliased).refused("interface.workgroup-block");
    two(&case, "Workgroup", aliased, ("%s", &[])).refused("interface.workgroup-block");
    two(&case, "Workgroup", aliased, ("%float", &[])).refused("interface.workgroup-block");
}

#[test]
fn interpolation_suits_the_stage_and_the_type() {
    let case = |model, class, ty, decoration| {
        let case = shader("vulkan1.2", model).capability("FragmentBarycentricKHR");
        let case = case.extension("SPV_KHR_fragment_shader_barycentric").declare("%three = OpTypeArray %float %uint_3");
        with(&case, "a", class, ty, &["Location 0", decoration]).interface("%a")
    };
    case("Fragment", "Input", "%ivec2", "Flat").valid();
    case("Fragment", "Input", "%ivec2", "Centroid").refused("interface.flat");
    case("Fragment", "Output", "%float", "Flat").refused("06201");
    case("Vertex", "Input", "%float", "Centroid").refused("interface.interpolation");
    case("Fragment", "Input", "%three", "PerVertexKHR").valid();
    case("Fragment", "Input", "%float", "PerVertexKHR").refused("interface.per-vertex");
    case("Vertex", "Input", "%three", "PerVertexKHR").refused("06777");
}

#[test]
fn addresses_and_handles_do_not_pass_between_stages() {
    let case = vertex().capability("PhysicalStorageBufferAddresses").memory_model("PhysicalStorageBuffer64 GLSL450");
    let case =
        case.declare("%p = OpTypePointer PhysicalStorageBuffer %float  %s = OpTypeStruct %p  %sampler = OpTypeSampler");
    with(&case, "a", "Output", "%s", &["Location 0"]).interface("%a").refused("interface.pointer");
    with(&case, "a", "Output", "%sampler", &["Location 0"]).interface("%a").refused("location.type");
}

#[test]
fn mesh_outputs_are_arrays() {
    let case = crate::stages::mesh().declare("%array = OpTypeArray %float %uint_2").interface("%a");
    with(&case, "a", "Output", "%array", &["Location 0", "PerPrimitiveEXT"]).valid();
    with(&case, "a", "Output", "%float", &["Location 0"]).refused("interface.mesh-output");
    with(&case, "a", "Input", "%array", &["Location 0", "PerPrimitiveEXT"]).refused("interface.per-primitive");
}

#[test]
fn no_component_is_taken_twice() {
    let case = vertex().capability("Float64").declare(
        "%double = OpTypeFloat 64  %dvec3 = OpTypeVector %double 3  %matrix = OpTypeMatrix %vec2 2
        %length = OpConstant %uint 4000000000  %huge = OpTypeArray %vec2 %length",
    );
    let beside = |ty, location: u32, component: u32| {
        let place = [format!("Location {location}"), format!("Component {component}")];
        two(&case, "Output", (ty, &["Location 0"]), ("%float", &[&place[0], &place[1]]))
    };
    for (ty, taken, free) in [
        ("%vec3", (0, 2), (0, 3)),
        ("%dvec3", (1, 1), (1, 2)),
        ("%matrix", (1, 3), (2, 0)),
        ("%huge", (4000, 1), (4000, 2)),
    ] {
        beside(ty, taken.0, taken.1).refused("location.overlap");
        beside(ty, free.0, free.1).valid();
    }
}

#[test]
fn vertices_patches_and_indices_take_no_more_locations() {
    let control = shader("vulkan1.2", "TessellationControl").capability("Tessellation");
    let control = control.declare("%array = OpTypeArray %vec4 %uint_3");
    two(&control, "Output", ("%array", &["Location 0"]), ("%array", &["Location 1"])).valid();
    two(&control, "Output", ("%array", &["Location 0"]), ("%vec4", &["Location 0", "Patch"])).valid();
    two(&control, "Output", ("%array", &["Location 0", "Patch"]), ("%vec4", &["Location 2", "Patch"])).refused("08722");
    let blend = |case: &Case| two(case, "Output", ("%vec4", &["Location 0"]), ("%vec4", &["Location 0", "Index 1"]));
    blend(&shader("vulkan1.2", "Fragment")).valid();
    blend(&vertex()).refused("location.index");
}

#[test]
fn a_location_is_on_the_variable_or_on_every_member() {
    with(&vertex(), "a", "Input", "%float", &[]).interface("%a").refused("location.missing");
    let case = vertex().declare("%s = OpTypeStruct %float %float").annotate("OpDecorate %s Block").interface("%a");
    with(&case, "a", "Output", "%s", &["Location 0"]).valid();
    let first = case.annotate("OpMemberDecorate %s 0 Location 0");
    with(&first, "a", "Output", "%s", &[]).refused("04919");
    with(&first, "a", "Output", "%s", &["Location 0"]).refused("location.nested");
    with(&first.annotate("OpMemberDecorate %s 1 Location 1"), "a", "Output", "%s", &[]).valid();
}

#[test]
fn offsets_are_for_transform_feedback() {
    let case = vertex().declare("%s = OpTypeStruct %float").annotate("OpMemberDecorate %s 0 Offset 0").interface("%a");
    let captured = case.capability("TransformFeedback");
    with(&captured, "a", "Output", "%s", &["Location 0"]).valid();
    with(&captured, "a", "Input", "%s", &["Location 0"]).refused("12509");
    with(&case, "a", "Output", "%s", &["Location 0"]).refused("interface.offset");
}
