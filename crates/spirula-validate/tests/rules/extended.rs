use crate::support::{Case, kernel, shader};

const RESULT: &str = "extended.result-type";
const OPERAND: &str = "extended.operand-type";
const KIND: &str = "extended.operand-kind";

/// Adds a call that is given as its result type, its name and its operands.
fn call(case: &Case, text: &str) -> Case {
    let (ty, rest) = text.split_once(' ').unwrap();
    case.body(&format!("%result = OpExtInst {ty} %set {rest}"))
}

/// Each row is a valid call, the same with one thing wrong, and the code for that.
fn check(case: &Case, rows: &[(&str, &str, &str)]) {
    for (good, bad, code) in rows {
        call(case, good).valid();
        call(case, bad).refused(code);
    }
}

fn glsl(model: &str) -> Case {
    shader("spv1.3", model).import("%set", "GLSL.std.450").capability("Float64").declare(
        "%double = OpTypeFloat 64  %double_1 = OpConstant %double 1
        %mat2 = OpTypeMatrix %vec2 2  %mat2_0 = OpConstantNull %mat2
        %mat3x2 = OpTypeMatrix %vec2 3  %mat3x2_0 = OpConstantNull %mat3x2
        %floats = OpTypeStruct %float %float  %mixed = OpTypeStruct %float %int
        %to_float = OpTypePointer Private %float  %a_float = OpVariable %to_float Private
        %to_int = OpTypePointer Private %int  %an_int = OpVariable %to_int Private",
    )
}

#[test]
fn glsl_functions_take_their_types() {
    let rows = [
        ("%double Sqrt %double_1", "%double Sin %double_1", RESULT),
        ("%vec2 FMin %vec2_0 %vec2_0", "%vec2 FMin %vec2_0 %float_1", OPERAND),
        ("%uint SMax %int_1 %uint_1", "%uint SMax %int_1 %uvec2_0", OPERAND),
        ("%float Determinant %mat2_0", "%float Determinant %mat3x2_0", OPERAND),
        ("%mat2 MatrixInverse %mat2_0", "%mat3x2 MatrixInverse %mat3x2_0", RESULT),
        ("%float Modf %float_1 %a_float", "%float Modf %float_1 %an_int", OPERAND),
        ("%float Frexp %float_1 %an_int", "%float Frexp %float_1 %a_float", OPERAND),
        ("%floats ModfStruct %float_1", "%mixed ModfStruct %float_1", RESULT),
        ("%mixed FrexpStruct %float_1", "%mixed FrexpStruct %double_1", OPERAND),
        ("%vec2 Ldexp %vec2_0 %ivec2_0", "%vec2 Ldexp %vec2_0 %int_1", OPERAND),
        ("%uint PackUnorm4x8 %vec4_0", "%uint PackHalf2x16 %vec4_0", OPERAND),
        ("%uvec2 UnpackDouble2x32 %double_1", "%vec2 UnpackDouble2x32 %double_1", RESULT),
        ("%float Distance %vec3_0 %vec3_0", "%float Distance %vec3_0 %vec2_0", OPERAND),
        ("%float Length %vec3_0", "%double Length %vec3_0", OPERAND),
        ("%vec3 Cross %vec3_0 %vec3_0", "%vec4 Cross %vec4_0 %vec4_0", RESULT),
        ("%vec2 Refract %vec2_0 %vec2_0 %double_1", "%vec2 Refract %vec2_0 %vec2_0 %vec2_0", OPERAND),
        ("%int SClamp %int_1 %int_1 %int_1", "%int IMix %int_1 %int_1 %int_1", "extended.reserved"),
    ];
    check(&glsl("GLCompute"), &rows);
}

#[test]
fn only_ieee_floats_have_functions() {
    let case = glsl("GLCompute").capability("BFloat16TypeKHR").extension("SPV_KHR_bfloat16");
    let case = case.declare("%brain = OpTypeFloat 16 BFloat16KHR  %brain_0 = OpConstantNull %brain");
    check(&case, &[("%float FAbs %float_1", "%brain FAbs %brain_0", "float-encoding.use")]);
}

