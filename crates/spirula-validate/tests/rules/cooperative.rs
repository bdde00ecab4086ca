use crate::support::{Case, shader};

/// A matrix `%m`, and the pointers `%array` and `%scalar` into workgroup memory.
fn matrices() -> Case {
    shader("vulkan1.3", "GLCompute")
        .capability("VulkanMemoryModel CooperativeMatrixKHR")
        .extension("SPV_KHR_cooperative_matrix")
        .memory_model("Logical Vulkan")
        .interface("%array %scalar %private")
        .declare(
            "%matrix = OpTypeCooperativeMatrixKHR %float %uint_3 %uint_4 %uint_4 %uint_2  %m = OpUndef %matrix
            %floats = OpTypeArray %float %uint_4  %to_floats = OpTypePointer Workgroup %floats
            %to_float = OpTypePointer Workgroup %float  %to_private = OpTypePointer Private %float
            %array = OpVariable %to_floats Workgroup  %scalar = OpVariable %to_float Workgroup
            %private = OpVariable %to_private Private  %any = OpUndef %uint",
        )
}

/// Adds the function `%f`.
fn callback(case: &Case, result: &str, parameters: &[&str]) -> Case {
    let declared = parameters.iter().enumerate().map(|(index, ty)| format!("%p{index} = OpFunctionParameter {ty} "));
    case.declare(&format!("%f_type = OpTypeFunction {result} {}", parameters.join(" "))).function(&format!(
        "%f = OpFunction {result} None %f_type {} %l = OpLabel  OpUnreachable  OpFunctionEnd",
        declared.collect::<String>()
    ))
}

#[test]
fn matrices_are_loaded_from_shared_numbers() {
    let load = |operands: &str| matrices().body(&format!("%a = OpCooperativeMatrixLoadKHR {operands}"));
    load("%matrix %scalar %uint_0 %any").body("OpCooperativeMatrixStoreKHR %scalar %a %uint_1 %any").valid();
    load("%vec4 %scalar %uint_0 %any").refused("cooperative.type");
    load("%matrix %array %uint_0 %any").refused("cooperative.pointer");
    load("%matrix %private %uint_0 %any").refused("08973");
    load("%matrix %scalar %any %any").refused("cooperative.constant");
    load("%matrix %scalar %uint_0 %float_1").refused("cooperative.operand-type");
    load("%matrix %scalar %uint_0").refused("cooperative.stride");
    load("%matrix %scalar %uint_0 %any MakePointerAvailable|NonPrivatePointer %uint_2")
        .refused("memory.operand-direction");
}

#[test]
fn blocked_layouts_hold_whole_blocks() {
    let case = matrices().declare("%blocked = OpConstant %uint 4202");
    let store = |case: &Case, stride| case.body(&format!("OpCooperativeMatrixStoreKHR %scalar %m %blocked {stride}"));
    store(&case, "%uint_1").refused("cooperative.blocked-layout");
    let case = case.capability("CooperativeMatrixLayoutsARM").extension("SPV_ARM_cooperative_matrix_layouts");
    store(&case, "%uint_1").valid();
    store(&case, "%uint_2").refused("cooperative.blocked-layout");
    store(&case, "%uint_3").refused("cooperative.stride");
}

#[test]
fn the_older_matrices_take_a_constant_flag() {
    let case = matrices().capability("CooperativeMatrixNV").extension("SPV_NV_cooperative_matrix");
    let case = case.declare("%old = OpTypeCooperativeMatrixNV %float %uint_3 %uint_4 %uint_4");
    case.body("%a = OpCooperativeMatrixLoadNV %old %scalar %any %true  %b = OpCooperativeMatrixLengthNV %uint %old")
        .valid();
    case.body("%a = OpCooperativeMatrixLoadNV %old %scalar %any %uint_1").refused("cooperative.operand-type");
    case.body("%a = OpCooperativeMatrixLengthKHR %uint %old").refused("cooperative.type");
}

#[test]
fn reductions_and_maps_call_functions_of_the_component() {
    let case = matrices().capability("CooperativeMatrixReductionsNV CooperativeMatrixPerElementOperationsNV");
    let case = case.extension("SPV_NV_cooperative_matrix2");
    let reduce = |mask: &str| case.body(&format!("%a = OpCooperativeMatrixReduceNV %matrix %m {mask} %f"));
    callback(&reduce("Row"), "%float", &["%float", "%float"]).valid();
    callback(&reduce("2x2"), "%float", &["%float", "%float"]).refused("cooperative.reduce");
    callback(&reduce("Row"), "%float", &["%float", "%uint"]).refused("cooperative.callback");
    let map = case.body("%a = OpCooperativeMatrixPerElementOpNV %matrix %m %f %m %int_1");
    callback(&map, "%float", &["%uint", "%uint", "%float", "%float", "%int"]).valid();
    callback(&map, "%float", &["%uint", "%uint", "%float", "%float", "%uint"]).refused("cooperative.callback");
    callback(&map, "%float", &["%uint", "%uint", "%float"]).refused("cooperative.callback");
}

#[test]
fn tensor_loads_decode_blocks() {
    let case = matrices()
        .capability("TensorAddressingNV CooperativeMatrixTensorAddressingNV CooperativeMatrixBlockLoadsNV")
        .capability("PhysicalStorageBufferAddresses")
        .extension("SPV_NV_tensor_addressing")
        .extension("SPV_NV_cooperative_matrix2")
        .declare("%layout = OpTypeTensorLayoutNV %uint_2 %uint_0  %block = OpTypePointer PhysicalStorageBuffer %uint")
        .declare("%two = OpTypeArray %uint %uint_2  %three = OpTypeArray %uint %uint_3")
        .body("%t = OpCreateTensorLayoutNV %layout");
    let load = case.body("%a = OpCooperativeMatrixLoadTensorNV %matrix %array %m %t Aligned 4 DecodeFunc %f");
    callback(&load, "%float", &["%block", "%two", "%two"]).valid();
    callback(&load, "%uint", &["%block", "%two", "%two"]).refused("cooperative.callback");
    callback(&load, "%float", &["%block", "%two", "%three"]).refused("cooperative.callback");
    case.body("OpCooperativeMatrixStoreTensorNV %array %m %t None None").valid();
    case.body("OpCooperativeMatrixStoreTensorNV %array %m %t None TensorView %t").refused("cooperative.type");
}

#[test]
fn vectors_match_the_matrix_that_multiplies_them() {
    let case = matrices().capability("CooperativeVectorNV CooperativeVectorTrainingNV");
    let case =
        case.extension("SPV_NV_cooperative_vector").declare("%vector = OpTypeCooperativeVectorNV %float %uint_4");
    let case = case.body("%v = OpCooperativeVectorLoadNV %vector %array %any");
    let product = |sizes: &str| {
        let operands = format!("%vector %v %uint_1 %array %any %uint_1 {sizes} %uint_0 %true");
        case.body(&format!("%a = OpCooperativeVectorMatrixMulNV {operands}"))
    };
    product("%uint_4 %uint_4").body("OpCooperativeVectorStoreNV %array %any %a").valid();
    product("%uint_3 %uint_4").refused("cooperative.size");
    product("%uint_4 %uint_3").refused("cooperative.size");
    case.body("OpCooperativeVectorOuterProductAccumulateNV %array %any %v %v %uint_0 %uint_1").valid();
    case.body("OpCooperativeVectorReduceSumAccumulateNV %scalar %any %v").refused("cooperative.pointer");
    case.body("OpCooperativeVectorReduceSumAccumulateNV %array %any %vec4_0").refused("cooperative.type");
}
