//! The verifier, on text that parses but is wrong, and on modules that no text can spell.

#![cfg(feature = "parse")]

use cranelift_entity::EntityRef;
use spirula_grammar::Code;
use spirula_ir::{
    Body, Constant, ErrorKind, Exit, Func, Function, Local, Module, Notes, Op, Operand, StructId, Symbol, Type, When,
    parse, verify, verify_form,
};

/// The line and message of each fault in a module, whose version line is line 0.
fn faults(text: &str) -> Vec<(usize, String)> {
    let faults = parse(&format!("spir 1\n{text}")).err().map(|error| error.faults().to_vec());
    faults.unwrap_or_default().iter().map(|fault| (fault.line() - 1, fault.message().to_owned())).collect()
}

#[track_caller]
fn reports(text: &str, expected: &[(usize, &str)]) {
    let found = faults(text);
    let agree =
        |(found, expected): (&(usize, String), &(usize, &str))| found.0 == expected.0 && found.1.contains(expected.1);
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(agree), "{found:#?}");
}

#[test]
fn every_error_is_reported_with_its_place() {
    let text = "fn @f(%x: f32) -> i32 {
        %a: f32 = IAdd %x, %x
        if %x {
          break
        }
        ReturnValue %x
      }";
    let place = "(in function `f`, instruction 1: OpIAdd)";
    reports(text, &[(2, place), (3, "must be a bool"), (4, "no loop"), (6, "must return i32")]);
}

#[test]
fn image_operations_are_typed_in_full() {
    let cases = [
        ("vec<f32,4> = ImageSampleImplicitLod %s, %uv, Bias(1.0)", None),
        ("vec<f32,4> = ImageSampleImplicitLod %s, %ij", Some("at least 2 floats")),
        ("vec<i32,4> = ImageSampleImplicitLod %s, %uv", Some("four of the image's texel type")),
        ("vec<f32,4> = ImageSampleImplicitLod %s, %uv, Lod(1.0)", Some("cannot take Lod")),
        ("vec<f32,4> = ImageSampleExplicitLod %s, %uv, Grad(%uv, 1.0)", Some("a vector of 2 floats")),
        ("vec<f32,4> = ImageSampleImplicitLod %s, %uv, ConstOffset(%ij)", Some("a constant")),
        ("f32 = ImageSampleDrefImplicitLod %s, %uv, %uv", Some("must be a float")),
        ("vec<f32,4> = ImageFetch %t, %ij, Sample(0)", Some("multisampled")),
        ("vec<f32,4> = ImageRead %t, %ij", Some("a kind of image")),
    ];
    for (instruction, fault) in cases {
        let parameters = "%s: sampled<texture<f32,2D>>, %t: texture<f32,2D>, %uv: vec<f32,2>, %ij: vec<i32,2>";
        let text = format!("fn @f({parameters}) {{\n%r: {instruction}\nReturn\n}}");
        reports(&text, fault.map(|fault| (2, fault)).as_slice());
    }
}

#[test]
fn stage_rules_follow_calls() {
    let text = |stage: &str| {
        format!(
            "entry {stage} \"main\" = @main
            var @shared: ptr<Workgroup,f32>
            fn @leaf() {{
              %x: f32 = Load @shared
              %d: f32 = DPdx %x
              ControlBarrier Workgroup, Workgroup, Relaxed
              Kill
            }}
            fn @unused() {{
              EmitVertex
              Return
            }}
            fn @main() {{
              mode LocalSize(1, 1, 1)
              mode OriginUpperLeft
              FunctionCall @leaf
              Return
            }}"
        )
    };
    reports(&text("Fragment"), &[(4, "no Workgroup memory"), (6, "OpControlBarrier")]);
    reports(&text("GLCompute"), &[(5, "DerivativeGroup"), (7, "OpKill")]);
    reports(&text("Vertex"), &[(4, "Workgroup"), (5, "OpDPdx"), (6, "OpControlBarrier"), (7, "OpKill")]);
}

#[test]
fn recursion_and_ways_out_of_a_continuing_region() {
    let text = "entry Vertex \"main\" = @main
      fn @main() {
        FunctionCall @main
        loop {
          continue
        } continuing {
          if true {
            Return
          }
          break if true
          Nop
          repeat
        }
        Return
      }";
    reports(text, &[(3, "recursive"), (8, "cannot end its function"), (10, "just before it repeats")]);
}

const YIELD: Op = Op::Exit(Exit::Yield, When::Always);
const RETURN: Op = Op::Core(Code::Return);

/// A module with one function of these instructions. Operand `n` is the local at position `n`.
fn with_body(instructions: &[(Op, Type, &[Operand])]) -> Module {
    let mut module = Module::default();
    let mut function = Function::new(Symbol::EMPTY, &[Type::BOOL], Type::VOID);
    function.body.append(Op::Param, Type::BOOL, &[], Notes::NONE);
    for &(op, ty, operands) in instructions {
        function.body.append(op, ty, operands, Notes::NONE);
    }
    module.functions.push(function);
    module
}

#[track_caller]
fn has_error(module: &Module, message: &str) {
    let errors = verify_form(module);
    assert!(errors.iter().any(|error| error.message().contains(message)), "{errors:#?}");
}

