//! Layouts, against offsets that were worked out by hand from the Vulkan specification's alignment rules.

use spirula_ir::{Decorations, Layouter, Member, Module, Packing, Stride, Struct, Symbol, Type, TypeKind};

fn structure(module: &mut Module, members: &[Type]) -> Type {
    let members = members.iter().map(|&ty| Member::new(Symbol::EMPTY, ty)).collect();
    module.add_struct(Struct { name: Symbol::EMPTY, decorations: Decorations::NONE, members })
}

fn array(module: &mut Module, element: Type, length: Option<u64>) -> Type {
    let length = length.map(|length| module.splat(Type::U32, length));
    module.intern_type(TypeKind::Array { element, length, stride: Stride::Implicit })
}

fn matrix(module: &mut Module, columns: u32, rows: u32) -> Type {
    let column = module.vector_type(Type::F32, rows);
    module.intern_type(TypeKind::Matrix { column, count: columns })
}

/// Each member's offset, then its array stride and matrix stride or zero; and the struct's size.
fn lay_out(module: &mut Module, ty: Type, packing: Packing, row_major: bool) -> (Vec<[u32; 3]>, u64) {
    let mut layouter = Layouter::new(packing);
    let applied = layouter.apply(module, ty, row_major).unwrap();
    let numbers = module.members(applied).iter().map(|member| {
        let stride =
            if let TypeKind::Array { stride: Stride::Bytes(bytes), .. } = module.kind(member.ty) { bytes } else { 0 };
        [member.offset.unwrap(), stride, member.matrix.map_or(0, |matrix| matrix.stride)]
    });
    let numbers = numbers.collect();
    assert_eq!(spirula_ir::verify(module), []);
    (numbers, layouter.extent(module, ty, row_major).unwrap().size)
}

#[test]
fn scalars_vectors_arrays_and_structs() {
    let module = &mut Module::default();
    let (vec2, vec3) = (module.vector_type(Type::F32, 2), module.vector_type(Type::F32, 3));
    let (floats, inner) = (array(module, Type::F32, Some(3)), structure(module, &[vec2, Type::F32]));
    let (inners, tail) = (array(module, inner, Some(2)), array(module, vec3, None));
    let ty = structure(module, &[Type::F32, vec3, Type::U32, floats, inner, Type::I32, inners, tail]);
    let expected = [
        (Packing::Std140, [0, 16, 28, 32, 80, 96, 112, 144], [16, 16, 16]),
        (Packing::Std430, [0, 16, 28, 32, 48, 64, 72, 112], [4, 16, 16]),
        (Packing::Scalar, [0, 4, 16, 20, 32, 44, 48, 72], [4, 12, 12]),
    ];
    for (packing, offsets, strides) in expected {
        let (members, _) = lay_out(module, ty, packing, false);
        assert_eq!(members.iter().map(|it| it[0]).collect::<Vec<_>>(), offsets, "{packing:?}");
        assert_eq!([3, 6, 7].map(|index| members[index][1]), strides, "{packing:?}");
    }
}

#[test]
fn matrices_in_either_order() {
    let module = &mut Module::default();
    let (square, tall) = (matrix(module, 2, 2), matrix(module, 2, 3));
    let talls = array(module, tall, Some(2));
    let ty = structure(module, &[Type::F32, square, talls, Type::F32]);
    let expected = [
        (Packing::Std140, false, [[16, 0, 16], [48, 32, 16], [112, 0, 0]], 128),
        (Packing::Std140, true, [[16, 0, 16], [48, 48, 16], [144, 0, 0]], 160),
        (Packing::Std430, false, [[8, 0, 8], [32, 32, 16], [96, 0, 0]], 112),
        (Packing::Std430, true, [[8, 0, 8], [24, 24, 8], [72, 0, 0]], 80),
        (Packing::Scalar, false, [[4, 0, 8], [20, 24, 12], [68, 0, 0]], 72),
        (Packing::Scalar, true, [[4, 0, 8], [20, 24, 8], [68, 0, 0]], 72),
    ];
    for (packing, row_major, members, size) in expected {
        let found = lay_out(module, ty, packing, row_major);
        assert_eq!((&found.0[1..], found.1), (&members[..], size), "{packing:?} {row_major}");
    }
}

#[test]
fn narrow_and_wide_scalars() {
    let module = &mut Module::default();
    let byte = module.intern_type(TypeKind::Int { bits: 8, signed: false });
    let [half, double] = [16, 64].map(|bits| module.intern_type(TypeKind::Float { bits, encoding: None }));
    let (half3, double3) = (module.vector_type(half, 3), module.vector_type(double, 3));
    let ty = structure(module, &[byte, half3, byte, double3, half]);
    let offsets = |(members, size): (Vec<[u32; 3]>, u64)| (members.iter().map(|it| it[0]).collect::<Vec<_>>(), size);
    assert_eq!(offsets(lay_out(module, ty, Packing::Std430, false)), (vec![0, 8, 14, 32, 56], 64));
    assert_eq!(offsets(lay_out(module, ty, Packing::Scalar, false)), (vec![0, 2, 8, 16, 40], 42));
}

#[test]
fn what_has_no_layout_is_refused() {
    let module = &mut Module::default();
    let (open, huge) = (array(module, Type::F32, None), array(module, Type::F32, Some(1 << 30)));
    for (members, message) in
        [([Type::F32, Type::BOOL], "bool cannot lie"), ([open, Type::F32], "not known yet"), ([huge, huge], "32 bits")]
    {
        let ty = structure(module, &members);
        let error = Layouter::new(Packing::Std430).apply(module, ty, false).unwrap_err();
        assert!(error.message().contains(message), "{error}");
    }
}

#[test]
fn a_struct_that_is_used_twice_is_copied_once() {
    let module = &mut Module::default();
    let ty = (0..24).fold(Type::F32, |part, _| structure(module, &[part, part]));
    let before = module.type_count();
    assert_eq!(lay_out(module, ty, Packing::Std430, false).0[1][0], 4 << 23);
    assert_eq!(module.type_count(), before + 24);
}
