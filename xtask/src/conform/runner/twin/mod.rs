//! Twins of a module: each makes other choices where the specifications leave a result open.
//!
//! Where a module and its twin disagree there is no one right result, so that cannot show a fault in a translation.

mod rounds;
mod values;

use std::collections::BTreeMap;

use anyhow::Result;
use spirula::binary::{Binary, HEADER_WORDS, LiteralString, Module, RawInstruction, Scalar, Writer};
use spirula::grammar::Code;

pub(super) use values::Rule;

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

/// An undefined array that is longer stays undefined.
const LONGEST_ARRAY: u32 = 1024;

/// The twins of a valid module that decide on whole rounds. It has none if it leaves nothing of that kind open.
pub(super) fn twins(binary: &Binary<'_>) -> Result<Vec<Vec<u32>>> {
    let mut twins = write_each(binary, None, &CHOICES)?;
    twins.extend(Twin::new(&Module::new(binary), CHOICES[0]).with_non_uniform_buffers()?);
    Ok(twins)
}

fn write_each(binary: &Binary<'_>, rule: Option<Rule>, choices: &[Choices]) -> Result<Vec<Vec<u32>>> {
    let module = Module::new(binary);
    let mut twins = choices.iter().map(|&choices| Twin::write(&module, rule, choices)).collect::<Result<Vec<_>>>()?;
    twins.retain(|twin| twin != binary.words());
    twins.dedup();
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
    fn new(module: &'a Module<'a>, choices: Choices) -> Self {
        let header = module.binary().header();
        Self {
            module,
            choices,
            globals: Writer::new(header),
            functions: Writer::new(header),
            bound: header.bound,
            declared: BTreeMap::new(),
            stand_ins: BTreeMap::new(),
        }
    }

    fn write(module: &'a Module<'a>, rule: Option<Rule>, choices: Choices) -> Result<Vec<u32>> {
        let (mut twin, mut in_functions) = (Self::new(module, choices), false);
        for instruction in module.binary().instructions() {
            in_functions |= instruction.code() == Code::Function;
            if let (code @ (Code::TypeBool | Code::TypeVector), &[id, ref operands @ ..]) =
                (instruction.code(), instruction.operand_words())
            {
                twin.declared.insert((code, operands.to_vec()), id);
            }
            let is_replaced = match rule {
                Some(rule) => twin.follow(rule, instruction)?,
                None => twin.choose(instruction)?,
            };
            if !is_replaced {
                if in_functions { &mut twin.functions } else { &mut twin.globals }.copy(instruction);
            }
        }
        twin.globals.set_bound(twin.bound);
        Ok([&twin.globals.finish(), &twin.functions.finish()[HEADER_WORDS..]].concat())
    }

    /// The type of a scalar or of a vector's lanes, and their number.
    fn lanes(&self, ty: u32) -> (u32, u32) {
        match self.definition(ty) {
            Some((Code::TypeVector, &[_, scalar, count])) => (scalar, count),
            _ => (ty, 1),
        }
    }

    fn float_width(&self, ty: u32) -> Option<u32> {
        let (Code::TypeFloat, &[_, width]) = self.definition(self.lanes(ty).0)? else { return None };
        Some(width)
    }

    /// The type that comparing two of `ty` gives.
    fn flags_type(&mut self, ty: u32) -> Result<u32> {
        let flag = self.declare(Code::TypeBool, &[])?;
        match self.lanes(ty).1 {
            1 => Ok(flag),
            count => self.declare(Code::TypeVector, &[flag, count]),
        }
    }

    /// A constant of 32-bit floats, with a value for each lane.
    fn floats(&mut self, ty: u32, value: impl Fn(u32) -> f64) -> Result<u32> {
        let (scalar, count) = self.lanes(ty);
        let lanes = (0..count).map(|lane| self.declare(Code::Constant, &[scalar, (value(lane) as f32).to_bits()]));
        match lanes.collect::<Result<Vec<_>>>()?[..] {
            [only] => Ok(only),
            ref lanes => self.declare(Code::ConstantComposite, &[&[ty], lanes].concat()),
        }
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
