use crate::support::{Case, shader};

const ARRAYS: &str = "%floats = OpTypeArray %float %uint_2  %uints = OpTypeArray %uint %uint_2
    %bools = OpTypeArray %bool %uint_2  %vec4s = OpTypeArray %vec4 %uint_3  %uvec3s = OpTypeArray %uvec3 %uint_2";

fn stage(model: &str) -> Case {
    let case = shader("vulkan1.3", model).declare(ARRAYS);
    match model {
        "TessellationControl" | "TessellationEvaluation" => case.capability("Tessellation"),
        "MissKHR" | "ClosestHitKHR" => case.capability("RayTracingKHR").extension("SPV_KHR_ray_tracing"),
        "MeshEXT" => {
            let case = case.capability("MeshShadingEXT").extension("SPV_EXT_mesh_shader").mode("LocalSize 1 1 1");
            case.mode("OutputTrianglesEXT").mode("OutputVertices 3").mode("OutputPrimitivesEXT 2")
        }
        _ => case,
    }
}

/// Declares the variable `%name`, and lists it in the interface.
fn variable(case: &Case, name: &str, class: &str, ty: &str) -> Case {
    let text = format!("%{name}_type = OpTypePointer {class} {ty}  %{name} = OpVariable %{name}_type {class}");
    case.declare(&text).interface(&format!("%{name}"))
}

fn touch(case: &Case, name: &str) -> Case {
    case.body(&format!("%{name}_copy = OpCopyObject %{name}_type %{name}"))
}

fn declared(case: &Case, built_in: &str, class: &str, ty: &str) -> Case {
    variable(case, "it", class, ty).annotate(&format!("OpDecorate %it BuiltIn {built_in}"))
}

fn used(case: &Case, built_in: &str, class: &str, ty: &str) -> Case {
    touch(&declared(case, built_in, class, ty), "it")
}

/// Declares `%block`, whose only member is the built-in, and `%blocks`, an array of it.
fn block(case: &Case, built_in: &str, ty: &str, length: u32) -> Case {
    case.annotate(&format!("OpDecorate %block Block  OpMemberDecorate %block 0 BuiltIn {built_in}"))
        .declare(&format!("%block = OpTypeStruct {ty}  %blocks = OpTypeArray %block %uint_{length}"))
}

#[test]
fn each_has_its_model_class_and_type() {
    let (fragment, vertex) = (stage("Fragment"), stage("Vertex"));
    used(&fragment, "FragCoord", "Input", "%vec4").valid();
    for (case, code, vuid) in [
        (used(&vertex, "FragCoord", "Input", "%vec4"), "built-in.execution-model", "FragCoord-FragCoord-04210"),
        (used(&fragment, "FragCoord", "Output", "%vec4"), "built-in.storage-class", "04211"),
        (used(&fragment, "FragCoord", "Input", "%vec3"), "built-in.type", "04212"),
        (used(&vertex, "Position", "Input", "%vec4"), "built-in.storage-class", "04319"),
        (
            used(&fragment.capability("ClipDistance"), "ClipDistance", "Output", "%floats"),
            "built-in.storage-class",
            "04189",
        ),
    ] {
        case.refused(code);
        case.refused(vuid);
    }
}

#[test]
fn only_vulkan_has_these_rules() {
    used(&shader("spv1.6", "Vertex"), "FragCoord", "Output", "%float").valid();
    used(&shader("spv1.6", "Vertex"), "VertexId", "Input", "%int").valid();
    declared(&stage("Vertex"), "VertexId", "Input", "%int").refused("built-in.environment");
}

#[test]
fn a_model_counts_only_where_it_reaches_a_use() {
    let case = declared(&stage("Vertex"), "FragCoord", "Input", "%vec4");
    case.valid();
    let case = case.function("%f = OpFunction %void None %main_type  %l = OpLabel  %x = OpLoad %vec4 %it");
    let case = case.function("OpReturn OpFunctionEnd");
    case.valid();
    case.body("%call = OpFunctionCall %void %f").refused("04210");
}

#[test]
fn an_attribute_of_primitives_needs_its_type_in_any_function() {
    let layer = |ty| declared(&stage("Vertex").capability("Geometry"), "Layer", "Output", ty);
    let unreached = "%f = OpFunction %void None %main_type  %l = OpLabel  %x = OpCopyObject %it_type %it";
    layer("%float").valid();
    layer("%int").function(unreached).function("OpReturn OpFunctionEnd").valid();
    layer("%float").function(unreached).function("OpReturn OpFunctionEnd").refused("04276");
}

#[test]
fn a_member_is_used_through_its_arrays_and_variables() {
    let through =
        |model, ty| touch(&variable(&block(&stage(model), "Position", ty, 3), "in", "Input", "%blocks"), "in");
    through("TessellationControl", "%vec4").valid();
    through("TessellationControl", "%vec4s").refused("04321");
    through("Vertex", "%vec4").refused("04319");
    through("GLCompute", "%vec4").refused("04318");
}

