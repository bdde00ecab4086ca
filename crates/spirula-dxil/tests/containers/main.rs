//! What a container holds, and what is refused. The suites `dxil` and `dxil-run` validate and run it.

mod limits;
mod reader;

use reader::{instructions, intrinsics, part, signature, word};
use spirula_directx::shader::{HlslOptions, ShaderModel};
use spirula_dxil::Shader;
use spirula_ir::{Error, ErrorKind, Module};

const COMPUTE: &str = "mode LocalSize(2, 3, 4)";
const BUFFER: &str = "struct $Data [Block] { items: array<u32,stride=4> [Offset(0)] }
    var @data: ptr<StorageBuffer,$Data> [DescriptorSet(1), Binding(2)]";
const COUNT: &str = "%item: ptr<StorageBuffer,u32> = AccessChain @data, 0u, 0u\n%count: u32 = Load %item";

fn module(stage: &str, declarations: &str, body: &str) -> Module {
    let text = format!(
        "spir 1\nspirv_version 1.3\nentry {stage} \"main\" = @main\n{declarations}\nfn @main() {{\n{body}\nReturn\n}}"
    );
    let mut module = spirula_ir::parse(&text).unwrap();
    spirula_passes::select_entry_point(&mut module, None).unwrap();
    module
}

fn translate(module: &Module, choose: impl FnOnce(&mut HlslOptions)) -> Result<Shader, Error> {
    let mut options = HlslOptions::default();
    choose(&mut options);
    spirula_dxil::dxil(&mut module.clone(), &options, Default::default())
}

fn compute(declarations: &str, body: &str) -> Module {
    module("GLCompute", &format!("{BUFFER}\n{declarations}"), &format!("{COMPUTE}\n{COUNT}\n{body}"))
}

fn doubling() -> Module {
    compute("", "%twice: u32 = IAdd %count, %count\nStore %item, %twice")
}

#[test]
fn the_header_gives_the_size_and_the_digest() {
    let Shader { container, bindings, .. } = translate(&doubling(), |_| {}).unwrap();
    assert_eq!((&container[..4], word(&container, 6) as usize), (&b"DXBC"[..], container.len()));
    assert_eq!(spirula_dxil::digest(&container).unwrap(), container[4..20]);
    assert_eq!((word(part(&container, "DXIL"), 0), bindings.profile.as_deref()), (0x5_0060, Some("cs_6_0")));
}

/// The values come from the algorithm in Microsoft's specification, written out apart from this crate.
#[test]
fn the_digest_pads_a_short_and_a_long_end() {
    let digest = |length: u8| u128::from_be_bytes(spirula_dxil::digest(&(0..20 + length).collect::<Vec<_>>()).unwrap());
    assert_eq!(
        [0, 55, 56, 64 + 60].map(digest),
        [
            0x140d60f6_b775e2ba_4e4abed4_01b2e9a1,
            0x008d86a5_e78b619d_a55bbb1e_c9006dec,
            0xa6c60780_133dd642_9f955c45_074d4162,
            0xbf45e8c3_e5ec3dfc_e1e37695_05c6de3d
        ]
    );
    assert_eq!(spirula_dxil::digest(&[0; 19]), None);
}

#[test]
fn the_state_lists_the_threads_and_each_range_of_registers() {
    let container = translate(&doubling(), |_| {}).unwrap().container;
    let words: Vec<_> = (10..22).map(|index| word(part(&container, "PSV0"), index)).collect();
    let (raw_uav, raw_buffer) = (7, 11);
    assert_eq!(words, [2, 3, 4, 1, 1, 24, raw_uav, 1, 2, 2, raw_buffer, 0]);
}

#[test]
fn the_shader_model_decides_how_handles_are_made() {
    let of = |minor| {
        intrinsics(&translate(&doubling(), |it| it.shader_model = ShaderModel::new(6, minor)).unwrap().container)
    };
    assert_eq!(of(0), ["bufferLoad.i32", "bufferStore.i32", "createHandle"]);
    assert_eq!(of(5), ["createHandle", "rawBufferLoad.i32", "rawBufferStore.i32"]);
    assert_eq!(of(6), ["annotateHandle", "createHandleFromBinding", "rawBufferLoad.i32", "rawBufferStore.i32"]);
}

#[test]
fn a_late_need_for_a_later_model_changes_the_handles_before_it() {
    let module = compute(
        "var @total: ptr<Workgroup,u64>",
        "%wide: u64 = UConvert %count\n%old: u64 = AtomicIAdd @total, Workgroup, Relaxed, %wide",
    );
    let shader = translate(&module, |_| {}).unwrap();
    assert_eq!(shader.bindings.profile.unwrap(), "cs_6_6");
    assert_eq!(intrinsics(&shader.container), ["annotateHandle", "createHandleFromBinding", "rawBufferLoad.i32"]);
    let (long_integers, shared_atomics) = (1 << 15, 1 << 23);
    assert_eq!(word(part(&shader.container, "SFI0"), 0), long_integers | shared_atomics);

    let error = translate(&module, |it| it.shader_model = ShaderModel::new(6, 5)).unwrap_err();
    assert_eq!(error.message(), "shader model 6.5 cannot express atomics on 64 bits");
    assert_eq!(error.help(), Some("choose shader model 6.6 or later"));
}

