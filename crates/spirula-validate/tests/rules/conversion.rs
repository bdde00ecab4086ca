use crate::arithmetic::cooperative;
use crate::support::{kernel, shader};

const OPERAND: &str = "conversion.operand-type";
const RESULT: &str = "conversion.result-type";

#[test]
fn a_conversion_changes_the_components_but_not_their_number() {
    let case = shader("spv1.3", "GLCompute").capability("Int64").declare("%long = OpTypeInt 64 1");
    case.body("%a = OpConvertFToS %ivec2 %vec2_0  %b = OpSConvert %long %int_1  %c = OpBitcast %long %a").valid();
    case.body("%a = OpConvertFToU %int %float_1").refused(RESULT);
    case.body("%a = OpConvertSToF %vec3 %ivec2_0").refused(OPERAND);
    case.body("%a = OpSConvert %int %uint_1").refused(OPERAND);
    case.body("%a = OpFConvert %float %float_1").refused(OPERAND);
    case.body("%a = OpBitcast %long %float_1").refused(OPERAND);
    case.body("%a = OpBitcast %bool %int_1").refused(RESULT);
}

#[test]
fn addresses_have_64_bits_in_vulkan() {
    let case = shader("vulkan1.2", "GLCompute").capability("Int64 PhysicalStorageBufferAddresses");
    let case = case.memory_model("PhysicalStorageBuffer64 GLSL450").declare(
        "%ulong = OpTypeInt 64 0  %address = OpConstant %ulong 8
        %physical = OpTypePointer PhysicalStorageBuffer %int  %private = OpTypePointer Private %int",
    );
    case.body("%a = OpConvertUToPtr %physical %address  %b = OpBitcast %uvec2 %a  %c = OpConvertPtrToU %ulong %a")
        .valid();
    case.body("%a = OpConvertUToPtr %physical %uint_1").refused("conversion.address-width");
    case.body("%a = OpConvertUToPtr %private %address").refused("conversion.storage-class");
    case.body("%a = OpBitcast %physical %vec2_0").refused("conversion.pointer");
}

#[test]
fn a_generic_cast_keeps_the_pointee() {
    let case = kernel("spv1.2").capability("GenericPointer").declare(
        "%generic = OpTypePointer Generic %uint  %other = OpTypePointer Generic %float
        %global = OpTypePointer CrossWorkgroup %uint  %p = OpConstantNull %global",
    );
    let case = case.body("%a = OpPtrCastToGeneric %generic %p");
    case.body("%b = OpGenericCastToPtrExplicit %global %a CrossWorkgroup").valid();
    case.body("%b = OpGenericCastToPtrExplicit %global %a Workgroup").refused("conversion.storage-class");
    case.body("%b = OpPtrCastToGeneric %other %p").refused("conversion.pointer");
}

#[test]
fn only_an_extension_changes_the_use_of_a_matrix() {
    let plain = cooperative();
    plain.body("%x = OpConvertSToF %c %int_c_0").valid();
    plain.body("%x = OpConvertSToF %a %int_c_0").refused(OPERAND);
    let case = plain.capability("CooperativeMatrixConversionsNV").extension("SPV_NV_cooperative_matrix2");
    case.body("%x = OpConvertSToF %a %int_c_0  %y = OpCooperativeMatrixTransposeNV %b %c_0").valid();
    case.body("%x = OpCooperativeMatrixTransposeNV %a %c_0").refused("conversion.matrix-use");
    case.body("%x = OpCooperativeMatrixConvertUseEXT %c %c_0").refused("conversion.matrix-use");
}

#[test]
fn vulkan_only_widens_microscaled_floats() {
    let case = shader("vulkan1.3", "GLCompute").capability("Float4EXT").extension("SPV_EXT_ocp_microscaling_types");
    let case = case.declare("%tiny = OpTypeFloat 4 Float4E2M1EXT  %t = OpUndef %tiny");
    case.body("%a = OpFConvert %float %t").valid();
    case.body("%a = OpFConvert %tiny %float_1").refused("12466");
    case.body("%a = OpConvertFToS %int %t").refused("conversion.microscaled");
}