#[test]
fn some_models_have_an_element_for_each_vertex() {
    used(&stage("TessellationControl"), "Position", "Output", "%vec4s").valid();
    used(&stage("Vertex"), "Position", "Output", "%vec4s").refused("04321");
}

#[test]
fn transforms_are_four_by_three() {
    let matrices = "%tall = OpTypeMatrix %vec3 4  %wide = OpTypeMatrix %vec4 3";
    let hit = stage("ClosestHitKHR").declare(matrices);
    used(&hit, "ObjectToWorldKHR", "Input", "%tall").valid();
    used(&hit, "ObjectToWorldKHR", "Input", "%wide").refused("04307");
    used(&stage("MissKHR").declare(matrices), "ObjectToWorldKHR", "Input", "%tall").refused("04305");
}

#[test]
fn some_cannot_be_members() {
    let compute = stage("GLCompute").capability("GroupNonUniform");
    used(&compute, "SubgroupSize", "Input", "%uint").valid();
    block(&compute, "SubgroupSize", "%uint", 1).refused("built-in.target");
    block(&compute, "WorkgroupSize", "%uvec3", 1).refused("04426");
}

#[test]
fn the_workgroup_size_is_a_constant_of_compute_shaders() {
    let size = |model| {
        let case = stage(model).annotate("OpDecorate %size BuiltIn WorkgroupSize");
        case.declare("%size = OpConstantComposite %uvec3 %uint_1 %uint_1 %uint_1")
            .body("%x = OpCopyObject %uvec3 %size")
    };
    size("GLCompute").valid();
    size("Vertex").refused("04425");
}

#[test]
fn tessellation_levels_belong_to_the_patch() {
    let level = |class, ty| used(&stage("TessellationControl"), "TessLevelInner", class, ty);
    level("Output", "%floats").annotate("OpDecorate %it Patch").valid();
    level("Output", "%floats").refused("built-in.patch");
    level("Input", "%floats").refused("04395");
    level("Output", "%uints").refused("04397");
}

#[test]
fn some_need_a_capability_or_a_mode() {
    let layer = used(&stage("Vertex").capability("Geometry"), "Layer", "Output", "%int");
    layer.refused("built-in.capability");
    layer.capability("ShaderLayer").valid();
    let fragment = stage("Fragment").capability("RayTracingKHR").extension("SPV_KHR_ray_tracing");
    let primitive = used(&fragment, "PrimitiveId", "Input", "%int").annotate("OpDecorate %it Flat");
    primitive.refused("PrimitiveId-Fragment-04333");
    primitive.capability("Geometry").valid();
    let depth = used(&stage("Fragment"), "FragDepth", "Output", "%float");
    depth.refused("built-in.execution-mode");
    depth.mode("DepthReplacing").valid();
}

#[test]
fn mesh_indices_fit_the_modes() {
    let mesh = stage("MeshEXT").declare("%too_many = OpTypeArray %uvec3 %uint_4");
    used(&mesh, "PrimitiveTriangleIndicesEXT", "Output", "%uvec3s").valid();
    used(&mesh, "PrimitiveTriangleIndicesEXT", "Output", "%too_many").refused("built-in.primitive-count");
    used(&mesh, "PrimitivePointIndicesEXT", "Output", "%uints").refused("07042");
}

#[test]
fn mesh_attributes_are_per_primitive() {
    let cull = |ty| used(&stage("MeshEXT"), "CullPrimitiveEXT", "Output", ty);
    cull("%bools").refused("built-in.per-primitive");
    cull("%uints").refused("07036");
    let alone = cull("%bools").annotate("OpDecorate %it PerPrimitiveEXT");
    alone.valid();
    let in_block = |case: &Case, length| {
        let case = block(case, "CullPrimitiveEXT", "%bool", length);
        touch(&variable(&case, "out", "Output", "%blocks"), "out").annotate("OpMemberDecorate %block 0 PerPrimitiveEXT")
    };
    in_block(&stage("MeshEXT"), 2).valid();
    in_block(&stage("MeshEXT"), 3).refused("10590");
    in_block(&alone, 2).refused("built-in.repeated");
    let lone = variable(&block(&stage("MeshEXT"), "CullPrimitiveEXT", "%bool", 2), "out", "Output", "%block");
    touch(&lone, "out").refused("10590");
}

#[test]
fn a_mesh_output_needs_no_array_beside_an_entry_point_of_another_model() {
    let case = variable(&block(&stage("MeshEXT"), "Position", "%vec4", 3), "out", "Output", "%block");
    case.refused("interface.mesh-output");
    let vertex = "%other = OpFunction %void None %main_type  %label = OpLabel  OpReturn OpFunctionEnd";
    case.interface("OpEntryPoint Vertex %other \"other\"").function(vertex).valid();
}
