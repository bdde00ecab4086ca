//! Text stays linear in the module, and no depth of input overflows the stack.

use std::fmt::Write;

use spirula_ir::limits::{MAX_NESTING, MAX_TEXT_NESTING};
use spirula_ir::parse;

use crate::reprinted;

/// The text is written with sharing. Expanding it would multiply its size.
fn assert_stays_small(text: &str) {
    let printed = reprinted(text);
    assert!(printed.len() < 4 * text.len(), "{} bytes became {}", text.len(), printed.len());
    assert!(reprinted(&printed) == printed);
}

#[test]
fn shared_types_and_constants_are_not_expanded() {
    let mut text = String::from("spir 1\ntype $0 = f32\nconst @0: $0 = 1.0\n");
    for level in 1..=200 {
        let below = level - 1;
        writeln!(text, "type ${level} = array<${below},2>\nconst @{level}: ${level} = (@{below}, @{below})").unwrap();
    }
    assert_stays_small(&(text + "var @v: ptr<Private,$200> = @200"));
}

#[test]
fn long_names_and_strings_are_not_repeated() {
    let (long, other) = ("x".repeat(10_000), "y".repeat(10_000));
    let uses = "ExtInst @set, 1(@v, @text) [line(1, @text)]\nReturn [line(1, @set)]\n}\n";
    let functions: String = (0..500).map(|index| format!("fn @{index}() [name(@text)] {{\n{uses}")).collect();
    assert_stays_small(&format!(
        "spir 1\nstring @text = \"{long}\"\nstring @set = \"NonSemantic.{other}\"
         var @v: ptr<Private,f32> [name(@text)]\n{functions}"
    ));
}

#[test]
fn a_long_chain_of_constants_takes_no_recursion() {
    let chain: String = (1..=20_000).map(|index| format!("const @{index}: u32 = spec Not @{}\n", index - 1)).collect();
    assert_stays_small(&format!("spir 1\nconst @0: u32 = spec 0\n{chain}var @v: ptr<Private,u32> = @20000"));
}

#[test]
fn nesting_is_refused_just_past_each_limit() {
    let wrap =
        |open: &str, inner: &str, close: &str, depth| format!("{}{inner}{}", open.repeat(depth), close.repeat(depth));
    let types = move |depth| format!("spir 1\ntype $t = {}", wrap("array<", "f32", ",1>", depth));
    let ifs = move |depth| format!("spir 1\nfn @f() {{\n{}Return\n}}", wrap("if true {\n", "", "}\n", depth));
    let test = move || {
        parse(&types(MAX_TEXT_NESTING - 1)).unwrap();
        assert!(reprinted(&ifs(MAX_NESTING)).lines().all(|line| line.len() < 60));
        let lengths = format!("spir 1\ntype $t = {}", wrap("array<f32,", "1", ">", 100_000));
        let constants = format!("spir 1\nvar @v: ptr<Private,f32> = {}", wrap("vec<f32,2>(", "1", ")", 100_000));
        for text in [types(MAX_TEXT_NESTING), ifs(MAX_NESTING + 1), lengths, constants] {
            assert!(parse(&text).unwrap_err().first().message().contains("deeper than the limit"));
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}
