//! Two shaders, built from nothing.

use spirula::Error;
use spirula::grammar::{BuiltIn, Code, Dim, ExecutionModel, GlslStd450, MemorySemantics, Scope};
use spirula::ir::{Builder, Exit, Image, Module, Operator, Type};

/// A fragment shader that tints a texture, drops what is nearly clear, and applies a gamma.
pub(crate) fn textured() -> Result<Module, Error> {
    let mut b = Builder::new();
    let (vec2, vec3, vec4) = (b.vector(Type::F32, 2)?, b.vector(Type::F32, 3)?, b.vector(Type::F32, 4)?);
    let material = b.structure("Material", &[("cutoff", Type::F32), ("tint", vec4)])?;
    let material = b.uniform_buffer("material", 0, 0, material)?;
    let texture = b.image(Type::F32, Image::texture(Dim::Dim2D))?;
    let texture = b.sampled_image(texture)?;
    let albedo = b.resource("albedo", 0, 1, texture)?;
    let gamma = b.spec_constant("gamma", 0, 2.2)?;
    let (uv, color) = (b.input("uv", 0, vec2)?, b.output("color", 0, vec4)?);

    let main = b.entry_point("main", ExecutionModel::Fragment)?;
    b.begin(main)?;
    let (albedo, uv, tint) = (b.load(&albedo)?, b.load(&uv)?, b.load(&material.field("tint"))?);
    let texel = b.sample(albedo, uv, None)?;
    let tinted = b.mul(texel, tint)?;
    b.set_name(tinted, "tinted")?;

    let (alpha, cutoff) = (b.swizzle(tinted, "a")?, b.load(&material.field("cutoff"))?);
    let is_clear = b.binary(Operator::Less, alpha, cutoff)?;
    b.begin_if(is_clear)?;
    b.op(Code::Kill, &[])?;
    b.end()?;

    let (rgb, exponent) = (b.swizzle(tinted, "rgb")?, b.construct(vec3, &[gamma])?);
    let rgb = b.op(GlslStd450::Pow, &[rgb, exponent])?;
    let result = b.construct(vec4, &[rgb, alpha])?;
    b.store(&color, result)?;
    b.end()?;
    b.finish()
}

/// A compute shader that replaces each number by the length of its Collatz sequence, and keeps the longest.
pub(crate) fn collatz() -> Result<Module, Error> {
    let mut b = Builder::new();
    let numbers = b.runtime_array(Type::U32)?;
    let data = b.structure("Data", &[("longest", Type::U32), ("numbers", numbers)])?;
    let data = b.storage_buffer("data", 0, 0, data)?;
    let batch = b.structure("Batch", &[("first", Type::U32)])?;
    let batch = b.push_constants("batch", batch)?;
    let limit = b.spec_constant("limit", 0, 1000u32)?;

    let count_steps = b.function("count_steps", &[Type::U32], Type::U32)?;
    let start = b.begin(count_steps)?[0];
    b.set_name(start, "start")?;
    // The loop's parameters are its variables, and what it breaks with is its result.
    let state = b.begin_loop(&[start, 0u32.into()])?;
    let (n, steps) = (state[0], state[1]);
    b.set_name(n, "n")?;
    b.set_name(steps, "steps")?;
    let (is_one, is_late) = (b.binary(Operator::LessOrEqual, n, 1)?, b.binary(Operator::Equal, steps, limit)?);
    let is_done = b.binary(Operator::Or, is_one, is_late)?;
    b.exit_if(is_done, Exit::Break, &[steps])?;
    let low_bit = b.binary(Operator::And, n, 1)?;
    let is_even = b.binary(Operator::Equal, low_bit, 0)?;
    b.begin_if(is_even)?;
    let half = b.div(n, 2)?;
    b.exit(Exit::Yield, &[half])?;
    b.begin_else()?;
    let triple = b.mul(n, 3)?;
    let odd = b.add(triple, 1)?;
    b.exit(Exit::Yield, &[odd])?;
    let next = b.end()?[0];
    let more = b.add(steps, 1)?;
    b.exit(Exit::Continue, &[next, more])?;
    let total = b.end()?[0];
    b.ret(Some(total))?;
    b.end()?;

    let main = b.entry_point("main", ExecutionModel::GLCompute)?;
    b.workgroup_size(main, [64, 1, 1])?;
    let id = b.built_in(BuiltIn::GlobalInvocationId)?;
    b.begin(main)?;
    let (first, id) = (b.load(&batch.field("first"))?, b.load(&id.swizzle("x"))?);
    let (index, length) = (b.add(first, id)?, b.length(&data.field("numbers"))?);
    let is_inside = b.binary(Operator::Less, index, length)?;
    b.begin_if(is_inside)?;
    let slot = data.field("numbers").index(index);
    let number = b.load(&slot)?;
    let steps = b.call(count_steps, &[number])?;
    b.store(&slot, steps)?;
    let longest = b.address(&data.field("longest"))?;
    b.op(Code::AtomicUMax, &[longest, Scope::Device.into(), MemorySemantics::None.into(), steps])?;
    b.end()?;
    b.end()?;
    b.finish()
}
