//! Large modules, on a small stack.

use std::fmt::Write;

use crate::{from_assembly, library, lines_with, lowered, shader, text};

fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn loops_nest_as_deep_as_the_specification_promises() {
    const DEPTH: usize = 1023;
    on_a_small_stack(|| {
        let mut code = String::from("OpBranch %h0\n");
        for at in 0..DEPTH {
            writeln!(code, "%h{at} = OpLabel OpLoopMerge %m{at} %s{at} None OpBranch %h{}", at + 1).unwrap();
        }
        write!(code, "%h{DEPTH} = OpLabel %x = OpSNegate %int %n ").unwrap();
        for at in (0..DEPTH).rev() {
            writeln!(code, "OpBranch %s{at} %s{at} = OpLabel OpBranchConditional %c %h{at} %m{at} %m{at} = OpLabel")
                .unwrap();
        }
        let text = text(&library("", &(code + "OpReturnValue %x")), None);
        assert_eq!(text.matches("OpLoopMerge").count(), DEPTH);
        assert_eq!(text.matches("OpLabel").count(), 1 + 3 * DEPTH);
        assert!(!text.contains("OpPhi"), "the one value leaves each loop as itself");
    });
}

#[test]
fn an_interface_holds_what_the_end_of_a_long_call_chain_uses() {
    const LENGTH: usize = 100_000;
    on_a_small_stack(|| {
        let mut assembly = String::from(
            r#"OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint Vertex %f0 "main"
            OpName %f0 "main" OpName %out "out" %void = OpTypeVoid %action = OpTypeFunction %void %int = OpTypeInt 32 1
            %one = OpConstant %int 1 %output = OpTypePointer Output %int %out = OpVariable %output Output "#,
        );
        for at in 0..=LENGTH {
            let step = if at < LENGTH {
                format!("%r{at} = OpFunctionCall %void %f{}", at + 1)
            } else {
                "OpStore %out %one".into()
            };
            writeln!(assembly, "%f{at} = OpFunction %void None %action %b{at} = OpLabel {step} OpReturn OpFunctionEnd")
                .unwrap();
        }
        let text = crate::assembly(&lowered(&from_assembly(&assembly), None).unwrap());
        assert_eq!(text.matches("OpFunctionCall").count(), LENGTH);
        assert_eq!(lines_with(&text, &["OpEntryPoint"]), "OpEntryPoint Vertex %main \"main\" %out\n");
    });
}

/// Two families of structs, each with `width` members of the one before, and a logical copy between the last two.
fn copy_of_nested_structs(depth: usize, width: usize) -> spirula_ir::Module {
    let mut types = String::from("%a0 = OpTypeStruct %int %b0 = OpTypeStruct %int\n");
    for (family, at) in (0..depth).flat_map(|at| [("a", at), ("b", at)]) {
        writeln!(types, "%{family}{} = OpTypeStruct {}", at + 1, format!("%{family}{at} ").repeat(width)).unwrap();
    }
    shader(4, "", &format!("{types} %source = OpUndef %a{depth}"), &format!("%copy = OpCopyLogical %b{depth} %source"))
}

#[test]
fn the_deepest_type_is_taken_apart() {
    on_a_small_stack(|| {
        let text = text(&copy_of_nested_structs(500, 1), Some("spv1.0"));
        assert_eq!(text.matches("OpCompositeConstruct").count(), 501);
    });
}

#[test]
fn a_copy_that_would_grow_exponentially_is_refused() {
    let error = lowered(&copy_of_nested_structs(60, 2), Some("spv1.0")).unwrap_err();
    assert_eq!(error.kind(), spirula_ir::ErrorKind::Limit);
}
