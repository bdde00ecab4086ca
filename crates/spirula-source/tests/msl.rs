//! What MSL declares and refuses. The suites `msl` and `msl-run` compile and run it.

use spirula_ir::{Error, ErrorKind};
use spirula_source::bindings::{Descriptor, ResourceKind};
use spirula_source::{MetalSlot, MetalTable, MetalVersion, MslOptions, Translation};

fn translate(
    stage: &str,
    declarations: &str,
    body: &str,
    choose: impl FnOnce(&mut MslOptions),
) -> Result<Translation, Error> {
    let mode = match stage {
        "GLCompute" => "mode LocalSize(8, 2, 1)",
        "Fragment" => "mode OriginUpperLeft",
        _ => "",
    };
    let text = format!(
        "spir 1\nspirv_version 1.3\nentry {stage} \"main\" = @main\n{declarations}\nfn @main() {{\n{mode}\n{body}\nReturn\n}}"
    );
    let mut options = MslOptions::default();
    choose(&mut options);
    spirula_source::msl(&mut spirula_ir::parse(&text).unwrap(), &options, Default::default())
}

fn kernel(declarations: &str, body: &str) -> Translation {
    translate("GLCompute", declarations, body, |_| {}).unwrap()
}

#[track_caller]
fn assert_has(translation: &Translation, lines: &[&str]) {
    let text: Vec<_> = translation.text.lines().map(str::trim).collect();
    assert!(text.join("\n").contains(&lines.join("\n")), "{}", translation.text);
}

const BUFFERS: &str = "struct $Floats [Block] { items: array<f32,stride=4> [Offset(8)] }
    struct $Words [Block] { items: array<u32,stride=4> [Offset(0)] }
    var @floats: ptr<StorageBuffer,$Floats> [DescriptorSet(1), Binding(2)]
    var @words: ptr<StorageBuffer,$Words> [DescriptorSet(1), Binding(2)]
    var @first: ptr<StorageBuffer,$Words> [DescriptorSet(0), Binding(7)]
    var @unused: ptr<StorageBuffer,$Words> [DescriptorSet(0), Binding(0)]";
const USE_BUFFERS: &str = "%n: u32 = ArrayLength @floats, 0
    %a: ptr<StorageBuffer,u32> = AccessChain @words, 0u, 0u
    %b: ptr<StorageBuffer,u32> = AccessChain @first, 0u, 0u
    %c: ptr<StorageBuffer,f32> = AccessChain @floats, 0u, 0u
    Store %a, %n
    Store %b, %n
    Store %c, 1.0";

fn slots(translation: &Translation) -> Vec<(&str, Option<u32>, u32)> {
    let resources = translation.bindings.resources.iter();
    resources.map(|it| (it.name.as_str(), it.slot.unwrap().group, it.slot.unwrap().index)).collect()
}

#[test]
fn used_buffers_are_numbered_in_order_and_views_share_an_index() {
    let translation = kernel(BUFFERS, USE_BUFFERS);
    assert_eq!(
        slots(&translation),
        [("spirula_sizes", None, 2), ("first", None, 0), ("floats", None, 1), ("words", None, 1)]
    );
    assert_has(&translation, &["device Floats& floats = *(device Floats*)spirula_buffer1;"]);
    assert_has(&translation, &["uint n = subsat(spirula_sizes[0], 8u) / 4u;"]);
    let map = &translation.bindings;
    assert_eq!((map.resources[0].kind, map.resources[2].size_index), (ResourceKind::BufferSizes, Some(0)));
    assert_eq!(map.workgroup.unwrap().size, [8, 2, 1]);
}

#[test]
fn an_argument_buffer_takes_the_index_of_its_set() {
    let translation = translate("GLCompute", BUFFERS, USE_BUFFERS, |it| it.argument_buffers = true).unwrap();
    let expected = [("spirula_sizes", None, 2), ("first", Some(0), 0), ("floats", Some(1), 0), ("words", Some(1), 0)];
    assert_eq!(slots(&translation), expected);
    assert_has(&translation, &["constant spirula_Set1& spirula_set1 [[buffer(1)]],"]);
}

#[test]
fn a_chosen_slot_is_kept_free_and_must_exist() {
    let choose = |places: &[(u32, u32, u32)]| {
        let slot = |&(set, binding, index): &_| MetalSlot {
            descriptor: Some(Descriptor { set, binding }),
            table: MetalTable::Buffer,
            index,
        };
        translate("GLCompute", BUFFERS, USE_BUFFERS, |it| it.slots.extend(places.iter().map(slot)))
    };
    assert_eq!(slots(&choose(&[(1, 2, 0)]).unwrap())[1..3], [("first", None, 1), ("floats", None, 0)]);
    assert_eq!(choose(&[(1, 2, 4), (0, 7, 4)]).unwrap_err().kind(), ErrorKind::Usage);
    assert!(choose(&[(1, 2, 31)]).unwrap_err().message().contains("a buffer index past 30"));
}

