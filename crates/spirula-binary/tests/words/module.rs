//! A borrowed module by section and by id.

use spirula_binary::{Binary, Module, RawInstruction, Section};
use spirula_grammar::{Code, Decoration};

use crate::{assemble, disassemble};

const TEXT: &str = r#"
    OpCapability Shader  OpMemoryModel Logical GLSL450
    OpName %1 "Light"  OpMemberName %1 1 "colour"
    OpDecorate %9 RelaxedPrecision  OpDecorate %9 Offset 4  %9 = OpDecorationGroup
    OpGroupMemberDecorate %9 %1 1  OpGroupDecorate %9 %5  OpDecorate %5 Binding 3  OpMemberDecorate %1 0 Offset 0
    %2 = OpTypeFloat 32  %1 = OpTypeStruct %2 %2  %5 = OpUndef %1
    %10 = OpFunction %2 None %3  %11 = OpFunctionParameter %2  OpFunctionEnd
    %20 = OpFunction %2 None %3
    %21 = OpLabel  %22 = OpFunctionCall %2 %10 %5  OpBranch %23
    %23 = OpLabel  %24 = OpFunctionCall %2 %10 %22  OpReturnValue %24
    OpFunctionEnd"#;

#[test]
fn sections_divide_the_module() {
    let words = assemble(TEXT);
    let binary = Binary::from_words(&words).unwrap();
    let module = Module::new(&binary);
    use Section::*;
    let counts = [Capabilities, Extensions, MemoryModel, Names, Annotations, Globals, Functions];
    assert_eq!(counts.map(|section| module.section(section).count()), [1, 0, 1, 2, 7, 3, 11]);
}

#[test]
fn names_members_and_grouped_decorations_are_found() {
    let words = assemble(TEXT);
    let binary = Binary::from_words(&words).unwrap();
    let module = Module::new(&binary);
    assert_eq!(module.member_name(1, 1).unwrap().to_str_lossy(), "colour");
    assert_eq!((module.member_name(1, 0), module.name(2)), (None, None));
    assert_eq!((module.members(1), module.members(2)), (Some(&[2, 2][..]), None));
    let on_value: Vec<_> = module.decorations(5).map(|it| it.decoration).collect();
    assert_eq!(on_value, [Decoration::Binding, Decoration::RelaxedPrecision, Decoration::Offset]);
    assert_eq!(
        [0, 1, 2].map(|member| module.member_decoration(1, member, Decoration::Offset)),
        [Some(&[0][..]), Some(&[4]), None]
    );
    assert_eq!(module.member_decorations(1, 1).count(), 2);
    assert_eq!(module.decoration(1, Decoration::Offset), None);
}

#[test]
fn functions_have_parameters_blocks_and_callees() {
    let words = assemble(TEXT);
    let binary = Binary::from_words(&words).unwrap();
    let module = Module::new(&binary);
    let shapes: Vec<_> = module.functions().map(|it| (it.id(), it.parameters().count(), it.blocks().count())).collect();
    assert_eq!(shapes, [(10, 1, 0), (20, 0, 2)]);
    let caller = module.function(20).unwrap();
    assert_eq!(caller.callees(), [10].into());
    let last: Vec<_> = caller.blocks().last().unwrap().map(RawInstruction::code).collect();
    assert_eq!(last, [Code::Label, Code::FunctionCall, Code::ReturnValue]);
    assert!(module.function(21).is_none());
}

#[test]
fn ids_are_rewritten_and_literals_are_not() {
    let words = assemble(
        r#"%1 = OpExtInstImport "OpenCL.std"  %2 = OpExtInst %3 %1 vloadn %4 %5 4  OpStore %4 %2 Aligned|MakePointerAvailable 4 %5"#,
    );
    let mapped = Binary::from_words(&words).unwrap().map_ids(|_, id| id * 10).unwrap();
    let expected = "%10 = OpExtInstImport \"OpenCL.std\"\n%20 = OpExtInst %30 %10 vloadn %40 %50 4\n\
                    OpStore %40 %20 Aligned|MakePointerAvailable 4 %50\n";
    assert_eq!((disassemble(&mapped).as_str(), mapped[3]), (expected, 51));
}
