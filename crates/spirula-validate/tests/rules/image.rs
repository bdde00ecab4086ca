use crate::support::{Case, bare, kernel, shader};

/// Declares `%image_type` with these operands, and gives the body an `%image` of it.
fn with_image(case: &Case, operands: &str) -> Case {
    case.declare(&format!("%image_type = OpTypeImage {operands}")).body("%image = OpUndef %image_type")
}

/// The same, with a `%sampler` and a `%texture` of both.
fn with_texture(case: &Case, operands: &str) -> Case {
    with_image(case, operands)
        .declare("%sampler_type = OpTypeSampler  %texture_type = OpTypeSampledImage %image_type")
        .body("%sampler = OpUndef %sampler_type  %texture = OpSampledImage %texture_type %image %sampler")
}

fn fragment() -> Case {
    shader("vulkan1.2", "Fragment")
}

const FLAT: &str = "%float 2D 0 0 0 1 Unknown";
const SAMPLE: &str = "%a = OpImageSampleImplicitLod %vec4 %texture %vec2_0";

#[test]
fn types_have_parameters_in_range() {
    let case = shader("spv1.3", "Fragment").capability("InputAttachment");
    with_image(&case, "%void 3D 2 1 0 0 Unknown").valid();
    with_image(&case, "%vec2 2D 0 0 0 1 Unknown").refused("image.sampled-type");
    with_image(&case, "%float 2D 3 0 0 1 Unknown").refused("image.parameter");
    with_image(&case, "%float SubpassData 0 0 0 2 R32f").refused("image.parameter");
    with_image(&case, "%float 2D 0 0 1 2 R32f").refused("image.capability");
    with_texture(&case, "%float 2D 0 0 0 2 R32f").refused("image.not-samplable");
}

#[test]
fn buffers_lose_their_samplers_in_1_6() {
    let buffer =
        |env| with_texture(&shader(env, "Fragment").capability("SampledBuffer"), "%float Buffer 0 0 0 1 Unknown");
    buffer("spv1.5").valid();
    buffer("spv1.6").refused("image.not-samplable");
}

#[test]
fn vulkan_narrows_the_types() {
    with_image(&fragment(), "%void 2D 0 0 0 1 Unknown").refused("04656");
    with_image(&fragment(), "%float 2D 0 0 0 0 Unknown").refused("04657");
    with_image(&fragment(), "%float 2D 0 0 0 2 R32ui").refused("image.format");
    with_image(&fragment().capability("InputAttachment"), "%float SubpassData 0 1 0 2 Unknown").refused("06214");
}

#[test]
fn opencl_narrows_types_and_accesses() {
    let case = kernel("opencl1.2").capability("ImageBasic");
    with_image(&case, "%void 2D 0 0 0 0 Unknown").refused("image.parameter");
    with_image(&case, "%void 3D 0 1 0 0 Unknown ReadOnly").refused("image.parameter");
    with_image(&case, "%float 2D 0 0 0 0 Unknown ReadOnly").refused("image.sampled-type");
    let depth = with_image(&case, "%void 2D 1 0 0 0 Unknown ReadOnly");
    depth.body("%a = OpImageRead %float %image %uvec2_0").valid();
    depth.body("%a = OpImageRead %vec4 %image %uvec2_0").refused("image.texel-type");
    depth.body("%a = OpImageRead %float %image %uvec2_0 ConstOffset %uvec2_0").refused("image.option-misplaced");
}

#[test]
fn a_sample_fits_its_image() {
    let case = with_texture(&fragment(), FLAT);
    case.body(SAMPLE).body("%b = OpImageSampleProjDrefImplicitLod %float %texture %vec3_0 %float_1").valid();
    case.body("%a = OpImageSampleImplicitLod %uvec4 %texture %vec2_0").refused("image.texel-type");
    case.body("%a = OpImageSampleImplicitLod %vec4 %image %vec2_0").refused("image.operand-type");
    case.body("%a = OpImageSampleProjImplicitLod %vec4 %texture %vec2_0").refused("image.coordinate");
    with_texture(&fragment(), "%float 2D 0 1 0 1 Unknown").body(SAMPLE).refused("image.coordinate");
    with_texture(&fragment(), "%float 2D 0 0 1 1 Unknown").body(SAMPLE).refused("image.unsuited");
    let volume = with_texture(&fragment(), "%float 3D 0 0 0 1 Unknown");
    volume.body("%a = OpImageSampleDrefImplicitLod %float %texture %vec3_0 %float_1").refused("04777");
}

