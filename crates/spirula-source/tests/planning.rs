//! What the planner may and may not do, shown as the GLSL of small functions.

use expect_test::{Expect, expect};

const PRELUDE: &str = r#"spir 1
entry Fragment "main" = @main
var @x: ptr<Private,i32>
var @y: ptr<Private,i32>
var @f: ptr<Private,f32>
var @c: ptr<Private,bool>
var @v: ptr<Private,vec<f32,4>>
fn @bump() -> i32 {
  %1: i32 = Load @x
  %2: i32 = IAdd %1, 1
  Store @x, %2
  ReturnValue %2
}
"#;

/// Compares the statements of `main`, whose body in the IR is `body`.
fn check(body: &str, expected: &Expect) {
    let mut module =
        spirula_ir::parse(&format!("{PRELUDE}fn @main() {{\nmode OriginUpperLeft\n{body}\nReturn\n}}")).unwrap();
    let glsl = spirula_source::glsl(&mut module, &Default::default()).unwrap().text;
    let statements = glsl.split_once("void main() {\n").unwrap().1.lines().filter_map(|line| line.strip_prefix("    "));
    expected.assert_eq(&statements.flat_map(|line| [line, "\n"]).collect::<String>());
}

#[test]
fn a_load_folds_into_its_use_but_not_past_a_store() {
    let body = "%1: i32 = Load @x
        %2: i32 = Load @y
        Store @x, 5
        %3: i32 = ISub %1, %2
        Store @y, %3";
    check(
        body,
        &expect![[r#"
        int _1 = x;
        x = 5;
        y = _1 - y;
    "#]],
    );
}

#[test]
fn a_load_does_not_fold_past_a_call_that_writes() {
    let body = "%1: i32 = Load @x
        %2: i32 = FunctionCall @bump
        %3: i32 = IAdd %1, %2
        Store @y, %3";
    check(
        body,
        &expect![[r#"
        int _1 = x;
        y = _1 + bump();
    "#]],
    );
}

#[test]
fn a_load_does_not_fold_into_a_loop_that_writes_later() {
    let body = "%1: i32 = Load @x
        loop {
          Store @y, %1
          %2: i32 = FunctionCall @bump
          %3: bool = SLessThan %2, 9
          break unless %3
          continue
        } continuing { repeat }";
    check(
        body,
        &expect![[r#"
        int _1 = x;
        do {
            y = _1;
        } while (bump() < 9);
    "#]],
    );
}

#[test]
fn derivatives_and_calls_stay_out_of_conditional_operands() {
    let body = "%1: f32 = Load @f
        %2: f32 = DPdx %1
        %3: bool = Load @c
        %4: f32 = Select %3, %2, 0.0
        Store @f, %4
        %5: i32 = FunctionCall @bump
        %6: i32 = Select true, 1, %5
        Store @y, %6";
    check(
        body,
        &expect![[r#"
        float _1 = dFdx(f);
        f = c ? _1 : 0.0;
        int _2 = bump();
        y = true ? 1 : _2;
    "#]],
    );
}

#[test]
fn short_circuits_become_operators() {
    let body = "%1: i32 = Load @x
        %2: bool = SGreaterThan %1, 0
        %3: bool = if %2 {
          %4: i32 = Load @y
          %5: bool = SLessThan %4, 9
          yield %5
        } else { yield %2 }
        %6: bool = LogicalNot %3
        %7: bool = if %6 {
          %8: bool = Load @c
          yield %8
        } else { yield %3 }
        Store @c, %7";
    check(
        body,
        &expect![[r#"
        c = x > 0 && y < 9 || c;
    "#]],
    );
}

#[test]
fn an_arm_with_a_derivative_stays_a_statement() {
    let body = "%1: bool = Load @c
        %2: f32 = if %1 {
          %3: f32 = DPdx 1.0
          yield %3
        } else { yield 0.0 }
        Store @f, %2";
    check(
        body,
        &expect![[r#"
        float _1;
        if (c) {
            _1 = dFdx(1.0);
        } else {
            _1 = 0.0;
        }
        f = _1;
    "#]],
    );
}

#[test]
fn a_counted_loop_becomes_for_and_its_sum_needs_one_variable() {
    let body = "%1: i32 = loop (%i: i32 = 0, %sum: i32 = 0) {
          %2: bool = SLessThan %i, 8
          break %sum unless %2
          %3: i32 = IAdd %sum, %i
          continue %3
        } continuing (%4: i32) {
          %5: i32 = IAdd %i, 1
          repeat %5, %4
        }
        Store @x, %1";
    check(
        body,
        &expect![[r#"
        int sum = 0;
        for (int i = 0; i < 8; i++) {
            sum += i;
        }
        x = sum;
    "#]],
    );
}

#[test]
fn parameters_that_rotate_are_assigned_as_if_at_once() {
    let body = "loop (%a: i32 = 1, %b: i32 = 2, %c: i32 = 3) {
          Store @x, %a
          %1: bool = Load @c
          break if %1
          continue
        } continuing { repeat %b, %c, %a }";
    check(
        body,
        &expect![[r#"
        int a = 1;
        int b = 2;
        int c_1 = 3;
        while (true) {
            x = a;
            if (c) break;
            int _1 = b;
            b = c_1;
            c_1 = a;
            a = _1;
        }
    "#]],
    );
}

#[test]
fn a_continuing_region_with_control_flow_runs_before_the_next_round() {
    let body = "loop {
          %1: bool = Load @c
          continue if %1
          Store @y, 1
          continue
        } continuing {
          %2: i32 = FunctionCall @bump
          %3: bool = IEqual %2, 3
          if %3 { Store @c, true }
          %4: bool = SLessThan %2, 9
          break unless %4
          repeat
        }";
    check(
        body,
        &expect![[r#"
        for (bool _1 = false;; _1 = true) {
            if (_1) {
                int _2 = bump();
                if (_2 == 3) {
                    c = true;
                }
                if (_2 >= 9) break;
            }
            if (c) {
                continue;
            }
            y = 1;
        }
    "#]],
    );
}

#[test]
fn a_flag_takes_a_break_through_nested_switches() {
    let body = "loop {
          %1: i32 = FunctionCall @bump
          switch %1 {
            case 1 {
              switch %1 {
                case 2 { break }
                default { leave }
              }
              fallthrough
            }
            default {
              Store @y, 1
              leave
            }
          }
          continue
        } continuing { repeat }";
    check(
        body,
        &expect![[r#"
        while (true) {
            int _1 = bump();
            bool _2 = false;
            switch (_1) {
                case 1: {
                    switch (_1) {
                        case 2: {
                            _2 = true;
                            break;
                        }
                    }
                    if (_2) break;
                }
                default: {
                    y = 1;
                    break;
                }
            }
            if (_2) break;
        }
    "#]],
    );
}

#[test]
fn a_variable_that_a_loop_carries_is_declared_outside_it() {
    let body = "%carried: ptr<Function,i32> = Variable Function
        %fresh: ptr<Function,i32> = Variable Function
        loop {
          %1: bool = Load @c
          if %1 { Store %carried, 1 }
          %2: i32 = Load %carried
          Store %fresh, %2
          %3: i32 = Load %fresh
          Store @x, %3
          break if %1
          continue
        } continuing { repeat }";
    check(
        body,
        &expect![[r#"
        int carried;
        do {
            if (c) {
                carried = 1;
            }
            int fresh = carried;
            x = fresh;
        } while (!c);
    "#]],
    );
}

#[test]
fn an_insertion_copies_a_vector_only_if_it_is_used_again() {
    let body = "%1: vec<f32,4> = Load @v
        %2: vec<f32,4> = CompositeInsert 1.0, %1, 0
        %3: vec<f32,4> = CompositeInsert 2.0, %2, 1
        %4: vec<f32,4> = CompositeInsert 3.0, %3, 2
        %5: vec<f32,4> = FAdd %3, %4
        Store @v, %5";
    check(
        body,
        &expect![[r#"
        vec4 _1 = v;
        _1.x = 1.0;
        _1.y = 2.0;
        vec4 _2 = _1;
        _2.z = 3.0;
        v = _1 + _2;
    "#]],
    );
}

#[test]
fn operations_keep_their_sign_and_their_nan() {
    let body = "%1: i32 = Load @x
        %2: i32 = std.UMax %1, -2
        %3: u32 = ShiftRightArithmetic %2, 1u
        %4: bool = ULessThan %3, %1
        %5: f32 = Load @f
        %6: bool = FUnordLessThan %5, -1.0
        %7: bool = FOrdNotEqual %5, 0.0
        %8: bool = Select %4, %6, %7
        Store @c, %8";
    check(
        body,
        &expect![[r#"
        c = uint(int(max(uint(x), 0xFFFFFFFEu)) >> 1u) < uint(x) ? !(f >= -1.0) : f < 0.0 || f > 0.0;
    "#]],
    );
}

#[test]
fn the_last_case_of_a_switch_is_never_empty() {
    let body = "%1: i32 = Load @x
        switch %1 {
          case 1 { fallthrough }
          default { leave }
        }";
    check(
        body,
        &expect![[r#"
        switch (x) {
            case 1: {
                break;
            }
        }
    "#]],
    );
}
