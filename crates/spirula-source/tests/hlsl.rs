//! What HLSL declares and refuses. The suites `hlsl` and `hlsl-run` compile and run it.

use spirula_directx::Class;
use spirula_ir::{Error, ErrorKind, Module};
use spirula_source::bindings::Descriptor;
use spirula_source::{HlslOptions, Register, ShaderModel, Translation};

fn module(stage: &str, declarations: &str, body: &str) -> Module {
    let text = format!(
        "spir 1\nspirv_version 1.3\nentry {stage} \"main\" = @main\n{declarations}\nfn @main() {{\n{body}\nReturn\n}}"
    );
    spirula_ir::parse(&text).unwrap()
}

fn translate(module: &Module, choose: impl FnOnce(&mut HlslOptions)) -> Result<Translation, Error> {
    let mut options = HlslOptions::default();
    choose(&mut options);
    spirula_source::hlsl(&mut module.clone(), &options, Default::default())
}

#[track_caller]
fn assert_has(translation: &Translation, lines: &[&str]) {
    let text: Vec<_> = translation.text.lines().map(str::trim).collect();
    assert!(text.join("\n").contains(&lines.join("\n")), "{}", translation.text);
}

fn resources() -> Module {
    let declarations = "struct $Floats [Block] { items: array<f32,stride=4> [Offset(0), NonWritable] }
        struct $Words [Block] { items: array<u32,stride=4> [Offset(0)] }
        var @floats: ptr<StorageBuffer,$Floats> [DescriptorSet(1), Binding(2)]
        var @words: ptr<StorageBuffer,$Words> [DescriptorSet(1), Binding(2)]
        var @table: ptr<StorageBuffer,$Floats> [DescriptorSet(1), Binding(3)]
        var @maps: ptr<UniformConstant,array<sampled<texture<i32,2D>>,4>> [DescriptorSet(1), Binding(4)]";
    let mut module = module("Fragment", declarations, "mode OriginUpperLeft");
    spirula_passes::select_entry_point(&mut module, None).unwrap();
    module
}

#[test]
fn registers_follow_from_the_binding_and_aliases_share_one() {
    assert!(translate(&resources(), |_| {}).unwrap().bindings.resources.is_empty());
    let lines = [
        "RWByteAddressBuffer floats : register(u2, space1);",
        "ByteAddressBuffer table : register(t3, space1);",
        "Texture2D<int4> maps[4] : register(t0, space2004);",
        "SamplerState maps_sampler[4] : register(s0, space2004);",
    ];
    assert_has(&translate(&resources(), |it| it.keep_unused = true).unwrap(), &lines);
}

#[test]
fn a_chosen_register_must_be_free_and_of_the_right_class() {
    let choose = |class, register| {
        translate(&resources(), |it| {
            it.keep_unused = true;
            it.registers.push(Register {
                descriptor: Some(Descriptor { set: 1, binding: 4 }),
                class,
                register,
                space: 1,
            });
        })
    };
    assert_has(&choose(Class::Srv, 4).unwrap(), &["maps[4] : register(t4, space1);"]);
    assert_eq!(choose(Class::Srv, 0).unwrap_err().message(), "register t0 of space 1 is taken");
    assert_eq!(choose(Class::Uav, 9).unwrap_err().kind(), ErrorKind::Usage);
}

#[test]
fn a_pixel_shaders_inputs_are_a_prefix_of_any_outputs() {
    let declarations =
        "var @id: ptr<Input,i32> [Location(1), Component(2), Flat]\nvar @color: ptr<Output,i32> [Location(0)]";
    let translation = translate(
        &module("Fragment", declarations, "mode OriginUpperLeft\n%1: i32 = Load @id\nStore @color, %1"),
        |_| {},
    )
    .unwrap();
    let inputs = [
        "float4 sv_position : SV_Position;",
        "float4 location0 : TEXCOORD0;",
        "nointerpolation float4 location1 : TEXCOORD1;",
        "};",
    ];
    assert_has(&translation, &inputs);
    assert_has(&translation, &["id = asint(stage_input.location1.z);"]);
}

