use spirula_binary::Binary;
use spirula_validate::{Options, validate};

use crate::support::{bare, faults_of, kernel, shader};

const LIBRARY: &str = "OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450";

fn codes(text: &str) -> Vec<&'static str> {
    faults_of(text, &Options::default()).iter().map(|fault| fault.code()).collect()
}

fn codes_after(change: impl FnOnce(&mut Vec<u32>)) -> Vec<&'static str> {
    let mut words = spirula_text::assemble(&format!("{LIBRARY} %void = OpTypeVoid"), &Default::default()).unwrap();
    change(&mut words);
    validate(&Binary::from_words(&words).unwrap(), &Options::default()).iter().map(|fault| fault.code()).collect()
}

#[test]
fn the_header_fits_the_environment_and_the_ids() {
    assert_eq!(codes_after(|_| ()), [""; 0]);
    assert_eq!(codes_after(|words| words[1] = 0x0001_0700), ["header.version"]);
    assert_eq!(codes_after(|words| words[1] |= 1), ["header.version"]);
    assert_eq!(codes_after(|words| words[3] = 1), ["id.bound"]);
    assert_eq!(codes_after(|words| words[3] = u32::MAX), ["limit.id-bound"]);
    assert_eq!(codes_after(|words| *words.last_mut().unwrap() = 0), ["id.zero"]);
}

#[test]
fn operands_decode_by_the_grammar() {
    let case = shader("spv1.3", "Vertex").capability("Int16").declare("%short = OpTypeInt 16 1");
    case.declare("%a = OpConstant %short -2").valid();
    case.declare("%a = OpConstant %short !0xfffe").refused("binary.literal-padding");
    case.declare("%a = OpConstant %uint !1 !2").refused("binary.operands");
    case.declare("%a = OpConstant %bool !1").refused("binary.constant-type");
    case.body("OpUnknown(9999, 1)").refused("binary.operands");
    case.body("%a = OpExtInst %float %float !1").refused("binary.extended-set");
    case.import("%glsl", "GLSL.std.450")
        .body("%a = OpExtInst %float %glsl !999")
        .refused("binary.extended-instruction");
}

#[test]
fn ids_are_defined_once_and_in_time() {
    let case = shader("spv1.3", "Vertex");
    case.body("%a = OpNot %uint %b").refused("id.undefined");
    case.body("%a = OpNot %uint %a").refused("id.forward");
    case.body("%uint_1 = OpNot %uint %uint_0").refused("id.redefined");
    case.body("%a = OpNot %uint_1 %uint_0").refused("id.not-a-type");
    case.body("%a = OpNot %uint %uint").refused("id.not-a-value");
    case.declare("%s = OpTypeStruct %s").refused("id.forward");
    let notes = case.extension("SPV_KHR_non_semantic_info").import("%notes", "NonSemantic.Notes");
    notes.body("%a = OpExtInst %uint %notes 1 %uint %entry").valid();
    notes.body("%a = OpExtInst %uint %notes 1  %b = OpNot %uint %a").refused("id.non-semantic");
}

#[test]
fn sections_and_functions_stand_in_order() {
    assert_eq!(codes("OpCapability Shader  OpCapability Linkage"), ["order.memory-model"]);
    assert_eq!(codes(&format!("{LIBRARY} OpCapability Int8")), ["order.section"]);
    assert_eq!(codes(&format!("{LIBRARY} OpMemoryModel Logical GLSL450")), ["order.memory-model"]);
    assert_eq!(codes(&format!("{LIBRARY} OpSourceContinued \"x\"")), ["order.section"]);
    let case = shader("spv1.3", "Vertex");
    case.body("%late = OpTypeSampler").refused("order.section");
    case.body("%next = OpLabel").refused("order.function");
    case.body("OpReturn").refused("order.function");
    case.declare("%a = OpNot %uint %uint_0").refused("order.function");
    case.function("%f = OpFunction %void None %main_type").refused("order.function");
    case.function("%f = OpFunction %void None %main_type  OpFunctionEnd").refused("order.section");
    case.body("OpGraphEndARM").refused("order.graph");
}

#[test]
fn the_grammar_says_what_a_module_must_declare() {
    let case = shader("spv1.0", "Fragment");
    let fine = case.body("%a = OpDPdxFine %float %float_1");
    fine.refused("availability.capability");
    fine.capability("DerivativeControl").valid();
    case.capability("DrawParameters").refused("availability.extension");
    case.capability("DrawParameters").extension("SPV_KHR_shader_draw_parameters").valid();
    shader("spv1.3", "Fragment").capability("DrawParameters").valid();
    case.capability("GroupNonUniform").refused("availability.version");
    shader("spv1.4", "Vertex")
        .annotate("OpDecorate %s BufferBlock")
        .declare("%s = OpTypeStruct %uint")
        .refused("availability.version");
}

