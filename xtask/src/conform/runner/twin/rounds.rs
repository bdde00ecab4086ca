//! The open results that may steer all that follows, so that a twin which disagrees drops the whole round.

use anyhow::Result;
use spirula::binary::RawInstruction;
use spirula::grammar::{Code, GlslStd450, StorageClass};

use super::Twin;

/// Vulkan bounds the absolute error of these, and the relative error of the others.
const ABSOLUTE: [GlslStd450; 2] = [GlslStd450::Sin, GlslStd450::Cos];
const RELATIVE: [GlslStd450; 5] =
    [GlslStd450::Tan, GlslStd450::Asin, GlslStd450::Acos, GlslStd450::Atan, GlslStd450::Atan2];

const UNDEFINED_COMPONENT: u32 = u32::MAX;

impl Twin<'_> {
    pub(super) fn choose(&mut self, instruction: RawInstruction<'_>) -> Result<bool> {
        match (instruction.code(), instruction.operand_words()) {
            (Code::Undef, &[ty, id]) => self.define_stand_in(ty, id),
            (Code::SDiv | Code::UDiv | Code::SRem | Code::SMod | Code::UMod, &[ty, id, _, divisor]) => {
                self.divide(instruction, ty, id, divisor)
            }
            (Code::VectorShuffle, &[ty, id, _, _, ref components @ ..])
                if components.contains(&UNDEFINED_COMPONENT) =>
            {
                let Some(stand_in) = self.stand_in(ty)? else { return Ok(false) };
                let (shuffled, count) = (self.renamed(instruction)?, components.len() as u32);
                let pick = |(index, &component)| if component == UNDEFINED_COMPONENT { count + index } else { index };
                let picks = (0..).zip(components).map(pick);
                self.functions
                    .instruction(Code::VectorShuffle, [ty, id, shuffled, stand_in].into_iter().chain(picks))?;
                Ok(true)
            }
            (Code::AccessChain, &[_, _, base, index, ..]) => self.redirect(instruction, base, index),
            (Code::ExtInst, &[ty, id, set, function, ..]) if self.is_glsl(set) => {
                let is_among = |functions: &[GlslStd450]| functions.iter().any(|it| it.0 == function);
                match (is_among(&ABSOLUTE), is_among(&RELATIVE)) {
                    (true, _) => self.nudge(instruction, [ty, id], Code::FAdd, self.choices.nudge),
                    (_, true) => self.nudge(instruction, [ty, id], Code::FMul, 1.0 + self.choices.nudge),
                    _ => Ok(false),
                }
            }
            _ => Ok(false),
        }
    }

    /// Gives the stand-in wherever the divisor is zero.
    fn divide(&mut self, division: RawInstruction<'_>, ty: u32, id: u32, divisor: u32) -> Result<bool> {
        let divisor_type = self.module.definition(divisor).and_then(RawInstruction::result_type);
        let (Some(stand_in), Some(divisor_type)) = (self.stand_in(ty)?, divisor_type) else { return Ok(false) };
        let condition_type = self.flags_type(ty)?;
        let zero = self.declare(Code::ConstantNull, &[divisor_type])?;
        let (result, is_zero) = (self.renamed(division)?, self.new_id());
        self.functions.instruction(Code::IEqual, [condition_type, is_zero, divisor, zero])?;
        self.functions.instruction(Code::Select, [ty, id, is_zero, stand_in, result])?;
        Ok(true)
    }

    /// Selects an element of the twin's choice wherever an index lies outside a function's own array.
    fn redirect(&mut self, chain: RawInstruction<'_>, base: u32, index: u32) -> Result<bool> {
        let Some((ty, length)) = self.local_array_bounds(base, index) else { return Ok(false) };
        let (flag, count) = (self.declare(Code::TypeBool, &[])?, self.declare(Code::Constant, &[ty, length])?);
        let other = self.declare(Code::Constant, &[ty, self.choices.integer % length])?;
        let (is_inside, mut operands) = (self.new_id(), chain.operand_words().to_vec());
        operands[3] = self.new_id();
        self.functions.instruction(Code::ULessThan, [flag, is_inside, index, count])?;
        self.functions.instruction(Code::Select, [ty, operands[3], is_inside, index, other])?;
        self.functions.instruction(Code::AccessChain, operands)?;
        Ok(true)
    }

    /// For a computed 32-bit index into an array in `Function` memory: the index's type, and the array's length.
    fn local_array_bounds(&self, base: u32, index: u32) -> Option<(u32, u32)> {
        let ty = self.module.definition(index).filter(|index| index.code() != Code::Constant)?.result_type()?;
        let pointer = self.definition(self.module.definition(base)?.result_type()?)?;
        let ((Code::TypeInt, &[_, 32, _]), (Code::TypePointer, &[_, class, array])) = (self.definition(ty)?, pointer)
        else {
            return None;
        };
        let (Code::TypeArray, &[_, _, length]) = self.definition(array)? else { return None };
        let (Code::Constant, &[_, _, length]) = self.definition(length)? else { return None };
        (class == StorageClass::Function.0).then_some((ty, length))
    }

    /// Applies `code` to a result of 32-bit floats and `amount`.
    fn nudge(&mut self, call: RawInstruction<'_>, [ty, id]: [u32; 2], code: Code, amount: f32) -> Result<bool> {
        if self.float_width(ty) != Some(32) {
            return Ok(false);
        }
        let amount = self.floats(ty, |_| amount.into())?;
        let result = self.renamed(call)?;
        self.functions.instruction(code, [ty, id, result, amount])?;
        Ok(true)
    }
}
