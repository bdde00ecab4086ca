use spirula_binary::Binary;
use spirula_text::assemble;
use spirula_validate::{Options, validate};

use crate::support::{kernel, shader};

const RESULT: &str = "constant.result-type";

#[test]
fn only_a_specialized_composite_holds_specialized_parts() {
    let case = shader("spv1.3", "GLCompute").declare("%open = OpSpecConstant %int 1  %any = OpUndef %int");
    case.declare("%a = OpSpecConstantComposite %ivec2 %open %any  %b = OpConstantComposite %ivec2 %int_1 %any").valid();
    case.declare("%a = OpConstantComposite %ivec2 %open %int_1").refused("constant.constituent");
    case.declare("%a = OpConstantComposite %vec3 %vec2_0 %float_1").refused("composite.constituent-count");
    case.declare("%a = OpConstantTrue %int").refused(RESULT);
}

#[test]
fn a_null_needs_a_null_for_each_part() {
    let case = shader("spv1.3", "GLCompute").declare("%sampler = OpTypeSampler");
    case.declare("%s = OpTypeStruct %int %vec2  %a = OpConstantNull %s").valid();
    case.declare("%array = OpTypeArray %sampler %uint_2  %a = OpConstantNull %array").refused(RESULT);
}

#[test]
fn an_operation_follows_the_rules_of_its_instruction() {
    let case = shader("spv1.3", "GLCompute");
    case.declare(
        "%a = OpSpecConstantOp %int IAdd %int_1 %uint_1  %b = OpSpecConstantOp %int CompositeExtract %ivec2_0 1",
    )
    .valid();
    case.declare("%a = OpSpecConstantOp %int IAdd %int_1 %float_1").refused("arithmetic.operand-type");
    case.declare("%a = OpSpecConstantOp %int CompositeExtract %ivec2_0 2").refused("composite.index");
    for operation in ["FAdd %float_1 %float_1", "ConvertUToF %uint_1"] {
        let text = format!("%a = OpSpecConstantOp %float {operation}");
        case.declare(&text).refused("constant.operation");
        kernel("spv1.3").declare(&text).valid();
    }
}

#[test]
fn only_some_operations_can_be_specialized() {
    let text = "OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450
        %int = OpTypeInt 32 1  %one = OpConstant %int 1  %a = OpSpecConstantOp %int Not %one";
    let mut words = assemble(text, &Default::default()).unwrap();
    let operation = words.len() - 2;
    words[operation] = spirula_grammar::Code::BitReverse.0.into();
    let faults = validate(&Binary::from_words(&words).unwrap(), &Options::default());
    assert_eq!(faults[0].code(), "constant.operation");
}

#[test]
fn data_fills_whole_words() {
    let case = shader("spv1.6", "GLCompute").capability("ConstantDataKHR Int16").extension("SPV_KHR_constant_data");
    let case = case.declare("%short = OpTypeInt 16 0  %array = OpTypeArray %short %uint_3");
    case.declare("%a = OpConstantDataKHR %array 1 2").valid();
    case.declare("%a = OpConstantDataKHR %array 1 2 3").refused("constant.data-size");
    case.declare("%a = OpConstantDataKHR %uint 1").refused(RESULT);
}

#[test]
fn only_descriptors_have_a_constant_size() {
    let case = shader("spv1.6", "GLCompute").capability("DescriptorHeapEXT").extension("SPV_EXT_descriptor_heap");
    let case = case.extension("SPV_KHR_untyped_pointers").declare("%sampler = OpTypeSampler");
    case.declare("%a = OpConstantSizeOfEXT %uint %sampler").valid();
    case.declare("%a = OpConstantSizeOfEXT %uint %vec2").refused("constant.descriptor");
}

#[test]
fn a_function_pointer_points_to_the_functions_type() {
    let case = kernel("spv1.3").capability("FunctionPointersINTEL").extension("SPV_INTEL_function_pointers");
    let case = case.declare("%pointer = OpTypePointer CodeSectionINTEL %main_type");
    case.declare("%a = OpConstantFunctionPointerINTEL %pointer %main").valid();
    case.declare("%a = OpConstantFunctionPointerINTEL %pointer %uint_1").refused("constant.function");
    case.declare("%a = OpConstantFunctionPointerINTEL %uint %main").refused(RESULT);
}