#[test]
fn interpolation_reads_an_input_of_a_fragment_shader() {
    let with_input = |model| {
        glsl(model).interface("%in").declare("%to_in = OpTypePointer Input %float  %in = OpVariable %to_in Input")
    };
    let (case, centroid) =
        (with_input("Fragment").capability("InterpolationFunction"), "%float InterpolateAtCentroid %in");
    let rows = [
        (centroid, "%float InterpolateAtCentroid %a_float", OPERAND),
        ("%float InterpolateAtSample %in %int_1", "%float InterpolateAtSample %in %float_1", OPERAND),
        ("%float InterpolateAtOffset %in %vec2_0", "%float InterpolateAtOffset %in %vec3_0", OPERAND),
    ];
    check(&case, &rows);
    call(&with_input("Fragment"), centroid).refused("extended.capability");
    call(&with_input("Vertex").capability("InterpolationFunction"), centroid).refused("extended.execution-model");
    let loaded = call(&case.body("%value = OpLoad %float %in"), "%float InterpolateAtCentroid %value");
    loaded.refused(OPERAND);
    loaded.options(|options| options.before_hlsl_legalization = true).valid();
}

fn opencl() -> Case {
    kernel("spv1.2").import("%set", "OpenCL.std").capability("Int8 Int64 Float16").declare(
        "%char = OpTypeInt 8 0  %half = OpTypeFloat 16  %long = OpTypeInt 64 0  %long_1 = OpConstant %long 1
        %to_float = OpTypePointer CrossWorkgroup %float  %floats = OpUndef %to_float
        %to_uint = OpTypePointer CrossWorkgroup %uint  %uints = OpUndef %to_uint
        %to_half = OpTypePointer UniformConstant %half  %halves = OpUndef %to_half
        %to_char = OpTypePointer UniformConstant %char  %text = OpUndef %to_char",
    )
}

#[test]
fn opencl_functions_take_their_types() {
    let rows = [
        ("%vec2 hypot %vec2_0 %vec2_0", "%vec2 hypot %vec2_0 %float_1", OPERAND),
        ("%long popcount %long_1", "%float popcount %float_1", RESULT),
        ("%uint u_mul24 %uint_1 %uint_1", "%long u_mul24 %long_1 %long_1", RESULT),
        ("%float fract %float_1 %floats", "%float fract %float_1 %uints", OPERAND),
        ("%float remquo %float_1 %float_1 %uints", "%float remquo %float_1 %float_1 %floats", OPERAND),
        ("%uvec2 ilogb %vec2_0", "%uvec2 ilogb %vec3_0", OPERAND),
        ("%float pown %float_1 %uint_1", "%float pown %float_1 %long_1", OPERAND),
        ("%float nan %uint_1", "%float nan %long_1", OPERAND),
        ("%long u_upsample %uint_1 %uint_1", "%uint u_upsample %uint_1 %uint_1", OPERAND),
        ("%vec4 cross %vec4_0 %vec4_0", "%vec2 cross %vec2_0 %vec2_0", RESULT),
        ("%float distance %vec2_0 %vec2_0", "%float distance %vec2_0 %vec3_0", OPERAND),
        ("%float select %float_1 %float_1 %uint_1", "%float select %float_1 %float_1 %long_1", OPERAND),
        ("%vec2 shuffle %vec4_0 %uvec2_0", "%vec2 shuffle %vec3_0 %uvec2_0", OPERAND),
        ("%vec2 shuffle2 %vec4_0 %vec4_0 %uvec2_0", "%vec2 shuffle2 %vec4_0 %vec2_0 %uvec2_0", OPERAND),
    ];
    check(&opencl(), &rows);
}

#[test]
fn opencl_memory_functions_take_an_offset_and_a_pointer() {
    const CLASS: &str = "extended.storage-class";
    let rows = [
        ("%vec2 vloadn %uint_1 %floats 2", "%vec2 vloadn %uint_1 %floats 3", RESULT),
        ("%uvec2 vloadn %uint_1 %uints 2", "%uvec2 vloadn %long_1 %uints 2", OPERAND),
        ("%void vstoren %vec2_0 %uint_1 %floats", "%void vstoren %vec2_0 %uint_1 %uints", OPERAND),
        ("%float vload_half %uint_1 %halves", "%void vstore_half %float_1 %uint_1 %halves", CLASS),
        ("%void prefetch %floats %uint_1", "%void prefetch %halves %uint_1", CLASS),
        ("%uint printf %text %float_1", "%uint printf %halves", OPERAND),
    ];
    check(&opencl(), &rows);
    call(&opencl().memory_model("Logical OpenCL"), rows[0].0).refused("extended.addressing-model");
}

