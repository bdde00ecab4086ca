//! The one routine that turns any instruction's words into operands.

use spirula_binary::{LiteralString, RawInstruction};
use spirula_grammar::{Code, ExtSet, OperandKind};

use super::index::{Entity, Slot};
use super::{Lifter, Unresolved, fixed, instruction_at};
use crate::{Error, List, Operand, Symbol, Type};

impl<'a> Lifter<'a> {
    #[inline(always)]
    pub(super) fn at(&self, offset: u32) -> RawInstruction<'a> {
        instruction_at(self.binary, offset)
    }

    /// Fills `self.operands` with the operands after the first `skip`. Ids not yet lifted go to `self.forward`.
    pub(super) fn read_operands(&mut self, instruction: RawInstruction<'_>, mut skip: usize) -> Result<(), Error> {
        self.operands.clear();
        self.forward.clear();
        let Self { index, operands, forward, module, regions, .. } = self;
        instruction.for_each_operand(&*index, |operand| match operand.kind {
            _ if skip > 0 => skip -= 1,
            OperandKind::IdRef | OperandKind::IdScope | OperandKind::IdMemorySemantics => {
                let id = operand.words[0];
                let slot = index.slots.get(id);
                operands.push(match slot.entity {
                    Entity::Operand(operand) if regions.note_use(slot.region) => operand,
                    Entity::Set(_, name) if operands.is_empty() && is_extended(instruction.code()) => {
                        Operand::Text(name)
                    }
                    _ => {
                        forward.push((operands.len(), id));
                        Operand::Literal(0)
                    }
                });
            }
            OperandKind::LiteralString => {
                let text = LiteralString::split(operand.words).map(|(text, _)| text.to_str_lossy());
                operands.push(Operand::Text(module.add_string(&text.unwrap_or_default())));
            }
            _ => operands.extend(operand.words.iter().map(|&word| Operand::Literal(word))),
        })?;
        Ok(())
    }

    /// As [`read_operands`](Self::read_operands), where every id has to be lifted already.
    #[inline(always)]
    pub(super) fn read_known_operands(&mut self, instruction: RawInstruction<'_>, skip: usize) -> Result<(), Error> {
        if let Some(words) = instruction.plain_operands(skip) {
            self.operands.clear();
            for (kind, word) in words {
                let is_number =
                    matches!(kind, OperandKind::LiteralInteger | OperandKind::LiteralContextDependentNumber);
                let operand = if is_number { Operand::Literal(word) } else { self.operand(word)? };
                self.operands.push(operand);
            }
            return Ok(());
        }
        self.read_operands(instruction, skip)?;
        self.forward.first().map_or(Ok(()), |&(_, id)| Err(self.misuse(id, "a value")))
    }

    /// Stores the operands after the first `skip`. They may refer to later declarations.
    pub(super) fn read_list(&mut self, instruction: RawInstruction<'_>, skip: usize) -> Result<List, Error> {
        let offset = instruction.offset() as u32;
        self.read_operands(instruction, skip)?;
        if self.operands.iter().any(|operand| operand.local().is_some()) {
            return Err(Error::invalid("a declaration refers to a value inside a function").at(offset));
        }
        let list = self.module.add_list(&self.operands);
        self.unresolved.extend(self.forward.iter().map(|&(position, id)| Unresolved { list, position, id, offset }));
        Ok(list)
    }

    pub(super) fn resolve_lists(&mut self) -> Result<(), Error> {
        while let Some(Unresolved { list, position, id, offset }) = self.unresolved.pop() {
            let operand = self.operand(id).ok().filter(|operand| operand.local().is_none());
            let operand = operand.ok_or_else(|| self.misuse(id, "a declaration").at(offset))?;
            self.module.lists.get_mut(list.0)[position] = operand;
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn operand(&mut self, id: u32) -> Result<Operand, Error> {
        let slot = self.index.slots.get(id);
        match slot.entity {
            Entity::Operand(operand) if self.regions.note_use(slot.region) => Ok(operand),
            _ => Err(self.misuse(id, "a value")),
        }
    }

    #[inline(always)]
    pub(super) fn ty(&self, id: u32) -> Result<Type, Error> {
        match self.index.slots.get(id).entity {
            Entity::Operand(Operand::Type(ty)) => Ok(ty),
            _ => Err(self.misuse(id, "a type")),
        }
    }

    /// Makes `id` stand for a declaration, which is a value unless `ty` is `void`.
    #[inline(always)]
    pub(super) fn bind(&mut self, id: u32, operand: impl Into<Operand>, ty: Type) {
        let slot = self.index.slots.get_mut(id);
        (slot.entity, slot.ty) = (Entity::Operand(operand.into()), ty);
    }

    /// Stores the string at the start of `words`.
    pub(super) fn text(&mut self, words: &[u32]) -> Result<Symbol, Error> {
        let (text, _) = LiteralString::split(words).ok_or_else(|| Error::invalid("a string has no terminating NUL"))?;
        Ok(self.module.add_string(&text.to_str_lossy()))
    }

    /// Whether an extended instruction is debug information that was not asked for, or that is about something which
    /// the IR does not hold: a label, a function type, or a value in a block that never runs.
    pub(super) fn is_dropped(&self, instruction: RawInstruction<'_>, in_function: bool) -> Result<bool, Error> {
        let [_, _, import, _] = fixed(instruction)?;
        let Entity::Set(set, name) = self.index.slots.get(import).entity else {
            return Err(self.misuse(import, "an extended instruction set"));
        };
        let is_missing = |&id: &u32| match self.index.slots.get(id) {
            Slot { entity: Entity::Operand(_), region, .. } => self.regions.is_foreign(*region),
            Slot { offset: 0, .. } => false,
            Slot { entity: Entity::Unlifted, offset, .. } => {
                in_function || matches!(self.at(*offset).code(), Code::DecorationGroup | Code::TypeFunction)
            }
            _ => true,
        };
        Ok(match set {
            Some(ExtSet::GlslStd450 | ExtSet::DebugPrintf) => false,
            Some(ExtSet::DebugInfo | ExtSet::OpenClDebugInfo100) => !self.debug_info,
            _ if !self.module.string(name).starts_with("NonSemantic.") => false,
            _ => !self.debug_info || instruction.operand_words()[4..].iter().any(is_missing),
        })
    }

    /// Says why `id` cannot serve as `wanted`.
    #[cold]
    pub(super) fn misuse(&self, id: u32, wanted: &str) -> Error {
        let slot = self.index.slots.get(id);
        if slot.offset == 0 {
            return Error::invalid(format!("id %{id} is undefined"));
        }
        let code = self.at(slot.offset).code();
        Error::invalid(if slot.entity == Entity::Unlifted || self.regions.is_foreign(slot.region) {
            format!("id %{id} is used where its {code} at word {} has not run", slot.offset)
        } else {
            format!("wrong type: id %{id} must be {wanted}, but it is the result of {code} at word {}", slot.offset)
        })
    }
}

pub(super) fn is_extended(code: Code) -> bool {
    matches!(code, Code::ExtInst | Code::ExtInstWithForwardRefsKHR)
}
