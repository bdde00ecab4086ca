//! Whole files: what is declared, how, and what is refused.

use expect_test::{Expect, expect};
use spirula_ir::ErrorKind;

fn translate(stage: &str, declarations: &str, body: &str) -> Result<String, spirula_ir::Error> {
    let text = format!("spir 1\nentry {stage} \"main\" = @main\n{declarations}\nfn @main() {{\n{body}\nReturn\n}}");
    spirula_source::glsl(&mut spirula_ir::parse(&text).unwrap(), &Default::default())
        .map(|translation| translation.text)
}

fn check(stage: &str, declarations: &str, body: &str, expected: &Expect) {
    expected.assert_eq(&translate(stage, declarations, body).unwrap());
}

#[test]
fn a_layout_takes_the_first_packing_that_fits_and_else_padding() {
    let declarations = "struct $Relaxed [Block] { a: f32 [Offset(0)], b: vec<f32,3> [Offset(4)], c: f32 [Offset(32)] }
        struct $Odd [Block] { items: array<f32,2,stride=12> [Offset(0)] }
        var @relaxed: ptr<Uniform,$Relaxed> [DescriptorSet(0), Binding(0)]
        var @odd: ptr<StorageBuffer,$Odd> [DescriptorSet(1), Binding(2)]";
    let body = "%1: ptr<Uniform,f32> = AccessChain @relaxed, 2
        %2: f32 = Load %1
        %3: ptr<StorageBuffer,f32> = AccessChain @odd, 0, 1
        Store %3, %2";
    check(
        "Vertex",
        declarations,
        body,
        &expect![[r#"
        #version 460
        #extension GL_EXT_scalar_block_layout : require

        struct Padded {
            float value;
            uint padding;
            uint padding_1;
        };

        layout(set = 0, binding = 0, scalar) uniform Relaxed {
            float a;
            vec3 b;
            layout(offset = 32) float c;
        } relaxed;

        layout(set = 1, binding = 2, std430) buffer Odd {
            Padded items[2];
        } odd;

        void main() {
            odd.items[1].value = relaxed.c;
        }
    "#]],
    );
}

#[test]
fn a_built_in_of_the_other_sign_is_cast() {
    let declarations =
        "var @index: ptr<Input,u32> [BuiltIn(VertexIndex)]\nvar @layer: ptr<Output,u32> [BuiltIn(Layer)]";
    check(
        "Vertex",
        declarations,
        "%1: u32 = Load @index\n%2: u32 = UMod %1, 6u\nStore @layer, %2",
        &expect![[r#"
        #version 460
        #extension GL_ARB_shader_viewport_layer_array : require

        void main() {
            gl_Layer = int(uint(gl_VertexIndex) % 6u);
        }
    "#]],
    );
}

#[test]
fn a_sampler_that_both_compares_and_reads_is_declared_twice() {
    let declarations = "var @depth: ptr<UniformConstant,sampled<texture<f32,2D>>> [DescriptorSet(0), Binding(3)]
        var @color: ptr<Output,vec<f32,4>> [Location(0)]";
    let body = "mode OriginUpperLeft
        %1: sampled<texture<f32,2D>> = Load @depth
        %2: vec<f32,4> = ImageSampleImplicitLod %1, vec<f32,2>(0.5, 0.5)
        %3: f32 = ImageSampleDrefImplicitLod %1, vec<f32,2>(0.5, 0.5), 0.25
        %4: vec<f32,4> = VectorTimesScalar %2, %3
        Store @color, %4";
    check(
        "Fragment",
        declarations,
        body,
        &expect![[r#"
        #version 460

        layout(set = 0, binding = 3) uniform sampler2D depth;
        layout(set = 0, binding = 3) uniform sampler2DShadow _h0;

        layout(location = 0) out vec4 color;

        void main() {
            color = texture(depth, vec2(0.5)) * texture(_h0, vec3(vec2(0.5), 0.25));
        }
    "#]],
    );
}

#[test]
fn names_and_strings_cannot_break_out() {
    let declarations = r#"var @"x; } /* \u{1b}": ptr<Private,f32>
        var @"gl_Position": ptr<Private,f32>
        var @sin: ptr<Private,f32>"#;
    let body = r#"%float: f32 = Load @"x; } /* \u{1b}"
        %1: f32 = std.Sin %float
        Store @sin, %1
        Store @"gl_Position", inf
        ExtInst "NonSemantic.DebugPrintf", DebugPrintf("\"); \\\n\u{1b}é")"#;
    check(
        "Vertex",
        declarations,
        body,
        &expect![[r##"
        #version 460
        #extension GL_EXT_debug_printf : require

        float x;
        float _gl_Position;
        float sin_1;

        void main() {
            float float_1 = x;
            sin_1 = sin(float_1);
            _gl_Position = uintBitsToFloat(0x7F800000u);
            debugPrintfEXT("\"); \\\n\033\303\251");
        }
    "##]],
    );
}

#[test]
fn what_glsl_lacks_is_refused_by_name() {
    let pointers =
        "%a: ptr<Function,f32> = Variable Function\n%1: ptr<Function,f32> = Select true, %a, %a\nStore %1, 1.0";
    let cases = [
        ("MeshNV", "", "", "the MeshNV stage"),
        ("TessellationEvaluation", "", "", "the kind of patch"),
        ("Vertex", "", pointers, "variable pointers"),
        ("Vertex", "var @v: ptr<Private,vec<f32,8>>", "Store @v, null<vec<f32,8>>", "vec<f32,8>"),
        ("Fragment", "", "mode OriginLowerLeft", "OriginLowerLeft"),
    ];
    for (stage, declarations, body, feature) in cases {
        let error = translate(stage, declarations, body).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(error.message().contains(feature), "{error}");
    }
}
