use expect_test::expect;
use spirula::ir::{Builder, Exit, Operator, Type};

use crate::{Outcome, text};

fn function(parameter: Type, result: Type) -> Outcome<(Builder, spirula::ir::Value)> {
    let mut b = Builder::new();
    let function = b.function("f", &[parameter], result)?;
    let parameter = b.begin(function)?[0];
    Ok((b, parameter))
}

#[test]
fn a_switch_has_results_and_falls_through() -> Outcome {
    let (mut b, x) = function(Type::I32, Type::F32)?;
    b.begin_switch(x)?;
    b.begin_case(&[-1, 2])?;
    b.exit(Exit::Fallthrough, &[])?;
    b.begin_default()?;
    b.exit(Exit::Leave, &[1.0.into()])?;
    b.begin_case(&[3])?;
    b.exit(Exit::Leave, &[2.0.into()])?;
    let result = b.end()?[0];
    b.ret(Some(result))?;
    expect![[r#"
        spir 1
        spirv_version 1.3

        fn @f(%1: i32) -> f32 {
          %2: f32 = switch %1 {
            case -1, 2 {
              fallthrough
            }
            default {
              leave 1.0
            }
            case 3 {
              leave 2.0
            }
          }
          ReturnValue %2
        }
    "#]]
    .assert_eq(&text(b)?);
    Ok(())
}

#[test]
fn regions_without_an_exit_take_the_obvious_one() -> Outcome {
    let (mut b, x) = function(Type::U32, Type::VOID)?;
    b.begin_loop(&[])?;
    b.begin_switch(x)?;
    b.begin_case(&[0])?;
    b.begin_if(true)?;
    b.exit(Exit::Break, &[])?;
    for _ in 0..3 {
        assert_eq!(b.end()?, []);
    }
    expect![[r#"
        spir 1
        spirv_version 1.3

        fn @f(%1: u32) {
          loop {
            switch %1 {
              case 0 {
                if true {
                  break
                }
                leave
              }
              default {
                leave
              }
            }
            continue
          } continuing {
            repeat
          }
          Return
        }
    "#]]
    .assert_eq(&text(b)?);
    Ok(())
}

#[test]
fn a_continuing_region_gets_what_the_body_passes() -> Outcome {
    let (mut b, x) = function(Type::F32, Type::F32)?;
    let value = b.begin_loop(&[x])?[0];
    let twice = b.add(value, value)?;
    b.exit(Exit::Continue, &[twice])?;
    let next = b.begin_continuing()?[0];
    let is_small = b.binary(Operator::Less, value, 8.0)?;
    b.exit_unless(is_small, Exit::Break, &[next])?;
    let result = b.end()?[0];
    b.ret(Some(result))?;
    expect![[r#"
        spir 1
        spirv_version 1.3

        fn @f(%1: f32) -> f32 {
          %2: f32 = loop (%3: f32 = %1) {
            %4: f32 = FAdd %3, %3
            continue %4
          } continuing (%5: f32) {
            %6: bool = FOrdLessThan %3, 8.0
            break %5 unless %6
            repeat %5
          }
          ReturnValue %2
        }
    "#]]
    .assert_eq(&text(b)?);
    Ok(())
}

#[test]
fn a_function_whose_arms_all_return_needs_no_last_return() -> Outcome {
    let (mut b, x) = function(Type::BOOL, Type::I32)?;
    b.begin_if(x)?;
    b.ret(Some(1.into()))?;
    b.begin_else()?;
    b.ret(Some(2.into()))?;
    b.end()?;
    assert!(text(b)?.ends_with("  Unreachable\n}\n"));
    Ok(())
}
