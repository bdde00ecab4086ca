//! Deep nesting and long call chains, through the lift, the printer, the parser and the lowering, on a small stack.

use spirula_ir::ErrorKind;
use spirula_ir::limits::{MAX_NESTING, MAX_TYPE_DEPTH};

use crate::{assembled, checked_text, library, lifted};

fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}

/// Ifs, loops and switches in turn. The innermost makes the value `%x`.
fn nest(depth: usize, returned: &str) -> String {
    let open = (0..depth).map(|at| match at % 3 {
        0 => format!("OpSelectionMerge %m{at} None OpBranchConditional %c %b{at} %r{at}\n%r{at} = OpLabel OpReturnValue %0i\n"),
        1 => format!("OpBranch %h{at}\n%h{at} = OpLabel OpLoopMerge %m{at} %s{at} None OpBranch %b{at}\n"),
        _ => format!("OpSelectionMerge %m{at} None OpSwitch %n %b{at}\n"),
    } + &format!("%b{at} = OpLabel\n"));
    let close = (0..depth).rev().map(|at| match at % 3 {
        1 => format!("OpBranchConditional %d %m{at} %s{at}\n%s{at} = OpLabel OpBranch %h{at}\n%m{at} = OpLabel\n"),
        _ => format!("OpBranch %m{at}\n%m{at} = OpLabel\n"),
    });
    let (open, close): (String, String) = (open.collect(), close.collect());
    library(&format!("{open}%x = OpSNegate %int %n\n{close}OpReturnValue {returned}"))
}

#[test]
fn control_flow_nests_as_deep_as_the_specification_promises() {
    on_a_small_stack(|| {
        let text = checked_text(&nest(1023, "%x"));
        for keyword in ["= if ", "= loop ", "= switch "] {
            assert_eq!(text.matches(keyword).count(), 341, "each construct passes the value on");
        }
        assert!(text.lines().all(|line| line.len() < 100), "indentation stops growing");
    });
}

#[test]
fn nesting_is_refused_just_past_its_limit() {
    on_a_small_stack(|| {
        assert!(checked_text(&nest(MAX_NESTING, "%x")).contains("SNegate"));
        assert_eq!(lifted(&assembled(&nest(MAX_NESTING + 1, "%n"))).unwrap_err().kind(), ErrorKind::Limit);
    });
}

const LIBRARY: &str = "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450";

#[test]
fn a_hundred_thousand_functions_call_each_other_in_a_chain() {
    const LENGTH: usize = 100_000;
    on_a_small_stack(|| {
        let function = |at: usize| {
            let call = if at < LENGTH { format!("%r{at} = OpFunctionCall %void %f{}", at + 1) } else { String::new() };
            format!("%f{at} = OpFunction %void None %type %b{at} = OpLabel {call} OpReturn OpFunctionEnd\n")
        };
        let functions: String = (0..=LENGTH).map(function).collect();
        let text = checked_text(&format!(
            "{LIBRARY} OpDecorate %f0 LinkageAttributes \"f\" Export
             %void = OpTypeVoid %type = OpTypeFunction %void {functions}"
        ));
        assert_eq!(text.matches("FunctionCall").count(), LENGTH);
    });
}

fn nested_arrays(depth: u16) -> String {
    let arrays: String = (1..depth).map(|at| format!("%t{} = OpTypeArray %t{at} %one\n", at + 1)).collect();
    format!(
        "{LIBRARY} OpDecorate %v LinkageAttributes \"v\" Export %t1 = OpTypeInt 32 0 %one = OpConstant %t1 1 {arrays}
         %pointer = OpTypePointer Private %t{depth} %v = OpVariable %pointer Private"
    )
}

#[test]
fn types_nest_up_to_their_limit() {
    on_a_small_stack(|| {
        let depth = MAX_TYPE_DEPTH - 1;
        assert_eq!(checked_text(&nested_arrays(depth)).matches("array<").count(), usize::from(depth) - 1);
        assert_eq!(lifted(&assembled(&nested_arrays(depth + 1))).unwrap_err().kind(), ErrorKind::Limit);
    });
}
