use crate::support::{Case, shader};

/// Adds `%f`, which takes one parameter of this type.
fn with_callee(case: &Case, ty: &str) -> Case {
    case.declare(&format!("%f_type = OpTypeFunction %void {ty}")).function(&format!(
        "%f = OpFunction %void None %f_type  %p = OpFunctionParameter {ty}  %l = OpLabel OpReturn OpFunctionEnd"
    ))
}

#[test]
fn a_function_follows_its_type() {
    let case = shader("spv1.3", "GLCompute").declare("%g_type = OpTypeFunction %void %int");
    let with = |header| case.function(&format!("%g = OpFunction {header}  %l = OpLabel OpUnreachable OpFunctionEnd"));
    with("%void None %g_type  %p = OpFunctionParameter %int").valid();
    with("%int None %main_type").refused("function.type");
    with("%void None %int").refused("function.type");
    with("%void None %g_type  %p = OpFunctionParameter %uint").refused("function.parameter");
    with("%void None %main_type  %p = OpFunctionParameter %int").refused("function.parameter");
    case.body("%a = OpCopyObject %void %main").refused("function.as-value");
}

#[test]
fn a_call_follows_the_callee() {
    let case = with_callee(&shader("spv1.3", "GLCompute"), "%int");
    case.body("%a = OpFunctionCall %void %f %int_1").valid();
    case.body("%a = OpFunctionCall %void %int_1").refused("call.function");
    case.body("%a = OpFunctionCall %int %f %int_1").refused("call.result-type");
    case.body("%a = OpFunctionCall %void %f").refused("call.argument-count");
    case.body("%a = OpFunctionCall %void %f %uint_1").refused("call.argument-type");
}

#[test]
fn a_logical_pointer_argument_is_a_whole_variable() {
    let case = shader("spv1.3", "GLCompute").declare(
        "%whole = OpTypePointer Workgroup %ivec2  %part = OpTypePointer Workgroup %int  %v = OpVariable %whole Workgroup",
    );
    with_callee(&case, "%whole").body("%a = OpFunctionCall %void %f %v").valid();
    let case = with_callee(&case, "%part").body("%x = OpAccessChain %part %v %int_0  %a = OpFunctionCall %void %f %x");
    case.refused("call.pointer-argument");
    case.capability("VariablePointers").valid();
    case.options(|options| options.relax_logical_pointer = true).valid();
}

#[test]
fn before_legalization_an_argument_may_only_match_logically() {
    let case = shader("spv1.3", "GLCompute").declare(
        "%s = OpTypeStruct %int  %t = OpTypeStruct %int  %to_s = OpTypePointer Private %s
        %to_t = OpTypePointer Private %t  %v = OpVariable %to_s Private",
    );
    let case = with_callee(&case, "%to_t").body("%a = OpFunctionCall %void %f %v");
    case.refused("call.argument-type");
    let case = case.options(|options| options.before_hlsl_legalization = true);
    case.annotate("OpMemberDecorate %s 0 RelaxedPrecision").valid();
    case.annotate("OpMemberDecorate %t 0 RelaxedPrecision").refused("call.argument-type");
}

#[test]
fn vulkan_refuses_recursion_at_any_depth() {
    let chain = |env, last: &str| {
        let link = |n: u32, body: &str| {
            format!("%f{n} = OpFunction %void None %main_type %l{n} = OpLabel {body} OpReturn OpFunctionEnd ")
        };
        let links: String =
            (0..20_000).map(|n| link(n, &format!("%c{n} = OpFunctionCall %void %f{}", n + 1))).collect();
        let case = shader(env, "GLCompute").body("%a = OpFunctionCall %void %f0  %b = OpFunctionCall %void %f1");
        case.function(&links).function(&link(20_000, last))
    };
    chain("vulkan1.1", "").valid();
    chain("vulkan1.1", "%back = OpFunctionCall %void %f7").refused("call.recursion");
    chain("spv1.3", "%back = OpFunctionCall %void %f7").valid();
}
