//! Kinds, counts, sizes and specialization.

use spirula_reflect::{Count, DescriptorKind as Kind, Options, Reflection, Stage, TypeKind};

use crate::{SCENE, Shader, bound, handle, reflect};

const BLOCK: &str = "OpMemberDecorate %block 0 Offset 0 %block = OpTypeStruct %uint\n";

fn declaring(globals: &str) -> Reflection {
    Shader { globals, ..Shader::default() }.reflect()
}

#[test]
fn each_type_has_its_kind() {
    let handles = [
        ("OpTypeImage %float 2D 0 0 0 1 Unknown", Kind::SampledImage),
        ("OpTypeImage %float 2D 0 0 0 2 R32f", Kind::StorageImage),
        ("OpTypeImage %float Buffer 0 0 0 1 Unknown", Kind::UniformTexelBuffer),
        ("OpTypeImage %float Buffer 0 0 0 2 R32f", Kind::StorageTexelBuffer),
        ("OpTypeImage %float SubpassData 0 0 0 2 Unknown", Kind::InputAttachment),
        ("OpTypeSampledImage %image", Kind::CombinedImageSampler),
        ("OpTypeSampledImage %texels", Kind::UniformTexelBuffer),
        ("OpTypeSampler", Kind::Sampler),
        ("OpTypeAccelerationStructureKHR", Kind::AccelerationStructure),
        ("OpTypeTensorARM %float", Kind::Tensor),
    ];
    for (ty, kind) in handles {
        let globals =
            format!("%texels = OpTypeImage %int Buffer 0 0 0 1 Unknown %ty = {ty} {}", handle("it", 0, "%ty"));
        assert_eq!(declaring(&globals).resources[0].declaration.kind, kind, "{ty}");
    }
    let buffers = [
        ("Block", "Uniform", Kind::UniformBuffer),
        ("BufferBlock", "Uniform", Kind::StorageBuffer),
        ("Block", "StorageBuffer", Kind::StorageBuffer),
    ];
    for (decoration, class, kind) in buffers {
        let globals = format!("OpDecorate %block {decoration} {BLOCK} {}", bound("it", 0, class, "%block"));
        assert_eq!(declaring(&globals).resources[0].declaration.kind, kind, "{decoration} {class}");
    }
}

#[test]
fn counts_are_fixed_or_unbounded() {
    let arrays = "%three = OpTypeArray %image %c3 %six = OpTypeArray %three %c2 %any = OpTypeRuntimeArray %image";
    let reflection = declaring(&[arrays, &handle("a", 1, "%any"), &handle("b", 0, "%six")].join("\n"));
    let counts: Vec<_> = reflection.entry_points[0].bindings.iter().map(|it| (it.binding, it.count)).collect();
    assert_eq!(counts, [(0, Count::Fixed(6)), (1, Count::Unbounded)]);
}

#[test]
fn a_shared_binding_serves_what_is_used() {
    let globals = [BLOCK, &handle("i", 0, "%image"), &handle("s", 0, "%sampler"), &bound("b", 0, "Uniform", "%block")];
    let (image, sampler, buffer) = ("%1 = OpLoad %image %i", "%2 = OpLoad %sampler %s", "%3 = OpLoad %block %b");
    let cases: [(&[&str], _); 4] = [
        (&[buffer], Kind::UniformBuffer),
        (&[image], Kind::SampledImage),
        (&[image, sampler], Kind::CombinedImageSampler),
        (&[image, buffer], Kind::Mutable),
    ];
    for (body, kind) in cases {
        let reflection = Shader { globals: &globals.concat(), body: &body.join(" "), ..Shader::default() }.reflect();
        let [binding] = &reflection.entry_points[0].bindings[..] else { panic!("one binding is declared") };
        assert_eq!((binding.kind, binding.resources.clone()), (kind, 0..3));
    }
}

#[test]
fn counters_are_found_by_decoration_and_by_name() {
    let buffer = |name, binding| bound(name, binding, "StorageBuffer", "%block");
    let notes = "OpDecorateId %a CounterBuffer %c OpName %d \"counter.var.b\"
        OpDecorateString %a UserTypeGOOGLE \"appendstructuredbuffer\"";
    let reflection =
        declaring(&[notes, BLOCK, &buffer("a", 0), &buffer("b", 1), &buffer("c", 2), &buffer("d", 3)].join("\n"));
    let counters: Vec<_> = reflection.resources.iter().map(|it| it.counter).collect();
    assert_eq!(counters, [Some(2), Some(3), None, None]);
    assert_eq!(reflection.resources[0].user_type.as_deref(), Some("appendstructuredbuffer"));
}

#[test]
fn the_push_constant_range_spans_the_members_in_any_order() {
    let globals = "OpMemberDecorate %block 0 Offset 36 OpMemberDecorate %block 1 Offset 18
        %short = OpTypeInt 16 0 %block = OpTypeStruct %short %short
        %pointer = OpTypePointer PushConstant %block %push = OpVariable %pointer PushConstant";
    let block = declaring(globals).entry_points.remove(0).push_constants.unwrap();
    assert_eq!((block.offset, block.size, block.used), (16, 24, false));
}

