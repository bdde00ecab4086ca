//! Names and decorations reach their targets in whatever order and form they are given.

use expect_test::expect;

use crate::{assembled, lifted};

fn module(annotations: &str) -> Vec<u32> {
    assembled(&format!(
        "OpCapability Shader
        OpCapability Linkage
        OpMemoryModel Logical GLSL450
        {annotations}
        %float = OpTypeFloat 32
        %vec2 = OpTypeVector %float 2
        %mat2 = OpTypeMatrix %vec2 2
        %block = OpTypeStruct %mat2 %float
        %pointer = OpTypePointer Uniform %block
        %a = OpVariable %pointer Uniform
        %b = OpVariable %pointer Uniform"
    ))
}

#[test]
fn names_of_any_length_and_script() {
    for name in ["", "a", "abc", "abcd", "abcde", "é", "abcé", "abcdefg光", "\u{7f}\u{1}"] {
        let module =
            lifted(&module(&format!("OpName %a \"{name}\"\nOpMemberName %block 1 \"{name}\"\nOpName %b \"b\"")));
        let module = module.unwrap();
        let globals: Vec<_> = module.globals.values().map(|it| module.string(it.name)).collect();
        assert_eq!(globals, [name, "b"]);
        assert_eq!(module.string(module.structs.values().next().unwrap().members[1].name), name);
    }
}

#[test]
fn members_in_any_order_and_groups_that_overlap() {
    let words = module(
        "OpMemberDecorate %block 1 NonWritable
        OpMemberDecorate %block 0 RowMajor
        OpDecorate %block Block
        OpMemberDecorate %block 1 Offset 32
        OpMemberDecorate %block 0 MatrixStride 16
        OpMemberDecorate %block 0 Offset 0
        OpDecorate %a Binding 1
        OpDecorate %set DescriptorSet 2
        OpDecorate %same DescriptorSet 2
        OpDecorate %coherent Coherent
        %set = OpDecorationGroup
        %same = OpDecorationGroup
        %coherent = OpDecorationGroup
        OpGroupDecorate %set %a %b
        OpGroupDecorate %same %a
        OpGroupMemberDecorate %coherent %block 1 %block 0",
    );
    expect![[r#"
        spir 1
        spirv_version 1.6
        capability Shader
        capability Linkage

        struct $1 [Block] {
          0: mat<f32,2,2> [Offset(0), MatrixStride(16), RowMajor, Coherent]
          1: f32 [Offset(32), NonWritable, Coherent]
        }
        var @1: ptr<Uniform,$1> [Binding(1), DescriptorSet(2)]
        var @2: ptr<Uniform,$1> [DescriptorSet(2)]
    "#]]
    .assert_eq(&spirula_ir::print(&lifted(&words).unwrap()));
}
