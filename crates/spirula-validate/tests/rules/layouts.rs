use crate::support::{Case, shader};

/// A bound block `%block`, whose members are types at offsets, with `types` declared before it.
fn block(env: &str, class: &str, types: &str, members: &[(&str, u32)]) -> Case {
    let mut case = shader(env, "GLCompute").extension("SPV_KHR_storage_buffer_storage_class").declare(types);
    for (index, (_, offset)) in members.iter().enumerate() {
        case = case.annotate(&format!("OpMemberDecorate %block {index} Offset {offset}"));
    }
    let members = Vec::from_iter(members.iter().map(|member| member.0)).join(" ");
    case.annotate("OpDecorate %block Block  OpDecorate %buffer DescriptorSet 0  OpDecorate %buffer Binding 0").declare(
        &format!("%block = OpTypeStruct {members}  %p = OpTypePointer {class} %block  %buffer = OpVariable %p {class}"),
    )
}

fn scalar(case: &Case) -> Case {
    case.options(|options| options.scalar_block_layout = true)
}

#[test]
fn a_vector_is_aligned_less_as_the_rules_relax() {
    let case = |env, offset| block(env, "StorageBuffer", "", &[("%float", 0), ("%vec3", offset)]);
    case("vulkan1.0", 16).valid();
    case("vulkan1.0", 4).refused("layout.alignment");
    case("vulkan1.0", 4).options(|options| options.relax_block_layout = true).valid();
    case("vulkan1.1", 4).valid();
    case("vulkan1.1", 8).refused("layout.straddle");
    scalar(&case("vulkan1.1", 8)).valid();
    scalar(&case("vulkan1.1", 6)).refused("layout.alignment");
    case("vulkan1.1", 6).options(|options| options.skip_block_layout = true).valid();
    case("spv1.3", 6).valid();
}

#[test]
fn members_do_not_overlap_in_any_order() {
    block("vulkan1.1", "Uniform", "", &[("%float", 16), ("%vec4", 0)]).valid();
    block("vulkan1.1", "Uniform", "", &[("%float", 12), ("%vec4", 0)]).refused("layout.overlap");
}

#[test]
fn nothing_lies_in_the_padding_of_an_array() {
    let case = block("vulkan1.1", "StorageBuffer", "%a = OpTypeArray %vec3 %uint_2", &[("%a", 0), ("%float", 28)]);
    let case = case.annotate("OpDecorate %a ArrayStride 16");
    case.refused("layout.overlap");
    scalar(&case).valid();
}

#[test]
fn arrays_need_a_stride_that_suits_their_class() {
    let case = |class| block("vulkan1.1", class, "%a = OpTypeArray %vec2 %uint_2", &[("%a", 0)]);
    let strided = |class, stride| case(class).annotate(&format!("OpDecorate %a ArrayStride {stride}"));
    case("StorageBuffer").refused("layout.missing");
    strided("StorageBuffer", 8).valid();
    strided("StorageBuffer", 0).refused("layout.array-stride");
    scalar(&strided("StorageBuffer", 4)).refused("layout.array-stride");
    strided("Uniform", 8).refused("layout.array-stride");
    strided("Uniform", 8).options(|options| options.uniform_buffer_standard_layout = true).valid();
}

#[test]
fn a_matrix_takes_its_layout_from_its_member() {
    let case = block("vulkan1.1", "StorageBuffer", "%m = OpTypeMatrix %vec2 3", &[("%m", 0)]);
    let strided = case.annotate("OpMemberDecorate %block 0 MatrixStride 8");
    strided.annotate("OpMemberDecorate %block 0 ColMajor").valid();
    strided.annotate("OpMemberDecorate %block 0 RowMajor").refused("layout.matrix-stride");
    scalar(&strided.annotate("OpMemberDecorate %block 0 RowMajor")).refused("layout.matrix-stride");
    strided.refused("layout.missing");
    case.annotate("OpMemberDecorate %block 0 ColMajor").refused("layout.missing");
}

#[test]
fn a_runtime_array_lies_last() {
    let case = |first, second| {
        block("vulkan1.1", "StorageBuffer", "%a = OpTypeRuntimeArray %float", &[("%float", first), ("%a", second)])
            .annotate("OpDecorate %a ArrayStride 4")
    };
    case(0, 4).valid();
    case(4, 0).refused("layout.runtime-array");
}

#[test]
fn a_later_element_of_a_huge_array_can_straddle() {
    let types = "%s = OpTypeStruct %vec2  %length = OpConstant %uint 100000000  %a = OpTypeArray %s %length";
    let case = block("vulkan1.1", "StorageBuffer", types, &[("%a", 0)]).annotate("OpMemberDecorate %s 0 Offset 0");
    case.annotate("OpDecorate %a ArrayStride 8").valid();
    case.annotate("OpDecorate %a ArrayStride 20").refused("layout.straddle");
}

#[test]
fn structs_that_share_members_are_measured_once() {
    let (mut types, mut offsets) =
        ("%s0 = OpTypeStruct %float".to_owned(), "OpMemberDecorate %s0 0 Offset 0".to_owned());
    for level in 1..=29 {
        types += &format!(" %s{level} = OpTypeStruct %s{0} %s{0}", level - 1);
        offsets +=
            &format!(" OpMemberDecorate %s{level} 0 Offset 0  OpMemberDecorate %s{level} 1 Offset {}", 2u32 << level);
    }
    let case = |next| block("vulkan1.1", "StorageBuffer", &types, &[("%s29", 0), ("%float", next)]).annotate(&offsets);
    case(1 << 31).valid();
    case((1 << 31) - 4).refused("layout.overlap");
}

#[test]
fn what_an_address_points_to_is_laid_out() {
    let case = shader("vulkan1.2", "GLCompute").capability("PhysicalStorageBufferAddresses");
    let case = case.memory_model("PhysicalStorageBuffer64 GLSL450");
    let case = case.declare("%s = OpTypeStruct %float  %p = OpTypePointer PhysicalStorageBuffer %s");
    case.valid();
    let used = case.body("%address = OpBitcast %p %uvec2_0");
    used.refused("layout.missing");
    used.annotate("OpMemberDecorate %s 0 Offset 0").valid();
}

#[test]
fn other_variables_have_no_layout() {
    let case = |env, class| {
        let types = "%a = OpTypeArray %float %uint_2  %s = OpTypeStruct %a";
        let variable = format!("{types}  %p = OpTypePointer {class} %s  %v = OpVariable %p {class}");
        shader(env, "GLCompute").annotate("OpDecorate %a ArrayStride 4").declare(&variable)
    };
    case("vulkan1.1", "Private").valid();
    case("vulkan1.2", "Private").refused("layout.not-allowed");
    case("vulkan1.1", "Workgroup").refused("10684");
}

#[test]
fn a_pointer_has_its_size_before_it_is_declared() {
    let types = "OpTypeForwardPointer %next PhysicalStorageBuffer  %a = OpTypeArray %next %uint_2
        %s = OpTypeStruct %float  %next = OpTypePointer PhysicalStorageBuffer %s";
    let case = block("vulkan1.2", "StorageBuffer", types, &[("%a", 0)]).capability("PhysicalStorageBufferAddresses");
    let case = case.memory_model("PhysicalStorageBuffer64 GLSL450");
    case.annotate("OpDecorate %a ArrayStride 8").valid();
    case.annotate("OpDecorate %a ArrayStride 4").refused("layout.array-stride");
}