#[test]
fn a_member_in_the_last_stride_of_an_array_ends_the_struct() {
    let globals =
        "OpMemberDecorate %block 0 Offset 0 OpMemberDecorate %block 1 Offset 24 OpDecorate %two ArrayStride 16
        %two = OpTypeArray %vec2 %c2 %block = OpTypeStruct %two %float\n";
    let reflection = declaring(&[globals, &bound("it", 0, "Uniform", "%block")].concat());
    assert_eq!(reflection.types[reflection.resources[0].ty].size, Some(28));
}

#[test]
fn specializing_evaluates_every_size_again() {
    for options in
        [Options::default().specialize(7, 9), Options::default().specialize(7, 1).specialize("lights", "0x9")]
    {
        let reflection = reflect(SCENE, &options).unwrap();
        let compute = &reflection.entry_points[1];
        assert_eq!((compute.workgroup_size, compute.workgroup_size_ids), (Some([9, 1, 1]), [Some(7), None, None]));
        assert_eq!(compute.workgroup_memory, Some(9 * 16));
        assert_eq!(reflection.resources[1].declaration.count, Count::Specialized(9));
        assert_eq!(reflection.types[reflection.resources[0].ty].size, Some(48 + 18 * 16));
        assert_eq!((reflection.spec_constants[0].default, reflection.spec_constants[0].value), (3, 9));
    }
}

#[test]
fn the_workgroup_size_constant_overrides_the_mode() {
    let sizes = ["OpSpecConstantComposite %uvec3 %c3 %c2 %c1", "OpSpecConstantOp %uvec3 IAdd %half %other"];
    for size in sizes {
        let globals = format!(
            "OpExecutionMode %main LocalSize 1 1 1 OpDecorate %size BuiltIn WorkgroupSize %uvec3 = OpTypeVector %uint 3
            %half = OpConstantComposite %uvec3 %c2 %c1 %c0 %other = OpConstantComposite %uvec3 %c1 %c1 %c1 %size = {size}"
        );
        let reflection = Shader { model: "GLCompute", globals: &globals, ..Shader::default() }.reflect();
        assert_eq!(reflection.entry_points[0].workgroup_size, Some([3, 2, 1]), "{size}");
    }
}

#[test]
fn options_that_do_not_fit_are_wrong_usage() {
    let cases = [
        (Options::default().specialize("dark", 1), "it has 7 (lights)"),
        (Options::default().specialize(7, -1), "fits the type"),
        (Options::default().specialize(7, 1_u64 << 32), "fits the type"),
        (Options::default().entry_point("shade:vertex"), "it has shade:fragment, count:compute"),
    ];
    for (options, help) in cases {
        let error = reflect(SCENE, &options).unwrap_err();
        assert!(error.is_usage() && error.help().contains(help), "{error}: {}", error.help());
    }
    let chosen = reflect(SCENE, &Options::default().entry_point("count:glcompute")).unwrap().entry_points;
    assert_eq!(chosen.iter().map(|entry| entry.stage).collect::<Vec<_>>(), [Stage::Compute]);
}

#[test]
fn a_negative_number_of_descriptors_is_refused() {
    let globals = format!("%n = OpSpecConstant %int -1 %array = OpTypeArray %image %n {}", handle("it", 0, "%array"));
    let error = reflect(&Shader { globals: &globals, ..Shader::default() }.text(), &Options::default()).unwrap_err();
    assert!(error.to_string().contains("negative"), "{error}");
}

#[test]
fn an_address_can_point_to_its_own_struct() {
    let types = reflect(SCENE, &Options::default()).unwrap().types;
    let node = types.iter().position(|ty| ty.name == "Node").unwrap();
    let TypeKind::Struct { members, .. } = &types[node].kind else { panic!("it is a struct") };
    assert!(matches!(types[members[0].ty].kind, TypeKind::Pointer { pointee, .. } if pointee == Some(node)));
    assert_eq!(types[node].size, Some(12));
}

#[test]
fn a_payload_has_a_location_and_a_size() {
    let globals = "OpDecorate %hit Location 1 %Hit = OpTypeStruct %bool %vec4
        %pointer = OpTypePointer RayPayloadKHR %Hit %hit = OpVariable %pointer RayPayloadKHR";
    let reflection = Shader { model: "RayGenerationKHR", globals, ..Shader::default() }.reflect();
    let payload = &reflection.entry_points[0].variables[0];
    assert_eq!((payload.location, payload.size), (Some(1), Some(32)));
}

#[test]
fn a_float_that_is_too_large_is_refused() {
    let module = "OpDecorate %c SpecId 0  %float = OpTypeFloat 32  %c = OpSpecConstant %float 1";
    let value = |text| reflect(module, &Options::default().specialize(0, text)).map(|it| it.spec_constants[0].value);
    assert!(value("1e39").unwrap_err().to_string().contains("not a value of type f32"));
    assert_eq!(value("inf").unwrap(), u64::from(f32::INFINITY.to_bits()));
}
