//! Makes workgroup memory start as zeros.
//!
//! Under made-up sizes many kernels read workgroup memory that they never wrote, and would see what the driver's
//! allocator left there.

use spirula::binary::{Binary, Header, Module, RawInstruction, Writer};
use spirula::grammar::{Code, StorageClass};

fn is_shared(instruction: &RawInstruction<'_>) -> bool {
    instruction.code() == Code::Variable && instruction.words().get(3) == Some(&StorageClass::Workgroup.0)
}

/// Whether the module initializes any itself. A translation must then do so too, and gets no help.
pub(super) fn is_initialized(binary: &Binary<'_>) -> bool {
    binary.instructions().filter(is_shared).any(|variable| variable.words().len() > 4)
}

/// The module with a null initializer on each workgroup variable.
pub(super) fn zeroed(binary: &Binary<'_>) -> anyhow::Result<Vec<u32>> {
    let module = Module::new(binary);
    let Header { mut bound, .. } = binary.header();
    let mut writer = Writer::new(binary.header());
    for instruction in binary.instructions() {
        if is_shared(&instruction)
            && let &[pointer, id, class] = instruction.operand_words()
            && let Some(&[_, _, ty]) = module.definition(pointer).map(RawInstruction::operand_words)
        {
            writer.instruction(Code::ConstantNull, [ty, bound])?;
            writer.instruction(Code::Variable, [pointer, id, class, bound])?;
            bound += 1;
        } else {
            writer.copy(instruction);
        }
    }
    writer.set_bound(bound);
    Ok(writer.finish())
}
