//! The open results that may steer all that follows, so that a twin which disagrees drops the whole round.

use anyhow::Result;
use spirula::binary::{Binary, RawInstruction, Requirements, Writer};
use spirula::grammar::{Code, Decoration, GlslStd450, StorageClass};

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

    /// Selects an element of the twin's choice wherever an index lies outside an array in `Function` or `Workgroup` memory.
    fn redirect(&mut self, chain: RawInstruction<'_>, base: u32, index: u32) -> Result<bool> {
        let Some((ty, length)) = self.unguarded_array(base, index) else { return Ok(false) };
        let (flag, choice) =
            (self.declare(Code::TypeBool, &[])?, self.declare(Code::Constant, &[ty, self.choices.integer])?);
        // The length may be specialized, and of the other sign.
        let count = if self.type_of(length) == Some(ty) { length } else { self.emit(Code::Bitcast, ty, &[length])? };
        let other = self.emit(Code::SRem, ty, &[choice, count])?;
        let (is_inside, mut operands) =
            (self.emit(Code::ULessThan, flag, &[index, count])?, chain.operand_words().to_vec());
        operands[3] = self.emit(Code::Select, ty, &[is_inside, index, other])?;
        self.functions.instruction(Code::AccessChain, operands)?;
        Ok(true)
    }

    /// For a computed 32-bit index into an array that robust access does not cover: the index's type, and the length.
    fn unguarded_array(&self, base: u32, index: u32) -> Option<(u32, u32)> {
        let (ty, (class, array)) = (self.computed_type(index)?, self.pointee(base)?);
        let (Code::TypeArray, &[_, _, length]) = self.definition(array)? else { return None };
        let is_word = |ty| matches!(self.definition(ty), Some((Code::TypeInt, &[_, 32, _])));
        let is_unguarded = matches!(class, StorageClass::Function | StorageClass::Workgroup);
        (is_unguarded && is_word(ty) && is_word(self.type_of(length)?)).then_some((ty, length))
    }

    fn computed_type(&self, index: u32) -> Option<u32> {
        self.module.definition(index).filter(|index| index.code() != Code::Constant)?.result_type()
    }

    fn pointee(&self, pointer: u32) -> Option<(StorageClass, u32)> {
        let (Code::TypePointer, &[_, class, pointee]) = self.definition(self.type_of(pointer)?)? else { return None };
        Some((StorageClass(class), pointee))
    }

    /// A buffer that is picked without `NonUniform` must be the same for all invocations. With it, each gets its own,
    /// so this twin differs exactly where the original breaks that rule.
    pub(super) fn with_non_uniform_buffers(&self) -> Result<Option<Vec<u32>>> {
        let binary = self.module.binary();
        let picks_buffer = |base, index| {
            let (class, contents) =
                self.pointee(base).filter(|_| self.definition(base).is_some_and(|it| it.0 == Code::Variable))?;
            let is_array = matches!(self.definition(contents)?.0, Code::TypeArray | Code::TypeRuntimeArray);
            self.computed_type(index)
                .filter(|_| is_array && matches!(class, StorageClass::Uniform | StorageClass::StorageBuffer))
        };
        let chains = binary.instructions().filter_map(|it| match (it.code(), it.operand_words()) {
            (Code::AccessChain, &[_, id, base, index, ..]) => picks_buffer(base, index).map(|_| id),
            _ => None,
        });
        let mut chains: Vec<_> =
            chains.filter(|&id| self.module.decoration(id, Decoration::NonUniform).is_none()).collect();
        if chains.is_empty() {
            return Ok(None);
        }
        let mut writer = Writer::new(binary.header());
        for instruction in binary.instructions() {
            if instruction.code() == Code::Decorate {
                chains
                    .drain(..)
                    .try_for_each(|id| writer.instruction(Code::Decorate, [id, Decoration::NonUniform.0]))?;
            }
            writer.copy(instruction);
        }
        let words = writer.finish();
        let marked = Binary::from_words(&words)?;
        Ok(Some(Requirements::for_version(&marked, binary.header().version)?.apply(&marked)))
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
