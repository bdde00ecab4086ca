//! The other stages, the versions for OpenGL, and the binding map.

use expect_test::expect;
use spirula_ir::{Error, ErrorKind};
use spirula_source::bindings::Descriptor;
use spirula_source::{GlslOptions, Producer, Profile, Translation};

fn options(profile: Profile) -> GlslOptions {
    GlslOptions { profile, ..GlslOptions::default() }
}

fn translate(options: &GlslOptions, stage: &str, declarations: &str, body: &str) -> Result<Translation, Error> {
    let names = declarations.split_whitespace().filter_map(|word| word.strip_prefix('@')?.strip_suffix(':'));
    let uses: Vec<_> =
        names.filter(|name| declarations.contains(&format!("var @{name}:"))).map(|name| format!("@{name}")).collect();
    let uses = if uses.is_empty() { String::new() } else { format!(" uses {}", uses.join(", ")) };
    let text =
        format!("spir 1\nentry {stage} \"main\" = @main{uses}\n{declarations}\nfn @main() {{\n{body}\nReturn\n}}");
    spirula_source::glsl(&mut spirula_ir::parse(&text).unwrap(), options)
}

const SCENE: &str = "struct $Scene [Block] { scale: f32 [Offset(8)] }
    struct $Push [Block] { turn: mat<f32,2,2> [Offset(0), MatrixStride(8), RowMajor] }
    var @scene: ptr<Uniform,$Scene> [DescriptorSet(1), Binding(2)]
    var @push: ptr<PushConstant,$Push>
    const @gain: f32 = spec 1.5 [SpecId(4)]
    var @instance: ptr<Input,i32> [BuiltIn(InstanceIndex)]
    var @shade: ptr<Output,f32> [Location(3), RelaxedPrecision]";

const SHADE: &str = "%1: ptr<Uniform,f32> = AccessChain @scene, 0
    %2: f32 = Load %1
    %3: ptr<PushConstant,f32> = AccessChain @push, 0, 1, 0
    %4: f32 = Load %3
    %5: i32 = Load @instance
    %6: f32 = ConvertSToF %5
    %7: f32 = std.FMix %2, %4, %6
    %8: f32 = FMul %7, @gain
    Store @shade, %8";

