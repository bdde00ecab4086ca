//! The first pass: learns what each id is, and refuses what cannot be decoded with that knowledge.

use spirula_binary::{Binary, ErrorKind, IdMap, LiteralString, OperandContext, RawInstruction, RawOperand};
use spirula_grammar::{Category, Code, ExtSet, OperandKind};

use super::names::{Namer, Names};
use super::{DisassembleError, Outcome};
use crate::number::NumberType;
use crate::syntax::{Import, is_extended, printable};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Strictness {
    /// Fails at a fault in the ids. Faults in the operands are left for the printer to find.
    Strict,
    /// Lists the instructions that only a later grammar could decode, and fails at any other fault.
    AllowUnknown,
    /// Lists every instruction that has a fault of either kind.
    Lenient,
}

#[derive(Clone, Copy, Default)]
enum Definition {
    #[default]
    None,
    Other,
    /// With the id of its type.
    Value(u32),
    Number(NumberType),
    Import(Import),
}

pub(super) struct Definitions(IdMap<Definition>);

pub(super) struct Survey {
    pub definitions: Definitions,
    pub names: Names,
    /// The offsets of the instructions that cannot be decoded, in order.
    pub opaque: Vec<usize>,
}

impl Survey {
    pub(super) fn new(binary: &Binary<'_>, friendly: bool, strictness: Strictness) -> Outcome<Self> {
        let mut definitions = Definitions(IdMap::new(binary));
        let mut namer = Namer::new(binary);
        let mut opaque = Vec::new();
        for instruction in binary.instructions() {
            if strictness == Strictness::Strict {
                if let &[_, type_id, id @ (1..), ..] = instruction.words()
                    && is_plain_value(instruction.code())
                {
                    definitions.define(id, Definition::Value(type_id), instruction.offset())?;
                    namer.number(id);
                    continue;
                }
                definitions.record(instruction)?;
            } else if let Err(fault) =
                definitions.walk(instruction, |_| ()).and_then(|()| definitions.record(instruction))
            {
                if strictness == Strictness::AllowUnknown {
                    definitions.record_unknown(instruction, fault)?;
                }
                opaque.push(instruction.offset());
                continue;
            }
            if friendly {
                namer.suggest(instruction, &definitions);
            }
            // Id 0 stays nameless, which keeps it off the printer's quick path.
            if let Some(id @ 1..) = instruction.result_id() {
                namer.number(id);
            }
        }
        Ok(Self { definitions, names: namer.finish(), opaque })
    }
}

/// Whether it defines a value, suggests no name, and depends on no other instruction.
#[inline]
fn is_plain_value(code: Code) -> bool {
    code.has_result_type() && !(Code::ConstantTrue..=Code::SpecConstantOp).contains(&code) && !is_extended(code)
}

impl Definitions {
    pub(super) fn number(&self, id: u32) -> Option<NumberType> {
        if let Definition::Number(number) = *self.0.get(id) { Some(number) } else { None }
    }

    pub(super) fn type_of(&self, id: u32) -> Option<NumberType> {
        if let Definition::Value(type_id) = *self.0.get(id) { self.number(type_id) } else { None }
    }

    pub(super) fn import(&self, id: u32) -> Option<Import> {
        if let Definition::Import(import) = *self.0.get(id) { Some(import) } else { None }
    }

