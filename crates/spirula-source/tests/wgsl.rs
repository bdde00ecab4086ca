//! What WGSL declares and refuses. The suites `wgsl` and `wgsl-run` compile and run it.

use spirula_grammar::ImageFormat;
use spirula_ir::{Error, ErrorKind};
use spirula_source::bindings::Descriptor;
use spirula_source::{Placed, Placement, Translation, WgslOptions};

fn translate_with(
    stage: &str,
    declarations: &str,
    body: &str,
    choose: impl FnOnce(&mut WgslOptions),
) -> Result<Translation, Error> {
    let mode = match stage {
        "Fragment" => "mode OriginUpperLeft",
        "GLCompute" => "mode LocalSize(4, 1, 1)",
        _ => "",
    };
    let text = format!(
        "spir 1\nspirv_version 1.3\nentry {stage} \"main\" = @main\n{declarations}\nfn @main() {{\n{mode}\n{body}\nReturn\n}}"
    );
    let mut options = WgslOptions::default();
    choose(&mut options);
    spirula_source::wgsl(&mut spirula_ir::parse(&text).unwrap(), &options, Default::default())
}

fn translate(stage: &str, declarations: &str, body: &str) -> Result<Translation, Error> {
    translate_with(stage, declarations, body, |_| {})
}

#[track_caller]
fn assert_has(translation: &Translation, lines: &[&str]) {
    let text: Vec<_> = translation.text.lines().map(str::trim).collect();
    assert!(text.join("\n").contains(&lines.join("\n")), "{}", translation.text);
}

#[track_caller]
fn assert_refused(result: Result<Translation, Error>, feature: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == ErrorKind::Unsupported && error.message().contains(feature), "{error}");
}

fn textured(choose: impl FnOnce(&mut WgslOptions)) -> Result<Translation, Error> {
    let declarations = "struct $Push [Block] { at: vec<f32,2> [Offset(16)] }
        var @push: ptr<PushConstant,$Push>
        var @map: ptr<UniformConstant,sampled<texture<f32,2D>>> [DescriptorSet(1), Binding(2)]
        var @unused: ptr<UniformConstant,sampler> [DescriptorSet(1), Binding(102)]
        var @color: ptr<Output,f32> [Location(0)]";
    let body = "%1: ptr<PushConstant,vec<f32,2>> = AccessChain @push, 0
        %2: vec<f32,2> = Load %1
        %3: sampled<texture<f32,2D>> = Load @map
        %4: f32 = ImageSampleDrefImplicitLod %3, %2, 0.5
        Store @color, %4";
    translate_with("Fragment", declarations, body, choose)
}

#[test]
fn a_sampler_moves_past_the_bindings_that_the_module_has() {
    let translation = textured(|_| {}).unwrap();
    let lines = [
        "@group(0) @binding(999) var<uniform> push: Push;",
        "@group(1) @binding(2) var map: texture_depth_2d;",
        "@group(1) @binding(202) var map_comparison: sampler_comparison;",
    ];
    assert_has(&translation, &lines);
    assert_has(&translation, &["struct Push {", "@size(16) spirula_padding: u32,", "at: vec2f,"]);
    assert_has(&translation, &["diagnostic(off, derivative_uniformity);"]);
    let entry = r#""kind": "sampler", "set": 1, "binding": 2, "count": 1, "slot": {"group": 1, "index": 202, "declared": true}, "declared_as": "sampler_comparison""#;
    assert!(translation.bindings.to_json().contains(entry), "{}", translation.bindings.to_json());
}

#[test]
fn placements_win_and_must_differ() {
    let (map, place) = (Descriptor { set: 1, binding: 2 }, |what| Placement { what, group: 3, binding: 0 });
    let translation = textured(|it| it.placements = vec![place(Placed::Sampler(map))]).unwrap();
    assert_has(&translation, &["@group(3) @binding(0) var map_comparison: sampler_comparison;"]);
    let both = vec![place(Placed::Resource(map)), place(Placed::PushConstants)];
    assert_eq!(textured(|it| it.placements = both).unwrap_err().kind(), ErrorKind::Usage);
}

