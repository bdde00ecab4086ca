//! Input that is deep, or that would grow past all bounds, on a small stack.

use std::fmt::Write;

use spirula_ir::{Error, ErrorKind};

use super::{compute, instructions, translate};

fn on_small_stack(declarations: String, body: String) -> Result<Vec<u8>, Error> {
    let work = move || translate(&compute(&declarations, &body), |_| {}).map(|it| it.container);
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap()
}

#[test]
fn calls_that_double_at_each_level_are_refused() {
    let mut functions = "fn @f0(%x: u32) -> u32 {\n%1: u32 = IMul %x, %x\nReturnValue %1\n}\n".to_owned();
    for level in 1..80 {
        let call = format!("u32 = FunctionCall @f{}", level - 1);
        _ = writeln!(functions, "fn @f{level}(%x: u32) -> u32 {{\n%1: {call}, %x\n%2: {call}, %1\nReturnValue %2\n}}");
    }
    let error = on_small_stack(functions, "%r: u32 = FunctionCall @f79, %count\nStore %item, %r".into()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert!(error.message().starts_with("inlining every call"), "{error}");
}

#[test]
fn a_long_chain_of_calls_is_inlined() {
    let mut functions = "fn @f0(%x: u32) -> u32 {\nReturnValue %x\n}\n".to_owned();
    for level in 1..=5000 {
        let call = format!("FunctionCall @f{}, %x", level - 1);
        _ = writeln!(
            functions,
            "fn @f{level}(%x: u32) -> u32 {{\n%1: u32 = {call}\n%2: u32 = IMul %1, %1\nReturnValue %2\n}}"
        );
    }
    let container = on_small_stack(functions, "%r: u32 = FunctionCall @f5000, %count\nStore %item, %r".into()).unwrap();
    let binary_operations = 2;
    assert_eq!(instructions(&container, binary_operations), 5000);
}

#[test]
fn a_return_leaves_any_depth_of_nesting() {
    let open = |level| format!("%c{level}: bool = UGreaterThan %count, {level}u\nif %c{level} {{\n");
    let body = (1..=4000).map(open).collect::<String>() + "Return\n" + &"}\nStore %item, 1u\n".repeat(4000);
    let returns = 10;
    assert_eq!(instructions(&on_small_stack(String::new(), body).unwrap(), returns), 1);
}

#[test]
fn a_value_of_the_deepest_type_is_moved_whole() {
    let mut types = "struct $S0 { x: array<u32,2> }\n".to_owned();
    (1..500).for_each(|level| _ = writeln!(types, "struct $S{level} {{ x: $S{} }}", level - 1));
    types += "var @a: ptr<Workgroup,$S499>\nvar @b: ptr<Workgroup,$S499>";
    let body = format!(
        "%v: $S499 = Load @a\nStore @b, %v\n%at: ptr<Workgroup,u32> = AccessChain @b, {}%count\n%x: u32 = Load %at\nStore %item, %x",
        "0u, ".repeat(500)
    );
    let stores = 44;
    assert_eq!(instructions(&on_small_stack(types, body).unwrap(), stores), 2);
}

#[test]
fn copying_a_huge_array_is_refused() {
    let declarations =
        "var @a: ptr<Workgroup,array<array<u32,10000>,10000>>\nvar @b: ptr<Workgroup,array<array<u32,10000>,10000>>";
    let body = "%v: array<array<u32,10000>,10000> = Load @a\nStore @b, %v";
    assert_eq!(on_small_stack(declarations.into(), body.into()).unwrap_err().kind(), ErrorKind::Limit);
}