#[test]
fn webgl_2_leaves_slots_and_bases_to_the_application() {
    let translation = translate(&options(Profile::Es(300)), "Vertex", SCENE, SHADE).unwrap();
    expect![[r#"
        #version 300 es

        precision highp float;
        precision highp int;

        #ifndef SPIRULA_CONSTANT_4
        #define SPIRULA_CONSTANT_4 1.5
        #endif

        struct Push_vert {
            mat2 turn;
        };

        const float gain = float(SPIRULA_CONSTANT_4);

        layout(std140) uniform Scene_vert {
            float _p0;
            float _p4;
            float scale;
        } scene_vert;

        uniform Push_vert push_vert;
        uniform int spirula_BaseInstance;

        out mediump float vert_location3; // shade

        void main() {
            vert_location3 = mix(scene_vert.scale, push_vert.turn[1].x, float((gl_InstanceID + spirula_BaseInstance))) * gain;
        }
    "#]].assert_eq(&translation.text);
    expect![[r#"
        {
          "version": 1,
          "resources": [
            {"name": "push_vert", "kind": "push_constants", "count": 1, "uniforms": [
              {"name": "push_vert.turn", "type": "mat2", "offset": 0, "matrix_stride": 8, "row_major": true}
            ]},
            {"name": "Scene_vert", "kind": "uniform_buffer", "set": 1, "binding": 2, "count": 1, "slot": {"index": 10, "declared": false}}
          ],
          "inputs": [],
          "outputs": [
            {"name": "vert_location3", "location": 3, "declared": false}
          ],
          "constants": [
            {"id": 4, "macro": "SPIRULA_CONSTANT_4"}
          ],
          "built_ins": [
            {"name": "spirula_BaseInstance", "built_in": "BaseInstance", "kind": "uniform"}
          ]
        }
    "#]].assert_eq(&translation.bindings.to_json());
    assert_eq!(translation.warnings, [""; 0]);
}

#[test]
fn the_latest_version_states_them_itself() {
    expect![[r#"
        #version 460

        #ifndef SPIRULA_CONSTANT_4
        #define SPIRULA_CONSTANT_4 1.5
        #endif

        struct Push_vert {
            mat2 turn;
        };

        const float gain = float(SPIRULA_CONSTANT_4);

        layout(binding = 10, std140) uniform Scene_vert {
            layout(offset = 8) float scale;
        } scene_vert;

        uniform Push_vert push_vert;

        layout(location = 3) out float shade;

        void main() {
            shade = mix(scene_vert.scale, push_vert.turn[1].x, float((gl_InstanceID + gl_BaseInstance))) * gain;
        }
    "#]]
    .assert_eq(&translate(&options(Profile::Desktop(460)), "Vertex", SCENE, SHADE).unwrap().text);
}

#[test]
fn webgl_1_has_neither_blocks_nor_indices() {
    expect![[r#"
        #version 100

        precision highp float;
        precision highp int;

        #ifndef SPIRULA_CONSTANT_4
        #define SPIRULA_CONSTANT_4 1.5
        #endif

        struct Scene_vert {
            float scale;
        };

        struct Push_vert {
            mat2 turn;
        };

        const float gain = float(SPIRULA_CONSTANT_4);

        uniform Scene_vert scene_vert;
        uniform Push_vert push_vert;
        attribute float spirula_InstanceIndex;

        varying mediump float vert_location3; // shade

        void main() {
            vert_location3 = mix(scene_vert.scale, push_vert.turn[1].x, float(int(spirula_InstanceIndex))) * gain;
        }
    "#]]
    .assert_eq(&translate(&options(Profile::Es(100)), "Vertex", SCENE, SHADE).unwrap().text);
}

#[test]
fn a_slot_that_another_stage_may_want_is_reported() {
    let declarations =
        "var @pair: ptr<UniformConstant,array<sampled<texture<f32,2D>>,2>> [DescriptorSet(0), Binding(0)]
        var @next: ptr<UniformConstant,sampled<texture<f32,2D>>> [DescriptorSet(0), Binding(1)]
        var @color: ptr<Output,vec<f32,4>> [Location(0)]";
    let body = "mode OriginUpperLeft
        %1: ptr<UniformConstant,sampled<texture<f32,2D>>> = AccessChain @pair, 1
        %2: sampled<texture<f32,2D>> = Load %1
        %3: sampled<texture<f32,2D>> = Load @next
        %4: vec<f32,4> = ImageSampleImplicitLod %2, vec<f32,2>(0.5, 0.5)
        %5: vec<f32,4> = ImageSampleImplicitLod %3, %4
        Store @color, %5";
    let slots = |options: &GlslOptions| {
        let translation = translate(options, "Fragment", declarations, body).unwrap();
        (
            translation.bindings.resources.iter().map(|it| it.slot.unwrap().index).collect::<Vec<_>>(),
            translation.warnings.len(),
        )
    };
    let mut options = options(Profile::Desktop(450));
    assert_eq!(slots(&options), (vec![0, 2], 2));
    options.slots.push((Descriptor { set: 0, binding: 1 }, 7));
    assert_eq!(slots(&options), (vec![0, 7], 1));
    options.slots.push((Descriptor { set: 0, binding: 0 }, 0));
    assert_eq!(slots(&options), (vec![0, 7], 0));
}

#[test]
fn inputs_are_named_after_the_stage_that_writes_them() {
    let options = GlslOptions { producer: Some(Producer::Geometry), ..options(Profile::Desktop(330)) };
    let declarations = "var @id: ptr<Input,i32> [Location(2), Flat]\nvar @out: ptr<Output,i32> [Location(0)]";
    let text =
        translate(&options, "Fragment", declarations, "mode OriginUpperLeft\n%1: i32 = Load @id\nStore @out, %1")
            .unwrap()
            .text;
    assert!(text.contains("\nflat in int geom_location2; // id\n"), "{text}");
}

#[test]
fn a_refusal_names_the_lowest_version_that_would_do() {
    let refusal = |profile, stage, declarations, body| {
        let error = translate(&options(profile), stage, declarations, body).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        format!("{}\n", error.message())
    };
    let refusals = [
        refusal(Profile::Es(300), "GLCompute", "", "mode LocalSize(1, 1, 1)"),
        refusal(
            Profile::Es(320),
            "Vertex",
            "var @v: ptr<Private,f64>",
            "%1: f64 = Load @v\nStore @v, %1\n%2: f64 = FConvert 1.0\nStore @v, %2",
        ),
        refusal(
            Profile::Es(100),
            "Vertex",
            "var @v: ptr<Private,i32>",
            "%1: i32 = Load @v\n%2: i32 = BitwiseXor %1, 5\nStore @v, %2",
        ),
        refusal(Profile::Desktop(460), "MissKHR", "", ""),
    ];
    expect![[r#"
        essl300 cannot express compute shaders: the lowest target that can is essl310
        essl320 cannot express 64-bit floats: the lowest target that can is glsl400
        essl100 cannot express operations on bits, but for shifts and simple masks by a constant: the lowest target that can is essl300
        glsl460 cannot express ray tracing: the lowest target that can is glsl, for Vulkan
    "#]]
    .assert_eq(&refusals.concat());
}

#[test]
fn a_control_shader_keeps_the_tessellators_modes_and_says_so() {
    let declarations = "var @id: ptr<Input,u32> [BuiltIn(InvocationId)]
        var @before: ptr<Input,array<vec<f32,4>,3>> [BuiltIn(Position)]
        var @after: ptr<Output,array<vec<f32,4>,3>> [BuiltIn(Position)]";
    let body = |index| {
        format!(
            "mode OutputVertices(3)
            mode VertexOrderCw
            %id: u32 = Load @id
            %1: ptr<Input,vec<f32,4>> = AccessChain @before, 2
            %2: vec<f32,4> = Load %1
            %3: ptr<Output,vec<f32,4>> = AccessChain @after, {index}
            Store %3, %2"
        )
    };
    let translate = |index| translate(&GlslOptions::default(), "TessellationControl", declarations, &body(index));
    let translation = translate("%id").unwrap();
    expect![[r#"
        #version 460
        #extension GL_EXT_spirv_intrinsics : require

        layout(vertices = 3) out;
        spirv_execution_mode(capabilities = [3], 4); // VertexOrderCw

        void main() {
            uint id_1 = uint(gl_InvocationID);
            gl_out[gl_InvocationID].gl_Position = gl_in[2].gl_Position;
        }
        GLSL sets up the tessellator in the evaluation shader, which needs `layout(cw) in;`"#]]
    .assert_eq(&(translation.text + &translation.warnings.concat()));
    assert!(translate("0").unwrap_err().message().contains("an index other than InvocationId"));
}

#[test]
fn an_instruction_with_no_spelling_passes_through() {
    let body = "%1: f32 = FmaKHR 1.0, 2.0, 3.0\nStore @v, %1";
    expect![[r##"
        #version 460
        #extension GL_EXT_spirv_intrinsics : require

        float v;

        spirv_instruction(extensions = ["SPV_KHR_fma"], capabilities = [6030], id = 4427) float _x0(float, float, float); // OpFmaKHR

        void main() {
            v = _x0(1.0, 2.0, 3.0);
        }
    "##]]
        .assert_eq(&translate(&GlslOptions::default(), "Vertex", "var @v: ptr<Private,f32>", body).unwrap().text);
}
