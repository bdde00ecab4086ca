//! Stage interfaces, and several modules together.

use std::fmt::Write;

use spirula_reflect::{Count, DescriptorKind, Pipeline, Reflection, Stage};

use crate::{Shader, handle};

/// A shader that uses a variable of this class for each type, with the decorations given.
fn stage(model: &str, class: &str, variables: &[(&str, &[&str])]) -> Reflection {
    let mut globals = "%three = OpTypeArray %vec4 %c3 %mat2 = OpTypeMatrix %vec2 2
        OpDecorate %block Block OpMemberDecorate %block 2 Location 9 %block = OpTypeStruct %dvec4 %mat2 %float
        %blocks = OpTypeArray %block %c3\n"
        .to_owned();
    let (mut interface, mut body) = (String::new(), String::new());
    for (n, (ty, decorations)) in variables.iter().enumerate() {
        decorations.iter().for_each(|decoration| write!(globals, " OpDecorate %v{n} {decoration}").unwrap());
        write!(globals, " OpName %v{n} \"v{n}\" %p{n} = OpTypePointer {class} {ty} %v{n} = OpVariable %p{n} {class}")
            .unwrap();
        write!(interface, " %v{n}").unwrap();
        write!(body, " %x{n} = OpLoad {ty} %v{n}").unwrap();
    }
    Shader { model, interface: &interface, globals: &globals, body: &body, ..Shader::default() }.reflect()
}

fn conflicts(modules: &[Reflection]) -> Vec<String> {
    Pipeline::new(modules).conflicts.iter().map(ToString::to_string).collect()
}

#[test]
fn members_of_a_block_take_locations_in_turn() {
    let inputs = stage("Geometry", "Input", &[("%blocks", &["Location 1"])]).entry_points.remove(0).inputs;
    let places: Vec<_> = inputs.iter().map(|it| (it.location.unwrap(), it.location_count, it.arrayed)).collect();
    assert_eq!(places, [(1, 2, true), (3, 2, true), (9, 1, true)]);
    assert_eq!(inputs[0].format.unwrap().to_string(), "r64g64b64a64_sfloat");
}

#[test]
fn inputs_are_matched_component_by_component() {
    let vertex = stage("Vertex", "Output", &[("%three", &["Location 0"]), ("%vec2", &["Location 3"])]);
    let with = |ty, decorations| conflicts(&[vertex.clone(), stage("Fragment", "Input", &[(ty, decorations)])]);
    assert_eq!(with("%vec2", &["Location 2", "Component 2"]), [""; 0]);
    assert_eq!(
        with("%vec4", &["Location 3"]),
        ["fragment shader `main` reads `v0` at location 3, component 2, but vertex shader `main` has no output there"]
    );
    assert!(with("%int", &["Location 1"])[0].ends_with("writes `v0` there as f32"));
}

#[test]
fn a_stage_is_matched_with_the_one_just_before_it() {
    let vertex = stage("Vertex", "Output", &[("%vec4", &["Location 0"])]);
    let fragment = stage("Fragment", "Input", &[("%vec4", &["Location 0"])]);
    let geometry = stage("Geometry", "Input", &[("%three", &["Location 0"])]);
    let found = Pipeline::new([&fragment, &vertex, &geometry]).conflicts;
    assert_eq!(found.iter().map(|conflict| conflict.modules).collect::<Vec<_>>(), [[2, 0]]);

    let control = stage("TessellationControl", "Output", &[("%three", &["Location 0"])]);
    let evaluation = stage("TessellationEvaluation", "Input", &[("%vec4", &["Location 0", "Patch"])]);
    assert!(conflicts(&[control, evaluation])[0].contains("reads `v0` for each patch"));
}

fn binding(model: &str, ty: &str, is_used: bool, push_offset: u32) -> Reflection {
    let globals = format!(
        "%pair = OpTypeArray %image %c2 %storage = OpTypeImage %float 2D 0 0 0 2 R32f {}
        OpMemberDecorate %block 0 Offset {push_offset} %block = OpTypeStruct %vec4
        %pointer = OpTypePointer PushConstant %block %push = OpVariable %pointer PushConstant",
        handle("it", 0, ty)
    );
    let body = if is_used { format!("%x = OpLoad {ty} %it") } else { String::new() };
    Shader { model, globals: &globals, body: &body, ..Shader::default() }.reflect()
}

#[test]
fn bindings_and_ranges_merge_across_stages() {
    let modules = [
        binding("Vertex", "%pair", true, 0),
        binding("Geometry", "%storage", false, 0),
        binding("Fragment", "%combined", true, 16),
    ];
    let pipeline = Pipeline::new(&modules);
    assert_eq!(pipeline.conflicts, []);
    let merged = &pipeline.bindings[0];
    assert_eq!((merged.kind, merged.count), (DescriptorKind::CombinedImageSampler, Count::Fixed(2)));
    assert_eq!(merged.stages.iter().collect::<Vec<_>>(), [Stage::Vertex, Stage::Fragment]);
    let ranges: Vec<_> =
        pipeline.push_constant_ranges.iter().map(|it| (it.stages.bits(), it.offset, it.size)).collect();
    assert_eq!(ranges, [(0x9, 0, 16), (0x10, 16, 16)]);
}

#[test]
fn used_bindings_of_two_kinds_conflict() {
    assert_eq!(
        conflicts(&[binding("Vertex", "%image", true, 0), binding("Fragment", "%storage", true, 0)]),
        ["set 0, binding 0 is the sampled_image `it` in vertex shader `main`, \
          but the storage_image `it` in fragment shader `main`"]
    );
}

#[cfg(feature = "ash")]
#[test]
fn results_turn_into_the_structures_of_ash() {
    use ash::vk::{DescriptorType, Format, ShaderStageFlags};

    let pipeline = Pipeline::new(&[binding("MissKHR", "%pair", true, 16)]);
    let [layout] = pipeline.vk_set_layout_bindings(0, 64)[..] else { panic!("one binding is declared") };
    assert!((layout.descriptor_type, layout.descriptor_count) == (DescriptorType::SAMPLED_IMAGE, 2));
    let range = pipeline.vk_push_constant_ranges()[0];
    assert!((range.stage_flags, range.offset, range.size) == (ShaderStageFlags::MISS_KHR, 16, 16));

    let inputs: [(_, &[_]); 5] = [
        ("%mat2", &["Location 0"]),
        ("%vec2", &["Location 2"]),
        ("%float", &["Location 2", "Component 2"]),
        ("%dvec4", &["Location 3"]),
        ("%int", &["Location 5"]),
    ];
    let vertex = stage("Vertex", "Input", &inputs);
    let (attributes, stride) = vertex.vk_vertex_attributes(&vertex.entry_points[0], 0).unwrap();
    let expected = [
        (0, Format::R32G32_SFLOAT, 0),
        (1, Format::R32G32_SFLOAT, 8),
        (2, Format::R32G32B32_SFLOAT, 16),
        (3, Format::R64G64B64A64_SFLOAT, 32),
        (5, Format::R32_SINT, 64),
    ];
    assert!(attributes.iter().map(|it| (it.location, it.format, it.offset)).eq(expected));
    assert_eq!(stride, 72);
}