    /// Visits the operands, and fails unless they are well formed.
    #[inline]
    pub(super) fn walk<'a>(&self, instruction: RawInstruction<'a>, mut visit: impl FnMut(RawOperand<'a>)) -> Outcome {
        let mut zero_id = false;
        let walked = instruction.for_each_operand(self, |operand| {
            zero_id |= operand.words[0] == 0 && operand.kind.category() == Category::Id;
            visit(operand);
        });
        match walked {
            // As in `spirv-dis`, the ids of an `OpPhi` need not pair up.
            Err(error) if *error.kind() != ErrorKind::MissingOperand(Code::Phi, OperandKind::IdRef) => {
                Err(DisassembleError::at(instruction.offset(), error.kind()))
            }
            _ if zero_id => Err(DisassembleError::at(instruction.offset(), "0 is not an id")),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    fn record(&mut self, instruction: RawInstruction<'_>) -> Outcome {
        let code = instruction.code();
        let fault = |message| DisassembleError::at(instruction.offset(), message);
        let special = matches!(code, Code::Constant | Code::SpecConstant | Code::SpecConstantOp | Code::Switch)
            || matches!(code, Code::TypeInt | Code::TypeFloat | Code::ExtInstImport)
            || is_extended(code);
        let definition = if special { self.check(code, instruction.operand_words()).map_err(fault)? } else { None };
        let definition = definition.or(instruction.result_type().map(Definition::Value)).unwrap_or(Definition::Other);
        match instruction.result_id() {
            Some(id) => self.define(id, definition, instruction.offset()),
            None if code.entry().is_some() => Ok(()),
            None => Err(DisassembleError::at(instruction.offset(), ErrorKind::UnknownOpcode(code))),
        }
    }

    /// Records the result of an instruction that holds an unknown value, and returns the `fault` of any other.
    #[cold]
    fn record_unknown(&mut self, instruction: RawInstruction<'_>, fault: Box<DisassembleError>) -> Outcome {
        if !self.is_unknown(instruction) {
            return Err(fault);
        }
        let definition = instruction.result_type().map_or(Definition::Other, Definition::Value);
        instruction.result_id().map_or(Ok(()), |id| self.define(id, definition, instruction.offset()))
    }

    /// Whether the first thing wrong with it is an opcode, enumerant or mask bit that the grammar lacks.
    fn is_unknown(&self, instruction: RawInstruction<'_>) -> bool {
        match (instruction.code(), instruction.operand_words()) {
            (code, _) if code.entry().is_none() => return true,
            (Code::SpecConstantOp, _) => return false,
            // The operands of an unknown extended instruction count as ids.
            (code, &[type_id, id, set, number, ref ids @ ..])
                if is_extended(code) && self.import(set).is_some_and(|import| import.lacks(number)) =>
            {
                return type_id != 0 && id != 0 && !ids.contains(&0);
            }
            _ => {}
        }
        let mut verdict = None;
        // What is wrong after the unknown value does not count, since that value decides what follows.
        _ = instruction.for_each_operand(self, |operand| {
            let word = operand.words[0];
            let lacks = |value| operand.kind.table().by_value(value).is_none();
            verdict = verdict.or(match operand.kind.category() {
                Category::Id if word == 0 => Some(false),
                Category::ValueEnum if lacks(word) => Some(true),
                Category::BitEnum if (0..32).any(|bit| word & 1 << bit != 0 && lacks(1 << bit)) => Some(true),
                _ => None,
            });
        });
        verdict == Some(true)
    }

    #[inline(always)]
    fn define(&mut self, id: u32, definition: Definition, offset: usize) -> Outcome {
        let known = self.0.get_mut(id);
        if !matches!(known, Definition::None) {
            return Err(DisassembleError::at(offset, format!("id {id} is defined twice")));
        }
        *known = definition;
        Ok(())
    }

    /// Checks the operands that depend on earlier instructions, and returns what later ones depend on.
    #[inline(never)]
    fn check(&self, code: Code, operands: &[u32]) -> Result<Option<Definition>, String> {
        match (code, operands) {
            (Code::TypeInt | Code::TypeFloat, [_, rest @ ..]) => {
                return Ok(NumberType::declared(code, rest).map(Definition::Number));
            }
            (Code::ExtInstImport, [_, rest @ ..]) => {
                let Some((name, _)) = LiteralString::split(rest) else { return Ok(None) };
                let unknown = || format!("unknown extended instruction set \"{}\"", printable(&name.bytes(), 60));
                return Ok(Some(Definition::Import(Import::from_name(&name.bytes()).ok_or_else(unknown)?)));
            }
            (Code::Constant | Code::SpecConstant, &[type_id, _, ref value @ ..]) => match self.number(type_id) {
                None => return Err(format!("the type of {code} is not an integer or float type declared before it")),
                Some(number) if number.words() != value.len() => {
                    return Err(format!("the value has {} words, but its type has {} bits", value.len(), number.width));
                }
                Some(_) => {}
            },
            (Code::Switch, &[selector, _, _, ..]) if !self.type_of(selector).is_some_and(NumberType::is_integer) => {
                return Err("the selector of OpSwitch is not an integer defined before it".into());
            }
            (Code::SpecConstantOp, &[_, _, number, ..])
                if !u16::try_from(number).map(Code).is_ok_and(Code::is_spec_constant_operation) =>
            {
                return Err(format!("OpSpecConstantOp cannot hold opcode {number}"));
            }
            (_, &[_, _, set, number, ..]) if is_extended(code) => match self.import(set) {
                None => return Err(format!("id {set} does not come from an earlier OpExtInstImport")),
                Some(import) if import.lacks(number) => {
                    return Err(format!("unknown extended instruction {number}"));
                }
                Some(_) => {}
            },
            _ => {}
        }
        Ok(None)
    }
}

impl OperandContext for Definitions {
    fn selector_words(&self, selector: u32) -> usize {
        self.type_of(selector).map_or(1, NumberType::words)
    }

    fn ext_set(&self, import: u32) -> Option<ExtSet> {
        self.import(import).filter(|import| !import.non_semantic)?.set
    }
}
