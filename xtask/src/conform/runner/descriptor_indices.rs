//! Keeps each index into an array of descriptors in range.
//!
//! Robust access does not cover those, so seeded data would make lavapipe read whatever lies beside the array.

use spirula::binary::{Binary, HEADER_WORDS, Module, RawInstruction, Writer};
use spirula::grammar::{Code, Decoration};

use super::descriptors::RUNTIME_DESCRIPTORS;

/// The module, in which an index that is out of range selects the first descriptor.
pub(super) fn guarded(binary: &Binary<'_>) -> anyhow::Result<Vec<u32>> {
    let module = Module::new(binary);
    let (mut globals, mut functions) = (Writer::new(binary.header()), Writer::new(binary.header()));
    let (mut bound, mut boolean, mut in_functions) = (binary.header().bound, None, false);
    let mut new_id = || {
        bound += 1;
        bound - 1
    };
    for instruction in binary.instructions() {
        in_functions |= instruction.code() == Code::Function;
        if instruction.code() == Code::TypeBool {
            boolean = instruction.result_id();
        }
        let Some((index_type, length)) = descriptor_choice(&module, instruction) else {
            if in_functions { &mut functions } else { &mut globals }.copy(instruction);
            continue;
        };
        let flag_type = boolean.unwrap_or_else(&mut new_id);
        if boolean.replace(flag_type).is_none() {
            globals.instruction(Code::TypeBool, [flag_type])?;
        }
        let [zero, count, is_in_range, index] = [(); 4].map(|()| new_id());
        globals.instruction(Code::Constant, [index_type, zero, 0])?;
        if length.is_none() {
            globals.instruction(Code::Constant, [index_type, count, RUNTIME_DESCRIPTORS])?;
        }
        let mut operands = instruction.operand_words().to_vec();
        functions.instruction(Code::ULessThan, [flag_type, is_in_range, operands[3], length.unwrap_or(count)])?;
        functions.instruction(Code::Select, [index_type, index, is_in_range, operands[3], zero])?;
        operands[3] = index;
        functions.instruction(instruction.code(), operands)?;
    }
    globals.set_bound(bound);
    Ok([&globals.finish(), &functions.finish()[HEADER_WORDS..]].concat())
}

/// For an access chain that computes its choice of descriptor: the 32-bit index's type, and the array's length.
fn descriptor_choice(module: &Module<'_>, instruction: RawInstruction<'_>) -> Option<(u32, Option<u32>)> {
    let (Code::AccessChain | Code::InBoundsAccessChain, &[_, _, base, index, ..]) =
        (instruction.code(), instruction.operand_words())
    else {
        return None;
    };
    module.decoration(base, Decoration::Binding)?;
    let index_type = module.definition(index).filter(|index| index.code() != Code::Constant)?.result_type()?;
    module.definition(index_type).filter(|ty| ty.operand_words().get(1) == Some(&32))?;
    let pointer = module.definition(module.definition(base)?.result_type()?)?;
    let array = module.definition(*pointer.operand_words().get(2)?)?;
    matches!(array.code(), Code::TypeArray | Code::TypeRuntimeArray)
        .then(|| (index_type, array.operand_words().get(2).copied()))
}