fn non_semantic(model: &str, set: &str) -> Case {
    shader("spv1.6", model).import("%set", set).annotate("%name = OpString \"main\"  %other = OpString \"other\"")
}

#[test]
fn printf_takes_a_string() {
    let rows = [
        ("%void DebugPrintf %name %uint_1", "%void DebugPrintf %uint_1", KIND),
        ("%void DebugPrintf %name", "%uint DebugPrintf %name", RESULT),
    ];
    check(&non_semantic("GLCompute", "NonSemantic.DebugPrintf"), &rows);
}

#[test]
fn forward_references_are_for_non_semantic_sets_that_have_one() {
    const RULE: &str = "extended.forward-references";
    let extension = "SPV_KHR_relaxed_extended_instruction";
    let notes = non_semantic("GLCompute", "NonSemantic.Notes").extension(extension);
    let note =
        |id| notes.declare(&format!("%a = OpExtInstWithForwardRefsKHR %void %set 1 {id}  %b = OpExtInst %void %set 1"));
    note("%b").valid();
    note("%uint_1").refused(RULE);
    glsl("GLCompute")
        .extension(extension)
        .body("%a = OpExtInstWithForwardRefsKHR %float %set FAbs %float_1")
        .refused(RULE);
}

#[test]
fn reflection_describes_compute_entry_points() {
    let reflect = |model, version: u32, text: &str| {
        non_semantic(model, &format!("NonSemantic.ClspvReflection.{version}")).function(&format!(
            "%kernel = OpExtInst %void %set Kernel %main %name  %more = OpExtInst %void %set {text}"
        ))
    };
    let argument = "ArgumentUniform %kernel %uint_0 %uint_0 %uint_1";
    reflect("GLCompute", 1, argument).valid();
    reflect("Vertex", 1, argument).refused("extended.kernel");
    reflect("GLCompute", 1, "Kernel %main %other").refused("extended.kernel");
    reflect("GLCompute", 99, argument).refused("extension.import-version");
    reflect("GLCompute", 1, "ArgumentUniform %kernel %uint_0 %int_0 %uint_1").refused(KIND);
    reflect("GLCompute", 1, "ArgumentUniform %kernel %uint_0 %uint_0 %uint_1 %kernel").refused(KIND);
    reflect("GLCompute", 5, "PrintfInfo %uint_0 %other %uint_4 %uint_4").valid();
    reflect("GLCompute", 5, "PrintfInfo %uint_0 %other %uint_4 %other").refused(KIND);
    reflect("GLCompute", 4, "PrintfInfo %uint_0 %other").refused("extended.version");
}

#[test]
fn graph_debug_info_names_parts_of_a_graph() {
    let case = non_semantic("GLCompute", "NonSemantic.Graph.DebugInfo.1").memory_model("Logical Vulkan");
    let case = case
        .capability("GraphARM TensorsARM VulkanMemoryModel")
        .extension("SPV_ARM_graph")
        .extension("SPV_ARM_tensors");
    let case = case.declare(
        "%tensor = OpTypeTensorARM %float %uint_2  %graph_type = OpTypeGraphARM 1 %tensor %tensor
        %to_tensor = OpTypePointer UniformConstant %tensor
        %from = OpVariable %to_tensor UniformConstant  %to = OpVariable %to_tensor UniformConstant",
    );
    let within = |text: &str| {
        case.function(&format!(
            "OpGraphEntryPointARM %graph \"graph\" %from %to
            %graph = OpGraphARM %graph_type  %in = OpGraphInputARM %tensor %uint_0
            %about = OpExtInst %void %set DebugGraph %graph %name  %more = OpExtInst %void %set {text}
            OpGraphSetOutputARM %in %uint_0  OpGraphEndARM"
        ))
    };
    within("DebugOperation %about %name %in").valid();
    within("DebugOperation %about %name").refused("extended.operand-count");
    within("DebugOperation %about %name %uint_1").refused(KIND);
    within("DebugGraph %in %name").refused(KIND);
    within("DebugTensor %in %name").valid();
    within("DebugTensor %in %name %uint_0").refused(OPERAND);
}
