//! `spirula diff`

use crate::modules::{BLUR, binary_of, blur_with, compute, function};
use crate::support::{Run, Sandbox, bytes_of};

/// The module with its ids in another order.
fn renumbered(assembly: &str) -> Vec<u8> {
    let binary = spirula::read(assembly.as_bytes()).unwrap();
    let mut ids: Vec<_> = (1..=binary.header().bound).collect();
    fastrand::Rng::with_seed(7).shuffle(&mut ids);
    bytes_of(&binary.map_ids(|_, id| ids[id as usize]).unwrap())
}

fn compare(old: &str, new: &str, flags: &str) -> Run {
    Sandbox::new().write("old", binary_of(old)).write("new", renumbered(new)).run(&format!("diff old new {flags}"))
}

/// The lines that are removed or added.
#[track_caller]
fn changed(old: &str, new: &str) -> Vec<String> {
    let text = compare(old, new, "").ends_with(1);
    text.lines().skip(2).filter(|line| line.starts_with(['-', '+'])).map(str::to_owned).collect()
}

fn without_names(assembly: &str) -> String {
    assembly.lines().filter(|line| !line.contains("Name ")).map(|line| format!("{line}\n")).collect()
}

#[test]
fn numbering_makes_no_difference() {
    assert_eq!(compare(BLUR, BLUR, "").text(), "");
    assert_eq!(compare(&without_names(BLUR), &without_names(BLUR), "").text(), "");
}

#[test]
fn a_change_is_shown_in_the_unified_format() {
    let old = compute("OpName %main \"main\"", "", "%20 = OpIAdd %int %one %one %21 = OpIMul %int %20 %20", "");
    let new = old.replace("OpIAdd", "OpISub");
    let expected = "--- old\n+++ new\n@@ -14,3 +14,3 @@ %main\n %8 = OpLabel\n-%20 = OpIAdd %int %int_1 %int_1\n\
                    +%20 = OpISub %int %int_1 %int_1\n %21 = OpIMul %int %20 %20\n";
    assert_eq!(compare(&old, &new, "-U1").ends_with(1), expected);
    assert_eq!(compare(&old, &new, "-q").ends_with(1), "Modules old and new differ\n");
    assert_eq!(changed(&old, &old.replace("Version: 1.0", "Version: 1.3")), ["-; Version: 1.0", "+; Version: 1.3"]);
}

#[test]
fn a_copy_of_any_instruction_is_one_line() {
    for module in [BLUR.to_owned(), without_names(BLUR)] {
        let body = &module[module.find("OpLabel").unwrap()..];
        for line in body.lines().filter(|line| line.contains(" = ") && !line.contains("OpLabel") && !line.contains(';'))
        {
            let copy = format!("%extra = {}", line.split_once(" = ").unwrap().1);
            let new = module.replace(line, &format!("{copy}\n{line}"));
            assert_eq!(changed(&module, &new).len(), 1, "{line}");
        }
    }
}

#[test]
fn equal_variables_are_told_apart_by_their_uses() {
    let module = |extra: &str| {
        let variable = |n| format!("{}%v{n} = OpVariable %pointer Function\n", if n == 3 { extra } else { "" });
        let body: String = (0..50).map(variable).chain((0..50).map(|n| format!("OpStore %v{n} %one\n"))).collect();
        compute("", "%pointer = OpTypePointer Function %int", &body, "")
    };
    assert_eq!(changed(&module(""), &module("%extra = OpVariable %pointer Function\n")).len(), 1);
}

#[test]
fn another_operand_is_never_taken_for_another_numbering() {
    let module = |last| {
        let body = format!("%20 = OpSNegate %int %one %21 = OpSNegate %int %one %22 = OpNot %int %20 %23 = {last}");
        compute("", "", &body, "")
    };
    assert_eq!(changed(&module("OpISub %int %20 %21"), &module("OpISub %int %21 %20")).len(), 2);
    let old = module("OpISub %int %20 %20");
    assert_eq!(
        changed(&old, &module("OpISub %int %20 %21")),
        ["-%23 = OpISub %int %20 %20", "+%23 = OpISub %int %20 %21"]
    );
    let lines = changed(&old, &old.replace("OpConstant %int 1", "OpConstant %int 2"));
    assert!(lines.contains(&"+%20 = OpSNegate %int %int_2".to_owned()), "{lines:?}");
}

#[test]
fn a_new_name_or_binding_does_not_spread_to_the_uses() {
    assert_eq!(changed(BLUR, &blur_with("Binding 0", "Binding 4")).len(), 2);
    assert_eq!(changed(BLUR, &blur_with("\"sum\"", "\"total\"")), ["-OpName %sum \"sum\"", "+OpName %sum \"total\""]);
    let [a, b] = ["a", "b"].map(|name| function(name, ""));
    let calls = "%30 = OpFunctionCall %void %a %31 = OpFunctionCall %void %b";
    let [old, new] = [a.clone() + &b, b + &a].map(|it| compute("OpName %a \"a\" OpName %b \"b\"", "", calls, &it));
    assert!(!changed(&old, &new).concat().contains("OpFunctionCall"));
}

#[test]
fn strings_are_compared_by_line_and_stay_plain() {
    let module = |line| compute(&format!("%file = OpString \"a\\\"%1\n{line}\n%2 b\""), "", "", "");
    assert_eq!(changed(&module("%3"), &module("%4\x1b[2J\r")), ["-%3", r"+%4\u{1b}[2J\r"]);
}

#[test]
fn trouble_gives_a_message_and_no_differences() {
    let sandbox = Sandbox::new();
    sandbox.write("a", BLUR).run("diff a gone").fails(1, &["gone: cannot be read"]);
    sandbox.run("diff - -").fails(2, &["standard input"]);
    sandbox.write("b", "OpUnknown(9999, 2) 1").run("diff b b").fails(0, &["compared as numbers"]);
    sandbox.write("c", "OpNop\n".repeat(500_001)).run("diff a c").fails(1, &["c: ", "limit of 500000"]);
}
