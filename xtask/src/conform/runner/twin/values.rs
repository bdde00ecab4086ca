//! The open results that are too common to drop a round for. A twin excuses only the numbers that it changes itself.

use anyhow::Result;
use spirula::binary::{Binary, RawInstruction};
use spirula::grammar::{Code, GlslStd450 as G, StorageClass};
use xxhash_rust::xxh3::xxh3_64;

use super::{CHOICES, Choices, Twin, write_each};

/// One way in which a result is open. Each has twins of its own, so that a verdict can name it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in super::super) enum Rule {
    Lane,
    NanExtreme,
    Domain,
    Unset,
    Offset,
    Rounding,
}

/// One unit in the last place of 1, and at most two of any other float. Vulkan allows a division 2.5.
const ROUNDING: f64 = f32::EPSILON as f64;
/// How many patterns of signs the errors get, each beside its opposite.
const PATTERNS: u32 = 8;

/// Their error is bounded in relation to the result.
const INEXACT: [G; 10] =
    [G::Sqrt, G::InverseSqrt, G::Exp, G::Exp2, G::Log, G::Log2, G::Pow, G::Length, G::Distance, G::Normalize];
/// They add products in any order, so their error is that of an operand, and terms that cancel magnify it.
const SUMS: [G; 4] = [G::Cross, G::Reflect, G::Refract, G::FMix];

impl Rule {
    /// lavapipe drops the store of an undefined value, so those that make one go before `Unset`, which would take the blame.
    pub(in super::super) const ALL: [Self; 6] =
        [Self::Lane, Self::NanExtreme, Self::Domain, Self::Unset, Self::Offset, Self::Rounding];

    pub(in super::super) fn name(self) -> &'static str {
        match self {
            Self::Unset => "a variable is never set",
            Self::Lane => "an index lies past a vector",
            Self::NanExtreme => "min, max or clamp of a NaN",
            Self::Domain => "a function outside its domain",
            Self::Offset => "the precision of an interpolation's offset",
            Self::Rounding => "rounding",
        }
    }

    /// A valid module has none if the rule bears on nothing in it.
    pub(in super::super) fn twins(self, binary: &Binary<'_>) -> Result<Vec<Vec<u32>>> {
        let choices: Vec<_> = match self {
            Self::Rounding => (0..PATTERNS).flat_map(|integer| CHOICES.map(|it| Choices { integer, ..it })).collect(),
            Self::Domain => [CHOICES[0], CHOICES[1], Choices { float: f64::NAN, ..CHOICES[0] }].into(),
            _ => CHOICES.into(),
        };
        write_each(binary, Some(self), &choices)
    }
}

