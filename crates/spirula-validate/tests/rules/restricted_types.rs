use crate::support::shader;

#[test]
fn storage_capabilities_allow_only_changes_of_width() {
    let case = shader("spv1.3", "GLCompute").capability("StorageBuffer16BitAccess");
    let case = case.declare("%half = OpTypeFloat 16").body("%h = OpFConvert %half %float_1");
    case.body("%a = OpCopyObject %half %h  %b = OpFConvert %float %a").valid();
    for text in [
        case.body("%a = OpFAdd %half %h %h"),
        case.body("%a = OpConvertSToF %half %int_1"),
        case.declare("%a = OpConstant %half 1"),
    ] {
        text.refused("small-type.use");
        text.capability("Float16").valid();
    }
}

#[test]
fn other_encodings_are_converted_but_not_computed_with() {
    let case = shader("spv1.6", "GLCompute").capability("BFloat16TypeKHR").extension("SPV_KHR_bfloat16");
    let case = case.declare("%brain = OpTypeFloat 16 BFloat16KHR").body("%h = OpFConvert %brain %float_1");
    case.body("%a = OpConvertFToS %int %h").valid();
    case.import("%glsl", "GLSL.std.450").body("%a = OpExtInst %brain %glsl FAbs %h").refused("float-encoding.use");
    case.body("%a = OpFMul %brain %h %h").refused("float-encoding.use");
    case.body("%a = OpFOrdLessThan %bool %h %h").refused("float-encoding.use");
}
