use spirula::grammar::{Code, Dim, ImageFormat, StorageClass};
use spirula::ir::{Builder, Image, Layout, Module, Type, TypeKind};

use crate::{Outcome, refused};

#[test]
fn the_queries() -> Outcome {
    let mut b = Builder::new();
    let (u64, f64, vec3) = (b.int(64, false)?, b.float(64)?, b.vector(Type::F32, 3)?);
    // void, scalar, integer, unsigned, 64-bit, numeric
    let cases = [
        (Type::VOID, TypeKind::Void, "void", "v-----", "void"),
        (Type::BOOL, TypeKind::Bool, "bool", "-s----", "bool"),
        (Type::I32, TypeKind::Int, "i32", "-si--n", "i32"),
        (u64, TypeKind::Int, "u64", "-siu6n", "u64"),
        (f64, TypeKind::Float, "f64", "-s--6n", "f64"),
        (vec3, TypeKind::Vector, "vec<f32,3>", "-----n", "f32"),
        (b.vector(u64, 2)?, TypeKind::Vector, "vec<u64,2>", "-----n", "u64"),
        (b.vector(Type::BOOL, 2)?, TypeKind::Vector, "vec<bool,2>", "------", "bool"),
        (b.matrix(f64, 4, 2)?, TypeKind::Matrix, "mat<f64,4,2>", "-----n", "f64"),
        (b.array(vec3, 8)?, TypeKind::Array, "array<vec<f32,3>,8>", "------", "array<vec<f32,3>,8>"),
        (b.structure("S", &[("x", u64)])?, TypeKind::Struct, "S", "------", "S"),
        (b.sampler(), TypeKind::Sampler, "sampler", "------", "sampler"),
    ];
    for (ty, kind, name, answers, component) in cases {
        let it = b.inspect(ty)?;
        let found = [it.is_void(), it.is_scalar(), it.is_integer(), it.is_unsigned(), it.is_64bit(), it.is_numeric()];
        let found: String =
            found.into_iter().zip("vsiu6n".chars()).map(|(holds, c)| if holds { c } else { '-' }).collect();
        assert_eq!((it.kind(), &*it.to_string(), &*found, it.handle()), (kind, name, answers, ty));
        assert_eq!(it.component_type().to_string(), component);
    }
    let handles = [
        (b.image(Type::F32, Image::texture(Dim::Cube).depth())?, TypeKind::Texture),
        (b.image(Type::F32, Image::storage(Dim::Dim2D, ImageFormat::Rgba8))?, TypeKind::StorageImage),
        (b.extension_type(Code::TypeAccelerationStructureKHR, &[])?, TypeKind::AccelerationStructure),
    ];
    handles.into_iter().try_for_each(|(ty, kind)| b.inspect(ty).map(|it| assert_eq!(it.kind(), kind)))
}

#[test]
fn a_module_tells_its_layouts() -> Outcome {
    let mut b = Builder::new();
    let (weights, matrix) = (b.array(Type::F32, 3)?, b.matrix(Type::F32, 2, 3)?);
    let ty = b.structure("S", &[("weights", weights), ("matrix", matrix), ("last", Type::U32)])?;
    let block = b.block(ty, Layout::SCALAR.row_major())?;
    b.binding("s", 1, 2, StorageClass::StorageBuffer, block)?;
    refused(b.binding("plain", 0, 0, StorageClass::Uniform, ty), "or a block");

    let module = Module::parse(&b.finish()?.to_string())?;
    let global = module.globals().next().unwrap();
    assert_eq!((global.name, global.class), ("s", StorageClass::StorageBuffer));
    let members: Vec<_> =
        global.ty.members().map(|it| (it.name, it.offset, it.ty.stride(), it.matrix_stride, it.row_major)).collect();
    let expected = [
        ("weights", Some(0), Some(4), None, false),
        ("matrix", Some(12), None, Some(8), true),
        ("last", Some(36), None, None, false),
    ];
    assert_eq!(members, expected);
    Ok(())
}
