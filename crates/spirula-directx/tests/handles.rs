//! Spellings, queries and checks of parameters. The `directx` suite compares with DXC and LLVM.

use spirula_directx::{
    Access, Binding, Class, Contents, Error, Family, Handle, Kind, Normalization, Resource, records,
};

fn handle(parameters: &str) -> Result<Handle, Error> {
    format!("target({parameters})").parse()
}

#[test]
fn each_family_has_its_spellings_and_words() {
    for (parameters, hlsl, words) in [
        (r#""dx.Texture", <2 x i32>, 0, 0, 1, 9"#, "TextureCubeArray<int2>", [9, 0x204]),
        (r#""dx.Texture", i32, 1, 1, 0, 4"#, "RasterizerOrderedTexture3D<uint>", [0x3004, 0x105]),
        (r#""dx.MSTexture", <4 x float>, 0, 8, 0, 3"#, "Texture2DMS<float4, 8>", [3, 0x8_0409]),
        (r#""dx.TypedBuffer", half, 1, 0, 0"#, "RWBuffer<float16_t>", [0x100a, 0x108]),
        (r#""dx.RawBuffer", i8, 0, 0"#, "ByteAddressBuffer", [11, 0]),
        (r#""dx.RawBuffer", { i16, [2 x double] }, 1, 0"#, "RWStructuredBuffer<S>", [0x130c, 24]),
        (r#""dx.FeedbackTexture", 1, 18"#, "FeedbackTexture2DArray<SAMPLER_FEEDBACK_MIP_REGION_USED>", [0x1012, 1]),
        (r#""dx.CBuffer", <{ float, <3 x float> }>"#, "ConstantBuffer<S>", [13, 16]),
        (r#""dx.Sampler", 1"#, "SamplerComparisonState", [0x800e, 0]),
        (r#""dx.RTAccelerationStructure""#, "RaytracingAccelerationStructure", [16, 0]),
    ] {
        let resource = Resource::new(handle(parameters).unwrap());
        assert_eq!(resource.handle.to_string(), format!("target({parameters})"));
        assert_eq!((resource.hlsl("S").as_str(), resource.properties()), (hlsl, words));
    }
}

#[test]
fn a_texture_answers_for_each_parameter() {
    let made = Handle::typed(Kind::Texture1DArray, Contents::Int(32).times(4), true, Access::Write).unwrap();
    assert_eq!(made, handle(r#" "dx.Texture",< 4 x i32 >,1,0,1,6 "#).unwrap());
    assert_eq!((made.is_writeable(), made.is_rov(), made.is_signed()), (true, false, true));
    assert_eq!((made.dimension(), made.class()), (Kind::Texture1DArray, Class::Uav));
    assert_eq!(made.resource_type().unwrap().to_string(), "<4 x i32>");
}

#[test]
fn wrong_parameters_are_named() {
    let count = Error::Count { family: Family::Texture, types: 1, integers: 4 };
    assert_eq!(handle(r#""dx.Texture", float, 0, 0, 2"#), Err(count));
    for (parameters, wrong) in [
        (r#""dx.Texture", float, 2, 0, 0, 2"#, "IsWriteable"),
        (r#""dx.Texture", float, 0, 1, 0, 2"#, "IsROV"),
        (r#""dx.Texture", float, 0, 0, 0, 3"#, "Dimension"),
        (r#""dx.Texture", float, 1, 0, 0, 5"#, "Dimension"),
        (r#""dx.TypedBuffer", <5 x float>, 0, 0, 0"#, "type parameter"),
        (r#""dx.TypedBuffer", { float }, 0, 0, 0"#, "type parameter"),
        (r#""dx.CBuffer", [4294967295 x i32]"#, "type parameter"),
        (r#""dx.Sampler", 3"#, "SamplerType"),
    ] {
        assert!(
            matches!(handle(parameters), Err(Error::Parameter { parameter, .. }) if parameter == wrong),
            "{parameters}"
        );
    }
}

#[test]
fn bad_text_is_an_error() {
    let whole = r#"target("dx.RawBuffer", <{ [2 x <3 x half>], {} }>, 1, 0)"#;
    assert!(whole.parse::<Handle>().is_ok());
    assert!((0..whole.len()).all(|end| whole[..end].parse::<Handle>().is_err()));
    assert!(matches!(handle(&format!("\"dx.CBuffer\", {}", "{".repeat(100_000))), Err(Error::Syntax { .. })));
}

#[test]
fn ids_restart_in_each_class() {
    let mut image = Resource::new(Handle::typed(Kind::Texture2D, Contents::Float(32), false, Access::Write).unwrap());
    (image.normalization, image.is_coherent) = (Some(Normalization::Unorm), true);
    assert_eq!(image.hlsl(""), "globallycoherent RWTexture2D<unorm float>");
    let bytes = |access| Resource::new(Handle::bytes(access));
    let mut bindings = [
        Binding::new("a", bytes(Access::Write), 0, 0),
        Binding::new("b\"", bytes(Access::Read), 1, 2),
        Binding::new("c", image, 3, 4),
    ];
    bindings[2].count = None;
    let records: Vec<_> = records(&bindings).iter().map(ToString::to_string).collect();
    assert_eq!(records[1], r#"!{i32 0, ptr undef, !"b\22", i32 1, i32 2, i32 1, i32 11, i32 0, null}"#);
    assert_eq!(
        records[2],
        r#"!{i32 1, ptr undef, !"c", i32 3, i32 4, i32 -1, i32 2, i1 true, i1 false, i1 false, !{i32 0, i32 14}}"#
    );
}