#[test]
fn more_samplers_than_slots_make_an_argument_buffer() {
    let declarations =
        "var @maps: ptr<UniformConstant,array<sampled<texture<f32,2D>>,17>> [DescriptorSet(0), Binding(0)]
        var @color: ptr<Output,vec<f32,4>> [Location(0)]";
    let body = "%at: vec<f32,2> = CompositeConstruct 0.0, 1.0
        %p: ptr<UniformConstant,sampled<texture<f32,2D>>> = AccessChain @maps, 16u
        %map: sampled<texture<f32,2D>> = Load %p
        %texel: vec<f32,4> = ImageSampleImplicitLod %map, %at
        Store @color, %texel";
    let translation = translate("Fragment", declarations, body, |_| {}).unwrap();
    assert_has(
        &translation,
        &["array<texture2d<float>, 17> maps [[id(0)]];", "array<sampler, 17> maps_sampler [[id(17)]];"],
    );
    assert!(translation.warnings[0].contains("argument buffer"));
}

#[test]
fn a_buffer_is_packed_and_padded_and_its_gaps_are_never_written() {
    let declarations = "struct $Light {\nat: vec<f32,3> [Offset(0)]\npower: f32 [Offset(28)]\n}
        struct $Data [Block] { lights: array<$Light,2,stride=48> [Offset(0)] }
        var @data: ptr<StorageBuffer,$Data> [DescriptorSet(0), Binding(0)]";
    let body = "%from: ptr<StorageBuffer,$Light> = AccessChain @data, 0u, 0u
        %to: ptr<StorageBuffer,$Light> = AccessChain @data, 0u, 1u
        %light: $Light = Load %from
        Store %to, %light";
    let translation = kernel(declarations, body);
    assert_has(&translation, &["struct Light {", "packed_float3 at;", "uchar spirula_padding1[16];", "float power;"]);
    assert_has(&translation, &["array<spirula_padded<Light, 16>, 2> lights;"]);
    assert_has(&translation, &["data.lights[1].spirula_value.at = "]);
}

#[test]
fn what_may_overflow_has_no_sign_and_is_not_promoted() {
    let declarations = "var @wide: ptr<Private,i32>\nvar @narrow: ptr<Private,u16>";
    let body = "%1: i32 = Load @wide\n%2: i32 = SNegate %1\nStore @wide, %2
        %3: u16 = Load @narrow\n%4: u16 = IMul %3, %3\nStore @narrow, %4";
    assert_has(&kernel(declarations, body), &["wide = int(-uint(wide));", "narrow = ushort(uint(narrow) * narrow);"]);
}

#[test]
fn only_a_constant_that_sizes_an_array_is_fixed() {
    let declarations = "const @count: u32 = spec 4 [SpecId(3)]\nconst @scale: f32 = spec 2.0 [SpecId(5)]
        var @table: ptr<Workgroup,array<f32,@count>>";
    let translation = kernel(declarations, "%1: ptr<Workgroup,f32> = AccessChain @table, 0u\nStore %1, @scale");
    assert_has(
        &translation,
        &["constant float scale = is_function_constant_defined(spirula_constant5) ? spirula_constant5 : 2.0f;"],
    );
    assert_has(&translation, &["threadgroup array<float, 4> table;"]);
    assert_eq!(translation.bindings.constants.iter().map(|it| it.id).collect::<Vec<_>>(), [5]);
    assert!(translation.warnings[0].contains("constants 3 are fixed"));
}

#[test]
fn a_memory_barrier_joins_the_control_barrier_after_it_or_needs_a_later_version() {
    let (fence, barrier) = ("MemoryBarrier 1u, 72u\n", "ControlBarrier 2u, 2u, 264u\n");
    let joined = kernel("", &[fence, barrier].concat());
    assert_has(&joined, &["{", "threadgroup_barrier(mem_flags::mem_device | mem_flags::mem_threadgroup);"]);
    assert_eq!(joined.bindings.profile.as_deref(), Some("macos-metal2.3"));
    assert_eq!(kernel("", fence).bindings.profile.as_deref(), Some("metal3.2"));
    let error = translate("GLCompute", "", fence, |it| it.version = MetalVersion::new(3, 1)).unwrap_err();
    assert_eq!((error.kind(), error.help()), (ErrorKind::Unsupported, Some("choose Metal 3.2 or later")));
}

#[test]
fn what_metal_lacks_is_refused_by_name() {
    for (stage, declarations, body, feature) in [
        ("Geometry", "", "", "the stage Geometry"),
        ("GLCompute", "var @x: ptr<Private,f64>", "%1: f64 = Load @x\nStore @x, %1", "64-bit floats"),
        (
            "Vertex",
            "var @x: ptr<Input,i32> [BuiltIn(DrawIndex)]\nvar @y: ptr<Private,i32>",
            "%1: i32 = Load @x\nStore @y, %1",
            "DrawIndex",
        ),
    ] {
        let error = translate(stage, declarations, body, |_| {}).unwrap_err();
        assert!(error.kind() == ErrorKind::Unsupported && error.message().contains(feature), "{error}");
    }
}
