//! The builder shares types, places instructions, and reports mistakes.

use spirula_binary::owned::{Builder, Decoration, Instruction, Module};
use spirula_binary::{Binary, ErrorKind, Id};
use spirula_grammar::{Code, StorageClass, Version};

use crate::{assemble, disassemble};

#[test]
fn each_instruction_goes_to_its_place() {
    let mut builder = Builder::new(Version::new(1, 4));
    let void = builder.type_void();
    let (function, _) = builder.begin_function(void, &[]);
    builder.define(|result_id| Instruction::Label { result_id });
    builder.push(Instruction::Nop);
    let int = builder.type_int(32, true);
    let pointer = builder.variable(StorageClass::Function, int);
    let object = builder.constant(int, -1);
    assert_eq!((builder.type_int(32, true), builder.constant(int, -1)), (int, object));
    builder.push(Instruction::Store { pointer, object, memory_access: None });
    builder.decorate(pointer, Decoration::UserSemantic { semantic: "A".into() });
    builder.name(function, "f");
    builder.push(Instruction::Return);
    builder.push(Instruction::FunctionEnd);
    let expected = assemble(
        r#"OpName %3 "f"  OpDecorateString %7 UserSemantic "A"
           %1 = OpTypeVoid  %2 = OpTypeFunction %1  %5 = OpTypeInt 32 1  %6 = OpTypePointer Function %5  %8 = OpConstant %5 -1
           %3 = OpFunction %1 None %2  %4 = OpLabel  %7 = OpVariable %6 Function  OpNop  OpStore %7 %8  OpReturn  OpFunctionEnd"#,
    );
    let words = builder.finish().unwrap().to_words().unwrap();
    assert_eq!((disassemble(&words), words[3]), (disassemble(&expected), 9));
}

#[test]
fn a_module_lends_its_undecorated_types() {
    let words = assemble("OpDecorate %2 ArrayStride 4  %1 = OpTypeFloat 32  %2 = OpTypeRuntimeArray %1");
    let mut builder = Builder::from(Module::parse(&Binary::from_words(&words).unwrap()).unwrap());
    let element_type = builder.type_float(32);
    assert_eq!(element_type, Id(1));
    assert_eq!(builder.intern(|result_id| Instruction::TypeRuntimeArray { result_id, element_type }), Id(3));
}

#[test]
fn mistakes_come_out_at_the_end() {
    let mistake = |make: fn(&mut Builder)| {
        let mut builder = Builder::new(Version::new(1, 0));
        make(&mut builder);
        builder.finish().unwrap_err().kind().clone()
    };
    assert_eq!(mistake(|builder| builder.push(Instruction::Return)), ErrorKind::Misplaced(Code::Return));
    assert_eq!(mistake(|builder| _ = builder.begin_function(Id(1), &[])), ErrorKind::UnendedFunction);
    let before_a_block = |builder: &mut Builder| {
        builder.begin_function(Id(1), &[]);
        builder.push(Instruction::Kill);
    };
    assert_eq!(mistake(before_a_block), ErrorKind::Misplaced(Code::Kill));

    let mut full = Module::new(Version::new(1, 0));
    full.header.bound = u32::MAX;
    let mut builder = Builder::from(full);
    builder.type_void();
    assert_eq!(builder.finish().unwrap_err().kind(), &ErrorKind::OutOfIds);
}
