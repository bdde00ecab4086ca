use spirula::grammar::{BuiltIn, Code, Decoration, Dim, ExecutionModel, GlslStd450, ImageFormat, Scope};
use spirula::ir::{Builder, Image, Operator, Type, Value};

use crate::{Outcome, compute, inside, text};

#[track_caller]
fn has_type(b: &Builder, value: Value, name: &str) {
    assert_eq!(b.inspect(b.type_of(value).unwrap()).unwrap().to_string(), name);
}

/// The operations of a module's text, in order.
fn operations(text: &str) -> Vec<&str> {
    let results = text.lines().filter(|line| line.starts_with("  %")).filter_map(|line| line.split(" = ").nth(1));
    results.filter_map(|rest| rest.split(' ').next()).collect()
}

#[test]
fn result_types_are_inferred() -> Outcome {
    let mut b = compute();
    let types =
        [b.vector(Type::F32, 2)?, b.vector(Type::F32, 3)?, b.matrix(Type::F32, 2, 3)?, b.matrix(Type::F32, 4, 2)?];
    let [v2, v3, m23, m42] = types.map(|ty| b.zero(ty).unwrap());
    let core: [(Code, &[Value], &str); 9] = [
        (Code::Dot, &[v3, v3], "f32"),
        (Code::FOrdLessThan, &[v2, v2], "vec<bool,2>"),
        (Code::ConvertFToS, &[v3], "vec<i32,3>"),
        (Code::MatrixTimesVector, &[m23, v2], "vec<f32,3>"),
        (Code::VectorTimesMatrix, &[v3, m23], "vec<f32,2>"),
        (Code::MatrixTimesMatrix, &[m23, m42], "mat<f32,4,3>"),
        (Code::Transpose, &[m23], "mat<f32,3,2>"),
        (Code::OuterProduct, &[v3, v2], "mat<f32,2,3>"),
        (Code::GroupNonUniformBallot, &[Scope::Subgroup.into(), true.into()], "vec<u32,4>"),
    ];
    for (code, operands, name) in core {
        let value = b.op(code, operands)?;
        has_type(&b, value, name);
    }
    for (op, operand, name) in [(GlslStd450::Length, v3, "f32"), (GlslStd450::PackHalf2x16, v2, "u32")] {
        let value = b.op(op, &[operand])?;
        has_type(&b, value, name);
    }
    let parts = b.op(GlslStd450::FrexpStruct, &[v2])?;
    let exponent = b.extract(parts, 1)?;
    has_type(&b, exponent, "vec<i32,2>");

    let image = b.image(Type::U32, Image::storage(Dim::Cube, ImageFormat::R32ui).arrayed())?;
    let image = b.resource("image", 0, 0, image)?;
    let image = b.load(&image)?;
    let size = b.op(Code::ImageQuerySize, &[image])?;
    has_type(&b, size, "vec<i32,3>");
    let texel = b.op(Code::ImageRead, &[image, size])?;
    has_type(&b, texel, "vec<u32,4>");
    text(b).map(drop)
}

#[test]
fn operators_choose_their_opcode_by_type() -> Outcome {
    let mut b = compute();
    let (vec2, mat2) = (b.vector(Type::F32, 2)?, b.matrix(Type::F32, 2, 2)?);
    let (v, m, u) = (b.zero(vec2)?, b.zero(mat2)?, b.zero(Type::U32)?);
    let cases: [(Operator, Value, Value, &str); 13] = [
        (Operator::Divide, 7.into(), 2.into(), "SDiv"),
        (Operator::Divide, 7.into(), u, "UDiv"),
        (Operator::Remainder, 7.into(), 2.into(), "SRem"),
        (Operator::Remainder, v, 2.0.into(), "FRem"),
        (Operator::ShiftRight, 7.into(), u, "ShiftRightArithmetic"),
        (Operator::ShiftRight, u, 1.into(), "ShiftRightLogical"),
        (Operator::Less, u, 1.into(), "ULessThan"),
        (Operator::NotEqual, v, v, "FUnordNotEqual"),
        (Operator::Xor, true.into(), true.into(), "LogicalNotEqual"),
        (Operator::Multiply, 2.0.into(), v, "VectorTimesScalar"),
        (Operator::Multiply, 2.0.into(), m, "MatrixTimesScalar"),
        (Operator::Multiply, m, v, "MatrixTimesVector"),
        (Operator::Multiply, v, m, "VectorTimesMatrix"),
    ];
    for (operator, left, right, _) in cases {
        b.binary(operator, left, right)?;
    }
    assert_eq!(operations(&text(b)?), cases.map(|case| case.3));
    Ok(())
}

#[test]
fn a_conversion_reads_its_operand_by_its_sign() -> Outcome {
    let mut b = compute();
    let (i64, u64) = (b.int(64, true)?, b.int(64, false)?);
    let cases: [(Value, Type); 8] = [
        ((-1).into(), u64),
        (1u32.into(), i64),
        (1u32.into(), Type::I32),
        (1u32.into(), Type::F32),
        (1.5.into(), Type::I32),
        (true.into(), Type::F32),
        (1.5.into(), Type::BOOL),
        (1.5.into(), Type::F32),
    ];
    for (value, ty) in cases {
        let converted = b.convert(value, ty)?;
        assert_eq!(b.type_of(converted)?, ty);
    }
    let text = text(b)?;
    let expected =
        ["SConvert", "UConvert", "Bitcast", "Bitcast", "ConvertUToF", "ConvertFToS", "Select", "FUnordNotEqual"];
    assert_eq!(operations(&text), expected);
    assert!(text.contains("Select true, 1.0, 0.0"), "{text}");
    Ok(())
}

#[test]
fn operations_outside_functions_are_constant_expressions() -> Outcome {
    let mut b = Builder::new();
    let size = b.spec_constant("size", 3, 16u32)?;
    let twice = b.mul(size, 2)?;
    let array = b.array(Type::F32, twice)?;
    assert_eq!(b.inspect(array)?.count(), None);
    b.workgroup("tile", array)?;
    let text = b.finish()?.to_string();
    assert!(text.contains("IMul @size, 2u") && text.contains("SpecId(3)"), "{text}");
    Ok(())
}

#[test]
fn a_fragment_shader_gets_what_vulkan_asks_of_it() -> Outcome {
    let mut b = inside(ExecutionModel::Fragment);
    let texture = b.image(Type::F32, Image::texture(Dim::Dim1D))?;
    let texture = b.sampled_image(texture)?;
    let textures = b.runtime_array(texture)?;
    let (textures, which) = (b.resource("textures", 0, 0, textures)?, b.input("which", 0, Type::U32)?);
    let which = b.load(&which)?;
    b.decorate(which, Decoration::NonUniform, &[])?;
    let texture = b.load(&textures.index(which))?;
    let texel = b.sample(texture, 0.5.into(), Some(0.0.into()))?;
    let (red, depth) = (b.extract(texel, 0)?, b.built_in(BuiltIn::FragDepth)?);
    b.store(&depth, red)?;
    let text = text(b)?;
    let counts = ["NonUniform", "Flat", "DepthReplacing", "OriginUpperLeft"].map(|word| text.matches(word).count());
    assert_eq!(counts, [3, 1, 1, 1], "{text}");
    Ok(())
}
