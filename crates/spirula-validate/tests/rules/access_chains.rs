use crate::support::{Case, shader};

/// A storage buffer `%v`, of a vector and a runtime array.
fn buffer(env: &str) -> Case {
    shader(env, "GLCompute")
        .annotate(
            "OpDecorate %block Block  OpMemberDecorate %block 0 Offset 0  OpMemberDecorate %block 1 Offset 8
            OpDecorate %array ArrayStride 4  OpDecorate %v DescriptorSet 0  OpDecorate %v Binding 0",
        )
        .declare(
            "%array = OpTypeRuntimeArray %uint  %block = OpTypeStruct %uvec2 %array  %minus = OpConstant %int -1
            %to_block = OpTypePointer StorageBuffer %block  %p = OpTypePointer StorageBuffer %uint
            %v = OpVariable %to_block StorageBuffer",
        )
}

#[test]
fn indices_lead_to_the_pointee() {
    let case = buffer("spv1.3").declare("%private = OpTypePointer Private %uint  %any = OpUndef %uint");
    let chain = |operands: &str| case.body(&format!("%a = OpAccessChain {operands}"));
    chain("%p %v %uint_1 %any").valid();
    chain("%p %v %uint_0").refused("chain.result-type");
    chain("%private %v %uint_0 %uint_0").refused("chain.result-type");
    chain("%p %uint_0").refused("chain.base");
    for indices in ["%any %uint_0", "%uint_2", "%uint_1 %float_1", "%uint_1 %minus"] {
        chain(&format!("%p %v {indices}")).refused("chain.index");
    }
    chain("%p %v %uint_0 %uint_0 %uint_0").refused("chain.too-deep");
    chain("%p %v %uint_0 %uint_0").options(|it| it.limits.access_chain_indexes = 1).refused("limit.chain-indices");
}

#[test]
fn stepping_needs_a_stride_and_variable_pointers() {
    let first = "%first = OpAccessChain %p %v %uint_1 %uint_0";
    let step = |env| buffer(env).body(first).body("%a = OpPtrAccessChain %p %first %uint_1");
    let (stride, capability) = ("OpDecorate %p ArrayStride 4", "VariablePointersStorageBuffer");
    step("vulkan1.1").annotate(stride).capability(capability).valid();
    step("vulkan1.1").capability(capability).refused("chain.stride");
    step("spv1.3").annotate(stride).capability("Addresses").refused("chain.capability");
    let physical = step("vulkan1.1").capability("PhysicalStorageBufferAddresses").annotate(stride);
    let physical = physical.extension("SPV_KHR_physical_storage_buffer");
    physical.memory_model("PhysicalStorageBuffer64 GLSL450").refused("chain.storage-class");
    let blocks = buffer("spv1.3").capability(capability).annotate("OpDecorate %to_block ArrayStride 16");
    blocks.body("%a = OpPtrAccessChain %to_block %v %uint_0").valid();
    blocks.body("%a = OpPtrAccessChain %to_block %v %uint_1").refused("chain.element");
}

#[test]
fn untyped_chains_keep_arrays_of_blocks_apart() {
    let case = buffer("spv1.3").capability("UntypedPointersKHR").extension("SPV_KHR_untyped_pointers");
    let case = case.declare("%u = OpTypeUntypedPointerKHR StorageBuffer  %blocks = OpTypeArray %block %uint_2");
    case.body("%a = OpUntypedAccessChainKHR %u %array %v %uint_3  %b = OpUntypedArrayLengthKHR %uint %block %a 1")
        .valid();
    case.body("%a = OpUntypedAccessChainKHR %u %blocks %v %uint_0").refused("chain.base-type");
    case.body("%a = OpUntypedAccessChainKHR %u %p %v").refused("chain.base-type");
    case.body("%a = OpUntypedAccessChainKHR %p %array %v %uint_0").refused("chain.result-type");
}

#[test]
fn raw_chains_have_a_constant_stride_and_one_robustness() {
    let case = buffer("spv1.3").capability("RawAccessChainsNV").extension("SPV_NV_raw_access_chains");
    let case = case.declare("%any = OpUndef %uint");
    let chain = |operands: &str| case.body(&format!("%a = OpRawAccessChainNV {operands}"));
    chain("%p %v %uint_4 %any %any RobustnessPerElementNV").valid();
    chain("%to_block %v %uint_4 %any %any").refused("chain.result-type");
    chain("%p %v %any %any %any").refused("chain.stride");
    chain("%p %v %uint_4 %float_1 %any").refused("chain.index");
    chain("%p %v %uint_0 %any %any RobustnessPerElementNV").refused("chain.robustness");
    chain("%p %v %uint_4 %any %any RobustnessPerElementNV|RobustnessPerComponentNV").refused("chain.robustness");
}

#[test]
fn only_a_last_runtime_array_has_a_length() {
    let case = buffer("spv1.3");
    case.body("%a = OpArrayLength %uint %v 1").valid();
    case.body("%a = OpArrayLength %int %v 1").refused("pointer.result-type");
    case.body("%a = OpArrayLength %uint %v 0").refused("pointer.array-length");
    case.body("%a = OpArrayLength %uint %uint_1 0").refused("pointer.array-length");
}
