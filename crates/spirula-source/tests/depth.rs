//! Long and deep modules translate on a small stack, and their text stays linear in size.

use std::fmt::Write;

const PRELUDE: &str = "spir 1\nentry Vertex \"main\" = @main\nvar @x: ptr<Private,i32>\n";

fn translate(text: String) -> String {
    let thread = std::thread::Builder::new().stack_size(2 << 20);
    thread
        .spawn(move || spirula_source::glsl(&mut spirula_ir::parse(&text).unwrap(), &Default::default()).unwrap().text)
        .unwrap()
        .join()
        .unwrap()
}

#[test]
fn a_long_chain_of_values_is_cut_into_short_lines() {
    let mut text = format!("{PRELUDE}fn @main() {{\n%0: i32 = Load @x\n");
    (1..=50_000).for_each(|step| writeln!(text, "%{step}: i32 = IMul %{}, 31", step - 1).unwrap());
    let glsl = translate(text + "Store @x, %50000\nReturn\n}");
    assert_eq!(glsl.matches("* 31").count(), 50_000);
    assert!(glsl.lines().all(|line| line.len() < 120));
}

#[test]
fn nesting_1023_deep_is_not_indented_without_end() {
    let (open, close) = ("if %c {\nStore @x, 1\n".repeat(1023), "}\n".repeat(1023));
    let glsl = translate(format!(
        "{PRELUDE}fn @main() {{\n%1: i32 = Load @x\n%c: bool = IEqual %1, 0\n{open}{close}Return\n}}"
    ));
    assert_eq!(glsl.matches("if (c) {").count(), 1023);
    assert!(glsl.lines().all(|line| line.len() < 120));
}

#[test]
fn a_call_chain_100_000_long_is_printed_callee_first() {
    let mut text = format!("{PRELUDE}fn @f0() {{\nStore @x, 1\nReturn\n}}\n");
    (1..=100_000)
        .for_each(|depth| writeln!(text, "fn @f{depth}() {{\nFunctionCall @f{}\nReturn\n}}", depth - 1).unwrap());
    let glsl = translate(text + "fn @main() {\nFunctionCall @f100000\nReturn\n}");
    assert!(glsl.contains("void f0() {\n    x = 1;\n}\n\nvoid f1() {\n    f0();\n}"));
    assert!(glsl.ends_with("void main() {\n    f100000();\n}\n"));
}

#[test]
fn structs_that_share_members_are_each_visited_once() {
    let mut text = format!("{PRELUDE}struct $S0 {{ a: i32 }}\n");
    (1..=250).for_each(|depth| writeln!(text, "struct $S{depth} {{ a: $S{0}, b: $S{0} }}", depth - 1).unwrap());
    text += "var @tree: ptr<Private,$S250>\nfn @main() {\nStore @tree, null<$S250>\n%0: ptr<Private,$S249> = AccessChain @tree, 1\n";
    (1..250).for_each(|step| {
        writeln!(text, "%{step}: ptr<Private,$S{}> = AccessChain %{}, 1", 249 - step, step - 1).unwrap()
    });
    let glsl = translate(text + "%leaf: ptr<Private,i32> = AccessChain %249, 0\nStore %leaf, 7\nReturn\n}");
    assert!(glsl.contains(&format!("tree{}.a = 7;", ".b".repeat(250))));
    assert!(glsl.len() < 20_000);
}

#[test]
fn a_long_string_that_is_used_often_is_refused_at_the_limit() {
    let string = format!("string @s = \"{}\"\n", "x".repeat(60_000));
    let uses = "ExtInst \"NonSemantic.DebugPrintf\", DebugPrintf(@s)\n".repeat(2_000);
    let mut module = spirula_ir::parse(&format!("{PRELUDE}{string}fn @main() {{\n{uses}Return\n}}")).unwrap();
    assert_eq!(
        spirula_source::glsl(&mut module, &Default::default()).unwrap_err().kind(),
        spirula_ir::ErrorKind::Limit
    );
}
