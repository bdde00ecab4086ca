//! Twins of a module: each makes other choices where the specifications leave a result open.
//!
//! A round in which a module and its twin disagree has no one right result, so it cannot show a fault in a translation.

use std::collections::BTreeMap;

use anyhow::Result;
use spirula::binary::{Binary, HEADER_WORDS, LiteralString, Module, RawInstruction, Scalar, Writer};
use spirula::grammar::{Code, GlslStd450, StorageClass};

/// What a twin takes for each open result.
#[derive(Clone, Copy)]
struct Choices {
    boolean: bool,
    integer: u32,
    float: f64,
    /// The error that it adds to a trigonometric function.
    nudge: f32,
}

/// Vulkan allows these functions an error of 2⁻¹¹, which is 128 times as much.
const NUDGE: f32 = 1.0 / (1 << 18) as f32;

/// There are two, since the driver's own choice may happen to act like one of them.
const CHOICES: [Choices; 2] = [
    Choices { boolean: true, integer: 85, float: 85.0, nudge: NUDGE },
    Choices { boolean: false, integer: 2, float: -0.375, nudge: -NUDGE },
];

/// Vulkan bounds the absolute error of these, and the relative error of the others.
const ABSOLUTE: [GlslStd450; 2] = [GlslStd450::Sin, GlslStd450::Cos];
const RELATIVE: [GlslStd450; 5] =
    [GlslStd450::Tan, GlslStd450::Asin, GlslStd450::Acos, GlslStd450::Atan, GlslStd450::Atan2];

const UNDEFINED_COMPONENT: u32 = u32::MAX;
/// An undefined array that is longer stays undefined.
const LONGEST_ARRAY: u32 = 1024;

/// The twins of a valid module. It has none if it leaves nothing open.
pub(super) fn twins(binary: &Binary<'_>) -> Result<Vec<Vec<u32>>> {
    let module = Module::new(binary);
    let mut twins = CHOICES.iter().map(|&choices| Twin::write(&module, choices)).collect::<Result<Vec<_>>>()?;
    twins.retain(|twin| twin != binary.words());
    Ok(twins)
}

struct Twin<'a> {
    module: &'a Module<'a>,
    choices: Choices,
    /// All that precedes the first function, and so each new type and constant.
    globals: Writer,
    functions: Writer,
    bound: u32,
    /// Each Boolean or vector type and each new constant, by its opcode and its operands other than the id.
    declared: BTreeMap<(Code, Vec<u32>), u32>,
    /// The constant that stands for an undefined value of each type.
    stand_ins: BTreeMap<u32, Option<u32>>,
}

impl<'a> Twin<'a> {
    fn write(module: &'a Module<'a>, choices: Choices) -> Result<Vec<u32>> {
        let header = module.binary().header();
        let mut twin = Self {
            module,
            choices,
            globals: Writer::new(header),
            functions: Writer::new(header),
            bound: header.bound,
            declared: BTreeMap::new(),
            stand_ins: BTreeMap::new(),
        };
        let mut in_functions = false;
        for instruction in module.binary().instructions() {
            in_functions |= instruction.code() == Code::Function;
            if !twin.replace(instruction)? {
                if in_functions { &mut twin.functions } else { &mut twin.globals }.copy(instruction);
            }
        }
        twin.globals.set_bound(twin.bound);
        Ok([&twin.globals.finish(), &twin.functions.finish()[HEADER_WORDS..]].concat())
    }

