use spirula_validate::Options;

use crate::support::{bare, faults_of, kernel, shader};

#[test]
fn a_module_has_an_entry_point_or_linkage() {
    let faults =
        |text| faults_of(&format!("OpCapability Shader {text} OpMemoryModel Logical GLSL450"), &Options::default());
    assert_eq!(faults("OpCapability Linkage"), []);
    assert_eq!(faults("")[0].code(), "entry-point.missing");
}

#[test]
fn an_entry_point_is_a_void_function_that_nothing_calls() {
    let case = shader("spv1.3", "Vertex").interface(r#"OpEntryPoint Vertex %f "f""#);
    let plain = case.function("%f = OpFunction %void None %main_type  %l = OpLabel  OpReturn  OpFunctionEnd");
    plain.valid();
    plain.body("%call = OpFunctionCall %void %f").refused("entry-point.called");
    case.declare("%f = OpConstant %uint 9").refused("entry-point.function");
    let returning = "%f = OpFunction %uint None %t  %l = OpLabel  OpReturnValue %uint_1  OpFunctionEnd";
    case.declare("%t = OpTypeFunction %uint").function(returning).refused("entry-point.signature");
}

#[test]
fn only_a_kernel_has_parameters() {
    let function =
        "%f = OpFunction %void None %t  %p = OpFunctionParameter %uint  %l = OpLabel  OpReturn  OpFunctionEnd";
    let ty = "%t = OpTypeFunction %void %uint";
    kernel("spv1.2").interface(r#"OpEntryPoint Kernel %f "f""#).declare(ty).function(function).valid();
    let vertex = shader("vulkan1.1", "Vertex").interface(r#"OpEntryPoint Vertex %f "f""#);
    vertex.declare(ty).function(function).refused("04633");
}

#[test]
fn names_differ_within_a_model() {
    let case = shader("spv1.3", "Vertex");
    case.interface(r#"OpEntryPoint GLCompute %main "main""#).valid();
    case.interface(r#"OpEntryPoint Vertex %main "main""#).refused("entry-point.name");
}

#[test]
fn a_module_does_not_mix_the_mesh_extensions() {
    let case = |env| {
        let case = shader(env, "TaskEXT").capability("MeshShadingEXT MeshShadingNV").mode("LocalSize 1 1 1");
        case.extension("SPV_EXT_mesh_shader")
            .extension("SPV_NV_mesh_shader")
            .interface(r#"OpEntryPoint TaskNV %main "nv""#)
    };
    case("spv1.6").refused("entry-point.mesh-kinds");
    case("vulkan1.3").refused("entry-point.mesh-kinds");
}

#[test]
fn the_memory_model_suits_the_capabilities_and_the_environment() {
    let case = shader("vulkan1.2", "Vertex").capability("VulkanMemoryModel");
    case.memory_model("Logical Vulkan").valid();
    case.refused("memory-model.capability");
    kernel("opencl2.0").valid();
    kernel("opencl2.0").memory_model("Logical OpenCL").refused("memory-model.environment");
    bare("vulkan1.2", "Vertex").capability("Shader Addresses").memory_model("Physical32 GLSL450").refused("04635");
}

#[test]
fn tiles_are_shaded_by_two_stages() {
    let case = |model| shader("vulkan1.4", model).capability("TileShadingQCOM").extension("SPV_QCOM_tile_shading");
    case("Fragment").valid();
    case("Vertex").refused("entry-point.tile-shading");
}
