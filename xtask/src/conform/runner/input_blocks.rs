//! Makes a block of each input struct whose members say how they are interpolated.
//!
//! lavapipe heeds those decorations only in a block. The locations, and so the meaning, stay the same.

use std::collections::BTreeSet;

use spirula::binary::{Binary, Module, RawInstruction, Section, Writer};
use spirula::grammar::{Code, Decoration, StorageClass};

const INTERPOLATIONS: [Decoration; 4] =
    [Decoration::Flat, Decoration::NoPerspective, Decoration::Centroid, Decoration::Sample];

/// The module with `Block` on each such struct.
pub(super) fn decorated(binary: &Binary<'_>) -> anyhow::Result<Vec<u32>> {
    let module = Module::new(binary);
    let input_type = |instruction: RawInstruction<'_>| match (instruction.code(), instruction.operand_words()) {
        (Code::Variable, &[pointer, _, class, ..]) if class == StorageClass::Input.0 => {
            module.definition(pointer)?.operand_words().get(2).copied()
        }
        _ => None,
    };
    let mut plain: BTreeSet<_> = module.section(Section::Globals).filter_map(input_type).collect();
    plain.retain(|&ty| module.decoration(ty, Decoration::Block).is_none());
    let mut writer = Writer::new(binary.header());
    for instruction in binary.instructions() {
        if let (Code::MemberDecorate, &[ty, _, decoration]) = (instruction.code(), instruction.operand_words())
            && INTERPOLATIONS.contains(&Decoration(decoration))
            && plain.remove(&ty)
        {
            writer.instruction(Code::Decorate, [ty, Decoration::Block.0])?;
        }
        writer.copy(instruction);
    }
    Ok(writer.finish())
}