    /// Says whether it wrote something in the instruction's place.
    fn replace(&mut self, instruction: RawInstruction<'_>) -> Result<bool> {
        match (instruction.code(), instruction.operand_words()) {
            (code @ (Code::TypeBool | Code::TypeVector), &[id, ref operands @ ..]) => {
                self.declared.insert((code, operands.to_vec()), id);
                Ok(false)
            }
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
        let mut condition_type = self.declare(Code::TypeBool, &[])?;
        if let Some((Code::TypeVector, &[_, _, count])) = self.definition(ty) {
            condition_type = self.declare(Code::TypeVector, &[condition_type, count])?;
        }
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
        let (scalar, count) = match self.definition(ty) {
            Some((Code::TypeVector, &[_, scalar, count])) => (scalar, count as usize),
            _ => (ty, 1),
        };
        let Some((Code::TypeFloat, &[_, 32])) = self.definition(scalar) else { return Ok(false) };
        let mut amount = self.declare(Code::Constant, &[scalar, amount.to_bits()])?;
        if count > 1 {
            amount = self.declare(Code::ConstantComposite, &[vec![ty], vec![amount; count]].concat())?;
        }
        let result = self.renamed(call)?;
        self.functions.instruction(code, [ty, id, result, amount])?;
        Ok(true)
    }

    fn stand_in(&mut self, ty: u32) -> Result<Option<u32>> {
        if let Some(&known) = self.stand_ins.get(&ty) {
            return Ok(known);
        }
        let id = self.new_id();
        let stand_in = self.define_stand_in(ty, id)?.then_some(id);
        self.stand_ins.insert(ty, stand_in);
        Ok(stand_in)
    }

    /// Defines `id` as a constant made of the choices, if the type has constants.
    fn define_stand_in(&mut self, ty: u32, id: u32) -> Result<bool> {
        let Choices { boolean, integer, float, .. } = self.choices;
        let literal =
            |width: u32, bits: u64| [bits as u32, (bits >> 32) as u32][..1 + usize::from(width > 32)].to_vec();
        let (code, operands) = match self.definition(ty) {
            Some((Code::TypeBool, _)) => (if boolean { Code::ConstantTrue } else { Code::ConstantFalse }, Some(vec![])),
            Some((Code::TypeInt, &[_, width, _])) => (Code::Constant, Some(literal(width, integer.into()))),
            Some((Code::TypeFloat, &[_, width])) => {
                (Code::Constant, Scalar::from_float(width, float).map(|float| literal(width, float.bits())))
            }
            _ => {
                let Some(parts) = self.part_types(ty) else { return Ok(false) };
                (Code::ConstantComposite, parts.into_iter().map(|part| self.stand_in(part)).collect::<Result<_>>()?)
            }
        };
        let Some(operands) = operands else { return Ok(false) };
        self.globals.instruction(code, [ty, id].into_iter().chain(operands))?;
        Ok(true)
    }

    fn part_types(&self, ty: u32) -> Option<Vec<u32>> {
        match self.definition(ty)? {
            (Code::TypeVector | Code::TypeMatrix, &[_, part, count]) => Some(vec![part; count as usize]),
            (Code::TypeStruct, [_, members @ ..]) => Some(members.to_vec()),
            (Code::TypeArray, &[_, element, length]) => match self.definition(length)? {
                (Code::Constant, &[_, _, length @ ..=LONGEST_ARRAY]) => Some(vec![element; length as usize]),
                _ => None,
            },
            _ => None,
        }
    }

    /// The id of a type or a constant, which is added if it is new. A constant's operands start with its type.
    fn declare(&mut self, code: Code, operands: &[u32]) -> Result<u32> {
        let key = (code, operands.to_vec());
        if let Some(&id) = self.declared.get(&key) {
            return Ok(id);
        }
        let (id, (ty, rest)) = (self.new_id(), operands.split_at(usize::from(code.has_result_type())));
        self.globals.instruction(code, [ty, &[id], rest].concat())?;
        self.declared.insert(key, id);
        Ok(id)
    }

    /// Writes the instruction with a new result id, which frees its own for the changed result.
    fn renamed(&mut self, instruction: RawInstruction<'_>) -> Result<u32> {
        let (id, mut operands) = (self.new_id(), instruction.operand_words().to_vec());
        operands[1] = id;
        self.functions.instruction(instruction.code(), operands)?;
        Ok(id)
    }

    fn is_glsl(&self, set: u32) -> bool {
        let name = self.definition(set).and_then(|(_, operands)| LiteralString::split(&operands[1..]));
        name.is_some_and(|(name, _)| name.to_string() == "GLSL.std.450")
    }

    fn definition(&self, id: u32) -> Option<(Code, &'a [u32])> {
        self.module.definition(id).map(|it| (it.code(), it.operand_words()))
    }

    fn new_id(&mut self) -> u32 {
        self.bound += 1;
        self.bound - 1
    }
}
