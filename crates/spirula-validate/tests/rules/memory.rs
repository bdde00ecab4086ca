use crate::support::{Case, kernel, shader};

fn with_variables(env: &str) -> Case {
    shader(env, "GLCompute").declare(
        "%private = OpTypePointer Private %uint  %mine = OpVariable %private Private
        %shared = OpTypePointer Workgroup %uint  %ours = OpVariable %shared Workgroup
        %to_float = OpTypePointer Private %float  %real = OpVariable %to_float Private",
    )
}

#[test]
fn loads_and_stores_move_the_pointee() {
    let case = with_variables("spv1.3");
    case.body("%a = OpLoad %uint %mine  OpStore %ours %a").valid();
    case.body("%a = OpLoad %int %mine").refused("memory.load-type");
    case.body("OpStore %mine %float_1").refused("memory.store-type");
    case.body("%a = OpLoad %uint %uint_1").refused("memory.not-a-pointer");
    let unsized_block = case.declare(
        "%array = OpTypeRuntimeArray %uint  %block = OpTypeStruct %array
        %p = OpTypePointer StorageBuffer %block  %v = OpVariable %p StorageBuffer",
    );
    unsized_block.body("%a = OpLoad %block %v").refused("memory.load-unsized");
}

#[test]
fn structs_of_one_layout_can_be_stored_to_each_other_on_request() {
    let case = shader("spv1.3", "GLCompute").declare(
        "%one = OpTypeStruct %uint  %other = OpTypeStruct %uint  %null = OpConstantNull %other
        %p = OpTypePointer Private %one  %v = OpVariable %p Private",
    );
    let case = case.body("OpStore %v %null");
    case.refused("memory.store-type");
    let case = case.options(|options| options.relax_struct_store = true);
    case.valid();
    case.annotate("OpMemberDecorate %one 0 Offset 0  OpMemberDecorate %other 0 Offset 4").refused("memory.store-type");
}

#[test]
fn uniform_blocks_are_read_only_however_long_the_trail() {
    let copies: String = (0..40).map(|index| format!("%c{} = OpCopyObject %member %c{index} ", index + 1)).collect();
    let case = shader("vulkan1.0", "GLCompute")
        .annotate("OpMemberDecorate %block 0 Offset 0  OpDecorate %v DescriptorSet 0  OpDecorate %v Binding 0")
        .declare("%block = OpTypeStruct %uint  %p = OpTypePointer Uniform %block  %v = OpVariable %p Uniform")
        .declare("%member = OpTypePointer Uniform %uint")
        .body(&format!("%c0 = OpAccessChain %member %v %uint_0  {copies}  OpStore %c40 %uint_1"));
    case.annotate("OpDecorate %block BufferBlock").valid();
    case.annotate("OpDecorate %block Block").refused("memory.read-only");
}

#[test]
fn vulkan_stores_no_handles() {
    let with = |env| {
        let case = shader(env, "GLCompute").declare("%t = OpTypeSampler  %p = OpTypePointer Function %t");
        case.body("%v = OpVariable %p Function  %a = OpLoad %t %v  OpStore %v %a")
    };
    with("spv1.3").valid();
    with("vulkan1.1").refused("memory.store-handle");
    with("vulkan1.1").options(|options| options.before_hlsl_legalization = true).valid();
}

#[test]
fn availability_and_visibility_suit_the_access() {
    let case = with_variables("spv1.5").capability("VulkanMemoryModel").memory_model("Logical Vulkan");
    let case = case.interface("%mine %ours");
    case.body("%a = OpLoad %uint %ours Aligned|MakePointerVisible|NonPrivatePointer 4 %uint_2").valid();
    case.body("OpStore %ours %uint_1 MakePointerVisible|NonPrivatePointer %uint_2").refused("memory.operand-direction");
    case.body("OpStore %ours %uint_1 MakePointerAvailable %uint_2").refused("memory.non-private");
    case.body("%a = OpLoad %uint %mine NonPrivatePointer").refused("memory.non-private");
    case.body("%a = OpLoad %uint %mine Aligned 3").refused("memory.alignment");
    let (write, read) =
        ("MakePointerAvailable|NonPrivatePointer %uint_2", "MakePointerVisible|NonPrivatePointer %uint_2");
    case.body(&format!("OpCopyMemory %ours %ours {write} {read}")).valid();
    case.body(&format!("OpCopyMemory %ours %ours {read} {write}")).refused("memory.operand-direction");
}

#[test]
fn physical_accesses_are_aligned_to_their_widest_scalar() {
    let case = shader("vulkan1.2", "GLCompute").capability("PhysicalStorageBufferAddresses");
    let case = case.memory_model("PhysicalStorageBuffer64 GLSL450");
    let case = case.declare("%p = OpTypePointer PhysicalStorageBuffer %vec4").body("%v = OpBitcast %p %uvec2_0");
    case.body("%a = OpLoad %vec4 %v Aligned 4").valid();
    case.body("%a = OpLoad %vec4 %v").refused("04708");
    case.body("OpStore %v %vec4_0 Aligned 2").refused("06314");
}

#[test]
fn copies_have_one_type_or_a_size() {
    let case = with_variables("spv1.3");
    case.body("OpCopyMemory %mine %ours").valid();
    case.body("OpCopyMemory %mine %real").refused("memory.copy-type");
    case.body("OpCopyMemory %mine %ours Volatile Volatile").refused("memory.copy-operands");
    let case = case.capability("Addresses").declare("%minus = OpConstant %int -4");
    case.body("OpCopyMemorySized %mine %real %uint_4").valid();
    for size in ["%uint_0", "%uint_2", "%minus", "%float_1"] {
        case.body(&format!("OpCopyMemorySized %mine %real {size}")).refused("memory.copy-size");
    }
    case.capability("Int16").body("OpCopyMemorySized %mine %real %uint_2").valid();
}

#[test]
fn predicated_accesses_move_numbers() {
    let case = kernel("spv1.0").capability("PredicatedIOINTEL").extension("SPV_INTEL_predicated_io");
    let case = case.declare("%p = OpTypePointer Function %uint").body("%v = OpVariable %p Function");
    case.body("%a = OpPredicatedLoadINTEL %uint %v %true %uint_0  OpPredicatedStoreINTEL %v %a %true").valid();
    case.body("%a = OpPredicatedLoadINTEL %uint %v %true %float_1").refused("memory.predicated");
    case.body("OpPredicatedStoreINTEL %v %uint_1 %uint_1").refused("memory.predicated");
    case.body("OpPredicatedStoreINTEL %v %uint_1 %true Volatile").refused("memory.predicated");
    case.body("OpPredicatedStoreINTEL %v %float_1 %true").refused("memory.store-type");
}
