//! Damaged and outsized input.

use std::fmt::Write;

use spirula_binary::Binary;
use spirula_link::Options;

use crate::{KERNEL, SHADER, TYPES, assemble, callee, caller, function, library, link_words, options, refusal};

#[test]
fn what_the_linker_cannot_rely_on_is_refused_by_name() {
    let shader = caller("", "", "");
    for (library, message) in [
        (callee("", "", "OpUnknown(9999, 1)"), "b.spv: unknown opcode 9999"),
        (callee("", "%x = OpUndef %uint  OpUnknown(20, 2) %x", ""), "b.spv: an id is defined twice"),
        (callee("", "", "%x = OpNot %uint %nothing"), "b.spv: an id is used here but never defined"),
        (callee("", "", "").replace("OpFunctionEnd", ""), "b.spv: OpFunction has no OpFunctionEnd"),
        (callee("", "", "").replace("OpMemoryModel Logical GLSL450", ""), "b.spv: it must have one OpMemoryModel"),
    ] {
        assert_eq!(refusal(&[&shader, &library]), message);
    }
    assert!(link_words(&[], &Options::default()).unwrap_err().is_usage());
}

#[test]
fn damaged_modules_are_linked_or_refused() {
    let notes = r#"%set = OpExtInstImport "OpenCL.DebugInfo.100"  %file = OpString "a"  OpSource GLSL 450 %file "x"
        OpSourceContinued "y"  OpName %node "Node"  OpDecorate %g Offset 0  %g = OpDecorationGroup
        OpGroupMemberDecorate %g %node 0  OpGroupDecorate %g %v  OpDecorate %size BuiltIn WorkgroupSize
        OpDecorate %in BuiltIn WorkDim  OpDecorateId %v AlignmentId %n  OpDecorate %v LinkageAttributes "v" LinkOnceODR
        OpDecorate %f LinkageAttributes "f" LinkOnceODR"#;
    let globals = "OpLine %file 1 1  OpTypeForwardPointer %p CrossWorkgroup  %node = OpTypeStruct %uint %p
        %p = OpTypePointer CrossWorkgroup %node  %v = OpVariable %p CrossWorkgroup  %n = OpConstant %uint 4
        %uint3 = OpTypeVector %uint 3  %size = OpConstantComposite %uint3 %n %n %n  %input = OpTypePointer Input %uint
        %in = OpVariable %input Input  %source = OpExtInst %void %set DebugSource %file  %takes = OpTypeFunction %void %p
        %about = OpExtInst %void %set DebugGlobalVariable %file %source %source 1 1 %source %file %v FlagIsPublic
        %f = OpFunction %void None %takes  %q = OpFunctionParameter %p  %l = OpLabel  OpReturn  OpFunctionEnd";
    let code = "%a = OpLoad %uint %in  %b = OpBitcast %p %v  %c = OpFunctionCall %void %f %b
        %d = OpExtInst %void %set DebugScope %about";
    let modules = [caller, callee].map(|side| assemble(&side(notes, globals, code).replace(SHADER, KERNEL)));
    link_words(&modules, &Options::default()).unwrap();

    let (mut random, mut successes) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..20_000 {
        let mut modules = modules.clone();
        for _ in 0..random.u32(1..5) {
            let words = &mut modules[random.usize(..2)];
            let at = random.usize(3..words.len());
            let opcode = words[at] & !0xffff | random.u32(..400);
            words[at] = [random.u32(..40), random.u32(..40), opcode, u32::MAX, words[at] ^ 1][random.usize(..5)];
        }
        if modules.iter().any(|words| Binary::from_words(words).is_err()) {
            continue;
        }
        let [a, b, c] = [(); 3].map(|()| random.bool());
        let options =
            options(|it| (it.create_library, it.allow_partial_linkage, it.allow_pointer_mismatch) = (a, b, c));
        match link_words(&modules, &options) {
            Ok(words) => {
                let binary = Binary::from_words(&words).unwrap();
                let bound = binary.header().bound;
                binary.map_ids(|_, id| Some(id).filter(|id| (1..bound).contains(id)).unwrap()).unwrap();
                successes += 1;
            }
            Err(error) => {
                let Some((input, offset)) = error.place() else { continue };
                assert!(Binary::from_words(&modules[input]).unwrap().instructions().any(|it| it.offset() == offset));
            }
        }
    }
    assert!(successes > 1000, "{successes}");
}

/// Each struct holds the last one twice, so a walk that remembers nothing would never end.
#[test]
fn deep_types_need_no_stack_and_shared_parts_are_compared_once() {
    let module = |linkage: &str| {
        let mut text = format!("{SHADER}  OpDecorate %v LinkageAttributes \"v\" {linkage}  %t0 = OpTypeBool\n");
        (0..50_000).for_each(|n| writeln!(text, "%t{} = OpTypeStruct %t{n} %t{n}", n + 1).unwrap());
        assemble(&(text + "%p = OpTypePointer Private %t50000  %v = OpVariable %p Private"))
    };
    let alone = link_words(&[module("Export")], &library()).unwrap();
    assert_eq!(link_words(&[module("Import"), module("Export")], &library()).unwrap(), alone);
}

/// Entry points that all call down one chain of functions, at whose end is an import.
fn fan(entry_points: usize, chain: usize) -> Vec<u32> {
    let mut text = SHADER.to_owned();
    (0..entry_points).for_each(|n| write!(text, " OpEntryPoint Vertex %f{chain} \"{n}\"").unwrap());
    write!(text, " OpDecorate %f0 LinkageAttributes \"work\" Import  {TYPES}").unwrap();
    text.push_str(" %f0 = OpFunction %void None %action  OpFunctionEnd");
    for n in 0..chain {
        writeln!(text, " {}", function(&format!("f{}", n + 1), &format!("%c{n} = OpFunctionCall %void %f{n}")))
            .unwrap();
    }
    assemble(&text)
}

#[test]
fn long_call_chains_need_no_stack() {
    let (shader, library) = (fan(1, 50_000), assemble(&callee("", "", "")));
    assert!(link_words(&[shader.clone(), library], &Options::default()).unwrap().len() > shader.len() - 20);
}

#[test]
fn work_that_is_quadratic_by_nature_has_a_limit() {
    let targets: String = (0..5000).map(|n| format!(" %t{n}")).collect();
    let decorations: String = (0..5000).map(|n| format!(" OpDecorate %g Offset {n}")).collect();
    let groups = format!("{SHADER} {decorations}  %g = OpDecorationGroup  OpGroupDecorate %g{targets}");
    assert!(refusal(&[&groups]).contains("limit"));
}

#[test]
fn a_thousand_libraries_that_call_each_other_link() {
    let link = |n: usize| {
        let (own, next) = (format!("\"{n}\" Export"), format!("\"{}\" Import", n + 1));
        let notes = format!("OpDecorate %next LinkageAttributes {next}");
        let import = "%next = OpFunction %void None %action  OpFunctionEnd";
        let code = if n < 999 { "%c = OpFunctionCall %void %next" } else { "" };
        assemble(&callee(&notes, import, code).replace("\"work\" Export", &own))
    };
    let shader = assemble(&caller("", "", "").replace("\"work\"", "\"0\""));
    let modules: Vec<_> = (0..1000).map(link).chain([shader]).collect();
    let words = link_words(&modules, &Options::default()).unwrap();
    let binary = Binary::from_words(&words).unwrap();
    assert_eq!(binary.instructions().filter(|it| it.code() == spirula_grammar::Code::Function).count(), 1001);
}
