//! What a person may write, and what the printer makes of it.

use expect_test::expect;
use spirula_grammar::{Code, StorageClass};
use spirula_ir::{Body, Function, GlobalData, Module, Notes, Op, Operand, Symbol, Type, is_text, parse, print};

use crate::{TOUR, reprinted};

#[test]
fn layout_is_free_and_defaults_may_be_stated() {
    let text = "// A comment may come first.
        spir 1
        spirv_version 1.0
        memory_model GLSL450
        type $Color = vec<f32,3>
        fn @f(%c: bool,
              %p: ptr<Function, $Color>,) -> void
        {
          %7: $Color = Load %p, Aligned(0x10) | Volatile [
            RelaxedPrecision, NonUniform,
          ]
          %picked.3: u32 = if %c { yield 1u }
          else { yield @one }
          if %c { yield } else { yield }
          Store %p, null<$Color>
          Return
        }
        const @one: u32 = 1u
        const @unused: f32 = 2
        const @2: f32 = 3
        struct $Pair { 0: f32, m: mat<f32,2,2> [ColMajor, MatrixStride(8)] }";
    expect![[r#"
        spir 1

        const @one: u32 = 1
        const @unused: f32 = 2.0
        struct $Pair {
          0: f32
          m: mat<f32,2,2> [MatrixStride(8)]
        }

        fn @f(%c: bool, %p: ptr<Function,vec<f32,3>>) {
          %1: vec<f32,3> = Load %p, Volatile|Aligned(16) [NonUniform, RelaxedPrecision]
          %picked: u32 = if %c {
            yield @one
          } else {
            yield @one
          }
          if %c {
          }
          Store %p, vec<f32,3>(0.0, 0.0, 0.0)
          Return
        }
    "#]]
    .assert_eq(&reprinted(text));
}

#[test]
fn any_name_survives_and_stays_one_harmless_line() {
    let long = "x".repeat(101);
    let names =
        ["a", "a", "a.1", "a.b", "a.", ".a", "1", "", "if", "two words", "\"", "\\", "a\nb", "\u{1b}[2J", "\u{202e}"];
    let names: Vec<_> = names.into_iter().chain(["日本", "e\u{301}", "// no", "\u{feff}", "'", &long, &long]).collect();
    let mut module = Module::default();
    let ty = module.pointer_type(StorageClass::Private, Type::F32);
    for name in &names {
        let name = module.add_string(name);
        module.add_global(GlobalData::new(name, ty));
    }
    let text = print(&module);
    expect![[r#"
        spir 1

        var @a
        var @a.1
        var @"a.1"
        var @a.b
        var @"a."
        var @".a"
        var @"1"
        var @1
        var @if
        var @"two words"
        var @"\""
        var @"\\"
        var @"a\nb"
        var @"\u{1b}[2J"
        var @"\u{202e}"
        var @"日本"
        var @"e\u{301}"
        var @"// no"
        var @"\u{feff}"
        var @"'"
        var @2 [name(@4)]
        var @3 [name(@4)]

        string @4 =
          "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"
    "#]]
    .assert_eq(&text.replace(": ptr<Private,f32>", ""));
    let parsed = parse(&text).unwrap();
    assert_eq!(parsed.globals.values().map(|global| parsed.string(global.name)).collect::<Vec<_>>(), names);
}

#[test]
fn a_named_constant_is_the_same_as_its_value_unless_it_is_distinct() {
    let lengths = |attributes: &str| {
        let text = format!("spir 1\nconst @n: u32 = 4 {attributes}\nstruct $S {{ a: array<f32,@n>, b: array<f32,4> }}");
        let module = parse(&text).unwrap();
        let members = &module.structs.values().next().unwrap().members;
        members[0].ty == members[1].ty
    };
    assert!(lengths(""));
    assert!(!lengths("[distinct]"));
}

#[test]
fn a_pointer_keeps_its_place_before_its_struct() {
    let text = "spir 1

forward ptr<PhysicalStorageBuffer,$S>
struct $S {}
var @v: ptr<Private,ptr<PhysicalStorageBuffer,$S>>
";
    assert_eq!(reprinted(text), text);
    let is_forward = |text: &str| reprinted(text).contains("forward");
    assert!(is_forward("spir 1\nstruct $S { next: ptr<PhysicalStorageBuffer,$S> }"));
    assert!(!is_forward(&text.replace("forward", "//")));
    assert!(parse("spir 1\nstruct $S {}\nforward ptr<PhysicalStorageBuffer,$S>").is_err());
}

#[test]
fn messages_name_types_as_the_text_does() {
    let module = parse(TOUR).unwrap();
    let names: Vec<_> = module.globals.values().map(|global| format!("{}\n", module.type_name(global.ty))).collect();
    expect![[r#"
        ptr<StorageBuffer,Node>
        ptr<StorageBuffer>
        ptr<UniformConstant>
        ptr<Workgroup,array<f32,?>>
        ptr<Private,array<f32,5>>
        ptr<Private,array<array<array<array<array<array<u8,2>,2>,2>,2>,2>,2>>
        ptr<Input,vec<u32,3>>
        ptr<Input,vec<f32,2>>
        ptr<Output,vec<f32,4>>
        ptr<UniformConstant,sampled<texture<f32,2D,arrayed,depth>>>
        ptr<UniformConstant,storage_image<u32,2D,multisampled,maybe_depth,R32ui>>
        ptr<UniformConstant,acceleration_structure>
        ptr<UniformConstant,sampler>
        ptr<Private,f64>
    "#]]
    .assert_eq(&names.concat());
}

#[test]
fn a_broken_body_can_still_be_printed() {
    let mut body = Body::default();
    let missing = body.create(Code::Undef.into(), Type::F32, &[], Notes::NONE);
    for op in [Op::End, Op::Result, Op::Case, Op::If, Code::Load.into(), Op::Loop] {
        body.append(op, Type::VOID, &[missing.into(), Operand::Literal(1 << 30), Operand::Literal(7)], Notes::NONE);
    }
    let mut module = Module::default();
    module.functions.push(Function { body, ..Function::new(Symbol::EMPTY, &[], Type::VOID) });
    expect![[r#"
        spir 1

        fn @1() {
        }
        }
        case (, <undefined Local(local0)>, 1073741824, 7) {
          %1: void = if <undefined Local(local0)> [control(1073741824)] {
            Load <undefined Local(local0)>, 1073741824, 7
            %2: void = loop (, <undefined Local(local0)>, 1073741824, 7) {
        }
    "#]]
    .assert_eq(&print(&module));
}

#[test]
fn the_text_form_is_known_by_its_first_line() {
    for text in ["spir 1", "\r\n  // note\r\n\tspir\t2\r\n"] {
        assert!(is_text(text.as_bytes()), "{text}");
    }
    for text in ["", "// spir 1", "spirv_version 1.0", "OpCapability Shader", "// note\n#version 450"] {
        assert!(!is_text(text.as_bytes()), "{text}");
    }
}

#[test]
fn the_examples_in_the_reference_parse() {
    let reference = include_str!("../../../../docs/ir-text.md").replace('\r', "");
    let examples: Vec<_> =
        reference.split("```spir\n").skip(1).filter_map(|rest| Some(rest.split_once("```")?.0)).collect();
    assert!(!examples.is_empty());
    for example in examples {
        parse(&if is_text(example.as_bytes()) { example.into() } else { format!("spir 1\n{example}") }).unwrap();
    }
}