/// How a buffer of this class with this member is declared.
fn declared(class: &str, member: &str) -> String {
    let declarations = format!(
        "struct $One {{ x: f32 [Offset(0)] }}
        struct $Data [Block] {{ first: f32 [Offset(0)], second: {member} }}
        var @data: ptr<{class},$Data> [DescriptorSet(0), Binding(0)]
        var @kept: ptr<Private,f32>"
    );
    let body = format!("%1: ptr<{class},f32> = AccessChain @data, 0\n%2: f32 = Load %1\nStore @kept, %2");
    let text = translate("Fragment", &declarations, &body).unwrap().text;
    text[..text.find("@group").unwrap()].split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_buffer_keeps_its_members_where_wgsl_can_lay_them_out() {
    let floats = "array<f32,2,stride=4> [Offset(4)]";
    assert_eq!(declared("StorageBuffer", floats), "struct Data { first: f32, second: array<f32, 2>, }");
    assert!(declared("Uniform", floats).ends_with("{ words: array<vec4u, 1>, }"));
    assert_eq!(
        declared("Uniform", "array<$One,2,stride=16> [Offset(16)]"),
        "struct One { @size(16) x: f32, } struct Data { @size(16) first: f32, second: array<One, 2>, }"
    );
    assert!(declared("Uniform", "mat<f32,3,4> [Offset(16), MatrixStride(16), RowMajor]").contains("second: mat4x3f"));
    for member in ["mat<f32,2,2> [Offset(16), MatrixStride(16), ColMajor]", "vec<f32,3> [Offset(4)]", "u8 [Offset(4)]"]
    {
        assert!(declared("StorageBuffer", member).ends_with("{ words: array<u32>, }"), "{member}");
    }
}

#[test]
fn buffers_that_share_a_binding_are_writable_if_either_is() {
    let access = |first: &str, second: &str| {
        let declarations = format!(
            "struct $Floats [Block] {{ x: f32 [Offset(0)] }}
            struct $Words [Block] {{ x: u32 [Offset(0)] }}
            var @floats: ptr<StorageBuffer,$Floats> [DescriptorSet(0), Binding(0){first}]
            var @words: ptr<StorageBuffer,$Words> [DescriptorSet(0), Binding(0){second}]
            var @float: ptr<Private,f32>\nvar @word: ptr<Private,u32>"
        );
        let body = "%1: ptr<StorageBuffer,f32> = AccessChain @floats, 0\n%2: f32 = Load %1\nStore @float, %2
            %3: ptr<StorageBuffer,u32> = AccessChain @words, 0\n%4: u32 = Load %3\nStore @word, %4";
        let text = translate("GLCompute", &declarations, body).unwrap().text;
        let modes = text.split("var<storage").skip(1).map(|rest| rest[..rest.find('>').unwrap()].to_owned());
        modes.collect::<Vec<_>>()
    };
    let read_only = ", NonWritable";
    assert_eq!(access(read_only, read_only), [", read"]);
    assert_eq!(access(read_only, ""), [", read_write"]);
    assert_eq!(access("", read_only), [", read_write"]);
}

#[test]
fn constants_are_overrides_unless_a_type_needs_them() {
    let declarations = "const @shared: u32 = spec 4 [SpecId(0)]
        const @own: u32 = spec 3 [SpecId(1)]
        const @unused: bool = spec true [SpecId(2)]
        var @a: ptr<Workgroup,array<u32,@shared>>
        var @b: ptr<Private,array<u32,@own>>";
    let body = "%1: ptr<Workgroup,u32> = AccessChain @a, 0\n%2: ptr<Private,u32> = AccessChain @b, 9
        Store %1, @own\nStore %2, @shared";
    let translation = translate("GLCompute", declarations, body).unwrap();
    assert_has(&translation, &["@id(0) override shared_1: u32 = 4u;", "@id(2) override unused: bool = true;"]);
    assert_has(&translation, &["var<workgroup> a: array<u32, shared_1>;", "var<private> b: array<u32, 3>;"]);
    assert_has(&translation, &["a[0] = 3u;", "b[2] = shared_1;"]);
    assert_eq!(translation.bindings.constants.iter().map(|it| it.id).collect::<Vec<_>>(), [0, 2]);
    assert!(matches!(&translation.warnings[..], [warning] if warning.ends_with("keep their defaults: 1")));
}

/// A compute shader in which `%mine` differs between invocations and `%ours` does not.
fn with_barrier(body: &str) -> Result<Translation, Error> {
    let declarations = "var @local: ptr<Input,u32> [BuiltIn(LocalInvocationIndex)]
        var @group: ptr<Input,vec<u32,3>> [BuiltIn(WorkgroupId)]
        var @kept: ptr<Private,bool>
        fn @wait_if(%c: bool, %other: bool) {\nif %c {\nBARRIER\n}\nReturn\n}
        fn @copy(%to: ptr<Function,bool>, %from: bool) {\nStore %to, %from\nReturn\n}";
    let start = "%flag: ptr<Function,bool> = Variable Function
        %1: u32 = Load @local\n%mine: bool = IEqual %1, 0u
        %2: vec<u32,3> = Load @group\n%3: u32 = CompositeExtract %2, 0\n%ours: bool = IEqual %3, 0u\n";
    let spell =
        |text: &str| text.replace("BARRIER", "ControlBarrier Workgroup, Workgroup, AcquireRelease|WorkgroupMemory");
    translate("GLCompute", &spell(declarations), &spell(&(start.to_owned() + body)))
}

#[test]
fn a_barrier_is_refused_only_where_its_condition_varies() {
    let bodies = [
        "if %IT {\nBARRIER\n}",
        "if %IT {\nReturn\n}\nBARRIER",
        "loop {\nBARRIER\nbreak if %IT\ncontinue\n} continuing {\nrepeat\n}",
        "loop {\nbreak if %ours\ncontinue if %IT\nBARRIER\ncontinue\n} continuing {\nrepeat\n}",
        "switch %3 {\ncase 1 {\nleave if %IT\nBARRIER\nleave\n}\ndefault { leave }\n}",
        "FunctionCall @wait_if, %IT, %mine",
        "if %IT {\nFunctionCall @wait_if, true, true\n}",
        "FunctionCall @copy, %flag, %IT\n%4: bool = Load %flag\nif %4 {\nBARRIER\n}",
        "if %IT {\nStore %flag, true\n}\n%4: bool = Load %flag\nif %4 {\nBARRIER\n}",
    ];
    for body in bodies {
        assert_has(&with_barrier(&body.replace("%IT", "%ours")).unwrap(), &["workgroupBarrier();"]);
        assert_refused(with_barrier(&body.replace("%IT", "%mine")), "a barrier in control flow");
    }
    assert_refused(with_barrier("Store @kept, %ours\n%4: bool = Load @kept\nif %4 {\nBARRIER\n}"), "a barrier");
    with_barrier("loop {\nbreak if %mine\ncontinue\n} continuing {\nrepeat\n}\nBARRIER").unwrap();
}

#[test]
fn draw_parameters_are_supplied_unless_they_are_zero() {
    let declarations = "var @base: ptr<Input,i32> [BuiltIn(BaseInstance)]\nvar @out: ptr<Output,i32> [Location(1)]";
    let body = "%1: i32 = Load @base\nStore @out, %1";
    let translation = translate("Vertex", declarations, body).unwrap();
    assert_has(&translation, &["@group(0) @binding(998) var<uniform> spirula_built_ins: vec4i;"]);
    assert_has(&translation, &["@location(1) @interpolate(flat) _o1: i32,", "@builtin(position) position: vec4f,"]);
    assert_eq!(translation.bindings.built_ins[0].name, "spirula_built_ins.y");
    let bindings = translate_with("Vertex", declarations, body, |it| it.zero_base = true).unwrap().bindings;
    assert!(bindings.built_ins.is_empty() && bindings.resources.is_empty());
}

#[test]
fn options_lift_the_refusals_that_name_them() {
    let size = "var @size: ptr<Output,f32> [BuiltIn(PointSize)]";
    translate("Vertex", size, "Store @size, 1.0").unwrap();
    assert_refused(translate("Vertex", size, "Store @size, 2.0"), "a point size");
    translate_with("Vertex", size, "Store @size, 2.0", |it| it.ignore_point_size = true).unwrap();

    let image = "var @image: ptr<UniformConstant,storage_image<f32,2D>> [DescriptorSet(0), Binding(0)]";
    let write = "%1: storage_image<f32,2D> = Load @image\nImageWrite %1, vec<i32,2>(0, 0), 1.0";
    let with = |format| translate_with("GLCompute", image, write, |it| it.storage_format = format);
    assert_refused(with(None), "no format");
    assert_refused(with(Some(ImageFormat::R32ui)), "the format R32ui");
    assert_has(&with(Some(ImageFormat::R32f)).unwrap(), &["var image: texture_storage_2d<r32float, write>;"]);

    let elect = |implicit| {
        let body = "%1: bool = GroupNonUniformElect Subgroup\nStore @first, %1";
        translate_with("GLCompute", "var @first: ptr<Private,bool>", body, |it| it.implicit_subgroups = implicit)
            .unwrap()
            .text
    };
    assert_eq!(elect(false), format!("enable subgroups;\n{}", elect(true)));
}

#[test]
fn nesting_past_the_languages_limit_is_refused() {
    let nested = |depth| {
        let body = format!("%c: bool = Load @x\n{}Store @x, true\n{}", "if %c {\n".repeat(depth), "}\n".repeat(depth));
        translate("Vertex", "var @x: ptr<Private,bool>", &body)
    };
    nested(60).unwrap();
    assert_refused(nested(64), "limit of 127");
}

#[test]
fn a_comparison_in_a_list_does_not_open_a_template() {
    let declarations = "var @x: ptr<Private,i32>\nvar @let: ptr<Private,vec<bool,2>>";
    let body = "%1: i32 = Load @x\n%2: bool = SLessThan %1, 1\n%3: bool = UGreaterThan %1, -2
        %4: vec<bool,2> = CompositeConstruct %2, %3\nStore @let, %4";
    assert_has(
        &translate("Vertex", declarations, body).unwrap(),
        &["let_1 = vec2<bool>((x < 1i), u32(x) > 0xFFFFFFFEu);"],
    );
}

#[test]
fn a_type_of_two_gibibytes_is_refused() {
    let declare = |ty: &str| {
        let declarations = format!(
            "struct $Pair {{ a: array<array<bool,16384>,16384>, b: array<array<f32,16384>,16384> }}
            var @x: ptr<Private,{ty}>"
        );
        translate("Vertex", &declarations, &format!("%1: {ty} = Load @x\nStore @x, %1"))
    };
    declare("array<array<f32,16384>,32767>").unwrap();
    for ty in ["array<array<f32,16384>,32768>", "array<array<array<array<f32,65535>,65535>,65535>,65535>", "$Pair"] {
        assert_refused(declare(ty), "2 GiB");
    }
}
