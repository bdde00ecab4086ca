use crate::support::{Case, kernel, shader};

/// Declares `%variable`, and a struct `%pair`.
fn variable(env: &str, class: &str, ty: &str) -> Case {
    shader(env, "Vertex").capability("Float64").declare(&format!(
        "%pair = OpTypeStruct %float %float  %double = OpTypeFloat 64  %dvec2 = OpTypeVector %double 2
        %dvec3 = OpTypeVector %double 3  %pointer = OpTypePointer {class} {ty}  %variable = OpVariable %pointer {class}"
    ))
}

#[test]
fn decorations_neither_repeat_nor_contradict() {
    let case = variable("spv1.4", "Private", "%float");
    case.annotate(r#"OpDecorate %variable UserSemantic "a"  OpDecorate %variable UserSemantic "b""#).valid();
    case.annotate("OpDecorate %variable Restrict  OpDecorate %variable Restrict").refused("decoration.repeated");
    case.annotate("OpMemberDecorate %pair 0 Offset 0  OpMemberDecorate %pair 0 Offset 4")
        .refused("decoration.repeated");
    case.annotate("OpDecorate %variable Restrict  OpDecorate %variable Aliased").refused("decoration.conflict");
}

#[test]
fn components_fit_in_a_location() {
    let case =
        |ty, first| variable("vulkan1.1", "Output", ty).annotate(&format!("OpDecorate %variable Component {first}"));
    case("%vec2", 2).valid();
    case("%double", 2).valid();
    let wrong = [("%float", 4, "04920"), ("%vec2", 3, "04921"), ("%dvec2", 2, "04922"), ("%double", 1, "04923")];
    for (ty, first, vuid) in wrong.into_iter().chain([("%dvec3", 0, "07703"), ("%pair", 0, "10583")]) {
        case(ty, first).refused(vuid);
    }
    variable("spv1.3", "Private", "%float")
        .annotate("OpDecorate %variable Component 0")
        .refused("decoration.component");
}

#[test]
fn only_storage_limits_its_access() {
    let read_only = "OpDecorate %variable NonWritable";
    variable("spv1.3", "Uniform", "%pair").annotate(read_only).annotate("OpDecorate %pair BufferBlock").valid();
    variable("spv1.3", "Uniform", "%pair").annotate(read_only).refused("decoration.access");
    variable("spv1.4", "Private", "%float").annotate(read_only).valid();
    variable("spv1.3", "Private", "%float").annotate(read_only).refused("decoration.access");
    variable("spv1.4", "Private", "%float").annotate("OpDecorate %variable NonReadable").refused("decoration.access");
}

#[test]
fn some_decorations_are_for_values() {
    let case = shader("spv1.4", "Vertex").body("%a = OpIAdd %int %int_1 %int_1  %b = OpSDiv %int %a %a");
    case.annotate("OpDecorate %a NoSignedWrap  OpDecorate %a Uniform  OpDecorate %a RelaxedPrecision").valid();
    case.annotate("OpDecorate %b NoSignedWrap").refused("decoration.wrap");
    case.annotate("OpDecorate %int Uniform").refused("decoration.uniform");
    case.annotate("OpDecorate %int RelaxedPrecision").refused("decoration.precision");
    let group = "OpDecorate %group NoUnsignedWrap  %group = OpDecorationGroup  OpGroupDecorate %group %b";
    case.annotate(group).refused("decoration.wrap");
}

#[test]
fn a_shader_rounds_only_what_it_stores_in_16_bits() {
    let case = shader("vulkan1.1", "Vertex").capability("StorageInputOutput16 Float16").interface("%out");
    let case = case
        .declare("%half = OpTypeFloat 16  %pointer = OpTypePointer Output %half  %out = OpVariable %pointer Output");
    let case = case.annotate("OpDecorate %out Location 0").body("%a = OpFConvert %half %float_1  OpStore %out %a");
    let rounded = case.annotate("OpDecorate %a FPRoundingMode RTZ");
    rounded.valid();
    rounded.body("%b = OpFNegate %half %a").refused("decoration.rounding-mode");
    case.annotate("OpDecorate %a FPRoundingMode RTP").refused("04675");
}

#[test]
fn a_kernel_rounds_conversions() {
    let case = kernel("spv1.2").annotate("OpDecorate %a FPRoundingMode RTP");
    case.body("%a = OpConvertFToU %uint %float_1").valid();
    case.body("%a = OpFAdd %float %float_1 %float_1").refused("decoration.rounding-mode");
    case.body("%a = OpFDiv %float %float_1 %float_1").refused("decoration.rounding-mode");
}

#[test]
fn the_vulkan_memory_model_replaces_coherent() {
    let case = variable("spv1.5", "Private", "%float").annotate("OpMemberDecorate %pair 1 Coherent");
    case.valid();
    case.capability("VulkanMemoryModel").memory_model("Logical Vulkan").refused("decoration.memory-model");
}

#[test]
fn blocks_and_built_ins_do_not_nest() {
    let case =
        shader("spv1.3", "Vertex").declare("%inner = OpTypeStruct %vec4 %float  %array = OpTypeArray %inner %uint_2");
    let block = case.annotate("OpDecorate %inner Block");
    block.declare("%outer = OpTypeStruct %array").valid();
    block
        .declare("%outer = OpTypeStruct %array")
        .annotate("OpDecorate %outer Block")
        .refused("decoration.nested-block");
    block.annotate("OpDecorate %array ArrayStride 32").refused("decoration.block-stride");
    let some = case.annotate("OpMemberDecorate %inner 0 BuiltIn Position");
    some.refused("decoration.built-in-members");
    let all = some.annotate("OpMemberDecorate %inner 1 BuiltIn PointSize");
    all.valid();
    all.declare("%outer = OpTypeStruct %inner").refused("decoration.built-in-members");
}

#[test]
fn imports_and_only_imports_lack_a_definition() {
    let case = shader("spv1.3", "Vertex").capability("Linkage");
    let import = case.annotate(r#"OpDecorate %it LinkageAttributes "it" Import"#);
    let declaration = "%it = OpFunction %void None %main_type  OpFunctionEnd";
    import.declare(declaration).valid();
    case.declare(declaration).refused("linkage.undefined");
    let definition = "%it = OpFunction %void None %main_type  %start = OpLabel  OpReturn  OpFunctionEnd";
    import.function(definition).refused("linkage.defined-import");
    let variable = "%pointer = OpTypePointer Private %float  %it = OpVariable %pointer Private %float_1";
    import.declare(variable).refused("linkage.defined-import");
    case.annotate(r#"OpDecorate %main LinkageAttributes "main" Export"#).refused("linkage.entry-point");
}

#[test]
fn vulkan_binds_blocks() {
    let offsets = "OpMemberDecorate %pair 0 Offset 0  OpMemberDecorate %pair 1 Offset 4";
    let case = |class| variable("vulkan1.1", class, "%pair").annotate(offsets);
    let binding = "OpDecorate %variable DescriptorSet 0  OpDecorate %variable Binding 0";
    case("Uniform").annotate(binding).annotate("OpDecorate %pair BufferBlock").valid();
    case("Uniform").annotate(binding).refused("06676");
    case("StorageBuffer").annotate(binding).annotate("OpDecorate %pair BufferBlock").refused("06675");
    case("PushConstant").refused("resource.block");
    case("Uniform").annotate("OpDecorate %pair Block  OpDecorate %variable Binding 0").refused("resource.binding");
}

#[test]
fn tile_images_have_locations_of_their_own() {
    let case = shader("vulkan1.3", "Fragment").capability("TileImageColorReadAccessEXT");
    let case = case.extension("SPV_EXT_shader_tile_image").annotate("OpDecorate %a Location 0").declare(
        "%image = OpTypeImage %float TileImageDataEXT 0 0 0 2 Unknown  %pointer = OpTypePointer TileImageEXT %image
        %a = OpVariable %pointer TileImageEXT  %b = OpVariable %pointer TileImageEXT",
    );
    case.annotate("OpDecorate %b Location 1").valid();
    case.annotate("OpDecorate %b Location 0").refused("resource.tile-image");
    case.refused("resource.tile-image");
}