fn vertex() -> Module {
    let declarations = "var @turn: ptr<Input,vec<f32,2>> [Location(3)]
        var @index: ptr<Input,i32> [BuiltIn(VertexIndex)]
        var @far: ptr<Output,vec<f32,2>> [Location(1)]
        var @layer: ptr<Output,i32> [BuiltIn(Layer)]
        var @clip: ptr<Output,array<f32,5>> [BuiltIn(ClipDistance)]
        var @cull: ptr<Output,array<f32,2>> [BuiltIn(CullDistance)]";
    let body = "%turn: vec<f32,2> = Load @turn\nStore @far, %turn\n%index: i32 = Load @index\nStore @layer, %index
        %a: ptr<Output,f32> = AccessChain @clip, 4u\nStore %a, 1.0\n%b: ptr<Output,f32> = AccessChain @cull, 0u\nStore %b, 1.0";
    module("Vertex", declarations, body)
}

#[test]
fn outputs_lie_where_dxc_puts_those_of_our_hlsl() {
    let shader = translate(&vertex(), |it| it.semantics.push((3, "TANGENT2".into()))).unwrap();
    assert_eq!(signature(&shader.container, "ISG1"), ["TANGENT2 0.xy", "SV_VertexID0 1.x"]);
    let outputs = [
        "SV_Position0 0.xyzw",
        "TEXCOORD0 1.xyzw",
        "TEXCOORD1 2.xyzw",
        "SV_ClipDistance0 3.xyzw",
        "SV_ClipDistance1 4.x",
        "SV_CullDistance0 4.yz",
        "SV_RenderTargetArrayIndex0 5.x",
    ];
    assert_eq!(signature(&shader.container, "OSG1"), outputs);
    assert_eq!(shader.bindings.built_ins[0].name, "spirula_base_vertex");
    assert!(translate(&vertex(), |it| it.zero_base = true).unwrap().bindings.built_ins.is_empty());
}

#[test]
fn each_output_depends_on_the_inputs_that_reach_it() {
    let container = translate(&vertex(), |_| {}).unwrap().container;
    let state = part(&container, "PSV0");
    let masks: Vec<_> = (0..8).map(|input| word(&state[state.len() - 32..], input)).collect();
    assert_eq!(masks, [1 << 8, 1 << 9, 0, 0, 1 << 20, 0, 0, 0]);
}

#[test]
fn options_that_cannot_work_are_the_callers_fault() {
    let kind = |choose: fn(&mut HlslOptions)| translate(&vertex(), choose).unwrap_err().kind();
    assert_eq!(kind(|it| it.shader_model = ShaderModel::new(5, 1)), ErrorKind::Usage);
    assert_eq!(kind(|it| it.semantics.push((3, "sv_depth".into()))), ErrorKind::Usage);
    assert_eq!(kind(|it| it.semantics.push((3, "A99999999999".into()))), ErrorKind::Usage);
}

#[test]
fn another_stage_is_pointed_to_hlsl() {
    let error = translate(&module("RayGenerationKHR", "", ""), |_| {}).unwrap_err();
    assert_eq!(
        (error.kind(), error.message()),
        (ErrorKind::Unsupported, "dxil cannot express the stage RayGenerationKHR")
    );
    assert!(error.help().unwrap().contains("--to hlsl"));
}

#[test]
fn a_return_from_a_loop_goes_through_the_loops_end() {
    let body = "loop (%at: u32 = 0) {
        %done: bool = IEqual %at, %count\nbreak if %done
        %seen: u32 = AtomicIAdd %item, Device, Relaxed, 1u\n%found: bool = IEqual %seen, 7u
        if %found { Return }
        continue
    } continuing { %next: u32 = IAdd %at, 1u\nrepeat %next }\nStore %item, 3u";
    let shader = translate(&compute("", &body.replace("{ ", "{\n").replace(" }", "\n}")), |_| {}).unwrap();
    let returns = 10;
    assert_eq!((instructions(&shader.container, returns), shader.warnings.len()), (1, 0));
}

#[test]
fn a_loop_with_no_way_out_gets_one_and_a_warning() {
    let shader =
        translate(&compute("", "loop {\nStore %item, 1u\ncontinue\n} continuing {\nrepeat\n}"), |_| {}).unwrap();
    let (comparisons, returns) = (28, 10);
    assert_eq!([comparisons, returns].map(|code| instructions(&shader.container, code)), [1, 1]);
    assert!(shader.warnings[0].contains("no way out"));
}

#[test]
fn an_array_of_resources_cannot_pass_for_an_unbounded_one() {
    let declarations = "var @all: ptr<StorageBuffer,array<$Data,4294967295>> [DescriptorSet(0), Binding(0)]";
    let module = compute(declarations, "%at: ptr<StorageBuffer,u32> = AccessChain @all, %count, 0u, 0u\nStore %at, 1u");
    assert!(translate(&module, |_| {}).unwrap_err().message().contains("reaches the last register"));
}

#[test]
fn only_shared_memory_that_is_used_counts_against_the_limit() {
    let with = |body| translate(&compute("var @tile: ptr<Workgroup,array<u32,8193>>", body), |_| {});
    assert!(with("").is_ok());
    let error = with("%at: ptr<Workgroup,u32> = AccessChain @tile, %count\nStore %at, 1u").unwrap_err();
    assert_eq!(error.message(), "dxil cannot express 32772 bytes of workgroup memory, since Direct3D has 32768");
}
