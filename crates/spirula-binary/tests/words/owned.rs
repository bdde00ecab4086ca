//! What the grammar lacks is kept, what has no encoding is refused, and views read wide operands.

use spirula_binary::owned::{Decoration, Instruction, Literal, Module};
use spirula_binary::view::{self, AnyView};
use spirula_binary::{Binary, Definitions, ErrorKind, Id, Masked, RawInstruction};
use spirula_grammar::{self as g, Code, MemoryAccess};

use crate::assemble;

fn words(code: Code, operands: &[u32]) -> Vec<u32> {
    [&[(operands.len() as u32 + 1) << 16 | u32::from(code.0)], operands].concat()
}

#[track_caller]
fn round_trip(code: Code, operands: &[u32]) -> Instruction {
    let words = words(code, operands);
    let instruction = Instruction::parse(RawInstruction::parse(&words, 0).unwrap(), &()).unwrap();
    assert_eq!(instruction.to_words().unwrap(), words);
    instruction
}

#[test]
fn an_instruction_stays_small() {
    assert!(size_of::<Instruction>() <= 88, "{}", size_of::<Instruction>());
}

#[test]
fn what_the_grammar_lacks_is_kept() {
    assert_eq!(round_trip(Code(0xfff0), &[1, 2]), Instruction::Raw { code: Code(0xfff0), operands: vec![1, 2] });
    let decoration = Decoration::Raw { decoration: g::Decoration(77_777), operands: vec![5] };
    assert_eq!(round_trip(Code::Decorate, &[1, 77_777, 5]), Instruction::Decorate { target: Id(1), decoration });
    let Instruction::Store { memory_access: Some(access), .. } = round_trip(Code::Store, &[1, 2, 0x4000_0002, 16, 9])
    else {
        panic!("an unknown bit must leave the instruction typed");
    };
    assert_eq!((access.get(MemoryAccess::Aligned), access.parameters()), (Some(&[16][..]), &[16, 9][..]));
    assert_eq!(round_trip(Code::TypeBool, &[3, 4]).result_id(), Some(Id(3)));
    assert!(matches!(RawInstruction::parse(&words(Code(0xfff0), &[]), 0).unwrap().any_view(), Ok(AnyView::Unknown(_))));
}

#[test]
fn odd_strings_are_kept() {
    for string in [*b"\xe9t\xe9\0", *b"a\0b\0"] {
        let name = round_trip(Code::Name, &[1, u32::from_le_bytes(string)]);
        assert!(matches!(name, Instruction::Raw { code: Code::Name, .. }));
    }
}

#[test]
fn what_has_no_encoding_is_refused() {
    let refusal = |instruction: Instruction| {
        let mut words = vec![7];
        let error = instruction.write(&mut words).unwrap_err();
        assert_eq!(words, [7]);
        error.kind().clone()
    };
    assert_eq!(refusal(Instruction::Name { target: Id(1), name: "a\0b".into() }), ErrorKind::Unencodable(Code::Name));
    let source_language = g::SourceLanguage::GLSL;
    let gap = Instruction::Source { source_language, version: 450, file: None, source: Some("x".into()) };
    assert_eq!(refusal(gap), ErrorKind::Unencodable(Code::Source));
    let long = Instruction::TypeStruct { result_id: Id(1), member_types: vec![Id(2); 65_534].into() };
    assert_eq!(refusal(long), ErrorKind::TooManyWords(Code::TypeStruct, 65_536));
}

#[test]
fn a_mask_keeps_its_parameters_in_order() {
    let access = Masked::new().with(MemoryAccess::MakePointerVisible, &[9]).with(MemoryAccess::Aligned, &[4]);
    let access = access.with(MemoryAccess::Volatile, &[]).with(MemoryAccess::Aligned, &[16]);
    assert_eq!((access.mask().0, access.parameters()), (0x13, &[16, 9][..]));
}

#[test]
fn literals_are_as_wide_as_their_type() {
    let words = assemble("%1 = OpTypeInt 64 0  %2 = OpConstant %1 0x500000004  OpSwitch %2 %3 0x700000006 %4");
    let binary = Binary::from_words(&words).unwrap();
    let constant: view::Constant<'_> = binary.instructions().views().next().unwrap().unwrap();
    assert_eq!(constant.value.bits(), Some(0x5_0000_0004));
    let switch: view::Switch<'_> = binary.instructions().views().next().unwrap().unwrap();
    let cases = switch.targets.iter(&Definitions::new(&binary), switch.selector).unwrap();
    assert_eq!(cases.map(|(value, label)| (value.bits(), label)).collect::<Vec<_>>(), [(Some(0x7_0000_0006), Id(4))]);
    assert!(switch.targets.iter(&(), switch.selector).is_none());
    let module = Module::parse(&binary).unwrap();
    assert!(matches!(module.globals[1], Instruction::Constant { value: Literal::Bits64(0x5_0000_0004), .. }));
}

#[test]
fn the_view_of_another_opcode_is_refused() {
    let words = words(Code::Nop, &[]);
    let error = RawInstruction::parse(&words, 0).unwrap().view::<view::Load<'_>>().unwrap_err();
    assert_eq!(error.to_string(), "word 0: expected OpLoad, found OpNop");
}

#[test]
fn nothing_moves_in_a_module_out_of_order() {
    let mut words = assemble(
        r#"OpName %1 "f"  OpCapability Shader  %1 = OpFunction %2 None %3  %4 = OpLabel  OpReturn  OpFunctionEnd
           OpNoLine  %5 = OpLabel  %6 = OpFunction %2 None %3  %7 = OpFunctionParameter %2  %8 = OpFunction %2 None %3"#,
    );
    words[1] |= 0x7;
    let mut module = Module::parse(&Binary::from_words(&words).unwrap()).unwrap();
    assert_eq!(module.to_words().unwrap(), words);
    assert_eq!((module.names.len(), module.functions.len(), module.functions[0].end.len()), (2, 3, 3));
    module.map_ids(|_, id| Id(id.0 + 10)).unwrap();
    assert_eq!((module.functions[0].blocks[0].label, module.header.bound), (Id(14), 19));
}