#[test]
fn a_vertex_index_needs_its_base_unless_that_is_zero() {
    let declarations = "var @index: ptr<Input,i32> [BuiltIn(VertexIndex)]\nvar @step: ptr<Input,i32> [Location(2)]\nvar @sum: ptr<Output,i32> [Location(0)]";
    let module = module(
        "Vertex",
        declarations,
        "%1: i32 = Load @index\n%2: i32 = Load @step\n%3: i32 = IAdd %1, %2\nStore @sum, %3",
    );
    let supplied = translate(&module, |it| it.semantics.push((2, "BLENDINDICES".into()))).unwrap();
    assert_eq!(supplied.bindings.built_ins[0].name, "spirula_base_vertex");
    assert_has(&supplied, &["int attribute2 : BLENDINDICES;"]);
    assert_has(&supplied, &["sum = int(uint(VertexIndex) + uint(step_1));"]);
    assert!(translate(&module, |it| it.zero_base = true).unwrap().bindings.built_ins.is_empty());
}

#[test]
fn the_shader_model_is_the_first_that_will_do_or_the_one_chosen() {
    let module =
        module("GLCompute", "var @x: ptr<Private,f16>", "mode LocalSize(1, 1, 1)\n%1: f16 = Load @x\nStore @x, %1");
    assert_has(&translate(&module, |_| {}).unwrap(), &["// dxc -HV 2021 -T cs_6_2 -E main -enable-16bit-types"]);
    let error = translate(&module, |it| it.shader_model = ShaderModel::new(5, 1)).unwrap_err();
    assert_eq!(
        (error.message(), error.help()),
        ("shader model 5.1 cannot express 16-bit types", Some("choose shader model 6.2 or later"))
    );
}

#[test]
fn a_hull_shader_must_fit_two_phases() {
    let declarations =
        "var @points: ptr<Output,array<f32,3>> [Location(0)]\nvar @whole: ptr<Output,f32> [Location(1), Patch]";
    let [point, patch] = ["%1: ptr<Output,f32> = AccessChain @points, 0\nStore %1, 1.0", "Store @whole, 2.0"];
    let hull = |first, second| {
        let body = format!("mode OutputVertices(3)\n{first}\nControlBarrier Workgroup, Invocation, Relaxed\n{second}");
        translate(&module("TessellationControl", declarations, &body), |_| {})
    };
    let fitting = hull(point, patch).unwrap();
    assert_has(&fitting, &["stage_patch.location1.x = whole;"]);
    assert!(fitting.warnings.iter().any(|it| it.contains("guesses")));
    assert!(hull(patch, "").unwrap_err().message().contains("after a use of the patch's outputs"));
    assert!(hull("", point).unwrap_err().message().contains("writes a control point after its barrier"));
}

#[test]
fn an_array_of_matrices_has_its_order_only_in_the_buffer() {
    let declarations =
        "struct $Bones [Block] { m: array<mat<f32,2,4>,2,stride=32> [Offset(0), ColMajor, MatrixStride(16)] }
        var @bones: ptr<Uniform,$Bones> [DescriptorSet(0), Binding(0)]
        var @copy: ptr<Private,$Bones>";
    let module =
        module("GLCompute", declarations, "mode LocalSize(1, 1, 1)\n%1: $Bones = Load @bones\nStore @copy, %1");
    let translation = translate(&module, |_| {}).unwrap();
    assert_has(&translation, &["struct spirula_layout_Bones {", "row_major float2x4 m[2];"]);
    assert_has(&translation, &["struct Bones {", "float2x4 m[2];"]);
    assert_has(&translation, &["ConstantBuffer<spirula_layout_Bones> bones"]);
}

#[test]
fn a_group_shared_vector_lies_in_an_array() {
    let body = "mode LocalSize(1, 1, 1)\n%1: vec<u32,3> = Load @lanes\nStore @lanes, %1";
    let translation = translate(&module("GLCompute", "var @lanes: ptr<Workgroup,vec<u32,3>>", body), |_| {}).unwrap();
    assert_has(&translation, &["groupshared uint3 lanes[1];"]);
    assert_has(&translation, &["lanes[0] = lanes[0];"]);
}

#[test]
fn a_hull_shader_with_too_many_control_points_is_refused() {
    let error = translate(&module("TessellationControl", "", "mode OutputVertices(33)"), |_| {}).unwrap_err();
    assert_eq!(error.message(), "hlsl cannot express a hull shader that does not give between 1 and 32 control points");
}
