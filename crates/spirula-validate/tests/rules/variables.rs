use crate::support::{Case, shader};

/// Declares `%v`, which holds `ty`.
fn global(case: &Case, class: &str, ty: &str) -> Case {
    case.declare(&format!("%pointer = OpTypePointer {class} {ty}  %v = OpVariable %pointer {class}"))
}

fn bound(case: &Case) -> Case {
    case.annotate("OpDecorate %v DescriptorSet 0  OpDecorate %v Binding 0")
}

#[test]
fn the_type_class_and_place_agree() {
    let case = shader("spv1.3", "GLCompute");
    let case = case.declare("%private = OpTypePointer Private %uint  %local = OpTypePointer Function %uint");
    case.declare("%v = OpVariable %private Private").body("%w = OpVariable %local Function").valid();
    case.declare("%v = OpVariable %uint Private").refused("variable.type");
    case.declare("%v = OpVariable %private Workgroup").refused("variable.storage-class");
    case.declare("%v = OpVariable %local Function").refused("variable.place");
    case.body("%v = OpVariable %private Private").refused("variable.place");
}

#[test]
fn initializers_are_constant_and_in_some_classes() {
    let with = |env, class: &str, value: &str| {
        let text = format!("%p = OpTypePointer {class} %uint  %v = OpVariable %p {class} {value}");
        shader(env, "GLCompute").declare("%null = OpConstantNull %uint  %undef = OpUndef %uint").declare(&text)
    };
    with("vulkan1.1", "Private", "%uint_1").valid();
    with("vulkan1.1", "Workgroup", "%null").valid();
    with("spv1.3", "UniformConstant", "%uint_1").valid();
    with("spv1.3", "Private", "%int_1").refused("variable.initializer");
    with("spv1.3", "Private", "%undef").refused("variable.initializer");
    with("spv1.3", "Input", "%uint_1").refused("variable.initializer-class");
    with("vulkan1.1", "UniformConstant", "%uint_1").refused("04651");
    with("vulkan1.1", "Workgroup", "%uint_1").refused("04734");
}

#[test]
fn untyped_variables_say_what_they_hold() {
    let with = |env, class: &str, ty: &str| {
        let text = format!("%p = OpTypeUntypedPointerKHR {class}  %v = OpUntypedVariableKHR %p {class} {ty}");
        shader(env, "GLCompute").capability("UntypedPointersKHR").extension("SPV_KHR_untyped_pointers").declare(&text)
    };
    with("spv1.3", "Private", "%uint").valid();
    with("spv1.3", "StorageBuffer", "").valid();
    with("spv1.3", "Private", "").refused("variable.data-type");
    with("spv1.3", "Private", "%uint_1").refused("variable.data-type");
    with("vulkan1.1", "StorageBuffer", "").refused("11167");
    with("vulkan1.1", "UniformConstant", "").refused("11347");
    with("vulkan1.1", "Private", "%uint").refused("11417");
    with("vulkan1.1", "Workgroup", "%uint").refused("storage.untyped");
}

#[test]
fn booleans_stay_out_of_sight() {
    let case = shader("spv1.3", "Fragment").declare("%flags = OpTypeArray %bool %uint_2");
    global(&case, "Workgroup", "%flags").valid();
    global(&case, "Input", "%bool").annotate("OpDecorate %v BuiltIn FrontFacing").valid();
    global(&case, "Input", "%flags").refused("variable.boolean");
    global(&case, "Uniform", "%flags").refused("variable.boolean");
}

#[test]
fn small_numbers_need_a_capability_for_the_class() {
    let case = shader("spv1.3", "GLCompute").capability("StorageBuffer16BitAccess");
    let case = case.declare("%short = OpTypeInt 16 0  %block = OpTypeStruct %short");
    global(&case, "StorageBuffer", "%block").valid();
    global(&case, "Uniform", "%block").refused("variable.small-type");
    global(&case, "Private", "%block").refused("variable.small-type");
    global(&case.capability("Int16"), "Private", "%block").valid();
    let buffer_block = case.annotate("OpDecorate %block BufferBlock  OpMemberDecorate %block 0 Offset 0");
    global(&buffer_block, "Uniform", "%block").valid();
    let buffer = global(&case, "StorageBuffer", "%block");
    buffer.body("%a = OpLoad %block %v").refused("memory.small-type");
    buffer.body("OpCopyMemory %v %v").refused("memory.small-type");
}

#[test]
fn pointers_are_held_only_by_private_variables() {
    let case = shader("spv1.3", "GLCompute").declare("%inner = OpTypePointer Workgroup %uint");
    global(&case.capability("VariablePointers"), "Private", "%inner").valid();
    global(&case, "Private", "%inner").refused("variable.holds-pointer");
    global(&case, "Private", "%inner").options(|options| options.relax_logical_pointer = true).valid();
    global(&case.capability("VariablePointers"), "Workgroup", "%inner").refused("variable.holds-pointer");
}

#[test]
fn cooperative_matrices_are_private() {
    let case = shader("spv1.3", "GLCompute").capability("CooperativeMatrixNV").extension("SPV_NV_cooperative_matrix");
    let case = case.declare("%matrix = OpTypeCooperativeMatrixNV %float %uint_3 %uint_4 %uint_4");
    global(&case, "Private", "%matrix").valid();
    global(&case, "Workgroup", "%matrix").refused("variable.private-type");
}

