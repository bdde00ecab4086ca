use crate::support::{Case, shader};

/// Two buffers, `%one` and `%other`, each of a float and a matrix.
fn buffers(capability: &str) -> Case {
    shader("spv1.4", "GLCompute").capability(capability).interface("%one %other").declare(
        "%mat2 = OpTypeMatrix %vec2 2  %data = OpTypeStruct %float %mat2
        %to_data = OpTypePointer StorageBuffer %data  %p = OpTypePointer StorageBuffer %float
        %one = OpVariable %to_data StorageBuffer  %other = OpVariable %to_data StorageBuffer",
    )
}

const POINTERS: &str = "%x = OpAccessChain %p %one %uint_0  %y = OpAccessChain %p %other %uint_0
    %in_matrix = OpAccessChain %p %one %uint_1 %uint_0 %uint_0";

#[test]
fn only_some_instructions_give_and_take_them() {
    let case = buffers("Matrix").body(POINTERS);
    case.body("%a = OpCopyObject %p %x  %b = OpLoad %float %a").valid();
    case.declare("%null = OpConstantNull %p").refused("pointer.logical-result");
    case.body("%a = OpUndef %p  %b = OpLoad %float %a").refused("pointer.logical-source");
    let packed = case.declare("%pair = OpTypeStruct %p %p").body("%a = OpCompositeConstruct %pair %x %y");
    packed.refused("pointer.logical-operand");
    packed.options(|options| options.relax_logical_pointer = true).valid();
}

#[test]
fn choosing_between_buffers_needs_the_full_capability() {
    let select =
        |capability, operands| buffers(capability).body(POINTERS).body(&format!("%a = OpSelect %p %true {operands}"));
    select("VariablePointers", "%x %y").valid();
    select("VariablePointersStorageBuffer", "%x %x").valid();
    select("VariablePointersStorageBuffer", "%x %y").refused("pointer.variable-buffers");
}

#[test]
fn variable_pointers_stay_out_of_matrices() {
    let case = buffers("VariablePointers").declare("%cell = OpTypePointer Function %p  %pass = OpTypeFunction %p %p");
    let case = case.body("%slot = OpVariable %cell Function").body(POINTERS);
    let case = case.function("%f = OpFunction %p None %pass  %q = OpFunctionParameter %p  %l = OpLabel");
    let case = case.function("OpReturnValue %q  OpFunctionEnd");
    for way in ["%a = OpSelect %p %true %x @", "OpStore %slot @  %a = OpLoad %p %slot", "%a = OpFunctionCall %p %f @"] {
        case.body(&way.replace('@', "%y")).valid();
        case.body(&way.replace('@', "%in_matrix")).refused("pointer.variable-target");
    }
    case.body("%a = OpSelect %to_data %true %one %other").refused("pointer.variable-target");
}

#[test]
fn comparisons_take_variable_pointers_of_one_type() {
    let case = buffers("VariablePointersStorageBuffer").body(POINTERS);
    case.body("%a = OpPtrEqual %bool %x %y  %b = OpPtrDiff %int %x %x").valid();
    case.body("%a = OpPtrDiff %bool %x %y").refused("pointer.result-type");
    case.body("%a = OpPtrNotEqual %bool %x %one").refused("pointer.comparison-operand");
    buffers("Matrix").body("%a = OpPtrEqual %bool %one %other").refused("pointer.comparison-class");
}
