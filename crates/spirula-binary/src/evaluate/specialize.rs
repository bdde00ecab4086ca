//! Writes a module with its specialization constants made ordinary ones.

use alloc::vec::Vec;

use spirula_grammar::{Code, Decoration};

use super::{Constant, Constants};
use crate::{Error, Header, RawInstruction, Writer};

impl Constants<'_> {
    /// A copy of the module in which each specialization constant that has a value is an ordinary constant.
    ///
    /// Ids stay as they are, and the `SpecId` decorations of those constants go.
    pub fn specialize(&self) -> Result<Vec<u32>, Error> {
        let binary = self.module.binary();
        let mut writer = Writer::new(Header { bound: self.bound, ..binary.header() });
        let mut made = self.made.iter().peekable();
        for instruction in binary.instructions() {
            while let Some(&(_, id)) = made.next_if(|&&(offset, _)| offset == instruction.offset()) {
                self.write(id, &mut writer)?;
            }
            match instruction.result_id() {
                Some(id) if is_specializable(instruction.code()) && self.get(id).is_some() => {
                    self.write(id, &mut writer)?;
                }
                _ if self.is_spent_spec_id(instruction) => {}
                _ => writer.copy(instruction),
            }
        }
        Ok(writer.finish())
    }

    fn is_spent_spec_id(&self, instruction: RawInstruction<'_>) -> bool {
        let [_, target, decoration, _] = *instruction.words() else { return false };
        let is_group = || self.module.definition(target).is_some_and(|it| it.code() == Code::DecorationGroup);
        (instruction.code(), Decoration(decoration)) == (Code::Decorate, Decoration::SpecId)
            && (self.get(target).is_some() || is_group())
    }

    fn write(&self, id: u32, writer: &mut Writer) -> Result<(), Error> {
        let (ty, value) = &self.values[&id];
        let mut write = |code, operands: &[u32]| writer.instruction(code, [*ty, id].iter().chain(operands).copied());
        match value {
            Constant::Scalar(scalar) => {
                let bits = match self.module.definition(*ty).map(|ty| (ty.code(), ty.words())) {
                    Some((Code::TypeBool, _)) => {
                        return write(if scalar.bits() == 0 { Code::ConstantFalse } else { Code::ConstantTrue }, &[]);
                    }
                    Some((Code::TypeInt, [_, _, _, 1])) => scalar.signed() as u64,
                    _ => scalar.bits(),
                };
                write(Code::Constant, &[bits as u32, (bits >> 32) as u32][..scalar.width().div_ceil(32) as usize])
            }
            Constant::Composite(parts) => write(Code::ConstantComposite, parts),
            Constant::Replicated(part) => write(Code::ConstantCompositeReplicateEXT, &[*part]),
            Constant::Null => write(Code::ConstantNull, &[]),
            Constant::Undefined => write(Code::Undef, &[]),
        }
    }
}

fn is_specializable(code: Code) -> bool {
    (Code::SpecConstantTrue..=Code::SpecConstantOp).contains(&code) || code == Code::SpecConstantCompositeReplicateEXT
}