#[test]
fn malformed_bodies() {
    let local = |position| Operand::Local(Local::new(position));
    let bare = |op| (op, Type::VOID, &[][..]);
    let (condition, flag, inner) = ([local(0), Operand::Literal(0)], [local(0)], [local(2)]);
    let open = (Op::If, Type::VOID, &condition[..]);
    let not = |operands| (Op::Core(Code::LogicalNot), Type::BOOL, operands);
    let sound = [open, not(&flag[..]), bare(YIELD), bare(Op::Else), bare(YIELD), bare(Op::End), bare(RETURN)];
    assert_eq!(verify(&with_body(&sound)), []);

    let (dangling, marker) = ([local(99)], [local(1)]);
    let cases = [
        (6, not(&inner), "out of scope"),
        (1, not(&inner), "not defined before"),
        (1, not(&dangling), "refers to nothing"),
        (1, not(&marker), "has no result"),
        (1, not(&[]), "too few operands"),
        (1, not(&condition), "takes 1 operands"),
        (1, bare(RETURN), "nothing can follow"),
        (1, (Op::Param, Type::BOOL, &[][..]), "a parameter must stand"),
        (1, (Op::Result, Type::BOOL, &[][..]), "a result must follow"),
        (2, not(&flag), "must end in an exit"),
        (2, (YIELD, Type::VOID, &flag[..]), "1 values are passed, but 0"),
        (3, bare(Op::Continuing), "markers must run"),
        (5, bare(Op::Core(Code::Nop)), "ends inside a construct"),
        (6, not(&flag), "must end in a return"),
    ];
    for (position, instruction, message) in cases {
        let mut body = sound;
        body[position] = instruction;
        has_error(&with_body(&body), message);
    }
}

#[test]
fn malformed_declarations() {
    let text = "spir 1\nstruct $S {\nx: f32\n}\nconst @c: u32 = spec 1\nvar @v: ptr<Private,$S>\n";
    let damaged = |damage: &dyn Fn(&mut Module), message| {
        let mut module = parse(text).unwrap();
        damage(&mut module);
        has_error(&module, message);
    };
    let (id, constant) = (StructId::new(0), Constant::new(0));
    damaged(&|module| module.structs[id].members[0].ty = Type::new(999), "refers to nothing");
    damaged(&|module| module.structs[id].name = Symbol::new(999), "refers to nothing");
    damaged(&|module| module.structs.clear(), "refers to nothing");
    damaged(&|module| module.structs[id].members[0].ty = Type::new(5), "after everything that it is made of");
    damaged(&|module| module.structs[id].members[0].ty = Type::VOID, "nothing can hold void");
    damaged(&|module| module.constants[constant].ty = Type::VOID, "scalar type");
    damaged(&|module| _ = module.declare_struct(), "never defined");
}

#[test]
fn deep_and_long_input_needs_no_stack_and_errors_are_bounded() {
    let condition = [Operand::Local(Local::new(0)), Operand::Literal(0)];
    let errors = verify(&with_body(&vec![(Op::If, Type::VOID, &condition[..]); 100_000]));
    assert_eq!(errors.iter().map(|error| error.kind()).collect::<Vec<_>>(), [ErrorKind::Limit, ErrorKind::Invalid]);
    assert_eq!(verify(&with_body(&vec![(Op::End, Type::VOID, &[][..]); 100_000])).len(), 1001);

    let mut module = parse("spir 1\nentry Vertex \"main\" = @main\nfn @main() {\nReturn\n}").unwrap();
    let calls = 100_000;
    for callee in 1..=calls {
        let mut body = Body::default();
        body.append(Code::FunctionCall.into(), Type::VOID, &[Operand::Function(Func::new(callee))], Notes::NONE);
        body.append(RETURN, Type::VOID, &[], Notes::NONE);
        module.functions[Func::new(callee - 1)].body = body;
        module.functions.push(Function::new(Symbol::EMPTY, &[], Type::VOID));
    }
    module.functions[Func::new(calls)].body.append(Code::Kill.into(), Type::VOID, &[], Notes::NONE);
    let errors = verify(&module);
    assert!(errors.len() == 1 && errors[0].message().contains("a Vertex shader reaches this OpKill"), "{errors:?}");
}

/// Shuffles a body's order, operations, types and operands at random, out of range too.
#[test]
fn no_body_makes_it_panic() {
    let original =
        parse(include_str!("../../../docs/ir.md").split("```").find_map(|it| it.strip_prefix("spir\n")).unwrap())
            .unwrap();
    let mut state = 1u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    };
    let mut refused = 0;
    for _ in 0..2000 {
        let mut module = original.clone();
        let (types, function) = (module.type_count(), Func::new(below(module.functions.len())));
        let body = &mut module.functions[function].body;
        for _ in 0..=below(3) {
            let (a, b) = (below(body.order.len()), below(body.order.len()));
            let (local, other) = (body.order[a], body.order[b]);
            match below(7) {
                0 => body.order.swap(a, b),
                1 => _ = body.order.remove(a),
                2 => body[local].op = body[other].op,
                3 => body[local].op = Code(below(420) as u16).into(),
                4 => body[local].ty = Type::new(below(types + 1)),
                5 => {
                    let operands = body.operands(other).to_vec();
                    body.set_operands(local, &operands);
                }
                _ => {
                    let number = below(body.local_count() + 1);
                    let kinds =
                        [Local::new(number).into(), Constant::new(number).into(), Operand::Literal(number as u32)];
                    let mut operands = body.operands(local).to_vec();
                    operands.insert(below(operands.len() + 1), kinds[below(3)]);
                    body.set_operands(local, &operands);
                }
            }
        }
        refused += usize::from(!verify(&module).is_empty());
    }
    assert!(refused > 1600, "{refused}");
}