impl Twin<'_> {
    pub(super) fn follow(&mut self, rule: Rule, instruction: RawInstruction<'_>) -> Result<bool> {
        let function = match (instruction.code(), instruction.operand_words()) {
            (Code::ExtInst, &[ty, _, set, function, ..]) if self.is_glsl(set) && self.float_width(ty) == Some(32) => {
                Some(G(function))
            }
            _ => None,
        };
        match (rule, instruction.code(), instruction.operand_words(), function) {
            (Rule::Unset, Code::Variable, &[pointer, id, class], _) => self.initialize(pointer, id, class),
            (Rule::Lane, Code::VectorExtractDynamic, &[_, _, vector, index], _)
            | (Rule::Lane, Code::VectorInsertDynamic, &[_, _, vector, _, index], _) => {
                self.leave_vector(instruction, vector, index)
            }
            (Rule::NanExtreme, _, _, Some(function)) => self.take_extreme(instruction, function),
            (Rule::Domain, _, _, Some(function)) => self.leave_domain(instruction, function),
            (Rule::Offset, _, _, Some(G::InterpolateAtOffset)) => self.snap_offset(instruction),
            (Rule::Rounding, _, _, function) => self.round(instruction, function),
            _ => Ok(false),
        }
    }

    fn initialize(&mut self, pointer: u32, id: u32, class: u32) -> Result<bool> {
        let is_own =
            matches!(StorageClass(class), StorageClass::Function | StorageClass::Private | StorageClass::Output);
        let (true, Some((_, &[_, _, ty]))) = (is_own, self.definition(pointer)) else { return Ok(false) };
        let Some(value) = self.stand_in(ty)? else { return Ok(false) };
        let section = if class == StorageClass::Function.0 { &mut self.functions } else { &mut self.globals };
        section.instruction(Code::Variable, [pointer, id, class, value])?;
        Ok(true)
    }

    /// Vulkan lets a device keep only four bits of the offset's fraction.
    fn snap_offset(&mut self, call: RawInstruction<'_>) -> Result<bool> {
        let &[ty, id, set, function, input, offset] = call.operand_words() else { return Ok(false) };
        let Some(pair) = self.type_of(offset).filter(|&it| self.float_width(it) == Some(32)) else { return Ok(false) };
        let steps = self.floats(pair, |_| 16.0)?;
        let scaled = self.emit(Code::FMul, pair, &[offset, steps])?;
        let whole = self.emit(Code::ExtInst, pair, &[set, G::Floor.0, scaled])?;
        let snapped = self.emit(Code::FDiv, pair, &[whole, steps])?;
        self.functions.instruction(Code::ExtInst, [ty, id, set, function, input, snapped])?;
        Ok(true)
    }

    /// Gives the stand-in wherever a 32-bit index lies outside its vector.
    fn leave_vector(&mut self, access: RawInstruction<'_>, vector: u32, index: u32) -> Result<bool> {
        let (Some(vector), Some(index_type)) = (self.type_of(vector), self.type_of(index)) else { return Ok(false) };
        let Some((Code::TypeInt, &[_, 32, _])) = self.definition(index_type) else { return Ok(false) };
        let ty = access.operand_words()[0];
        let count = self.declare(Code::Constant, &[index_type, self.lanes(vector).1])?;
        let (flag, flags) = (self.declare(Code::TypeBool, &[])?, self.flags_type(ty)?);
        let mut is_outside = self.emit(Code::UGreaterThanEqual, flag, &[index, count])?;
        if flags != flag {
            is_outside = self.emit(Code::CompositeConstruct, flags, &vec![is_outside; self.lanes(ty).1 as usize])?;
        }
        let Some(stand_in) = self.stand_in(ty)? else { return Ok(false) };
        self.replace_where(access, is_outside, stand_in)
    }

    /// Either operand may be the result where one is a NaN. One twin takes that, and the other passes over it.
    fn take_extreme(&mut self, call: RawInstruction<'_>, function: G) -> Result<bool> {
        let passing = match function {
            G::FMin => G::NMin,
            G::FMax => G::NMax,
            G::FClamp => G::NClamp,
            _ => return Ok(false),
        };
        let &[ty, id, set, _, ref arguments @ ..] = call.operand_words() else { return Ok(false) };
        let mut result = self.emit(Code::ExtInst, ty, &[&[set, passing.0], arguments].concat())?;
        for &argument in if self.choices.boolean { arguments } else { &[] } {
            let flags = self.flags_type(ty)?;
            let is_nan = self.emit(Code::IsNan, flags, &[argument])?;
            result = self.emit(Code::Select, ty, &[is_nan, argument, result])?;
        }
        self.functions.instruction(Code::CopyObject, [ty, id, result])?;
        Ok(true)
    }

    /// Gives the stand-in wherever GLSL.std.450 calls the result undefined.
    fn leave_domain(&mut self, call: RawInstruction<'_>, function: G) -> Result<bool> {
        let (equal, less, at_most) = (Code::FOrdEqual, Code::FOrdLessThan, Code::FOrdLessThanEqual);
        let &[ty, _, _, _, ref arguments @ ..] = call.operand_words() else { return Ok(false) };
        let mut constant = |value: f64| self.floats(ty, |_| value);
        // It is undefined if all comparisons of any one list hold.
        let cases = match (function, arguments) {
            (G::Sqrt, &[x]) => vec![vec![(less, x, constant(0.0)?)]],
            (G::InverseSqrt | G::Log | G::Log2, &[x]) => vec![vec![(at_most, x, constant(0.0)?)]],
            (G::Asin | G::Acos, &[x]) => vec![vec![(less, x, constant(-1.0)?)], vec![(less, constant(1.0)?, x)]],
            (G::Atan2, &[y, x]) => vec![vec![(equal, y, constant(0.0)?), (equal, x, constant(0.0)?)]],
            (G::Pow, &[x, y]) => {
                let zero = constant(0.0)?;
                vec![vec![(less, x, zero)], vec![(equal, x, zero), (at_most, y, zero)]]
            }
            (G::FClamp | G::NClamp, &[_, low, high]) => vec![vec![(less, high, low)]],
            (G::SmoothStep, &[low, high, _]) => vec![vec![(at_most, high, low)]],
            _ => return Ok(false),
        };
        let flags = self.flags_type(ty)?;
        let never = self.declare(Code::ConstantNull, &[flags])?;
        let mut any = never;
        for case in cases {
            let mut all = self.emit(Code::LogicalNot, flags, &[never])?;
            for (code, left, right) in case {
                let holds = self.emit(code, flags, &[left, right])?;
                all = self.emit(Code::LogicalAnd, flags, &[all, holds])?;
            }
            any = self.emit(Code::LogicalOr, flags, &[any, all])?;
        }
        let float = self.choices.float;
        let stand_in = self.floats(ty, |_| float)?;
        self.replace_where(call, any, stand_in)
    }

    /// Gives an error to each operation on 32-bit floats that Vulkan does not require to be correctly rounded.
    fn round(&mut self, instruction: RawInstruction<'_>, function: Option<G>) -> Result<bool> {
        const RESULT: usize = 1;
        let place = match (instruction.code(), function) {
            (Code::FDiv, _) => RESULT,
            (_, Some(function)) if INEXACT.contains(&function) => RESULT,
            (_, Some(function)) if SUMS.contains(&function) => 4,
            (Code::Dot | Code::VectorTimesMatrix, _) => 2,
            (Code::MatrixTimesVector, _) => 3,
            // These divide their coordinate.
            (code, _) if (Code::ImageSampleProjImplicitLod..=Code::ImageSampleProjDrefExplicitLod).contains(&code) => 3,
            _ => return Ok(false),
        };
        let mut operands = instruction.operand_words().to_vec();
        let (id, Choices { boolean, integer: pattern, .. }) = (operands[RESULT], self.choices);
        let Some(ty) = self.type_of(operands[place]).filter(|&ty| self.float_width(ty) == Some(32)) else {
            return Ok(false);
        };
        let is_up =
            |lane| xxh3_64([id, lane, pattern].map(u32::to_le_bytes).as_flattened()).is_multiple_of(2) == boolean;
        let factor = self.floats(ty, |lane| if is_up(lane) { 1.0 + ROUNDING } else { 1.0 - ROUNDING })?;
        if place == RESULT {
            let result = self.renamed(instruction)?;
            self.functions.instruction(Code::FMul, [ty, id, result, factor])?;
        } else {
            operands[place] = self.emit(Code::FMul, ty, &[operands[place], factor])?;
            self.functions.instruction(instruction.code(), operands)?;
        }
        Ok(true)
    }

    /// Writes the instruction, with `other` for its result where `condition` holds.
    fn replace_where(&mut self, instruction: RawInstruction<'_>, condition: u32, other: u32) -> Result<bool> {
        let (operands, result) = (instruction.operand_words(), self.renamed(instruction)?);
        self.functions.instruction(Code::Select, [operands[0], operands[1], condition, other, result])?;
        Ok(true)
    }

    pub(super) fn emit(&mut self, code: Code, ty: u32, operands: &[u32]) -> Result<u32> {
        let id = self.new_id();
        self.functions.instruction(code, [&[ty, id], operands].concat())?;
        Ok(id)
    }

    pub(super) fn type_of(&self, value: u32) -> Option<u32> {
        self.module.definition(value)?.result_type()
    }
}
