//! Each fault is shown at its own token.

use expect_test::expect;
use spirula_ir::{ParseError, parse};

/// A line for each case: the rest of the line from the fault on, the message, and the help.
fn faults(cases: &[&str], wrap: impl Fn(&str) -> String) -> String {
    let describe = |case: &&str| {
        let text = wrap(case);
        let error = parse(&text).expect_err(case);
        let fault = error.first();
        let rest: String = text.lines().nth(fault.line() - 1).unwrap_or("").chars().skip(fault.column() - 1).collect();
        format!("{rest:?}: {}{}\n", fault.message(), fault.help().map(|help| format!("; {help}")).unwrap_or_default())
    };
    cases.iter().map(describe).collect()
}

#[test]
fn a_fault_is_shown_with_a_caret_and_a_near_miss() {
    let error = parse("spir 1\n\nvar @größe: ptr<Input,f32>").unwrap_err().to_string();
    expect![[r#"
        line 3, column 5: `@größe` is not a name
          |
        3 | var @größe: ptr<Input,f32>
          |     ^^^^^^ put an odd name in quotes, as in `%"2nd"`"#]]
    .assert_eq(&error);
    let error = parse("spir 1\n\nvar @\"größe\": ptr<Input,f32> [Locaton(0)]").unwrap_err().to_string();
    expect![[r#"
        line 3, column 31: expected a name of Decoration, found `Locaton`
          |
        3 | var @"größe": ptr<Input,f32> [Locaton(0)]
          |                               ^^^^^^^ did you mean `Location`?"#]]
    .assert_eq(&error);
}

#[test]
fn the_verifier_s_faults_are_all_shown_at_their_lines() {
    let text = "spir 1
fn @f(%c: bool) -> f32 {
  if %c {
    %inner: f32 = FAdd 1.0, 2
  }
  ReturnValue %inner
}";
    expect![[r#"
        line 4, column 19: wrong type: operand 2 of OpFAdd is of type i32, but must be f32 (in function `f`, instruction 2: OpFAdd)
          |
        4 |     %inner: f32 = FAdd 1.0, 2
          |                   ^^^^
        line 6, column 3: operand 1 is out of scope: a value leaves its region only on an exit (in function `f`, instruction 7: OpReturnValue)
          |
        6 |   ReturnValue %inner
          |   ^^^^^^^^^^^"#]].assert_eq(&parse(text).unwrap_err().to_string());
}

#[test]
fn a_later_error_finds_its_line() {
    let text = "spir 1\nfn @f() {\n  FunctionCall @f\n  Return\n}";
    let module = parse(text).unwrap();
    let error = ParseError::new(text, &module.call_order(module.functions.keys()).unwrap_err());
    assert_eq!((error.first().line(), error.first().column()), (3, 3));
}

#[test]
fn the_version_line() {
    expect![[r#"
        "": expected the version line, found the end of the text; start the text with `spir 1`
        "fn @f()": expected the version line, found `fn`; start the text with `spir 1`
        "2": this is version 2 of the text form, and only version 1 can be read; a later release of Spirula may read it
        "one": expected a number from 0 to 4294967295, found `one`
        "2": expected the end of the line, found `2`
    "#]]
    .assert_eq(&faults(&["", "fn @f()", "spir 2", "spir one", "spir 1 2"], str::to_owned));
}

#[test]
fn declarations() {
    let cases = [
        "strukt $S {}",
        "spirv_version 1.9",
        "capability shader",
        "var @v: ptr<Privat,f32>",
        "var @v: ptr<Private,vek<f32,2>>",
        "var @v: ptr<Private,vec<f32,1>>",
        "var @v: ptr<Private,$Later>\nstruct $Later {}",
        "var @v: ptr<Private,ptr<PhysicalStorageBuffer,$Never>>",
        "struct $Light {}\nvar @v: ptr<Private,$Ligth>",
        "struct $S { inner: $S }",
        "struct $S { 1: f32 }",
        "struct $S { m: mat<f32,2,2> [RowMajor] }",
        "struct $S { x: f32 [Offset(0), Offset(4)] }",
        "var @v: f32",
        "var @v: ptr<Private,f32> = true",
        "var @v: ptr<Private,f32> [Location]",
        "var @v: ptr<Private,f32> [Location(0) Binding(1)]",
        "var @v: ptr<Private,f32> [AlignmentId(@missing)]",
        "var @v: ptr<Private,f32>\nvar @v: ptr<Private,f32>",
        "var @2nd: ptr<Private,f32>",
        "const @c: vec<f32,3> = (1, 2)",
        "const @c: u8 = 256",
        "const @c: f32 = spec Load 1.0",
        "type $T = texture<f32,2D,arayed>",
        "extension \"unclosed",
        "extension \"a\\qb\"",
        "extension \"a\\0b\"",
        "entry Vertex \"main\" = @mian\nfn @main() { Return }",
        "entry GLCompute \"main\" = @main\nfn @main() { Return }",
        "fn @f() {\n  if true {\n  Return\n}",
    ];
    expect![[r#"
        "strukt $S {}": expected a declaration, found `strukt`; did you mean `struct`?
        "1.9": expected a version from 1.0 to 1.6, found `1.9`
        "shader": expected a name of Capability, found `shader`; did you mean `Shader`?
        "Privat,f32>": expected a name of StorageClass, found `Privat`; did you mean `Private`?
        "vek<f32,2>>": expected a type, found `vek`; did you mean `vec`?
        "vec<f32,1>>": a vector must have 2 to 1024 components
        "$Later>": `$Later` is not defined before this
        "$Never>>": `$Never` is not defined
        "$Ligth>": `$Ligth` is not defined before this; did you mean `$Light`?
        "$S }": `$S` is not defined before this
        "1: f32 }": expected a member's name, or its index 0, found `1`
        "RowMajor] }": `RowMajor` needs a `MatrixStride`
        "Offset(4)] }": `Offset` is stated already
        "@v: f32": wrong type: a global's type must be a pointer to memory that outlives functions
        "@v: ptr<Private,f32> = true": wrong type: an initializer must have its variable's type
        "]": expected `(`, found `]`
        "Binding(1)]": expected `]`, found `Binding`
        "@missing)]": `@missing` is not defined
        "@v: ptr<Private,f32>": `@v` is defined twice; add `.1`, `.2` and so on to use one name several times
        "@2nd: ptr<Private,f32>": `@2nd` is not a name; put an odd name in quotes, as in `%"2nd"`
        "(1, 2)": a constant vector must be given each of its components
        "256": expected a value of type u8, found `256`
        "spec Load 1.0": a constant cannot be the result of this operation
        "arayed>": expected a trait or a format of an image, found `arayed`; did you mean `arrayed`?
        "\"unclosed": expected a string, found a string with no closing quote
        "\\qb\"": unknown escape; the escapes are \\ \" \n \r \t and \u{hex digits}
        "\\0b\"": a string in a shader cannot hold NUL
        "@mian": `@mian` is not defined; did you mean `@main`?
        "entry GLCompute \"main\" = @main": a compute shader needs a workgroup size: the mode LocalSize (in entry point `main`)
        "{": this brace is never closed
    "#]].assert_eq(&faults(&cases, |case| format!("spir 1\n{case}\n")));
}

#[test]
fn instructions() {
    let cases = [
        "%1: f32 = OpFAdd %x, %x",
        "%1: f32 = Sqrt %x",
        "%1: f32 = std.Sqr %x",
        "%1 = FAdd %x, %x",
        "%1: f32 = FAdd %x %x",
        "%1: f32 = FAdd %x, %x, %x",
        "%1: f32 = FAdd %x, %1",
        "%1: f32 = FAdd %x, x",
        "%1: f32 = FAdd %x, null",
        "%1: f32 [NoContraction] = FAdd %x, %x",
        "%1: f32, %2: f32 = FAdd %x, %x",
        "%1: f32 = Load %pointr",
        "%1: f32 = Load %pointer, Volatile|Volatile",
        "%1: f32 = Store %pointer, %x",
        "%1: f32 = Phi %x",
        "FAdd %x, %x",
        "MemoryBarrier Workgrop, None",
        "Nop [line(3)]",
        "break",
        "Return",
        "if %x {}",
        "%1: f32 = if true { yield %x }",
        "loop {} continuing { repeat }",
        "loop { continue }",
        "loop (%i: i32 = %i) { break } continuing { repeat %i }",
        "switch %x { default { leave } }",
        "switch 1 { case 1 { leave } }",
        "switch 1 { case 1, 1, default { leave } }",
        "switch 1 { defualt { leave } }",
    ];
    let wrap = |case: &str| format!("spir 1\nfn @f(%x: f32, %pointer: ptr<Function,f32>) {{\n{case}\nReturn\n}}");
    expect![[r#"
        "OpFAdd %x, %x": expected an operation, found `OpFAdd`; did you mean `FAdd`?
        "Sqrt %x": expected an operation, found `Sqrt`; did you mean `std.Sqrt`?
        "std.Sqr %x": expected an operation, found `std.Sqr`; did you mean `std.Sqrt`?
        "= FAdd %x, %x": expected `:` and a type, found `=`
        "%x": expected `,` and another operand, found `%x`
        ", %x": `FAdd` takes no more operands
        "%1": `%1` is not defined before this
        "x": expected an operand, found `x`
        "null": nothing tells the type of this constant; state it, as in `null<f32>`, `f32(bits(0x1))` or `vec<f32,2>(0.0, 1.0)`
        "%1: f32 [NoContraction] = FAdd %x, %x": an operation's decorations stand after its operands
        "%2: f32 = FAdd %x, %x": only `if`, `switch` and `loop` have several results
        "%pointr": `%pointr` is not defined before this; did you mean `%pointer`?
        "Volatile": `Volatile` stands twice in this mask
        "%1: f32 = Store %pointer, %x": `Store` has no result
        "Phi %x": the IR has no `Phi`; write `if`, `switch` or `loop`, and pass values on their exits
        "FAdd %x, %x": wrong type: the result of OpFAdd is of type void, but must be a value (in function `f`, instruction 2: OpFAdd)
        "Workgrop, None": expected a name of Scope, found `Workgrop`; did you mean `Workgroup`?
        ")]": expected `,` and a file, on a function's first line, found `)`
        "break": there is no loop to break out of (in function `f`, instruction 2: Break)
        "Return": nothing can follow the exit or return that ends a region (in function `f`, instruction 3: OpReturn)
        "if %x {}": wrong type: a condition must be a bool (in function `f`, instruction 2: If)
        "}": 0 values are passed, but 1 are received (in function `f`, instruction 5: Yield)
        "} continuing { repeat }": this region must end in an exit or a return; `continue` goes on to the continuing region
        "": expected `continuing`, found the end of the line
        "%i) { break } continuing { repeat %i }": `%i` is not defined before this
        "%x { default { leave } }": wrong type: a selector must be an integer
        "}": a switch must have exactly one default (in function `f`, instruction 5: End)
        "case 1, 1, default { leave } }": the switch has two cases for the value 1 (in function `f`, instruction 3: Default)
        "defualt { leave } }": expected `case`, `default` or `}`, found `defualt`; did you mean `default`?
    "#]].assert_eq(&faults(&cases, wrap));
}