#[test]
fn an_implicit_level_needs_neighbours() {
    with_texture(&shader("spv1.3", "Vertex"), FLAT).body(SAMPLE).refused("derivative.model");
    let compute = bare("spv1.3", "GLCompute").capability("Shader").mode("LocalSize 2 2 1");
    let compute = with_texture(&compute, FLAT).body(SAMPLE);
    compute.refused("derivative.group");
    let compute = compute.capability("ComputeDerivativeGroupLinearKHR").extension("SPV_KHR_compute_shader_derivatives");
    compute.mode("DerivativeGroupLinearKHR").valid();
}

#[test]
fn a_sparse_access_also_gives_its_residency() {
    let case = with_texture(&fragment().capability("SparseResidency"), FLAT).declare("%pair = OpTypeStruct %int %vec4");
    case.body("%a = OpImageSparseGather %pair %texture %vec2_0 %int_1  %b = OpImageSparseTexelsResident %bool %int_0")
        .valid();
    case.body("%a = OpImageSparseGather %vec4 %texture %vec2_0 %int_1").refused("image.result-type");
    case.body("%c = OpUndef %int  %a = OpImageSparseGather %pair %texture %vec2_0 %c").refused("04664");
}

#[test]
fn image_operands_are_found_in_order() {
    let case = with_texture(&fragment().capability("MinLod"), FLAT);
    let explicit = |rest| case.body(&format!("%a = OpImageSampleExplicitLod %vec4 %texture %vec2_0 {rest}"));
    explicit("Grad|ConstOffset|MinLod %vec2_0 %vec2_0 %ivec2_0 %float_1").valid();
    explicit("Grad|ConstOffset|MinLod %vec2_0 %vec2_0 %ivec2_0 %int_1").refused("image.option-type");
    explicit("Grad %vec2_0 %vec3_0").refused("image.option-type");
    explicit("Lod|Grad %float_1 %vec2_0 %vec2_0").refused("image.option-misplaced");
    explicit("Lod|MinLod %float_1 %float_1").refused("image.option-misplaced");
    explicit("Bias %float_1").refused("image.option-misplaced");
}

#[test]
fn offsets_are_constant_unless_allowed() {
    let case = with_texture(&fragment().capability("ImageGatherExtended"), FLAT)
        .body("%shift = OpIAdd %ivec2 %ivec2_0 %ivec2_0");
    case.body("%a = OpImageGather %vec4 %texture %vec2_0 %int_0 Offset %shift").valid();
    case.body(SAMPLE).body("ConstOffset %shift").refused("image.not-constant");
    let varying = case.body(SAMPLE).body("Offset %shift");
    varying.refused("10213");
    varying.options(|options| options.allow_offset_texture_operand = true).valid();
}

#[test]
fn a_multisampled_fetch_names_its_sample() {
    let case = with_image(&fragment(), "%float 2D 0 0 1 1 Unknown").body("%a = OpImageFetch %vec4 %image %ivec2_0");
    case.body("Sample %int_1").valid();
    case.refused("image.option-missing");
}

#[test]
fn storage_access_matches_the_format() {
    const READ: &str = "%a = OpImageRead %uvec4 %image %ivec2_0";
    let case = with_image(&fragment(), "%uint 2D 0 0 0 2 R32ui");
    case.body(READ).body("OpImageWrite %image %ivec2_0 %uint_1").valid();
    case.body(READ).body("SignExtend").refused("04965");
    case.body("%a = OpImageRead %uint %image %ivec2_0").refused("04780");
    case.body("OpImageWrite %image %ivec2_0 %float_1").refused("image.texel-type");
    with_image(&fragment(), "%uint 2D 0 0 0 2 Unknown").body(READ).refused("image.capability");
    with_image(&fragment(), "%uint 2D 0 0 0 1 R32ui").body(READ).refused("image.unsuited");
}

