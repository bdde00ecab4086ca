use spirula::grammar::{BuiltIn, Code, ExecutionModel, GlslStd450, StorageClass};
use spirula::ir::{Builder, Exit, Operand, Type, Value};

use crate::{Outcome, compute, inside, refused, text};

#[test]
fn a_value_stays_in_its_region_function_and_module() -> Outcome {
    let mut b = compute();
    let outer = b.add(1, 2)?;
    b.begin_if(true)?;
    let inner = b.add(outer, 1)?;
    b.begin_else()?;
    refused(b.add(inner, 1), "out of scope");
    b.end()?;
    let parameter = b.begin_loop(&[outer])?[0];
    b.exit(Exit::Break, &[])?;
    b.end()?;
    refused(b.add(parameter, 1), "out of scope");
    b.end()?;
    refused(b.add(outer, 1), "another function");

    let other = b.function("other", &[], Type::VOID)?;
    b.begin(other)?;
    refused(b.add(outer, 1), "another function");
    let (vec2, global) = (b.vector(Type::F32, 2)?, b.workgroup("shared", Type::F32)?);
    let mut stranger = compute();
    refused(stranger.add(outer, 1), "another module");
    refused(stranger.load(&global), "another module");
    refused(stranger.zero(vec2), "another module");
    refused(stranger.call(other, &[]), "another module");
    text(b).and(text(stranger)).map(drop)
}

#[test]
fn regions_open_and_close_in_order() -> Outcome {
    let mut b = Builder::new();
    refused(b.end(), "no function is open");
    refused(b.add(1.0, 2.0), "no function is open");
    let f = b.function("f", &[], Type::I32)?;
    b.begin(f)?;
    refused(b.begin(f), "still open");
    refused(b.begin_else(), "first arm of an if");
    refused(b.begin_continuing(), "body of a loop");
    refused(b.begin_case(&[1]), "in a switch");
    refused(b.end(), "must return i32");
    b.begin_switch(1u32)?;
    refused(b.add(1, 2), "start with a case");
    refused(b.begin_case(&[-1]), "does not fit");
    b.begin_default()?;
    refused(b.begin_default(), "default already");
    b.begin_case(&[1])?;
    refused(b.begin_case(&[2, 1]), "two cases");
    b.exit(Exit::Fallthrough, &[])?;
    refused(b.add(1, 2), "nothing can follow");
    refused(b.end(), "last case");
    refused(b.finish(), "still open");
    Ok(())
}

#[test]
fn exits_need_somewhere_to_go_and_agreeing_values() -> Outcome {
    let mut b = compute();
    for exit in [Exit::Yield, Exit::Leave, Exit::Fallthrough, Exit::Break, Exit::Continue, Exit::Repeat] {
        assert!(b.exit(exit, &[]).is_err(), "{exit:?}");
    }
    b.begin_switch(0)?;
    b.begin_default()?;
    b.begin_loop(&[0.into()])?;
    refused(b.exit(Exit::Leave, &[]), "a loop is in between");
    refused(b.exit_if(1.into(), Exit::Break, &[]), "must be a bool");
    b.exit_if(true.into(), Exit::Break, &[1.into()])?;
    refused(b.exit(Exit::Break, &[1.0.into()]), "of type f32, but must be i32");
    refused(b.exit(Exit::Break, &[]), "0 values are passed, but 1");
    b.begin_continuing()?;
    refused(b.exit(Exit::Continue, &[]), "only the body");
    refused(b.end(), "0 values are passed, but 1");
    Ok(())
}

#[test]
fn wrong_types_and_operands_are_refused_at_once() -> Outcome {
    let mut b = compute();
    refused(b.add(1.0, 1), "Add does not apply to f32 and i32");
    refused(b.add(1u32, -1).and_then(|sum| b.add(sum, true)), "does not apply");
    refused(b.op(GlslStd450::Sin, &[1.into()]), "must be a float");
    refused(b.op(Code::FAdd, &[1.0.into()]), "too few operands");
    refused(b.op(Code::Bitcast, &[1.0.into()]), "does not follow from (f32)");
    refused(b.op(Code::UDiv, &[1.into(), 1.into()]), "unsigned");
    refused(b.op(Code::Label, &[]), "a form of its own");
    refused(b.op(Code(0xfff0), &[]), "unknown operation");
    refused(b.vector(Type::F32, 1), "2 to 1024");
    refused(b.array(Type::F32, 0), "positive");
    refused(b.function("a\0b", &[], Type::VOID), "NUL");
    let id = b.built_in(BuiltIn::LocalInvocationIndex)?;
    refused(b.store(&id, 1u32), "can be written");
    let block = b.structure("Block", &[("x", Type::F32)])?;
    let block = b.uniform_buffer("block", 0, 0, block)?;
    refused(b.store(&block.field("x"), 1.0), "uniform buffer");
    text(b).map(drop)
}

#[test]
fn finishing_applies_the_rules_of_stages_and_calls() -> Outcome {
    let mut b = inside(ExecutionModel::Vertex);
    b.op(Code::DPdx, &[1.0.into()])?;
    refused(text(b), "a Vertex shader reaches this OpDPdx");

    let mut b = compute();
    let helper = b.function("helper", &[], Type::VOID)?;
    b.call(helper, &[])?;
    refused(text(b), "has no code");
    Ok(())
}

#[test]
fn depth_is_limited() {
    let mut b = compute();
    refused((0..600).try_fold(Type::F32, |ty, _| b.array(ty, 1)), "too deep");
    refused((0..5000).try_for_each(|_| b.begin_if(true)), "too deep");
}

/// The verifier reports faults of form first, so its first error shows that no step has let one through.
#[test]
fn no_operation_on_any_operands_panics() -> Outcome {
    let mut b = compute();
    let (vec3, matrix) = (b.vector(Type::F32, 3)?, b.matrix(Type::F32, 2, 3)?);
    let (array, empty) = (b.array(vec3, 2)?, b.structure("Empty", &[])?);
    let mut values: Vec<Value> = vec![true.into(), 1u32.into(), 1.0.into()];
    for ty in [vec3, matrix, array, empty] {
        values.push(b.zero(ty)?);
    }
    values.extend([b.global("x", StorageClass::Private, array)?.root(), b.op(Code::Nop, &[])?]);
    let mut pool: Vec<Operand<'_>> = values.into_iter().map(Operand::Value).collect();
    pool.extend([Operand::Literal(1), Operand::Type(vec3), Operand::Text("x")]);
    let core = Code::table().entries().iter().map(|entry| Code(entry.value() as u16).into());
    let operations = core.chain((0..90).map(|number| GlslStd450(number).into()));
    let mut accepted = 0;
    for operation in operations.collect::<Vec<spirula::ir::Operation>>() {
        b.begin_if(true)?;
        for (index, &first) in pool.iter().enumerate() {
            let (second, third) = (pool[index * 5 % pool.len()], pool[index * 7 % pool.len()]);
            for operands in [&[first][..], &[first, first], &[first, second], &[first, second, third]] {
                accepted += usize::from(b.op_with(operation, None, operands).is_ok());
            }
        }
        b.end()?;
    }
    assert!(accepted > 100, "{accepted}");
    b.end()?;
    refused(b.finish(), "derivatives need a DerivativeGroup mode");
    Ok(())
}