#[test]
fn vulkan_resources_have_their_shapes() {
    let case = shader("vulkan1.1", "GLCompute").declare("%sampler = OpTypeSampler");
    global(&bound(&case), "UniformConstant", "%sampler").valid();
    global(&bound(&case), "UniformConstant", "%uint").refused("04655");
    global(&bound(&case), "StorageBuffer", "%uint").refused("06807");
    global(&case, "PushConstant", "%uint").refused("variable.resource-type");
    global(&case, "CrossWorkgroup", "%uint").refused("storage.environment");
    global(&case, "Private", "%uint").annotate("OpDecorate %v Invariant").refused("variable.invariant");
}

#[test]
fn vulkan_has_runtime_arrays_only_in_resources() {
    let case = shader("vulkan1.2", "GLCompute").declare("%sampler = OpTypeSampler  %all = OpTypeRuntimeArray %sampler");
    global(&bound(&case).capability("RuntimeDescriptorArray"), "UniformConstant", "%all").valid();
    global(&bound(&case), "UniformConstant", "%all").refused("variable.runtime-array");
    let case = case.declare("%array = OpTypeRuntimeArray %uint  %block = OpTypeStruct %array");
    global(&case, "Private", "%block").refused("variable.runtime-array");
}

#[test]
fn vulkan_interfaces_have_no_long_vectors_or_other_floats() {
    let case = shader("vulkan1.3", "Vertex");
    let long = case.capability("LongVectorEXT").extension("SPV_EXT_long_vector").declare("%t = OpTypeVector %float 5");
    global(&long, "Workgroup", "%t").valid();
    global(&long, "Input", "%t").refused("variable.long-vector");
    let brain = case.capability("BFloat16TypeKHR").extension("SPV_KHR_bfloat16");
    let brain = brain.declare("%t = OpTypeFloat 16 BFloat16KHR").interface("%v");
    global(&brain, "Private", "%t").valid();
    global(&brain, "Input", "%t").annotate("OpDecorate %v Location 0").refused("variable.float-encoding");
}

#[test]
fn tile_memory_holds_its_own_images() {
    let case = shader("vulkan1.3", "Fragment");
    let image = |case: &Case, dim: &str| case.declare(&format!("%t = OpTypeImage %float {dim} 0 0 0 2 Unknown"));
    let tiles = case.capability("TileImageColorReadAccessEXT").extension("SPV_EXT_shader_tile_image");
    let located = tiles.annotate("OpDecorate %v Location 0");
    global(&image(&located, "TileImageDataEXT"), "TileImageEXT", "%t").valid();
    global(&image(&located, "2D"), "TileImageEXT", "%t").refused("variable.tile-image");
    global(&image(&tiles, "TileImageDataEXT"), "TileImageEXT", "%t").refused("08723");

    let tiles = case.capability("TileShadingQCOM ImageQuery").extension("SPV_QCOM_tile_shading");
    let attachment = global(&image(&tiles, "2D"), "TileAttachmentQCOM", "%t").interface("%v");
    bound(&attachment).valid();
    attachment.refused("variable.tile-attachment");
    bound(&attachment).body("%a = OpLoad %t %v  %b = OpImageQuerySize %uvec2 %a").refused("10697");
    let unknown_use = bound(&tiles).declare("%t = OpTypeImage %float 2D 0 0 0 0 Unknown");
    global(&unknown_use, "TileAttachmentQCOM", "%t").refused("variable.tile-attachment");
    global(&image(&bound(&tiles), "3D"), "TileAttachmentQCOM", "%t").refused("10693");
}

#[test]
fn each_stage_uses_only_its_own_classes() {
    let reads = |case: &Case, class| global(case, class, "%uint").interface("%v").body("%a = OpLoad %uint %v");
    reads(&shader("vulkan1.2", "GLCompute"), "Workgroup").valid();
    reads(&shader("spv1.5", "Vertex"), "Workgroup").valid();
    reads(&shader("vulkan1.2", "Vertex"), "Workgroup").refused("storage.execution-model");
    reads(&shader("vulkan1.2", "GLCompute"), "Output").annotate("OpDecorate %v Location 0").refused("04644");
    let rays = |model| shader("vulkan1.2", model).capability("RayTracingKHR").extension("SPV_KHR_ray_tracing");
    reads(&rays("MissKHR"), "RayPayloadKHR").valid();
    reads(&rays("AnyHitKHR"), "RayPayloadKHR").refused("04698");
    reads(&rays("IntersectionKHR"), "HitAttributeKHR").body("OpStore %v %a").valid();
    reads(&rays("AnyHitKHR"), "HitAttributeKHR").body("OpStore %v %a").refused("04703");
}

#[test]
fn mesh_shaders_do_not_read_their_outputs() {
    let case = shader("vulkan1.3", "MeshEXT").capability("MeshShadingEXT").extension("SPV_EXT_mesh_shader");
    let case = case.mode("LocalSize 1 1 1").mode("OutputVertices 1").mode("OutputPrimitivesEXT 1").mode("OutputPoints");
    let case = case.declare("%t = OpTypeArray %float %uint_1  %null = OpConstantNull %t");
    let case = global(&case, "Output", "%t").interface("%v").annotate("OpDecorate %v Location 0");
    case.body("OpStore %v %null").valid();
    case.body("%a = OpLoad %t %v").refused("storage.mesh-output-read");
}