#[test]
fn attachments_are_read_in_place_by_fragments() {
    let subpass = |model, place| {
        with_image(&shader("vulkan1.2", model).capability("InputAttachment"), "%float SubpassData 0 0 0 2 Unknown")
            .declare(&format!("%place = OpConstantComposite %ivec2 {place}"))
            .body("%a = OpImageRead %vec4 %image %place")
    };
    subpass("Fragment", "%int_0 %int_0").valid();
    subpass("Fragment", "%int_0 %int_1").refused("04660");
    subpass("Vertex", "%int_0 %int_0").refused("image.stage");
    let tile = fragment().capability("TileImageDepthReadAccessEXT").extension("SPV_EXT_shader_tile_image");
    tile.body("%a = OpDepthAttachmentReadEXT %float %int_0").valid();
    tile.body("%a = OpDepthAttachmentReadEXT %int").refused("image.result-type");
}

#[test]
fn a_size_has_a_component_for_each_side_and_the_layers() {
    let case = with_image(&fragment().capability("ImageQuery SampledCubeArray"), "%float Cube 0 1 0 1 Unknown");
    case.body("%a = OpImageQuerySizeLod %uvec3 %image %int_0  %b = OpImageQueryLevels %int %image").valid();
    case.body("%a = OpImageQuerySizeLod %uvec4 %image %int_0").refused("image.result-type");
    case.body("%a = OpImageQuerySize %uvec3 %image").refused("image.unsuited");
    case.body("%a = OpImageQuerySamples %int %image").refused("image.unsuited");
}

#[test]
fn a_combined_image_is_used_at_once() {
    let case = with_texture(&fragment(), FLAT);
    case.annotate("OpName %texture \"t\"").body("%a = OpImage %image_type %texture").valid();
    case.body("OpBranch %next  %next = OpLabel").body(SAMPLE).refused("image.sampled-image-use");
    case.body("%a = OpImageFetch %vec4 %texture %ivec2_0").refused("image.sampled-image-use");
    let other = |operands| {
        case.declare(&format!("%other = OpTypeImage {operands}"))
            .body("%b = OpUndef %other  %c = OpSampledImage %texture_type %b %sampler")
    };
    other("%float 2D 1 0 0 1 Unknown").valid();
    other("%float 3D 0 0 0 1 Unknown").refused("image.result-type");
}

#[test]
fn a_texel_pointer_is_for_atomic_formats() {
    let pointer = |format, rest| {
        shader("vulkan1.1", "GLCompute")
            .annotate("OpDecorate %variable DescriptorSet 0  OpDecorate %variable Binding 0")
            .declare(&format!("%image = OpTypeImage %uint 2D 0 0 0 2 {format}  %texel = OpTypePointer Image %uint"))
            .declare("%pointer = OpTypePointer UniformConstant %image  %variable = OpVariable %pointer UniformConstant")
            .body(&format!("%a = OpImageTexelPointer %texel %variable {rest}"))
    };
    pointer("R32ui", "%ivec2_0 %int_0").valid();
    pointer("Rgba8ui", "%ivec2_0 %int_0").refused("04658");
    pointer("R32ui", "%int_0 %int_0").refused("image.coordinate");
    pointer("R32ui", "%ivec2_0 %int_1").refused("image.operand-type");
}

#[test]
fn bindless_handles_have_a_width() {
    let case = shader("spv1.3", "GLCompute").capability("BindlessTextureNV").extension("SPV_NV_bindless_texture");
    case.memory_model("Logical GLSL450  OpSamplerImageAddressingModeNV 64").valid();
    case.memory_model("Logical GLSL450  OpSamplerImageAddressingModeNV 16").refused("image.handle-width");
    case.refused("image.handle-width");
}

#[test]
fn block_matching_reserves_its_textures() {
    let case = shader("spv1.4", "Fragment")
        .capability("TextureBlockMatchQCOM")
        .extension("SPV_QCOM_image_processing")
        .interface("%variable")
        .declare(&format!("%image = OpTypeImage {FLAT}  %texture_type = OpTypeSampledImage %image"))
        .declare(
            "%pointer = OpTypePointer UniformConstant %texture_type  %variable = OpVariable %pointer UniformConstant",
        )
        .body("%texture = OpLoad %texture_type %variable")
        .body("%b = OpImageBlockMatchSADQCOM %vec4 %texture %uvec2_0 %texture %uvec2_0 %uvec2_0");
    case.refused("image.processing");
    let case = case.annotate("OpDecorate %variable BlockMatchTextureQCOM");
    case.valid();
    case.body(SAMPLE).refused("image.reserved");
}