#[test]
fn each_environment_takes_its_own_capabilities() {
    shader("vulkan1.0", "Vertex").capability("Linkage").refused("capability.environment");
    shader("vulkan1.1", "Vertex").capability("ShaderNonUniform").refused("capability.environment");
    shader("vulkan1.1", "Vertex").capability("ShaderNonUniform").extension("SPV_EXT_descriptor_indexing").valid();
    shader("vulkan1.2", "Vertex").capability("ShaderNonUniform").valid();
    kernel("opencl1.2").capability("Int64").valid();
    kernel("opencl1.2embedded").capability("Int64").refused("capability.environment");
    kernel("opencl1.2").capability("Pipes").refused("capability.environment");
    kernel("opencl2.0").capability("Pipes").valid();
    let matrices = bare("spv1.6", "Vertex").capability("Shader CooperativeMatrixKHR");
    matrices.extension("SPV_KHR_cooperative_matrix").refused("capability.dependency");
}

#[test]
fn names_and_lines_point_at_the_right_things() {
    let case = shader("spv1.3", "Vertex").declare("%s = OpTypeStruct %uint");
    case.annotate("%file = OpString \"a\"  OpMemberName %s 0 \"x\"").body("OpLine %file 1 1").valid();
    case.annotate("OpMemberName %s 1 \"x\"").refused("debug.member-name");
    case.annotate("OpMemberName %uint 0 \"x\"").refused("debug.member-name");
    case.body("OpLine %uint_1 1 1").refused("debug.line-file");
}

#[test]
fn variables_and_types_keep_within_limits() {
    let case =
        shader("spv1.3", "Vertex").declare("%p = OpTypePointer Private %uint  %f = OpTypePointer Function %uint");
    let case = case.declare("%a = OpVariable %p Private").body("%b = OpVariable %f Function");
    case.options(|it| (it.limits.global_variables, it.limits.local_variables) = (1, 1)).valid();
    case.options(|it| it.limits.global_variables = 0).refused("limit.global-variables");
    case.options(|it| it.limits.local_variables = 0).refused("limit.local-variables");
    let arrays = |depth| String::from_iter((0..depth).map(|it| format!("%t{} = OpTypeArray %t{it} %uint_1 ", it + 1)));
    case.declare("%t0 = OpTypeStruct").declare(&arrays(1023)).valid();
    case.declare("%t0 = OpTypeStruct").declare(&arrays(1024)).refused("limit.type-depth");
}

#[test]
fn independent_faults_are_all_reported_with_their_places() {
    let case =
        shader("vulkan1.1", "Vertex").body("%a = OpNot %float %uint_1  %b = OpNot %uint %float_1  OpLine %a 1 1");
    let faults = case.faults();
    let codes = Vec::from_iter(faults.iter().map(|fault| fault.code()));
    assert_eq!(codes, ["bitwise.result-type", "bitwise.operand-type", "debug.line-file"]);
    assert_eq!(faults[2].related_offset(), faults[0].offset());
    assert_eq!(faults[2].message(|_| "%name".into()), "the file of OpLine must be an OpString, unlike %name");
    assert_eq!(case.options(|options| options.max_errors = 2).faults().len(), 2);
}

#[test]
fn reserved_instructions_are_refused() {
    let case = shader("spv1.6", "Fragment").capability("SparseResidency");
    case.body("%a = OpImageSparseSampleProjImplicitLod %uint %uint_0 %uint_0").refused("availability.reserved");
}

#[test]
fn work_that_outgrows_the_module_is_cut_short() {
    let case = shader("spv1.3", "Vertex");
    let group = format!("{} %g = OpDecorationGroup", "OpDecorate %g RelaxedPrecision ".repeat(2000));
    case.annotate(&format!("{group} OpGroupDecorate %g {}", "%uint_0 ".repeat(2000))).refused("limit.decorations");
    // Each entry point claims every component of 4,096 locations.
    let entry_points = (0..5000).map(|index| format!("OpEntryPoint Vertex %main \"{index}\" %out "));
    let case = shader("vulkan1.1", "Vertex").interface(&String::from_iter(entry_points));
    let wide = "%length = OpConstant %uint 4096  %all = OpTypeArray %vec4 %length  %p = OpTypePointer Output %all";
    case.annotate("OpDecorate %out Location 0")
        .declare(wide)
        .declare("%out = OpVariable %p Output")
        .refused("limit.work");
}
