use expect_test::expect;
use spirula::ir::Type;

use crate::{Outcome, compute, refused, text};

#[test]
fn steps_become_one_access_chain_and_swizzles_compose() -> Outcome {
    let mut b = compute();
    let vec4 = b.vector(Type::F32, 4)?;
    let colors = b.array(vec4, 3)?;
    let light = b.structure("Light", &[("index", Type::I32), ("colors", colors)])?;
    let light = b.variable("light", light)?;
    let index = b.load(&light.index(0))?;
    let color = light.field("colors").index(index);
    let pair = b.load(&color.swizzle("wzy").swizzle("bg"))?;
    b.store(&color.swizzle("wx"), pair)?;
    b.store(&color.swizzle("zw").index(0), 1.0)?;
    expect![[r#"
        spir 1
        spirv_version 1.3

        entry GLCompute "main" = @main

        struct $Light {
          index: i32
          colors: array<vec<f32,4>,i32(3)>
        }

        fn @main() {
          mode LocalSize(1, 1, 1)
          %light: ptr<Function,$Light> = Variable Function
          %1: ptr<Function,i32> = AccessChain %light, 0u
          %2: i32 = Load %1
          %3: ptr<Function,vec<f32,4>> = AccessChain %light, 1u, %2
          %4: vec<f32,4> = Load %3
          %5: vec<f32,2> = VectorShuffle %4, %4, 1, 2
          %6: f32 = CompositeExtract %5, 0
          %7: ptr<Function,f32> = AccessChain %light, 1u, %2, 3u
          Store %7, %6
          %8: f32 = CompositeExtract %5, 1
          %9: ptr<Function,f32> = AccessChain %light, 1u, %2, 0u
          Store %9, %8
          %10: ptr<Function,f32> = AccessChain %light, 1u, %2, 2u
          Store %10, 1.0
          Return
        }
    "#]]
    .assert_eq(&text(b)?);
    Ok(())
}

#[test]
fn values_from_buffers_have_their_plain_types() -> Outcome {
    let mut b = compute();
    let weights = b.array(Type::F32, 2)?;
    let item = b.structure("Item", &[("weights", weights)])?;
    let holder = b.structure("Holder", &[("item", item)])?;
    let (from, to) = (b.uniform_buffer("from", 0, 0, holder)?, b.storage_buffer("to", 0, 1, holder)?);
    assert_eq!(b.type_of_place(&from)?, holder);
    assert_eq!(b.type_of_place(&to.field("item").field("weights"))?, weights);
    let value = b.load(&from.field("item"))?;
    assert_eq!(b.type_of(value)?, item);
    b.store(&to.field("item"), value)?;
    assert_eq!(text(b)?.matches("CopyLogical").count(), 2);
    Ok(())
}

#[test]
fn wrong_steps_are_refused() -> Outcome {
    let mut b = compute();
    let (vec2, index) = (b.vector(Type::F32, 2)?, b.add(0, 0)?);
    let pair = b.structure("Pair", &[("v", vec2)])?;
    let (pair, zero) = (b.variable("pair", pair)?, b.zero(vec2)?);
    let v = pair.field("v");
    refused(b.load(&pair.field("w")), "Pair has no field `w`");
    refused(b.load(&pair.index(index)), "does not select a part");
    refused(b.load(&v.index(2)), "does not select a part");
    refused(b.load(&v.index(0.5)), "must be an integer");
    refused(b.load(&v.swizzle("xz")), "not a swizzle");
    refused(b.load(&v.swizzle("xg")), "not a swizzle");
    refused(b.load(&v.swizzle("yx").index(index)), "must be a constant");
    refused(b.load(&zero.into()), "typed pointer");
    refused(b.store(&v.swizzle("xx"), zero), "twice");
    refused(b.store(&v, 1.0), "holds vec<f32,2>");
    refused(b.address(&v.swizzle("yx")), "no address");
    refused(b.length(&v), "runtime array");
    text(b).map(drop)
}
